//! Names the scenes that this GPU cannot draw in a tick's time.

use std::sync::Arc;

use anyhow::{Result, ensure};

use crate::{bench::estimate_ms, show::Show};
use afterimage_core::{
    config::Config,
    setlist::{Fade, Setlist, SetlistLibrary},
    size::Size,
    status::Status,
};
use afterimage_gpu::Gpu;

/// Of a tick, the share that a suggested canvas is to take.
const COMFORT: f64 = 0.8;

pub fn weigh(gpu: &Gpu, setlist: &Arc<Setlist>, config: &Config, canvas: Size) -> Result<String> {
    let show = Show::new(SetlistLibrary::of_one(setlist.clone()), config.clone(), 0, Status::default())?;
    let (Setlist { file, scenes, .. }, tick) = (&**setlist, 1000.0 / setlist.tick_rate);
    let times = (0..scenes.len()).map(|scene| estimate_ms(gpu, &show, scene, canvas)).collect::<Result<Vec<_>>>()?;
    let most = times.iter().copied().fold(0.0, f64::max);
    let heavy = scenes.iter().zip(&times).filter(|(_, ms)| **ms > tick);
    let heavy: String =
        heavy.map(|(scene, ms)| format!("{file}: the scene `{}` takes {ms:.1} ms\n", scene.name)).collect();
    let side = |pixels: u32| (f64::from(pixels) * (COMFORT * tick / most).sqrt()) as u32;
    ensure!(
        most <= tick,
        "{heavy}{file}: too heavy for {} at {canvas}, since a tick has {tick:.1} ms; try a canvas of {}, a lower `tick_rate` or `--governor`",
        gpu.name(),
        Size::new(side(canvas.width).max(1), side(canvas.height).max(1)).even()
    );
    for (from, to) in (0..scenes.len()).zip((1..scenes.len()).chain([0])).filter(|(from, to)| from != to) {
        let (both, [from, to]) = (times[from] + times[to], [&scenes[from], &scenes[to]]);
        if both > tick && to.fade.length != Fade::CUT.length {
            log::warn!(
                "{file}: the fade from `{}` to `{}` takes {both:.1} ms, and will drop ticks",
                from.name,
                to.name
            );
        }
    }
    Ok(format!("{file} at {canvas}: its heaviest scene takes {most:.1} ms of a tick's {tick:.1}"))
}
