//! Opens the adapter and device, tracks their errors, and creates textures and buffers.

use std::{
    collections::HashMap,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use anyhow::{Result, anyhow, bail, ensure};
use parking_lot::{Mutex, RwLock};
use pollster::block_on;
use wgpu::{BufferSize, Features, TextureFormat, TextureUsages, util::StagingBelt};

use afterimage_core::{rate_limited_log::RateLimitedLog, size::Size};

/// The largest canvas: enough for eight 4K projectors.
const MAX_PIXELS: u64 = 1 << 26;
/// How long a destroyed device may take to finish its work.
const DESTROY_TIMEOUT: Duration = Duration::from_secs(5);
/// The format of histories and other intermediate textures: linear colour with premultiplied alpha.
pub const CANVAS_FORMAT: TextureFormat = TextureFormat::Rgba16Float;
/// The format of a finished frame where no window dictates one. It holds sRGB-encoded values.
pub const OUTPUT_FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;

/// An open device. Clones share it, and any thread may use one.
///
/// wgpu's errors never panic: they are logged, and [`Gpu::check`] reports them.
#[derive(Clone)]
pub struct Gpu {
    /// The adapter that the device is on.
    pub adapter: wgpu::Adapter,
    /// Has the adapter's full limits.
    pub device: wgpu::Device,
    /// The device's queue.
    pub queue: wgpu::Queue,
    /// Whether the adapter runs on the CPU, as lavapipe does.
    pub is_software: bool,
    /// The widest float format that the device can both render to and filter.
    pub(crate) precise_format: TextureFormat,
    /// See `ProgramOptions::varyings`. It is 0 on a hardware adapter.
    pub(crate) varyings: usize,
    /// The cache of `pipeline::fullscreen`.
    pub(crate) pipelines: Arc<Mutex<HashMap<String, LabelledPipeline>>>,
    /// Why the device was lost, once it has been.
    loss: Arc<OnceLock<String>>,
    pub(crate) mappings: MappedMemory,
    creations: Arc<AtomicU64>,
    /// Counts the errors that no `checked` caught.
    errors: Arc<AtomicU64>,
}

/// wgpu frees a lost device's mapped buffers in its next poll, even while another thread reads them. This makes the loss wait
/// for those readers, and turns later ones away.
#[derive(Clone, Default)]
pub(crate) struct MappedMemory {
    is_gone: Arc<RwLock<bool>>,
    is_destroyed: Arc<RwLock<bool>>,
}

impl MappedMemory {
    /// Runs `work` unless the device has been destroyed. Destroying it panics while a view of a mapped buffer is alive, so
    /// on any thread but the one that does that, `work` must hold a view's whole life.
    pub fn with_views<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let is_destroyed = self.is_destroyed.read();
        (!*is_destroyed).then(work)
    }

    /// Runs `read` unless the device has been lost. `read` must not call into that device.
    pub fn read<T>(&self, read: impl FnOnce() -> T) -> Option<T> {
        let is_gone = self.is_gone.read();
        (!*is_gone).then(read)
    }

    fn close(&self) {
        *self.is_gone.write() = true;
    }
}

/// A pipeline, with the name that `bench` shows for its passes.
#[derive(Clone)]
pub struct LabelledPipeline {
    pub label: Arc<str>,
    pub pipeline: wgpu::RenderPipeline,
}

/// A 2D texture that can be rendered to, sampled and copied. Clones share it.
#[derive(Clone)]
pub struct Texture {
    pub(crate) texture: wgpu::Texture,
    /// Covers all of its array layers and mip levels.
    pub view: wgpu::TextureView,
}

impl Gpu {
    /// An instance for work without a window. It honours wgpu's environment variables.
    pub fn instance() -> wgpu::Instance {
        Self::instance_for(wgpu::InstanceDescriptor::new_without_display_handle_from_env())
    }

