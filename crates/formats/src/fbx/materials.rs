//! Materials and their textures, which take the same way to glTF as those of OBJ.

use std::{collections::HashMap, path::Path};

use glam::{Vec2, Vec3};
use ufbx::{MaterialMap, ShaderType};

use super::{number, vector};
use crate::{
    GltfBuilder,
    capture::Reading,
    obj::{Definition, Files, Map, Place, Textures, write_material},
};

pub(super) struct Materials {
    files: Files,
    textures: Textures,
    written: HashMap<Option<u32>, usize>,
}

fn scalar(map: &MaterialMap) -> Option<f32> {
    map.has_value.then(|| number(map.value_vec4.x).clamp(0.0, 1.0))
}

/// A texture takes the place of a colour, rather than being tinted by it.
fn color(map: &MaterialMap, factor: &MaterialMap, has_texture: bool) -> Option<Vec3> {
    let ufbx::Vec4 { x, y, z, .. } = map.value_vec4;
    let own = if has_texture { Vec3::ONE } else { vector(ufbx::Vec3 { x, y, z }) };
    let factor = if factor.has_value { number(factor.value_vec4.x) } else { 1.0 };
    (map.has_value || has_texture).then(|| (own * factor).max(Vec3::ZERO))
}

/// Programs disagree on what the transparency means, but those that write `Opacity` mean that.
fn opacity(material: &ufbx::Material) -> f32 {
    let (fbx, props) = (&material.fbx, &material.element.props.props);
    let stated = props.iter().find(|it| it.name == "Opacity").map(|it| number(it.value_vec4.x));
    let clear = color(&fbx.transparency_color, &fbx.transparency_factor, false);
    let derived = 1.0 - clear.map_or(0.0, |it| it.element_sum() / 3.0);
    let opacity = scalar(&material.pbr.opacity).or(stated);
    opacity.unwrap_or(if derived > 0.0 { derived } else { 1.0 }).clamp(0.0, 1.0)
}

impl Materials {
    pub(super) fn new(path: &Path) -> Self {
        Self { files: Files::new(path), textures: Textures::default(), written: HashMap::new() }
    }

    pub(super) fn index(
        &mut self,
        material: Option<&ufbx::Material>,
        gltf: &mut GltfBuilder,
    ) -> usize {
        let key = material.map(|it| it.element.typed_id);
        if !self.written.contains_key(&key) {
            let name = material.map_or("Default", |it| &it.element.name);
            let own = material.map(|it| self.describe(it)).unwrap_or_default();
            let index = write_material(name, &own, gltf, &mut self.textures, &mut self.files);
            self.written.insert(key, index);
        }
        self.written[&key]
    }

    fn describe(&mut self, material: &ufbx::Material) -> Definition {
        let (pbr, is_physical) = (
            &material.pbr,
            material.features.pbr.enabled || material.shader_type == ShaderType::BlenderPhong,
        );
        let others = [
            &pbr.roughness,
            &pbr.glossiness,
            &pbr.metalness,
            &pbr.specular_color,
            &pbr.ambient_occlusion,
            &material.fbx.bump,
        ];
        if others.iter().any(|map| map.texture.is_some()) {
            let message =
                "textures other than those of colour, opacity, emission and normals are left out";
            self.files.notices.add_at(Place::WHOLE, message);
        }
        let (diffuse_map, emitted_map) = (self.map(&pbr.base_color), self.map(&pbr.emission_color));
        let clear =
            [&pbr.opacity, &material.fbx.transparency_color, &material.fbx.transparency_factor];
        let opacity_map = clear.into_iter().find_map(|map| self.map(map));
        let specular = color(&pbr.specular_color, &pbr.specular_factor, false);
        let exponent = &material.fbx.specular_exponent;
        Definition {
            diffuse: color(&pbr.base_color, &pbr.base_factor, diffuse_map.is_some())
                .map(|it| it.min(Vec3::ONE)),
            specular: specular
                .filter(|_| material.shader_type != ShaderType::FbxLambert)
                .unwrap_or_default()
                .min(Vec3::ONE),
            emitted: color(&pbr.emission_color, &pbr.emission_factor, emitted_map.is_some())
                .unwrap_or_default(),
            exponent: exponent.has_value.then(|| number(exponent.value_vec4.x).max(0.0)),
            opacity: opacity_map.is_none().then(|| opacity(material)),
            roughness: scalar(&pbr.roughness).filter(|_| is_physical),
            metallic: scalar(&pbr.metalness).filter(|_| is_physical),
            normal_map: self.map(&pbr.normal_map),
            diffuse_map,
            emitted_map,
            opacity_map,
            ..Definition::default()
        }
    }

    /// Of a layered texture, the first picture.
    fn map(&mut self, map: &MaterialMap) -> Option<Map> {
        let texture = map.texture.as_deref()?.file_textures.first()?;
        let names = [&texture.relative_filename, &texture.filename, &texture.absolute_filename];
        let name = names.into_iter().map(|it| &**it).find(|it| !it.is_empty());
        let file = name.unwrap_or(&texture.element.name).to_owned();
        if !texture.content.is_empty() {
            self.files
                .embedded
                .entry(file.clone().into())
                .or_insert_with(|| texture.content.to_vec());
        }
        let ufbx::Transform { translation, scale, .. } = texture.uv_transform;
        let [offset, scale] = [translation, scale].map(|it| vector(it).truncate());
        Some(Map {
            place: Place::WHOLE,
            file,
            offset,
            scale: if scale == Vec2::ZERO { Vec2::ONE } else { scale },
            clamped: texture.wrap_u == ufbx::WrapMode::Clamp,
            strength: 1.0,
            channel: None,
        })
    }

    pub(super) fn finish(self, reading: &mut Reading) {
        let (notices, companions) = self.files.finish();
        notices.iter().for_each(|notice| reading.note(&notice.message));
        reading.companions = companions;
    }
}
