// Generated from crates/io/src/http/messages.rs. To refresh, run:
// UPDATE_PAGE_TYPES=1 cargo test -p afterimage-io type_declarations

/**
 * What the page sends on its socket.
 */
export type PageMessage = { "set": Array<[string, Arg | Array<Arg>]> } | { "reset": string } | { "edit": { scene: string } & Record<string, Arg | null> } | { "listen": string };

/**
 * What the server sends on the page's socket. The first message has every key, and each later one has only the keys
 * that changed. A key that has gone is sent as `null`.
 */
export type PageState = {
/**
 * Sent at first, and whenever the setlist or the scene in focus changes.
 */
layout: Layout,
/**
 * The index of each active scene, and its share of the picture from 0 to 1.
 */
shares: Array<[number, number]>,
/**
 * The index of the scene that will start on a coming beat.
 */
waiting: number | null,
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
spectrum: Array<number>, health: Health,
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
 * The newest line of the log, for a few seconds.
 */
note: LogLine | null, };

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

export type LogLine = { text: string,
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
setlist: number,
/**
 * The number for `/setlist/go` and the name of each setlist.
 */
setlists: Array<[number, string]>,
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
stages: Array<StageInfo>, modulations: Array<ModulationInfo>, };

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
 * The special editor that the effect's header asks for.
 */
editor?: "fir", params: Array<ParamInfo>, };

/**
 * A parameter's address, with the description that `afterimage effects --json` prints for it.
 */
export type ParamInfo = { address: string, name: string, type: string, help: string,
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
 * One item in the reply to `/api/effects`.
 */
export type EffectInfo = { name: string,
/**
 * The heading to list it under.
 */
group: string, description: string, };

/**
 * The reply to `/api/inputs`: each audio input's description and id.
 */
export type AudioInputs = Array<[string, string]>;
