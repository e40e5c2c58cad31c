use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

const TANGENTS: [Tangent; 7] = {
    use Tangent::*;
    [Clamped, Smooth, Flat, Linear, Stepped, Aligned, Broken]
};

fn curve(tangents: &'static [Tangent]) -> impl Strategy<Value = Curve> {
    let key = (
        0.05f32..1.0,
        -5f32..5.0,
        prop::array::uniform2(prop::sample::select(tangents)),
        prop::array::uniform2(-9f32..9.0),
        prop::option::of(prop::array::uniform2(0.02f32..0.95)),
    );
    prop::collection::vec(key, 1..7).prop_map(|keys| {
        let mut time = 0.5;
        Curve::new(Vec::from_iter(keys.into_iter().map(
            |(gap, value, tangents, slopes, weights)| {
                time += gap;
                Key { time, value, tangents, slopes, weights }
            },
        )))
    })
}

fn at(curve: &Curve, time: f64) -> f32 {
    curve.lane().value_at(time).unwrap()
}

fn ramp(tangent: Tangent) -> Curve {
    Curve::new(vec![Key::new(1.0, 0.0, tangent), Key::new(2.0, 4.0, tangent)])
}

#[test]
fn each_extrapolation_goes_on_in_its_own_way() {
    use Extrapolation::*;
    for (mode, expected) in [
        (Constant, [0.0, 4.0, 4.0]),
        (Linear, [-3.0, 5.0, 9.0]),
        (Cycle, [1.0, 1.0, 1.0]),
        (CycleWithOffset, [-3.0, 5.0, 9.0]),
        (PingPong, [3.0, 3.0, 1.0]),
    ] {
        let curve = Curve { extrapolation: [mode; 2], ..ramp(Tangent::Linear) };
        assert_eq!([0.25, 2.25, 3.25].map(|time| at(&curve, time)), expected, "{mode:?}");
    }
}

/// CSS's `ease`, `cubic-bezier(0.25, 0.1, 0.25, 1)`, is 0.8024 of the way at half time.
#[test]
fn weighted_handles_are_those_of_a_css_timing_function() {
    let mut curve = ramp(Tangent::Broken);
    (curve.keys[0].slopes, curve.keys[0].weights) = ([4.0 * 0.1 / 0.25; 2], Some([0.25; 2]));
    curve.keys[1].weights = Some([0.75; 2]);
    assert!((at(&curve, 1.5) / 4.0 - 0.8024).abs() < 1e-4);
}

#[test]
fn easing_in_is_a_fall_from_rest() {
    let mut curve = ramp(Tangent::Clamped);
    let [from, to] = &mut curve.keys[..] else { unreachable!() };
    Easing::In.apply(from, to);
    assert!(
        [0.1, 0.5, 0.8].iter().all(|t| (f64::from(at(&curve, 1.0 + t)) - 4.0 * t * t).abs() < 1e-5)
    );
}

#[test]
fn a_sine_is_reduced_to_a_few_keys_a_period() {
    let times: Vec<f32> = (0..=600).map(|frame| frame as f32 / 60.0).collect();
    let values = [times.iter().map(|time| (time * std::f32::consts::TAU / 2.0).sin()).collect()];
    let points = Reduction {
        times: &times,
        values: &values,
        tolerance: 0.02,
        kept: &[],
        straight: false,
        joined: false,
    };
    let curve = Curve::new(reduce(&points).remove(0));
    assert!(curve.keys.len() <= 5 * 5, "{} keys", curve.keys.len());
    assert!(
        times
            .iter()
            .zip(&values[0])
            .all(|(&time, value)| (at(&curve, time.into()) - value).abs() <= 0.0201)
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), ..ProptestConfig::default() })]

    #[test]
    fn clamped_tangents_never_overshoot(curve in curve(&[Tangent::Clamped]), share in 0f32..1.0) {
        for pair in curve.keys.windows(2) {
            let value = at(&curve, (pair[0].time + share * (pair[1].time - pair[0].time)).into());
            prop_assert!((value - pair[0].value) * (value - pair[1].value) <= 1e-5);
        }
    }

    #[test]
    fn a_new_key_keeps_the_shape(curve in curve(&TANGENTS), time in 0f32..5.0) {
        let Err(place) = curve.lane().find(time) else { return Ok(()) };
        let (start, keys) = split(curve.lane(), place, time);
        let mut longer = curve.clone();
        longer.keys.splice(start..start + keys.len() - 1, keys);
        for time in (0..700).map(|step| f64::from(step) / 100.0) {
            prop_assert!((at(&longer, time) - at(&curve, time)).abs() < 2e-3, "at {time}");
        }
    }

    #[test]
    fn a_fitted_sampler_plays_the_curve(curve in curve(&TANGENTS)) {
        let fit = Fit { motion: &|time| vec![at(&curve, time)], tolerance: 1e-3, is_rotation: false };
        let samples = fit.samples(curve.lane().times().collect()).unwrap();
        let lane = Lane::Samples { samples: &samples, component: 0, width: 1 };
        prop_assert!(samples.times.is_sorted_by(|a, b| a < b));
        for time in (0..700).map(|step| f64::from(step) / 100.0) {
            prop_assert!((lane.value_at(time).unwrap() - at(&curve, time)).abs() < 2e-3, "at {time}");
        }
        if curve.keys.iter().all(|key| key.weights.is_none() && key.tangents[OUT] != Tangent::Stepped) {
            prop_assert_eq!(samples.times.len(), curve.keys.len());
        }
    }
}
