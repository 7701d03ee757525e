//! The window's surface, kept at the window's size.

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};
use wgpu::{CurrentSurfaceTexture, TextureFormat};
use winit::{dpi::PhysicalSize, window::Window};

use crate::{render::Gpu, size::Size};

/// The window's size, as its own thread last heard it. Asking the window could wait for that thread.
#[derive(Clone)]
pub struct WindowSize(Arc<Mutex<Size>>);

impl WindowSize {
    pub fn new(size: PhysicalSize<u32>) -> Self {
        Self(Arc::new(Mutex::new(Size::new(size.width, size.height))))
    }

    pub fn set(&self, size: PhysicalSize<u32>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Size::new(size.width, size.height);
    }

    pub fn get(&self) -> Size {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct Screen {
    pub gpu: Gpu,
    instance: wgpu::Instance,
    window: Arc<Window>,
    size: WindowSize,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    stale: bool,
}

pub struct Frame {
    texture: wgpu::SurfaceTexture,
    pub view: wgpu::TextureView,
    pub size: Size,
}

impl Screen {
    pub fn new(instance: wgpu::Instance, window: Arc<Window>, size: WindowSize) -> Result<Self> {
        let surface = instance.create_surface(window.clone()).context(
            "no GPU adapter can draw in a window. Install your graphics card's driver; on Debian or Ubuntu, \
             `apt install mesa-vulkan-drivers libvulkan1` also brings one that needs no GPU",
        )?;
        let gpu = Gpu::open(&instance, Some(&surface))?;
        let mut config =
            surface.get_default_config(&gpu.adapter, 1, 1).context("the GPU cannot draw in this window")?;
        // The output pass encodes and dithers for 8 bits itself.
        let plain = |format: &TextureFormat| matches!(format, TextureFormat::Bgra8Unorm | TextureFormat::Rgba8Unorm);
        config.format = surface.get_capabilities(&gpu.adapter).formats.into_iter().find(plain).unwrap_or(config.format);
        config.view_formats =
            Vec::from_iter(Some(config.format.remove_srgb_suffix()).filter(|plain| *plain != config.format));
        config.present_mode = wgpu::PresentMode::Fifo;
        Ok(Self { gpu, instance, window, size, surface, config, stale: true })
    }

    pub fn format(&self) -> TextureFormat {
        self.config.format.remove_srgb_suffix()
    }

    /// Waits for the display. There is no frame while the window is hidden or its surface is being made again.
    pub fn next_frame(&mut self) -> Option<Frame> {
        let Size { width, height } = self.size.get();
        let size = Size::new(width.min(self.gpu.longest_side()), height.min(self.gpu.longest_side()));
        if width == 0 || height == 0 {
            return None;
        }
        if std::mem::take(&mut self.stale) || size != Size::new(self.config.width, self.config.height) {
            (self.config.width, self.config.height) = (size.width, size.height);
            self.surface.configure(&self.gpu.device, &self.config);
        }
        let texture = match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(texture) => texture,
            CurrentSurfaceTexture::Suboptimal(texture) => {
                self.stale = true;
                texture
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => return None,
            CurrentSurfaceTexture::Outdated | CurrentSurfaceTexture::Validation => {
                self.stale = true;
                return None;
            }
            CurrentSurfaceTexture::Lost => {
                self.stale = true;
                self.surface = self.instance.create_surface(self.window.clone()).ok()?;
                return None;
            }
        };
        let view = texture
            .texture
            .create_view(&wgpu::TextureViewDescriptor { format: Some(self.format()), ..Default::default() });
        Some(Frame { texture, view, size })
    }

    pub fn present(&self, frame: Frame) {
        self.gpu.queue.present(frame.texture);
    }
}
