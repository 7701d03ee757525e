//! The signals that a setlist can modulate with: the built-in ones and its own.

use anyhow::Result;
use serde_json::Value as Json;

use super::{
    address::address_part,
    timing::{BEATS, SECONDS, span, span_among, span_schema},
};
use crate::{
    analysis::Band,
    time::Span,
    yaml::{
        Fields, Node,
        schema::{Key, any, key, list, map, names_of, needing, number, pair, text_like},
    },
};

const ATTACK: f64 = 0.005;
const RELEASE: f64 = 0.12;
const SHORTEST_PERIOD: f64 = 0.001;

const PHASE: Key = key("phase", "Where the first cycle starts, from 0 to 1.", number);
const ON: Key = key("on", "The signal whose rise fires it.", name_schema);
const LFO: [Key; 5] = [
    key("lfo", "The shape of the wave.", || names_of(&shapes(0.5))),
    SECONDS,
    BEATS,
    PHASE,
    key("width", "The share of a `square` that is high.", number),
];
const BAND: [Key; 3] = [
    key("band", "The lowest and the highest frequency, in hertz.", pair),
    key("attack", "The seconds in which it rises.", number),
    key("release", "The seconds in which it falls.", number),
];
const STEPS: [Key; 5] = [
    key("steps", "Values from 0 to 1, one after another.", || list(number())),
    SECONDS,
    BEATS,
    PHASE,
    key("shape", "What happens within a step.", || names_of(&STEP_SHAPES)),
];
const SAMPLE: [Key; 5] = [key("sample", "The signal that is held.", name_schema), SECONDS, BEATS, PHASE, ON];
const ENVELOPE: [Key; 2] = [key("envelope", "Its times, and the level that it holds.", || map(&TIMES)), ON];
const TIMES: [Key; 4] = [
    key("attack", "How long it rises.", span_schema),
    key("decay", "How long it falls to `sustain`.", span_schema),
    key("sustain", "The level while a key is held, from 0 to 1.", number),
    key("release", "How long it falls after that.", span_schema),
];
const STEP_SHAPES: [(&str, StepShape); 4] =
    [("hold", StepShape::Hold), ("gate", StepShape::Gate), ("pulse", StepShape::Pulse), ("glide", StepShape::Glide)];

pub struct Signal {
    pub name: String,
    pub follows: Follows,
    /// Whether it comes from the sound, at first or second hand.
    pub is_audio: bool,
}

/// Other signals are named by their place among the setlist's.
#[derive(Clone)]
pub enum Follows {
    Band(Band),
    Onset,
    Beat,
    Lfo { shape: Wave, cycle: Cycle },
    Steps { values: Vec<f64>, shape: StepShape, cycle: Cycle },
    Sample { of: usize, cycle: Cycle },
    SampleOn { of: usize, on: usize },
    Envelope { times: Envelope, on: Option<usize> },
}

#[derive(Clone, Copy)]
pub struct Cycle {
    pub period: Span,
    /// How far into the first cycle the show starts.
    pub phase: f64,
}

#[derive(Clone, Copy)]
pub enum Wave {
    Sine,
    Triangle,
    Saw,
    Fall,
    Square { width: f64 },
    Pulse,
    Random,
    Drift,
}

#[derive(Clone, Copy, PartialEq)]
pub enum StepShape {
    Hold,
    Gate,
    Pulse,
    Glide,
}

#[derive(Clone, Copy)]
pub struct Envelope {
    pub attack: Span,
    pub decay: Span,
    pub sustain: f64,
    pub release: Span,
}

pub fn schema() -> Json {
    any([&LFO[..], &BAND, &STEPS, &SAMPLE, &ENVELOPE].map(|keys| needing(keys[0].name, map(keys))))
}

pub fn name_schema() -> Json {
    text_like(built_in().map(|(name, _)| name))
}

