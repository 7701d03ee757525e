//! Logs to standard error through a thread, so that a stalled terminal cannot stall a frame.

use std::{io::Write, time::Duration};

use afterimage_core::status::Status;
use crossbeam_channel::{Receiver, Sender};
use log::{Level, LevelFilter};

const QUEUED_LINES: usize = 1024;
const LAST_WORDS: Duration = Duration::from_secs(1);

/// Dropping it waits for what has been logged to be written.
pub struct Log {
    lines: Sender<Option<Vec<u8>>>,
    written: Receiver<()>,
}

struct Queue(Sender<Option<Vec<u8>>>);

impl Write for Queue {
    fn write(&mut self, line: &[u8]) -> std::io::Result<usize> {
        drop(self.0.try_send(Some(line.into())));
        Ok(line.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// `RUST_LOG` asks for more, from the libraries too.
pub fn start(status: Status) -> Log {
    let (lines, queued) = crossbeam_channel::bounded::<Option<Vec<u8>>>(QUEUED_LINES);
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
        .target(env_logger::Target::Pipe(Box::new(Queue(lines.clone()))))
        .init();
    Log { lines, written }
}

impl Drop for Log {
    fn drop(&mut self) {
        if self.lines.send_timeout(None, LAST_WORDS).is_ok() {
            let _ = self.written.recv_timeout(LAST_WORDS);
        }
    }
}
