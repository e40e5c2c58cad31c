//! Lights in real units, which would turn the picture white.
//!
//! An exposure of zero shows about three lux as white, while Blender exports its default lamp at
//! over a thousand, and a sun at more still.

use glam::Vec3;
use inbetween_core::Poser;
use inbetween_formats::Notice;

use crate::Stage;

/// Lights that give the middle of the scene more than the first are dimmed to give the second.
const BLINDING_LUX: f32 = 100.0;
const BRIGHT_LUX: f32 = 2.5;

impl Stage {
    /// The factor that brings the file's lights within range; 1 if they are already. It is taken
    /// at rest, so that it cannot flicker.
    pub(crate) fn dimming(&self) -> f32 {
        *self.dimming.get_or_init(|| {
            if self.document.lights.is_empty() {
                return 1.0;
            }
            let (poser, footing) = (Poser::new(&self.document), self.footing());
            let lux = self.order.iter().filter_map(|&node| {
                let light = &self.document.lights[self.document.nodes[node].light?];
                let distance = Vec3::from(poser.pose().worlds[node].translation)
                    .distance(footing.centre)
                    .max(0.5 * footing.radius);
                let falloff = if light.kind.is_distant() { 1.0 } else { distance.powi(-2) };
                Some(light.intensity * light.color.max_element() * falloff)
            });
            let lux: f32 = lux.sum();
            if lux > BLINDING_LUX { BRIGHT_LUX / lux } else { 1.0 }
        })
    }

    /// What [`prepare_drawing`](Self::prepare_drawing) says of it.
    pub fn dimming_notice(&self) -> Option<Notice> {
        (self.dimming() < 1.0).then(|| Notice {
            place: "/extensions/KHR_lights_punctual".into(),
            message: format!(
                "the lights give about {:.0} lux, which would show as white; they are dimmed for display unless that is turned off",
                BRIGHT_LUX / self.dimming()
            ),
            count: 1,
        })
    }
}
