//! The JSON messages between the page and the server. A test here generates web/messages.d.ts from these types.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};
use serde_json::Value;
#[cfg(test)]
use ts_rs::TS;

use super::rig_messages::{AlignmentInfo, ConnectionInfo};
use afterimage_core::{
    effect::StageEditor,
    engine::BarSource,
    param::Color,
    setlist::{Edit, SetlistId},
    size::Size,
};

/// What the page sends on its socket.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(test, derive(TS))]
pub enum PageMessage {
    /// Sets each address to its arguments, all in one tick.
    Set(#[cfg_attr(test, ts(type = "Array<[string, Arg | Array<Arg>]>"))] Vec<(String, Value)>),
    /// Returns an address to the value in the setlist.
    Reset(String),
    /// Makes an undo step of the values that the next messages to these addresses change.
    Remember(Vec<String>),
    /// While true and a scene is cued, this page's layout and values are those of the cued scene.
    Prepare(bool),
    /// Selects the audio input: `off`, `default`, or an input's id.
    Listen(String),
}

/// The body of a request to `/api/edit`.
#[derive(Deserialize)]
#[cfg_attr(test, derive(TS))]
pub struct EditRequest {
    #[cfg_attr(test, ts(type = "number"))]
    pub setlist: SetlistId,
    /// All of them are made, or none.
    #[cfg_attr(test, ts(type = "Array<{ scene: string, do: string } & Record<string, unknown>>"))]
    pub edits: Vec<Edit>,
}

/// The body of a request to `/api/setlists`. A setlist is named by its id.
#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "lowercase")]
#[cfg_attr(test, derive(TS))]
pub enum SetlistChange {
    /// Makes a setlist of one scene, in a new file.
    New {
        /// What the page calls it.
        name: String,
    },
    /// Copies a setlist, with its unsaved work, to a new file.
    Duplicate {
        /// The original.
        setlist: usize,
        /// What the page calls the copy.
        name: String,
    },
    /// Gives a setlist another place in the list.
    Move {
        /// The one that moves.
        setlist: usize,
        /// The one that it goes in front of. Without one, it goes to the end.
        before: Option<usize>,
    },
    /// Takes a setlist off the list. Its file stays.
    Remove {
        /// The one that goes.
        setlist: usize,
    },
}

/// The reply to a change that has been made.
#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct EditReply {
    /// The first version that has the change.
    pub version: u64,
    /// A new stage's address, a new scene's or layer's name, or a new setlist's file.
    pub added: Option<String>,
}

/// What the server sends on the page's socket. The first message has every key, and each later one has only the keys
/// that changed. A key that has gone is sent as `null`.
#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct PageState<'a> {
    /// Each set value under its address, and each modulated value under `~` and its address.
    #[cfg_attr(test, ts(skip))]
    #[serde(flatten)]
    pub values: HashMap<String, Vec<Arg<'a>>>,
    /// Sent at first, and whenever a setlist or the scene in focus changes.
    #[cfg_attr(test, ts(type = "Layout"))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layout: Option<Layout<'a>>,
    /// Sent at first, and whenever it changes.
    #[cfg_attr(test, ts(type = "AlignmentInfo"))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alignment: Option<AlignmentInfo>,
    /// The links to the rig, by kind and name.
    pub connections: Vec<ConnectionInfo<'a>>,
    /// The index of each active scene, and its share of the picture from 0 to 1.
    pub shares: Vec<(usize, f64)>,
    /// The index of the scene that the audience mostly sees, unless that is in another setlist.
    pub showing: Option<usize>,
    /// Whether the scene in focus is the cued one, because the page has asked to prepare that.
    pub is_preparing: bool,
    /// The index of the scene that will start on a coming beat.
    pub waiting: Option<usize>,
    /// The id of the setlist that will start on a coming beat.
    pub waiting_setlist: Option<usize>,
    /// The index of the scene that the autopilot plays next.
    pub upcoming: Option<usize>,
    /// The numbers of the snapshots that the scene in focus has.
    pub snapshots: &'a [u8],
    /// The snapshot that will be recalled on a coming beat.
    pub waiting_snapshot: Option<u8>,
    /// The addresses that gestures are moving.
    pub gestures: &'a [String],
    /// Whether a gesture's recording has begun.
    pub is_recording_gesture: bool,
    /// The version of each scene's thumbnail, if it has one.
    pub thumbnails: Vec<Option<u64>>,
    /// The address that MIDI learn will map to the next control that moves.
    pub learning: Option<&'a str>,
    pub mapped: Vec<MappingInfo<'a>>,
    /// The height of each bar of the audio spectrum, from 0 to 100.
    pub spectrum: Vec<u8>,
    /// How often each pulse among the signals has fired, so that the page misses none between two messages.
    pub hits: &'a BTreeMap<String, u32>,
    /// What has placed the first beat of the bar.
    #[cfg_attr(test, ts(type = r#""counted" | "heard" | "marked""#))]
    pub bar_source: BarSource,
    pub health: Health,
    /// What is wrong now.
    pub errors: Vec<&'a str>,
    /// One-off events, which stay until they are dismissed.
    pub notices: &'a [String],
    /// The last input of audio, MIDI and OSC, in that order.
    pub heard: [Option<InputActivity<'a>>; 3],
    /// The newest lines of the log, oldest first, each for a few seconds.
    pub log: Vec<LogLine<'a>>,
    /// Differs in each run of the program.
    pub run: &'a str,
    /// Rises with each edit, reload and save.
    pub version: u64,
    /// The step that `/edit/undo` would take back.
    pub undo: Option<&'a str>,
    /// The step that `/edit/redo` would make again.
    pub redo: Option<&'a str>,
    pub unsaved: UnsavedInfo<'a>,
}

