//! The real window: winit's events in, egui's shapes out. It sleeps until there is work.

use std::{sync::Arc, time::Instant};

use egui::{ViewportId, mutex::RwLock};
use inbetween_gpu::{Gpu, GpuError};
use winit::{
    application::ApplicationHandler,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, ControlFlow, EventLoop},
    window::{Icon, Window, WindowId},
};

use crate::{Editor, Host, Start, backlog::Backlog, editor::Begun};

#[derive(Debug, thiserror::Error)]
pub enum WindowError {
    #[error(
        "the editor needs a display, and found none. Without one, `inbetween render` still makes pictures"
    )]
    NoDisplay,
    #[error("the window could not be opened: {0}")]
    Window(String),
    #[error(transparent)]
    Gpu(#[from] GpuError),
}

fn unopened(cause: impl std::fmt::Display) -> WindowError {
    WindowError::Window(cause.to_string())
}

/// Opens the window, and returns when it is closed.
pub fn run(start: Start) -> Result<(), WindowError> {
    let begun = start.begin();
    let event_loop =
        EventLoop::<Instant>::with_user_event().build().map_err(|_| WindowError::NoDisplay)?;
    let (context, proxy) = (egui::Context::default(), event_loop.create_proxy());
    context.set_request_repaint_callback(move |request| {
        if let Some(when) = Instant::now().checked_add(request.delay) {
            // This fails only once the loop has ended.
            let _ = proxy.send_event(when);
        }
    });
    let mut shell = Shell { context, begun: Some(begun), open: None, wake: None, outcome: Ok(()) };
    event_loop.run_app(&mut shell).map_err(unopened)?;
    shell.outcome
}

struct Shell {
    context: egui::Context,
    begun: Option<Begun>,
    open: Option<Open>,
    /// When the next frame is due.
    wake: Option<Instant>,
    outcome: Result<(), WindowError>,
}

struct Open {
    editor: Editor,
    host: Host,
    input: egui_winit::State,
    backlog: Backlog,
    info: egui::ViewportInfo,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    configured: bool,
    window: Arc<Window>,
}

impl Shell {
    fn fail(&mut self, event_loop: &ActiveEventLoop, error: WindowError) {
        self.outcome = Err(error);
        event_loop.exit();
    }
}

