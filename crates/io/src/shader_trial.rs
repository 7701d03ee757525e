//! Tries a user's shader in a child process, so that one that crashes or never ends takes nothing with it.
//!
//! The child is this program with a hidden command. It reads a [`Trial`] as JSON, and prints a [`Verdict`].

use std::{
    io::{Read, Write},
    path::PathBuf,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, bail};
use serde::{Deserialize, Serialize};

use crate::platform;
use afterimage_core::{folders::ShowFolders, visualiser::Preset};

/// The hidden command that runs one trial.
pub const TRIAL_COMMAND: &str = "try-shader";
/// Longer than the limit on compiling an ISF file, whose error says more.
const TIMEOUT: Duration = Duration::from_secs(60);
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// A text to compile and draw as if a file held it.
#[derive(Serialize, Deserialize)]
pub struct Trial {
    /// The file, whose extension gives the format. It is not read.
    pub path: PathBuf,
    /// What stands in for its contents.
    pub text: String,
    /// Where the files that the shader names must lie.
    pub folders: ShowFolders,
    /// For a preset, its `Preset::root`.
    pub root: Option<PathBuf>,
    /// Whether to run it for long enough to make a picture of it, and at a low priority.
    pub takes_picture: bool,
}

/// What a trial has found out about a shader.
#[derive(Clone, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Verdict {
    /// From its header.
    pub description: String,
    /// `source`, `loop` or `post`, if its header can be read.
    pub chain: Option<String>,
    /// A JPEG file as a `data:` URL, if one was asked for.
    pub picture: Option<String>,
    /// Why it cannot play.
    pub mistake: Option<Mistake>,
    /// Whether that is because it names a stream, or a file outside the show's folders.
    pub reaches_outside: bool,
}

/// An error in a shader.
#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Mistake {
    /// Without the file and the line.
    pub message: String,
    /// Counted from 1.
    pub line: Option<usize>,
    /// Counted from 1, in characters.
    pub column: Option<usize>,
}

impl Mistake {
    /// One that lies in no particular line.
    pub fn of_whole_file(error: &anyhow::Error) -> Self {
        Self { message: format!("{error:#}"), line: None, column: None }
    }
}

impl From<Mistake> for Verdict {
    fn from(mistake: Mistake) -> Self {
        Self { mistake: Some(mistake), ..Self::default() }
    }
}

impl Trial {
    /// A trial that takes the preset's picture. Blocks on the disk.
    pub(crate) fn of_preset(preset: &Preset, folders: ShowFolders) -> Result<Self> {
        let (path, root) = (preset.path.clone(), preset.root.as_deref().map(PathBuf::from));
        Ok(Self { path, text: preset.read()?.text, folders, root, takes_picture: true })
    }

    /// Blocks until the child has answered. Fails if it crashes or takes too long, or once `is_wanted` is false.
    pub(crate) fn run(&self, is_wanted: &dyn Fn() -> bool) -> Result<Verdict> {
        let (request, mut command) = (serde_json::to_vec(self)?, Command::new(std::env::current_exe()?));
        command.arg(TRIAL_COMMAND).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = platform::spawn(&mut command).context("the shader cannot be tried")?;
        let (mut input, mut output) = child.stdin.take().zip(child.stdout.take()).context("it has no pipes")?;
        let (sender, reply) = crossbeam_channel::bounded(1);
        std::thread::spawn(move || {
            let mut printed = Vec::new();
            drop(input.write_all(&request));
            drop(input);
            drop(output.read_to_end(&mut printed));
            sender.send(printed)
        });
        let start = Instant::now();
        let waits = std::iter::from_fn(|| {
            (is_wanted() && start.elapsed() < TIMEOUT).then(|| reply.recv_timeout(POLL_INTERVAL))
        });
        let printed = waits.flatten().next();
        let status = child.kill().and_then(|()| child.wait())?;
        let Some(printed) = printed else {
            bail!("it needs over {} s for a small picture; look for a loop that never ends", TIMEOUT.as_secs())
        };
        serde_json::from_slice(&printed).map_err(|_| anyhow!("it crashed the compiler or the GPU's driver ({status})"))
    }
}
