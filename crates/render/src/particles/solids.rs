//! The draw calls of spheres, leaves and copies of models. They do not depend on the camera.

use glam::Vec3A;
use inbetween_core::{Aabb, Body, Setting};
use inbetween_gpu::{Gpu, GpuError, Table};
use inbetween_scene::{Poses, pack_direction};

use super::Emitted;
use crate::{
    Subject,
    draws::Draw,
    pipelines::{Layouts, Plain},
};

/// One swarm of spheres or leaves.
pub(crate) struct PlainDraw {
    pub(crate) shape: Plain,
    pub(crate) group: wgpu::BindGroup,
    pub(crate) vertices: u32,
}

pub(crate) struct Solids {
    pub(crate) revision: u64,
    pub(crate) plain: Vec<PlainDraw>,
    pub(crate) copies: Vec<Draw>,
    pub(crate) bounds: Aabb,
}

impl Solids {
    pub(crate) fn new(gpu: &Gpu, layouts: &Layouts, subject: &Subject) -> Result<Self, GpuError> {
        let (plain, copies) = Default::default();
        let mut solids = Self { revision: subject.revision, plain, copies, bounds: Aabb::EMPTY };
        for emitted in subject.swarms {
            let Some(body) = emitted.body() else { continue };
            let (lift, poses) = (body.lift(emitted.emitter), emitted.poses);
            let bounds = bounds(emitted, lift + poses.map_or(0.5, |poses| poses.reach));
            solids.bounds = solids.bounds.union(bounds);
            match (body, poses) {
                (Body::Model(_), Some(poses)) => {
                    solids.copies.extend(copies_of(gpu, layouts, subject, emitted, poses, bounds)?)
                }
                (Body::Leaf, _) => {
                    solids.plain.push(plain_of(gpu, layouts, emitted, Plain::Leaf, lift)?)
                }
                _ => solids.plain.push(plain_of(gpu, layouts, emitted, Plain::Sphere, lift)?),
            }
        }
        Ok(solids)
    }
}

/// `reach` is in sizes. The margin is for those that the swarm's sample missed.
fn bounds(Emitted { swarm, emitter, .. }: &Emitted, reach: f32) -> Aabb {
    if swarm.bounds.is_empty() {
        return Aabb::EMPTY;
    }
    let size = emitter.number(Setting::Size) * emitter.vector(Setting::Growth).max_element();
    // A shadow map is fitted to this. Round a dense clump, each particle would fill the whole map.
    let roomy = Aabb::around([swarm.bounds.centre()])
        .grown(Vec3A::splat(size * (swarm.count as f32).sqrt() / 8.0));
    swarm.bounds.grown(Vec3A::splat(reach * size + 0.05 * swarm.bounds.radius())).union(roomy)
}

fn in_one_draw(particles: u32, each: usize) -> Result<u32, GpuError> {
    u32::try_from(u64::from(particles) * each as u64).map_err(|_| {
        GpuError::Failed(format!("{particles} particles of this shape are too many to draw"))
    })
}

fn plain_of(
    gpu: &Gpu,
    layouts: &Layouts,
    emitted: &Emitted,
    shape: Plain,
    lift: f32,
) -> Result<PlainDraw, GpuError> {
    let leaf = Body::leaf();
    let normals = leaf.normals_or_computed();
    let corners = Vec::from_iter(leaf.indices.iter().map(|&corner| {
        let [x, y, z] = leaf.positions[corner as usize].map(f32::to_bits);
        [x, y, z, pack_direction(normals[corner as usize].into())]
    }));
    let each = if shape == Plain::Leaf { corners.len() } else { 6 };
    let uniform =
        gpu.uniform(&[lift.to_bits(), Body::ROUGHNESS.to_bits(), corners.len() as u32])?;
    let corners = Table::of(gpu, "a leaf", corners)?;
    let resources = [uniform.as_entire_binding(), emitted.swarm.table.binding(), corners.binding()];
    Ok(PlainDraw {
        shape,
        group: gpu.bind(&layouts.particles.solids, resources),
        vertices: in_one_draw(emitted.swarm.count, each)?,
    })
}

fn copies_of(
    gpu: &Gpu,
    layouts: &Layouts,
    subject: &Subject,
    emitted: &Emitted,
    poses: &Poses,
    bounds: Aabb,
) -> Result<Vec<Draw>, GpuError> {
    let (model, mut draws) = (&poses.model, Vec::new());
    let loops_per_second = model.clip.map_or(0.0, |_| model.duration.recip() as f32);
    for piece in &poses.pieces {
        let Some(part) = subject.geometry.parts().iter().position(|&part| part == piece.part)
        else {
            continue;
        };
        let uniform = gpu.uniform(&[
            piece.first,
            piece.part.geometry(subject.document).positions.len() as u32,
            piece.copies.len() as u32,
            poses.vertices,
            poses.intervals,
            loops_per_second.to_bits(),
            Body::Model(model).lift(emitted.emitter).to_bits(),
        ])?;
        let resources =
            [uniform.as_entire_binding(), emitted.swarm.table.binding(), poses.table.binding()];
        draws.push(Draw {
            part,
            mirrored: piece.mirrored,
            instances: 0..in_one_draw(emitted.swarm.count, piece.copies.len())?,
            bounds,
            particles: Some(gpu.bind(&layouts.particles.solids, resources)),
        });
    }
    Ok(draws)
}
