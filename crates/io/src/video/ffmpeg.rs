//! One of FFmpeg's programs at work, and what it says.

use std::{
    ffi::OsString,
    io::{BufRead, BufReader, ErrorKind, Read},
    path::Path,
    process::{Child, Command, Stdio},
    sync::{Arc, OnceLock},
    thread::JoinHandle,
};

use anyhow::{Context, Result, anyhow, bail};

use crate::platform;
use afterimage_core::files::scheme;

/// Dropping it ends the process.
pub struct Ffmpeg {
    pub child: Child,
    /// The first is the cause, and the rest follow from it.
    first_error: Arc<OnceLock<String>>,
    listener: Option<JoinHandle<()>>,
}

/// `level` is the least that it is to say.
pub fn command(program: &str, level: &str) -> Command {
    let mut command = Command::new(program);
    command.args(["-hide_banner", "-loglevel", &format!("repeat+level+{level}")]).env("AV_LOG_FORCE_NOCOLOR", "1");
    command.args((program == "ffmpeg").then_some(["-nostdin", "-nostats"]).into_iter().flatten());
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// A path that FFmpeg can take for neither an option nor a URL.
pub fn file(path: &Path) -> OsString {
    OsString::from_iter(["file:".as_ref(), path.as_os_str()])
}

/// A URL without its password, path and query, which may hold a key.
pub fn public(url: &str) -> String {
    let Some(scheme) = scheme(url) else { return url.into() };
    let authority = url[scheme.len() + 3..].split(['/', '?']).next().unwrap_or_default();
    format!("{scheme}://{}", authority.rsplit('@').next().unwrap_or_default())
}

impl Ffmpeg {
    /// `hear` gets each line of its log.
    pub fn start(command: &mut Command, mut hear: impl FnMut(&str) + Send + 'static) -> Result<Self> {
        let mut child = platform::spawn(command).map_err(|error| match error.kind() {
            ErrorKind::NotFound => anyhow!(
                "it needs FFmpeg 5.1 or newer, and `{}` is not on the PATH; install it with `sudo apt install ffmpeg`, \
                 `brew install ffmpeg` or `winget install ffmpeg`",
                command.get_program().display()
            ),
            _ => anyhow!("FFmpeg cannot be started: {error}"),
        })?;
        let (log, first_error) = (child.stderr.take().context("FFmpeg has no log")?, Arc::<OnceLock<_>>::default());
        let noted = first_error.clone();
        let listener = std::thread::spawn(move || {
            for line in BufReader::new(log).split(b'\n').map_while(Result::ok) {
                let line = String::from_utf8_lossy(&line);
                if let Some((_, error)) = line.split_once("[error] ").or(line.split_once("[fatal] ")) {
                    noted.get_or_init(|| error.trim().split(' ').map(public).collect::<Vec<_>>().join(" "));
                }
                hear(line.trim_end());
            }
        });
        Ok(Self { child, first_error, listener: Some(listener) })
    }

    /// Waits for its end, and says why if that was no success.
    pub fn wait(&mut self) -> Result<()> {
        let status = self.child.wait()?;
        drop(self.listener.take().map(JoinHandle::join));
        match self.first_error.get() {
            _ if status.success() => Ok(()),
            Some(error) if status.code().is_some() => bail!("FFmpeg says: {error}"),
            _ => bail!("FFmpeg has died ({status})"),
        }
    }

    /// As `wait`, but any error that it has logged counts. Some versions end with success after failing to write.
    pub fn wait_strictly(&mut self) -> Result<()> {
        self.wait()?;
        self.first_error.get().map_or(Ok(()), |error| bail!("FFmpeg says: {error}"))
    }

    /// All that it prints.
    pub fn output(&mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.child.stdout.take().context("FFmpeg has no output")?.read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        drop(self.child.kill().and_then(|()| self.child.wait()));
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_url_is_shown_without_its_secrets() {
        assert_eq!(super::public("rtmp://vj:hush@127.0.0.1:1935/live/key"), "rtmp://127.0.0.1:1935");
        assert_eq!(super::public("srt://127.0.0.1:9100?passphrase=hush"), "srt://127.0.0.1:9100");
        assert_eq!(super::public("/dev/video10"), "/dev/video10");
    }
}
