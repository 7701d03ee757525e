//! The inputs that config.yaml and the command line can both name: listening addresses, sound and MIDI ports.

use std::{
    net::{SocketAddr, ToSocketAddrs},
    path::{Path, PathBuf},
    str::FromStr,
};

use crate::{diagnostic::Diagnostic, files::resolve};

const SOUND_EXTENSIONS: [&str; 14] =
    ["wav", "flac", "mp3", "ogg", "oga", "opus", "aac", "m4a", "aif", "aiff", "mp4", "mov", "mkv", "webm"];

/// Where a server listens, or `None` if it is off. It parses from `host:port` or `off`, which may block to look up the
/// host.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Listen(pub Option<SocketAddr>);

/// Where the sound comes from.
#[derive(Clone, Debug, PartialEq)]
pub enum AudioInput {
    /// No sound.
    Off,
    /// The system's default input.
    Default,
    /// The input whose name contains this text.
    Device(String),
    /// A sound file.
    File(PathBuf),
}

/// Which MIDI ports are opened.
#[derive(Clone, Debug, PartialEq)]
pub enum MidiPorts {
    /// None.
    Off,
    /// Every port.
    All,
    /// Those whose names contain one of these texts.
    Named(Vec<String>),
}

/// Resolves `host:port`.
pub fn socket_address(text: &str) -> Option<SocketAddr> {
    // Prefer IPv4: controllers take `localhost` to mean that, whichever address the system lists first.
    text.to_socket_addrs().ok()?.min_by_key(SocketAddr::is_ipv6)
}

impl FromStr for Listen {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        if text == "off" {
            return Ok(Self(None));
        }
        socket_address(text).map(|address| Self(Some(address))).ok_or_else(|| {
            Diagnostic::new(format!("`{text}` is not a place to listen"))
                .with_remedy("write it like 127.0.0.1:9000, or `off`")
        })
    }
}

impl AudioInput {
    /// Interprets `off`, `default`, a path relative to `folder`, or else a device's name. A name is a path if the file
    /// exists, or if it has a sound file's extension.
    pub fn named(name: &str, folder: &Path) -> Self {
        let path = resolve(folder, name);
        let is_sound =
            path.extension().is_some_and(|ext| SOUND_EXTENSIONS.iter().any(|known| ext.eq_ignore_ascii_case(known)));
        match Self::device(name) {
            Self::Device(_) if is_sound || path.is_file() => Self::File(path),
            other => other,
        }
    }

    /// Like [`Self::named`], but never a file.
    pub fn device(name: &str) -> Self {
        match name {
            "off" => Self::Off,
            "default" => Self::Default,
            _ => Self::Device(name.into()),
        }
    }
}

impl MidiPorts {
    /// Interprets `off` or `all` alone, or else parts of ports' names. No names means off.
    pub fn named(names: Vec<String>) -> Self {
        match names.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            [] | ["off"] => Self::Off,
            ["all"] => Self::All,
            _ => Self::Named(names),
        }
    }
}
