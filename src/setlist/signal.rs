//! The signals that a setlist can modulate with: the built-in ones and its own.

use anyhow::Result;

use super::{
    address_part,
    timing::{span, span_among},
};
use crate::{
    analysis::Band,
    time::Span,
    yaml::{Fields, Node},
};

const ATTACK: f64 = 0.005;
const RELEASE: f64 = 0.12;
const SHORTEST_PERIOD: f64 = 0.001;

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
    Lfo { shape: Shape, cycle: Cycle },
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
pub enum Shape {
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

/// The built-in signals, shadowed or followed by those in `entries`.
pub fn read_all(entries: &[Node]) -> Result<Vec<Signal>> {
    let band = |hertz| Follows::Band(Band { hertz, attack: ATTACK, release: RELEASE });
    let (mut names, mut follows): (Vec<&str>, Vec<_>) = [
        ("level", band(None)),
        ("bass", band(Some([20.0, 200.0]))),
        ("mid", band(Some([200.0, 3000.0]))),
        ("treble", band(Some([3000.0, 16000.0]))),
        ("onset", Follows::Onset),
        ("beat", Follows::Beat),
        ("phase", Follows::Lfo { shape: Shape::Saw, cycle: Cycle { period: Span::Beats(1.0), phase: 0.0 } }),
    ]
    .into_iter()
    .unzip();
    let built_in = names.clone();
    names.extend(entries.iter().map(Node::key).filter(|name| !built_in.contains(name)));
    for (entry, own) in entries.iter().zip(super::read_all(entries, |node| read(node, &names))?) {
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

fn lfo(node: &Node) -> Result<Follows> {
    let fields = node.fields("an LFO", &["lfo", "seconds", "beats", "phase", "width"])?;
    let shapes = [
        ("sine", Shape::Sine),
        ("triangle", Shape::Triangle),
        ("saw", Shape::Saw),
        ("fall", Shape::Fall),
        ("square", Shape::Square { width: share(&fields, "width", 0.5)? }),
        ("pulse", Shape::Pulse),
        ("random", Shape::Random),
        ("drift", Shape::Drift),
    ];
    Ok(Follows::Lfo { shape: fields.required("lfo")?.one_of(&shapes)?, cycle: cycle(node, &fields)? })
}

fn steps(node: &Node) -> Result<Follows> {
    let fields = node.fields("a step sequence", &["steps", "seconds", "beats", "phase", "shape"])?;
    let values = fields.required("steps")?.list(|step| step.number_in(0.0..=1.0))?;
    if values.is_empty() {
        return Err(fields.required("steps")?.error("there are no steps; write them like [1, 0, 0.5, 0]"));
    }
    let shapes = [
        ("hold", StepShape::Hold),
        ("gate", StepShape::Gate),
        ("pulse", StepShape::Pulse),
        ("glide", StepShape::Glide),
    ];
    let shape = fields.optional("shape", |node| node.one_of(&shapes))?.unwrap_or(StepShape::Hold);
    Ok(Follows::Steps { values, shape, cycle: cycle(node, &fields)? })
}

fn sample(node: &Node, names: &[&str]) -> Result<Follows> {
    let fields = node.fields("a sample-and-hold", &["sample", "seconds", "beats", "phase", "on"])?;
    let of = fields.required("sample")?.choice(names)?;
    match (fields.get("on"), fields.get("seconds").or(fields.get("beats"))) {
        (Some(on), None) => Ok(Follows::SampleOn { of, on: on.choice(names)? }),
        (None, Some(_)) => Ok(Follows::Sample { of, cycle: cycle(node, &fields)? }),
        _ => Err(node.error("a sample-and-hold needs one of `seconds`, `beats` and `on`")),
    }
}

fn envelope(node: &Node, names: &[&str]) -> Result<Follows> {
    let fields = node.fields("an envelope's signal", &["envelope", "on"])?;
    let parts = fields.required("envelope")?.fields("an envelope", &["attack", "decay", "sustain", "release"])?;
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
    let fields = node.fields("a band", &["band", "attack", "release"])?;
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
