//! `bench --targets`: how the reference scene's cost grows with stages and pixels, and the latency of the audio
//! analysis.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::{Bench, WARM_UP_FRAMES, median};
use crate::show::Show;
use afterimage_core::{
    analysis::Analyser,
    command::{Arg, Command},
    config::Config,
    setlist::{Setlist, SignalKind},
    size::Size,
    time::Seconds,
};
use afterimage_gpu::{Gpu, Pace};

const REFERENCE: &str = include_str!("../../tests/reference.yaml");
const SAMPLE_RATE: u32 = 48000;
const DECAY_STAGE: &str = "      - decay";
const FOUR_MORE_STAGES_AND_DECAY: &str = "      - rotate: { amount: 20 }\n      - shift: { x: 0.02, y: 0.01 }\n      - hue: { amount: 40 }\n      - limit\n      - decay";

/// The field names are keys of `bench --json`.
#[derive(Serialize)]
pub struct Figure {
    pub what: &'static str,
    pub value: f64,
    pub unit: &'static str,
}

/// Each ratio's two sides are timed alternately, and their medians are compared.
pub fn measure_targets(gpu: &Gpu, canvas: Size, frames: u32) -> Result<Vec<Figure>> {
    let bench = |text: &str, canvas| {
        let show = Show::of_one(Setlist::parse("reference", text, Path::new(""), &[])?, Config::default())?;
        Bench::new(gpu, &show, 0, canvas, Pace::Live)
    };
    let mut reference = bench(REFERENCE, canvas)?;
    let mut compare = |what, mut other: Bench| -> Result<Figure> {
        let times = (0..WARM_UP_FRAMES + frames).map(|_| Ok((other.frame()?[1], reference.frame()?[1])));
        let (mut others, mut references): (Vec<_>, Vec<_>) =
            times.collect::<Result<Vec<_>>>()?.into_iter().skip(WARM_UP_FRAMES as usize).unzip();
        Ok(Figure { what, value: median(&mut others) / median(&mut references), unit: "x the reference" })
    };
    let set = |mut bench: Bench, address: &str, number: f64| {
        bench.player.engine.apply(&Command::set(address, [Arg::Number(number)]), Seconds(0.0), &mut |_| {});
        bench
    };
    let with_bloom = REFERENCE.replace("segments: 6 }", "segments: 6 }, bloom: { enabled: false }");
    let with_more_stages = REFERENCE.replace(DECAY_STAGE, FOUR_MORE_STAGES_AND_DECAY);
    let mut figures = vec![
        compare("rotate, shift, hue and limit added", bench(&with_more_stages, canvas)?)?,
        compare("four times the pixels", bench(REFERENCE, Size::new(2 * canvas.width, 2 * canvas.height))?)?,
        compare("a disabled bloom added", bench(&with_bloom, canvas)?)?,
        compare("full passes in place of specialised ones", set(bench(REFERENCE, canvas)?, "/fx/*/mix", 0.99))?,
    ];

    let mut switched = bench(&with_bloom, canvas)?;
    switched.frames(WARM_UP_FRAMES)?;
    let mut switched = set(switched, "/fx/bloom/enabled", 1.0);
    let mut times = switched.frames(WARM_UP_FRAMES)?;
    let value = times[0] / median(&mut times);
    figures.push(Figure { what: "the tick that switches the bloom on", value, unit: "x the ticks after" });

    let engine = &reference.player.engine;
    let latency_ms = |signal: &str, sound: &dyn Fn(f64) -> f64| {
        let band = reference.player.show.setlist().signals.iter().take_while(|known| known.name != signal);
        let band = band.filter(|known| matches!(known.kind, SignalKind::Band(_))).count();
        let settings = engine.analysis_settings();
        let latency = |offset: u32| {
            let mut analyser = Analyser::new(SAMPLE_RATE, &engine.bands());
            analyser.process(std::iter::repeat_n(0.0, (SAMPLE_RATE + offset) as usize), settings);
            let mut seconds = (0..SAMPLE_RATE).map(|sample| f64::from(sample) / f64::from(SAMPLE_RATE));
            let is_heard = |seconds: &f64| analyser.process([sound(*seconds) as f32], settings).bands[band] > 0.5;
            seconds.find(is_heard).unwrap_or(1.0)
        };
        // The worst case over where in the analyser's hop the sound begins.
        1000.0 * (0..20).map(|step| latency(20 * step)).fold(0.0, f64::max)
    };
    let click = |seconds: f64| f64::from(seconds < 0.001);
    figures.push(Figure { what: "a click, until `level` passes 0.5", value: latency_ms("level", &click), unit: "ms" });
    let burst = |seconds: f64| 0.5 * (std::f64::consts::TAU * 60.0 * seconds).sin();
    figures.push(Figure { what: "a 60 Hz burst, until `bass` does", value: latency_ms("bass", &burst), unit: "ms" });
    Ok(figures)
}
