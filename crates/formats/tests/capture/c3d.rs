use super::*;

const INTEL: u8 = 84;
const DEC: u8 = 85;
const MIPS: u8 = 86;

/// Point `p` in frame `f` is at (p, -10 f, 5 + 6 p) mm with Z up, but point 1 is missing in frame 1.
/// The last point is an angle, and each frame has three analog samples.
pub(crate) fn encode(processor: u8, is_float: bool, points: usize, frames: usize) -> Vec<u8> {
    let word = |it: u16| if processor == MIPS { it.to_be_bytes() } else { it.to_le_bytes() };
    let float = |it: f32| match (processor, (it * 4.0).to_le_bytes()) {
        (DEC, _) if it == 0.0 => [0; 4],
        (DEC, [a, b, c, d]) => [c, d, a, b],
        (MIPS, _) => it.to_be_bytes(),
        _ => it.to_le_bytes(),
    };
    let mut parameters = vec![1, 0x50, 1, processor];
    let mut record = |group: i8, name: &str, body: &[&[u8]]| {
        let body = body.concat();
        let link = word(body.len() as u16 + 3);
        parameters.extend(
            [&[name.len() as u8, group as u8], name.as_bytes(), &link, &body, &[0]].concat(),
        );
    };
    record(-1, "POINT", &[]);
    record(1, "UNITS", &[&[255, 1, 4], b"mm\0\0"]);
    record(1, "LONG_FRAMES", &[&[4, 0], &float(frames as f32)]);
    let labels = Vec::from_iter((0..points).map(|point| format!("P{point:<4}")));
    for (part, name) in labels.chunks(255).zip(["LABELS", "LABELS2"]) {
        record(1, name, &[&[255, 2, 5, part.len() as u8], part.concat().as_bytes()]);
    }
    record(1, "ANGLES", &[&[255, 2, 5, 1], labels[points - 1].as_bytes()]);
    parameters.resize(parameters.len().next_multiple_of(512), 0);
    let counts = [points, 3, 1, frames.min(65_535), 0].map(|it| word(it as u16));
    let start = [2 + parameters.len() as u16 / 512, 1].map(word);
    let scale = float(if is_float { -0.5 } else { 0.5 });
    let mut file =
        [&[2, 0x50], counts.as_flattened(), &scale, start.as_flattened(), &float(50.0)].concat();
    file.resize(512, 0);
    file.extend(parameters);
    for frame in 0..frames {
        let point = |point: usize| {
            let residual = if (point, frame) == (1, 1) { -0.5 } else { 0.5 };
            [point as f32, -10.0 * (frame % 100) as f32, 5.0 + 6.0 * point as f32, residual]
        };
        for number in (0..points).flat_map(point).chain([77.0; 3]) {
            if is_float {
                file.extend(float(number))
            } else {
                file.extend(word((2.0 * number) as i16 as u16))
            }
        }
    }
    file
}

#[test]
fn all_six_encodings_give_the_same_markers() {
    for (processor, is_float) in
        [INTEL, DEC, MIPS].into_iter().flat_map(|it| [(it, true), (it, false)])
    {
        let opened = open("a.c3d", encode(processor, is_float, 260, 3));
        assert!(says(&opened, "left out: 1, such as \"P259\""));
        assert_eq!(opened.axes, Some(Axes { unit: Unit::MILLIMETRE, up: Up::Z }));
        let document = opened.document;
        assert_eq!((document.nodes.len(), document.clips[0].rate), (259, Some(50.0)));
        assert_at(&document, "P258", Some(2), [0.258, 1.553, 0.02]);
        assert_at(&document, "P1", Some(1), [0.001, 0.011, 0.0]);
        assert_eq!(
            [0, 1, 2].map(|frame| pose(&document, Some(frame)).hidden[1]),
            [false, true, false]
        );
    }
}

#[test]
fn a_take_may_outlast_the_header_s_count() {
    let document = open("a.c3d", encode(INTEL, false, 3, 70_001)).document;
    assert_eq!(document.clips[0].duration(), 1400.0);
}

#[test]
fn a_file_that_is_cut_short_says_how_much_there_is() {
    let whole = encode(INTEL, true, 4, 5);
    let found = refusal("a.c3d", &whole[..whole.len() - 2 * 76 - 1]);
    assert!(found.contains("5 frames are declared, but only 2 are complete"), "{found}");
}

#[test]
fn minus_one_written_unsigned_is_a_missing_point() {
    let mut file = encode(INTEL, true, 4, 5);
    // The first point's fourth number in the last frame.
    let at = file.len() - 76 + 12;
    file[at..at + 4].copy_from_slice(&65_535f32.to_le_bytes());
    let document = open("a.c3d", file).document;
    assert_eq!([3, 4].map(|frame| pose(&document, Some(frame)).hidden[0]), [false, true]);
}