    /// An instance with the flags that the renderer needs.
    pub fn instance_for(mut descriptor: wgpu::InstanceDescriptor) -> wgpu::Instance {
        // Only the flash guard's own shader writes indirect arguments, and validating them would cost a pass each.
        descriptor.flags.remove(wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL);
        // Debug builds name each object, which can crash Vulkan's loader while another thread opens or closes a device.
        descriptor.flags.remove(wgpu::InstanceFlags::DEBUG);
        wgpu::Instance::new(descriptor)
    }

    /// Why the device was lost. `None` while it works.
    pub fn loss(&self) -> Option<&str> {
        self.loss.get().map(String::as_str)
    }

    /// Destroys the device, and makes [`Gpu::loss`] return `why` unless it was lost already.
    pub fn lose(&self, why: &str) {
        self.loss.get_or_init(|| why.into());
        self.destroy();
    }

    /// Destroys the device, and blocks for up to 5 s until its work ends and [`Gpu::loss`] reports that.
    pub fn destroy(&self) {
        *self.mappings.is_destroyed.write() = true;
        self.mappings.close();
        self.device.destroy();
        // wgpu reports a destroyed device only in a poll that finds its queue empty, and a show that cannot submit has
        // no other reason to poll.
        drop(self.device.poll(wgpu::PollType::Wait { submission_index: None, timeout: Some(DESTROY_TIMEOUT) }));
    }

    /// Opens a device for work without a window, as [`Gpu::open`] does.
    pub fn headless() -> Result<Self> {
        Self::open(&Self::instance(), None)
    }

    /// Opens a device that can present to `surface`, on the fastest adapter unless `WGPU_POWER_PREF` says otherwise.
    /// Blocks. Fails if there is no such adapter, or its driver refuses.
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

    /// Like [`Gpu::open`], but fails unless the adapter that `wanted` describes is available.
    pub fn reopen(
        instance: &wgpu::Instance,
        surface: Option<&wgpu::Surface>,
        wanted: &wgpu::AdapterInfo,
    ) -> Result<Self> {
        let is_wanted = |adapter: &wgpu::Adapter| {
            is_same_adapter(&adapter.get_info(), wanted)
                && surface.is_none_or(|surface| adapter.is_surface_supported(surface))
        };
        let found = block_on(instance.enumerate_adapters(wanted.backend.into())).into_iter().find(is_wanted);
        Self::open_adapter(found.ok_or_else(|| anyhow!("{} does not answer", Self::describe(wanted)))?)
    }

    /// Whether the device is on this adapter, whatever its driver's version.
    pub fn is_on_adapter(&self, adapter: &wgpu::AdapterInfo) -> bool {
        is_same_adapter(&self.adapter.get_info(), adapter)
    }

