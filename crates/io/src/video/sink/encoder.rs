//! FFmpeg as an output: to a rendered file, a recording or a stream.

use std::{
    ffi::OsString,
    path::Path,
    process::{ChildStdin, Stdio},
};

use anyhow::{Context, Result, anyhow, ensure};

use super::{
    Sink, codecs,
    matroska::{Matroska, Track},
};
use crate::video::ffmpeg::{self, Ffmpeg};
use afterimage_core::{
    config::{Encoding, Stream, container_of},
    files::scheme,
    size::Size,
};

/// The bits of a stream for each pixel, unless it has a `bitrate`. Feedback has much fine motion.
const BITS_PER_PIXEL: f64 = 0.15;
/// The comment in a video that `render` wrote, and may therefore replace.
const RENDER_TAG: &str = "afterimage-render";
const WEBM: &str = "-c:v libvpx-vp9 -b:v 0 -row-mt 1 -c:a libopus -b:a 192k";
const H264: &str = "-c:v libx264 -c:a aac -b:a 256k";

/// What an encoder is to make, and where.
#[derive(Clone)]
pub struct Recipe {
    /// What errors call it.
    pub name: String,
    /// Of the pictures that it is given.
    size: Size,
    fps: f64,
    pub has_sound: bool,
    arguments: Vec<OsString>,
}

fn words(text: &str) -> impl Iterator<Item = OsString> {
    text.split_whitespace().map(OsString::from)
}

/// In kilobits a second.
fn usual_bitrate(size: Size, fps: f64) -> u32 {
    (f64::from(size.width) * f64::from(size.height) * fps * BITS_PER_PIXEL / 1000.0).max(500.0) as u32
}

impl Recipe {
    /// Every frame, at a high quality, with `seconds` of the `audio` file.
    pub fn render(path: &Path, size: Size, fps: f64, audio: Option<&Path>, seconds: f64) -> Self {
        let codecs = match container_of(path) {
            Some("webm") => format!("{WEBM} -crf 20 -cpu-used 4"),
            Some("mkv") => format!("{H264} -crf 15"),
            _ => format!("{H264} -crf 15 -movflags +faststart"),
        };
        let codecs = format!("{codecs} -metadata comment={RENDER_TAG}");
        let mut recipe =
            Self::new(path.display().to_string(), size, fps, &codecs, &Encoding::default(), ffmpeg::file(path));
        if let Some(audio) = audio {
            let mapped = format!("-map 0:v -map 1:a:0 -map_metadata -1 -af apad,atrim=end={seconds}");
            recipe.arguments.splice(..0, ["-i".into(), ffmpeg::file(audio)].into_iter().chain(words(&mapped)));
        }
        Self { has_sound: false, ..recipe }
    }

    /// Written a second at a time, so that the file plays however the show ends.
    pub fn recording(path: &Path, size: Size, fps: f64, encoding: &Encoding) -> Self {
        let speed = if codecs::takes_x264_presets(&encoding.options) { "-preset superfast" } else { "" };
        let rate = match codecs::needs_bitrate(&encoding.options) {
            true => format!("-b:v {}k", 2 * usual_bitrate(encoding.size.unwrap_or(size), fps)),
            false => String::new(),
        };
        let (quick, keys) =
            (format!("{H264} {speed} -crf 18 -bf 0"), format!("-g {} -flush_packets 1 {rate}", fps.ceil()));
        let codecs = match container_of(path) {
            Some("webm") => format!(
                "{WEBM} -crf 24 -deadline realtime -cpu-used 8 -lag-in-frames 0 {keys} -cluster_time_limit 1000"
            ),
            Some("mkv") => format!("{quick} {keys} -cluster_time_limit 1000"),
            _ => format!("{quick} {keys} -movflags +frag_keyframe+delay_moov+default_base_moof"),
        };
        Self::new(format!("the recording {}", path.display()), size, fps, &codecs, encoding, ffmpeg::file(path))
    }

    /// Nothing is held back: no look ahead, no reordered frames, and each packet leaves with its length, at once.
    pub fn stream(stream: &Stream, size: Size, fps: f64) -> Self {
        let (sent, format) = (stream.encoding.size.unwrap_or(size), &stream.format);
        let speed = match codecs::takes_x264_presets(&stream.encoding.options) {
            true => "-preset ultrafast -tune zerolatency",
            false => "-bf 0",
        };
        let (rate, is_camera) = (stream.bitrate.unwrap_or(usual_bitrate(sent, fps)), format == "v4l2");
        let mut codecs = match is_camera {
            true => "-c:v rawvideo".into(),
            false => format!(
                "-c:v libx264 {speed} -g {} -b:v {rate}k -maxrate {rate}k -bufsize {}k \
                 -c:a aac -b:a 160k -muxdelay 0 -flush_packets 1",
                (fps / 2.0).ceil(),
                rate / 2
            ),
        };
        if format == "mpegts" {
            codecs += " -omit_video_pes_length 0 -pes_payload_size 0";
        }
        let mut recipe = Self::new(
            format!("the stream to {}", ffmpeg::public(&stream.to)),
            size,
            fps,
            &codecs,
            &stream.encoding,
            (&stream.to).into(),
        );
        recipe.arguments.splice(..0, ["-f".into(), format.into()]);
        Self { has_sound: recipe.has_sound && !is_camera, ..recipe }
    }

