//! Making a clip loop, and taking its travel out.

use glam::{Affine3A, Quat, Vec3};

use super::{Addition, Draft, Outcome, Ref, Sampled, within};
use crate::{
    Document, FrameRate, Moment, Motion, NodeId, Playing, Poser, Property, Transform,
    ik::{Rig, rotation_vector},
    layered::Reader,
    mix::{Ground, Traveller},
};

const TOO_LONG: &str = "the clip is too long. Trim it first";
const ROOT: &str = "Root Motion";
/// A cycle that is searched for lasts between these many seconds.
const CYCLE: [f64; 2] = [0.4, 4.0];
/// A clip that turns by less than this many radians was meant to go straight.
const STRAIGHT: f64 = 0.35;

/// The first and last time of the part of a clip whose ends are most alike, for how much happens between them.
fn best_cycle(document: &Document, clip: usize, times: &[f32]) -> Outcome<[f32; 2]> {
    const MOST_PAIRS: usize = 1_000_000;
    let (owner, rig) = (&document.clips[clip], Rig::new(document));
    let root = Traveller::of(document, &rig, owner).map(|it| it.root);
    let moved = owner.properties(document).into_iter().filter_map(Property::placed_node);
    let points = moved.flat_map(|node| document.nodes[node].children.iter().copied().chain([node]));
    let points = Vec::from_iter(std::collections::BTreeSet::from_iter(points));
    let mut poser = Poser::new(document);
    let pose = |&time: &f32| {
        let worlds = &poser.seek(document, &Moment::new(Playing::Clip(clip), time.into())).worlds;
        let inward = root.map_or(Affine3A::IDENTITY, |it| {
            Ground::under(worlds[it], rig.rotation(it)).inverse().matrix()
        });
        let some = points.iter().step_by(points.len().div_ceil(40).max(1));
        Vec::from_iter(some.map(|&node| inward.transform_point3a(worlds[node].translation)))
    };
    let (poses, rate) = (Vec::from_iter(times.iter().map(pose)), FrameRate::of(owner).0);
    let apart = |a: usize, b: usize| {
        poses[a].iter().zip(&poses[b]).map(|(a, b)| a.distance_squared(*b)).sum::<f32>()
    };
    let [least, most] = CYCLE.map(|seconds| ((seconds * rate) as usize).max(2));
    // Poses a little later are compared too, so that the ends agree in how they move.
    let later = ((0.05 * rate) as usize).max(1);
    let last = poses.len().saturating_sub(later);
    let usual =
        (0..last).map(|frame| apart(frame, (frame + least / 2) % last)).sum::<f32>() / last as f32;
    let pairs = (0..last).step_by((last * most.min(last)).div_ceil(MOST_PAIRS).max(1));
    let pairs =
        pairs.flat_map(|from| (from + least..last.min(from + most)).map(move |to| (from, to)));
    let cost = |(from, to): (usize, usize)| {
        let seam = apart(from, to) + apart(from + later, to + later) + 0.003 * usual;
        (seam / apart(from, from.midpoint(to)), [times[from], times[to]])
    };
    let best =
        pairs.map(cost).filter(|(cost, _)| cost.is_finite()).min_by(|a, b| a.0.total_cmp(&b.0));
    best.map(|(_, range)| range)
        .ok_or("the clip is too short or too still to find a cycle in".into())
}

