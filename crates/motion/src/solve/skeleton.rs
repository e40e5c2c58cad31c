//! A solved body as nodes and keys.

use glam::{Quat, Vec3};
use inbetween_core::{
    Document, Property,
    edit::{Edit, Joint, Sampled},
};

use super::{
    anatomy::{COUNT, SEGMENTS, SIDES, lineage, segment},
    body::Body,
    follow::Movement,
};
use crate::markers::{FITTED, median};

/// A planted ankle is slower than this, in metres a second.
const PLANTED: f32 = 0.15;

pub(super) struct Skeleton {
    /// The joints, and then the fitted markers.
    nodes: Vec<Joint>,
    movement: Movement,
    rate: f64,
}

impl Skeleton {
    pub(super) fn new(body: &Body, labels: &[&str], movement: Movement, rate: f64) -> Self {
        let joints = SEGMENTS.iter().enumerate().map(|(segment, own)| Joint {
            name: own.name.clone(),
            parent: own.parent,
            translation: body.offset(segment).as_vec3().into(),
            ..Joint::default()
        });
        let markers = body.sites.iter().zip(labels).map(|(site, label)| Joint {
            name: format!("{label}{FITTED}"),
            parent: Some(site.landmark.segment),
            translation: site.offset.as_vec3().into(),
            rotation: None,
            marker: true,
        });
        let mut own = Self { nodes: joints.chain(markers).collect(), movement, rate };
        let heights = SIDES.map(|(side, _)| {
            let foot = segment(&format!("{side}Foot"));
            let usual = (body.size * SEGMENTS[foot].place.y) as f32;
            // The floor may not be at zero, or the performer may never stand on it.
            let ankle = own.level(foot).filter(|it| (0.5 * usual..2.0 * usual).contains(it));
            ankle.unwrap_or(usual) - lineage(foot).map(|it| body.offset(it).y as f32).sum::<f32>()
        });
        own.nodes[0].translation = [0.0, heights[0].midpoint(heights[1]), 0.0];
        own
    }

    fn world(&self, segment: usize, frame: usize) -> (Vec3, Quat) {
        let rotation = self.movement.rotations[segment][frame];
        let Some(parent) = SEGMENTS[segment].parent else {
            return (self.movement.positions[frame], rotation);
        };
        let (origin, above) = self.world(parent, frame);
        (origin + above * Vec3::from(self.nodes[segment].translation), above * rotation)
    }

    /// Turns a foot's axes, without moving anything, so that its rest pose is the one that it has
    /// when it is planted. Returns how high the ankle is then.
    fn level(&mut self, foot: usize) -> Option<f32> {
        let (frames, span) = (self.movement.positions.len(), (0.05 * self.rate).ceil() as usize);
        let planted = |frame: usize| {
            let [(before, _), (place, rotation)] =
                [frame - span, frame].map(|it| self.world(foot, it));
            let (speed, up) = (before.distance(place) / 0.05, rotation.conjugate() * Vec3::Y);
            (speed > 0.0 && speed < PLANTED && up.y > 0.9).then_some(up.extend(place.y))
        };
        let planted: Vec<_> =
            (span..frames).step_by(1 + frames / 1000).filter_map(planted).collect();
        planted.first()?;
        let [x, y, z, height] = [0, 1, 2, 3].map(|number| {
            median(&mut Vec::from_iter(planted.iter().map(|it| f64::from(it[number])))) as f32
        });
        let turn = Quat::from_rotation_arc(Vec3::new(x, y, z).normalize(), Vec3::Y);
        for node in &mut self.nodes {
            if node.parent.is_some_and(|it| lineage(it).any(|it| it == foot)) {
                node.translation = (turn * Vec3::from(node.translation)).into();
            }
        }
        for segment in (foot..COUNT).filter(|&it| lineage(it).any(|it| it == foot)) {
            let before = if segment == foot { Quat::IDENTITY } else { turn };
            for rotation in &mut self.movement.rotations[segment] {
                *rotation = before * *rotation * turn.conjugate();
            }
        }
        Some(height)
    }

    /// Adds it to a document and keys it in a clip, in place of one that an earlier solve of that
    /// clip left.
    pub(super) fn edits(self, document: &Document, clip: usize) -> Vec<Edit> {
        let (first, Movement { positions, rotations, .. }) = (document.nodes.len(), self.movement);
        let times = (0..positions.len()).map(|frame| (frame as f64 / self.rate) as f32).collect();
        let values = positions.iter().flat_map(Vec3::to_array).collect();
        let mut tracks = vec![Sampled { address: Property::Translation(first).into(), values }];
        for (segment, rotations) in rotations.iter().enumerate() {
            if rotations.iter().any(|it| it.xyz().length() > 1e-5) {
                let values = rotations.iter().flat_map(|it| it.to_array()).collect();
                tracks
                    .push(Sampled { address: Property::Rotation(first + segment).into(), values });
            }
        }
        let earlier = document.skins.iter().enumerate().filter_map(|(index, skin)| {
            let root = *skin.joints.first()?;
            let keys =
                |clip: usize| document.clips[clip].track(Property::Translation(root)).is_some();
            let is_ours = (0..document.clips.len()).filter(|&it| keys(it)).eq([clip]);
            let is_worn = document.nodes.iter().any(|it| it.skin == Some(index));
            let has_fitted = |&joint: &usize| {
                let mut children =
                    document.nodes[joint].children.iter().map(|&it| &document.nodes[it]);
                children.any(|it| it.marker && it.name.ends_with(FITTED))
            };
            (is_ours && !is_worn && skin.joints.iter().any(has_fitted))
                .then(|| Edit::Delete { nodes: vec![root.into()] })
        });
        let added = Edit::AddSkeleton { name: "Solved".into(), joints: self.nodes, scene: None };
        earlier.chain([added, Edit::SetSamples { clip: clip.into(), times, tracks }]).collect()
    }
}
