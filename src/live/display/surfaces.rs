//! The windows' surfaces, each kept at its window's size.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    thread::{self, ThreadId},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, ensure};
use crossbeam_channel::{Receiver, Sender};
use parking_lot::{Mutex, MutexGuard};
use wgpu::{AdapterInfo, CurrentSurfaceTexture, PresentMode, Surface, TextureFormat};
use winit::{event_loop::OwnedDisplayHandle, window::Window};

use afterimage_core::{
    projection::Projection,
    size::Size,
    status::{Status, Topic},
};
use afterimage_gpu::{self, Gpu};

/// How long a frame waits for the first window, which gives the show its beat, and for each other.
const PATIENCE: [Duration; 2] = [Duration::from_millis(45), Duration::from_millis(2)];

/// A window that is being dragged may not answer.
const LONGEST_ORDER: Duration = Duration::from_millis(250);
/// How long a window rests before it gets another surface, after two have failed.
const RETRY: Duration = Duration::from_millis(500);
/// For a monitor that does not say.
pub const USUAL_REFRESH_RATE: f64 = 60.0;

/// A window, and what its own thread last heard of it. Asking the window could wait for that thread.
#[derive(Clone)]
pub struct Pane {
    pub window: Arc<Window>,
    state: Arc<Mutex<PaneState>>,
    status: Status,
    /// macOS and Windows let only the window's own thread make a surface, so others order it there.
    thread: ThreadId,
    orders: (Sender<Order>, Receiver<Order>),
}

type Order = (wgpu::Instance, Sender<Result<Surface<'static>>>);

#[derive(Clone, Copy)]
pub struct PaneState {
    pub size: Size,
    pub is_hidden: bool,
    /// In hertz, of the monitor that it is on.
    pub refresh_rate: f64,
    pub projection: Projection,
}

impl Pane {
    pub fn new(window: Window, projection: Projection, status: Status) -> Self {
        let size = Size::new(window.inner_size().width, window.inner_size().height);
        Self {
            window: Arc::new(window),
            status,
            state: Arc::new(Mutex::new(PaneState {
                size,
                is_hidden: false,
                refresh_rate: USUAL_REFRESH_RATE,
                projection,
            })),
            thread: thread::current().id(),
            orders: crossbeam_channel::bounded(1),
        }
    }

    fn surface(&self, instance: &wgpu::Instance) -> Result<Surface<'static>> {
        if thread::current().id() == self.thread {
            return Ok(instance.create_surface(self.window.clone())?);
        }
        let (made, surface) = crossbeam_channel::bounded(1);
        drop(self.orders.0.try_send((instance.clone(), made)));
        surface.recv_timeout(LONGEST_ORDER).context("the window does not answer")?
    }

    /// For the window's own thread.
    pub fn fill_orders(&self) {
        self.orders.1.try_iter().for_each(|(instance, made)| drop(made.send(self.surface(&instance))));
    }

    pub fn state(&self) -> MutexGuard<'_, PaneState> {
        self.state.lock()
    }
}

pub struct Screens {
    pub panes: Vec<Pane>,
    display: OwnedDisplayHandle,
    waits_for_display: bool,
    /// Empty while there is no GPU.
    screens: Vec<Screen>,
}

struct Screen {
    pane: Pane,
    /// From 1, for messages.
    number: usize,
    instance: wgpu::Instance,
    gpu: Gpu,
    /// None after it was lost or has failed, until it has been made again.
    surface: Option<Arc<Surface<'static>>>,
    /// How many surfaces have failed since its last frame, and when another may be tried.
    failures: u32,
    retry_at: Instant,
    config: wgpu::SurfaceConfiguration,
    is_stale: bool,
    /// A thread waits for the next texture, since for a hidden window that may take for ever.
    asks: Sender<Arc<Surface<'static>>>,
    textures: Receiver<CurrentSurfaceTexture>,
    is_awaited: bool,
}

pub struct Frame {
    texture: wgpu::SurfaceTexture,
    view: wgpu::TextureView,
    projection: Projection,
}

