// Generated from crates/io/src/http/messages.rs. To refresh, run:
// UPDATE_PAGE_TYPES=1 cargo test -p afterimage-io type_declarations

/**
 * What the page sends on its socket.
 */
export type PageMessage = { "set": Array<[string, Arg | Array<Arg>]> } | { "reset": string } | { "remember": Array<string> } | { "prepare": boolean } | { "listen": string };

/**
 * The body of a request to `/api/edit`.
 */
export type EditRequest = { setlist: number,
/**
 * All of them are made, or none.
 */
edits: Array<{ scene: string, do: string } & Record<string, unknown>>, };

/**
 * The body of a request to `/api/setlists`. A setlist is named by its id.
 */
export type SetlistChange = { "do": "new",
/**
 * What the page calls it.
 */
name: string, } | { "do": "duplicate",
/**
 * The original.
 */
setlist: number,
/**
 * What the page calls the copy.
 */
name: string, } | { "do": "move",
/**
 * The one that moves.
 */
setlist: number,
/**
 * The one that it goes in front of. Without one, it goes to the end.
 */
before: number | null, } | { "do": "remove",
/**
 * The one that goes.
 */
setlist: number, };

/**
 * The reply to a change that has been made.
 */
export type EditReply = {
/**
 * The first version that has the change.
 */
version: number,
/**
 * A new stage's address, a new scene's or layer's name, or a new setlist's file.
 */
added: string | null, };

/**
 * What the server sends on the page's socket. The first message has every key, and each later one has only the keys
 * that changed. A key that has gone is sent as `null`.
 */
export type PageState = {
/**
 * Sent at first, and whenever a setlist or the scene in focus changes.
 */
layout: Layout,
/**
 * Sent at first, and whenever it changes.
 */
alignment: AlignmentInfo,
/**
 * The links to the rig, by kind and name.
 */
connections: Array<ConnectionInfo>,
/**
 * The index of each active scene, and its share of the picture from 0 to 1.
 */
shares: Array<[number, number]>,
/**
 * The index of the scene that the audience mostly sees, unless that is in another setlist.
 */
showing: number | null,
/**
 * Whether the scene in focus is the cued one, because the page has asked to prepare that.
 */
is_preparing: boolean,
/**
 * The index of the scene that will start on a coming beat.
 */
waiting: number | null,
/**
 * The id of the setlist that will start on a coming beat.
 */
waiting_setlist: number | null,
/**
 * The index of the scene that the autopilot plays next.
 */
upcoming: number | null,
/**
 * The numbers of the snapshots that the scene in focus has.
 */
snapshots: Array<number>,
/**
 * The snapshot that will be recalled on a coming beat.
 */
waiting_snapshot: number | null,
/**
 * The addresses that gestures are moving.
 */
gestures: Array<string>,
/**
 * Whether a gesture's recording has begun.
 */
is_recording_gesture: boolean,
/**
 * The version of each scene's thumbnail, if it has one.
 */
thumbnails: Array<number | null>,
/**
 * The address that MIDI learn will map to the next control that moves.
 */
learning: string | null, mapped: Array<MappingInfo>,
/**
 * The height of each bar of the audio spectrum, from 0 to 100.
 */
spectrum: Array<number>,
/**
 * How often each pulse among the signals has fired, so that the page misses none between two messages.
 */
hits: { [key in string]: number },
/**
 * What has placed the first beat of the bar.
 */
bar_source: "counted" | "heard" | "marked", health: Health,
/**
 * What is wrong now.
 */
errors: Array<string>,
/**
 * One-off events, which stay until they are dismissed.
 */
notices: Array<string>,
/**
 * The last input of audio, MIDI and OSC, in that order.
 */
heard: [InputActivity | null, InputActivity | null, InputActivity | null],
/**
 * The newest lines of the log, oldest first, each for a few seconds.
 */
log: Array<LogLine>,
/**
 * Differs in each run of the program.
 */
run: string,
/**
 * Rises with each edit, reload and save.
 */
version: number,
/**
 * The step that `/edit/undo` would take back.
 */
undo: string | null,
/**
 * The step that `/edit/redo` would make again.
 */
redo: string | null, unsaved: UnsavedInfo, };

/**
 * What a save would change.
 */
