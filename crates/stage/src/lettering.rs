//! Lines of text as a texture, for names that stand in the scene, or on a finished picture.

use glam::Vec2;
use inbetween_formats::Picture;
use inbetween_gpu::{Gpu, TextureSpec};
use skrifa::{
    MetadataProvider,
    instance::{LocationRef, Size},
    outline::OutlinePen,
};

/// In texels.
const ROW: usize = 64;
const WIDTH: usize = 8 * ROW;
const EM: f32 = 48.0;
const BASELINE: f32 = 48.0;
const LEVELS: u32 = 5;
/// Lines of samples in each row of texels.
const SCANS: usize = 4;

/// Each text is centred in a row of its own.
pub(crate) fn lettering(gpu: &Gpu, texts: &[&str]) -> wgpu::TextureView {
    let size = [WIDTH, ROW * texts.len()].map(|side| side as u32);
    let spec = TextureSpec::new("the lettering", size, wgpu::TextureFormat::R8Unorm);
    let texture = gpu.texture(TextureSpec { levels: LEVELS, ..spec });
    let mut ink = Vec::from_iter(texts.iter().flat_map(|text| Outline::of(text).fill()));
    for level in 0..LEVELS {
        let bytes = Vec::from_iter(ink.iter().map(|ink| (255.0 * ink).round() as u8));
        gpu.write_texels(&texture, level, &bytes);
        let width = WIDTH >> level;
        let halved = ink.chunks(2 * width).flat_map(|rows| {
            let mean =
                move |x| (rows[x] + rows[x + 1] + rows[x + width] + rows[x + width + 1]) / 4.0;
            (0..width).step_by(2).map(mean)
        });
        ink = halved.collect();
    }
    texture.create_view(&Default::default())
}

/// Writes a short text in type of `size` pixels, with the middle of its left end at a pixel.
pub(crate) fn stamp(picture: &mut Picture, text: &str, at: Vec2, size: f32, color: [u8; 3]) {
    let (outline, step) = (Outline::of(text), EM / size);
    let (ink, margin) = (outline.fill(), ((WIDTH as f32 - outline.advance) / 2.0).max(0.0));
    // Capitals are about 0.72 em high.
    let corner = Vec2::new(at.x, at.y + 0.36 * size).round() - Vec2::Y * (BASELINE / step).ceil();
    let top = BASELINE - (BASELINE / step).ceil() * step;
    let texels = |start: f32, most: usize| {
        (start as usize).min(most)..((start + step.max(1.0)) as usize).min(most)
    };
    let (columns, rows) = ((outline.advance / step) as u32 + 1, (ROW as f32 / step) as u32 + 1);
    for (x, y) in (0..rows).flat_map(|y| (0..columns).map(move |x| (x, y))) {
        let pixel = corner + Vec2::new(x as f32, y as f32);
        let (across, down) =
            (texels(margin + x as f32 * step, WIDTH), texels(top + y as f32 * step, ROW));
        let count = (across.len() * down.len()).max(1) as f32;
        let cover = down.flat_map(|row| &ink[row * WIDTH..][across.clone()]).sum::<f32>() / count;
        if pixel.min_element() >= 0.0
            && pixel.x < picture.width as f32
            && pixel.y < picture.height as f32
        {
            let under =
                &mut picture.pixels[pixel.y as usize * picture.width as usize + pixel.x as usize];
            for (under, over) in under.iter_mut().zip(color) {
                *under = (f32::from(*under) * (1.0 - cover) + f32::from(over) * cover) as u8;
            }
        }
    }
}

/// Straight edges, with Y up from the baseline.
#[derive(Default)]
struct Outline {
    edges: Vec<[Vec2; 2]>,
    /// Where the next letter starts.
    advance: f32,
    first: Vec2,
    last: Vec2,
}

impl Outline {
    fn of(text: &str) -> Self {
        let font = skrifa::FontRef::new(inbetween_assets::BOLD_FONT).expect("the typeface is ours");
        let (mut outline, size) = (Self::default(), Size::new(EM));
        let metrics = font.glyph_metrics(size, LocationRef::default());
        for glyph in text.chars().filter_map(|letter| font.charmap().map(letter)) {
            if let Some(shape) = font.outline_glyphs().get(glyph) {
                shape.draw(size, &mut outline).expect("the typeface is ours");
            }
            outline.advance += metrics.advance_width(glyph).unwrap_or(0.0);
        }
        outline
    }

    /// How much of each texel of a row is inside, by the rule of non-zero winding.
    fn fill(&self) -> Vec<f32> {
        let (mut ink, margin) = (vec![0.0; ROW * WIDTH], (WIDTH as f32 - self.advance) / 2.0);
        for scan in 0..ROW * SCANS {
            let y = BASELINE - (scan as f32 + 0.5) / SCANS as f32;
            let crossed = self.edges.iter().filter(|[a, b]| (a.y <= y) != (b.y <= y));
            let mut crossings = Vec::from_iter(crossed.map(|[a, b]| {
                (
                    margin + a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y),
                    if a.y < b.y { 1 } else { -1 },
                )
            }));
            crossings.sort_by(|a, b| a.0.total_cmp(&b.0));
            let (row, mut winding) = (&mut ink[scan / SCANS * WIDTH..][..WIDTH], 0);
            for pair in crossings.windows(2) {
                winding += pair[0].1;
                let (from, to) = (pair[0].0, if winding == 0 { 0.0 } else { pair[1].0 });
                for (x, ink) in
                    row.iter_mut().enumerate().take(to.ceil() as usize).skip(from as usize)
                {
                    *ink += (to.min(x as f32 + 1.0) - from.max(x as f32)) / SCANS as f32;
                }
            }
        }
        ink
    }
}

impl OutlinePen for Outline {
    fn move_to(&mut self, x: f32, y: f32) {
        (self.first, self.last) = (Vec2::new(x, y), Vec2::new(x, y));
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.edges.push([self.last, Vec2::new(x, y)].map(|end| end + Vec2::X * self.advance));
        self.last = Vec2::new(x, y);
    }

    fn quad_to(&mut self, cx: f32, cy: f32, x: f32, y: f32) {
        let [a, b] = [self.last, Vec2::new(x, y)].map(|end| end.lerp(Vec2::new(cx, cy), 2.0 / 3.0));
        self.curve_to(a.x, a.y, b.x, b.y, x, y);
    }

    fn curve_to(&mut self, ax: f32, ay: f32, bx: f32, by: f32, x: f32, y: f32) {
        const PIECES: u8 = 6;
        let [from, a, b, to] = [self.last, Vec2::new(ax, ay), Vec2::new(bx, by), Vec2::new(x, y)];
        for t in (1..PIECES).map(|piece| f32::from(piece) / f32::from(PIECES)) {
            let middle = a.lerp(b, t);
            let point = from.lerp(a, t).lerp(middle, t).lerp(middle.lerp(b.lerp(to, t), t), t);
            self.line_to(point.x, point.y);
        }
        self.line_to(x, y);
    }

    fn close(&mut self) {
        self.line_to(self.first.x, self.first.y);
    }
}
