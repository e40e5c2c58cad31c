//! Giving each object that edits imported or copied the JSON that it came with.

use inbetween_core::{Birth, Counts, Kind};
use serde_json::{Value, json};

use super::{
    Draft, extensions_of,
    references::{self, Each, List},
    remove, remove_extension,
};
use crate::gltf::{GltfSource, json::Json, project};

/// A source's animations, with the draft's indices, and how far those were shifted.
pub(super) struct Animations {
    pub(super) json: Vec<Value>,
    pub(super) first: Counts,
    pub(super) first_accessor: usize,
}

/// Takes some extensions off everything in a tree, leaving people's own data alone.
fn strip(value: &mut Value, names: &[&str]) {
    names.iter().for_each(|name| remove_extension(value, name));
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| strip(item, names)),
        Value::Object(members) => members
            .iter_mut()
            .filter(|(key, _)| *key != "extras")
            .for_each(|(_, member)| strip(member, names)),
        _ => {}
    }
}

impl Draft<'_> {
    /// Makes a list some length. An object that is still `null` afterwards is a new one.
    fn pad(&mut self, list: List, length: usize) {
        if self.items(list).len() < length {
            self.items_mut(list).resize(length, Value::Null);
        }
    }

    /// Returns the animations of each source.
    pub(super) fn merge_sources(&mut self) -> Result<Vec<Animations>, String> {
        let own = self.json.list("animations").unwrap_or_default().to_vec();
        let mut animations =
            vec![Animations { json: own, first: Counts::default(), first_accessor: 0 }];
        for &birth in &self.document.lineage {
            match birth {
                Birth::Copy { kind, id, of } => {
                    self.pad(kind.into(), id + 1);
                    self.items_mut(kind.into())[id] = self.items(kind.into())[of].clone();
                }
                Birth::Import { source, first } => {
                    let source = GltfSource::nth(self.document, source)
                        .ok_or("an imported scene was not read from glTF")?;
                    animations.push(self.import(source, first));
                }
            }
        }
        List::ALL
            .into_iter()
            .zip(self.document.counts())
            .for_each(|(list, count)| self.pad(list, count));
        Ok(animations)
    }

    fn import(&mut self, source: &GltfSource, first: Counts) -> Animations {
        List::ALL.into_iter().zip(first).for_each(|(list, count)| self.pad(list, count));
        let (offsets, mut json): (Each<usize>, _) =
            (List::ALL.map(|list| self.items(list).len()), source.json.clone());
        let carries = |name: &&str| {
            references::are_known(name)
                && *name != "KHR_materials_variants"
                && !(*name == project::NAME && project::is_newer(&source.json))
        };
        let (carried, dropped): (Vec<&str>, Vec<&str>) =
            extensions_of(&source.json).partition(carries);
        strip(&mut json, &dropped);
        for name in dropped {
            let file = source.bundle.path.file_name().unwrap_or_default().display();
            self.note(format!("the extension {name} of the imported {file} is left out, since its indices would be wrong here"));
        }
        for list in ["extensionsUsed", "extensionsRequired"] {
            let names = source.json.list(list).unwrap_or_default().iter().filter_map(Value::as_str);
            names.filter(|name| carried.contains(name)).for_each(|name| self.declare(list, name));
        }
        // Its licence may ask for credit.
        if let Some(credit) = source.json["asset"]["copyright"].as_str() {
            let own = self.json["asset"]["copyright"].as_str().unwrap_or_default();
            if !own.contains(credit) {
                self.json["asset"]["copyright"] =
                    if own.is_empty() { credit.into() } else { format!("{own}; {credit}").into() };
            }
        }
        references::each(&mut json, &mut |list, index| index + offsets[list as usize]);
        for list in List::ALL.into_iter().filter(|list| !list.in_file(&json).is_empty()) {
            self.items_mut(list).extend_from_slice(list.in_file(&json));
        }
        for (index, bytes) in (offsets[List::Buffers as usize]..).zip(&source.buffers) {
            remove(&mut self.items_mut(List::Buffers)[index], "uri");
            self.buffers.push(bytes.clone().filter(|_| {
                crate::gltf::meshopt::extension(&self.items(List::Buffers)[index]).is_none()
            }));
        }
        let images = first[Kind::Image as usize];
        self.embed_images(images..images + source.counts[Kind::Image as usize]);
        let json = json.list("animations").unwrap_or_default().to_vec();
        Animations { json, first, first_accessor: offsets[List::Accessors as usize] }
    }

    /// Moves images from URIs into buffer views.
    pub(super) fn embed_images(&mut self, images: std::ops::Range<usize>) {
        for index in images {
            let has_uri = self.items(List::Images)[index].member("uri").is_some();
            let Some(bytes) = self.document.images[index]
                .bytes
                .clone()
                .filter(|bytes| has_uri && !bytes.is_empty())
            else {
                continue;
            };
            let kind = match image::guess_format(&bytes) {
                Ok(format) => format.to_mime_type(),
                Err(_) if bytes.starts_with(b"\xabKTX 20") => "image/ktx2",
                Err(_) => "application/octet-stream",
            };
            let view = self.add_view(bytes);
            let image = &mut self.items_mut(List::Images)[index];
            remove(image, "uri");
            (image["bufferView"], image["mimeType"]) = (view.into(), json!(kind));
        }
    }
}
