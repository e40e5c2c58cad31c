//! What each command does, and whether it can.

use inbetween_core::{Playing, Skinning};
use inbetween_stage::{Coloring, Side};

use crate::{
    chrome::{Dialog, Wanted},
    commands::Command::{self, *},
    dock::{Layout, Pane},
    session::{History, Session},
    workspace::Workspace,
};

impl Workspace {
    /// The setting that a command turns on and off, if it is that simple.
    fn switch(&mut self, command: Command) -> Option<&mut bool> {
        let preferences = &mut self.preferences;
        Some(match command {
            ReloadOnChange => &mut preferences.reload_on_change,
            Grid => &mut preferences.look.grid,
            Shadows => &mut preferences.look.shadows,
            SceneLights => &mut preferences.look.scene_lights,
            DimLights => &mut preferences.look.dim_blinding_lights,
            Surroundings => &mut preferences.look.surroundings,
            Meshes => &mut preferences.look.meshes,
            Wireframe => &mut preferences.look.wireframe,
            Normals => &mut preferences.look.normals,
            Skeleton => &mut preferences.skeleton,
            Glyphs => &mut preferences.glyphs,
            Fly => &mut self.fly_mode,
            PickVertices => &mut self.picks_vertices,
            RestPose => &mut self.session.as_mut()?.playback.resting,
            Loop => &mut self.session.as_mut()?.playback.looping,
            _ => return None,
        })
    }

    /// `None` for a command that has no state.
    pub(crate) fn is_on(&mut self, command: Command) -> Option<bool> {
        let session = |holds: fn(&Session) -> bool| Some(self.session.as_ref().is_some_and(holds));
        match command {
            Isolate => session(|session| session.focus.isolated.is_some()),
            Follow => session(|session| session.camera.followed().is_some()),
            Orthographic => session(|session| session.camera.is_orthographic()),
            AllClips => session(|session| session.playback.playing() == Playing::All),
            Materials | Weights | JointColors => Some(coloring(command) == self.coloring),
            Linear | DualQuaternion | SideBySide => Some(skinning(command) == self.skinning),
            _ => self.switch(command).copied(),
        }
    }

    pub(crate) fn can_run(&self, command: Command) -> bool {
        let session = |holds: fn(&Session) -> bool| self.session.as_ref().is_some_and(holds);
        match command {
            UseStudio => self.preferences.environment.is_some(),
            Undo => session(|session| session.history.can_undo()),
            Redo => session(|session| session.history.can_redo()),
            Hide => session(|session| session.focus.selected.is_some()),
            Isolate => {
                session(|session| session.focus.selected.or(session.focus.isolated).is_some())
            }
            Follow => {
                session(|session| session.focus.selected.or(session.camera.followed()).is_some())
            }
            ShowAll => session(|session| {
                session.focus.isolated.is_some() || !session.focus.hidden.is_empty()
            }),
            ResetMorphs => session(|session| !session.morphs.is_empty()),
            NextCamera => session(|session| session.stage.cameras().next().is_some()),
            ClearRange => session(|session| session.playback.has_range()),
            PlayPause | PreviousFrame | NextFrame | PreviousKey | NextKey | ToStart | ToEnd
            | RangeStart | RangeEnd => session(|session| session.playback.last_frame() > 0),
            PreviousClip | NextClip | AllClips => {
                session(|session| session.content.document.clips.len() > 1)
            }
            Reload | Find | Deselect | FrameSelected | FrameAll | Front | Back | Right | Left
            | Top | Bottom | Orthographic | Fly | RestPose | Loop => self.session.is_some(),
            _ => true,
        }
    }

    pub(crate) fn run(&mut self, command: Command) {
        if !self.can_run(command) {
            return;
        }
        self.host.context.request_repaint();
        if let Some(switch) = self.switch(command) {
            *switch ^= true;
        }
        match command {
            Open => {
                self.dialog = Some(Dialog::choose(self, Wanted::Scene, self.host.system_dialogs))
            }
            OpenByPath => self.dialog = Some(Dialog::choose(self, Wanted::Scene, false)),
            LoadEnvironment => {
                self.dialog =
                    Some(Dialog::choose(self, Wanted::Environment, self.host.system_dialogs))
            }
            Shortcuts => self.dialog = Some(Dialog::Shortcuts),
            About => self.dialog = Some(Dialog::About),
            Reload => self.reload(),
            UseStudio => self.use_studio(),
            Quit => self.host.context.send_viewport_cmd(egui::ViewportCommand::Close),
            Find => (self.wanted_pane, self.wants_search) = (Some(Pane::Outliner), true),
            ResetLayout => self.preferences.layout = Layout::default(),
            Materials | Weights | JointColors => self.coloring = coloring(command),
            Linear | DualQuaternion | SideBySide => self.skinning = skinning(command),
            _ => {}
        }
        if let Some(session) = &mut self.session {
            if !self.picks_vertices {
                session.focus.vertex = None;
            }
            session.run(command);
        }
    }
}

