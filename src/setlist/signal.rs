//! The signals that a setlist can modulate with: the built-in ones and its own.

use anyhow::Result;

use super::address_part;
use crate::{analysis::Band, yaml::Node};

const ATTACK: f64 = 0.005;
const RELEASE: f64 = 0.12;

pub struct Signal {
    pub name: String,
    pub follows: Follows,
}

#[derive(Clone, Copy)]
pub enum Follows {
    Band(Band),
    Onset,
    Beat,
    Lfo { shape: fn(f64) -> f64, period: Period, phase: f64 },
}

#[derive(Clone, Copy)]
pub enum Period {
    Seconds(f64),
    Beats(f64),
}

impl Signal {
    pub fn is_audio(&self) -> bool {
        matches!(self.follows, Follows::Band(_) | Follows::Onset)
    }
}

type Shape = fn(f64) -> f64;

/// Each takes its phase, from 0 to 1.
const SHAPES: [(&str, Shape); 5] = [
    ("sine", |phase| 0.5 + 0.5 * (phase * std::f64::consts::TAU).sin()),
    ("triangle", |phase| 1.0 - (2.0 * phase - 1.0).abs()),
    ("saw", |phase| phase),
    ("fall", |phase| 1.0 - phase),
    ("square", |phase| f64::from(phase < 0.5)),
];

/// The built-in signals, shadowed or followed by those in `entries`.
pub fn read_all(entries: &[Node]) -> Result<Vec<Signal>> {
    let band = |hertz| Follows::Band(Band { hertz, attack: ATTACK, release: RELEASE });
    let built_in = [
        ("level", band(None)),
        ("bass", band(Some([20.0, 200.0]))),
        ("mid", band(Some([200.0, 3000.0]))),
        ("treble", band(Some([3000.0, 16000.0]))),
        ("onset", Follows::Onset),
        ("beat", Follows::Beat),
        ("phase", Follows::Lfo { shape: |phase| phase, period: Period::Beats(1.0), phase: 0.0 }),
    ];
    let mut signals = Vec::from(built_in.map(|(name, follows)| Signal { name: name.into(), follows }));
    for signal in super::read_all(entries, read)? {
        match signals.iter_mut().find(|known| known.name == signal.name) {
            Some(shadowed) => *shadowed = signal,
            None => signals.push(signal),
        }
    }
    Ok(signals)
}

fn read(node: &Node) -> Result<Signal> {
    let name = address_part(node.key(), node)?;
    let kinds = node.fields("a signal", &["lfo", "seconds", "beats", "phase", "band", "attack", "release"])?;
    let follows = match (kinds.get("lfo"), kinds.get("band")) {
        (Some(_), None) => lfo(node)?,
        (None, Some(_)) => band(node)?,
        _ => return Err(node.error(format!("the signal `{name}` needs either `lfo` or `band`"))),
    };
    Ok(Signal { name, follows })
}

fn lfo(node: &Node) -> Result<Follows> {
    let fields = node.fields("an LFO", &["lfo", "seconds", "beats", "phase"])?;
    let length = |key| fields.optional(key, |node| node.number_in(0.001..=1e6));
    let period = match (length("seconds")?, length("beats")?) {
        (Some(seconds), None) => Period::Seconds(seconds),
        (None, Some(beats)) => Period::Beats(beats),
        _ => return Err(node.error("an LFO needs either `seconds` or `beats`")),
    };
    let phase = fields.optional("phase", |node| node.number_in(0.0..=1.0))?.unwrap_or(0.0);
    Ok(Follows::Lfo { shape: fields.required("lfo")?.one_of(&SHAPES)?, period, phase })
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
