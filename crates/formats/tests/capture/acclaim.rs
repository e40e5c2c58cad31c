use super::*;

/// In metres, by its `length`. The thigh's own X is the world's Y, and its Y the world's -X.
pub(crate) const SKELETON: &str = ":version 1.10
:units
  length 0.0254
  angle deg
:root
  order TX TY TZ RX RY RZ
  axis XYZ
  position 0 0 0
  orientation 0 0 0
:bonedata
  begin
    name back
    direction 0 1 0
    length 0.75
    axis 0 0 0 XYZ
  end
  begin
    name thigh
    direction 0 -1 0
    length 1 # to the floor
    axis 0 0 90 XYZ
    dof ry rx
    limits (-170 170)
           (-170 170)
  end
:hierarchy
  begin
    root back thigh
  end
";
pub(crate) const MOTION: &str = ":FULLY-SPECIFIED\n:DEGREES\n1\nroot 0 1 0 0 0 0\nthigh 0 0\n2\nroot 0 1 0.5 0 0 0\nthigh 90 90\n";

fn try_pair(motion: &str, skeleton: &[u8]) -> Result<Opened, Error> {
    let files = [("16_01.amc", motion.as_bytes()), ("16.ASF", skeleton), ("1.asf", b"other")];
    try_among(&files, &Hints::default())
}

#[test]
fn a_bone_turns_about_its_own_axes_and_the_first_acts_first() {
    let opened = try_pair(MOTION, SKELETON.as_bytes()).unwrap();
    assert!(
        says(&opened, "120 frames a second are assumed") && says(&opened, "as the skeleton says")
    );
    assert_eq!(opened.companions.len(), 1);
    // About -X the thigh swings to +Z, and then about Y to +X.
    assert_at(&opened.document, "thigh_end", Some(1), [1.0, 1.0, 0.5]);
    assert_at(&opened.document, "back_end", None, [0.0, 1.75, 0.0]);
    let alone = open("16.asf", SKELETON).document;
    assert!(alone.clips.is_empty());
    assert_at(&alone, "back_end", None, [0.0, 1.75, 0.0]);
}

#[test]
fn radians_and_other_spellings_read_the_same() {
    let clean = try_pair(MOTION, SKELETON.as_bytes()).unwrap().document;
    let radians = |text: &str| text.replace("90", "1.5707963").replace("DEGREES", "RADIANS");
    let skeleton = radians(SKELETON).replace("deg", "rad");
    assert_twins(
        &try_pair(&radians(MOTION), skeleton.as_bytes()).unwrap().document,
        &clean,
        "radians",
    );
    let sparse = MOTION.replace(":FULLY-SPECIFIED\n", "").replace("thigh 0 0\n", "");
    assert_twins(&try_pair(&sparse, SKELETON.as_bytes()).unwrap().document, &clean, "sparse");
    for (what, bytes) in resaved(SKELETON) {
        assert_twins(&try_pair(MOTION, &bytes).unwrap().document, &clean, what);
    }
}

#[test]
fn a_fault_in_either_file_is_told_with_its_line() {
    for (from, to, told) in [
        ("thigh 0 0", "shin 0 0", "16_01.amc: line 5: the skeleton"),
        ("thigh 90 90", "thigh 90", "line 8: the bone \"thigh\": expected 2 values, but found 1"),
        (
            "thigh 90 90\n",
            "",
            "line 6: the frame that begins here has no values for the bone \"thigh\"",
        ),
        ("root back", "root neck", "16.ASF: line 28: the bone \"neck\" is not in :bonedata"),
        ("    length 0.75\n", "", "16.ASF: line 11: what begins here has no \"length\""),
    ] {
        let found = try_pair(&MOTION.replace(from, to), SKELETON.replace(from, to).as_bytes());
        let found = found.map(drop).unwrap_err().to_string();
        assert!(found.contains(told), "{found}");
    }
    let alone = try_among(&[("16_01.amc", MOTION.as_bytes())], &Hints::default());
    assert!(alone.unwrap_err().cause.contains("put 16.asf beside it"));
}
