//! `inbetween info`

use std::{
    io::{self, Write},
    path::PathBuf,
};

use anyhow::Result;
use inbetween_core::{Document, FrameRate, Lane, Node, Property, Role, TrackIndex};
use inbetween_formats::{GltfSource, Opened};
use serde_json::{Value, json};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A scene: glTF (.gltf, .glb, .vrm), .fbx, .obj, or a capture (.bvh, .amc, .asf, .c3d, .trc)
    #[arg(value_hint = clap::ValueHint::FilePath)]
    file: PathBuf,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: crate::reading::Reading,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let mut opened = args.reading.open_quietly(&args.file)?;
    opened.check_images();
    let summary = summarise(args, &opened);
    let mut out = io::stdout().lock();
    if args.json {
        writeln!(out, "{summary}")?
    } else {
        describe(&mut out, &summary, &opened)?
    }
    Ok(())
}

fn summarise(args: &Args, Opened { document, notices, axes, .. }: &Opened) -> Value {
    let source = GltfSource::of(document).map_or(&Value::Null, |source| &source.json);
    let primitives = || document.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let markers = || (0..document.nodes.len()).filter(|&node| document.nodes[node].marker);
    let tracks = Vec::from_iter(document.clips.iter().map(TrackIndex::new));
    let clips = document.clips.iter().map(|clip| {
        json!({
            "name": clip.name,
            "duration": clip.duration() as f32,
            "fps": FrameRate::of(clip).0,
            "channels": clip.tracks.len(),
            "keys": clip.key_count(),
            "strips": clip.strips.len(),
            "constraints": clip.constraints.len(),
        })
    });
    let notices = notices.iter().map(
        |notice| json!({"path": notice.place, "count": notice.count, "message": notice.message}),
    );
    json!({
        "file": args.file.to_string_lossy(),
        "generator": source["asset"]["generator"].as_str(),
        "copyright": source["asset"]["copyright"].as_str(),
        "unit": axes.map(|axes| axes.unit.to_string()),
        "metres_per_unit": axes.map(|axes| axes.unit.0),
        "up": axes.map(|axes| format!("{:?}", axes.up)),
        "scenes": document.scenes.iter().filter(|scene| !scene.implied).count(),
        "nodes": document.nodes.len(),
        "meshes": document.meshes.len(),
        "primitives": primitives().count(),
        "vertices": primitives().map(|primitive| primitive.positions.len()).sum::<usize>(),
        "triangles": primitives().map(|primitive| primitive.triangles().len()).sum::<usize>(),
        "skins": document.skins.len(),
        "joints": document.joint_mask().into_iter().filter(|&is_joint| is_joint).count(),
        "markers": markers().count(),
        "marker_gaps": markers().map(|marker| gaps(&tracks, marker)).sum::<usize>(),
        "marker_labels": Value::from_iter(markers().map(|marker| &*document.nodes[marker].name)),
        "influences": most_influences(document),
        "morph_targets": document.meshes.iter().map(|mesh| mesh.target_count()).sum::<usize>(),
        "materials": document.materials.len(),
        "images": document.images.len(),
        "cameras": document.cameras.len(),
        "lights": document.lights.len(),
        "simulated": Value::from_iter(document.nodes.iter().enumerate().filter_map(|(id, node)| {
            Some(json!({"node": id, "name": node.name, "role": node.actor.as_ref()?.role()}))
        })),
        "stacks": Value::from_iter(document.nodes.iter().enumerate().filter_map(|(id, node)| {
            let stack = node.stack.as_ref()?;
            let deformers = stack.deformers.iter().map(|it| {
                json!({"id": it.id, "name": it.label(), "kind": it.kind, "resolution": it.resolution, "after_skinning": it.after_skinning})
            });
            Some(json!({"node": id, "name": node.name, "skinning": stack.skinning, "deformers": Value::from_iter(deformers)}))
        })),
        "extensions": source["extensionsUsed"].as_array().cloned().unwrap_or_default(),
        "clips": Value::from_iter(clips),
        "notices": Value::from_iter(notices),
    })
}

/// How often a marker goes missing, in all the clips.
fn gaps(clips: &[TrackIndex], marker: usize) -> usize {
    let tracks = clips.iter().filter_map(|clip| clip.track(Property::Visible(marker)));
    let count = |lane: Lane| {
        let is_missing = |time: f32| lane.value_at(time.into()) == Some(0.0);
        let mut states = Vec::from_iter(lane.times().map(is_missing));
        states.dedup();
        states.into_iter().filter(|&is_missing| is_missing).count()
    };
    tracks.map(|track| count(track.lane(0))).sum()
}

fn most_influences(document: &Document) -> usize {
    let primitives = document.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let counts = primitives.flat_map(|primitive| {
        (0..primitive.positions.len()).map(|vertex| primitive.influences_on(vertex).count())
    });
    counts.max().unwrap_or(0)
}

/// The same fields for people, leaving out those that are empty.
fn describe(
    out: &mut impl Write,
    summary: &Value,
    Opened { document, notices, .. }: &Opened,
) -> io::Result<()> {
    for (field, value) in summary.as_object().into_iter().flatten() {
        let text = match value {
            _ if field == "metres_per_unit" => continue,
            Value::String(text) => text.clone(),
            Value::Number(count) if count.as_u64() != Some(0) => count.to_string(),
            Value::Array(names) => {
                Vec::from_iter(names.iter().filter_map(Value::as_str)).join(", ")
            }
            _ => continue,
        };
        if !text.is_empty() {
            writeln!(
                out,
                "{:<14} {}",
                field.replace('_', " "),
                text.replace(char::is_control, " ")
            )?;
        }
    }
    let roles = Role::ALL.into_iter().filter_map(|role| {
        let has_it = |node: &&Node| node.actor.as_ref().is_some_and(|actor| actor.role() == role);
        let count = document.nodes.iter().filter(has_it).count();
        let plural = if count == 1 || role.name().ends_with('s') { "" } else { "s" };
        (count > 0).then(|| format!("{count} {}{plural}", role.name()))
    });
    let roles = Vec::from_iter(roles).join(", ");
    if !roles.is_empty() {
        writeln!(out, "{:<14} {roles}", "simulated")?;
    }
    let deformers: usize = (0..document.nodes.len()).map(|it| document.deformers(it).len()).sum();
    if deformers > 0 {
        writeln!(out, "{:<14} {deformers}", "deformers")?;
    }
    writeln!(out, "{:<14} {}", "clips", document.clips.len())?;
    let labels: Vec<_> = (0..document.clips.len()).map(|clip| document.clip_label(clip)).collect();
    let width = labels.iter().map(|label| label.chars().count()).max().unwrap_or(0).min(40);
    for (index, (clip, label)) in document.clips.iter().zip(labels).enumerate() {
        let (seconds, rate, channels, keys) =
            (clip.duration(), FrameRate::of(clip), clip.tracks.len(), clip.key_count());
        let layers = [("strips", clip.strips.len()), ("constraints", clip.constraints.len())];
        let layers =
            layers.iter().filter(|it| it.1 > 0).map(|(name, count)| format!(", {name}: {count}"));
        let layers = String::from_iter(layers);
        writeln!(
            out,
            "  {index:>3}  {label:<width$}  {seconds:>7.3} s at {rate}; channels: {channels}, keys: {keys}{layers}"
        )?;
    }
    writeln!(out, "{:<14} {}", "notices", notices.len())?;
    notices.iter().try_for_each(|notice| writeln!(out, "  {notice}"))
}
