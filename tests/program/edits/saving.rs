//! What a save keeps, and where it writes.

use std::fs;

use inbetween_formats::{Entry, Journal};

use super::*;

fn open(path: &Path) -> Document {
    inbetween_formats::open(path).unwrap().document
}

fn turn(time: f32) -> Value {
    json!({"op": "set-key", "clip": 0, "node": "Upper", "property": "rotation", "time": time, "value": [0.6, 0, 0, 0.8]})
}

/// The twist example as `model/a.gltf`, with its buffer beside it and its texture at `image`.
fn scattered(folder: &Folder, image: &str) -> std::path::PathBuf {
    let twist = example("twist");
    let (source, model) =
        (inbetween_formats::GltfSource::of(&twist).unwrap(), folder.path("model"));
    let mut json = source.json.clone();
    (json["buffers"][0]["uri"], json["images"][0]) = ("a%20b.bin".into(), json!({"uri": image}));
    fs::create_dir_all(model.join("maps")).unwrap();
    fs::write(model.join("a b.bin"), source.buffers[0].as_ref().unwrap()).unwrap();
    fs::write(model.join(image), twist.images[0].bytes.as_ref().unwrap()).unwrap();
    fs::write(model.join("a.gltf"), format!("{json:#}\n")).unwrap();
    model.join("a.gltf")
}

#[test]
fn an_unedited_file_is_saved_byte_for_byte_and_so_is_one_whose_edits_cancel() {
    let folder = Folder::new();
    let (path, rename) =
        (folder.path("twist.glb"), |name: &str| json!({"op": "rename", "node": 0, "name": name}));
    let delete = json!({"op": "delete-keys", "clip": 0, "keys": [{"from": 0.51, "to": 0.51}]});
    for edits in [json!([]), json!([rename("Other"), turn(0.51), delete, rename("Lower")])] {
        inbetween_formats::save(&edited(open(&path), edits), &folder.path("again.glb")).unwrap();
        assert_eq!(fs::read(folder.path("again.glb")).unwrap(), fs::read(&path).unwrap());
    }
}

#[test]
fn one_key_changes_one_sampler_and_saves_do_not_grow() {
    let folder = Folder::new();
    let path = folder.write_twist("marked.glb", |json| {
        let mark = json!({"VENDOR_unknown": {"id": (1u64 << 53) + 1, "x": 0.1 + 0.2}});
        (
            json["extensionsUsed"],
            json["animations"][0]["samplers"][0]["extensions"],
            json["nodes"][1]["extensions"],
        ) = (json!(["VENDOR_unknown"]), mark.clone(), mark);
    });
    let mut bytes = [fs::read(&path).unwrap(), b"\x04\0\0\0MINEmine".into()].concat();
    let length = (bytes.len() as u32).to_le_bytes();
    bytes[8..12].copy_from_slice(&length);
    fs::write(&path, bytes).unwrap();
    let before = open(&path);
    let after = reopened(&edited(before.clone(), json!([turn(0.5)])), &path);
    let changed = json_of(&before)
        .as_object()
        .unwrap()
        .iter()
        .filter(|(list, old)| json_of(&after)[list] != **old);
    assert!(
        changed
            .map(|(list, _)| list)
            .all(|list| ["accessors", "bufferViews", "buffers"].contains(&&**list))
    );
    assert!(
        after.meshes == before.meshes
            && after.clips[1].tracks == before.clips[1].tracks
            && after.clips[0].tracks != before.clips[0].tracks
    );
    assert!(fs::read(&path).unwrap().ends_with(b"MINEmine"));
    let size = || path.metadata().unwrap().len();
    let first = size();
    for frame in 16..40 {
        reopened(&edited(open(&path), json!([turn(frame as f32 / 30.0)])), &path);
        assert!(size() <= first + 16);
    }
}

