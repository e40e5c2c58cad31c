use inbetween_assets::{DEMO, Example};
use inbetween_motion::{Humanoid, Paired, Role};

use super::*;

const OURS: [&str; 8] =
    ["Thigh", "Shin", "Foot", "Toe", "Clavicle", "Upper arm", "Forearm", "Hand"];

/// The joints of the limbs, left and then right, in the order of `OURS`.
fn limbs(body: &Humanoid) -> Vec<Option<NodeId>> {
    let side = |side: usize| {
        let (leg, arm) = (&body.legs[side], body.arms[side].as_ref().unwrap());
        [
            Some(leg.hip),
            leg.knee,
            leg.ankle,
            leg.toe,
            arm.clavicle,
            Some(arm.shoulder),
            arm.elbow,
            arm.wrist,
        ]
    };
    [side(0), side(1)].concat()
}

fn true_limbs(figure: &Document) -> Vec<Option<NodeId>> {
    ["L", "R"]
        .iter()
        .flat_map(|side| OURS.map(|name| Some(node(figure, &format!("{name}.{side}")))))
        .collect()
}

#[test]
fn every_naming_scheme_gives_the_same_joints() {
    // "@" is the side as a word, and "#" and "%" as a capital and a small letter.
    let schemes = [
        "mixamorig:@UpLeg mixamorig:@Leg mixamorig:@Foot mixamorig:@ToeBase mixamorig:@Shoulder mixamorig:@Arm mixamorig:@ForeArm mixamorig:@Hand",
        "%femur %tibia %foot %toes %clavicle %humerus %radius %wrist",
        "J_Bip_#_UpperLeg J_Bip_#_LowerLeg J_Bip_#_Foot J_Bip_#_ToeBase J_Bip_#_Shoulder J_Bip_#_UpperArm J_Bip_#_LowerArm J_Bip_#_Hand",
        "thigh_% calf_% foot_% ball_% clavicle_% upperarm_% lowerarm_% hand_%",
        "DEF-thigh.# DEF-shin.# DEF-foot.# DEF-toe.# DEF-shoulder.# DEF-upper_arm.# DEF-forearm.# DEF-hand.#",
        "@Hip @Knee @Ankle @Toe @Collar @Shoulder @Elbow @Wrist",
        "%Thigh %Shin %Foot %Toe %Collar %Shldr %ForeArm %Hand",
        "@_leg @_knee @_ankle @_toe @_shoulder @_arm @_elbow @_wrist",
    ];
    let figure = built(BARE);
    let truth = true_limbs(&figure);
    for scheme in schemes {
        let mut renamed = figure.clone();
        for (joints, side) in truth.chunks(8).zip(["Left", "Right"]) {
            for (joint, name) in joints.iter().zip(scheme.split(' ')) {
                let name = name.replace('@', side).replace('#', &side[..1]);
                renamed.nodes[joint.unwrap()].name = name.replace('%', &side[..1].to_lowercase());
            }
        }
        assert_eq!(limbs(&Humanoid::find(&renamed).unwrap()), truth, "{scheme}");
    }
}

#[test]
fn structure_alone_is_enough_whatever_the_build_the_axes_and_the_heading() {
    for seed in 0..24 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut around = |usual: f32| usual * (0.7 + 0.6 * random.f32());
        let figure = built(Figure {
            thigh: around(0.44),
            shin: around(0.42),
            hip_width: around(0.2),
            trunk: around(0.5),
            upper_arm: around(0.29),
            forearm: around(0.26),
            droop: 0.35 * (seed % 5) as f32,
            spine_joints: 1 + seed as usize % 6,
            has_mesh: seed % 2 == 0,
        });
        let (mut other, heading) =
            (disguised(&figure, WALK, seed), Quat::from_rotation_y(seed as f32));
        other.nodes[0].rest.rotation = heading * other.nodes[0].rest.rotation;
        other.clips.truncate(usize::from(seed % 3 == 0));
        let body = Humanoid::find(&other).unwrap();
        assert_eq!(limbs(&body), true_limbs(&figure), "seed {seed}");
        assert_eq!((body.hips, body.spine.len()), (0, 1 + seed as usize % 6), "seed {seed}");
        assert!(body.forward.abs_diff_eq(heading * Vec3::Z, 1e-4), "seed {seed}");
    }
}

