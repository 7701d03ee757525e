//! Declares the parameters that belong to no stage: the kind, default and help of each `Global`, and envelopes'
//! triggers.

use std::sync::Arc;

use super::{
    Scene, Signal, SignalKind, TempoSource,
    timing::{BPM, QUANTISE_NAMES, Timing},
};
use crate::{
    command::{ENVELOPES, Global},
    param::{Param, ParamKind, Range},
};

/// The audio trim, in decibels.
pub const GAIN: Range = Range::linear(-40.0, 40.0);
/// The noise gate, in decibels.
pub const GATE: Range = Range::linear(-100.0, 0.0);
/// How far the beat tracker's beat is brought forward, in seconds.
pub const LATENCY: Range = Range::linear(-0.5, 0.5);

/// Every `Global` in order, and then a trigger for each envelope.
pub fn declare(timing: &Timing, scenes: &[Scene], signals: &[Signal]) -> Vec<Arc<Param>> {
    let global = |global: &Global| Arc::new(declare_global(*global, timing, scenes));
    let trigger = |envelope: &Signal| {
        let trigger = Param::new(format!("{ENVELOPES}{}", envelope.name), ParamKind::Trigger { remember: 0 }, 0.0);
        Arc::new(trigger.with_help("Fires the envelope, and at 0 lets it go."))
    };
    let envelopes = signals.iter().filter(|signal| matches!(signal.kind, SignalKind::Envelope { .. }));
    Global::ALL.iter().map(global).chain(envelopes.map(trigger)).collect()
}

fn declare_global(global: Global, timing: &Timing, scenes: &[Scene]) -> Param {
    use Global::*;
    let param = |kind, default: f64| Param::new(global.address(), kind, default);
    let number = |range, default, unit: &str| Param { unit: unit.into(), ..param(ParamKind::Number(range), default) };
    let menu = |names: &[&str]| ParamKind::Choice(names.iter().map(|name| name.to_string()).collect());
    let choice = |names, default: usize| param(menu(names), default as f64);
    let scene = || param(ParamKind::Choice(scenes.iter().map(|scene| scene.name.clone()).collect()), 0.0);
    let switch = |is_on: bool| param(ParamKind::Switch, is_on.into());
    let trigger = || param(ParamKind::Trigger { remember: 0 }, 0.0);
    let text = || param(ParamKind::Text, 0.0);
    let tempo_source = timing.tempo_source.unwrap_or(TempoSource::Manual);
    let (declared, help) = match global {
        Brightness => (number(Range::UNIT, 1.0, ""), "Scales the finished picture."),
        Trails => (number(Range::log(1.0 / 16.0, 16.0), 1.0, "times"), "Multiplies every half-life."),
        Reactivity => (number(Range::linear(0.0, 2.0), 1.0, "times"), "Scales all modulation by sound."),
        Blackout => (switch(false), "Shows black at once."),
        Freeze => (switch(false), "Holds the picture, while control and tempo go on."),
        Clear => (trigger(), "Empties the history and restarts simulations."),
        Record => (switch(false), "Records the picture and the sound."),
        TestPattern => (switch(false), "Shows a pattern for setting up a projector."),
        Bpm => (number(BPM, timing.bpm.unwrap_or(120.0), "bpm"), "The tempo."),
        Follow => (choice(&TempoSource::NAMES, tempo_source as usize), "What gives the tempo."),
        Tap => (trigger(), "Sets the tempo and the beat, from the second tap on."),
        Downbeat => (trigger(), "Makes now beat one of a bar."),
        Earlier => (trigger(), "Moves the beat 10 ms earlier."),
        Later => (trigger(), "Moves the beat 10 ms later."),
        Half => (trigger(), "Halves the tempo."),
        Double => (trigger(), "Doubles the tempo."),
        Gain => (number(GAIN, 0.0, "dB"), "Trims the sound."),
        Gate => (number(GATE, -60.0, "dB"), "The level under which sound counts as silence."),
        Latency => (number(LATENCY, 0.0, "seconds"), "Brings a beat that was found in the sound forward."),
        Go => (scene(), "The scene that plays."),
        Next => (trigger(), "Goes to the next scene."),
        Previous => (trigger(), "Goes to the scene before."),
        Cue => (scene(), "The scene that the crossfader fades to."),
        Crossfade => (number(Range::UNIT, 0.0, ""), "Fades to the cued scene by hand."),
        Quantise => (choice(&QUANTISE_NAMES, timing.quantise), "What a change of scene waits for."),
        Autopilot => (switch(timing.autopilot), "Goes to the next scene after each one's hold."),
        Reset => (trigger(), "Puts the scene, its macros and the master chain back as the file has them."),
        Save => (trigger(), "Writes the scene and the master chain into the setlist."),
        GoToSetlist => (text(), "The setlist that plays."),
        NextSetlist => (trigger(), "Goes to the next setlist."),
        PreviousSetlist => (trigger(), "Goes to the setlist before."),
        SaveSetlist => (trigger(), "Writes every scene into the setlist."),
        Learn => (text(), "Maps the next MIDI control that moves to an address."),
        Forget => (text(), "Removes the learned mappings to an address, or all."),
        List => (trigger(), "Lists the MIDI mappings."),
        Dismiss => (trigger(), "Takes away the notices of work that was dropped."),
        Refresh => (trigger(), "Sends every value to the OSC controllers again."),
    };
    Param { smooth: global != Bpm, ..declared.with_help(help) }
}
