//! Mixes the pictures of the scenes in a fade.

use super::{Gpu, Texture, pipeline};
use crate::{engine::MOST_VOICES, size::Size};

/// Most fades are between two scenes, and need not pay for reading more.
const COUNTS: [usize; 2] = [2, MOST_VOICES];

pub struct Fader {
    gpu: Gpu,
    /// One for each voice to draw into.
    pub pictures: [Texture; MOST_VOICES],
    weights: wgpu::Buffer,
    passes: [(wgpu::RenderPipeline, wgpu::BindGroup); 2],
}

impl Fader {
    pub fn new(gpu: &Gpu, canvas: Size, format: wgpu::TextureFormat) -> Self {
        let pictures: [_; MOST_VOICES] = std::array::from_fn(|_| gpu.texture("voice", canvas, format));
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let weights = gpu.buffer("weights", size_of::<[f32; MOST_VOICES]>() as u64, usage);
        let passes = COUNTS.map(|count| {
            let pipeline = pipeline::covering(
                gpu,
                "fade",
                include_str!("../../shaders/lib/fade.wgsl"),
                &[("count", count as f64)],
                format,
            );
            let views = pictures.iter().map(|picture| wgpu::BindingResource::TextureView(&picture.view));
            let resources = [weights.as_entire_binding()].into_iter().chain(views);
            let group = pipeline::bind_group(gpu, &pipeline.get_bind_group_layout(0), (0..).zip(resources));
            (pipeline, group)
        });
        Self { gpu: gpu.clone(), pictures, weights, passes }
    }

    /// Records the mix of the first pictures, one for each of `weights`. A submission has room for one mix.
    pub fn draw(&self, encoder: &mut wgpu::CommandEncoder, weights: &[f32], target: &wgpu::TextureView) {
        let padded: [f32; MOST_VOICES] = std::array::from_fn(|voice| weights.get(voice).copied().unwrap_or(0.0));
        self.gpu.queue.write_buffer(&self.weights, 0, bytemuck::bytes_of(&padded));
        let (pipeline, group) = &self.passes[usize::from(weights.len() > COUNTS[0])];
        pipeline::cover(&mut pipeline::clear(encoder, target, wgpu::Color::BLACK), pipeline, group, 3);
    }
}
