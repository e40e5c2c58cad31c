//! Taking jitter and foot skate out of a clip, and setting it on uneven ground.

use std::fmt;

use glam::Vec3;
use inbetween_core::{Contact, Document, Moment, NodeId, Playing, Poser, Transform, edit::Edit};

use crate::{
    Ground, Humanoid, Progress, Take, feet::Feet, low_pass, low_pass_rotations, margin::Margin,
};

/// No joint moves this fast, in leg lengths a second. One that seems to is at a cut, such as follows
/// the T pose that many captures start with.
const CUT: f32 = 30.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cleaning {
    /// Motion faster than this many hertz is jitter. Zero keeps it all.
    pub cutoff: f64,
    /// At 2, a foot that is twice as fast as usual still counts as planted.
    pub tolerance: f32,
    /// Whether contacts are detected even if the clip has some.
    pub detects: bool,
    pub pins_feet: bool,
}

impl Default for Cleaning {
    fn default() -> Self {
        Self { cutoff: 10.0, tolerance: 1.0, detects: false, pins_feet: true }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Cleaned {
    /// The clip that holds the result. It is a new one if keys alone cannot change the old one, as
    /// when that has a time warp.
    pub clip: usize,
    pub contacts: usize,
    /// Whether they were detected, rather than the clip's own.
    pub were_detected: bool,
    /// Whether it walks in place, so that planted feet keep moving as on a treadmill.
    pub is_in_place: bool,
    /// Whether it followed the ground already, and so was not moved.
    pub was_on_ground: bool,
    /// The mean speed of planted feet before and after, in metres a second.
    pub slides: [f32; 2],
}

impl fmt::Display for Cleaned {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let [before, after] = self.slides.map(|slide| 100.0 * slide);
        let whose = if self.were_detected { "were detected" } else { "were in the clip" };
        let belt = if self.is_in_place { ", apart from walking in place" } else { "" };
        write!(out, "{} contacts {whose}. ", self.contacts)?;
        out.write_str(if self.was_on_ground { "It was on that ground already. " } else { "" })?;
        write!(out, "Planted feet slid {before:.1} cm/s, and now {after:.1} cm/s{belt}")
    }
}

/// Filters the joints that move, between cuts.
fn smooth(document: &Document, body: &Humanoid, take: &mut Take, cutoff: f64) {
    let mut roots = vec![body.hips];
    roots.extend(
        body.legs
            .iter()
            .map(|leg| leg.foot)
            .filter(|&foot| document.ancestry(foot).all(|it| it != body.hips)),
    );
    let all = document.descend(&roots).chain(document.ancestry(body.hips).skip(1));
    let nodes: Vec<NodeId> = all.filter(|&node| !document.nodes[node].marker).collect();
    let is_cut = |&frame: &usize| {
        let moves =
            |&node: &NodeId| take.position(frame, node).distance(take.position(frame - 1, node));
        nodes.iter().map(moves).any(|step| step * take.rate as f32 > CUT * body.leg_length)
    };
    let cuts = Vec::from_iter(
        [0].into_iter().chain((1..take.frames()).filter(is_cut)).chain([take.frames()]),
    );
    for (&node, ends) in nodes.iter().flat_map(|node| cuts.windows(2).map(move |ends| (node, ends)))
    {
        let locals = Vec::from_iter((ends[0]..ends[1]).map(|frame| take.locals(frame)[node]));
        let mut rotations = Vec::from_iter(locals.iter().map(|it| it.rotation));
        let mut translations = Vec::<Vec3>::from_iter(locals.iter().map(|it| it.translation));
        if rotations.iter().any(|&it| it != rotations[0]) {
            low_pass_rotations(&mut rotations, take.rate, cutoff);
        }
        if translations.iter().any(|&it| it != translations[0]) {
            low_pass(&mut translations, take.rate, cutoff);
        }
        for (place, (rotation, translation)) in rotations.into_iter().zip(translations).enumerate()
        {
            let local = Transform { rotation, translation, ..locals[place] };
            take.posture(document, ends[0] + place).locals[node] = local;
        }
    }
    let tops = Vec::from_iter(roots.iter().filter_map(|&root| document.ancestry(root).last()));
    for frame in 0..take.frames() {
        tops.iter().for_each(|&top| take.posture(document, frame).refresh(top));
    }
}

/// Whether a clip shows a take once it has been edited.
fn shows(document: &Document, clip: usize, edit: &Edit, take: &Take, body: &Humanoid) -> bool {
    let mut edited = document.clone();
    if edited.apply(std::slice::from_ref(edit), &mut Default::default()).is_err() {
        return false;
    }
    let mut poser = Poser::new(&edited);
    (0..take.frames()).step_by(take.frames().div_ceil(50)).all(|frame| {
        let pose = poser.seek(&edited, &Moment::new(Playing::Clip(clip), take.time(frame)));
        let mut pairs = pose.worlds.iter().zip(take.worlds(frame));
        pairs.all(|(a, b)| a.translation.distance(b.translation) < 0.01 * body.leg_length)
    })
}

/// The feet's contacts, with those of `own` that are of other joints.
fn renewed(own: &[Contact], feet: &Feet, margin: Margin) -> Vec<Contact> {
    let is_other = |it: &&Contact| {
        feet.body.legs.iter().all(|leg| it.node != leg.foot && Some(it.node) != leg.toe)
    };
    own.iter()
        .filter(is_other)
        .copied()
        .chain(margin.remove_from_contacts(&feet.contacts()))
        .collect()
}

impl Cleaning {
    /// The edit that replaces the contacts of a clip's feet with those that are detected.
    pub fn detect(&self, document: &Document, clip: usize) -> Result<Edit, String> {
        let (body, take) = (Humanoid::find(document)?, Take::of(document, clip)?);
        let margin = Margin::of(&take);
        let mut feet = Feet::of(document, &body, &margin.add(document, &take)?);
        feet.detect(self.tolerance);
        Ok(Edit::set_contacts(clip, &renewed(&document.clips[clip].contacts, &feet, margin)))
    }

