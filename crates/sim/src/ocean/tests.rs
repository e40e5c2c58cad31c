use std::f64::consts::{PI, TAU};

use glam::{Affine3A, DVec2, Vec4};
use inbetween_core::{Actor, Playing, Property, SettingKind};
use inbetween_scene::SeaPoint;

use super::*;
use crate::keyed::scenes::alone;

const GRAVITY: f64 = 9.81;
const BITS: u32 = 6;
const SIDE: usize = 1 << BITS;

fn ocean(settings: &[(Setting, f32)]) -> Actor {
    let coarse = Actor::new(Role::Ocean).with(Setting::Resolution, &[0.0]);
    settings.iter().fold(coarse, |actor, &(setting, value)| actor.with(setting, &[value]))
}

fn floats(gpu: &Gpu, table: &Table) -> Vec<Vec4> {
    table.read(gpu).unwrap().into_iter().map(|entry| entry.map(f32::from_bits).into()).collect()
}

/// The kernels' heights, a plane for each cascade.
fn heights(gpu: &Gpu, document: &Document, time: f64) -> (Waves, Vec<Vec<f64>>) {
    let keyed = Keyed::all(document, 0, Role::Ocean, &Moment::new(Playing::Clip(0), time));
    let (waves, ocean) = (Waves::new(&keyed[0], time, BITS), Ocean::new(gpu, BITS).unwrap());
    let tables = [&ocean.fields, &ocean.scratch];
    gpu.submit(|encoder| waves.synthesise(gpu, encoder, Fields::All, tables)).unwrap();
    let fields = floats(gpu, &ocean.fields);
    let planes = fields.chunks(SIDE * SIDE).take(3);
    (waves, planes.map(|plane| plane.iter().map(|it| it.w.into()).collect()).collect())
}

fn grid(gpu: &Gpu, oceans: &mut Oceans, document: &Document, moment: &Moment) -> Vec<SeaPoint> {
    let seas = oceans.simulate(gpu, document, 0, moment, &mut Vec::new()).unwrap();
    seas[0].read(gpu, Affine3A::IDENTITY).unwrap()
}

fn fresh(gpu: &Gpu, document: &Document, time: f64) -> Vec<SeaPoint> {
    grid(gpu, &mut Oceans::default(), document, &Moment::new(Playing::Clip(0), time))
}

/// The sum of a plane's values, each turned by a harmonic's phase at its place.
fn direct_sum(plane: impl Iterator<Item = DVec2>, side: usize, [m, n]: [f64; 2]) -> DVec2 {
    let term = |(index, value): (usize, DVec2)| {
        let turns = (m * (index % side) as f64 + n * (index / side) as f64) / side as f64;
        DVec2::from_angle(TAU * turns).rotate(value)
    };
    plane.enumerate().map(term).sum()
}

/// How fast a harmonic that runs with the wind turns in the kernels' output, and its wavenumber.
fn measured(gpu: &Gpu, document: &Document, time: f64, cascade: usize, m: f64) -> (f64, f64) {
    const APART: f64 = 0.1;
    let [(waves, before), (_, after)] = [time, time + APART].map(|at| heights(gpu, document, at));
    let coefficient = |planes: &[Vec<f64>]| {
        direct_sum(planes[cascade].iter().map(|&height| DVec2::X * height), SIDE, [-m, 0.0])
    };
    let wavenumber = m * f64::from(waves.spectrum.cascades[cascade].first.length());
    (coefficient(&after).angle_to(coefficient(&before)) / APART, wavenumber)
}

fn airy(wavenumber: f64, depth: f64) -> f64 {
    (GRAVITY * wavenumber * (wavenumber * depth).tanh()).sqrt()
}

#[test]
fn the_transform_equals_a_direct_sum_at_every_size() {
    let (gpu, mut random) = (Gpu::headless().unwrap(), fastrand::Rng::with_seed(1));
    for bits in 6..=9 {
        let side = 1 << bits;
        let noise = |_| [(); 4].map(|()| (random.f32() - 0.5).to_bits());
        let noise = Table::of(&gpu, "noise", (0..2 * side * side).map(noise).collect()).unwrap();
        let (before, scratch) =
            (floats(&gpu, &noise), Table::new(&gpu, "scratch", 2 * side * side).unwrap());
        gpu.submit(|encoder| fft::transform(&gpu, encoder, [&noise, &scratch], bits, 2)).unwrap();
        let (after, mut worst) = (floats(&gpu, &noise), 0f64);
        for _ in 0..24 {
            let [x, y, plane, part] = [side, side, 2, 2].map(|count| random.usize(..count));
            let number = |it: &Vec4| DVec2::new(it[2 * part].into(), it[2 * part + 1].into());
            let terms = before[plane * side * side..][..side * side].iter().map(number);
            let error = direct_sum(terms, side, [x as f64, y as f64])
                .distance(number(&after[(plane * side + y) * side + x]));
            // The sums are about 0.4 times the side.
            worst = worst.max(error / (0.4 * side as f64));
        }
        println!("side {side}: {worst:.1e}");
        assert!(worst < 2e-5, "side {side}: {worst}");
    }
}

