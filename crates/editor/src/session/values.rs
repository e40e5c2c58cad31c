//! Properties at the playhead: what they are, and what changing one means.
//!
//! Here a rotation is three angles, in the order of its curves.

use glam::{Quat, Vec3};
use inbetween_core::{
    Clip, NodeId, Playing, Property, RotationOrder, Transform,
    edit::{Address, Channel, Edit, Value},
};

use super::{Action, Session};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum KeyState {
    Still,
    Animated,
    /// It has a key at the playhead.
    Keyed,
    /// It has been changed, and will change back unless it is keyed.
    Held,
}

/// A new value, and which of its numbers is meant, if only one is.
pub(crate) type Setting = (Property, Option<usize>, Vec<f32>);

static NO_CLIP: std::sync::LazyLock<Clip> = std::sync::LazyLock::new(Clip::default);

impl Session {
    /// The clip whose keys are edited.
    pub(crate) fn clip(&self) -> Option<(usize, &Clip)> {
        let Playing::Clip(index) = self.playback.playing() else { return None };
        Some((index, self.stage.document().clips.get(index)?))
    }

    /// The clip that poses the scene, or an empty one.
    fn posing(&self) -> &Clip {
        self.clip().filter(|_| !self.playback.resting).map_or(&NO_CLIP, |(_, clip)| clip)
    }

    /// Where the playhead is among a property's keys.
    pub(crate) fn key_time(&self, property: Property) -> f32 {
        let now = self.playback.rate().key_time(self.playback.frame());
        (self.posing().key_time(property, now.into()) as f32).max(0.0)
    }

    pub(crate) fn order(&self, node: NodeId) -> RotationOrder {
        self.posing().order(node)
    }

    pub(crate) fn value(&self, property: Property) -> Vec<f32> {
        if let Some(held) = self.held.get(&property) {
            return held.clone();
        }
        let document = self.stage.document();
        let clips = self.playback.moment().playing.clips(document);
        let clip = clips
            .iter()
            .rev()
            .find(|clip| clip.playing(property).is_some())
            .unwrap_or(self.posing());
        let time = clip.key_time(property, self.playback.time().min(self.playback.duration()));
        match property {
            Property::Rotation(node) => {
                let near = self.last_angles.get(&node).copied().unwrap_or_default();
                clip.angles(document, node, time, near).to_array().into()
            }
            Property::Warp if clip.warp().is_none() => vec![time as f32],
            _ if property.is_whole() => vec![clip.value(document, property, time)[0].round()],
            _ => clip.value(document, property, time),
        }
    }

    /// A value as a pose has it, where a rotation is a quaternion.
    pub(super) fn posed(&self, property: Property, value: &[f32]) -> Vec<f32> {
        match property {
            Property::Rotation(node) => {
                self.order(node).rotation(Vec3::from_slice(value)).to_array().into()
            }
            _ => value.into(),
        }
    }

    /// A node's own transform, without its path or stretch.
    pub(crate) fn transform(&self, node: NodeId) -> Transform {
        Transform::from_values(node, |property| self.posed(property, &self.value(property)))
    }

    /// What has to change for a node to have a transform.
    pub(crate) fn settings_for(&self, node: NodeId, transform: Transform) -> Vec<Setting> {
        let now = self.transform(node).values(node);
        let changed = transform
            .values(node)
            .into_iter()
            .zip(now)
            .filter(|((property, new), (_, old))| property.differs(new, old));
        let setting = |((property, value), _): ((Property, Vec<f32>), _)| match property {
            Property::Rotation(_) => {
                let angles = self
                    .order(node)
                    .angles(Quat::from_slice(&value), Vec3::from_slice(&self.value(property)));
                (property, None, angles.to_array().into())
            }
            _ => (property, None, value),
        };
        changed.map(setting).collect()
    }

    /// With no `component`, it is keyed if any is.
    pub(crate) fn key_state(&self, property: Property, component: Option<usize>) -> KeyState {
        let (time, track) = (self.key_time(property), self.posing().track(property));
        let lanes = track.into_iter().flat_map(|track| track.lanes().enumerate());
        let mut lanes = lanes
            .filter(|(index, lane)| {
                component.is_none_or(|wanted| wanted == *index) && !lane.is_empty()
            })
            .peekable();
        let differs = |held: &Vec<f32>| {
            let under = self.posing().value(self.stage.document(), property, time.into());
            component
                .filter(|_| matches!(property, Property::Weights(_)))
                .is_none_or(|target| (held[target] - under[target]).abs() > 1e-4)
        };
        match lanes.peek().is_some() {
            _ if self.held.get(&property).is_some_and(differs) => KeyState::Held,
            false => KeyState::Still,
            true if !self.playback.is_running()
                && lanes.any(|(_, lane)| lane.find(time).is_ok()) =>
            {
                KeyState::Keyed
            }
            true => KeyState::Animated,
        }
    }

