//! Markers and their motion, as glTF.

use glam::Vec3;
use serde_json::json;

use super::{Axes, Reading, Unit, Up, axes::Spread, frame_times, spread};
use crate::{Error, GltfBuilder, Opened, gltf::Channels};

#[derive(Debug)]
pub(crate) struct Trails {
    pub(crate) labels: Vec<String>,
    /// For each label, its place in every frame. It is not finite where the marker was not seen.
    pub(crate) places: Vec<Vec<Vec3>>,
    pub(crate) rate: f64,
    /// What the file says, if it does.
    pub(crate) unit: Option<Unit>,
    pub(crate) up: Option<Up>,
    /// What most files of the format have.
    pub(crate) usual_up: Up,
}

/// Some programs write a gap as zeros. They are told from a marker that passes through the origin
/// by the leap that it takes to get there.
fn drop_zeros(places: &mut [Vec3], leap: f32) -> bool {
    let lengths = places.iter().filter(|it| it.is_finite() && **it != Vec3::ZERO);
    let nearest = lengths.map(|place| place.length()).fold(f32::INFINITY, f32::min);
    let are_gaps = nearest > leap && places.contains(&Vec3::ZERO);
    places.iter_mut().filter(|it| are_gaps && **it == Vec3::ZERO).for_each(|it| *it = Vec3::NAN);
    are_gaps
}

/// Gives each frame of a gap the place of the nearest frame outside it.
fn hold(places: &mut [Vec3]) {
    let mut start = 0;
    while let Some(offset) = places[start..].iter().position(|place| !place.is_finite()) {
        start += offset;
        let end = start + places[start..].iter().take_while(|place| !place.is_finite()).count();
        let (before, after) = (places[..start].last().copied(), places.get(end).copied());
        let middle = (start + end).div_ceil(2);
        places[start..middle].fill(before.or(after).unwrap_or_default());
        places[middle..end].fill(after.or(before).unwrap_or_default());
        start = end;
    }
}

impl Trails {
    fn frames(&self) -> usize {
        self.places.first().map_or(0, Vec::len)
    }

    fn axes(&self, reading: &mut Reading) -> (Axes, f32) {
        let seen = |frame: usize| {
            let places = self.places.iter().map(|places| places[frame]);
            Vec::from_iter(places.filter(|place| place.is_finite() && *place != Vec3::ZERO))
        };
        let spread = Spread::of(&Vec::from_iter(spread(self.frames()).map(seen)));
        let size = f64::from(spread.size());
        // A header that is out by a factor of a thousand is a common fault.
        let stated = self.unit.filter(|it| size == 0.0 || (0.005..200.0).contains(&(size * it.0)));
        let guess = match size {
            ..8.0 => Unit::METRE,
            ..260.0 => Unit::CENTIMETRE,
            _ => Unit::MILLIMETRE,
        };
        let unit_cause = match (stated, self.unit) {
            (Some(_), _) => "as the file says".into(),
            (_, Some(unit)) => {
                format!(
                    "assumed: in {unit}, as the file says, the markers span {} m",
                    (size * unit.0) as f32
                )
            }
            _ => format!("assumed: the markers then span {:.2} m", size * guess.0),
        };
        let (expected, weight) = self.up.map_or((self.usual_up, 0.1), |up| (up, 0.9));
        let up = spread.up(if expected == Up::Z { weight } else { -weight });
        let axes = Axes {
            unit: reading.hints.unit.or(stated).unwrap_or(guess),
            up: reading.hints.up.unwrap_or(up),
        };
        let up_cause = if self.up == Some(up) {
            "as the file says"
        } else {
            "assumed from how the markers lie"
        };
        reading.tell_axes(axes, &unit_cause, up_cause);
        (axes, spread.size())
    }

    pub(crate) fn open(mut self, mut reading: Reading) -> Result<Opened, Error> {
        let (axes, size) = self.axes(&mut reading);
        let (name, rate) = (reading.name(), reading.hints.rate.unwrap_or(self.rate));
        let (mut gltf, mut channels) = (GltfBuilder::default(), Channels::default());
        let times = frame_times(self.frames(), rate);
        let input = gltf.accessor(&times);
        for (node, (label, places)) in self.labels.iter().zip(&mut self.places).enumerate() {
            if size > 0.0 && drop_zeros(places, 0.02 * size) {
                reading.note("a marker leaps to exactly 0, 0, 0; it is taken to be missing there");
            }
            let seen = |frame: usize| places[frame].is_finite();
            let changes = (0..places.len()).filter(|&it| it == 0 || seen(it) != seen(it - 1));
            // Early by a rounding error, so that a frame's time in decimals finds its own state.
            let early = |frame: usize| (times[frame].next_down() - 1e-6).max(0.0);
            let shown = Vec::from_iter(changes.map(|frame| (early(frame), seen(frame))));
            hold(places);
            places.iter_mut().for_each(|place| *place = axes.point(*place));
            let label = if label.is_empty() { &format!("Point {}", node + 1) } else { label };
            gltf.add("nodes", json!({"name": label, "translation": places[0].to_array()}));
            gltf.mark(node);
            channels.add(node, "translation", input, gltf.accessor(places));
            if shown != [(0.0, true)] {
                channels.show(&mut gltf, node, &shown, shown.len() > 1);
            }
        }
        channels.finish(&mut gltf, &name, rate);
        let nodes = Vec::from_iter(0..self.labels.len());
        gltf.json["scene"] = gltf.add("scenes", json!({"name": name, "nodes": nodes})).into();
        reading.finish(gltf, axes)
    }
}
