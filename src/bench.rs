//! `bench`: what a tick costs, beside the least that any pass over the canvas can.

use std::time::Instant;

use anyhow::Result;
use serde::Serialize;

use crate::{
    analysis::Analyser,
    render::{CANVAS_FORMAT, Gpu, OUTPUT_FORMAT, Pace, Renderer, Scaler},
    show::Show,
    size::Size,
};

/// Frames that run first and are not counted, while drivers compile and buffers fill.
const WARM_UP: u32 = 20;
const SAMPLE_RATE: u32 = 48000;
const MIB: f64 = (1 << 20) as f64;

#[derive(Clone, Serialize)]
pub struct Measure {
    pub setlist: String,
    pub scene: String,
    pub frame_ms: f64,
    pub floor_ms: f64,
    pub ratio: f64,
    /// The part of `frame_ms` before the work is handed to the GPU.
    pub cpu_ms: f64,
    pub canvas_passes: usize,
    pub gpu_memory_mib: f64,
    /// Over all the counted frames.
    pub gpu_objects_created: i64,
    pub memory_growth_mib: f64,
}

/// Times a scene's frames and the floor's in turn, so that both meet the same machine.
pub fn measure(gpu: &Gpu, show: &Show, scene: usize, canvas: Size, frames: u32) -> Result<Measure> {
    let mut engine = show.engine(canvas);
    engine.go(scene);
    let mut analyser = Analyser::new(SAMPLE_RATE, &engine.bands());
    let samples = (f64::from(SAMPLE_RATE) / show.setlist.tick_rate) as usize;
    let mut renderer = Renderer::new(gpu, show.setlist.clone(), canvas, OUTPUT_FORMAT, Pace::Offline)?;
    let target = gpu.texture("frame", canvas, OUTPUT_FORMAT);
    let floor = Scaler::new(gpu, &gpu.texture("floor", canvas, CANVAS_FORMAT), OUTPUT_FORMAT);
    let canvas_passes = renderer.scenes.compile(scene)?.program.canvas_passes();

    let mut run = |frames: u32| -> Result<[f64; 3]> {
        let [mut cpu, mut whole, mut floors] = [0.0; 3];
        for _ in 0..frames {
            let start = Instant::now();
            renderer.wait_for_room();
            let sound = analyser.hear(std::iter::repeat_n(0.0, samples), engine.trim());
            renderer.tick(engine.tick(sound, |_| true))?;
            renderer.draw(&target.view, canvas);
            cpu += start.elapsed().as_secs_f64();
            renderer.submit();
            gpu.wait(None);
            whole += start.elapsed().as_secs_f64();

            let (start, mut encoder) = (Instant::now(), gpu.encoder());
            floor.draw(&mut encoder, &target.view, canvas.letterbox(canvas));
            gpu.queue.submit([encoder.finish()]);
            gpu.wait(None);
            floors += start.elapsed().as_secs_f64();
        }
        Ok([cpu, whole, floors].map(|seconds| 1000.0 * seconds / f64::from(frames)))
    };
    let resident = || memory_stats::memory_stats().map_or(0.0, |memory| memory.physical_mem as f64 / MIB);
    run(WARM_UP)?;
    let (objects, memory) = (gpu.objects_created(), resident());
    let [cpu_ms, frame_ms, floor_ms] = run(frames)?;
    gpu.check()?;
    Ok(Measure {
        setlist: show.setlist.name.clone(),
        scene: show.setlist.scenes[scene].name.clone(),
        ratio: frame_ms / floor_ms,
        gpu_memory_mib: renderer.memory() as f64 / MIB,
        gpu_objects_created: gpu.objects_created() - objects,
        memory_growth_mib: resident() - memory,
        frame_ms,
        floor_ms,
        cpu_ms,
        canvas_passes,
    })
}
