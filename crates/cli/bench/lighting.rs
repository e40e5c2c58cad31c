//! `inbetween bench light`: a whole solve, and getting back to the right light after an edit.

use std::sync::Arc;

use anyhow::Result;
use glam::{Vec2, Vec3, Vec4};
use inbetween_core::{Aabb, Document, NodeId, Skinning};
use inbetween_gpu::{Gpu, GpuError};
use inbetween_radiosity::{Kernels, Located, Snapshot, Solution, Solver, Spot};
use inbetween_stage::{Focus, Stage};
use serde_json::{Value, json};

use super::{Outcome, clock::Cost};

/// Light is compared at this many points, spread over all surfaces by area.
const POINTS: usize = 20_000;
/// The RMS error at which the light is back.
const BACK: f32 = 0.02;

pub(super) fn run(document: Arc<Document>) -> Result<Outcome> {
    let gpu = Gpu::headless()?;
    let (kernels, scene) = (Kernels::new(&gpu), document.default_scene);
    let snapshot = |document: &Document| {
        Ok::<_, GpuError>(
            Stage::new(&gpu, Arc::new(document.clone()), scene)?
                .snapshot(&Focus::default(), Skinning::Linear),
        )
    };
    let (original, mut solver) = (snapshot(&document)?, Solver::new(&kernels));
    warm_up(&kernels, &snapshot)?;
    solver.follow(original.clone());
    let first = Cost::of(|| solver.step().map(drop))?;
    let rest = Cost::of(|| solver.settle().map(drop))?;
    let (solution, peak) = (solver.settle()?, super::clock::peak_megabytes());
    let mut details = json!({
        "adapter": gpu.name(),
        "patches": solution.patch_count(),
        "links": solution.link_count(),
        "solve_peak_mb": peak,
        "first_light_cpu_s": first.cpu,
    });
    let places = spread(&solution);
    for (name, edited) in edits(&document, &solution) {
        let edited = snapshot(&edited)?;
        for (field, value) in catch_up(&kernels, &mut solver, edited, &places)? {
            details[format!("{name}_{field}")] = value;
        }
        solver.follow(original.clone());
        solver.settle()?;
    }
    Ok((first + rest, None, details))
}

/// Compiles the kernels, which a peer's set-up does too.
fn warm_up(
    kernels: &Kernels,
    snapshot: &impl Fn(&Document) -> Result<Snapshot, GpuError>,
) -> Result<()> {
    let mut small = snapshot(&inbetween_assets::CORNELL.open()?.document)?;
    small.lighting.patch_size = Some(1.0);
    Ok(Solver::solve(kernels, small).map(drop)?)
}

/// Times the steps from a settled solver to within [`BACK`] of a fresh solve. There is always one.
fn catch_up(
    kernels: &Kernels,
    solver: &mut Solver,
    edited: Snapshot,
    places: &[Located],
) -> Result<[(&'static str, Value); 5], GpuError> {
    let light = |solution: &Solution| {
        Ok::<_, GpuError>(Vec::from_iter(
            solution.read(places, 0.0)?.iter().map(|it| it.irradiance),
        ))
    };
    let fresh = light(&*Solver::solve(kernels, edited.clone())?)?;
    let error = |solution: &Solution| {
        let squares: f32 =
            light(solution)?.iter().zip(&fresh).map(|(a, b)| a.distance_squared(*b)).sum();
        Ok::<_, GpuError>(
            (squares / fresh.iter().map(|it| it.length_squared()).sum::<f32>().max(1e-30)).sqrt(),
        )
    };
    let before = error(&*solver.settle()?)?;
    let (mut cost, mut steps) = (
        Cost::of(|| {
            solver.follow(edited);
            Ok::<_, GpuError>(())
        })?,
        0,
    );
    loop {
        let mut stepped = None;
        cost = cost + Cost::of(|| solver.step().map(|solution| stepped = Some(solution)))?;
        let left = stepped.map_or(Ok(before), |solution| error(&solution))?;
        steps += 1;
        if left <= BACK || solver.steps_left() == 0 {
            return Ok([
                ("cpu_s", cost.cpu.into()),
                ("wall_s", cost.wall.into()),
                ("steps", steps.into()),
                ("error_before", before.into()),
                ("error", left.into()),
            ]);
        }
    }
}

fn spread(solution: &Solution) -> Vec<Located> {
    let faces = || {
        solution.surfaces().enumerate().flat_map(|(index, it)| {
            Vec::from_iter(
                it.faces().map(|face| (index, face, f64::from(it.facing(face).length()))),
            )
        })
    };
    let (share, mut rng) =
        (faces().map(|(.., area)| area).sum::<f64>() / POINTS as f64, fastrand::Rng::with_seed(0));
    let (mut places, mut passed) = (Vec::new(), 0.0);
    for (surface, face, area) in faces() {
        passed += area;
        while (places.len() as f64 + 0.5) * share < passed {
            let uv = Vec2::new(rng.f32(), rng.f32());
            places.push(Located {
                surface,
                spot: Spot { face, uv: if uv.element_sum() > 1.0 { 1.0 - uv } else { uv } },
            });
        }
    }
    places
}

/// The most widespread material is painted blue, the first light doubled, and the bulkiest piece of
/// furniture moved by a third of its size.
fn edits(document: &Document, solution: &Solution) -> Vec<(&'static str, Document)> {
    let (mut areas, mut bounds) =
        (vec![0.0; document.materials.len()], vec![Aabb::EMPTY; document.nodes.len()]);
    for surface in solution.surfaces() {
        let (part, corners) = (surface.part(), [Vec2::ZERO, Vec2::X, Vec2::Y]);
        for face in surface.faces() {
            bounds[part.node] = bounds[part.node]
                .union(Aabb::around(corners.map(|uv| surface.point(Spot { face, uv }))));
            part.geometry(document)
                .material
                .inspect(|&material| areas[material] += surface.facing(face).length());
        }
    }
    let changed = |change: &dyn Fn(&mut Document)| {
        let mut copy = document.clone();
        change(&mut copy);
        copy
    };
    let widest = (0..areas.len()).max_by(|&a, &b| areas[a].total_cmp(&areas[b]));
    let colour = widest
        .map(|id| changed(&|it| it.materials[id].base_color *= Vec4::new(0.3, 0.5, 1.0, 1.0)));
    let glowing = document.materials.iter().position(|it| it.emissive != Vec3::ZERO);
    let emission = match glowing {
        Some(id) => Some(changed(&|it| it.materials[id].emissive_strength *= 2.0)),
        None => document.lights.first().map(|_| changed(&|it| it.lights[0].intensity *= 2.0)),
    };
    let bulk = |node: &NodeId| (bounds[*node].max - bounds[*node].min).element_product();
    let furniture = (0..bounds.len()).filter(|&node| {
        !bounds[node].is_empty() && bounds[node].radius() < 0.45 * solution.bounds().radius()
    });
    let moved = furniture.max_by(|a, b| bulk(a).total_cmp(&bulk(b))).map(|node| {
        changed(&|it| {
            it.nodes[node].matrix = None;
            it.nodes[node].rest.translation.x -= (bounds[node].max.x - bounds[node].min.x) / 3.0;
        })
    });
    [("colour", colour), ("emission", emission), ("move", moved)]
        .into_iter()
        .filter_map(|(name, edited)| Some((name, edited?)))
        .collect()
}
