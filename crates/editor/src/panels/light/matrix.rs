//! The form factors as a picture, in which a click picks a row's patch.

use std::sync::Arc;

use egui::{RichText, Sense, TextureHandle, Ui};
use inbetween_formats::Picture;
use inbetween_gpu::GpuError;
use inbetween_radiosity::Solution;

use crate::{
    job::Job,
    session::{Aim, Radiosity},
    theme,
    widgets::{grouped, square_texture},
};

const SIDE: usize = 256;

#[derive(Default)]
pub(super) struct Matrix {
    asked: Option<Arc<Solution>>,
    job: Option<Job<Result<Picture, GpuError>>>,
    texture: Option<TextureHandle>,
}

impl Matrix {
    pub(super) fn is_busy(&self) -> bool {
        self.job.as_ref().is_some_and(Job::is_running)
    }

    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        solution: &Arc<Solution>,
        radiosity: &mut Radiosity,
    ) {
        if let Some(Ok(Ok(picture))) = Job::finish(&mut self.job) {
            self.texture = Some(square_texture(ui.ctx(), "form factors", &picture.pixels));
        }
        if self.job.is_none()
            && self.asked.as_ref().is_none_or(|asked| !Arc::ptr_eq(asked, solution))
        {
            let solution = self.asked.insert(solution.clone()).clone();
            self.job = Some(Job::spawn(ui.ctx(), move || {
                inbetween_stage::matrix_picture(&solution, SIDE)
            }));
        }
        let (Some(texture), count @ 1..) = (&self.texture, solution.patch_count()) else { return };
        let side = ui.available_width().min(512.0);
        let response = ui.add(
            egui::Image::new((texture.id(), egui::Vec2::splat(side)))
                .sense(Sense::click())
                .alt_text("Matrix of form factors"),
        );
        let rect = response.rect;
        if let Some(row) = radiosity.view.picked.and_then(|place| solution.patch_at(place)) {
            ui.painter().hline(
                rect.x_range(),
                rect.top() + side * (row as f32 + 0.5) / count as f32,
                (1.0, theme::BRIGHT),
            );
        }
        if let Some(pointer) = response.hover_pos() {
            let [column, row] = [0, 1].map(|axis| {
                (((pointer - rect.min)[axis] / side * count as f32) as usize).min(count - 1)
            });
            if response
                .on_hover_text_at_pointer(format!(
                    "Patch {} gathers from patch {}",
                    grouped(row),
                    grouped(column)
                ))
                .clicked()
            {
                (radiosity.aim, radiosity.view.picked) =
                    (Some(Aim::Patch), Some(solution.patch(row).place));
            }
        }
        let note = match count {
            ..=SIDE => "A row is what one patch sees. Click it to see it on the scene.".to_owned(),
            _ => format!(
                "A pixel is about {} patches each way. With larger patches, and Adaptive off, it is one.",
                count.div_ceil(SIDE)
            ),
        };
        ui.label(RichText::new(note).small().color(theme::DIM));
    }
}
