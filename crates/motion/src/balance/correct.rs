//! Putting a body on its arcs, and easing it onto and off them.

use glam::{Quat, Vec3};
use inbetween_core::{
    Document, NodeId,
    edit::Edit,
    ik::{Limb, Posture, SOFTNESS},
};

use super::{Balance, arc::axis, centre};
use crate::{Progress, Take};

/// The longest that a push before take-off, or the give after landing, lasts. In seconds.
const PUSH: f32 = 0.3;
/// The most that one moves the body, in its sizes, and turns it, in radians.
const DEEPEST: [f32; 2] = [0.08, 0.25];

/// A leg, and the node that its foot hangs on.
type Support = (Limb, NodeId);

impl Balance {
    /// Makes some of the flights free. `document` is the one that was measured.
    pub fn correct(
        &self,
        document: &Document,
        flights: &[usize],
        progress: &Progress,
    ) -> Result<Vec<Edit>, String> {
        let before = Take::of(document, self.clip)?;
        let mut take = before.clone();
        let (legs, last) = (self.legs(document, &mut take), take.frames() - 1);
        for (index, flight) in self.flights.iter().enumerate().filter(|it| flights.contains(&it.0))
        {
            progress.reach(index as f32 / self.flights.len() as f32)?;
            let ([off, on], arc) = (flight.frames, &flight.arc);
            for frame in off + 1..on {
                self.carry(
                    &mut take.posture(document, frame),
                    arc.turns[frame - off],
                    arc.shifts[frame - off],
                );
            }
            // The body now leaves and lands at other velocities, which the legs must give it and take
            // from it. A thing without legs just bounces.
            let earliest = index.checked_sub(1).map_or(0, |it| self.flights[it].frames[1]);
            let latest = self.flights.get(index + 1).map_or(last, |it| it.frames[0]);
            for (edge, way, room, inside) in
                [(off, -1, off - earliest, 1), (on, 1, latest - on, on - off - 1)]
            {
                let (shift, turn) = (-arc.shifts[inside], -axis(arc.turns[inside]));
                // s (1 - s / span)² peaks at 4 / 27 of the span.
                let deepest =
                    (DEEPEST[0] * self.size / shift.length()).min(DEEPEST[1] / turn.length());
                let span = (PUSH * self.rate as f32).min(deepest * 27.0 / 4.0).min(room as f32);
                for step in (1..span.ceil() as usize).filter(|_| !legs.is_empty()) {
                    let share = step as f32 * (1.0 - step as f32 / span).powi(2);
                    let frame = edge.saturating_add_signed(way * step as isize);
                    self.lean(
                        &mut take.posture(document, frame),
                        &legs,
                        turn * share,
                        shift * share,
                    );
                }
            }
        }
        // Strips and constraints would otherwise act again on keys that already hold them.
        let own = &document.clips[self.clip];
        let baking = (own.is_layered() || own.warp().is_some())
            .then(|| Edit::BakeLayers { clip: self.clip.into() });
        Ok(baking.into_iter().chain([take.keys(self.clip, &before)]).collect())
    }

    /// Turns the whole body about its centre of mass, and shifts it.
    fn carry(&self, posture: &mut Posture, turn: Quat, shift: Vec3) {
        let centre = centre(&self.lumps, posture.worlds);
        for &top in &self.tops {
            let arm = posture.position(top) - centre;
            posture.turn(top, turn);
            posture.shift(top, turn * arm - arm + shift);
        }
    }

    /// The same with the feet left where they are.
    fn lean(&self, posture: &mut Posture, legs: &[Support], turn: Vec3, shift: Vec3) {
        let goal = centre(&self.lumps, posture.worlds) + shift;
        let place = |&(limb, foot): &Support| {
            (posture.position(limb.end), posture.position(foot), posture.rotation(foot))
        };
        let (feet, start) = (Vec::from_iter(legs.iter().map(place)), posture.locals.to_vec());
        let mut shift = shift;
        // The legs stay behind in part, so the trunk must go further than the centre is to.
        for _ in 0..3 {
            posture.locals.copy_from_slice(&start);
            self.tops.iter().for_each(|&top| posture.refresh(top));
            self.carry(posture, Quat::from_scaled_axis(turn), shift);
            for (&(limb, foot), &(ankle, place, rotation)) in legs.iter().zip(&feet) {
                limb.reach(posture, ankle, None, SOFTNESS);
                if foot != limb.end {
                    posture.shift(
                        foot,
                        place + posture.position(limb.end) - ankle - posture.position(foot),
                    );
                }
                posture.orient(foot, rotation);
            }
            shift += goal - centre(&self.lumps, posture.worlds);
        }
    }

    /// A humanoid's, or else every chain of three joints or more whose tip is mostly near the floor.
    fn legs(&self, document: &Document, take: &mut Take) -> Vec<Support> {
        if let Some(body) = &self.body {
            return body.legs.iter().filter_map(|leg| Some((leg.limb?, leg.foot))).collect();
        }
        let (nodes, frame) = (&document.nodes, self.flights.first().map_or(0, |it| it.frames[0]));
        let is_low = |tip: NodeId| {
            let low = (0..take.frames())
                .filter(|&it| take.position(it, tip).y < self.floor + 0.08 * self.size);
            4 * low.count() > take.frames()
        };
        let tips =
            document.descend(&self.tops).filter(|&it| nodes[it].children.is_empty() && is_low(it));
        let (tips, posture) = (Vec::from_iter(tips), take.posture(document, frame));
        let leg = |tip: NodeId| {
            let is_own = |&it: &NodeId| nodes[it].children.len() <= 1 && !self.tops.contains(&it);
            let chain = Vec::from_iter(document.ancestry(tip).take_while(is_own));
            let (&root, between) = chain.get(1..)?.split_last()?;
            let halfway = posture.position(root).midpoint(posture.position(tip));
            let off = |&joint: &NodeId| posture.position(joint) - halfway;
            let middle =
                *between.iter().min_by(|a, b| off(a).length().total_cmp(&off(b).length()))?;
            Some((Limb::new(&posture, [root, middle, tip], off(&middle)), tip))
        };
        tips.into_iter().filter_map(leg).collect()
    }
}