#[test]
fn external_files_are_copied_along_but_never_out_of_the_folder_or_over_another() {
    for (image, copied) in [("maps/checks.png", "maps/checks.png"), ("../checks.png", "checks.png")]
    {
        let folder = Folder::new();
        let (model, out) = (scattered(&folder, image), folder.path("deep/out"));
        fs::create_dir_all(&out).unwrap();
        fs::write(out.join("a b.bin"), "someone else's").unwrap();
        let before = edited(open(&model), json!([turn(0.51)]));
        let after = reopened(&before, &out.join("b.gltf"));
        assert_eq!(skin(&after, 0, 0.51), skin(&before, 0, 0.51));
        assert_eq!(
            [&json_of(&after)["images"][0]["uri"], &json_of(&after)["buffers"][0]["uri"]],
            [copied, "a%20b-2.bin"]
        );
        assert!(
            after.images[0].bytes == before.images[0].bytes
                && fs::read_dir(folder.path("deep")).unwrap().count() == 1
        );
        assert_eq!(fs::read_to_string(out.join("a b.bin")).unwrap(), "someone else's");
    }
}

#[test]
fn saving_in_place_replaces_one_file_only_and_a_glb_holds_everything() {
    let folder = Folder::new();
    let model = scattered(&folder, "maps/checks.png");
    let (buffer, before) = (
        fs::read(folder.path("model/a b.bin")).unwrap(),
        edited(open(&model), json!([turn(0.51)])),
    );
    assert_eq!(skin(&reopened(&before, &model), 0, 0.51), skin(&before, 0, 0.51));
    assert!(
        fs::read(folder.path("model/a b.bin")).unwrap() == buffer
            && fs::read_dir(folder.path("model")).unwrap().count() == 3
    );
    inbetween_formats::save(&open(&model), &folder.path("whole.glb")).unwrap();
    fs::remove_dir_all(folder.path("model")).unwrap();
    let text = reopened(&open(&folder.path("whole.glb")), &folder.path("whole.gltf"));
    assert!(
        text.images[0].bytes == before.images[0].bytes
            && skin(&text, 0, 0.51) == skin(&before, 0, 0.51)
    );
}

#[test]
fn a_save_that_cannot_be_made_says_why_and_leaves_the_old_file() {
    let folder = Folder::new();
    let (path, document) =
        (folder.path("twist.glb"), edited(example("twist"), json!([turn(0.51)])));
    let (old, mut permissions) = (fs::read(&path).unwrap(), path.metadata().unwrap().permissions());
    let error = |path: &Path| inbetween_formats::save(&document, path).unwrap_err().to_string();
    assert!(error(&folder.path("nowhere/a.glb")).contains("there is no folder"));
    if cfg!(unix) {
        // A limit on the size of files stops a write part way, as a full disk does.
        let script = format!(
            "trap '' XFSZ; ulimit -f 8; exec '{}' convert twist.glb -o twist.glb",
            env!("CARGO_BIN_EXE_inbetween")
        );
        let output = std::process::Command::new("sh")
            .args(["-c", &script])
            .current_dir(folder.path(""))
            .output()
            .unwrap();
        assert!(
            output.status.code() == Some(1)
                && String::from_utf8_lossy(&output.stderr).contains("twist.glb: cannot be written")
        );
    }
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    assert!(error(&path).ends_with("twist.glb: cannot be written: it is read-only"));
    assert!(fs::read(&path).unwrap() == old && fs::read_dir(folder.path("")).unwrap().count() == 1);
}

#[test]
fn channels_that_another_program_changed_win_over_our_curves() {
    let mut gltf = (Example::named("gimbal").unwrap().build)();
    let sampler = json!({"input": gltf.accessor(&[0f32]), "output": gltf.accessor(&[glam::Quat::from_rotation_x(1.0)])});
    gltf.json["animations"][0]["samplers"][0] = sampler;
    let opened = inbetween_formats::open_bytes("a.glb".as_ref(), gltf.to_glb()).unwrap();
    assert!(opened.notices[0].message.contains("another program has changed"));
    let tracks = &opened.document.clips[0].tracks;
    assert!(
        tracks[0].is_quaternion()
            && tracks[0].key_count() == 1
            && tracks[1..].iter().all(|track| track.key_count() == 5)
    );
}

