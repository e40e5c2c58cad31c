//! A few colours that stand for many, since a glTF node has its colour from its mesh.

use glam::Vec4;

const MOST_COLORS: usize = 24;
/// Colours whose square roots differ by less than this are one.
const ALIKE: f32 = 0.03;

/// The palette, and the place in it of each colour. It halves the widest group across its widest
/// channel, until all are narrow or there are enough.
pub(super) fn reduce(colors: &[Vec4]) -> (Vec<Vec4>, Vec<usize>) {
    let seen = |index: &usize| colors[*index].max(Vec4::ZERO).map(f32::sqrt);
    let span = |group: &[usize]| {
        [Vec4::min, Vec4::max].map(|pick| group.iter().map(seen).reduce(pick).unwrap_or_default())
    };
    let mut groups = vec![Vec::from_iter(0..colors.len())];
    while groups.len() < MOST_COLORS {
        let spans = groups.iter().map(|group| span(group)).enumerate();
        let width = |(_, [low, high]): &(usize, [Vec4; 2])| (*high - *low).max_element();
        let widest = spans.max_by(|a, b| width(a).total_cmp(&width(b)));
        let Some((place, [low, high])) = widest.filter(|it| width(it) > ALIKE) else { break };
        let channel = (high - low).max_position();
        let is_low = |index: &usize| seen(index)[channel] < low[channel].midpoint(high[channel]);
        let upper;
        (groups[place], upper) = groups[place].iter().copied().partition(is_low);
        groups.push(upper);
    }
    let mut places = vec![0; colors.len()];
    for (place, group) in groups.iter().enumerate() {
        group.iter().for_each(|&index| places[index] = place);
    }
    let mean = |group: &Vec<usize>| {
        let sum: glam::DVec4 = group.iter().map(|&index| colors[index].as_dvec4()).sum();
        (sum / group.len().max(1) as f64).as_vec4()
    };
    (groups.iter().map(mean).collect(), places)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_colors_are_kept_and_a_ramp_is_cut_evenly() {
        let few = [Vec4::X, Vec4::ONE, Vec4::X, Vec4::Z];
        let (palette, places) = reduce(&few);
        assert_eq!(palette.len(), 3);
        assert!(places.iter().map(|&place| palette[place]).eq(few));

        let ramp = Vec::from_iter((0..1000).map(|step| Vec4::Y * (step as f32 / 999.0).powi(2)));
        let (palette, places) = reduce(&ramp);
        assert_eq!(palette.len(), MOST_COLORS);
        // No group is wider than a sixteenth.
        for (color, place) in ramp.iter().zip(places) {
            assert!((color.y.sqrt() - palette[place].y.sqrt()).abs() < 1.0 / 16.0);
        }
    }
}