/// The waves are made so narrow that next to nothing runs against the wind to blur the phase.
#[test]
fn waves_run_downwind_at_the_speed_of_airy_s_theory_early_and_late() {
    let gpu = Gpu::headless().unwrap();
    for depth in [1000.0, 3.0, 0.4] {
        let settings = [(Setting::Depth, depth), (Setting::Directionality, 10.0)];
        let (document, mut worst) = (alone(ocean(&settings), &[]), 0f64);
        for time in [0.0, -3.3, 1e7 + 0.3] {
            for (cascade, m) in [(0, 18.0), (0, 29.0), (1, 8.0), (1, 25.0), (2, 7.0)] {
                let (omega, wavenumber) = measured(&gpu, &document, time, cascade, m);
                worst = worst.max((omega / airy(wavenumber, depth.into()) - 1.0).abs());
            }
        }
        println!("depth {depth}: {worst:.1e}");
        assert!(worst < 1e-3, "depth {depth}: {worst}");
    }
}

/// With the frequency times the time for a phase, these would be out by about a quarter.
#[test]
fn a_keyed_depth_changes_the_speed_of_waves_and_nothing_races() {
    let gpu = Gpu::headless().unwrap();
    let keys: &[(_, &[_])] = &[
        (Setting::Depth, &[[0.0, 3.0], [20.0, 1.0]]),
        (Setting::Tile, &[[0.0, 250.0], [20.0, 100.0]]),
        (Setting::WindSpeed, &[[0.0, 8.0], [20.0, 14.0]]),
    ];
    let document = alone(ocean(&[(Setting::Directionality, 10.0)]), keys);
    for (time, depth) in [(9.95, 2.0), (14.95, 1.5), (500.0, 1.0)] {
        let (omega, wavenumber) = measured(&gpu, &document, time, 0, 20.0);
        assert!((omega / airy(wavenumber, depth) - 1.0).abs() < 2e-3, "{omega} at {time} s");
    }
}

/// The spectrum is written here as the papers give it, by frequency, and has no directions.
#[test]
fn the_significant_height_is_that_of_the_spectrum_s_integral() {
    const SEEDS: u32 = 24;
    let gpu = Gpu::headless().unwrap();
    for [wind, fetch, depth] in [[11.0, 6e4, 200.0], [6.0, 1e4, 200.0], [15.0, 3e4, 4.0f64]] {
        let alpha = 0.076 * (wind * wind / (fetch * GRAVITY)).powf(0.22);
        let peak = 22.0 * (GRAVITY * GRAVITY / (wind * fetch)).cbrt();
        let energy = |omega: f64| {
            let width = if omega <= peak { 0.07 } else { 0.09 };
            let enhancement = (-((omega - peak) / (width * peak)).powi(2) / 2.0).exp();
            let root = |k: f64, _| (k + omega * omega / GRAVITY / (k * depth).tanh()) / 2.0;
            let kd = (0..60).fold(1.0, root) * depth;
            alpha * GRAVITY * GRAVITY / omega.powi(5)
                * (-1.25 * (peak / omega).powi(4)).exp()
                * 3.3f64.powf(enhancement)
                * kd.tanh().powi(2)
                / (1.0 + 2.0 * kd / (2.0 * kd).sinh())
        };
        let integral: f64 = (20..3000).map(|step| 0.01 * energy(0.01 * f64::from(step))).sum();
        let variance = |seed: u32| {
            let settings = [
                (Setting::WindSpeed, wind as f32),
                (Setting::Fetch, fetch as f32),
                (Setting::Depth, depth as f32),
                (Setting::Tile, 500.0),
                (Setting::WaveSeed, seed as f32),
            ];
            let (_, planes) = heights(&gpu, &alone(ocean(&settings), &[]), PI);
            planes.concat().iter().map(|it| it * it).sum::<f64>() / (SIDE * SIDE) as f64
        };
        let height = 4.0 * ((0..SEEDS).map(variance).sum::<f64>() / f64::from(SEEDS)).sqrt();
        let expected = 4.0 * integral.sqrt();
        println!("wind {wind}, depth {depth}: {height:.3} m of {expected:.3} m");
        // A hundred or so waves carry a sea's energy, so the mean over the seeds varies by 1%.
        assert!((height / expected - 1.0).abs() < 0.03, "{height} m of {expected} m");
    }
}