export type UnsavedInfo = {
/**
 * The ids of the setlists that have anything to save.
 */
setlists: Array<number>,
/**
 * The indices of such scenes in the current setlist.
 */
scenes: Array<number>,
/**
 * The addresses of such values in the scene in focus, the master chain and the master bus.
 */
addresses: Array<string>,
/**
 * Whether the master bus has any.
 */
bus: boolean, };

/**
 * One argument of an address's value.
 */
export type Arg = number | string;

/**
 * A MIDI mapping.
 */
export type MappingInfo = {
/**
 * The address that it sets.
 */
to: string,
/**
 * The MIDI control as a setlist spells it, such as `cc: 20`.
 */
control: string, is_learned: boolean,
/**
 * The value at the knob's position, while the knob waits for soft takeover.
 */
waits_at: number | null, };

/**
 * Frame timing and other measures of a running show. The field names are keys of `/api/status`.
 */
export type Health = {
/**
 * Frames per second over the last half second.
 */
fps: number,
/**
 * The mean time of a frame over the last half second, including waits for the GPU.
 */
frame_ms: number,
/**
 * The longest such time in the last half second.
 */
worst_ms: number,
/**
 * Ticks dropped since the start.
 */
dropped: number,
/**
 * The ticks that passed for each one that ran, over the last half second. It is 1 while the GPU keeps up.
 */
step: number,
/**
 * Video frames that a decoder or an encoder was too late for, since the start.
 */
late_frames: number,
/**
 * Whether the audio input is delivering samples.
 */
hears_sound: boolean,
/**
 * Whether the flash guard has changed the picture in the last half second.
 */
guard_acts: boolean,
/**
 * The factor, up to 1, by which the governor has scaled the canvas's width and height.
 */
scale: number, };

export type InputActivity = {
/**
 * The audio input's name, or the last MIDI or OSC message.
 */
text: string,
/**
 * Whether it arrived just now.
 */
is_fresh: boolean, };

export type LogLine = { id: number, text: string,
/**
 * Whether it is a warning or an error.
 */
is_bad: boolean, };

/**
 * What the page builds its controls from: the structure of the current setlist and of its scene in focus.
 */
export type Layout = {
/**
 * The current setlist's index, as in a thumbnail's URL.
 */
setlist: number, setlists: Array<SetlistInfo>,
/**
 * The setlist's top level as its text has it, without `scenes`.
 */
written: Record<string, any>,
/**
 * The scene as the text has it or, for an included scene, its `include` item.
 */
scene_written: Record<string, any>,
/**
 * The names of the scene's layers, bottom first. Empty if it has no `layers`.
 */
layers: Array<string>,
/**
 * The names that the config gives to cameras.
 */
cameras: Array<string>,
/**
 * The canvas's width over its height.
 */
aspect: number, scenes: Array<string>,
/**
 * The scene in focus, which the chains, stages and modulations belong to.
 */
scene: string,
/**
 * The file that the scene is included from. Its own stages and modulations cannot then be edited.
 */
included_from: string | null, chains: Array<string>,
/**
 * The setlist's, and then the master bus's.
 */
signals: Array<string>,
/**
 * Those of the `signals` that are built in, and that no file has replaced.
 */
built_in: Array<string>,
/**
 * What a scene's modulation can come from: the setlist's signals, and the macros' addresses.
 */
attachable: Array<string>,
/**
 * The names of the master bus's envelopes.
 */
bus_envelopes: Array<string>,
/**
 * The parameters outside stages, such as `/master/trails` and the macros.
 */
globals: Array<ParamInfo>,
/**
 * The scene's, and then the master bus's.
 */
stages: Array<StageInfo>, modulations: Array<ModulationInfo>,
/**
 * The path and the parameters of each shader file that a fade of the setlist uses as its transition.
 */
transition_files: Array<[string, Array<ParamInfo>]>, };

export type SetlistInfo = {
/**
 * Stays the same for as long as the program runs.
 */
id: number,
/**
 * For `/setlist/go`, which might take another setlist's name for its number.
 */
file: string, name: string,
/**
 * False for the setlist that plays, and for the one that the show started with.
 */
is_removable: boolean, };

