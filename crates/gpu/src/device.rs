//! The adapter and device, and the making of textures and buffers on them.

use std::{
    collections::HashMap,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use anyhow::{Result, anyhow, bail, ensure};
use parking_lot::Mutex;
use pollster::block_on;
use wgpu::{BufferSize, TextureFormat, TextureUsages, util::StagingBelt};

use afterimage_core::{rate_limited_log::RateLimitedLog, size::Size};

/// Eight 4K projectors.
const MAX_PIXELS: u64 = 1 << 26;
/// How long a device that is given up may take to finish its work.
const LAST_WORK: Duration = Duration::from_secs(5);
pub const CANVAS_FORMAT: TextureFormat = TextureFormat::Rgba16Float;
/// What pictures are read back in.
pub const OUTPUT_FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;

#[derive(Clone)]
pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub(super) software: bool,
    /// The floats with the most bits that it can both draw into and filter.
    pub(super) precise_format: TextureFormat,
    /// How many varyings may carry numbers in place of uniforms; see `Pass::carrying`.
    pub(super) varyings: usize,
    /// Those of our own shaders, by `pipeline::fullscreen_with`.
    pub(super) pipelines: Arc<Mutex<HashMap<String, LabelledPipeline>>>,
    /// Why the device was lost, once it has been.
    loss: Arc<OnceLock<String>>,
    created: Arc<AtomicU64>,
    faults: Arc<AtomicU64>,
}

/// A pipeline, and what the benchmark calls it.
#[derive(Clone)]
pub struct LabelledPipeline {
    pub label: Arc<str>,
    pub pipeline: wgpu::RenderPipeline,
}

#[derive(Clone)]
pub struct Texture {
    pub texture: wgpu::Texture,
    pub view: wgpu::TextureView,
}

impl Gpu {
    /// For work without a window.
    pub fn instance() -> wgpu::Instance {
        Self::instance_for(wgpu::InstanceDescriptor::new_without_display_handle_from_env())
    }

    pub fn instance_for(mut descriptor: wgpu::InstanceDescriptor) -> wgpu::Instance {
        // Only the flash guard's own shader writes the arguments of a draw, and checking them would cost a pass each.
        descriptor.flags.remove(wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL);
        // Debug builds name each object, which can crash Vulkan's loader while another thread opens or closes a device.
        descriptor.flags.remove(wgpu::InstanceFlags::DEBUG);
        wgpu::Instance::new(descriptor)
    }

    pub fn loss(&self) -> Option<&str> {
        self.loss.get().map(String::as_str)
    }

    /// Gives the device up, for that reason.
    pub fn lose(&self, why: &str) {
        self.loss.get_or_init(|| why.into());
        self.destroy();
    }

    /// wgpu tells of a destroyed device only in a poll that finds its queue empty, and a show that can no longer submit
    /// has no reason to poll.
    pub fn destroy(&self) {
        self.device.destroy();
        drop(self.device.poll(wgpu::PollType::Wait { submission_index: None, timeout: Some(LAST_WORK) }));
    }

