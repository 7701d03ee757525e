//! `Backlog`: the OSC messages that wait because the show's channel is full.

use crate::control::shed;
use afterimage_core::command::Command;

/// Shedding fewer messages than this is not worth a pass over them.
const MIN_SHED_LENGTH: usize = 256;

#[derive(Default)]
pub struct Backlog {
    /// Oldest first.
    commands: Vec<Command>,
    /// The length after the last shedding. Shedding whenever that has doubled costs constant time for each message.
    shed_length: usize,
}

impl Backlog {
    pub fn is_empty(&self) -> bool {
        self.commands.is_empty()
    }

    /// Returns how many messages were dropped to make room.
    pub fn add(&mut self, commands: Vec<Command>) -> usize {
        self.commands.extend(commands);
        if self.commands.len() < MIN_SHED_LENGTH.max(2 * self.shed_length) { 0 } else { self.shed() }
    }

    /// Returns the messages that are left after shedding, and how many that dropped.
    pub fn take(&mut self) -> (Vec<Command>, usize) {
        let dropped = self.shed();
        (std::mem::take(self).commands, dropped)
    }

    fn shed(&mut self) -> usize {
        let mut flags = shed::keep_flags(self.commands.iter().map(|command| (command, false))).into_iter();
        let dropped = self.commands.extract_if(.., |_| flags.next() == Some(false)).count();
        self.shed_length = self.commands.len();
        dropped
    }
}

#[cfg(test)]
mod tests {
    use afterimage_core::command::Arg;

    use super::*;

    fn set(address: &str, number: f64) -> Command {
        Command::set(address, [Arg::Number(number)])
    }

    #[test]
    fn a_full_queue_keeps_the_faders_last_value_and_every_press() {
        let mut backlog = Backlog::default();
        let presses = [set("/next", 1.0), set("/next", 0.0), set("/next", 1.0), set("/next", 0.0)];
        let moves = (0..10_000).map(|step| set("/fader", step.into())).chain([set("/fader", f64::NAN)]);
        let dropped: usize = presses.iter().cloned().chain(moves).map(|command| backlog.add(vec![command])).sum();
        let kept = [&presses[..], &[set("/fader", 0.0), set("/fader", 9999.0)]].concat();
        assert_eq!(backlog.take(), (kept, 9999 - dropped));
    }

    #[test]
    fn a_flood_of_addresses_is_bounded_and_keeps_a_blackout() {
        let mut backlog = Backlog::default();
        backlog.add(vec![set("/master/blackout", 1.0)]);
        for number in 0..40_000 {
            backlog.add(vec![set(&format!("/nowhere/{number}"), 1.0)]);
            assert!(backlog.commands.len() < 3 * shed::MAX_KEPT);
        }
        assert_eq!(backlog.take().0[0], set("/master/blackout", 1.0));
    }
}