fn built_in() -> [(&'static str, Follows); 7] {
    let band = |hertz| Follows::Band(Band { hertz, attack: ATTACK, release: RELEASE });
    [
        ("level", band(None)),
        ("bass", band(Some([20.0, 200.0]))),
        ("mid", band(Some([200.0, 3000.0]))),
        ("treble", band(Some([3000.0, 16000.0]))),
        ("onset", Follows::Onset),
        ("beat", Follows::Beat),
        ("phase", Follows::Lfo { shape: Wave::Saw, cycle: Cycle { period: Span::Beats(1.0), phase: 0.0 } }),
    ]
}

/// The built-in signals, shadowed or followed by those in `entries`.
pub fn read_all(entries: &[Node]) -> Result<Vec<Signal>> {
    let (mut names, mut follows): (Vec<&str>, Vec<_>) = built_in().into_iter().unzip();
    let built_in = names.clone();
    names.extend(entries.iter().map(Node::key).filter(|name| !built_in.contains(name)));
    for (entry, own) in entries.iter().zip(crate::yaml::read_all(entries, |node| read(node, &names))?) {
        match built_in.iter().position(|name| *name == entry.key()) {
            Some(shadowed) => follows[shadowed] = own,
            None => follows.push(own),
        }
    }
    let source = |signal: &usize| match follows[*signal] {
        Follows::Sample { of, .. } | Follows::SampleOn { of, .. } | Follows::Envelope { on: Some(of), .. } => Some(of),
        _ => None,
    };
    let signal = |(signal, name): (usize, &&str)| {
        let mut sources = std::iter::successors(Some(signal), source).take(follows.len());
        let is_audio = sources.any(|source| matches!(follows[source], Follows::Band(_) | Follows::Onset));
        Signal { name: name.to_string(), follows: follows[signal].clone(), is_audio }
    };
    Ok(names.iter().enumerate().map(signal).collect())
}

fn read(node: &Node, names: &[&str]) -> Result<Follows> {
    let name = address_part(node.key(), node)?;
    let entries = node.entries()?;
    let is = |kind: &str| entries.iter().any(|entry| entry.key().eq_ignore_ascii_case(kind));
    match ["lfo", "band", "steps", "sample", "envelope"].into_iter().find(|kind| is(kind)) {
        Some("lfo") => lfo(node),
        Some("band") => band(node),
        Some("steps") => steps(node),
        Some("sample") => sample(node, names),
        Some(_) => envelope(node, names),
        None => {
            Err(node.error(format!("the signal `{name}` needs one of `lfo`, `band`, `steps`, `sample` and `envelope`")))
        }
    }
}

fn share(fields: &Fields, key: &str, default: f64) -> Result<f64> {
    Ok(fields.optional(key, |node| node.number_in(0.0..=1.0))?.unwrap_or(default))
}

fn cycle(node: &Node, fields: &Fields) -> Result<Cycle> {
    Ok(Cycle { period: span_among(node, fields, SHORTEST_PERIOD)?, phase: share(fields, "phase", 0.0)? })
}

fn shapes(width: f64) -> [(&'static str, Wave); 8] {
    [
        ("sine", Wave::Sine),
        ("triangle", Wave::Triangle),
        ("saw", Wave::Saw),
        ("fall", Wave::Fall),
        ("square", Wave::Square { width }),
        ("pulse", Wave::Pulse),
        ("random", Wave::Random),
        ("drift", Wave::Drift),
    ]
}

fn lfo(node: &Node) -> Result<Follows> {
    let fields = node.fields("an LFO", &LFO)?;
    let shapes = shapes(share(&fields, "width", 0.5)?);
    Ok(Follows::Lfo { shape: fields.required("lfo")?.one_of(&shapes)?, cycle: cycle(node, &fields)? })
}

fn steps(node: &Node) -> Result<Follows> {
    let fields = node.fields("a step sequence", &STEPS)?;
    let values = fields.required("steps")?.list(|step| step.number_in(0.0..=1.0))?;
    if values.is_empty() {
        return Err(fields.required("steps")?.error("there are no steps; write them like [1, 0, 0.5, 0]"));
    }
    let shape = fields.optional("shape", |node| node.one_of(&STEP_SHAPES))?.unwrap_or(StepShape::Hold);
    Ok(Follows::Steps { values, shape, cycle: cycle(node, &fields)? })
}

fn sample(node: &Node, names: &[&str]) -> Result<Follows> {
    let fields = node.fields("a sample-and-hold", &SAMPLE)?;
    let of = fields.required("sample")?.choice(names)?;
    match (fields.get("on"), fields.get("seconds").or(fields.get("beats"))) {
        (Some(on), None) => Ok(Follows::SampleOn { of, on: on.choice(names)? }),
        (None, Some(_)) => Ok(Follows::Sample { of, cycle: cycle(node, &fields)? }),
        _ => Err(node.error("a sample-and-hold needs one of `seconds`, `beats` and `on`")),
    }
}

fn envelope(node: &Node, names: &[&str]) -> Result<Follows> {
    let fields = node.fields("an envelope's signal", &ENVELOPE)?;
    let parts = fields.required("envelope")?.fields("an envelope", &TIMES)?;
    let time = |key, default| parts.get(key).map_or(Ok(Span::Seconds(default)), |node| span(node, 0.0));
    let times = Envelope {
        attack: time("attack", 0.0)?,
        decay: time("decay", 0.5)?,
        sustain: share(&parts, "sustain", 0.0)?,
        release: time("release", 0.5)?,
    };
    Ok(Follows::Envelope { times, on: fields.optional("on", |on| on.choice(names))? })
}

fn band(node: &Node) -> Result<Follows> {
    let fields = node.fields("a band", &BAND)?;
    let [low, high] = fields.required("band")?.pair()?;
    if !(0.0..high).contains(&low) || high > 100_000.0 {
        return Err(fields
            .required("band")?
            .error("a `band` rises from one frequency to another, in hertz, like [40, 110]"));
    }
    let seconds = |key, default| {
        Ok::<_, anyhow::Error>(fields.optional(key, |node| node.number_in(0.0..=60.0))?.unwrap_or(default))
    };
    Ok(Follows::Band(Band {
        hertz: Some([low, high]),
        attack: seconds("attack", ATTACK)?,
        release: seconds("release", RELEASE)?,
    }))
}
