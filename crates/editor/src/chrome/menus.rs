//! The menu bar.

use egui::{
    Context, KeyboardShortcut, Ui,
    gui_zoom::{kb_shortcuts, zoom_in, zoom_out},
};

use super::{
    key_menus::{add_menu, clip_menu, keys_menu, submenu},
    simulate_menu::simulate_menu,
};
use crate::{
    actions::{RENDER_HEIGHTS, render_size},
    commands::Command::{self, *},
    dock::Pane,
    loading::{Origin, file_name},
    panels::{motion::Page, rig},
    theme,
    widgets::{menu_gutter, menu_row, shortcut_text},
    workspace::Workspace,
};

const WORKSPACES: [Command; 4] = [Animating, Rigging, Simulating, Lighting];

type Resize = fn(&Context);

/// egui itself acts on these shortcuts.
pub(super) const INTERFACE_SIZES: [(&str, KeyboardShortcut, Resize); 3] = [
    ("Larger Interface", kb_shortcuts::ZOOM_IN, zoom_in),
    ("Smaller Interface", kb_shortcuts::ZOOM_OUT, zoom_out),
    ("Normal Size", kb_shortcuts::ZOOM_RESET, |context| context.set_zoom_factor(1.0)),
];

pub(crate) fn menu_bar(ui: &mut Ui, workspace: &mut Workspace) {
    let frame = egui::Frame::new().fill(theme::CHROME).inner_margin(egui::Margin::symmetric(6, 3));
    egui::Panel::top("menu").frame(frame).show_separator_line(false).show(ui, |ui| {
        egui::MenuBar::new().ui(ui, |ui| {
            ui.spacing_mut().button_padding.x = 7.0;
            ui.spacing_mut().item_spacing.x = 0.0;
            menu(ui, "File", |ui| file_menu(ui, workspace));
            menu(ui, "Edit", |ui| {
                let nodes = [Rename, Duplicate, Delete, Parent, Unparent];
                groups(
                    ui,
                    workspace,
                    &[
                        &[Undo, Redo, ShowHistory],
                        &[Find, SelectAll, SelectBelow, Deselect],
                        &nodes,
                        &[Hide, Isolate, ShowAll],
                        &[BlenderKeys, MayaKeys],
                    ],
                );
            });
            menu(ui, "Add", |ui| add_menu(ui, workspace));
            menu(ui, "Pose", |ui| {
                let keying =
                    [KeySelected, KeyPosition, KeyRotation, KeyScale, AutoKey, DropUnkeyed];
                let poses = [CopyPose, PastePose, PasteMirrored, MirrorPose, ResetPose];
                groups(
                    ui,
                    workspace,
                    &[
                        &[Grab, Turn, Resize, LocalAxes, Snap],
                        &[ReachTool, Pin],
                        &keying,
                        &poses,
                        &[FollowPath],
                    ],
                );
            });
            menu(ui, "Keys", |ui| keys_menu(ui, workspace));
            menu(ui, "Clip", |ui| clip_menu(ui, workspace));
            menu(ui, "Rig", |ui| rig_menu(ui, workspace));
            menu(ui, "Motion", |ui| motion_menu(ui, workspace));
            menu(ui, "Simulate", |ui| simulate_menu(ui, workspace));
            menu(ui, "View", |ui| {
                camera_menu(ui, workspace);
                ui.separator();
                groups(
                    ui,
                    workspace,
                    &[
                        &[OnionSkins, Trails],
                        &[Grid, Shadows, Glyphs, LowerResolution],
                        &[MarkerDots, MarkerLabels, MarkerTrails, MarkerGaps],
                    ],
                );
            });
            menu(ui, "Skinning", |ui| {
                let overlays = [Meshes, Skeleton, Wireframe, Normals, RestPose];
                groups(
                    ui,
                    workspace,
                    &[
                        &overlays,
                        &[Materials, Weights, JointColors],
                        &[PickVertices],
                        &[OwnSkinning, Linear, DualQuaternion, SplineSkinning, SideBySide],
                    ],
                );
            });
            menu(ui, "Light", |ui| {
                let studies = [PatchLines, FlatPatches, FalseColor, PickPatches];
                groups(
                    ui,
                    workspace,
                    &[
                        &[Radiosity, MeterExposure],
                        &studies,
                        &[PlaceMeter],
                        &[BakeColors, BakeLightmap],
                    ],
                );
            });
            menu(ui, "Playback", |ui| {
                let steps = [PreviousFrame, NextFrame, PreviousKey, NextKey, ToStart, ToEnd];
                groups(
                    ui,
                    workspace,
                    &[
                        &[PlayPause],
                        &steps,
                        &[Loop, RangeStart, RangeEnd, ClearRange],
                        &[PreviousClip, NextClip, AllClips],
                    ],
                );
            });
            menu(ui, "Window", |ui| window_menu(ui, workspace));
            menu(ui, "Help", |ui| {
                groups(ui, workspace, &[&[Palette, Shortcuts], &[Welcome, Lessons], &[About]])
            });
            workspace_tabs(ui, workspace);
        });
    });
}

