//! Small scenes, lit and baked.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use glam::{Vec2, Vec3};
use inbetween_core::{Document, Moment, Skinning};
use inbetween_formats::GltfBuilder;
use inbetween_gpu::Gpu;
use inbetween_radiosity::{Kernels, Solution, Solver};
use inbetween_stage::{BakeError, BakeOptions, Focus, PlacedCamera, Stage, bake};
use serde_json::{Value, json};

use super::viewer::Viewer;

/// A corner and two sides. It faces along their cross product.
pub(super) type Quad = [Vec3; 3];

/// With no light of its own, it has a plain sky.
pub(super) struct Set(pub(super) GltfBuilder);

pub(super) struct Lit {
    pub(super) solution: Arc<Solution>,
    pub(super) document: Arc<Document>,
    cameras: Vec<PlacedCamera>,
}

pub(super) fn matt(grey: f32) -> Value {
    json!({"pbrMetallicRoughness": {"baseColorFactor": [grey, grey, grey, 1], "metallicFactor": 0}})
}

/// It faces up.
pub(super) fn level(corner: [f32; 3], [x, z]: [f32; 2]) -> Quad {
    [corner.into(), Vec3::Z * z, Vec3::X * x]
}

pub(super) fn turned([corner, a, b]: Quad) -> Quad {
    [corner, b, a]
}

/// The six sides of a box, facing in.
pub(super) fn room(least: [f32; 3], most: [f32; 3]) -> Vec<Quad> {
    let (least, most) = (Vec3::from(least), Vec3::from(most));
    let side = |axis: usize| Vec3::AXES[axis % 3] * (most - least);
    let pair = |axis: usize| {
        let (a, b) = (side(axis + 1), side(axis + 2));
        [[least, a, b], [least + side(axis), b, a]]
    };
    (0..3).flat_map(pair).collect()
}

impl Set {
    pub(super) fn new() -> Self {
        Self(GltfBuilder::empty_scene())
    }

    /// Returns the node's index. A quad's texture coordinates run along its sides.
    pub(super) fn add(&mut self, name: &str, material: Value, quads: &[Quad]) -> usize {
        let gltf = &mut self.0;
        let uvs = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::ZERO, Vec2::ONE, Vec2::Y];
        let positions =
            quads.iter().flat_map(|&[corner, a, b]| uvs.map(|uv| corner + a * uv.x + b * uv.y));
        let attributes = json!({
            "POSITION": gltf.attribute(&Vec::from_iter(positions)),
            "TEXCOORD_0": gltf.attribute(&uvs.repeat(quads.len())),
        });
        let primitive = json!({"attributes": attributes, "material": gltf.add_material(material)});
        let mesh = gltf.add("meshes", json!({"primitives": [primitive]}));
        let node = gltf.add("nodes", json!({"name": name, "mesh": mesh}));
        gltf.json["scenes"][0]["nodes"] = (0..=node).collect();
        node
    }

    pub(super) fn light(&self, patch_size: f32) -> Lit {
        let opened = inbetween_formats::open_bytes("set.glb".as_ref(), self.0.to_glb()).unwrap();
        Lit::new(opened.document, &Moment::default(), Some(patch_size))
    }
}

impl Lit {
    pub(super) fn new(mut document: Document, moment: &Moment, patch_size: Option<f32>) -> Self {
        /// Shared, so that each pipeline is compiled once.
        static DEVICE: LazyLock<Mutex<(Gpu, Kernels)>> = LazyLock::new(|| {
            let gpu = Gpu::headless().unwrap();
            let kernels = Kernels::new(&gpu);
            Mutex::new((gpu, kernels))
        });
        let (gpu, kernels) = &*DEVICE.lock().unwrap_or_else(PoisonError::into_inner);
        document.lighting.patch_size = patch_size;
        let document = Arc::new(document);
        let (mut stage, mut solver) =
            (Stage::new(gpu, document.clone(), 0).unwrap(), Solver::new(kernels));
        stage.seek(moment);
        solver.follow(stage.snapshot(&Focus::default(), Skinning::Linear));
        Self { solution: solver.settle().unwrap(), document, cameras: stage.placed_cameras() }
    }

    pub(super) fn bake(
        &self,
        lightmap: Option<u32>,
        white: Option<f32>,
    ) -> Result<Viewer, BakeError> {
        let baked =
            bake(&self.solution, &self.document, &self.cameras, BakeOptions { lightmap, white })?;
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("baked.glb");
        baked.save(&path).unwrap();
        assert_eq!(inbetween_formats::open(&path).unwrap().notices, []);
        Ok(Viewer::open(&path))
    }

    /// To vertex colours, and to a lightmap.
    pub(super) fn both(&self, side: u32) -> [Viewer; 2] {
        [None, Some(side)].map(|lightmap| self.bake(lightmap, None).unwrap())
    }
}
