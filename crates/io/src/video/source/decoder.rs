//! Frames from FFmpeg, in the planes that their codec has.
//!
//! The pixels come through its output, and their time and meaning through the log of its `showinfo` filter. That
//! needs no second look at the source, which a camera or a stream would not allow.

use std::{
    ffi::OsString,
    io::Read,
    process::ChildStdout,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use crossbeam_channel::{Receiver, RecvTimeoutError};

use crate::video::ffmpeg::{self, Ffmpeg};
use afterimage_core::video_frame::{Frame, Layout, Matrix, Pixels, Planes};

/// FFmpeg turns any other into the nearest of these.
const FORMATS: &str = "yuv420p|yuvj420p|yuv422p|yuvj422p|yuv444p|yuvj444p|yuva420p|yuva444p|yuv420p10le|yuv422p10le|\
    yuv444p10le|yuva444p10le|yuv444p12le|yuva444p12le|yuva444p16le|rgba|bgra|rgb0|bgr0|gbrp|gbrap|gbrp16le|gbrap16le";
const NAP: Duration = Duration::from_millis(100);

pub struct Decoder {
    process: Ffmpeg,
    pixels: ChildStdout,
    /// For each frame, its seconds and its layout.
    notes: Receiver<(f64, Option<Layout>)>,
    /// That of the first frame, to which FFmpeg scales any other.
    layout: Option<Layout>,
}

impl Decoder {
    /// `input` ends in `-i` and the source. `hear` gets each line of the log.
    pub fn open(input: &[OsString], mut hear: impl FnMut(&str) + Send + 'static) -> Result<Self> {
        let mut command = ffmpeg::command("ffmpeg", "info");
        command.args(input).args([
            "-map",
            "0:V:0",
            "-vf",
            &format!("format={FORMATS},settb=1/1000000,showinfo=checksum=0"),
        ]);
        command.args(["-fps_mode", "passthrough", "-threads", "1", "-flush_packets", "1", "-f", "rawvideo", "-"]);
        // The pipe of pixels holds FFmpeg back, so few notes ever wait.
        let ((noted, notes), mut described) = (crossbeam_channel::unbounded(), String::new());
        let mut process = Ffmpeg::start(&mut command, move |line| {
            match line.strip_prefix("[Parsed_showinfo").and_then(|line| line.split_once("[info] ")) {
                Some((_, frame)) if frame.starts_with("n:") => frame.clone_into(&mut described),
                Some((_, colors)) if colors.starts_with("color_range:") => {
                    _ = noted.send(note(&format!("{described} {colors}")))
                }
                Some(_) => {}
                None => hear(line),
            }
        })?;
        Ok(Self { pixels: process.child.stdout.take().context("FFmpeg has no output")?, process, notes, layout: None })
    }

    /// The next frame and its seconds. Nothing when the source has ended, or is no longer wanted.
    pub fn next(&mut self, patience: Duration, is_wanted: impl Fn() -> bool) -> Result<Option<(f64, Frame)>> {
        let asked = Instant::now();
        let (seconds, layout) = loop {
            match self.notes.recv_timeout(NAP) {
                _ if !is_wanted() => return Ok(None),
                Ok(note) => break note,
                Err(RecvTimeoutError::Disconnected) => return self.process.wait().map(|()| None),
                Err(RecvTimeoutError::Timeout) => {
                    ensure!(asked.elapsed() < patience, "no frame has come for {} s", patience.as_secs())
                }
            }
        };
        self.layout = self.layout.or(layout);
        let Some(layout) = self.layout else { bail!("FFmpeg describes its frames in a way that is not known") };
        let mut bytes = Vec::with_capacity(layout.bytes());
        if self.pixels.by_ref().take(layout.bytes() as u64).read_to_end(&mut bytes)? < layout.bytes() {
            return self.process.wait().map(|()| None);
        }
        Ok(Some((seconds, Frame { layout, bytes })))
    }
}

/// A frame without a time has 0.
pub fn note(line: &str) -> (f64, Option<Layout>) {
    let field = |name: &str| line.split_once(&format!(" {name}:"))?.1.split_whitespace().next();
    let layout = || {
        let (format, size) = (field("fmt")?, field("s")?.parse::<afterimage_core::size::Size>().ok()?);
        let (wide, high) = field("sar")?.split_once('/')?;
        let pixel_aspect = wide.parse::<f64>().ok()? / high.parse::<f64>().ok()?;
        let matrix = match field("color_space")? {
            "bt709" => Matrix::BT709,
            "bt470bg" | "smpte170m" | "fcc" => Matrix::BT601,
            "bt2020nc" | "bt2020c" => Matrix::BT2020,
            "smpte240m" => Matrix::SMPTE240,
            // Players go by the size, whichever way up it is.
            _ if size.width.max(size.height) >= 1280 || size.width.min(size.height) > 576 => Matrix::BT709,
            _ => Matrix::BT601,
        };
        Some(Layout {
            pixel_aspect: Some(pixel_aspect).filter(|aspect| (0.1..=10.0).contains(aspect)).unwrap_or(1.0),
            pixels: pixels(format)?,
            full_range: field("color_range")? == "pc" || format.starts_with("yuvj"),
            size,
            matrix,
        })
    };
    (field("pts").and_then(|micros| micros.parse::<i64>().ok()).map_or(0.0, |micros| micros as f64 / 1e6), layout())
}

fn pixels(format: &str) -> Option<Pixels> {
    FORMATS.split('|').find(|known| *known == format)?;
    let (name, bits) = format.split_once('p').unwrap_or((format, ""));
    let planes = match name {
        "rgba" | "rgb0" => Planes::Rgba,
        "bgra" | "bgr0" => Planes::Bgra,
        "gbr" | "gbra" => Planes::Gbr,
        _ => Planes::Yuv([2 - u32::from(name.ends_with("444")), 1 + u32::from(name.ends_with("420"))]),
    };
    Some(Pixels { planes, bits: bits.trim_end_matches("le").parse().unwrap_or(8), has_alpha: name.contains('a') })
}
