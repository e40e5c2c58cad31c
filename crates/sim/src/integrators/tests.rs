use glam::DVec2;
use inbetween_core::{Actor, Playing, Problem, Setting};

use super::{Method::*, *};
use crate::keyed::scenes::alone;

fn actor(problem: Problem, settings: &[(Setting, f32)]) -> Actor {
    let actor = Actor::new(Role::Integrators).with(Setting::Problem, &problem.value());
    settings.iter().fold(actor, |actor, &(setting, value)| actor.with(setting, &[value]))
}

fn seek(gpu: &Gpu, lessons: &mut Lessons, document: &Document, time: f64) -> Lesson {
    let moment = Moment::new(Playing::Clip(0), time);
    lessons.simulate(gpu, document, 0, &moment, &mut Vec::new()).unwrap().remove(0)
}

fn lesson(gpu: &Gpu, problem: Problem, settings: &[(Setting, f32)], time: f64) -> Lesson {
    seek(gpu, &mut Lessons::default(), &alone(actor(problem, settings), &[]), time)
}

/// The textbook forms, for the default amplitude and eccentricity: a damped cosine, and Kepler's
/// equation from the far end of the ellipse.
fn closed_form(problem: Problem, k: f64, c: f64, time: f64) -> DVec2 {
    if problem == Problem::Spring {
        let omega = (k - c * c / 4.0).sqrt();
        let wave = (omega * time).cos() + c / (2.0 * omega) * (omega * time).sin();
        return DVec2::NEG_Y * 0.3 * (-c * time / 2.0).exp() * wave;
    }
    let (axis, e) = (2.0f64, 0.2f64);
    let mean = std::f64::consts::PI + (k / axis.powi(3)).sqrt() * time;
    let anomaly = (0..50).fold(mean, |anomaly, _| mean + e * anomaly.sin());
    axis * DVec2::new(-(1.0 - e * e).sqrt() * anomaly.sin(), anomaly.cos() - e)
}

/// Each method's steps are short enough for its leading error, and long enough to hide rounding.
#[test]
fn each_method_converges_at_its_order() {
    let gpu = Gpu::headless().unwrap();
    for (problem, c) in [(Problem::Spring, 0.0), (Problem::Spring, 1.5), (Problem::Orbit, 0.0)] {
        for (method, order, step) in [
            (ExplicitEuler, 1.0, 1.0 / 256.0),
            (SymplecticEuler, 1.0, 1.0 / 256.0),
            (Verlet, 2.0, 1.0 / 32.0),
            (Rk4, 4.0, 1.0 / 8.0),
            (ImplicitEuler, 1.0, 1.0 / 256.0),
        ] {
            let error = |step: f32| {
                let settings = [(Setting::Step, step), (Setting::Damping, c)];
                let lesson = lesson(&gpu, problem, &settings, 0.0);
                let at = |time: f64| {
                    let exact = closed_form(problem, 20.0, c.into(), time);
                    lesson.bob_at(Some(method), time).offset.as_dvec2().distance(exact)
                };
                (1..=12).map(|eighths| at(f64::from(eighths) / 8.0)).fold(0.0, f64::max)
            };
            let measured = (error(step) / error(step / 2.0)).log2();
            println!("{problem:?} {c} {method:?}: {measured:.2}");
            assert!((measured / order - 1.0).abs() < 0.06, "{problem:?} {method:?}: {measured}");
        }
    }
}

#[test]
fn the_exact_solution_is_the_closed_form_whatever_the_step() {
    let gpu = Gpu::headless().unwrap();
    for (problem, c) in [(Problem::Spring, 0.1), (Problem::Orbit, 0.0)] {
        for step in [0.001, 0.07, 1.0] {
            let lesson =
                lesson(&gpu, problem, &[(Setting::Step, step), (Setting::Damping, c)], 8.31);
            let exact = closed_form(problem, 20.0, c.into(), 8.31);
            assert!(
                lesson.bob(None).offset.as_dvec2().distance(exact) < 2e-5,
                "{problem:?} {step}"
            );
        }
    }
}

#[test]
fn energy_grows_is_kept_or_is_lost_as_each_method_s_theory_says() {
    let gpu = Gpu::headless().unwrap();
    let ratios = |lesson: &Lesson, method| {
        let start = lesson.bob_at(None, 0.0).energy;
        Vec::from_iter(
            lesson.energies(Some(method), lesson.time, usize::MAX).iter().map(|it| it.1 / start),
        )
    };
    let spring = lesson(&gpu, Problem::Spring, &[(Setting::Step, 0.05)], 300.0);
    let squared = 20.0 * 0.05f32 * 0.05;
    for (method, factor) in [
        (ExplicitEuler, 1.0 + squared),
        (ImplicitEuler, 1.0 / (1.0 + squared)),
        (Rk4, 1.0 - squared.powi(3) / 72.0 + squared.powi(4) / 576.0),
    ] {
        assert!((ratios(&spring, method)[200] / factor.powi(200) - 1.0).abs() < 5e-5, "{method:?}");
    }
    // Over 200 periods or 75 orbits, the symplectic methods stray no further than in the first few.
    let orbit = lesson(&gpu, Problem::Orbit, &[(Setting::Step, 0.05)], 300.0);
    for (lesson, method) in
        [&spring, &orbit].into_iter().flat_map(|it| [(it, SymplecticEuler), (it, Verlet)])
    {
        let (ratios, stray) = (ratios(lesson, method), |it: &f32| (it - 1.0).abs());
        let [early, all] =
            [&ratios[..300], &ratios].map(|it| it.iter().map(stray).fold(0.0, f32::max));
        assert!(
            ratios.len() > 6000 && all < 1.02 * early && all < 0.13,
            "{method:?}: {early} {all}"
        );
    }
    assert!(orbit.bob(Some(ExplicitEuler)).energy > 0.5 * orbit.bob(None).energy);
    assert!(matches!(orbit.fate(ImplicitEuler), Some((Fate::Fell, _))));
}

