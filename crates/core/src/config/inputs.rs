//! The inputs that config.yaml and the command line can both name: listening addresses, sound and MIDI ports.

use std::{
    net::{SocketAddr, ToSocketAddrs},
    path::{Path, PathBuf},
    str::FromStr,
};

use crate::{diagnostic::Diagnostic, files::resolve};

const SOUND_FILES: [&str; 5] = ["wav", "flac", "mp3", "ogg", "oga"];

/// Where to listen, if at all.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Listen(pub Option<SocketAddr>);

#[derive(Clone, Debug, PartialEq)]
pub enum AudioInput {
    Off,
    Default,
    Device(String),
    File(PathBuf),
}

#[derive(Clone, Debug, PartialEq)]
pub enum MidiPorts {
    Off,
    All,
    /// Those whose names contain one of these.
    Named(Vec<String>),
}

pub fn place(text: &str) -> Option<SocketAddr> {
    // Controllers take `localhost` for IPv4, whichever address the system lists first.
    text.to_socket_addrs().ok()?.min_by_key(SocketAddr::is_ipv6)
}

impl FromStr for Listen {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        if text == "off" {
            return Ok(Self(None));
        }
        place(text).map(|address| Self(Some(address))).ok_or_else(|| {
            Diagnostic::new(format!("`{text}` is not a place to listen"))
                .with_remedy("write it like 127.0.0.1:9000, or `off`")
        })
    }
}

impl AudioInput {
    /// `off`, `default`, a file in `folder`, or else a device.
    pub fn named(name: &str, folder: &Path) -> Self {
        let path = resolve(folder, name);
        let is_sound =
            path.extension().is_some_and(|end| SOUND_FILES.iter().any(|known| end.eq_ignore_ascii_case(known)));
        match Self::device(name) {
            Self::Device(_) if is_sound || path.is_file() => Self::File(path),
            other => other,
        }
    }

    /// The same, where a name can never be a file's.
    pub fn device(name: &str) -> Self {
        match name {
            "off" => Self::Off,
            "default" => Self::Default,
            _ => Self::Device(name.into()),
        }
    }
}

impl MidiPorts {
    pub fn named(names: Vec<String>) -> Self {
        match names.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            [] | ["off"] => Self::Off,
            ["all"] => Self::All,
            _ => Self::Named(names),
        }
    }
}
