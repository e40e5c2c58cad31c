//! The commands that change nodes and poses.

use std::collections::BTreeSet;

use glam::{Affine3A, Vec3};
use inbetween_core::{
    Mirror, NodeId, Poser, Property, Route, Transform,
    edit::{Addition, Edit, Preset, Ref, Snippet, Value},
};

use crate::{
    chrome::Naming,
    commands::Command::{self, *},
    session::{Action, Session},
};

/// It outlasts the scene, so that a pose can be taken to another file with the same rig.
#[derive(Default)]
pub(crate) struct Clipboard {
    pub(crate) pose: Vec<Copied>,
    pub(crate) keys: Vec<Snippet>,
    /// The session that each came from.
    pub(super) sessions: [u64; 2],
}

pub(crate) struct Copied {
    node: NodeId,
    name: String,
    transform: Transform,
    weights: Vec<f32>,
}

impl Session {
    /// Puts the selection below a node. What has no keys and is no joint stays where it is seen.
    pub(crate) fn reparent(&mut self, parent: Option<NodeId>) {
        let document = self.document();
        let mut poser = Poser::new(&document);
        let worlds = &poser.seek(&document, self.stage.moment()).worlds;
        let tracks = document.clips.iter().flat_map(|clip| &clip.tracks);
        let keyed = BTreeSet::from_iter(tracks.filter_map(|it| it.property.placed_node()));
        let below = |node, world: &dyn Fn(NodeId) -> Affine3A| {
            parent.map_or(Affine3A::IDENTITY, world).inverse() * world(node)
        };
        let mut edits = Vec::new();
        for node in self.focus.selection().filter(|&node| Some(node) != parent) {
            edits.push(Edit::Reparent { node: node.into(), parent: parent.map(Ref::from) });
            let seen = below(node, &|it| worlds[it]);
            let stays = seen.abs_diff_eq(below(node, &|it| document.rest_world(it)), 1e-5);
            if !(stays || keyed.contains(&node) || self.is_joint[node]) && seen.is_finite() {
                let Transform { translation, rotation, scale } = Transform::nearest(seen);
                let set = |property: Property, numbers: &[f32]| Edit::SetValue {
                    address: property.into(),
                    value: Value::Numbers(numbers.into()),
                };
                edits.extend([
                    set(Property::Translation(node), &translation.to_array()),
                    set(Property::Rotation(node), &rotation.to_array()),
                    set(Property::Scale(node), &scale.to_array()),
                ]);
            }
        }
        self.perform(Action::new(if parent.is_some() { "Parent" } else { "Unparent" }, edits));
    }

