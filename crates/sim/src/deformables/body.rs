//! One deformable, and its step.

use std::sync::Arc;

use glam::{Affine3A, Vec3, Vec3A};
use inbetween_core::{Aabb, NodeId, Setting};

use super::{
    hulls::Hulls,
    pins::Pins,
    plan::{Plan, needed_substeps},
    pushing::{self, Load, Press},
    room::{MOST_FIELDS, Motion, Room, Task},
    surroundings::{Surroundings, Whereabouts},
    web::Web,
};
use crate::{SimError, beat::Beat, clock};

/// Explicit springs that go this fast, in m/s, or stretch this far, have blown up.
const WILD: [f32; 2] = [150.0, 20.0];
/// What a point may gain in a step, in m/s, and still be sure to find what it runs into.
const LUNGE: f32 = 15.0;

#[derive(Clone, Debug)]
pub(super) struct Body {
    pub(super) node: NodeId,
    pub(super) web: Arc<Web>,
    pub(super) motion: Motion,
    /// For each point that this step added, the one that it was torn from.
    pub(super) parents: Vec<u32>,
    /// Whether it was carried here, and has no way in between.
    pub(super) has_jumped: bool,
    pins: Option<Pins>,
    /// What it did to rigid bodies in this step.
    loads: Vec<Load>,
    /// The box round it at time 0.
    start: Aabb,
    has_stopped: bool,
    is_torn: bool,
}

impl Body {
    pub(super) fn new(beat: &Beat, node: NodeId, web: Web) -> Self {
        let at = Vec::from_iter(web.points.iter().map(|it| it.rest));
        Self {
            node,
            pins: Pins::new(beat, node, &web),
            start: Aabb::around(at.iter().copied()),
            motion: Motion { velocities: vec![Vec3::ZERO; at.len()], at, memory: Vec::new() },
            web: web.into(),
            parents: Vec::new(),
            has_jumped: false,
            loads: Vec::new(),
            has_stopped: false,
            is_torn: false,
        }
    }

    /// The diagonal of the box round it at time 0.
    pub(super) fn size(&self) -> f32 {
        2.0 * self.start.radius()
    }

    /// A web that does not tear is shared by every step.
    pub(super) fn bytes(&self) -> u64 {
        let memory = self.motion.memory.iter().map(|it| 16 * it.len()).sum::<usize>();
        let own = (24 + 12 * usize::from(self.pins.is_some())) * self.motion.at.len() + memory;
        own as u64 + if self.is_torn { self.web.bytes() } else { 0 }
    }

    pub(super) fn step(
        &mut self,
        beat: &mut Beat,
        room: &mut Room,
        hulls: &mut Hulls,
    ) -> Result<(), SimError> {
        (self.parents, self.has_jumped) = (Vec::new(), false);
        if self.has_stopped {
            return Ok(());
        }
        let (node, actor, size) = (self.node, beat.actor(self.node).clone(), self.size());
        let earlier_goals = self.follow_pins(beat);
        let goals = [&earlier_goals[..], self.pins.as_ref().map_or(&[][..], |it| &it.goals)];
        let forces = beat.forces(node);
        if forces.lists.iter().flatten().count() > MOST_FIELDS {
            return Err(beat.refuse(node, format!("more than {MOST_FIELDS} forces act on it")));
        }
        let mut plan = Plan::new(&self.web, &actor, !self.motion.memory.is_empty());
        let around = self.whereabouts(actor.number(Setting::SoftThickness));
        let surroundings = Surroundings::new(beat, hulls, node, &plan, &around)?;
        plan.pushes = !surroundings.pushed.is_empty();
        let (is_start, mut law) = (beat.step == 0, plan.law(&self.web, &actor, beat.step));
        (law.even, law.solids, law.rush) =
            (forces.even.0, surroundings.solid_count, surroundings.rush);
        law.nodes = surroundings.hulls.each_ref().map(|it| it.nodes);
        law.depth =
            if is_start || self.has_jumped || surroundings.has_leapt { 0.5 * size } else { 0.0 };
        let density = actor.number(self.web.density);
        let task = Task {
            plan: &plan,
            law,
            density,
            goals,
            forces: &forces,
            surroundings: &surroundings,
            is_start,
        };
        let outcome = room.step(beat.work, &task, &self.motion)?;

        let before = std::mem::replace(&mut self.motion, outcome.motion);
        let strain =
            self.web.model.strains(&self.web, &self.motion.at).into_iter().fold(0.0, f32::max);
        let is_sound = |it: &Vec3| it.abs().cmplt(Vec3::splat(1e9)).all();
        let is_wild = plan.is_explicit && (self.motion.top_speed() > WILD[0] || strain > WILD[1]);
        if is_wild || !self.motion.at.iter().chain(&self.motion.velocities).all(is_sound) {
            self.stop(beat, &plan, &before);
            return Ok(());
        }
        if is_start {
            self.tell_of_overlap(beat, &before);
        }
        let presses = outcome.presses.iter().map(|&(point, body, gain)| {
            let impulse = -gain * self.web.points[point].amount * density;
            Press { body, at: self.motion.at[point], velocity: before.velocities[point], impulse }
        });
        let last = self.pins.is_some().then_some(&self.loads[..]);
        self.loads = pushing::push(beat, &surroundings.pushed, presses.collect(), last);
        self.measure(beat, outcome.energy, strain);
        self.tear(actor.number(Setting::Tear));
        Ok(())
    }

