//! How a file that is not glTF was read, and correcting that.

use egui::Ui;
use inbetween_formats::{Hints, RATES, Unit, Up};

use crate::{
    session::Session,
    widgets::{capitalised, chooser, explained, section},
};

/// Returns the hints to read the file again with, once one is changed.
pub(super) fn show(ui: &mut Ui, session: &Session) -> Option<Hints> {
    let (axes, mut hints) = (session.content.axes?, session.content.hints.clone());
    section(ui, "Read as");
    explained(ui, "Unit", "What the file's lengths are in. A change reads it again", |ui| {
        let known = || Unit::KNOWN.map(|(unit, ..)| unit).into();
        let label = |unit: Unit| capitalised(&unit.to_string());
        hints.unit =
            chooser(ui, "Unit", ui.available_width(), axes.unit, known, label).or(hints.unit);
    });
    explained(ui, "One unit", "For a unit that has no name", |ui| {
        hints.unit = typed(ui, "One unit", axes.unit.0, [1e-6, 1e3], " m").map(Unit).or(hints.unit);
    });
    explained(ui, "Up axis", "The axis of the file that points up", |ui| {
        let (both, label) = (|| vec![Up::Y, Up::Z], |up| format!("{up:?} up"));
        hints.up = chooser(ui, "Up axis", ui.available_width(), axes.up, both, label).or(hints.up);
    });
    let document = session.stage.document();
    let is_fbx = session.origin.path().extension().is_some_and(|it| it.eq_ignore_ascii_case("fbx"));
    let own = document.clips.iter().find(|clip| clip.origin == Some((0, 0)) && !is_fbx);
    if let Some(rate) = own.and_then(|clip| clip.rate) {
        explained(ui, "Rate", "How many of the file's frames make a second", |ui| {
            hints.rate = typed(ui, "Capture rate", rate, RATES, " Hz").or(hints.rate);
        });
    }
    (hints != session.content.hints).then_some(hints)
}

/// A number that changes only when one is typed, since each change opens the file again.
fn typed(ui: &mut Ui, name: &str, now: f64, [least, most]: [f64; 2], unit: &str) -> Option<f64> {
    let mut value = now;
    let field =
        egui::DragValue::new(&mut value).speed(0.0).suffix(unit).update_while_editing(false);
    let response = ui.add(field.custom_formatter(|number, _| (number as f32).to_string()));
    response.widget_info(|| egui::WidgetInfo {
        label: Some(name.into()),
        ..egui::WidgetInfo::drag_value(true, now)
    });
    ((value / now - 1.0).abs() > 1e-6 && (least..=most).contains(&value)).then_some(value)
}
