//! Autodesk FBX. The ufbx library parses it and brings it to metres and Y up; this turns its scene
//! into glTF, which is opened as that.

mod materials;
mod mesh;
mod optics;
mod skins;
mod takes;

use std::collections::HashMap;

use glam::{Quat, Vec3};
use serde_json::json;
use ufbx::{CoordinateAxes, CoordinateAxis, ErrorType, LoadOpts, Scene};

use self::materials::Materials;
use crate::{Axes, Error, GltfBuilder, Hints, Opened, Unit, Up, capture::Reading};

/// Damage can leave any number in a file, and glTF allows only finite ones.
fn number(value: f64) -> f32 {
    if value.abs() < 1e18 { value as f32 } else { 0.0 }
}

fn vector(ufbx::Vec3 { x, y, z }: ufbx::Vec3) -> Vec3 {
    [x, y, z].map(number).into()
}

fn rotation(ufbx::Quat { x, y, z, w }: ufbx::Quat) -> Quat {
    Quat::from_vec4(glam::Vec4::from([x, y, z, w].map(number)).normalize_or(glam::Vec4::W))
}

/// A node's index in glTF, which has no node for the root. That is ufbx's first.
fn index_of(node: &ufbx::Node) -> Option<usize> {
    (node.element.typed_id as usize).checked_sub(1)
}

/// The bytes that a file of some length may unfold into. Compressed arrays grow a good deal.
fn allowance(length: usize) -> usize {
    length.saturating_mul(200).saturating_add(256 << 20)
}

fn within(bytes: usize) -> ufbx::AllocatorOpts {
    ufbx::AllocatorOpts { memory_limit: bytes, ..Default::default() }
}

fn explain(error: ufbx::Error) -> String {
    match error.type_ {
        ErrorType::UnrecognizedFileFormat => "it is not an FBX file".into(),
        ErrorType::TruncatedFile => "the file is cut short".into(),
        ErrorType::MemoryLimit | ErrorType::OutOfMemory => {
            "it would take far more memory than its size explains; it may be damaged".into()
        }
        ErrorType::Unknown => "the file is damaged or cut short".into(),
        _ => format!("the file cannot be read: {}", error.description.to_lowercase()),
    }
}

fn options(bytes: &[u8]) -> LoadOpts<'static> {
    // Blender leaves its geometry in metres and scales the top nodes, so there the nodes give way.
    let is_blender = bytes[..bytes.len().min(4096)].windows(7).any(|word| word == b"Blender");
    LoadOpts {
        temp_allocator: within(allowance(bytes.len())),
        result_allocator: within(allowance(bytes.len())),
        file_format: ufbx::FileFormat::Fbx,
        node_depth_limit: 10_000,
        target_axes: CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        target_camera_axes: CoordinateAxes::right_handed_y_up(),
        target_light_axes: CoordinateAxes::right_handed_y_up(),
        handedness_conversion_axis: ufbx::MirrorAxis::X,
        space_conversion: if is_blender {
            ufbx::SpaceConversion::AdjustTransforms
        } else {
            ufbx::SpaceConversion::ModifyGeometry
        },
        geometry_transform_handling: ufbx::GeometryTransformHandling::ModifyGeometry,
        inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
        // A name that is also a word of the format, such as "Geometry", hides that word from ufbx.
        geometry_transform_helper_name: "Mesh offset".into(),
        scale_helper_name: "Own scale".into(),
        clean_skin_weights: true,
        use_blender_pbr_material: true,
        generate_missing_normals: true,
        ..LoadOpts::default()
    }
}

fn stated_axes(scene: &Scene) -> Axes {
    let is_z =
        matches!(scene.settings.axes.up, CoordinateAxis::PositiveZ | CoordinateAxis::NegativeZ);
    Axes { unit: Unit(scene.settings.unit_meters), up: if is_z { Up::Z } else { Up::Y } }
}

