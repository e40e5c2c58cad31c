//! Draws the interface's triangles, with the textures that egui's renderer keeps.
//!
//! That renderer's shader can also filter by hand. A software adapter runs both ways for every
//! pixel, which costs more than all the rest of a frame. Here large fills need no texture at all.

use std::ops::Range;

use egui::{
    ClippedPrimitive, Rect,
    epaint::{Primitive, Vertex, WHITE_UV},
};
use inbetween_gpu::{Gpu, GpuError, GrowingBuffer, entries};

/// In square points. A smaller fill is not worth a draw of its own.
const LARGE: f32 = 1500.0;

pub(crate) struct Shapes {
    /// For anything, and for what is opaque and has no texture.
    pipelines: [wgpu::RenderPipeline; 2],
    vertices: GrowingBuffer,
    indices: GrowingBuffer,
}

fn is_solid([a, b, c]: [Vertex; 3]) -> bool {
    let area = 0.5 * (b.pos - a.pos).rot90().dot(c.pos - a.pos).abs();
    area > LARGE && [a, b, c].iter().all(|it| it.uv == WHITE_UV && it.color.is_opaque())
}

impl Shapes {
    pub(crate) fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        // It must equal the layout of egui's bind groups, whose last entry goes unused.
        let flags = wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: wgpu::BufferSize::new(16),
        };
        let group =
            gpu.layout(wgpu::ShaderStages::FRAGMENT, &[entries::TEXTURE, entries::SAMPLER, flags]);
        let (layout, module) =
            (gpu.pipeline_layout(&[&group]), &gpu.module(inbetween_shaders::SHAPES));
        let corner = wgpu::VertexBufferLayout {
            array_stride: size_of::<Vertex>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Unorm8x4],
        };
        let pipeline = |(entry, blend)| {
            gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(entry),
                layout: Some(&layout),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some("corner"),
                    compilation_options: Default::default(),
                    buffers: &[Some(corner.clone())],
                },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(entry),
                    compilation_options: wgpu::PipelineCompilationOptions {
                        constants: &[("DECODES", format.is_srgb().into())],
                        ..Default::default()
                    },
                    targets: &[Some(wgpu::ColorTargetState { blend, ..format.into() })],
                }),
                primitive: Default::default(),
                depth_stencil: None,
                multisample: Default::default(),
                multiview_mask: None,
                cache: None,
            })
        };
        let over = wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING;
        Self {
            pipelines: [("textured", Some(over)), ("solid", None)].map(pipeline),
            vertices: Default::default(),
            indices: Default::default(),
        }
    }

    /// Clears the target, and draws on it.
    pub(crate) fn draw(
        &mut self,
        gpu: &Gpu,
        textures: &egui_wgpu::Renderer,
        shapes: &[ClippedPrimitive],
        pixels_per_point: f32,
        target: &wgpu::Texture,
    ) -> Result<(), GpuError> {
        let size = egui::vec2(target.width() as f32, target.height() as f32);
        let (mut vertices, mut indices) = (Vec::new(), Vec::new());
        let mut draws = Vec::<(Rect, _, bool, Range<u32>)>::new();
        for ClippedPrimitive { clip_rect, primitive } in shapes {
            let Primitive::Mesh(mesh) = primitive else { continue };
            let [min, max] = [clip_rect.min, clip_rect.max]
                .map(|it| (it * pixels_per_point).round().clamp(egui::Pos2::ZERO, size.to_pos2()));
            let clip = Rect { min, max };
            let Some(texture) = textures.texture(&mesh.texture_id).filter(|_| clip.is_positive())
            else {
                continue;
            };
            let (first, is_font) = (vertices.len() as u32, mesh.texture_id == Default::default());
            vertices.extend(mesh.vertices.iter().map(|it| {
                let share = it.pos.to_vec2() * pixels_per_point / size;
                Vertex { pos: egui::pos2(2.0 * share.x - 1.0, 1.0 - 2.0 * share.y), ..*it }
            }));
            let own = draws.len();
            for &[a, b, c] in mesh.indices.as_chunks().0 {
                let corner = |index: u32| mesh.vertices[index as usize];
                let solid = is_font && is_solid([corner(a), corner(b), corner(c)]);
                let start = indices.len() as u32;
                match draws[own..].last_mut() {
                    Some((.., kind, range)) if *kind == solid => range.end += 3,
                    _ => draws.push((clip, &texture.bind_group, solid, start..start + 3)),
                }
                indices.extend([first + a, first + b, first + c]);
            }
        }
        let vertices = self.vertices.fill(gpu, "the interface", &vertices)?;
        let indices = self.indices.fill(gpu, "the interface", &indices)?;
        gpu.submit(|encoder| {
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                    view: &target.create_view(&Default::default()),
                    depth_slice: None,
                    resolve_target: None,
                    ops: Default::default(),
                })],
                ..Default::default()
            });
            pass.set_vertex_buffer(0, vertices.slice(..));
            pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
            for (clip, texture, solid, range) in draws {
                let [x, y, width, height] =
                    [clip.min.x, clip.min.y, clip.width(), clip.height()].map(|it| it as u32);
                pass.set_scissor_rect(x, y, width, height);
                pass.set_pipeline(&self.pipelines[usize::from(solid)]);
                pass.set_bind_group(0, texture, &[]);
                pass.draw_indexed(range, 0, 0..1);
            }
        });
        Ok(())
    }
}

