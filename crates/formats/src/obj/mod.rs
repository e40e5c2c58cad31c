//! Wavefront OBJ, with its MTL libraries. It is turned into glTF, and opened as that.

mod convert;
mod files;
mod library;
mod material;
mod model;
mod polygon;
mod statement;
mod textures;

use std::path::Path;

pub(crate) use self::{
    files::{Files, Place},
    library::{Definition, Map},
    material::write as write_material,
    textures::Textures,
};
use self::{library::Library, model::Model};
use crate::{Axes, Error, Hints, Opened, Unit, Up, gltf, text};

pub(crate) fn read(path: &Path, bytes: Vec<u8>, hints: &Hints) -> Result<Opened, Error> {
    let mut files = Files::new(path);
    let model = Model::read(path, &text::as_str(&bytes), &mut files)?;
    drop(bytes);
    let library = Library::read(&model.libraries, &mut files)?;
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let mut built = convert::to_gltf(model, &name, &library, &mut files);
    let axes = Axes { unit: hints.unit.unwrap_or(Unit::METRE), up: hints.up.unwrap_or(Up::Y) };
    built.convert_from(axes, &name);
    let glb = built.into_glb();
    let opened = gltf::read(path, glb.map_err(|cause| Error::new(path, cause))?.into())?;
    let (mut notices, companions) = files.finish();
    notices.extend(opened.notices);
    Ok(Opened { document: opened.document, notices, companions, axes: Some(axes) })
}
