//! Every command's name, shortcuts and tooltip, in one table.

use egui::{Event, Key, KeyboardShortcut, Modifiers};
use egui_material_icons::{MaterialIcon, icons::*};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Keymap {
    #[default]
    Blender,
    Maya,
}

impl Keymap {
    /// Makes it the one that shortcuts are read and shown in.
    pub(crate) fn install(self, context: &egui::Context) {
        context.data_mut(|data| data.insert_temp(egui::Id::NULL, self));
    }

    pub(crate) fn of(context: &egui::Context) -> Self {
        context.data(|data| data.get_temp(egui::Id::NULL)).unwrap_or_default()
    }
}

/// Where the pointer must last have been for a shortcut to mean a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Area {
    Anywhere,
    Scene,
    Keys,
}

const fn key(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::NONE, key)
}

const fn shift(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::SHIFT, key)
}

const fn alt(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::ALT, key)
}

/// Ctrl, or Command on a Mac.
const fn ctrl(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::COMMAND, key)
}

const fn ctrl_shift(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::COMMAND.plus(Modifiers::SHIFT), key)
}

macro_rules! commands {
    ($($area:ident: { $($name:ident $label:literal [$($blender:expr),*] $(maya [$($maya:expr),*])? $tip:literal,)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Command { $($($name,)*)* }

        impl Command {
            pub(crate) const ALL: &[Self] = &[$($(Self::$name,)*)*];

            pub(crate) fn label(self) -> &'static str {
                match self { $($(Self::$name => $label,)*)* }
            }

            pub(crate) fn area(self) -> Area {
                match self { $($(Self::$name)|* => Area::$area,)* }
            }

            /// Menus show the first.
            pub(crate) fn shortcuts(self, keymap: Keymap) -> &'static [KeyboardShortcut] {
                use Key::*;
                match (self, keymap) {$($(
                    $((Self::$name, Keymap::Maya) => const { &[$($maya),*] },)?
                    (Self::$name, _) => const { &[$($blender),*] },
                )*)*}
            }

            /// Empty where the label says it all.
            pub(crate) fn tip(self) -> &'static str {
                match self { $($(Self::$name => $tip,)*)* }
            }
        }
    };
}

