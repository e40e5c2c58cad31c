//! Every command's name, shortcuts and tooltip, in one table.

use egui::{Event, Key, KeyboardShortcut, Modifiers};
use egui_material_icons::{MaterialIcon, icons::*};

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
    ($($name:ident $label:literal [$($shortcut:expr),*] $tip:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Command { $($name),* }

        impl Command {
            pub(crate) const ALL: &[Self] = &[$(Self::$name),*];

            pub(crate) fn label(self) -> &'static str {
                match self { $(Self::$name => $label),* }
            }

            /// Menus show the first.
            pub(crate) fn shortcuts(self) -> &'static [KeyboardShortcut] {
                use Key::*;
                match self { $(Self::$name => const { &[$($shortcut),*] }),* }
            }

            /// Empty where the label says it all.
            pub(crate) fn tip(self) -> &'static str {
                match self { $(Self::$name => $tip),* }
            }
        }
    };
}

commands! {
    Open "Open…" [ctrl(O)] "",
    OpenByPath "Open by Path…" [ctrl(L)] "Type a path, or browse without the system's dialog",
    Reload "Reload" [ctrl(R), key(F5)] "Read the file again, keeping the view",
    ReloadOnChange "Reload When the File Changes" [] "",
    LoadEnvironment "Load Environment…" [] "Light the scene with an .hdr panorama",
    UseStudio "Use the Studio" [] "Light the scene with the built-in studio",
    Quit "Quit" [ctrl(Q)] "",

    Undo "Undo" [ctrl(Z)] "",
    Redo "Redo" [ctrl_shift(Z), ctrl(Y)] "",
    Find "Find Node" [ctrl(F)] "",
    Deselect "Deselect" [key(Escape)] "",
    Hide "Hide Selected" [key(H)] "",
    Isolate "Isolate Selected" [key(I), key(Slash)] "Show only the selected node and what is below it",
    ShowAll "Show All" [alt(H)] "Stop hiding and isolating",
    ResetMorphs "Reset Morph Sliders" [] "Give the weights back to the clip",

    FrameSelected "Frame Selected" [key(F), key(Period)] "",
    FrameAll "Frame All" [key(A)] "Everywhere that the clip goes",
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
    Grid "Grid" [key(G)] "",
    Shadows "Shadows" [] "",
    Glyphs "Lights and Cameras" [] "Mark where they are",
    SceneLights "Use the File's Lights" [] "",
    DimLights "Dim Blinding Lights" [] "Scale down lights in real units, which would show as white",
    Surroundings "Show the Environment" [] "",

    Meshes "Surfaces" [key(X)] "Turn off to see the skeleton or the wireframe alone",
    Skeleton "Skeleton" [key(B)] "Show the bones through the mesh",
    Wireframe "Wireframe" [key(Z)] "",
    Normals "Normals" [key(N)] "",
    RestPose "Rest Pose" [key(R)] "Show the rig with no clip applied",
    Materials "Materials" [key(M)] "",
    Weights "Weights" [key(T)] "The selected joint's weights, as a heat map",
    JointColors "Joint Colours" [key(C)] "A colour for each joint, mixed by weight",
    PickVertices "Inspect Vertices" [key(V)] "Click a vertex to see its influences, and where each bone alone would put it",
    Linear "Linear Blend" [key(J)] "Average the joints' matrices, as glTF specifies",
    DualQuaternion "Dual Quaternion" [key(K)] "Blend the joints' rotations, which keeps volume",
    SideBySide "Side by Side" [shift(K)] "Compare both methods, and the volume that each loses",

    PlayPause "Play or Pause" [key(Space)] "",
    PreviousFrame "Previous Frame" [key(ArrowLeft)] "",
    NextFrame "Next Frame" [key(ArrowRight)] "",
    PreviousKey "Previous Key" [key(ArrowDown)] "",
    NextKey "Next Key" [key(ArrowUp)] "",
    ToStart "Go to Start" [key(Home), shift(ArrowLeft)] "",
    ToEnd "Go to End" [key(End), shift(ArrowRight)] "",
    Loop "Loop" [key(L)] "",
    RangeStart "Start the Range Here" [key(OpenBracket)] "",
    RangeEnd "End the Range Here" [key(CloseBracket)] "",
    ClearRange "Clear the Range" [key(Backslash)] "Play the whole clip",
    PreviousClip "Previous Clip" [key(PageUp)] "",
    NextClip "Next Clip" [key(PageDown)] "",
    AllClips "Play All Clips at Once" [] "",

    ResetLayout "Reset the Layout" [] "",
    Shortcuts "Mouse and Keys" [key(F1)] "",
    About "About inbetween" [] "",
}

impl Command {
    /// For the commands that have a button of their own.
    pub(crate) fn icon(self) -> Option<MaterialIcon> {
        Some(match self {
            Self::Skeleton => ICON_FEMUR,
            Self::Wireframe => ICON_LANGUAGE,
            Self::Normals => ICON_FLARE,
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

    /// Shift and Alt may be how a layout types the key, so a shortcut without them still matches,
    /// unless one with them does.
    fn bound_to(key: Key, held: Modifiers) -> Option<Self> {
        let all = Self::ALL.iter().flat_map(|&command| {
            command.shortcuts().iter().map(move |shortcut| (command, shortcut))
        });
        let matching = all.filter(|(_, shortcut)| {
            shortcut.logical_key == key && held.matches_logically(shortcut.modifiers)
        });
        matching
            .max_by_key(|(_, shortcut)| (shortcut.modifiers.shift, shortcut.modifiers.alt))
            .map(|(command, _)| command)
    }

    /// The commands whose shortcuts were pressed, taken out of the input so no widget acts on them.
    pub(crate) fn take_pressed(context: &egui::Context) -> Vec<Self> {
        let mut pressed = Vec::new();
        context.input_mut(|input| {
            input.events.retain(|event| {
                let &Event::Key { key, pressed: true, repeat, modifiers, .. } = event else {
                    return true;
                };
                let command = Self::bound_to(key, modifiers);
                pressed.extend(command.filter(|command| !repeat || command.repeats()));
                command.is_none()
            });
        });
        pressed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shortcut_reaches_its_own_command() {
        for &command in Command::ALL {
            for shortcut in command.shortcuts() {
                assert_eq!(
                    Command::bound_to(shortcut.logical_key, shortcut.modifiers),
                    Some(command)
                );
            }
        }
    }
}
