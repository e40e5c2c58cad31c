//! Running the compute shaders, in slices short enough that neither a window nor a driver's
//! watchdog notices. Shader side: `scene.wgsl`.

use std::{
    collections::HashMap,
    ops::Range,
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use inbetween_gpu::{Gpu, GpuError, Table, entries::*};
use inbetween_shaders::{self as shaders, Shader};
use wgpu::{BindingResource, BindingType};

/// One entry point, and what it binds in group 1.
#[derive(Clone, Copy)]
pub(crate) struct Kernel {
    shader: Shader,
    entry: &'static str,
    /// From binding 1 on. Binding 0 is its job.
    bindings: &'static [(u32, BindingType)],
    /// About what one item takes, in loads from a table.
    cost: f32,
}

const fn kernel(
    shader: Shader,
    entry: &'static str,
    bindings: &'static [(u32, BindingType)],
    cost: f32,
) -> Kernel {
    Kernel { shader, entry, bindings, cost }
}

const RAY: f32 = 150.0;
const SHINING: &[(u32, BindingType)] = &[(1, STORAGE), (3, STORAGE), (4, STORAGE)];
const PAINTING: &[(u32, BindingType)] =
    &[(1, TABLE), (2, STORAGE), (3, OUTPUT_TABLE), (4, STORAGE), (5, READ_ONLY)];
const SMOOTHING: &[(u32, BindingType)] = &[(1, STORAGE), (2, TABLE), (3, OUTPUT_TABLE)];
const READING: &[(u32, BindingType)] = &[(1, TABLE), (2, TABLE), (3, STORAGE)];

pub(crate) const LINK: Kernel =
    kernel(shaders::LINK, "link", &[(1, TABLE), (2, OUTPUT_TABLE)], 4.0 * RAY);
pub(crate) const INHERIT: Kernel =
    kernel(shaders::DIRECT, "inherit", &[(1, STORAGE), (2, STORAGE)], 100.0);
pub(crate) const SHINE: Kernel = kernel(shaders::DIRECT, "shine", SHINING, 16.0 * RAY);
pub(crate) const SIFT_PATCHES: Kernel = kernel(shaders::DIRECT, "sift_patches", SHINING, 20.0);
pub(crate) const ADD_CHANNEL: Kernel =
    kernel(shaders::DIRECT, "add_channel", &[(1, STORAGE), (3, STORAGE)], 10.0);
pub(crate) const GATHER: Kernel =
    kernel(shaders::EXCHANGE, "gather", &[(1, STORAGE), (2, TABLE), (3, TABLE)], 200.0);
pub(crate) const SEND: Kernel =
    kernel(shaders::EXCHANGE, "send", &[(1, STORAGE), (4, STORAGE), (5, OUTPUT_TABLE)], 20.0);
pub(crate) const BEGIN_SMOOTHING: Kernel = kernel(shaders::SMOOTH, "begin", SMOOTHING, 10.0);
pub(crate) const SMOOTH: Kernel = kernel(shaders::SMOOTH, "smooth_once", SMOOTHING, 30.0);
pub(crate) const PRESENT: Kernel = kernel(shaders::SMOOTH, "present", SMOOTHING, 20.0);
pub(crate) const GATHER_BOUNCED: Kernel =
    kernel(shaders::SENSORS, "gather_bounced", READING, 8.0 * RAY);
pub(crate) const GATHER_DIRECT: Kernel =
    kernel(shaders::SENSORS, "gather_direct", READING, 8.0 * RAY);
pub(crate) const CAST_ROW: Kernel = kernel(shaders::SENSORS, "cast_row", &[(4, STORAGE)], RAY);
pub(crate) const READ_SURFACE: Kernel = kernel(shaders::PROBE, "read_surface", READING, 150.0);
pub(crate) const READ_LAMPS: Kernel = kernel(shaders::PROBE, "read_lamps", READING, 2.0 * RAY);
pub(crate) const PAINT: Kernel = kernel(shaders::PICTURE, "paint", PAINTING, 3.0 * RAY);
pub(crate) const SIFT_PIXELS: Kernel = kernel(shaders::PICTURE, "sift_pixels", PAINTING, 10.0);

/// The shader's `Scene`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct Sections {
    pub(crate) grid_origin: Vec3,
    pub(crate) corners_at: u32,
    pub(crate) grid_step: Vec3,
    pub(crate) attributes_at: u32,
    pub(crate) patches: [u32; 8],
    pub(crate) sky: Vec3,
    pub(crate) patch_count: u32,
    pub(crate) channels_at: u32,
    pub(crate) channel_count: u32,
    pub(crate) items: [u32; 2],
}

