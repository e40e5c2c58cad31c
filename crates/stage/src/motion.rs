//! Showing motion in a still picture: onion skins, trails and paths.

use glam::{Affine3A, Vec3, Vec4};
use inbetween_core::{Clip, FrameRate, Moment, Motion, NodeId, Playing, Poser, Property, Spline};
use inbetween_render::Stroke;

use crate::{Focus, Stage};

/// A trail reaches this many frames to each side of the playhead.
const TRAIL_REACH: i64 = 120;
const EARLIER: Vec4 = Vec4::new(1.0, 0.16, 0.10, 1.0);
const LATER: Vec4 = Vec4::new(0.10, 0.62, 1.0, 1.0);
const KEY_COLOR: Vec4 = Vec4::new(1.0, 0.9, 0.3, 1.0);
const PATH_COLOR: Vec4 = Vec4::new(0.25, 0.9, 0.55, 1.0);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct MotionAids {
    pub rate: FrameRate,
    /// How many onion skins there are to each side of the playhead.
    pub skins: u32,
    /// The frames between them.
    pub spacing: u32,
    pub trails: Vec<NodeId>,
}

/// Where a node goes, in the world.
#[derive(Clone, Debug, Default)]
pub struct Trail {
    pub frames: Vec<(i64, Vec3)>,
    /// The track that puts it where it is: its own translation, or else its parent's rotation.
    pub mover: Option<Property>,
    /// The times of that track's keys.
    pub keys: Vec<(f32, Vec3)>,
}

impl Stage {
    pub(crate) fn clip(&self) -> Option<&Clip> {
        if let Playing::Clip(clip) = self.moment().playing {
            self.document.clips.get(clip)
        } else {
            None
        }
    }

    /// The time and colour of each onion skin, furthest first.
    pub(crate) fn onion_skins(&self, aids: &MotionAids) -> Vec<(f64, Vec4)> {
        let (now, duration) = (self.moment().time, self.moment().playing.duration(&self.document));
        let skin = |step: u32, (direction, color): (f64, Vec4)| {
            let time = now + direction * f64::from(step * aids.spacing.max(1)) / aids.rate.0;
            let opacity = 1.0 - 0.7 * (step - 1) as f32 / aids.skins as f32;
            (-1e-3..=duration + 1e-3).contains(&time).then_some((time, color * opacity))
        };
        (1..=aids.skins)
            .rev()
            .flat_map(|step| [(-1.0, EARLIER), (1.0, LATER)].map(|side| skin(step, side)))
            .flatten()
            .collect()
    }

    /// For each node, whether it gets onion skins: the meshes that the selection moves, or with no
    /// selection, all that move.
    pub(crate) fn onion_subjects(&self, focus: &Focus) -> Vec<bool> {
        let (document, mut moves) = (&self.document, vec![false; self.document.nodes.len()]);
        let own = |clip| {
            Clip::properties(clip, document)
                .into_iter()
                .chain(clip.tracks.iter().map(|it| it.property))
        };
        let properties = self.moment().playing.clips(document).iter().flat_map(own);
        match focus.selected {
            Some(_) => focus.selection().for_each(|node| moves[node] = true),
            None => properties.filter_map(Property::node).for_each(|node| moves[node] = true),
        }
        for &node in &self.order {
            moves[node] |= document.nodes[node].parent.is_some_and(|parent| moves[parent]);
        }
        for part in self.parts() {
            moves[part.node] |= part
                .skin
                .is_some_and(|skin| document.skins[skin].joints.iter().any(|&joint| moves[joint]));
        }
        moves
    }

