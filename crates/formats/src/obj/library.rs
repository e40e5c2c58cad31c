//! What MTL files say.

use std::collections::HashMap;

use glam::{Vec2, Vec3};

use super::{
    files::{Files, Place},
    statement::{self, Outcome, Statement, split_word},
};
use crate::{Error, text};

/// A texture statement.
#[derive(Clone)]
pub(crate) struct Map {
    pub(crate) place: Place,
    pub(crate) file: String,
    pub(crate) offset: Vec2,
    pub(crate) scale: Vec2,
    pub(crate) clamped: bool,
    /// Of a normal map.
    pub(crate) strength: f32,
    /// Of a map of one number: red, green, blue or alpha.
    pub(crate) channel: Option<usize>,
}

#[derive(Clone, Default)]
pub(crate) struct Definition {
    pub(crate) diffuse: Option<Vec3>,
    pub(crate) specular: Vec3,
    pub(crate) emitted: Vec3,
    pub(crate) filter: Option<Vec3>,
    pub(crate) exponent: Option<f32>,
    pub(crate) ior: Option<f32>,
    pub(crate) opacity: Option<f32>,
    pub(crate) roughness: Option<f32>,
    pub(crate) metallic: Option<f32>,
    pub(crate) illumination: Option<u8>,
    pub(crate) diffuse_map: Option<Map>,
    pub(crate) emitted_map: Option<Map>,
    pub(crate) opacity_map: Option<Map>,
    pub(crate) normal_map: Option<Map>,
}

#[derive(Default)]
pub(super) struct Library {
    pub(super) definitions: HashMap<String, Definition>,
    /// Whether some file of it could not be read.
    pub(super) is_partial: bool,
}

impl Library {
    /// Reads what each `mtllib` names. Of two materials with one name, the first counts.
    pub(super) fn read(statements: &[(String, usize)], files: &mut Files) -> Result<Self, Error> {
        let mut library = Self::default();
        for (names, line) in statements {
            let place = Place::in_model(*line);
            let is_one = files.locate(names, place).is_ok_and(|path| path.is_file());
            for name in if is_one { vec![names.clone()] } else { split_names(names) } {
                let read = match files.locate(&name, place) {
                    Ok(path) if files.libraries.contains(&path) => continue,
                    found => found.and_then(|path| Ok((files.read(&path)?, path))),
                };
                match read {
                    Ok((bytes, path)) => {
                        files.libraries.push(path);
                        library.add(&text::as_str(&bytes), files)?;
                    }
                    Err(cause) => {
                        library.is_partial = true;
                        let message =
                            format!("materials are missing: {cause}; they are shown grey");
                        files.notices.add_at(place, message);
                    }
                }
            }
        }
        Ok(library)
    }

    /// Adds the library that was opened last.
    fn add(&mut self, text: &str, files: &mut Files) -> Result<(), Error> {
        let (library, mut found) = (files.libraries.len() - 1, Vec::new());
        statement::each(&files.libraries[library], text, |statement| {
            let place = Place { library: Some(library), line: statement.line };
            if statement.keyword.eq_ignore_ascii_case("newmtl") {
                found.push((statement.name().to_owned(), Definition::default()));
                return Ok(());
            }
            let notice = match found.last_mut() {
                Some((_, definition)) => definition.read(statement, place)?,
                None => Some(
                    statement
                        .unknown()
                        .map(|_| "what comes before the first \"newmtl\" is left out".into())?,
                ),
            };
            notice.into_iter().for_each(|message| files.notices.add_at(place, message));
            Ok(())
        })?;
        for (name, definition) in found {
            self.definitions.entry(name).or_insert(definition);
        }
        Ok(())
    }
}

/// Names may have spaces in them, so each runs up to a word that ends in `.mtl`.
fn split_names(names: &str) -> Vec<String> {
    let words = Vec::from_iter(names.split_ascii_whitespace());
    let ends_one = |word: &&str| word.trim_matches('"').to_ascii_lowercase().ends_with(".mtl");
    words.split_inclusive(ends_one).map(|words| words.join(" ")).collect()
}

