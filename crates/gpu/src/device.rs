//! Finding an adapter, and turning its failures into errors.

use std::sync::{
    Arc, Mutex, OnceLock, PoisonError, RwLock,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use inbetween_shaders::Shader;

#[derive(Clone, Debug, thiserror::Error)]
pub enum GpuError {
    #[error(
        "no graphics adapter was found. Install a Vulkan driver; with no GPU, Mesa's software driver will do \
         (Debian and Ubuntu: libvulkan1 and mesa-vulkan-drivers)"
    )]
    NoAdapter,
    #[error("{what} would take {needed} MiB, but this graphics adapter allows {allowed} MiB")]
    TooLarge { what: &'static str, needed: u64, allowed: u64 },
    #[error(
        "the graphics device has run out of memory. Close other programs that use it, or lower the \
         picture's size, the counts of particles and patches, or the budget for checkpoints"
    )]
    OutOfMemory,
    #[error("the graphics device failed: {0}")]
    Failed(String),
}

impl GpuError {
    /// What had no room is invalid from then on, and each use of it fails for that reason.
    fn of(error: &wgpu::Error, ran_out: &AtomicBool) -> Self {
        if matches!(error, wgpu::Error::OutOfMemory { .. }) {
            ran_out.store(true, Relaxed);
            return Self::OutOfMemory;
        }
        let cause = error.to_string();
        match ran_out.load(Relaxed) && cause.contains("is invalid") {
            true => Self::OutOfMemory,
            false => Self::Failed(cause),
        }
    }

    pub(crate) fn too_large(what: &'static str, bytes: u64, limit: u64) -> Self {
        Self::TooLarge { what, needed: bytes.div_ceil(1 << 20), allowed: limit >> 20 }
    }

    pub(crate) fn failed(cause: impl std::fmt::Display) -> Self {
        Self::Failed(cause.to_string())
    }
}

/// A handle on one device. Clones share it.
#[derive(Clone, Debug)]
pub struct Gpu {
    pub instance: wgpu::Instance,
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// The first error since the last check.
    failure: Arc<Mutex<Option<GpuError>>>,
    /// Why it was lost, after which nothing works.
    loss: Arc<OnceLock<String>>,
    /// Configuring a surface fails if another thread submits work meanwhile.
    submitting: Arc<RwLock<()>>,
    pub(crate) samples_tables: bool,
    pub(crate) compilations: crate::kernel::Compilations,
    pub(crate) profile: crate::profile::Profile,
}

impl Gpu {
    /// A device that draws to no window.
    pub fn headless() -> Result<Self, GpuError> {
        Self::new(Self::instance(wgpu::InstanceDescriptor::new_without_display_handle()), None)
    }

    /// An instance of Vulkan, Metal or DX12, unless `WGPU_BACKEND` says otherwise.
    pub fn instance(mut descriptor: wgpu::InstanceDescriptor) -> wgpu::Instance {
        descriptor.backends = wgpu::Backends::PRIMARY;
        // We make no indirect calls, and checking them would compile two pipelines at start-up.
        descriptor.flags.remove(wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL);
        wgpu::Instance::new(descriptor.with_env())
    }

