//! The small texture that the flash guard analyses: a grid of samples from the canvas, and below it one from each
//! window's region.

use crate::{Gpu, Texture, draw_call::Tile};
use afterimage_core::{
    projection::{Projection, Region},
    size::Size,
};

/// The samples in one region. Both sides are primes, so that no regular pattern falls between the samples.
pub const GRID: Size = Size::new(61, 37);
/// Mirrors `MAX_REGIONS` in limiter.wgsl: the canvas, and eight windows.
pub const MAX_REGIONS: usize = 9;

pub struct Probe {
    /// Without duplicates. The first is the whole canvas.
    pub regions: Vec<Region>,
    pub texture: Texture,
    /// For each region, where to draw the picture so that the region fills its grid.
    pub tiles: Vec<Tile>,
}

impl Probe {
    /// The regions to analyse when the windows have these regions `shown`.
    pub fn regions(shown: &[Region]) -> Vec<Region> {
        let mut regions = vec![Projection::default().region];
        for region in shown {
            if !regions.contains(region) && regions.len() < MAX_REGIONS {
                regions.push(*region);
            }
        }
        regions
    }

    pub fn new(gpu: &Gpu, regions: Vec<Region>, format: wgpu::TextureFormat) -> Self {
        let tile = |([left, top, width, height], row): (&Region, u32)| {
            // The viewport's offset and length along one axis, such that just the region falls inside the scissor.
            let span = |start: f64, share: f64, samples: u32| {
                let whole = (f64::from(samples) / share).min(gpu.max_texture_side().into());
                (-(start * whole).min(whole - f64::from(samples)) as f32, whole as f32)
            };
            let ((x, width), (y, height)) = (span(*left, *width, GRID.width), span(*top, *height, GRID.height));
            let top = row * GRID.height;
            Tile { viewport: [x, y + top as f32, width, height], scissor: [0, top, GRID.width, GRID.height] }
        };
        let tiles: Vec<_> = regions.iter().zip(0..).map(tile).collect();
        let texture = gpu.texture("probe", Size::new(GRID.width, GRID.height * tiles.len() as u32), format);
        Self { regions, texture, tiles }
    }
}
