//! Checks that a clip is playable, and finds its length and how to read it.

use std::{
    collections::HashMap,
    path::Path,
    sync::{OnceLock, atomic::AtomicUsize},
    time::SystemTime,
};

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::{
    decoding::{Micros, SECOND},
    packets::{Packet, Timeline, parse_seconds},
    pictures::Pictures,
};
use crate::ffmpeg::{self, Ffmpeg};
use afterimage_core::{
    clip::{Clip, has_extension},
    files::open_plain,
    size::Size,
};

/// What FFmpeg's demuxers log when the end of a file is missing.
const TRUNCATION_WARNINGS: [&str; 4] = ["partial file", "ended prematurely", "Packet corrupt", "Truncating packet"];
/// Listing packets reads them, so of a larger file with an index only both ends are listed.
const MAX_LISTED_BYTES: u64 = 32 << 20;
const INDEXED_FORMATS: [&str; 4] = ["mov", "matroska", "avi", "mxf"];
const BROADCAST_FORMATS: [&str; 2] = ["mpegts", "mpeg"];
/// Any other format is decoded from its start. In a GIF, for one, a frame that is marked as a keyframe may not be one.
const OTHER_SEEKABLE_FORMATS: [&str; 5] = ["flv", "asf", "ogg", "dv", "nut"];
/// FFmpeg goes by a file's contents, and a playlist makes it open other files and URLs. So only a file with one of these
/// extensions, which the page cannot upload, may be in any format.
const PLAYLIST_EXTENSIONS: [&str; 8] = ["m3u8", "m3u", "mpd", "ffconcat", "ffcat", "txt", "sdp", "avs"];
/// The formats of any other file. Each holds its own frames. Those of sound are here so that it is refused as such.
const SELF_CONTAINED_FORMATS: &str = "mov,matroska,avi,mxf,mpegts,mpeg,flv,live_flv,asf,ogg,dv,nut,gif,apng,rm,swf,wtv,\
    ivf,obu,av1,h261,h263,h264,hevc,vvc,m4v,mpegvideo,vc1,dirac,dnxhd,mjpeg,mpjpeg,yuv4mpegpipe,gxf,nsv,bink,smk,flic,\
    roq,r3d,cine,image2,bmp_pipe,dds_pipe,dpx_pipe,exr_pipe,gif_pipe,j2k_pipe,jpeg_pipe,jpegxl_pipe,pam_pipe,pgm_pipe,\
    png_pipe,ppm_pipe,psd_pipe,qoi_pipe,tiff_pipe,webp_pipe,mp3,aac,wav,w64,aiff,caf,flac";

/// What reading needs to know about a clip in advance.
pub struct ClipInfo {
    /// Positive.
    pub length: Micros,
    /// The mean time of a decoded frame. Positive.
    pub interval: Micros,
    pub format: Format,
    /// That of the file which this describes.
    pub stamp: Stamp,
}

pub enum Format {
    Pictures(Pictures),
    Ffmpeg(Box<StreamInfo>),
}

/// A file's time and length, by which a change is noticed. `None` if it is missing.
pub type Stamp = Option<(SystemTime, u64)>;

/// The video stream of a file that FFmpeg reads.
pub struct StreamInfo {
    /// FFmpeg's arguments up to and including the file.
    pub input: Vec<std::ffi::OsString>,
    /// In stored pixels, before any rotation.
    pub size: Size,
    pub pixel_format: String,
    pub has_alpha: bool,
    pub may_be_interlaced: bool,
    /// Whether it is HAP that needs no rotating or stretching.
    pub is_plain_hap: bool,
    pub is_seekable: bool,
    /// The timestamp of the first decoded frame, once that is known.
    pub origin: OnceLock<Micros>,
    /// How many of the shorter run-ups before a sought time have failed to reach a keyframe.
    pub failed_run_ups: AtomicUsize,
}

#[derive(Deserialize)]
struct Report {
    #[serde(default)]
    packets: Vec<Packet>,
    #[serde(default)]
    streams: Vec<Value>,
    #[serde(default)]
    format: HashMap<String, Value>,
}

pub fn cannot_play(clip: &Clip) -> String {
    format!("cannot play the clip {}", clip.path.display())
}

