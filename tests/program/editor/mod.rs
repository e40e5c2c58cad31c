//! The real editor, given pointer and key events, and read through its accessibility tree and its
//! pixels.

mod analysis;
mod capture_files;
mod deform;
mod energy;
mod files;
mod filming;
mod graph;
mod guidance;
mod keying;
mod layers;
mod light;
mod markers;
mod matter;
mod monkey;
mod painting;
mod panels;
mod retarget;
mod saving;
mod shapes;
mod simulation;
mod skeletons;
mod timeline;
mod viewport;
mod weights;

use std::{path::PathBuf, sync::Arc};

use egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect, Role, vec2};
use egui_kittest::{
    Harness,
    kittest::{NodeT, Queryable},
    wgpu::WgpuTestRenderer,
};
use inbetween_editor::{Editor, Host, Start};
use inbetween_gpu::Gpu;

use crate::{Folder, red_pixels, wait_until};

/// Seconds from one frame to the next.
const TICK: f32 = 0.1;

struct Desk {
    harness: Harness<'static, Option<Editor>>,
    gpu: Gpu,
    /// Whether it goes on while the editor is still at work in the background.
    hurries: bool,
    /// The editor watches its file, and would report it if the folder went first.
    _folder: Folder,
}

impl Desk {
    /// With its preferences in `folder`.
    fn start(folder: &Folder, files: Vec<PathBuf>, pixels_per_point: f32) -> Self {
        let gpu = Gpu::headless().unwrap();
        let target_format = egui_wgpu::wgpu::TextureFormat::Rgba8Unorm;
        let painter = Arc::new(egui::mutex::RwLock::new(egui_wgpu::Renderer::new(
            &gpu.device,
            target_format,
            Default::default(),
        )));
        let Gpu { instance, adapter, device, queue, .. } = gpu.clone();
        let state = egui_wgpu::RenderState {
            adapter,
            available_adapters: Vec::new(),
            instance,
            device,
            queue,
            target_format,
            renderer: painter.clone(),
        };
        let builder = Harness::builder()
            .with_size(vec2(1100.0, 700.0))
            .with_pixels_per_point(pixels_per_point)
            .with_step_dt(TICK);
        let builder =
            builder.with_render_cursor(false).renderer(WgpuTestRenderer::from_render_state(state));
        let mut harness = builder.build_ui_state(
            |ui, editor: &mut Option<Editor>| editor.iter_mut().for_each(|editor| editor.ui(ui)),
            None,
        );
        let host = Host {
            context: harness.ctx.clone(),
            gpu: gpu.clone(),
            painter,
            settings: Some(folder.path("settings")),
            system_dialogs: false,
        };
        *harness.state_mut() =
            Some(Editor::new(host, Start { files, ..Start::default() }).unwrap());
        let mut desk = Self { harness, gpu, hurries: false, _folder: folder.clone() };
        desk.settle();
        desk
    }

    /// Paused on the first frame of `twist.glb`.
    fn twist(folder: &Folder) -> Self {
        let mut desk = Self::start(folder, vec![folder.path("twist.glb")], 1.0);
        desk.press(Key::Home);
        desk
    }

    fn settle(&mut self) {
        let is_idle = |desk: &Self| !desk.harness.state().as_ref().unwrap().is_busy();
        if self.hurries {
            self.harness.step();
        } else {
            self.until("the editor is idle", is_idle);
        }
        self.harness.step();
        self.gpu.wait().unwrap();
        assert!(!self.says("cannot be drawn") && !self.says("cannot be lit"));
    }

    #[track_caller]
    fn until(&mut self, what: &str, holds: impl Fn(&Self) -> bool) {
        wait_until(what, || {
            self.harness.step();
            holds(self)
        });
    }

    fn send(&mut self, events: impl IntoIterator<Item = Event>) {
        self.harness.input_mut().events.extend(events);
        self.harness.step();
    }

    fn press(&mut self, key: Key) {
        self.press_with(Modifiers::NONE, key);
    }

    fn press_with(&mut self, modifiers: Modifiers, key: Key) {
        self.send([true, false].map(|pressed| Event::Key {
            key,
            physical_key: None,
            pressed,
            repeat: false,
            modifiers,
        }));
        self.settle();
    }

    fn type_text(&mut self, text: &str) {
        self.send([Event::Text(text.into())]);
        self.harness.step();
    }

    fn drag_with(&mut self, button: PointerButton, from: Pos2, to: Pos2) {
        let button = |pos, pressed| Event::PointerButton {
            pos,
            button,
            pressed,
            modifiers: Modifiers::NONE,
        };
        for event in [
            Event::PointerMoved(from),
            button(from, true),
            Event::PointerMoved(from.lerp(to, 0.5)),
            Event::PointerMoved(to),
            button(to, false),
        ] {
            self.send([event]);
        }
        self.settle();
    }

    fn drag(&mut self, from: Pos2, to: Pos2) {
        self.drag_with(PointerButton::Primary, from, to);
    }

    fn scroll_at(
        &mut self,
        at: Pos2,
        unit: egui::MouseWheelUnit,
        delta: egui::Vec2,
        modifiers: Modifiers,
    ) {
        let (phase, source) = (egui::TouchPhase::Move, egui::MouseWheelSource::Unknown);
        self.send([Event::PointerMoved(at)]);
        self.send([Event::MouseWheel { unit, delta, modifiers, phase, source }]);
    }

    fn click_at(&mut self, at: Pos2) {
        self.drag(at, at);
    }

    #[track_caller]
    fn rect(&self, role: Role, label: &str) -> Rect {
        self.harness.get_by_role_and_label(role, label).rect()
    }

    #[track_caller]
    fn click(&mut self, role: Role, label: &str) {
        self.click_at(self.rect(role, label).center());
    }

    fn has(&self, role: Role, label: &str) -> bool {
        self.harness.query_by_role_and_label(role, label).is_some()
    }

    fn says(&self, words: &str) -> bool {
        self.harness.query_all_by_label_contains(words).next().is_some()
    }

    #[track_caller]
    fn number(&self, role: Role, label: &str) -> f64 {
        self.harness.get_by_role_and_label(role, label).accesskit_node().numeric_value().unwrap()
    }

    fn frame(&self) -> f64 {
        self.number(Role::SpinButton, "Frame")
    }

    fn viewport(&self) -> Rect {
        self.rect(Role::Canvas, "3D view")
    }

    /// The viewport's pixels, at one to a point.
    fn picture(&mut self) -> image::RgbaImage {
        self.send([Event::PointerGone]);
        let (whole, rect) = (self.harness.render().unwrap(), self.viewport());
        image::imageops::crop_imm(
            &whole,
            rect.left() as u32,
            rect.top() as u32,
            rect.width() as u32,
            rect.height() as u32,
        )
        .to_image()
    }

    fn red(&mut self) -> usize {
        red_pixels(&self.picture())
    }
}