impl ApplicationHandler<Instant> for Shell {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        match self.begun.take().map(|begun| Open::new(event_loop, &self.context, begun)) {
            Some(Ok(open)) => self.open = Some(open),
            Some(Err(error)) => self.fail(event_loop, error),
            None => {}
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, when: Instant) {
        self.wake = Some(self.wake.map_or(when, |due| due.min(when)));
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = &mut self.open else { return };
        match event {
            WindowEvent::CloseRequested => open.editor.ask_to_close(),
            WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::RedrawRequested => match open.frame() {
                Ok(()) if open.info.close_requested() => event_loop.exit(),
                Ok(()) => {}
                Err(error) => self.fail(event_loop, error),
            },
            event => {
                if open.input.on_window_event(&open.window, &event).repaint {
                    open.window.request_redraw();
                }
            }
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if let (Some(open), Some(_)) = (&self.open, self.wake.take_if(|due| *due <= Instant::now()))
        {
            open.window.request_redraw();
        }
        event_loop.set_control_flow(self.wake.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface and the clipboard must go before the connection to the display does.
        self.open = None;
    }
}

impl Open {
    fn new(
        event_loop: &ActiveEventLoop,
        context: &egui::Context,
        begun: Begun,
    ) -> Result<Self, WindowError> {
        let icon = inbetween_assets::icon(64);
        let screen = event_loop
            .primary_monitor()
            .map(|screen| screen.size().to_logical::<f64>(screen.scale_factor()));
        let [width, height] = screen
            .map_or([1440.0, 900.0], |screen| [screen.width.min(1440.0), screen.height.min(900.0)]);
        let attributes = Window::default_attributes()
            .with_title("inbetween")
            .with_theme(Some(winit::window::Theme::Dark))
            .with_window_icon(
                Icon::from_rgba(icon.pixels.into_flattened(), icon.width, icon.height).ok(),
            )
            .with_inner_size(winit::dpi::LogicalSize::new(width, height))
            .with_min_inner_size(winit::dpi::LogicalSize::new(width.min(640.0), height.min(400.0)));
        let window = Arc::new(event_loop.create_window(attributes).map_err(unopened)?);
        let instance = Gpu::instance(wgpu::InstanceDescriptor::new_with_display_handle(Box::new(
            event_loop.owned_display_handle(),
        )));
        let surface = instance.create_surface(window.clone()).map_err(|_| GpuError::NoAdapter)?;
        let gpu = Gpu::new(instance, Some(&surface))?;
        let mut configuration =
            surface.get_default_config(&gpu.adapter, 1, 1).ok_or(GpuError::NoAdapter)?;
        configuration.format = egui_wgpu::preferred_framebuffer_format(
            &surface.get_capabilities(&gpu.adapter).formats,
        )
        .map_err(unopened)?;
        configuration.present_mode = wgpu::PresentMode::AutoVsync;
        // Dithering every pixel of the panels is a large share of a software adapter's frame.
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        let painter = Arc::new(RwLock::new(egui_wgpu::Renderer::new(
            &gpu.device,
            configuration.format,
            options,
        )));
        let (scale, longest) = (window.scale_factor() as f32, gpu.longest_texture_side() as usize);
        let input = egui_winit::State::new(
            context.clone(),
            ViewportId::ROOT,
            &window,
            Some(scale),
            None,
            Some(longest),
        );
        let settings = dirs::config_dir().map(|folder| folder.join("inbetween"));
        let host = Host { context: context.clone(), gpu, painter, settings, system_dialogs: true };
        let editor = Editor::resume(host.clone(), begun)?;
        Ok(Self {
            editor,
            host,
            input,
            backlog: Backlog::default(),
            info: Default::default(),
            surface,
            configuration,
            configured: false,
            window,
        })
    }

    fn frame(&mut self) -> Result<(), WindowError> {
        // A minimised window has no size, but must still hear that it is to close.
        let size = self.window.inner_size();
        let Host { context, gpu, painter, .. } = self.host.clone();
        let size = [size.width, size.height].map(|side| side.clamp(1, gpu.longest_texture_side()));
        if !self.configured || size != [self.configuration.width, self.configuration.height] {
            [self.configuration.width, self.configuration.height] = size;
            gpu.configure(&self.surface, &self.configuration);
            self.configured = true;
        }
        let mut input = self.input.take_egui_input(&self.window);
        if self.backlog.pace(&mut input.events) {
            context.request_repaint();
        }
        egui_winit::update_viewport_info(
            input.viewports.entry(ViewportId::ROOT).or_default(),
            &context,
            &self.window,
            false,
        );
        let mut output = context.run_ui(input, |ui| self.editor.ui(ui));
        self.input.set_clipboard_shortcuts(self.editor.is_typing());
        self.input.handle_platform_output(&self.window, output.platform_output);
        let commands = output.viewport_output.into_values().flat_map(|viewport| viewport.commands);
        egui_winit::process_viewport_commands(
            &context,
            &mut self.info,
            commands,
            &self.window,
            &mut Vec::new(),
        );

        let mut painter = painter.write();
        for (id, deltas) in output.textures_delta.set.drain() {
            deltas
                .iter()
                .for_each(|delta| painter.update_texture(&gpu.device, &gpu.queue, id, delta));
        }
        let freed: Vec<_> = output.textures_delta.free.drain().collect();
        if let Some(frame) = self.acquire()? {
            let shapes = context.tessellate(output.shapes, output.pixels_per_point);
            let screen = egui_wgpu::ScreenDescriptor {
                size_in_pixels: size,
                pixels_per_point: output.pixels_per_point,
            };
            gpu.submit(|encoder| {
                painter.update_buffers(&gpu.device, &gpu.queue, encoder, &shapes, &screen);
                let view = frame.texture.create_view(&Default::default());
                let target = wgpu::RenderPassColorAttachment {
                    view: &view,
                    depth_slice: None,
                    resolve_target: None,
                    ops: Default::default(),
                };
                let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                    color_attachments: &[Some(target)],
                    ..Default::default()
                });
                painter.render(&mut pass.forget_lifetime(), &shapes, &screen);
            });
            self.window.pre_present_notify();
            gpu.queue.present(frame);
        }
        freed.iter().for_each(|id| painter.free_texture(id));
        Ok(())
    }

    /// `None` if this frame cannot be shown.
    fn acquire(&mut self) -> Result<Option<wgpu::SurfaceTexture>, WindowError> {
        use wgpu::CurrentSurfaceTexture::*;
        match self.surface.get_current_texture() {
            Success(frame) | Suboptimal(frame) => return Ok(Some(frame)),
            Occluded => return Ok(None),
            Timeout | Outdated => {}
            Lost => {
                self.surface =
                    self.host.gpu.instance.create_surface(self.window.clone()).map_err(unopened)?
            }
            Validation => self.host.gpu.check()?,
        }
        self.configured = false;
        self.host.context.request_repaint_after_secs(0.05);
        Ok(None)
    }
}
