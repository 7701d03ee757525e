//! `Inbox`: the queue of commands for the engine. It is bounded by time, so that no flood delays a command for long.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use crossbeam_channel::Receiver;

use afterimage_core::{
    command::{Command, TimedCommand},
    status::{Status, Topic},
};
use afterimage_io::control::shed;

/// After this long, a delivery starts no further bundle.
const DELIVERY_BUDGET: Duration = Duration::from_millis(6);
/// After this long, a delivery ends even inside a bundle.
const MAX_DELIVERY: Duration = Duration::from_millis(50);
/// Once a command has waited this long, the queue is shed.
const OVERDUE: Duration = Duration::from_millis(100);
/// Shedding drops a pattern that has waited this long.
const PATTERN_EXPIRY: Duration = Duration::from_millis(300);
/// Waiting counts only after this many deliveries, so that one slow frame drops nothing.
const MIN_DELIVERIES_WAITED: u64 = 3;
const MAX_WAITING: usize = 2 * shed::MAX_KEPT;
/// How long the overload stays in the status after the last drop.
const FAULT_DURATION: Duration = Duration::from_secs(5);

pub struct Inbox {
    channel: Receiver<TimedCommand>,
    waiting: VecDeque<QueuedCommand>,
    status: Status,
    deliveries: u64,
    /// When commands were last dropped.
    last_drop: Option<Instant>,
}

struct QueuedCommand {
    arrived: Instant,
    command: Command,
    starts_bundle: bool,
    /// The number and the start of the delivery that first saw it.
    seen: (u64, Instant),
}

impl Inbox {
    pub fn new(channel: Receiver<TimedCommand>, status: Status) -> Self {
        Self { channel, status, waiting: VecDeque::new(), deliveries: 0, last_drop: None }
    }

    /// Passes `apply` as many commands as there is time for, oldest first, each with its time of arrival. `now` is the
    /// clock.
    pub fn deliver(&mut self, now: impl Fn() -> Instant, mut apply: impl FnMut(Instant, Command)) {
        let begun = now();
        self.deliveries += 1;
        // Takes only what the channel holds at this point, or a flood would keep the tick from starting.
        for _ in 0..self.channel.len() {
            if self.waiting.len() > MAX_WAITING {
                self.shed(begun);
            }
            // Commands that cannot be dropped, like MIDI, stay in the channel and block their sender.
            if self.waiting.len() > MAX_WAITING {
                break;
            }
            let Ok((arrived, command)) = self.channel.try_recv() else { break };
            let commands = if let Command::Bundle(commands) = command { commands } else { vec![command] };
            let seen = (self.deliveries, begun);
            let waiting = |(index, command)| QueuedCommand { arrived, command, starts_bundle: index == 0, seen };
            self.waiting.extend(commands.into_iter().enumerate().map(waiting));
        }
        if self.waiting.front().is_some_and(|oldest| self.has_waited(oldest, begun, OVERDUE)) {
            self.shed(begun);
        }

        let started = now();
        let has_time = |next: &mut QueuedCommand| {
            now() - started < if next.starts_bundle { DELIVERY_BUDGET } else { MAX_DELIVERY }
        };
        while let Some(QueuedCommand { arrived, command, .. }) = self.waiting.pop_front_if(has_time) {
            apply(arrived, command);
        }
        if self.last_drop.take_if(|since| begun - *since > FAULT_DURATION).is_some() {
            self.status.clear(Topic::ControlOverload);
        }
    }

    fn has_waited(&self, waiting: &QueuedCommand, now: Instant, length: Duration) -> bool {
        self.deliveries - waiting.seen.0 >= MIN_DELIVERIES_WAITED && now - waiting.seen.1 > length
    }

