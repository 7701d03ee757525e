// A fader: the value that was set, the modulated one beside it, and where a knob that waits for pickup stands.

import { box, clamp, drag, make } from "./dom.js";
import { learnable } from "./midi-learn.js";
import { number, send, set, state, value, watch } from "./connection.js";

/** @import { Param } from "./types.js" */

const DOUBLE_TAP_MS = 350;
/** How long the show's echo may lag behind a finger. */
export const ECHO_MS = 300;
/** A finger must travel this many pixels before it counts as dragging. */
const SLACK = 5;
/** @type {Record<string, string>} */
const UNITS = { seconds: " s", degrees: "°", heights: " h", times: "×", pixels: " px", "per second": "/s" };

/** @param {number} amount @param {Param} param */
function format(amount, { unit = "" }) {
  const digits = Math.abs(amount) >= 1000 ? Math.round(amount) : Number(amount.toPrecision(unit === "bpm" ? 4 : 3));
  return `${Math.abs(digits) < 1e-4 ? 0 : digits}${UNITS[unit] ?? (unit && ` ${unit}`)}`;
}

/** @param {Param} param */
function scale({ type, curve, ...ends }) {
  const [min, max] = [Number(ends.min), Number(ends.max)];
  const bend = curve === "log" ? Math.log : Number;
  return {
    place: (/** @type {number} */ amount) =>
      clamp((bend(clamp(amount, min, max)) - bend(min)) / (bend(max) - bend(min) || 1)),
    amount: (/** @type {number} */ place) => {
      const amount = curve === "log" ? min * (max / min) ** place : min + (max - min) * place;
      return type === "whole" ? Math.round(amount) : amount;
    },
    step: type === "whole" ? 1 / (max - min) : 0.01,
  };
}

/**
 * Dragging moves it from where it stands, so that no touch makes it jump. Without `own` it plays its address.
 * @param {Param} param @param {string} label
 * @param {{ amount: number, commit: (amount: number) => void }} [own] A value of its own, handed over when the finger lifts.
 */
export function fader(param, label = param.name, own) {
  const { address } = param;
  const { place, amount, step } = scale(param);
  const [reading, moving] = [make("span", { className: "reading" }), make("span", { className: "moving" })];
  const element = box(
    "fader",
    box("fill"),
    box("mark"),
    box("ghost"),
    make("span", { className: "name" }, label),
    box("numbers", moving, reading),
  );
  Object.assign(element, { role: "slider", tabIndex: 0, title: param.help, ariaLabel: label });
  Object.assign(element, { ariaValueMin: param.min, ariaValueMax: param.max });
  let [shown, heldUntil, tappedAt] = [0, 0, -Infinity];

  const draw = () => {
    if (performance.now() >= heldUntil) shown = own?.amount ?? number(address);
    const [modulated] = value(`~${address}`).map(Number);
    const waits = state.mapped.find(({ to, waits_at }) => to === address && waits_at !== null)?.waits_at ?? undefined;
    const [zero, here] = [Number(param.min) < 0 && Number(param.max) > 0 ? place(0) : 0, place(shown)];
    const places = {
      from: Math.min(zero, here),
      to: Math.max(zero, here),
      mark: place(modulated ?? shown),
      ghost: place(waits ?? shown),
    };
    for (const [name, share] of Object.entries(places)) element.style.setProperty(`--${name}`, `${100 * share}%`);
    element.classList.toggle("modulated", modulated !== undefined);
    element.classList.toggle("waits", waits !== undefined);
    moving.textContent = modulated === undefined ? "" : format(modulated, { ...param, unit: "" });
    reading.textContent = element.ariaValueText = format(shown, param);
    element.ariaValueNow = String(shown);
  };
  const move = (/** @type {number} */ to) => {
    shown = amount(clamp(to));
    if (own) own.amount = shown;
    else set(address, shown);
    heldUntil = performance.now() + ECHO_MS;
    setTimeout(draw, ECHO_MS + 20);
    draw();
  };

  drag(element, (x, _, down) => {
    let [at, last, isDragging] = [place(shown), x, false];
    return {
      move(now, _, event) {
        isDragging ||= Math.abs(event.clientX - down.clientX) > SLACK;
        if (!isDragging) return;
        // Away from the fader the finger moves it more finely.
        const fineness = event.shiftKey ? 10 : clamp(Math.abs(event.clientY - down.clientY) / 60, 1, 10);
        const wasAtEnd = at === 1;
        at = clamp(at + (now - last) / fineness);
        last = now;
        if (!(wasAtEnd && at === 1)) move(at);
      },
      end(isCancelled) {
        if (isDragging) return own?.commit(shown);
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
    move(place(shown) + steps * step);
    own?.commit(shown);
  };
  watch(element, [address, `~${address}`, "mapped"], draw);
  return own ? element : learnable(element, address);
}