export type StageInfo = { id: string, effect: string, description: string, address: string,
/**
 * Whether a chain lists it, so that it can be moved or removed. False for `inject`, a layer and the master bus.
 */
is_listed: boolean, is_in_bus: boolean,
/**
 * Whether it draws over the picture, rather than changing it.
 */
draws: boolean,
/**
 * One of the layout's `chains`.
 */
chain: string | null,
/**
 * The addresses that follow the pointer: x, y and the button.
 */
pointer: [string, string, string] | null,
/**
 * The addresses of the x and y that can be dragged on the preview.
 */
handle: [string, string] | null,
/**
 * The special editor that the effect's header asks for.
 */
editor?: "fir", params: Array<ParamInfo>,
/**
 * The parameters that name an image, a clip, a font, a LUT, a camera or a layer. Only an edit changes them.
 */
files: Array<ParamInfo>,
/**
 * Its settings as the text has them.
 */
written: Record<string, any>,
/**
 * The user's file that holds its effect, as the setlist would spell it.
 */
shader: string | null,
/**
 * The name of the layer that it is, or is in.
 */
layer: string | null, };

/**
 * A parameter's address, with the description that `afterimage effects --json` prints for it.
 */
export type ParamInfo = { address: string, name: string, type: string, help: string, default?: unknown,
/**
 * The lowest value of a number, or of each axis of a point.
 */
min?: number | [number, number], max?: number | [number, number],
/**
 * `linear` or `log`.
 */
curve?: string, unit?: string, choices?: Array<string>,
/**
 * The number that each of a menu's `choices` stands for.
 */
values?: Array<number>,
/**
 * The numbers of each preset among the `choices`.
 */
lists?: Array<Array<number>>,
/**
 * For a stage's parameter, whether the setlist gives it a value other than its default.
 */
is_written?: boolean, };

export type ModulationInfo = {
/**
 * The signal's name.
 */
from: string,
/**
 * The modulated address.
 */
to: string, depth: number,
/**
 * The address of the depth, if the modulation has an `id`.
 */
knob: string | null,
/**
 * Whether it belongs to the scene rather than to the whole setlist or the master bus.
 */
is_own: boolean, };

/**
 * One item in the reply to `/api/scenes`.
 */
export type ShippedScene = {
/**
 * The name of its embedded setlist.
 */
setlist: string, name: string, description: string,
/**
 * A URL.
 */
picture: string | null, };

/**
 * The reply to `/api/shaders`: the WGSL and ISF files in the show's folders. They are not read, since there may be
 * thousands.
 */
export type ShaderList = { folders: Array<ShaderFolder>,
/**
 * Whether a limit has left some out.
 */
is_cut: boolean, };

/**
 * An embedded effect.
 */
export type EffectInfo = { name: string,
/**
 * The heading to list it under.
 */
group: string, description: string,
/**
 * The chain that it is meant for: `source`, `loop` or `post`.
 */
chain: string,
/**
 * A URL.
 */
picture: string | null,
/**
 * The parameter without which it does nothing, and what that names: `image`, `video`, `lut` or `layer`.
 */
needs: [string, "image" | "video" | "lut" | "layer"] | null, };

/**
 * A folder that holds shaders.
 */
export type ShaderFolder = { name: string,
/**
 * As the setlist should write them.
 */
files: Array<string>, };

/**
 * The reply to `/api/media`.
 */
export type MediaListing = { folders: Array<MediaItem>, files: Array<MediaItem>,
/**
 * Whether a limit has left some out.
 */
is_cut: boolean, };

/**
 * A file or a folder.
 */
export type MediaItem = {
/**
 * As the setlist should write it.
 */
path: string, name: string,
/**
 * The name of the folder that it is in.
 */
folder: string,
/**
 * `null` for a folder.
 */
kind: MediaKind | null, };

/**
 * What a file is for.
 */
export type MediaKind = "image" | "video" | "font" | "lut" | "shader" | "vertex" | "preset" | "setlist";

/**
 * The reply to an upload.
 */
export type Uploaded = {
/**
 * As the setlist should write it.
 */
path: string, kind: MediaKind,
/**
 * For a shader. One with a mistake is stored all the same, to be mended in the editor.
 */
verdict: Verdict | null, };

/**
 * The reply to `GET /api/shader`.
 */
export type ShaderText = {
/**
 * Its absolute path, which means the same file in every setlist.
 */
file: string, text: string, };

/**
 * The reply to `PUT /api/shader`. If it has neither a mistake nor a conflict, the file holds the text.
 */
export type ShaderOutcome = { mistake: Mistake | null,
/**
 * What the file holds, if that is not what the page expected.
 */
conflict: string | null, };