    fn new(name: String, size: Size, fps: f64, codecs: &str, encoding: &Encoding, to: OsString) -> Self {
        let scale = encoding.size.map_or(String::new(), |size| format!(",scale=size={}", size.even()));
        let tagged = format!(
            "-vf setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=bt709{scale},format=yuv420p \
             -color_range tv -colorspace bt709 -color_primaries bt709 -color_trc bt709 -fps_mode cfr -r {fps} {codecs}"
        );
        let arguments =
            words(&tagged).chain(encoding.options.iter().map(OsString::from)).chain(["-y".into(), to]).collect();
        Self { name, size, fps, has_sound: !encoding.is_silent, arguments }
    }
}

pub struct Encoder {
    name: String,
    process: Ffmpeg,
    pipe: Option<Matroska<ChildStdin>>,
    has_sound: bool,
}

impl Encoder {
    pub fn start(recipe: &Recipe) -> Result<Self> {
        let mut command = ffmpeg::command("ffmpeg", "error");
        command.args(words("-probesize 32 -fpsprobesize 0 -f matroska -i pipe:0")).args(&recipe.arguments);
        let mut start = || {
            let mut process = Ffmpeg::start(command.stdin(Stdio::piped()).stdout(Stdio::null()), |_| {})?;
            let pipe = process.child.stdin.take().context("FFmpeg has no input")?;
            let pipe = Matroska::start(pipe, recipe.size, recipe.fps, recipe.has_sound).ok();
            anyhow::Ok(Self { name: recipe.name.clone(), process, pipe, has_sound: recipe.has_sound })
        };
        start().with_context(|| recipe.name.clone())
    }

    fn write(&mut self, track: Track, seconds: f64, bytes: &[u8]) -> Result<()> {
        match self.pipe.as_mut().map(|pipe| pipe.write(track, seconds, bytes)) {
            Some(Ok(())) => Ok(()),
            // The pipe only knows that it is broken, and FFmpeg knows why.
            _ => self.finish().and(Err(anyhow!("{}: FFmpeg has ended", self.name))),
        }
    }
}

impl Sink for Encoder {
    fn picture(&mut self, seconds: f64, nv12: &[u8]) -> Result<()> {
        self.write(Track::Pictures, seconds, nv12)
    }

    fn sound(&mut self, seconds: f64, samples: &[[f32; 2]]) -> Result<()> {
        if self.has_sound { self.write(Track::Sound, seconds, bytemuck::cast_slice(samples)) } else { Ok(()) }
    }

    fn finish(&mut self) -> Result<()> {
        self.pipe = None;
        self.process.wait_strictly().with_context(|| self.name.clone())
    }
}

/// Whether `render` wrote the video at `path`. A copy that another program encoded keeps the comment, and counts too.
pub fn is_rendered(path: &Path) -> bool {
    let mut command = ffmpeg::command("ffprobe", "error");
    command.args(words("-show_entries format_tags -of default=noprint_wrappers=1:nokey=1")).arg(ffmpeg::file(path));
    let tags = Ffmpeg::start(&mut command, |_| {}).and_then(|mut process| process.output());
    tags.is_ok_and(|tags| String::from_utf8_lossy(&tags).lines().any(|tag| tag == RENDER_TAG))
}

/// Looks whether FFmpeg could send a stream, without sending anything.
pub fn check_stream(stream: &Stream) -> Result<String> {
    let listed = |what: &str| {
        let printed = Ffmpeg::start(ffmpeg::command("ffmpeg", "error").arg(what), |_| {})?.output()?;
        anyhow::Ok(
            String::from_utf8_lossy(&printed).split([' ', ',', '\r', '\n']).map(String::from).collect::<Vec<_>>(),
        )
    };
    ensure!(listed("-muxers")?.contains(&stream.format), "this FFmpeg cannot write the format `{}`", stream.format);
    match scheme(&stream.to) {
        // Its format opens the connection.
        Some("rtsp") => {}
        Some(scheme) => {
            ensure!(listed("-protocols")?.contains(&scheme.into()), "this FFmpeg was built without `{scheme}`")
        }
        None => ensure!(stream.format != "v4l2" || Path::new(&stream.to).exists(), "there is no such device"),
    }
    Ok("FFmpeg can send it".into())
}
