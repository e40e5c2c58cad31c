//! The column beside a teaching example: its idea, its equation, and something to try.

use egui::{Align, FontId, Frame, Margin, RichText, TextFormat, Ui, text::LayoutJob};
use egui_material_icons::icons::ICON_CLOSE;

use crate::{
    loading::Origin,
    theme,
    widgets::{icon_button, section, seek_heading},
    workspace::Workspace,
};

const WIDTH: f32 = 236.0;

pub(super) fn show(ui: &mut Ui, workspace: &mut Workspace) {
    let (Some(session), shows) = (&mut workspace.session, &mut workspace.preferences.lessons)
    else {
        return;
    };
    let Origin::Example(example) = session.origin else { return };
    let Some(lesson) = example.lesson().filter(|_| *shows && ui.available_width() > 2.0 * WIDTH)
    else {
        return;
    };
    let frame = Frame::new().fill(theme::PANEL).inner_margin(Margin::symmetric(10, 4));
    let column = egui::Panel::right("lesson").frame(frame).exact_size(WIDTH).resizable(false);
    column.show(ui, |ui| {
        egui::ScrollArea::vertical().id_salt(example.name).auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 7.0;
            let title = RichText::new(lesson.title).font(theme::bold(13.5)).color(theme::BRIGHT);
            let close = |ui: &mut Ui| icon_button(ui, ICON_CLOSE, "Close the explanation", false);
            let (_, close) = egui::Sides::new().show(ui, |ui| ui.label(title), close);
            *shows = !close.on_hover_text("Help > Explain the Examples brings it back").clicked();
            ui.label(lesson.idea);
            Frame::new().fill(theme::WELL).corner_radius(5.0).inner_margin(7.0).show(ui, |ui| {
                ui.vertical_centered(|ui| ui.label(typeset(lesson.equation)));
            });
            ui.label(RichText::new(lesson.symbols).font(theme::SMALL).color(theme::DIM));
            section(ui, "Try this");
            ui.label(lesson.to_try);
            let nodes = &session.stage.document().nodes;
            if let Some((name, heading)) = lesson.node
                && let Some(node) = nodes.iter().position(|it| it.name == name && !it.deleted)
                && ui.button(format!("Select {name}")).clicked()
            {
                seek_heading(ui, heading);
                session.focus.select([node]);
                // The gizmo would cover what there is to watch.
                workspace.tool = workspace.tool.filter(|_| heading == "Transform");
                workspace.wanted_pane = Some(crate::dock::Pane::Inspector);
            }
        });
    });
}

/// `_{…}` is a subscript, and `^{…}` a superscript.
fn typeset(equation: &str) -> LayoutJob {
    let mut job = LayoutJob::default();
    let mut add = |text: &str, size, valign| {
        let plain = TextFormat::simple(FontId::proportional(size), theme::BRIGHT);
        job.append(text, 0.0, TextFormat { valign, ..plain });
    };
    for piece in equation.split('}') {
        let (level, small) = piece.split_once('{').unwrap_or((piece, ""));
        add(level.trim_end_matches(['_', '^']), 14.0, Align::Center);
        add(small, 9.5, if level.ends_with('^') { Align::Min } else { Align::Max });
    }
    job
}

#[test]
fn scripts_are_small_and_lose_their_marks() {
    let job = typeset("x_{n+1} = x^{2}");
    assert_eq!(job.text, "xn+1 = x2");
    let small =
        job.sections.iter().filter(|it| it.format.font_id.size < 14.0 && !it.byte_range.is_empty());
    assert_eq!(Vec::from_iter(small.map(|it| it.format.valign)), [Align::Max, Align::Min]);
}
