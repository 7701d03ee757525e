//! Mixes finished pictures: those of two setlists, or of scenes that no master chain follows.

use crate::{DrawCall, Gpu, Texture, draw_call::Tile, pipeline, shaders};
use afterimage_core::{plan::MAX_ACTIVE_SCENES, size::Size};

/// Most fades are between two scenes, and need not pay for reading more.
const COUNTS: [usize; 2] = [2, MAX_ACTIVE_SCENES];

pub struct Fader {
    gpu: Gpu,
    pub size: Size,
    /// One for each voice to draw into.
    pictures: [Texture; MAX_ACTIVE_SCENES],
    weights: wgpu::Buffer,
    mixes: [DrawCall; 2],
}

impl Fader {
    pub fn new(gpu: &Gpu, size: Size, format: wgpu::TextureFormat) -> Self {
        let pictures: [_; MAX_ACTIVE_SCENES] = std::array::from_fn(|_| gpu.texture("voice", size, format));
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let weights = gpu.buffer("weights", size_of::<[f32; MAX_ACTIVE_SCENES]>() as u64, usage);
        let mixes = COUNTS.map(|count| {
            let pipeline = pipeline::fullscreen_with(gpu, "fade", shaders::FADE, &[("count", count as f64)], format);
            let views = pictures.iter().map(|picture| wgpu::BindingResource::TextureView(&picture.view));
            DrawCall::new(gpu, pipeline, (0..).zip([weights.as_entire_binding()].into_iter().chain(views)))
        });
        Self { gpu: gpu.clone(), size, pictures, weights, mixes }
    }

    /// Records each voice's picture, and gives the stroke that mixes them by their weights. A submission has room for one
    /// set of weights.
    pub fn mix(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        active_scenes: &[(DrawCall, f32)],
        tiles: &[Tile],
    ) -> DrawCall {
        let weights: [f32; MAX_ACTIVE_SCENES] =
            std::array::from_fn(|active| active_scenes.get(active).map_or(0.0, |(_, weight)| *weight));
        self.gpu.queue.write_buffer(&self.weights, 0, bytemuck::bytes_of(&weights));
        active_scenes
            .iter()
            .zip(&self.pictures)
            .for_each(|((draw_call, _), picture)| draw_call.fill_tiles(encoder, &picture.view, tiles));
        self.mixes[usize::from(active_scenes.len() > COUNTS[0])].clone()
    }
}
