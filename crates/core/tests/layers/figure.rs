//! A figure to test on, and ways to look at it.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};
use inbetween_core::{Document, Moment, NodeId, Playing, Pose, Poser, Scene, edit::Edit};
use serde_json::{Value, json};

pub(crate) struct Figure(pub(crate) Document);

impl Figure {
    /// In a T pose with dead straight limbs. With a seed, its joints have random axes, and it hangs
    /// from a node that is scaled and turned.
    pub(crate) fn new(seed: Option<u64>) -> Self {
        let mut bones = vec![
            ("Hips".to_owned(), String::new(), Vec3::new(0.0, 0.95, 0.0)),
            ("Spine".into(), "Hips".into(), Vec3::new(0.0, 1.1, 0.0)),
            ("Chest".into(), "Spine".into(), Vec3::new(0.0, 1.3, 0.0)),
            ("Neck".into(), "Chest".into(), Vec3::new(0.0, 1.5, 0.0)),
            ("Head".into(), "Neck".into(), Vec3::new(0.0, 1.6, 0.0)),
        ];
        for (side, sign) in [("L", 1.0), ("R", -1.0)] {
            let leg = [
                ("Thigh", [0.1, 0.9, 0.0]),
                ("Knee", [0.1, 0.5, 0.0]),
                ("Foot", [0.1, 0.08, 0.0]),
                ("Toe", [0.1, 0.02, 0.14]),
            ];
            let arm = [
                ("Collar", [0.04, 1.45, 0.0]),
                ("Arm", [0.18, 1.45, 0.0]),
                ("Elbow", [0.46, 1.45, 0.0]),
                ("Hand", [0.72, 1.45, 0.0]),
                ("Finger", [0.82, 1.45, 0.0]),
            ];
            for (top, chain) in [("Hips", &leg[..]), ("Chest", &arm)] {
                let mut parent = top.to_owned();
                for (name, [x, y, z]) in chain {
                    let name = format!("{name}{side}");
                    bones.push((
                        name.clone(),
                        std::mem::replace(&mut parent, name),
                        Vec3::new(sign * x, *y, *z),
                    ));
                }
            }
        }
        let mut random = seed.map(fastrand::Rng::with_seed);
        let mut turn =
            || random.as_mut().map_or(Quat::IDENTITY, |it| Quat::from_scaled_axis(3.0 * point(it)));
        let (turns, above) = (Vec::from_iter(bones.iter().map(|_| turn())), turn());
        let unit = if seed.is_some() { 0.01 } else { 1.0 };
        let joints = Vec::from_iter(bones.iter().zip(&turns).map(|((name, parent, place), turn)| {
            let parent = bones.iter().position(|bone| bone.0 == *parent);
            let (origin, inward) = parent.map_or((Vec3::ZERO, above), |it| (bones[it].2, turns[it]));
            let (translation, rotation) = (inward.conjugate() * (*place - origin) / unit, inward.conjugate() * *turn);
            json!({"name": name, "parent": parent, "translation": translation.to_array(), "rotation": rotation.to_array()})
        }));
        let mut figure = Self(Document { scenes: vec![Scene::default()], ..Document::default() });
        figure.edit(json!({"op": "add-skeleton", "name": "Body", "joints": joints}));
        figure
            .edit(json!({"op": "add", "kind": "empty", "name": "Armature", "position": [0, 0, 0]}));
        figure.edit(json!({"op": "reparent", "node": "Hips", "parent": "Armature"}));
        figure.edit(json!({"op": "set-value", "node": "Armature", "property": "scale", "value": [unit, unit, unit]}));
        figure.edit(json!({"op": "set-value", "node": "Armature", "property": "rotation", "value": above.to_array()}));
        figure
    }

    pub(crate) fn attempt(&mut self, edit: Value) -> Result<(), String> {
        let edit: Edit = serde_json::from_value(edit).unwrap();
        let before = self.0.clone();
        let mut applied = self.0.apply(&[edit], &mut Default::default()).map_err(|it| it.cause)?;
        let after = self.0.clone();
        applied.toggle(&mut self.0, &mut Default::default());
        assert!(self.0 == before, "undoing it leaves a trace");
        self.0 = after;
        Ok(())
    }

    pub(crate) fn edit(&mut self, edit: Value) {
        self.attempt(edit).unwrap();
    }

    pub(crate) fn node(&self, name: &str) -> NodeId {
        self.0.nodes.iter().position(|node| node.name == name).unwrap()
    }

    pub(crate) fn rest(&self) -> Pose {
        Poser::new(&self.0).pose().clone()
    }

