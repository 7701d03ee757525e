//! Checks that a file is a playable clip, and finds its length.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::ffmpeg::{self, Ffmpeg};

/// What FFmpeg's demuxers log when the end of a file is missing.
const TRUNCATION_WARNINGS: [&str; 4] = ["partial file", "ended prematurely", "Packet corrupt", "Truncating packet"];

/// What decoding needs to know about a clip in advance.
pub struct ClipInfo {
    /// The length of one loop, or 1 if the file states none.
    pub(super) seconds: f64,
    /// The decoder to force. FFmpeg's built-in VP8 and VP9 decoders drop the alpha channel.
    pub(super) decoder: Option<&'static str>,
}

pub fn cannot_play(path: &Path) -> String {
    format!("cannot play the clip {}", path.display())
}

pub fn truncation_message(path: &Path) -> String {
    format!("the clip {} is cut short, and plays only as far as it goes; copy it again", path.display())
}

pub fn reports_truncation(line: &str) -> bool {
    !line.contains("[info]") && TRUNCATION_WARNINGS.iter().any(|warning| line.contains(warning))
}

/// Reads the file's header with `ffprobe`, and blocks until that exits. Fails if the file holds no playable video.
pub fn probe_clip(path: &Path) -> Result<ClipInfo> {
    let read = || -> Result<ClipInfo> {
        afterimage_core::files::open_plain(path)?;
        let mut command = ffmpeg::command("ffprobe", "error");
        // The capital V excludes cover art.
        command.args(["-select_streams", "V:0", "-show_streams", "-show_format", "-of", "json"]);
        let mut process = Ffmpeg::start(command.arg(ffmpeg::file_url(path)), |_| {})?;
        let report = process.read_stdout()?;
        process.wait()?;
        let report: Value = serde_json::from_slice(&report)?;
        let stream = report["streams"].get(0).context("it holds no video")?;
        let tag =
            |name: &str| stream["tags"].as_object()?.iter().find(|(key, _)| key.eq_ignore_ascii_case(name))?.1.as_str();
        let parse_duration =
            |text: &str| text.split(':').try_fold(0.0, |sum, part| Some(60.0 * sum + part.parse::<f64>().ok()?));
        let durations = [stream["duration"].as_str(), tag("duration"), report["format"]["duration"].as_str()];
        let decoder = match (stream["codec_name"].as_str(), tag("alpha_mode")) {
            (Some("vp9"), Some("1")) => Some("libvpx-vp9"),
            (Some("vp8"), Some("1")) => Some("libvpx"),
            _ => None,
        };
        let mut lengths = durations.into_iter().flatten().filter_map(parse_duration);
        let length = lengths.find(|length| length.is_normal() && *length > 0.0);
        Ok(ClipInfo { seconds: length.unwrap_or(1.0), decoder })
    };
    read().with_context(|| cannot_play(path))
}

/// Like [`probe_clip`], but also fails if the file is truncated. Reads the whole file, without decoding it.
pub fn check_clip(path: &Path) -> Result<()> {
    probe_clip(path)?;
    let mut command = ffmpeg::command("ffmpeg", "warning");
    command.arg("-i").arg(ffmpeg::file_url(path)).args(["-map", "0:V:0", "-c", "copy", "-f", "null", "-"]);
    let (sender, truncations) = crossbeam_channel::bounded(1);
    let process = Ffmpeg::start(&mut command, move |line| {
        if reports_truncation(line) {
            _ = sender.try_send(());
        }
    });
    process.and_then(|mut process| process.wait()).with_context(|| cannot_play(path))?;
    ensure!(truncations.is_empty(), truncation_message(path));
    Ok(())
}