/// Makes the last of some evenly spaced values the same as the first, by spreading the difference
/// over them all, and makes their slopes meet, within `reach` values of each end.
fn close(values: &mut [f32], property: Property, width: usize, reach: f32) {
    let is_rotation = matches!(property, Property::Rotation(_));
    let last = values.len() / width - 1;
    let change = |from: usize, to: usize| -> Vec<f32> {
        let [from, to] = [from, to].map(|key| &values[key * width..][..width]);
        if is_rotation {
            return rotation_vector(Quat::from_slice(to) * Quat::from_slice(from).conjugate())
                .to_array()
                .into();
        }
        to.iter().zip(from).map(|(to, from)| to - from).collect()
    };
    let (gap, leaving, arriving) = (change(last, 0), change(0, 1), change(last - 1, last));
    let reach = reach.min(0.5 * last as f32).max(1.0);
    let bump = |keys: usize| keys as f32 * (1.0 - keys as f32 / reach).max(0.0).powi(2);
    for (key, value) in values.chunks_mut(width).enumerate() {
        let (share, bent) = (key as f32 / last as f32, 0.5 * (bump(key) + bump(last - key)));
        let mend = (0..gap.len())
            .map(|number| share * gap[number] + bent * (arriving[number] - leaving[number]));
        if is_rotation {
            let turn = Quat::from_scaled_axis(Vec3::from_slice(&Vec::from_iter(mend)));
            (turn * Quat::from_slice(value)).write_to_slice(value);
        } else {
            value.iter_mut().zip(mend).for_each(|(number, mend)| *number += mend);
        }
    }
}

/// A node's own transform at each of some times, and its parent's place in the world.
fn course(
    document: &Document,
    clip: usize,
    node: NodeId,
    times: &[f32],
) -> Vec<(Transform, Affine3A)> {
    let chain = Motion::chain(document, &document.clips[clip], node);
    times
        .iter()
        .map(|&time| (chain[0].at(time.into()), Motion::world(&chain[1..], time.into())))
        .collect()
}

/// The translations and the rotations of a course, once it has been carried.
fn carried(
    node: NodeId,
    course: &[(Transform, Affine3A)],
    by: impl Fn(usize) -> Ground,
) -> [Sampled; 2] {
    let locals = Vec::from_iter(
        course.iter().enumerate().map(|(key, &(local, parent))| by(key).carry(local, parent)),
    );
    [
        Sampled {
            address: Property::Translation(node).into(),
            values: locals.iter().flat_map(|it| it.translation.to_array()).collect(),
        },
        Sampled {
            address: Property::Rotation(node).into(),
            values: locals.iter().flat_map(|it| it.rotation.to_array()).collect(),
        },
    ]
}