    pub fn open(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<Self> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance),
            compatible_surface: surface,
            ..Default::default()
        };
        let adapter = block_on(instance.request_adapter(&options)).map_err(|error| {
            anyhow!(
                "no GPU adapter was found. Install your graphics card's driver; on Debian or Ubuntu, \
                 `apt install mesa-vulkan-drivers libvulkan1` also brings one that needs no GPU. ({error})"
            )
        })?;
        Self::open_adapter(adapter)
    }

    /// Opens the adapter that `wanted` describes, and no other.
    pub fn reopen(
        instance: &wgpu::Instance,
        surface: Option<&wgpu::Surface>,
        wanted: &wgpu::AdapterInfo,
    ) -> Result<Self> {
        let fits = |adapter: &wgpu::Adapter| {
            is_same_adapter(&adapter.get_info(), wanted)
                && surface.is_none_or(|surface| adapter.is_surface_supported(surface))
        };
        let found = block_on(instance.enumerate_adapters(wanted.backend.into())).into_iter().find(fits);
        Self::open_adapter(found.ok_or_else(|| anyhow!("{} does not answer", Self::describe(wanted)))?)
    }

    pub fn is_on(&self, adapter: &wgpu::AdapterInfo) -> bool {
        is_same_adapter(&self.adapter.get_info(), adapter)
    }

    fn open_adapter(adapter: wgpu::Adapter) -> Result<Self> {
        let required_features =
            adapter.features() & (wgpu::Features::FLOAT32_FILTERABLE | wgpu::Features::TIMESTAMP_QUERY);
        let descriptor =
            wgpu::DeviceDescriptor { required_features, required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = block_on(adapter.request_device(&descriptor)).map_err(|error| {
            anyhow!("the GPU `{}` cannot be opened: {error}; update its driver", adapter.get_info().name)
        })?;

        // Left alone, wgpu panics on an error.
        let (faults, complaints) = (Arc::<AtomicU64>::default(), Mutex::new(RateLimitedLog::about("GPU errors")));
        let (counted, loss) = (faults.clone(), Arc::<OnceLock<String>>::default());
        let (noted, known) = (loss.clone(), loss.clone());
        device.set_device_lost_callback(move |reason, why| {
            _ = noted.set(if why.is_empty() { format!("{reason:?}").to_lowercase() } else { why })
        });
        device.on_uncaptured_error(Arc::new(move |error| {
            counted.fetch_add(1, Ordering::Relaxed);
            if known.get().is_none() {
                complaints.lock().add(error);
            }
        }));
        let software = adapter.get_info().device_type == wgpu::DeviceType::Cpu;
        let draws_floats = adapter
            .get_texture_format_features(TextureFormat::Rgba32Float)
            .allowed_usages
            .contains(TextureUsages::RENDER_ATTACHMENT);
        let precise_format = if draws_floats && required_features.contains(wgpu::Features::FLOAT32_FILTERABLE) {
            TextureFormat::Rgba32Float
        } else {
            CANVAS_FORMAT
        };
        let varyings =
            if software { device.limits().max_inter_stage_shader_variables.saturating_sub(2) as usize } else { 0 };
        Ok(Self {
            adapter,
            device,
            queue,
            software,
            precise_format,
            varyings,
            pipelines: Arc::default(),
            loss,
            created: Arc::default(),
            faults,
        })
    }

    pub fn name(&self) -> String {
        Self::name_of(&self.adapter)
    }

    pub fn name_of(adapter: &wgpu::Adapter) -> String {
        Self::describe(&adapter.get_info())
    }

    pub fn describe(info: &wgpu::AdapterInfo) -> String {
        format!("{} ({})", info.name, info.backend)
    }

    pub fn longest_side(&self) -> u32 {
        self.device.limits().max_texture_dimension_2d
    }

    pub(super) fn check_canvas(&self, canvas: Size) -> Result<()> {
        if canvas.width.max(canvas.height) > self.longest_side() {
            bail!(
                "a canvas of {canvas} is too large for {}; keep each side within {}",
                self.name(),
                self.longest_side()
            );
        }
        ensure!(
            u64::from(canvas.width) * u64::from(canvas.height) <= MAX_PIXELS,
            "a canvas of {canvas} is too large; keep it within {} million pixels",
            MAX_PIXELS / 1_000_000
        );
        Ok(())
    }

    /// Fails if the GPU has reported any error that nothing else handled.
    pub fn check(&self) -> Result<()> {
        if let Some(why) = self.loss() {
            bail!("the GPU was lost ({why}); try a smaller canvas, or update its driver");
        }
        match self.faults.load(Ordering::Relaxed) {
            0 => Ok(()),
            _ => bail!("the GPU reported errors, which are logged above; try a smaller canvas, or update its driver"),
        }
    }

    /// Runs `work`, and turns any error that the GPU reports for it into a result.
    pub fn checked<T>(&self, work: impl FnOnce() -> T) -> Result<T> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let scopes = [Validation, Internal, OutOfMemory].map(|filter| self.device.push_error_scope(filter));
        let made = work();
        let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| block_on(scope.pop())).collect();
        errors.first().map_or(Ok(made), |error| Err(anyhow!("{} refuses it: {error}", self.name())))
    }

    /// The device, for making one more object. The benchmark counts these.
    pub(super) fn create(&self) -> &wgpu::Device {
        self.created.fetch_add(1, Ordering::Relaxed);
        &self.device
    }

    /// Rises whenever a texture, buffer, bind group or pipeline is made, wgpu's own buffers included.
    pub fn objects_created(&self) -> i64 {
        self.created.load(Ordering::Relaxed) as i64 + self.device.get_internal_counters().hal.buffers.read() as i64
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    /// Waits for one submission, or for all.
    pub fn wait(&self, submission_index: Option<wgpu::SubmissionIndex>) {
        if let Err(error) = self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None }) {
            log::error!("the GPU did not finish its work: {error}");
        }
    }

    /// The same for no longer than `timeout`. False if the work is still under way.
    pub(super) fn wait_at_most(&self, submission_index: Option<wgpu::SubmissionIndex>, timeout: Duration) -> bool {
        self.loss().is_some()
            || !matches!(
                self.device.poll(wgpu::PollType::Wait { submission_index, timeout: Some(timeout) }),
                Err(wgpu::PollError::Timeout)
            )
    }

    pub fn texture(&self, label: &str, size: Size, format: TextureFormat) -> Texture {
        self.texture_of(label, [size.width, size.height, 1], 1, format)
    }

    pub(super) fn texture_of(
        &self,
        label: &str,
        [width, height, layers]: [u32; 3],
        levels: u32,
        format: TextureFormat,
    ) -> Texture {
        let texture = self.create().create_texture(&wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: layers },
            mip_level_count: levels,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: TextureUsages::RENDER_ATTACHMENT
                | TextureUsages::TEXTURE_BINDING
                | TextureUsages::COPY_SRC
                | TextureUsages::COPY_DST,
            view_formats: &[],
            texture_binding_view_dimension: (layers > 1).then_some(wgpu::TextureViewDimension::D2Array),
        });
        Texture { view: texture.create_view(&Default::default()), texture }
    }

    pub(super) fn buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.create().create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// Numbers that never change.
    pub(super) fn uniforms(&self, label: &str, numbers: &[f32]) -> wgpu::Buffer {
        // `create_buffer_init` panics once the device is lost.
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let buffer = self.buffer(label, size_of_val(numbers) as u64, usage);
        self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(numbers));
        buffer
    }

    pub(super) fn sampler(&self, edge: wgpu::AddressMode) -> wgpu::Sampler {
        self.create().create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: edge,
            address_mode_v: edge,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        })
    }
}

