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
    use Global::*;
    let choice = |names: &[&str]| ParamKind::Choice(names.iter().map(|name| name.to_string()).collect());
    let declare = |global: &Global| {
        let (kind, default) = match global {
            Brightness => (ParamKind::Number(Range::UNIT), 1.0),
            Trails => (ParamKind::Number(Range::log(1.0 / 16.0, 16.0)), 1.0),
            Reactivity => (ParamKind::Number(Range::linear(0.0, 2.0)), 1.0),
            Blackout | Freeze | Record | TestPattern => (ParamKind::Switch, 0.0),
            Bpm => (ParamKind::Number(BPM), timing.bpm.unwrap_or(120.0)),
            Follow => (choice(&TempoSource::NAMES), (timing.tempo_source.unwrap_or(TempoSource::Manual) as u8).into()),
            Gain => (ParamKind::Number(GAIN), 0.0),
            Gate => (ParamKind::Number(GATE), -60.0),
            Latency => (ParamKind::Number(LATENCY), 0.0),
            Go | Cue => (ParamKind::Choice(scenes.iter().map(|scene| scene.name.clone()).collect()), 0.0),
            Crossfade => (ParamKind::Number(Range::UNIT), 0.0),
            Quantise => (choice(&QUANTISE_NAMES), timing.quantise as f64),
            Autopilot => (ParamKind::Switch, timing.autopilot.into()),
            GoToSetlist | Learn | Forget => (ParamKind::Text, 0.0),
            Clear | Tap | Downbeat | Earlier | Later | Half | Double | Next | Previous | Reset | Save | NextSetlist
            | PreviousSetlist | SaveSetlist | List | Refresh | Dismiss => (ParamKind::Trigger { remember: 0 }, 0.0),
        };
        let (help, unit) = help(*global);
        Arc::new(Param {
            smooth: *global != Bpm,
            help: help.into(),
            unit: unit.into(),
            ..Param::new(global.address(), kind, default)
        })
    };
    let trigger = |envelope: &Signal| {
        let trigger = Param::new(format!("{ENVELOPES}{}", envelope.name), ParamKind::Trigger { remember: 0 }, 0.0);
        Arc::new(trigger.with_help("Fires the envelope, and at 0 lets it go."))
    };
    let envelopes = signals.iter().filter(|signal| matches!(signal.kind, SignalKind::Envelope { .. }));
    Global::ALL.iter().map(declare).chain(envelopes.map(trigger)).collect()
}

/// Returns a line of help and the unit.
fn help(global: Global) -> (&'static str, &'static str) {
    use Global::*;
    match global {
        Brightness => ("Scales the finished picture.", ""),
        Trails => ("Multiplies every half-life.", "times"),
        Reactivity => ("Scales all modulation by sound.", "times"),
        Blackout => ("Shows black at once.", ""),
        Freeze => ("Holds the picture, while control and tempo go on.", ""),
        Clear => ("Empties the history and restarts simulations.", ""),
        Record => ("Records the picture and the sound.", ""),
        TestPattern => ("Shows a pattern for setting up a projector.", ""),
        Bpm => ("The tempo.", "bpm"),
        Follow => ("What gives the tempo.", ""),
        Tap => ("Sets the tempo and the beat, from the second tap on.", ""),
        Downbeat => ("Makes now beat one of a bar.", ""),
        Earlier => ("Moves the beat 10 ms earlier.", ""),
        Later => ("Moves the beat 10 ms later.", ""),
        Half => ("Halves the tempo.", ""),
        Double => ("Doubles the tempo.", ""),
        Gain => ("Trims the sound.", "dB"),
        Gate => ("The level under which sound counts as silence.", "dB"),
        Latency => ("Brings a beat that was found in the sound forward.", "seconds"),
        Go => ("The scene that plays.", ""),
        Next => ("Goes to the next scene.", ""),
        Previous => ("Goes to the scene before.", ""),
        Cue => ("The scene that the crossfader fades to.", ""),
        Crossfade => ("Fades to the cued scene by hand.", ""),
        Quantise => ("What a change of scene waits for.", ""),
        Autopilot => ("Goes to the next scene after each one's hold.", ""),
        Reset => ("Puts the scene, its macros and the master chain back as the file has them.", ""),
        Save => ("Writes the scene and the master chain into the setlist.", ""),
        GoToSetlist => ("The setlist that plays.", ""),
        NextSetlist => ("Goes to the next setlist.", ""),
        PreviousSetlist => ("Goes to the setlist before.", ""),
        SaveSetlist => ("Writes every scene into the setlist.", ""),
        Learn => ("Maps the next MIDI control that moves to an address.", ""),
        Forget => ("Removes the learned mappings to an address, or all.", ""),
        List => ("Lists the MIDI mappings.", ""),
        Dismiss => ("Takes away the notices of work that was dropped.", ""),
        Refresh => ("Sends every value to the OSC controllers again.", ""),
    }
}
