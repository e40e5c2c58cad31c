//! The commands that make strips and constraints.

use inbetween_core::{
    Clip, Rule, Strip,
    edit::{ConstraintSettings, Edit, StripSettings},
};

use crate::{
    commands::Command::{self, *},
    session::{Action, Bar, Session},
};

/// How long a new plant lasts, and how far a new strip overlaps the one before it, in seconds.
const PLANT: f64 = 0.5;
const OVERLAP: f32 = 0.5;

pub(crate) const RULES: [Command; 5] =
    [StayPlanted, ReachFor, LookAt, FollowParent, StayAboveGround];

impl Session {
    pub(super) fn run_on_layers(&mut self, command: Command) {
        if let Some(rule) = RULES.iter().position(|&it| it == command) {
            return self.constrain(Rule::ALL[rule]);
        }
        let Some((index, own)) = self.clip() else { return };
        if command == LayerKeys {
            return self.add_strip(index, 0, Some(0.0));
        }
        // Root motion is taken from keys, so a mix keeps its strips and a copy is baked.
        let copy = (own.is_layered() && command != BakeLayers)
            .then(|| Edit::DuplicateClip { clip: index.into(), name: None });
        let clip = if copy.is_some() { self.stage.document().clips.len() } else { index }.into();
        let edit = match command {
            BakeLayers => Edit::BakeLayers { clip },
            RemoveRootMotion => Edit::RemoveRootMotion { clip },
            ExtractRootMotion => Edit::ExtractRootMotion { clip, node: None },
            _ => return,
        };
        if copy.is_some() {
            self.message = Some(format!(
                "{} works on keys, so it is done on a baked copy of the clip",
                command.label()
            ));
        }
        self.perform(Action::new(command.label(), copy.into_iter().chain([edit])));
    }

    /// With two nodes selected, the later is the target. It holds over the range that plays, if one
    /// is set. If not, a plant starts at the playhead, and any other always holds.
    fn constrain(&mut self, rule: Rule) {
        let Some(last) = self.focus.selected else { return };
        let (nodes, target) = match Vec::from_iter(self.focus.others.iter().copied()) {
            others if others.is_empty() => (vec![last], None),
            // Two feet are planted side by side, and not one on the other.
            _ if matches!(rule, Rule::Plant | Rule::AboveGround) && self.is_joint[last] => {
                (self.focus.selection().collect(), None)
            }
            others => (others, Some(last)),
        };
        if rule == Rule::Follow && target.is_none() {
            return self.message =
                Some("Select the node, and then with Shift what it is to follow".into());
        }
        self.stop_on_a_frame();
        let Some((clip, making)) = self.clip_to_key() else { return };
        // It takes its place from the clip, so what is on screen must be keyed first.
        let mut action = Action::new(rule.label(), making);
        self.key_held(clip, &mut action);
        let (rate, now) = (self.playback.rate(), self.playback.frame());
        let frames = match rule {
            _ if self.playback.has_range() => Some(self.playback.range()),
            Rule::Plant => Some([now, now + rate.frame(PLANT).max(1)]),
            _ => None,
        };
        let own = self.clip().map(|(_, clip)| clip);
        let among_keys = |frame: i64| {
            let time = rate.key_time(frame).into();
            own.map_or(time, |clip| clip.key_time(inbetween_core::Property::Translation(0), time))
                .max(0.0) as f32
        };
        let settings = ConstraintSettings {
            during: Some(frames.map(|it| it.map(among_keys)).map(|[a, b]| [a.min(b), a.max(b)])),
            time: Some(rate.key_time(frames.map_or(now, |[first, _]| first))),
            target: Some(target.map(Into::into)),
            ..ConstraintSettings::default()
        };
        self.bar = own.map_or(Ok(1), Clip::next_id).ok().map(Bar::Constraint);
        let add = |node: usize| Edit::AddConstraint {
            clip: clip.into(),
            rule,
            node: node.into(),
            settings: settings.clone(),
        };
        action.edits.extend(nodes.into_iter().map(add));
        self.perform(action);
    }

    /// Adds to the clip if that is a mix or is empty, and otherwise makes a mix that starts with it.
    /// With no `start`, a strip in the first layer fades in from the last one, and any other starts
    /// at the playhead.
    pub(crate) fn add_strip(&mut self, source: usize, layer: u32, start: Option<f32>) {
        let (document, mut edits) = (self.document(), Vec::new());
        let current = self.clip().map(|(index, _)| (index, &document.clips[index]));
        let mix = current.filter(|(_, clip)| !clip.strips.is_empty() || clip.tracks.is_empty());
        let (clip, mut id) = mix.map_or((document.clips.len(), 1), |(index, clip)| {
            (index, clip.next_id().unwrap_or(u32::MAX))
        });
        let add = |source: usize, settings| Edit::AddStrip {
            clip: clip.into(),
            source: source.into(),
            settings,
        };
        let strips = mix.iter().flat_map(|(_, clip)| &clip.strips).filter(|it| it.layer == 0);
        let mut last = strips
            .max_by(|a, b| a.end().total_cmp(&b.end()))
            .map(|it: &Strip| (it.end(), it.length));
        if mix.is_none() {
            let names = (1..)
                .map(|number| if number == 1 { "Mix".into() } else { format!("Mix {number}") });
            let name =
                names.into_iter().find(|name| document.clips.iter().all(|it| it.name != *name));
            edits.push(Edit::NewClip { name, rate: None });
            if let Some((first, own)) = current.filter(|&(index, _)| index != source) {
                edits.push(add(first, StripSettings::default()));
                (last, id) = (Some((own.duration() as f32, own.duration() as f32)), 2);
            }
        }
        let shortest = 0.4 * document.clips[source].duration() as f32;
        let following =
            last.map_or(0.0, |(end, length)| end - OVERLAP.min(0.4 * length).min(shortest));
        let usual = if layer == 0 {
            following
        } else {
            self.key_time(inbetween_core::Property::Translation(0))
        };
        let settings = StripSettings {
            layer: Some(layer),
            start: Some(start.unwrap_or(usual)),
            sync: Some(layer == 0),
            ..StripSettings::default()
        };
        edits.push(add(source, settings));
        self.bar = Some(Bar::Strip(id));
        self.perform(Action::new("Add Strip", edits));
    }

    pub(crate) fn delete_bar(&mut self, bar: Bar) {
        let Some((index, own)) = self.clip() else { return };
        let (name, edit) = match bar {
            Bar::Strip(id) => ("Delete Strip", Edit::DeleteStrip { clip: index.into(), id }),
            Bar::Constraint(id) => {
                ("Delete Constraint", Edit::DeleteConstraint { clip: index.into(), id })
            }
            Bar::Contact(place) => {
                let others = own.contacts.iter().enumerate().filter(|(other, _)| *other != place);
                (
                    "Delete Contact",
                    Edit::set_contacts(index, &Vec::from_iter(others.map(|(_, it)| *it))),
                )
            }
        };
        self.bar = None;
        self.edit(name, edit);
    }
}
