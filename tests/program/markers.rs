//! `triangulate`, `repair` and `solve`.

use glam::Vec3;
use inbetween_motion::{Markers, Performance};
use serde_json::json;

use crate::Folder;

/// Writes `cameras.json` and `tracks.csv` for a world in millimetres with Z up, and gives the truth.
/// The three cameras look along +Y, side by side, through a lens with one radial term.
pub(crate) fn film(folder: &Folder) -> Markers {
    let (truth, places) = (Performance::new(1.0, 30.0).markers, [-3500.0, -1500.0, 500.0]);
    let camera = |(index, x): (usize, &f32)| {
        json!({
            "name": format!("cam {index}"),
            "camera_matrix": [[1000, 0, 960], [0, 1000, 540], [0, 0, 1]],
            "dist_coeffs": [[-0.1, 0, 0, 0, 0]],
            "rvec": [[std::f64::consts::FRAC_PI_2], [0], [0]],
            "tvec": [-x, 1000, 6000],
        })
    };
    let cameras =
        json!({"rate": 30, "cameras": Vec::from_iter(places.iter().enumerate().map(camera))});
    std::fs::write(folder.path("cameras.json"), format!("{cameras:#}")).unwrap();
    let mut table = String::from("frame,camera,label,x,y\n");
    for (label, track) in truth.labels.iter().zip(&truth.tracks) {
        for (frame, point) in track.iter().enumerate() {
            for (camera, x) in places.iter().enumerate() {
                let local =
                    Vec3::new(-x, 1000.0, 6000.0) + point.unwrap() * Vec3::new(1e3, -1e3, -1e3);
                let ideal = local.truncate() / local.z;
                let pixel = 1000.0 * ideal * (1.0 - 0.1 * ideal.length_squared());
                let stray = if (frame, camera) == (7, 1) { 50.0 } else { 0.0 };
                let (x, y) = (pixel.x + 960.0, pixel.y + 540.0 + stray);
                table += &format!("{frame},cam {camera},{label},{x:.3},{y:.3}\n");
            }
        }
    }
    std::fs::write(folder.path("tracks.csv"), table).unwrap();
    truth
}

fn markers(folder: &Folder, name: &str) -> Markers {
    Markers::of(&inbetween_formats::open(&folder.path(name)).unwrap().document, 0).unwrap()
}

#[track_caller]
fn fails(folder: &Folder, arguments: &str, status: i32, words: &str) {
    let output = folder.command(arguments).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(status) && said.contains(words), "{arguments}: {said}");
}

const TRIANGULATE: &str = "triangulate tracks.csv --cameras cameras.json -o out.glb";

#[test]
fn tracks_become_markers_in_metres_with_y_up_however_the_table_is_saved() {
    let folder = Folder::new();
    let truth = film(&folder);
    let plain = std::fs::read_to_string(folder.path("tracks.csv")).unwrap();
    let european = format!(
        "\u{feff}Take 1\r\n{}",
        plain.replace(',', ";").replace('.', ",").replace('\n', "\r\n")
    );
    let quoted = format!("\"{}\"", plain.trim().replace(',', "\"\t\"").replace('\n', "\"\n\""));
    for table in [&plain, &european, &quoted] {
        std::fs::write(folder.path("tracks.csv"), table).unwrap();
        let report = folder.run(TRIANGULATE);
        let row = Vec::from_iter(report.lines().nth(4).unwrap().split_whitespace());
        assert_eq!(row, ["cam", "1", "1230", "41", "0.00"]);
        let found = markers(&folder, "out.glb");
        assert_eq!((&found.labels, found.rate, found.frames()), (&truth.labels, 30.0, 31));
        let mut pairs = found.tracks.iter().flatten().zip(truth.tracks.iter().flatten());
        assert!(pairs.all(|(a, b)| a.unwrap().distance(b.unwrap()) < 1e-3));
    }
}

