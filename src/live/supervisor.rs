//! `--supervise`: runs the show as a child process, and restarts it when it crashes or hangs.
//!
//! The child writes empty lines to its standard output as heartbeats while it makes frames, and between them the
//! changes to its [`Handover`]. It reads the previous child's handover from its standard input, and stops when that
//! closes.

use std::{
    io::{BufRead, BufReader, Write},
    process::{ChildStdout, Command, Stdio},
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use crossbeam_channel::{Receiver, RecvTimeoutError};
use parking_lot::Mutex;

use super::{
    checkpoint::handover::{END_OF_BATCH, Handover},
    run_state::{CLOSE_TIMEOUT, RunState},
};

/// Set in the child's environment.
const CHILD_VARIABLE: &str = "AFTERIMAGE_SUPERVISED";
const HEARTBEAT_INTERVAL: Duration = Duration::from_millis(200);
/// The silence that counts as a hang, before the first heartbeat and after it.
const START_TIMEOUT: Duration = Duration::from_secs(120);
const HEARTBEAT_TIMEOUT: Duration = Duration::from_secs(5);
const MIN_RESTART_INTERVAL: Duration = Duration::from_secs(2);

/// Whether a supervisor started this process.
pub fn is_child() -> bool {
    std::env::var_os(CHILD_VARIABLE).is_some()
}

/// In the child: starts the heartbeat, and returns what the previous child left, which is empty at the first start.
pub fn connect(run: &Arc<RunState>) -> Handover {
    let mut handover = Handover::default();
    handover.update(std::io::stdin().lines().map_while(Result::ok).take_while(|line| line != END_OF_BATCH));

    let (orphaned, run) = (run.clone(), run.clone());
    std::thread::spawn(move || {
        drop(std::io::copy(&mut std::io::stdin(), &mut std::io::sink()));
        orphaned.request_stop();
    });
    std::thread::spawn(move || {
        let mut frames = 0;
        loop {
            std::thread::sleep(HEARTBEAT_INTERVAL);
            // Closing the files makes no frames, and has its own timeout.
            if std::mem::replace(&mut frames, run.frames()) != frames || run.is_stopping() && frames > 0 {
                drop(std::io::stdout().write_all(b"\n"));
            }
        }
    });
    handover
}

/// Applies each complete batch from the child to `handover`, and returns the child's heartbeats.
fn read_child(output: ChildStdout, handover: Arc<Mutex<Handover>>) -> Receiver<()> {
    let (sender, heartbeats) = crossbeam_channel::bounded(1);
    std::thread::spawn(move || {
        let mut batch = Vec::new();
        for line in BufReader::new(output).lines().map_while(Result::ok) {
            match line.as_str() {
                "" => _ = sender.try_send(()),
                END_OF_BATCH => handover.lock().update(batch.drain(..)),
                _ => batch.push(line),
            }
        }
    });
    heartbeats
}

/// In the parent: runs this program again with the same arguments, until it exits cleanly or a stop is requested.
pub fn supervise(run: &RunState) -> Result<()> {
    let program = std::env::current_exe()?;
    let handover = Arc::<Mutex<Handover>>::default();
    let (mut has_ever_played, mut uses_disk_files) = (false, false);
    while !run.is_stopping() {
        let mut command = Command::new(&program);
        command.args(std::env::args_os().skip(1)).env(CHILD_VARIABLE, "1");
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().context("the show cannot be started")?;
        let (mut input, output) = child.stdin.take().zip(child.stdout.take()).context("the show has no pipes")?;
        let batch = if uses_disk_files { handover.lock().without_files().batch() } else { handover.lock().batch() };
        // Dropping `keep_open` closes the child's input, which asks it to stop.
        let (keep_open, closed) = crossbeam_channel::bounded::<()>(0);
        std::thread::spawn(move || input.write_all(batch.as_bytes()).map(|()| closed.recv()));
        let mut keep_open = Some(keep_open);
        let heartbeats = read_child(output, handover.clone());

        let started = Instant::now();
        let (mut deadline, mut has_played) = (started + START_TIMEOUT, false);
        let has_hung = loop {
            if run.is_stopping() && keep_open.take().is_some() {
                deadline = deadline.min(Instant::now() + CLOSE_TIMEOUT);
            }
            match heartbeats.recv_timeout(HEARTBEAT_INTERVAL) {
                Ok(()) => (has_played, deadline) = (true, Instant::now() + HEARTBEAT_TIMEOUT),
                Err(RecvTimeoutError::Timeout) if Instant::now() < deadline => {}
                Err(error) => break error.is_timeout(),
            }
        };
        if has_hung {
            drop(child.kill());
        }
        let status = child.wait()?;
        if status.success() || run.is_stopping() {
            break;
        }
        has_ever_played |= has_played;
        ensure!(has_ever_played || status.code() != Some(1), "the show has never played, so it is not started again");
        // The handed-over files may cause the crash, so failed starts alternate between them and those on the disk.
        uses_disk_files = !has_played && !uses_disk_files;
        let outcome = if has_hung { "hung".into() } else { format!("crashed ({status})") };
        log::error!("the show {outcome}, and is started again");
        std::thread::sleep(MIN_RESTART_INTERVAL.saturating_sub(started.elapsed()));
    }
    Ok(())
}
