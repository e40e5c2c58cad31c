//! The page for strips, loops and root motion.

use egui::Ui;
use inbetween_core::{
    Blend, Document, Property, RootMotion, Strip,
    edit::{Edit, StripSettings},
};

use super::{
    inputs::{self, Unit, choice, flag, numbers},
    trial::{Base, Trial},
};
use crate::{
    commands::Command,
    panels::inspector::field,
    session::{Action, Bar, Session},
    widgets::{chooser, explained, section},
    workspace::Workspace,
};

const TIMES: [f32; 2] = [0.0, 1e5];

pub(super) struct Mix {
    pub(super) looping: Trial<f64>,
    search: bool,
    /// In seconds.
    seam: f32,
}

impl Default for Mix {
    fn default() -> Self {
        Self { looping: Trial::default(), search: true, seam: 0.25 }
    }
}

impl Mix {
    pub(super) fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let Some(session) = &mut workspace.session else { return };
        let document = session.document();
        let Some((index, clip)) = session.clip().map(|(index, _)| (index, &document.clips[index]))
        else {
            return drop(ui.weak("Choose a clip to mix or to loop."));
        };
        section(ui, "Strips");
        let top = clip.strips.iter().map(|it| it.layer).max().unwrap_or(0);
        ui.horizontal(|ui| {
            let width = (ui.available_width() - 8.0) / 2.0;
            for (name, layer) in [("Add after", 0), ("Add on top", (top + 1).min(Strip::TOP_LAYER))]
            {
                let sources = || {
                    (0..document.clips.len())
                        .filter(|&it| {
                            document.clips[it].strips.is_empty()
                                && document.clips[it].key_count() > 0
                        })
                        .map(Some)
                        .collect()
                };
                let label = |it: Option<usize>| {
                    it.map_or(format!("{name}…"), |clip| document.clip_label(clip))
                };
                if let Some(source) = chooser(ui, name, width, None, sources, label).flatten() {
                    session.add_strip(source, layer, None);
                }
            }
        });
        if clip.strips.is_empty() {
            ui.weak(
                "Or drag a clip from the list onto the timeline. Either makes a new clip, the mix.",
            );
        }
        let row = |it: &Strip| {
            (
                Bar::Strip(it.id),
                format!("{} {}, layer {}", it.id, document.clip_label(it.source), it.layer),
                it.muted,
            )
        };
        inputs::bars(ui, session, clip.strips.iter().map(row));
        if let Some(own) = clip.strips.iter().find(|it| session.bar == Some(Bar::Strip(it.id))) {
            return strip(ui, session, &document, index, own);
        }
        if !clip.strips.is_empty() {
            Command::BakeLayers.button(ui, workspace);
        }
        workspace.session.iter_mut().for_each(|session| self.make_loop(ui, session));
        section(ui, "Root motion");
        ui.horizontal_wrapped(|ui| {
            [Command::ExtractRootMotion, Command::RemoveRootMotion]
                .map(|it| it.button(ui, workspace))
        });
    }

    fn make_loop(&mut self, ui: &mut Ui, session: &mut Session) {
        section(ui, "Loop");
        let search = flag(
            ui,
            ("Find the best cycle", "First trim the clip to the part whose ends are most alike"),
            self.search,
        );
        let help = "The frames on each side of the seam in which speeds are made to meet";
        let seam = numbers(
            ui,
            ("Seam", help),
            [self.seam],
            Unit::frames(session.playback.rate()),
            [0.0, 10.0],
        );
        (self.search, [self.seam]) = (search.unwrap_or(self.search), seam.unwrap_or([self.seam]));
        let (changed, search, blend) =
            (search.is_some() || seam.is_some(), self.search, Some(self.seam));
        self.looping.show(ui, session, "Loop", changed, |_| {
            move |base: &Base, _: &_| {
                let clip = base.clip.ok_or("choose one clip")?;
                let (edits, mut copy) = (
                    vec![Edit::MakeLoop { clip: clip.into(), search, blend }],
                    Document::clone(&base.document),
                );
                copy.apply(&edits, &mut Default::default()).map_err(|refusal| refusal.cause)?;
                Ok((edits, copy.clips[clip].duration()))
            }
        });
        if let Some(seconds) = self.looping.report.filter(|_| self.looping.base().is_some()) {
            ui.weak(format!("The loop lasts {seconds:.2} s."));
        }
    }
}