    /// The edits that clean a clip, and give it the contacts that were used.
    pub fn run(
        &self,
        document: &Document,
        clip: usize,
        ground: Option<&Ground>,
        progress: &Progress,
    ) -> Result<(Vec<Edit>, Cleaned), String> {
        let (body, before) = (Humanoid::find(document)?, Take::of(document, clip)?);
        progress.reach(0.2)?;
        let margin = Margin::of(&before);
        let mut take = margin.add(document, &before)?;
        let (mut feet, own) = (Feet::of(document, &body, &take), &document.clips[clip].contacts);
        let were_detected = self.detects || !feet.plant(&margin.add_to_contacts(own));
        if were_detected {
            feet.detect(self.tolerance);
        }
        let slide = feet.slide();
        progress.reach(0.3)?;
        smooth(document, &body, &mut take, self.cutoff);
        progress.reach(0.6)?;
        feet.follow(&take);
        // Setting it on the same ground again would count each hill twice.
        let was_on_ground = ground.is_some_and(|ground| feet.stand_on(ground));
        match (self.pins_feet, was_on_ground) {
            (true, false) => feet.pin(),
            (true, true) => feet.stop_sliding(),
            (false, _) => {}
        }
        let way = ground.filter(|_| !was_on_ground).map(|ground| feet.adapt(ground)).transpose()?;
        if self.pins_feet || way.is_some() {
            feet.pose(document, &mut take);
        }

        feet.follow(&take);
        if let Some(way) = way {
            feet.lift_toes(document, &mut take, |frame, point| way.height(frame, point));
        }
        let take = margin.remove(document, take)?;
        progress.reach(0.9)?;

        let contacts = if were_detected { renewed(own, &feet, margin) } else { own.clone() };
        let (mut edits, mut place) = (vec![take.keys(clip, &before)], clip);
        if !shows(document, clip, &edits[0], &take, &body) {
            let name = Some(format!("{} cleaned", document.clip_label(clip)));
            place = document.clips.len();
            let keys = take.keys(place, &Take::at_rest(document, take.rate, 1)?);
            edits = vec![Edit::NewClip { name, rate: Some(take.rate) }, keys];
        }
        edits.push(Edit::set_contacts(place, &contacts));
        let report = Cleaned {
            clip: place,
            contacts: contacts.len(),
            were_detected,
            was_on_ground,
            is_in_place: feet.belt.iter().any(|&belt| belt != Vec3::ZERO),
            slides: [slide, feet.slide()],
        };
        Ok((edits, report))
    }
}
