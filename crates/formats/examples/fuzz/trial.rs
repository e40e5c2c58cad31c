//! What is done with a damaged file, by its ending.

use std::{fs, path::Path};

use inbetween_core::{Deformer, Document, Moment, Part, Playing, Poser, Skinning};
use inbetween_formats::{self as formats, Entry, Error, GltfBuilder, Journal};

/// What the file led to.
pub(crate) fn exercise(path: &Path) -> String {
    let (beside, hints) = (|name| path.with_file_name(name), Default::default());
    let place = |word: &str| word.starts_with(['L', 'R']).then_some(()).ok_or("is no place".into());
    let read = |()| String::new();
    let outcome = match &*path.extension().unwrap_or_default().to_string_lossy() {
        "jsonl" => script(path, &beside("scene.glb")),
        "journal" => journal(path),
        "json" => formats::read_footage(path, &beside("tracks.csv"), &hints).map(drop).map(read),
        "csv" => formats::read_footage(&beside("cameras.json"), path, &hints).map(drop).map(read),
        "map" => formats::read_marker_map(path, place).map(drop).map(read),
        "pts" => formats::read_sensors(path).map(drop).map(read),
        "txt" => formats::read_floor_path(path).map(drop).map(read),
        _ => scene(path),
    };
    outcome.unwrap_or_else(|error| error.to_string())
}

fn scene(path: &Path) -> Result<String, Error> {
    let mut opened = formats::open(path)?;
    opened.check_images();
    trust(&opened.document, path);
    Ok(opened.notices.last().map(ToString::to_string).unwrap_or_default())
}

fn script(path: &Path, scene: &Path) -> Result<String, Error> {
    let script = formats::read_script(path, &fs::read(path).expect("it has just been written"))?;
    let mut document = formats::open(scene).expect("scripts need a scene.glb").document;
    let edits = Vec::from_iter(script.into_iter().map(|(_, edit)| edit));
    let refusal = document.apply(&edits, &mut Default::default()).err();
    trust(&document, path);
    Ok(refusal.map(|it| it.to_string()).unwrap_or_default())
}

/// The log of a journal, whose header names its scene.
fn journal(path: &Path) -> Result<String, Error> {
    let (home, mut outcome) = (path.with_file_name("recovery"), String::new());
    let _ = fs::remove_dir_all(&home);
    let placed = fs::create_dir_all(home.join("work"));
    placed.and_then(|()| fs::copy(path, home.join("work/journal.jsonl"))).expect("there is room");
    for found in Journal::abandoned(&home) {
        let (mut opened, entries, _) = found.recover()?;
        for entry in entries {
            if let Entry::Step { edits, .. } = entry
                && let Err(refusal) = opened.document.apply(&edits, &mut Default::default())
            {
                outcome = refusal.to_string();
            }
        }
        trust(&opened.document, path);
    }
    Ok(outcome)
}

/// The rest of the program trusts a document, so it must pose, save and open again.
fn trust(document: &Document, path: &Path) {
    let (mut poser, playing) = (Poser::new(document), Playing::All);
    let pose = poser.seek(document, &Moment::new(playing, 0.4 * playing.duration(document)));
    for part in Part::of_scene(document, document.default_scene) {
        std::hint::black_box(Deformer::new(document, pose, &part, Skinning::Own).positions());
    }
    let saved = GltfBuilder::of(document).map(|it| it.to_glb());
    if let Ok(Err(error)) = saved.map(|it| formats::open_bytes(&path.with_extension("glb"), it)) {
        panic!("what was saved does not open: {error}");
    }
}