/**
 * What a trial has found out about a shader.
 */
export type Verdict = {
/**
 * From its header.
 */
description: string,
/**
 * `source`, `loop` or `post`, if its header can be read.
 */
chain: string | null,
/**
 * A JPEG file as a `data:` URL, if one was asked for.
 */
picture: string | null,
/**
 * Why it cannot play.
 */
mistake: Mistake | null,
/**
 * Whether that is because it names a stream, or a file outside the show's folders.
 */
reaches_outside: boolean, };

/**
 * An error in a shader.
 */
export type Mistake = {
/**
 * Without the file and the line.
 */
message: string,
/**
 * Counted from 1.
 */
line: number | null,
/**
 * Counted from 1, in characters.
 */
column: number | null, };

/**
 * One DMX mapping in the reply to `/api/dmx`.
 */
export type DmxChannelInfo = { universe: number,
/**
 * Like `7`, or `7+8` for 16 bits.
 */
channel: string,
/**
 * The address that it sets.
 */
to: string,
/**
 * The last level that a desk has sent, if one has.
 */
level: number | null,
/**
 * The highest level.
 */
max: number,
/**
 * What that level stands for, unless it is a fader's.
 */
meaning: string | null, is_learned: boolean, };

/**
 * The reply to `/api/inputs`: each audio input's description and id.
 */
export type AudioInputs = Array<[string, string]>;

/**
 * The reply to `/api/leds`.
 */
export type LedsReply = { fixtures: Array<FixtureInfo>,
/**
 * Whether `/api/leds/colors` has the leading colours.
 */
sends_colors: boolean, };

/**
 * A strip, a matrix or a lamp.
 */
export type FixtureInfo = { name: string, to: string,
/**
 * Its universes and its first channel, in words.
 */
patch: string,
/**
 * Each LED along the wire, from 0 to 1 from the picture's top left.
 */
places: Array<[number, number]>, };

/**
 * One link to the rig.
 */
export type ConnectionInfo = {
/**
 * The protocol and the direction, like `Art-Net in`.
 */
kind: string, name: string,
/**
 * Its state in a few words. It may be empty.
 */
description: string,
/**
 * The good packets or frames so far.
 */
count: number,
/**
 * The bad ones.
 */
dropped: number,
/**
 * Whether a good one passed just now.
 */
is_fresh: boolean, };

/**
 * The body of a request to `/api/align`. Windows count from 0. The reply is the first `AlignmentInfo::version` that has
 * the change.
 */
export type AlignRequest = { "do": "set", window: number, part: keyof Shape, value: unknown,
/**
 * Changes in a row with the same number are one undo step.
 */
gesture: number | null, } | { "do": "select", window: number, point: { corner: number } | { mesh: [number, number] } | { mask: [number, number] } | null, } | { "do": "revert", window: number, } | { "do": "undo" } | { "do": "redo" };

export type AlignmentInfo = {
/**
 * Rises with each change.
 */
version: number, windows: Array<WindowInfo>,
/**
 * The window and the part that an undo would change.
 */
undo: [number, keyof Shape] | null, redo: [number, keyof Shape] | null,
/**
 * The most rows of a mesh, and the most points in a row.
 */
largest_mesh: number, };

/**
 * One window of the config.
 */
export type WindowInfo = { monitor: string | null,
/**
 * False in a headless show.
 */
is_open: boolean,
/**
 * In pixels. Unless it is open, the size of its region.
 */
size: [number, number], region: [number, number, number, number], flip: [boolean, boolean], quarter_turns: number,
/**
 * Where the picture's corners lie while they are not pinned.
 */
letterbox: [[number, number], [number, number], [number, number], [number, number]],
/**
 * The widths of an automatic blend: left, right, top and bottom.
 */
overlaps: [number, number, number, number], shape: Shape,
/**
 * The parts that differ from the config.
 */
unsaved: Array<keyof Shape>, };

/**
 * The keys of a window that the page changes, as config.yaml would have them with every default spelled out.
 */
export type Shape = { corners: Array<[number, number]> | null, mesh: Array<Array<[number, number]>> | null, masks: Array<{ points: Array<[number, number]>, feather: number, invert: boolean }>,
/**
 * An automatic blend has no sides.
 */
blend: Partial<Record<"left" | "right" | "top" | "bottom", number>> & Record<"gamma" | "black", number | Array<number>>, };
