//! The lights, in channels. Shader side: `lights.wgsl`.
//!
//! Each patch keeps what each channel gives it, apart from the channel's colour. So a light can be
//! dimmed or recoloured without a ray, and a moved one costs only its own.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};
use inbetween_core::{Aabb, LightKind, NodeId, Slot};
use inbetween_scene::pack_direction;

use crate::{
    Snapshot, luminance,
    maps::Maps,
    object::{Spot, area_vector, lift},
    snapshot::{Lamp, emission, sane},
    words,
    world::World,
};

/// Of glowing materials, and again of lamps. The last takes all that are left, colours and all.
const MOST_CHANNELS: usize = 8;
/// A channel's triangles are sorted into at most this many glows, which a patch chooses among.
const MOST_GLOWS: usize = 48;
/// A textured emitter is cut into about this many triangles, each of one colour.
const TEXTURED_TRIANGLES: f32 = 512.0;

const AREA: u32 = 0;
const POINT: u32 = 1;
const SUN: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    Material(usize),
    Lamp(NodeId),
}

#[derive(Clone, Debug)]
pub(crate) struct Channel {
    pub(crate) source: Source,
    pub(crate) color: Vec3,
    /// Its shadows have edges, so pictures find them for each pixel.
    pub(crate) sharp: bool,
    pub(crate) glow_count: u32,
    /// Four for each glow, then four for each triangle. While they stay the same, so does its light.
    pub(crate) entries: Vec<[u32; 4]>,
}

#[derive(Clone, Copy)]
struct Emitter {
    /// Counter-clockwise from the side that glows.
    corners: [Vec3; 3],
    radiance: Vec3,
}

impl Emitter {
    fn power(&self) -> f32 {
        area_vector(self.corners).length() * luminance(self.radiance)
    }
}

/// `last` are kept even if they have gone dark, since they may come on again.
pub(crate) fn channels(
    snapshot: &Snapshot,
    maps: &Maps,
    world: &World,
    last: &[Channel],
) -> Vec<Channel> {
    let wanted = |source: Source, color: Vec3| {
        color != Vec3::ZERO || last.iter().any(|it| it.source == source)
    };
    let mut glowing: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (index, material) in world.objects.iter().map(|object| object.item.material).enumerate() {
        if wanted(Source::Material(material), emission(&snapshot.materials[material])) {
            glowing.entry(material).or_default().push(index);
        }
    }
    let mut all = Vec::new();
    for group in grouped(&Vec::from_iter(glowing)) {
        let color = |material: usize| emission(&snapshot.materials[material]);
        let emitters = group.iter().flat_map(|(material, objects)| {
            let scale = if group.len() > 1 { color(*material) } else { Vec3::ONE };
            emitters(snapshot, maps, world, objects)
                .into_iter()
                .map(move |it| Emitter { radiance: it.radiance * scale, ..it })
        });
        let (glow_count, entries) = glows(emitters.filter(|it| it.power() > 0.0).collect());
        let color = if group.len() > 1 { Vec3::ONE } else { color(group[0].0) };
        all.extend((glow_count > 0).then_some(Channel {
            source: Source::Material(group[0].0),
            color,
            sharp: false,
            glow_count,
            entries,
        }));
    }
    let color = |lamp: &Lamp| sane(lamp.light.color * lamp.light.intensity);
    let lamps = Vec::from_iter(
        snapshot.lamps.iter().filter(|lamp| wanted(Source::Lamp(lamp.node), color(lamp))),
    );
    all.extend(grouped(&lamps).map(|group| {
        Channel {
            source: Source::Lamp(group[0].node),
            color: if group.len() > 1 { Vec3::ONE } else { color(group[0]) },
            sharp: true,
            glow_count: group.len() as u32,
            entries: group
                .iter()
                .flat_map(|lamp| {
                    lamp_glow(lamp, if group.len() > 1 { color(lamp) } else { Vec3::ONE })
                })
                .collect(),
        }
    }));
    all
}