// The first list is Blender's preset, and Maya's too unless that has its own.
commands! {
    Anywhere: {
        New "New" [ctrl(N)] "",
        Open "Open…" [ctrl(O)] "",
        OpenByPath "Open by Path…" [ctrl(L)] "Type a path, or browse without the system's dialog",
        Import "Import…" [ctrl(I)] "Add another file's scene and clips to this one",
        Save "Save" [ctrl(S)] "",
        SaveAs "Save As…" [ctrl_shift(S)] "",
        ExportBvh "Export BVH…" [] "Write the skeleton and the clip that plays",
        ExportTrc "Export TRC…" [] "Write the markers of the clip that plays, or with none, the places of the joints",
        BakeSimulations "Bake Simulations…" [] "Save the range that plays as glTF animation, or as a .ply file a frame",
        BakeDeformers "Bake Deformers…" [] "Save a copy whose lattices, correctives and skinning are plain morph targets",
        Render "Render…" [ctrl(F12)] "Save what the viewport shows as a video or movie, a GIF or a picture",
        Reload "Reload" [ctrl(R), key(F5)] "Read the file again, keeping the view",
        ReloadOnChange "Reload When the File Changes" [] "Unless there are unsaved changes",
        LoadEnvironment "Load Environment…" [] "Light the scene with an .hdr panorama",
        UseStudio "Use the Studio" [] "Light the scene with the built-in studio",
        Quit "Quit" [ctrl(Q)] "",

        Undo "Undo" [ctrl(Z)] maya [ctrl(Z), key(Z)] "",
        Redo "Redo" [ctrl_shift(Z), ctrl(Y)] maya [ctrl(Y), shift(Z), ctrl_shift(Z)] "",
        ShowHistory "History" [] "",
        Find "Find Node" [ctrl(F)] "",
        Deselect "Deselect" [key(Escape), alt(A)] "",
        BlenderKeys "Blender Shortcuts" [] "",
        MayaKeys "Maya Shortcuts" [] "",

        SelectTool "Select" [key(Q)] "No gizmo",
        MoveTool "Move Gizmo" [key(W), shift(G)] maya [key(W)] "",
        RotateTool "Rotate Gizmo" [key(E), shift(R)] maya [key(E)] "",
        ScaleTool "Scale Gizmo" [shift(S)] maya [key(R)] "",
        ReachTool "Drag Limbs" [key(D)] "Drag a hand, a foot, a knee or the hips, and the joints above it follow",
        Pin "Pin" [shift(P)] maya [alt(I)] "Keep the selection where it is while limbs are dragged, or let it go",
        LocalAxes "Local Axes" [key(Comma)] maya [alt(L)] "Move and turn along the node's own axes, not the world's",
        Snap "Snap" [shift(X)] "Move, turn and scale in steps. Holding Ctrl does the opposite",
        AutoKey "Auto-Key" [alt(K)] "Key every change at the playhead",
        KeyPosition "Key Position" [] maya [shift(W)] "",
        KeyRotation "Key Rotation" [] maya [shift(E)] "",
        KeyScale "Key Scale" [] maya [shift(R)] "",
        DropUnkeyed "Drop Unkeyed Changes" [] "Go back to what the clip shows",
        MirrorPose "Mirror Pose" [ctrl(M)] "Exchange left and right, for the selection or the whole rig",
        ResetPose "Reset to Rest" [alt(R)] "For the selection or the whole rig",
        FollowPath "Follow a Path" [] "Move the node along a curve whose points can be dragged",
        OnionSkins "Onion Skins" [key(O)] "Show earlier poses in red and later ones in blue",
        Trails "Motion Trails" [shift(T)] "Show where the selection goes, with keys that can be dragged",

        StayPlanted "Stay Planted" [] "Keep the selection where it is, over the range or from the playhead. A foot is put flat",
        ReachFor "Reach" [] "Keep a hand or a foot on a point, or on the last node selected",
        LookAt "Look At" [] "Keep a head or a camera facing a point, or the last node selected",
        FollowParent "Follow" [] "Move as if the last node selected were its parent",
        StayAboveGround "Stay Above Ground" [] "Keep the selection out of the floor, or out of the last node selected",
        LayerKeys "Add a Layer of Keys" [] "Play this clip as a strip in a new one, whose keys are changes on top of it",
        BakeLayers "Bake to Keys" [] "Replace the clip's strips and constraints with keys that give the same motion",
        ExtractRootMotion "Extract Root Motion" [] "Move the character's travel to a node above it, as game engines want",
        RemoveRootMotion "Remove Root Motion" [] "Keep the character on the spot",

        NewClip "New Clip" [] "",
        RenameClip "Rename Clip…" [] "",
        DuplicateClip "Duplicate Clip" [] "",
        DeleteClip "Delete Clip" [] "",
        TrimClip "Trim to the Range" [] "Keep only what is between the ends of the range",
        EndClipHere "Last Until the Playhead" [] "Go on past the last key, so that cycles have time to repeat. On frame 0, end with the keys again",
        ReverseClip "Reverse Clip" [] "",
        AddTimeWarp "Add a Time Warp" [] "A curve that says which moment of the keys shows when",
        LoadSound "Load Sound…" [] "WAV, FLAC, Ogg Vorbis or MP3. It is saved in the file",
        RemoveSound "Remove Sound" [] "",
        MuteSound "Mute Sound" [] "",
        EulerFilter "Euler Filter" [] "Take needless turns and flips out of Euler curves",
        Bake "Bake" [] "Put a key on every frame",
        ShowTools "More Tools" [] "Breakdown, exaggerate, smooth, overlap and simplify",

        Front "Front" [key(Num1)] "",
        Back "Back" [ctrl(Num1)] "",
        Right "Right" [key(Num3)] "",
        Left "Left" [ctrl(Num3)] "",
        Top "Top" [key(Num7)] "",
        Bottom "Bottom" [ctrl(Num7)] "",
        Orthographic "Orthographic" [key(Num5)] "",
        NextCamera "Next Scene Camera" [key(Num0)] "",
        Follow "Follow Selected" [shift(F)] "Move the camera with the selected node",
        Fly "Fly" [key(Backtick)] "Move with W, A, S, D, Q and E, and drag to look round. Esc ends it",
        Grid "Grid" [alt(G)] "",
        Shadows "Shadows" [] "",
        Glyphs "Lights, Cameras and Forces" [] "Mark where they are, and emitters and colliders too",
        MarkerDots "Capture Markers" [] "Measured ones are white, and fitted ones green",
        MarkerLabels "Marker Labels" [] "Those that would cover another are left out",
        MarkerTrails "Marker Trails" [] "Where each has been for a quarter of a second",
        MarkerGaps "Missing Markers" [] "A red ring where each was last seen, or is seen next",
        SceneLights "Use the File's Lights" [] "",
        DimLights "Dim Blinding Lights" [] "Scale down lights in real units, which would show as white",
        Surroundings "Show the Environment" [] "",

        Meshes "Surfaces" [alt(Z)] "Turn off to see the skeleton or the wireframe alone",
        Skeleton "Skeleton" [key(B)] "Show the bones through the mesh, to pick and pose them",
        Wireframe "Wireframe" [key(Z)] maya [key(Num4)] "",
        Normals "Normals" [key(N)] "",
        RestPose "Rest Pose" [key(P)] maya [alt(P)] "Show the rig with no clip applied. Changes made now are to the rest pose",
        Weights "Weights" [key(T)] "The selected joint's weights, as a heat map",
        JointColors "Joint Colours" [key(C)] "A colour for each joint, mixed by weight",
        PickVertices "Inspect Vertices" [key(V)] "Click a vertex to see its influences, and where each bone alone would put it",
        Linear "Linear Blend" [key(J)] "Average the joints' matrices, as glTF specifies",
        SideBySide "Side by Side" [shift(K)] "Compare linear blending with dual quaternions, and the volume that each loses",

        Radiosity "Radiosity" [shift(Z)] maya [key(Num8)] "Light the scene with its own lights, and let that light bounce",
        PatchLines "Patch Wireframe" [] "Draw a line round each patch",
        FlatPatches "Flat Patches" [] "Give each patch one colour, rather than interpolating",
        FalseColor "False Colour" [] "Show the illuminance, in lux",
        MeterExposure "Auto Exposure" [] "Expose for what is in view now",
        PickPatches "Show a Patch's Form Factors" [] "Click a patch to see how much of its light comes from everywhere else",
        PlaceMeter "Place a Light Meter" [] "Click a surface to put one on it. Move and turn it like any node",
        BakeColors "Bake to Vertex Colours…" [] "Save this light in a new glTF file that any viewer shows",
        BakeLightmap "Bake to Lightmap…" [] "The same, as a texture",

        PlayPause "Play or Pause" [key(Space)] maya [key(Space), alt(V)] "",
        PreviousFrame "Previous Frame" [key(ArrowLeft)] maya [key(ArrowLeft), alt(Comma)] "",
        NextFrame "Next Frame" [key(ArrowRight)] maya [key(ArrowRight), alt(Period)] "",
        PreviousKey "Previous Key" [key(ArrowDown)] maya [key(Comma), key(ArrowDown)] "",
        NextKey "Next Key" [key(ArrowUp)] maya [key(Period), key(ArrowUp)] "",
        ToStart "Go to Start" [key(Home), shift(ArrowLeft)] "",
        ToEnd "Go to End" [key(End), shift(ArrowRight)] "",
        Loop "Loop" [key(L)] "",
        RangeStart "Start the Range Here" [key(OpenBracket)] "",
        RangeEnd "End the Range Here" [key(CloseBracket)] "",
        ClearRange "Clear the Range" [key(Backslash)] "Play the whole clip",
        PreviousClip "Previous Clip" [key(PageUp)] "",
        NextClip "Next Clip" [key(PageDown)] "",
        AllClips "Play All Clips at Once" [] "",
        KeySelected "Key Selected" [key(I)] maya [key(S)] "Key the selection, and anything else that has been changed, at the playhead",

        AddCape "Add a Cape" [] "Cloth that is cut to fit the character, and pinned at its collar",
        MakeRagdoll "Make a Ragdoll" [] "The selected skeleton goes limp at this frame",
        Shatter "Shatter" [] "Cut the selected meshes into shards, which a blow parts",
        StopSimulating "Stop Simulating" [] "Take the roles from the selection, and from all below it",

        Animating "Animating Workspace" [] "Room for the dope sheet and the curves",
        Rigging "Rigging Workspace" [] "A tall viewport, beside the tools for joints, weights and shapes",
        Simulating "Simulating Workspace" [] "The settings of bodies and fluids, and plots of their energy",
        Lighting "Lighting Workspace" [] "A tall viewport, beside the radiosity's settings",
        ResetLayout "Reset the Layout" [] "Put this workspace's panels back where they began",
        Profiler "Profiler" [key(F12)] "Show the time that each stage takes, on the processor and on the graphics device",
        LowerResolution "Lower Resolution While Moving" [] "When the adapter cannot keep up. A still picture is always drawn in full",
        RestartDevice "Restart the Graphics Device" [] "Free all its memory and set it up again. The scene and its history stay",
        Palette "Find a Command…" [key(F3), ctrl(K)] "",
        Welcome "Welcome and Examples…" [] "",
        Lessons "Explain the Examples" [] "Show the idea, the equation and something to try beside each teaching example",
        Shortcuts "Mouse and Keys" [key(F1)] "",
        About "About inbetween" [] "",
    }
    Scene: {
        Grab "Move" [key(G)] "Move the pointer, or type an amount. X, Y and Z choose an axis",
        Turn "Rotate" [key(R)] maya [] "Move the pointer, or type degrees. X, Y and Z choose an axis",
        Resize "Scale" [key(S)] maya [] "Move the pointer, or type a factor. X, Y and Z choose an axis",
        SelectAll "Select All" [key(A), ctrl(A)] maya [ctrl(A)] "",
        SelectBelow "Select What Is Below" [ctrl_shift(A)] "",
        Rename "Rename…" [key(F2)] "",
        Duplicate "Duplicate" [shift(D), ctrl(D)] maya [ctrl(D)] "",
        Delete "Delete" [key(Delete), key(X)] maya [key(Delete), key(Backspace)] "",
        Parent "Parent to the Last Selected" [ctrl(P)] maya [key(P)] "",
        Unparent "Unparent" [alt(P)] maya [shift(P)] "",
        CopyPose "Copy Pose" [ctrl(C)] "Of the selection or the whole rig",
        PastePose "Paste Pose" [ctrl(V)] "",
        PasteMirrored "Paste Mirrored Pose" [ctrl_shift(V)] "",
        Hide "Hide Selected" [key(H)] maya [key(H), ctrl(H)] "",
        Isolate "Isolate Selected" [key(Slash)] "Show only the selected node and what is below it",
        ShowAll "Show All" [alt(H)] "Stop hiding and isolating",
        FrameSelected "Frame Selected" [key(F), key(Period)] maya [key(F)] "",
        FrameAll "Frame All" [shift(C)] maya [key(A)] "Everywhere that the clip goes",
        Materials "Materials" [key(M)] "",
        DualQuaternion "Dual Quaternion" [key(K)] "Blend the joints' rotations, which keeps volume",
        SplineSkinning "Spline" [] "Carry the skin along a curve through each joint, with no bulge",
        OwnSkinning "Each Mesh's Own" [shift(J)] "Skin each mesh as it has chosen or been painted, and else linearly",
    }
    Keys: {
        InsertKeys "Insert Keys" [shift(I)] maya [key(I)] "At the playhead, on the curves in view, keeping their shape",
        MoveKeys "Move Keys" [key(G)] "Move the pointer, or type frames. X is time, and Y value",
        ScaleKeys "Scale Keys" [key(S)] maya [alt(S)] "About the playhead. Move the pointer, or type a factor",
        DuplicateKeys "Duplicate Keys" [shift(D), ctrl(D)] maya [ctrl(D)] "",
        CopyKeys "Copy Keys" [ctrl(C)] "",
        CutKeys "Cut Keys" [ctrl(X)] "",
        PasteKeys "Paste Keys" [ctrl(V)] "At the playhead. One node's keys go to the selected node",
        DeleteKeys "Delete Keys" [key(Delete), key(X)] maya [key(Delete), key(Backspace)] "",
        SelectAllKeys "Select All Keys" [key(A), ctrl(A)] maya [ctrl(A)] "",
        SelectColumn "Select Keys at the Playhead" [key(K)] "",
        FrameSelectedKeys "Frame Selected Keys" [key(F), key(Period)] maya [key(F)] "",
        FrameKeys "Frame All Keys" [shift(C)] maya [key(A)] "",
        AddMarker "Set Marker…" [key(M)] "",
    }
}