impl Frame {
    pub fn window(&self) -> afterimage_gpu::Window<'_> {
        let texture = &self.texture.texture;
        afterimage_gpu::Window {
            view: &self.view,
            size: Size::new(texture.width(), texture.height()),
            projection: self.projection,
        }
    }

    pub fn present(self, gpu: &Gpu) {
        gpu.queue.present(self.texture);
    }
}

impl Screens {
    /// `waits_for_display` is false where presenting to a hidden window would then never return.
    pub fn new(display: OwnedDisplayHandle, panes: &[Pane], waits_for_display: bool) -> Self {
        Self { panes: panes.into(), display, waits_for_display, screens: Vec::new() }
    }

    /// Opens the `wanted` adapter, or without one the best for the first window. Also gives the format to draw in.
    pub fn open(&mut self, wanted: Option<&AdapterInfo>) -> Result<(Gpu, TextureFormat)> {
        // A window takes one surface at a time.
        self.close();
        // An instance may go on listing the adapters that there were when it was made.
        let descriptor = wgpu::InstanceDescriptor::new_with_display_handle_from_env(Box::new(self.display.clone()));
        let (instance, panes) = (Gpu::instance_for(descriptor), &self.panes);
        let surfaces = panes.iter().map(|pane| pane.surface(&instance)).collect::<Result<Vec<_>>>().context(
            "no GPU adapter can draw in a window. Install your graphics card's driver; on Debian or Ubuntu, \
             `apt install mesa-vulkan-drivers libvulkan1` also brings one that needs no GPU",
        )?;
        let gpu = match wanted {
            Some(wanted) => Gpu::reopen(&instance, surfaces.first(), wanted)?,
            None => Gpu::open(&instance, surfaces.first())?,
        };
        let mut config =
            surfaces[0].get_default_config(&gpu.adapter, 1, 1).context("the GPU cannot draw in this window")?;
        // The output pass encodes and dithers for 8 bits itself.
        let plain = |format: &TextureFormat| matches!(format, TextureFormat::Bgra8Unorm | TextureFormat::Rgba8Unorm);
        config.format =
            surfaces[0].get_capabilities(&gpu.adapter).formats.into_iter().find(plain).unwrap_or(config.format);
        config.view_formats =
            Vec::from_iter(Some(config.format.remove_srgb_suffix()).filter(|plain| *plain != config.format));
        let mut screens = Vec::new();
        for (pane, surface) in panes.iter().zip(surfaces) {
            let able = surface.get_capabilities(&gpu.adapter);
            ensure!(
                able.formats.contains(&config.format),
                "the GPU cannot draw in window {} as it does in the first",
                screens.len() + 1
            );
            let waits =
                self.waits_for_display && screens.is_empty() || !able.present_modes.contains(&PresentMode::Mailbox);
            let config = wgpu::SurfaceConfiguration {
                present_mode: if waits { PresentMode::Fifo } else { PresentMode::Mailbox },
                ..config.clone()
            };
            screens.push(Screen::new(pane.clone(), screens.len() + 1, &instance, &gpu, surface, config));
        }
        self.screens = screens;
        Ok((gpu, config.format.remove_srgb_suffix()))
    }

    /// Lets go of the surfaces and the GPU.
    pub fn close(&mut self) {
        self.screens.clear();
    }

    /// The format to draw in, while there is a GPU.
    pub fn format(&self) -> Option<TextureFormat> {
        self.screens.first().map(|screen| screen.config.format.remove_srgb_suffix())
    }

    /// That of the first window, which paces the show.
    pub fn refresh_rate(&self) -> f64 {
        self.panes[0].state().refresh_rate
    }

    /// Waits for the display. A window has no frame while it is hidden, or its surface is being made again.
    pub fn next_frames(&mut self) -> Vec<Frame> {
        let asked: Vec<_> = self.screens.iter_mut().map(Screen::ask).collect();
        let patience = |place: usize| if asked[place] { PATIENCE[place.min(1)] } else { Duration::ZERO };
        self.screens.iter_mut().enumerate().filter_map(|(place, screen)| screen.take(patience(place))).collect()
    }
}