fn grouped<T>(all: &[T]) -> impl Iterator<Item = &[T]> {
    let (alone, rest) = all.split_at(all.len().min(MOST_CHANNELS - 1));
    alone.chunks(1).chain((!rest.is_empty()).then_some(rest))
}

fn lamp_glow(lamp: &Lamp, color: Vec3) -> [[u32; 4]; 4] {
    let light = &lamp.light;
    let sharpness = (light.inner_cone.cos() - light.outer_cone.cos()).max(1e-3).recip();
    let (kind, axis, offset) = match light.kind {
        LightKind::Spot => (POINT, lamp.axis * sharpness, -light.outer_cone.cos() * sharpness),
        LightKind::Point => (POINT, Vec3::ZERO, 1.0),
        _ => (SUN, Vec3::ZERO, 1.0),
    };
    [
        words(if kind == SUN { -lamp.axis } else { lamp.position }, 0),
        [0, 1f32.to_bits(), luminance(color).to_bits(), kind],
        words(axis, offset.to_bits()),
        words(color, light.range.max(1e-9).recip().to_bits()),
    ]
}

fn emitters(snapshot: &Snapshot, maps: &Maps, world: &World, objects: &[usize]) -> Vec<Emitter> {
    let (mut found, area) =
        (Vec::new(), objects.iter().map(|&index| world.objects[index].area).sum::<f32>());
    for object in objects.iter().map(|&index| &world.objects[index]) {
        let textured =
            snapshot.materials[object.item.material].textures[Slot::Emissive as usize].is_some();
        for face in object.faces() {
            let own = object.facing(face).length();
            let steps = if textured {
                (TEXTURED_TRIANGLES * own / area).sqrt().clamp(1.0, 24.0) as u32
            } else {
                1
            };
            let cells = (0..steps).flat_map(|row| {
                (0..steps - row).map(move |column| Vec2::new(column as f32, row as f32))
            });
            let upright = cells.clone().map(|at| [at, at + Vec2::X, at + Vec2::Y]);
            let inverted = cells
                .filter(|at| at.element_sum() + 1.0 < steps as f32)
                .map(|at| [at + Vec2::X, at + 1.0, at + Vec2::Y]);
            for uvs in upright.chain(inverted).map(|uvs| uvs.map(|uv| uv / steps as f32)) {
                let mut corners = uvs.map(|uv| object.point(Spot { face, uv }));
                if object.mirrored != (face % 2 == 1) {
                    corners.swap(1, 2);
                }
                let middle = Spot { face, uv: uvs.iter().sum::<Vec2>() / 3.0 };
                found.push(Emitter {
                    corners,
                    radiance: maps.mean(
                        snapshot,
                        object,
                        Slot::Emissive,
                        middle,
                        own / (steps * steps) as f32,
                    ),
                });
            }
        }
    }
    found
}

/// What a patch needs to guess how much some emitters give it.
struct Glow {
    range: std::ops::Range<usize>,
    bounds: Aabb,
    normals: Aabb,
    power: f32,
}

impl Glow {
    fn new(all: &[Emitter], range: std::ops::Range<usize>) -> Self {
        let own = &all[range.clone()];
        Self {
            bounds: Aabb::around(own.iter().flat_map(|it| it.corners)),
            normals: Aabb::around(own.iter().map(|it| area_vector(it.corners).normalize_or_zero())),
            power: own.iter().map(|it| f64::from(it.power())).sum::<f64>() as f32,
            range,
        }
    }
}

