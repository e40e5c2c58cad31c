//! Which way up a skeleton is, how large, and what its rest pose should be.

use std::f32::consts::FRAC_PI_2;

use glam::{Quat, Vec3};

use super::{Axes, Figure, Joint, Reading, Unit, axes::Spread, spread};

/// In metres, for a figure that fits no known unit.
const USUAL_HEIGHT: f32 = 1.7;

impl Joint {
    fn travels(&self) -> bool {
        self.translations.windows(2).any(|pair| pair[0] != pair[1])
    }

    fn is_still(&self) -> bool {
        !self.travels() && self.rotations.windows(2).all(|pair| pair[0] == pair[1])
    }
}

/// Pearson's coefficient, or 0 if either list is flat.
fn correlation(a: &[f32], b: &[f32]) -> f32 {
    let mean = |list: &[f32]| list.iter().sum::<f32>() / list.len() as f32;
    let together = |a: &[f32], b: &[f32]| {
        let (mean_a, mean_b) = (mean(a), mean(b));
        a.iter().zip(b).map(|(a, b)| f64::from(a - mean_a) * f64::from(b - mean_b)).sum::<f64>()
    };
    (together(a, b) / (together(a, a) * together(b, b)).sqrt().max(f64::MIN_POSITIVE)) as f32
}

impl Figure {
    /// The joints of the largest body, from its top. Props, and a reference joint that stays
    /// behind while the body travels, are no part of it.
    fn body(&self) -> Vec<usize> {
        let (mut tops, mut sizes) = (Vec::<usize>::new(), vec![0usize; self.joints.len()]);
        for (index, joint) in self.joints.iter().enumerate() {
            let is_reference = |it: &Joint| it.parent.is_none() && it.is_still();
            let holder =
                joint.parent.filter(|&it| !(joint.travels() && is_reference(&self.joints[it])));
            tops.push(holder.map_or(index, |parent| tops[parent]));
            sizes[tops[index]] += 1;
        }
        let largest = (0..sizes.len()).rev().max_by_key(|&top| sizes[top]);
        (0..tops.len()).filter(|&joint| Some(tops[joint]) == largest).collect()
    }

    fn places(&self, body: &[usize], frame: Option<usize>) -> Vec<Vec3> {
        let worlds = self.worlds(frame);
        body.iter().map(|&joint| worlds[joint].translation.into()).collect()
    }

    fn samples(&self, body: &[usize]) -> Vec<Vec<Vec3>> {
        spread(self.frames.max(1)).map(|frame| self.places(body, Some(frame))).collect()
    }

    /// Brings it to metres and Y up, with a rest pose that stands on the floor at the origin.
    pub(super) fn stand(&mut self, reading: &mut Reading) -> Axes {
        let body = self.body();
        // Position channels replace an offset, so some programs leave that at zero.
        for &joint in &body[1..] {
            let joint = &mut self.joints[joint];
            if let Some(&first) = joint.translations.first()
                && (joint.offset == Vec3::ZERO || !joint.travels())
            {
                joint.offset = first;
            }
            if !joint.travels() {
                joint.translations.clear();
            }
        }
        let rest = Spread::of(&[self.places(&body, None)]);
        let leaning = (rest.extent(2, 0.5) - rest.extent(1, 0.5)) / rest.size().max(1e-20);
        let posed = Spread::of(&self.samples(&body));
        let up = reading.hints.up.unwrap_or_else(|| posed.up(0.6 * leaning - 0.05));
        self.convert(Axes { up, ..Axes::GLTF });
        let is_own = self.choose_rest(&body);
        let at_rest = Spread::of(&[self.places(&body, None)]).extent(1, 0.5);
        let height = if is_own { at_rest } else { posed.extent(up.axis(), 0.9) };

        let metres = |unit: Unit| unit.0 * f64::from(height);
        let stated = self.unit.filter(|&unit| (0.5..3.0).contains(&metres(unit)));
        let known = reading.hints.unit.or(stated).or_else(|| Unit::of_stature(height));
        // A figure that is not upright is fitted by its length, to three digits.
        let length = if height < 0.3 * posed.size() { posed.size() } else { height };
        let fitted = format!("{:.2e}", USUAL_HEIGHT / length).parse().ok();
        let unit = known.or(fitted.filter(|it| (1e-9..1e6).contains(it)).map(Unit));
        let axes = Axes { unit: unit.unwrap_or(Unit::METRE), up };
        let cause = match (stated, known) {
            (Some(_), _) => "as the skeleton says".into(),
            (_, Some(unit)) => format!("assumed: the figure is then {:.2} m tall", metres(unit)),
            _ => "assumed: no known unit fits, so the figure is scaled to a person's height".into(),
        };
        reading.tell_axes(axes, &cause, "assumed from its stance");
        if !is_own {
            reading.note("with no rotations the bones make no standing figure, so the first frame is the rest pose");
        }
        self.convert(Axes { unit: axes.unit, ..Axes::GLTF });
        self.ground(&body);
        axes
    }

    /// Whether the file's own rest pose will do, if need be once it is stood up. Programs that put
    /// each bone's direction in its rotations leave a heap instead, and the first frame is used.
    fn choose_rest(&mut self, body: &[usize]) -> bool {
        let frames = self.samples(body);
        let posed = Spread::of(&frames);
        let height = posed.extent(1, 0.5);
        if self.frames == 0 || body.len() < 10 || height < 0.7 * posed.size() {
            return true;
        }
        let mean = |joint: usize| frames.iter().map(|places| places[joint].y).sum::<f32>();
        let (heights, rest) = (Vec::from_iter((0..body.len()).map(mean)), self.places(body, None));
        let stands = |turn: &Quat| {
            let turned = Vec::from_iter(rest.iter().map(|&place| *turn * place));
            let own = Vec::from_iter(turned.iter().map(|place| place.y));
            correlation(&own, &heights) > 0.5 && Spread::of(&[turned]).extent(1, 0.5) > 0.6 * height
        };
        let turns = [0.0, -FRAC_PI_2, FRAC_PI_2].map(Quat::from_rotation_x);
        let can_turn = !self.joints[body[0]].rotations.is_empty();
        let Some(turn) = turns.into_iter().take(if can_turn { 3 } else { 1 }).find(stands) else {
            for joint in &mut self.joints {
                joint.turn = joint.rotations.first().copied().unwrap_or_default();
            }
            return false;
        };
        self.joints[body[0]].turn = turn;
        true
    }

    /// Moves the body's rest pose, if its frames do not depend on it.
    fn ground(&mut self, body: &[usize]) {
        let (top, worlds) = (body[0], self.worlds(None));
        let lowest = body.iter().map(|&it| worlds[it].translation.y).fold(f32::MAX, f32::min);
        let shift = -Vec3::from(worlds[top].translation).with_y(lowest);
        let joint = &mut self.joints[top];
        if self.frames == 0 || !joint.translations.is_empty() {
            let into_parent = joint.parent.map(|it| worlds[it].inverse()).unwrap_or_default();
            joint.offset += into_parent.transform_vector3(shift);
        }
    }
}