    /// Drops the values that a later one replaces, the patterns that have expired, and the oldest of too many.
    fn shed(&mut self, now: Instant) {
        let queue =
            self.waiting.iter().map(|waiting| (&waiting.command, self.has_waited(waiting, now, PATTERN_EXPIRY)));
        let mut flags = shed::keep_flags(queue).into_iter();
        let (mut example, mut has_dropped_bundle_start) = (None::<String>, false);
        self.waiting.retain_mut(|waiting| {
            let keep = flags.next().unwrap_or(true);
            waiting.starts_bundle |= has_dropped_bundle_start;
            has_dropped_bundle_start = !keep && waiting.starts_bundle;
            if let (false, None, Command::Set { address, .. }) = (keep, &example, &waiting.command) {
                example = Some(address.chars().filter(|letter| !letter.is_control()).take(80).collect());
            }
            keep
        });
        if let Some(example) = example
            && self.last_drop.replace(now).is_none()
        {
            let fault = format!(
                "messages like `{example}` come faster than the show can take them, so older ones are dropped; send fewer, or name addresses in place of patterns"
            );
            self.status.warn(Topic::ControlOverload, fault);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use afterimage_core::command::{Arg, Global, is_pattern};

    use super::*;

    fn set(address: &str, number: f64) -> Command {
        Command::set(address, [Arg::Number(number)])
    }

    /// Sends each tick's `input`, at 20 ticks a second. A pattern takes 3 ms. Returns each delivered command with its
    /// tick.
    fn delivered(ticks: u32, input: impl Fn(u32) -> Vec<Command>) -> Vec<(u32, Command)> {
        let (sender, channel) = crossbeam_channel::unbounded();
        let (clock, mut all) = (Cell::new(Instant::now()), Vec::new());
        let mut inbox = Inbox::new(channel, Status::default());
        for tick in 0..ticks {
            input(tick).into_iter().for_each(|command| sender.send((clock.get(), command)).unwrap());
            let apply = |_, command| {
                let is_slow = matches!(&command, Command::Set { address, .. } if is_pattern(address));
                clock.set(clock.get() + Duration::from_micros(if is_slow { 3000 } else { 2 }));
                all.push((tick, command));
            };
            inbox.deliver(|| clock.get(), apply);
            clock.set(clock.get() + Duration::from_millis(50));
        }
        all
    }

    #[test]
    fn a_blackout_waits_under_half_a_second_behind_any_flood() {
        let floods: [fn(u32) -> Command; 4] = [
            |n| set("/scenes/*/fx/*/mix", n.into()),
            |n| set(&format!("/scenes/{n}/fx/*/mix"), 1.0),
            |n| set("/fx/swirl/amount", n.into()),
            |n| set(&format!("/nowhere/{n}"), 1.0),
        ];
        for (flood, size) in floods.into_iter().flat_map(|flood| [(flood, 10), (flood, 2000)]) {
            let all = delivered(30, |tick| {
                let bundle =
                    |nth: u32| Command::Bundle((0..size).map(|n| flood((tick * 16 + nth) * size + n)).collect());
                (0..16).map(bundle).chain((tick == 20).then(|| Command::Toggle(Global::Blackout.address()))).collect()
            });
            let (tick, _) = all.iter().find(|(_, command)| matches!(command, Command::Toggle(_))).unwrap();
            assert!(*tick <= 27, "{} in bundles of {size} held it until tick {tick}", flood(0));
        }
    }

    #[test]
    fn a_flood_keeps_every_press_and_the_newest_value_of_each_address_in_order() {
        let patterns = (0..3000).map(|n| set("/fx/*/mix", f64::from(n + 1)));
        let presses = [set("/scene/next", 1.0), set("/scene/next", 1.0)];
        let values = [set("/fx/swirl/mix", 0.5), set("/fx/swirl/mix", f64::NAN)];
        let sent: Vec<_> = patterns.chain(presses).chain(values).collect();
        let all = delivered(10, |tick| if tick == 0 { sent.clone() } else { Vec::new() });
        assert!(all.len() < 20);
        assert!(all.iter().map(|(_, command)| command).rev().take(4).eq(sent[2999..3003].iter().rev()));
    }

    #[test]
    fn a_bundle_that_takes_some_time_is_delivered_whole_in_one_tick() {
        let bundle = |tick: u32| Command::Bundle((0..12).map(|n| set("/fx/*/mix", (tick * 12 + n).into())).collect());
        let all = delivered(5, |tick| vec![bundle(tick)]);
        assert!(all.into_iter().eq((0..60).map(|n| (n / 12, set("/fx/*/mix", n.into())))));
    }
}