#[test]
fn it_draws_what_egui_s_own_renderer_does() {
    use wgpu::TextureFormat::{Rgba8Unorm, Rgba8UnormSrgb};
    let gpu = Gpu::headless().unwrap();
    for (format, scale) in [(Rgba8Unorm, 1.0), (Rgba8UnormSrgb, 1.5)] {
        let context = egui::Context::default();
        context.set_pixels_per_point(scale);
        let mut output = context.run_ui(Default::default(), |ui| {
            ui.painter().rect_filled(ui.max_rect(), 0.0, crate::theme::PANEL);
            ui.heading("Some words");
            let clipped = ui.painter_at(Rect::from_x_y_ranges(20.3..=90.0, 10.0..=400.0));
            clipped.circle_filled(
                egui::pos2(60.0, 60.0),
                55.0,
                crate::theme::ACCENT.gamma_multiply(0.4),
            );
            let _ = ui.button("A button");
        });
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        let mut reference = egui_wgpu::Renderer::new(&gpu.device, format, options);
        for (id, deltas) in output.textures_delta.set.drain() {
            deltas.iter().for_each(|it| reference.update_texture(&gpu.device, &gpu.queue, id, it));
        }
        let shapes = context.tessellate(output.shapes, scale);
        let [ours, theirs] = [(); 2].map(|()| {
            gpu.device.create_texture(&wgpu::TextureDescriptor {
                label: None,
                size: wgpu::Extent3d { width: 256, height: 128, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
                view_formats: &[],
            })
        });
        Shapes::new(&gpu, format).draw(&gpu, &reference, &shapes, scale, &ours).unwrap();
        let screen =
            egui_wgpu::ScreenDescriptor { size_in_pixels: [256, 128], pixels_per_point: scale };
        gpu.submit(|encoder| {
            reference.update_buffers(&gpu.device, &gpu.queue, encoder, &shapes, &screen);
            let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                    view: &theirs.create_view(&Default::default()),
                    depth_slice: None,
                    resolve_target: None,
                    ops: Default::default(),
                })],
                ..Default::default()
            });
            reference.render(&mut pass.forget_lifetime(), &shapes, &screen);
        });
        let [ours, theirs] = [ours, theirs].map(|it| gpu.read_pixels::<[u8; 4]>(&it).unwrap());
        let pairs = ours.as_flattened().iter().zip(theirs.as_flattened());
        assert!(pairs.map(|(a, b)| a.abs_diff(*b)).max() <= Some(2), "{format:?}");
        assert!(ours.iter().filter(|it| it[0] > 120).count() > 50);
    }
}
