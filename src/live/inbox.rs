//! The commands that wait for the engine. However many come, none waits for long behind the others.

use std::{
    collections::{HashMap, VecDeque},
    time::{Duration, Instant},
};

use crossbeam_channel::Receiver;

use afterimage_core::{
    command::{Arg, Command, Global, Timed, is_pattern},
    status::{Status, Topic},
};

/// After this long a delivery ends with its bundle, and after that long even inside one.
const USUAL_DELIVERY: Duration = Duration::from_millis(6);
const LONGEST_DELIVERY: Duration = Duration::from_millis(50);
/// Once a command has waited this long, only the newest of each address stays. After that long, a pattern is dropped.
const OVERDUE: Duration = Duration::from_millis(100);
const EXPIRED: Duration = Duration::from_millis(300);
/// Waiting counts only after this many deliveries, so that one slow frame drops nothing.
const FAIR_DELIVERIES: u64 = 3;
const MAX_WAITING: usize = 16384;
/// More firings than this in one tick could not be told apart.
const MAX_REPEATS: usize = 64;
const FAULT_LASTS: Duration = Duration::from_secs(5);

pub struct Inbox {
    channel: Receiver<Timed>,
    waiting: VecDeque<Waiting>,
    status: Status,
    deliveries: u64,
    /// When commands were last dropped.
    overloaded: Option<Instant>,
}

struct Waiting {
    came: Instant,
    command: Command,
    starts_bundle: bool,
    /// The number and the start of the delivery that first saw it.
    seen: (u64, Instant),
}

impl Waiting {
    fn address(&self) -> Option<&str> {
        if let Command::Set { address, .. } = &self.command { Some(address) } else { None }
    }
}

impl Inbox {
    pub fn new(channel: Receiver<Timed>, status: Status) -> Self {
        Self { channel, status, waiting: VecDeque::new(), deliveries: 0, overloaded: None }
    }

    /// Hands over, in their order, as many commands as there is time for. `now` is the clock.
    pub fn deliver(&mut self, now: impl Fn() -> Instant, mut apply: impl FnMut(Instant, Command)) {
        let begun = now();
        self.deliveries += 1;
        // Only what is there now, or a flood would keep the tick from starting.
        for _ in 0..self.channel.len() {
            if self.waiting.len() > MAX_WAITING {
                self.shed(begun);
            }
            // What cannot be dropped, like MIDI, holds its sender up.
            let Some((came, command)) =
                (self.waiting.len() <= MAX_WAITING).then(|| self.channel.try_recv().ok()).flatten()
            else {
                break;
            };
            let commands = if let Command::Bundle(commands) = command { commands } else { vec![command] };
            let seen = (self.deliveries, begun);
            let waiting = |(place, command)| Waiting { came, command, starts_bundle: place == 0, seen };
            self.waiting.extend(commands.into_iter().enumerate().map(waiting));
        }
        if self.waiting.front().is_some_and(|oldest| self.has_waited(oldest, begun, OVERDUE)) {
            self.shed(begun);
        }

        let started = now();
        let has_time =
            |next: &mut Waiting| now() - started < if next.starts_bundle { USUAL_DELIVERY } else { LONGEST_DELIVERY };
        while let Some(Waiting { came, command, .. }) = self.waiting.pop_front_if(has_time) {
            apply(came, command);
        }
        if self.overloaded.take_if(|since| begun - *since > FAULT_LASTS).is_some() {
            self.status.clear(Topic::ControlOverload);
        }
    }

    fn has_waited(&self, waiting: &Waiting, now: Instant, length: Duration) -> bool {
        self.deliveries - waiting.seen.0 >= FAIR_DELIVERIES && now - waiting.seen.1 > length
    }

