//! The thin parts of Pip, which the body's grid is too coarse for.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};

use super::{PINK, ROSE, skeleton::Skeleton};
use crate::surface::{Surface, ease};

/// A closed, flattened tube along a path. `flat` is its thin direction, and `girth` gives its half
/// width and half thickness along the way, before both are rounded off at the ends.
fn leaf(
    rings: u32,
    flat: Vec3,
    path: impl Fn(f32) -> Vec3,
    girth: impl Fn(f32) -> Vec2,
) -> Surface {
    Surface::patch([14, rings], |uv| {
        let share = 0.5 - 0.5 * (PI * uv.y).cos();
        let along = (path(share + 0.01) - path(share - 0.01)).normalize();
        let wide = flat.cross(along).normalize();
        let offset = Vec2::from_angle(TAU * uv.x) * girth(share) * (PI * uv.y).sin();
        path(share) + wide * offset.x + along.cross(wide) * offset.y
    })
}

pub(super) fn gills(skeleton: &Skeleton) -> Surface {
    let mut gills = Surface::default();
    for [base, middle] in skeleton.sides.iter().flat_map(|side| side.gills) {
        let (from, half) = (
            skeleton.rig.position(base),
            skeleton.rig.position(middle) - skeleton.rig.position(base),
        );
        let path = |share: f32| from + half * (2.2 * share - 0.15) + Vec3::Y * 0.03 * share * share;
        let frilled = |share: f32| {
            Vec2::new(
                0.030 + 0.022 * share + 0.006 * (share * 4.5 * TAU).sin() * ease(0.2, 0.4, share),
                0.022,
            )
        };
        gills.append(leaf(48, Vec3::Z, path, frilled).each(|vertex| {
            let outer = ease(0.35, 0.65, vertex.uv.y);
            vertex.color = PINK.lerp(ROSE, ease(0.25, 0.6, vertex.uv.y));
            vertex.bind([(base, 1.0 - outer), (middle, outer)]);
        }));
    }
    gills
}

pub(super) fn fin(skeleton: &Skeleton) -> Surface {
    let path = |share: f32| {
        Vec3::new(0.0, 0.31 - 0.28 * share + 0.37 * share * share, -0.10 - 0.55 * share)
    };
    let starts = skeleton.tail.map(|joint| skeleton.rig.position(joint).z);
    leaf(32, Vec3::X, path, |_| Vec2::new(0.115, 0.016)).each(|vertex| {
        let z = vertex.position.z;
        let past = |link: usize| {
            starts.get(link).map_or(0.0, |start| {
                if link == 0 { 1.0 } else { ease(start + 0.06, start - 0.06, z) }
            })
        };
        vertex.color = PINK.lerp(ROSE, 0.85 * ease(0.3, 1.0, (TAU * vertex.uv.x).cos().abs()));
        vertex
            .bind((0..starts.len()).map(|link| (skeleton.tail[link], past(link) - past(link + 1))));
    })
}

pub(super) fn scarf(skeleton: &Skeleton) -> Surface {
    let ring = Surface::patch([48, 14], |uv| {
        let (around, tube) = (Vec2::from_angle(TAU * uv.x), -Vec2::from_angle(TAU * uv.y));
        let radius = 0.122 + 0.040 * tube.x;
        Vec3::new(
            1.06 * radius * around.y,
            0.566 + 0.036 * tube.y - 0.012 * around.x,
            radius * around.x + 0.004,
        )
    });
    let mut scarf = ring.each(|vertex| vertex.bind([(skeleton.chest, 0.7), (skeleton.head, 0.3)]));
    let [knot, middle] = skeleton.scarf;
    let (from, half) =
        (skeleton.rig.position(knot), skeleton.rig.position(middle) - skeleton.rig.position(knot));
    let end = leaf(
        20,
        Vec3::Z,
        |share| from + half * (2.0 * share - 0.2),
        |share| Vec2::new(0.036 + 0.016 * share, 0.016),
    );
    scarf.append(end.each(|vertex| {
        let lower = ease(0.4, 0.7, vertex.uv.y);
        vertex.bind([(knot, 1.0 - lower), (middle, lower)]);
        vertex.uv = Vec2::new(0.04 + 0.45 * (from.y - vertex.position.y) / 0.2, vertex.uv.x);
    }));
    scarf
}