#[test]
fn twist_bones_controls_and_a_scaled_armature_are_seen_through() {
    for (figure, is_named) in [(Figure::ADULT, false), (BARE, true), (BARE, false)] {
        let mut rig = built(figure);
        let truth = true_limbs(&rig);
        let rest = Poser::new(&rig).pose().worlds.clone();
        let place = |joint: NodeId| Vec3::from(rest[joint].translation);
        let z_up = Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2);
        let armature = Transform { rotation: z_up, scale: Vec3::splat(0.01), ..at(Vec3::ZERO) };
        let root = add_joint(&mut rig, "Armature", armature);
        for side in truth.chunks(8) {
            for bone in [0, 1, 5, 6] {
                let [above, below] = [bone, bone + 1].map(|it| side[it].unwrap());
                let twist = add_joint(&mut rig, "twist", at(place(above).midpoint(place(below))));
                hang(&mut rig, twist, above);
                hang(&mut rig, below, twist);
            }
            let [handle, pole] = [(2, 0.0), (1, 0.6)].map(|(joint, ahead)| {
                add_joint(&mut rig, "ik_handle", at(place(side[joint].unwrap()) + Vec3::Z * ahead))
            });
            hang(&mut rig, handle, root);
            hang(&mut rig, pole, handle);
        }
        hang(&mut rig, 0, root);
        if !is_named {
            // Only its name tells a control of a bare skeleton from a bone.
            let is_kept = |name: &str| !figure.has_mesh && name == "ik_handle";
            rig.nodes
                .iter_mut()
                .filter(|node| !is_kept(&node.name))
                .for_each(|node| node.name.clear());
        }
        let body = Humanoid::find(&rig).unwrap();
        assert_eq!(limbs(&body), truth, "{figure:?}, named: {is_named}");
        assert!((body.leg_length - figure.thigh - figure.shin).abs() < 1e-4);
    }
}

#[test]
fn a_tail_and_long_gills_are_not_limbs() {
    let pip = DEMO.open().unwrap().document;
    for document in [pip.clone(), disguised(&pip, 0, 1)] {
        let body = Humanoid::find(&document).unwrap();
        let (leg, arm) = (&body.legs[0], body.arms[1].as_ref().unwrap());
        let found = [body.head, leg.knee, leg.ankle, Some(arm.shoulder), arm.wrist];
        assert_eq!(
            found,
            ["Head", "Shin.L", "Foot.L", "Upper arm.R", "Hand.R"].map(|it| Some(node(&pip, it)))
        );
    }
}

#[test]
fn what_is_not_a_body_is_refused_with_the_reason() {
    for name in ["twist", "cornell", "empty"] {
        let refusal = Humanoid::find(&Example::named(name).unwrap().open().unwrap().document);
        assert!(refusal.unwrap_err().contains("two legs"), "{name}");
    }
    let figure = built(BARE);
    let refusal = |role: Role, joint: NodeId| {
        let mut map = Humanoid::guess(&figure);
        map.insert(role, joint);
        Humanoid::new(&figure, &map).unwrap_err()
    };
    let knee = Role::Left(Paired::Knee);
    assert_eq!(
        refusal(knee, node(&figure, "Head")),
        r#"its left-knee, "Head", is not below its left-hip, "Thigh.L""#
    );
    assert!(refusal(knee, 999).contains("no node 999"));
}

#[test]
fn contacts_are_found_when_feet_skate_and_when_they_walk_in_place() {
    let figure = built(BARE);
    for (clip, travel) in
        [(WALK, 1.0), (WALK, 1.25), (WALK, 0.0), (JOG, 1.0), (JOG, 0.85), (JOG, 0.0)]
    {
        let truth = Take::of(&figure, clip).unwrap();
        let document = altered(&figure, clip, |_, locals| {
            locals[0].translation *= Vec3::new(travel, 1.0, travel)
        });
        let take = last_take(&document);
        let contacts = Humanoid::find(&document).unwrap().contacts(&document, &take);
        for joint in ["Foot.L", "Toe.L", "Foot.R", "Toe.R"].map(|name| node(&figure, name)) {
            let is_found = |frame: usize| {
                let time = take.time(frame) as f32;
                contacts.iter().any(|it| it.node == joint && (it.from..=it.to).contains(&time))
            };
            let still = still(&truth, joint);
            let found =
                still.iter().filter(|&&frame| is_found(frame)).count() as f32 / still.len() as f32;
            // A foot eases in and out, so the three frames beside a stance are in doubt.
            let is_false =
                |&frame: &usize| is_found(frame) && still.iter().all(|it| it.abs_diff(frame) > 3);
            let wrong = (0..take.frames()).filter(is_false).count();
            assert!(
                found > 0.9 && wrong == 0,
                "clip {clip} at {travel}, joint {joint}: {found} found, {wrong} wrong"
            );
        }
    }
}
