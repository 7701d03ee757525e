//! The windows' surfaces: keeps each at its window's size, replaces one that fails, and acquires their textures.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, ensure};
use crossbeam_channel::{Receiver, Sender};
use wgpu::{AdapterInfo, CurrentSurfaceTexture, PresentMode, Surface, SurfaceConfiguration, TextureFormat};
use winit::event_loop::OwnedDisplayHandle;

use super::shared_window::{SharedWindow, WindowState};
use afterimage_core::{
    projection::Projection,
    size::Size,
    status::{Status, Topic},
};
use afterimage_gpu::{Gpu, WindowTarget};

/// How long a frame waits for the texture of the first window, which paces the show, and for each other window's.
const FIRST_WINDOW_TIMEOUT: Duration = Duration::from_millis(45);
const OTHER_WINDOW_TIMEOUT: Duration = Duration::from_millis(2);
/// The pause before a window gets another surface, once two in a row have failed.
const RETRY_INTERVAL: Duration = Duration::from_millis(500);

pub struct WindowSurfaces {
    /// At least one.
    pub windows: Vec<SharedWindow>,
    display: OwnedDisplayHandle,
    uses_vsync: bool,
    status: Status,
    /// One for each window, or none while there is no GPU.
    surfaces: Vec<WindowSurface>,
}

struct WindowSurface {
    window: SharedWindow,
    /// Counted from 1, for messages.
    number: usize,
    status: Status,
    instance: wgpu::Instance,
    gpu: Gpu,
    /// `None` from a failure until it has been created again.
    surface: Option<Arc<Surface<'static>>>,
    failures_in_a_row: u32,
    retry_at: Instant,
    config: SurfaceConfiguration,
    needs_configuring: bool,
    /// To and from the thread that acquires textures. For a hidden window, acquiring may never return.
    acquire: Sender<Arc<Surface<'static>>>,
    acquired: Receiver<CurrentSurfaceTexture>,
    is_acquiring: bool,
}

/// The texture that one window will show next.
pub struct WindowFrame {
    texture: wgpu::SurfaceTexture,
    view: wgpu::TextureView,
    projection: Projection,
}

impl WindowFrame {
    pub fn target(&self) -> WindowTarget<'_> {
        let size = Size::new(self.texture.texture.width(), self.texture.texture.height());
        WindowTarget { view: &self.view, size, projection: self.projection }
    }

    pub fn present(self, gpu: &Gpu) {
        gpu.queue.present(self.texture);
    }
}

impl WindowSurfaces {
    /// `uses_vsync` must be false on systems where presenting to a hidden window with vsync never returns.
    pub fn new(display: OwnedDisplayHandle, windows: Vec<SharedWindow>, uses_vsync: bool, status: Status) -> Self {
        Self { windows, display, uses_vsync, status, surfaces: Vec::new() }
    }

    /// Opens the `wanted` adapter, or else the best one for the first window. Also returns the format to draw in.
    pub fn open(&mut self, wanted: Option<&AdapterInfo>) -> Result<(Gpu, TextureFormat)> {
        // A window can have only one surface at a time.
        self.close();
        // An old instance may go on listing the adapters that existed when it was made.
        let descriptor = wgpu::InstanceDescriptor::new_with_display_handle_from_env(Box::new(self.display.clone()));
        let instance = Gpu::instance_for(descriptor);
        let surfaces = self.windows.iter().map(|window| window.create_surface(&instance));
        let surfaces = surfaces.collect::<Result<Vec<_>>>().context(
            "no GPU adapter can draw in a window. Install your graphics card's driver; on Debian or Ubuntu, \
             `apt install mesa-vulkan-drivers libvulkan1` also brings one that needs no GPU",
        )?;
        let gpu = match wanted {
            Some(wanted) => Gpu::reopen(&instance, surfaces.first(), wanted)?,
            None => Gpu::open(&instance, surfaces.first())?,
        };
        let config = base_config(&surfaces[0], &gpu)?;
        let set_up = |(surface, number): (Surface<'static>, usize)| {
            let wgpu::SurfaceCapabilities { formats, present_modes, .. } = surface.get_capabilities(&gpu.adapter);
            ensure!(formats.contains(&config.format), "the GPU cannot draw in window {number} as it does in the first");
            let uses_vsync = self.uses_vsync && number == 1 || !present_modes.contains(&PresentMode::Mailbox);
            let present_mode = if uses_vsync { PresentMode::Fifo } else { PresentMode::Mailbox };
            let (acquire, acquired) = spawn_acquirer();
            self.status.clear(Topic::Window(number));
            Ok(WindowSurface {
                window: self.windows[number - 1].clone(),
                number,
                status: self.status.clone(),
                instance: instance.clone(),
                gpu: gpu.clone(),
                surface: Some(Arc::new(surface)),
                failures_in_a_row: 0,
                retry_at: Instant::now(),
                config: SurfaceConfiguration { present_mode, ..config.clone() },
                needs_configuring: true,
                acquire,
                acquired,
                is_acquiring: false,
            })
        };
        self.surfaces = surfaces.into_iter().zip(1..).map(set_up).collect::<Result<_>>()?;
        Ok((gpu, config.format.remove_srgb_suffix()))
    }

    /// Drops the surfaces, and with them their references to the GPU.
    pub fn close(&mut self) {
        self.surfaces.clear();
    }