#[test]
fn a_bad_table_or_calibration_is_refused_at_its_line() {
    let folder = Folder::new();
    film(&folder);
    for (row, cause) in [
        ("0,cam 9,A,1,2", "line 3: no camera is called \"cam 9\""),
        ("0,cam 1,A,1,two", "line 3: expected a number, but found \"two\""),
        ("0,cam 1,A,1,5,2,5", "line 3: expected 5 values, but found 7"),
        ("0.5,cam 1,A,1,2", "line 3: expected a frame number"),
        ("0,cam 0,A,3,4", "line 3: line 2 has another place"),
        ("4000000000,cam 1,A,3,4", "too many"),
        ("0,cam 1,A,1,900", "no two cameras agree"),
    ] {
        let table = format!("frame,camera,label,x,y\n0,cam 0,A,1,2\n{row}\n");
        std::fs::write(folder.path("tracks.csv"), table).unwrap();
        fails(&folder, TRIANGULATE, 1, cause);
    }
    let good = std::fs::read_to_string(folder.path("cameras.json")).unwrap();
    for (old, new, cause) in
        [("\"tvec\"", "\"tv\"", "missing field `tvec`"), ("6000", "1, 2", "3 numbers")]
    {
        std::fs::write(folder.path("cameras.json"), good.replacen(old, new, 1)).unwrap();
        fails(&folder, TRIANGULATE, 1, cause);
        fails(&folder, TRIANGULATE, 1, "cameras.json: line ");
    }
}

#[test]
fn the_example_is_repaired_and_solved() {
    let folder = Folder::new();
    folder.run("example markers -o raw.glb");
    let report = folder.run("repair raw.glb -o clean.glb --list");
    for words in
        ["LANK and RANK: 150..174", "LWRA and LWRB: 380..439", "C7: 80..80", "left open: 0"]
    {
        assert!(report.contains(words), "{report}");
    }
    assert!(markers(&folder, "clean.glb").tracks.iter().flatten().all(Option::is_some));

    folder.run("repair raw.glb -o clean.trc");
    folder.run("solve clean.trc -o solved.bvh");
    assert!(std::fs::read_to_string(folder.path("solved.bvh")).unwrap().contains("JOINT LeftLeg"));

    std::fs::write(folder.path("map.txt"), "# Loose\nLTHI = none\nc7, Spine1\n").unwrap();
    let report = folder.run("solve clean.glb -o solved.glb --map map.txt --errors errors.csv");
    let (rms, rest) = report.split_once(' ').unwrap();
    assert!(rms.parse::<f32>().unwrap() < 2.0 && rest.starts_with("mm RMS over 40 markers (CMU)"));
    let document = inbetween_formats::open(&folder.path("solved.glb")).unwrap().document;
    let has = |name: &str| document.nodes.iter().any(|it| it.name == name && it.marker);
    assert!(has("LTHI") && !has("LTHI.fit") && has("C7.fit") && document.skins.len() == 1);
    let table = std::fs::read_to_string(folder.path("errors.csv")).unwrap();
    assert!(table.lines().count() == 602 && table.lines().all(|it| it.split(',').count() == 41));

    std::fs::write(folder.path("map.txt"), "C7 = C7\nLKNE = LeftKne\n").unwrap();
    let cause =
        "map.txt: line 2: \"LeftKne\" is not a joint or a landmark. The nearest are LeftKnee";
    fails(&folder, "solve clean.glb -o x.glb --map map.txt", 1, cause);
    fails(&folder, "solve twist.glb -o x.glb", 1, "twist.glb: it has no markers");
    fails(&folder, "solve clean.glb -o x.png", 2, "must end in");
    assert!(folder.run("bench solve --frames 60 --json").contains("\"times_real_time\""));
}

#[test]
fn markers_go_straight_onto_a_character() {
    let folder = Folder::new();
    folder.run("example markers -o markers.glb");
    folder.run("example demo -o pip.glb");
    assert!(folder.run("retarget markers.glb --onto pip.glb -o out.glb").contains("contacts"));
    let walked = inbetween_formats::open(&folder.path("out.glb")).unwrap().document;
    assert!(walked.clips.len() == 5 && walked.clips[4].contacts.len() > 4);
}