/// What a save would change.
#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct UnsavedInfo<'a> {
    /// The ids of the setlists that have anything to save.
    pub setlists: Vec<usize>,
    /// The indices of such scenes in the current setlist.
    pub scenes: Vec<usize>,
    /// The addresses of such values in the scene in focus, the master chain and the master bus.
    pub addresses: &'a [String],
    /// Whether the master bus has any.
    pub bus: bool,
}

/// Frame timing and other measures of a running show. The field names are keys of `/api/status`.
#[derive(Clone, Copy, Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct Health {
    /// The canvas's size in pixels, from which the page takes its aspect ratio.
    #[serde(skip)]
    pub canvas: Size,
    /// Frames per second over the last half second.
    pub fps: f64,
    /// The mean time of a frame over the last half second, including waits for the GPU.
    pub frame_ms: f64,
    /// The longest such time in the last half second.
    pub worst_ms: f64,
    /// Ticks dropped since the start.
    pub dropped: u64,
    /// The ticks that passed for each one that ran, over the last half second. It is 1 while the GPU keeps up.
    pub step: f64,
    /// Video frames that a decoder or an encoder was too late for, since the start.
    pub late_frames: u64,
    /// Whether the audio input is delivering samples.
    pub hears_sound: bool,
    /// Whether the flash guard has changed the picture in the last half second.
    pub guard_acts: bool,
    /// The factor, up to 1, by which the governor has scaled the canvas's width and height.
    pub scale: f64,
}

/// One argument of an address's value.
#[derive(Serialize)]
#[serde(untagged)]
#[cfg_attr(test, derive(TS))]
pub enum Arg<'a> {
    Number(f64),
    Text(&'a str),
    /// The engine reports a colour as four numbers, so the page never gets this.
    #[cfg_attr(test, ts(skip))]
    Color(Color),
}

/// A MIDI mapping.
#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct MappingInfo<'a> {
    /// The address that it sets.
    pub to: &'a str,
    /// The MIDI control as a setlist spells it, such as `cc: 20`.
    pub control: String,
    pub is_learned: bool,
    /// The value at the knob's position, while the knob waits for soft takeover.
    pub waits_at: Option<f64>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct InputActivity<'a> {
    /// The audio input's name, or the last MIDI or OSC message.
    pub text: &'a str,
    /// Whether it arrived just now.
    pub is_fresh: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct LogLine<'a> {
    pub id: u64,
    pub text: &'a str,
    /// Whether it is a warning or an error.
    pub is_bad: bool,
}

