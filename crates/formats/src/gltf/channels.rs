//! Making an animation of a new glTF file.

use serde_json::{Value, json};

use super::{GltfBuilder, project};

const POINTER: &str = "KHR_animation_pointer";
const VISIBILITY: &str = "KHR_node_visibility";

impl GltfBuilder {
    pub(crate) fn set_visible(&mut self, node: usize, visible: bool) {
        self.declare(VISIBILITY);
        self.json["nodes"][node]["extensions"][VISIBILITY] = json!({"visible": visible});
    }
}

#[derive(Default)]
pub(crate) struct Channels {
    channels: Vec<Value>,
    samplers: Vec<Value>,
}

impl Channels {
    fn push(&mut self, target: Value, sampler: Value) {
        self.channels.push(json!({"sampler": self.samplers.len(), "target": target}));
        self.samplers.push(sampler);
    }

    /// `input` and `output` are accessors.
    pub(crate) fn add(&mut self, node: usize, path: &str, input: usize, output: usize) {
        self.push(json!({"node": node, "path": path}), json!({"input": input, "output": output}));
    }

    /// Shows and hides a node from each of some times on.
    pub(crate) fn show(
        &mut self,
        gltf: &mut GltfBuilder,
        node: usize,
        keys: &[(f32, bool)],
        at_rest: bool,
    ) {
        let (times, shown): (Vec<f32>, Vec<u8>) =
            keys.iter().map(|&(time, shown)| (time, u8::from(shown))).unzip();
        gltf.set_visible(node, at_rest);
        let (input, output) = (gltf.accessor(&times), gltf.accessor(&shown));
        self.point(gltf, &format!("/nodes/{node}/extensions/{VISIBILITY}/visible"), input, output);
        self.samplers[self.channels.len() - 1]["interpolation"] = "STEP".into();
    }

    /// Animates what a JSON pointer names.
    pub(crate) fn point(
        &mut self,
        gltf: &mut GltfBuilder,
        pointer: &str,
        input: usize,
        output: usize,
    ) {
        gltf.declare(POINTER);
        let target = json!({"path": "pointer", "extensions": {POINTER: {"pointer": pointer}}});
        self.push(target, json!({"input": input, "output": output}));
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.channels.is_empty()
    }

    /// Adds the animation, unless it has no channel. `rate` is in frames per second.
    pub(crate) fn finish(self, gltf: &mut GltfBuilder, name: &str, rate: f64) {
        if !self.is_empty() {
            gltf.declare_project();
            let mut animation =
                json!({"name": name, "extensions": {project::NAME: {"rate": rate}}});
            animation["channels"] = self.channels.into();
            animation["samplers"] = self.samplers.into();
            gltf.add("animations", animation);
        }
    }
}
