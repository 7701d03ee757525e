//! `render`: the frame loop, fed from files and run as fast as the GPU goes.

mod frame_writer;
mod replay;
mod schedule;
mod script;

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use crossbeam_channel::Receiver;
use frame_writer::FrameWriter;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
pub use replay::Replay;
use schedule::Schedule;
use script::Script;

use crate::{
    args::RenderArgs,
    frame_loop::{self, Driver},
    player::Player,
    show::Show,
};
use afterimage_core::{
    analysis::{Analyser, Sound},
    size::Size,
};
use afterimage_gpu::{Capture, CaptureRequest, Gpu, GuardReport, OUTPUT_FORMAT, Pace, WindowTarget};
use afterimage_io::{audio::SoundFile, journal::EventReader, render_output::RenderOutput, trace::Trace};

const DEFAULT_SECONDS: f64 = 10.0;

/// Renders the show to `args.out`. There is a `replay` if the `events` are a journal.
pub fn render(show: Show, events: EventReader, replay: Option<Replay>, args: &RenderArgs) -> Result<()> {
    let out = &args.out;
    let canvas = show.config.size.unwrap_or(Size::FULL_HD);
    let audio = args.audio.as_deref().map(|path| SoundFile::open(path, &show.config.channels)).transpose()?;
    let seconds = match (args.seconds.or(events.journal_seconds), &audio) {
        (Some(seconds), _) => seconds,
        (None, Some(file)) => file.measure_seconds()?,
        (None, None) => DEFAULT_SECONDS,
    };
    let pace = if replay.as_ref().is_some_and(Replay::is_exact) { Pace::Replay } else { Pace::Offline };
    let mut player = Player::new(&Gpu::headless()?, show, canvas, OUTPUT_FORMAT, pace)?;
    let tick_rate = player.engine.tick_rate();
    let fps = args.fps.unwrap_or(tick_rate);
    let schedule = Schedule::new(seconds, tick_rate, (!matches!(out, RenderOutput::LastFrame(_))).then_some(fps));
    let frames = schedule.frames;
    let too_short = format!("{seconds} s at {fps} frames a second is less than one; render for longer");
    ensure!(frames > 0 || !matches!(out, RenderOutput::Video(_)), "a video needs a frame, and {too_short}");

    let style = ProgressStyle::with_template("{wide_bar} {percent}%, {eta} left")?;
    let audio = audio.map(|file| (Analyser::new(file.rate(), &player.engine.bands()), file));
    let trace =
        args.trace.as_deref().map(|path| Trace::create(path, player.engine.readable_addresses())).transpose()?;
    let script = Script::new(events, replay);
    let progress = ProgressBar::new((seconds * 1e3) as u64).with_style(style).with_finish(ProgressFinish::AndClear);
    let mut driver = OfflineDriver { args, fps, schedule, script, audio, trace, progress, writer: None, capture: None };
    let mut dimmed = DimmedSpans::default();
    while !driver.schedule.is_done() {
        dimmed.add(frame_loop::frame(&mut player, &mut driver)?);
        driver.write_capture(&player)?;
    }
    let schedule = driver.finish()?;
    dimmed.log(&mut player, &schedule);
    player.gpu().check()?;
    match (frames, out) {
        (0, _) => log::warn!("wrote no picture, because {too_short}"),
        (2.., RenderOutput::Sequence { .. }) => log::info!("wrote {} to {}", out.path_of(0), out.path_of(frames - 1)),
        _ => log::info!("wrote {}", out.path_of(0)),
    }
    Ok(())
}

/// Each pass through the frame loop runs at most one tick, so that the GPU's queue stays short and no report of the flash
/// guard is missed. It captures at most one output frame.
struct OfflineDriver<'a> {
    args: &'a RenderArgs,
    fps: f64,
    schedule: Schedule,
    script: Script,
    /// The analyser and the remaining samples of `--audio`.
    audio: Option<(Analyser, SoundFile)>,
    trace: Option<Trace>,
    progress: ProgressBar,
    /// Opened at the first frame, so that an error in the first scene does not destroy an earlier video.
    writer: Option<FrameWriter>,
    /// Receives the frame that this pass has requested.
    capture: Option<Receiver<Capture>>,
}

