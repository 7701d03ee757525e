//! `render`: the show's loop, fed from files and run as fast as the GPU goes.

mod frame_writer;
mod replay;
mod script;

use std::{collections::BTreeMap, path::PathBuf};

use anyhow::{Result, ensure};
use frame_writer::FrameWriter;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
pub use replay::Replay;
pub use script::Script;

use crate::{player::Player, show::Show};
use afterimage_core::{
    analysis::{Analyser, Sound},
    size::Size,
};
use afterimage_gpu::{Gpu, OUTPUT_FORMAT, Pace, Renderer};
use afterimage_io::{audio::SoundFile, pictures::Pictures, trace::Trace};

const USUAL_SECONDS: f64 = 10.0;

pub struct Job {
    pub out: Pictures,
    pub seconds: Option<f64>,
    pub fps: Option<f64>,
    pub audio: Option<PathBuf>,
    pub trace: Option<PathBuf>,
}

/// The stretches in which the flash guard has changed the picture: each one's first tick, and the one after its last.
#[derive(Default)]
struct Guarded(BTreeMap<u32, u32>);

impl Guarded {
    /// Stretches lie half a second apart, and a report is a few ticks old, so one call in each tick misses none.
    fn ask(&mut self, renderer: &mut Renderer) {
        let ticks = renderer.guard_report().ticks;
        self.0.extend((!ticks.is_empty()).then_some((ticks.start, ticks.end)));
    }

    fn log(mut self, renderer: &mut Renderer, tick_rate: f64) {
        // The first round ends a readback that is under way, the second starts one after the last tick, and the third has it.
        for _ in 0..3 {
            self.ask(renderer);
            renderer.submit();
            renderer.gpu.wait(None);
        }
        let seconds = |ticks: u32| f64::from(ticks) / tick_rate;
        for (first, end) in self.0 {
            let (from, to, length) = (seconds(first), seconds(end), seconds(end - first));
            log::warn!("the flash guard dimmed the picture for {length:.2} s, from {from:.2} s to {to:.2} s");
        }
    }
}

pub fn render(show: Show, mut script: Script, job: &Job) -> Result<()> {
    let (canvas, tick_rate) = (show.config.size.unwrap_or(Size::FULL_HD), show.library.tick_rate);
    let file = job.audio.as_deref().map(|path| SoundFile::open(path, &show.config.channels)).transpose()?;
    let seconds =
        job.seconds.or(script.events.length).or(file.as_ref().and_then(SoundFile::seconds)).unwrap_or(USUAL_SECONDS);
    let (ticks, fps) = ((seconds * tick_rate).round() as u64, job.fps.unwrap_or(tick_rate));
    let (frames, ticks_per_frame) = match job.out {
        Pictures::Last(_) => (1, ticks as f64),
        Pictures::Sequence { .. } | Pictures::Video(_) => ((seconds * fps).round() as u64, tick_rate / fps),
    };
    let ticks_before = |frame: u64| ticks.min(((frame + 1) as f64 * ticks_per_frame + 1e-7) as u64);
    let too_short = format!("{seconds} s at {fps} frames a second is less than one; render for longer");
    ensure!(frames > 0 || !matches!(job.out, Pictures::Video(_)), "a video needs a frame, and {too_short}");

    let gpu = Gpu::open(&Gpu::instance(), None)?;
    let pace = if script.replay.as_ref().is_some_and(Replay::is_exact) { Pace::Replay } else { Pace::Offline };
    let mut player = Player::new(&gpu, show, canvas, OUTPUT_FORMAT, pace)?;
    let mut audio =
        file.map(|file| (f64::from(file.rate()), Analyser::new(file.rate(), &player.engine.bands()), file.fuse()));
    let mut trace = job.trace.as_deref().map(|path| Trace::create(path, player.engine.readable())).transpose()?;
    // It opens with the first picture, so that a mistake in the first scene costs no earlier video.
    let mut darkroom = None;
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} ticks, {eta} left")?;
    let progress = ProgressBar::new(ticks).with_style(style).with_finish(ProgressFinish::AndClear);
    let (mut frame, silence, mut guarded) = (0, Sound::default(), Guarded::default());
    for tick in 0.. {
        while frame < frames && ticks_before(frame) == tick {
            let darkroom = match &mut darkroom {
                Some(open) => open,
                None => darkroom.insert(FrameWriter::open(job, canvas, fps, frames as f64 / fps)?),
            };
            darkroom.take(&mut player.renderer)?;
            frame += 1;
        }
        if tick == ticks {
            break;
        }
        let [start, end] = [tick, tick + 1].map(|ticks| ticks as f64 / tick_rate);
        if script.prompt(&mut player, start)? {
            let sound = match (&script.sound, &mut audio) {
                (Some(journalled), _) => journalled,
                (None, Some((rate, analyser, samples))) => {
                    let count = ((end * *rate).round() - (start * *rate).round()) as usize;
                    analyser.hear(samples.chain(std::iter::repeat(0.0)).take(count), player.engine.trim())
                }
                (None, None) => &silence,
            };
            player.renderer.wait_for_room();
            player.tick(sound)?;
            guarded.ask(&mut player.renderer);
            gpu.check()?;
            player.renderer.submit();
        }
        trace.iter_mut().try_for_each(|trace| trace.row(end, |address| player.engine.read(address)))?;
        progress.inc(1);
    }
    drop(progress);
    trace.map(Trace::finish).transpose()?;
    darkroom.as_mut().map(FrameWriter::finish).transpose()?;
    guarded.log(&mut player.renderer, tick_rate);
    gpu.check()?;
    match (frames, &job.out) {
        (0, _) => log::warn!("wrote no picture, because {too_short}"),
        (2.., Pictures::Sequence { .. }) => log::info!("wrote {} to {}", job.out.name(0), job.out.name(frames - 1)),
        _ => log::info!("wrote {}", job.out.name(0)),
    }
    Ok(())
}
