//! The scene's nodes as a tree, with search, hiding and isolating.

use std::collections::HashSet;

use egui::{Rect, Role, Sense, Ui, WidgetInfo};
use egui_material_icons::{MaterialIcon, icons::*};
use inbetween_core::{Document, NodeId};

use crate::{
    commands::Command,
    session::Session,
    theme,
    widgets::{empty_state, list_row, node_kind, paint_icon, paint_line, reveal_row, search_box},
    workspace::Workspace,
};

/// A scene opens with as many whole levels unfolded as fit in this many rows.
const FIRST_ROWS: usize = 80;
const INDENT: f32 = 12.0;

#[derive(Default)]
pub(super) struct Outliner {
    query: String,
    unfolded: HashSet<NodeId>,
    /// Each listed node with its depth; `None` when it must be worked out again.
    rows: Option<Vec<(NodeId, usize)>>,
    /// The session and its scene, and how often its objects have changed.
    scene: Option<(u64, usize)>,
    structure: u64,
    /// The selection that has been scrolled to.
    revealed: Option<NodeId>,
}

impl Outliner {
    pub(super) fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let Some(session) = &workspace.session else { return };
        if std::mem::replace(&mut self.structure, session.structure) != session.structure {
            (self.rows, self.revealed) = (None, None);
        }
        if self.scene != Some((session.id, session.scene)) {
            *self = Self {
                unfolded: first_levels(session.stage.document(), session.scene),
                scene: Some((session.id, session.scene)),
                structure: session.structure,
                ..Self::default()
            };
        }
        egui::Frame::new().inner_margin(6.0).show(ui, |ui| {
            self.header(ui, workspace);
            self.list(ui, workspace);
        });
    }

    fn header(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let Some((document, current)) =
            workspace.session.as_ref().map(|session| (session.document(), session.scene))
        else {
            return;
        };
        if document.scenes.len() > 1 {
            let menu = egui::ComboBox::from_id_salt("scene")
                .width(ui.available_width())
                .truncate()
                .selected_text(document.scene_label(current));
            let menu = menu.show_ui(ui, |ui| {
                for scene in 0..document.scenes.len() {
                    if ui.selectable_label(scene == current, document.scene_label(scene)).clicked()
                    {
                        workspace.show_scene(scene);
                    }
                }
            });
            menu.response.widget_info(|| WidgetInfo::labeled(Role::ComboBox, true, "Scene"));
        }
        let search = search_box(ui, &mut self.query, "Search nodes");
        if std::mem::take(&mut workspace.wants_search) {
            self.query.clear();
            search.request_focus();
        }
        let entered = search.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
        if let (true, Some(session), Some([(first, _), ..])) =
            (entered, &mut workspace.session, self.rows.as_deref())
        {
            session.focus.select([*first]);
        }
        if search.changed() || search.gained_focus() {
            self.rows = None;
        }
    }

    fn list(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let Some(session) = &workspace.session else { return };
        let (document, selected) = (session.document(), session.focus.selected);
        let reveal = selected.filter(|_| selected != self.revealed);
        self.revealed = selected;
        if let Some(node) = reveal {
            self.unfolded.extend(document.ancestry(node).skip(1));
            self.rows = None;
        }
        let rows = self.rows.take().unwrap_or_else(|| self.arrange(&document, session.scene));
        if rows.is_empty() {
            return empty_state(
                ui,
                if self.query.is_empty() {
                    "This scene is empty. The Add menu has shapes, lights, cameras and simulations."
                } else {
                    "No node has such a name."
                },
            );
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        let (mut refolded, area) = (false, ui.available_rect_before_wrap());
        let below = ui.interact(area, ui.make_persistent_id("below"), Sense::hover());
        egui::ScrollArea::vertical().id_salt(self.scene).auto_shrink(false).show_rows(
            ui,
            theme::ROW,
            rows.len(),
            |ui, shown| {
                if let Some(index) =
                    reveal.and_then(|node| rows.iter().position(|&(other, _)| other == node))
                {
                    reveal_row(ui, index, &shown, theme::ROW);
                }
                // Deep chains slide left, so that names keep their room.
                let deepest =
                    rows[shown.clone()].iter().map(|&(_, depth)| depth).max().unwrap_or(0);
                let indent = ((ui.available_width() - 130.0) / deepest.max(1) as f32)
                    .clamp(0.3 * ui.available_width().min(130.0) / deepest.max(4) as f32, INDENT);
                for &(node, depth) in &rows[shown] {
                    refolded |= self.row(ui, workspace, &rows, node, depth as f32 * indent);
                }
            },
        );
        workspace.session.iter_mut().for_each(|session| accept_drop(ui, &below, session, None));
        self.rows = (!refolded).then_some(rows);
    }

    /// A search lists its matches flat.
    fn arrange(&self, document: &Document, scene: usize) -> Vec<(NodeId, usize)> {
        let query = self.query.trim().to_lowercase();
        if !query.is_empty() {
            let matches = document
                .scene_nodes(scene)
                .filter(|&node| document.node_label(node).to_lowercase().contains(&query));
            return matches.map(|node| (node, 0)).collect();
        }
        let mut pending: Vec<_> =
            document.scenes[scene].roots.iter().rev().map(|&root| (root, 0)).collect();
        let next = || {
            let (node, depth) = pending.pop()?;
            if self.unfolded.contains(&node) {
                pending.extend(
                    document.nodes[node].children.iter().rev().map(|&child| (child, depth + 1)),
                );
            }
            Some((node, depth))
        };
        std::iter::from_fn(next).collect()
    }

    /// Returns whether it was folded or unfolded.
    fn row(
        &mut self,
        ui: &mut Ui,
        workspace: &mut Workspace,
        rows: &[(NodeId, usize)],
        id: NodeId,
        indent: f32,
    ) -> bool {
        let Some(session) = &mut workspace.session else { return false };
        let document = session.document();
        let (node, label) = (&document.nodes[id], document.node_label(id));
        let row = list_row(ui, &label, session.focus.is_selected(id));
        let (fold, rest) = row
            .rect
            .with_min_x(row.rect.left() + indent)
            .split_left_right_at_x(row.rect.left() + indent + 16.0);
        let (icon, mut name) = rest.split_left_right_at_x(rest.left() + 20.0);
        let button = |rect: Rect, icon: MaterialIcon, verb: &str, color: egui::Color32| {
            let response = ui.interact(rect, row.id.with(verb), Sense::click());
            response
                .widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("{verb} {label}")));
            paint_icon(ui, rect, icon, if response.hovered() { theme::BRIGHT } else { color });
            response.on_hover_text(verb).clicked()
        };

        let (is_open, folds) = (
            self.unfolded.contains(&id),
            !node.children.is_empty() && self.query.trim().is_empty(),
        );
        let (arrow, verb) =
            if is_open { (ICON_ARROW_DROP_DOWN, "Fold") } else { (ICON_ARROW_RIGHT, "Unfold") };
        let refolded = folds && button(fold, arrow, verb, theme::DIM);
        if refolded {
            // With Shift, everything below goes the same way.
            let reach = if ui.input(|input| input.modifiers.shift) { usize::MAX } else { 1 };
            for below in document.descend(&[id]).take(reach) {
                if is_open {
                    self.unfolded.remove(&below)
                } else {
                    self.unfolded.insert(below)
                };
            }
        }
        let mut trailing = || {
            let (left, slot) = name.split_left_right_at_x(name.right() - 22.0);
            name = left;
            slot
        };
        let (hidden, isolated, pointed) = (
            session.focus.hidden.contains(&id),
            session.focus.isolated == Some(id),
            row.contains_pointer(),
        );
        if hidden || isolated || pointed {
            let (eye, verb) =
                if hidden { (ICON_VISIBILITY_OFF, "Show") } else { (ICON_VISIBILITY, "Hide") };
            if button(trailing(), eye, verb, theme::DIM) {
                session.adjust(verb, |session| session.toggle_hidden(id));
            }
        }
        if (isolated || pointed)
            && button(
                trailing(),
                ICON_CENTER_FOCUS_STRONG,
                "Isolate",
                if isolated { theme::SELECTED } else { theme::DIM },
            )
        {
            session.adjust("Isolate", |session| session.toggle_isolated(Some(id)));
        }
        let (kind, color, _) = node_kind(&document, id, session.is_joint[id]);
        let opacity = if is_shown(session, id) { 1.0 } else { 0.4 };
        paint_icon(ui, icon, kind, color.gamma_multiply(opacity));
        paint_line(
            ui,
            name.with_min_x(name.left() + 2.0),
            &label,
            theme::BODY,
            theme::TEXT.gamma_multiply(opacity),
        );

        if row.clicked()
            || ((row.secondary_clicked() || row.drag_started()) && !session.focus.is_selected(id))
        {
            let place = |wanted: NodeId| rows.iter().position(|&(node, _)| node == wanted);
            match (
                ui.input(|input| input.modifiers),
                session.focus.selected.and_then(place).zip(place(id)),
            ) {
                (held, _) if held.command => session.focus.toggle(id),
                (held, Some((from, to))) if held.shift => {
                    let run = rows[from.min(to)..=from.max(to)].iter().map(|&(node, _)| node);
                    session
                        .focus
                        .select(Vec::from_iter(session.focus.selection().chain(run).chain([id])));
                }
                _ => session.focus.select([id]),
            }
            self.revealed = session.focus.selected;
        }
        row.dnd_set_drag_payload(Dragged);
        accept_drop(ui, &row, session, Some(id));
        if row.double_clicked() {
            workspace.run(Command::FrameSelected);
        }
        row.context_menu(|ui| {
            use Command::*;
            [
                Rename,
                Duplicate,
                Delete,
                Unparent,
                SelectBelow,
                FrameSelected,
                Follow,
                Hide,
                Isolate,
                ShowAll,
            ]
            .into_iter()
            .for_each(|command| command.menu_item(ui, workspace));
        });
        refolded
    }
}

