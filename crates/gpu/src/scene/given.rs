//! Runs the master bus or a transition: stages that are given finished pictures, and have no history.

use wgpu::{CommandEncoder, TextureFormat};

use super::{master_chain::MasterChain, prefetch::BufferPrefetch, renderer::SceneRenderer, resources::SceneTick};
use crate::{CANVAS_FORMAT, DrawCall, Gpu, Texture, draw_call::render_pass};
use afterimage_core::{graph::Resource, plan::Plan, size::Size};

pub struct GivenRenderer {
    gpu: Gpu,
    canvas: Size,
    /// That of the output passes.
    format: TextureFormat,
    pub renderer: SceneRenderer,
    /// Takes an output pass. Not every backend can view it as sRGB, so it is copied to one of the `pictures`.
    encoded: Option<Texture>,
    /// The textures of `Resource::Given`, made when they are first needed.
    pictures: [Option<Texture>; 2],
}

/// The texture in `slot`, which is replaced unless it has this size and format.
fn texture<'a>(gpu: &Gpu, slot: &'a mut Option<Texture>, size: Size, format: TextureFormat) -> &'a Texture {
    slot.take_if(|texture| (texture.size(), texture.format()) != (size, format));
    slot.get_or_insert_with(|| gpu.texture("given picture", size, format))
}

impl GivenRenderer {
    pub fn new(gpu: &Gpu, canvas: Size, format: TextureFormat) -> Self {
        let renderer = SceneRenderer::without_history(gpu, canvas);
        Self { gpu: gpu.clone(), canvas, format, renderer, encoded: None, pictures: [None, None] }
    }

    /// Makes what an output pass draws the picture with this `index`.
    pub fn give_output(&mut self, encoder: &mut CommandEncoder, index: usize, output: Option<DrawCall>) {
        let encoded = texture(&self.gpu, &mut self.encoded, self.canvas, self.format);
        render_pass(encoder, &encoded.view, &output);
        let decoded = texture(&self.gpu, &mut self.pictures[index], self.canvas, self.format.add_srgb_suffix());
        decoded.copy_from(encoder, encoded);
    }

    /// Makes the sum of these sum passes the picture with this `index`.
    pub fn give_sum(&mut self, encoder: &mut CommandEncoder, index: usize, draws: &[DrawCall]) {
        render_pass(encoder, &texture(&self.gpu, &mut self.pictures[index], self.canvas, CANVAS_FORMAT).view, draws);
    }

    /// Makes the buffers that `tick` needs, and binds the pictures that it was given.
    pub fn prepare(&mut self, encoder: &mut CommandEncoder, tick: &mut SceneTick) {
        tick.images.extend((0..).map(Resource::Given).zip(self.pictures.clone()));
        let has_master = tick.scene.scene().is_transition() || self.renderer.resources().master_setlist().is_some();
        let master = (!has_master).then(|| MasterChain::new(tick.scene.id.setlist));
        self.renderer.prepare(encoder, tick, master, &mut BufferPrefetch::default());
    }

    /// Gets the renderer ready to run `tick`.
    pub fn begin_tick(&mut self, encoder: &mut CommandEncoder, plan: &Plan, tick: &mut SceneTick) {
        self.prepare(encoder, tick);
        self.renderer.begin_tick(encoder, plan, tick, Default::default());
    }

    /// Records all of `tick` but its output pass.
    pub fn run(&mut self, encoder: &mut CommandEncoder, plan: &Plan, tick: &mut SceneTick) {
        self.begin_tick(encoder, plan, tick);
        self.renderer.run_schedule(encoder, tick, &tick.scene.route(tick.stages).alone);
    }

    pub fn rescale(&mut self, encoder: &mut CommandEncoder, canvas: Size) {
        self.renderer.rescale(encoder, canvas);
        self.canvas = canvas;
    }

    /// The GPU memory that its stages and pictures use.
    pub fn bytes(&self) -> u64 {
        self.renderer.resources().bytes() + self.encoded.as_ref().map_or(0, Texture::bytes)
    }
}
