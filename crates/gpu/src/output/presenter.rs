//! The finished picture at the canvas's size, and its ways to windows, to the page and to encoders.

use super::readback::BufferPool;
use crate::{Capture, DrawCall, Gpu, Texture, device::LabelledPipeline, pipeline, shaders};
use afterimage_core::{projection::Projection, size::Size};

const PREVIEW: Size = Size::new(480, 480);

pub struct OutputTexture {
    pub picture: Texture,
    canvas: Size,
    /// The size of a whole picture, which is the canvas's unless the governor has lowered that.
    whole: Size,
    enlarged: Option<(Texture, DrawCall)>,
    project: LabelledPipeline,
    /// For each window, what its stroke was made for.
    windows: Vec<((Size, Projection), DrawCall)>,
    preview: (Texture, DrawCall),
    nv12: (Option<(Size, Texture)>, DrawCall),
    pool: BufferPool,
}

/// A target that shows the picture.
pub struct Window<'a> {
    pub view: &'a wgpu::TextureView,
    pub size: Size,
    pub projection: Projection,
}

/// A wish for the next picture.
pub struct CaptureRequest {
    pub form: Form,
    /// Must not wait for anything.
    pub done: Box<dyn FnOnce(Capture) + Send>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Whole,
    Preview,
    /// Of that size, whose sides are even.
    Nv12(Size),
}

impl OutputTexture {
    pub fn new(gpu: &Gpu, canvas: Size, whole: Size, format: wgpu::TextureFormat) -> Self {
        let picture = gpu.texture("picture", canvas, format);
        let small = canvas.within(Size::new(PREVIEW.width.min(canvas.width.div_ceil(3)), PREVIEW.height));
        let reading = |label, wgsl, format: wgpu::TextureFormat| {
            DrawCall::reading(gpu, pipeline::fullscreen(gpu, label, wgsl, format), &picture.view)
        };
        Self {
            project: pipeline::fullscreen(gpu, "project", shaders::PROJECT, format),
            windows: Vec::new(),
            whole,
            enlarged: None,
            preview: (gpu.texture("preview", small, format), reading("shrink", shaders::SHRINK, format)),
            nv12: (None, reading("nv12", shaders::NV12, wgpu::TextureFormat::R8Unorm)),
            pool: BufferPool::default(),
            picture,
            canvas,
        }
    }

    pub fn project(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, windows: &[Window]) {
        let before = std::mem::take(&mut self.windows);
        for Window { view, size, projection } in windows {
            let known = before.iter().find(|(made_for, _)| *made_for == (*size, *projection)).cloned();
            let (made_for, draw_call) =
                known.unwrap_or_else(|| ((*size, *projection), self.draw_call(gpu, *size, *projection)));
            draw_call.fill(encoder, view);
            self.windows.push((made_for, draw_call));
        }
    }

    fn draw_call(&self, gpu: &Gpu, window: Size, projection: Projection) -> DrawCall {
        let rows = projection.to_region(window, self.whole).map(|[x, y, w]| [x, y, w, 0.0]);
        let numbers: Vec<_> =
            rows.as_flattened().iter().chain(&projection.region).map(|number| *number as f32).collect();
        let (numbers, sampler) = (gpu.uniforms("projection", &numbers), gpu.sampler(wgpu::AddressMode::ClampToEdge));
        let resources = [
            wgpu::BindingResource::TextureView(&self.picture.view),
            wgpu::BindingResource::Sampler(&sampler),
            numbers.as_entire_binding(),
        ];
        DrawCall::new(gpu, self.project.clone(), (0..).zip(resources))
    }

    pub fn fill(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, order: CaptureRequest) {
        let (texture, scaler) = match order.form {
            Form::Whole if self.canvas == self.whole => (&self.picture, None),
            Form::Whole => {
                let format = self.picture.texture.format();
                let make = || {
                    (gpu.texture("enlarged", self.whole, format), DrawCall::scaling(gpu, &self.picture.view, format))
                };
                let (texture, draw_call) = self.enlarged.get_or_insert_with(make);
                (&*texture, Some(&*draw_call))
            }
            Form::Preview => (&self.preview.0, Some(&self.preview.1)),
            Form::Nv12(size) => {
                let (made, scaler) = &mut self.nv12;
                made.take_if(|(made_for, _)| *made_for != size);
                let make =
                    || gpu.texture("nv12", Size::new(size.width, size.height * 3 / 2), wgpu::TextureFormat::R8Unorm);
                (&made.get_or_insert_with(|| (size, make())).1, Some(&*scaler))
            }
        };
        scaler.into_iter().for_each(|scaler| scaler.fill(encoder, &texture.view));
        Capture::take(gpu, encoder, texture, &self.pool, order.done);
    }
}
