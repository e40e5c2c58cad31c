//! What lies under the keys: the sound, and the markers.

use egui::{Align2, Mesh, Rangef, Rect, Role, Sense, Ui, WidgetInfo, pos2, vec2};
use inbetween_core::{Audio, Marker, edit::Edit};

use super::scale::Scale;
use crate::{
    chrome::{Dialog, Naming},
    commands::Command,
    session::{Action, BLOCK, Session},
    theme,
    widgets::{menu_row, paint_line},
    workspace::Workspace,
};

const SOUND: f32 = 34.0;
const MARKERS: f32 = 18.0;

pub(super) fn height(session: &Session) -> f32 {
    session.clip().map_or(0.0, |(_, clip)| {
        SOUND * f32::from(clip.audio.is_some()) + MARKERS * f32::from(!clip.markers.is_empty())
    })
}

pub(super) fn show(
    ui: &mut Ui,
    area: Rect,
    names: Rangef,
    scale: &Scale,
    workspace: &mut Workspace,
) {
    let Some((index, document)) = workspace
        .session
        .as_ref()
        .and_then(|session| Some((session.clip()?.0, session.document())))
    else {
        return;
    };
    let clip = &document.clips[index];
    let (above, below) =
        area.split_top_bottom_at_y(area.bottom() - MARKERS * f32::from(!clip.markers.is_empty()));
    for (strip, name) in [
        (above, clip.audio.as_ref().map(|audio| &*audio.name)),
        (below, clip.markers.first().map(|_| "Markers")),
    ] {
        if let Some(name) = name {
            ui.painter().hline(names.min..=area.right(), strip.top(), (1.0, theme::LINE));
            paint_line(
                ui,
                Rect::from_x_y_ranges(names.shrink(16.0), strip.y_range()),
                &name.replace(char::is_control, " "),
                theme::SMALL,
                theme::DIM,
            );
        }
    }
    clip.audio.iter().for_each(|audio| sound(ui, above, scale, index, audio, workspace));
    markers(ui, below, scale, index, &clip.markers, workspace);
}

/// How many whole frames a drag has gone, and what it began with.
pub(super) fn dragged<T: Clone + Send + Sync + 'static>(
    ui: &Ui,
    response: &egui::Response,
    scale: &Scale,
    start: impl FnOnce(egui::Pos2) -> T,
) -> Option<(T, f32)> {
    if let Some(origin) =
        ui.input(|input| input.pointer.press_origin()).filter(|_| response.drag_started())
    {
        let start = start(origin);
        ui.data_mut(|data| data.insert_temp(response.id, start));
    }
    let by = response
        .total_drag_delta()
        .filter(|_| response.dragged_by(egui::PointerButton::Primary))?;
    Some((
        ui.data(|data| data.get_temp(response.id))?,
        scale.rate.key_time(scale.rate.frame(f64::from(by.x) / scale.points_per_second())),
    ))
}

fn sound(
    ui: &Ui,
    strip: Rect,
    scale: &Scale,
    clip: usize,
    audio: &Audio,
    workspace: &mut Workspace,
) {
    let Some(session) = &mut workspace.session else { return };
    let response = ui.interact(strip, ui.make_persistent_id("sound"), Sense::CLICK | Sense::DRAG);
    response
        .widget_info(|| WidgetInfo::labeled(Role::Canvas, true, format!("Sound {}", audio.name)));
    if let Some(decoded) = &session.soundtrack.decoded {
        let block = |x: f32| {
            (scale.time_at(x) - f64::from(audio.start)) * f64::from(decoded.sound.rate)
                / BLOCK as f64
        };
        let (mut mesh, color) = (
            Mesh::default(),
            theme::ANIMATED.gamma_multiply(if workspace.preferences.mute { 0.3 } else { 0.8 }),
        );
        for x in (0..strip.width() as usize)
            .map(|column| strip.left() + column as f32)
            .filter(|&x| block(x + 1.0) > 0.0)
        {
            let peaks =
                decoded.peaks.iter().take(block(x + 1.0) as usize + 1).skip(block(x) as usize);
            let Some(peak) = peaks.copied().reduce(f32::max) else { break };
            mesh.add_colored_rect(
                Rect::from_center_size(
                    pos2(x + 0.5, strip.center().y),
                    vec2(1.0, 1.0 + peak * (strip.height() - 5.0)),
                ),
                color,
            );
        }
        ui.painter_at(strip).add(mesh);
    }
    if let Some((start, by)) = dragged(ui, &response, scale, |_| audio.start) {
        session.preview(Action::new(
            "Move Sound",
            [Edit::SetAudio { clip: clip.into(), file: None, start: start + by, content: None }],
        ));
    }
    response.on_hover_cursor(egui::CursorIcon::ResizeHorizontal).context_menu(|ui| {
        [Command::MuteSound, Command::LoadSound, Command::RemoveSound]
            .into_iter()
            .for_each(|command| command.menu_item(ui, workspace));
    });
}

