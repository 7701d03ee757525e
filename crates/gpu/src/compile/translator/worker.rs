//! Runs the compilers in child processes, so that one that crashes or never ends takes nothing with it.
//!
//! A program and its translation are each one line of JSON. A child ends when its standard input does.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdin, Command, Stdio},
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail};
use crossbeam_channel::{Receiver, RecvTimeoutError};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::glslang::Glslang;
use afterimage_core::{
    import::{ForeignProgram, PresetImporter},
    visualiser::PresetText,
};

/// The hidden command that makes the program a worker.
pub const WORKER_COMMAND: &str = "translate-shaders";
const TIMEOUT: Duration = Duration::from_secs(20);
/// A few lines of macros can expand without end.
const MAX_BYTES: usize = 1 << 30;
/// No more than any thread of the show has, so that what naga survives here it survives there.
const STACK_BYTES: usize = 2 << 20;

/// glslang takes longer to start than to compile a file, so workers are kept.
static IDLE: Mutex<Vec<Worker>> = Mutex::new(Vec::new());

struct Worker {
    child: Child,
    requests: ChildStdin,
    replies: Receiver<String>,
}

/// What a worker translates.
#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Its answer is a `Translation`.
    Program(ForeignProgram),
    /// Its answer is a visualiser's `Program`, or a `Diagnostic`.
    Preset(PresetText),
}

impl Request {
    fn answer(&self) -> serde_json::Result<String> {
        match self {
            Self::Program(program) => serde_json::to_string(&program.translate(&Glslang)),
            Self::Preset(text) => serde_json::to_string(&(PresetImporter::of(&text.path).translate)(text)),
        }
    }
}

/// The error is a failure of the compiler or the system, which another try might not meet.
pub fn translate<Answer: DeserializeOwned>(request: &Request) -> Result<Answer> {
    // The executable of the unit tests is not the program.
    if cfg!(test) {
        return Ok(serde_json::from_str(&request.answer()?)?);
    }
    let waiting = IDLE.lock().pop();
    let mut worker = waiting.map_or_else(Worker::start, Ok).context("the compiler cannot be started")?;
    let translation = worker.translate(request)?;
    IDLE.lock().push(worker);
    Ok(serde_json::from_str(&translation)?)
}

impl Worker {
    fn start() -> Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        let mut child =
            command.arg(WORKER_COMMAND).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let (requests, output) = child.stdin.take().zip(child.stdout.take()).context("it has no pipes")?;
        let (sender, replies) = crossbeam_channel::bounded(1);
        std::thread::spawn(move || {
            BufReader::new(output).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Ok(Self { child, requests, replies })
    }

    fn translate(&mut self, request: &Request) -> Result<String> {
        writeln!(self.requests, "{}", serde_json::to_string(request)?)
            .map_err(|error| anyhow!("the compiler is gone ({error})"))?;
        match self.replies.recv_timeout(TIMEOUT) {
            Ok(line) => Ok(line),
            Err(RecvTimeoutError::Timeout) => {
                bail!("the compiler needs over {} s for this file; simplify it", TIMEOUT.as_secs())
            }
            Err(RecvTimeoutError::Disconnected) => {
                bail!("the compiler crashed or ran out of memory on this file ({}); simplify it", self.child.wait()?)
            }
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        drop(self.child.kill().and_then(|()| self.child.wait()));
    }
}

/// The worker's main function: answers requests on standard input until that ends, or until memory runs out.
pub fn serve() -> Result<()> {
    let work = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(|| {
        for line in std::io::stdin().lines() {
            writeln!(std::io::stdout(), "{}", serde_json::from_str::<Request>(&line?)?.answer()?)?;
        }
        Ok(())
    })?;
    while !work.is_finished() {
        if memory_stats::memory_stats().is_some_and(|memory| memory.physical_mem > MAX_BYTES) {
            bail!("out of memory");
        }
        std::thread::sleep(Duration::from_millis(100));
    }
    work.join().map_err(|_| anyhow!("the compiler panicked"))?
}
