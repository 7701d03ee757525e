//! Feedback to controllers, so that their LEDs, motor faders and screens show the set values.

use std::collections::{BTreeMap, HashMap};

use super::table::{MappedParam, MappingTable, ResolvedMapping};
use crate::{
    command::{Arg, Global},
    control::{
        Gesture, MidiControl, Selector,
        midi::{MAX_14_BITS, encode},
    },
    engine::show_state::ShowState,
    param::ParamKind,
    time::Seconds,
};

/// A motor must not pull at a fader for this long after a hand has moved it.
const HANDS_OFF: Seconds = Seconds(0.3);

/// What one MIDI controller shows.
#[derive(Default)]
pub struct PortFeedback {
    /// By channel and control.
    indicators: HashMap<(u8, MidiControl), Indicator>,
    /// The channel of the first mapped message. Mappings for any channel send their feedback on it.
    channel: Option<u8>,
}

/// One control's LED or motor.
#[derive(Default)]
struct Indicator {
    sent: Option<u16>,
    /// The value that the control itself has sent since, unless that only repeated `sent`, and when.
    received: Option<(u16, Seconds)>,
}

impl Indicator {
    /// Returns whether `value` must be sent now. A button may have switched its own LED, and a fader stays where it was
    /// put.
    fn update(&mut self, value: u16, is_button: bool, now: Seconds) -> bool {
        let shown = match self.received {
            Some(_) if is_button => None,
            Some((_, at)) if now - at < HANDS_OFF => return false,
            Some((position, _)) => Some(position),
            None => self.sent,
        };
        *self = Self { sent: Some(value), received: None };
        shown != Some(value)
    }
}

impl PortFeedback {
    /// Records that a mapped control has moved.
    pub fn note_input(&mut self, channel: u8, control: MidiControl, gesture: Gesture, now: Seconds) {
        self.channel.get_or_insert(channel);
        let indicator = self.indicators.entry((channel, control)).or_default();
        if let Some(value) = gesture.raw_value()
            && (indicator.received.is_some() || indicator.sent != Some(value))
        {
            indicator.received = Some((value, now));
        }
    }

    /// Returns the messages that bring the controller on the port `name` up to date.
    pub fn update(&mut self, name: &str, table: &MappingTable, state: &ShowState) -> Vec<[u8; 3]> {
        // Each control shows its mapping of the highest priority.
        let mut shown = BTreeMap::new();
        for route in table.routes(state).filter(|route| route.mapping.selector.matches_port(name)) {
            if let Selector::Midi { control, channel, port } = &route.mapping.selector {
                let channel = channel.or(self.channel).unwrap_or(0);
                for (control, clip) in indicators(*control, route, state) {
                    shown.entry((channel, control)).or_insert((route, port.is_some(), clip));
                }
            }
        }
        let mut messages = Vec::new();
        for (&(channel, control), &(route, names_port, clip)) in &shown {
            // A port that no mapping names and that has moved nothing may be a synthesiser.
            let Some(led) = route.mapping.led.filter(|_| names_port || self.channel.is_some()) else { continue };
            let (action, is_wide) = (&route.mapping.action, route.mapping.is_wide());
            let is_button = matches!(control, MidiControl::Note(_)) || action.is_button();
            let max_level = if is_wide { MAX_14_BITS.into() } else { 127.0 };
            let lit = |is_lit: bool| (if is_lit { led.on } else { led.off }.into(), true);
            let message = route.destination(state).and_then(|MappedParam { address, range }| {
                match clip.map(Arg::Number).as_ref().or(action.value.as_ref()) {
                    Some(value) => state.is_set_to(address, value).map(lit),
                    None => range.map(|range| match state.unmodulated(address.target) {
                        _ if state.param_state(address.target).param.is_trigger() => lit(false),
                        value if is_button => lit(range.position(value) > 0.5),
                        value => (range.level(value, max_level).round() as u16, false),
                    }),
                }
            });
            // An idle button goes dark, and an idle fader stays where it is.
            let Some((value, is_led)) = message.or(is_button.then_some((0, true))) else { continue };
            if self.indicators.entry((channel, control)).or_default().update(value, is_led, state.clock.tick_start()) {
                messages.extend(encode(control, is_wide, led.channel.unwrap_or(channel), value));
            }
        }
        // A pad that has lost its mapping goes dark.
        for ((channel, control), indicator) in self.indicators.extract_if(|control, _| !shown.contains_key(control)) {
            if matches!(control, MidiControl::Note(_)) && indicator.sent.is_some_and(|sent| sent > 0) {
                messages.extend(encode(control, false, channel, 0));
            }
        }
        messages
    }
}

/// The controls on which a mapping shows. Keys that choose a clip or a snapshot are one control each, with its number.
fn indicators(control: MidiControl, route: &ResolvedMapping, state: &ShowState) -> Vec<(MidiControl, Option<f64>)> {
    let action = &route.mapping.action;
    let plays_bank = |MappedParam { address, .. }| {
        (matches!(state.param(address.target).kind, ParamKind::Clip(_))
            || address.target.global().is_some_and(Global::selects_snapshot))
            && action.value.is_none()
            && action.range.is_none()
    };
    match control {
        MidiControl::Notes([lowest, highest]) if route.destination(state).is_some_and(plays_bank) => {
            (lowest..=highest).map(|note| (MidiControl::Note(note), Some(f64::from(note - lowest) + 1.0))).collect()
        }
        _ => vec![(control, None)],
    }
}

/// For each mapped OSC address, the positions of its controls from 0 to 1, as the arguments of a message.
pub fn osc_positions(table: &MappingTable, state: &ShowState) -> BTreeMap<String, Vec<Arg>> {
    let position = |route: &ResolvedMapping| {
        let MappedParam { address, range } = route.destination(state)?;
        match &route.mapping.action.value {
            Some(value) => state.is_set_to(address, value).map(f64::from),
            None if state.param_state(address.target).param.is_trigger() => None,
            None => Some(range?.position(state.unmodulated(address.target))),
        }
    };
    let mut positions = BTreeMap::<_, Vec<Arg>>::new();
    for route in table.routes(state) {
        if let Selector::Osc { address, arg } = &route.mapping.selector
            && let Some(position) = position(route)
        {
            let args = positions.entry(address.to_string()).or_default();
            args.resize(args.len().max(arg + 1), Arg::Number(0.0));
            args[*arg] = Arg::Number(position);
        }
    }
    positions
}