#[test]
fn water_gathers_at_crests_and_foam_is_born_there_and_stays_upwind() {
    let gpu = Gpu::headless().unwrap();
    let with = |foam: f32, linger: f32| {
        let settings =
            [(Setting::SeaExtent, 200.0), (Setting::Foam, foam), (Setting::Linger, linger)];
        fresh(&gpu, &alone(ocean(&settings), &[]), 2.1)
    };
    let (born, lingering) = (with(0.5, 0.0), with(0.5, 2.0));
    let row_pairs = || (0..born.len()).filter(|index| index % 129 < 128);
    let step = |index: usize| born[index + 1].position - born[index].position;
    let mean = |weight: &dyn Fn(usize) -> f32, value: &dyn Fn(usize) -> f32| {
        row_pairs().map(|it| weight(it) * value(it)).sum::<f32>()
            / row_pairs().map(weight).sum::<f32>()
    };
    let height = |index: usize| born[index].position.y;
    assert!(mean(&|it| f32::from(height(it) > 0.5), &|it| step(it).x) < 0.95 * 200.0 / 128.0);
    assert!(mean(&|it| born[it].foam, &height) > 0.5);
    assert!(lingering.iter().zip(&born).all(|(old, new)| old.foam >= new.foam));
    // Behind a crest the surface rises along the wind.
    assert!(mean(&|it| lingering[it].foam - born[it].foam, &|it| step(it).y) > 0.05);
    assert!(with(0.0, 2.0).iter().all(|point| point.foam == 0.0));
}

#[test]
fn a_frame_is_the_same_however_it_was_reached_and_is_not_overwritten() {
    let (gpu, mut oceans) = (Gpu::headless().unwrap(), Oceans::default());
    let actor = ocean(&[(Setting::Linger, 1.0), (Setting::SeaExtent, 200.0)]);
    let document = alone(actor, &[(Setting::WindSpeed, &[[0.0, 9.0], [3.0, 14.0]])]);
    let at = |time: f64| Moment::new(Playing::Clip(0), time);
    let first = oceans.simulate(&gpu, &document, 0, &at(1.3), &mut Vec::new()).unwrap();
    let expected = fresh(&gpu, &document, 1.3);
    assert!(expected.iter().any(|point| point.foam > 0.0));
    let held = [(Property::Setting(0, Setting::Choppiness), vec![2.0])].into();
    for detour in [at(1.0), at(1.7), Moment { held, ..at(1.3) }] {
        assert!(grid(&gpu, &mut oceans, &document, &detour) != expected);
        assert!(first[0].read(&gpu, Affine3A::IDENTITY).unwrap() == expected);
        assert!(grid(&gpu, &mut oceans, &document, &at(1.3)) == expected);
    }
}

#[test]
fn a_finer_transform_keeps_the_waves() {
    let gpu = Gpu::headless().unwrap();
    let [fine, finest] = [2.0, 3.0].map(|resolution| {
        let settings = [(Setting::Resolution, resolution), (Setting::Linger, 0.0)];
        fresh(&gpu, &alone(ocean(&settings), &[]), 1.0)
    });
    assert!(fine.iter().any(|point| point.position.y > 0.5));
    assert!(fine.iter().zip(finest).all(|(a, b)| a.position.distance(b.position) < 0.05));
}

#[test]
fn the_surface_is_finite_at_the_limits_of_the_settings() {
    let (gpu, mut random) = (Gpu::headless().unwrap(), fastrand::Rng::with_seed(2));
    for _ in 0..60 {
        let numbers = Role::Ocean
            .settings()
            .iter()
            .filter(|&&it| it.entry().kind == SettingKind::Number && it != Setting::Linger);
        let settings =
            Vec::from_iter(numbers.map(|&it| (it, it.entry().limits[random.usize(..2)])));
        let actor = ocean(&settings).with(Setting::Linger, &[0.3]).with(Setting::Cells, &[20.0]);
        let points = fresh(&gpu, &alone(actor, &[]), 1e9);
        assert!(points.iter().all(|it| it.position.is_finite() && it.foam <= 1.0), "{settings:?}");
    }
}
