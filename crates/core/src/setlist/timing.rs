//! A setlist's tempo, and the times of its scene changes.

use anyhow::Result;
use serde_json::Value as Json;

use crate::{
    command::Global,
    param::Range,
    time::Span,
    yaml::{
        Fields, Node,
        schema::{Key, any, key, map, names, number, pair, switch},
    },
};

pub const BPM: Range = Range::linear(20.0, 400.0);
/// What a change of scene may wait for.
pub const QUANTA: [&str; 3] = ["off", "beat", "bar"];
const LONGEST_SPAN: f64 = 1e6;
const USUAL_SEARCH: [f64; 2] = [65.0, 205.0];
const WIDEST_SEARCH: std::ops::RangeInclusive<f64> = 40.0..=300.0;

pub const FADE: Key = key("fade", "How long a scene takes to arrive, in seconds.", || any([number(), map(&FADE_KEYS)]));
pub const HOLD: Key = key("hold", "How long the autopilot stays, in seconds.", span_schema);
pub const SECONDS: Key = key("seconds", "The length in seconds.", number);
pub const BEATS: Key = key("beats", "The length in beats.", number);
const FADE_KEYS: [Key; 3] =
    [SECONDS, BEATS, key("melt", "Whether it starts from the trails of the scene before.", switch)];
const AUTO: Key = key("auto", "The slowest and the fastest tempo that the beat tracker looks for.", pair);

pub fn span_schema() -> Json {
    any([number(), map(&[SECONDS, BEATS])])
}

pub fn bpm_schema() -> Json {
    any([number(), names(Leader::NAMES), map(&[AUTO])])
}

/// What gives the tempo.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Leader {
    Manual,
    Midi,
    Auto,
    Link,
}

impl Leader {
    pub const ALL: [Self; 4] = [Self::Manual, Self::Midi, Self::Auto, Self::Link];
    pub const NAMES: [&str; 4] = ["manual", "midi", "auto", "link"];
    pub const NO_LINK: &str = "this Afterimage was built without Ableton Link; build it with `--features link`";

    pub fn is_built(self) -> bool {
        self != Self::Link || cfg!(feature = "link")
    }
}

pub struct Timing {
    /// Both are none in a setlist that says nothing of the tempo.
    pub bpm: Option<f64>,
    pub leader: Option<Leader>,
    /// The tempos among which the beat tracker looks.
    pub search: [f64; 2],
    /// One of `QUANTA`.
    pub quantise: usize,
    pub autopilot: bool,
}

/// How a scene arrives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fade {
    pub length: Span,
    /// Whether it starts from the history of the scene that leaves.
    pub melt: bool,
}

impl Timing {
    /// The value that it gives each global of time, unless it leaves that open.
    pub fn globals(&self) -> [(Global, Option<f64>); 4] {
        [
            (Global::Follow, self.leader.map(|leader| (leader as u8).into())),
            (Global::Bpm, self.bpm),
            (Global::Quantise, Some(self.quantise as f64)),
            (Global::Autopilot, Some(self.autopilot.into())),
        ]
    }

    pub fn read(top: &Fields, held: bool) -> Result<Self> {
        let mut timing = Self {
            bpm: None,
            leader: None,
            search: USUAL_SEARCH,
            quantise: top.optional("quantise", |node| node.choice(&QUANTA))?.unwrap_or(0),
            autopilot: top.optional("autopilot", Node::switch)?.unwrap_or(held),
        };
        top.optional("bpm", |node| timing.read_bpm(node))?;
        Ok(timing)
    }

    fn read_bpm(&mut self, node: &Node) -> Result<()> {
        self.leader = Some(if node.is_map() {
            let fields = node.fields("`bpm`", &[AUTO])?;
            let range = fields.required("auto")?;
            self.search = match range.list(|end| end.number_in(WIDEST_SEARCH))?[..] {
                [slowest, fastest] if slowest < fastest => [slowest, fastest],
                _ => return Err(range.error("`auto` takes the slowest and the fastest tempo, like [120, 180]")),
            };
            self.bpm = Some(120f64.clamp(self.search[0], self.search[1]));
            Leader::Auto
        } else if node.text()?.starts_with(char::is_alphabetic) {
            Leader::ALL[node.choice(&Leader::NAMES)?]
        } else {
            self.bpm = Some(node.number_in(BPM.min..=BPM.max)?);
            Leader::Manual
        });
        if self.leader.is_some_and(|leader| !leader.is_built()) { Err(node.error(Leader::NO_LINK)) } else { Ok(()) }
    }
}

impl Fade {
    pub const CUT: Self = Self { length: Span::NONE, melt: false };

    pub fn read(node: &Node) -> Result<Self> {
        if !node.is_map() {
            return Ok(Self { length: span(node, 0.0)?, melt: false });
        }
        let fields = node.fields("a fade", &FADE_KEYS)?;
        Ok(Self {
            length: span_among(node, &fields, 0.0)?,
            melt: fields.optional("melt", Node::switch)?.unwrap_or(false),
        })
    }
}

/// Reads a number of seconds, `{ seconds: S }` or `{ beats: B }`.
pub fn span(node: &Node, shortest: f64) -> Result<Span> {
    if node.is_map() {
        span_among(node, &node.fields(&format!("`{}`", node.key()), &[SECONDS, BEATS])?, shortest)
    } else {
        node.number_in(shortest..=LONGEST_SPAN).map(Span::Seconds)
    }
}

/// Reads `seconds` or `beats` from among the `fields` of `node`.
pub fn span_among(node: &Node, fields: &Fields, shortest: f64) -> Result<Span> {
    let length = |key| fields.optional(key, |node| node.number_in(shortest..=LONGEST_SPAN));
    match (length("seconds")?, length("beats")?) {
        (Some(seconds), None) => Ok(Span::Seconds(seconds)),
        (None, Some(beats)) => Ok(Span::Beats(beats)),
        _ => Err(node.error(format!("`{}` needs either `seconds` or `beats`", node.key()))),
    }
}
