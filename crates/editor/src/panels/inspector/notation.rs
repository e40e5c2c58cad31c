//! How a property's numbers are written in a field, and how fast a drag changes them.

use inbetween_core::{Field, Pose, Property, Setting};

use super::figure;
use crate::widgets::capitalised;

/// `shown` is in the units that people see. The text has no unit.
pub(super) fn digits(property: Property, shown: f32) -> String {
    match property {
        _ if property.is_angle() => format!("{:.1}", if shown.abs() < 0.05 { 0.0 } else { shown }),
        // Settings run from a tenth of a millimetre to millions, and share their room with a unit.
        Property::Setting(..) if shown.abs() >= 1000.0 => format!("{shown:.0}"),
        Property::Setting(..) => {
            let text = if (5e-5..0.1).contains(&shown.abs()) {
                format!("{shown:.4}")
            } else {
                figure(shown)
            };
            text.trim_end_matches('0').trim_end_matches('.').into()
        }
        _ => figure(shown),
    }
}

pub(super) fn meaning_of_zero(property: Property) -> Option<&'static str> {
    use Setting::*;
    let Property::Setting(_, setting) = property else { return None };
    match setting {
        Lifetime | Duration | GasDuration => Some("For ever"),
        Repeat | Tear => Some("Never"),
        Reach => Some("Everywhere"),
        SoftSubsteps | BodySubsteps | LiquidSpacing | BodyRadius | BodyMass | GridCell => {
            Some("Automatic")
        }
        _ => None,
    }
}

pub(super) fn choice_label(name: &str) -> String {
    if name == "xpbd" { "XPBD".into() } else { capitalised(name) }
}

/// What a property of glTF's own means, with its unit.
pub(super) fn help(property: Property) -> &'static str {
    use inbetween_core::{CameraField as C, LightField as L, MaterialField as M};
    match property {
        Property::Translation(_) => "From its parent, in metres",
        Property::Rotation(_) => "From its parent's axes, in degrees",
        Property::Scale(_) => "A factor on its size along each of its own axes",
        Property::Visible(_) => "Whether it shows, with all that is below it. This is saved",
        Property::Path(_) => "How far along its path it is, from 0 to 1",
        Property::Stretch(..) => "A factor on its length. The other axes keep its volume",
        Property::Warp => "The time among the keys that shows now, in seconds",
        Property::Material(_, field) => match field {
            M::BaseColor => "The share of each colour that it reflects",
            M::Metallic => "From 0 for paint or plastic to 1 for bare metal",
            M::Roughness => "From 0 for a mirror to 1 for matt",
            M::Specular => "The colour of its reflections, head on",
            M::Glossiness => "From 0 for matt to 1 for a mirror",
            M::Emissive => "The colour of the light that it gives",
            M::EmissiveStrength => "What white emission stands for, in cd/m²",
            M::NormalScale => "A factor on the slopes of its normal map",
            M::OcclusionStrength => "How much its occlusion map darkens it, from 0 to 1",
            M::Transmission => "The share of light that passes through, from 0 to 1",
            M::Ior => "Its index of refraction: 1.33 for water, and 1.5 for glass",
            M::AlphaCutoff => "Where the opacity is below this, there is a hole",
            M::UvOffset(_) => "How far the texture is slid, in its own widths and heights",
            M::UvRotation(_) => "How far the texture is turned, in degrees",
            M::UvScale(_) => "How many times the texture repeats each way",
        },
        Property::Light(_, field) => match field {
            L::Color => "A filter on its intensity",
            L::Intensity => "In candela for a lamp, and in lux for the sun or the sky",
            L::Range => "It fades to nothing at this distance, in metres",
            L::InnerCone => "It is at full strength within this angle of its axis",
            L::OuterCone => "It gives no light beyond this angle from its axis",
        },
        Property::Camera(_, field) => match field {
            C::VerticalFov => "From the bottom of the picture to its top, in degrees",
            C::Aspect => "The picture's width over its height",
            C::HalfWidth => "From the middle of the picture to its side, in metres",
            C::HalfHeight => "From the middle of the picture to its top, in metres",
            C::Near => "Nothing nearer than this is drawn, in metres",
            C::Far => "Nothing further than this is drawn, in metres",
        },
        _ => "",
    }
}

/// Of a setting. It is empty for anything else.
pub(super) fn unit_name(pose: &Pose, property: Property) -> &'static str {
    let Property::Setting(node, setting) = property else { return "" };
    match pose.actors[node].as_ref().filter(|_| setting == Setting::Strength).map(|it| it.field()) {
        Some(Field::Wind) => "m/s",
        Some(Field::Drag) => "/s",
        Some(_) => "m/s²",
        None => setting.entry().unit,
    }
}

/// For each point that the pointer moves.
pub(super) fn speed(property: Property, shown: f32) -> f32 {
    let [least, most] = property.limits();
    match property {
        _ if property.is_angle() => 0.5,
        _ if property.is_whole() => (0.01 * shown).max(0.1),
        Property::Setting(_, setting) if most - least > 1.0 || least > 0.0 => {
            let usual =
                setting.entry().default.iter().fold(0.0, |most: f32, it| most.max(it.abs()));
            0.01 * shown.abs().max(if usual > 0.0 { 0.25 * usual } else { 1.0 })
        }
        _ if most - least <= 1.0 || matches!(property, Property::Path(_)) => 0.004,
        _ => 0.005 * shown.abs().clamp(2.0, 1e6),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_setting_is_written_short_and_its_least_value_is_not_zero() {
        let written = [0.0, 1e-4, 0.05, 9.81, 100.0, -20.0, 999.99, 1e6]
            .map(|number| digits(Property::Setting(0, Setting::Gravity), number));
        assert_eq!(written, ["0", "0.0001", "0.05", "9.81", "100", "-20", "1000", "1000000"]);
    }
}
