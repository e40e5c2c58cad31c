//! Seas and their sky. Shader side: `shaders/render/sea.wgsl`.

use std::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat4, Vec2, Vec3, Vec3Swizzles, Vec4};
use inbetween_core::{Actor, LightKind, Setting};
use inbetween_gpu::GpuError;
use inbetween_scene::Sea;
use wgpu::{BindingResource, RenderPass};

use super::Frame;
use crate::{
    Quality, Shot,
    lights::MOST_LIGHTS,
    pipelines::{Key, Seascape},
};

/// A sea, with its node's place and its settings in the pose that is drawn.
#[derive(Clone, Copy, Debug)]
pub struct Water<'a> {
    pub sea: &'a Sea,
    /// It can be inverted.
    pub placement: Affine3A,
    pub actor: &'a Actor,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct WaterUniform {
    world_from_node: Mat4,
    turn: [Vec4; 3],
    lattices: [Vec4; 3],
    color: Vec3,
    wave_height: f32,
    fan: Fan,
    rings: f32,
    sectors: f32,
    half_extent: f32,
    eye: Vec3,
    handedness: f32,
}

/// Where the mesh goes, so that its cells are much the same size in the picture.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Fan {
    apex: Vec2,
    bearing: f32,
    angle: f32,
    core: f32,
}

impl Fan {
    /// In radians. A view that takes in more than this to one side gets a whole circle.
    const WIDEST: f32 = 1.35;

    fn new(shot: &Shot, water: &Water) -> Self {
        let (to_node, size) = (water.placement.inverse(), glam::UVec2::from(shot.size).as_vec2());
        let eye = to_node.transform_point3(shot.eye.position);
        let forward = to_node.transform_vector3(shot.eye.forward());
        let half = shot.eye.half_extent(size.x / size.y);
        let circle = |apex, core| Self { apex, bearing: 0.0, angle: TAU, core };
        if !shot.eye.is_perspective() {
            let along = if forward.normalize().y.abs() > 0.02 {
                -eye.y / forward.y
            } else {
                shot.eye.focus
            };
            return circle((eye + forward * along).xz(), 0.5 * half.length() * forward.length());
        }
        let ahead = forward.xz().normalize_or(Vec2::X);
        let bearings = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|corner| {
            let ray = to_node.transform_vector3(shot.eye.ray(corner * size, size).direction);
            ahead.angle_to(ray.xz().normalize_or(-ahead)).abs()
        });
        let side = bearings.into_iter().fold(1e-3, f32::max);
        // A long lens sees detail further out.
        let core = 0.7 * (eye.y.abs() + water.sea.wave_height).max(1.0) * (0.25 / half.y).max(1.0);
        if side > Self::WIDEST {
            return circle(eye.xz(), core);
        }
        // Water from outside the view sways into it, so the fan starts behind the eye.
        let sway = water.sea.wave_height * water.actor.number(Setting::Choppiness);
        let back = sway / side.sin();
        Self {
            apex: eye.xz() - ahead * back,
            bearing: ahead.to_angle() - 1.02 * side,
            angle: 2.04 * side,
            core: core.max(0.5 * back),
        }
    }
}

impl Frame<'_> {
    /// Draws the first sky that a sea has, and says whether there was one.
    pub(super) fn sky(&mut self, pass: &mut RenderPass) -> Result<bool, GpuError> {
        let Some(water) = self.shot.waters.iter().find(|it| it.actor.flag(Setting::Sky)) else {
            return Ok(false);
        };
        self.bind_water(pass, water, true)?;
        pass.draw(0..3, 0..1);
        Ok(true)
    }

    /// Those that go before the backdrop, or the rest. An endless sea is opaque, and saves drawing
    /// most of the sky.
    pub(super) fn seas(&mut self, pass: &mut RenderPass, early: bool) -> Result<(), GpuError> {
        let shot = self.shot;
        let is_early = |water: &Water| water.actor.flag(Setting::Endless) && shot.traced.is_none();
        for water in shot.waters.iter().filter(|water| is_early(water) == early) {
            let [rings, sectors] = self.bind_water(pass, water, false)?;
            pass.draw(0..2 * (sectors + 1), 0..rings);
        }
        Ok(())
    }

    /// Returns the mesh's rings and sectors.
    fn bind_water(
        &mut self,
        pass: &mut RenderPass,
        water: &Water,
        sky: bool,
    ) -> Result<[u32; 2], GpuError> {
        let (shot, Water { sea, placement, actor }) = (self.shot, *water);
        let [rings, sectors] = match (shot.quality, self.gpu.is_software()) {
            (Quality::Draft, _) => [72, 40],
            (Quality::Full, true) => [160, 96],
            (Quality::Full, false) => [480, 320],
        };
        let turn = placement.matrix3.inverse().transpose();
        let uniform = self.gpu.uniform(&WaterUniform {
            world_from_node: placement.into(),
            turn: [turn.x_axis, turn.y_axis, turn.z_axis].map(|axis| axis.extend(0.0)),
            lattices: sea.lattices,
            color: actor.vector(Setting::WaterColor),
            wave_height: sea.wave_height,
            fan: Fan::new(shot, water),
            rings: rings as f32,
            sectors: sectors as f32,
            half_extent: if actor.flag(Setting::Endless) { 1e12 } else { sea.extent / 2.0 },
            eye: placement.inverse().transform_point3(shot.eye.position),
            handedness: placement.matrix3.determinant().signum(),
        })?;
        let resources = [
            uniform.as_entire_binding(),
            BindingResource::TextureView(&sea.maps),
            BindingResource::Sampler(&self.pipelines.layouts.tiling),
        ];
        pass.set_bind_group(1, &self.gpu.bind(&self.pipelines.layouts.water, resources), &[]);
        let seascape = Seascape { sky, sun: sun(shot), surroundings: shot.look.surroundings };
        pass.set_pipeline(self.pipelines.get(Key::Sea(seascape, shot.quality)));
        Ok([rings, sectors])
    }
}

/// The place among the shader's lights of the scene's first directional one, or else of the key light.
fn sun(shot: &Shot) -> u32 {
    let subject = &shot.subject;
    let lamps = subject.lamps.iter().filter(|_| shot.look.scene_lights);
    let lights = lamps.filter_map(|&node| subject.document.nodes[node].light);
    let is_sun = |light: usize| subject.pose.lights[light].kind == LightKind::Directional;
    lights.take(MOST_LIGHTS - 1).position(is_sun).map_or(0, |place| place as u32 + 1)
}