impl Command {
    /// For the commands that have a button of their own.
    pub(crate) fn icon(self) -> Option<MaterialIcon> {
        Some(match self {
            Self::SelectTool => ICON_ARROW_SELECTOR_TOOL,
            Self::MoveTool => ICON_OPEN_WITH,
            Self::RotateTool => ICON_ROTATE_RIGHT,
            Self::ScaleTool => ICON_OPEN_IN_FULL,
            Self::ReachTool => ICON_SPORTS_MARTIAL_ARTS,
            Self::LocalAxes => ICON_MY_LOCATION,
            Self::Snap => ICON_GRID_4X4,
            Self::OnionSkins => ICON_ANIMATION,
            Self::Trails => ICON_ROUTE,
            Self::KeySelected => ICON_KEY,
            Self::NewClip => ICON_ADD,
            Self::FrameKeys => ICON_FIT_SCREEN,
            Self::Skeleton => ICON_FEMUR,
            Self::Wireframe => ICON_LANGUAGE,
            Self::RestPose => ICON_ACCESSIBILITY_NEW,
            Self::PickVertices => ICON_ADS_CLICK,
            Self::FrameSelected => ICON_FILTER_CENTER_FOCUS,
            Self::PreviousFrame => ICON_CHEVRON_LEFT,
            Self::NextFrame => ICON_CHEVRON_RIGHT,
            Self::PreviousKey => ICON_KEYBOARD_DOUBLE_ARROW_LEFT,
            Self::NextKey => ICON_KEYBOARD_DOUBLE_ARROW_RIGHT,
            Self::ToStart => ICON_FIRST_PAGE,
            Self::ToEnd => ICON_LAST_PAGE,
            Self::Loop => ICON_REPEAT,
            Self::ClearRange => ICON_RESTART_ALT,
            _ => return None,
        })
    }

