//! How a node's rotation is stored, its squash and stretch, and its path.

use egui::{DragValue, Ui};
use egui_material_icons::icons::{ICON_ADD, ICON_DELETE};
use glam::Vec3;
use inbetween_core::{
    NodeId, Property, Route, Tangent,
    edit::{Edit, Form, Scope},
};

use super::fields::field;
use crate::{
    chrome::{form_label, forms},
    commands::Command,
    session::{Action, Session},
    widgets::{icon_button, property, section},
    workspace::Workspace,
};

pub(super) fn rotation_form(ui: &mut Ui, session: &mut Session, node: NodeId) {
    let Some((clip, track)) = session
        .clip()
        .and_then(|(index, clip)| Some((index, clip.track(Property::Rotation(node))?)))
    else {
        return;
    };
    let (current, scope) =
        (track.order().map_or(Form::Quaternion, Form::Euler), Scope::new(clip, [track.property]));
    let mut to = current;
    property(ui, "Keyed as", |ui| {
        let menu = egui::ComboBox::from_id_salt("form")
            .width(ui.available_width() - 20.0)
            .selected_text(form_label(current));
        let menu = menu.show_ui(ui, |ui| {
            forms().for_each(|form| drop(ui.selectable_value(&mut to, form, form_label(form))))
        });
        menu.response
            .widget_info(|| egui::WidgetInfo::labeled(egui::Role::ComboBox, true, "Keyed as"));
    });
    if to != current {
        session.edit(format!("Convert to {}", form_label(to)), Edit::ConvertRotation { scope, to });
    }
}

pub(super) fn show(ui: &mut Ui, workspace: &mut Workspace, node: NodeId) {
    let Some(session) = &mut workspace.session else { return };
    if session.stage.document().nodes[node].skin.is_some() {
        return;
    }
    section(ui, "Squash and stretch");
    (0..3).for_each(|axis| field(ui, session, Property::Stretch(node, axis)));
    let track =
        session.clip().and_then(|(index, clip)| Some((index, clip.track(Property::Path(node))?)));
    let Some((clip, track, old)) = track
        .and_then(|(index, track)| Some((index, track, track.spline.as_ref()?.route().clone())))
    else {
        ui.add_space(4.0);
        return Command::FollowPath.button(ui, workspace);
    };
    let (mut path, mut eased, scope) = (
        old.clone(),
        track.lane(0).key(0).tangents[1] != Tangent::Linear,
        Scope::new(clip, [track.property]),
    );
    section(ui, "Path");
    field(ui, session, Property::Path(node));
    ui.horizontal_wrapped(|ui| {
        if ui
            .checkbox(&mut eased, "Eased")
            .on_hover_text("Start and stop gently, rather than keep one speed")
            .changed()
        {
            let tangent = Some(if eased { Tangent::Clamped } else { Tangent::Linear });
            session.edit(
                "Change Path",
                Edit::SetTangents { scope: scope.clone(), tangent, side: None, weighted: None },
            );
        }
        ui.checkbox(&mut path.closed, "Closed");
        ui.checkbox(&mut path.turns, "Turn").on_hover_text("Point the node's +Z along the path");
    });
    points(ui, &mut path);
    if path != old {
        session.preview(Action::new(
            "Change Path",
            [Edit::SetPath { clip: clip.into(), node: node.into(), path, during: None, eased }],
        ));
    }
    if ui.button("Remove the Path").clicked() {
        session.edit("Remove the Path", Edit::DeleteKeys { scope });
    }
}

fn points(ui: &mut Ui, Route { points, .. }: &mut Route) {
    let (count, mut added, mut removed) = (points.len(), None, None);
    for (index, point) in points.iter_mut().enumerate().take(200) {
        ui.horizontal(|ui| {
            (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (2.0, 1.0);
            let width = ((ui.available_width() - 62.0) / 3.0).max(20.0);
            point.iter_mut().for_each(|number| {
                drop(ui.add_sized(
                    [width, 20.0],
                    DragValue::new(number).speed(0.01).min_decimals(2).max_decimals(2),
                ))
            });
            added = added.or(icon_button(ui, ICON_ADD, "Add a point after this one", false)
                .on_hover_text("Add a point after this one")
                .clicked()
                .then_some(index));
            let remove = ui.add_enabled(count > 2, |ui: &mut Ui| {
                icon_button(ui, ICON_DELETE, "Remove this point", false)
            });
            removed =
                removed.or(remove.on_hover_text("Remove this point").clicked().then_some(index));
        });
    }
    if let Some(index) = added {
        let here = Vec3::from(points[index]);
        let new = points.get(index + 1).map_or_else(
            || 2.0 * here - Vec3::from(points[index - 1]),
            |&next| here.midpoint(next.into()),
        );
        points.insert(index + 1, new.into());
    }
    removed.into_iter().for_each(|index| _ = points.remove(index));
}
