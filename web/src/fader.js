// A fader. It shows the set value, the modulated value, and the position of a knob that waits for soft takeover.

import { numberAt, send, state, valueAt, watch } from "./connection.js";
import { clamp, create, div, onDrag } from "./dom.js";
import { canGlide, glideOrSet } from "./glide.js";
import { learnable } from "./midi-learn.js";

/** @import { ParamInfo } from "../messages.js" */

const DOUBLE_TAP_MS = 350;
/** How long a control shows the dragged value instead of the show's, which lags behind the drag. */
export const ECHO_DELAY_MS = 300;
/** A pointer must move this far before a press counts as a drag. */
const DRAG_THRESHOLD_PX = 5;
/** @type {Record<string, string>} */
const UNIT_SUFFIXES = { seconds: " s", degrees: "°", heights: " h", times: "×", pixels: " px", "per second": "/s" };

/** @param {number} amount @param {ParamInfo} param */
function format(amount, { unit = "" }) {
  const digits = Math.abs(amount) >= 1000 ? Math.round(amount) : Number(amount.toPrecision(unit === "bpm" ? 4 : 3));
  return `${Math.abs(digits) < 1e-4 ? 0 : digits}${UNIT_SUFFIXES[unit] ?? (unit && ` ${unit}`)}`;
}

/** Converts between a value and a position from 0 to 1 along the parameter's curve. @param {ParamInfo} param */
function scale({ type, curve, ...bounds }) {
  const [min, max] = [Number(bounds.min), Number(bounds.max)];
  const curved = curve === "log" ? Math.log : Number;
  return {
    position: (/** @type {number} */ amount) =>
      clamp((curved(clamp(amount, min, max)) - curved(min)) / (curved(max) - curved(min) || 1)),
    amount: (/** @type {number} */ position) => {
      const amount = curve === "log" ? min * (max / min) ** position : min + (max - min) * position;
      return type === "whole" ? Math.round(amount) : amount;
    },
    step: type === "whole" ? 1 / (max - min) : 0.01,
  };
}

/**
 * Dragging is relative, so a touch never makes the value jump. Without `local`, the fader sets its parameter's address.
 * @param {ParamInfo} param @param {string} label
 * @param {{ amount: number, commit: (amount: number) => void }} [local] A value with no address, committed on release.
 */
export function fader(param, label = param.name, local) {
  const { address } = param;
  const { position, amount, step } = scale(param);
  const [setLabel, modulatedLabel] = [
    create("span", { className: "set-value" }),
    create("span", { className: "modulated-value" }),
  ];
  const element = div(
    "fader",
    div("fill"),
    div("modulation-mark"),
    div("takeover-mark"),
    create("span", { className: "name" }, label),
    div("readout", modulatedLabel, setLabel),
  );
  Object.assign(element, { role: "slider", tabIndex: 0, title: param.help, ariaLabel: label });
  Object.assign(element, { ariaValueMin: param.min, ariaValueMax: param.max });
  element.classList.toggle("can-glide", canGlide(address));
  let [shown, heldUntil, tappedAt] = [0, 0, -Infinity];

  const draw = () => {
    if (performance.now() >= heldUntil) shown = local?.amount ?? numberAt(address);
    const [modulated] = valueAt(`~${address}`).map(Number);
    const knobValue =
      state.mapped.find(({ to, waits_at }) => to === address && waits_at !== null)?.waits_at ?? undefined;
    const [zero, current] = [Number(param.min) < 0 && Number(param.max) > 0 ? position(0) : 0, position(shown)];
    const positions = {
      from: Math.min(zero, current),
      to: Math.max(zero, current),
      modulation: position(modulated ?? shown),
      takeover: position(knobValue ?? shown),
    };
    for (const [name, share] of Object.entries(positions)) element.style.setProperty(`--${name}`, `${100 * share}%`);
    element.classList.toggle("modulated", modulated !== undefined);
    element.classList.toggle("looping", state.gestures.includes(address));
    element.classList.toggle("awaits-takeover", knobValue !== undefined);
    modulatedLabel.textContent = modulated === undefined ? "" : format(modulated, { ...param, unit: "" });
    setLabel.textContent = element.ariaValueText = format(shown, param);
    element.ariaValueNow = String(shown);
  };
  const move = (/** @type {number} */ to) => {
    shown = amount(clamp(to));
    if (local) local.amount = shown;
    else glideOrSet(address, shown);
    heldUntil = performance.now() + ECHO_DELAY_MS;
    setTimeout(draw, ECHO_DELAY_MS + 20);
    draw();
  };

  onDrag(element, (x, _, down) => {
    let [at, last, isDragging] = [position(shown), x, false];
    return {
      move(now, _, event) {
        isDragging ||= Math.abs(event.clientX - down.clientX) > DRAG_THRESHOLD_PX;
        if (!isDragging) return;
        // Shift, or dragging far above or below the fader, gives finer control.
        const slowdown = event.shiftKey ? 10 : clamp(Math.abs(event.clientY - down.clientY) / 60, 1, 10);
        const wasAtEnd = at === 1;
        at = clamp(at + (now - last) / slowdown);
        last = now;
        if (!(wasAtEnd && at === 1)) move(at);
      },
      end(isCancelled) {
        if (isDragging) return local?.commit(shown);
        if (isCancelled) return;
        if (performance.now() - tappedAt < DOUBLE_TAP_MS) send({ reset: address });
        tappedAt = performance.now();
      },
    };
  });
  element.onkeydown = (event) => {
    const steps = {
      ArrowRight: 1,
      ArrowUp: 1,
      ArrowLeft: -1,
      ArrowDown: -1,
      PageUp: 10,
      PageDown: -10,
      Home: -Infinity,
      End: Infinity,
    }[event.key];
    if (event.key === "Delete") send({ reset: address });
    if (steps === undefined) return;
    event.preventDefault();
    move(position(shown) + steps * step);
    local?.commit(shown);
  };
  watch(element, [address, `~${address}`, "mapped", "gestures"], draw);
  return local ? element : learnable(element, address);
}