    pub(crate) fn open_adapter(adapter: wgpu::Adapter) -> Result<Self> {
        let optional = Features::FLOAT32_FILTERABLE | Features::TIMESTAMP_QUERY | Features::TEXTURE_COMPRESSION_BC;
        let required_features = adapter.features() & optional;
        let descriptor =
            wgpu::DeviceDescriptor { required_features, required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = block_on(adapter.request_device(&descriptor)).map_err(|error| {
            anyhow!("the GPU `{}` cannot be opened: {error}; update its driver", adapter.get_info().name)
        })?;

        let (errors, loss) = (Arc::<AtomicU64>::default(), Arc::<OnceLock<String>>::default());
        let (lost, mappings) = (loss.clone(), MappedMemory::default());
        let closing = mappings.clone();
        device.set_device_lost_callback(move |reason, why| {
            closing.close();
            _ = lost.set(if why.is_empty() { format!("{reason:?}").to_lowercase() } else { why })
        });
        // Without a handler, wgpu panics on an error. After a loss every call fails, which is not worth logging.
        let (count, lost) = (errors.clone(), loss.clone());
        let error_log = Mutex::new(RateLimitedLog::about("GPU errors"));
        device.on_uncaptured_error(Arc::new(move |error| {
            count.fetch_add(1, Ordering::Relaxed);
            if lost.get().is_none() {
                error_log.lock().add(error);
            }
        }));
        let is_software = adapter.get_info().device_type == wgpu::DeviceType::Cpu;
        let f32_usages = adapter.get_texture_format_features(TextureFormat::Rgba32Float).allowed_usages;
        let has_f32 = f32_usages.contains(TextureUsages::RENDER_ATTACHMENT)
            && required_features.contains(Features::FLOAT32_FILTERABLE);
        let precise_format = if has_f32 { TextureFormat::Rgba32Float } else { CANVAS_FORMAT };
        let varyings =
            if is_software { device.limits().max_inter_stage_shader_variables.saturating_sub(2) as usize } else { 0 };
        let (pipelines, creations) = Default::default();
        Ok(Self {
            adapter,
            device,
            queue,
            is_software,
            precise_format,
            varyings,
            pipelines,
            loss,
            mappings,
            creations,
            errors,
        })
    }

    /// The adapter's name, as from [`Gpu::describe`].
    pub fn name(&self) -> String {
        Self::name_of(&self.adapter)
    }

    /// The same for an adapter that is not open.
    pub fn name_of(adapter: &wgpu::Adapter) -> String {
        Self::describe(&adapter.get_info())
    }

    /// An adapter's name for users, with its backend in brackets.
    pub fn describe(info: &wgpu::AdapterInfo) -> String {
        format!("{} ({})", info.name, info.backend)
    }

    /// The largest width or height of a texture, in pixels.
    pub fn max_texture_side(&self) -> u32 {
        self.device.limits().max_texture_dimension_2d
    }

    /// Whether a video frame may come as compressed blocks.
    pub fn takes_blocks(&self) -> bool {
        self.device.features().contains(Features::TEXTURE_COMPRESSION_BC)
    }

    pub(crate) fn check_canvas(&self, canvas: Size) -> Result<()> {
        let max_side = self.max_texture_side();
        if canvas.width.max(canvas.height) > max_side {
            bail!("a canvas of {canvas} is too large for {}; keep each side within {max_side}", self.name());
        }
        let (pixels, millions) = (u64::from(canvas.width) * u64::from(canvas.height), MAX_PIXELS / 1_000_000);
        ensure!(pixels <= MAX_PIXELS, "a canvas of {canvas} is too large; keep it within {millions} million pixels");
        Ok(())
    }

    /// Fails if the device is lost, or has ever reported an error outside [`Gpu::checked`].
    pub fn check(&self) -> Result<()> {
        if let Some(why) = self.loss() {
            bail!("the GPU was lost ({why}); try a smaller canvas, or update its driver");
        }
        match self.errors.load(Ordering::Relaxed) {
            0 => Ok(()),
            _ => bail!("the GPU reported errors, which are logged above; try a smaller canvas, or update its driver"),
        }
    }

    /// Runs `work` in error scopes, and fails with the first validation, internal or out-of-memory error. The scopes
    /// cover only the calling thread.
    pub fn checked<T>(&self, work: impl FnOnce() -> T) -> Result<T> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let scopes = [Validation, Internal, OutOfMemory].map(|filter| self.device.push_error_scope(filter));
        let value = work();
        let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| block_on(scope.pop())).collect();
        errors.first().map_or(Ok(value), |error| Err(anyhow!("{} refuses it: {error}", self.name())))
    }

    /// The device, for creating one object, which `objects_created` counts.
    pub(crate) fn create(&self) -> &wgpu::Device {
        self.creations.fetch_add(1, Ordering::Relaxed);
        &self.device
    }

    /// A counter that rises whenever a texture, buffer, bind group or pipeline is created. It includes wgpu's own live
    /// buffers, so only the difference between two readings is meaningful.
    pub fn objects_created(&self) -> i64 {
        self.creations.load(Ordering::Relaxed) as i64 + self.device.get_internal_counters().hal.buffers.read() as i64
    }

    /// A new command encoder.
    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    /// Blocks until a submission has finished, or all of them for `None`. A failure is logged.
    pub fn wait(&self, submission_index: Option<wgpu::SubmissionIndex>) {
        if let Err(error) = self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None }) {
            log::error!("the GPU did not finish its work: {error}");
        }
    }

    /// Like `wait`, for at most `timeout`. Returns false if the work is still under way.
    pub(crate) fn wait_at_most(&self, submission_index: Option<wgpu::SubmissionIndex>, timeout: Duration) -> bool {
        let wait = wgpu::PollType::Wait { submission_index, timeout: Some(timeout) };
        self.loss().is_some() || !matches!(self.device.poll(wait), Err(wgpu::PollError::Timeout))
    }

    /// Creates a texture with one array layer and one mip level.
    pub fn texture(&self, label: &str, size: Size, format: TextureFormat) -> Texture {
        self.texture_with(label, [size.width, size.height, 1], 1, format)
    }

    pub(crate) fn texture_with(&self, label: &str, size: [u32; 3], mip_levels: u32, format: TextureFormat) -> Texture {
        let [width, height, layers] = size;
        let copying = TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
        let drawing = if format.is_compressed() { TextureUsages::empty() } else { TextureUsages::RENDER_ATTACHMENT };
        let texture = self.create().create_texture(&wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: layers },
            mip_level_count: mip_levels,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: drawing | TextureUsages::TEXTURE_BINDING | copying,
            view_formats: &[],
            texture_binding_view_dimension: (layers > 1).then_some(wgpu::TextureViewDimension::D2Array),
        });
        Texture { view: texture.create_view(&Default::default()), texture }
    }

    pub(crate) fn buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let descriptor = wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false };
        self.create().create_buffer(&descriptor)
    }

    /// Creates a uniform buffer whose content never changes.
    pub(crate) fn constant_buffer(&self, label: &str, floats: &[f32]) -> wgpu::Buffer {
        // `create_buffer_init` panics once the device is lost.
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let buffer = self.buffer(label, size_of_val(floats) as u64, usage);
        self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(floats));
        buffer
    }

    /// Creates a trilinear sampler.
    pub(crate) fn sampler(&self, edge: wgpu::AddressMode) -> wgpu::Sampler {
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

/// Ignores the driver, because updating it is one way to lose a device.
fn is_same_adapter(a: &wgpu::AdapterInfo, b: &wgpu::AdapterInfo) -> bool {
    (a.backend, a.vendor, a.device, &a.device_pci_bus_id, &a.name)
        == (b.backend, b.vendor, b.device, &b.device_pci_bus_id, &b.name)
}

/// Records a copy of `bytes` to `target`, from an `offset` on. `StagingBelt::write_buffer` would panic once the device is lost.
pub(crate) fn upload(
    memory: &MappedMemory,
    belt: &mut StagingBelt,
    encoder: &mut wgpu::CommandEncoder,
    (target, offset): (&wgpu::Buffer, u64),
    bytes: &[u8],
) {
    let Some(size) = BufferSize::new(bytes.len() as u64) else { return };
    let slice = belt.allocate(size, BufferSize::MIN);
    let write = || slice.get_mapped_range_mut().map(|mut mapped| mapped.copy_from_slice(bytes));
    if let Some(Ok(())) = memory.with_views(write) {
        encoder.copy_buffer_to_buffer(slice.buffer(), slice.offset(), target, offset, size.get());
    }
}

impl Texture {
    /// In pixels.
    pub fn size(&self) -> Size {
        Size::new(self.texture.width(), self.texture.height())
    }

    pub(crate) fn binding(&self) -> wgpu::BindingResource<'_> {
        wgpu::BindingResource::TextureView(&self.view)
    }

    /// Records a copy of a texture that has its size and format.
    pub(crate) fn copy_from(&self, encoder: &mut wgpu::CommandEncoder, from: &Self) {
        encoder.copy_texture_to_texture(
            from.texture.as_image_copy(),
            self.texture.as_image_copy(),
            self.texture.size(),
        );
    }

    pub(crate) fn format(&self) -> TextureFormat {
        self.texture.format()
    }

    /// The memory that its texels take, in all layers and mip levels.
    pub(crate) fn bytes(&self) -> u64 {
        let level = |mip| self.texture.size().mip_level_size(mip, wgpu::TextureDimension::D2);
        (0..self.texture.mip_level_count()).map(|mip| self.format().theoretical_memory_footprint(level(mip))).sum()
    }
}
