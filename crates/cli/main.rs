//! The `inbetween` program: the editor, and a module for each command.

mod bake;
mod balance;
mod bench;
mod cape;
mod choice;
mod clean;
mod components;
mod desktop;
mod edit;
mod example;
mod graph;
mod info;
mod light;
mod maps;
mod markers;
mod pose;
mod reading;
mod render;
mod report;
mod reshape;
mod retarget;
mod rig;
mod scenery;
mod shape;
mod simulation;
mod weights;

use std::{io::Write, path::PathBuf, process::ExitCode};

use clap::{CommandFactory, Parser, Subcommand, ValueHint};

/// Half the cost of opening a large file is page faults and small allocations for its JSON. This
/// allocator uses huge pages, and reuses what is freed.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// An animation workbench: open a glTF rig, scrub it, key it, and save it with nothing lost.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
#[command(
    after_help = "Exit status: 0 on success, 1 for a bad file or a failed job, 2 for a bad call."
)]
struct Cli {
    /// Opens the editor on the first glTF, FBX, OBJ, BVH, ASF/AMC, C3D or TRC file, or else on the example `film`.
    /// Other scenes go in File > Open Recent, and an .hdr file lights the scene
    #[arg(value_name = "FILE", value_hint = ValueHint::FilePath)]
    files: Vec<PathBuf>,
    /// Opens the editor on a built-in example
    #[arg(long, value_name = "NAME", value_parser = example::parser())]
    example: Option<inbetween_assets::Example>,
    #[command(flatten)]
    reading: reading::Reading,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Say what a file holds, and what is wrong with it
    Info(info::Args),
    /// Print the evaluated scene as JSON, or write it as OBJ
    Pose(pose::Args),
    /// Render a picture, numbered pictures, a GIF or an MP4
    Render(Box<render::Args>),
    /// Solve the radiosity, and print the light at sensors or bake it
    Light(light::Args),
    /// Bake deformers and simulations to standard glTF animation, or particles to a PLY file a frame
    Bake(bake::Args),
    /// Give a mesh a skeleton and weights, or new weights for the skeleton that it has
    Rig(rig::Args),
    /// Report on a rig's skin weights and mend them, transfer them between meshes, or tidy them
    #[command(subcommand)]
    Weights(weights::Command),
    /// Find the principal components of meshes or a capture, and make them blend shapes
    Components(components::Args),
    /// Pose a mesh by a few of its vertices, rigidly or after examples
    Reshape(reshape::Args),
    /// Put a motion on another character
    Retarget(retarget::Args),
    /// Remove foot skate and jitter from a clip, or set it on uneven ground
    Clean(clean::Args),
    /// Hang a cloth cape on a character, cut to fit
    Cape(cape::Args),
    /// Join takes into a motion graph, and walk it along a path
    Graph(graph::Args),
    /// Print the centre of mass and the momenta, or make jumps obey physics
    Balance(balance::Args),
    /// Make blend shapes from other meshes or from poses, tweens through them, and correctives
    #[command(subcommand)]
    Shape(Box<shape::Args>),
    /// Open a file and save it as .gltf or .glb, with nothing lost, or a clip of it as .bvh or .trc
    Convert(edit::ConvertArgs),
    /// Apply a script of edits, all or none, and save
    Edit(edit::EditArgs),
    /// Find 3D markers from the 2D tracks of calibrated cameras
    Triangulate(markers::TriangulateArgs),
    /// Mend markers' swaps, spikes and gaps, and filter them without lag
    Repair(markers::RepairArgs),
    /// Calibrate a skeleton on markers, and fit it to every frame
    Solve(markers::SolveArgs),
    /// Print the JSON schema of the edits, or of the extension that is saved
    Schema { which: edit::Schema },
    /// List the built-in examples, or write one to a file
    Example(example::Args),
    /// Time opening, scrubbing, posing, drawing, saving, editing keys or lighting
    Bench(bench::Args),
    /// Write the desktop entry, icons, man pages and shell completions into a folder, and list them
    Desktop(desktop::Args),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    let started = std::time::Instant::now();
    let cli = Cli::parse();
    quieten_mesa();
    report::conclude(match cli.command {
        None => open_editor(cli.files, cli.example, cli.reading.hints()),
        Some(Command::Info(args)) => info::run(&args),
        Some(Command::Pose(args)) => pose::run(&args),
        Some(Command::Render(args)) => render::run(&args),
        Some(Command::Light(args)) => light::run(&args),
        Some(Command::Bake(args)) => bake::run(&args),
        Some(Command::Rig(args)) => rig::run(&args),
        Some(Command::Weights(command)) => weights::run(&command),
        Some(Command::Components(args)) => components::run(&args),
        Some(Command::Cape(args)) => cape::run(&args),
        Some(Command::Reshape(args)) => reshape::run(&args),
        Some(Command::Retarget(args)) => retarget::run(&args),
        Some(Command::Clean(args)) => clean::run(&args),
        Some(Command::Graph(args)) => graph::run(&args),
        Some(Command::Balance(args)) => balance::run(&args),
        Some(Command::Shape(args)) => shape::run(&args),
        Some(Command::Convert(args)) => edit::convert(&args),
        Some(Command::Edit(args)) => edit::edit(&args),
        Some(Command::Triangulate(args)) => markers::triangulate(&args),
        Some(Command::Repair(args)) => markers::repair(&args),
        Some(Command::Solve(args)) => markers::solve(&args),
        Some(Command::Schema { which }) => edit::schema(which),
        Some(Command::Example(args)) => example::run(&args),
        Some(Command::Bench(args)) => bench::run(&args, started),
        Some(Command::Desktop(args)) => desktop::run(&args, Cli::command()),
        Some(Command::Completions { shell }) => completions(shell),
    })
}

