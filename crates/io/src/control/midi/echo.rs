//! Tells a port's echoes of what it was sent from what a performer plays.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;

const LATEST_ECHO: Duration = Duration::from_millis(250);

/// By status and first data byte.
#[derive(Clone, Default)]
pub struct Echoes(Arc<Mutex<HashMap<[u8; 2], Control>>>);

#[derive(Default)]
struct Control {
    awaited: VecDeque<(u8, Instant)>,
    has_echoed: bool,
    has_kept_quiet: bool,
}

impl Control {
    fn expire(&mut self, now: Instant) {
        while self.awaited.pop_front_if(|(_, sent)| now.saturating_duration_since(*sent) > LATEST_ECHO).is_some() {
            self.has_kept_quiet = true;
        }
    }
}

impl Echoes {
    pub fn expect(&self, [status, number, value]: [u8; 3], now: Instant) {
        let mut controls = self.0.lock();
        let control = controls.entry([status, number]).or_default();
        control.expire(now);
        control.awaited.push_back((value, now));
    }

    /// A control that has shown that it does not echo is always believed, so that no quick press is lost.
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
        let place = control.awaited.iter().position(|(sent, _)| *sent == value);
        let place = place.filter(|_| control.has_echoed || !control.has_kept_quiet);
        control.has_echoed |= place.is_some();
        place.and_then(|place| control.awaited.remove(place)).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loop_is_heard_once_and_a_quiet_pad_is_always_believed() {
        let (echoes, start) = (Echoes::default(), Instant::now());
        let at = |millis| start + Duration::from_millis(millis);
        let (looped, quiet) = ([0x90, 1, 127], [0x90, 2, 127]);
        [looped, quiet].into_iter().for_each(|message| echoes.expect(message, at(0)));
        assert_eq!([5, 6].map(|millis| echoes.is_echo(&looped, at(millis))), [true, false]);
        [looped, quiet].into_iter().for_each(|message| echoes.expect(message, at(1000)));
        assert_eq!([looped, quiet].map(|message| echoes.is_echo(&message, at(1050))), [true, false]);
    }
}