    /// The index of the clip to key, with the edits that make it if there is none.
    pub(crate) fn clip_to_key(&mut self) -> Option<(usize, Vec<Edit>)> {
        let count = self.stage.document().clips.len();
        match self.clip() {
            Some((clip, _)) => Some((clip, Vec::new())),
            None if count == 0 => Some((0, self.first_clip(self.simulation.is_on()))),
            None => {
                self.message = Some("Choose one clip to key".into());
                None
            }
        }
    }

    fn key_edit(&self, clip: usize, (property, component, value): &Setting) -> Edit {
        let (property, time) = (*property, self.key_time(*property));
        let is_quaternion =
            self.posing().track(property).is_some_and(|track| track.is_quaternion());
        let [least, most] = property.limits();
        let value: Vec<f32> = value.iter().map(|number| number.clamp(least, most)).collect();
        let (address, value): (Address, _) = match component.filter(|_| !is_quaternion) {
            Some(component) => (Channel { property, component }.into(), vec![value[component]]),
            None => (property.into(), value),
        };
        Edit::SetKey { clip: clip.into(), address, time, value: Value::Numbers(value) }
    }

    /// Adds to an action the keys of all that is held.
    pub(crate) fn key_held(&self, clip: usize, action: &mut Action) {
        for (&property, value) in &self.held {
            action.edits.push(self.key_edit(clip, &(property, None, value.clone())));
            action.held.push((property, None));
        }
    }

    pub(crate) fn stop_on_a_frame(&mut self) {
        if self.playback.is_running() {
            self.playback.go_to(self.playback.frame());
            self.held_at = self.playback.moment();
        }
    }

    /// Keys properties as they now are.
    pub(crate) fn set_keys(
        &mut self,
        name: &str,
        channels: impl IntoIterator<Item = (Property, Option<usize>)>,
    ) {
        self.stop_on_a_frame();
        let Some((clip, making)) = self.clip_to_key() else { return };
        let mut action = Action::new(name, making);
        for (property, component) in channels {
            if self.posing().track(property).is_none_or(|track| !track.locked) {
                let value = self.value(property);
                action.edits.push(self.key_edit(clip, &(property, component, value.clone())));
                // The other numbers of what is held stay held.
                let under = self.posing().value(
                    self.stage.document(),
                    property,
                    self.key_time(property).into(),
                );
                let others_differ =
                    component.filter(|_| under.len() == value.len()).is_some_and(|keyed| {
                        (0..value.len()).any(|other| other != keyed && value[other] != under[other])
                    });
                action.held.push((property, others_differ.then_some(value)));
            }
        }
        if action.held.is_empty() {
            return self.message = Some(format!("{name}: it is locked"));
        }
        self.playback.resting = false;
        self.perform(action);
    }

    /// What it means to change values: keys under auto-key; or for what the clip moves, and for
    /// joints, values to hold until they are keyed; or else new rest values.
    pub(crate) fn setting(&mut self, name: &str, settings: Vec<Setting>) -> Action {
        let at_rest = self.playback.resting;
        let must_key = |session: &Self, property: Property| {
            (session.auto_key && !session.playback.resting)
                || (property.needs_keys() && session.posing().track(property).is_none())
        };
        let mut action = Action::new(name, []);
        for setting in settings {
            let (property, value) = (setting.0, &setting.2);
            if let Property::Translation(node) = property
                && self.posing().playing(Property::Path(node)).is_some()
            {
                self.message =
                    Some("A path sets where this node is. Drag the path's points instead".into());
                continue;
            }
            if let Property::Rotation(node) = property {
                self.last_angles.insert(node, Vec3::from_slice(value));
            }
            let document = self.stage.document();
            let is_moved = self
                .playback
                .playing()
                .clips(document)
                .iter()
                .any(|clip| clip.playing(property).is_some());
            let is_joint = property.placed_node().is_some_and(|node| self.is_joint[node]);
            let unlimited =
                property.rest(document).is_some_and(|rest| rest.contains(&f32::INFINITY));
            // The clip that a drag has made is taken back before each of its frames.
            let made_by_gesture = self.editing.made_a_clip(document);
            if !unlimited
                && (must_key(self, property)
                    || (made_by_gesture && property.needs_keys())
                    || self.editing.has_keyed(property))
            {
                self.stop_on_a_frame();
                let Some((clip, making)) = self.clip_to_key() else { break };
                if action.edits.is_empty() {
                    action.edits = if made_by_gesture {
                        self.first_clip(self.simulation.is_on())
                    } else {
                        making
                    };
                }
                action.edits.push(self.key_edit(clip, &setting));
                action.held.push((property, None));
            } else if !at_rest && (is_moved || is_joint) {
                self.stop_on_a_frame();
                action.held.push((property, Some(value.clone())));
            } else {
                action.edits.push(Edit::SetValue {
                    address: property.into(),
                    value: Value::Numbers(self.posed(property, value)),
                });
            }
        }
        action
    }
}