pub fn truncation_message(path: &Path) -> String {
    format!("the clip {} is cut short, and plays only as far as it goes; copy it again", path.display())
}

pub fn reports_truncation(line: &str) -> bool {
    !line.contains("[info]") && TRUNCATION_WARNINGS.iter().any(|warning| line.contains(warning))
}

/// For a sequence, that of its last file.
pub fn stamp(clip: &Clip) -> Stamp {
    clip.files().last()?.metadata().ok().and_then(|file| Some((file.modified().ok()?, file.len())))
}

/// Blocks on the disk and on `ffprobe`. Fails if the clip holds no playable video.
pub fn probe(clip: &Clip) -> Result<ClipInfo> {
    let read = || -> Result<ClipInfo> {
        let stamp = stamp(clip);
        let bytes = open_plain(&clip.files()[0])?.metadata()?.len();
        if let Some((pictures, length, count)) = Pictures::probe(clip)? {
            return Ok(ClipInfo {
                length,
                interval: (length / count).max(1),
                format: Format::Pictures(pictures),
                stamp,
            });
        }
        let (stream, length, interval) = probe_stream(&clip.path, bytes)?;
        Ok(ClipInfo { length, interval, format: Format::Ffmpeg(stream.into()), stamp })
    };
    read().with_context(|| cannot_play(clip))
}

/// Fails if the clip holds no playable video. It decodes nothing.
pub fn check_playable(clip: &Clip) -> Result<()> {
    probe(clip).map(drop)
}

/// The option that keeps FFmpeg from taking the file for a playlist, unless it is named as one.
fn allowed_formats(path: &Path) -> Option<[&'static str; 2]> {
    (!has_extension(path, &PLAYLIST_EXTENSIONS)).then_some(["-format_whitelist", SELF_CONTAINED_FORMATS])
}

impl Report {
    /// `interval` says which packets to list, as ffprobe's `-read_intervals`.
    fn read(path: &Path, interval: Option<&str>) -> Result<Self> {
        let mut command = ffmpeg::command("ffprobe", "error");
        // The capital V excludes cover art. Without a pattern type, a `%` in a picture's name would stand for numbers.
        command.args(["-select_streams", "V:0", "-pattern_type", "none", "-of", "json=compact=1", "-show_entries"]);
        command.arg("packet=pts_time,dts_time,duration_time,flags").args(["-show_streams", "-show_format"]);
        command.args(interval.into_iter().flat_map(|interval| ["-read_intervals", interval]));
        command.args(allowed_formats(path).into_iter().flatten());
        let mut process = Ffmpeg::start(command.arg(ffmpeg::file_url(path)), |_| {})?;
        let report = process.read_stdout()?;
        process.wait().map_err(|error| match error.to_string().contains("not on whitelist") {
            true => anyhow!("it is a playlist or in a rare format; convert it to MP4 or MOV"),
            false => error,
        })?;
        Ok(serde_json::from_str(&String::from_utf8_lossy(&report))?)
    }

    fn is_format(&self, formats: &[&str]) -> bool {
        let names = self.format.get("format_name").and_then(Value::as_str).unwrap_or_default();
        names.split(',').any(|name| formats.contains(&name))
    }

    fn timeline(&self) -> Result<Timeline> {
        Timeline::new(&self.packets, self.is_format(&BROADCAST_FORMATS)).context("it has no frames")
    }

    /// The packets from shortly before the stated end. `None` unless the file has an index, and the seek finds some.
    fn last_packets(&self, path: &Path) -> Option<Vec<Packet>> {
        let stated = |key: &str| parse_seconds(self.streams[0][key].as_str().or(self.format.get(key)?.as_str()));
        let end = stated("duration").filter(|_| self.is_format(&INDEXED_FORMATS))? + stated("start_time").unwrap_or(0);
        let interval = format!("{}%", (end - SECOND).max(0) / SECOND);
        Report::read(path, Some(&interval)).ok().map(|tail| tail.packets).filter(|packets| packets.len() > 1)
    }
}