/// On a machine with no desktop, Mesa's device selection layer prints errors about not finding
/// one. With no screen to choose a device for, it is not needed.
#[expect(unsafe_code, reason = "the layer can be turned off only through the environment")]
fn quieten_mesa() {
    let is_set = |name| std::env::var_os(name).is_some();
    if cfg!(target_os = "linux")
        && !["XDG_RUNTIME_DIR", "MESA_VK_DEVICE_SELECT", "DRI_PRIME"].into_iter().any(is_set)
    {
        // SAFETY: no other thread has started yet.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}

fn open_editor(
    files: Vec<PathBuf>,
    example: Option<inbetween_assets::Example>,
    hints: inbetween_formats::Hints,
) -> anyhow::Result<()> {
    if let Some(missing) = files.iter().find(|file| !file.exists()) {
        if missing.extension().is_none() && missing.components().count() == 1 {
            let message = format!(
                "`{}` is neither a command nor a file. See `inbetween --help`",
                missing.display()
            );
            return Err(report::bad_call(message));
        }
        return Err(inbetween_formats::Error::new(missing, "there is no such file").into());
    }
    Ok(inbetween_editor::run(inbetween_editor::Start { files, example, hints })?)
}

fn completions(shell: clap_complete::Shell) -> anyhow::Result<()> {
    Ok(std::io::stdout().write_all(&desktop::completions(Cli::command(), shell))?)
}

#[test]
fn the_arguments_are_consistent() {
    Cli::command().debug_assert();
}

#[test]
fn every_command_in_the_manual_parses() {
    let docs = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/docs")).unwrap();
    let pages = docs.filter_map(|entry| std::fs::read_to_string(entry.unwrap().path()).ok());
    let mut count = 0;
    for page in pages {
        let blocks = page.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
        for line in blocks.flat_map(str::lines).filter(|line| !line.ends_with('\\')) {
            let words = shlex::split(line).expect(line);
            let command = words.iter().skip_while(|word| *word != "inbetween");
            let command = Vec::from_iter(command.take_while(|word| *word != ">"));
            if !command.is_empty() {
                Cli::try_parse_from(command).unwrap_or_else(|error| panic!("{line}\n{error}"));
                count += 1;
            }
        }
    }
    assert!(count > 100);
}
