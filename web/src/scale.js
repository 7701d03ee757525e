// How a parameter's number is written, and where it lies on a fader.

import { clamp } from "./dom.js";

/** @import { ParamInfo } from "../messages.js" */

/**
 * @typedef {object} Scale
 * @property {(amount: number) => number} position From 0 to 1.
 * @property {(position: number) => number} amount
 * @property {(amount: number, steps: number) => number} stepped The amount after that many presses of an arrow key.
 */

/** @type {Record<string, string>} */
const UNIT_SUFFIXES = { seconds: " s", degrees: "°", heights: " h", times: "×", pixels: " px", "per second": "/s" };

/** @param {number} amount @param {ParamInfo} param */
export function format(amount, { unit = "" }) {
  const digits = Math.abs(amount) >= 1000 ? Math.round(amount) : Number(amount.toPrecision(unit === "bpm" ? 4 : 3));
  return `${Math.abs(digits) < 1e-4 ? 0 : digits}${UNIT_SUFFIXES[unit] ?? (unit && ` ${unit}`)}`;
}

/** The scale along the parameter's curve. @param {ParamInfo} param @returns {Scale} */
export function scaleOf({ type, curve, ...bounds }) {
  const [min, max] = [Number(bounds.min), Number(bounds.max)];
  const curved = curve === "log" ? Math.log : Number;
  const position = (/** @type {number} */ amount) =>
    clamp((curved(clamp(amount, min, max)) - curved(min)) / (curved(max) - curved(min) || 1));
  const amount = (/** @type {number} */ position) => {
    const amount = curve === "log" ? min * (max / min) ** position : min + (max - min) * position;
    return type === "whole" ? Math.round(amount) : amount;
  };
  const stepped = (/** @type {number} */ from, /** @type {number} */ steps) =>
    type === "whole" ? clamp(from + steps, min, max) : amount(clamp(position(from) + steps / 100));
  return { position, amount, stepped };
}

const FINEST_DEPTH = 1e-4;

/**
 * The scale of a modulation's depth, from `-limit` to `limit`. It is cubic, since 0.004 is as useful a depth as 0.4,
 * and an arrow key changes the second significant digit.
 * @param {number} limit @returns {Scale}
 */
export function depthScale(limit) {
  const rounded = (/** @type {number} */ depth) => Number(clamp(depth, -limit, limit).toFixed(4));
  const stepped = (/** @type {number} */ from, /** @type {number} */ steps) => {
    // Just beyond `from`, so that a step down from 0.1 gives 0.099.
    const size = Math.abs(from + (Math.sign(steps) * FINEST_DEPTH) / 2);
    return rounded(from + steps * Math.max(FINEST_DEPTH, 10 ** (Math.floor(Math.log10(size)) - 1)));
  };
  return {
    position: (depth) => clamp(0.5 + Math.cbrt(depth / limit) / 2),
    amount: (position) => rounded(Number((limit * (2 * position - 1) ** 3).toPrecision(2))),
    stepped,
  };
}
