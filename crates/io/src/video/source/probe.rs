//! Finds out whether a file is a clip, and how long.

use std::{
    path::Path,
    sync::{Arc, OnceLock},
};

use anyhow::{Context, Result, bail};
use serde_json::Value;

use crate::video::ffmpeg::{self, Ffmpeg};

/// What FFmpeg's readers say of a file whose end is missing.
const SIGNS_OF_A_CUT: [&str; 4] = ["partial file", "ended prematurely", "Packet corrupt", "Truncating packet"];

#[derive(Clone, Copy)]
pub struct Probed {
    /// In seconds.
    pub length: f64,
    /// FFmpeg's own decoders for WebM leave its alpha out.
    pub decoder: Option<&'static str>,
}

pub fn cannot_play(path: &Path) -> String {
    format!("cannot play the clip {}", path.display())
}

pub fn is_cut_short(path: &Path) -> String {
    format!("the clip {} is cut short, and plays only as far as it goes; copy it again", path.display())
}

pub fn tells_of_a_cut(line: &str) -> bool {
    !line.contains("[info]") && SIGNS_OF_A_CUT.iter().any(|sign| line.contains(sign))
}

pub fn probe(path: &Path) -> Result<Probed> {
    let read = || -> Result<Probed> {
        afterimage_core::files::open_plain(path)?;
        let mut command = ffmpeg::command("ffprobe", "error");
        // A capital V leaves out a song's cover.
        command
            .args(["-select_streams", "V:0", "-show_streams", "-show_format", "-of", "json"])
            .arg(ffmpeg::file(path));
        let mut process = Ffmpeg::start(&mut command, |_| {})?;
        let found = process.output()?;
        process.wait()?;
        let found: Value = serde_json::from_slice(&found)?;
        let stream = found["streams"].get(0).context("it holds no video")?;
        let tag =
            |name: &str| stream["tags"].as_object()?.iter().find(|(key, _)| key.eq_ignore_ascii_case(name))?.1.as_str();
        let seconds =
            |text: &str| text.split(':').try_fold(0.0, |sum, part| Some(60.0 * sum + part.parse::<f64>().ok()?));
        let lengths = [stream["duration"].as_str(), tag("duration"), found["format"]["duration"].as_str()];
        let decoder = match (stream["codec_name"].as_str(), tag("alpha_mode")) {
            (Some("vp9"), Some("1")) => Some("libvpx-vp9"),
            (Some("vp8"), Some("1")) => Some("libvpx"),
            _ => None,
        };
        let length =
            lengths.into_iter().flatten().filter_map(seconds).find(|length| length.is_normal() && *length > 0.0);
        Ok(Probed { length: length.unwrap_or(1.0), decoder })
    };
    read().with_context(|| cannot_play(path))
}

/// Reads the whole file, without decoding it.
pub fn check_clip(path: &Path) -> Result<()> {
    probe(path)?;
    let (mut command, cut) = (ffmpeg::command("ffmpeg", "warning"), Arc::new(OnceLock::new()));
    command.arg("-i").arg(ffmpeg::file(path)).args(["-map", "0:V:0", "-c", "copy", "-f", "null", "-"]);
    let noted = cut.clone();
    let hear = move |line: &str| _ = tells_of_a_cut(line).then(|| noted.set(()));
    Ffmpeg::start(&mut command, hear).and_then(|mut process| process.wait()).with_context(|| cannot_play(path))?;
    if cut.get().is_some() {
        bail!(is_cut_short(path));
    }
    Ok(())
}
