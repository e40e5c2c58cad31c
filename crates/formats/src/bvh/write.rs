//! Writing any rig as BVH, in centimetres.
//!
//! BVH has no rest rotations, so each joint is given the world's axes in the rest pose: its
//! rotation is how it has turned since, and its offset is its bone as it lies in the world.

use std::collections::HashMap;

use glam::{Quat, Vec3};
use inbetween_core::{Pose, Poser, RotationOrder, Transform};

use crate::{Export, capture::put};

const CENTIMETRES: f32 = 100.0;
/// The channels Zrotation Xrotation Yrotation.
const ORDER: RotationOrder = RotationOrder::Yxz;
/// A joint that keeps within this many centimetres of its offset needs no position channels.
const SLACK: f32 = 0.005;

#[derive(Default)]
struct Joint {
    name: String,
    parent: Option<usize>,
    children: Vec<usize>,
    offset: Vec3,
    /// For each frame.
    places: Vec<Vec3>,
    turns: Vec<Quat>,
}

impl Joint {
    fn travels(&self) -> bool {
        self.parent.is_none() || self.places.iter().any(|it| it.distance(self.offset) > SLACK)
    }
}

/// In the order of the scene, with a root over them all at the end if they have several.
fn sample(export: &Export) -> Result<Vec<Joint>, String> {
    let (document, nodes) = (export.document, export.joints());
    if nodes.is_empty() {
        return Err(
            "the scene has no skeleton. Markers can be written as .trc, or solved to get one"
                .into(),
        );
    }
    let places: HashMap<_, _> =
        nodes.iter().enumerate().map(|(place, &node)| (node, place)).collect();
    let in_world =
        |pose: &Pose| Vec::from_iter(nodes.iter().map(|&it| Transform::nearest(pose.worlds[it])));
    let rest = in_world(Poser::new(document).pose());
    let mut joints = Vec::<Joint>::new();
    for (index, (&node, name)) in nodes.iter().zip(export.names(&nodes)).enumerate() {
        let parent = document.ancestry(node).skip(1).find_map(|it| places.get(&it).copied());
        let start = parent.map_or(Vec3::ZERO, |parent| rest[parent].translation);
        parent.inspect(|&parent| joints[parent].children.push(index));
        let offset = (rest[index].translation - start) * CENTIMETRES;
        joints.push(Joint { name, parent, offset, ..Joint::default() });
    }
    export.play(&nodes, |pose| {
        let now = in_world(pose);
        let turned = |joint: usize| now[joint].rotation * rest[joint].rotation.conjugate();
        for (index, joint) in joints.iter_mut().enumerate() {
            let (start, back) = joint.parent.map_or((Vec3::ZERO, Quat::IDENTITY), |parent| {
                (now[parent].translation, turned(parent).conjugate())
            });
            joint.places.push(back * (now[index].translation - start) * CENTIMETRES);
            joint.turns.push(back * turned(index));
        }
    })?;
    // Few programs read a second ROOT.
    let (roots, last) =
        (Vec::from_iter((0..joints.len()).filter(|&it| joints[it].parent.is_none())), joints.len());
    if roots.len() > 1 {
        roots.iter().for_each(|&root| joints[root].parent = Some(last));
        let mut name = String::from("World");
        while joints.iter().any(|joint| joint.name == name) {
            name.push('_');
        }
        let (places, turns) =
            (vec![Vec3::ZERO; export.frames()], vec![Quat::IDENTITY; export.frames()]);
        joints.push(Joint { name, children: roots, places, turns, ..Joint::default() });
    }
    Ok(joints)
}

/// The end site of a joint: one that was read as such, or else a short one if it has no child.
fn end_of(joints: &[Joint], joint: &Joint) -> Option<Vec3> {
    match joint.children[..] {
        [] => Some(0.25 * joint.parent.map_or(Vec3::Y * 10.0, |_| joint.offset)),
        [only] => {
            let end = &joints[only];
            let is_end =
                end.children.is_empty() && end.name.strip_suffix("_end") == Some(&joint.name);
            let is_still = || end.turns.iter().all(|turn| turn.xyz().length() < 1e-5);
            (is_end && !end.travels() && is_still()).then_some(end.offset)
        }
        _ => None,
    }
}

/// The text, and what it holds.
pub(crate) fn write(export: &Export) -> Result<(String, String), String> {
    let joints = sample(export)?;
    let root = joints.iter().rposition(|joint| joint.parent.is_none()).unwrap_or(0);
    let (mut text, mut columns, mut pending) =
        (String::from("HIERARCHY"), Vec::new(), vec![(Some(root), 0)]);
    let offset = |text: &mut String, line: &str, offset: Vec3| {
        *text += &format!("{line}\tOFFSET");
        offset.to_array().into_iter().for_each(|it| put(text, ' ', it));
    };
    while let Some((joint, depth)) = pending.pop() {
        let line = format!("\n{}", "\t".repeat(depth.min(64)));
        let Some(joint) = joint.map(|it| &joints[it]) else {
            text += &format!("{line}}}");
            continue;
        };
        let (travels, keyword) = (joint.travels(), if depth == 0 { "ROOT" } else { "JOINT" });
        text += &format!("{line}{keyword} {}{line}{{", joint.name);
        // Some programs add the root's offset to its position, and others do not.
        offset(&mut text, &line, if depth == 0 { Vec3::ZERO } else { joint.offset });
        let count = if travels { "6 Xposition Yposition Zposition" } else { "3" };
        text += &format!("{line}\tCHANNELS {count} Zrotation Xrotation Yrotation");
        columns.push((
            travels.then_some(&joint.places),
            ORDER.continuous(joint.turns.iter().copied(), Vec3::ZERO),
        ));
        pending.push((None, depth));
        if let Some(end) = end_of(&joints, joint) {
            text += &format!("{line}\tEnd Site{line}\t{{");
            offset(&mut text, &format!("{line}\t"), end);
            pending.push((None, depth + 1));
        } else {
            pending.extend(joint.children.iter().rev().map(|&child| (Some(child), depth + 1)));
        }
    }
    text += &format!(
        "\nMOTION\nFrames: {}\nFrame Time: {:.12}",
        export.frames(),
        export.rate.0.recip()
    );
    for frame in 0..export.frames() {
        let mut separator = '\n';
        for (places, angles) in &mut columns {
            let Vec3 { x, y, z } = angles.next().unwrap_or_default().map(f32::to_degrees);
            for number in places.iter().flat_map(|it| it[frame].to_array()).chain([z, x, y]) {
                put(&mut text, std::mem::replace(&mut separator, ' '), number);
            }
        }
    }
    Ok((text + "\n", format!("{} joints in centimetres", columns.len())))
}
