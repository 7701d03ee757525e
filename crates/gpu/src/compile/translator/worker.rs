//! Runs the compilers in child processes, so that one that crashes or never ends takes nothing with it.
//!
//! A job and its outcome are each one line of JSON. A child ends when its standard input does.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdin, Command, Stdio},
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail};
use crossbeam_channel::{Receiver, RecvTimeoutError};
use parking_lot::Mutex;

use super::{
    Job,
    translate::{Outcome, translate},
};

/// The hidden command that makes the program a worker.
pub const VERB: &str = "compile-isf";
const TIMEOUT: Duration = Duration::from_secs(20);
/// A few lines of macros can expand without end.
const MAX_BYTES: usize = 1 << 30;
/// No more than any thread of the show has, so that what naga survives here it survives there.
const STACK_BYTES: usize = 2 << 20;

/// glslang takes longer to start than to compile a file, so workers are kept.
static IDLE: Mutex<Vec<Worker>> = Mutex::new(Vec::new());

struct Worker {
    child: Child,
    jobs: ChildStdin,
    outcomes: Receiver<String>,
}

/// An error is a fault of the compiler or the system, which another try might not meet.
pub fn ask(job: &Job) -> Result<Outcome> {
    // The executable of the unit tests is not the program.
    if cfg!(test) {
        return Ok(translate(job));
    }
    let idle = || IDLE.lock();
    let waiting = idle().pop();
    let mut worker = waiting.map_or_else(Worker::start, Ok).context("the compiler cannot be started")?;
    let outcome = worker.ask(job)?;
    idle().push(worker);
    Ok(outcome)
}

impl Worker {
    fn start() -> Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        let mut child = command.arg(VERB).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let (jobs, output) = child.stdin.take().zip(child.stdout.take()).context("it has no pipes")?;
        let (sender, outcomes) = crossbeam_channel::bounded(1);
        std::thread::spawn(move || {
            BufReader::new(output).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Ok(Self { child, jobs, outcomes })
    }

    fn ask(&mut self, job: &Job) -> Result<Outcome> {
        writeln!(self.jobs, "{}", serde_json::to_string(job)?)
            .map_err(|error| anyhow!("the compiler is gone ({error})"))?;
        match self.outcomes.recv_timeout(TIMEOUT) {
            Ok(line) => Ok(serde_json::from_str(&line)?),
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

/// The child's side.
pub fn serve() -> Result<()> {
    let work = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(|| {
        for line in std::io::stdin().lines() {
            let outcome = translate(&serde_json::from_str(&line?)?);
            writeln!(std::io::stdout(), "{}", serde_json::to_string(&outcome)?)?;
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
