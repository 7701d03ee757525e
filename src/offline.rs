//! `render`: the show's loop, fed from files and run as fast as the GPU goes.

use std::path::PathBuf;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::{
    analysis::{Analyser, Sound},
    complaint::Complaints,
    engine::Request,
    io::{audio::SoundFile, events, pictures::Pictures, trace::Trace},
    render::{Gpu, OUTPUT_FORMAT, Pace, Renderer},
    show::Show,
    size::Size,
};

const USUAL_SECONDS: f64 = 10.0;
/// An event this much after a tick's start still counts as at it.
const EVENT_SLACK: f64 = 1e-6;

pub struct Job {
    pub out: Pictures,
    pub seconds: Option<f64>,
    pub fps: Option<f64>,
    pub audio: Option<PathBuf>,
    pub events: Option<PathBuf>,
    pub trace: Option<PathBuf>,
}

pub fn render(show: &Show, job: &Job) -> Result<()> {
    let (canvas, tick_rate) = (show.config.size.unwrap_or(Size::FULL_HD), show.repertoire.tick_rate());
    let mut engine = show.engine(show.first_scene, canvas);
    let events = job.events.as_deref().map(events::read).transpose()?.unwrap_or_default();
    let file = job.audio.as_deref().map(|path| SoundFile::open(path, &show.config.channels)).transpose()?;
    let seconds = job.seconds.or(file.as_ref().and_then(SoundFile::seconds)).unwrap_or(USUAL_SECONDS);
    let mut audio = file.map(|file| (f64::from(file.rate()), Analyser::new(file.rate(), &engine.bands()), file.fuse()));

    let (ticks, fps) = ((seconds * tick_rate).round() as u64, job.fps.unwrap_or(tick_rate));
    let (frames, ticks_per_frame) = match job.out {
        Pictures::Last(_) => (1, ticks as f64),
        Pictures::Sequence { .. } => ((seconds * fps).round() as u64, tick_rate / fps),
    };
    let ticks_before = |frame: u64| ticks.min(((frame + 1) as f64 * ticks_per_frame + 1e-7) as u64);

    let gpu = Gpu::open(&Gpu::instance(), None)?;
    let mut renderer = Renderer::new(&gpu, show.repertoire.clone(), canvas, OUTPUT_FORMAT, Pace::Offline)?;
    let target = gpu.checked(|| gpu.texture("frame", canvas, OUTPUT_FORMAT))?;
    job.out.create_folder()?;
    let mut trace = job.trace.as_deref().map(|path| Trace::create(path, engine.readable())).transpose()?;
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} ticks, {eta} left")?;
    let progress = ProgressBar::new(ticks).with_style(style).with_finish(ProgressFinish::AndClear);

    let (mut events, mut frame, silence) = (events.iter().peekable(), 0, Sound::default());
    let mut complaints = Complaints::about("events ignored");
    for tick in 0.. {
        while frame < frames && ticks_before(frame) == tick {
            renderer.draw(&target.view, canvas);
            renderer.submit();
            job.out.write(frame, canvas, &gpu.read(&target)?)?;
            frame += 1;
        }
        if tick == ticks {
            break;
        }
        let [start, end] = [tick, tick + 1].map(|ticks| ticks as f64 / tick_rate);
        while let Some(event) = events.next_if(|event| event.seconds <= start + EVENT_SLACK) {
            engine.apply(&event.command, event.seconds, &mut |why| {
                complaints.add(format_args!("{}: {why}", event.place))
            });
        }
        for request in engine.requests.drain(..) {
            match request {
                Request::Say(line) => log::info!("{line}"),
                Request::List(lines) => lines.iter().for_each(|line| log::info!("{line}")),
                Request::Save { .. } => complaints.add("`render` never saves a setlist"),
                _ => {}
            }
        }
        let sound = audio.as_mut().map_or(&silence, |(rate, analyser, samples)| {
            let count = ((end * *rate).round() - (start * *rate).round()) as usize;
            analyser.hear(samples.chain(std::iter::repeat(0.0)).take(count), engine.trim())
        });
        renderer.wait_for_room();
        renderer.tick(engine.tick(sound, |_| true))?;
        renderer.submit();
        trace.iter_mut().try_for_each(|trace| trace.row(end, |address| engine.read(address)))?;
        progress.inc(1);
    }
    drop(progress);
    trace.map(Trace::finish).transpose()?;
    gpu.wait(None);
    gpu.check()?;
    match frames {
        0 => log::warn!(
            "wrote no picture, because {seconds} s at {fps} frames a second is less than one; render for longer"
        ),
        1 => log::info!("wrote {}", job.out.name(0)),
        _ => log::info!("wrote {} to {}", job.out.name(0), job.out.name(frames - 1)),
    }
    Ok(())
}