impl Definition {
    /// Returns a notice, if there is something to tell.
    fn read(&mut self, statement: Statement, place: Place) -> Outcome<Option<String>> {
        let (keyword, mut clamped) = (statement.keyword, false);
        let first = statement.words().next().unwrap_or_default();
        if ["spectral", "xyz", "-halo"].contains(&first) {
            return Ok(Some(format!(
                "{} is not understood, and is left out",
                text::quoted(&format!("{keyword} {first}"))
            )));
        }
        let number = || statement.numbers::<1>(&[1]).map(|([number], _)| number);
        let mut color = |most: f32| {
            let (numbers, count) = statement.numbers::<3>(&[1, 3])?;
            let given = if count == 1 { Vec3::splat(numbers[0]) } else { numbers.into() };
            let color = given.clamp(Vec3::ZERO, Vec3::splat(most));
            clamped = color != given;
            Ok::<_, String>(color)
        };
        let map = || Map::read(statement, place);
        match &*keyword.to_ascii_lowercase() {
            "kd" => self.diffuse = Some(color(1.0)?),
            "ks" => self.specular = color(1.0)?,
            "ke" => self.emitted = color(f32::MAX)?,
            "tf" => self.filter = Some(color(1.0)?),
            "d" => self.opacity = Some(color(1.0)?.x),
            "tr" => self.opacity = self.opacity.or(Some(1.0 - color(1.0)?.x)),
            "pr" => self.roughness = Some(color(1.0)?.x),
            "pm" => self.metallic = Some(color(1.0)?.x),
            "ns" => self.exponent = Some(number()?.max(0.0)),
            "ni" => self.ior = Some(number()?),
            "illum" => self.illumination = Some(number()? as u8),
            "map_kd" => self.diffuse_map = map()?,
            "map_ke" => self.emitted_map = map()?,
            "map_d" => self.opacity_map = map()?,
            "norm" | "map_kn" => self.normal_map = map()?,
            // Ambient light is solved for, and Blender writes the others whether or not they are used.
            "ka" | "map_ka" | "sharpness" | "ps" | "pc" | "pcr" | "aniso" | "anisor" | "" => {}
            _ => return statement.unknown().map(Some),
        }
        Ok(clamped.then(|| format!("\"{keyword}\" is out of its range; the nearest value is used")))
    }
}

impl Map {
    /// `None` if it names no file.
    fn read(statement: Statement, place: Place) -> Outcome<Option<Self>> {
        let mut map = Self {
            place,
            file: String::new(),
            offset: Vec2::ZERO,
            scale: Vec2::ONE,
            clamped: false,
            strength: 1.0,
            channel: None,
        };
        let mut rest = statement.name();
        loop {
            let (option, after) = split_word(rest);
            let (word, after_word) = split_word(after);
            rest = match option {
                "-o" => numbers(option, after, map.offset.as_mut(), 3)?,
                "-s" => numbers(option, after, map.scale.as_mut(), 3)?,
                "-t" => numbers(option, after, &mut [], 3)?,
                "-mm" => numbers(option, after, &mut [], 2)?,
                "-bm" => numbers(option, after, std::slice::from_mut(&mut map.strength), 1)?,
                "-clamp" => {
                    map.clamped = word == "on";
                    after_word
                }
                "-imfchan" => {
                    map.channel = ["r", "g", "b", "m"].iter().position(|&name| name == word);
                    after_word
                }
                "-blendu" | "-blendv" | "-boost" | "-cc" | "-colorspace" | "-texres" | "-type" => {
                    after_word
                }
                _ => return Ok((!rest.is_empty()).then(|| Self { file: rest.into(), ..map })),
            };
        }
    }
}

/// Reads from one to `most` numbers, into `slots` as far as they go. Returns what follows them.
fn numbers<'a>(
    option: &str,
    mut rest: &'a str,
    slots: &mut [f32],
    most: usize,
) -> Outcome<&'a str> {
    for place in 0..most {
        let (word, after) = split_word(rest);
        match text::number(word) {
            Ok(number) => slots.get_mut(place).into_iter().for_each(|slot| *slot = number),
            Err(cause) if place == 0 => return Err(format!("after {option}, {cause}")),
            Err(_) => break,
        }
        rest = after;
    }
    Ok(rest)
}