impl Driver for OfflineDriver<'_> {
    fn begin_frame(&mut self, _: &mut Player) -> u64 {
        u64::from(!self.schedule.is_frame_due())
    }

    fn tick(&mut self, player: &mut Player) -> Result<()> {
        let [start, end] = self.schedule.next_tick();
        let journalled = self.script.apply_until(start, player)?;
        let was_dropped_in_the_show = player.engine.seconds().0 > start;
        if !was_dropped_in_the_show {
            let sound = match (journalled, &mut self.audio) {
                (Some(journalled), _) => journalled,
                (None, Some((analyser, samples))) => {
                    let rate = f64::from(samples.rate());
                    let count = ((end * rate).round() - (start * rate).round()) as usize;
                    let samples = samples.chain(std::iter::repeat(0.0)).take(count);
                    analyser.process(samples, player.engine.analysis_settings())
                }
                (None, None) => &Sound::default(),
            };
            player.tick(sound)?;
            player.gpu().check()?;
        }
        if let Some(trace) = &mut self.trace {
            trace.write_row(end, |address| player.engine.read(address))?;
        }
        self.schedule.finish_tick(player.engine.tick_rate());
        self.progress.set_position((end * 1e3) as u64);
        Ok(())
    }

    fn targets(&mut self, player: &mut Player) -> Result<Vec<WindowTarget<'_>>> {
        if self.schedule.is_frame_due() {
            let (RenderArgs { out, audio, .. }, frames, fps) = (self.args, self.schedule.frames, self.fps);
            let open =
                || FrameWriter::open(out.clone(), player.full_canvas(), fps, audio.as_deref(), frames as f64 / fps);
            let writer = self.writer.take().map_or_else(open, Ok)?;
            let (sender, capture) = crossbeam_channel::bounded(1);
            let done = Box::new(move |frame| drop(sender.send(frame)));
            player.request_capture(CaptureRequest { format: writer.format.clone(), done });
            self.writer = Some(writer);
            self.capture = Some(capture);
            self.schedule.finish_frame();
        }
        Ok(Vec::new())
    }
}

impl OfflineDriver<'_> {
    /// Waits for the frame that the last pass requested, if any, and queues it for writing.
    fn write_capture(&mut self, player: &Player) -> Result<()> {
        let (Some(capture), Some(writer)) = (self.capture.take(), &mut self.writer) else {
            return player.gpu().check();
        };
        player.gpu().wait(None);
        player.gpu().check()?;
        writer.write(capture.recv().context("the picture cannot be read back from the GPU")?)
    }

    fn finish(self) -> Result<Schedule> {
        drop(self.progress);
        self.trace.map(Trace::finish).transpose()?;
        self.writer.map_or(Ok(()), |mut writer| writer.finish())?;
        Ok(self.schedule)
    }
}

/// The spans in which the flash guard dimmed the picture: each one's first tick, and the tick after its last.
#[derive(Default)]
struct DimmedSpans(BTreeMap<u32, u32>);

impl DimmedSpans {
    fn add(&mut self, GuardReport { ticks, .. }: GuardReport) {
        if !ticks.is_empty() {
            self.0.insert(ticks.start, ticks.end);
        }
    }

    fn log(mut self, player: &mut Player, schedule: &Schedule) {
        // The first round ends a readback in progress, the second starts one after the last tick, and the third reads
        // it.
        for _ in 0..3 {
            player.ask_for_guard_report();
            self.add(player.draw_and_submit(&[]));
            player.gpu().wait(None);
        }
        for (first, end) in self.0 {
            let [from, to] = [first, end].map(|tick| schedule.start_of(tick.into()));
            let length = to - from;
            log::warn!("the flash guard dimmed the picture for {length:.2} s, from {from:.2} s to {to:.2} s");
        }
    }
}
