//! What the pointer takes hold of among the curves.

use std::collections::BTreeMap;

use egui::{Pos2, Response, Ui};
use inbetween_core::{
    IN, OUT, Property,
    edit::{Channel, Edit, Pick, Scope, Selection, Side},
};

use super::{Graph, plot::Plot};
use crate::{
    commands::Command,
    modal::Modal,
    panels::timeline::drag::{Gesture, HandleDrag, Lift, select},
    session::Session,
    widgets::unit,
};

const GRIP: f32 = 8.0;
/// With more selected keys than this, their handles are not shown.
const MOST_HANDLES: usize = 150;

impl Graph {
    /// The selected keys of a channel. A quaternion's come with the angles that they show as.
    pub(in crate::panels::timeline) fn pick(&self, session: &Session, channel: Channel) -> Pick {
        let runs = session.keys.get(channel).map_or(&[][..], |runs| runs.ranges());
        let axes = [0, 1, 2].map(|component| Channel { component, ..channel });
        let near = runs
            .first()
            .filter(|_| matches!(channel.property, Property::Rotation(_)))
            .and_then(|first| {
                let [x, y, z] =
                    axes.map(|axis| self.traces.get(axis)?.values.get(first.start).copied());
                Some([x?, y?, z?])
            });
        Pick {
            indices: Some(runs.iter().map(|run| [run.start, run.end - 1]).collect()),
            near,
            ..channel.into()
        }
    }

    pub(super) fn handles<'a>(
        session: &'a Session,
        plots: &'a [Plot<'a>],
    ) -> impl Iterator<Item = (&'a Plot<'a>, usize, usize, Pos2)> {
        let keys = |plot: &'a Plot<'a>| {
            session
                .keys
                .get(plot.channel)
                .into_iter()
                .flat_map(|runs| runs.keys())
                .map(move |key| (plot, key))
        };
        let shown = plots
            .iter()
            .take(if session.keys.count() <= MOST_HANDLES { usize::MAX } else { 0 })
            .flat_map(keys);
        shown.flat_map(|(plot, key)| {
            [IN, OUT]
                .into_iter()
                .filter_map(move |side| Some((plot, key, side, plot.handle(key, side)?)))
        })
    }

    pub(super) fn react(
        &self,
        ui: &Ui,
        response: &Response,
        session: &mut Session,
        plots: &[Plot],
        wish: Option<Command>,
    ) -> Option<Gesture> {
        let clip = session.clip()?.0;
        let key_at = |session: &Session, pointer: Pos2| {
            let near = |plot: &Plot| {
                let keys = plot
                    .trace
                    .between(plot.scale.times(egui::Rangef::point(pointer.x).expand(GRIP)));
                // Of keys that lie on each other, a selected one wins.
                let distance = |key: usize| {
                    plot.point(key).distance(pointer)
                        - if session.keys.contains(plot.channel, key) { 0.5 } else { 0.0 }
                };
                keys.map(|key| (distance(key), plot.channel, key))
                    .min_by(|a, b| a.0.total_cmp(&b.0))
            };
            let nearest = plots
                .iter()
                .filter(|plot| !plot.track.locked)
                .filter_map(near)
                .filter(|found| found.0 <= GRIP)
                .min_by(|a, b| a.0.total_cmp(&b.0));
            let mut keys = Selection::default();
            nearest.inspect(|&(_, channel, key)| keys.add(channel, std::iter::once(key..key + 1)));
            keys
        };
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.clicked()) {
            let (mut keys, scale) =
                (key_at(session, pointer), plots.first().map(|plot| plot.scale));
            let distance = |plot: &&Plot| {
                (plot.y(plot.value_at(plot.scale.time_at(pointer.x), &self.traces)) - pointer.y)
                    .abs()
            };
            let curve = plots
                .iter()
                .filter(|plot| keys.is_empty() && !plot.track.locked && distance(plot) < GRIP)
                .min_by(|a, b| distance(a).total_cmp(&distance(b)));
            match (curve, scale) {
                (Some(plot), Some(scale)) if response.double_clicked() => {
                    let time = scale.rate.key_time(scale.frame_at(pointer.x).max(0));
                    session.edit(
                        "Insert Key",
                        Edit::InsertKey { scope: Scope::new(clip, [plot.channel]), time },
                    );
                }
                (Some(plot), _) => {
                    keys.add(plot.channel, std::iter::once(0..plot.trace.times.len()))
                }
                _ => {}
            }
            select(ui, session, &keys, true);
        }
        if let Some(origin) = ui
            .input(|input| input.pointer.press_origin())
            .filter(|_| response.drag_started_by(egui::PointerButton::Primary))
        {
            let near = Self::handles(session, plots).filter(|(plot, key, _, end)| {
                end.distance(origin) <= GRIP.min(plot.point(*key).distance(origin))
            });
            if let Some((plot, key, side, _)) =
                near.min_by(|a, b| a.3.distance(origin).total_cmp(&b.3.distance(origin)))
            {
                let (times, weights) =
                    (&plot.trace.times, plot.track.lane(plot.channel.component).key(key).weights);
                return Some(Gesture::Handle(HandleDrag {
                    modal: Modal::new(Some(origin), true),
                    scope: Scope::new(
                        clip,
                        [Pick { indices: Some(vec![[key, key]]), ..plot.channel.into() }],
                    ),
                    side: [Side::In, Side::Out][side],
                    key: plot.point(key),
                    value_per_point: -plot.rise.recip(),
                    seconds: weights.map(|_| times[key + side] - times[key + side - 1]),
                }));
            }
        }
        let lifts = |session: &Session| {
            // The angles of one quaternion go in separate edits, each from where the last left them.
            let mut groups = BTreeMap::<_, Vec<Pick>>::new();
            for plot in plots.iter().filter(|plot| session.keys.get(plot.channel).is_some()) {
                let apart = plot.track.is_quaternion().then_some(plot.channel.component);
                groups
                    .entry((plot.rise.to_bits(), unit(plot.channel.property).to_bits(), apart))
                    .or_default()
                    .push(self.pick(session, plot.channel));
            }
            let lift = |((rise, unit, _), picks): ((u32, u32, _), Vec<Pick>)| -> Lift {
                (
                    Scope::new(clip, picks),
                    -f32::from_bits(rise).recip(),
                    f32::from_bits(unit).recip(),
                )
            };
            groups.into_iter().map(lift).collect()
        };
        Gesture::begin(ui, response, session, wish, key_at, lifts)
    }
}
