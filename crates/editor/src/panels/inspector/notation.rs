//! How a property's numbers are written in a field, and how fast a drag changes them.

use inbetween_core::{Field, Pose, Property, Setting};

use super::figure;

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
    match property {
        Property::Setting(_, Setting::Lifetime | Setting::Duration) => Some("For ever"),
        Property::Setting(_, Setting::Repeat) => Some("Never"),
        Property::Setting(_, Setting::Reach) => Some("Everywhere"),
        _ => None,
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
