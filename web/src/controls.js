// Makes the control that suits a parameter's declaration.

import { box, button, make } from "./dom.js";
import { fader } from "./fader.js";
import { learnable } from "./midi-learn.js";
import { number, set, value, watch } from "./connection.js";

/** @import { Arg, Param } from "./types.js" */

/** @param {Param} param @param {string} label @param {(text: string, act: () => void) => HTMLElement} kind */
export function toggle({ address, help }, label, kind = button) {
  const element = kind(label, () => set(address, number(address) ? 0 : 1));
  element.title = help;
  return learnable(
    watch(element, [address], () => (element.ariaPressed = String(number(address) !== 0))),
    address,
  );
}

/** @param {Param} param @param {string} label @param {(text: string, act: () => void) => HTMLElement} kind */
export function trigger({ address, help }, label, kind = button) {
  return learnable(
    Object.assign(
      kind(label, () => set(address)),
      { title: help },
    ),
    address,
  );
}

/** @param {string} label @param {HTMLElement} input @param {string} help */
export function field(label, input, help = "") {
  return make("label", { className: "field", title: help }, make("span", { className: "name" }, label), input);
}

/** @param {Param} param @param {string} label @param {(choice: Arg) => void} choose */
export function menu({ address, choices = [], values, help }, label, choose = (choice) => set(address, choice)) {
  /** @type {Arg[]} */
  const meanings = values ?? choices;
  const select = make(
    "select",
    {},
    ...choices.map((choice) => make("option", {}, choice)),
    make("option", { hidden: true }, "own"),
  );
  select.onchange = () => choose(meanings[select.selectedIndex]);
  watch(select, [address], () => {
    const chosen = value(address).length === 1 ? meanings.indexOf(value(address)[0]) : -1;
    select.selectedIndex = chosen < 0 ? choices.length : chosen;
  });
  return learnable(field(label, select, help), address);
}

/** @param {Param} param @param {string} label */
function colour({ address, help }, label) {
  const input = make("input", { type: "color" });
  const parts = () => [1, 3, 5].map((digit) => parseInt(input.value.slice(digit, digit + 2), 16) / 255);
  input.oninput = () => set(address, ...parts(), value(address)[3]);
  const digits = (/** @type {Arg} */ part) =>
    Math.round(Number(part) * 255)
      .toString(16)
      .padStart(2, "0");
  watch(input, [address], () => (input.value = `#${value(address).slice(0, 3).map(digits).join("")}`));
  return field(label, input, help);
}

/** @param {Param} param @param {string} label */
function text({ address, type, help }, label) {
  const input = make("input", { type: "text" });
  input.onchange = () =>
    set(
      address,
      ...(type === "numbers"
        ? input.value
            .trim()
            .split(/[\s,]+/)
            .map(Number)
        : [input.value]),
    );
  watch(input, [address], () => document.activeElement === input || (input.value = value(address).join(" ")));
  return field(label, input, help);
}

/** The numbers that a parameter is made of, each as a parameter. @param {Param} param @returns {Param[]} */
export function numbersOf(param) {
  const parts = { color: ["r", "g", "b", "a"], point: ["x", "y"] }[param.type];
  const end = (/** @type {Param["min"]} */ ends, /** @type {number} */ part) =>
    Array.isArray(ends) ? ends[part] : undefined;
  const one = (/** @type {string} */ name, /** @type {number} */ part) => {
    const [min = 0, max = 1] = [end(param.min, part), end(param.max, part)];
    return { ...param, type: "number", name: `${param.name} ${name}`, address: `${param.address}/${name}`, min, max };
  };
  return parts?.map(one) ?? [param];
}

/** @param {Param} param */
export function control(param, label = param.name.replaceAll("_", " ")) {
  if (param.type === "number" || param.type === "whole") return fader(param, label);
  if (param.type === "switch") return toggle(param, label);
  if (param.type === "trigger") return trigger(param, label);
  if (param.type === "color") return colour(param, label);
  if (param.type === "point") return box("stack", ...numbersOf(param).map((part) => fader(part)));
  return param.choices?.length ? menu(param, label) : text(param, label);
}