    /// Drops the values that a later one replaces, the patterns that have expired, and the oldest of too many.
    fn shed(&mut self, now: Instant) {
        // A button's press and its release are kept apart, and so are presses that repeat.
        let (mut newest, mut count) = (HashMap::<(&str, bool), (&[Arg], usize)>::new(), 0);
        let mut stays = Vec::with_capacity(self.waiting.len());
        for waiting in self.waiting.iter().rev() {
            stays.push(match &waiting.command {
                // The engine will refuse it, and it must not take a good value's place.
                Command::Set { args, .. } if !args.iter().filter_map(Arg::number).all(f64::is_finite) => false,
                Command::Set { address, args } => {
                    let is_release = args.last().and_then(Arg::number) == Some(0.0);
                    let (last, repeats) = newest.entry((address, is_release)).or_insert((args, 0));
                    *repeats += usize::from(last == args);
                    let is_wanted = match is_pattern(address) {
                        true => *repeats == 1 && !self.has_waited(waiting, now, EXPIRED),
                        false => *repeats <= MAX_REPEATS,
                    };
                    last == args && is_wanted && (count < MAX_WAITING / 2 || Global::at(address).is_some())
                }
                _ => true,
            });
            count += usize::from(stays.last() == Some(&true));
        }

        let (mut example, mut has_lost_a_start) = (None, false);
        self.waiting.retain_mut(|waiting| {
            let stays = stays.pop().unwrap_or(true);
            waiting.starts_bundle |= has_lost_a_start;
            has_lost_a_start = !stays && waiting.starts_bundle;
            example = example.take().or_else(|| waiting.address().filter(|_| !stays).map(String::from));
            stays
        });
        if let Some(example) = example
            && self.overloaded.replace(now).is_none()
        {
            let example: String = example.chars().filter(|letter| !letter.is_control()).take(80).collect();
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

    use super::*;

    fn set(address: &str, number: f64) -> Command {
        Command::set(address, [Arg::Number(number)])
    }

    /// Sends what each tick `gets`, at 20 ticks a second. A pattern takes 3 ms. Gives each command with its tick.
    fn delivered(ticks: u32, gets: impl Fn(u32) -> Vec<Command>) -> Vec<(u32, Command)> {
        let ((sender, channel), clock, mut all) =
            (crossbeam_channel::unbounded(), Cell::new(Instant::now()), Vec::new());
        let mut inbox = Inbox::new(channel, Status::default());
        for tick in 0..ticks {
            gets(tick).into_iter().for_each(|command| sender.send((clock.get(), command)).unwrap());
            inbox.deliver(
                || clock.get(),
                |_, command| {
                    let is_slow = matches!(&command, Command::Set { address, .. } if is_pattern(address));
                    clock.set(clock.get() + Duration::from_micros(if is_slow { 3000 } else { 2 }));
                    all.push((tick, command));
                },
            );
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
    fn after_a_flood_the_newest_value_of_each_address_stands_in_its_order_and_every_press_has_come() {
        let patterns = (0..3000).map(|n| set("/fx/*/mix", f64::from(n + 1)));
        let rest = [
            set("/scene/next", 1.0),
            set("/scene/next", 1.0),
            set("/fx/swirl/mix", 0.5),
            set("/fx/swirl/mix", f64::NAN),
        ];
        let sent: Vec<_> = patterns.chain(rest).collect();
        let all = delivered(10, |tick| if tick == 0 { sent.clone() } else { Vec::new() });
        assert!(
            all.len() < 20 && all.iter().map(|(_, command)| command).rev().take(4).eq(sent[2999..3003].iter().rev())
        );
    }

    #[test]
    fn a_bundle_that_takes_some_time_is_delivered_whole_in_one_tick() {
        let bundle = |tick: u32| Command::Bundle((0..12).map(|n| set("/fx/*/mix", (tick * 12 + n).into())).collect());
        let all = delivered(5, |tick| vec![bundle(tick)]);
        assert!(all.into_iter().eq((0..60).map(|n| (n / 12, set("/fx/*/mix", n.into())))));
    }
}
