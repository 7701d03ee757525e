//! From the voices' last passes to the finished picture: the fade, the test pattern and the flash guard.

use super::{fader::Fader, flash_guard::FlashGuard, probe::Probe};
use crate::{DrawCall, Gpu, draw_call::render_pass, pipeline, shaders};
use afterimage_core::{
    plan::{MAX_ACTIVE_SCENES, Plan},
    projection::Region,
    size::Size,
};

/// Each voice's last pass, and its weight.
pub type SceneOutputs = [(DrawCall, f32)];

pub struct FinalPass {
    gpu: Gpu,
    canvas: Size,
    format: wgpu::TextureFormat,
    /// For the canvas and for the guard's probe.
    faders: [Option<Fader>; 2],
    pattern: DrawCall,
    black: DrawCall,
    /// What the last tick shows in place of the voices.
    instead: Option<DrawCall>,
    pub guard: Option<FlashGuard>,
}

impl FinalPass {
    pub fn new(gpu: &Gpu, canvas: Size, format: wgpu::TextureFormat) -> Self {
        let plain = |label, wgsl| DrawCall::bound(pipeline::fullscreen(gpu, label, wgsl, format), None, 3);
        let pattern = plain("pattern", shaders::PATTERN);
        let black = plain("black", shaders::BLACK);
        Self { gpu: gpu.clone(), canvas, format, faders: [None, None], pattern, black, instead: None, guard: None }
    }

    /// The guard judges the canvas and these `regions` of it. Without any list, it is off.
    pub fn set_guard(&mut self, encoder: &mut wgpu::CommandEncoder, regions: Option<&[Region]>) {
        self.guard = regions.map(|regions| {
            let mut guard = self.guard.take().unwrap_or_else(|| FlashGuard::new(&self.gpu, self.canvas, self.format));
            guard.watch(&self.gpu, encoder, regions);
            guard
        });
    }

    /// Draws all that it ever will, so that the first fade costs no more than any other.
    pub fn warm_up(&mut self, encoder: &mut wgpu::CommandEncoder) {
        let target = self.gpu.texture("rehearsal", self.canvas, self.format);
        let probe = Probe::new(&self.gpu, Probe::regions(&[]), self.format);
        for (count, probe) in (2..=MAX_ACTIVE_SCENES).flat_map(|count| [(count, None), (count, Some(&probe))]) {
            self.draw_call(encoder, &vec![(self.black.clone(), 0.0); count], probe).fill(encoder, &target.view);
        }
    }

    pub fn resize(&mut self, canvas: Size) {
        self.canvas = canvas;
        self.guard.iter_mut().for_each(|guard| guard.limiter.resize(canvas));
    }

    /// The guard sees every tick, whether or not a frame shows it, so that the frame rate never changes the picture.
    pub fn tick(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        plan: &Plan,
        tick_rate: f64,
        active_scenes: &SceneOutputs,
    ) {
        self.instead =
            plan.test_pattern.then(|| if plan.brightness > 0.0 { &self.pattern } else { &self.black }.clone());
        let Some(mut guard) = self.guard.take() else { return };
        let probe = &guard.probe;
        self.draw_call(encoder, active_scenes, Some(probe)).fill_tiles(encoder, &probe.texture.view, &probe.tiles);
        let limiter = &guard.limiter;
        let gated: Vec<_> =
            active_scenes.iter().map(|(draw_call, weight)| (limiter.gated(draw_call.clone()), *weight)).collect();
        limiter.gated(self.draw_call(encoder, &gated, None)).fill(encoder, &limiter.picture.view);
        guard.judge(encoder, plan, tick_rate);
        self.guard = Some(guard);
    }

    /// Records the finished picture into a target of the canvas's size.
    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        active_scenes: &SceneOutputs,
        target: &wgpu::TextureView,
    ) {
        let picture = self.draw_call(encoder, active_scenes, None);
        render_pass(
            encoder,
            target,
            [&picture].into_iter().chain(self.guard.as_ref().map(|guard| guard.limiter.draw_call())),
        );
    }

    /// What draws the unguarded picture: over the canvas, or in the tiles of a `probe`.
    fn draw_call(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        active_scenes: &SceneOutputs,
        probe: Option<&Probe>,
    ) -> DrawCall {
        match (&self.instead, active_scenes) {
            (Some(only), _) | (None, [(only, _)]) => only.clone(),
            (None, []) => self.black.clone(),
            (None, several) => {
                let (size, tiles) = probe.map_or((self.canvas, &[][..]), |probe| (probe.size(), &probe.tiles));
                let fader = &mut self.faders[usize::from(probe.is_some())];
                fader.take_if(|fader| fader.size != size);
                fader.get_or_insert_with(|| Fader::new(&self.gpu, size, self.format)).mix(encoder, several, tiles)
            }
        }
    }
}