/// What every kernel is given.
#[derive(Clone, Debug)]
pub(crate) struct Common {
    pub(crate) sections: Sections,
    pub(crate) tables: [Table; 3],
    pub(crate) maps: wgpu::TextureView,
    /// Whether the scene has textures, cut-outs and shiny materials. Kernels are compiled for these.
    pub(crate) features: [bool; 3],
}

const FEATURES: [&str; 3] = ["TEXTURED", "CUTOUTS", "SHINY"];

/// An entry point, and the features that it is compiled for.
type Variant = (&'static str, [bool; 3]);
type Compiled = (wgpu::ComputePipeline, wgpu::BindGroupLayout);

/// The compiled shaders, which clones share.
#[derive(Clone)]
pub struct Kernels {
    pub(crate) gpu: Gpu,
    common: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
    compiled: Arc<Mutex<HashMap<Variant, Compiled>>>,
}

impl Kernels {
    /// They are compiled on first use.
    pub fn new(gpu: &Gpu) -> Self {
        let (linear, repeat) = (wgpu::FilterMode::Linear, wgpu::AddressMode::Repeat);
        Self {
            gpu: gpu.clone(),
            common: gpu.layout(
                wgpu::ShaderStages::COMPUTE,
                &[READ_ONLY, TABLE, TABLE, SAMPLED_TABLE, TEXTURE_ARRAY, SAMPLER],
            ),
            sampler: gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                address_mode_u: repeat,
                address_mode_v: repeat,
                mag_filter: linear,
                min_filter: linear,
                ..Default::default()
            }),
            compiled: Arc::default(),
        }
    }

    pub fn are_on_the_cpu(&self) -> bool {
        self.gpu.is_software()
    }

    /// Compiles a kernel now, so that whoever runs it first need not wait.
    pub(crate) fn prepare(&self, kernel: Kernel, common: &Common) {
        self.get(kernel, common.features);
    }

    fn get(&self, kernel: Kernel, features: [bool; 3]) -> Compiled {
        let used = FEATURES.map(|name| kernel.shader.source.contains(&format!("override {name}")));
        let key = (kernel.entry, std::array::from_fn(|index| features[index] && used[index]));
        let cache = || self.compiled.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(found) = cache().get(&key) {
            return found.clone();
        }
        let kinds = [(0, READ_ONLY)].iter().chain(kernel.bindings).copied();
        let own = self.gpu.numbered_layout(wgpu::ShaderStages::COMPUTE, kinds);
        let constants = Vec::from_iter(
            FEATURES.into_iter().zip(key.1).filter(|(_, on)| *on).map(|(name, _)| (name, 1.0)),
        );
        let pipeline = self.gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(kernel.entry),
            layout: Some(&self.gpu.pipeline_layout(&[&self.common, &own])),
            module: &self.gpu.module(kernel.shader),
            entry_point: Some(kernel.entry),
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &constants,
                ..Default::default()
            },
            cache: None,
        });
        cache().entry(key).or_insert((pipeline, own)).clone()
    }

    /// Records one dispatch. `resources` go with the kernel's bindings, in order.
    ///
    /// The job is in a storage buffer, because lavapipe compiles a shader anew for each value of a
    /// uniform that bounds a loop.
    pub(crate) fn record(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        kernel: Kernel,
        common: &Common,
        job: &[u8],
        resources: &[BindingResource],
        items: Range<u32>,
    ) -> Result<(), GpuError> {
        const JOB_AT: usize = 256;
        let (gpu, (pipeline, layout)) = (&self.gpu, self.get(kernel, common.features));
        let mut bytes =
            bytemuck::bytes_of(&Sections { items: [items.start, items.end], ..common.sections })
                .to_vec();
        bytes.resize(JOB_AT, 0);
        bytes.extend(job);
        bytes.resize(bytes.len().next_multiple_of(16) + 16, 0);
        let buffer = gpu.buffer_of("a kernel's job", &bytes, wgpu::BufferUsages::STORAGE)?;
        let part = |offset: usize| {
            BindingResource::Buffer(wgpu::BufferBinding {
                buffer: &buffer,
                offset: offset as u64,
                size: None,
            })
        };
        let [world, patches, looks] = common.tables.each_ref().map(Table::binding);
        let shared = gpu.bind(
            &self.common,
            [
                part(0),
                world,
                patches,
                looks,
                BindingResource::TextureView(&common.maps),
                BindingResource::Sampler(&self.sampler),
            ],
        );
        let numbered =
            kernel.bindings.iter().map(|(binding, _)| *binding).zip(resources.iter().cloned());
        let entries = Vec::from_iter(
            [(0, part(JOB_AT))]
                .into_iter()
                .chain(numbered)
                .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }),
        );
        let own = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &layout,
            entries: &entries,
        });
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &shared, &[]);
        pass.set_bind_group(1, &own, &[]);
        pass.dispatch_workgroups((items.len() as u32).div_ceil(64), 1, 1);
        Ok(())
    }
}

