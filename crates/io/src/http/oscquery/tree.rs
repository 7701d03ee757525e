//! Describes the show's addresses as a tree of OSCQuery nodes.

use std::sync::LazyLock;

use rosc::{OscColor, OscType};
use serde_json::{Value, json};

use afterimage_core::{
    command::{Arg, BEAT, Global, SCENES, SIGNALS, split_knob},
    engine::EngineView,
    param::{Param, ParamKind, Range},
};

// The bits of the `ACCESS` attribute.
pub const READ: u64 = 1;
const WRITE: u64 = 2;
/// Each unit in an effect's header for which OSCQuery has a standard name.
const UNITS: [(&str, &str); 6] = [
    ("seconds", "time.second"),
    ("degrees", "angle.degree"),
    ("dB", "gain.db"),
    ("bpm", "time.bpm"),
    ("pixels", "distance.pixel"),
    ("per second", "time.hz"),
];

static SIGNAL_PARAM: LazyLock<Param> =
    LazyLock::new(|| Param::new("", ParamKind::Number(Range::UNIT), 0.0).with_help("A signal."));
static BEAT_PARAM: LazyLock<Param> =
    LazyLock::new(|| Param::new("", ParamKind::Number(Range::linear(0.0, 1e9)), 0.0).with_help("The beats so far."));

/// An address that can be read or written, which OSC calls a method.
pub struct Method<'a> {
    address: &'a str,
    param: &'a Param,
    /// Set for a `/knob` address and for one component of a colour or a point, each of which is a plain number
    /// whatever the parameter's kind.
    range_override: Option<Range>,
    access: u64,
}

impl<'a> Method<'a> {
    /// `None` if the show has no such address.
    pub fn at(view: &'a EngineView, address: &'a str) -> Option<Self> {
        let (library, focus) = (&view.library, view.focused_scene());
        let (is_knob, plain) = split_knob(address);
        let is_signal = |name: &&str| library.signals(focus.setlist).any(|(known, ..)| known == *name);
        let signal = address.strip_prefix(SIGNALS).filter(is_signal).map(|_| &*SIGNAL_PARAM);
        if let Some(param) = signal.or((address == BEAT).then(|| &*BEAT_PARAM)) {
            return Some(Self { address, param, range_override: None, access: READ });
        }
        let target = library.target(focus, plain)?;
        let param = view.owner(target).param(target);
        let range_override = if is_knob { Some(Range::UNIT) } else { target.part.and_then(|part| param.range(part)) };
        let is_write_only = param.is_trigger() || matches!(target.global(), Some(Global::Learn | Global::Forget));
        let method = Self { address, param, range_override, access: if is_write_only { WRITE } else { READ | WRITE } };
        (!is_knob || matches!(param.kind, ParamKind::Number(_)) && !plain.starts_with(SCENES)).then_some(method)
    }

    fn kind(&self) -> ParamKind {
        self.range_override.map_or_else(|| self.param.kind.clone(), ParamKind::Number)
    }

    /// The set value, in the OSC types that `TYPE` declares. A trigger has `Nil`.
    pub fn value(&self, view: &EngineView) -> Vec<OscType> {
        let args = view.value(self.address).unwrap_or_default();
        let numbers: Vec<_> = args.iter().filter_map(Arg::number).collect();
        match (self.kind(), &args[..], &numbers[..]) {
            (ParamKind::Trigger { .. }, ..) => vec![OscType::Nil],
            (ParamKind::Switch, _, [on]) => vec![(*on != 0.0).into()],
            (ParamKind::Number(range), _, [number]) if range.whole => vec![(*number as i32).into()],
            (ParamKind::Menu { labels, .. }, _, [number]) => {
                vec![labels[self.param.menu_index(*number) as usize].as_str().into()]
            }
            (ParamKind::Color, _, &[red, green, blue, alpha]) => {
                let [red, green, blue, alpha] = [red, green, blue, alpha].map(|part| (part * 255.0).round() as u8);
                vec![OscColor { red, green, blue, alpha }.into()]
            }
            (_, [Arg::Text(text)], _) => vec![text.as_str().into()],
            // A custom list has no preset name.
            (ParamKind::Text | ParamKind::Palette(_), ..) => vec!["".into()],
            (ParamKind::Numbers { presets, .. }, ..) if !presets.names.is_empty() => vec!["".into()],
            _ => numbers.iter().map(|number| (*number as f32).into()).collect(),
        }
    }

    /// Writes the method's attributes into `node`.
    fn describe(&self, view: &EngineView, node: &mut Value) {
        let tag_and_value = |value: OscType| match value {
            // Going through text keeps 0.1_f32 from becoming 0.10000000149.
            OscType::Float(number) => ('f', json!(number.to_string().parse::<f64>().ok())),
            OscType::Int(number) => ('i', json!(number)),
            OscType::Bool(on) => ('T', json!(on)),
            OscType::String(text) => ('s', json!(text)),
            OscType::Color(OscColor { red, green, blue, alpha }) => {
                ('r', json!(format!("#{red:02X}{green:02X}{blue:02X}{alpha:02X}")))
            }
            _ => ('N', Value::Null),
        };
        let (tags, values): (String, Vec<_>) = self.value(view).into_iter().map(tag_and_value).unzip();
        node["TYPE"] = json!(tags);
        node["VALUE"] = json!(values);
        node["ACCESS"] = json!(self.access);
        node["DESCRIPTION"] = json!(self.param.help);
        let ranges = match self.kind() {
            ParamKind::Number(range) => vec![range],
            ParamKind::Point(ranges) => ranges.into(),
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
        if !self.param.unit.is_empty() && self.range_override.is_none() {
            let standard = UNITS.iter().find(|(unit, _)| *unit == self.param.unit);
            node["UNIT"] = json!([standard.map_or(&*self.param.unit, |(_, standard)| standard)]);
        }
    }
}

/// The node at `path` with its descendants, or `None` if no address lies there.
pub fn node(view: &EngineView, path: &str) -> Option<Value> {
    let (setlist, path) = (view.setlist(), path.trim_end_matches('/'));
    let current = || view.library.addresses(view.focused_scene()).map(|(address, _)| address);
    let signals = view.library.signals(view.current.setlist).map(|(name, ..)| format!("{SIGNALS}{name}"));
    let scenes = needs_every_scene(path).then(|| setlist.scene_addresses()).into_iter().flatten();
    let knobs = current().map(|address| format!("/knob{address}"));
    let all = current().cloned().chain(knobs).chain(signals).chain([BEAT.into()]).chain(scenes);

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

/// The paths for which a client must be sent `PATH_CHANGED`.
pub fn changed_paths(before: &EngineView, after: &EngineView) -> Vec<&'static str> {
    if !before.has_same_setlist(after) {
        return vec!["/"];
    }
    let changed = |path| match [before, after].map(|view| node(view, path).is_some()) {
        [false, false] => None,
        [true, true] => Some(path),
        // A node that has come or gone is a change of its parent.
        _ => Some("/"),
    };
    ["/fx", "/knob", "/mod"].into_iter().filter(|_| before.focus != after.focus).filter_map(changed).collect()
}

/// Whether the tree at `path` includes `/scenes`, whose values only a full snapshot has.
pub fn needs_every_scene(path: &str) -> bool {
    path.trim_matches('/').is_empty() || path.starts_with("/scenes")
}
