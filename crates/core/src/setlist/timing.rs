//! A setlist's tempo, the timing of its scene changes, and reading spans of time.

use anyhow::Result;
use serde_json::Value as Json;

use crate::{
    analysis::DEFAULT_BPM_SEARCH,
    command::Global,
    param::Range,
    time::TimeSpan,
    yaml::{
        Fields, Node,
        schema::{Key, any, defined, key, map, names, number, one_or_more, pair, switch, text, text_like},
    },
};

/// The range of the tempo, in beats a minute.
pub const BPM: Range = Range::linear(20.0, 400.0);
/// What a change of scene may wait for.
pub const QUANTISE_NAMES: [&str; 3] = ["off", "beat", "bar"];
/// How the autopilot may choose the next scene.
pub const ORDER_NAMES: [&str; 2] = ["in_order", "shuffle"];
/// What the autopilot may do in a breakdown, other than going to a tag.
pub const BREAKDOWN_NAMES: [&str; 2] = ["off", "hold"];
/// The beats of a phrase that the autopilot waits for.
pub const PHRASE: Range = Range::whole(0.0, 128.0);
/// In seconds or in beats.
pub const MAX_SPAN: f64 = 1e6;
const MAX_BPM_SEARCH: std::ops::RangeInclusive<f64> = 40.0..=300.0;

pub const FADE: Key = key("fade", "How long a scene takes to arrive, in seconds.", || any([number(), map(&FADE_KEYS)]));
pub const HOLD: Key = key("hold", "How long the autopilot stays, in seconds.", span_schema);
pub const SECONDS: Key = key("seconds", "The length in seconds.", number);
pub const BEATS: Key = key("beats", "The length in beats.", number);
const FADE_KEYS: [Key; 4] = [
    SECONDS,
    BEATS,
    key("melt", "Whether it starts from the trails of the scene before.", switch),
    key("transition", "How it takes the place of the scene before.", || defined("transition")),
];
pub const AUTOPILOT: Key = key("autopilot", "Whether scenes change by themselves after their `hold`.", || {
    any([switch(), map(&AUTOPILOT_KEYS)])
});
const AUTOPILOT_KEYS: [Key; 6] = [
    key("enabled", "Whether it starts switched on.", switch),
    key("order", "How it chooses the next scene.", || names(ORDER_NAMES)),
    key("tags", "It plays only the scenes with one of these tags.", || one_or_more(text())),
    key("phrase", "A change waits for a multiple of this many beats.", number),
    key("breakdown", "The tag of the scenes for breakdowns, or `hold` to stay on the scene.", || {
        text_like(BREAKDOWN_NAMES)
    }),
    key("drop", "Whether it cuts to its next scene on a drop.", switch),
];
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
    /// The autopilot's order, as an index into `ORDER_NAMES`. `None` here and in `phrase` if the setlist gives none.
    pub order: Option<usize>,
    /// The beats of the phrases on which the autopilot changes.
    pub phrase: Option<u32>,
    /// The tags among which the autopilot chooses. Empty for all scenes.
    pub tags: Vec<String>,
    /// What the autopilot does in a breakdown, as an index into `BREAKDOWN_NAMES` followed by the scenes' tags.
    pub breakdown: usize,
    /// Whether the autopilot cuts to its next scene on a drop.
    pub cuts_on_drop: bool,
}

impl Default for Timing {
    fn default() -> Self {
        Self {
            bpm: None,
            tempo_source: None,
            bpm_search: DEFAULT_BPM_SEARCH,
            quantise: 0,
            autopilot: false,
            order: None,
            phrase: None,
            tags: Vec::new(),
            breakdown: 0,
            cuts_on_drop: false,
        }
    }
}

/// The transition into a scene.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Fade {
    /// Zero for a cut.
    pub length: TimeSpan,
    /// Whether the new scene starts from the old scene's history.
    pub melt: bool,
}

impl Timing {
    /// The value that the setlist gives each of these globals, or `None` where it leaves one as it is.
    pub(crate) fn globals(&self) -> [(Global, Option<f64>); 6] {
        [
            (Global::Follow, self.tempo_source.map(|source| (source as u8).into())),
            (Global::Bpm, self.bpm),
            (Global::Quantise, Some(self.quantise as f64)),
            (Global::Autopilot, Some(self.autopilot.into())),
            (Global::Order, self.order.map(|order| order as f64)),
            (Global::Phrase, self.phrase.map(f64::from)),
        ]
    }

    /// `tags` are all those that the scenes have.
    pub(super) fn read(top: &Fields, any_scene_holds: bool, tags: &[&str]) -> Result<Self> {
        let quantise = top.optional("quantise", |node| node.choice(&QUANTISE_NAMES))?.unwrap_or(0);
        let mut timing = Self { quantise, autopilot: any_scene_holds, ..Self::default() };
        timing.tempo_source = top.optional("bpm", |node| timing.read_bpm(node))?;
        match top.get("autopilot") {
            Some(node) if node.is_map() => {
                let fields = node.fields("`autopilot`", &AUTOPILOT_KEYS)?;
                timing.autopilot = fields.optional("enabled", Node::switch)?.unwrap_or(true);
                timing.order = fields.optional("order", |node| node.choice(&ORDER_NAMES))?;
                timing.phrase = fields.optional("phrase", |node| node.integer_in(0..=PHRASE.max as u32))?;
                timing.tags = fields.each("tags", |node| Ok(tags[node.choice(tags)?].into()))?;
                let choices = [&BREAKDOWN_NAMES, tags].concat();
                timing.breakdown = fields.optional("breakdown", |node| node.choice(&choices))?.unwrap_or(0);
                timing.cuts_on_drop = fields.optional("drop", Node::switch)?.unwrap_or(false);
            }
            Some(node) => timing.autopilot = node.switch()?,
            None => {}
        }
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
    /// Reads a span, whose map form may also have `melt`, and a `transition` that this leaves unread.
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