/// The most items of one dispatch.
pub(crate) const MOST_ITEMS: u32 = 64 * 65_535 / 256 * 256;

/// Queues kernels, and waits for them whenever about a slice's worth has built up. How work is
/// sliced has no effect on its results.
pub(crate) struct Runner {
    pub(crate) kernels: Kernels,
    pending: Option<wgpu::CommandEncoder>,
    queued: f32,
    /// The cost that took a slice's time lately.
    budget: f32,
    slice: Duration,
    /// Once it is set, all work fails.
    pub(crate) abandoned: Arc<AtomicBool>,
    /// While this is set, so does work that is `optional`.
    pub(crate) superseded: Arc<AtomicBool>,
    pub(crate) optional: bool,
}

impl Runner {
    pub(crate) fn new(kernels: &Kernels) -> Self {
        let slice = Duration::from_millis(if kernels.gpu.is_software() { 60 } else { 5 });
        Self {
            kernels: kernels.clone(),
            pending: None,
            queued: 0.0,
            budget: 4e6,
            slice,
            abandoned: Arc::default(),
            superseded: Arc::default(),
            optional: false,
        }
    }

    pub(crate) fn gpu(&self) -> &Gpu {
        &self.kernels.gpu
    }

    pub(crate) fn run(
        &mut self,
        kernel: Kernel,
        common: &Common,
        job: &impl Pod,
        resources: &[BindingResource],
        mut items: Range<u32>,
    ) -> Result<(), GpuError> {
        while !items.is_empty() {
            let room = (((self.budget - self.queued) / kernel.cost) as u32)
                .clamp(256, MOST_ITEMS)
                .next_multiple_of(256);
            let end = items.end.min(items.start + room);
            let encoder = self.pending.get_or_insert_with(|| {
                self.kernels.gpu.device.create_command_encoder(&Default::default())
            });
            self.kernels.record(
                encoder,
                kernel,
                common,
                bytemuck::bytes_of(job),
                resources,
                items.start..end,
            )?;
            self.queued += (end - items.start) as f32 * kernel.cost;
            items.start = end;
            if self.queued >= self.budget {
                let started = Instant::now();
                self.finish()?;
                self.budget = (self.budget
                    * self.slice.div_duration_f32(started.elapsed()).clamp(0.5, 1.5))
                .clamp(5e5, 1e10);
            }
        }
        Ok(())
    }

    pub(crate) fn is_interrupted(&self) -> bool {
        self.optional && self.superseded.load(Ordering::Relaxed)
    }

    /// Submits what is queued, and waits for it.
    pub(crate) fn finish(&mut self) -> Result<(), GpuError> {
        if let Some(pending) = self.pending.take() {
            self.kernels.gpu.submit(|encoder| *encoder = pending);
        }
        self.queued = 0.0;
        if self.abandoned.load(Ordering::Relaxed) || self.is_interrupted() {
            return Err(GpuError::Failed("its work was abandoned".into()));
        }
        self.gpu().wait()
    }

    /// Runs a kernel that fills a worklist, which is among its resources, and says how many items it lists.
    pub(crate) fn sift(
        &mut self,
        kernel: Kernel,
        common: &Common,
        job: &impl Pod,
        resources: &[BindingResource],
        worklist: &wgpu::Buffer,
        items: u32,
    ) -> Result<u32, GpuError> {
        let encoder = self.pending.get_or_insert_with(|| {
            self.kernels.gpu.device.create_command_encoder(&Default::default())
        });
        encoder.clear_buffer(worklist, 0, Some(4));
        self.run(kernel, common, job, resources, 0..items)?;
        Ok(self.read(worklist, 1)?[0])
    }

    /// The first elements of a buffer, once what is queued has run.
    pub(crate) fn read<T: Pod>(
        &mut self,
        buffer: &wgpu::Buffer,
        count: usize,
    ) -> Result<Vec<T>, GpuError> {
        self.finish()?;
        self.gpu().read_start(buffer, count)
    }
}

/// A buffer of zeros for kernels to read and write. It has room for one element at least.
pub(crate) fn storage<T>(
    gpu: &Gpu,
    label: &'static str,
    count: usize,
) -> Result<wgpu::Buffer, GpuError> {
    gpu.buffer(
        label,
        (count.max(2) * size_of::<T>()) as u64,
        wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC,
    )
}
