use super::*;

const WORDS: [&str; 12] =
    ["", "0", "-1", "3", "65536", "4000000000", "9e11", "1e38", "nan", "}", "é", "\n"];

fn damaged(bytes: &[u8], rng: &mut fastrand::Rng) -> Vec<u8> {
    let (mut bytes, at) = (bytes.to_vec(), rng.usize(..bytes.len()));
    match (rng.u8(..4), bytes.is_ascii()) {
        (0, _) => bytes.truncate(at),
        (1, _) => bytes[at] = rng.u8(..),
        (_, true) => {
            let length = bytes[at..].iter().take_while(|it| it.is_ascii_alphanumeric()).count();
            bytes.splice(at..at + length, WORDS[rng.usize(..WORDS.len())].bytes());
        }
        // Most of a binary file is padding, so this aims at its header and its parameters.
        (kind, false) => {
            let at = if kind == 2 { rng.usize(..24) } else { 512 + rng.usize(..110) };
            bytes[at] = [0, 1, 127, 128, 255][rng.usize(..5)];
        }
    }
    bytes
}

#[test]
fn a_damaged_file_is_refused_or_gives_finite_poses() {
    let (skeleton, motion) = (acclaim::SKELETON.as_bytes(), acclaim::MOTION.as_bytes());
    let mut rng = fastrand::Rng::with_seed(11);
    for (name, whole) in [
        ("a.bvh", bvh::TAKE.as_bytes()),
        ("a.trc", trc::TAKE.as_bytes()),
        ("a.asf", skeleton),
        ("a.amc", motion),
        ("a.c3d", &c3d::encode(84, true, 4, 5)),
        ("a.c3d", &c3d::encode(86, false, 4, 5)),
        ("a.fbx", fbx::scene().as_bytes()),
    ] {
        assert_eq!(refusal(name, ""), format!("{name}: the file is empty"));
        let mut opened = 0;
        for _ in 0..600 {
            let bytes = damaged(whole, &mut rng);
            let outcome = match name {
                "a.amc" => try_among(&[(name, &bytes), ("a.asf", skeleton)], &Hints::default()),
                _ => try_open(name, &bytes),
            };
            let shown = String::from_utf8_lossy(&bytes);
            match outcome {
                // A place in JSON would mean that we had made faulty glTF of it.
                Err(error) => assert!(!error.place.starts_with('/'), "{error}\n{shown}"),
                Ok(Opened { document, .. }) => {
                    let posed = pose(&document, document.clips.first().map(|_| 1));
                    assert!(posed.worlds.iter().all(|world| world.is_finite()), "{shown}");
                    opened += 1;
                }
            }
        }
        assert!((20..580).contains(&opened), "{name}: {opened}");
    }
}

#[test]
fn a_small_file_cannot_ask_for_much_memory() {
    let labels = String::from_iter((0..5000).map(|it| format!("\tM{it}\t\t")));
    let rows = String::from_iter((0..5000).map(|it| format!("{it}\t{it}\n")));
    assert!(refusal("a.trc", format!("Frame#\tTime{labels}\n{rows}")).contains("are empty"));
    let deep = format!("ROOT a {{\n{}", "JOINT b {\n".repeat(20_000));
    assert!(refusal("a.bvh", deep).contains("more than 10000 joints"));
}
