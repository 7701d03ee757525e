// A field for typing the number that a fader shows.

import { clamp, create } from "./dom.js";

/** @import { ParamInfo } from "../messages.js" */
/** @import { Scale } from "./scale.js" */

/**
 * What is typed is brought into the parameter's range, and the field shows that. Its arrow keys step as a fader's do.
 * @param {ParamInfo} param @param {Scale} scale @param {() => number} read @param {(amount: number) => void} write
 */
export function typedNumber(param, scale, read, write) {
  const element = create("input", { type: "number", step: "any", ariaLabel: `${param.name}, typed` });
  let isTyping = false;
  const show = (/** @type {number} */ amount) => (element.value = String(Number(amount.toPrecision(6))));
  const enter = (/** @type {number} */ typed) => {
    isTyping = false;
    if (!Number.isFinite(typed)) return show(read());
    const amount = clamp(param.type === "whole" ? Math.round(typed) : typed, Number(param.min), Number(param.max));
    write(amount);
    show(amount);
  };
  element.oninput = () => (isTyping = true);
  element.onchange = () => enter(element.valueAsNumber);
  element.onkeydown = (event) => {
    const steps = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!steps) return;
    event.preventDefault();
    enter(scale.stepped(element.valueAsNumber, steps));
  };
  const draw = () => void (isTyping || show(read()));
  element.onblur = () => {
    // The browser reports no change if the text was typed back to what it was.
    if (isTyping) show(read());
    isTyping = false;
  };
  return { element, draw };
}
