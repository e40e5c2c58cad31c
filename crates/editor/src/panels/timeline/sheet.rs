//! The dope sheet: when each row has keys.

use egui::{Mesh, Pos2, Rect, Response, Ui};
use inbetween_core::{Keys, Lane, Playing, edit::Selection};

use super::{
    drag::{Gesture, select},
    keys::Marks,
    rows::{ROW, Row, Rows},
    scale::Scale,
};
use crate::{commands::Command, session::Session, theme};

/// How near the pointer must be to a key.
const GRIP: f32 = 7.0;

pub(super) fn show(
    ui: &Ui,
    response: &Response,
    scale: &Scale,
    rows: &Rows,
    session: &mut Session,
    gesture: &mut Option<Gesture>,
    wish: Option<Command>,
) {
    let canvas = response.rect;
    if ui.rect_contains_pointer(canvas) {
        session.sees_all_tracks = true;
    }
    let whole_column = ui.input(|input| input.modifiers.alt);
    let under = |session: &Session, pointer: Pos2| {
        keys_at(session, rows, scale, pointer, whole_column).unwrap_or_default()
    };
    if let Some(pointer) =
        response.interact_pointer_pos().filter(|_| response.clicked() && gesture.is_none())
    {
        let keys = under(session, pointer);
        select(ui, session, &keys, true);
        if response.double_clicked() {
            session.playback.go_to(
                session
                    .selected_span()
                    .map_or(scale.frame_at(pointer.x), |[time, _]| scale.rate.frame(time.into())),
            );
        }
    }
    if gesture.is_none() {
        *gesture = Gesture::begin(ui, response, session, wish, under, |_| Vec::new());
    }
    paint(ui, canvas, scale, rows, session);
    if let (Some(boxed), Some((_, clip))) =
        (Gesture::go_on(gesture, ui, canvas, scale, session), session.clip())
    {
        let inside = rows.visible().filter(|(_, span)| boxed.y_range().contains(span.center()));
        let keys = session.keys_between(
            inside.flat_map(|(row, _)| row.channels(clip)),
            scale.times(boxed.x_range()),
        );
        select(ui, session, &keys, false);
    }
}

/// A row's lists of key times, without repeats.
fn timings<'a>(session: &'a Session, row: &'a Row) -> impl Iterator<Item = Lane<'a>> {
    let (tracks, mut seen) = (
        session.clip().map_or(&[][..], |(_, clip)| &clip.tracks),
        std::collections::HashSet::new(),
    );
    let distinct = row.places.iter().map(move |&place| &tracks[place]).filter(move |track| {
        match &track.keys {
            Keys::Samples(samples) => seen.insert((samples.times.as_ptr(), samples.times.len())),
            Keys::Curves(_) => true,
        }
    });
    distinct.flat_map(|track| {
        row.component()
            .map(|only| track.lane(only))
            .into_iter()
            .chain(track.timings().filter(|_| row.component().is_none()))
    })
}

fn keys_at(
    session: &Session,
    rows: &Rows,
    scale: &Scale,
    pointer: Pos2,
    whole_column: bool,
) -> Option<Selection> {
    let (row, _) = rows.visible().find(|(_, span)| span.contains(pointer.y))?;
    let near = |lane: Lane<'_>| {
        let next = lane.count_while(|time| scale.x(time.into()) < pointer.x);
        Vec::from_iter((next.max(1) - 1..lane.len().min(next + 1)).map(|key| lane.time(key)))
    };
    let distance = |time: &f32| (scale.x((*time).into()) - pointer.x).abs();
    let time = timings(session, row)
        .flat_map(near)
        .filter(|time| distance(time) <= GRIP)
        .min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
    let row = if whole_column { rows.visible().next()?.0 } else { row };
    Some(session.keys_between(row.channels(session.clip()?.1), [time; 2]))
}

fn paint(ui: &Ui, canvas: Rect, scale: &Scale, rows: &Rows, session: &Session) {
    let (mut marks, mut meshes) =
        (Marks::new(*scale, canvas.x_range()), [Mesh::default(), Mesh::default()]);
    if session.playback.playing() == Playing::All {
        session
            .stage
            .document()
            .clips
            .iter()
            .flat_map(|clip| clip.timings())
            .for_each(|lane| marks.add(lane, 0..lane.len()));
        marks.drain_into(&mut meshes[0], canvas.top() + ROW / 2.0, 4.5, theme::DIM);
        ui.painter().text(
            canvas.center(),
            egui::Align2::CENTER_CENTER,
            "Choose one clip to edit its keys.",
            theme::BODY,
            theme::DIM,
        );
    }
    let tracks = session.clip().map_or(&[][..], |(_, clip)| &clip.tracks);
    for (index, (row, span)) in rows.visible().enumerate() {
        let mesh = &mut meshes[index.min(1)];
        let shade = if row.is_selected(session) {
            theme::ACCENT.gamma_multiply(0.1)
        } else {
            egui::Color32::from_white_alpha(if row.is_heading() { 3 } else { 0 })
        };
        if shade.a() > 0 {
            mesh.add_colored_rect(Rect::from_x_y_ranges(canvas.x_range(), span.shrink(0.5)), shade);
        }
        let is_dormant =
            row.places.iter().all(|&place| tracks[place].muted || tracks[place].locked);
        let (radius, color) = if row.is_heading() { (5.0, theme::TEXT) } else { (4.2, theme::DIM) };
        timings(session, row).for_each(|lane| marks.add(lane, 0..lane.len()));
        marks.drain_into(
            mesh,
            span.center(),
            radius,
            color.gamma_multiply(if is_dormant { 0.35 } else { 1.0 }),
        );
        for (place, channel) in session
            .clip()
            .filter(|_| !session.keys.is_empty())
            .into_iter()
            .flat_map(|(_, clip)| row.channels(clip))
        {
            let runs = session.keys.get(channel).map_or(&[][..], |runs| runs.ranges());
            runs.iter()
                .for_each(|run| marks.add(tracks[place].lane(channel.component), run.clone()));
        }
        marks.drain_into(mesh, span.center(), radius + 0.5, theme::SELECTED);
    }
    let [summary, others] = meshes;
    ui.painter_at(canvas).add(summary);
    ui.painter_at(canvas.with_min_y(canvas.top() + ROW)).add(others);
}
