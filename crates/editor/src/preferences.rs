//! What the editor remembers between runs.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use inbetween_render::Look;
use inbetween_stage::{MarkerDisplay, MotionAids};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{
    commands::Keymap,
    layouts::{Craft, Layout},
};

const MOST_RECENT: usize = 12;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Preferences {
    /// Newest first.
    pub(crate) recent: Vec<PathBuf>,
    pub(crate) reload_on_change: bool,
    pub(crate) look: Look,
    pub(crate) skeleton: bool,
    pub(crate) glyphs: bool,
    pub(crate) markers: MarkerDisplay,
    /// An `.hdr` file, or else the studio.
    pub(crate) environment: Option<PathBuf>,
    pub(crate) interface_scale: f32,
    pub(crate) craft: Craft,
    pub(crate) layout: Layout,
    /// Those of the other crafts, as they were left.
    other_layouts: BTreeMap<Craft, Layout>,
    pub(crate) welcome: bool,
    pub(crate) lessons: bool,
    pub(crate) lowers_resolution: bool,
    pub(crate) keymap: Keymap,
    pub(crate) local_axes: bool,
    pub(crate) snap: bool,
    pub(crate) mute: bool,
    /// To each side of the playhead, and the frames between them.
    pub(crate) onion_skins: u32,
    pub(crate) onion_spacing: u32,
    /// The most that the simulations' checkpoints may take.
    pub(crate) checkpoint_mebibytes: u32,
    pub(crate) render_height: u32,
    /// For those of the recent files that were saved here.
    pub(crate) bookmarks: BTreeMap<PathBuf, Bookmark>,
}

/// The names of the clip and the camera that were on show when a file was saved.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Bookmark {
    pub(crate) clip: Option<String>,
    pub(crate) camera: Option<String>,
}

impl Default for Preferences {
    fn default() -> Self {
        Self {
            recent: Vec::new(),
            reload_on_change: true,
            look: Look::default(),
            skeleton: false,
            glyphs: true,
            markers: MarkerDisplay::default(),
            environment: None,
            interface_scale: 1.0,
            craft: Craft::default(),
            layout: Layout::default(),
            other_layouts: BTreeMap::new(),
            welcome: true,
            lessons: true,
            lowers_resolution: true,
            keymap: Keymap::default(),
            local_axes: false,
            snap: false,
            mute: false,
            onion_skins: 3,
            onion_spacing: 2,
            checkpoint_mebibytes: (inbetween_sim::DEFAULT_BUDGET >> 20) as u32,
            render_height: 720,
            bookmarks: BTreeMap::new(),
        }
    }
}

impl Preferences {
    pub(crate) fn motion_aids(&self, onion_skins: bool) -> MotionAids {
        let skins = if onion_skins { self.onion_skins.min(16) } else { 0 };
        MotionAids { skins, spacing: self.onion_spacing.min(1000), ..MotionAids::default() }
    }

    pub(crate) fn turn_to(&mut self, craft: Craft) {
        self.other_layouts.insert(self.craft, self.layout.clone());
        self.layout = self.other_layouts.remove(&craft).unwrap_or_else(|| craft.layout());
        self.craft = craft;
    }

    /// In bytes.
    pub(crate) fn checkpoint_budget(&self) -> u64 {
        u64::from(self.checkpoint_mebibytes) << 20
    }

    pub(crate) fn remember(&mut self, file: &Path) {
        // JSON cannot hold a name that is not Unicode.
        if file.to_str().is_some() {
            self.recent.retain(|known| known != file);
            self.recent.insert(0, file.to_owned());
            self.recent.truncate(MOST_RECENT);
        }
        self.bookmarks.retain(|known, _| self.recent.contains(known));
    }
}

/// The file that preferences live in.
pub(crate) struct Store {
    path: Option<PathBuf>,
    /// The file's members, so that those of a newer release survive a save.
    members: Map<String, Value>,
    saved: Preferences,
}

impl Store {
    /// A member that cannot be read takes its default, and costs the others nothing.
    pub(crate) fn load(folder: Option<&Path>) -> (Self, Preferences) {
        let path = folder.map(|folder| folder.join("editor.json"));
        let members: Map<_, _> = path
            .as_ref()
            .and_then(|path| serde_json::from_slice(&std::fs::read(path).ok()?).ok())
            .unwrap_or_default();
        let read =
            |members: Map<String, Value>| serde_json::from_value::<Preferences>(members.into());
        let sound = members
            .clone()
            .into_iter()
            .filter(|member| read(Map::from_iter([member.clone()])).is_ok());
        let preferences = read(sound.collect()).unwrap_or_default();
        (Self { path, members, saved: preferences.clone() }, preferences)
    }

    /// Writes them if they have changed. After a failure, it stops trying.
    pub(crate) fn save(
        &mut self,
        preferences: &Preferences,
    ) -> Result<(), inbetween_formats::Error> {
        let Some(path) = self.path.take_if(|_| *preferences != self.saved) else { return Ok(()) };
        self.saved.clone_from(preferences);
        if let Ok(Value::Object(members)) = serde_json::to_value(preferences) {
            self.members.extend(members);
        }
        std::fs::create_dir_all(path.parent().unwrap_or(&path))
            .map_err(|cause| inbetween_formats::Error::new(&path, cause))?;
        inbetween_formats::write_whole(
            &path,
            format!("{:#}\n", Value::from(self.members.clone())).as_bytes(),
        )?;
        self.path = Some(path);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bad_member_costs_only_itself_and_an_unknown_one_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("editor.json");
        std::fs::write(&file, r#"{"layout": 7, "recent": ["a.glb"], "later": true}"#).unwrap();
        let (mut store, mut preferences) = Store::load(Some(folder.path()));
        preferences.remember(Path::new("b.glb"));
        store.save(&preferences).unwrap();
        assert_eq!(
            Store::load(Some(folder.path())).1.recent,
            ["b.glb", "a.glb"].map(PathBuf::from)
        );
        assert!(std::fs::read_to_string(file).unwrap().contains("later"));
    }
}
