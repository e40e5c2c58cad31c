//! Finding the few frames for which a marker leaps away and comes back.

use std::ops::Range;

use glam::Vec3;

use super::{Trail, median};

/// A marker that stays away for longer, in seconds, has been moved or mislabelled.
const LONGEST: f64 = 0.05;

/// A body turns this sharply of itself, in metres a second squared, which shows at low frame rates.
const ACCELERATION: f64 = 30.0;

/// The stretches that are further than `least` metres from the path round them.
pub(super) fn spikes(track: &Trail, rate: f64, least: f32) -> Vec<Range<usize>> {
    let longest = ((LONGEST * rate) as usize).max(1);
    let seen: Vec<_> =
        track.iter().enumerate().filter_map(|(frame, &it)| Some((frame, it?))).collect();
    let mut found = Vec::new();
    for run in seen.chunk_by(|a, b| b.0 - a.0 <= 1 + longest / 2).filter(|run| run.len() >= 5) {
        let frames = |step: usize| (run[step + 1].0 - run[step].0) as f32;
        let speeds: Vec<_> =
            (0..run.len() - 1).map(|it| (run[it + 1].1 - run[it].1) / frames(it)).collect();
        // A noisy marker has to leap further.
        let changes = speeds.windows(2).map(|pair| f64::from(pair[0].distance(pair[1])));
        let least = least.max(3.0 * median(&mut Vec::from_iter(changes)) as f32);
        let least = least + (ACCELERATION / (rate * rate)) as f32;
        // How much further a step goes than those round it would have it go, and their speed.
        let excess = |step: usize| {
            let near = &speeds[step.saturating_sub(3)..speeds.len().min(step + 4)];
            let along = |axis: usize| {
                median(&mut Vec::from_iter(near.iter().map(|it| f64::from(it[axis]))))
            };
            let usual = Vec3::from([0, 1, 2].map(|axis| along(axis) as f32));
            ((speeds[step] - usual) * frames(step), usual.length())
        };
        let mut step = 0;
        while step < speeds.len() {
            let near = [step.wrapping_sub(1), step + 1].map(|it| speeds.get(it));
            let is_sudden = |it: &&Vec3| it.distance(speeds[step]) * frames(step) > least;
            let out = near.iter().flatten().any(is_sudden).then(|| excess(step));
            if let Some((out, speed)) =
                out.filter(|(out, speed)| out.length() > least.max(0.5 * speed))
            {
                let mut later = step + 1..speeds.len().min(step + 1 + longest);
                if let Some(back) =
                    later.find(|&it| (excess(it).0 + out).length() < 0.5 * out.length())
                {
                    found.push(run[step + 1].0..run[back].0 + 1);
                    step = back;
                } else if out.length() > 1.5 * least + speed {
                    // Next to a gap, it is seen only leaving or only coming back.
                    let lone = [(0, 0), (speeds.len() - 1, speeds.len())];
                    let lone = lone.iter().filter(|it| it.0 == step).map(|it| run[it.1].0);
                    found.extend(lone.map(|frame| frame..frame + 1));
                }
            }
            step += 1;
        }
    }
    found
}
