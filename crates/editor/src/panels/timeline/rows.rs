//! The list of what a clip animates: objects, their tracks, and those tracks' channels.

use std::collections::{BTreeMap, BTreeSet};

use egui::{Color32, Rect, Role, Sense, Ui, WidgetInfo, vec2};
use egui_material_icons::{MaterialIcon, icons::*};
use inbetween_core::{
    Clip, NodeId, Owner, Property,
    edit::{Channel, Edit, Scope},
};

use crate::{
    session::Session,
    theme,
    widgets::{icon_button, paint_line, search_box},
};

pub(super) const ROW: f32 = 19.0;
/// With more objects than this, they start folded.
const FEW: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Subject {
    All,
    Owner(Owner),
    Track(Property),
    Channel(Channel),
}

pub(super) struct Row {
    subject: Subject,
    label: String,
    /// Whether it is unfolded, if it can be.
    open: Option<bool>,
    /// The places of its tracks in the clip.
    pub(super) places: Vec<usize>,
    color: Option<Color32>,
}

impl Row {
    pub(super) fn channels<'a>(
        &'a self,
        clip: &'a Clip,
    ) -> impl Iterator<Item = (usize, Channel)> + 'a {
        let all = self
            .places
            .iter()
            .flat_map(|&place| clip.tracks[place].channels().map(move |channel| (place, channel)));
        all.filter(|(_, channel)| self.component().is_none_or(|only| only == channel.component))
    }

    pub(super) fn component(&self) -> Option<usize> {
        if let Subject::Channel(channel) = self.subject { Some(channel.component) } else { None }
    }

    pub(super) fn is_heading(&self) -> bool {
        matches!(self.subject, Subject::All | Subject::Owner(_))
    }
}

#[derive(Default)]
pub(super) struct Rows {
    /// The first is the summary, which does not scroll. Empty when they must be worked out again.
    list: Vec<Row>,
    /// Those that are folded the other way than they start.
    toggled: BTreeSet<Subject>,
    selected_only: bool,
    /// The selection that they were made for.
    selection: Vec<NodeId>,
    scroll: f32,
    area: Option<Rect>,
}

pub(super) fn channel_color(channel: Channel, count: usize) -> Color32 {
    match channel.property {
        Property::Weights(_) => theme::from_linear(inbetween_stage::joint_color(channel.component)),
        _ if count == 1 || channel.component > 2 => Color32::from_rgb(214, 160, 236),
        _ => theme::AXES[channel.component],
    }
}

impl Rows {
    pub(super) fn forget(&mut self) {
        self.list.clear();
    }

    /// The rows that are in view, each with its top and bottom.
    pub(super) fn visible(&self) -> impl Iterator<Item = (&Row, egui::Rangef)> {
        let area = self.area.unwrap_or(Rect::NOTHING);
        let first = 1 + (self.scroll / ROW) as usize;
        let scrolled = self
            .list
            .iter()
            .enumerate()
            .skip(first)
            .map(move |(index, row)| (row, area.top() + index as f32 * ROW - self.scroll));
        let all =
            self.list.first().map(|summary| (summary, area.top())).into_iter().chain(scrolled);
        all.take_while(move |(_, top)| *top < area.bottom())
            .map(|(row, top)| (row, egui::Rangef::new(top, top + ROW)))
    }

    fn arrange(&mut self, session: &Session) {
        let (document, Some((_, clip))) = (session.stage.document(), session.clip()) else {
            return;
        };
        let mut rank = vec![usize::MAX; document.nodes.len()];
        document
            .scene_nodes(session.scene)
            .enumerate()
            .for_each(|(index, node)| rank[node] = index);
        let (mut owned, selected) = (BTreeMap::<_, Vec<usize>>::new(), session.selected_owners());
        for (place, track) in
            clip.tracks.iter().enumerate().filter(|(_, track)| session.passes_filter(track))
        {
            let owner = track.property.owner();
            if !self.selected_only || selected.contains(&owner) {
                let rank = track
                    .property
                    .node()
                    .map_or(if owner == Owner::Clip { 0 } else { usize::MAX }, |node| rank[node]);
                owned.entry((rank, owner)).or_default().push(place);
            }
        }
        let row = |subject: Subject, label: String, open: Option<bool>, places: Vec<usize>| Row {
            subject,
            label,
            open: open.map(|open| open != self.toggled.contains(&subject)),
            places,
            color: None,
        };
        let (few, mut list) = (
            owned.len() <= FEW,
            vec![row(
                Subject::All,
                "Summary".into(),
                None,
                owned.values().flatten().copied().collect(),
            )],
        );
        for ((_, owner), mut places) in owned {
            places.sort_by_key(|&place| clip.tracks[place].property);
            list.push(row(
                Subject::Owner(owner),
                owner.label(document),
                Some(few || selected.contains(&owner)),
                places.clone(),
            ));
            for place in if list[list.len() - 1].open == Some(true) { places } else { Vec::new() } {
                let (track, count) = (&clip.tracks[place], clip.tracks[place].channel_count());
                let kind = if track.is_quaternion() { " (quaternion)" } else { "" };
                let label = format!("{}{kind}", track.property.label());
                let color = (count == 1)
                    .then(|| channel_color(Channel { property: track.property, component: 0 }, 1));
                list.push(Row {
                    color,
                    ..row(
                        Subject::Track(track.property),
                        label,
                        (count > 1).then_some(few && count <= 4),
                        vec![place],
                    )
                });
                if list[list.len() - 1].open == Some(true) {
                    for (channel, label) in
                        track.channels().zip(track.property.component_labels(document))
                    {
                        list.push(Row {
                            color: Some(channel_color(channel, count)),
                            ..row(Subject::Channel(channel), label, None, vec![place])
                        });
                    }
                }
            }
        }
        self.list = list;
    }

