//! `check --speed`: finds the scenes that this GPU cannot draw within a tick.

use std::sync::Arc;

use anyhow::{Result, ensure};

use crate::{bench::estimate_ms, show::Show};
use afterimage_core::{
    config::Config,
    setlist::{Fade, Setlist},
    size::Size,
};
use afterimage_gpu::Gpu;

/// The fraction of a tick that the heaviest scene should take on the suggested canvas.
const TARGET_LOAD: f64 = 0.8;

/// Returns the line to print. A scene that is too heavy is an error, and a fade that is too heavy is a warning.
pub fn check(gpu: &Gpu, setlist: &Arc<Setlist>, config: &Config, canvas: Size) -> Result<String> {
    let show = Show::of_one(setlist.clone(), config.clone())?;
    let (Setlist { file, scenes, .. }, tick_ms) = (&**setlist, 1000.0 / setlist.tick_rate);
    let times = (0..scenes.len()).map(|scene| estimate_ms(gpu, &show, scene, canvas)).collect::<Result<Vec<_>>>()?;
    let max_ms = times.iter().copied().fold(0.0, f64::max);
    let heavy = scenes.iter().zip(&times).filter(|(_, ms)| **ms > tick_ms);
    let heavy: String =
        heavy.map(|(scene, ms)| format!("{file}: the scene `{}` takes {ms:.1} ms\n", scene.name)).collect();
    let side = |pixels: u32| (f64::from(pixels) * (TARGET_LOAD * tick_ms / max_ms).sqrt()) as u32;
    ensure!(
        max_ms <= tick_ms,
        "{heavy}{file}: too heavy for {} at {canvas}, since a tick has {tick_ms:.1} ms; try a canvas of {}, a lower `tick_rate` or `--governor`",
        gpu.name(),
        Size::new(side(canvas.width).max(1), side(canvas.height).max(1)).even()
    );
    for (from, to) in (0..scenes.len()).zip((1..scenes.len()).chain([0])).filter(|(from, to)| from != to) {
        let both = times[from] + times[to];
        if both > tick_ms && scenes[to].fade.length != Fade::default().length {
            let (from, to) = (&scenes[from].name, &scenes[to].name);
            log::warn!("{file}: the fade from `{from}` to `{to}` takes {both:.1} ms, and will drop ticks");
        }
    }
    Ok(format!("{file} at {canvas}: its heaviest scene takes {max_ms:.1} ms of a tick's {tick_ms:.1}"))
}
