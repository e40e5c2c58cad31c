//! The uniform of `shaders/render/lighting.wgsl`, and where each light's shadow map looks.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Quat, Vec2, Vec3, Vec4};
use inbetween_core::{Aabb, Lens, Light, LightKind};

use crate::{Environment, Eye, Quality, Shot};

/// Lights past these limits are left out, or cast no shadow.
pub(crate) const MOST_LIGHTS: usize = 128;
const MOST_SHADOW_LAYERS: usize = 16;
/// A spot wider than this gets a cube of shadow maps.
const WIDEST_SINGLE_MAP: f32 = 1.1;
/// A cube's faces overlap a little, so that blurring near an edge stays on one.
const CUBE_FOV: f32 = 1.6;

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
struct LightUniform {
    position: Vec3,
    local: f32,
    color: Vec3,
    inverse_range: f32,
    axis: Vec3,
    cone_offset: f32,
    first_layer: u32,
    layers: u32,
    texel: f32,
    padding: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct LightingUniform {
    diffuse: [Vec4; 9],
    turn: Vec2,
    strength: f32,
    roughest_level: f32,
    grid: Vec4,
    grid_axes: [Vec4; 2],
    shadow_patch: [Vec2; 2],
    grid_step: f32,
    grid_fade: f32,
    ground: f32,
    count: u32,
    layers: [Mat4; MOST_SHADOW_LAYERS],
    lights: [LightUniform; MOST_LIGHTS],
}

/// The lights of one shot.
pub(crate) struct Rig {
    pub(crate) uniform: Box<LightingUniform>,
    pub(crate) shadow_layers: Vec<Mat4>,
    pub(crate) shadow_side: u32,
}

impl Rig {
    /// `casters` holds everything that casts a shadow.
    pub(crate) fn new(shot: &Shot, environment: &Environment, casters: Aabb) -> Self {
        let (look, subject) = (&shot.look, &shot.subject);
        // Avatars that face away get the studio turned round with them.
        let turn = look.environment_turn
            + if subject.document.faces_away { std::f32::consts::PI } else { 0.0 };
        let key = Light {
            name: String::new(),
            kind: LightKind::Directional,
            color: environment.key_lux,
            intensity: look.environment_strength,
            range: f32::INFINITY,
            inner_cone: 0.0,
            outer_cone: 0.0,
        };
        let lamps = subject.lamps.iter().filter(|_| look.scene_lights).filter_map(|&node| {
            let world = subject.pose.worlds[node];
            let light = &subject.pose.lights[subject.document.nodes[node].light?];
            Some((
                light,
                world.translation.into(),
                (-Vec3::from(world.z_axis)).normalize_or(Vec3::NEG_Z),
            ))
        });
        let key_axis = -(Quat::from_rotation_y(turn) * environment.key_direction);
        let lights: Vec<(&Light, Vec3, Vec3)> =
            [(&key, Vec3::ZERO, key_axis)].into_iter().chain(lamps).take(MOST_LIGHTS).collect();

        // Many maps share the memory of a few.
        let many =
            lights.len() > 2 || lights.iter().any(|(light, ..)| light.kind == LightKind::Point);
        let shadow_side = if many || shot.quality == Quality::Draft { 1024 } else { 2048 };
        let mut rig =
            Self { uniform: bytemuck::zeroed_box(), shadow_layers: Vec::new(), shadow_side };
        for (index, &(light, position, axis)) in lights.iter().enumerate() {
            let mut uniform = LightUniform::new(light, position, axis);
            if index > 0 {
                uniform.color *= shot.dimming;
            }
            if look.shadows
                && light.kind != LightKind::Sky
                && !casters.is_empty()
                && uniform.color.max_element() > 0.0
            {
                rig.add_shadow(
                    &mut uniform,
                    &shadow_eyes(light, position, axis, casters, shadow_side),
                );
            }
            rig.uniform.lights[index] = uniform;
        }
        let uniform = &mut *rig.uniform;
        uniform.layers[..rig.shadow_layers.len()].copy_from_slice(&rig.shadow_layers);
        uniform.count = lights.len() as u32;
        uniform.diffuse = environment.diffuse;
        uniform.turn = Vec2::from_angle(turn);
        uniform.strength = look.environment_strength;
        uniform.roughest_level = (environment.levels - 1) as f32;
        uniform.lay_ground(shot, casters, key_axis);
        rig
    }

