//! Writing one clip as a capture file.

use std::{collections::HashSet, path::Path};

use inbetween_core::{Document, FrameRate, Moment, NodeId, Playing, Pose, Poser};

use crate::{Error, Notice, bvh, ending, trc, write_whole};

/// The endings of the files that [`Export`] writes.
const EXPORTED_EXTENSIONS: [&str; 2] = ["bvh", "trc"];
/// About a gigabyte of text.
const MOST_SAMPLES: usize = 30_000_000;

/// A motion to write as BVH or TRC, with a row for every frame.
pub struct Export<'a> {
    pub document: &'a Document,
    pub scene: usize,
    pub playing: Playing,
    pub rate: FrameRate,
}

impl Export<'_> {
    /// Whether a file's name asks for one.
    pub fn is_named(path: &Path) -> bool {
        EXPORTED_EXTENSIONS.contains(&&*ending(path))
    }

    /// Returns a notice that says what was written.
    pub fn write(&self, path: &Path) -> Result<Notice, Error> {
        let written = match &*ending(path) {
            "bvh" => bvh::write(self),
            "trc" => trc::write(self, &path.file_name().unwrap_or_default().to_string_lossy()),
            _ => return Err(Error::new(path, "the name must end in .bvh or .trc")),
        };
        let (text, what) = written.map_err(|cause| crate::file::unwritable(path, &cause))?;
        write_whole(path, text.as_bytes())?;
        let message = format!("wrote {what}, with Y up: {} frames at {}", self.frames(), self.rate);
        Ok(Notice { place: String::new(), message, count: 1 })
    }

    pub(crate) fn frames(&self) -> usize {
        (self.rate.frame(self.playing.duration(self.document)) as usize).saturating_add(1)
    }

    /// Parents first: the joints of the scene's skins, or with none, what moves and what is below it.
    pub(crate) fn joints(&self) -> Vec<NodeId> {
        let (document, mut is_joint) = (self.document, self.document.joint_mask());
        let order = Vec::from_iter(document.scene_nodes(self.scene));
        if !order.iter().any(|&node| is_joint[node]) {
            let tracks = self.playing.clips(document).iter().flat_map(|clip| &clip.tracks);
            tracks
                .filter_map(|track| track.property.placed_node())
                .for_each(|it| is_joint[it] = true);
            for &node in &order {
                is_joint[node] |= document.nodes[node].parent.is_some_and(|it| is_joint[it]);
            }
        }
        order.into_iter().filter(|&node| is_joint[node] && !document.nodes[node].marker).collect()
    }

    /// Visits the pose of each frame, unless there are too many for the nodes that are written.
    pub(crate) fn play(
        &self,
        nodes: &[NodeId],
        mut visit: impl FnMut(&Pose),
    ) -> Result<(), String> {
        let (frames, mut poser) = (self.frames(), Poser::new(self.document));
        if frames.saturating_mul(nodes.len()) > MOST_SAMPLES {
            return Err(format!("{frames} frames of {} nodes are too many", nodes.len()));
        }
        for frame in 0..frames {
            let pose =
                poser.seek(self.document, &Moment::new(self.playing, self.rate.time(frame as i64)));
            if let Some(&node) = nodes.iter().find(|&&node| !pose.worlds[node].is_finite()) {
                let name = self.document.node_label(node);
                return Err(format!("{name:?} is infinitely far away in frame {frame}"));
            }
            visit(pose);
        }
        Ok(())
    }

    /// Each differs from the others, and has nothing that a reader would take for structure.
    pub(crate) fn names(&self, nodes: &[NodeId]) -> Vec<String> {
        let mut taken = HashSet::new();
        let name = |&node: &NodeId| {
            let label = self.document.node_label(node).replace(['{', '}', '"'], "_");
            let plain = Vec::from_iter(label.split_whitespace()).join(" ");
            let plain = if plain.is_empty() { "_".into() } else { plain };
            let mut numbered = (2..).map(|number| format!("{plain}_{number}"));
            let mut name = plain.clone();
            while !taken.insert(name.clone()) {
                name = numbered.next().unwrap_or_default();
            }
            name
        };
        nodes.iter().map(name).collect()
    }
}

/// Adds a number with at most five decimals, and no more than it needs.
pub(crate) fn put(text: &mut String, separator: char, number: f32) {
    use std::fmt::Write;
    let rounded = ((f64::from(number) * 1e5).round() / 1e5) as f32 + 0.0;
    let _ = write!(text, "{separator}{rounded}");
}