/// The driver is left out, because updating it is one way to lose a device.
fn is_same_adapter(a: &wgpu::AdapterInfo, b: &wgpu::AdapterInfo) -> bool {
    (a.backend, a.vendor, a.device, &a.device_pci_bus_id, &a.name)
        == (b.backend, b.vendor, b.device, &b.device_pci_bus_id, &b.name)
}

/// Records the copying of `bytes` to the start of `target`. The belt's own `write_buffer` panics once the device is lost.
pub(super) fn upload(belt: &mut StagingBelt, encoder: &mut wgpu::CommandEncoder, target: &wgpu::Buffer, bytes: &[u8]) {
    let Some(size) = BufferSize::new(bytes.len() as u64) else { return };
    let slice = belt.allocate(size, BufferSize::MIN);
    if let Ok(mut mapped) = slice.get_mapped_range_mut() {
        mapped.copy_from_slice(bytes);
        encoder.copy_buffer_to_buffer(slice.buffer(), slice.offset(), target, 0, size.get());
    }
}

impl Texture {
    pub fn bytes(&self) -> u64 {
        let size = self.texture.size();
        let level = |level| {
            self.texture.format().theoretical_memory_footprint(size.mip_level_size(level, wgpu::TextureDimension::D2))
        };
        (0..self.texture.mip_level_count()).map(level).sum()
    }
}
