//! Radiance `.pts` files.

use super::*;

fn read(text: &str) -> Result<Vec<[Vec3; 2]>, Error> {
    let folder = folder_with(&[("a.pts", text.as_bytes())]);
    inbetween_formats::read_sensors(&folder.path().join("a.pts"))
}

#[test]
fn sensors_are_read_with_unit_normals() {
    let text = "\u{feff}# desk\r\n1 2 3 0 2 0 # lamp\r\n\r\n,,,\n-1.5,\t0, 1e-3,0,0,-1e-30\n";
    let expected = [[Vec3::new(1.0, 2.0, 3.0), Vec3::Y], [Vec3::new(-1.5, 0.0, 1e-3), Vec3::NEG_Z]];
    assert_eq!(read(text).unwrap(), expected);
}

#[test]
fn a_bad_sensor_is_an_error_with_its_line() {
    for (line, told) in [
        ("1 2 3 0 0 0", "the normal is zero"),
        ("1 2 inf 0 1 0", "expected a number within"),
        ("1 2 3 NaN 1 0", "expected a number within"),
        ("1 2 3", "this line has 3"),
        ("0,5 2 3 0 1 0", "this line has 7"),
        ("x y z nx ny nz", "found \"x\""),
    ] {
        let error = read(&format!("0 0 0 0 1 0\n\n{line}")).unwrap_err();
        assert!(error.place == "line 3" && error.cause.contains(told), "{error}");
    }
    assert!(read("# none\n").unwrap_err().cause.contains("no sensors"));
}
