//! Smaller copies of a texture, averaged in linear light.

use std::sync::LazyLock;

use inbetween_formats::Picture;

/// Linear light is counted in this many steps, enough to tell the darkest sRGB values apart.
const STEPS: usize = 16_383;

static DECODE: LazyLock<[u16; 256]> = LazyLock::new(|| {
    std::array::from_fn(|code| {
        let encoded = code as f32 / 255.0;
        let linear = if encoded <= 0.040_45 {
            encoded / 12.92
        } else {
            ((encoded + 0.055) / 1.055).powf(2.4)
        };
        (linear * STEPS as f32).round() as u16
    })
});

static ENCODE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let midpoints: Vec<usize> =
        DECODE.windows(2).map(|pair| usize::from(pair[0] + pair[1]) / 2).collect();
    (0..=STEPS)
        .map(|linear| midpoints.partition_point(|&midpoint| midpoint < linear) as u8)
        .collect()
});

/// The light that an sRGB code stands for, from 0 to 1.
pub fn linear(code: u8) -> f32 {
    f32::from(DECODE[usize::from(code)]) / STEPS as f32
}

/// The nearest sRGB code.
pub fn encoded(linear: f32) -> u8 {
    ENCODE[(linear.clamp(0.0, 1.0) * STEPS as f32).round() as usize]
}

/// The picture, then halves of it down to one pixel.
pub fn chain(picture: Picture, srgb: bool) -> Vec<Picture> {
    std::iter::successors(Some(picture), |last| (last.pixels.len() > 1).then(|| halve(last, srgb)))
        .collect()
}

fn halve(picture: &Picture, srgb: bool) -> Picture {
    let (decode, encode) = (&*DECODE, &ENCODE[..]);
    let (width, height) = ((picture.width / 2).max(1), (picture.height / 2).max(1));
    let row = |y: u32| {
        &picture.pixels[(y.min(picture.height - 1) * picture.width) as usize..]
            [..picture.width as usize]
    };
    let mut pixels = Vec::with_capacity((width * height) as usize);
    for y in 0..height {
        let (upper, lower) = (row(2 * y), row(2 * y + 1));
        pixels.extend((0..width as usize).map(|x| {
            let (left, right) = (2 * x, (2 * x + 1).min(upper.len() - 1));
            let four = [upper[left], upper[right], lower[left], lower[right]];
            std::array::from_fn(|channel| {
                let codes = four.iter().map(|pixel| usize::from(pixel[channel]));
                if srgb && channel < 3 {
                    encode[codes.map(|code| usize::from(decode[code])).sum::<usize>() / 4]
                } else {
                    ((codes.sum::<usize>() + 2) / 4) as u8
                }
            })
        }));
    }
    Picture { width, height, pixels }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn black_and_white_average_to_half_the_light() {
        let stripes = Picture { width: 2, height: 1, pixels: vec![[0; 4], [255; 4]] };
        assert_eq!(chain(stripes.clone(), true)[1].pixels, [[188, 188, 188, 128]]);
        assert_eq!(chain(stripes, false)[1].pixels, [[128; 4]]);
    }

    #[test]
    fn a_plain_colour_survives_every_level() {
        for code in 0..=255 {
            let levels = chain(Picture { width: 5, height: 3, pixels: vec![[code; 4]; 15] }, true);
            assert_eq!(levels.len(), 3);
            assert_eq!(levels[2].pixels, [[code; 4]]);
        }
    }
}