#[test]
fn whole_numbers_that_another_program_wrote_with_a_point_read_the_same() {
    let mut gltf = (Example::named("bouncing-ball").unwrap().build)();
    gltf.json["extensions"]["INBETWEEN_project"]["version"] = 1.0.into();
    let node =
        &mut gltf.json["animations"][0]["extensions"]["INBETWEEN_project"]["tracks"][0]["node"];
    *node = node.as_f64().unwrap().into();
    let opened = inbetween_formats::open_bytes("a.glb".as_ref(), gltf.to_glb()).unwrap();
    assert!(opened.notices.is_empty(), "{:?}", opened.notices);
    assert_eq!(skin(&opened.document, 0, 0.3), skin(&example("bouncing-ball"), 0, 0.3));
}

#[test]
fn a_later_release_s_data_is_kept_and_damaged_data_costs_only_a_notice() {
    let mut gltf = (Example::named("bouncing-ball").unwrap().build)();
    gltf.json["animations"][0]["extensions"]["INBETWEEN_project"]["tracks"][0]["curves"] =
        json!([{"keys": []}]);
    let damaged = inbetween_formats::open_bytes("a.glb".as_ref(), gltf.to_glb()).unwrap();
    assert!(damaged.notices[0].to_string().contains("tracks/0/curves"));
    assert!(
        furthest(&skin(&damaged.document, 0, 0.3), &skin(&example("bouncing-ball"), 0, 0.3)) < 1e-3
    );

    gltf.json["extensions"]["INBETWEEN_project"]["version"] = 2.into();
    let (newer, folder) =
        (inbetween_formats::open_bytes("a.glb".as_ref(), gltf.to_glb()).unwrap(), Folder::new());
    assert!(newer.notices[0].message.contains("later release"));
    let notices = inbetween_formats::save(
        &edited(newer.document, json!([key("rotation", 1.0, [0, 1, 0])])),
        &folder.path("b.glb"),
    )
    .unwrap();
    let saved = open(&folder.path("b.glb"));
    assert!(notices.len() == 1 && json_of(&saved)["extensions"] == gltf.json["extensions"]);
    assert_eq!(
        json_of(&saved)["animations"][0]["extensions"],
        gltf.json["animations"][0]["extensions"]
    );
}

#[test]
fn a_journal_cut_off_anywhere_gives_back_every_whole_step_even_without_the_file() {
    let folder = Folder::new();
    let (home, mut document) =
        (folder.path("recovery"), open(&scattered(&folder, "maps/checks.png")));
    let (mut journal, mut states) = (Journal::start(&home, &document, true).unwrap(), Vec::new());
    let import = Edit::Import {
        file: "gone.glb".into(),
        scene: None,
        content: Some(example("bouncing-ball").into()),
    };
    for edits in [
        parse(json!([turn(0.51)])),
        vec![import],
        parse(json!([{"op": "reverse-clip", "clip": 0}])),
    ] {
        document.apply(&edits, &mut Default::default()).unwrap();
        journal.record(&Entry::Step { name: "Step".into(), edits }).unwrap();
        states.push(skin(&document, 0, 0.51));
    }
    assert!(Journal::abandoned(&home).is_empty(), "it is still in use");
    journal.secure_base();
    drop(journal);
    fs::remove_dir_all(folder.path("model")).unwrap();
    let log = fs::read_dir(&home).unwrap().next().unwrap().unwrap().path().join("journal.jsonl");
    let whole = fs::read(&log).unwrap();
    let first_step = whole.iter().enumerate().filter(|(_, byte)| **byte == b'\n').nth(1).unwrap().0;
    for end in (first_step + 1..=whole.len()).rev().step_by(23) {
        fs::write(&log, &whole[..end]).unwrap();
        // Another test may have forked with the lock open, and hold it until its program starts.
        let mut found = Vec::new();
        crate::wait_until("the journal is free", || {
            found = Journal::abandoned(&home);
            !found.is_empty()
        });
        let (opened, entries, _) = found.remove(0).recover().unwrap();
        let (mut recovered, steps) =
            (opened.document, whole[..end].iter().filter(|&&byte| byte == b'\n').count() - 1);
        for entry in entries {
            let Entry::Step { edits, .. } = entry else { unreachable!() };
            recovered.apply(&edits, &mut Default::default()).unwrap();
        }
        assert!(
            skin(&recovered, 0, 0.51) == states[steps - 1] && recovered.images[0].bytes.is_some()
        );
    }
}
