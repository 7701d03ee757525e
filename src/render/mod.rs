//! Executes each tick's `Plan` with wgpu.

mod compile;
mod gpu;
mod image;
mod isf;
mod lettering;
mod pipeline;
mod readback;
mod store;
mod stores;
#[cfg(test)]
mod tests;
mod uniforms;

use std::{collections::VecDeque, sync::Arc};

use anyhow::Result;
pub use compile::Scenes;
pub use gpu::{CANVAS_FORMAT, Gpu, OUTPUT_FORMAT, Texture};
pub use isf::IsfStages;
use lettering::Letterings;
pub use pipeline::Scaler;
use stores::Stores;
use uniforms::Uniforms;

use crate::{engine::Plan, fuse::Step, setlist::Setlist, size::Size};

/// More frames than this on their way through the GPU would only delay the performer.
const FRAMES_IN_FLIGHT: usize = 2;

/// Whether a tick may wait for work that is under way on another thread.
#[derive(Clone, Copy, PartialEq)]
pub enum Pace {
    Live,
    Offline,
}

pub struct Renderer {
    gpu: Gpu,
    canvas: Size,
    pub scenes: Scenes,
    uniforms: Uniforms,
    stores: Stores,
    letterings: Letterings,
    /// The picture at the canvas's size, and its way to a target of another size.
    scaled: Option<(Texture, Scaler)>,
    format: wgpu::TextureFormat,
    encoder: Option<wgpu::CommandEncoder>,
    in_flight: VecDeque<wgpu::SubmissionIndex>,
}

impl Renderer {
    /// `format` is that of the targets to draw into. It takes sRGB values as they are.
    pub fn new(
        gpu: &Gpu,
        setlist: Arc<Setlist>,
        canvas: Size,
        format: wgpu::TextureFormat,
        pace: Pace,
    ) -> Result<Self> {
        gpu.check_canvas(canvas)?;
        gpu.checked(|| {
            let uniforms = Uniforms::new(gpu, canvas);
            Self {
                gpu: gpu.clone(),
                canvas,
                scenes: Scenes::new(gpu, setlist, canvas, format, pace),
                stores: Stores::new(gpu, canvas, uniforms.buffer()),
                uniforms,
                letterings: Letterings::new(pace),
                scaled: None,
                format,
                encoder: None,
                in_flight: VecDeque::new(),
            }
        })
    }

    /// Records a tick: everything up to the last pass, which `draw` runs.
    pub fn tick(&mut self, plan: &Plan) -> Result<()> {
        let encoder = self.encoder.get_or_insert_with(|| self.gpu.encoder());
        if !plan.advances {
            self.uniforms.write_brightness(encoder, plan);
            return Ok(());
        }
        let scene = self.scenes.compile(plan.scene)?;
        self.stores.prepare(encoder, &scene, plan)?;
        self.uniforms.write(encoder, &scene.program, plan);
        for (stage, param, texture) in self.letterings.update(&self.gpu, &scene, plan) {
            self.stores.show_text(stage, param, texture);
        }
        for step in &scene.program.steps {
            match *step {
                Step::Canvas(pass) => self.stores.run(encoder, pass, 0),
                Step::Own { stage, first } => {
                    plan.stages[stage]
                        .runs
                        .iter()
                        .for_each(|run| self.stores.run(encoder, first + run.pass, run.amount));
                }
            }
        }
        Ok(())
    }

    /// Records the last tick's picture into `target`, scaled and letterboxed if its `size` is not the canvas's.
    pub fn draw(&mut self, target: &wgpu::TextureView, size: Size) {
        let encoder = self.encoder.get_or_insert_with(|| self.gpu.encoder());
        if size == self.canvas {
            return self.stores.draw(encoder, target);
        }
        let (picture, scaler) = self.scaled.get_or_insert_with(|| {
            let picture = self.gpu.texture("picture", self.canvas, self.format);
            let scaler = Scaler::new(&self.gpu, &picture, self.format);
            (picture, scaler)
        });
        self.stores.draw(encoder, &picture.view);
        scaler.draw(encoder, target, self.canvas.letterbox(size));
    }

    /// Hands what has been recorded to the GPU.
    pub fn submit(&mut self) {
        let Some(encoder) = self.encoder.take() else { return };
        self.uniforms.finish(&encoder);
        self.in_flight.extend(self.gpu.queue.submit([encoder.finish()]));
    }

    /// Waits until the GPU has room for another frame.
    pub fn wait_for_room(&mut self) {
        while self.in_flight.len() >= FRAMES_IN_FLIGHT {
            self.gpu.wait(self.in_flight.pop_front());
        }
    }

    /// The bytes of GPU memory that the current scene uses, the history included.
    pub fn memory(&self) -> u64 {
        self.stores.bytes()
    }
}
