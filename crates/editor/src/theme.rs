//! The look of the editor.

use egui::{Color32, CornerRadius, FontFamily, FontId, Stroke, TextStyle, vec2};

pub(crate) const CHROME: Color32 = Color32::from_rgb(22, 23, 27);
pub(crate) const PANEL: Color32 = Color32::from_rgb(35, 37, 43);
pub(crate) const WELL: Color32 = Color32::from_rgb(27, 28, 33);
pub(crate) const RAISED: Color32 = Color32::from_rgb(51, 54, 62);
pub(crate) const LINE: Color32 = Color32::from_rgb(48, 51, 58);
pub(crate) const TEXT: Color32 = Color32::from_rgb(214, 217, 224);
pub(crate) const BRIGHT: Color32 = Color32::from_rgb(245, 246, 250);
pub(crate) const DIM: Color32 = Color32::from_rgb(146, 151, 163);
pub(crate) const FAINT: Color32 = Color32::from_rgb(98, 103, 115);
pub(crate) const ACCENT: Color32 = Color32::from_rgb(92, 156, 255);
pub(crate) const ACTIVE: Color32 = Color32::from_rgb(52, 92, 158);
pub(crate) const SELECTED: Color32 = Color32::from_rgb(255, 173, 56);
pub(crate) const ANIMATED: Color32 = Color32::from_rgb(98, 190, 130);
pub(crate) const CACHED: Color32 = Color32::from_rgb(70, 175, 190);
pub(crate) const CONSTRAINT: Color32 = Color32::from_rgb(200, 140, 245);
pub(crate) const RECORDING: Color32 = Color32::from_rgb(176, 48, 54);
pub(crate) const KEYED: Color32 = Color32::from_rgb(240, 210, 80);
pub(crate) const HELD: Color32 = Color32::from_rgb(255, 126, 50);
pub(crate) const WARNING: Color32 = Color32::from_rgb(240, 196, 84);
pub(crate) const ERROR: Color32 = Color32::from_rgb(104, 38, 42);
pub(crate) const AXES: [Color32; 3] = [
    Color32::from_rgb(232, 96, 100),
    Color32::from_rgb(132, 196, 92),
    Color32::from_rgb(92, 148, 240),
];

pub(crate) const ROW: f32 = 22.0;
pub(crate) const BODY: FontId = FontId::proportional(12.5);
pub(crate) const SMALL: FontId = FontId::proportional(11.0);
pub(crate) const ICON: FontId = FontId::proportional(16.0);

pub(crate) fn bold(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name(crate::fonts::BOLD.into()))
}

/// From the linear colours that the renderer uses.
pub(crate) fn from_linear(color: glam::Vec4) -> Color32 {
    egui::Rgba::from_rgb(color.x, color.y, color.z).into()
}

pub(crate) fn install(context: &egui::Context) {
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| {
        for (text_style, font) in [
            (TextStyle::Body, BODY),
            (TextStyle::Button, BODY),
            (TextStyle::Small, SMALL),
            (TextStyle::Heading, FontId::proportional(16.0)),
        ] {
            style.text_styles.insert(text_style, font);
        }
        style.interaction.selectable_labels = false;
        style.interaction.tooltip_delay = 0.4;
        let spacing = &mut style.spacing;
        (spacing.item_spacing, spacing.button_padding, spacing.interact_size) =
            (vec2(6.0, 5.0), vec2(8.0, 3.0), vec2(44.0, ROW));
        (spacing.slider_rail_height, spacing.menu_margin) = (4.0, 6.into());

        (spacing.scroll.dormant_handle_opacity, spacing.scroll.floating_width) = (0.25, 3.0);

        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (CHROME, PANEL, WELL);
        (visuals.window_stroke, visuals.weak_text_color) = (Stroke::new(1.0, RAISED), Some(DIM));
        (visuals.selection.bg_fill, visuals.selection.stroke) = (ACTIVE, Stroke::new(1.0, BRIGHT));
        (visuals.slider_trailing_fill, visuals.warn_fg_color) = (true, WARNING);
        visuals.handle_shape = egui::style::HandleShape::Circle;
        let widgets = &mut visuals.widgets;
        for (widget, fill, text) in [
            (&mut widgets.noninteractive, PANEL, TEXT),
            (&mut widgets.inactive, RAISED, TEXT),
            (&mut widgets.hovered, Color32::from_rgb(66, 70, 80), BRIGHT),
            (&mut widgets.active, ACTIVE, BRIGHT),
            (&mut widgets.open, RAISED, BRIGHT),
        ] {
            (widget.bg_fill, widget.weak_bg_fill, widget.fg_stroke.color) = (fill, fill, text);
            (widget.bg_stroke, widget.corner_radius, widget.expansion) =
                (Stroke::NONE, CornerRadius::same(4), 0.0);
        }
        widgets.noninteractive.bg_stroke = Stroke::new(1.0, LINE);
    });
}
