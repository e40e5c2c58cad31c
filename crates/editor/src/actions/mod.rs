//! What each command does, and whether it can.

mod export;
mod graph;
mod keys;
mod layers;
mod light;
mod record;
mod render;
mod scene;
mod view;

use inbetween_core::{Playing, Skinning};
use inbetween_stage::Coloring;

pub(crate) use self::{
    layers::RULES,
    record::Recording,
    render::{RENDER_HEIGHTS, render_size},
    scene::Clipboard,
};
use crate::{
    chrome::{Dialog, Question, Wanted},
    commands::{
        Command::{self, *},
        Keymap,
    },
    dock::Pane,
    layouts::Craft,
    loading::Origin,
    panels::motion::Page,
    saving::Intent,
    session::{Aim, Session},
    workspace::{Tool, Workspace},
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
            MarkerDots => &mut preferences.markers.dots,
            MarkerLabels => &mut preferences.markers.labels,
            MarkerTrails => &mut preferences.markers.trails,
            MarkerGaps => &mut preferences.markers.gaps,
            LocalAxes => &mut preferences.local_axes,
            Snap => &mut preferences.snap,
            Lessons => &mut preferences.lessons,
            LowerResolution => &mut preferences.lowers_resolution,
            Profiler => &mut self.profiles,
            MuteSound => &mut preferences.mute,
            Fly => &mut self.fly_mode,
            PickVertices => &mut self.picks_vertices,
            OnionSkins => &mut self.onion_skins,
            Trails => &mut self.trails,
            AutoKey => &mut self.session.as_mut()?.auto_key,
            RestPose => &mut self.session.as_mut()?.playback.resting,
            Loop => &mut self.session.as_mut()?.playback.looping,
            Radiosity => &mut self.session.as_mut()?.radiosity.on,
            PatchLines => &mut self.session.as_mut()?.radiosity.view.outlines,
            FlatPatches => &mut self.session.as_mut()?.radiosity.view.flat,
            FalseColor => &mut self.session.as_mut()?.radiosity.view.false_color,
            _ => return None,
        })
    }

    /// Whether a lattice's points take the place of the selected nodes.
    fn has_picked_points(&self) -> bool {
        self.page_look.lattices
            && self.session.as_ref().is_some_and(|it| !it.picked_points().is_empty())
    }

    /// `None` for a command that has no state.
    pub(crate) fn is_on(&mut self, command: Command) -> Option<bool> {
        let session = |holds: fn(&Session) -> bool| Some(self.session.as_ref().is_some_and(holds));
        match command {
            Isolate => session(|session| session.focus.isolated.is_some()),
            Follow => session(|session| session.camera.followed().is_some()),
            Orthographic => session(|session| session.camera.is_orthographic()),
            AllClips => session(|session| session.playback.playing() == Playing::All),
            Materials if self.is_lit() => Some(false),
            Materials | Weights | JointColors => Some(coloring(command) == self.coloring),
            PickPatches => session(|session| session.radiosity.aim == Some(Aim::Patch)),
            PlaceMeter => session(|session| session.radiosity.aim == Some(Aim::Meter)),
            OwnSkinning | Linear | DualQuaternion | SplineSkinning | SideBySide => {
                Some(skinning(command) == self.skinning)
            }
            SelectTool | MoveTool | RotateTool | ScaleTool => {
                Some(tool(command) == self.tool && !self.drags_limbs)
            }
            ReachTool => Some(self.drags_limbs),
            BlenderKeys | MayaKeys => Some(keymap(command) == self.preferences.keymap),
            Animating | Rigging | Simulating | Lighting => {
                Some(craft(command) == self.preferences.craft)
            }
            _ => self.switch(command).copied(),
        }
    }

    pub(crate) fn can_run(&self, command: Command) -> bool {
        let session = |holds: fn(&Session) -> bool| self.session.as_ref().is_some_and(holds);
        match command {
            Grab | Turn | Resize | KeySelected if self.has_picked_points() => true,
            UseStudio => self.preferences.environment.is_some(),
            Undo => session(|session| session.history.done() > 0),
            Redo => session(|session| session.history.done() < session.history.steps().len()),
            Hide | Rename | Duplicate | Delete | Unparent | Grab | Turn | Resize | KeyPosition
            | KeyRotation | KeyScale | FollowPath | Pin | StayPlanted | ReachFor | LookAt
            | FollowParent | StayAboveGround | MakeRagdoll | Shatter | StopSimulating => {
                session(|session| session.focus.selected.is_some())
            }
            KeySelected => {
                session(|session| session.focus.selected.is_some() || !session.held.is_empty())
            }
            PatchLines | FlatPatches | FalseColor | MeterExposure | PickPatches | PlaceMeter => {
                self.is_lit()
            }
            BakeColors | BakeLightmap => self.is_lit() && self.baking.is_none(),
            ExportBvh | ExportTrc => self.session.is_some() && self.exporting.is_none(),
            Render => self.session.is_some() && self.recording.is_none(),
            AddCape => session(|session| session.stage.document().nodes.len() > 1),
            LayerKeys => session(|session| {
                session.clip().is_some_and(|(_, it)| it.strips.is_empty() && !it.tracks.is_empty())
            }),
            MarkerLabels | MarkerTrails | MarkerGaps => self.preferences.markers.dots,
            BakeDeformers => {
                let how = inbetween_rig::Flattening {
                    skinning: self.skinning.unwrap_or_default(),
                    ..Default::default()
                };
                self.recording.is_none()
                    && self
                        .session
                        .as_ref()
                        .is_some_and(|it| !how.nodes(it.stage.document()).is_empty())
            }
            BakeSimulations => {
                self.recording.is_none()
                    && session(|session| session.stage.document().simulates(session.scene))
            }
            Parent => session(|session| !session.focus.others.is_empty()),
            Isolate => {
                session(|session| session.focus.selected.or(session.focus.isolated).is_some())
            }
            Follow => {
                session(|session| session.focus.selected.or(session.camera.followed()).is_some())
            }
            ShowAll => session(|session| {
                session.focus.isolated.is_some() || !session.focus.hidden.is_empty()
            }),
            DropUnkeyed => session(|session| !session.held.is_empty()),
            PastePose | PasteMirrored => self.session.is_some() && !self.clipboard.pose.is_empty(),
            PasteKeys => self.session.is_some() && !self.clipboard.keys.is_empty(),
            DeleteKeys => session(|session| !session.keys.is_empty() || session.bar.is_some()),
            BakeLayers => {
                session(|session| session.clip().is_some_and(|(_, clip)| clip.is_layered()))
            }
            ExtractRootMotion | RemoveRootMotion => {
                session(|session| session.clip().is_some_and(|(_, clip)| clip.duration() > 0.0))
            }
            MoveKeys | ScaleKeys | DuplicateKeys | CopyKeys | CutKeys => {
                session(|session| !session.keys.is_empty())
            }
            InsertKeys | SelectAllKeys | SelectColumn | EulerFilter | Bake | ReverseClip => {
                session(|session| session.clip().is_some_and(|(_, clip)| !clip.tracks.is_empty()))
            }
            RenameClip | DuplicateClip | DeleteClip | EndClipHere => {
                session(|session| session.clip().is_some())
            }
            AddTimeWarp => session(|session| {
                session.clip().is_some_and(|(_, clip)| {
                    clip.duration() > 0.0 && clip.track(inbetween_core::Property::Warp).is_none()
                })
            }),
            TrimClip => session(|session| session.clip().is_some() && session.playback.has_range()),
            RemoveSound => {
                session(|session| session.clip().is_some_and(|(_, clip)| clip.audio.is_some()))
            }
            NextCamera => session(|session| session.stage.cameras().next().is_some()),
            ClearRange => session(|session| session.playback.has_range()),
            PlayPause | PreviousKey | NextKey | ToEnd | RangeStart | RangeEnd => {
                session(|session| session.playback.last_frame() > 0)
            }
            PreviousClip | NextClip | AllClips => {
                session(|session| session.stage.document().clips.len() > 1)
            }
            Radiosity | Reload | Save | SaveAs | Import | Find | Deselect | SelectAll
            | SelectBelow | FrameSelected | FrameAll | Front | Back | Right | Left | Top
            | Bottom | Orthographic | Fly | RestPose | Loop | AutoKey | CopyPose | MirrorPose
            | ResetPose | NewClip | AddMarker | LoadSound | PreviousFrame | NextFrame | ToStart => {
                self.session.is_some()
            }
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
            New => self.intend(Intent::Open(Origin::Example(inbetween_assets::EMPTY))),
            Open => self.choose(Wanted::Scene),
            OpenByPath => self.dialog = Some(self.chooser(Wanted::Scene, false)),
            Import => self.choose(Wanted::Import),
            Save => self.save(),
            SaveAs => self.choose(Wanted::Destination),
            ExportBvh => self.choose(Wanted::Export(&["bvh"])),
            ExportTrc => self.choose(Wanted::Export(&["trc"])),
            BakeSimulations | BakeDeformers => self.choose(Wanted::Recording),
            Render => self.choose(Wanted::Render),
            LoadEnvironment => self.choose(Wanted::Environment),
            LoadSound => self.choose(Wanted::Sound),
            Shortcuts => self.dialog = Some(Dialog::Shortcuts),
            About => self.dialog = Some(Dialog::About),
            Reload => self.intend(Intent::Reload),
            UseStudio => self.use_studio(),
            Quit if self.baking.is_some() || self.recording.is_some() => {
                self.dialog = Some(Dialog::Ask(Question::Baking))
            }
            Quit => self.intend(Intent::Quit),
            Find => (self.wanted_pane, self.wants_search) = (Some(Pane::Outliner), true),
            ShowTools => self.wanted_pane = Some(Pane::Tools),
            ShowHistory => self.wanted_pane = Some(Pane::History),
            ResetLayout => self.preferences.layout = self.preferences.craft.layout(),
            Animating | Rigging | Simulating | Lighting => self.preferences.turn_to(craft(command)),
            Palette => self.dialog = Some(Dialog::Palette(Default::default())),
            Welcome => self.dialog = Some(Dialog::Welcome(Default::default())),
            RestartDevice => self.wants_new_device = true,
            AddCape => self.session.iter_mut().for_each(Session::add_cape),
            MakeRagdoll => self.session.iter_mut().for_each(Session::make_ragdoll),
            Shatter => self.session.iter_mut().for_each(Session::shatter),
            StopSimulating => self.session.iter_mut().for_each(Session::stop_simulating),
            Materials | Weights | JointColors => self.coloring = coloring(command),
            OwnSkinning | Linear | DualQuaternion | SplineSkinning | SideBySide => {
                self.skinning = skinning(command)
            }
            SelectTool | MoveTool | RotateTool | ScaleTool => {
                (self.tool, self.drags_limbs) = (tool(command), false)
            }
            ReachTool => (self.tool, self.drags_limbs) = (Some(Tool::Move), !self.drags_limbs),
            Pin => self.session.iter_mut().for_each(Session::toggle_pins),
            _ if RULES.contains(&command) => self.wanted_page = Some(Page::Constrain),
            KeySelected if self.has_picked_points() => {
                return self.session.iter_mut().for_each(Session::key_points);
            }
            BlenderKeys | MayaKeys => self.preferences.keymap = keymap(command),
            Grab | Turn | Resize | MoveKeys | ScaleKeys | DuplicateKeys | FrameKeys
            | FrameSelectedKeys => self.wish = Some(command),
            _ => {}
        }
        self.run_on_light(command);
        if let Some(session) = &mut self.session {
            if !self.picks_vertices {
                session.focus.vertex = None;
            }
            session.run_on_view(command);
            session.follow_clip();
            session.run_on_layers(command);
            if let Some(bar) =
                session.bar.filter(|_| command == DeleteKeys && session.keys.is_empty())
            {
                return session.delete_bar(bar);
            }
            let naming = session
                .run_on_scene(command, &mut self.clipboard)
                .or_else(|| session.run_on_keys(command, &mut self.clipboard));
            self.dialog = naming.map(Dialog::Name).or(self.dialog.take());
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
        SplineSkinning => Some(Skinning::Spline),
        OwnSkinning => Some(Skinning::Own),
        _ => None,
    }
}

pub(crate) fn tool(command: Command) -> Option<Tool> {
    match command {
        MoveTool | Grab => Some(Tool::Move),
        RotateTool | Turn => Some(Tool::Rotate),
        ScaleTool | Resize => Some(Tool::Scale),
        _ => None,
    }
}

fn craft(command: Command) -> Craft {
    match command {
        Rigging => Craft::Rigging,
        Simulating => Craft::Simulating,
        Lighting => Craft::Lighting,
        _ => Craft::Animating,
    }
}

fn keymap(command: Command) -> Keymap {
    if command == MayaKeys { Keymap::Maya } else { Keymap::Blender }
}