    /// The wheel scrolls them while the pointer is over `scrolled`.
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        header: Rect,
        area: Rect,
        scrolled: Rect,
        session: &mut Session,
    ) {
        self.header(ui, header, session);
        let selection = Vec::from_iter(session.focus.selection());
        let reveal = session.focus.selected.filter(|_| selection != self.selection);
        if self.list.is_empty() || selection != self.selection {
            (self.selection, self.list) = (selection, Vec::new());
            self.arrange(session);
        }
        if let Some(index) = reveal.and_then(|node| {
            self.list.iter().position(|row| row.subject == Subject::Owner(Owner::Node(node)))
        }) {
            let top = (index - 1) as f32 * ROW;
            let own = 1 + self.list[index + 1..].iter().take_while(|row| !row.is_heading()).count();
            // Its tracks must fit in the curve editor too, which has a row less.
            self.scroll = self.scroll.max(top + (own + 3) as f32 * ROW - area.height()).min(top);
        }
        self.scroll(ui, area, scrolled);
        self.area = Some(area);

        let (mut refolded, clip_rect) = (None, ui.clip_rect());
        for (index, (row, span)) in self.visible().enumerate() {
            let room = if index == 0 { area } else { area.with_min_y(area.top() + ROW) };
            ui.set_clip_rect(clip_rect.intersect(room));
            refolded = refolded.or(row
                .show(ui, Rect::from_x_y_ranges(area.left()..=area.right() - 5.0, span), session)
                .then_some(row.subject));
        }
        ui.set_clip_rect(clip_rect);
        if let Some(subject) = refolded {
            if !self.toggled.remove(&subject) {
                self.toggled.insert(subject);
            }
            self.arrange(session);
        }
    }

    fn header(&mut self, ui: &mut Ui, header: Rect, session: &mut Session) {
        let layout = egui::Layout::right_to_left(egui::Align::Center);
        let ui = &mut ui.new_child(
            egui::UiBuilder::new().max_rect(header.shrink2(vec2(4.0, 3.0))).layout(layout),
        );
        ui.spacing_mut().item_spacing.x = 2.0;
        let only = icon_button(
            ui,
            ICON_ARROW_SELECTOR_TOOL,
            "List only the selection",
            self.selected_only,
        )
        .on_hover_text("List only the selection");
        self.selected_only ^= only.clicked();
        if search_box(ui, &mut session.filter, "Filter channels").changed() || only.clicked() {
            self.list.clear();
        }
    }

    fn scroll(&mut self, ui: &Ui, area: Rect, scrolled: Rect) {
        let height = self.list.len() as f32 * ROW;
        if ui.rect_contains_pointer(scrolled) {
            self.scroll -= ui.input(|input| {
                input.smooth_scroll_delta.y
                    + if input.pointer.middle_down() { input.pointer.delta().y } else { 0.0 }
            });
        }
        let (most, rail) = ((height - area.height()).max(0.0), area.with_min_x(area.right() - 5.0));
        if most > 0.0 {
            let length = (area.height() * area.height() / height)
                .clamp(area.height().min(16.0), area.height());
            let bar = ui.interact(rail, ui.make_persistent_id("scroll"), Sense::DRAG);
            self.scroll = (self.scroll
                + bar.drag_delta().y * most / (area.height() - length).max(1.0))
            .clamp(0.0, most);
            let thumb = Rect::from_min_size(
                rail.min + vec2(1.0, self.scroll / most * (area.height() - length)),
                vec2(3.0, length),
            );
            ui.painter().rect_filled(
                thumb,
                1.5,
                if bar.hovered() { theme::DIM } else { theme::FAINT },
            );
        }
        self.scroll = self.scroll.clamp(0.0, most);
    }
}

impl Row {
    pub(super) fn is_selected(&self, session: &Session) -> bool {
        match self.subject {
            Subject::Owner(Owner::Node(node)) if session.chosen.is_empty() => {
                session.focus.is_selected(node)
            }
            Subject::All => false,
            _ => session.clip().is_some_and(|(_, clip)| {
                self.channels(clip).all(|(_, channel)| session.chosen.contains(&channel))
            }),
        }
    }

