//! The manual's commands, run by a shell as they are written.

use std::{path::Path, process::Command};

use crate::Folder;

/// The contents of each of a page's blocks in some language.
fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

#[track_caller]
fn follow(folder: &Folder, lines: &str) {
    let program = Path::new(env!("CARGO_BIN_EXE_inbetween")).parent().unwrap();
    let path = format!("{}:{}", program.display(), std::env::var("PATH").unwrap());
    for line in lines.lines() {
        let mut shell = Command::new("sh");
        let run = shell.args(["-c", line]).current_dir(folder.path("")).env("PATH", &path);
        let output = run.output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        let written = shlex::split(line).unwrap().into_iter().skip_while(|it| it != "-o").nth(1);
        assert!(written.is_none_or(|it| it.contains('#') || folder.path(&it).exists()), "{line}");
    }
}

#[test]
fn every_command_of_the_reference_runs() {
    let folder = Folder::new();
    // The files that the page leaves to the reader.
    crate::markers::film(&folder);
    follow(
        &folder,
        "echo 'LKNE = LeftKnee' > map.txt
        printf 'v -30 0 -30\\nv -30 1 30\\nv 30 1 30\\nv 30 0 -30\\nf 1 2 3 4\\n' > hills.obj
        inbetween pose twist.glb --time 0.0 -o wave_0.obj
        inbetween pose twist.glb --time 0.1 -o wave_1.obj
        inbetween pose twist.glb --time 0.2 -o wave_2.obj
        cp twist.glb head.glb && cp wave_1.obj smile.obj && cp wave_2.obj frown.obj
        inbetween pose twist.glb --clip Bend --time 1.1 -o sculpted.obj",
    );
    let all = blocks(include_str!("../../docs/commands.md"), "sh");
    assert!(all.len() > 15);
    all.into_iter().for_each(|block| follow(&folder, block));
}

#[test]
fn the_rigging_tutorial_ends_in_a_plain_skin_that_moves() {
    let (folder, page) = (Folder::new(), include_str!("../../docs/rigging-tutorial.md"));
    std::fs::write(folder.path("dual.jsonl"), blocks(page, "jsonl")[0]).unwrap();
    follow(&folder, blocks(page, "sh")[0]);
    let open = |name| inbetween_formats::open(&folder.path(name)).unwrap().document;
    let (dual, baked) = (open("dual.glb"), open("engine.glb"));
    let body = baked.nodes.iter().position(|node| node.skin.is_some()).unwrap();
    assert!(dual.needs_baking(body) && !baked.needs_baking(body));
    assert!(!baked.nodes[body].weights.is_empty() && baked.clips[0].duration() > 1.0);
}
