//! The node hierarchy and the scenes.

use std::collections::HashSet;

use glam::{Affine3A, Quat, Vec3, Vec4};
use inbetween_core::{Document, Node, NodeId, Scene, Transform};
use serde_json::Value;

use super::{
    accessor::Accessors,
    json::{Json, Outcome},
    notices::Notices,
    skin,
};

/// `joints_needed` says, for each mesh, how many joints its weights refer to.
pub(super) fn read(
    root: &Value,
    document: &Document,
    joints_needed: &[usize],
    accessors: &mut Accessors,
    notices: &mut Notices,
) -> Outcome<Vec<Node>> {
    let (list, meshes) = (root.list("nodes")?, root.list("meshes")?);
    let mut nodes = root.each("nodes", |json| {
        let matrix = json.optional("matrix", Json::numbers)?.as_ref().map(skin::affine);
        let light = json
            .extension("KHR_lights_punctual")
            .map(|found| found.required("light")?.id("light", document.lights.len()));
        let mut node = Node {
            name: json.name(),
            children: json.ids("children", "node", list.len())?,
            rest: matrix
                .map_or_else(|| transform(json), |matrix| Ok(Transform::nearest(matrix)))?,
            matrix,
            mesh: json.optional_id("mesh", "mesh", meshes.len())?,
            skin: json.optional_id("skin", "skin", document.skins.len())?,
            camera: json.optional_id("camera", "camera", document.cameras.len())?,
            light: light.transpose()?,
            hidden: !json
                .extension("KHR_node_visibility")
                .map_or(Ok(true), |found| found.flag_or("visible", true))?,
            ..Node::default()
        };
        let Some(mesh) = node.mesh else { return Ok(node) };
        let owner = if json.member("weights").is_some() { json } else { &meshes[mesh] };
        node.weights = owner.list("weights")?.iter().map(Json::number).collect::<Outcome<_>>()?;
        node.weights.resize(document.meshes[mesh].target_count(), 0.0);
        accessors.views.reserve(
            json,
            node.weights.len() + 64 * document.meshes[mesh].primitives.len(),
            4,
        )?;
        if let Some(instancing) = json.extension("EXT_mesh_gpu_instancing") {
            node.instances = instances(instancing.required("attributes")?, accessors, notices)?;
        }
        if let Some(skin) = node.skin {
            let (has, needs) = (document.skins[skin].joints.len(), joints_needed[mesh]);
            if needs > has {
                let cause = format!(
                    "mesh {mesh} has weights for joint {}, but skin {skin} has only {has} joints",
                    needs - 1
                );
                return Err(json.required("skin")?.fault(cause));
            }
            if needs == 0 {
                notices.add(
                    json,
                    "a node has a skin, but its mesh has no weights; it is shown unskinned",
                );
            }
        }
        Ok(node)
    })?;
    link(list, &mut nodes)?;
    Ok(nodes)
}

fn unit_rotation(numbers: Vec4) -> Quat {
    // What is of unit length but for rounding is left, so that it reads back as it was saved.
    let is_unit = (numbers.length() - 1.0).abs() < 1e-6;
    Quat::from_vec4(if is_unit { numbers } else { numbers.normalize_or(Vec4::W) })
}

pub(super) fn transform(json: &Value) -> Outcome<Transform> {
    Ok(Transform {
        translation: json.numbers_or::<3, _>("translation", Vec3::ZERO)?,
        rotation: unit_rotation(json.numbers_or::<4, _>("rotation", Vec4::W)?),
        scale: json.numbers_or::<3, _>("scale", Vec3::ONE)?,
    })
}

