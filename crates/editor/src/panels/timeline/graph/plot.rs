//! Drawing one curve.

use std::ops::Range;

use egui::{Color32, Mesh, Painter, Pos2, Rect, Shape, epaint::Vertex, pos2, vec2};
use glam::Vec3;
use inbetween_core::{
    Extrapolation, IN, Interpolation, Keys, OUT, RotationOrder, Track,
    edit::{Channel, Runs},
};

use super::{
    Scale,
    traces::{Trace, Traces},
};
use crate::theme;

/// How long a handle looks if its length does not count.
const HANDLE: f32 = 42.0;

/// One channel, placed on screen.
#[derive(Clone, Copy)]
pub(super) struct Plot<'a> {
    pub(super) channel: Channel,
    pub(super) track: &'a Track,
    pub(super) trace: &'a Trace,
    pub(super) scale: &'a Scale,
    /// A value is at `origin + rise * value` down the screen.
    pub(super) origin: f32,
    pub(super) rise: f32,
}

/// How much one curve may cost.
#[derive(Clone, Copy)]
pub(super) struct Detail {
    /// The width of a column, in points. Keys closer than this are not told apart.
    pub(super) column: f32,
    /// Whether lines are worth smoothing.
    pub(super) smooth: bool,
}

impl Plot<'_> {
    #[inline]
    pub(super) fn y(&self, value: f32) -> f32 {
        (self.origin + self.rise * value).clamp(-1e6, 1e6)
    }

    #[inline]
    pub(super) fn point(&self, key: usize) -> Pos2 {
        pos2(self.scale.x(self.trace.times[key].into()), self.y(self.trace.values[key]))
    }

    pub(super) fn value_at(&self, time: f64, traces: &Traces) -> f32 {
        if !self.track.is_quaternion() {
            return self.track.lane(self.channel.component).value_at(time).unwrap_or(0.0);
        }
        let (times, last) = (&self.trace.times, self.trace.times.len() - 1);
        let from = times.partition_point(|&key| f64::from(key) <= time).max(1) - 1;
        let (to, angles) = ((from + 1).min(last), |key: usize| {
            Vec3::from([0, 1, 2].map(|component| {
                traces
                    .get(Channel { component, ..self.channel })
                    .map_or(0.0, |trace| trace.values[key])
            }))
        });
        let share =
            ((time as f32 - times[from]) / (times[to] - times[from]).max(1e-9)).clamp(0.0, 1.0);
        RotationOrder::default()
            .angles(self.track.quaternion_at(time), angles(from).lerp(angles(to), share))
            [self.channel.component]
    }

    /// The keys in view, and one more at each end.
    pub(super) fn keys_in(&self, canvas: Rect) -> Range<usize> {
        let keys = self.trace.between(self.scale.times(canvas.x_range()));
        keys.start.max(1) - 1..self.trace.times.len().min(keys.end + 1)
    }

    pub(super) fn paint(
        &self,
        painter: &Painter,
        mesh: &mut Mesh,
        traces: &Traces,
        detail: Detail,
        color: Color32,
        scratch: &mut Vec<Pos2>,
    ) {
        let (canvas, keys, lane) = (
            painter.clip_rect(),
            self.keys_in(painter.clip_rect()),
            self.track.lane(self.channel.component),
        );
        if keys.is_empty() {
            return;
        }
        let sampled = |points: &mut Vec<Pos2>, from: f32, to: f32| {
            let (from, to) = (from.max(canvas.left() - 4.0), to.min(canvas.right() + 4.0));
            let steps = ((to - from) / (2.5 * detail.column)).ceil().max(0.0) as u32;
            let xs = (1..steps).map(|step| from + (to - from) * step as f32 / steps as f32);
            points
                .extend(xs.map(|x| pos2(x, self.y(self.value_at(self.scale.time_at(x), traces)))));
        };
        for (side, end, edge) in
            [(IN, 0, canvas.left() - 4.0), (OUT, self.trace.times.len() - 1, canvas.right() + 4.0)]
        {
            let (key, is_level) =
                (self.point(end), lane.extrapolation()[side] == Extrapolation::Constant);
            let far = pos2(
                edge,
                if is_level {
                    key.y
                } else {
                    self.y(self.value_at(self.scale.time_at(edge), traces))
                },
            );
            let [from, to] = if side == IN { [far, key] } else { [key, far] };
            if from.x < to.x {
                scratch.push(from);
                (!is_level).then(|| sampled(scratch, from.x, to.x));
                scratch.push(to);
                line(painter, mesh, scratch, detail, color.gamma_multiply(0.35));
            }
        }
        if keys.len() as f32 * detail.column > canvas.width() {
            return self.paint_band(mesh, canvas, keys, detail.column, color);
        }
        let is_linear = matches!(&self.track.keys, Keys::Samples(samples) if samples.interpolation == Interpolation::Linear);
        let mut last: Option<Pos2> = None;
        for key in keys {
            let point = self.point(key);
            if let Some(last) = last.filter(|last| point.x - last.x > detail.column) {
                if !is_linear && lane.is_stepped(key - 1) {
                    scratch.extend([pos2(point.x, last.y); 2]);
                } else if point.x - last.x > 4.0 * detail.column
                    && ((detail.smooth && self.track.is_quaternion()) || !lane.is_straight(key - 1))
                {
                    sampled(scratch, last.x, point.x);
                }
            }
            scratch.push(*last.insert(point));
        }
        line(painter, mesh, scratch, detail, color);
    }

    /// Keys too close to tell apart, as the band that they fill.
    fn paint_band(
        &self,
        mesh: &mut Mesh,
        canvas: Rect,
        keys: Range<usize>,
        column: f32,
        color: Color32,
    ) {
        let (times, seconds, first) = (
            &self.trace.times[..keys.end],
            column / self.scale.points_per_second() as f32,
            mesh.vertices.len() as u32,
        );
        let (mut start, mut stride) = (keys.start, 1);
        while start < keys.end {
            // Keys are mostly evenly spaced, so a column mostly has as many as the last.
            let (limit, guess) = (times[start] + seconds, start + stride);
            let fits =
                guess + 1 < times.len() && times[guess - 1] <= limit && times[guess + 1] > limit;
            stride = if fits {
                stride
            } else {
                self.trace.count_while(limit, |time| time <= limit).clamp(start + 1, keys.end)
                    - start
            };
            let end = start + stride;
            let [low, high] = self.trace.rough_range(start..(end + 1).min(keys.end));
            // Reading a column's middle key would cost a second cache miss.
            let time = match (start == keys.start, end == keys.end) {
                (true, _) => times[start],
                (_, true) => times[end - 1],
                _ => 0.5 * (times[start] + times[end - 1]),
            };
            let x = self.scale.x(time.into());
            let [top, bottom] = [self.y(high) - 0.6, self.y(low) + 0.6]
                .map(|y| y.clamp(canvas.top() - 1e3, canvas.bottom() + 1e3));
            mesh.vertices.extend([
                Vertex::untextured(pos2(x, top), color),
                Vertex::untextured(pos2(x, bottom), color),
            ]);
            start = end;
        }
        stitch(mesh, first);
    }

    /// Those that are selected, and the others if there is room for them.
    pub(super) fn paint_keys(
        &self,
        mesh: &mut Mesh,
        canvas: Rect,
        selected: Option<&Runs>,
        most: usize,
        color: Color32,
    ) {
        let keys = self.keys_in(canvas);
        let mut dot = |key: usize, size: f32, color: Color32| {
            mesh.add_colored_rect(Rect::from_center_size(self.point(key), vec2(size, size)), color)
        };
        let roomy = keys.len() <= most.min(canvas.width() as usize / 5);
        if roomy {
            let size = if keys.len() < canvas.width() as usize / 20 { 5.0 } else { 3.0 };
            keys.clone().for_each(|key| dot(key, size, color));
        }
        let chosen = selected
            .into_iter()
            .flat_map(Runs::ranges)
            .map(|run| run.start.max(keys.start)..run.end.min(keys.end));
        let stride = chosen.clone().map(|run| run.len()).sum::<usize>() / most.max(16) + 1;
        let mut passed = 0;
        for run in chosen {
            // Every so many are drawn, counting on from one run to the next.
            let first = run.start + (stride - passed % stride) % stride;
            (first..run.end)
                .step_by(stride)
                .for_each(|key| dot(key, if stride > 1 { 3.0 } else { 7.0 }, theme::SELECTED));
            passed += run.len();
        }
    }

    /// The end of one handle of a key, if it has one.
    pub(super) fn handle(&self, key: usize, side: usize) -> Option<Pos2> {
        let lane = self.track.lane(self.channel.component);
        let piece = (key + side)
            .checked_sub(1)
            .filter(|piece| piece + 1 < lane.len() && !lane.is_stepped(*piece));
        let piece = piece.filter(|_| !self.track.is_quaternion() && !self.track.locked)?;
        let [time, value] = lane.controls(piece)[2 - side];
        let (from, end) = (self.point(key), pos2(self.scale.x(time), self.y(value as f32)));
        Some(if lane.key(key).weights.is_some() {
            end
        } else {
            from + (end - from).normalized() * HANDLE
        })
    }
}