    /// Returns whether it was folded or unfolded.
    fn show(&self, ui: &Ui, rect: Rect, session: &mut Session) -> bool {
        let document = session.document();
        let Some((index, clip)) = session.clip().map(|(index, _)| (index, &document.clips[index]))
        else {
            return false;
        };
        let (is_selected, response) = (
            self.is_selected(session),
            ui.interact(rect, ui.make_persistent_id(self.subject), Sense::CLICK),
        );
        let name = match self.subject {
            Subject::Channel(channel) => format!("{} {}", channel.property.label(), self.label),
            _ => self.label.clone(),
        };
        response.widget_info(|| {
            WidgetInfo::selected(Role::RowHeader, true, is_selected, format!("Keys of {name}"))
        });
        if is_selected || response.contains_pointer() {
            ui.painter().rect_filled(
                rect,
                2.0,
                theme::ACCENT.gamma_multiply(if is_selected { 0.22 } else { 0.07 }),
            );
        }
        let button = |rect: Rect, icon: MaterialIcon, verb: &str, color: Color32| {
            let button = ui.interact(rect, response.id.with(verb), Sense::CLICK);
            button.widget_info(|| {
                WidgetInfo::labeled(Role::Button, true, format!("{verb} keys of {name}"))
            });
            let color = if button.hovered() { theme::BRIGHT } else { color };
            ui.painter().text(
                rect.center(),
                egui::Align2::CENTER_CENTER,
                icon.codepoint,
                egui::FontId::proportional(13.5),
                color,
            );
            button.on_hover_text(verb).clicked()
        };
        let depth = match self.subject {
            Subject::All | Subject::Owner(_) => 0.0,
            Subject::Track(_) => 1.0,
            Subject::Channel(_) => 2.0,
        };
        let (fold, mut text) = rect
            .with_min_x(rect.left() + 10.0 * depth)
            .split_left_right_at_x(rect.left() + 10.0 * depth + 16.0);
        if let Some(color) = self.color {
            ui.painter().circle_filled(fold.center(), 3.0, color);
        }
        let arrow = |open: bool| {
            if open { (ICON_ARROW_DROP_DOWN, "Fold") } else { (ICON_ARROW_RIGHT, "Unfold") }
        };
        let refolded =
            self.open.map(arrow).is_some_and(|(icon, verb)| button(fold, icon, verb, theme::DIM));

        let tracks = || self.places.iter().map(|&place| &clip.tracks[place]);
        let (muted, locked) =
            (tracks().all(|track| track.muted), tracks().all(|track| track.locked));
        let switches = [
            (locked, [(ICON_LOCK_OPEN, "Lock"), (ICON_LOCK, "Unlock")]),
            (muted, [(ICON_VOLUME_UP, "Mute"), (ICON_VOLUME_OFF, "Unmute")]),
        ];
        for (which, (on, faces)) in switches
            .into_iter()
            .enumerate()
            .filter(|_| self.component().is_none() && !self.places.is_empty())
        {
            let (slot, (icon, verb)) = (
                Rect::from_min_size(
                    rect.right_top() - vec2(18.0 * (which + 1) as f32, 0.0),
                    vec2(18.0, ROW),
                ),
                faces[usize::from(on)],
            );
            if on || response.contains_pointer() {
                text.max.x = slot.left();
                if button(slot, icon, verb, if on { theme::SELECTED } else { theme::DIM }) {
                    let [locked, muted] = [0, 1].map(|other| (other == which).then_some(!on));
                    session.edit(
                        format!("{verb} {name}"),
                        Edit::SetTrack {
                            scope: Scope::new(index, tracks().map(|track| track.property)),
                            muted,
                            locked,
                        },
                    );
                }
            }
        }
        let color = if muted {
            theme::FAINT
        } else if is_selected || self.is_heading() {
            theme::TEXT
        } else {
            theme::DIM
        };
        paint_line(
            ui,
            text,
            &self.label,
            if self.subject == Subject::All { theme::bold(11.0) } else { theme::SMALL },
            color,
        );
        if response.clicked() {
            self.choose(
                session,
                clip,
                ui.input(|input| input.modifiers.shift || input.modifiers.command),
            );
        }
        refolded
    }

    /// Puts its curves in view: a node's by selecting the node.
    fn choose(&self, session: &mut Session, clip: &Clip, adds: bool) {
        if !adds {
            (session.keys, session.chosen) = Default::default();
        }
        match self.subject {
            Subject::All => session.focus.select([]),
            Subject::Owner(Owner::Node(node)) if adds && session.chosen.is_empty() => {
                session.focus.toggle(node)
            }
            Subject::Owner(Owner::Node(node)) if !adds => session.focus.select([node]),
            _ => {
                session.chosen =
                    &session.chosen ^ &self.channels(clip).map(|(_, channel)| channel).collect()
            }
        }
    }
}
