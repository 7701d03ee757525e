//! Measures what a change of scene costs.

use anyhow::Result;
use serde::Serialize;

use super::{Bench, TIMED_FRAMES, median};
use crate::show::Show;
use afterimage_core::{
    command::{Command, Global},
    setlist::{Scene, SetlistId},
    size::Size,
};
use afterimage_gpu::{Gpu, Pace};

const MAX_PREFETCH_FRAMES: u32 = 600;
const RUNS: usize = 3;

/// The field names are keys of `bench --json`.
#[derive(Serialize)]
pub struct ChangeCost {
    pub from: String,
    pub to: String,
    /// The slowest tick during and just after the fade.
    pub worst_ms: f64,
    /// The two scenes' steady ticks added together.
    pub steady_ms: f64,
    /// `worst_ms` over `steady_ms`.
    pub ratio: f64,
}

/// Goes from each scene to the next, as a show does. The show is played several times from a fresh compile, and each
/// tick counts with its median time, since one run's worst tick is whichever the system interrupted.
pub fn measure_changes(gpu: &Gpu, show: &Show, canvas: Size) -> Result<Vec<ChangeCost>> {
    let runs = (0..RUNS).map(|_| play_through(gpu, show, canvas)).collect::<Result<Vec<_>>>()?;
    let medians = |scene: usize, part: usize| {
        let runs = &runs;
        (0..runs[0][scene][part].len())
            .map(move |tick| median(&mut runs.iter().map(|run| run[scene][part][tick]).collect::<Vec<_>>()))
    };
    let change = |(from, pair): (usize, &[Scene])| {
        let worst_ms = medians(from + 1, 0).fold(0.0, f64::max);
        let steady_ms = medians(from, 1).chain(medians(from + 1, 1)).sum::<f64>() / f64::from(TIMED_FRAMES);
        let (from, to) = (pair[0].name.clone(), pair[1].name.clone());
        ChangeCost { from, to, worst_ms, steady_ms, ratio: worst_ms / steady_ms }
    };
    Ok(show.setlist().scenes.windows(2).enumerate().map(change).collect())
}

/// For each scene, the milliseconds of the ticks around its arrival, and of steady ones.
fn play_through(gpu: &Gpu, show: &Show, canvas: Size) -> Result<Vec<[Vec<f64>; 2]>> {
    let (mut bench, setlist) = (Bench::new(gpu, show, 0, canvas, Pace::Live)?, show.setlist());
    let play = |(index, scene): (usize, &Scene)| {
        // In a live show, the compile worker would have done this by now.
        for scene in index..setlist.scenes.len().min(index + 2) {
            bench.player.scenes().load(SetlistId::FIRST.scene(scene))?;
        }
        let ticks = (scene.fade.length.seconds(bench.player.engine.bpm()) * setlist.tick_rate).ceil() as u32;
        let mut arrival = Vec::new();
        for tick in 0..ticks + TIMED_FRAMES {
            // The middle of a long fade costs the same as its ends, so it is not drawn.
            if tick < TIMED_FRAMES || tick + TIMED_FRAMES >= ticks {
                arrival.push(bench.frame()?[1]);
            } else {
                bench.player.engine.tick(&Default::default(), |_| true);
            }
        }
        // Prefetching is no part of a steady tick. It may never finish if the scene changes by itself.
        for _ in 0..MAX_PREFETCH_FRAMES {
            if bench.player.has_prefetched() {
                break;
            }
            bench.frame()?;
        }
        let steady = bench.frames(TIMED_FRAMES)?;
        let engine = &mut bench.player.engine;
        engine.apply(&Command::set(Global::Next.address(), []), engine.seconds(), &mut |_| {});
        Ok([arrival, steady])
    };
    setlist.scenes.iter().enumerate().map(play).collect()
}