impl Screen {
    fn new(
        pane: Pane,
        number: usize,
        instance: &wgpu::Instance,
        gpu: &Gpu,
        surface: Surface<'static>,
        config: wgpu::SurfaceConfiguration,
    ) -> Self {
        let ((asks, asked), (given, textures)) =
            (crossbeam_channel::bounded::<Arc<Surface>>(1), crossbeam_channel::bounded(1));
        // The surface is let go before the answer, which may lead to another being made for the same window.
        let acquire = |surface: Arc<Surface>| {
            catch_unwind(AssertUnwindSafe(|| surface.get_current_texture())).unwrap_or(CurrentSurfaceTexture::Lost)
        };
        thread::spawn(move || asked.iter().map(acquire).try_for_each(|texture| given.send(texture).ok()));
        pane.status.clear(Topic::Window(number));
        Self {
            pane,
            number,
            instance: instance.clone(),
            gpu: gpu.clone(),
            surface: Some(Arc::new(surface)),
            failures: 0,
            retry_at: Instant::now(),
            config,
            is_stale: true,
            asks,
            textures,
            is_awaited: false,
        }
    }

    /// Asks for a texture, unless the window cannot be seen or has not yet answered.
    fn ask(&mut self) -> bool {
        let PaneState { size, is_hidden, .. } = *self.pane.state();
        let rests = Instant::now() < self.retry_at;
        if self.is_awaited || is_hidden || size.width == 0 || size.height == 0 || rests {
            return false;
        }
        match self.configured(size) {
            Ok(surface) => self.is_awaited = self.asks.send(surface).is_ok(),
            Err(error) => self.fail(&error),
        }
        self.is_awaited
    }

    /// wgpu panics if a surface is asked for a texture after its `configure` has failed.
    fn configured(&mut self, size: Size) -> Result<Arc<Surface<'static>>> {
        let (surface, is_new) = match self.surface.take() {
            Some(surface) => (surface, false),
            None => (Arc::new(self.pane.surface(&self.instance)?), true),
        };
        let size = (size.width.min(self.gpu.longest_side()), size.height.min(self.gpu.longest_side()));
        if std::mem::take(&mut self.is_stale) || is_new || size != (self.config.width, self.config.height) {
            (self.config.width, self.config.height) = size;
            self.gpu.checked(|| surface.configure(&self.gpu.device, &self.config))?;
            // An error scope does not see the errors of a lost device.
            ensure!(self.gpu.loss().is_none(), "the GPU was lost");
        }
        Ok(self.surface.insert(surface).clone())
    }

    /// One failure is usual while a window changes its size or its monitor, so only the second is reported.
    fn fail(&mut self, error: &anyhow::Error) {
        self.surface = None;
        self.failures = self.failures.saturating_add(1);
        if self.failures > 1 {
            self.retry_at = Instant::now() + RETRY;
            let why = format!("{error:#}").split_whitespace().collect::<Vec<_>>().join(" ");
            let fault = format!("window {} cannot be drawn in, and is tried again: {why}", self.number);
            self.pane.status.error(Topic::Window(self.number), fault);
        }
    }

    fn take(&mut self, patience: Duration) -> Option<Frame> {
        let answer = self.textures.recv_timeout(patience).ok()?;
        self.is_awaited = false;
        self.is_stale = matches!(answer, CurrentSurfaceTexture::Suboptimal(_) | CurrentSurfaceTexture::Outdated);
        let texture = match answer {
            CurrentSurfaceTexture::Success(texture) | CurrentSurfaceTexture::Suboptimal(texture) => texture,
            CurrentSurfaceTexture::Outdated | CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => {
                return None;
            }
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => {
                self.fail(&anyhow!("its surface was lost"));
                return None;
            }
        };
        if std::mem::take(&mut self.failures) > 1 {
            self.pane.status.clear(Topic::Window(self.number));
        }
        let format = Some(self.config.format.remove_srgb_suffix());
        let view = texture.texture.create_view(&wgpu::TextureViewDescriptor { format, ..Default::default() });
        Some(Frame { texture, view, projection: self.pane.state().projection })
    }
}
