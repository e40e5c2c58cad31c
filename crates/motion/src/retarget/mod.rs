//! Putting the motion of one body on another.

mod cues;
mod mimic;
mod stance;

use std::fmt;

use glam::{Quat, Vec3};
use inbetween_core::{Document, edit::Edit};

use self::{
    mimic::{Mimic, loose_parts},
    stance::Stance,
};
use crate::{Humanoid, Progress, Take, feet::Feet, margin::Margin};

/// A clip of an actor, and the rig that is to perform it.
#[derive(Clone, Copy, Debug)]
pub struct Retarget<'a> {
    pub motion: &'a Document,
    pub actor: &'a Humanoid,
    pub clip: usize,
    pub rig: &'a Document,
    pub body: &'a Humanoid,
    /// What the new clip is called.
    pub name: &'a str,
    /// How much further from the body hanging arms are held, in radians.
    pub spread: f32,
    /// Whether planted feet are held still. If not, each bone only points as the actor's does.
    pub pins_feet: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Retargeted {
    pub frames: usize,
    /// The rig's legs over the actor's. Distances are scaled by it.
    pub scale: f32,
    pub contacts: usize,
    /// The mean speed of planted feet, in metres a second: the actor's when scaled, and the rig's.
    pub slides: [f32; 2],
}

impl fmt::Display for Retargeted {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (Self { frames, scale, contacts, .. }, [actor, rig]) =
            (self, self.slides.map(|it| 100.0 * it));
        write!(out, "{frames} frames at {scale:.2} times the size, with {contacts} contacts. ")?;
        write!(
            out,
            "Planted feet slide {rig:.1} cm/s, and the actor's {actor:.1} cm/s at this size"
        )
    }
}

impl Retarget<'_> {
    /// The edits that add the motion as the rig's last clip, with its contacts.
    pub fn run(&self, progress: &Progress) -> Result<(Vec<Edit>, Retargeted), String> {
        let Self { motion, rig, body, .. } = *self;
        let clip = motion.clips.get(self.clip).ok_or("the motion has no such clip")?;
        let seen = Take::of(motion, self.clip)?;
        let margin = Margin::of(&seen);
        let seen = margin.add(motion, &seen)?;
        progress.reach(0.1)?;
        let mut steps = Feet::of(motion, self.actor, &seen);
        if !steps.plant(&margin.add_to_contacts(&clip.contacts)) {
            steps.detect(1.0);
        }
        // A character shows how it stands by its rest pose, and a bare skeleton by its own motion.
        let is_modelled = body.stands && body.flesh.iter().any(|flesh| !flesh.is_empty());
        let own = (!is_modelled && !rig.clips.is_empty()).then(|| Take::at_rate(rig, 0, 10.0));
        let stance = Stance::new(rig, body, own.transpose()?.as_ref());
        let is_turned = rig.faces_away != motion.faces_away;
        let mimic = Mimic {
            actor: &Stance::new(motion, self.actor, Some(&seen)),
            rig: &stance,
            heading: if is_turned { Quat::from_xyzw(0.0, 1.0, 0.0, 0.0) } else { Quat::IDENTITY },
            spread: self.spread,
            loose: loose_parts(rig, &stance),
        };

        let (scale, soles) = (
            body.leg_length / self.actor.leg_length,
            stance.legs.each_ref().map(|leg| leg.sole.clone()),
        );
        let bottom =
            |side: usize| soles[side].bottom(&soles[side].place(&body.legs[side], &stance.rest));
        let home = if is_modelled {
            body.centre(&stance.rest).with_y(bottom(0).min(bottom(1)))
        } else {
            Vec3::ZERO
        };
        let mut take = Take::at_rest(rig, seen.rate, seen.frames())?;
        for (frame, cue) in mimic.cues(&seen, &steps, home).iter().enumerate() {
            progress.reach(0.2 + 0.6 * frame as f32 / seen.frames() as f32)?;
            mimic.pose(&mut take.posture(rig, frame), seen.worlds(frame), cue);
        }

        let mut feet = Feet::with(body, soles, &take);
        (feet.floor, feet.planted) = (home.y, steps.planted.clone());
        feet.belt = steps.belt.iter().map(|&belt| mimic.heading * belt * scale).collect();
        if self.pins_feet {
            feet.step_as(&steps, scale);
            feet.pin();
            feet.pose(rig, &mut take);
            feet.lift_toes(rig, &mut take, |_, _| home.y);
        }

        feet.follow(&take);
        progress.reach(0.95)?;
        let take = margin.remove(rig, take)?;
        let (place, contacts) = (rig.clips.len(), margin.remove_from_contacts(&feet.contacts()));
        let report = Retargeted {
            frames: take.frames(),
            scale,
            contacts: contacts.len(),
            slides: [steps.slide() * scale, feet.slide()],
        };
        let edits = vec![
            Edit::NewClip { name: Some(self.name.into()), rate: Some(take.rate) },
            take.keys(place, &Take::at_rest(rig, take.rate, 1)?),
            Edit::set_contacts(place, &contacts),
        ];
        Ok((edits, report))
    }
}