    /// Asks every window for a texture before it waits for any.
    pub fn wait_for_frames(&mut self) -> Vec<WindowFrame> {
        let timeout = |surface: &mut WindowSurface| match (surface.start_acquiring(), surface.number) {
            (false, _) => Duration::ZERO,
            (true, 1) => FIRST_WINDOW_TIMEOUT,
            (true, _) => OTHER_WINDOW_TIMEOUT,
        };
        let timeouts: Vec<_> = self.surfaces.iter_mut().map(timeout).collect();
        self.surfaces.iter_mut().zip(timeouts).filter_map(|(surface, timeout)| surface.take_frame(timeout)).collect()
    }
}

/// Prefers a plain 8-bit format, because the output pass does its own sRGB encoding and dithering.
fn base_config(surface: &Surface, gpu: &Gpu) -> Result<SurfaceConfiguration> {
    let mut config = surface.get_default_config(&gpu.adapter, 1, 1).context("the GPU cannot draw in this window")?;
    let is_plain = |format: &TextureFormat| matches!(format, TextureFormat::Bgra8Unorm | TextureFormat::Rgba8Unorm);
    config.format = surface.get_capabilities(&gpu.adapter).formats.into_iter().find(is_plain).unwrap_or(config.format);
    config.view_formats =
        Vec::from_iter(Some(config.format.remove_srgb_suffix()).filter(|plain| *plain != config.format));
    Ok(config)
}

fn spawn_acquirer() -> (Sender<Arc<Surface<'static>>>, Receiver<CurrentSurfaceTexture>) {
    let (requests, surfaces) = crossbeam_channel::bounded(1);
    let (reply, textures) = crossbeam_channel::bounded(1);
    // This drops the surface before the reply, which may lead to a new surface for the same window.
    let acquire = |surface: Arc<Surface>| {
        catch_unwind(AssertUnwindSafe(|| surface.get_current_texture())).unwrap_or(CurrentSurfaceTexture::Lost)
    };
    thread::spawn(move || surfaces.iter().map(acquire).try_for_each(|texture| reply.send(texture).ok()));
    (requests, textures)
}

impl WindowSurface {
    /// Returns false if the window is invisible or failing, or if the last request is still unanswered.
    fn start_acquiring(&mut self) -> bool {
        let WindowState { size, is_hidden, .. } = *self.window.state();
        if self.is_acquiring || is_hidden || size.width == 0 || size.height == 0 || Instant::now() < self.retry_at {
            return false;
        }
        match self.configured_surface(size) {
            Ok(surface) => self.is_acquiring = self.acquire.send(surface).is_ok(),
            Err(error) => self.fail(&error),
        }
        self.is_acquiring
    }

    /// On an error the surface is dropped, because wgpu panics if one is asked for a texture after a failed
    /// `configure`.
    fn configured_surface(&mut self, size: Size) -> Result<Arc<Surface<'static>>> {
        let (surface, is_new) = match self.surface.take() {
            Some(surface) => (surface, false),
            None => (Arc::new(self.window.create_surface(&self.instance)?), true),
        };
        let size = (size.width.min(self.gpu.max_texture_side()), size.height.min(self.gpu.max_texture_side()));
        if std::mem::take(&mut self.needs_configuring) || is_new || size != (self.config.width, self.config.height) {
            (self.config.width, self.config.height) = size;
            self.gpu.checked(|| surface.configure(&self.gpu.device, &self.config))?;
            // An error scope does not see the errors of a lost device.
            ensure!(self.gpu.loss().is_none(), "the GPU was lost");
        }
        Ok(self.surface.insert(surface).clone())
    }

    /// One failure is normal while a window changes its size or its monitor, so only the second is reported.
    fn fail(&mut self, error: &anyhow::Error) {
        self.surface = None;
        self.failures_in_a_row = self.failures_in_a_row.saturating_add(1);
        if self.failures_in_a_row > 1 {
            self.retry_at = Instant::now() + RETRY_INTERVAL;
            let cause = format!("{error:#}").split_whitespace().collect::<Vec<_>>().join(" ");
            let fault = format!("window {} cannot be drawn in, and is tried again: {cause}", self.number);
            self.status.error(Topic::Window(self.number), fault);
        }
    }

    fn take_frame(&mut self, timeout: Duration) -> Option<WindowFrame> {
        use CurrentSurfaceTexture::{Lost, Occluded, Outdated, Suboptimal, Success, Timeout, Validation};
        let acquired = self.acquired.recv_timeout(timeout).ok()?;
        self.is_acquiring = false;
        self.needs_configuring = matches!(acquired, Suboptimal(_) | Outdated);
        let texture = match acquired {
            Success(texture) | Suboptimal(texture) => texture,
            Outdated | Timeout | Occluded => return None,
            Lost | Validation => {
                self.fail(&anyhow!("its surface was lost"));
                return None;
            }
        };
        if std::mem::take(&mut self.failures_in_a_row) > 1 {
            self.status.clear(Topic::Window(self.number));
        }
        let format = Some(self.config.format.remove_srgb_suffix());
        let view = texture.texture.create_view(&wgpu::TextureViewDescriptor { format, ..Default::default() });
        Some(WindowFrame { texture, view, projection: self.window.state().projection })
    }
}
