//! Which bars a clip has, and in which rows.

use std::collections::BTreeSet;

use egui::Color32;
use inbetween_core::{Blend, Clip, Constraint, Document, NodeId, Rule, Strip};

use crate::{session::Bar, theme};

/// More marks between a strip's repeats than this would be a blur.
const MOST_LAPS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Subject {
    Layer(u32),
    /// A node, and the place of a rule among all the rules.
    Constraints(NodeId, usize),
    Contacts(NodeId),
}

pub(super) struct Shown {
    pub(super) bar: Bar,
    pub(super) title: String,
    pub(super) tip: &'static str,
    pub(super) span: [f32; 2],
    /// Those that lie outside the span are negative.
    pub(super) fades: [f32; 2],
    /// The times at which it repeats.
    pub(super) laps: Vec<f32>,
    pub(super) color: Color32,
    pub(super) muted: bool,
}

pub(super) struct Row {
    pub(super) name: String,
    pub(super) bars: Vec<Shown>,
}

/// From the top down. A mix has an empty layer on top, to drag strips into.
pub(super) fn subjects(clip: &Clip) -> Vec<Subject> {
    let layers = clip
        .strips
        .iter()
        .map(|strip| (strip.layer + 1).min(Strip::TOP_LAYER) + 1)
        .max()
        .unwrap_or(0);
    let constrained =
        BTreeSet::from_iter(clip.constraints.iter().map(|it| (it.node, it.rule as usize)));
    let touching = BTreeSet::from_iter(clip.contacts.iter().map(|it| it.node));
    (constrained.into_iter().map(|(node, rule)| Subject::Constraints(node, rule)))
        .chain((0..layers).rev().map(Subject::Layer))
        .chain(touching.into_iter().map(Subject::Contacts))
        .collect()
}

fn strip(document: &Document, clip: &Clip, strip: &Strip) -> Shown {
    let speed = if strip.speed == 1.0 { String::new() } else { format!(" ×{:.2}", strip.speed) };
    let laps = (1..=MOST_LAPS).map(|lap| {
        strip.start + (lap as f32 * strip.span() - strip.offset % strip.span()) / strip.speed
    });
    Shown {
        bar: Bar::Strip(strip.id),
        title: format!("{} {}{speed}", strip.id, document.clip_label(strip.source)),
        tip: "Drag it along or to another layer. Its ends trim it or repeat it, or with Ctrl, retime it",
        span: [strip.start, strip.end()],
        fades: strip.fades(&clip.strips),
        laps: laps.take_while(|&time| time < strip.end() - Strip::SHORTEST).collect(),
        color: if strip.blend == Blend::Additive { theme::CACHED } else { theme::ACCENT },
        muted: strip.muted,
    }
}

fn constraint(clip: &Clip, own: &Constraint) -> Shown {
    Shown {
        bar: Bar::Constraint(own.id),
        title: format!("{} {}", own.id, own.rule.label()),
        tip: "Drag it, or its ends",
        span: own
            .during
            .unwrap_or([0.0, Some(clip.duration() as f32).filter(|&it| it > 0.0).unwrap_or(2.0)]),
        fades: [own.during.map_or(0.0, |_| -own.ease); 2],
        laps: Vec::new(),
        color: theme::CONSTRAINT,
        muted: own.muted,
    }
}

impl Row {
    pub(super) fn of(document: &Document, clip: &Clip, subject: Subject) -> Self {
        let (name, bars) = match subject {
            Subject::Layer(layer) => {
                let strips = clip.strips.iter().filter(|it| it.layer == layer);
                (format!("Layer {layer}"), strips.map(|it| strip(document, clip, it)).collect())
            }
            Subject::Constraints(node, rule) => {
                let own = clip
                    .constraints
                    .iter()
                    .filter(|it| (it.node, it.rule) == (node, Rule::ALL[rule]));
                (
                    format!("{}: {}", document.node_label(node), Rule::ALL[rule].label()),
                    own.map(|it| constraint(clip, it)).collect(),
                )
            }
            Subject::Contacts(node) => {
                let name = format!("{} contact", document.node_label(node));
                let own = clip.contacts.iter().enumerate().filter(|(_, it)| it.node == node);
                let bars = own.zip(1..).map(|((place, contact), number): (_, usize)| Shown {
                    bar: Bar::Contact(place),
                    title: format!("{name} {number}"),
                    tip: "Drag it, or its ends. Double-click the row for another",
                    span: [contact.from, contact.to],
                    fades: [0.0; 2],
                    laps: Vec::new(),
                    color: theme::ANIMATED,
                    muted: false,
                });
                (format!("{name}s"), bars.collect())
            }
        };
        Self { name, bars }
    }
}