    fn repeats(self) -> bool {
        matches!(
            self,
            Self::PreviousFrame
                | Self::NextFrame
                | Self::PreviousKey
                | Self::NextKey
                | Self::Undo
                | Self::Redo
        )
    }

    /// Shift and Alt may be how a layout types a digit or a sign, so a shortcut without them still
    /// matches, unless one with them does.
    fn bound_to(key: Key, held: Modifiers, keymap: Keymap, area: Area) -> Option<Self> {
        let here =
            Self::ALL.iter().filter(|command| [Area::Anywhere, area].contains(&command.area()));
        let all = here.flat_map(|&command| {
            command.shortcuts(keymap).iter().map(move |shortcut| (command, shortcut))
        });
        let is_letter = key.name().len() == 1 && key.name().starts_with(char::is_alphabetic);
        let fits = |wanted: Modifiers| {
            if is_letter { held.matches_exact(wanted) } else { held.matches_logically(wanted) }
        };
        let matching =
            all.filter(|(_, shortcut)| shortcut.logical_key == key && fits(shortcut.modifiers));
        matching
            .max_by_key(|(_, shortcut)| (shortcut.modifiers.shift, shortcut.modifiers.alt))
            .map(|(command, _)| command)
    }

    /// The first command whose shortcut was pressed, taken out of the input so that no widget acts on it.
    pub(crate) fn take_pressed(context: &egui::Context, area: Area) -> Option<Self> {
        let keymap = Keymap::of(context);
        context.input_mut(|input| {
            loop {
                let bound = |(place, event): (usize, &Event)| {
                    let &Event::Key { key, pressed: true, repeat, modifiers, .. } = event else {
                        return None;
                    };
                    Some((place, repeat, Self::bound_to(key, modifiers, keymap, area)?))
                };
                let (place, repeat, command) = input.events.iter().enumerate().find_map(bound)?;
                input.events.remove(place);
                if !repeat || command.repeats() {
                    return Some(command);
                }
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn in_both_presets_every_shortcut_reaches_its_own_command() {
        for (keymap, &command) in [Keymap::Blender, Keymap::Maya]
            .into_iter()
            .flat_map(|keymap| Command::ALL.iter().map(move |command| (keymap, command)))
        {
            let areas = [Area::Scene, Area::Keys]
                .into_iter()
                .filter(|&area| [Area::Anywhere, area].contains(&command.area()));
            for (area, shortcut) in areas.flat_map(|area| {
                command.shortcuts(keymap).iter().map(move |shortcut| (area, shortcut))
            }) {
                assert_eq!(
                    Command::bound_to(shortcut.logical_key, shortcut.modifiers, keymap, area),
                    Some(command),
                    "{keymap:?}"
                );
            }
        }
    }
}
