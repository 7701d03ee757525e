//! Draws scenes that the audience does not see, for the control page.

use anyhow::Result;

use crate::{
    Capture, Gpu, Pace, Renderer, Texture, VideoFrames,
    media::{text::TextTextures, video::VideoTextures},
    output::{final_pass::FinalPass, readback::BufferPool},
    renderer::scene_inputs,
    scene::{
        compositor::{Compositor, TickInputs},
        prefetch::BufferPrefetch,
        renderer::SceneRenderer,
    },
    visualiser::players::PresetPlayers,
};
use afterimage_core::{
    graph::{self, Resource},
    plan::Plan,
    size::Size,
};

/// Owns the GPU state of some previews of one size, and reads them back as one picture, each under the one before. It
/// borrows the compiled scenes and the video frames of the show's `Renderer`, and changes nothing in that.
pub struct PreviewRenderer {
    gpu: Gpu,
    tiles: Vec<Tile>,
    final_pass: FinalPass,
    videos: VideoTextures,
    /// The output passes draw into this, since they need a target of their canvas's size.
    target: Texture,
    picture: Texture,
    pool: BufferPool,
    encoder: Option<wgpu::CommandEncoder>,
}

struct Tile {
    compositor: Compositor,
    texts: TextTextures,
    presets: PresetPlayers,
    /// Whether its part of the picture is older than its last step.
    is_outdated: bool,
}

/// The target and the picture for `count` tiles of this `size`.
fn textures(gpu: &Gpu, size: Size, count: usize, format: wgpu::TextureFormat) -> [Texture; 2] {
    [size, Size::new(size.width, size.height * count as u32)].map(|size| gpu.texture("preview", size, format))
}

/// If the show plays the scene too, this gives a preview its trails and simulations, which may take long to grow.
fn start_from_show(show: &Renderer, encoder: &mut wgpu::CommandEncoder, preview: &SceneRenderer) {
    let own = preview.resources();
    let Some(compiled) = own.scene() else { return };
    let mut playing = show.compositor.slots.iter().map(|slot| slot.renderer.resources());
    let Some(shown) = playing.find(|shown| shown.scene().is_some_and(|other| std::ptr::eq(other, compiled))) else {
        return;
    };
    let scene = compiled.scene();
    // A simulation's cells would not survive being stretched.
    let buffers = scene.stages[..scene.own_stage_count()].iter().enumerate().flat_map(|(stage, declared)| {
        let stretches = declared.effect.rules.steps.is_none();
        (0..declared.effect.buffers.len()).map(move |buffer| (Resource::Buffer { stage, buffer }, stretches))
    });
    for (resource, stretches) in graph::histories(scene).map(|history| (history, true)).chain(buffers) {
        if let Some((own, shown)) = own.find(resource).zip(shown.find(resource))
            && !(stretches && own.stretch_from(show.gpu(), encoder, shown))
        {
            own.copy_from(encoder, shown);
        }
    }
}

impl PreviewRenderer {
    /// For `count` previews on canvases of this `size`.
    pub fn new(show: &Renderer, size: Size, count: usize) -> Self {
        let (gpu, format) = (show.gpu(), show.format);
        let tile = |_| Tile {
            compositor: Compositor::new(gpu, size, format),
            texts: TextTextures::new(Pace::Live),
            presets: show.presets.for_preview(),
            is_outdated: false,
        };
        let [target, picture] = textures(gpu, size, count, format);
        Self {
            gpu: gpu.clone(),
            tiles: (0..count).map(tile).collect(),
            final_pass: FinalPass::new(gpu, size, format),
            videos: VideoTextures::default(),
            target,
            picture,
            pool: BufferPool::default(),
            encoder: None,
        }
    }

    /// The size of each preview's canvas.
    pub fn size(&self) -> Size {
        self.target.size()
    }

    /// Changes that size, and stretches the histories to it. Each preview needs a step before the next capture.
    pub fn rescale(&mut self, size: Size) {
        let encoder = self.encoder.get_or_insert_with(|| self.gpu.encoder());
        self.tiles.iter_mut().for_each(|tile| tile.compositor.rescale(encoder, size));
        self.final_pass.resize(size);
        [self.target, self.picture] = textures(&self.gpu, size, self.tiles.len(), self.target.format());
    }

    /// Records one step of the preview with this `index`, whose scene must be ready. A video that is not among the
    /// `frames` shows as it does in the show.
    pub fn step(&mut self, show: &Renderer, index: usize, plan: &Plan, frames: &VideoFrames) -> Result<()> {
        let encoder = self.encoder.get_or_insert_with(|| self.gpu.encoder());
        let uploaded = self.videos.update(&self.gpu, encoder, frames);
        let Tile { compositor, texts, presets, is_outdated } = &mut self.tiles[index];
        presets.advance(show.scenes().library(), plan, &mut Vec::new());
        texts.begin_tick();
        let videos = [&self.videos, &show.videos];
        let inputs_of = |plan| scene_inputs(&self.gpu, show.scenes(), (texts, &videos, presets), plan, &mut Vec::new());
        let inputs =
            TickInputs { scenes: plan.active_scenes.iter().map(inputs_of).collect(), transition: None, bus: None };
        *is_outdated = true;
        let recorded = compositor.tick(encoder, plan, inputs, &mut BufferPrefetch::default(), &mut self.final_pass);
        if plan.active_scenes.iter().any(|plan| plan.active.start.is_some()) {
            compositor.slots.iter().for_each(|slot| start_from_show(show, encoder, &slot.renderer));
        }
        recorded.and(uploaded)
    }

    /// Records the output passes, and the readback of the picture. `done` is as in a `CaptureRequest`.
    pub fn capture(&mut self, done: Box<dyn FnOnce(Capture) + Send>) {
        let encoder = self.encoder.get_or_insert_with(|| self.gpu.encoder());
        for (row, tile) in (0..).zip(&mut self.tiles).filter(|(_, tile)| tile.is_outdated) {
            tile.is_outdated = false;
            self.final_pass.draw(encoder, &tile.compositor.outputs(), &self.target.view);
            let (from, mut to) = (&self.target.texture, self.picture.texture.as_image_copy());
            to.origin.y = row * from.height();
            encoder.copy_texture_to_texture(from.as_image_copy(), to, from.size());
        }
        self.pool.read_back(&self.gpu, encoder, &self.picture, done);
    }

    /// Sends what has been recorded to the GPU. The show's renderer must have submitted its frame.
    pub fn submit(&mut self) {
        let Some(encoder) = self.encoder.take() else { return };
        self.tiles.iter_mut().for_each(|tile| tile.compositor.finish(&encoder));
        self.gpu.queue.submit([encoder.finish()]);
    }
}
