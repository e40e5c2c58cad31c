//! From markers to a rigid skeleton and its motion.

mod anatomy;
mod body;
mod calibrate;
mod dense;
mod equations;
mod fit;
mod follow;
mod landmarks;
mod sets;
mod skeleton;
mod start;
#[cfg(test)]
mod tests;

use glam::DVec3;
use inbetween_core::{Document, NodeId, edit::Edit};

use self::{
    anatomy::{SEGMENTS, segment},
    body::{Body, Pose},
    calibrate::Calibration,
    fit::Seen,
    skeleton::Skeleton,
};
pub use self::{
    landmarks::Place,
    sets::{Mapping, MarkerSet},
};
use crate::{Markers, Progress, Repair, markers::median};

const LEAST_MARKERS: usize = 6;
const MOST_MARKERS: usize = 300;
/// How many frames the body is measured on, and how many if the markers jitter by over a millimetre.
const CALIBRATION_FRAMES: [usize; 2] = [48, 192];
/// An RMS above this, in metres, means that something is wrong.
const POOR: f32 = 0.03;

/// How well a solve fits.
#[derive(Clone, Debug)]
pub struct Solved {
    pub set: MarkerSet,
    pub markers: Vec<FittedMarker>,
    /// What the user should know: markers that were left out, and doubts about the result.
    pub notices: Vec<String>,
    pub frames: usize,
    /// How many of them have the performer in view.
    pub frames_in_view: usize,
    /// The length of each bone of the limbs that has markers, in metres, by the name of its joint.
    pub bones: Vec<(&'static str, f32)>,
}

#[derive(Clone, Debug)]
pub struct FittedMarker {
    pub label: String,
    /// The measured marker.
    pub node: NodeId,
    pub place: Place,
    /// How far it is from the fitted one in each frame where it was seen, in metres.
    pub errors: Vec<Option<f32>>,
}

fn rms<'a>(errors: impl Iterator<Item = &'a Option<f32>>) -> f32 {
    let add = |(sum, count): (f64, usize), &it: &f32| (sum + f64::from(it).powi(2), count + 1);
    let (sum, count) = errors.flatten().fold((0.0, 0), add);
    (sum / count.max(1) as f64).sqrt() as f32
}

impl FittedMarker {
    pub fn rms(&self) -> f32 {
        rms(self.errors.iter())
    }

    /// The frame of its largest error, and that error.
    pub fn worst(&self) -> (usize, f32) {
        let errors = self.errors.iter().enumerate().filter_map(|(frame, &it)| Some((frame, it?)));
        errors.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
    }
}

impl Solved {
    /// Over every marker and frame, in metres.
    pub fn rms(&self) -> f32 {
        rms(self.markers.iter().flat_map(|marker| &marker.errors))
    }

    pub fn rms_at(&self, frame: usize) -> f32 {
        rms(self.markers.iter().map(|marker| &marker.errors[frame]))
    }
}

impl std::fmt::Display for Solved {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { set, markers, frames, frames_in_view, .. } = self;
        let some =
            if frames_in_view < frames { format!("{frames_in_view} of ") } else { String::new() };
        write!(
            f,
            "{:.2} mm RMS over {} markers ({}) and {some}{frames} frames",
            1e3 * self.rms(),
            markers.len(),
            set.name
        )
    }
}

/// Gives a capture that has markers and no skeleton one, solved from its first clip in the usual way.
pub fn solve_if_bare(document: &mut Document) -> Result<Option<Solved>, String> {
    if !document.skins.is_empty()
        || document.clips.is_empty()
        || Markers::nodes_of(document, 0).is_empty()
    {
        return Ok(None);
    }
    let (edits, solved) =
        solve(document, 0, &Mapping::default(), &Progress::default()).map_err(|cause| {
            format!("it has only markers, and no skeleton could be solved from them: {cause}")
        })?;
    document.apply(&edits, &mut Default::default()).map_err(|refusal| refusal.cause)?;
    Ok(Some(solved))
}

