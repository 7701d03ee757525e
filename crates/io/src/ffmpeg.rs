//! Runs `ffmpeg` or `ffprobe` as a child process, and turns its log into errors.

use std::{
    ffi::OsString,
    fmt,
    io::{BufRead, BufReader, ErrorKind, Read},
    path::Path,
    process::{Child, ChildStdout, Command, Stdio},
    sync::{
        Arc, OnceLock,
        atomic::{AtomicUsize, Ordering},
    },
    thread::JoinHandle,
};

use anyhow::{Context, Result, anyhow, bail};

use crate::platform;
use afterimage_core::files::scheme;

static RUNNING: AtomicUsize = AtomicUsize::new(0);

/// How many of FFmpeg's processes this program is running.
pub fn running_processes() -> usize {
    RUNNING.load(Ordering::Relaxed)
}

/// A running `ffmpeg` or `ffprobe`. Dropping it kills the process.
pub struct Ffmpeg {
    pub child: Child,
    /// The first error in the log is the cause. Later ones are its consequences.
    first_error: Arc<OnceLock<String>>,
    log_reader: Option<JoinHandle<()>>,
}

/// The error when this program is not on the `PATH`.
#[derive(Debug)]
pub struct NotInstalled(OsString);

impl fmt::Display for NotInstalled {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(
            formatter,
            "it needs FFmpeg 5.1 or newer, and `{}` is not on the PATH; install it with `sudo apt install ffmpeg`, \
             `brew install ffmpeg` or `winget install ffmpeg`",
            self.0.display()
        )
    }
}

/// A command for `program` with stdout and stderr piped. It logs at `log_level` and above, and tags each line with its
/// level.
pub fn command(program: &str, log_level: &str) -> Command {
    let mut command = Command::new(program);
    command.args(["-hide_banner", "-loglevel", &format!("repeat+level+{log_level}")]).env("AV_LOG_FORCE_NOCOLOR", "1");
    command.args((program == "ffmpeg").then_some(["-nostdin", "-nostats"]).into_iter().flatten());
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// Prefixes `file:`, so that FFmpeg cannot mistake the path for an option or a network URL.
pub fn file_url(path: &Path) -> OsString {
    OsString::from_iter(["file:".as_ref(), path.as_os_str()])
}

/// Removes a URL's credentials, path and query, which may hold a stream key. Text that is not a URL is unchanged.
pub fn redact_url(url: &str) -> String {
    let Some(scheme) = scheme(url) else { return url.into() };
    let authority = url[scheme.len() + 3..].split(['/', '?']).next().unwrap_or_default();
    format!("{scheme}://{}", authority.rsplit('@').next().unwrap_or_default())
}

impl Ffmpeg {
    /// Spawns the process, and a thread that calls `on_log_line` with each line of its log.
    pub fn start(command: &mut Command, mut on_log_line: impl FnMut(&str) + Send + 'static) -> Result<Self> {
        let mut child = platform::spawn(command).map_err(|error| match error.kind() {
            ErrorKind::NotFound => anyhow!(NotInstalled(command.get_program().into())),
            _ => anyhow!("FFmpeg cannot be started: {error}"),
        })?;
        let log = child.stderr.take().context("FFmpeg has no log")?;
        let first_error = Arc::<OnceLock<_>>::default();
        let slot = first_error.clone();
        let log_reader = std::thread::spawn(move || {
            for line in BufReader::new(log).split(b'\n').map_while(Result::ok) {
                let line = String::from_utf8_lossy(&line);
                if let Some((_, error)) = line.split_once("[error] ").or(line.split_once("[fatal] ")) {
                    slot.get_or_init(|| error.trim().split(' ').map(redact_url).collect::<Vec<_>>().join(" "));
                }
                on_log_line(line.trim_end());
            }
        });
        RUNNING.fetch_add(1, Ordering::Relaxed);
        Ok(Self { child, first_error, log_reader: Some(log_reader) })
    }

    /// Blocks until the process exits. If it failed, the error is the first one that it logged.
    pub fn wait(&mut self) -> Result<()> {
        let status = self.child.wait()?;
        if let Some(log_reader) = self.log_reader.take() {
            drop(log_reader.join());
        }
        match self.first_error.get() {
            _ if status.success() => Ok(()),
            Some(error) if status.code().is_some() => bail!("FFmpeg says: {error}"),
            _ => bail!("FFmpeg has died ({status})"),
        }
    }

    /// Like `wait`, but also fails on any logged error, because some versions exit with success after a failed write.
    pub fn wait_strictly(&mut self) -> Result<()> {
        self.wait()?;
        self.first_error.get().map_or(Ok(()), |error| bail!("FFmpeg says: {error}"))
    }

    /// Fails if stdout is not piped, or has been taken.
    pub fn take_stdout(&mut self) -> Result<ChildStdout> {
        self.child.stdout.take().context("FFmpeg has no output")
    }

    /// Reads stdout to its end.
    pub fn read_stdout(&mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.take_stdout()?.read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        drop(self.child.kill().and_then(|()| self.child.wait()));
        RUNNING.fetch_sub(1, Ordering::Relaxed);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_url_is_shown_without_its_secrets() {
        assert_eq!(super::redact_url("rtmp://vj:hush@127.0.0.1:1935/live/key"), "rtmp://127.0.0.1:1935");
        assert_eq!(super::redact_url("srt://127.0.0.1:9100?passphrase=hush"), "srt://127.0.0.1:9100");
        assert_eq!(super::redact_url("/dev/video10"), "/dev/video10");
    }
}
