use super::*;

/// The knee is missing in frames 1 and 2, and the head in frame 3.
pub(crate) const TAKE: &str = "PathFileType\t4\t(X/Y/Z)\ttake
DataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits
100\t100\t4\t3\tmm
Frame#\tTime\tToe\t\t\tL Knee\t\t\tHead\t\t
\t\tX1\tY1\tZ1\tX2\tY2\tZ2\tX3\tY3\tZ3

7\t0.06\t10\t20\t100\t11\t500.5\t50\t12\t1700\t30
8\t0.07\t20\t20\t100\t\t\t\t22\t1700\t30
9\t0.08\t30\t20\t100\t\t\t\t32\t1700\t30
10\t0.09\t40\t20\t100\t41\t500.5\t50\t\t\t
";

#[test]
fn a_missing_marker_is_hidden_and_holds_its_nearest_place() {
    let Opened { document, axes, .. } = open("a.trc", TAKE);
    assert_eq!(axes, Some(Axes { unit: Unit::MILLIMETRE, up: Up::Y }));
    assert!(document.nodes.iter().all(|node| node.marker && !node.hidden));
    for (frame, x, hidden) in
        [(0, 0.011, [0, 0, 0]), (1, 0.011, [0, 1, 0]), (2, 0.041, [0, 1, 0]), (3, 0.041, [0, 0, 1])]
    {
        assert_at(&document, "L Knee", Some(frame), [x, 0.5005, 0.05]);
        assert_eq!(pose(&document, Some(frame)).hidden, hidden.map(|it| it == 1));
    }
}

#[test]
fn files_as_people_have_them_read_as_the_clean_one() {
    let clean = open("a.trc", TAKE).document;
    let gaps = |word: &str| TAKE.replace("0\t\t\t", &format!("0\t{word}\t{word}\t{word}"));
    let others = [
        ("NaN", gaps("NaN")),
        ("an old NaN", gaps("-1.#IND")),
        ("zeros", gaps("0.000")),
        ("spaces", gaps("nan").replace("L Knee", "Knee").replace('\t', "  ")),
        ("commas", TAKE.replace('\t', ",")),
        ("semicolons", TAKE.replace('\t', ";").replace('.', ",")),
        ("trimmed lines", TAKE.replace("\t\t\t\n", "\n")),
        ("a stale count", TAKE.replace("100\t4\t3", "100\t120\t3")),
        ("no unit", TAKE.replace("\tmm", "\t")),
        ("the wrong unit", TAKE.replace("\tmm", "\tm")),
        ("the wrong rate", TAKE.replace("\n100\t", "\n30\t")),
    ];
    for (what, bytes) in resaved(TAKE).into_iter().chain(others.map(|(what, it)| (what, it.into())))
    {
        assert_twins(&open("a.trc", bytes).document, &clean, what);
    }
}

#[test]
fn a_row_that_was_left_out_is_a_gap() {
    let opened = open("a.trc", TAKE.replace("8\t0.07\t20\t20\t100\t\t\t\t22\t1700\t30\n", ""));
    assert_eq!(pose(&opened.document, Some(1)).hidden, [true; 3]);
    assert_at(&opened.document, "Toe", Some(2), [0.03, 0.02, 0.1]);
}

#[test]
fn a_fault_is_told_with_its_line() {
    for (from, to, told) in [
        ("\t22\t1700\t30", "\t22\t1700", "line 8: expected 11 values"),
        ("\t22\t1700\t30", "\t22\t1700\t30\t1", "line 8: expected 11 values"),
        ("\t32\t", "\t3x\t", "line 9: the marker \"Head\": expected a number, but found \"3x\""),
        ("Frame#", "Row", "it is not a whole TRC file"),
    ] {
        let found = refusal("a.trc", TAKE.replace(from, to));
        assert!(found.starts_with(&format!("a.trc: {told}")), "{found}");
    }
}