/// Adds a skeleton that follows a clip's markers, keyed in the same clip.
pub fn solve(
    document: &Document,
    clip: usize,
    mapping: &Mapping,
    progress: &Progress,
) -> Result<(Vec<Edit>, Solved), String> {
    let (all, mut notices) = (Markers::of(document, clip)?, Vec::new());
    let (measured, mut places) = choose(&all, mapping, &mut notices)?;
    let mut mended = measured.clone();
    let mending = Repair { longest_gap: 0.25, cutoff: 0.0, ..Repair::default() };
    let repairs = mending.apply(&mut mended, &Progress::default())?;
    if !(repairs.swaps.is_empty() && repairs.spikes.is_empty()) {
        let (swaps, spikes) = (repairs.swaps.len(), repairs.spikes.len());
        notices.push(format!(
            "the fit ignores faults that repairing would mend (swaps: {swaps}, spikes: {spikes}), but the errors include them"
        ));
    }

    let at = |frame: usize| mended.tracks.iter().map(move |it| it[frame].map(DVec3::from));
    let seen: Vec<_> = (0..measured.frames()).flat_map(at).collect();
    let frames = in_view(&seen, places.len())?;
    let jitter = measured.jitter();
    let spread = spread(&frames, places.len(), CALIBRATION_FRAMES[usize::from(jitter > 1e-6)]);
    let size = size(&Body::new(&places, 1.0), &spread)?;
    let mirrored: Vec<_> = places.iter().map(|place| place.mirrored()).collect();
    let [own, other] =
        [&places, &mirrored].map(|it| Calibration::rough(Body::new(it, size)).misfit(&spread));
    if other < 0.6 * own {
        places = mirrored;
        notices.push("left and right were exchanged, since the labels fit only a mirror image. One of the file's axes may be reversed".into());
    }
    let calibration =
        Calibration::rough(Body::new(&places, size)).refined(&spread, jitter, progress)?;
    let movement = follow::follow(&calibration, &frames, all.rate, progress)?;

    let marker = |(index, place): (usize, &Place)| {
        let pairs = measured.tracks[index].iter().zip(&movement.fitted);
        FittedMarker {
            label: measured.labels[index].clone(),
            node: measured.nodes[index],
            place: *place,
            errors: pairs
                .map(|(&seen, fitted)| Some(seen?.distance(fitted.as_ref()?[index])))
                .collect(),
        }
    };
    let body = &calibration.body;
    let bones = SEGMENTS.iter().enumerate().filter_map(|(index, own)| {
        let is_limb = own.name.ends_with("Arm") || own.name.ends_with("Leg");
        let is_seen = body.freedoms.iter().any(|it| it.segment == index);
        (is_limb && is_seen).then_some((&*own.name, body.offset(own.tip?).length() as f32))
    });
    let mut solved = Solved {
        set: mapping.set.unwrap_or_else(|| MarkerSet::of(&all.labels)),
        markers: places.iter().enumerate().map(marker).collect(),
        notices,
        frames: frames.len(),
        frames_in_view: frames.iter().flatten().count(),
        bones: bones.collect(),
    };
    let poor = solved.markers.iter().filter(|it| it.rms() > 1.5 * POOR).map(|it| &*it.label);
    solved.notices.extend(listed(poor, "these fit badly, and may be mislabelled or loose"));
    if !solved.rms().is_finite() {
        return Err("the markers cannot be those of a person".into());
    } else if solved.rms() > POOR {
        solved.notices.push("the fit is poor. Check the mapping and the unit".into());
    }
    let labels: Vec<_> = measured.labels.iter().map(|it| &**it).collect();
    Ok((Skeleton::new(body, &labels, movement, all.rate).edits(document, clip), solved))
}

/// A notice about some labels, if there are any.
fn listed<'a>(labels: impl Iterator<Item = &'a str>, what: &str) -> Option<String> {
    const SHOWN: usize = 8;
    let labels: Vec<_> = labels.collect();
    let more = labels.len().saturating_sub(SHOWN);
    let rest = if more > 0 { format!(" and {more} more") } else { String::new() };
    labels.first().map(|_| format!("{what}: {}{rest}", labels[..labels.len() - more].join(", ")))
}

