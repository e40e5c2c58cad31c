//! Our typeface and icons, with the system's fonts behind them for names in other scripts.

use std::sync::{Arc, LazyLock};

use egui::{
    Color32, FontData, FontFamily,
    epaint::text::{
        FallbackRequest, FontInsert, GlyphBitmap, GlyphRasterizer, GlyphRasterizerRequest,
        RasterizedGlyph,
    },
};
use skrifa::MetadataProvider;

pub(crate) const BOLD: &str = "bold";

/// Read only when a name first needs it. Plain upright sans-serif faces come first.
static SYSTEM: LazyLock<(fontdb::Database, Vec<fontdb::ID>)> = LazyLock::new(|| {
    let mut database = fontdb::Database::new();
    database.load_system_fonts();
    let mut faces: Vec<_> = database.faces().collect();
    faces.sort_by_key(|face| {
        let name = &face.post_script_name;
        (
            face.style != fontdb::Style::Normal,
            face.weight.0.abs_diff(400),
            face.monospaced,
            !name.contains("Sans"),
            name.len(),
        )
    });
    let order = faces.into_iter().map(|face| face.id).collect();
    (database, order)
});

pub(crate) fn install(context: &egui::Context) {
    let mut fonts = egui::FontDefinitions::default();
    let icons = egui_material_icons::font_insert().data;
    for (name, data) in [
        ("text", FontData::from_static(inbetween_assets::FONT)),
        (BOLD, FontData::from_static(inbetween_assets::BOLD_FONT)),
        ("icons", icons),
    ] {
        fonts.font_data.insert(name.into(), Arc::new(data));
    }
    for (family, first) in
        [(FontFamily::Proportional, "text"), (FontFamily::Name(BOLD.into()), BOLD)]
    {
        fonts.families.insert(family, vec![first.into(), "icons".into()]);
    }
    context.set_fonts(fonts);
    context.add_font_provider(Arc::new(system_font));
    context.add_glyph_rasterizer(GlyphRasterizer::new("copy sign", copy_sign));
}

/// Two sheets, for the clipboard on a button of egui's colour picker, which our fonts lack.
fn copy_sign(request: &GlyphRasterizerRequest<'_>) -> Option<RasterizedGlyph> {
    if request.cluster != "📋" {
        return None;
    }
    let side = (0.85 * request.font_size_px).max(4.0) as usize;
    let (shift, line) = (side / 4, (side / 10).max(1));
    let pixel = |index: usize| {
        let is_in = |corner: usize, inset: usize| {
            let span = corner + inset..corner + side - shift - inset;
            span.contains(&(index % side)) && span.contains(&(index / side))
        };
        let sheet = if is_in(shift, 0) { shift } else { 0 };
        if is_in(sheet, 0) && !is_in(sheet, line) { Color32::WHITE } else { Color32::TRANSPARENT }
    };
    let image = egui::ColorImage::new([side; 2], (0..side * side).map(pixel).collect());
    let bitmap = GlyphBitmap { image, offset_px: egui::vec2(0.0, -(side as f32)), is_color: false };
    Some(RasterizedGlyph { bitmap, advance_px: side as f32 })
}

fn system_font(request: &FallbackRequest<'_>) -> Option<FontInsert> {
    let (wanted, (database, order)) = (request.cluster.chars().next()?, &*SYSTEM);
    order.iter().find_map(|&id| {
        let data = database.with_face_data(id, |bytes, index| {
            let font = skrifa::FontRef::from_index(bytes, index).ok()?;
            font.outline_glyphs().get(font.charmap().map(wanted)?)?;
            Some(FontData { index, ..FontData::from_owned(bytes.to_vec()) })
        })??;
        Some(FontInsert::new(&database.face(id)?.post_script_name, data, Vec::new()))
    })
}

/// egui shapes a right-to-left word correctly, but sets words from left to right whatever their
/// script. This puts each run of such words in the order that it is read in.
pub(crate) fn in_reading_order(name: &str) -> String {
    let is_right_to_left = |word: &&str| {
        word.chars().any(|c| matches!(c, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}'))
    };
    let mut words: Vec<&str> = name.split(' ').collect();
    words.chunk_by_mut(|a, b| is_right_to_left(a) && is_right_to_left(b)).for_each(<[_]>::reverse);
    words.join(" ")
}

#[test]
fn only_right_to_left_words_change_places() {
    assert_eq!(in_reading_order("left \u{5d0} \u{5d1} leg 2"), "left \u{5d1} \u{5d0} leg 2");
}