/// They are in the Window menu too, for when there is no room.
fn workspace_tabs(ui: &mut Ui, workspace: &mut Workspace) {
    if ui.available_width() < 320.0 {
        return;
    }
    ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
        for command in WORKSPACES.into_iter().rev() {
            let name = command.label().trim_end_matches(" Workspace");
            let tab = ui.selectable_label(workspace.is_on(command) == Some(true), name);
            command.attach(tab, workspace);
        }
    });
}

fn rig_menu(ui: &mut Ui, workspace: &mut Workspace) {
    for &page in rig::Page::ALL {
        if menu_row(ui, page.title(), "", false).clicked() {
            workspace.wanted_rig_page = Some(page);
        }
    }
}

fn motion_menu(ui: &mut Ui, workspace: &mut Workspace) {
    groups(
        ui,
        workspace,
        &[&crate::actions::RULES, &[LayerKeys, BakeLayers, ExtractRootMotion, RemoveRootMotion]],
    );
    ui.separator();
    for page in Page::ALL {
        if menu_row(ui, page.title(), "", false).clicked() {
            workspace.wanted_page = Some(page);
        }
    }
}

fn menu(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    ui.menu_button(title, |ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        contents(ui);
    });
}

pub(super) fn groups(ui: &mut Ui, workspace: &mut Workspace, groups: &[&[Command]]) {
    for (index, group) in groups.iter().enumerate() {
        if index > 0 {
            ui.separator();
        }
        group.iter().for_each(|command| command.menu_item(ui, workspace));
    }
}

fn file_menu(ui: &mut Ui, workspace: &mut Workspace) {
    groups(ui, workspace, &[&[New, Open, OpenByPath]]);
    ui.add_enabled_ui(!workspace.preferences.recent.is_empty(), |ui| {
        ui.menu_button((menu_gutter(), "Open Recent"), |ui| {
            for path in workspace.preferences.recent.clone() {
                if menu_row(ui, &file_name(&path), "", false)
                    .on_hover_text(path.display().to_string())
                    .clicked()
                {
                    workspace.open(Origin::File(path));
                }
            }
            ui.separator();
            if menu_row(ui, "Clear the List", "", false).clicked() {
                workspace.preferences.recent.clear();
            }
        });
    });
    ui.menu_button((menu_gutter(), "Examples"), |ui| {
        for topic in inbetween_assets::TOPICS {
            submenu(ui, topic.title, |ui| {
                for example in topic.examples() {
                    if menu_row(ui, example.name, "", false)
                        .on_hover_text(example.summary)
                        .clicked()
                    {
                        workspace.open(Origin::Example(example));
                    }
                }
            });
        }
    });
    groups(
        ui,
        workspace,
        &[
            &[Import],
            &[Save, SaveAs],
            &[ExportBvh, ExportTrc, BakeDeformers, BakeSimulations],
            &[Render],
        ],
    );
    submenu(ui, "Render Size", |ui| {
        let chosen = &mut workspace.preferences.render_height;
        for [width, height] in RENDER_HEIGHTS.map(render_size) {
            if menu_row(ui, &format!("{width} × {height}"), "", height == *chosen).clicked() {
                *chosen = height;
            }
        }
    });
    groups(
        ui,
        workspace,
        &[&[], &[Reload, ReloadOnChange], &[LoadEnvironment, UseStudio], &[Quit]],
    );
}

/// The viewport's toolbar shows this too.
pub(crate) fn camera_menu(ui: &mut Ui, workspace: &mut Workspace) {
    ui.spacing_mut().item_spacing.y = 1.0;
    groups(
        ui,
        workspace,
        &[
            &[FrameSelected, FrameAll],
            &[Front, Back, Right, Left, Top, Bottom, Orthographic],
            &[Follow, Fly],
            &[NextCamera],
        ],
    );
    let Some(session) = &mut workspace.session else { return };
    egui::ScrollArea::vertical().max_height(8.0 * theme::ROW).show(ui, |ui| {
        for node in session.stage.cameras() {
            let current = session.camera.through == Some(node);
            if menu_row(ui, &session.stage.document().node_label(node), "", current).clicked() {
                session.camera.through = (!current).then_some(node);
            }
        }
    });
}

fn window_menu(ui: &mut Ui, workspace: &mut Workspace) {
    let layout = &mut workspace.preferences.layout;
    for pane in Pane::ALL {
        if menu_row(ui, &pane.title(), "", layout.shows(pane)).clicked() {
            layout.set_shown(pane, !layout.shows(pane));
        }
    }
    groups(ui, workspace, &[&[], &WORKSPACES, &[ResetLayout], &[Profiler, RestartDevice], &[]]);
    for (label, shortcut, resize) in INTERFACE_SIZES {
        if menu_row(ui, label, &shortcut_text(ui.ctx(), &shortcut), false).clicked() {
            resize(ui.ctx());
        }
    }
}
