//! The fixed steps that simulations take.

/// Step `n` ends at `n` thirtieths of a second.
pub(crate) type Step = i32;

pub(crate) const RATE: f64 = 30.0;
pub(crate) const SECONDS: f32 = 1.0 / RATE as f32;
/// An hour. Ages are single floats, and every step up to a time must be taken.
pub(crate) const LAST: Step = 108_000;

pub(crate) fn time_of(step: Step) -> f64 {
    f64::from(step) / RATE
}

/// The step that a time falls in or ends, and the share of it that has passed. A time that
/// rounding has put just off a step's end counts as that end.
pub(crate) fn locate(time: f64) -> (Step, f32) {
    let steps = (time * RATE).clamp(-1e9, 1e9);
    if (steps - steps.round()).abs() < 1e-4 + 2e-7 * steps.abs() {
        return (steps.round() as Step, 1.0);
    }
    (steps.ceil() as Step, (steps - steps.floor()) as f32)
}
