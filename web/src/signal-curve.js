// The shape of one cycle of a signal, worked out from what the setlist says. It follows the engine's `signals.rs`.

import { readSpan } from "./fields.js";
import { asList, lookUp } from "./slots.js";

/** @import { Written } from "./slots.js" */

/**
 * @typedef {object} Curve
 * @property {(share: number) => number} at The value at a share of the cycle, both from 0 to 1.
 * @property {number} seconds The cycle's length.
 * @property {boolean} [isExample] Whether the real values are random.
 */

const EXAMPLE_VALUES = [0.35, 0.9, 0.1, 0.65, 0.45, 1];
/** The share of an envelope's moving parts for which its sustain is drawn. */
const SUSTAIN_SHARE = 0.3;

const pulse = (/** @type {number} */ phase) => (1 - phase) ** 4;

/** @param {number[]} values @param {string} shape @returns {Curve["at"]} */
function steps(values, shape) {
  return (share) => {
    const [step, phase] = [Math.floor(share * values.length), (share * values.length) % 1];
    const [now, next] = [values[step % values.length], values[(step + 1) % values.length]];
    /** @type {Record<string, number>} */
    const shaped = {
      gate: phase < 0.5 ? now : 0,
      pulse: now * pulse(phase),
      glide: now + (next - now) * phase ** 2 * (3 - 2 * phase),
    };
    return shaped[shape] ?? now;
  };
}

/** @param {string} shape @returns {Curve["at"]} */
export function wave(shape, width = 0.5) {
  /** @type {Record<string, Curve["at"]>} */
  const waves = {
    triangle: (phase) => 1 - Math.abs(2 * phase - 1),
    saw: (phase) => phase,
    fall: (phase) => 1 - phase,
    square: (phase) => Number(phase < width),
    pulse,
    random: steps(EXAMPLE_VALUES, "hold"),
    drift: steps(EXAMPLE_VALUES, "glide"),
  };
  return waves[shape] ?? ((phase) => 0.5 + 0.5 * Math.sin(2 * Math.PI * phase));
}

/** @param {Written} span @param {number} bpm */
function secondsOf(span, bpm) {
  const { length = 0, unit } = readSpan(span);
  return unit === "beats" ? (60 * length) / bpm : length;
}

/** @param {Written} times @param {number} bpm @returns {Curve} */
function envelope(times, bpm) {
  const time = (/** @type {string} */ key, /** @type {number} */ fallback) =>
    secondsOf(lookUp(times, key) ?? fallback, bpm);
  const sustain = lookUp(times, "sustain") ?? 0;
  const [attack, decay, release] = [time("attack", 0), time("decay", 0.5), sustain > 0 ? time("release", 0.5) : 0];
  const held = sustain > 0 ? SUSTAIN_SHARE * (attack + decay + release) : 0;
  const seconds = attack + decay + held + release || 1;
  const at = (/** @type {number} */ share) => {
    const now = share * seconds;
    if (now < attack) return now / attack;
    if (now < attack + decay) return sustain + (1 - sustain) * (1 - (now - attack) / decay) ** 2;
    return now < attack + decay + held ? sustain : sustain * ((seconds - now) / (release || 1)) ** 2;
  };
  return { at, seconds };
}

/** `null` for a signal that has no shape of its own, such as a band of the sound. @param {Written} signal @param {number} bpm @returns {Curve | null} */
export function curveOf(signal, bpm) {
  const word = (/** @type {string} */ key) => String(lookUp(signal, key) ?? "").toLowerCase();
  const [values, seconds] = [asList(lookUp(signal, "steps")), secondsOf(signal, bpm)];
  if (word("lfo"))
    return {
      at: wave(word("lfo"), lookUp(signal, "width")),
      seconds,
      isExample: ["random", "drift"].includes(word("lfo")),
    };
  if (values.length > 0) return { at: steps(values, word("shape")), seconds: seconds * values.length };
  return Object.keys(signal ?? {}).some((key) => /^envelope$/i.test(key))
    ? envelope(lookUp(signal, "envelope"), bpm)
    : null;
}