/// Joins pairs of vertices, from `first` on, into a strip.
fn stitch(mesh: &mut Mesh, first: u32) {
    let pairs = (mesh.vertices.len() as u32 - first) / 2;
    let start = mesh.indices.len();
    mesh.indices.resize(start + 6 * pairs.saturating_sub(1) as usize, 0);
    for (corners, at) in
        mesh.indices[start..].as_chunks_mut().0.iter_mut().zip((first..).step_by(2))
    {
        *corners = [at, at + 1, at + 2, at + 1, at + 3, at + 2];
    }
}

/// Draws points and forgets them.
pub(super) fn line(
    painter: &Painter,
    mesh: &mut Mesh,
    points: &mut Vec<Pos2>,
    detail: Detail,
    color: Color32,
) {
    if detail.smooth {
        points.dedup();
        painter.add(Shape::line(std::mem::take(points), (1.5, color)));
        return;
    }
    let first = mesh.vertices.len() as u32;
    for (index, &point) in points.iter().enumerate() {
        let along = points[(index + 1).min(points.len() - 1)] - points[index.max(1) - 1];
        let across = along.rot90() * (0.65 / (along.x.abs() + along.y.abs()).max(1e-6));
        mesh.vertices.extend([
            Vertex::untextured(point + across, color),
            Vertex::untextured(point - across, color),
        ]);
    }
    stitch(mesh, first);
    points.clear();
}
