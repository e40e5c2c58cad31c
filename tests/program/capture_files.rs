//! Capture files through the commands.

use serde_json::{Value, json};

use crate::Folder;

impl Folder {
    /// Three markers 1.7 m tall in all, which travel along X. The knee is missing from frame 10 on.
    pub(crate) fn write_markers(&self) -> std::path::PathBuf {
        let rows = (0..20).map(|frame| {
            let (x, time) = (40 * frame, f64::from(frame) / 50.0);
            let knee = if frame < 10 { format!("{x}\t500\t90") } else { "\t\t".into() };
            format!("{frame}\t{time}\t{x}\t30\t0\t{knee}\t{x}\t1700\t0\n")
        });
        let header = "DataRate\tUnits\n50\tmm\nFrame#\tTime\tTOE\t\t\tKNEE\t\t\tHEAD\n";
        std::fs::write(self.path("take.trc"), header.to_owned() + &String::from_iter(rows))
            .unwrap();
        self.path("take.trc")
    }

    fn printed(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(arguments)).unwrap()
    }
}

#[test]
fn markers_and_their_gaps_are_described_posed_and_saved() {
    let folder = Folder::new();
    folder.write_markers();
    let info = folder.printed("info take.trc --json");
    let facts = ["unit", "up", "marker_labels", "marker_gaps"].map(|it| info[it].clone());
    assert_eq!(json!(facts), json!(["millimetres", "Y", ["TOE", "KNEE", "HEAD"], 1]));
    folder.run("convert take.trc -o take.glb");
    for file in ["take.trc", "take.glb"] {
        let missing =
            |time| folder.printed(&format!("pose {file} --time {time}"))["missing"].clone();
        assert_eq!([0.18, 0.2].map(missing), [json!([]), json!([1])]);
    }
    let lying = folder.printed("pose take.trc --unit cm --up z --capture-rate 25 --time 0.04");
    let head = glam::DVec3::from([12, 13, 14].map(|it| lying["nodes"][2][it].as_f64().unwrap()));
    assert!(head.abs_diff_eq(glam::dvec3(0.4, 0.0, -17.0), 1e-6), "{head}");
}

#[test]
fn a_clip_of_a_rig_is_written_as_bvh_or_trc() {
    let folder = Folder::new();
    let clip = folder.printed("info twist.glb --json")["clips"][0].clone();
    for name in ["out.bvh", "out.trc"] {
        folder.run(&format!("convert twist.glb --clip 0 --fps 60 -o {name}"));
        let written = folder.printed(&format!("info {name} --json"))["clips"][0].clone();
        assert_eq!((&written["duration"], &written["fps"]), (&clip["duration"], &json!(60.0)));
    }
    for call in ["-o a.bvh --clip none", "-o a.glb --clip 0", "-o a.c3d", "-o a.bvh --unit ell"] {
        let status = folder.command(&format!("convert twist.glb {call}")).output().unwrap().status;
        assert_eq!(status.code(), Some(2), "{call}");
    }
}

#[test]
fn a_tool_writes_the_clip_that_it_made() {
    let folder = Folder::new();
    folder.run("example capture -o takes.glb");
    folder.run("clean takes.glb --clip 1 -o clean.bvh");
    let duration = |file: &str, clip: usize| {
        folder.printed(&format!("info {file} --json"))["clips"][clip]["duration"].as_f64().unwrap()
    };
    assert!((duration("clean.bvh", 0) - duration("takes.glb", 1)).abs() < 1e-4);
}

#[test]
fn a_render_shows_each_part_of_the_markers_unless_asked_not_to() {
    let folder = Folder::new();
    folder.write_markers();
    let count = |without: &str, suits: fn([u8; 4]) -> bool| {
        folder.run(&format!(
            "render take.trc --time 0.3 --size 300x300 --without grid{without} -o a.png"
        ));
        image::open(folder.path("a.png"))
            .unwrap()
            .to_rgba8()
            .pixels()
            .filter(|it| suits(it.0))
            .count()
    };
    let red = |[r, g, ..]: [u8; 4]| r > 180 && g < 130;
    let blue = |[r, _, b, _]: [u8; 4]| b > r.saturating_add(50);
    let ring = count(",marker-labels", red);
    assert!(ring > 15 && count("", red) > ring + 15 && count(",missing-markers", red) == 0);
    assert!(count("", blue) > 15 && count(",marker-trails", blue) == 0);
    assert_eq!(count(",markers", |[r, ..]| r > 150), 0);
}
