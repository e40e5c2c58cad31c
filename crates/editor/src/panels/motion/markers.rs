//! The page that triangulates markers, shows their gaps and repairs them.

use std::path::PathBuf;

use egui::{Color32, RichText, Ui};
use inbetween_core::Document;
use inbetween_motion::{Markers, Progress, Repair, Repairs, Triangulated};

use super::{
    marker_chart::{Legend, MarkerChart, key},
    trial::{Base, Trial},
};
use crate::{
    chrome::Wanted,
    job::Job,
    loading::file_name,
    session::Session,
    theme,
    widgets::{capitalised, explained, grouped, section, slider},
    workspace::Workspace,
};

/// A frame's value is its place here, so that the later shows where a column has several.
const STATES: [(&str, Color32); 6] = [
    ("seen", theme::RAISED),
    ("from neighbours", theme::ANIMATED),
    ("by spline", theme::ACCENT),
    ("swap", Color32::from_rgb(190, 160, 240)),
    ("spike", theme::KEYED),
    ("missing", theme::AXES[0]),
];
const MISSING: f32 = 5.0;
const GAPS: Legend = Legend {
    name: "Gaps of each marker",
    color: |state| STATES[state as usize].1,
    describe: |state| STATES[state as usize].0.into(),
};

pub(super) struct MarkersPage {
    /// The calibration and the tracks.
    files: [Option<PathBuf>; 2],
    tolerance: f32,
    /// With what was assumed of the files.
    triangulation: Trial<(Triangulated, Vec<String>)>,
    repair: Repair,
    repairing: Trial<(Repairs, MarkerChart)>,
    /// The gaps as they are, the revision and clip that they are of, and the job that finds them.
    gaps: Option<MarkerChart>,
    charted: Option<(u64, usize)>,
    charting: Option<Job<Option<MarkerChart>>>,
}

impl Default for MarkersPage {
    fn default() -> Self {
        Self {
            files: [None, None],
            tolerance: 3.0,
            triangulation: Trial::default(),
            repair: Repair::default(),
            repairing: Trial::default(),
            gaps: None,
            charted: None,
            charting: None,
        }
    }
}

/// The clip on the timeline, if it has markers.
pub(super) fn marked_clip(session: &Session) -> Option<usize> {
    let clip = session.clip()?.0;
    (!Markers::nodes_of(session.stage.document(), clip).is_empty()).then_some(clip)
}

/// A button that asks for a file and shows the one that it got. Returns whether that has changed.
pub(super) fn file_row(
    ui: &mut Ui,
    workspace: &mut Workspace,
    (name, help): (&str, &str),
    wanted: Wanted,
    file: &mut Option<PathBuf>,
) -> bool {
    explained(ui, name, help, |ui| {
        let text = file.as_deref().map_or("Choose…".into(), file_name);
        let button = ui.add(egui::Button::new(text).truncate());
        button.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, name));
        if button.clicked() {
            workspace.choose(wanted);
        }
    });
    workspace.picked.take_if(|it| it.0 == wanted).map(|it| *file = Some(it.1)).is_some()
}

fn chart(
    document: &Document,
    clip: usize,
    repairs: Option<&Repairs>,
) -> Result<MarkerChart, String> {
    let markers = Markers::of(document, clip)?;
    let state = |point: &Option<_>| if point.is_some() { 0.0 } else { MISSING };
    let mut states: Vec<Vec<f32>> =
        markers.tracks.iter().map(|it| it.iter().map(state).collect()).collect();
    if let Some(Repairs { from_neighbours, by_spline, swaps, spikes, left_open, .. }) = repairs {
        for (state, stretches) in
            (1u8..).zip([from_neighbours, by_spline, swaps, spikes, left_open])
        {
            for stretch in stretches {
                for marker in [Some(stretch.marker), stretch.partner].into_iter().flatten() {
                    states[marker][stretch.frames.clone()].fill(state.into());
                }
            }
        }
    }
    let frames = markers.frames();
    let rows = markers.labels.into_iter().zip(markers.nodes).collect();
    Ok(MarkerChart::new(GAPS, rows, frames, |row, frame| states[row][frame]))
}

impl MarkersPage {
    pub(super) fn is_busy(&self) -> bool {
        let is_charting = self.charting.as_ref().is_some_and(Job::is_running);
        self.triangulation.is_busy() || self.repairing.is_busy() || is_charting
    }