/// The selection is being dragged to a new parent.
struct Dragged;

fn accept_drop(ui: &Ui, target: &egui::Response, session: &mut Session, parent: Option<NodeId>) {
    let is_itself = parent.is_some_and(|parent| session.focus.is_selected(parent));
    if target.dnd_hover_payload::<Dragged>().is_some() && parent.is_some() && !is_itself {
        ui.painter().rect_stroke(target.rect, 3.0, (1.5, theme::ACCENT), egui::StrokeKind::Inside);
    }
    if target.dnd_release_payload::<Dragged>().is_some() && !is_itself {
        session.reparent(parent);
    }
}

fn is_shown(session: &Session, node: NodeId) -> bool {
    let (focus, above) = (&session.focus, || session.stage.document().ancestry(node));
    let hidden = above().any(|id| focus.hidden.contains(&id) || session.stage.pose().hidden[id]);
    !hidden && focus.isolated.is_none_or(|isolated| above().any(|id| id == isolated))
}

fn first_levels(document: &Document, scene: usize) -> HashSet<NodeId> {
    let (mut unfolded, mut level) = (HashSet::new(), document.scenes[scene].roots.clone());
    loop {
        let next: Vec<NodeId> =
            level.iter().flat_map(|&node| &document.nodes[node].children).copied().collect();
        if next.is_empty() || unfolded.len() + level.len() + next.len() > FIRST_ROWS {
            return unfolded;
        }
        unfolded.extend(std::mem::replace(&mut level, next));
    }
}