fn coloring(command: Command) -> Coloring {
    match command {
        Weights => Coloring::Weights,
        JointColors => Coloring::Joints,
        _ => Coloring::Materials,
    }
}

fn skinning(command: Command) -> Option<Skinning> {
    match command {
        Linear => Some(Skinning::Linear),
        DualQuaternion => Some(Skinning::DualQuaternion),
        _ => None,
    }
}

impl Session {
    fn run(&mut self, command: Command) {
        let (document, selected, playback) =
            (self.document(), self.focus.selected, &mut self.playback);
        match command {
            Undo => self.travel(History::undo),
            Redo => self.travel(History::redo),
            Deselect => (self.focus.selected, self.focus.vertex) = (None, None),
            Hide => selected.into_iter().for_each(|node| self.toggle_hidden(node)),
            Isolate => self.toggle_isolated(self.focus.isolated.or(selected)),
            ShowAll => (self.focus.hidden, self.focus.isolated) = Default::default(),
            ResetMorphs => self.morphs.clear(),

            FrameSelected => self.camera.frame(
                selected
                    .map_or_else(|| self.stage.hull(&self.focus), |node| self.stage.hull_of(node)),
                None,
            ),
            FrameAll => self.camera.frame(
                self.stage.hull_over(playback.playing(), &self.focus),
                Some(playback.playing()),
            ),
            Front => self.camera.look_from(Side::Front),
            Back => self.camera.look_from(Side::Back),
            Right => self.camera.look_from(Side::Right),
            Left => self.camera.look_from(Side::Left),
            Top => self.camera.look_from(Side::Top),
            Bottom => self.camera.look_from(Side::Bottom),
            Orthographic => self.camera.toggle_orthographic(),
            Follow => {
                self.camera.set_followed(selected.filter(|_| self.camera.followed() != selected))
            }
            NextCamera => {
                let mut round = std::iter::once(None).chain(self.stage.cameras().map(Some));
                self.camera.through = round
                    .find(|&camera| camera == self.camera.through)
                    .and_then(|_| round.next())
                    .flatten();
            }

            PlayPause => playback.toggle_running(),
            PreviousFrame => playback.step(-1),
            NextFrame => playback.step(1),
            PreviousKey => self.jump_to_key(-1),
            NextKey => self.jump_to_key(1),
            ToStart => playback.go_to(playback.range()[0]),
            ToEnd => playback.go_to(playback.range()[1]),
            RangeStart => playback.set_range_end(0, playback.frame()),
            RangeEnd => playback.set_range_end(1, playback.frame()),
            ClearRange => playback.clear_range(),
            PreviousClip | NextClip => {
                let count = document.clips.len();
                let step = if command == NextClip { 1 } else { count - 1 };
                let clip = if let Playing::Clip(clip) = playback.playing() {
                    (clip + step) % count
                } else {
                    0
                };
                playback.choose(&document, Playing::Clip(clip));
            }
            AllClips => playback.choose(
                &document,
                if playback.playing() == Playing::All { Playing::Clip(0) } else { Playing::All },
            ),
            _ => {}
        }
    }

    /// To the nearest frame in a direction that has a key: of the selected node if it has any.
    fn jump_to_key(&mut self, direction: i64) {
        let (document, rate, now) = (self.document(), self.playback.rate(), self.playback.frame());
        let tracks =
            || self.playback.playing().clips(&document).iter().flat_map(|clip| &clip.tracks);
        let node = self
            .focus
            .selected
            .filter(|&node| tracks().any(|track| track.property.node() == Some(node)));
        let nearest = tracks()
            .filter(|track| node.is_none() || track.property.node() == node)
            .filter_map(|track| {
                let earlier = |frame: i64| {
                    track.times.partition_point(|&time| rate.frame(time.into()) < frame)
                };
                let key =
                    if direction > 0 { earlier(now + 1) } else { earlier(now).checked_sub(1)? };
                Some(rate.frame((*track.times.get(key)?).into()))
            });
        if let Some(frame) = nearest.min_by_key(|frame| frame.abs_diff(now)) {
            self.playback.go_to(frame);
        }
    }
}