/// Halves the roughest glow again and again: by place while it is large, and then by facing.
fn glows(mut emitters: Vec<Emitter>) -> (u32, Vec<[u32; 4]>) {
    let mut glows =
        Vec::from_iter((!emitters.is_empty()).then(|| Glow::new(&emitters, 0..emitters.len())));
    let scale = glows.first().map_or(1.0, |all| all.bounds.radius() / 8.0);
    let roughness =
        |glow: &Glow| glow.power.sqrt() * (glow.bounds.radius() / scale + glow.normals.radius());
    while glows.len() < MOST_GLOWS {
        let divisible = glows.iter().enumerate().filter(|(_, glow)| glow.range.len() > 1);
        let Some((place, glow)) =
            divisible.max_by(|a, b| roughness(a.1).total_cmp(&roughness(b.1)))
        else {
            break;
        };
        let by_facing = glow.normals.radius() > glow.bounds.radius() / scale;
        let span = if by_facing { glow.normals } else { glow.bounds };
        let (axis, range) = ((span.max - span.min).max_position(), glow.range.clone());
        let key = |it: &Emitter| {
            if by_facing {
                area_vector(it.corners).normalize_or_zero()[axis]
            } else {
                it.corners.iter().sum::<Vec3>()[axis] / 3.0
            }
        };
        let own = &mut emitters[range.clone()];
        own.sort_by(|a, b| key(a).total_cmp(&key(b)));
        let middle = range.start
            + own.partition_point(|it| key(it) < span.centre()[axis]).clamp(1, own.len() - 1);
        glows.splice(
            place..=place,
            [Glow::new(&emitters, range.start..middle), Glow::new(&emitters, middle..range.end)],
        );
    }
    let (mut entries, mut triangles) = (Vec::new(), Vec::new());
    for Glow { range, bounds, normals, power } in &glows {
        let (own, axis) = (&emitters[range.clone()], normals.centre().normalize_or(Vec3::Y));
        // How far any of it can lean toward a point that its axis is turned from, or be ahead of its middle.
        let lean = own
            .iter()
            .map(|it| area_vector(it.corners).normalize_or_zero().distance(axis))
            .fold(0.0, f32::max);
        let ahead = own
            .iter()
            .flat_map(|it| it.corners)
            .map(|corner| axis.dot(bounds.centre() - corner))
            .fold(0.0, f32::max);
        entries.extend([
            words(bounds.centre(), bounds.radius().to_bits()),
            [
                pack_direction(axis),
                (lean + 1e-4 + ahead / bounds.radius()).to_bits(),
                power.to_bits(),
                AREA,
            ],
            [(glows.len() + range.start) as u32, range.len() as u32, 0, 0],
            [0; 4],
        ]);
        let mut passed = 0.0;
        for it in own {
            let ([a, b, c], share) = (it.corners, it.power() / power);
            triangles.extend([
                words(a, (passed as f32).to_bits()),
                words(b, share.to_bits()),
                words(c, lift(it.corners).to_bits()),
                words(it.radiance, 0),
            ]);
            passed += f64::from(share);
        }
    }
    entries.append(&mut triangles);
    (glows.len() as u32, entries)
}

/// What all of some colours have been multiplied by, if they have changed, and all alike.
pub(crate) fn common_factor(old: &[Vec3], new: &[Vec3]) -> Option<Vec3> {
    let [before, after] = [old, new].map(|it| it.iter().sum::<Vec3>());
    let factor = Vec3::select(before.cmpeq(after), Vec3::ONE, after / before);
    let fits =
        |(&old, &new): (&Vec3, &Vec3)| new.abs_diff_eq(old * factor, 1e-3 * new.max_element());
    let is_common = old.len() == new.len() && old.iter().zip(new).all(fits);
    // A huge one would blow up rounding errors in what was nearly dark.
    (is_common && factor != Vec3::ONE && factor.max_element() < 1e4).then_some(factor)
}

#[test]
fn only_a_change_of_all_lights_alike_has_a_factor() {
    let (old, tint) = ([Vec3::new(1.0, 2.0, 0.0), Vec3::X, Vec3::ZERO], Vec3::new(2.0, 0.5, 1.0));
    assert_eq!(common_factor(&old, &old.map(|it| it * tint)), Some(tint));
    assert_eq!(common_factor(&old, &old), None);
    assert_eq!(common_factor(&old, &[old[0] * 2.0, old[1], old[2]]), None);
    assert_eq!(common_factor(&old, &old.map(|it| it + Vec3::Z)), None);
}