/// The markers that can be fitted, and their places.
fn choose(
    all: &Markers,
    mapping: &Mapping,
    notices: &mut Vec<String>,
) -> Result<(Markers, Vec<Place>), String> {
    let places = mapping.places(&all.labels);
    let counts: Vec<_> = all.tracks.iter().map(|it| it.iter().flatten().count()).collect();
    let least = (counts.iter().max().unwrap_or(&0) / 20).max(1);
    let labels = |is_wanted: &dyn Fn(usize) -> bool| {
        Vec::from_iter((0..counts.len()).filter(|&it| is_wanted(it)).map(|it| &*all.labels[it]))
    };
    let is_given =
        |it: usize| mapping.given.iter().any(|own| Mapping::names(&own.0, &all.labels[it]));
    let unknown = labels(&|it| places[it].is_none() && !is_given(it));
    let unknown = listed(unknown.into_iter(), "left out, with no known place on the body");
    let rare = labels(&|it| places[it].is_some() && counts[it] < least);
    let rare = listed(rare.into_iter(), "left out, as hardly ever seen");
    let absent = mapping.given.iter().map(|it| &*it.0);
    let absent = absent.filter(|name| !all.labels.iter().any(|it| Mapping::names(name, it)));
    notices.extend(
        [unknown, rare, listed(absent, "mapped, but not in the capture")].into_iter().flatten(),
    );

    let chosen = (0..counts.len()).filter(|&it| counts[it] >= least);
    let (chosen, places): (Vec<_>, Vec<_>) =
        chosen.filter_map(|it| Some((it, places[it]?))).unzip();
    let trunk = ["Hips", "Spine", "Spine1", "LeftShoulder", "RightShoulder"].map(segment);
    let on_trunk = places.iter().filter(|it| trunk.contains(&it.landmark().segment)).count();
    if places.len() < LEAST_MARKERS || on_trunk < 3 {
        let reasons: String = notices.iter().map(|it| format!("; {it}")).collect();
        return Err(format!(
            "a solve needs {LEAST_MARKERS} markers with 3 on the trunk, but has {} with {on_trunk} on the trunk{reasons}. A mapping says where markers are",
            places.len()
        ));
    } else if places.len() > MOST_MARKERS {
        return Err(format!(
            "{} markers are more than the {MOST_MARKERS} that can be fitted",
            places.len()
        ));
    }
    Ok((all.only(&chosen), places))
}

fn count(seen: &Seen) -> usize {
    seen.iter().flatten().count()
}

/// Each frame that has enough markers to place the body.
fn in_view(seen: &Seen, markers: usize) -> Result<Vec<Option<&Seen>>, String> {
    let most = seen.chunks(markers).map(count).max().unwrap_or(0);
    if most < LEAST_MARKERS {
        return Err(format!(
            "a solve needs {LEAST_MARKERS} markers at once, but no frame has more than {most}"
        ));
    }
    let least = (most / 3).max(4);
    Ok(seen.chunks(markers).map(|it| (count(it) >= least).then_some(it)).collect())
}

/// The frames to calibrate on: the most complete, the most complete of each stretch of the take,
/// and some for each marker that those lack.
fn spread<'a>(frames: &[Option<&'a Seen>], markers: usize, wanted: usize) -> Vec<&'a Seen> {
    let frames: Vec<_> = frames.iter().flatten().copied().collect();
    let best = |frames: &[&'a Seen]| {
        let centrality = |place: usize| place.min(frames.len() - 1 - place);
        (0..frames.len()).max_by_key(|&it| (count(frames[it]), centrality(it))).map(|it| frames[it])
    };
    let stretches = |frames: &[&'a Seen], parts: usize| {
        Vec::from_iter(frames.chunks(frames.len().div_ceil(parts).max(1)).filter_map(best))
    };
    let mut chosen = [stretches(&frames, 1), stretches(&frames, wanted)].concat();
    for marker in 0..markers {
        if chosen.iter().filter(|it| it[marker].is_some()).count() < 3 {
            let own = Vec::from_iter(frames.iter().copied().filter(|it| it[marker].is_some()));
            chosen.extend(stretches(&own, 3));
        }
    }
    chosen
}

/// Roughly how large the performer is beside the standard body, from markers on neighbouring parts.
fn size(standard: &Body, frames: &[&Seen]) -> Result<f64, String> {
    let (placed, mut ratios) = (standard.place(&Pose::usual()), Vec::new());
    for (first, a) in standard.sites.iter().enumerate() {
        for (second, b) in standard.sites.iter().enumerate() {
            let (own, other) = (a.landmark.segment, b.landmark.segment);
            let usual = placed.site(a).distance(placed.site(b));
            if usual > 0.15 && (own == other || SEGMENTS[own].parent == Some(other)) {
                let measured =
                    frames.iter().filter_map(|it| Some(it[first]?.distance(it[second]?)));
                ratios.extend(measured.take(8).map(|it| it / usual));
            }
        }
    }
    match if ratios.is_empty() { 1.0 } else { median(&mut ratios) } {
        size @ 0.25..2.0 => Ok(size),
        size => Err(format!(
            "the markers would be those of a person {:.3} m tall. Check the unit and the mapping",
            1.75 * size
        )),
    }
}