    pub(super) fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let clip = workspace.session.as_ref().and_then(marked_clip);
        let heading =
            RichText::new("Triangulate from cameras").font(theme::bold(12.0)).color(theme::BRIGHT);
        let header = egui::CollapsingHeader::new(heading)
            .default_open(clip.is_none() || self.files[0].is_some());
        header.show_unindented(ui, |ui| self.triangulate(ui, workspace));
        section(ui, "Repair");
        match (&mut workspace.session, clip) {
            (Some(session), Some(clip)) => self.repair(ui, session, clip),
            _ => drop(
                ui.weak("This clip has no markers. Open a C3D or TRC file, or triangulate some."),
            ),
        }
    }

    fn triangulate(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let rows = [
            (
                (
                    "Cameras",
                    "JSON with each camera's name, camera_matrix, dist_coeffs, rvec and tvec",
                ),
                Wanted::Cameras,
            ),
            (("Tracks", "A table with the columns frame, camera, label, x and y"), Wanted::Tracks),
        ];
        let mut changed = false;
        for ((text, wanted), file) in rows.into_iter().zip(&mut self.files) {
            changed |= file_row(ui, workspace, text, wanted, file);
        }
        changed |= slider(ui, "Tolerance", &mut self.tolerance, 0.5..=20.0, " px")
            .on_hover_text("A view that is further than this from the point that the others agree on is rejected")
            .changed();
        self.tolerance = self.tolerance.max(0.01);
        let (Some(session), [Some(cameras), Some(tracks)]) = (&mut workspace.session, &self.files)
        else {
            return;
        };
        let tolerance = self.tolerance.into();
        self.triangulation.show(ui, session, "Triangulate", changed, |_| {
            let (cameras, tracks) = (cameras.clone(), tracks.clone());
            move |base: &Base, progress: &Progress| {
                let footage =
                    inbetween_formats::read_footage(&cameras, &tracks, &Default::default());
                let footage = footage.map_err(|error| error.to_string())?;
                let found = inbetween_motion::triangulate(&footage, tolerance, progress)?;
                let name = tracks.file_stem().unwrap_or_default().to_string_lossy();
                Ok((found.markers.added(&base.document, &name), (found, footage.assumed)))
            }
        });
        let Some((found, assumed)) = &self.triangulation.report else { return };
        ui.label(found.to_string());
        for notice in assumed {
            ui.colored_label(theme::WARNING, format!("The calibration: {notice}"));
        }
        for camera in &found.cameras {
            let text = format!("{:.2} px RMS, {} rejected", camera.rms(), grouped(camera.rejected));
            explained(ui, &camera.name, "", |ui| ui.label(text));
        }
    }

    fn repair(&mut self, ui: &mut Ui, session: &mut Session, clip: usize) {
        let (before, mut spike) = (self.repair, 1e3 * self.repair.spike);
        let Repair { swaps, longest_gap, cutoff, .. } = &mut self.repair;
        ui.checkbox(swaps, "Mend swapped labels");
        slider(ui, "Longest gap", longest_gap, 0.0..=2.0, " s")
            .on_hover_text("The longest gap to fill by a spline. Rigid neighbours fill longer ones. Zero fills none");
        slider(ui, "Cutoff", cutoff, 0.0..=120.0, " Hz")
            .on_hover_text("Filters out what is faster, without lag. Zero filters nothing");
        let help = "A brief leap of more than this is removed. Zero keeps them all";
        if slider(ui, "Spikes over", &mut spike, 0.0..=150.0, " mm").on_hover_text(help).changed() {
            self.repair.spike = spike / 1e3;
        }
        let repair = self.repair;
        self.repairing.show(ui, session, "Repair", repair != before, |_| {
            move |base: &Base, progress: &Progress| {
                let clip = base.clip.unwrap_or(clip);
                let (edits, repairs) = repair.edits(&base.document, clip, progress)?;
                let chart = chart(&base.document, clip, Some(&repairs))?;
                Ok((edits, (repairs, chart)))
            }
        });
        if let Some((repairs, _)) = &self.repairing.report {
            let kinds = repairs
                .kinds()
                .map(|(kind, stretches)| format!("{kind}: {}", grouped(stretches.len())));
            ui.label(capitalised(&kinds.join(", ")));
        }

        section(ui, "Gaps");
        let is_trying = self.repairing.base().is_some();
        if let Some((_, chart)) = self.repairing.report.as_mut().filter(|_| is_trying) {
            key(ui, GAPS, (1..STATES.len()).map(|state| state as f32));
            return chart.show(ui, session);
        }
        if let Some(finished) = Job::finish(&mut self.charting) {
            self.gaps = finished.ok().flatten();
        }
        if self.charting.is_none() && self.charted != Some((session.revision, clip)) {
            let document = session.document();
            self.charting = Some(Job::spawn(ui.ctx(), move || chart(&document, clip, None).ok()));
            self.charted = Some((session.revision, clip));
        }
        if let Some(chart) = &mut self.gaps {
            key(ui, GAPS, [0.0, MISSING]);
            chart.show(ui, session);
        }
    }
}