    pub fn new(
        instance: wgpu::Instance,
        surface: Option<&wgpu::Surface>,
    ) -> Result<Self, GpuError> {
        let wanted = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env()
                .unwrap_or(wgpu::PowerPreference::HighPerformance),
            compatible_surface: surface,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&wanted))
            .map_err(|_| GpuError::NoAdapter)?;
        let likeness = std::env::var("INBETWEEN_LIMITS").unwrap_or_default();
        let is_held_back = ["webgpu", "metal"].contains(&&*likeness);
        let samples_tables =
            likeness == "metal" || adapter.get_info().backend == wgpu::Backend::Metal;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
            required_limits: if is_held_back { Default::default() } else { adapter.limits() },
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) =
            pollster::block_on(adapter.request_device(&descriptor)).map_err(GpuError::failed)?;
        let (failure, loss) = (Arc::new(Mutex::new(None)), Arc::new(OnceLock::new()));
        let (first, why) = (failure.clone(), loss.clone());
        let ran_out = AtomicBool::new(false);
        device.on_uncaptured_error(Arc::new(move |error| {
            let error = GpuError::of(&error, &ran_out);
            first.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(error);
        }));
        device.set_device_lost_callback(move |_, message| drop(why.set(message)));
        Ok(Self {
            instance,
            adapter,
            device,
            queue,
            failure,
            loss,
            samples_tables,
            submitting: Arc::default(),
            compilations: Default::default(),
            profile: Default::default(),
        })
    }

    pub fn name(&self) -> String {
        self.adapter.get_info().name
    }

    /// Whether shaders run on the CPU.
    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    /// Reports anything that has gone wrong on the device since the last check.
    pub fn check(&self) -> Result<(), GpuError> {
        let failure = self.failure.lock().unwrap_or_else(PoisonError::into_inner).take();
        let loss =
            self.loss.get().map(|why| GpuError::failed(format!("it was lost. {why}").trim()));
        // What fails on a lost device fails for that reason, unless the memory ran out first.
        match failure {
            Some(GpuError::OutOfMemory) => failure,
            _ => loss.or(failure),
        }
        .map_or(Ok(()), Err)
    }

    /// A lost device never works again, but a new one may.
    pub fn is_lost(&self) -> bool {
        self.loss.get().is_some()
    }

    /// Blocks until all submitted work is done.
    pub fn wait(&self) -> Result<(), GpuError> {
        let _waiting = self.idle();
        let waited = self.device.poll(wgpu::PollType::wait_indefinitely());
        self.check().and(waited.map(drop).map_err(GpuError::failed))
    }

    /// Records commands and submits them.
    pub fn submit<T>(&self, record: impl FnOnce(&mut wgpu::CommandEncoder) -> T) -> T {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let result = record(&mut encoder);
        let [start, end] = self.stopwatch().map_or([None, None], |both| both.map(Some));
        let commands = [start, Some(encoder.finish()), end];
        // A driver may make this wait for earlier work.
        let (_waiting, _shared) = (self.idle(), self.submitting.read());
        self.queue.submit(commands.into_iter().flatten());
        result
    }

    pub fn configure(&self, surface: &wgpu::Surface, configuration: &wgpu::SurfaceConfiguration) {
        let _alone = self.submitting.write();
        surface.configure(&self.device, configuration);
    }

    pub fn module(&self, shader: Shader) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(match self.samples_tables {
            true => inbetween_shaders::with_sampled_tables(&shader.text()).into(),
            false => shader.text(),
        });
        self.device
            .create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(shader.name), source })
    }
}

#[test]
fn a_lost_device_says_so_every_time() {
    let gpu = Gpu::headless().unwrap();
    let buffer = gpu.words("zeros", 4).unwrap();
    gpu.device.destroy();
    assert!(gpu.wait().is_err() && gpu.is_lost());
    for _ in 0..2 {
        assert!(gpu.read::<u32>(&buffer).unwrap_err().to_string().contains("it was lost"));
    }
}

#[test]
fn using_what_had_no_room_is_put_down_to_the_memory() {
    let gpu = Gpu::headless().unwrap();
    let (device, ran_out) = (&gpu.device, AtomicBool::new(false));
    let caught = |work: &dyn Fn()| {
        let scope = device.push_error_scope(wgpu::ErrorFilter::Validation);
        work();
        pollster::block_on(scope.pop()).unwrap()
    };
    let (size, usage) = (4, wgpu::BufferUsages::empty());
    let useless = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
    let unrelated = caught(&|| drop(device.create_buffer(&useless)));
    let invalid = device.create_buffer(&useless);
    let used = caught(&|| {
        let mut encoder = device.create_command_encoder(&Default::default());
        encoder.clear_buffer(&invalid, 0, Some(4));
        drop(encoder.finish());
    });
    let exhausted = wgpu::Error::OutOfMemory { source: Box::new(std::fmt::Error) };
    let blamed = [&used, &exhausted, &used, &unrelated]
        .map(|it| matches!(GpuError::of(it, &ran_out), GpuError::OutOfMemory));
    assert_eq!(blamed, [false, true, true, false]);
}
