//! Holds the finished frame in a texture, projects it into windows, and converts it for captures.

use super::readback::BufferPool;
use crate::{Capture, DrawCall, Gpu, Texture, device::LabelledPipeline, pipeline, shaders};
use afterimage_core::{projection::Projection, size::Size};

const MAX_PREVIEW: Size = Size::new(480, 480);

pub struct Presenter {
    /// The finished frame, at the canvas's size. The caller draws it before projecting or capturing.
    pub picture: Texture,
    /// The canvas's size before it was scaled down to keep up the frame rate.
    full_size: Size,
    /// The frame at `full_size`, and the draw that fills it. Only needed while the canvas is scaled down.
    enlarged: Option<(Texture, DrawCall)>,
    project: LabelledPipeline,
    /// The draws of the last frame's windows, by size and projection.
    windows: Vec<((Size, Projection), DrawCall)>,
    preview: Texture,
    to_preview: DrawCall,
    nv12: Option<Texture>,
    to_nv12: DrawCall,
    pool: BufferPool,
}

/// A render target that shows the frame, usually a window's surface.
pub struct WindowTarget<'a> {
    /// Must have the format that the renderer was created with.
    pub view: &'a wgpu::TextureView,
    /// The size of `view`, in pixels.
    pub size: Size,
    /// Which part of the canvas it shows, and where.
    pub projection: Projection,
}

/// A request to read back the next frame.
pub struct CaptureRequest {
    /// The size and pixel format to deliver.
    pub format: CaptureFormat,
    /// Receives the frame, on whichever thread next polls or submits after the GPU has finished it. Must not block. It
    /// is dropped uncalled if the readback fails.
    pub done: Box<dyn FnOnce(Capture) + Send>,
}

/// The size and pixel format of a capture.
#[derive(Clone, Copy, PartialEq)]
pub enum CaptureFormat {
    /// In the renderer's format, at the canvas's full size even while the canvas is scaled down.
    Full,
    /// In the renderer's format, within 480×480 pixels and a third of the canvas's width.
    Preview,
    /// Limited-range BT.709 NV12, scaled to this size. Both sides must be even.
    Nv12(Size),
}

impl Presenter {
    pub fn new(gpu: &Gpu, canvas: Size, full_size: Size, format: wgpu::TextureFormat) -> Self {
        let picture = gpu.texture("picture", canvas, format);
        let preview_size =
            canvas.within(Size::new(MAX_PREVIEW.width.min(canvas.width.div_ceil(3)), MAX_PREVIEW.height));
        let sampling = |label, wgsl, format: wgpu::TextureFormat| {
            DrawCall::sampling(gpu, pipeline::fullscreen(gpu, label, wgsl, &[], format), &picture.view)
        };
        Self {
            project: pipeline::fullscreen(gpu, "project", shaders::PROJECT, &[], format),
            windows: Vec::new(),
            full_size,
            enlarged: None,
            preview: gpu.texture("preview", preview_size, format),
            to_preview: sampling("shrink", shaders::SHRINK, format),
            nv12: None,
            to_nv12: sampling("nv12", shaders::NV12, wgpu::TextureFormat::R8Unorm),
            pool: BufferPool::default(),
            picture,
        }
    }

    /// Records a draw of the frame into each window.
    pub fn project(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, windows: &[WindowTarget]) {
        let previous = std::mem::take(&mut self.windows);
        for WindowTarget { view, size, projection } in windows {
            let key = (*size, *projection);
            let cached = previous.iter().find(|(other, _)| *other == key).map(|(_, draw_call)| draw_call.clone());
            let draw_call = cached.unwrap_or_else(|| self.draw_call(gpu, *size, *projection));
            draw_call.fill(encoder, view);
            self.windows.push((key, draw_call));
        }
    }

    fn draw_call(&self, gpu: &Gpu, window: Size, projection: Projection) -> DrawCall {
        // `Projection` in project.wgsl.
        let rows = projection.to_region(window, self.full_size).map(|[x, y, w]| [x, y, w, 0.0]);
        let uniforms: Vec<_> =
            rows.as_flattened().iter().chain(&projection.region).map(|number| *number as f32).collect();
        let uniforms = gpu.constant_buffer("projection", &uniforms);
        let sampler = gpu.sampler(wgpu::AddressMode::ClampToEdge);
        let resources =
            [self.picture.binding(), wgpu::BindingResource::Sampler(&sampler), uniforms.as_entire_binding()];
        DrawCall::new(gpu, self.project.clone(), (0..).zip(resources))
    }

    /// Records the conversion and readback of the frame.
    pub fn capture(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, request: CaptureRequest) {
        let (texture, conversion) = match request.format {
            CaptureFormat::Full if self.picture.size() == self.full_size => (&self.picture, None),
            CaptureFormat::Full => {
                let (from, format) = (&self.picture.view, self.picture.format());
                let create = || (gpu.texture("enlarged", self.full_size, format), DrawCall::scaling(gpu, from, format));
                let (texture, draw_call) = self.enlarged.get_or_insert_with(create);
                (&*texture, Some(&*draw_call))
            }
            CaptureFormat::Preview => (&self.preview, Some(&self.to_preview)),
            CaptureFormat::Nv12(size) => {
                // The chroma rows follow the luma rows.
                let size = Size::new(size.width, size.height * 3 / 2);
                self.nv12.take_if(|texture| texture.size() != size);
                let create = || gpu.texture("nv12", size, wgpu::TextureFormat::R8Unorm);
                (&*self.nv12.get_or_insert_with(create), Some(&self.to_nv12))
            }
        };
        if let Some(conversion) = conversion {
            conversion.fill(encoder, &texture.view);
        }
        self.pool.read_back(gpu, encoder, texture, request.done);
    }
}
