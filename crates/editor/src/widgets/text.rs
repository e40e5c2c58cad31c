//! Numbers and names, as people read them.

pub(crate) fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// A count, with its thousands set apart.
pub(crate) fn grouped(count: usize) -> String {
    let digits = count.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// To three significant figures, with no exponent unless it is tiny or vast.
pub(crate) fn significant(number: f32) -> String {
    match number.abs() {
        0.0 => "0".into(),
        size @ 1e-4..1e7 => {
            format!("{number:.*}", (2 - size.log10().floor() as i32).max(0) as usize)
        }
        _ => format!("{number:.2e}"),
    }
}