    fn add_shadow(&mut self, light: &mut LightUniform, eyes: &[Eye]) {
        if self.shadow_layers.len() + eyes.len() <= MOST_SHADOW_LAYERS {
            (light.first_layer, light.layers) =
                (self.shadow_layers.len() as u32, eyes.len() as u32);
            light.texel = 2.0 * eyes[0].half_extent(1.0).y / self.shadow_side as f32;
            self.shadow_layers.extend(eyes.iter().map(|eye| eye.clip_from_world(1.0)));
        }
    }
}

impl LightingUniform {
    fn lay_ground(&mut self, shot: &Shot, casters: Aabb, key_axis: Vec3) {
        let target = shot.eye.position + shot.eye.forward() * shot.eye.focus;
        let scale = shot.eye.focus + (target.y - shot.ground).abs();
        // Just below its height, so that it loses to a floor of the scene's own.
        self.ground = shot.ground - 5e-4 * scale;
        // Seen along X or Z, the ground is edge-on, so the grid stands behind the scene instead.
        let (forward, upward) = (shot.eye.forward(), Vec4::Y.with_w(-shot.ground));
        let behind = target + forward * 10.0 * scale;
        let (middle, axes) = match forward
            .abs()
            .to_array()
            .map(|along| along > 0.9999 && !shot.eye.is_perspective())
        {
            [true, ..] => (behind, [Vec4::Z, upward]),
            [.., true] => (behind, [Vec4::X, upward]),
            _ => (target.with_y(self.ground), [Vec4::X, Vec4::Z]),
        };
        (self.grid, self.grid_axes) = (middle.extend(3.0 * scale), axes);
        let decade = (scale / 8.0).log10();
        self.grid_step = 10f32.powf(decade.floor());
        self.grid_fade = 1.0 - (decade - decade.floor());
        if self.lights[0].layers > 0 && key_axis.y < -0.05 {
            let fallen = casters
                .grown(glam::Vec3A::splat(0.1 * casters.radius()))
                .corners()
                .map(|corner| corner + key_axis * (shot.ground - corner.y) / key_axis.y);
            let patch = Aabb::around(fallen);
            self.shadow_patch = [patch.min, patch.max].map(|corner| Vec2::new(corner.x, corner.z));
        }
    }
}

impl LightUniform {
    fn new(light: &Light, position: Vec3, axis: Vec3) -> Self {
        let color = (light.color * light.intensity).clamp(Vec3::ZERO, Vec3::splat(1e20));
        let everywhere = Self { color, cone_offset: 1.0, ..Self::default() };
        let local = Self {
            position,
            local: 1.0,
            inverse_range: light.range.max(1e-9).recip(),
            ..everywhere
        };
        match light.kind {
            LightKind::Directional => Self { position: -axis, ..everywhere },
            LightKind::Sky => Self { position: Vec3::Y, ..everywhere },
            LightKind::Point => local,
            LightKind::Spot => {
                let sharpness = (light.inner_cone.cos() - light.outer_cone.cos()).max(1e-3).recip();
                Self {
                    axis: axis * sharpness,
                    cone_offset: -light.outer_cone.cos() * sharpness,
                    ..local
                }
            }
        }
    }
}

fn shadow_eyes(light: &Light, position: Vec3, axis: Vec3, casters: Aabb, side: u32) -> Vec<Eye> {
    let facing = |axis: Vec3| Quat::from_rotation_arc(Vec3::NEG_Z, axis);
    let reach = (casters.centre().distance(position) + casters.radius()).max(1e-6);
    let cone = |axis: Vec3, vertical_fov: f32| {
        let lens = Lens::Perspective { vertical_fov, aspect: None };
        Eye {
            position,
            rotation: facing(axis),
            lens,
            near: 1e-3 * reach,
            far: f32::INFINITY,
            focus: reach,
        }
    };
    match light.kind {
        LightKind::Directional => {
            // A size that changes in steps, on a lattice of whole texels, keeps edges from crawling.
            let radius = (((1.05 * casters.radius()).max(1e-6).log2() * 2.0).ceil() / 2.0).exp2();
            let (rotation, texel) = (facing(axis), 2.0 * radius / side as f32);
            let position =
                rotation * ((rotation.inverse() * casters.centre() / texel).round() * texel);
            let lens = Lens::Orthographic { half_width: radius, half_height: radius };
            vec![Eye { position, rotation, lens, near: -radius, far: radius, focus: radius }]
        }
        LightKind::Spot if light.outer_cone < WIDEST_SINGLE_MAP => {
            vec![cone(axis, 2.0 * light.outer_cone + 0.05)]
        }
        _ => [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z]
            .map(|axis| cone(axis, CUBE_FOV))
            .into(),
    }
}
