//! Render pipelines, compiled on first use.

use std::collections::HashMap;

use inbetween_core::{AlphaMode, Shading, Topology};
use inbetween_gpu::{Gpu, entries};
use inbetween_scene::{Materials, Vertex};
use wgpu::{
    BlendState, CompareFunction, PrimitiveTopology, TextureFormat, VertexBufferLayout,
    VertexStepMode, vertex_attr_array,
};

use crate::{Bone, Quality, Stroke};

pub(crate) const COLOR_FORMAT: TextureFormat = TextureFormat::Rgba8UnormSrgb;
pub(crate) const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;
pub(crate) const MASK_FORMAT: TextureFormat = TextureFormat::R8Unorm;
pub(crate) const PLACEMENT_BYTES: u64 = 48;

impl Quality {
    pub(crate) fn samples(self) -> u32 {
        if self == Self::Full { 4 } else { 1 }
    }
}

/// How a part's vertices arrive and connect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Shape {
    pub(crate) topology: Topology,
    pub(crate) mirrored: bool,
    pub(crate) double_sided: bool,
    pub(crate) flat: bool,
    pub(crate) tangents: bool,
    /// A stream that is not there repeats one constant.
    pub(crate) colors: bool,
    pub(crate) uv_streams: [bool; inbetween_scene::UV_STREAMS],
}

/// What a material needs of the shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Finish {
    pub(crate) shading: Shading,
    pub(crate) alpha: AlphaMode,
    pub(crate) glass: bool,
    pub(crate) texture_bits: u32,
    pub(crate) stream_bits: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Purpose {
    Shade { quality: Quality, scene_lights: bool },
    Paint { quality: Quality, heat: bool },
    SolidParts(Quality),
    Shadow,
    Silhouette,
}

/// The passes that are not a mesh's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Effect {
    Gradient,
    Surroundings,
    Grid,
    GroundShadow,
    Edges,
    /// Edges with no surface behind them.
    BareEdges,
    Normals,
    Outline,
    Bones,
    Strokes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Key {
    Mesh(Purpose, Shape, Finish),
    Effect(Effect, Quality),
    Resample,
}

pub(crate) struct Layouts {
    /// Group 0 of the passes that are not lit.
    pub(crate) view: wgpu::BindGroupLayout,
    material: wgpu::BindGroupLayout,
    /// Group 0 of the main pass: the view and the lighting. All its pipelines have it, whether or
    /// not they use it, so that changing pipeline never disturbs it.
    pub(crate) lit_view: wgpu::BindGroupLayout,
    pub(crate) picture: wgpu::BindGroupLayout,
}

pub(crate) struct Pipelines {
    gpu: Gpu,
    pub(crate) layouts: Layouts,
    modules: HashMap<&'static str, wgpu::ShaderModule>,
    compiled: HashMap<Key, wgpu::RenderPipeline>,
}

/// What differs between our pipelines.
struct Recipe<'a> {
    shader: inbetween_shaders::Shader,
    entry_points: [&'static str; 2],
    groups: Vec<&'a wgpu::BindGroupLayout>,
    buffers: Vec<VertexBufferLayout<'static>>,
    constants: Vec<(&'static str, f64)>,
    primitive: wgpu::PrimitiveState,
    target: Option<wgpu::ColorTargetState>,
    depth: Option<wgpu::DepthStencilState>,
    samples: u32,
}

impl Pipelines {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        use entries::{COMPARISON, CUBE, DEPTH_ARRAY, SAMPLER, TEXTURE, UNIFORM};
        let both = wgpu::ShaderStages::VERTEX_FRAGMENT;
        let layouts = Layouts {
            view: gpu.layout(both, &[UNIFORM]),
            material: Materials::layout(gpu),
            lit_view: gpu.layout(
                both,
                &[UNIFORM, UNIFORM, CUBE, TEXTURE, TEXTURE, SAMPLER, DEPTH_ARRAY, COMPARISON],
            ),
            picture: gpu.layout(wgpu::ShaderStages::FRAGMENT, &[TEXTURE, SAMPLER]),
        };
        Self { gpu: gpu.clone(), layouts, modules: HashMap::new(), compiled: HashMap::new() }
    }

    pub(crate) fn get(&mut self, key: Key) -> &wgpu::RenderPipeline {
        self.compiled.entry(key).or_insert_with(|| {
            let recipe = match key {
                Key::Mesh(purpose, shape, finish) => self.layouts.mesh(purpose, shape, finish),
                Key::Effect(effect, quality) => self.layouts.effect(effect, quality),
                Key::Resample => Recipe {
                    entry_points: ["cover_screen", "resample"],
                    groups: vec![&self.layouts.view, &self.layouts.picture],
                    target: Some(COLOR_FORMAT.into()),
                    depth: None,
                    ..self.layouts.effect(Effect::Outline, Quality::Draft)
                },
            };
            let module = &*self
                .modules
                .entry(recipe.shader.name)
                .or_insert_with(|| self.gpu.module(recipe.shader));
            let buffers: Vec<_> = recipe.buffers.into_iter().map(Some).collect();
            let options = || wgpu::PipelineCompilationOptions {
                constants: &recipe.constants,
                ..Default::default()
            };
            let [vertex, fragment] = recipe.entry_points;
            self.gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(fragment),
                layout: Some(&self.gpu.pipeline_layout(&recipe.groups)),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some(vertex),
                    compilation_options: options(),
                    buffers: &buffers,
                },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(fragment),
                    compilation_options: options(),
                    targets: &Vec::from_iter(recipe.target.map(Some)),
                }),
                primitive: recipe.primitive,
                depth_stencil: recipe.depth,
                multisample: wgpu::MultisampleState { count: recipe.samples, ..Default::default() },
                multiview_mask: None,
                cache: None,
            })
        })
    }
}

