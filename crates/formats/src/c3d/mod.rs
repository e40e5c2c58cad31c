//! C3D: a header, named parameters and then frames, in blocks of 512 bytes. A frame is four numbers
//! for each point, and then analog samples, which are skipped.

mod parameters;

use std::collections::HashSet;

use glam::Vec3;

use self::parameters::{Parameters, Processor};
use crate::{
    Error, Opened,
    capture::{RATES, Reading, Trails, Unit, Up, tidy_rate, words::LARGEST},
    text::quoted,
};

const BLOCK: usize = 512;
/// The parameters that list the points which hold something other than a position.
const NOT_POSITIONS: [&str; 5] = ["ANGLES", "FORCES", "MOMENTS", "POWERS", "SCALARS"];

/// Where the frames are, and how they are stored.
struct Layout {
    processor: Processor,
    start: usize,
    points: usize,
    frames: usize,
    /// The bytes of one number, and of one frame.
    number: usize,
    stride: usize,
    scale: f32,
}

impl Layout {
    /// The header repeats some parameters, and either may be wrong.
    fn new(bytes: &[u8], parameters: &Parameters) -> Result<Self, (usize, String)> {
        let processor = parameters.processor;
        let word = |index: usize| usize::from(processor.word(&bytes[2 * index..]));
        let whole = |name| parameters.numbers(name).first().map(|&it| it as usize);
        let points = Some(word(1)).filter(|&it| it > 0).or(whole("POINT:USED")).unwrap_or(0);
        if points == 0 {
            return Err((2, "the file has no points, only analog channels or nothing".into()));
        }
        let scales = [
            parameters.numbers("POINT:SCALE").first().copied(),
            Some(processor.float(&bytes[12..])),
        ];
        let scale = scales.into_iter().flatten().find(|it| it.is_normal());
        let scale = scale.ok_or((12, "the scale of the points is zero or not a number".into()))?;
        let number = if scale < 0.0 { 4 } else { 2 };
        let stride = number * (4 * points.min(1 << 24) + word(2));
        let block =
            Some(word(8)).filter(|&it| it > 1).or(whole("POINT:DATA_START").filter(|&it| it > 1));
        let start = (block.ok_or((16, "the header does not say where the data starts".into()))?
            - 1)
        .saturating_mul(BLOCK);
        let complete = bytes.len().saturating_sub(start) / stride;

        // The header's frame numbers stop at 65,535.
        let field = |name| match parameters.numbers(name)[..] {
            [low, high] => Some(u64::from(low as u16) + (u64::from(high as u16) << 16)),
            _ => None,
        };
        let trial = field("TRIAL:ACTUAL_END_FIELD").zip(field("TRIAL:ACTUAL_START_FIELD"));
        let trial = trial
            .filter(|&(last, _)| last > 65_535)
            .map(|(last, first)| (last + 1).saturating_sub(first) as usize);
        let counted =
            [whole("POINT:LONG_FRAMES"), whole("POINT:FRAMES")].into_iter().flatten().max();
        let in_header = (word(4) + 1).saturating_sub(word(3).max(1));
        let in_header = in_header + usize::from(word(3) == 0 && counted != Some(in_header));
        let frames = match (trial.filter(|&it| it > 0), counted) {
            (Some(frames), _) => frames,
            (_, Some(frames)) if frames > 65_535 || in_header == 0 => frames,
            (_, Some(frames)) if in_header > complete && (1..=complete).contains(&frames) => frames,
            _ => in_header,
        };
        if frames == 0 {
            return Err((6, "the file has no frames".into()));
        } else if frames > complete {
            let cause = format!(
                "the data ends early: {frames} frames are declared, but only {complete} are complete"
            );
            return Err((bytes.len(), cause));
        }
        Ok(Self { processor, start, points, frames, number, stride, scale })
    }

    /// One point in every frame. A negative fourth number says that it was not seen.
    fn trail(&self, bytes: &[u8], point: usize) -> Vec<Vec3> {
        let frames = bytes[self.start..].chunks_exact(self.stride).take(self.frames);
        let place = |frame: &[u8]| {
            let number = |index: usize| {
                let bytes = &frame[(4 * point + index) * self.number..];
                match self.number {
                    4 => self.processor.float(bytes),
                    _ => f32::from(self.processor.word(bytes).cast_signed()) * self.scale,
                }
            };
            let place = Vec3::new(number(0), number(1), number(2));
            // In floats it is still a 16-bit word, and some programs write its -1 unsigned.
            let is_valid = number(3) >= 0.0 && (self.number == 2 || number(3) != 65_535.0);
            let is_seen = is_valid && place.abs().cmplt(Vec3::splat(LARGEST)).all();
            if is_seen { place } else { Vec3::NAN }
        };
        frames.map(place).collect()
    }
}

pub(crate) fn read(mut reading: Reading, bytes: &[u8]) -> Result<Opened, Error> {
    let path = reading.path;
    let fault = |(byte, cause): (usize, String)| Error::at(path, format!("byte {byte}"), cause);
    let parameters = Parameters::read(bytes).map_err(fault)?;
    let layout = Layout::new(bytes, &parameters).map_err(fault)?;
    let rates = [reading.hints.rate, parameters.numbers("POINT:RATE").first().map(|&it| it.into())];
    let mut rates =
        rates.into_iter().flatten().chain([layout.processor.float(&bytes[20..]).into()]);
    let rate = rates.find(|rate| (RATES[0]..=RATES[1]).contains(rate));
    let rate = rate.ok_or_else(|| fault((20, "the file gives no usable frame rate".into())))?;

    let mut labels = parameters.continued("POINT:LABELS");
    if labels.len() < layout.points {
        reading.note(format!("only {} of the {} points have labels", labels.len(), layout.points));
    }
    labels.resize(layout.points, String::new());
    let lists = NOT_POSITIONS.map(|list| parameters.continued(&format!("POINT:{list}")));
    let others: HashSet<&String> = lists.iter().flatten().filter(|it| !it.is_empty()).collect();
    let (kept, dropped): (Vec<_>, Vec<_>) =
        labels.iter().enumerate().partition(|(_, label)| !others.contains(label));
    if kept.is_empty() {
        return Err(Error::new(
            path,
            "its points are all angles, forces or the like; none is a marker",
        ));
    } else if let Some((_, first)) = dropped.first() {
        reading.note(format!(
            "angles, forces and other points that are not positions are left out: {}, such as {}",
            dropped.len(),
            quoted(first)
        ));
    }
    let text = |name| parameters.texts(name).into_iter().next().unwrap_or_default();
    let trails = Trails {
        labels: kept.iter().map(|(_, label)| (*label).clone()).collect(),
        places: kept.iter().map(|&(point, _)| layout.trail(bytes, point)).collect(),
        rate: tidy_rate(rate, layout.frames),
        unit: Unit::named(&text("POINT:UNITS")),
        up: text("POINT:Y_SCREEN").trim_start_matches('+').parse().ok(),
        usual_up: Up::Z,
    };
    trails.open(reading)
}
