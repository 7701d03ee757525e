//! Messages for which the show has no room yet. The newest for each address wins.

use std::collections::HashMap;

use afterimage_core::command::{Arg, Command};

const MAX_ADDRESSES: usize = 4096;
/// More firings than this in one tick could not be told apart.
const MAX_REPEATS: usize = 64;

#[derive(Default)]
pub struct Backlog {
    /// A button's press and its release are kept apart. Each has its place in the order, and how often it came.
    newest: HashMap<(String, bool), (u64, usize, Vec<Arg>)>,
    count: u64,
}

impl Backlog {
    pub fn is_empty(&self) -> bool {
        self.newest.is_empty()
    }

    /// True if that has cost a message.
    pub fn add(&mut self, command: Command) -> bool {
        let Command::Set { address, args } = command else { return true };
        let key = (address, args.last().and_then(Arg::number) == Some(0.0));
        let before = self.newest.remove(&key);
        // The engine would refuse it, and it must not take a good value's place.
        let is_finite = args.iter().filter_map(Arg::number).all(f64::is_finite);
        if !is_finite || self.newest.len() == MAX_ADDRESSES {
            self.newest.extend(before.map(|before| (key, before)));
            return true;
        }
        let repeats = before.as_ref().filter(|(_, _, were)| *were == args).map_or(1, |(_, repeats, _)| repeats + 1);
        self.count += 1;
        self.newest.insert(key, (self.count, repeats.min(MAX_REPEATS), args));
        before.is_some() && !(2..=MAX_REPEATS).contains(&repeats)
    }

    /// In the order in which they last came.
    pub fn take(&mut self) -> Vec<Command> {
        let mut all: Vec<_> = self.newest.drain().collect();
        all.sort_unstable_by_key(|(_, (place, ..))| *place);
        all.into_iter()
            .flat_map(|((address, _), (_, repeats, args))| vec![Command::Set { address, args }; repeats])
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_queue_keeps_the_faders_last_value_and_every_press() {
        let (mut backlog, set) = (Backlog::default(), |address, number| Command::set(address, [Arg::Number(number)]));
        let presses = [set("/next", 1.0), set("/next", 0.0), set("/next", 1.0), set("/next", 0.0)];
        let moves = (0..10_000).map(|step| set("/fader", step.into())).chain([set("/fader", f64::NAN)]);
        assert_eq!(presses.into_iter().chain(moves).map(|command| u32::from(backlog.add(command))).sum::<u32>(), 9999);
        let kept =
            [("/next", 1.0), ("/next", 1.0), ("/next", 0.0), ("/next", 0.0), ("/fader", 0.0), ("/fader", 9999.0)];
        assert_eq!(backlog.take(), kept.map(|(address, number)| set(address, number)));
    }
}
