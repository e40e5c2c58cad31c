//! A few boxes that stand for many.

use bytemuck::{Pod, Zeroable};
use glam::Vec3A;
use inbetween_core::Aabb;

/// At most `most` boxes that hold them all. Each joins the box that it enlarges least, if that is
/// hardly at all or there is no room for another.
pub(crate) fn merged(boxes: &[Aabb], most: usize) -> Vec<Aabb> {
    let mut zones: Vec<Aabb> = Vec::new();
    for &next in boxes {
        let growth = |zone: &Aabb| zone.union(next).radius() - zone.radius().max(next.radius());
        let full = zones.len() == most;
        match zones.iter_mut().min_by(|a, b| growth(a).total_cmp(&growth(b))) {
            Some(zone) if full || growth(zone) < 0.15 * next.radius() => *zone = zone.union(next),
            _ => zones.push(next),
        }
    }
    zones
}

/// Where things have moved, as the kernels take it.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Zones {
    corners: [[[f32; 4]; 2]; 4],
    count: u32,
}

impl Zones {
    pub(crate) fn new(boxes: &[Aabb]) -> Self {
        let mut zones = Self::zeroed();
        for (corners, zone) in zones.corners.iter_mut().zip(merged(boxes, 4)) {
            let zone = zone.grown(
                Vec3A::splat(1e-4 * zone.radius()) + 1e-5 * zone.max.abs().max(zone.min.abs()),
            );
            *corners = [zone.min, zone.max].map(|corner| corner.extend(0.0).to_array());
            zones.count += 1;
        }
        zones
    }
}
