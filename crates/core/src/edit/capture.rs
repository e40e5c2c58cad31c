//! What tools that work on captured motion hand back: dense keys, skeletons and contacts.

use glam::{Affine3A, Quat, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Address, Draft, Outcome, Ref, key_time, keying::unit_quaternion};
use crate::{
    Contact, Document, Interpolation, Keys, Node, Property, Samples, Shared, Skin, Track, Transform,
};

/// One property's value at each of some times.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Sampled {
    #[serde(flatten)]
    pub address: Address,
    /// The property's numbers for each time in turn. A rotation is a quaternion [x, y, z, w].
    pub values: Vec<f32>,
}

/// A node of a new skeleton.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Joint {
    pub name: String,
    /// The place of an earlier one in the list. Without it, it is at the top of the scene.
    pub parent: Option<usize>,
    pub translation: [f32; 3],
    /// A quaternion [x, y, z, w].
    pub rotation: Option<[f32; 4]>,
    /// It is a capture marker rather than a joint.
    pub marker: bool,
}

impl Draft<'_> {
    pub(super) fn set_samples(&mut self, clip: &Ref, times: &[f32], tracks: &[Sampled]) -> Outcome {
        let clip = clip.clip(self.document)?;
        times.iter().try_for_each(|&time| key_time(time).map(drop))?;
        if times.is_empty() || !times.is_sorted_by(|a, b| a < b) {
            return Err("\"times\" must have at least one time, each later than the last".into());
        }
        let times = Shared::from(times.to_vec());
        for Sampled { address, values } in tracks {
            let property = address.property(self.document)?;
            let width = property.width(self.document).unwrap_or(0);
            if address.component.is_some() || values.len() != width * times.len() {
                return Err(format!(
                    "{} needs all its {width} numbers at each of the {} times, but has {} values",
                    property.name(),
                    times.len(),
                    values.len()
                ));
            }
            let mut values = values.clone();
            let [least, most] = property.limits();
            values.iter_mut().for_each(|value| *value = value.clamp(least, most));
            if matches!(property, Property::Rotation(_)) {
                for numbers in values.chunks_mut(4) {
                    unit_quaternion(numbers)?.write_to_slice(numbers);
                }
                crate::rotation::align(values.as_chunks_mut().0);
            } else if property.is_stepped() {
                values.iter_mut().for_each(|value| *value = value.round());
            }
            let interpolation =
                if property.is_stepped() { Interpolation::Step } else { Interpolation::Linear };
            let keys = Keys::Samples(Samples {
                interpolation,
                times: times.clone(),
                values: values.into(),
            });
            let place = self.document.clips[clip].place_of(property);
            place.map(|place| self.check_unlocked(clip, place)).transpose()?;
            let track = match place {
                Some(place) => Track { muted: false, ..self.track(clip, place).with_keys(keys) },
                None if matches!(property, Property::Path(_)) => {
                    return Err("the node has no path. Give it one with \"set-path\"".into());
                }
                None => Track::new(property, keys),
            };
            self.put_track(clip, place, track)?;
        }
        Ok(())
    }

    pub(super) fn add_skeleton(
        &mut self,
        name: &str,
        joints: &[Joint],
        scene: Option<&Ref>,
    ) -> Outcome {
        let (scene, first) = (self.scene(scene)?, self.document.nodes.len());
        let (mut made, mut worlds) = (Document::default(), Vec::<Affine3A>::new());
        let (mut skin, mut roots) = (Skin { name: name.into(), ..Skin::default() }, Vec::new());
        for (place, joint) in joints.iter().enumerate() {
            let rest = Transform {
                translation: joint.translation.into(),
                rotation: joint.rotation.map_or(Ok(Quat::IDENTITY), |it| unit_quaternion(&it))?,
                scale: Vec3::ONE,
            };
            let world = match joint.parent {
                Some(parent) if parent >= place => {
                    return Err(format!("the parent of {:?} must come before it", joint.name));
                }
                Some(parent) => worlds[parent] * rest.matrix(),
                None => rest.matrix(),
            };
            if !world.inverse().is_finite() {
                return Err(format!("{:?} is infinitely far away", joint.name));
            }
            match joint.parent {
                Some(parent) => made.nodes[parent].children.push(first + place),
                None => roots.push(first + place),
            }
            if !joint.marker {
                skin.joints.push(first + place);
                skin.inverse_binds.push(world.inverse());
            }
            worlds.push(world);
            made.nodes.push(Node {
                name: joint.name.clone(),
                parent: joint.parent.map(|parent| first + parent),
                marker: joint.marker,
                rest,
                ..Node::default()
            });
        }
        let top = |mut place: usize| {
            while let Some(parent) = joints[place].parent {
                place = parent;
            }
            place
        };
        if skin.joints.windows(2).any(|pair| top(pair[0] - first) != top(pair[1] - first)) {
            return Err("the joints of a skeleton must be below one root".into());
        }
        made.skins.extend((!skin.joints.is_empty()).then_some(skin));
        self.append(made);
        self.change_roots(scene, |own| own.extend(&roots));
        self.step.created.extend(roots);
        Ok(())
    }

    pub(super) fn set_contacts(&mut self, clip: &Ref, contacts: &[Contact<Ref>]) -> Outcome {
        let checked = |Contact { node, from, to }: &Contact<Ref>| {
            if key_time(*from)? > key_time(*to)? {
                return Err(format!("a contact from {from} s cannot end at {to} s"));
            }
            Ok(Contact { node: node.node(self.document)?, from: *from, to: *to })
        };
        let contacts = contacts.iter().map(checked).collect::<Outcome<_>>()?;
        self.change_clip(clip, |clip| {
            clip.contacts = contacts;
            Ok(())
        })
    }
}
