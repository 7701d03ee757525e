//! The addresses as OSCQuery describes them.

use std::sync::LazyLock;

use rosc::{OscColor, OscType};
use serde_json::{Value, json};

use afterimage_core::{
    command::{Arg, BEAT, Global, SIGNALS, split_knob},
    engine::View,
    param::{Kind, Param, Range},
};

const READ: u8 = 1;
const WRITE: u8 = 2;
const UNITS: [(&str, &str); 6] = [
    ("seconds", "time.second"),
    ("degrees", "angle.degree"),
    ("dB", "gain.db"),
    ("bpm", "time.bpm"),
    ("pixels", "distance.pixel"),
    ("per second", "time.hz"),
];

static SIGNAL: LazyLock<Param> =
    LazyLock::new(|| Param::new("", Kind::Number(Range::UNIT), 0.0).with_help("A signal."));
static BEATS: LazyLock<Param> =
    LazyLock::new(|| Param::new("", Kind::Number(Range::linear(0.0, 1e9)), 0.0).with_help("The beats so far."));

/// One address that takes or gives a value.
pub struct Method<'a> {
    address: &'a str,
    param: &'a Param,
    /// Of a knob, or of one part of a colour or a point, where the parameter's own kind does not apply.
    number: Option<Range>,
    access: u8,
}

impl<'a> Method<'a> {
    pub fn at(view: &'a View, address: &'a str) -> Option<Self> {
        let (setlist, (is_knob, plain)) = (view.setlist(), split_knob(address));
        let signal = address.strip_prefix(SIGNALS).and_then(|name| setlist.signal(name)).map(|_| &*SIGNAL);
        if let Some(param) = signal.or((address == BEAT).then(|| &*BEATS)) {
            return Some(Self { address, param, number: None, access: READ });
        }
        let target = setlist.target(view.focus, plain)?;
        let param = setlist.param(target);
        let number = if is_knob { Some(Range::UNIT) } else { target.part.and_then(|part| param.range(part)) };
        let is_blind = param.is_trigger() || matches!(target.global(), Some(Global::Learn | Global::Forget));
        let method = Self { address, param, number, access: if is_blind { WRITE } else { READ | WRITE } };
        (!is_knob || matches!(param.kind, Kind::Number(_)) && !plain.starts_with(afterimage_core::command::SCENES))
            .then_some(method)
    }

    fn kind(&self) -> Kind {
        self.number.map_or_else(|| self.param.kind.clone(), Kind::Number)
    }

    /// Its value, in the types that it declares.
    pub fn value(&self, view: &View) -> Vec<OscType> {
        let args = view.value(self.address).unwrap_or_default();
        let numbers: Vec<_> = args.iter().filter_map(Arg::number).collect();
        match (self.kind(), &args[..], &numbers[..]) {
            (Kind::Trigger { .. }, ..) => vec![OscType::Nil],
            (Kind::Switch, _, [on]) => vec![(*on != 0.0).into()],
            (Kind::Number(range), _, [number]) if range.whole => vec![(*number as i32).into()],
            (Kind::Menu { labels, .. }, _, [number]) => {
                vec![labels[self.param.number_for(*number) as usize].as_str().into()]
            }
            (Kind::Color, _, &[red, green, blue, alpha]) => {
                let [red, green, blue, alpha] = [red, green, blue, alpha].map(|part| (part * 255.0).round() as u8);
                vec![OscColor { red, green, blue, alpha }.into()]
            }
            (_, [Arg::Text(text)], _) => vec![text.as_str().into()],
            // A list of one's own has no name among the presets.
            (Kind::Text | Kind::Palette(_), ..) => vec!["".into()],
            (Kind::Numbers { presets, .. }, ..) if !presets.names.is_empty() => vec!["".into()],
            _ => numbers.iter().map(|number| (*number as f32).into()).collect(),
        }
    }

    fn describe(&self, view: &View, node: &mut Value) {
        let typed = |value: OscType| match value {
            OscType::Float(number) => ('f', json!(number.to_string().parse::<f64>().ok())),
            OscType::Int(number) => ('i', json!(number)),
            OscType::Bool(on) => ('T', json!(on)),
            OscType::String(text) => ('s', json!(text)),
            OscType::Color(OscColor { red, green, blue, alpha }) => {
                ('r', json!(format!("#{red:02X}{green:02X}{blue:02X}{alpha:02X}")))
            }
            _ => ('N', Value::Null),
        };
        let (tags, values): (String, Vec<_>) = self.value(view).into_iter().map(typed).unzip();
        (node["TYPE"], node["VALUE"]) = (json!(tags), json!(values));
        (node["ACCESS"], node["DESCRIPTION"]) = (json!(self.access), json!(self.param.help));
        let ranges = match self.kind() {
            Kind::Number(range) => vec![range],
            Kind::Point(ranges) => ranges.into(),
            _ => Vec::new(),
        };
        let setlists = || view.library.numbered.iter().flatten().map(|setlist| &view.library.setlists[*setlist].name);
        if !ranges.is_empty() {
            node["RANGE"] = ranges.iter().map(|range| json!({ "MIN": range.min, "MAX": range.max })).collect();
            node["CLIPMODE"] = ranges.iter().map(|_| "both").collect();
        } else if let Some(choices) = self.param.choices().filter(|choices| !choices.is_empty()) {
            node["RANGE"] = json!([{ "VALS": choices }]);
        } else if self.address == Global::GoToSetlist.address() {
            node["RANGE"] = json!([{ "VALS": setlists().collect::<Vec<_>>() }]);
        }
        if !self.param.unit.is_empty() && self.number.is_none() {
            node["UNIT"] = json!([UNITS
                .iter()
                .find(|(ours, _)| *ours == self.param.unit)
                .map_or(&*self.param.unit, |(_, known)| known)]);
        }
    }
}

/// The node at `path`, with all that is under it.
pub fn node(view: &View, path: &str) -> Option<Value> {
    let (setlist, path) = (view.setlist(), path.trim_end_matches('/'));
    let here = || setlist.addresses.keys().chain(setlist.scenes[view.focus].addresses.keys());
    let signals = setlist.signals.iter().map(|signal| format!("{SIGNALS}{}", signal.name));
    let scenes = needs_every_scene(path).then(|| setlist.scene_addresses()).into_iter().flatten();
    let all = here()
        .cloned()
        .chain(here().map(|address| format!("/knob{address}")))
        .chain(signals)
        .chain([BEAT.into()])
        .chain(scenes);

    let container = |path: &str| json!({ "FULL_PATH": if path.is_empty() { "/" } else { path }, "ACCESS": 0 });
    let mut root = None;
    for address in all {
        let Some(rest) = address.strip_prefix(path).filter(|rest| rest.is_empty() || rest.starts_with('/')) else {
            continue;
        };
        let Some(method) = Method::at(view, &address) else { continue };
        let (mut node, mut end) = (root.get_or_insert_with(|| container(path)), path.len());
        for name in rest.split('/').skip(1) {
            end += 1 + name.len();
            node = &mut node["CONTENTS"][name];
            if node.is_null() {
                *node = container(&address[..end]);
            }
        }
        method.describe(view, node);
    }
    root
}

pub fn needs_every_scene(path: &str) -> bool {
    path.trim_matches('/').is_empty() || path.starts_with("/scenes")
}