/// What the page builds its controls from: the structure of the current setlist and of its scene in focus.
#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct Layout<'a> {
    /// The current setlist's index, as in a thumbnail's URL.
    pub setlist: usize,
    pub setlists: Vec<SetlistInfo<'a>>,
    /// The setlist's top level as its text has it, without `scenes`.
    #[cfg_attr(test, ts(type = "Record<string, any>"))]
    pub written: Value,
    /// The scene as the text has it or, for an included scene, its `include` item.
    #[cfg_attr(test, ts(type = "Record<string, any>"))]
    pub scene_written: Value,
    /// The names of the scene's layers, bottom first. Empty if it has no `layers`.
    pub layers: Vec<&'a str>,
    /// The names that the config gives to cameras.
    pub cameras: Vec<&'a str>,
    /// The canvas's width over its height.
    pub aspect: f64,
    pub scenes: Vec<&'a str>,
    /// The scene in focus, which the chains, stages and modulations belong to.
    pub scene: &'a str,
    /// The file that the scene is included from. Its own stages and modulations cannot then be edited.
    pub included_from: Option<&'a str>,
    pub chains: Vec<String>,
    /// The setlist's, and then the master bus's.
    pub signals: Vec<&'a str>,
    /// Those of the `signals` that are built in, and that no file has replaced.
    pub built_in: Vec<&'a str>,
    /// What a scene's modulation can come from: the setlist's signals, and the macros' addresses.
    pub attachable: Vec<&'a str>,
    /// The names of the master bus's envelopes.
    pub bus_envelopes: Vec<&'a str>,
    /// The parameters outside stages, such as `/master/trails` and the macros.
    pub globals: Vec<ParamInfo>,
    /// The scene's, and then the master bus's.
    pub stages: Vec<StageInfo<'a>>,
    pub modulations: Vec<ModulationInfo<'a>>,
    /// The path and the parameters of each shader file that a fade of the setlist uses as its transition.
    pub transition_files: Vec<(&'a str, Vec<ParamInfo>)>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct SetlistInfo<'a> {
    /// Stays the same for as long as the program runs.
    pub id: usize,
    /// For `/setlist/go`, which might take another setlist's name for its number.
    pub file: &'a str,
    pub name: &'a str,
    /// False for the setlist that plays, and for the one that the show started with.
    pub is_removable: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct StageInfo<'a> {
    pub id: &'a str,
    pub effect: &'a str,
    pub description: &'a str,
    pub address: String,
    /// Whether a chain lists it, so that it can be moved or removed. False for `inject`, a layer and the master bus.
    pub is_listed: bool,
    pub is_in_bus: bool,
    /// Whether it draws over the picture, rather than changing it.
    pub draws: bool,
    /// One of the layout's `chains`.
    pub chain: Option<String>,
    /// The addresses that follow the pointer: x, y and the button.
    pub pointer: Option<[String; 3]>,
    /// The addresses of the x and y that can be dragged on the preview.
    pub handle: Option<[String; 2]>,
    /// The special editor that the effect's header asks for.
    #[cfg_attr(test, ts(optional, type = "\"fir\""))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub editor: Option<StageEditor>,
    pub params: Vec<ParamInfo>,
    /// The parameters that name an image, a clip, a font, a LUT, a camera or a layer. Only an edit changes them.
    pub files: Vec<ParamInfo>,
    /// Its settings as the text has them.
    #[cfg_attr(test, ts(type = "Record<string, any>"))]
    pub written: Value,
    /// The user's file that holds its effect, as the setlist would spell it.
    pub shader: Option<String>,
    /// The name of the layer that it is, or is in.
    pub layer: Option<&'a str>,
}

/// A parameter's address, with the description that `afterimage effects --json` prints for it.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(test, derive(TS), ts(optional_fields))]
pub struct ParamInfo {
    pub address: String,
    pub name: String,
    pub r#type: String,
    pub help: String,
    #[cfg_attr(test, ts(optional, type = "unknown"))]
    pub default: Value,
    /// The lowest value of a number, or of each axis of a point.
    #[cfg_attr(test, ts(optional, type = "number | [number, number]"))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min: Option<Value>,
    #[cfg_attr(test, ts(optional, type = "number | [number, number]"))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max: Option<Value>,
    /// `linear` or `log`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub curve: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub choices: Option<Vec<String>>,
    /// The number that each of a menu's `choices` stands for.
    #[cfg_attr(test, ts(optional, type = "Array<number>"))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub values: Option<Value>,
    /// The numbers of each preset among the `choices`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lists: Option<Vec<Vec<f64>>>,
    /// For a stage's parameter, whether the setlist gives it a value other than its default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub is_written: Option<bool>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct ModulationInfo<'a> {
    /// The signal's name.
    pub from: &'a str,
    /// The modulated address.
    pub to: String,
    pub depth: f64,
    /// The address of the depth, if the modulation has an `id`.
    pub knob: Option<&'a str>,
    /// Whether it belongs to the scene rather than to the whole setlist or the master bus.
    pub is_own: bool,
}

/// The reply to `/api/status`, which docs/page.md documents.
#[derive(Serialize)]
pub struct StatusReply<'a> {
    pub tick: u64,
    pub setlist: &'a str,
    pub scene: &'a str,
    #[serde(flatten)]
    pub health: Health,
    /// The current faults, then the notices.
    pub errors: Vec<String>,
    pub connections: Vec<afterimage_core::connection::ConnectionReport>,
}

