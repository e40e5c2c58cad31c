//! How fast each method converges, plotted as it runs.

use egui::{Align2, Color32, RichText, Sense, Ui, pos2, vec2};
use inbetween_radiosity::{Method, STUDIED_SWEEPS};

use crate::{session::Radiosity, theme};

const COLORS: [Color32; 3] = [theme::ACCENT, theme::ANIMATED, theme::SELECTED];
const DECADES: i32 = 4;

pub(super) fn show(ui: &mut Ui, radiosity: &mut Radiosity) {
    radiosity.plotted = true;
    let (area, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), 136.0), Sense::hover());
    response.widget_info(|| {
        egui::WidgetInfo::labeled(egui::Role::Image, true, "Plot of the residuals")
    });
    response.on_hover_text("The power that is still to be passed on after each sweep, as a share of what the direct light gives off");
    let plot = egui::Rect::from_min_max(area.min + vec2(38.0, 6.0), area.max - vec2(6.0, 18.0));
    let at = |sweep: usize, residual: f32| {
        plot.lerp_inside(vec2(
            sweep as f32 / STUDIED_SWEEPS as f32,
            -residual.max(1e-9).log10() / DECADES as f32,
        ))
    };
    let painter = ui.painter();
    painter.rect_filled(plot, 0.0, theme::WELL);
    for decade in 0..=DECADES {
        let start = at(0, 0.1f32.powi(decade));
        painter.hline(plot.x_range(), start.y, (1.0, theme::LINE));
        painter.text(
            start - vec2(4.0, 0.0),
            Align2::RIGHT_CENTER,
            format!("{}%", 10f64.powi(2 - decade)),
            theme::SMALL,
            theme::DIM,
        );
    }
    for sweep in (0..=STUDIED_SWEEPS as usize).step_by(2) {
        painter.text(
            pos2(at(sweep, 1.0).x, plot.bottom() + 3.0),
            Align2::CENTER_TOP,
            sweep,
            theme::SMALL,
            theme::DIM,
        );
    }
    let within = painter.with_clip_rect(plot.expand(1.0).intersect(ui.clip_rect()));
    if let Some(sweeps) = radiosity.sweeps {
        within.vline(at(sweeps as usize, 1.0).x, plot.y_range(), (1.0, theme::FAINT));
    }
    for (residuals, color) in radiosity.progress.residuals.iter().zip(COLORS) {
        within.line(
            residuals.iter().enumerate().map(|(sweep, &residual)| at(sweep, residual)).collect(),
            (1.5, color),
        );
    }
    if radiosity.progress.residuals[0].len() <= STUDIED_SWEEPS as usize {
        painter.text(
            plot.right_top() + vec2(-4.0, 4.0),
            Align2::RIGHT_TOP,
            "Sweeping…",
            theme::SMALL,
            theme::DIM,
        );
    }
    ui.horizontal_wrapped(|ui| {
        for (method, color) in Method::ALL.into_iter().zip(COLORS) {
            ui.label(RichText::new(method.label()).small().color(color));
        }
    });
}