fn stream(
    step_mode: VertexStepMode,
    array_stride: u64,
    attributes: &'static [wgpu::VertexAttribute],
) -> VertexBufferLayout<'static> {
    VertexBufferLayout { array_stride, step_mode, attributes }
}

fn vertices(step_mode: VertexStepMode) -> VertexBufferLayout<'static> {
    stream(
        step_mode,
        size_of::<Vertex>() as u64,
        &const { vertex_attr_array![0 => Float32x3, 1 => Uint32] },
    )
}

fn placements(stride: u64) -> VertexBufferLayout<'static> {
    stream(
        VertexStepMode::Instance,
        stride,
        &const { vertex_attr_array![2 => Float32x4, 3 => Float32x4, 4 => Float32x4] },
    )
}

fn depth(write: bool, compare: CompareFunction) -> wgpu::DepthStencilState {
    wgpu::DepthStencilState {
        format: DEPTH_FORMAT,
        depth_write_enabled: Some(write),
        depth_compare: Some(compare),
        stencil: Default::default(),
        bias: Default::default(),
    }
}

fn color(
    blend: Option<BlendState>,
    write_mask: wgpu::ColorWrites,
) -> Option<wgpu::ColorTargetState> {
    Some(wgpu::ColorTargetState { format: COLOR_FORMAT, blend, write_mask })
}

fn shadow_taps(quality: Quality) -> (&'static str, f64) {
    ("SHADOW_TAPS", if quality == Quality::Full { 16.0 } else { 1.0 })
}

