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

use self::{files::Files, library::Library, model::Model};
use crate::{Error, Opened, gltf, text};

pub(crate) fn is_named(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("obj"))
}

pub(crate) fn read(path: &Path, bytes: Vec<u8>) -> Result<Opened, Error> {
    if bytes.is_empty() {
        return Err(Error::new(path, "the file is empty"));
    }
    let mut files = Files::new(path);
    let model = Model::read(path, &text::as_str(&bytes), &mut files)?;
    drop(bytes);
    let library = Library::read(&model.libraries, &mut files)?;
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let glb = convert::to_gltf(model, &name, &library, &mut files).into_glb();
    let opened = gltf::read(path, glb.map_err(|cause| Error::new(path, cause))?.into())?;
    let (mut notices, companions) = files.finish();
    notices.extend(opened.notices);
    Ok(Opened { document: opened.document, notices, companions })
}
