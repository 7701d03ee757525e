//! `EchoFilter`: drops the feedback that a port sends straight back, so that it is not taken for a performer's input.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;

const ECHO_TIMEOUT: Duration = Duration::from_millis(250);

/// By status and first data byte. Clones share the table, so the sending thread and the input callback each have one.
#[derive(Clone, Default)]
pub struct EchoFilter(Arc<Mutex<HashMap<[u8; 2], SentValues>>>);

#[derive(Default)]
struct SentValues {
    /// The values that were sent and may still come back, oldest first.
    pending: VecDeque<(u8, Instant)>,
    has_echoed: bool,
    has_missed_an_echo: bool,
}

impl SentValues {
    fn expire(&mut self, now: Instant) {
        while self.pending.pop_front_if(|(_, sent)| now.saturating_duration_since(*sent) > ECHO_TIMEOUT).is_some() {
            self.has_missed_an_echo = true;
        }
    }
}

impl EchoFilter {
    /// Records that a message is sent `now`.
    pub fn expect(&self, [status, number, value]: [u8; 3], now: Instant) {
        let mut controls = self.0.lock();
        let control = controls.entry([status, number]).or_default();
        control.expire(now);
        control.pending.push_back((value, now));
    }

    /// A control that has missed an echo and never sent one is exempt, so that no quick press is lost.
    pub fn is_echo(&self, message: &[u8], now: Instant) -> bool {
        let (key, value) = match *message {
            // Some systems turn a note-on without velocity into a note-off.
            [status @ 0x80..=0x8F, note, _] => ([status | 0x10, note], 0),
            [status, number, value] => ([status, number], value),
            _ => return false,
        };
        let mut controls = self.0.lock();
        let Some(control) = controls.get_mut(&key) else { return false };
        control.expire(now);
        let index = control.pending.iter().position(|(sent, _)| *sent == value);
        let index = index.filter(|_| control.has_echoed || !control.has_missed_an_echo);
        control.has_echoed |= index.is_some();
        index.and_then(|index| control.pending.remove(index)).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_echo_is_dropped_once_and_a_pad_that_never_echoes_is_exempt() {
        let (echoes, start) = (EchoFilter::default(), Instant::now());
        let at = |millis| start + Duration::from_millis(millis);
        let (looped, quiet) = ([0x90, 1, 127], [0x90, 2, 127]);
        [looped, quiet].into_iter().for_each(|message| echoes.expect(message, at(0)));
        assert_eq!([5, 6].map(|millis| echoes.is_echo(&looped, at(millis))), [true, false]);
        [looped, quiet].into_iter().for_each(|message| echoes.expect(message, at(1000)));
        assert_eq!([looped, quiet].map(|message| echoes.is_echo(&message, at(1050))), [true, false]);
    }
}
