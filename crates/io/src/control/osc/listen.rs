//! Takes packets in, and holds each bundle until its time.

use std::{
    collections::BTreeMap,
    io::ErrorKind,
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
    command::{Command, Timed},
    config::Senders,
    rate_limited_log::RateLimitedLog,
    status::{InputKind, Status},
};

/// A tag further ahead than this comes from a clock that is wrong, and counts as now.
const LONGEST_WAIT: Duration = Duration::from_secs(5);
const MAX_WAITING: usize = 16384;
/// How soon a backlog is offered to the show again.
const RETRY: Duration = Duration::from_millis(2);
/// What the system is asked to hold while this thread waits for a core. It may grant less.
const BUFFER_BYTES: usize = 8 << 20;

struct Listener {
    socket: UdpSocket,
    senders: Senders,
    commands: Sender<Timed>,
    status: Status,
    waiting: BTreeMap<TimeTag, (Instant, Vec<Command>)>,
    /// How many commands wait.
    held: usize,
    backlog: Backlog,
    superseded: RateLimitedLog,
    malformed: RateLimitedLog,
    refused: RateLimitedLog,
}

/// Sends on every packet that arrives at `address`, and gives the address in use.
pub fn listen(address: SocketAddr, senders: Senders, commands: Sender<Timed>, status: Status) -> Result<SocketAddr> {
    let socket = UdpSocket::bind(address).map_err(|error| {
        let remedy = match error.kind() {
            ErrorKind::AddrInUse => "the port is in use. Close the program that holds it, perhaps another Afterimage, or",
            _ => "use an address of this computer:",
        };
        anyhow!("cannot listen for OSC on {address} ({error}); {remedy} choose another with `--osc 127.0.0.1:9010`, or none with `--osc off`")
    })?;
    let bound = socket.local_addr()?;
    drop(socket2::SockRef::from(&socket).set_recv_buffer_size(BUFFER_BYTES));
    let (malformed, refused) =
        (RateLimitedLog::about("malformed OSC packets"), RateLimitedLog::about("OSC messages refused"));
    let listener = Listener {
        socket,
        senders,
        commands,
        status,
        waiting: BTreeMap::new(),
        held: 0,
        backlog: Backlog::default(),
        superseded: RateLimitedLog::about("OSC messages passed over"),
        malformed,
        refused,
    };
    std::thread::spawn(move || listener.serve());
    Ok(bound)
}

impl Listener {
    /// Returns when the show has ended.
    fn serve(mut self) -> Option<()> {
        let (mut packet, mut patience) = (vec![0; 1 << 16], None);
        loop {
            while let Some(first) = self.waiting.first_entry().filter(|first| first.get().0 <= Instant::now()) {
                let (due, commands) = first.remove();
                self.held -= commands.len();
                self.pass_on(due, commands)?;
            }
            if !self.backlog.is_empty() && !self.commands.is_full() {
                let commands = self.backlog.take();
                self.pass_on(Instant::now(), commands)?;
            }
            let next = self
                .waiting
                .values()
                .next()
                .map(|(due, _)| due.saturating_duration_since(Instant::now()) + Duration::from_micros(1));
            let next = next.into_iter().chain((!self.backlog.is_empty()).then_some(RETRY)).min();
            if std::mem::replace(&mut patience, next) != next {
                self.socket.set_read_timeout(next).ok()?;
            }
            match self.socket.recv_from(&mut packet) {
                Ok((length, from)) => self.take(&packet[..length], from)?,
                Err(error)
                    if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted) => {
                }
                Err(error) => self.malformed.add(format_args!("OSC: {error}")),
            }
        }
    }

    fn take(&mut self, packet: &[u8], from: SocketAddr) -> Option<()> {
        let (now, clock, mut at_once) = (Instant::now(), SystemTime::now(), Vec::new());

        for (tag, command) in
            packet::decode(packet, &mut |why| self.malformed.add(format_args!("OSC from {from}: {why}")))
        {
            self.status.note_input(InputKind::Osc, &command);
            if let Err(why) = self.senders.judge(from.ip(), &command) {
                self.refused.add(why);
                continue;
            }
            match packet::wait(tag, clock) {
                Some(wait) if wait <= LONGEST_WAIT && self.held < MAX_WAITING => {
                    self.waiting.entry(tag).or_insert((now + wait, Vec::new())).1.push(command);
                    self.held += 1;
                }
                _ => at_once.push(command),
            }
        }
        self.pass_on(now, at_once)
    }

    /// It never waits, since the system would then drop the newest packets.
    fn pass_on(&mut self, came: Instant, commands: Vec<Command>) -> Option<()> {
        let unsent = match self.backlog.is_empty() && !commands.is_empty() {
            false => commands,
            true => match self.commands.try_send((came, Command::Bundle(commands))) {
                Err(TrySendError::Full((_, Command::Bundle(commands)))) => commands,
                sent => return sent.ok(),
            },
        };
        for command in unsent {
            if self.backlog.add(command) {
                self.superseded
                    .add("OSC comes faster than the show takes it, so only the newest value of each address counts");
            }
        }
        Some(())
    }
}
