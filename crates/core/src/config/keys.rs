//! The keys of config.yaml, and its JSON Schema.

use std::sync::Arc;

use serde_json::Value as Json;

use super::{CONTAINERS, output::FLIPS};
use crate::{
    effect::Effect,
    setlist::{Profile, embedded_names, mapping_definitions},
    yaml::schema::{
        Key, VERSION, any, defined, document, entries, exactly, key, list, map, names, names_of, needing, number,
        one_or_more, pair, switch, text, text_like,
    },
};

pub const TOP: [Key; 11] = [
    VERSION,
    key("output", "The canvas and its windows.", || map(&output())),
    key("osc", "OSC over UDP.", || map(&OSC)),
    key("audio", "The sound that the picture hears.", || map(&AUDIO)),
    key("midi", "Controllers.", || map(&MIDI)),
    key("http", "The control page and OSCQuery.", || map(&HTTP)),
    key("cameras", "Names for setlists to use.", || entries(any([text(), needing("device", map(&CAMERA))]))),
    key("record", "Recordings that are started over OSC or on the page.", || map(&record())),
    key("streams", "Where the picture is sent.", || one_or_more(any([text(), needing("to", map(&stream()))]))),
    key("shaders", "Folders of ISF and WGSL files.", || one_or_more(text())),
    key("setlists", "Files or embedded setlists, for /setlist/go.", || one_or_more(text_like(embedded_names()))),
];
pub const WINDOW: [Key; 6] = [
    key("monitor", "A number from `afterimage devices`, or part of a name.", text),
    key("fullscreen", "Whether the window fills its monitor.", switch),
    key("region", "The part of the canvas that it shows: left, top, width and height.", || exactly(4, number())),
    key("flip", "For a projector behind the screen or on a mirror.", || names_of(&FLIPS)),
    key("rotate", "0, 90, 180 or 270 degrees.", number),
    key("corners", "Where the picture's corners lie, clockwise from the top left.", || exactly(4, pair())),
];
const LISTEN: Key = key("listen", "An address and a port, or `off`.", text);
pub const OSC: [Key; 5] = [
    LISTEN,
    key("send", "Where changed values and signals are sent.", || one_or_more(text())),
    key("rate", "How many times a second they are sent.", number),
    key("senders", "Who may play, learn and save, beside this computer.", || one_or_more(text())),
    key("mappings", "Mappings for every setlist.", || list(defined("osc"))),
];
pub const HTTP: [Key; 1] = [LISTEN];
pub const AUDIO: [Key; 5] = [
    key("input", "Part of a name from `afterimage devices`, or a sound file.", || text_like(["default", "off"])),
    key("channels", "The channels to mix, from 1.", || one_or_more(number())),
    key("gain", "A trim, in decibels.", number),
    key("gate", "The decibels under which sound counts as silence.", number),
    key("latency", "The seconds by which `bpm: auto` brings the beat forward.", number),
];
pub const MIDI: [Key; 3] = [
    key("ports", "Parts of names from `afterimage devices`.", || one_or_more(text_like(["all", "off"]))),
    key("mappings", "Mappings for every setlist.", || list(defined("midi"))),
    key("profile", "Embedded profiles or files.", || {
        one_or_more(text_like(Profile::embedded_names().chain(["auto", "off"])))
    }),
];
const SIZE: Key = key("size", "Width and height in pixels.", || text_like(["1280x720", "1920x1080", "3840x2160"]));
const FPS: Key = key("fps", "Frames a second.", number);
const OPTIONS: Key = key("options", "Further options for FFmpeg.", || one_or_more(text()));
pub const CAMERA: [Key; 5] = [
    key("device", "Part of a name from `afterimage devices`, a path, or `screen`.", text),
    key("format", "FFmpeg's name for the kind of input.", text),
    SIZE,
    FPS,
    OPTIONS,
];
const ENCODING: [Key; 3] = [SIZE, FPS, OPTIONS];

pub fn output() -> Vec<Key> {
    let own = [
        SIZE,
        key("windows", "Further windows.", || list(map(&WINDOW))),
        key("flash_guard", "Calms flashing that can cause seizures.", switch),
        key("governor", "Lowers the canvas while the GPU cannot keep up.", switch),
    ];
    [&WINDOW[..], &own].concat()
}

pub fn record() -> Vec<Key> {
    let own = [
        key("folder", "Where recordings go.", text),
        key("format", "The kind of file.", || names(CONTAINERS)),
        key("sound", "Whether the sound goes with the picture.", switch),
    ];
    [&own[..], &ENCODING].concat()
}

pub fn stream() -> Vec<Key> {
    let own = [
        key("to", "A URL or a device.", text),
        key("format", "FFmpeg's name for the kind of output.", text),
        key("bitrate", "Kilobits a second.", number),
        key("sound", "`true` sends any input's sound, `false` none. Left out, only a named input's is sent.", switch),
    ];
    [&own[..], &ENCODING].concat()
}

/// `effects` are those whose addresses are offered to mappings.
pub fn schema(effects: &[Arc<Effect>]) -> Json {
    document("An Afterimage config", map(&TOP), mapping_definitions(effects))
}
