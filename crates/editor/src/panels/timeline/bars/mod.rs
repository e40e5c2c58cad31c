//! Strips, constraints and contacts, as bars above the keys.

mod dragging;
mod rows;

use egui::{Color32, CursorIcon, Rangef, Rect, Role, Sense, Ui, WidgetInfo, pos2, vec2};
use inbetween_core::{Clip, Contact, Property, edit::Edit};

use self::{
    dragging::Grasp,
    rows::{Row, Shown, Subject},
};
use super::{footer::dragged, scale::Scale};
use crate::{
    commands::Command,
    panels::motion::Page,
    session::{Bar, Session},
    theme,
    widgets::{menu_row, paint_line},
    workspace::Workspace,
};

const ROW: f32 = 22.0;
/// How much of each end of a bar trims it.
const EDGE: f32 = 7.0;
/// How long a new contact lasts, in seconds.
const CONTACT: f32 = 0.3;

/// A clip that is being dragged from the list.
pub(super) struct Carried(pub(super) usize);

pub(super) fn height(session: &Session) -> f32 {
    session.clip().map_or(0.0, |(_, clip)| ROW * rows::subjects(clip).len() as f32)
}

/// `area` is beside `names`. Where it is too low for them all, they scroll.
pub(super) fn show(
    ui: &mut Ui,
    area: Rect,
    names: Rangef,
    scale: &Scale,
    workspace: &mut Workspace,
) {
    let Some(session) = &workspace.session else { return };
    let (Some((index, _)), document, full) = (session.clip(), session.document(), height(session))
    else {
        return;
    };
    let (clip, whole, id) =
        (&document.clips[index], area.with_min_x(names.min), ui.make_persistent_id("bars"));
    let wheel = if ui.rect_contains_pointer(whole) {
        ui.input(|input| input.smooth_scroll_delta.y)
    } else {
        0.0
    };
    let scroll = ui.data_mut(|data| {
        let scroll = data.get_temp_mut_or(id, 0f32);
        *scroll = (*scroll - wheel).min(full - area.height()).max(0.0);
        *scroll
    });
    let ui = &mut ui.new_child(egui::UiBuilder::new().max_rect(whole));
    ui.shrink_clip_rect(whole);
    for (place, subject) in rows::subjects(clip).into_iter().enumerate() {
        let strip = Rect::from_min_size(
            area.min + vec2(0.0, place as f32 * ROW - scroll),
            vec2(area.width(), ROW),
        );
        if !strip.intersects(area) {
            continue;
        }
        let row = Row::of(&document, clip, subject);
        let name = Rect::from_x_y_ranges(names.shrink(16.0), strip.y_range());
        paint_line(
            ui,
            name,
            &row.name,
            theme::SMALL,
            if row.bars.is_empty() { theme::FAINT } else { theme::DIM },
        );
        ui.painter().hline(whole.x_range(), strip.bottom() - 0.5, (1.0, theme::LINE));
        let back = ui.interact(strip, id.with(("row", subject)), Sense::CLICK);
        back.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, &row.name));
        if let Some(session) = &mut workspace.session {
            empty_place(&back, (index, clip), subject, scale, session);
        }
        let is_near = |it: &&Shown| {
            scale.x(it.span[1].into()) > area.left() - EDGE
                && scale.x(it.span[0].into()) < area.right()
        };
        for shown in
            row.bars.iter().filter(|it| is_near(it) || ui.ctx().is_being_dragged(id.with(it.bar)))
        {
            bar(ui, id.with(shown.bar), strip, scale, (index, clip), shown, workspace);
        }
    }
    if full > area.height() + 0.5 {
        let thumb = [scroll, scroll + area.height()].map(|y| area.top() + area.height() * y / full);
        ui.painter().vline(area.right() - 2.0, thumb[0]..=thumb[1], (3.0, theme::FAINT));
    }
}

/// Takes a clip that is dropped anywhere on the timeline, into the layer that it is over.
pub(super) fn accept(ui: &Ui, track: Rect, bars: Rect, scale: &Scale, session: &mut Session) {
    let Some(pointer) =
        ui.input(|input| input.pointer.latest_pos()).filter(|&it| track.contains(it))
    else {
        return;
    };
    let Some(carried) = egui::DragAndDrop::payload::<Carried>(ui.ctx())
        .filter(|it| it.0 < session.stage.document().clips.len())
    else {
        return;
    };
    let scroll = ui.data(|data| data.get_temp(ui.make_persistent_id("bars"))).unwrap_or(0.0);
    let row = bars.contains(pointer).then_some(((pointer.y - bars.top() + scroll) / ROW) as usize);
    let subject =
        session.clip().zip(row).and_then(|((_, clip), row)| rows::subjects(clip).get(row).copied());
    let layer = if let Some(Subject::Layer(layer)) = subject { layer } else { 0 };
    let start = scale.rate.key_time(scale.frame_at(pointer.x).max(0));
    let end = f64::from(start) + session.stage.document().clips[carried.0].duration();
    let ghost = Rect::from_x_y_ranges(
        scale.x(start.into())..=scale.x(end),
        Rangef::point(pointer.y).expand(0.4 * ROW),
    );
    ui.painter_at(track).rect_filled(ghost, 3.0, theme::ACCENT.gamma_multiply(0.45));
    if ui.input(|input| input.pointer.any_released()) {
        session.add_strip(carried.0, layer, Some(start));
    }
}

