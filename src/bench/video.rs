//! What a clip and a recording cost, and how late a stream is.

use std::{
    net::UdpSocket,
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Result, bail, ensure};
use serde::Serialize;

use super::{Bench, WARM_UP, median};
use crate::{live::Outputs, show::Show};
use afterimage_core::{
    asset::Video,
    command::{Arg, Command, Global},
    config::Config,
    setlist::{Setlist, SetlistLibrary},
    size::Size,
    status::Status,
    video_frame::Frame,
};
use afterimage_gpu::{Gpu, Pace};
use afterimage_io::video::{
    Encoder, Feed, Recipe,
    sink::{Samples, Sink},
};

const CLIP_FPS: u32 = 30;
const FLIPS: usize = 15;
const PATIENCE: Duration = Duration::from_secs(20);

/// Each time is a mean, in milliseconds: for which the performance's thread runs, and until the GPU has finished the frame.
#[derive(Serialize)]
pub struct VideoCost {
    pub plain_ms: [f64; 2],
    pub clip_ms: [f64; 2],
    pub recording_ms: [f64; 2],
    /// The frames that the encoder had no room for.
    pub recording_dropped: u64,
    /// The median, from a command to the decoded frame that shows it.
    pub stream_delay_ms: f64,
}

fn show(source: &str, folder: &Path, config: &str, status: &Status) -> Result<Show> {
    let setlist = Setlist::parse("bench", &format!("scenes: [{{ name: bench, source: [{source}] }}]"), folder, &[])?;
    Show::new(SetlistLibrary::of_one(setlist), Config::parse("bench".as_ref(), config)?, 0, status.clone())
}

pub fn measure_video(gpu: &Gpu, canvas: Size, frames: u32) -> Result<VideoCost> {
    let (folder, status) = (tempfile::tempdir()?, Status::default());
    write_clip(&folder.path().join("clip.mkv"))?;
    let mean = |source: &str, recording: Option<&str>| -> Result<([f64; 2], u64)> {
        let mut stage = Paced::new(
            gpu,
            &show(source, folder.path(), "", &status)?,
            canvas,
            recording.map(|name| folder.path().join(name)),
        )?;
        let times = (0..3 * WARM_UP + frames).map(|_| stage.frame()).collect::<Result<Vec<_>>>()?;
        let dropped = stage.outputs.dropped();
        stage.outputs.finish().into_iter().for_each(|thread| drop(thread.join()));
        let mean = |part: usize| {
            times.iter().rev().take(frames as usize).map(|time| time[part]).sum::<f64>() / f64::from(frames)
        };
        Ok(([mean(0), mean(1)], dropped))
    };
    let (recording_ms, recording_dropped) = mean("orbit", Some("recording.mkv"))?;
    let (plain_ms, clip_ms) = (mean("orbit", None)?.0, mean("video: { file: clip.mkv }", None)?.0);
    if let Some(fault) = status.report().faults.into_values().next() {
        bail!(fault);
    }
    Ok(VideoCost { plain_ms, clip_ms, recording_ms, recording_dropped, stream_delay_ms: stream_delay(gpu, canvas)? })
}

/// A second of 1080p H.264, with stripes that move.
fn write_clip(path: &Path) -> Result<()> {
    let (size, encoding) = (Size::FULL_HD, afterimage_core::config::Encoding { is_silent: true, ..Default::default() });
    let mut encoder = Encoder::start(&Recipe::recording(path, size, CLIP_FPS.into(), &encoding))?;
    for frame in 0..CLIP_FPS {
        let rows =
            (0..size.height * 3 / 2).flat_map(|y| (0..size.width).map(move |x| (32 + (x + y + 8 * frame) % 192) as u8));
        encoder.picture(f64::from(frame) / f64::from(CLIP_FPS), &rows.collect::<Vec<_>>())?;
    }
    encoder.finish()
}

/// A bench that ticks no faster than a show does, so that decoders and encoders have a show's work.
struct Paced {
    bench: Bench,
    outputs: Outputs,
    records: bool,
    start: Instant,
}

impl Paced {
    fn new(gpu: &Gpu, show: &Show, canvas: Size, file: Option<std::path::PathBuf>) -> Result<Self> {
        let (bench, records) = (Bench::new(gpu, show, 0, canvas, Pace::Live)?, file.is_some());
        Ok(Self {
            bench,
            outputs: Outputs::open(&show.config, &show.status, canvas, show.library.tick_rate, file),
            records,
            start: Instant::now(),
        })
    }

    fn frame(&mut self) -> Result<[f64; 2]> {
        let player = &mut self.bench.player;
        let behind = self.start.elapsed().as_secs_f64() - player.engine.seconds();
        player.engine.skip((behind * player.show.library.tick_rate) as u64);
        std::thread::sleep(Duration::from_secs_f64((-behind).max(0.0)));
        self.outputs.record(self.records, &player.show.config.record);
        self.outputs.sound(player.engine.seconds(), &Samples::default());
        player.renderer.orders.extend(self.outputs.order(player.engine.seconds()));
        self.bench.frame()
    }
}

/// Sends the picture over loopback to a decoder of our own, and flips the blackout.
fn stream_delay(gpu: &Gpu, canvas: Size) -> Result<f64> {
    let url = format!("udp://{}", UdpSocket::bind("127.0.0.1:0")?.local_addr()?);
    let config = format!("streams: [{{ to: '{url}?pkt_size=1316', sound: false }}]");
    let feed = Arc::new(Feed::open(&Video::Stream(url), None, Status::default()));
    let mut stage = Paced::new(
        gpu,
        &show("solid: { color: '#404040' }", Path::new(""), &config, &Status::default())?,
        canvas,
        None,
    )?;
    let mut delays = Vec::new();
    for flip in 0..FLIPS + 4 {
        let (is_black, feed, asked) = (flip % 2 == 1, feed.clone(), Instant::now());
        let engine = &mut stage.bench.player.engine;
        engine.apply(
            &Command::set(Global::Blackout.address(), [Arg::Number(is_black.into())]),
            engine.seconds(),
            &mut |_| {},
        );
        let watcher = std::thread::spawn(move || {
            while feed.newest().is_none_or(|frame: Arc<Frame>| (frame.bytes[0] < 40) != is_black)
                && asked.elapsed() < PATIENCE
            {
                std::thread::sleep(Duration::from_millis(1));
            }
            asked.elapsed()
        });
        while !watcher.is_finished() || asked.elapsed() < Duration::from_millis(250) {
            stage.frame()?;
        }
        let delay = watcher.join().unwrap_or(PATIENCE);
        ensure!(delay < PATIENCE, "the stream never arrived");
        delays.push(1000.0 * delay.as_secs_f64());
    }
    // The first flips wait for both ends to start.
    Ok(median(&mut delays[4..]))
}