fn markers(
    ui: &Ui,
    strip: Rect,
    scale: &Scale,
    clip: usize,
    markers: &[Marker],
    workspace: &mut Workspace,
) {
    let Some(session) = workspace.session.as_mut().filter(|_| !markers.is_empty()) else { return };
    let (painter, response) = (
        ui.painter_at(strip),
        ui.interact(strip, ui.make_persistent_id("markers"), Sense::CLICK | Sense::DRAG),
    );
    response.widget_info(|| {
        WidgetInfo::labeled(
            Role::Canvas,
            true,
            format!(
                "Markers: {}",
                Vec::from_iter(markers.iter().take(20).map(|it| &*it.name)).join(", ")
            ),
        )
    });
    let mut spans = Vec::new();
    for (index, marker) in markers
        .iter()
        .enumerate()
        .filter(|(_, marker)| strip.x_range().expand(200.0).contains(scale.x(marker.time.into())))
    {
        let (x, y) = (scale.x(marker.time.into()), strip.center().y);
        let room = strip.with_max_x(
            markers
                .get(index + 1)
                .map_or(f32::MAX, |next| scale.x(next.time.into()) - 7.0)
                .min(strip.right()),
        );
        painter.add(egui::Shape::convex_polygon(
            vec![pos2(x, y - 5.0), pos2(x + 5.0, y + 4.0), pos2(x - 5.0, y + 4.0)],
            theme::KEYED,
            egui::Stroke::NONE,
        ));
        let name: String = marker.name.replace(char::is_control, " ").chars().take(60).collect();
        let text = ui.painter_at(room).text(
            pos2(x + 8.0, y),
            Align2::LEFT_CENTER,
            crate::fonts::in_reading_order(&name),
            theme::SMALL,
            theme::TEXT,
        );
        spans.push((Rangef::new(x - 7.0, text.right().min(room.right()).max(x + 7.0)), marker));
    }
    let under = |pointer: egui::Pos2| {
        spans
            .iter()
            .rev()
            .find(|(span, _)| span.contains(pointer.x))
            .map(|&(_, marker)| marker.clone())
    };
    let setting = |Marker { time, name }: Marker| Edit::SetMarker { clip: clip.into(), time, name };
    let deleting = |marker: &Marker| Edit::DeleteMarker { clip: clip.into(), time: marker.time };
    if let Some((Some(marker), by)) = dragged(ui, &response, scale, under) {
        session.preview(Action::new(
            "Move Marker",
            [deleting(&marker), setting(Marker { time: (marker.time + by).max(0.0), ..marker })],
        ));
    }
    if let Some(pointer) = response
        .interact_pointer_pos()
        .filter(|_| response.clicked() || response.secondary_clicked())
    {
        under(pointer)
            .filter(|_| response.clicked())
            .inspect(|marker| session.playback.go_to(scale.rate.frame(marker.time.into())));
        ui.data_mut(|data| data.insert_temp(response.id, under(pointer)));
    }
    let Some(marker) = ui.data(|data| data.get_temp::<Option<Marker>>(response.id)).flatten()
    else {
        return;
    };
    let mut renames = response.double_clicked();
    response.context_menu(|ui| {
        renames |= menu_row(ui, "Rename Marker…", "", false).clicked();
        if menu_row(ui, "Delete Marker", "", false).clicked() {
            session.edit("Delete Marker", deleting(&marker));
        }
    });
    if renames {
        workspace.dialog = Some(Dialog::Name(Naming::new("Rename Marker", setting(marker))));
    }
}
