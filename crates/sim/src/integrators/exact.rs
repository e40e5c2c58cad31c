//! The two problems, and their solutions in closed form. A state is (x, y, vx, vy).

use std::f64::consts::TAU;

use glam::{DVec2, DVec4, Vec4, Vec4Swizzles};
use inbetween_core::{Actor, Problem, Setting};

use super::run::Step;

/// Of the orbit at time 0, in metres.
const SEMI_MAJOR_AXIS: f32 = 2.0;

/// A weight that hangs below its rest, or a planet at its furthest from the star.
pub(super) fn start(problem: Problem, actor: &Actor) -> Vec4 {
    match problem {
        Problem::Spring => Vec4::NEG_Y * actor.number(Setting::Amplitude),
        Problem::Orbit => {
            let eccentricity = actor.number(Setting::Eccentricity);
            let far = SEMI_MAJOR_AXIS * (1.0 + eccentricity);
            let speed = (actor.number(Setting::Stiffness) * (1.0 - eccentricity) / far).sqrt();
            Vec4::new(0.0, -far, speed, 0.0)
        }
    }
}

/// Of the orbit that [`start`] gives.
pub(super) fn period(stiffness: f32) -> f64 {
    TAU * f64::from(SEMI_MAJOR_AXIS.powi(3) / stiffness).sqrt()
}

/// In J/kg.
pub(super) fn energy(problem: Problem, state: Vec4, stiffness: f32) -> f32 {
    let potential = match problem {
        Problem::Spring => 0.5 * state.xy().length_squared(),
        Problem::Orbit => -state.xy().length().max(1e-6).recip(),
    };
    0.5 * state.zw().length_squared() + stiffness * potential
}

/// The square of the angular frequency that a step must resolve. For an orbit that is of a circle
/// through its nearest point to the star.
pub(super) fn tightness(problem: Problem, state: Vec4, stiffness: f32) -> f64 {
    let (state, k) = (state.as_dvec4(), f64::from(stiffness));
    if problem == Problem::Spring {
        return k;
    }
    let semi_latus = state.xy().perp_dot(state.zw()).powi(2) / k;
    let inverse_axis = 2.0 / state.xy().length() - state.zw().length_squared() / k;
    let eccentricity = (1.0 - semi_latus * inverse_axis).max(0.0).sqrt();
    k / (semi_latus / (1.0 + eccentricity)).max(1e-6).powi(3)
}

/// Where a state is after some time under one step's settings.
pub(super) fn flow(problem: Problem, state: DVec4, step: Step, time: f64) -> DVec4 {
    let (x, v, k) = (state.xy(), state.zw(), f64::from(step.stiffness));
    let (x, v) = match problem {
        Problem::Spring => oscillate(x, v, k, step.damping.into(), time),
        Problem::Orbit => orbit(x, v, k, time),
    };
    // A stiffness that is keyed in time with the swing pumps it without end.
    DVec4::new(x.x, x.y, v.x, v.y).clamp(DVec4::splat(-1e9), DVec4::splat(1e9))
}

fn oscillate(x: DVec2, v: DVec2, k: f64, c: f64, time: f64) -> (DVec2, DVec2) {
    let (decay, squared) = (c / 2.0, k - c * c / 4.0);
    let omega = squared.abs().sqrt().max(1e-6);
    let (odd, even) = if squared >= 0.0 {
        let ((sin, cos), left) = ((omega * time).sin_cos(), (-decay * time).exp());
        (left * sin / omega, left * cos)
    } else {
        let [slow, fast] = [omega, -omega].map(|rate| ((rate - decay) * time).exp() / 2.0);
        ((slow - fast) / omega, slow + fast)
    };
    (x * (even + decay * odd) + v * odd, v * (even - decay * odd) - x * k * odd)
}

/// Kepler's problem in universal variables, since a keyed pull may leave the planet on a hyperbola:
/// Bate, Mueller and White, "Fundamentals of Astrodynamics", 1971, chapter 4.
fn orbit(x: DVec2, v: DVec2, mu: f64, time: f64) -> (DVec2, DVec2) {
    let (r, outward) = (x.length(), x.dot(v));
    let binding = 2.0 * mu / r - v.length_squared();
    let time = if binding > 0.0 { time % (TAU * mu / binding.powf(1.5)) } else { time };
    // The time and the distance at an anomaly, and the two terms of it that they share.
    let at = |s: f64| {
        let (c2, c3) = stumpff(binding * s * s);
        let (g2, g3) = (s * s * c2, s * s * s * c3);
        let g1 = s - binding * g3;
        (r * g1 + outward * g2 + mu * g3, r + outward * g1 + (mu - binding * r) * g2, g1, g2)
    };
    // Newton's method, kept within what is known of the root.
    let (mut s, mut low, mut high) = (time / r, 0.0, f64::INFINITY);
    for _ in 0..200 {
        let (then, distance, ..) = at(s);
        if (then - time).abs() <= 1e-14 * time {
            break;
        }
        *if then < time { &mut low } else { &mut high } = s;
        let next = s - (then - time) / distance;
        let trusted = low < next && next < high && then < 2.0 * time;
        s = if trusted { next } else { f64::midpoint(low, high.min(4.0 * s)) };
    }
    let (_, distance, g1, g2) = at(s);
    (
        x * (1.0 - mu * g2 / r) + v * (r * g1 + outward * g2),
        v * (1.0 - mu * g2 / distance) - x * (mu * g1 / (r * distance)),
    )
}

fn stumpff(z: f64) -> (f64, f64) {
    let root = z.abs().sqrt();
    if root < 0.05 {
        (0.5 - z / 24.0 + z * z / 720.0, 1.0 / 6.0 - z / 120.0 + z * z / 5040.0)
    } else if z > 0.0 {
        ((1.0 - root.cos()) / z, (root - root.sin()) / (z * root))
    } else {
        ((1.0 - root.cosh()) / z, (root - root.sinh()) / (z * root))
    }
}
