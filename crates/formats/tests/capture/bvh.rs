use super::*;

/// A spine and a leg, 170 cm tall. In frame 1 it has walked, turned left and raised its leg.
pub(crate) const TAKE: &str = "HIERARCHY
ROOT Hips
{
  OFFSET 5 7 9
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT Head
  {
    OFFSET 0 60 0
    CHANNELS 0
    End Site
    {
      OFFSET 0 20 0
    }
  }
  JOINT Left Leg
  {
    OFFSET 10 0 0
    CHANNELS 3 Xrotation Zrotation Yrotation
    End Site
    {
      OFFSET 0 -90 0
    }
  }
}
MOTION
Frames: 2
Frame Time: 0.0083333
0 90 0 0 0 0 0 0 0
0 90.5 50 0 0 90 -90 30 0
";

#[test]
fn channels_multiply_in_order_and_positions_replace_the_offset() {
    let Opened { document, axes, .. } = open("walk.bvh", TAKE);
    assert_eq!(axes, Some(Axes { unit: Unit::CENTIMETRE, up: Up::Y }));
    assert_eq!((&*document.clips[0].name, document.clips[0].rate), ("walk", Some(120.0)));
    assert_eq!(document.skins[0].joints.len(), 5);
    assert_at(&document, "Head_end", Some(0), [0.0, 1.7, 0.0]);
    // Rz(30) takes the leg to (0.45, -0.779, 0), Rx(-90) to (0.45, 0, 0.779), and the hips turn that.
    assert_at(&document, "Left Leg_end", Some(1), [0.9 * 0.75f32.sqrt(), 0.905, 0.5 - 0.55]);
    assert_at(&document, "Left Leg_end", None, [0.1, 0.0, 0.0]);
}

#[test]
fn files_as_people_have_them_read_as_the_clean_one() {
    let clean = open("a.bvh", TAKE).document;
    let others = [
        ("lower case", TAKE.to_lowercase()),
        ("braces on the line before", TAKE.replace("\n  {", "{").replace("\n{", " {")),
        ("statements on one line", TAKE.replace("\n    CHANNELS", " CHANNELS")),
        ("wrapped rows", TAKE.replace("0 90 0 0", "0 90 0\n0").replace("50 0", "50\n0")),
        ("too few frames declared", TAKE.replace("Frames: 2", "Frames: 1")),
        ("too many frames declared", TAKE.replace("Frames: 2", "Frames: 4000000000")),
    ];
    for (what, bytes) in resaved(TAKE).into_iter().chain(others.map(|(what, it)| (what, it.into())))
    {
        assert_twins(&open("a.BVH", bytes).document, &clean, what);
    }
    assert!(says(
        &open("a.bvh", TAKE.replace("Frames: 2", "Frames: 1")),
        "line 26: the header says 1 frames"
    ));
}

#[test]
fn a_fault_is_told_with_its_line() {
    for (from, to, told) in [
        ("-90 30 0", "-90", "line 29: expected 9 values, but found 7"),
        ("90.5", "nan", "line 29: expected a number"),
        ("}\nMOTION", "MOTION", "line 24: a brace is still open where MOTION begins"),
        ("}\nMOTION", "}\n}\nMOTION", "line 25: found \"}\" outside any ROOT"),
        ("OFFSET 10 0 0", "OFFSET 10 0", "line 17: expected 3 values, but found 2"),
        ("3 Xrotation", "3 Wrotation", "line 18: \"Wrotation\" is not a channel"),
        ("0.0083333", "0", "line 27: the frame time is 0 s"),
    ] {
        let found = refusal("a.bvh", TAKE.replace(from, to));
        assert!(found.starts_with(&format!("a.bvh: {told}")), "{found}");
    }
    assert!(
        refusal("a.bvh", TAKE.replace("Frames: 2", "Frames: 9").trim_end()).contains("cut short")
    );
}

/// Twelve joints up a pole, 1.65 m in all, with each bone along `bone` until the root's `turn`.
fn pole(scale: f32, bone: Vec3, turn: &str) -> String {
    let Vec3 { x, y, z } = bone * 0.15 * scale;
    let joints = (1..12).map(|it| format!("JOINT J{it} {{\nOFFSET {x} {y} {z}\nCHANNELS 0\n"));
    let channels = "6 Xposition Yposition Zposition Xrotation Yrotation Zrotation";
    let (joints, ends) = (String::from_iter(joints), "}\n".repeat(12));
    format!(
        "ROOT J0 {{\nOFFSET 0 0 0\nCHANNELS {channels}\n{joints}{ends}MOTION\nFrames: 1\nFrame Time: 0.04\n0 0 0 {turn}\n"
    )
}

#[test]
fn every_known_unit_and_either_up_axis_is_told_from_the_figure() {
    for (unit, ..) in Unit::KNOWN {
        for (up, bone) in [(Up::Y, Vec3::Y), (Up::Z, Vec3::Z)] {
            let opened = open("a.bvh", pole(1.0 / unit.0 as f32, bone, "0 0 0"));
            assert_eq!(opened.axes, Some(Axes { unit, up }));
            assert!(says(&opened, &format!("read in {unit} (assumed")));
            assert_at(&opened.document, "J11", Some(0), [0.0, 1.65, 0.0]);
        }
    }
}

#[test]
fn a_figure_in_no_known_unit_gets_a_person_s_height_unless_hints_say_otherwise() {
    let text = pole(250.0, Vec3::Y, "0 0 0");
    assert!((place(&open("a.bvh", &text).document, "J11", Some(0)).y - 1.7).abs() < 0.01);
    let hints = Hints { unit: Some(Unit(0.02)), up: Some(Up::Z), rate: Some(50.0), skeleton: None };
    let opened = try_among(&[("a.bvh", text.as_bytes())], &hints).unwrap();
    assert_at(&opened.document, "J11", Some(0), [0.0, 0.0, -8.25]);
    assert_eq!(opened.document.clips[0].rate, Some(50.0));
}

#[test]
fn the_rest_pose_stands_where_only_the_rotations_stand_the_figure_up() {
    for (bone, turn) in [(Vec3::Z, "-90 0 0"), (Vec3::X, "0 0 90")] {
        let document = open("a.bvh", pole(100.0, bone, turn)).document;
        for frame in [None, Some(0)] {
            assert_at(&document, "J11", frame, [0.0, 1.65, 0.0]);
        }
    }
}