fn timing(ui: &mut Ui, frames: Unit, source: f32, own: &Strip) -> StripSettings {
    let one = |[it]: [f32; 1]| it;
    let lengths = [1.0 / frames.0, 1e5];
    let start = numbers(ui, ("Start", "Its first frame"), [own.start], frames, TIMES).map(one);
    let length = numbers(ui, ("Length", "In frames"), [own.length], frames, lengths).map(one);
    let laps = own.length * own.speed / own.span();
    let laps = numbers(
        ui,
        ("Repeats", "How many times it plays its range"),
        [laps],
        Unit(1.0, "", 0.02, 2),
        [0.01, 1e4],
    );
    let range = numbers(
        ui,
        ("Range", "The first and the last frame of its clip that it plays"),
        own.range,
        frames,
        [0.0, source.max(own.range[1])],
    );
    StripSettings {
        start,
        length: length.or(laps.map(|[laps]| laps * own.span() / own.speed)),
        range: range.filter(|[from, to]| to - from > 0.5 / frames.0),
        speed: numbers(
            ui,
            ("Strip speed", ""),
            [own.speed],
            Unit(1.0, "×", 0.01, 2),
            Strip::SPEEDS,
        )
        .map(one),
        fade: numbers(
            ui,
            ("Fade", "The frames over which it comes in and goes out, where it overlaps no other"),
            own.fade,
            frames,
            TIMES,
        ),
        ..StripSettings::default()
    }
}

fn strip(ui: &mut Ui, session: &mut Session, document: &Document, clip: usize, own: &Strip) {
    let (mut sync, mut muted) = (None, None);
    ui.horizontal_wrapped(|ui| {
        sync = flag(
            ui,
            ("In step", "Match its feet to those of the strips that it overlaps in its layer"),
            own.sync,
        );
        muted = flag(ui, ("Mute", "Keep it, but let it do nothing"), own.muted);
        if ui.button("Delete").clicked() {
            session.delete_bar(Bar::Strip(own.id));
        }
        if ui.button("Done").clicked() {
            session.bar = None;
        }
    });
    let mut new = timing(
        ui,
        Unit::frames(session.playback.rate()),
        document.clips[own.source].duration() as f32,
        own,
    );
    (new.sync, new.muted) = (sync, muted);
    field(ui, session, Property::Influence(own.id));
    let names =
        ("Blend", "An additive strip adds how it differs from its first pose to the layers below");
    new.blend = choice(
        ui,
        names,
        own.blend,
        || vec![Blend::Override, Blend::Additive],
        |it| format!("{it:?}"),
    );
    let label =
        |it: RootMotion| ["Travels on", "As recorded", "On the spot"][it as usize].to_owned();
    let options = || vec![RootMotion::Continue, RootMotion::Keep, RootMotion::Remove];
    new.root_motion = choice(
        ui,
        ("Root motion", "Where it takes the character"),
        own.root_motion,
        options,
        label,
    );
    let names = (
        "Mask",
        "It moves only these nodes and what is below them. Choose one again to take it out",
    );
    let label = |it: Option<usize>| match (it, &own.mask[..]) {
        (Some(node), mask) => format!(
            "{}{}",
            document.node_label(node),
            if mask.contains(&node) { " (in)" } else { "" }
        ),
        (None, []) => "Everything".into(),
        (None, mask) => Vec::from_iter(mask.iter().map(|&it| document.node_label(it))).join(", "),
    };
    let options = || document.scene_nodes(session.scene).take(2000).map(Some).collect();
    let mask = choice(ui, names, None, options, label).flatten().map(|node| {
        let others = own.mask.iter().copied().filter(|&it| it != node);
        Vec::from_iter(others.chain((!own.mask.contains(&node)).then_some(node)))
    });
    let mask = explained(ui, "", "", |ui| {
        let selection = ui
            .add_enabled(session.focus.selected.is_some(), egui::Button::new("The Selection"))
            .clicked();
        let all = ui.add_enabled(!own.mask.is_empty(), egui::Button::new("All")).clicked();
        mask.or(selection.then(|| session.focus.selection().collect())).or(all.then(Vec::new))
    });
    new.mask = mask.map(|mask| mask.into_iter().map(Into::into).collect());
    if new != StripSettings::default() {
        session.preview(Action::new(
            "Change Strip",
            [Edit::SetStrip { clip: clip.into(), id: own.id, settings: new }],
        ));
    }
}
