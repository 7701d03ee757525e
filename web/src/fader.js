// A fader. It shows the set value, the modulated value, and the position of a knob that waits for soft takeover.

import { numberAt, send, state, valueAt, watch } from "./connection.js";
import { clamp, create, div, fitted, onDrag } from "./dom.js";
import { canGlide, glideOrSet } from "./glide.js";
import { learnable } from "./midi-learn.js";
import { format, scaleOf } from "./scale.js";
import { markUnsaved } from "./unsaved.js";

/** @import { ParamInfo } from "../messages.js" */
/** @import { Scale } from "./scale.js" */

/**
 * @typedef {object} Behaviour
 * @property {() => number} read
 * @property {(amount: number) => void} [write] Called for each move.
 * @property {(amount: number) => void} [commit] Called when the pointer lifts, and after a key.
 * @property {() => void} [reset]
 * @property {Scale} [scale]
 * @property {Tracker} [track]
 */
/**
 * Given where a pointer landed and the fader's position then, makes the function that gives the position for each
 * move, or null for none.
 * @typedef {(x: number, position: number, down: PointerEvent) => (x: number, event: PointerEvent) => number | null} Tracker
 */

const DOUBLE_TAP_MS = 350;
/** How long a control shows the dragged value instead of the show's, which lags behind the drag. */
export const ECHO_DELAY_MS = 300;
/** A pointer must move this far before a press counts as a drag. */
const DRAG_THRESHOLD_PX = 5;
/** @type {Record<string, number | undefined>} */
const KEY_STEPS = {
  ArrowRight: 1,
  ArrowUp: 1,
  ArrowLeft: -1,
  ArrowDown: -1,
  PageUp: 10,
  PageDown: -10,
  Home: -Infinity,
  End: Infinity,
};

/** Dragging is relative, so a touch never makes the value jump. @type {Tracker} */
function trackRelatively(last, position, down) {
  return (x, event) => {
    // Shift, or dragging far above or below the fader, gives finer control.
    const slowdown = event.shiftKey ? 10 : clamp(Math.abs(event.clientY - down.clientY) / 60, 1, 10);
    const before = position;
    [position, last] = [clamp(position + (x - last) / slowdown), x];
    return position === before ? null : position;
  };
}

/**
 * A fader with a behaviour of its own. `follow` makes it show what happens at an address, and lets it be learned.
 * @param {ParamInfo} param @param {string} label @param {Behaviour} behaviour
 */
export function customFader(param, label, behaviour) {
  const { read, write, commit, reset, scale = scaleOf(param), track = trackRelatively } = behaviour;
  const setLabel = create("span", { className: "set-value" });
  const modulatedLabel = create("span", { className: "modulated-value" });
  const marks = [div("fill"), div("modulation-mark"), div("takeover-mark")];
  const element = div("fader", ...marks, fitted(label, "name"), div("readout", modulatedLabel, setLabel));
  Object.assign(element, { role: "slider", tabIndex: 0, title: param.help, ariaLabel: label });
  Object.assign(element, { ariaValueMin: param.min, ariaValueMax: param.max });
  let [address, shown, heldUntil, tappedAt, drags] = ["", 0, 0, -Infinity, 0];

  const draw = () => {
    if (drags === 0 && performance.now() >= heldUntil) shown = read();
    const [modulated] = valueAt(`~${address}`).map(Number);
    const knobValue =
      state.mapped.find(({ to, waits_at }) => to === address && waits_at !== null)?.waits_at ?? undefined;
    const zero = Number(param.min) < 0 && Number(param.max) > 0 ? scale.position(0) : 0;
    const positions = {
      from: Math.min(zero, scale.position(shown)),
      to: Math.max(zero, scale.position(shown)),
      modulation: scale.position(modulated ?? shown),
      takeover: scale.position(knobValue ?? shown),
    };
    for (const [name, share] of Object.entries(positions)) element.style.setProperty(`--${name}`, `${100 * share}%`);
    element.classList.toggle("modulated", modulated !== undefined);
    element.classList.toggle("looping", state.gestures.includes(address));
    element.classList.toggle("awaits-takeover", knobValue !== undefined);
    modulatedLabel.textContent = modulated === undefined ? "" : format(modulated, { ...param, unit: "" });
    setLabel.textContent = element.ariaValueText = format(shown, param);
    element.ariaValueNow = String(shown);
  };
  const hold = () => {
    heldUntil = performance.now() + ECHO_DELAY_MS;
    setTimeout(draw, ECHO_DELAY_MS + 20);
  };
  const move = (/** @type {number} */ amount) => {
    shown = amount;
    write?.(amount);
    hold();
    draw();
  };
  const isDisabled = () => element.ariaDisabled === "true";

  onDrag(element, (x, _, down) => {
    if (isDisabled()) return;
    const positionAt = track(x, scale.position(shown), down);
    let isDragging = false;
    return {
      move(x, _, event) {
        if (!isDragging && Math.abs(event.clientX - down.clientX) <= DRAG_THRESHOLD_PX) return;
        if (!isDragging && commit) drags++;
        isDragging = true;
        const position = positionAt(x, event);
        if (position !== null) move(scale.amount(position));
      },
      end(isCancelled) {
        if (isDragging && commit) {
          drags--;
          hold();
          commit(shown);
        }
        if (isDragging || isCancelled) return;
        if (down.timeStamp - tappedAt < DOUBLE_TAP_MS) reset?.();
        tappedAt = down.timeStamp;
      },
    };
  });
  element.onkeydown = (event) => {
    if (isDisabled()) return;
    if (event.key === "Delete") reset?.();
    const steps = KEY_STEPS[event.key];
    if (steps === undefined) return;
    event.preventDefault();
    move(scale.stepped(shown, steps));
    commit?.(shown);
  };
  const follow = (/** @type {string} */ followed) => {
    address = followed;
    element.classList.toggle("can-glide", canGlide(address));
    watch(element, [address, `~${address}`, "mapped", "gestures"], draw);
    return learnable(markUnsaved(element, address), address);
  };
  draw();
  return { element, draw, follow };
}

/**
 * Without `local`, the fader sets its parameter's address.
 * @param {ParamInfo} param @param {string} label
 * @param {{ amount: number, commit: (amount: number) => void }} [local] A value with no address, committed on release.
 */
export function fader(param, label = param.name, local) {
  if (local) {
    const write = (/** @type {number} */ amount) => (local.amount = amount);
    return customFader(param, label, { read: () => local.amount, write, commit: local.commit }).element;
  }
  const { address } = param;
  return customFader(param, label, {
    read: () => numberAt(address),
    write: (amount) => glideOrSet(address, amount),
    reset: () => send({ reset: address }),
  }).follow(address);
}