    /// Brings the goals to the step's end, and gives them as they are at its start.
    fn follow_pins(&mut self, beat: &mut Beat) -> Vec<Vec3> {
        let leap = 0.2 * self.size().max(1.0);
        let Some(pins) = &mut self.pins else { return Vec::new() };
        let (earlier, jump) = pins.follow(beat, self.node, &self.web, leap);
        if let Some(jump) = jump {
            self.carry(jump);
            let text = "its pins jumped further than anything could move, so it was carried along with them";
            beat.tell(self.node, text);
        } else if beat.step == 1 {
            // It sets out with what it hangs from.
            let paces =
                pins.goals.iter().zip(&earlier).map(|(end, start)| (end - start) / clock::SECONDS);
            self.motion.velocities = paces.collect();
        }
        earlier
    }

    fn carry(&mut self, by: Affine3A) {
        self.motion.at.iter_mut().for_each(|it| *it = by.transform_point3(*it));
        self.motion.velocities.iter_mut().for_each(|it| *it = by.transform_vector3(*it));
        self.has_jumped = true;
    }

    fn whereabouts(&self, thickness: f32) -> Whereabouts {
        let pace = self.pins.as_ref().filter(|_| !self.has_jumped).map_or(0.0, |it| it.pace);
        let margin = self.web.points.iter().map(|it| it.margin).fold(0.0, f32::max);
        let travel =
            2.0 * pace + (self.motion.top_speed() + LUNGE) * clock::SECONDS + thickness + margin;
        Whereabouts {
            start: self.start,
            reach: Aabb::around(self.motion.at.iter().copied()).grown(Vec3A::splat(travel)),
            leap: if self.has_jumped {
                0.1 * self.size().max(1.0)
            } else {
                (2.0 * self.size()).max(2.0) + 2.0 * pace
            },
        }
    }

    /// Leaves it in a finite likeness of what it had become.
    fn stop(&mut self, beat: &mut Beat, plan: &Plan, before: &Motion) {
        let most = 0.1 * self.size();
        for (at, &was) in self.motion.at.iter_mut().zip(&before.at) {
            let moved = (*at - was).clamp_length_max(most);
            *at = if moved.is_finite() { was + moved } else { was };
        }
        self.motion.velocities.fill(Vec3::ZERO);
        self.has_stopped = true;
        let (time, needed) =
            (clock::time_of(beat.step), needed_substeps(&self.web, beat.actor(self.node)));
        let cause = if plan.is_explicit && needed > plan.substeps {
            let taken = plan.substeps;
            format!(
                "explicit springs this stiff need about {needed} substeps, and it takes {taken}. Take more, or choose XPBD"
            )
        } else {
            "its forces are too strong for its steps. Weaken them, or take more substeps".into()
        };
        beat.tell(
            self.node,
            format!("it blew up at {time:.2} s, and stands still from there: {cause}"),
        );
    }

    fn tell_of_overlap(&self, beat: &mut Beat, before: &Motion) {
        let gap = beat.actor(self.node).number(Setting::SoftThickness) + 1e-3 * self.size();
        let lifts = self.motion.at.iter().zip(&before.at).zip(&self.web.points);
        let count = lifts
            .filter(|((now, was), point)| now.distance(**was) > gap + point.margin.max(0.0))
            .count();
        if count > 0 {
            beat.tell(
                self.node,
                format!("it starts inside something, so {count} of its points were moved. Place it clear on frame 0"),
            );
        }
    }

    fn measure(&self, beat: &mut Beat, elastic: f32, strain: f32) {
        let (actor, Motion { at, velocities, .. }) = (beat.actor(self.node), &self.motion);
        let sum = |of: &dyn Fn(usize) -> f32| {
            let each = self
                .web
                .points
                .iter()
                .enumerate()
                .map(|(index, it)| f64::from(it.amount * of(index)));
            each.sum::<f64>() as f32 * actor.number(self.web.density)
        };
        let kinetic = 0.5 * sum(&|it| velocities[it].length_squared());
        let potential =
            actor.number(Setting::SoftGravity) * sum(&|it| at[it].y - self.web.points[it].rest.y);
        let total = kinetic + potential + elastic;
        for (name, value) in
            [("Kinetic", kinetic), ("Potential", potential), ("Elastic", elastic), ("Total", total)]
        {
            beat.measure(self.node, name, "J", value);
        }
        beat.measure(self.node, "Greatest strain", "%", 100.0 * strain);
    }

    fn tear(&mut self, strain: f32) {
        let torn = (strain > 0.0).then(|| self.web.model.torn(&self.web, &self.motion.at, strain));
        let Some((web, parents)) = torn.flatten() else { return };
        let goals = self.pins.as_mut().map(|it| &mut it.goals);
        for each in [&mut self.motion.at, &mut self.motion.velocities].into_iter().chain(goals) {
            parents.iter().for_each(|&parent| each.push(each[parent as usize]));
        }
        (self.web, self.parents, self.is_torn) = (web.into(), parents, true);
    }
}

impl Motion {
    fn top_speed(&self) -> f32 {
        self.velocities.iter().map(|it| it.length_squared()).fold(0.0, f32::max).sqrt()
    }
}
