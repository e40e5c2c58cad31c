//! Small values that edits are written with.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Address, Outcome, Selection};
use crate::{Clip, Key, Property, RotationOrder, SettingKind};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "a \"value\" must be a number, a list of numbers, true or false, or the name of a choice"
)]
pub enum Value {
    Flag(bool),
    Number(f32),
    Numbers(Vec<f32>),
    Choice(String),
}

impl Value {
    pub(super) fn numbers(&self, property: Property) -> Outcome<Vec<f32>> {
        Ok(match self {
            Self::Flag(flag) => vec![f32::from(*flag)],
            Self::Number(number) => vec![*number],
            Self::Numbers(numbers) => numbers.clone(),
            Self::Choice(wanted) => {
                let name = property.name();
                let Some(SettingKind::Choice(names)) = property.setting_kind() else {
                    return Err(format!(
                        "\"value\" is the text {wanted:?}, but {name} is no choice"
                    ));
                };
                let place = names.iter().position(|it| it == wanted).ok_or_else(|| {
                    format!("{name} cannot be {wanted:?}, only {}", names.join(", "))
                })?;
                vec![place as f32]
            }
        })
    }
}

/// The side of a key that faces earlier times, or later ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Side {
    In,
    Out,
}

/// How a rotation is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(
    rename_all = "kebab-case",
    expecting = "\"to\" must be \"quaternion\", or an order of axes such as \"xyz\""
)]
pub enum Form {
    Quaternion,
    #[serde(untagged)]
    Euler(RotationOrder),
}

/// Keys for one property.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Snippet {
    #[serde(flatten)]
    pub address: Address,
    /// For a rotation that is three angles rather than a quaternion.
    pub order: Option<RotationOrder>,
    /// A list of keys for each number. Any but a quaternion's may be empty.
    pub curves: Vec<Vec<Key>>,
}

impl Snippet {
    /// The selected keys of a clip.
    pub fn copy(clip: &Clip, selection: &Selection) -> Vec<Self> {
        let snippet = |track: &crate::Track| {
            let runs = selection.of_lanes(track)?;
            let keys = |(lane, runs): (crate::Lane, &super::Runs)| {
                runs.keys().map(|key| lane.key(key)).collect()
            };
            let curves = track.lanes().zip(&runs).map(keys).collect();
            Some(Self { address: track.property.into(), order: track.order(), curves })
        };
        clip.tracks.iter().filter_map(snippet).collect()
    }
}
