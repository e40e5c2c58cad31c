use inbetween_core::{Deformer, Moment, Part, Playing, Skinning};
use inbetween_motion::{Humanoid, Retarget};

use super::*;

const DWARF: Figure = Figure {
    thigh: 0.3,
    shin: 0.2,
    hip_width: 0.3,
    trunk: 0.6,
    spine_joints: 1,
    upper_arm: 0.2,
    forearm: 0.3,
    droop: 0.8,
    has_mesh: true,
};
const GIANT: Figure =
    Figure { thigh: 0.6, shin: 0.8, spine_joints: 6, droop: 1.4, ..Figure::ADULT };

fn performed(
    motion: &Document,
    clip: usize,
    rig: &Document,
    change: fn(&mut Retarget),
) -> Document {
    let (actor, body) = (&Humanoid::find(motion).unwrap(), &Humanoid::find(rig).unwrap());
    let mut job =
        Retarget { motion, actor, clip, rig, body, name: "New", spread: 0.0, pins_feet: true };
    change(&mut job);
    edited(rig, &job.run(&Progress::default()).unwrap().0)
}

fn retargeted(motion: &Document, clip: usize, rig: &Document) -> Document {
    performed(motion, clip, rig, |_| {})
}

/// Where the skin is on every seventh frame of the last clip.
fn skins(document: &Document) -> Vec<Vec<Vec3>> {
    let (clip, mut poser) = (document.clips.len() - 1, Poser::new(document));
    let parts = Part::of_scene(document, 0);
    let frames = (0..(document.clips[clip].duration() * 30.0) as u32).step_by(7);
    let skin = |frame: u32| {
        let pose = poser.seek(document, &Moment::new(Playing::Clip(clip), f64::from(frame) / 30.0));
        parts
            .iter()
            .flat_map(|it| Deformer::new(document, pose, it, Skinning::Linear).positions())
            .collect()
    };
    frames.map(skin).collect()
}

/// The furthest that any point of the skin is from where it is in another document.
fn apart(a: &Document, b: &Document) -> f32 {
    let (a, b) = (skins(a).concat(), skins(b).concat());
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| a.distance(b)).fold(0.0, f32::max)
}

/// The figure's takes are made for each rest pose, so they say what the answer is. Comparing skins
/// catches a twist about a bone too.
#[test]
fn rest_poses_and_joint_axes_make_no_difference() {
    for (seed, (from, to)) in
        [(0.0, 0.0), (0.0, 0.8), (1.4, 0.0), (0.7, 1.3)].into_iter().enumerate()
    {
        let motion = disguised(&built(Figure { droop: from, ..BARE }), WALK, seed as u64);
        let truth =
            disguised(&built(Figure { droop: to, ..Figure::ADULT }), WALK, 10 + seed as u64);
        let rig = Document { clips: Vec::new(), ..truth.clone() };
        let miss = apart(&performed(&motion, 0, &rig, |job| job.pins_feet = false), &truth);
        assert!(miss < 0.005, "from {from} to {to}: {miss} m");
    }
}

#[test]
fn other_builds_move_alike_and_keep_their_feet_on_the_floor() {
    let motion = built(BARE);
    for (clip, figure) in [(WALK, DWARF), (WALK, GIANT), (JOG, DWARF), (JOG, GIANT)] {
        let (rig, seen) =
            (retargeted(&motion, clip, &built(figure)), Take::of(&motion, clip).unwrap());
        let (take, leg) = (last_take(&rig), figure.thigh + figure.shin);
        let both = |name: &str| [&motion, &rig].map(|document| node(document, name));
        for ([from, to], most) in [
            (["Thigh.L", "Shin.L"], 9.0),
            (["Shin.R", "Foot.R"], 9.0),
            (["Upper arm.L", "Forearm.L"], 0.1),
            (["Forearm.R", "Hand.R"], 0.1),
        ] {
            let [from, to] = [from, to].map(both);
            let angle = bone_angle((&seen, [from[0], to[0]]), (&take, [from[1], to[1]]));
            assert!(angle < most, "{figure:?}, clip {clip}: {angle}°");
        }
        for [seen_joint, joint] in ["Foot.L", "Toe.L", "Foot.R", "Toe.R"].map(both) {
            let slide = speed(&take, joint, &still(&seen, seen_joint)) / leg;
            assert!(
                slide < allowed_slide(&rig, joint),
                "{figure:?}, clip {clip}: joint {joint} slides {slide} legs a second"
            );
        }
        let [seen_knee, knee] = both("Shin.L");
        let pop = (jolt(&take, knee) / leg) / (jolt(&seen, seen_knee) / (BARE.thigh + BARE.shin));
        assert!(pop < 1.6, "{figure:?}, clip {clip}: the knee jolts {pop} times as hard");
        for skin in skins(&rig) {
            let lowest = skin.iter().map(|point| point.y).fold(f32::MAX, f32::min);
            assert!(
                lowest > -0.015 && (clip == JOG || lowest < 0.005),
                "{figure:?}, clip {clip}: {lowest} m"
            );
        }
    }
}

#[test]
fn a_capture_whose_rest_pose_is_a_heap_is_read_by_its_motion() {
    let figure = built(BARE);
    let (mut heap, mut random) = (figure.clone(), fastrand::Rng::with_seed(3));
    for name in
        ["Hips", "Spine 1", "Spine 2", "Neck", "Thigh.L", "Thigh.R", "Foot.L", "Upper arm.R"]
    {
        heap.nodes[node(&figure, name)].rest.rotation = any_turn(&mut random);
    }
    let heap = performing(&heap, &Take::of(&figure, WALK).unwrap());
    let rig = built(Figure::ADULT);
    let miss = apart(&retargeted(&heap, 0, &rig), &retargeted(&figure, WALK, &rig));
    assert!(miss < 0.02, "{miss} m");
}