impl Draft<'_> {
    /// Evenly spaced, about a frame apart, from a clip's start to its end.
    fn even_times(&self, clip: usize) -> Outcome<Vec<f32>> {
        let (document, owner) = (&*self.document, &self.document.clips[clip]);
        let frames =
            Reader::new(document, clip, owner.properties(document)).frames(FrameRate::of(owner));
        let (steps, duration) = (frames.ok_or(TOO_LONG)?.len() - 1, owner.duration());
        if steps < 2 {
            return Err("the clip needs at least three frames".into());
        }
        Ok((0..=steps).map(|step| (duration * step as f64 / steps as f64) as f32).collect())
    }

    /// What travels in a clip, and where it is over the ground at some times.
    fn way(&self, clip: usize, times: &[f32], repeats: bool) -> Option<(Traveller, Vec<Ground>)> {
        let (document, owner, rig) =
            (&*self.document, &self.document.clips[clip], Rig::new(self.document));
        let traveller = Traveller::of(document, &rig, owner)?;
        let way = traveller.way(document, &rig, owner, [0.0, owner.duration() as f32], repeats);
        Some((traveller, times.iter().map(|&time| way.at(time.into())).collect()))
    }

    pub(super) fn make_loop(&mut self, clip: &Ref, search: bool, blend: Option<f32>) -> Outcome {
        let (index, blend) =
            (clip.clip(self.document)?, within("blend", blend.unwrap_or(0.25), [0.0, 1e3])?);
        self.bake_layers(clip, true)?;
        if search {
            self.trim_clip(clip, best_cycle(self.document, index, &self.even_times(index)?)?)?;
        }
        let (document, times) = (&*self.document, self.even_times(index)?);
        let (reach, last) = (blend / times[1], times.len() - 1);
        let (carriers, way) =
            self.way(index, &times, true).map(|(it, way)| (it.carriers, way)).unwrap_or_default();
        let is_carried = |it: &Property| matches!(it, Property::Translation(node) | Property::Rotation(node) if carriers.contains(node));
        let properties = document.clips[index].properties(document).into_iter();
        let mut reader = Reader::new(
            document,
            index,
            properties.filter(|it| !it.is_stepped() && !is_carried(it)),
        );
        let (rows, mut tracks) =
            (Vec::from_iter(times.iter().map(|&time| reader.row(time))), Vec::new());
        for (property, at) in reader.columns {
            let mut values = Vec::from_iter(rows.iter().flat_map(|row| &row[at.clone()]).copied());
            if values.chunks(at.len()).any(|value| property.differs(value, &values[..at.len()])) {
                close(&mut values, property, at.len(), reach);
                tracks.push(Sampled { address: property.into(), values });
            }
        }
        let turn = way.last().zip(way.first()).map(|(last, first)| last.heading - first.heading);
        let veer = turn.filter(|turn| turn.abs() < STRAIGHT).unwrap_or(0.0) / last as f64;
        let mut straight = Vec::from_iter(way.first().copied());
        for (key, pair) in way.windows(2).enumerate() {
            straight.push(
                straight[key]
                    * pair[0].inverse()
                    * pair[1]
                    * Ground { heading: -veer, ..Ground::default() },
            );
        }
        // The root loops on the spot, and is then sent on its way again.
        for node in carriers {
            let mut course = course(document, index, node, &times);
            let [mut places, mut turns] =
                carried(node, &course, |key| way[key].inverse()).map(|it| it.values);
            close(&mut places, Property::Translation(node), 3, reach);
            close(&mut turns, Property::Rotation(node), 4, reach);
            for ((local, _), (place, turn)) in
                course.iter_mut().zip(places.chunks(3).zip(turns.chunks(4)))
            {
                (local.translation, local.rotation) =
                    (Vec3::from_slice(place), Quat::from_slice(turn));
            }
            tracks.extend(carried(node, &course, |key| straight[key]));
        }
        self.step.selection = Some(Default::default());
        self.set_samples(clip, &times, &tracks)
    }

    /// With `onto`, the travel goes on that node, or on one that is made for it.
    pub(super) fn take_root_motion(&mut self, clip: &Ref, onto: Option<Option<&Ref>>) -> Outcome {
        let index = clip.clip(self.document)?;
        self.bake_layers(clip, true)?;
        let times = self.even_times(index)?;
        let (Traveller { root, carriers }, way) =
            self.way(index, &times, false).ok_or("nothing in the clip travels over the ground")?;
        let start = if onto.is_some() { Ground::default() } else { way[0] };
        let on_the_spot = |&node: &NodeId| {
            carried(node, &course(self.document, index, node, &times), |key| {
                start * way[key].inverse()
            })
        };
        let mut tracks = Vec::from_iter(carriers.iter().flat_map(on_the_spot));
        if let Some(onto) = onto {
            let node = onto.map_or_else(|| Ok(None), |node| node.node(self.document).map(Some))?;
            let node = node.map_or_else(|| self.root_above(root), Ok)?;
            let document = &*self.document;
            if let Some(&other) = carriers
                .iter()
                .find(|&&it| document.ancestry(it).skip(1).all(|above| above != node))
            {
                let [node, other] = [node, other].map(|it| document.node_label(it));
                return Err(format!(
                    "{node:?} cannot take the travel of {other:?}, since it is not above it"
                ));
            }
            tracks.extend(carried(node, &course(document, index, node, &times), |key| way[key]));
        }
        self.step.selection = Some(Default::default());
        self.set_samples(clip, &times, &tracks)
    }

    /// The node for root motion at the top of a node's tree, which is made if there is none.
    fn root_above(&mut self, node: NodeId) -> Outcome<NodeId> {
        let top = self.document.ancestry(node).last().unwrap_or(node);
        if self.document.nodes[top].name.starts_with(ROOT) {
            return if top == node {
                Err("its root motion has been extracted already".into())
            } else {
                Ok(top)
            };
        }
        let (scene, made) =
            (self.scenes_with(top).first().map(|&it| it.into()), self.document.nodes.len());
        self.add(Addition::Empty, Some(ROOT), None, Some([0.0; 3]), scene.as_ref())?;
        self.reparent(&top.into(), Some(&made.into())).map(|()| made)
    }
}
