//! A setlist's tempo, the timing of its scene changes, and reading spans of time.

use anyhow::Result;
use serde_json::Value as Json;

use crate::{
    command::Global,
    param::Range,
    time::TimeSpan,
    yaml::{
        Fields, Node,
        schema::{Key, any, key, map, names, number, pair, switch},
    },
};

/// The range of the tempo, in beats a minute.
pub const BPM: Range = Range::linear(20.0, 400.0);
/// What a change of scene may wait for.
pub const QUANTISE_NAMES: [&str; 3] = ["off", "beat", "bar"];
/// In seconds or in beats.
const MAX_SPAN: f64 = 1e6;
const DEFAULT_BPM_SEARCH: [f64; 2] = [65.0, 205.0];
const MAX_BPM_SEARCH: std::ops::RangeInclusive<f64> = 40.0..=300.0;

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
    any([number(), names(TempoSource::NAMES), map(&[AUTO])])
}

/// Where the tempo comes from. The discriminant is the value of `/tempo/follow`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TempoSource {
    /// A number, or taps.
    Manual,
    /// MIDI clock.
    Midi,
    /// The beat tracker.
    Auto,
    /// Ableton Link.
    Link,
}

impl TempoSource {
    /// In the order of their discriminants.
    pub(crate) const ALL: [Self; 4] = [Self::Manual, Self::Midi, Self::Auto, Self::Link];
    /// As a setlist writes them, in the same order.
    pub(crate) const NAMES: [&str; 4] = ["manual", "midi", "auto", "link"];
    /// The error for a source that is not available.
    pub(crate) const NO_LINK: &str = "this Afterimage was built without Ableton Link; build it with `--features link`";

    /// Whether this build supports it. Link needs the `link` feature.
    pub(crate) fn is_available(self) -> bool {
        self != Self::Link || cfg!(feature = "link")
    }
}

/// What a setlist says about the tempo and about scene changes.
pub struct Timing {
    /// The tempo to start with. `None` if the setlist gives neither a number nor a range.
    pub bpm: Option<f64>,
    /// `None` if the setlist has no `bpm`.
    pub tempo_source: Option<TempoSource>,
    /// The slowest and the fastest tempo that the beat tracker looks for, in beats a minute.
    pub bpm_search: [f64; 2],
    /// What a change of scene waits for: 0 nothing, 1 a beat, 2 a bar.
    pub quantise: usize,
    /// Whether scenes change by themselves. The default is whether any scene has a `hold`.
    pub autopilot: bool,
}

/// The transition into a scene.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fade {
    /// Zero for a cut.
    pub length: TimeSpan,
    /// Whether the new scene starts from the old scene's history.
    pub melt: bool,
}

impl Timing {
    /// The value that the setlist gives each of these globals, or `None` where it leaves one as it is.
    pub(crate) fn globals(&self) -> [(Global, Option<f64>); 4] {
        [
            (Global::Follow, self.tempo_source.map(|source| (source as u8).into())),
            (Global::Bpm, self.bpm),
            (Global::Quantise, Some(self.quantise as f64)),
            (Global::Autopilot, Some(self.autopilot.into())),
        ]
    }

    pub(super) fn read(top: &Fields, any_scene_holds: bool) -> Result<Self> {
        let mut timing = Self {
            bpm: None,
            tempo_source: None,
            bpm_search: DEFAULT_BPM_SEARCH,
            quantise: top.optional("quantise", |node| node.choice(&QUANTISE_NAMES))?.unwrap_or(0),
            autopilot: top.optional("autopilot", Node::switch)?.unwrap_or(any_scene_holds),
        };
        timing.tempo_source = top.optional("bpm", |node| timing.read_bpm(node))?;
        Ok(timing)
    }

    /// Sets `bpm` and `bpm_search` where `node` gives them, and returns the source that it names.
    fn read_bpm(&mut self, node: &Node) -> Result<TempoSource> {
        let source = if node.is_map() {
            let fields = node.fields("`bpm`", &[AUTO])?;
            let range = fields.required("auto")?;
            self.bpm_search = match range.list(|end| end.number_in(MAX_BPM_SEARCH))?[..] {
                [slowest, fastest] if slowest < fastest => [slowest, fastest],
                _ => return Err(range.error("`auto` takes the slowest and the fastest tempo, like [120, 180]")),
            };
            self.bpm = Some(120f64.clamp(self.bpm_search[0], self.bpm_search[1]));
            TempoSource::Auto
        } else if node.text()?.starts_with(char::is_alphabetic) {
            TempoSource::ALL[node.choice(&TempoSource::NAMES)?]
        } else {
            self.bpm = Some(node.number_in(BPM.min..=BPM.max)?);
            TempoSource::Manual
        };
        if source.is_available() { Ok(source) } else { Err(node.error(TempoSource::NO_LINK)) }
    }
}

impl Fade {
    /// No fade.
    pub const CUT: Self = Self { length: TimeSpan::NONE, melt: false };

    /// Reads a span, whose map form may also have `melt`.
    pub(super) fn read(node: &Node) -> Result<Self> {
        if !node.is_map() {
            return Ok(Self { length: read_span(node, 0.0)?, melt: false });
        }
        let fields = node.fields("a fade", &FADE_KEYS)?;
        let length = read_span_fields(node, &fields, 0.0)?;
        Ok(Self { length, melt: fields.optional("melt", Node::switch)?.unwrap_or(false) })
    }
}

/// Reads a number of seconds, `{ seconds: S }` or `{ beats: B }`, of at least `min`.
pub fn read_span(node: &Node, min: f64) -> Result<TimeSpan> {
    if node.is_map() {
        read_span_fields(node, &node.fields(&format!("`{}`", node.key()), &[SECONDS, BEATS])?, min)
    } else {
        node.number_in(min..=MAX_SPAN).map(TimeSpan::Seconds)
    }
}

/// Reads exactly one of `seconds` and `beats` from the `fields` of `node`.
pub fn read_span_fields(node: &Node, fields: &Fields, min: f64) -> Result<TimeSpan> {
    let length = |key| fields.optional(key, |node| node.number_in(min..=MAX_SPAN));
    match (length("seconds")?, length("beats")?) {
        (Some(seconds), None) => Ok(TimeSpan::Seconds(seconds)),
        (None, Some(beats)) => Ok(TimeSpan::Beats(beats)),
        _ => Err(node.error(format!("`{}` needs either `seconds` or `beats`", node.key()))),
    }
}
