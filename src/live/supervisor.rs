//! `--supervise`: runs the show as a child process, and starts it again when it crashes or hangs.
//!
//! The child writes an empty line to its standard output for as long as frames are made, and between those its
//! `Handover`. It reads the last one from its input, and ends when that closes.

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
    CLOSING, Stop,
    checkpoint::handover::{END_OF_BATCH, Handover},
};

/// Tells the child that it is one.
const VARIABLE: &str = "AFTERIMAGE_SUPERVISED";
const BEAT: Duration = Duration::from_millis(200);
/// The silence that counts as a hang, before the first frame and after it.
const PATIENCE: [Duration; 2] = [Duration::from_secs(120), Duration::from_secs(5)];
/// The least time from one start to the next.
const REST: Duration = Duration::from_secs(2);

/// Starts reporting to the supervisor, and gives what the process before left. `None` if there is no supervisor.
pub fn report(stop: &Stop) -> Option<Handover> {
    std::env::var_os(VARIABLE)?;
    let mut handover = Handover::default();
    handover.update(std::io::stdin().lines().map_while(Result::ok).take_while(|line| line != END_OF_BATCH));

    let (orphaned, watched) = (stop.clone(), stop.clone());
    std::thread::spawn(move || {
        drop(std::io::copy(&mut std::io::stdin(), &mut std::io::sink()));
        orphaned.ask();
    });
    std::thread::spawn(move || {
        let mut seen = 0;
        loop {
            std::thread::sleep(BEAT);
            // Closing the files makes no frames, and has a limit of its own.
            if std::mem::replace(&mut seen, watched.frames()) != seen || watched.is_asked() && seen > 0 {
                drop(std::io::stdout().write_all(b"\n"));
            }
        }
    });
    Some(handover)
}

/// Keeps each whole batch of the child's in `kept`, and gives its heartbeats.
fn listen(output: ChildStdout, kept: Arc<Mutex<Handover>>) -> Receiver<()> {
    let (beating, beats) = crossbeam_channel::bounded(1);
    std::thread::spawn(move || {
        let mut batch = Vec::new();
        for line in BufReader::new(output).lines().map_while(Result::ok) {
            match line.as_str() {
                "" => _ = beating.try_send(()),
                END_OF_BATCH => kept.lock().update(batch.drain(..)),
                _ => batch.push(line),
            }
        }
    });
    beats
}

pub fn supervise(stop: &Stop) -> Result<()> {
    let (program, kept) = (std::env::current_exe()?, Arc::<Mutex<Handover>>::default());
    let (mut has_played, mut blames_files) = (false, false);
    while !stop.is_asked() {
        let mut command = Command::new(&program);
        command.args(std::env::args_os().skip(1)).env(VARIABLE, "1");
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().context("the show cannot be started")?;
        let (mut input, output) = child.stdin.take().zip(child.stdout.take()).context("the show has no pipes")?;
        let handover = if blames_files { kept.lock().without_files().batch() } else { kept.lock().batch() };
        let (open, closed) = crossbeam_channel::bounded::<()>(0);
        std::thread::spawn(move || input.write_all(handover.as_bytes()).map(|()| closed.recv()));
        let (mut open, beats) = (Some(open), listen(output, kept.clone()));

        let (started, mut deadline, mut plays) = (Instant::now(), Instant::now() + PATIENCE[0], false);
        let hangs = loop {
            if stop.is_asked() && open.take().is_some() {
                deadline = deadline.min(Instant::now() + CLOSING);
            }
            match beats.recv_timeout(BEAT) {
                Ok(()) => (plays, deadline) = (true, Instant::now() + PATIENCE[1]),
                Err(RecvTimeoutError::Timeout) if Instant::now() < deadline => {}
                Err(error) => break error.is_timeout(),
            }
        };
        if hangs {
            drop(child.kill());
        }
        let status = child.wait()?;
        if status.success() || stop.is_asked() {
            break;
        }
        // The files that played may be what crashes it, so after a start that fails those on the disk get their turn.
        (has_played, blames_files) = (has_played || plays, !plays && !blames_files);
        ensure!(has_played || status.code() != Some(1), "the show has never played, so it is not started again");
        log::error!(
            "the show {}, and is started again",
            if hangs { "hung".into() } else { format!("crashed ({status})") }
        );
        std::thread::sleep(REST.saturating_sub(started.elapsed()));
    }
    Ok(())
}
