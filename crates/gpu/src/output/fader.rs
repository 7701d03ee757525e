//! Crossfades finished, sRGB-encoded pictures: those of different setlists, or of scenes without a master chain.

use crate::{DrawCall, Gpu, Texture, draw_call::Tile, pipeline, shaders};
use afterimage_core::{plan::MAX_ACTIVE_SCENES, size::Size};

/// The values of `count` in fade.wgsl. Most fades are between two scenes, and need not pay for reading more.
const SCENE_COUNTS: [usize; 2] = [2, MAX_ACTIVE_SCENES];

pub struct Fader {
    gpu: Gpu,
    pub size: Size,
    /// A target for each scene's output pass.
    pictures: [Texture; MAX_ACTIVE_SCENES],
    weights: wgpu::Buffer,
    /// One for each of `SCENE_COUNTS`.
    mixes: [DrawCall; 2],
}

impl Fader {
    pub fn new(gpu: &Gpu, size: Size, format: wgpu::TextureFormat) -> Self {
        let pictures: [_; MAX_ACTIVE_SCENES] = std::array::from_fn(|_| gpu.texture("fading scene", size, format));
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let weights = gpu.buffer("weights", size_of::<[f32; MAX_ACTIVE_SCENES]>() as u64, usage);
        let mixes = SCENE_COUNTS.map(|count| {
            let pipeline = pipeline::fullscreen(gpu, "fade", shaders::FADE, &[("count", count as f64)], format);
            let views = pictures.iter().map(Texture::binding);
            DrawCall::new(gpu, pipeline, (0..).zip([weights.as_entire_binding()].into_iter().chain(views)))
                .covering(true)
        });
        Self { gpu: gpu.clone(), size, pictures, weights, mixes }
    }

    /// Records each of the `outputs` into its own texture, and returns the draw that mixes them by their weights. The
    /// weights are written through the queue, so all mixes in one submission use the last ones.
    pub fn mix(&self, encoder: &mut wgpu::CommandEncoder, outputs: &[(DrawCall, f32)], tiles: &[Tile]) -> DrawCall {
        let weights: [f32; MAX_ACTIVE_SCENES] = std::array::from_fn(|n| outputs.get(n).map_or(0.0, |output| output.1));
        self.gpu.queue.write_buffer(&self.weights, 0, bytemuck::bytes_of(&weights));
        for ((draw_call, _), picture) in outputs.iter().zip(&self.pictures) {
            draw_call.fill_tiles(encoder, &picture.view, tiles);
        }
        self.mixes[usize::from(outputs.len() > SCENE_COUNTS[0])].clone()
    }
}