/// The reply to `/api/inputs`: each audio input's description and id.
#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct AudioInputs(pub Vec<[String; 2]>);

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        http::{leds, media, rig_messages, shipped},
        shader_trial::{Mistake, Verdict},
    };

    fn declaration<T: TS>() -> String {
        let config = ts_rs::Config::new().with_large_int("number");
        let text = format!("\n{}export {}", T::docs().unwrap_or_default(), T::decl(&config));
        text.lines().flat_map(|line| [line.trim_end(), "\n"]).collect()
    }

    #[test]
    fn the_pages_type_declarations_are_current() {
        const REFRESH: &str = "UPDATE_PAGE_TYPES=1 cargo test -p afterimage-io type_declarations";
        let header = format!("// Generated from crates/io/src/http/messages.rs. To refresh, run:\n// {REFRESH}\n");
        let generated = [
            header,
            declaration::<PageMessage>(),
            declaration::<EditRequest>(),
            declaration::<SetlistChange>(),
            declaration::<EditReply>(),
            declaration::<PageState>(),
            declaration::<UnsavedInfo>(),
            declaration::<Arg>(),
            declaration::<MappingInfo>(),
            declaration::<Health>(),
            declaration::<InputActivity>(),
            declaration::<LogLine>(),
            declaration::<Layout>(),
            declaration::<SetlistInfo>(),
            declaration::<StageInfo>(),
            declaration::<ParamInfo>(),
            declaration::<ModulationInfo>(),
            declaration::<shipped::ShippedScene>(),
            declaration::<media::ShaderList>(),
            declaration::<media::EffectInfo>(),
            declaration::<media::ShaderFolder>(),
            declaration::<media::MediaListing>(),
            declaration::<media::MediaItem>(),
            declaration::<media::MediaKind>(),
            declaration::<media::Uploaded>(),
            declaration::<media::ShaderText>(),
            declaration::<media::ShaderOutcome>(),
            declaration::<Verdict>(),
            declaration::<Mistake>(),
            declaration::<crate::http::dmx::DmxChannelInfo>(),
            declaration::<AudioInputs>(),
            declaration::<leds::LedsReply>(),
            declaration::<leds::FixtureInfo>(),
            declaration::<ConnectionInfo>(),
            declaration::<rig_messages::AlignRequest>(),
            declaration::<AlignmentInfo>(),
            declaration::<rig_messages::WindowInfo>(),
            declaration::<rig_messages::Shape>(),
        ]
        .concat();
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../web/messages.d.ts");
        if std::env::var_os("UPDATE_PAGE_TYPES").is_some() {
            std::fs::write(path, &generated).unwrap();
        }
        let committed = std::fs::read_to_string(path).unwrap_or_default();
        assert!(committed == generated, "web/messages.d.ts is stale; refresh it with `{REFRESH}`");
    }
}
