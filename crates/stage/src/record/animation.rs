//! The scene with its solid particles as animated nodes, and its bodies and fluids as animation, in
//! place of their roles.

use std::collections::BTreeSet;

use inbetween_core::{
    Clip, Document, Drawing, Interpolation, Keys, Node, NodeId, Playing, Property, Role, Samples,
    Setting, Track, edit::Edit, standard_channels,
};

use inbetween_rig::Flattened;

use super::{
    RecordError, Take,
    lives::{Census, History, check_nodes},
    matter::Footage,
    slots::{self, Writer},
};
use crate::Stage;

const ONLY_PLY: &str = "a bake to name-####.ply";

pub(super) fn bake(
    stage: &Stage,
    take: &Take,
    census: &Census,
    (subjects, footage): (&BTreeSet<NodeId>, Footage),
    notices: &mut Vec<(NodeId, String)>,
) -> Result<(Document, Vec<Flattened>), RecordError> {
    let source = &*stage.document;
    let solid = census.emitters.iter().filter(|(_, history)| !history.figures.is_empty());
    let emitters =
        Vec::from_iter(solid.map(|(&node, history)| (node, history, slots::share_out(history))));
    if emitters.is_empty() && subjects.is_empty() && !take.has_deformers {
        return Err(RecordError::Refused(format!(
            "glTF holds only particles that are drawn as spheres or models, bodies and liquids, and there are none. \
             Other particles and oceans need {ONLY_PLY}, and smoke and fire cannot be baked"
        )));
    }
    check_nodes(
        emitters.iter().flat_map(|(.., slots)| slots).map(|slot| slot.figure.members.len()).sum(),
    )?;

    let mut writer = Writer::new(source, stage.scene, take);
    for (node, history, slots) in &emitters {
        let name = source.node_label(*node);
        let group = writer.add_node(Node { name: format!("{name} particles"), ..Node::default() });
        for (number, slot) in slots.iter().enumerate() {
            writer.add_slot(slot, group, &format!("{name} {number}"));
        }
        notices.extend(losses(history).map(|loss| (*node, loss)));
    }
    let (mut baked, tracks) = (writer.baked, writer.tracks);
    let done = BTreeSet::from_iter(emitters.iter().map(|&(node, ..)| node).chain(subjects.clone()));
    for (node, role) in source.systems(stage.scene) {
        if take.wants(stage, node) && !done.contains(&node) {
            let is_emitter = role == inbetween_core::Role::Emitter;
            let or =
                if is_emitter { ", or particles that are drawn as spheres or models" } else { "" };
            notices.push((node, format!("glTF animation cannot hold it, so it is still simulated. Other programs need {ONLY_PLY}{or}")));
        }
    }
    if done.is_empty() {
        return Ok((baked, Vec::new()));
    }
    retire(&mut baked, &done, notices)?;

    let clip = match take.moment.playing {
        Playing::Clip(clip) => {
            let own = &baked.clips[clip];
            if own.warp().is_some() || own.is_layered() && !subjects.is_empty() {
                make_plain(&mut baked, clip, take)?;
            }
            clip
        }
        Playing::Rest | Playing::All => {
            baked.clips.push(Clip { name: "Simulation".into(), ..Clip::default() });
            baked.clips.len() - 1
        }
    };
    let length =
        take.rate.key_time(take.frames[1]).max(take.moment.playing.duration(source) as f32);
    let meshes = footage.write((stage, take), subjects, (&mut baked, clip), notices)?;
    let clip = &mut baked.clips[clip];
    clip.tracks.extend(tracks);
    clip.rate = Some(take.rate.0);
    if clip.duration() < length.into() {
        clip.length = Some(length);
    }
    Ok((baked, meshes))
}

fn losses(history: &History) -> impl Iterator<Item = String> {
    let losses = [
        (
            history.changes_color,
            "each particle has the mean of its colours. Colour over life needs",
        ),
        (history.was_soft, "it is left out while it is drawn as sprites or streaks. Those need"),
    ];
    losses.into_iter().filter(|(is_so, _)| *is_so).map(|(_, loss)| format!("{loss} {ONLY_PLY}"))
}

/// Takes the baked nodes' roles away. An emitter that a remaining emitter follows goes on unseen.
fn retire(
    baked: &mut Document,
    done: &BTreeSet<NodeId>,
    notices: &mut Vec<(NodeId, String)>,
) -> Result<(), RecordError> {
    let source = |&node: &NodeId| baked.nodes[node].actor.as_ref()?.source;
    let remaining = (0..baked.nodes.len()).filter(|node| !done.contains(node));
    let chains = remaining
        .flat_map(|node| std::iter::successors(source(&node), source).take(baked.nodes.len()));
    let followed = BTreeSet::from_iter(chains);
    for &node in done {
        let emits = baked.nodes[node].actor.as_ref().is_some_and(|it| it.role() == Role::Emitter);
        if !(emits && followed.contains(&node)) {
            let edit = Edit::SetRole { node: node.into(), role: None };
            baked
                .apply(&[edit], &mut Default::default())
                .map_err(|refusal| RecordError::Refused(refusal.to_string()))?;
            continue;
        }
        let unseen = [(Setting::Drawing, Drawing::Glow.value()), (Setting::Brightness, [0.0])];
        for (setting, value) in unseen {
            let actor = &mut baked.nodes[node].actor;
            *actor = actor.take().map(|actor| actor.with(setting, &value).into());
            for clip in &mut baked.clips {
                clip.tracks.retain(|track| track.property != Property::Setting(node, setting));
            }
        }
        notices.push((
            node,
            "it keeps its role, unseen, because an emitter that is not baked follows it".into(),
        ));
    }
    Ok(())
}

/// Applies a clip's time warp, strips and constraints to its keys, since the baked keys must not pass
/// through them.
fn make_plain(baked: &mut Document, clip: usize, take: &Take) -> Result<(), RecordError> {
    let warped = &baked.clips[clip];
    let standard = standard_channels(baked, warped).map_err(|property| {
        let owner = property.owner().label(baked);
        RecordError::Refused(format!(
            "the {} of {owner:?} repeats too often to be written as keys",
            property.name()
        ))
    })?;
    let frames = 0..=take.rate.frame(warped.duration());
    let settings =
        warped.tracks.iter().filter(|track| !track.muted && track.property.is_setting()).map(
            |track| {
                let value = |frame| {
                    warped.value(
                        baked,
                        track.property,
                        warped.key_time(track.property, take.rate.time(frame)),
                    )
                };
                let samples = Samples {
                    interpolation: if track.property.is_stepped() {
                        Interpolation::Step
                    } else {
                        Interpolation::Linear
                    },
                    times: frames.clone().map(|frame| take.rate.key_time(frame)).collect(),
                    values: frames.clone().flat_map(value).collect(),
                };
                (track.property, samples)
            },
        );
    let all =
        standard.into_iter().map(|channel| (channel.property, channel.samples)).chain(settings);
    baked.clips[clip].tracks =
        all.map(|(property, samples)| Track::new(property, Keys::Samples(samples))).collect();
    (baked.clips[clip].strips, baked.clips[clip].constraints) = Default::default();
    Ok(())
}