fn load(bytes: &[u8], hints: &Hints) -> Result<(ufbx::SceneRoot, Axes), String> {
    let mut wanted = options(bytes);
    // The library converts from what the file says, so a correction goes into where it converts to.
    if hints.unit.is_some() || hints.up.is_some() {
        let header =
            ufbx::load_memory(bytes, LoadOpts { ignore_all_content: true, ..options(bytes) })
                .map_err(explain)?;
        let stated = stated_axes(&header);
        wanted.target_unit_meters = stated.unit.0 / hints.unit.unwrap_or(stated.unit).0;
        match (stated.up, hints.up) {
            (Up::Z, Some(Up::Y)) => wanted.target_axes = header.settings.axes,
            (Up::Y, Some(Up::Z)) => {
                (wanted.target_axes.up, wanted.target_axes.front) =
                    (CoordinateAxis::NegativeZ, CoordinateAxis::PositiveY);
            }
            _ => {}
        }
    }
    let scene = ufbx::load_memory(bytes, wanted).map_err(explain)?;
    let Axes { unit, up } = stated_axes(&scene);
    Ok((scene, Axes { unit: hints.unit.unwrap_or(unit), up: hints.up.unwrap_or(up) }))
}

/// A scene on its way to glTF.
struct Conversion<'a, 'r> {
    scene: &'a Scene,
    reading: &'a mut Reading<'r>,
    gltf: GltfBuilder,
    materials: Materials,
    /// The bytes that morph targets and keys may still take.
    room: usize,
}

pub(crate) fn read(mut reading: Reading, bytes: &[u8]) -> Result<Opened, Error> {
    let path = reading.path;
    let (scene, axes) = load(bytes, reading.hints).map_err(|it| Error::new(path, it))?;
    if scene.nodes.len() < 2 {
        return Err(Error::new(path, "the file holds no object; it may be cut short"));
    }
    reading.tell_axes(axes, "as the file says", "as the file says");
    let mut conversion = Conversion {
        scene: &scene,
        reading: &mut reading,
        gltf: GltfBuilder::default(),
        materials: Materials::new(path),
        room: allowance(bytes.len()),
    };
    conversion.run().map_err(|cause| Error::new(path, cause))?;
    let Conversion { gltf, materials, .. } = conversion;
    materials.finish(&mut reading);
    reading.finish(gltf, axes)
}

impl Conversion<'_, '_> {
    fn reserve(&mut self, count: usize, size: usize) -> Result<(), String> {
        let left = count.checked_mul(size).and_then(|bytes| self.room.checked_sub(bytes));
        self.room =
            left.ok_or("its shapes and keys would take far more memory than its size explains")?;
        Ok(())
    }

    fn run(&mut self) -> Result<(), String> {
        let (scene, name) = (self.scene, self.reading.name());
        let nodes = || scene.nodes.iter().filter_map(|node| Some((index_of(node)?, &**node)));
        let mut meshes = HashMap::new();
        for (index, node) in nodes() {
            let ufbx::Transform { translation, rotation: turn, scale } = node.local_transform;
            self.gltf.add(
                "nodes",
                json!({
                    "name": &*node.element.name,
                    "translation": vector(translation).to_array(),
                    "rotation": rotation(turn).to_array(),
                    "scale": vector(scale).to_array(),
                }),
            );
            // A hidden bone hides nothing that hangs from it.
            if !node.visible && node.bone.is_none() {
                self.gltf.set_visible(index, false);
            }
            if let Some(mesh) = &node.mesh {
                let materials = Vec::from_iter(node.materials.iter().map(|it| it.element.typed_id));
                let key = (mesh.element.typed_id, materials);
                if !meshes.contains_key(&key) {
                    meshes.insert(key.clone(), self.add_mesh(node, mesh)?);
                }
                meshes[&key].inspect(|&mesh| self.gltf.json["nodes"][index]["mesh"] = mesh.into());
            }
            self.place_optics(index, node);
        }
        let mut roots = Vec::new();
        for (index, node) in nodes() {
            match node.parent.as_deref().and_then(index_of) {
                Some(parent) => self.gltf.adopt(parent, index),
                None => roots.push(index),
            }
        }
        if !self.add_skins() {
            roots = vec![self.gltf.add("nodes", json!({"name": name, "children": roots}))];
        }
        self.gltf.json["scene"] =
            self.gltf.add("scenes", json!({"name": name, "nodes": roots})).into();
        scene.anim_stacks.iter().try_for_each(|stack| self.add_take(stack))?;
        for (count, what) in [
            (
                scene.nurbs_surfaces.len() + scene.nurbs_curves.len() + scene.line_curves.len(),
                "curves and NURBS surfaces",
            ),
            (scene.cache_deformers.len(), "geometry caches"),
            (scene.constraints.len(), "constraints"),
        ] {
            if count > 0 {
                self.reading.note(format!("{what} are left out: {count}"));
            }
        }
        for warning in &scene.metadata.warnings {
            self.reading.note(format!("a fault was passed over: {}", warning.description));
        }
        Ok(())
    }
}
