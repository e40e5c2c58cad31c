//! Which nodes of a scene are the body that some clips move.

use inbetween_core::{Document, NodeId, Property};

/// The joints of the skeleton that the clips move most, parents first. Where they move no skin,
/// it is the nodes that they do move, with all below those.
pub(crate) fn moved_joints(document: &Document, clips: &[usize]) -> Vec<NodeId> {
    let (nodes, mut keyed) = (&document.nodes, vec![false; document.nodes.len()]);
    for track in clips.iter().flat_map(|&clip| &document.clips[clip].tracks) {
        if let Property::Translation(node) | Property::Rotation(node) = track.property {
            keyed[node] = !nodes[node].marker;
        }
    }
    let roots = Vec::from_iter((0..nodes.len()).filter(|&node| nodes[node].parent.is_none()));
    let mut moved = keyed.clone();
    for node in document.descend(&roots) {
        moved[node] |= nodes[node].parent.is_some_and(|parent| moved[parent]);
    }
    let count = |joints: &[NodeId], mask: &[bool]| joints.iter().filter(|&&it| mask[it]).count();
    let skins = document.skins.iter().map(|skin| &skin.joints);
    let main = skins.clone().max_by_key(|it| (count(it, &keyed), count(it, &moved), it.len()));
    let mut chosen = moved;
    if let Some(main) = main.filter(|main| count(main, &chosen) > 0 || !keyed.contains(&true)) {
        chosen.fill(false);
        main.iter().for_each(|&joint| chosen[joint] = true);
        let sharing = Vec::from_iter(skins.filter(|joints| count(joints, &chosen) > 0));
        sharing.into_iter().flatten().for_each(|&joint| chosen[joint] = true);
    }
    let is_body = |&node: &NodeId| chosen[node] && !nodes[node].marker && !nodes[node].deleted;
    document.descend(&roots).filter(is_body).collect()
}

/// Those of some joints that are below none of the others.
pub(crate) fn topmost(document: &Document, joints: &[NodeId]) -> Vec<NodeId> {
    let mut is_among = vec![false; document.nodes.len()];
    joints.iter().for_each(|&joint| is_among[joint] = true);
    let is_top = |&joint: &NodeId| !document.ancestry(joint).skip(1).any(|above| is_among[above]);
    joints.iter().copied().filter(is_top).collect()
}

/// The value that a share of the others are below, or zero if there are none.
pub(crate) fn quantile(values: impl IntoIterator<Item = f32>, share: f32) -> f32 {
    crate::feet::quantile(values.into_iter(), share).unwrap_or(0.0)
}