#[test]
fn a_method_is_called_unstable_just_where_it_blows_up() {
    let gpu = Gpu::headless().unwrap();
    for c in [0.0, 8.0, 100.0] {
        for method in [ExplicitEuler, SymplecticEuler, Verlet, Rk4] {
            let (longest, bound) = method.bound(400.0, c.into()).unwrap();
            for share in [0.97, 1.03] {
                let step = if longest > 0.0 { share * longest as f32 } else { 0.01 };
                let settings =
                    [(Setting::Stiffness, 400.0), (Setting::Damping, c), (Setting::Step, step)];
                let lesson = lesson(&gpu, Problem::Spring, &settings, 100.0);
                let (unstable, said) = (share > 1.0 || longest <= 0.0, lesson.instability(method));
                assert_eq!(lesson.fate(method).is_some(), unstable, "{method:?} {c} {share}");
                assert_eq!(said.is_some(), unstable, "{method:?} {c} {share}");
                assert!(said.is_none_or(|it| it.contains(method.label()) && it.contains(bound)));
                assert_eq!(
                    (lesson.fate(ImplicitEuler), lesson.instability(ImplicitEuler)),
                    (None, None)
                );
            }
        }
    }
}

#[test]
fn everything_is_finite_at_the_limits_of_the_settings() {
    use Setting::{Amplitude, Damping, Eccentricity, Step, Stiffness};
    let gpu = Gpu::headless().unwrap();
    for (problem, own) in [(Problem::Spring, Amplitude), (Problem::Orbit, Eccentricity)] {
        for corner in 0..16 {
            let limit = |(bit, it): (usize, Setting)| (it, it.entry().limits[corner >> bit & 1]);
            let settings =
                Vec::from_iter([Step, Stiffness, own, Damping].into_iter().enumerate().map(limit));
            // Half of them go from one end of the stiffness to the other.
            let [from, to] =
                [corner >> 1 & 1, !corner >> 1 & 1].map(|end| Stiffness.entry().limits[end]);
            let sweep: &[(_, &[_])] = &[(Stiffness, &[[1.0, from], [1.001, to]])];
            for keys in [&[], sweep] {
                let document = alone(actor(problem, &settings), keys);
                let lesson = seek(&gpu, &mut Lessons::default(), &document, 9.5);
                for method in Method::ALL.map(Some).into_iter().chain([None]) {
                    let Bob { offset, velocity, energy } = lesson.bob(method);
                    assert!(offset.is_finite() && velocity.is_finite() && energy.is_finite());
                    assert!(
                        lesson.energies(method, 10.0, usize::MAX).iter().all(|it| it.1.is_finite()),
                        "{settings:?}"
                    );
                    assert!(lesson.place(Verlet, offset).distance(Lesson::anchor(Verlet)) < 0.81);
                }
                assert!(
                    lesson.remarks().iter().all(|it| !it.contains("NaN") && !it.contains("inf"))
                );
            }
        }
    }
}

/// Keys that come later leave the past alone, and the exact solution follows them as RK4 does.
#[test]
fn keyed_settings_act_from_their_own_time_however_a_frame_is_reached() {
    let gpu = Gpu::headless().unwrap();
    let bobs = |lesson: Lesson| Method::ALL.map(|method| lesson.bob(Some(method)));
    for problem in [Problem::Spring, Problem::Orbit] {
        let keys: &[(_, &[_])] = &[
            (Setting::Stiffness, &[[2.0, 20.0], [3.0, 3.0]]),
            (Setting::Step, &[[2.0, 0.01], [4.0, 0.03]]),
            (Setting::Damping, &[[2.0, 0.0], [4.0, 6.0]]),
        ];
        let (document, mut lessons) = (alone(actor(problem, &[]), keys), Lessons::default());
        let mut at = |time| seek(&gpu, &mut lessons, &document, time);
        assert_eq!(bobs(at(1.9)), bobs(lesson(&gpu, problem, &[], 1.9)));
        let late = at(4.5);
        assert_ne!(bobs(late.clone()), bobs(lesson(&gpu, problem, &[], 4.5)));
        assert!(late.bob(Some(Rk4)).offset.distance(late.bob(None).offset) < 1e-3, "{problem:?}");
        assert_eq!(Method::ALL.map(|method| at(35.0).bob_at(Some(method), 4.5)), bobs(late));
    }
}

#[test]
fn a_run_that_would_be_too_long_stops_and_says_so() {
    let lesson = lesson(&Gpu::headless().unwrap(), Problem::Spring, &[], 1e9);
    assert!(lesson.remarks().iter().any(|remark| remark.contains("stops at 2000 s")));
    assert!((lesson.bob(Some(Verlet)).energy / lesson.bob(None).energy - 1.0).abs() < 1e-2);
}