#[test]
fn feet_and_arms_that_do_not_hang_from_the_body_go_with_it() {
    let (motion, plain) = (built(BARE), built(DWARF));
    let mut rig = plain.clone();
    let (root, rest) =
        (add_joint(&mut rig, "Root", at(Vec3::ZERO)), Poser::new(&plain).pose().worlds.clone());
    for side in ["L", "R"] {
        let [shin, foot, clavicle] =
            ["Shin", "Foot", "Clavicle"].map(|it| node(&plain, &format!("{it}.{side}")));
        let tip = add_joint(&mut rig, "Tip", at(rest[foot].translation.into()));
        hang(&mut rig, tip, shin);
        hang(&mut rig, foot, root);
        hang(&mut rig, clavicle, 0);
    }
    hang(&mut rig, 0, root);
    let miss = apart(&retargeted(&motion, WALK, &rig), &retargeted(&motion, WALK, &plain));
    assert!(miss < 1e-3, "{miss} m");
}

#[test]
fn skin_that_follows_a_root_joint_is_not_left_behind() {
    let mut rig = built(Figure::ADULT);
    let root = add_joint(&mut rig, "Root", at(Vec3::ZERO));
    hang(&mut rig, 0, root);
    let clavicle = node(&rig, "Clavicle.L");
    rig.skins[0].joints[clavicle] = root;
    rig.skins[0].inverse_binds[clavicle] = Affine3A::IDENTITY;
    let take = last_take(&retargeted(&built(BARE), WALK, &rig));
    for frame in 0..take.frames() {
        assert!(take.position(frame, root).distance(take.position(frame, 0).with_y(0.0)) < 0.05);
    }
}

#[test]
fn a_leg_with_no_knee_still_plants_its_foot() {
    let (motion, rig) = (built(BARE), built(Figure::ADULT));
    let mut map = Humanoid::guess(&rig);
    map.retain(|role, _| {
        !["knee", "ankle", "toe", "elbow", "wrist"].iter().any(|it| role.to_string().ends_with(it))
    });
    let (actor, body) = (&Humanoid::find(&motion).unwrap(), &Humanoid::new(&rig, &map).unwrap());
    let job = Retarget {
        motion: &motion,
        actor,
        clip: WALK,
        rig: &rig,
        body,
        name: "New",
        spread: 0.0,
        pins_feet: true,
    };
    let take = last_take(&edited(&rig, &job.run(&Progress::default()).unwrap().0));
    let stance = still(&Take::of(&motion, WALK).unwrap(), node(&motion, "Foot.L"));
    let end = |frame: usize| body.legs[0].points(take.worlds(frame))[2];
    let slide =
        stance.iter().map(|&it| (end(it + 1) - end(it)).with_y(0.0).length()).fold(0.0, f32::max);
    assert!(body.legs[0].limb.is_none() && slide < 1e-3, "{slide} m a frame");
}

#[test]
fn a_cycle_is_still_a_cycle_once_retargeted_and_cleaned() {
    let rig = retargeted(&built(BARE), JOG, &Document { clips: Vec::new(), ..built(DWARF) });
    let edits = inbetween_motion::Cleaning::default().run(&rig, 0, None, &Progress::default());
    for take in [last_take(&rig), last_take(&edited(&rig, &edits.unwrap().0))] {
        let mut ends = take.worlds(0).iter().zip(take.worlds(take.frames() - 1));
        assert!(ends.all(|(first, last)| first.abs_diff_eq(*last, 1e-3)));
    }
}

#[test]
fn the_floor_is_the_lowest_level_that_the_actor_walks_on() {
    let figure = built(BARE);
    let raised = altered(&figure, WALK, |frame, locals| {
        locals[0].translation.y += 2.0 + 0.4 * (frame as f32 / 30.0 - 2.0).clamp(0.0, 1.0)
    });
    let rig = retargeted(&raised, 0, &built(Figure::ADULT));
    let ankle = path(&last_take(&rig), node(&rig, "Foot.L"));
    assert!(
        (ankle[5].y - 0.08).abs() < 0.005 && (ankle[203].y - 0.48).abs() < 0.005,
        "{} {}",
        ankle[5],
        ankle[203]
    );
}

#[test]
fn spread_arms_hang_further_out() {
    let (motion, rig) = (built(BARE), built(DWARF));
    let width = |rig: Document| {
        let take = last_take(&rig);
        take.position(8, node(&rig, "Forearm.L"))
            .distance(take.position(8, node(&rig, "Forearm.R")))
    };
    let gain = width(performed(&motion, WALK, &rig, |job| job.spread = 0.3))
        - width(retargeted(&motion, WALK, &rig));
    assert!((gain - 2.0 * DWARF.upper_arm * 0.3).abs() < 0.015, "{gain} m");
}

#[test]
fn a_single_pose_is_a_motion_and_a_cancelled_job_stops() {
    let (figure, rig) = (built(BARE), built(DWARF));
    let motion = edited(&figure, &[Edit::NewClip { name: None, rate: None }]);
    let take = last_take(&retargeted(&motion, 3, &rig));
    assert!(take.frames() == 1 && (take.position(0, node(&rig, "Foot.L")).y - 0.08).abs() < 1e-3);

    let (actor, body, progress) =
        (&Humanoid::find(&motion).unwrap(), &Humanoid::find(&rig).unwrap(), Progress::default());
    progress.cancel();
    let job = Retarget {
        motion: &motion,
        actor,
        clip: WALK,
        rig: &rig,
        body,
        name: "",
        spread: 0.0,
        pins_feet: true,
    };
    assert!(job.run(&progress).unwrap_err().contains("cancelled"));
}