    pub fn trail(&self, node: NodeId, rate: FrameRate) -> Trail {
        let Some(clip) = self.clip() else { return Trail::default() };
        let chain = Motion::chain(&self.document, clip, node);
        // Strips and constraints need the whole pose.
        let poser = clip.is_layered().then(|| std::cell::RefCell::new(Poser::new(&self.document)));
        let place = |time: f64| {
            let moment = Moment::new(self.moment().playing, time);
            let posed =
                poser.as_ref().map(|it| it.borrow_mut().seek(&self.document, &moment).worlds[node]);
            Vec3::from(posed.unwrap_or_else(|| Motion::world(&chain, time)).translation)
        };
        let now = rate.frame(self.moment().time);
        let last = rate.frame(clip.duration());
        let frames =
            (now.min(last) - TRAIL_REACH).max(0)..=now.saturating_add(TRAIL_REACH).min(last);
        let movers = [
            Some(Property::Translation(node)),
            self.document.nodes[node].parent.map(Property::Rotation),
        ];
        // Under a warp or on a path or under layers, a key is not where or when the node is.
        let is_direct = clip.warp().is_none()
            && !clip.is_layered()
            && clip.playing(Property::Path(node)).is_none();
        let moving = |property: Property| {
            let track = clip.playing(property)?;
            let still = |lane: inbetween_core::Lane| {
                (1..lane.len().min(64))
                    .all(|key| (lane.key(key).value - lane.key(0).value).abs() < 1e-5)
            };
            (track.key_count() < 2 || !track.lanes().all(still)).then_some(track)
        };
        let track = movers.into_iter().flatten().find_map(moving).filter(|_| is_direct);
        let mut times = Vec::new();
        for lane in track.iter().flat_map(|track| track.timings()) {
            let [first, end] = [*frames.start(), frames.end() + 1]
                .map(|frame| lane.count_while(|time| rate.frame(time.into()) < frame));
            times.extend((first..end).map(|key| lane.time(key)));
        }
        times.sort_by(f32::total_cmp);
        times.dedup();
        Trail {
            frames: frames.map(|frame| (frame, place(rate.time(frame)))).collect(),
            mover: track.map(|track| track.property),
            keys: times.into_iter().map(|time| (time, place(time.into()))).collect(),
        }
    }

    /// A node's path in the clip, and the matrix from the path to the world.
    pub fn path(&self, node: NodeId) -> Option<(&Spline, Affine3A)> {
        let spline = self.clip()?.playing(Property::Path(node))?.spline.as_ref()?;
        Some((
            spline,
            self.document.nodes[node]
                .parent
                .map_or(Affine3A::IDENTITY, |parent| self.pose().worlds[parent]),
        ))
    }

    pub(crate) fn draw_motion(&self, focus: &Focus) -> Vec<Stroke> {
        let (mut strokes, now) = (Vec::new(), focus.aids.rate.frame(self.moment().time));
        if let Some((spline, placement)) = focus.selected.and_then(|node| self.path(node)) {
            let steps = 24 * spline.route().points.len().min(100);
            let at =
                |step: usize| placement.transform_point3(spline.at(step as f32 / steps as f32).0);
            strokes.extend(
                (0..steps).map(|step| Stroke::line(at(step), at(step + 1), 2.0, PATH_COLOR)),
            );
            let points =
                spline.route().points.iter().map(|&point| placement.transform_point3(point.into()));
            strokes.extend(points.map(|point| Stroke::dot(point, 11.0, PATH_COLOR)));
        }
        for trail in focus.aids.trails.iter().map(|&node| self.trail(node, focus.aids.rate)) {
            let color = |frame: i64| if frame <= now { EARLIER } else { LATER };
            strokes.extend(
                trail
                    .frames
                    .windows(2)
                    .map(|pair| Stroke::line(pair[0].1, pair[1].1, 1.5, color(pair[1].0))),
            );
            strokes.extend(trail.frames.iter().map(|&(_, at)| Stroke::dot(at, 3.5, Vec4::ONE)));
            let size = if 2 * trail.keys.len() > trail.frames.len() { 5.0 } else { 10.0 };
            strokes.extend(trail.keys.iter().map(|&(_, at)| Stroke::dot(at, size, KEY_COLOR)));
        }
        strokes
    }
}