fn empty_place(
    back: &egui::Response,
    (index, clip): (usize, &Clip),
    subject: Subject,
    scale: &Scale,
    session: &mut Session,
) {
    if back.clicked() {
        session.bar = None;
    }
    if let (Subject::Contacts(node), Some(pointer)) =
        (subject, back.interact_pointer_pos().filter(|_| back.double_clicked()))
    {
        let from = scale.rate.key_time(scale.frame_at(pointer.x).max(0));
        let contacts = Vec::from_iter(clip.contacts.iter().copied().chain([Contact {
            node,
            from,
            to: from + CONTACT,
        }]));
        session.bar = Some(Bar::Contact(clip.contacts.len()));
        session.edit("Add Contact", Edit::set_contacts(index, &contacts));
    }
}

fn bar(
    ui: &Ui,
    id: egui::Id,
    strip: Rect,
    scale: &Scale,
    (index, clip): (usize, &Clip),
    shown: &Shown,
    workspace: &mut Workspace,
) {
    let Some(session) = &mut workspace.session else { return };
    let [left, right] = shown.span.map(|time| scale.x(time.into()));
    let rect = Rect::from_x_y_ranges(left..=right.max(left + 4.0), strip.y_range().shrink(2.0));
    let response =
        ui.interact(rect.expand2(vec2(2.0, 1.0)).intersect(strip), id, Sense::CLICK | Sense::DRAG);
    let is_picked = session.bar == Some(shown.bar);
    response.widget_info(|| WidgetInfo::selected(Role::ListItem, true, is_picked, &shown.title));
    paint(&ui.painter_at(strip), rect, scale, shown, is_picked, response.hovered());
    let caption = rect.intersect(strip).shrink2(vec2(6.0, 0.0));
    let caption = caption.with_min_x(
        caption
            .left()
            .max(scale.x((shown.span[0] + shown.fades[0].max(0.0)).into()))
            .min(caption.center().x),
    );
    if caption.width() > 24.0 && !matches!(shown.bar, Bar::Contact(_)) {
        paint_line(
            ui,
            caption,
            &shown.title,
            theme::SMALL,
            if shown.muted { theme::DIM } else { theme::BRIGHT },
        );
    }

    let edge = EDGE.min(rect.width() / 3.0);
    let end = |pointer: egui::Pos2| {
        [pointer.x < rect.left() + edge, pointer.x > rect.right() - edge].iter().position(|&it| it)
    };
    if response.hover_pos().and_then(end).is_some() {
        ui.ctx().set_cursor_icon(CursorIcon::ResizeHorizontal);
    }
    let retimes = ui.input(|input| input.modifiers.command || input.modifiers.alt);
    if let Some((grasp, by)) =
        dragged(ui, &response, scale, |origin| Grasp::new(clip, shown, end(origin), retimes))
    {
        let rows = response.total_drag_delta().map_or(0.0, |by| by.y / ROW).round() as i32;
        session.preview(grasp.moved(index, clip, by, rows, scale.rate.key_time(1)));
    }
    if response.clicked() || response.secondary_clicked() || response.drag_started() {
        (session.bar, session.keys) = (Some(shown.bar), Default::default());
    }
    if response.clicked() {
        if let Bar::Strip(id) | Bar::Constraint(id) = shown.bar {
            // The curve editor then shows its influence.
            let keyed = clip.track(Property::Influence(id)).into_iter();
            session.chosen = keyed.flat_map(|track| track.channels()).collect();
        }
        workspace.wanted_page = match shown.bar {
            Bar::Strip(_) => Some(Page::Mix),
            Bar::Constraint(_) => Some(Page::Constrain),
            Bar::Contact(_) => None,
        };
    }
    response.on_hover_text(shown.tip).context_menu(|ui| {
        let Some(session) = &mut workspace.session else { return };
        if let Some(action) = dragging::muting(index, shown)
            && menu_row(ui, "Mute", "", shown.muted).clicked()
        {
            session.perform(action);
        }
        if menu_row(ui, "Delete", "", false).clicked() {
            session.delete_bar(shown.bar);
        }
        if !matches!(shown.bar, Bar::Contact(_)) {
            Command::BakeLayers.menu_item(ui, workspace);
        }
    });
}

/// A fade is a slope: inside the bar for a strip, and outside for a constraint.
fn paint(
    painter: &egui::Painter,
    rect: Rect,
    scale: &Scale,
    shown: &Shown,
    is_picked: bool,
    is_hovered: bool,
) {
    let color = if shown.muted { theme::FAINT } else { shown.color };
    let fill = theme::PANEL.lerp_to_gamma(color, if is_hovered || is_picked { 0.62 } else { 0.48 });
    let [rising, falling] = shown.fades.map(|fade| fade * scale.points_per_second() as f32);
    let (from, to) =
        ((rect.left() + rising).min(rect.right()), (rect.right() - falling).max(rect.left()));
    painter.rect_filled(rect, 3.0, fill.gamma_multiply(0.35));
    let outline = vec![
        pos2(from.min(rect.left()), rect.bottom()),
        pos2(from.min(to).max(rect.left()), rect.top()),
        pos2(to.max(from).min(rect.right()), rect.top()),
        pos2(to.max(rect.right()), rect.bottom()),
    ];
    for slope in
        [[outline[0], outline[1]], [outline[2], outline[3]]].into_iter().filter(|[a, b]| a.x != b.x)
    {
        painter.line_segment(slope, (2.0, color.gamma_multiply(0.7)));
    }
    painter.add(egui::Shape::convex_polygon(outline, fill.gamma_multiply(0.9), egui::Stroke::NONE));
    for &time in &shown.laps {
        painter.vline(
            scale.x(time.into()),
            rect.y_range().shrink(2.0),
            (1.0, Color32::from_black_alpha(110)),
        );
    }
    let stroke = if is_picked { (1.5, theme::SELECTED) } else { (1.0, color.gamma_multiply(0.7)) };
    painter.rect_stroke(rect, 3.0, stroke, egui::StrokeKind::Inside);
}