fn instances(
    attributes: &Value,
    accessors: &mut Accessors,
    notices: &mut Notices,
) -> Outcome<Vec<Affine3A>> {
    let translations =
        attributes.optional("TRANSLATION", |found| accessors.vectors::<3>(found, notices))?;
    let rotations =
        attributes.optional("ROTATION", |found| accessors.vectors::<4>(found, notices))?;
    let scales = attributes.optional("SCALE", |found| accessors.vectors::<3>(found, notices))?;
    let counts = [
        translations.as_deref().map(<[_]>::len),
        rotations.as_deref().map(<[_]>::len),
        scales.as_deref().map(<[_]>::len),
    ];
    let count = counts.into_iter().flatten().max().unwrap_or(0);
    if counts.into_iter().flatten().any(|other| other != count) {
        return Err(attributes.fault("its accessors differ in length"));
    }
    accessors.views.reserve(attributes, count, size_of::<Affine3A>())?;
    let instance = |index: usize| {
        Affine3A::from_scale_rotation_translation(
            scales.as_ref().map_or(Vec3::ONE, |scales| scales[index].into()),
            rotations
                .as_ref()
                .map_or(Quat::IDENTITY, |rotations| unit_rotation(rotations[index].into())),
            translations.as_ref().map_or(Vec3::ZERO, |translations| translations[index].into()),
        )
    };
    Ok((0..count).map(instance).collect())
}

/// Gives each node its parent, and makes sure that the nodes form trees.
fn link(list: &[Value], nodes: &mut [Node]) -> Outcome<()> {
    for parent in 0..nodes.len() {
        for place in 0..nodes[parent].children.len() {
            let child = nodes[parent].children[place];
            if let Some(other) = nodes[child].parent.replace(parent) {
                let cause = format!(
                    "node {child} is already a child of node {other}, and can have only one parent"
                );
                return Err(list[parent].list("children")?[place].fault(cause));
            }
        }
    }
    // With one parent each, a node that no root leads to lies on a loop or below one.
    let mut reached = vec![false; nodes.len()];
    let mut pending: Vec<NodeId> =
        (0..nodes.len()).filter(|&node| nodes[node].parent.is_none()).collect();
    while let Some(node) = pending.pop() {
        reached[node] = true;
        pending.extend(&nodes[node].children);
    }
    let Some(stranded) = reached.iter().position(|&reached| !reached) else { return Ok(()) };
    let on_loop = (0..nodes.len()).fold(stranded, |node, _| nodes[node].parent.unwrap_or(node));
    Err(list[on_loop].required("children")?.fault(format!("node {on_loop} is its own ancestor")))
}

/// The scenes, and which is the default.
pub(super) fn scenes(
    root: &Value,
    document: &Document,
    notices: &mut Notices,
) -> Outcome<(Vec<Scene>, usize)> {
    let scenes = root.each("scenes", |json| {
        let mut roots = json.ids("nodes", "node", document.nodes.len())?;
        let (listed, count): (HashSet<NodeId>, _) = (roots.iter().copied().collect(), roots.len());
        let mut seen = HashSet::new();
        roots.retain(|&node| {
            seen.insert(node)
                && !document.ancestry(node).skip(1).any(|above| listed.contains(&above))
        });
        if roots.len() < count {
            notices.add(
                json,
                "a scene lists some nodes twice, or with their parents; each is shown once",
            );
        }
        Ok(Scene { name: json.name(), roots, implied: false })
    })?;
    if scenes.is_empty() {
        let roots: Vec<_> = (0..document.nodes.len())
            .filter(|&node| document.nodes[node].parent.is_none())
            .collect();
        if !roots.is_empty() {
            notices.add(root, "the file has no scene; all its nodes are shown");
        }
        return Ok((vec![Scene { name: String::new(), roots, implied: true }], 0));
    }
    let default = root.optional_id("scene", "scene", scenes.len())?.unwrap_or(0);
    Ok((scenes, default))
}

/// Lets clips move the nodes that the file places by a matrix.
pub(super) fn free_animated(
    root: &Value,
    document: &mut Document,
    notices: &mut Notices,
) -> Outcome<()> {
    let list = root.list("nodes")?;
    for track in document.clips.iter().flat_map(|clip| &clip.tracks) {
        if let Some(node) = track.property.placed_node()
            && document.nodes[node].matrix.take().is_some()
        {
            notices.add(
                &list[node],
                "an animated node has a matrix; it is split into translation, rotation and scale",
            );
        }
    }
    Ok(())
}
