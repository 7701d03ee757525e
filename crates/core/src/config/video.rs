//! config.yaml's `cameras`, `record` and `streams`.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::output::SIZE;
use crate::{
    files::{resolve, scheme},
    size::Size,
    yaml::{
        Fields, Node,
        schema::{Key, key, names, number, one_or_more, switch, text},
    },
};

pub const CONTAINERS: [&str; 4] = ["mkv", "mp4", "mov", "webm"];
const FPS: Key = key("fps", "Frames a second.", number);
const OPTIONS: Key = key("options", "Further options for FFmpeg.", || one_or_more(text()));
pub const CAMERA_KEYS: [Key; 5] = [
    key("device", "Part of a name from `afterimage devices`, a path, or `screen`.", text),
    key("format", "FFmpeg's name for the kind of input.", text),
    SIZE,
    FPS,
    OPTIONS,
];
const ENCODING_KEYS: [Key; 3] = [SIZE, FPS, OPTIONS];

pub fn record_keys() -> Vec<Key> {
    let own = [
        key("folder", "Where recordings go.", text),
        key("format", "The kind of file.", || names(CONTAINERS)),
        key("sound", "Whether the sound goes with the picture.", switch),
    ];
    [&own[..], &ENCODING_KEYS].concat()
}

pub fn stream_keys() -> Vec<Key> {
    let own = [
        key("to", "A URL or a device.", text),
        key("format", "FFmpeg's name for the kind of output.", text),
        key("bitrate", "Kilobits a second.", number),
        key("sound", "`true` sends any input's sound, `false` none. Left out, only a named input's is sent.", switch),
    ];
    [&own[..], &ENCODING_KEYS].concat()
}

/// The one of `CONTAINERS` that a file's name asks for.
pub fn container_of(path: &Path) -> Option<&'static str> {
    CONTAINERS.into_iter().find(|known| path.extension().is_some_and(|end| end.eq_ignore_ascii_case(known)))
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Camera {
    pub device: String,
    /// FFmpeg's name for the kind of input, where that is not the system's cameras.
    pub format: Option<String>,
    /// For FFmpeg, before the input.
    pub options: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    pub folder: Option<PathBuf>,
    /// One of `CONTAINERS`.
    pub container: usize,
    pub encoding: Encoding,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stream {
    pub to: String,
    pub format: String,
    /// In kilobits a second.
    pub bitrate: Option<u32>,
    /// Whether it says `sound: true`, without which it carries the sound only of an input that the user named.
    pub carries_any_input: bool,
    pub encoding: Encoding,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Encoding {
    pub size: Option<Size>,
    pub fps: Option<f64>,
    pub is_silent: bool,
    /// For FFmpeg, after ours.
    pub options: Vec<String>,
}

/// A list of words, or one text with spaces between them.
fn options(fields: &Fields) -> Result<Vec<String>> {
    let read = |node: &Node| match node.is_list() {
        true => node.list(Node::text),
        false => Ok(node.text()?.split_whitespace().map(String::from).collect()),
    };
    Ok(fields.optional("options", read)?.unwrap_or_default())
}

fn fps(node: &Node) -> Result<f64> {
    node.number_in(1.0..=240.0)
}

impl Camera {
    pub fn read(node: &Node) -> Result<Self> {
        if !node.is_map() {
            return Ok(Self { device: node.text()?, ..Self::default() });
        }
        let fields = node.fields("a camera", &CAMERA_KEYS)?;
        let size = fields.optional("size", Node::parse::<Size>)?.map(|size| ["-video_size".into(), size.to_string()]);
        let fps = fields.optional("fps", fps)?.map(|fps| ["-framerate".into(), fps.to_string()]);
        Ok(Self {
            device: fields.required("device")?.text()?,
            format: fields.optional("format", Node::text)?,
            options: size.into_iter().chain(fps).flatten().chain(options(&fields)?).collect(),
        })
    }
}

impl Encoding {
    fn read(fields: &Fields) -> Result<Self> {
        Ok(Self {
            size: fields.optional("size", Node::parse)?,
            fps: fields.optional("fps", fps)?,
            is_silent: !fields.optional("sound", Node::switch)?.unwrap_or(true),
            options: options(fields)?,
        })
    }
}

impl Record {
    pub fn read(node: &Node, folder: &Path) -> Result<Self> {
        let fields = node.fields("`record`", &record_keys())?;
        Ok(Self {
            folder: fields.optional("folder", Node::text)?.map(|written| resolve(folder, &written)),
            container: fields.optional("format", |node| node.choice(&CONTAINERS))?.unwrap_or(0),
            encoding: Encoding::read(&fields)?,
        })
    }
}

impl Stream {
    pub fn read(node: &Node) -> Result<Self> {
        let mut stream = if node.is_map() {
            let fields = node.fields("a stream", &stream_keys())?;
            Self {
                to: fields.required("to")?.text()?,
                format: fields.optional("format", Node::text)?.unwrap_or_default(),
                bitrate: fields.optional("bitrate", |node| node.whole_in(100..=500_000))?,
                carries_any_input: fields.optional("sound", Node::switch)?.unwrap_or(false),
                encoding: Encoding::read(&fields)?,
            }
        } else {
            Self { to: node.text()?, ..Self::default() }
        };
        if stream.format.is_empty() {
            stream.format = match scheme(&stream.to) {
                Some("srt" | "udp" | "tcp" | "rist") => "mpegts",
                Some("rtmp" | "rtmps") => "flv",
                Some("rtsp") => "rtsp",
                Some("rtp") => "rtp_mpegts",
                None if stream.to.starts_with("/dev/") => "v4l2",
                _ => return Err(node.error("a stream goes to srt://, udp://, tcp://, rtmp://, rtsp://, rtp://, rist:// or /dev/video…; for any other, name FFmpeg's `format`")),
            }
            .into();
        }
        Ok(stream)
    }
}
