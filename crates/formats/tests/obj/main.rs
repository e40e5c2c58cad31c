//! Reading OBJ, MTL and sensor files.

mod broken;
mod geometry;
mod materials;
mod sensors;

use std::fs;

use glam::Vec3;
use inbetween_core::{Document, Primitive};
use inbetween_formats::{Error, Opened};
use tempfile::TempDir;

const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";

fn folder_with(files: &[(&str, &[u8])]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    folder
}

/// Opens `a.obj` among other files.
fn try_open(obj: impl AsRef<[u8]>, others: &[(&str, &[u8])]) -> Result<Opened, Error> {
    let folder = folder_with(&[&[("a.obj", obj.as_ref())], others].concat());
    inbetween_formats::open(&folder.path().join("a.obj"))
}

/// A file that needs no notice.
#[track_caller]
fn open(obj: impl AsRef<[u8]>, others: &[(&str, &[u8])]) -> Document {
    let opened = try_open(obj, others).unwrap();
    assert_eq!(opened.notices, []);
    opened.document
}

fn only_primitive(obj: &str) -> Primitive {
    let document = open(obj, &[]);
    assert!(document.meshes.len() == 1 && document.meshes[0].primitives.len() == 1);
    document.meshes[0].primitives[0].clone()
}

fn triangles(primitive: &Primitive) -> Vec<[Vec3; 3]> {
    let corner = |index: u32| Vec3::from(primitive.positions[index as usize]);
    primitive.triangles().iter().map(|corners| corners.map(corner)).collect()
}
