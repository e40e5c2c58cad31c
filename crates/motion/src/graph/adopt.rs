//! Bringing the takes of another file onto a scene's skeleton.

use inbetween_core::{Document, NodeId, Poser, edit::Edit};

use crate::{Humanoid, Progress, Retarget, Take, moved::moved_joints};

/// Adds a clip of `source` to `document`, as its last. It says whether the skeletons differ, so that
/// the clip had to be retargeted.
pub fn adopt(
    document: &Document,
    source: &Document,
    clip: usize,
    name: &str,
    progress: &Progress,
) -> Result<(Vec<Edit>, bool), String> {
    let Some(twins) = twins(document, source, clip) else {
        let differs = |whose: &str, cause: String| {
            format!(
                "its skeleton is not that of the other takes, and cannot be retargeted: {whose}, {cause}"
            )
        };
        let actor = &Humanoid::find(source).map_err(|cause| differs("as for its own", cause))?;
        let body = &Humanoid::find(document).map_err(|cause| differs("as for theirs", cause))?;
        let (motion, rig) = (source, document);
        let retarget =
            Retarget { motion, actor, clip, rig, body, name, spread: 0.0, pins_feet: true };
        return Ok((retarget.run(progress)?.0, true));
    };
    let from = Take::of(source, clip)?;
    let mut take = Take::at_rest(document, from.rate, from.frames())?;
    for frame in 0..take.frames() {
        let locals = take.posture(document, frame).locals;
        twins.iter().for_each(|&(own, other)| locals[own] = from.locals(frame)[other]);
    }
    let keys = take.keys(document.clips.len(), &Take::at_rest(document, from.rate, 1)?);
    Ok((vec![Edit::NewClip { name: Some(name.into()), rate: Some(from.rate) }, keys], false))
}

/// For each joint that a clip moves, and each node above those: the document's node of the same name,
/// parent and rest pose, and itself.
fn twins(document: &Document, source: &Document, clip: usize) -> Option<Vec<(NodeId, NodeId)>> {
    let joints = moved_joints(source, &[clip]);
    let [ours, theirs] = [document, source].map(Poser::new);
    let mut found = vec![None; source.nodes.len()];
    for &joint in &joints {
        for node in Vec::from_iter(source.ancestry(joint)).into_iter().rev() {
            let other = &source.nodes[node];
            let parent = other.parent.and_then(|parent| found[parent]);
            let is_same = |&own: &NodeId| {
                let (it, [a, b]) = (
                    &document.nodes[own],
                    [(&ours, own), (&theirs, node)].map(|(poser, id)| poser.pose().locals[id]),
                );
                let is_free = parent.is_none() || node == joints[0];
                (&it.name, it.parent, it.deleted) == (&other.name, parent, false)
                    && !found.contains(&Some(own))
                    && (is_free
                        || a.translation.distance(b.translation)
                            <= 0.01 * b.translation.length() + 1e-6)
                    && a.scale.abs_diff_eq(b.scale, 0.01 * b.scale.abs().max_element())
            };
            found[node] = Some(found[node].or_else(|| (0..document.nodes.len()).find(is_same))?);
        }
    }
    let pairs = found.into_iter().enumerate().filter_map(|(other, own)| Some((own?, other)));
    (!joints.is_empty()).then(|| pairs.collect())
}
