// The steps of a sequence as bars, which a finger draws across.

import { button, clamp, div, onDrag } from "./dom.js";
import { bind } from "./fields.js";

/** @import { Slot } from "./slots.js" */

const MAX_STEPS = 64;
/** Values snap to this many levels, so that 0, a half and 1 are easy to hit. */
const LEVELS = 20;

/** @param {Slot} slot */
export function stepBars(slot) {
  /** @type {number[]} */
  let values = [];
  const bars = div("bars");
  const change = (/** @type {number} */ step, /** @type {number} */ value) =>
    show(values.with(step, Math.round(clamp(value) * LEVELS) / LEVELS));

  const bar = (/** @type {number} */ step) => {
    const element = Object.assign(div("bar"), { role: "slider", tabIndex: 0, ariaLabel: `Step ${step + 1}` });
    Object.assign(element, { ariaValueMin: "0", ariaValueMax: "1", ariaOrientation: "vertical" });
    element.onkeydown = (event) => {
      const levels = { ArrowUp: 1, ArrowDown: -1, Home: -LEVELS, End: LEVELS }[event.key];
      if (!levels) return;
      event.preventDefault();
      change(step, values[step] + levels / LEVELS);
      void write(values);
    };
    return element;
  };
  const show = (/** @type {number[]} */ shown = []) => {
    values = shown;
    while (bars.children.length > values.length) bars.lastChild?.remove();
    while (bars.children.length < values.length) bars.append(bar(bars.children.length));
    values.forEach((value, step) => {
      const element = /** @type {HTMLElement} */ (bars.children[step]);
      element.ariaValueNow = String(value);
      element.style.setProperty("--to", `${100 * value}%`);
    });
  };
  const write = bind(bars, slot, {}, show);

  onDrag(bars, (x, y) => {
    const stepAt = (/** @type {number} */ x) => clamp(Math.floor(x * values.length), 0, values.length - 1);
    let last = stepAt(x);
    const paint = (/** @type {number} */ x, /** @type {number} */ y) => {
      // A quick stroke also sets the bars that it has jumped over.
      do change((last += Math.sign(stepAt(x) - last)), 1 - y);
      while (last !== stepAt(x));
    };
    paint(x, y);
    return { move: paint, end: () => void write(values) };
  });
  const resize = (/** @type {number} */ count) => {
    show(
      Array.from(
        { length: clamp(count, 1, Math.max(MAX_STEPS, values.length)) },
        (_, step) => values[step % values.length],
      ),
    );
    void write(values);
  };
  const buttons = [
    button("−", () => resize(values.length - 1), "One step fewer"),
    button("+", () => resize(values.length + 1), "One step more"),
    button("×2", () => resize(values.length * 2), "Twice as many steps"),
  ];
  return div("stack", bars, div("row even", ...buttons));
}
