//! The timeline's panels driven by made-up input, so that a benchmark can time their frames.

use std::sync::Arc;

use egui::{Event, Pos2, Rect, mutex::RwLock, pos2};
use inbetween_core::edit::Edit;
use inbetween_gpu::Gpu;

use crate::{Editor, Host, Start, commands::Command, panels::Mode};

/// The clip that a drag is compared in has this many frames.
const SHORT: i64 = 100;

pub struct Rehearsal {
    editor: Editor,
    context: egui::Context,
}

impl Rehearsal {
    /// The first two show every channel, at another zoom on each frame, from the whole clip down to
    /// a second. The others drag one key in the curve editor: edit, pose and layout.
    pub const ACTS: [&str; 4] = ["dope_sheet", "curve_editor", "drag_key", "drag_key_in_100"];

    pub fn new(start: Start) -> Result<Self, String> {
        let (gpu, context) =
            (Gpu::headless().map_err(|error| error.to_string())?, egui::Context::default());
        let painter = Arc::new(RwLock::new(egui_wgpu::Renderer::new(
            &gpu.device,
            wgpu::TextureFormat::Rgba8Unorm,
            Default::default(),
        )));
        let host =
            Host { context: context.clone(), gpu, painter, settings: None, system_dialogs: false };
        let mut editor = Editor::new(host, start).map_err(|error| error.to_string())?;
        while editor.workspace.is_busy() {
            std::thread::sleep(std::time::Duration::from_millis(5));
            editor.workspace.collect();
        }
        let session = editor
            .workspace
            .session
            .as_mut()
            .ok_or(editor.workspace.problem.take().unwrap_or_default())?;
        session.playback.go_to(0);
        Ok(Self { editor, context })
    }

    pub fn key_count(&self) -> usize {
        self.editor
            .workspace
            .session
            .as_ref()
            .and_then(|session| session.clip())
            .map_or(0, |(_, clip)| clip.key_count())
    }

    /// Does what comes before an act's frames. Acts are played in order.
    pub fn prepare(&mut self, act: usize) -> Result<(), String> {
        self.frame(
            act,
            vec![Event::Key {
                key: egui::Key::Escape,
                physical_key: None,
                pressed: true,
                repeat: false,
                modifiers: Default::default(),
            }],
        );
        let session = self.editor.workspace.session.as_mut().ok_or("nothing is open")?;
        let (rate, last) = (session.playback.rate(), session.playback.last_frame());
        if act == 3 && last >= SHORT {
            session.edit(
                "Trim",
                Edit::TrimClip { clip: 0.into(), from: 0.0, to: rate.key_time(SHORT - 1) },
            );
        }
        self.frame(act, vec![Event::PointerMoved(pos2(1000.0, 600.0))]);
        while {
            self.frame(act, Vec::new());
            self.editor.is_busy()
        } {}
        let session = self.editor.workspace.session.as_mut().ok_or("nothing is open")?;
        if act >= 2 {
            let track = session.clip().and_then(|(_, clip)| {
                clip.tracks.iter().max_by_key(|track| (track.key_count(), track.is_quaternion()))
            });
            let (channel, key) = track
                .and_then(|track| {
                    Some((track.channels().next()?, (track.lane(0).len() / 2).min(50)))
                })
                .ok_or("the first clip has no keys")?;
            session.keys = Default::default();
            session.keys.add(channel, std::iter::once(key..key + 1));
            self.editor.panels.timeline.look_at([0.0, rate.time(SHORT - 1)]);
            (self.editor.workspace.keys_panel, self.editor.workspace.wish) =
                (Mode::Curves, Some(Command::MoveKeys));
            (0..3).for_each(|frame| self.play(act, frame));
        }
        Ok(())
    }

    pub fn play(&mut self, act: usize, frame: u32) {
        let share = (f64::from(frame) * 0.618_033_988_75).fract();
        if act >= 2 {
            let turn = egui::Vec2::angled(frame as f32 * 0.2);
            return self.frame(act, vec![Event::PointerMoved(pos2(1000.0, 600.0) + 120.0 * turn)]);
        }
        let whole = self
            .editor
            .workspace
            .session
            .as_ref()
            .map_or(1.0, |session| session.playback.seconds()[1].max(1.0));
        let span = whole.powf(1.0 - share);
        self.editor.panels.timeline.look_at([(whole - span) / 2.0, (whole + span) / 2.0]);
        self.frame(act, Vec::new());
    }

    fn frame(&mut self, act: usize, events: Vec<Event>) {
        let input = egui::RawInput {
            screen_rect: Some(Rect::from_min_max(Pos2::ZERO, pos2(1920.0, 1080.0))),
            events,
            ..Default::default()
        };
        let editor = &mut self.editor;
        let mut output = self.context.run_ui(input, |ui| {
            editor.begin_frame(ui.ctx());
            editor.panels.timeline.show(
                ui,
                &mut editor.workspace,
                if act == 0 { Mode::Sheet } else { Mode::Curves },
            );
            editor.end_frame(ui.ctx());
        });
        output.textures_delta.clear();
        std::hint::black_box(self.context.tessellate(output.shapes, output.pixels_per_point));
    }
}