    /// Returns a name to ask for, if the command needs one.
    pub(super) fn run_on_scene(
        &mut self,
        command: Command,
        clipboard: &mut Clipboard,
    ) -> Option<Naming> {
        let (document, selection) = (self.document(), Vec::from_iter(self.focus.selection()));
        let nodes = || selection.iter().map(|&node| Ref::from(node)).collect();
        let subject = match selection[..] {
            [] => "Changes".into(),
            [node] => document.node_label(node),
            _ => format!("{} Nodes", selection.len()),
        };
        let each =
            |properties: &'static [fn(NodeId) -> Property]| {
                Vec::from_iter(selection.iter().flat_map(|&node| {
                    properties.iter().map(move |property| (property(node), None))
                }))
            };
        match command {
            Undo => self.travel(self.history.done() - 1),
            Redo => self.travel(self.history.done() + 1),
            Deselect if !self.keys.is_empty() => self.keys = Default::default(),
            Deselect => {
                self.focus.select([]);
                self.focus.vertex = None;
            }
            SelectAll => self.focus.select(document.scene_nodes(self.scene)),
            SelectBelow => {
                self.focus.select(document.descend(&selection).chain(self.focus.selected))
            }
            Rename => {
                let node = self.focus.selected?;
                return Some(Naming::new(
                    "Rename Node",
                    Edit::Rename { node: node.into(), name: document.nodes[node].name.clone() },
                ));
            }
            Duplicate => {
                self.edit(format!("Duplicate {subject}"), Edit::Duplicate { nodes: nodes() })
            }
            Delete => self.edit(format!("Delete {subject}"), Edit::Delete { nodes: nodes() }),
            Parent => self.reparent(self.focus.selected),
            Unparent => self.reparent(None),
            KeySelected => {
                let mut channels =
                    each(&[Property::Translation, Property::Rotation, Property::Scale]);
                // A joint seldom does more than turn, so its other properties are keyed only if they are in use.
                channels.retain(|&(property, _)| {
                    let in_use =
                        self.clip().is_some_and(|(_, clip)| clip.track(property).is_some());
                    in_use
                        || matches!(property, Property::Rotation(_))
                        || property.node().is_some_and(|node| !self.is_joint[node])
                });
                channels.retain(|(property, _)| !self.held.contains_key(property));
                channels.extend(self.held.keys().map(|&property| (property, None)));
                self.set_keys(&format!("Key {subject}"), channels);
            }
            KeyPosition => self.set_keys("Key Position", each(&[Property::Translation])),
            KeyRotation => self.set_keys("Key Rotation", each(&[Property::Rotation])),
            KeyScale => self.set_keys("Key Scale", each(&[Property::Scale])),
            DropUnkeyed => self.adjust("Drop Unkeyed Changes", |session| session.held.clear()),
            CopyPose => {
                (clipboard.pose, clipboard.sessions[0]) = (self.copy_pose(), self.id);
                self.message = Some(match &clipboard.pose[..] {
                    [only] => format!("Copied the pose of {}", document.node_label(only.node)),
                    all => format!("Copied the pose of {} nodes", all.len()),
                });
            }
            PastePose => self.paste_pose(
                "Paste Pose",
                &clipboard.pose,
                clipboard.sessions[0] == self.id,
                false,
            ),
            PasteMirrored => self.paste_pose(
                "Paste Mirrored Pose",
                &clipboard.pose,
                clipboard.sessions[0] == self.id,
                true,
            ),
            MirrorPose => self.paste_pose("Mirror Pose", &self.copy_pose(), true, true),
            ResetPose => {
                let at_rest = |Copied { node, name, .. }| Copied {
                    node,
                    name,
                    transform: document.nodes[node].rest,
                    weights: document.nodes[node].weights.clone(),
                };
                self.paste_pose(
                    "Reset to Rest",
                    &Vec::from_iter(self.copy_pose().into_iter().map(at_rest)),
                    true,
                    false,
                );
            }
            FollowPath => self.lay_path(self.focus.selected?),
            _ => {}
        }
        None
    }

    /// That of the selection, or of everything. A skinned mesh stands for its joints.
    fn copy_pose(&self) -> Vec<Copied> {
        let document = self.stage.document();
        let joints = |node: NodeId| {
            document.nodes[node]
                .skin
                .into_iter()
                .flat_map(|skin| document.skins[skin].joints.iter().copied())
        };
        let mut nodes: std::collections::BTreeSet<NodeId> =
            self.focus.selection().flat_map(|node| joints(node).chain([node])).collect();
        if nodes.is_empty() {
            // Without a selection, what is neither keyed nor a joint is scenery.
            let keyed = self
                .clip()
                .into_iter()
                .flat_map(|(_, clip)| &clip.tracks)
                .filter_map(|track| track.property.node());
            nodes = document
                .scene_nodes(self.scene)
                .filter(|&node| self.is_joint[node])
                .chain(keyed)
                .collect();
        }
        let copy = |node: NodeId| Copied {
            node,
            name: document.nodes[node].name.clone(),
            transform: self.transform(node),
            weights: self.value(Property::Weights(node)),
        };
        nodes.into_iter().map(copy).collect()
    }

    /// A pose from another scene goes by names.
    fn paste_pose(&mut self, name: &str, pose: &[Copied], same_scene: bool, mirrored: bool) {
        let document = self.document();
        let (mirror, mut settings) = (mirrored.then(|| Mirror::new(&document)), Vec::new());
        for copied in pose {
            let by_name = || {
                document
                    .nodes
                    .iter()
                    .position(|node| node.name == copied.name && !node.name.is_empty())
            };
            let node = if same_scene { Some(copied.node) } else { by_name() };
            let Some(node) =
                node.filter(|&node| document.nodes.get(node).is_some_and(|node| !node.deleted))
            else {
                continue;
            };
            settings.extend(match &mirror {
                Some(mirror) => self.settings_for(
                    mirror.counterpart(node),
                    mirror.reflect(&document, mirror.counterpart(node), copied.transform),
                ),
                None => self.settings_for(node, copied.transform),
            });
            let (property, now) = (Property::Weights(node), self.value(Property::Weights(node)));
            settings.extend(
                (now.len() == copied.weights.len() && now != copied.weights)
                    .then(|| (property, None, copied.weights.clone())),
            );
        }
        if settings.is_empty() {
            return self.message = Some(format!("{name}: nothing would change"));
        }
        let action = self.setting(name, settings);
        self.perform(action);
    }

    /// Things stand on the ground, lights hang above it, and a camera takes the present view.
    pub(crate) fn add(&mut self, kind: Addition) {
        let (eye, node) = (self.camera.eye(&self.stage), self.stage.document().nodes.len());
        let rooms =
            self.radiosity.solution().map(|it| it.bounds_of_rooms()).filter(|it| !it.is_empty());
        let within = |height: f32| {
            rooms.map(|it| it.centre().with_y(it.min.y + height * (it.max.y - it.min.y)))
        };
        let position = match kind {
            Addition::Camera => eye.position,
            // In a lit room, whatever its size, they are of use only inside.
            Addition::PointLight | Addition::SpotLight if let Some(high) = within(0.8) => high,
            Addition::LightMeter if let Some(middle) = within(0.5) => middle,
            Addition::PointLight => Vec3::new(1.0, 2.5, 1.0),
            Addition::SpotLight | Addition::Sun => Vec3::Y * 3.0,
            Addition::Sky => Vec3::Y * 4.0,
            Addition::LightMeter => Vec3::Y * 0.8,
            Addition::Plane | Addition::Empty => Vec3::ZERO,
            Addition::Torus => Vec3::Y * 0.125,
            _ => Vec3::Y * 0.5,
        };
        let add = Edit::Add {
            kind,
            name: None,
            parent: None,
            position: Some(position.into()),
            scene: Some(self.scene.into()),
        };
        let aim = Edit::SetValue {
            address: Property::Rotation(node).into(),
            value: Value::Numbers(eye.rotation.to_array().into()),
        };
        self.perform(Action::new(
            format!("Add {}", kind.label()),
            [add].into_iter().chain((kind == Addition::Camera).then_some(aim)),
        ));
    }

    pub(crate) fn add_preset(&mut self, preset: Preset) {
        let scene = Some(self.scene.into());
        // A joint ties the node that was selected last to the one before it.
        let own = self.focus.selected.filter(|_| preset.group() == "Joints");
        let anchor = own.and_then(|own| self.focus.selection().filter(|&it| it != own).last());
        let add = Edit::AddPreset {
            preset,
            name: None,
            parent: own.map(Into::into),
            position: None,
            scene,
        };
        let tie = anchor.map(|anchor| Edit::SetLinks {
            node: self.stage.document().nodes.len().into(),
            source: None,
            model: None,
            clip: None,
            anchor: Some(Some(anchor.into())),
        });
        let edits = [add].into_iter().chain(tie).chain(self.time_to_simulate());
        self.perform(Action::new(format!("Add {}", preset.label()), edits));
    }

    /// A first path, which winds away from where the node is.
    fn lay_path(&mut self, node: NodeId) {
        let Some((clip, making)) = self.clip_to_key() else { return };
        let parent = self.stage.document().nodes[node]
            .parent
            .map(|parent| self.stage.pose().worlds[parent].matrix3.inverse());
        let (start, stride) =
            (self.transform(node).translation, 0.1 * self.camera.eye(&self.stage).focus);
        let point = |step: [f32; 3]| {
            (start
                + parent.filter(|by| by.is_finite()).unwrap_or_default()
                    * (Vec3::from(step) * stride))
                .to_array()
        };
        let points =
            [[0.0; 3], [1.0, 0.0, -1.0], [2.0, 0.0, 0.0], [3.0, 0.0, -1.0]].map(point).into();
        let path = Edit::SetPath {
            clip: clip.into(),
            node: node.into(),
            path: Route { points, closed: false, turns: true },
            during: None,
            eased: false,
        };
        self.perform(Action::new("Follow a Path", making.into_iter().chain([path])));
    }
}