    pub(crate) fn poses(&self, clip: &str, times: impl IntoIterator<Item = f32>) -> Vec<Pose> {
        let clip = Playing::Clip(self.0.clips.iter().position(|it| it.name == clip).unwrap());
        let mut poser = Poser::new(&self.0);
        times
            .into_iter()
            .map(|time| poser.seek(&self.0, &Moment::new(clip, time.into())).clone())
            .collect()
    }

    pub(crate) fn track(
        &self,
        clip: &str,
        node: &str,
        times: impl IntoIterator<Item = f32>,
    ) -> Vec<Vec3> {
        self.poses(clip, times)
            .iter()
            .map(|pose| pose.worlds[self.node(node)].translation.into())
            .collect()
    }

    pub(crate) fn at(&self, clip: &str, node: &str, time: f32) -> Vec3 {
        self.track(clip, node, [time])[0]
    }

    /// A clip at 60 frames a second. `pose` gives turns about the world's axes, and a move of the hips.
    pub(crate) fn clip(
        &mut self,
        name: &str,
        seconds: f32,
        pose: impl Fn(f32) -> (Vec<(&'static str, Quat)>, Vec3),
    ) {
        let (times, rest) = (times(0.0, seconds, 60.0), self.rest());
        let inward = |node: NodeId| rest.worlds[self.0.nodes[node].parent.unwrap()].inverse();
        let mut tracks = Vec::from_iter(pose(0.0).0.iter().enumerate().map(|(place, (name, _))| {
            let node = self.node(name);
            let frame = inward(node).to_scale_rotation_translation().1;
            let own = |&time: &f32| (frame * pose(time).0[place].1 * frame.conjugate() * rest.locals[node].rotation).to_array();
            json!({"node": node, "property": "rotation", "values": Vec::from_iter(times.iter().flat_map(own))})
        }));
        let hips = self.node("Hips");
        if times.iter().any(|&time| pose(time).1 != Vec3::ZERO) {
            let own = |&time: &f32| {
                (rest.locals[hips].translation + inward(hips).transform_vector3(pose(time).1))
                    .to_array()
            };
            tracks.push(json!({"node": hips, "property": "translation", "values": Vec::from_iter(times.iter().flat_map(own))}));
        }
        self.edit(json!({"op": "new-clip", "name": name}));
        self.edit(json!({"op": "set-samples", "clip": name, "times": times, "tracks": tracks}));
    }

    /// Strides of some `period`, from some `phase`, at a `speed` along a `heading`.
    pub(crate) fn walk(
        &mut self,
        name: &str,
        seconds: f32,
        [period, phase, speed, heading]: [f32; 4],
    ) {
        self.clip(name, seconds, |time| {
            let (angle, facing) = (TAU * (time / period + phase), Quat::from_rotation_y(heading));
            let knee = Quat::from_rotation_x(0.3);
            let turns = vec![
                ("Hips", facing * Quat::from_rotation_y(0.1 * angle.sin())),
                ("ThighL", Quat::from_rotation_x(-0.4 * angle.sin() - 0.15)),
                ("ThighR", Quat::from_rotation_x(0.4 * angle.sin() - 0.15)),
                ("KneeL", knee),
                ("KneeR", knee),
                ("ArmL", Quat::from_rotation_x(0.3 * angle.sin()) * Quat::from_rotation_z(-1.3)),
            ];
            (
                turns,
                facing
                    * Vec3::new(
                        0.02 * angle.sin(),
                        0.02 * (2.0 * angle).cos() - 0.05,
                        speed * time,
                    ),
            )
        });
    }
}

/// Within a cube of side two.
pub(crate) fn point(random: &mut fastrand::Rng) -> Vec3 {
    Vec3::from([(); 3].map(|()| 2.0 * random.f32() - 1.0))
}

pub(crate) fn times(from: f32, to: f32, rate: f32) -> Vec<f32> {
    (0..=((to - from) * rate).round() as u32).map(|step| from + step as f32 / rate).collect()
}

/// The largest second difference.
pub(crate) fn jolt(track: &[Vec3]) -> f32 {
    track.windows(3).map(|it| (it[0] + it[2] - 2.0 * it[1]).length()).fold(0.0, f32::max)
}

/// The furthest that any node is from itself in two lists of poses.
pub(crate) fn apart(a: &[Pose], b: &[Pose]) -> f32 {
    let pairs = a.iter().zip(b).flat_map(|(a, b)| a.worlds.iter().zip(&b.worlds));
    pairs.map(|(a, b)| a.translation.distance(b.translation)).fold(0.0, f32::max)
}
