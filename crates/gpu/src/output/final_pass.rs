//! Combines the scenes' output passes into the finished frame: the crossfade, the test pattern and the flash guard.

use wgpu::CommandEncoder;

use super::{fader::Fader, flash_guard::FlashGuard, presenter::Guides, probe::Probe};
use crate::{DrawCall, Gpu, draw_call::render_pass, pipeline, shaders};
use afterimage_core::{
    plan::{MAX_ACTIVE_SCENES, Plan, TEST_PICTURES},
    projection::Region,
    size::Size,
};

/// The output pass of each finished picture, and its weight in the crossfade.
pub type SceneOutputs = [(DrawCall, f32)];

pub struct FinalPass {
    gpu: Gpu,
    canvas: Size,
    format: wgpu::TextureFormat,
    /// For the canvas and for the guard's probe.
    faders: [Option<Fader>; 2],
    /// One for each of `TEST_PICTURES`.
    patterns: [DrawCall; TEST_PICTURES.len()],
    black: DrawCall,
    /// What the last tick shows in place of the scenes: the test pattern, or black during a blackout of it.
    replacement: Option<DrawCall>,
    /// What windows add to the last tick's picture.
    pub guides: Guides,
    /// `None` while the guard is off.
    pub guard: Option<FlashGuard>,
}

impl FinalPass {
    pub fn new(gpu: &Gpu, canvas: Size, format: wgpu::TextureFormat) -> Self {
        let fullscreen = |label, wgsl| pipeline::fullscreen(gpu, label, wgsl, &[], format);
        let patterns = TEST_PICTURES.map(|(_, color)| match color {
            None => DrawCall::with_bind_group(fullscreen("pattern", shaders::PATTERN), None, 3),
            Some([red, green, blue]) => {
                let color = gpu.constant_buffer("flat", &[red, green, blue, 255].map(|part| f32::from(part) / 255.0));
                DrawCall::new(gpu, fullscreen("flat", shaders::FLAT), [(0, color.as_entire_binding())])
            }
        });
        let black = DrawCall::with_bind_group(fullscreen("black", shaders::BLACK), None, 3);
        Self {
            gpu: gpu.clone(),
            canvas,
            format,
            faders: [None, None],
            patterns,
            black,
            replacement: None,
            guides: Guides::None,
            guard: None,
        }
    }

    /// Makes the flash guard check the canvas and these `regions` of it. `None` switches the guard off.
    pub fn set_guard(&mut self, encoder: &mut CommandEncoder, regions: Option<&[Region]>) {
        self.guard = regions.map(|regions| {
            let mut guard = self.guard.take().unwrap_or_else(|| FlashGuard::new(&self.gpu, self.canvas, self.format));
            guard.set_regions(&self.gpu, encoder, regions);
            guard
        });
    }

    /// Runs every kind of crossfade once, so that the first fade costs no more than any other.
    pub fn warm_up(&mut self, encoder: &mut CommandEncoder) {
        let target = self.gpu.texture("warm-up", self.canvas, self.format);
        let probe = Probe::new(&self.gpu, Probe::regions(&[]), self.format);
        for (count, probe) in (2..=MAX_ACTIVE_SCENES).flat_map(|count| [(count, None), (count, Some(&probe))]) {
            self.draw_call(encoder, &vec![(self.black.clone(), 0.0); count], probe).fill(encoder, &target.view);
        }
    }

    pub fn resize(&mut self, canvas: Size) {
        self.canvas = canvas;
        if let Some(guard) = &mut self.guard {
            guard.limiter.resize(canvas);
        }
    }

    /// Records the flash guard's work. The guard sees every tick, whether or not a frame shows it, so that the frame
    /// rate never changes the picture.
    pub fn tick(&mut self, encoder: &mut CommandEncoder, plan: &Plan, outputs: &SceneOutputs) {
        let shown = plan.test_pattern.filter(|_| plan.brightness > 0.0);
        let pattern = shown.and_then(|index| self.patterns.get(index));
        self.replacement = plan.test_pattern.map(|_| pattern.unwrap_or(&self.black).clone());
        self.guides = match shown.and_then(|index| TEST_PICTURES.get(index)) {
            Some((_, None)) => Guides::All,
            Some((_, Some(_))) => Guides::Selection,
            None => Guides::None,
        };
        let Some(mut guard) = self.guard.take() else { return };
        let probe = &guard.probe;
        self.draw_call(encoder, outputs, Some(probe)).fill_tiles(encoder, &probe.texture.view, &probe.tiles);
        let limiter = &guard.limiter;
        let captured: Vec<_> =
            outputs.iter().map(|(draw_call, weight)| (limiter.while_capturing(draw_call.clone()), *weight)).collect();
        limiter.while_capturing(self.draw_call(encoder, &captured, None)).fill(encoder, &limiter.picture.view);
        guard.analyse(&self.gpu, encoder, plan);
        self.guard = Some(guard);
    }

    /// Records the finished frame into a target of the canvas's size.
    pub fn draw(&mut self, encoder: &mut CommandEncoder, outputs: &SceneOutputs, target: &wgpu::TextureView) {
        let picture = self.draw_call(encoder, outputs, None);
        let limited = self.guard.as_ref().map(|guard| guard.limiter.show());
        render_pass(encoder, target, [&picture].into_iter().chain(limited));
    }

    /// The draw for the picture before the guard limits it: over the canvas, or in the tiles of a `probe`. In a
    /// crossfade, this also records the pictures that the draw mixes.
    fn draw_call(&mut self, encoder: &mut CommandEncoder, outputs: &SceneOutputs, probe: Option<&Probe>) -> DrawCall {
        self.replacement.clone().unwrap_or_else(|| self.mix(encoder, outputs, probe))
    }

    /// Like `draw_call`, without the test pattern. One tick has room for one mix over the canvas: see `Fader::mix`.
    pub fn mix(&mut self, encoder: &mut CommandEncoder, outputs: &SceneOutputs, probe: Option<&Probe>) -> DrawCall {
        match outputs {
            [(only, _)] => only.clone(),
            [] => self.black.clone(),
            several => {
                let (size, tiles) = probe.map_or((self.canvas, &[][..]), |probe| (probe.texture.size(), &probe.tiles));
                let fader = &mut self.faders[usize::from(probe.is_some())];
                fader.take_if(|fader| fader.size != size);
                fader.get_or_insert_with(|| Fader::new(&self.gpu, size, self.format)).mix(encoder, several, tiles)
            }
        }
    }
}
