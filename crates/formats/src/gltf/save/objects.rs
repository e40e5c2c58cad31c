//! Writing the differences between objects and what their JSON says.

use inbetween_core::{Document, Lens, LightKind, Node, Owner, Property, Transform};
use serde_json::{Value, json};

use super::{Draft, reach, references::List, remove, set_list, to_json};
use crate::gltf::{json::Json, material, nodes, notices::Notices, optics, pointer, skin};

pub(super) fn set_name(json: &mut Value, name: &str) {
    if name.is_empty() && !json.name().is_empty() {
        remove(json, "name");
    } else if json.name() != name {
        json["name"] = name.into();
    }
}

fn set_ids(json: &mut Value, key: &str, ids: &[usize]) {
    if json.ids(key, "", usize::MAX).ok().as_deref() != Some(ids) {
        set_list(json, key, ids.iter().map(|&id| id.into()).collect());
    }
}

impl Draft<'_> {
    pub(super) fn patch_objects(&mut self) {
        let document = self.document;
        self.patch_meshes();
        self.patch_binds();
        // What the JSON says now, to compare with.
        let mut said = Document::default();
        for (id, own) in document.materials.iter().enumerate() {
            let json = self.named(List::Materials, id, &own.name, || json!({}));
            if own.double_sided && json.member("doubleSided").and_then(Value::as_bool) != Some(true)
            {
                json["doubleSided"] = true.into();
            }
            said.materials.push(
                material::read(json, usize::MAX, &mut Notices::default()).unwrap_or_default(),
            );
        }
        for (id, own) in document.lights.iter().enumerate() {
            let json = self.named(List::Lights, id, &own.name, || match own.kind {
                LightKind::Directional | LightKind::Sky => json!({"type": "directional"}),
                LightKind::Point => json!({"type": "point"}),
                LightKind::Spot => json!({"type": "spot", "spot": {}}),
            });
            said.lights.push(optics::light(json).unwrap_or(own.clone()));
        }
        for (id, own) in document.cameras.iter().enumerate() {
            let json = self.named(List::Cameras, id, &own.name, || match own.lens {
                Lens::Perspective { .. } => json!({"type": "perspective", "perspective": {"yfov": 1, "znear": 1}}),
                Lens::Orthographic { .. } => json!({"type": "orthographic", "orthographic": {"xmag": 1, "ymag": 1, "znear": 1}}),
            });
            said.cameras.push(optics::camera(json).unwrap_or(own.clone()));
        }
        let changed = |id: usize, same: bool, owner: fn(usize) -> Owner| (!same).then(|| owner(id));
        let materials = document
            .materials
            .iter()
            .zip(&said.materials)
            .enumerate()
            .map(|(id, (a, b))| changed(id, a == b, Owner::Material));
        let lights = document
            .lights
            .iter()
            .zip(&said.lights)
            .enumerate()
            .map(|(id, (a, b))| changed(id, a == b, Owner::Light));
        let cameras = document
            .cameras
            .iter()
            .zip(&said.cameras)
            .enumerate()
            .map(|(id, (a, b))| changed(id, a == b, Owner::Camera));
        for property in materials
            .chain(lights)
            .chain(cameras)
            .flatten()
            .flat_map(|owner| owner.properties(document))
        {
            if property.rest(document) != property.rest(&said) {
                self.write_rest(property);
            }
        }
        let keyed = self.newly_placed();
        for (id, node) in document.nodes.iter().enumerate() {
            self.patch_node(id, node, keyed.contains(&id));
        }
        self.patch_scenes();
    }

    /// An object's JSON, which `blank` starts if the object is new.
    fn named(
        &mut self,
        list: List,
        id: usize,
        name: &str,
        blank: impl FnOnce() -> Value,
    ) -> &mut Value {
        let json = &mut self.items_mut(list)[id];
        if json.is_null() {
            *json = blank();
        }
        set_name(json, name);
        json
    }

    /// The JSON of a property that is not a node's transform, with the extensions on the way declared.
    pub(super) fn reach_property(&mut self, property: Property) -> &mut Value {
        let pointer = pointer::of(property, self.document);
        let steps = || pointer.split('/').skip(1);
        steps()
            .filter(|step| step.starts_with("KHR_"))
            .for_each(|name| self.declare("extensionsUsed", name));
        reach(&mut self.json, steps())
    }

    pub(super) fn write_rest(&mut self, property: Property) {
        let value = property.rest(self.document).unwrap_or_default();
        *self.reach_property(property) = match (property, &value[..]) {
            (Property::Visible(_), [visible]) => (*visible != 0.0).into(),
            (Property::Weights(_), _) | (_, [_, _, ..]) => to_json(&value),
            _ => to_json(&value.first()),
        };
    }

    /// `is_keyed` says that an edited clip moves it, which glTF allows only without a matrix.
    fn patch_node(&mut self, id: usize, node: &Node, is_keyed: bool) {
        if node.deleted {
            return self.items_mut(List::Nodes)[id] = json!({});
        }
        let by_mesh =
            node.mesh.map_or(Value::Null, |mesh| self.items(List::Meshes)[mesh]["weights"].clone());
        let is_reshaped = node
            .mesh
            .is_some_and(|mesh| self.items(List::Meshes)[mesh] != self.source.json["meshes"][mesh]);
        let json = self.named(List::Nodes, id, &node.name, || json!({}));
        set_ids(json, "children", &node.children);
        // A bake gives a node another mesh, which is where the old one's skin and copies had put it.
        if json.member("mesh").and_then(|it| it.whole().ok()) != node.mesh {
            if node.skin.is_none() {
                remove(json, "skin");
            }
            if let Some(all) = json.get_mut("extensions").filter(|_| node.instances.is_empty()) {
                remove(all, "EXT_mesh_gpu_instancing");
            }
        }
        for (key, index) in [("mesh", node.mesh), ("skin", node.skin), ("camera", node.camera)] {
            index
                .filter(|&index| json[key].as_f64() != Some(index as f64))
                .inspect(|&index| json[key] = index.into());
        }
        if node.mesh.is_none() {
            remove(json, "mesh");
        }
        let matrix = json
            .optional("matrix", Json::numbers)
            .ok()
            .flatten()
            .map(|columns| Transform::nearest(skin::affine(&columns)));
        let mut said = matrix.or_else(|| nodes::transform(json).ok()).unwrap_or_default();
        if matrix.is_some() && (said != node.rest || is_keyed) {
            for key in ["matrix", "translation", "rotation", "scale"] {
                remove(json, key);
            }
            said = Transform::default();
        }
        for ((property, value), (_, old)) in
            node.rest.values(id).into_iter().zip(said.values(id)).filter(|_| said != node.rest)
        {
            if value != old {
                json[property.name()] = to_json(&value);
            }
        }
        let listed = json.member("weights").and_then(Value::as_array);
        if is_reshaped && listed.is_some_and(|all| all.len() != node.weights.len()) {
            remove(json, "weights");
        }
        let weights = json.member("weights").unwrap_or(&by_mesh);
        let weights_differ = node
            .weights
            .iter()
            .enumerate()
            .any(|(target, &weight)| weights[target].number().unwrap_or(0.0) != weight);
        let was_hidden = json["extensions"]["KHR_node_visibility"]["visible"] == false;
        if let Some(light) = node.light.filter(|&light| {
            json["extensions"]["KHR_lights_punctual"]["light"].as_f64() != Some(light as f64)
        }) {
            *reach(json, ["extensions", "KHR_lights_punctual", "light"]) = light.into();
            self.declare("extensionsUsed", "KHR_lights_punctual");
        }
        for (differs, property) in [
            (weights_differ, Property::Weights(id)),
            (was_hidden != node.hidden, Property::Visible(id)),
        ] {
            if differs {
                self.write_rest(property);
            }
        }
    }

    fn patch_scenes(&mut self) {
        let document = self.document;
        for (id, scene) in document.scenes.iter().enumerate().filter(|(_, scene)| !scene.implied) {
            if self.json["scenes"][id].is_null() {
                (self.json["scenes"], self.json["scene"]) = (json!([{}]), json!(0));
            }
            if self.source.roots.get(id) != Some(&scene.roots)
                || self.source.json["scenes"][id].is_null()
            {
                set_ids(&mut self.json["scenes"][id], "nodes", &scene.roots);
            } else if let Some(Value::Array(listed)) = self.json["scenes"][id].get_mut("nodes") {
                // It may list nodes twice over, which is not ours to mend unless they are gone.
                listed.retain(|node| node.whole().is_ok_and(|node| !document.nodes[node].deleted));
            }
        }
        let tree_changed = self.source.json["nodes"] != self.json["nodes"];
        for (id, skin) in document.skins.iter().enumerate() {
            let json = &mut self.items_mut(List::Skins)[id];
            let listed = json.ids("joints", "", usize::MAX).unwrap_or_default();
            set_ids(json, "joints", &skin.joints);
            let is_above_all = |root: usize| {
                skin.joints.iter().all(|&joint| document.ancestry(joint).any(|above| above == root))
            };
            if json
                .optional_id("skeleton", "", document.nodes.len())
                .ok()
                .flatten()
                .is_some_and(|root| (tree_changed || skin.joints != listed) && !is_above_all(root))
            {
                remove(json, "skeleton");
            }
        }
    }
}
