//! The analytic derivatives against central differences.

use glam::{DQuat, DVec3};

use super::{
    Place,
    body::{Body, Pose},
    calibrate::{by_shape, reshaped},
    equations::Equations,
    fit::Fit,
};

/// Central differences err by about its square, and rounding by 1e-16 over it.
const STEP: f64 = 1e-5;
const TOLERANCE: f64 = 1e-8;

/// A body with a marker at every place, far from its rest pose and beyond some of its limits.
fn scene(seed: u64) -> (Body, Pose, Vec<Option<DVec3>>) {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut random = || DVec3::from([(); 3].map(|()| 2.0 * rng.f64() - 1.0));
    let mut body = Body::new(&Vec::from_iter(Place::all()), 1.1);
    body.sites.iter_mut().for_each(|site| site.offset += 0.05 * random());
    let pose = Pose {
        position: 3.0 * random(),
        rotation: DQuat::from_scaled_axis(3.0 * random()),
        angles: std::array::from_fn(|_| (1.5 * random()).into()),
    };
    let placed = body.place(&pose);
    let seen =
        body.sites.iter().map(|it| (random().x < 0.8).then(|| placed.site(it) + 0.05 * random()));
    let seen = seen.collect();
    (body, pose, seen)
}

fn nudges(size: usize, number: usize) -> [Vec<f64>; 2] {
    [STEP, -STEP].map(|by| (0..size).map(|it| if it == number { by } else { 0.0 }).collect())
}

fn points(body: &Body, pose: &Pose) -> Vec<DVec3> {
    let placed = body.place(pose);
    body.sites.iter().map(|site| placed.site(site)).collect()
}

fn difference([ahead, behind]: [Vec<DVec3>; 2]) -> Vec<DVec3> {
    ahead.iter().zip(behind).map(|(ahead, behind)| (ahead - behind) / (2.0 * STEP)).collect()
}

/// Each marker's velocity for each freedom.
fn jacobian(body: &Body, pose: &Pose) -> Vec<Vec<DVec3>> {
    let size = body.freedoms.len();
    let column = |it| difference(nudges(size, it).map(|by| points(body, &body.moved(pose, &by))));
    (0..size).map(column).collect()
}

#[test]
fn derivatives_by_the_pose_agree_with_finite_differences() {
    for (body, pose, _) in (0..10).map(scene) {
        let (twists, points) = (body.twists(&body.place(&pose)), points(&body, &pose));
        for (freedom, column) in jacobian(&body, &pose).iter().enumerate() {
            for ((site, &point), &measured) in body.sites.iter().zip(&points).zip(column) {
                let moves = body.chain(site.landmark.segment).contains(&freedom);
                let derived = if moves { twists[freedom].at(point) } else { DVec3::ZERO };
                assert!(derived.distance(measured) < TOLERANCE, "{}", site.landmark.name);
            }
        }
    }
}

#[test]
fn derivatives_by_the_shape_agree_with_finite_differences() {
    let (body, pose, _) = scene(1);
    let placed = body.place(&pose);
    let terms: Vec<_> = (0..body.sites.len()).map(|it| by_shape(&body, &placed, it)).collect();
    let size = 1 + body.scales.len() + 3 * body.sites.len();
    for number in 0..size {
        let moved = nudges(size, number).map(|by| points(&reshaped(&body, &by, 1.0), &pose));
        for (terms, measured) in terms.iter().zip(difference(moved)) {
            let derived = terms.iter().find(|it| it.0 == number).map_or(DVec3::ZERO, |it| it.1);
            assert!(derived.distance(measured) < TOLERANCE, "number {number}");
        }
    }
}

#[test]
fn the_gradient_of_the_whole_cost_agrees_with_finite_differences() {
    for (body, pose, seen) in (0..10).map(scene) {
        let held = Some((&Pose::usual(), &[5.0; _]));
        let fit = Fit { body: &body, seen: &seen, noise: 0.01, reach: 0.04, held };
        let right = fit.equations(&fit.judge(pose.clone()), 0.0).right;
        for (freedom, derived) in right.iter().enumerate() {
            let [ahead, behind] =
                nudges(right.len(), freedom).map(|by| fit.judge(body.moved(&pose, &by)).cost);
            assert!(((ahead - behind) / (2.0 * STEP) + 2.0 * derived).abs() < 100.0 * TOLERANCE);
        }
    }
}

/// JᵀJ x = Jᵀr with the measured J, which checks the sums of moments and the sparse factorisation.
#[test]
fn a_step_solves_the_normal_equations() {
    let (body, pose, seen) = scene(2);
    let fit = Fit { body: &body, seen: &seen, noise: 0.01, reach: 0.04, held: None };
    let (jacobian, fitted) = (jacobian(&body, &pose), fit.judge(pose));
    let (step, _) = Equations::new(&body, &body.twists(&fitted.placed), &fitted.misses).solve();
    for column in &jacobian {
        let left = fitted.misses.iter().map(|miss| {
            let moved: DVec3 = jacobian.iter().zip(&step).map(|(it, by)| it[miss.site] * *by).sum();
            miss.weight * column[miss.site].dot(miss.error - moved)
        });
        assert!(left.sum::<f64>().abs() < TOLERANCE);
    }
}