impl Layouts {
    fn mesh(&self, purpose: Purpose, shape: Shape, finish: Finish) -> Recipe<'_> {
        const UVS: [[wgpu::VertexAttribute; 1]; 4] = [
            vertex_attr_array![7 => Float32x2],
            vertex_attr_array![8 => Float32x2],
            vertex_attr_array![9 => Float32x2],
            vertex_attr_array![10 => Float32x2],
        ];
        let optional = |present: bool, attributes: &'static [wgpu::VertexAttribute]| {
            stream(
                VertexStepMode::Vertex,
                if present { attributes[0].format.size() } else { 0 },
                attributes,
            )
        };
        let mut buffers = vec![
            vertices(VertexStepMode::Vertex),
            placements(PLACEMENT_BYTES),
            optional(shape.tangents, &const { vertex_attr_array![5 => Uint32] }),
            optional(shape.colors, &const { vertex_attr_array![6 => Float32x4] }),
        ];
        buffers.extend(
            shape
                .uv_streams
                .into_iter()
                .zip(&UVS)
                .map(|(present, attributes)| optional(present, attributes)),
        );
        let mut recipe = Recipe {
            shader: inbetween_shaders::MESH,
            entry_points: ["place", "shaded"],
            groups: vec![
                if matches!(purpose, Purpose::Shadow | Purpose::Silhouette) {
                    &self.view
                } else {
                    &self.lit_view
                },
                &self.material,
            ],
            buffers,
            constants: vec![
                ("SHADING", (finish.shading as u8).into()),
                ("ALPHA", (finish.alpha as u8).into()),
                ("GLASS", finish.glass.into()),
                ("TEXTURES", finish.texture_bits.into()),
                ("UV_STREAMS", finish.stream_bits.into()),
                ("FLAT", shape.flat.into()),
                ("TANGENTS", shape.tangents.into()),
            ],
            primitive: wgpu::PrimitiveState {
                topology: match shape.topology {
                    Topology::Points => PrimitiveTopology::PointList,
                    Topology::Lines => PrimitiveTopology::LineList,
                    Topology::Triangles => PrimitiveTopology::TriangleList,
                },
                front_face: if shape.mirrored { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
                cull_mode: (!shape.double_sided).then_some(wgpu::Face::Back),
                ..Default::default()
            },
            target: Some(COLOR_FORMAT.into()),
            depth: Some(depth(true, CompareFunction::GreaterEqual)),
            samples: 1,
        };
        match purpose {
            Purpose::Shade { quality, scene_lights } => {
                recipe.samples = quality.samples();
                recipe
                    .constants
                    .extend([shadow_taps(quality), ("SCENE_LIGHTS", scene_lights.into())]);
                if finish.alpha == AlphaMode::Blend {
                    recipe.target = color(Some(BlendState::ALPHA_BLENDING), wgpu::ColorWrites::ALL);
                    recipe.depth = Some(depth(false, CompareFunction::GreaterEqual));
                }
            }
            Purpose::Paint { quality, heat } => {
                (recipe.entry_points[1], recipe.samples) = ("painted", quality.samples());
                recipe.constants.push(("HEAT", heat.into()));
            }
            Purpose::SolidParts(quality) => {
                (recipe.entry_points[1], recipe.samples) = ("solid_parts", quality.samples());
                recipe.target = color(None, wgpu::ColorWrites::empty());
            }
            Purpose::Shadow => {
                let bias = wgpu::DepthBiasState { constant: -2, slope_scale: -1.5, clamp: 0.0 };
                (recipe.entry_points[1], recipe.target, recipe.primitive.cull_mode) =
                    ("shadow", None, None);
                recipe.depth =
                    Some(wgpu::DepthStencilState { bias, ..depth(true, CompareFunction::Greater) });
            }
            Purpose::Silhouette => {
                (recipe.entry_points[1], recipe.target, recipe.depth) =
                    ("silhouette", Some(MASK_FORMAT.into()), None)
            }
        }
        recipe
    }

    fn effect(&self, effect: Effect, quality: Quality) -> Recipe<'_> {
        use inbetween_shaders::{BACKDROP, FILTER, OVERLAY};
        use {PrimitiveTopology::*, VertexStepMode::Instance};
        const BONES: &[wgpu::VertexAttribute] =
            &vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x3, 3 => Float32x4];
        const STROKES: &[wgpu::VertexAttribute] =
            &vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32, 3 => Float32x4];
        let (shader, entry_points, topology, buffers) = match effect {
            Effect::Gradient => (BACKDROP, ["cover_screen", "gradient"], TriangleList, vec![]),
            Effect::Surroundings => {
                (BACKDROP, ["cover_screen", "surroundings"], TriangleList, vec![])
            }
            Effect::Grid => (BACKDROP, ["lay_grid", "grid"], TriangleStrip, vec![]),
            Effect::GroundShadow => {
                (BACKDROP, ["lay_shadow", "ground_shadow"], TriangleStrip, vec![])
            }
            Effect::Edges | Effect::BareEdges => (
                OVERLAY,
                ["edge", "tint"],
                LineList,
                vec![vertices(VertexStepMode::Vertex), placements(PLACEMENT_BYTES)],
            ),
            Effect::Normals => {
                (OVERLAY, ["normal", "tint"], LineList, vec![vertices(Instance), placements(0)])
            }
            Effect::Outline => (FILTER, ["cover_screen", "outline"], TriangleList, vec![]),
            Effect::Bones => (
                OVERLAY,
                ["bone", "tint"],
                TriangleList,
                vec![stream(Instance, size_of::<Bone>() as u64, BONES)],
            ),
            Effect::Strokes => (
                OVERLAY,
                ["stroke", "capsule"],
                TriangleStrip,
                vec![stream(Instance, size_of::<Stroke>() as u64, STROKES)],
            ),
        };
        let groups = std::iter::once(&self.lit_view)
            .chain((effect == Effect::Outline).then_some(&self.picture))
            .collect();
        let constants = match effect {
            Effect::GroundShadow => vec![shadow_taps(quality)],
            Effect::BareEdges => vec![("EDGE_BRIGHTNESS", 0.6)],
            _ => vec![],
        };
        let through_everything =
            matches!(effect, Effect::Outline | Effect::Bones | Effect::Strokes);
        let covers = matches!(effect, Effect::Gradient | Effect::Surroundings);
        Recipe {
            shader,
            entry_points,
            groups,
            buffers,
            constants,
            primitive: wgpu::PrimitiveState {
                topology,
                cull_mode: (effect == Effect::Bones).then_some(wgpu::Face::Back),
                ..Default::default()
            },
            target: color(
                (!covers).then_some(BlendState::PREMULTIPLIED_ALPHA_BLENDING),
                wgpu::ColorWrites::ALL,
            ),
            depth: Some(depth(
                false,
                if through_everything {
                    CompareFunction::Always
                } else {
                    CompareFunction::GreaterEqual
                },
            )),
            samples: quality.samples(),
        }
    }
}
