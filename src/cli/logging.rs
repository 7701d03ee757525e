//! Logs to standard error through a thread, so that a stalled terminal cannot stall a frame.

use std::{io::Write, time::Duration};

use afterimage_core::status::Status;
use crossbeam_channel::{Receiver, Sender};
use log::{Level, LevelFilter};

const MAX_QUEUED_LINES: usize = 1024;
const FLUSH_TIMEOUT: Duration = Duration::from_secs(1);

/// Dropping it waits briefly for the queued lines to be written.
pub struct LogGuard {
    /// `None` ends the thread.
    lines: Sender<Option<Vec<u8>>>,
    /// Disconnects when the thread ends.
    written: Receiver<()>,
}

/// Drops a line if the queue is full.
struct QueueWriter(Sender<Option<Vec<u8>>>);

impl Write for QueueWriter {
    fn write(&mut self, line: &[u8]) -> std::io::Result<usize> {
        drop(self.0.try_send(Some(line.into())));
        Ok(line.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// Installs the logger, which also puts each line in the `status`. `RUST_LOG` can raise the level, for libraries too.
pub fn start(status: Status) -> LogGuard {
    let (lines, queued) = crossbeam_channel::bounded::<Option<Vec<u8>>>(MAX_QUEUED_LINES);
    let (done, written) = crossbeam_channel::bounded(0);
    std::thread::spawn(move || {
        queued.iter().map_while(|line| line).for_each(|line| drop(std::io::stderr().write_all(&line)));
        drop::<Sender<()>>(done);
    });
    env_logger::Builder::new()
        .filter_module("afterimage", LevelFilter::Info)
        .parse_default_env()
        .format(move |out, record| {
            status.note_log_line(record.level(), record.args());
            match record.level() {
                Level::Error => writeln!(out, "error: {}", record.args()),
                Level::Warn => writeln!(out, "warning: {}", record.args()),
                _ => writeln!(out, "{}", record.args()),
            }
        })
        .target(env_logger::Target::Pipe(Box::new(QueueWriter(lines.clone()))))
        .init();
    LogGuard { lines, written }
}

impl Drop for LogGuard {
    fn drop(&mut self) {
        if self.lines.send_timeout(None, FLUSH_TIMEOUT).is_ok() {
            let _ = self.written.recv_timeout(FLUSH_TIMEOUT);
        }
    }
}
