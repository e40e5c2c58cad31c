//! The page that fits a skeleton to markers, and plots how well it fits.

use std::path::PathBuf;

use egui::{Color32, RichText, Ui};
use inbetween_motion::{Mapping, MarkerSet, Markers, Place, Progress, Solved};

use super::{
    marker_chart::{Legend, MarkerChart, key},
    markers::{file_row, marked_clip},
    trial::{Base, Trial},
};
use crate::{
    chrome::Wanted,
    theme,
    widgets::{capitalised, chooser, explained, section},
    workspace::Workspace,
};

/// Errors in metres, with the colours that those between them are blended from.
const SCALE: [(f32, Color32); 4] = [
    (0.0, Color32::from_rgb(30, 48, 84)),
    (0.008, theme::CACHED),
    (0.016, theme::KEYED),
    (0.03, theme::AXES[0]),
];
const UNSEEN: f32 = -1.0;
const ERRORS: Legend = Legend {
    name: "Error of each marker",
    color: |error| match SCALE.iter().rposition(|it| it.0 <= error).map(|it| &SCALE[it..]) {
        Some([(low, from), (high, to), ..]) => {
            from.lerp_to_gamma(*to, (error - low) / (high - low))
        }
        Some([(_, last)]) => *last,
        _ => theme::CHROME,
    },
    describe: |error| match (1e4 * error).round() / 10.0 {
        millimetres @ 0.0.. => format!("{millimetres} mm"),
        _ => "unseen".into(),
    },
};

#[derive(Default)]
pub(super) struct SolvePage {
    mapping: Mapping,
    file: Option<PathBuf>,
    /// Why the file could not be read.
    problem: Option<String>,
    /// The labels that were last mapped, the set that they are most like, and their places.
    mapped: Option<(Vec<String>, MarkerSet, Vec<Option<Place>>)>,
    trial: Trial<(Solved, MarkerChart)>,
}

impl SolvePage {
    pub(super) fn is_busy(&self) -> bool {
        self.trial.is_busy()
    }

    pub(super) fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let Some(session) = &workspace.session else { return };
        let Some(clip) = marked_clip(session) else {
            return drop(ui.weak("This clip has no markers. Open a C3D or TRC file, or triangulate some on the Markers page."));
        };
        let document = session.stage.document();
        let labels =
            Markers::nodes_of(document, clip).into_iter().map(|it| document.nodes[it].name.clone());
        let changed = self.map(ui, labels.collect(), workspace);
        let Some(session) = &mut workspace.session else { return };
        self.trial.show(ui, session, "Solve", changed, |_| {
            let mapping = self.mapping.clone();
            move |base: &Base, progress: &Progress| {
                let clip = base.clip.unwrap_or(clip);
                let (edits, solved) =
                    inbetween_motion::solve(&base.document, clip, &mapping, progress)?;
                let rows = solved.markers.iter().map(|it| (it.label.clone(), it.node)).collect();
                let error =
                    |row: usize, frame: usize| solved.markers[row].errors[frame].unwrap_or(UNSEEN);
                let chart = MarkerChart::new(ERRORS, rows, solved.frames, error);
                let chart = chart.with_summary("RMS", |frame| solved.rms_at(frame));
                Ok((edits, (solved, chart)))
            }
        });
        let Some((solved, chart)) = &mut self.trial.report else { return };
        ui.label(RichText::new(solved.to_string()).color(theme::BRIGHT));
        for notice in &solved.notices {
            ui.label(RichText::new(capitalised(notice)).small().color(theme::WARNING));
        }
        section(ui, "Error");
        key(ui, ERRORS, SCALE.map(|it| it.0).into_iter().chain([UNSEEN]));
        chart.show(ui, session);
    }

    /// Returns whether the mapping has changed.
    fn map(&mut self, ui: &mut Ui, labels: Vec<String>, workspace: &mut Workspace) -> bool {
        let before = self.mapping.clone();
        let (labels, likeliest, places) =
            self.mapped.take().filter(|it| it.0 == labels).unwrap_or_else(|| {
                let (set, places) = (MarkerSet::of(&labels), self.mapping.places(&labels));
                (labels, set, places)
            });
        explained(ui, "Marker set", "It says what the labels mean", |ui| {
            let sets = || [None].into_iter().chain(MarkerSet::ALL.map(Some)).collect();
            let name = |set: Option<MarkerSet>| {
                set.map_or(format!("Detected: {}", likeliest.name), |it| capitalised(it.name))
            };
            let chosen = chooser(ui, "Marker set", ui.available_width(), before.set, sets, name);
            self.mapping.set = chosen.unwrap_or(before.set);
        });
        let text =
            ("Mapping file", "Lines of LABEL = PLACE, for labels that the set does not know");
        if file_row(ui, workspace, text, Wanted::MarkerMap, &mut self.file)
            && let Some(file) = &self.file
        {
            match inbetween_formats::read_marker_map(file, Mapping::meaning) {
                Ok(given) => (self.mapping.given, self.problem) = (given, None),
                Err(error) => (self.file, self.problem) = (None, Some(error.to_string())),
            }
        }
        if let Some(problem) = &self.problem {
            ui.colored_label(theme::WARNING, problem);
        }
        let heading =
            format!("{} of {} markers have a place", places.iter().flatten().count(), labels.len());
        let name = |place: Option<Place>| place.map_or("none", Place::name).to_owned();
        egui::CollapsingHeader::new(heading).id_salt("places").show_unindented(ui, |ui| {
            ui.horizontal(|ui| {
                if ui.button("Copy").on_hover_text("As the text of a mapping file").clicked() {
                    let lines = labels
                        .iter()
                        .zip(&places)
                        .map(|(label, &it)| format!("{label} = {}\n", name(it)));
                    ui.ctx().copy_text(lines.collect());
                }
                if ui.add_enabled(!before.given.is_empty(), egui::Button::new("Reset")).clicked() {
                    (self.mapping.given, self.file) = (Vec::new(), None);
                }
            });
            for (row, (label, &place)) in labels.iter().zip(&places).enumerate() {
                let all = || [None].into_iter().chain(Place::all().map(Some)).collect();
                let choose =
                    |ui: &mut Ui| chooser(ui, label, ui.available_width(), place, all, name);
                let chosen = ui.push_id(row, |ui| explained(ui, label, "", choose)).inner;
                self.mapping.given.extend(chosen.map(|place| (label.clone(), place)));
            }
        });
        let changed = self.mapping != before;
        self.mapped = (!changed).then_some((labels, likeliest, places));
        changed
    }
}
