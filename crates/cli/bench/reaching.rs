//! The benchmark of whole-body IK.

use std::hint::black_box;

use anyhow::{Context, Result};
use glam::Vec3;
use inbetween_core::{
    Document, Poser, Scene,
    edit::{Edit, Joint},
    ik::{Chain, Goal, Posture, Rig},
};
use serde_json::json;

use super::{Outcome, clock::Cost};

/// Sixty joints: a spine of eight, and limbs with toes, and with fingers of three joints and a palm.
pub(super) fn humanoid() -> Result<Document> {
    let mut joints = Vec::<Joint>::new();
    let mut chain = |mut parent: Option<usize>, bones: &[[f32; 3]]| {
        for &translation in bones {
            joints.push(Joint {
                name: format!("Joint {}", joints.len()),
                parent,
                translation,
                ..Joint::default()
            });
            parent = Some(joints.len() - 1);
        }
        parent
    };
    let hips = chain(None, &[[0.0, 0.95, 0.0]]);
    let chest = chain(hips, &[[0.0, 0.1, 0.0]; 4]);
    chain(chest, &[[0.0, 0.08, 0.0]; 3]);
    for x in [1.0, -1.0] {
        chain(
            hips,
            &[
                [0.1 * x, -0.05, 0.0],
                [0.0, -0.41, 0.02],
                [0.0, -0.41, -0.02],
                [0.0, -0.06, 0.12],
                [0.0, 0.0, 0.06],
            ],
        );
        let hand = chain(
            chest,
            &[
                [0.04 * x, 0.08, 0.0],
                [0.14 * x, 0.0, 0.0],
                [0.2 * x, -0.2, -0.02],
                [0.18 * x, -0.18, 0.05],
            ],
        );
        for finger in 0..5 {
            let bones = [[0.04 * x, -0.04, 0.02 * finger as f32 - 0.04]]
                .into_iter()
                .chain([[0.02 * x, -0.02, 0.0]; 3]);
            chain(hand, &Vec::from_iter(bones.take(if finger < 2 { 4 } else { 3 })));
        }
    }
    let mut document = Document { scenes: vec![Scene::default()], ..Document::default() };
    document.apply(
        &[Edit::AddSkeleton { name: "Humanoid".into(), joints, scene: None }],
        &mut Default::default(),
    )?;
    Ok(document)
}

/// One hand is pulled from the rest pose to random points within an arm's length, some of them out of
/// reach, while every other limb is pinned.
pub(super) fn run(document: &Document, solves: Option<u32>) -> Result<Outcome> {
    let (rig, solves) = (Rig::new(document), solves.unwrap_or(2000));
    let limbs = rig.skeletons().map(|top| rig.limbs(top)).max_by_key(Vec::len).unwrap_or_default();
    let (arm, hand) =
        *limbs.iter().rev().max_by_key(|it| !rig.is_foot(it.1)).context("it has no limb")?;
    let pins = Vec::from_iter(limbs.iter().map(|it| it.1).filter(|&it| it != hand));
    let (reacher, mut rest) =
        (rig.reacher(hand, Chain::Body, &pins), Poser::new(document).pose().clone());
    let length = arm.length(&Posture::of(&document.nodes, &mut rest));
    let (mut random, mut misses, mut slip) = (fastrand::Rng::with_seed(0), Vec::new(), 0f32);
    let mut pose = rest.clone();
    let cost = Cost::of(|| {
        for _ in 0..solves {
            let offset =
                Vec3::from([(); 3].map(|()| 2.0 * random.f32() - 1.0)).clamp_length_max(1.0);
            let goal = Goal {
                position: rig.position(arm.root) + length * (offset + 0.3 * rig.forward()),
                ..Goal::default()
            };
            pose.locals.clone_from(&rest.locals);
            pose.worlds.clone_from(&rest.worlds);
            let mut posture = Posture::of(&document.nodes, &mut pose);
            reacher.reach(&mut posture, black_box(goal), |_| 1.0);
            misses.push(posture.position(hand).distance(goal.position));
            slip = pins
                .iter()
                .map(|&pin| posture.position(pin).distance(rig.position(pin)))
                .fold(slip, f32::max);
        }
        anyhow::Ok(())
    })?;
    misses.sort_by(f32::total_cmp);
    let joints = document.joint_mask().into_iter().filter(|&is_joint| is_joint).count();
    let details = json!({"joints": joints, "pins": pins.len(), "median_miss_mm": 1000.0 * misses[misses.len() / 2], "worst_slip_mm": 1000.0 * slip});
    Ok((cost, Some(solves), details))
}