/// Returns the stream, its length, and the mean time of a decoded frame.
fn probe_stream(path: &Path, bytes: u64) -> Result<(StreamInfo, Micros, Micros)> {
    let is_large = bytes > MAX_LISTED_BYTES;
    let mut report = Report::read(path, is_large.then_some("%+#32"))?;
    let stream = report.streams.first().context("it holds no video")?.clone();
    let mean_interval = |timeline: &Timeline| timeline.length / timeline.starts.len() as Micros;
    let mut interval = None;
    if is_large {
        // An edit list may cut all of the first packets.
        match report.timeline().ok().and_then(|head| Some((head, report.last_packets(path)?))) {
            Some((head, tail)) => {
                interval = Some(mean_interval(&head));
                report.packets.extend(tail);
            }
            None => report = Report::read(path, None)?,
        }
    }
    let timeline = report.timeline()?;

    let text = |key: &str| stream[key].as_str().unwrap_or_default();
    let side = |key: &str| stream[key].as_u64().and_then(|side| u32::try_from(side).ok()).unwrap_or(0).max(1);
    let is_alpha_tag = |(key, value): (&String, &Value)| key.eq_ignore_ascii_case("alpha_mode") && value == "1";
    // FFmpeg's built-in VP8 and VP9 decoders drop the alpha channel.
    let decoder = match (text("codec_name"), stream["tags"].as_object().into_iter().flatten().any(is_alpha_tag)) {
        ("vp9", true) => Some("libvpx-vp9"),
        ("vp8", true) => Some("libvpx"),
        _ => None,
    };
    let options = decoder.map(|decoder| ["-c:v", decoder]).into_iter().chain(allowed_formats(path));
    let options = options.chain(report.is_format(&["image2"]).then_some(["-pattern_type", "none"])).flatten();
    let pixel_format = text("pix_fmt");
    let is_seekable = report.is_format(&[&INDEXED_FORMATS[..], &BROADCAST_FORMATS, &OTHER_SEEKABLE_FORMATS].concat());
    let is_rotated = stream["side_data_list"].as_array().into_iter().flatten().any(|data| data["rotation"].is_number());
    let fields = if matches!(text("field_order"), "tt" | "bb" | "tb" | "bt") { 2 } else { 1 };
    let info = StreamInfo {
        input: options.chain(["-i"]).map(Into::into).chain([ffmpeg::file_url(path)]).collect(),
        size: Size::new(side("width"), side("height")),
        pixel_format: pixel_format.into(),
        has_alpha: decoder.is_some()
            || ["yuva", "gbrap", "rgba", "bgra", "argb", "abgr", "ya", "pal8"]
                .iter()
                .any(|name| pixel_format.starts_with(name)),
        may_be_interlaced: text("field_order") != "progressive" && pixel_format.starts_with("yuv"),
        is_plain_hap: matches!(text("codec_tag_string"), "Hap1" | "Hap5" | "HapY" | "HapM")
            && matches!(text("sample_aspect_ratio"), "" | "1:1" | "0:1")
            && !is_rotated,
        is_seekable: is_seekable && timeline.is_continuous,
        origin: OnceLock::new(),
        failed_run_ups: AtomicUsize::new(0),
    };
    Ok((info, timeline.length, (interval.unwrap_or(mean_interval(&timeline)) / fields).max(1)))
}

/// The start of each of a video file's frames. There is at least one. It reads the whole file.
pub fn frame_times(clip: &Clip) -> Result<Vec<Micros>> {
    let timeline = Report::read(&clip.path, None).and_then(|report| report.timeline());
    Ok(timeline.with_context(|| cannot_play(clip))?.starts)
}

/// Fails if the clip cannot be played to its end. It reads the whole of it, and decodes only pictures.
pub fn check_clip(clip: &Clip) -> Result<()> {
    let stream = match probe(clip)?.format {
        Format::Pictures(pictures) => return pictures.check(clip).with_context(|| cannot_play(clip)),
        Format::Ffmpeg(stream) => stream,
    };
    let mut command = ffmpeg::command("ffmpeg", "warning");
    command.args(&stream.input).args(["-map", "0:V:0", "-c", "copy", "-f", "null", "-"]);
    let (sender, truncations) = crossbeam_channel::bounded(1);
    let process = Ffmpeg::start(&mut command, move |line| {
        if reports_truncation(line) {
            _ = sender.try_send(());
        }
    });
    process.and_then(|mut process| process.wait()).with_context(|| cannot_play(clip))?;
    ensure!(truncations.is_empty(), truncation_message(&clip.path));
    Ok(())
}
