//! Where feet touch the ground, and keeping them there.

mod contacts;
pub(crate) mod fair;
mod pin;
mod reach;
pub(crate) mod sole;
mod terrain;

use std::ops::Range;

use glam::Vec3;
use inbetween_core::{Contact, Document, NodeId};

use self::sole::{Placed, Sole};
use crate::{Humanoid, Take};

/// The paths of a take's feet and hips, apart from its joints. Pairs are left and then right.
#[derive(Clone)]
pub(crate) struct Feet<'a> {
    pub(crate) body: &'a Humanoid,
    pub(crate) rate: f64,
    pub(crate) soles: [Sole; 2],
    pub(crate) paths: [Vec<Placed>; 2],
    /// The point between the hip joints.
    pub(crate) centres: Vec<Vec3>,
    /// For each foot, whether its heel and whether its ball is planted at each frame.
    pub(crate) planted: [[Vec<bool>; 2]; 2],
    pub(crate) floor: f32,
    /// The velocity of the floor, which is zero unless the take walks in place.
    pub(crate) belt: Vec<Vec3>,
}

pub(crate) fn quantile(values: impl Iterator<Item = f32>, share: f32) -> Option<f32> {
    let mut values: Vec<f32> = values.collect();
    let place = (values.len().checked_sub(1)? as f32 * share).round() as usize;
    Some(*values.select_nth_unstable_by(place, f32::total_cmp).1)
}

/// The stretches of frames that have a value.
pub(crate) fn runs(flags: &[bool], value: bool) -> Vec<Range<usize>> {
    crate::markers::runs(flags, |&flag| flag == value)
}

impl<'a> Feet<'a> {
    /// On a still floor at height zero, with nothing planted.
    pub(crate) fn with(body: &'a Humanoid, soles: [Sole; 2], take: &Take) -> Self {
        let mut feet = Self {
            body,
            rate: take.rate,
            soles,
            paths: Default::default(),
            centres: Vec::new(),
            planted: [(); 2].map(|()| [(); 2].map(|()| vec![false; take.frames()])),
            floor: 0.0,
            belt: vec![Vec3::ZERO; take.frames()],
        };
        feet.follow(take);
        feet
    }

    /// Reads the paths again from a take of the same length.
    pub(crate) fn follow(&mut self, take: &Take) {
        let poses = || (0..take.frames()).map(|frame| take.worlds(frame));
        self.paths = [0, 1].map(|side| {
            poses().map(|it| self.soles[side].place(&self.body.legs[side], it)).collect()
        });
        self.centres = poses().map(|worlds| self.body.centre(worlds)).collect();
    }

    /// The height of a foot's lowest point.
    fn bottom(&self, side: usize, frame: usize) -> f32 {
        self.soles[side].bottom(&self.paths[side][frame])
    }

    /// On the floor that the take shows, with nothing planted.
    pub(crate) fn of(document: &Document, body: &'a Humanoid, take: &Take) -> Self {
        let soles = body.legs.each_ref().map(|leg| Sole::new(document, body, leg, Some(take)));
        let mut feet = Self::with(body, soles, take);
        feet.floor = feet.lowest_rest();
        // It walks in place if the ground moves further than the body does, and keeps to one way
        // under it, which the shuffles of a dance do not.
        let (drift, travel) = (feet.drift(), contacts::velocities(&feet.centres, take.rate, 0.3));
        let own = |frame: usize| {
            sole::axes(Vec3::Y, body.facing(take.worlds(frame))).conjugate() * drift[frame]
        };
        let count = take.frames() as f32;
        let pace = (0..take.frames()).map(own).sum::<Vec3>().length() / count;
        let travel = travel.iter().map(|it| it.with_y(0.0).length()).sum::<f32>() / count;
        if pace > travel.max(0.15 * body.leg_length) {
            feet.belt = drift;
        }
        feet
    }

    pub(crate) fn frames(&self) -> usize {
        self.centres.len()
    }

    /// Whether any part of a foot is planted, at each frame.
    pub(crate) fn down(&self, side: usize) -> Vec<bool> {
        let [heel, ball] = &self.planted[side];
        heel.iter().zip(ball).map(|(heel, ball)| heel | ball).collect()
    }

    /// The joints that stand for a foot's heel and ball.
    fn joints(&self, side: usize) -> [Option<NodeId>; 2] {
        [Some(self.body.legs[side].foot), self.body.legs[side].toe]
    }

    pub(crate) fn contacts(&self) -> Vec<Contact> {
        let time = |frame: usize| (frame as f64 / self.rate) as f32;
        let joints = (0..2).flat_map(|side| self.joints(side).into_iter().zip(&self.planted[side]));
        let each = joints.filter_map(|(node, planted)| Some((node?, planted))).flat_map(
            |(node, planted)| {
                runs(planted, true).into_iter().map(move |run| Contact {
                    node,
                    from: time(run.start),
                    to: time(run.end - 1),
                })
            },
        );
        each.collect()
    }

    /// Contacts of joints other than feet and toes are passed over. Says whether any is left.
    pub(crate) fn plant(&mut self, contacts: &[Contact]) -> bool {
        let (count, rate) = (self.frames(), self.rate);
        let frame = |time: f32| (f64::from(time) * rate).round() as usize;
        for side in 0..2 {
            for (joint, planted) in self.joints(side).into_iter().zip(&mut self.planted[side]) {
                planted.fill(false);
                for contact in contacts.iter().filter(|contact| Some(contact.node) == joint) {
                    let end = frame(contact.to).saturating_add(1).min(count);
                    planted[frame(contact.from).min(end)..end].fill(true);
                }
            }
        }
        self.planted.as_flattened().iter().any(|planted| planted.contains(&true))
    }

    /// The mean level speed of planted heels, and of balls that are planted alone.
    pub(crate) fn slide(&self) -> f32 {
        let steps = (0..2).flat_map(|side| (1..self.frames()).map(move |frame| (side, frame)));
        let speeds = Vec::from_iter(steps.filter_map(|(side, frame)| {
            let part = self.holds(side, frame).iter().position(|&it| it)?;
            let [from, to] = [frame - 1, frame]
                .map(|it| self.paths[side][it].point(self.soles[side].ball * part as f32));
            Some(((to - from) * self.rate as f32 - self.belt[frame]).with_y(0.0).length())
        }));
        speeds.iter().fold(0.0, |sum, speed| sum + speed) / speeds.len().max(1) as f32
    }
}

impl Humanoid {
    /// When each foot joint and each toe is on the ground, even if it skates or walks in place.
    /// They are in order of joint, and then of time.
    pub fn contacts(&self, document: &Document, take: &Take) -> Vec<Contact> {
        let mut feet = Feet::of(document, self, take);
        feet.detect(1.0);
        feet.contacts()
    }

    /// Holds the feet of a take still, and on the floor, through their contacts. The legs bend to
    /// suit, and the hips sink where a foot would be out of reach.
    pub(crate) fn pin_feet(&self, document: &Document, take: &mut Take, contacts: &[Contact]) {
        let mut feet = Feet::of(document, self, take);
        feet.plant(contacts);
        feet.pin();
        feet.pose(document, take);
    }
}
