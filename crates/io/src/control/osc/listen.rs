//! The thread that receives OSC packets, and holds each bundle back until its time tag.

use std::{
    collections::BTreeMap,
    io::ErrorKind::{AddrInUse, Interrupted, TimedOut, WouldBlock},
    net::{SocketAddr, UdpSocket},
    time::{Duration, Instant, SystemTime},
};

use anyhow::{Result, anyhow};
use crossbeam_channel::{Sender, TrySendError};

use super::{
    backlog::Backlog,
    packet::{self, TimeTag},
};
use afterimage_core::{
    command::{Command, TimedCommand},
    config::Senders,
    rate_limited_log::RateLimitedLog,
    status::{InputKind, Status},
};

/// A time tag further ahead than this comes from a clock that is wrong, and counts as now.
const MAX_WAIT: Duration = Duration::from_secs(5);
const MAX_SCHEDULED: usize = 16384;
/// How soon a backlog is offered to the show again.
const BACKLOG_RETRY: Duration = Duration::from_millis(2);
/// The socket's receive buffer, which fills while this thread waits for a core. The system may grant less.
const BUFFER_BYTES: usize = 8 << 20;

struct Listener {
    socket: UdpSocket,
    senders: Senders,
    commands: Sender<TimedCommand>,
    status: Status,
    /// The commands with a time tag in the future, and when they are due.
    scheduled: BTreeMap<TimeTag, (Instant, Vec<Command>)>,
    scheduled_count: usize,
    backlog: Backlog,
    superseded: RateLimitedLog,
    malformed: RateLimitedLog,
    refused: RateLimitedLog,
}

/// Starts a thread that forwards the messages of allowed `senders` to `commands`, a bundle for each packet. It ends at
/// the first message after that channel has closed. Returns the bound address, or fails if `address` cannot be bound.
pub fn listen(
    address: SocketAddr,
    senders: Senders,
    commands: Sender<TimedCommand>,
    status: Status,
) -> Result<SocketAddr> {
    let socket = UdpSocket::bind(address).map_err(|error| {
        let remedy = match error.kind() {
            AddrInUse => "the port is in use. Close the program that holds it, perhaps another Afterimage, or",
            _ => "use an address of this computer:",
        };
        anyhow!("cannot listen for OSC on {address} ({error}); {remedy} choose another with `--osc 127.0.0.1:9010`, or none with `--osc off`")
    })?;
    let bound = socket.local_addr()?;
    drop(socket2::SockRef::from(&socket).set_recv_buffer_size(BUFFER_BYTES));
    let listener = Listener {
        socket,
        senders,
        commands,
        status,
        scheduled: BTreeMap::new(),
        scheduled_count: 0,
        backlog: Backlog::default(),
        superseded: RateLimitedLog::about("OSC messages passed over"),
        malformed: RateLimitedLog::about("malformed OSC packets"),
        refused: RateLimitedLog::about("OSC messages refused"),
    };
    std::thread::spawn(move || listener.serve());
    Ok(bound)
}

impl Listener {
    /// Returns when the show has ended.
    fn serve(mut self) -> Option<()> {
        let (mut packet, mut timeout) = (vec![0; 1 << 16], None);
        loop {
            while let Some(first) = self.scheduled.first_entry().filter(|first| first.get().0 <= Instant::now()) {
                let (due, commands) = first.remove();
                self.scheduled_count -= commands.len();
                self.forward(due, commands)?;
            }
            if !self.backlog.is_empty() && !self.commands.is_full() {
                let (commands, dropped) = self.backlog.take();
                self.log_dropped(dropped);
                self.forward(Instant::now(), commands)?;
            }
            let wait =
                |(due, _): &(Instant, _)| due.saturating_duration_since(Instant::now()) + Duration::from_micros(1);
            let retry = (!self.backlog.is_empty()).then_some(BACKLOG_RETRY);
            let next = self.scheduled.values().next().map(wait).into_iter().chain(retry).min();
            if std::mem::replace(&mut timeout, next) != next {
                self.socket.set_read_timeout(next).ok()?;
            }
            match self.socket.recv_from(&mut packet) {
                Ok((length, from)) => self.receive(&packet[..length], from)?,
                Err(error) if matches!(error.kind(), WouldBlock | TimedOut | Interrupted) => {}
                Err(error) => self.malformed.add(format_args!("OSC: {error}")),
            }
        }
    }

    fn receive(&mut self, packet: &[u8], from: SocketAddr) -> Option<()> {
        let (now, clock, mut at_once) = (Instant::now(), SystemTime::now(), Vec::new());
        let mut on_error = |why| self.malformed.add(format_args!("OSC from {from}: {why}"));
        for (tag, command) in packet::decode(packet, &mut on_error) {
            self.status.note_input(InputKind::Osc, &command);
            if let Err(why) = self.senders.authorize(from.ip(), &command) {
                self.refused.add(why);
                continue;
            }
            match packet::time_until(tag, clock) {
                Some(wait) if wait <= MAX_WAIT && self.scheduled_count < MAX_SCHEDULED => {
                    self.scheduled.entry(tag).or_insert((now + wait, Vec::new())).1.push(command);
                    self.scheduled_count += 1;
                }
                _ => at_once.push(command),
            }
        }
        self.forward(now, at_once)
    }

    /// It never blocks, since the system would then drop the newest packets. `None` once the show has ended.
    fn forward(&mut self, arrived: Instant, commands: Vec<Command>) -> Option<()> {
        let unsent = match self.backlog.is_empty() && !commands.is_empty() {
            false => commands,
            true => match self.commands.try_send((arrived, Command::Bundle(commands))) {
                Err(TrySendError::Full((_, Command::Bundle(commands)))) => commands,
                sent => return sent.ok(),
            },
        };
        let dropped = self.backlog.add(unsent);
        self.log_dropped(dropped);
        Some(())
    }

    fn log_dropped(&mut self, count: usize) {
        for _ in 0..count {
            self.superseded
                .add("OSC comes faster than the show takes it, so only the newest value of each address counts");
        }
    }
}
