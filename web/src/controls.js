// Creates the control for each type of parameter.

import { numberAt, set, state, valueAt, watch } from "./connection.js";
import { button, create, div } from "./dom.js";
import { expecting } from "./expecting.js";
import { fader } from "./fader.js";
import { glideOrSet } from "./glide.js";
import { learnable } from "./midi-learn.js";
import { paletteControl } from "./palette.js";
import { markUnsaved } from "./unsaved.js";

/** @import { Arg, ParamInfo } from "../messages.js" */

/** Shows on a button whether a switch is on, and whether a gesture moves it. @param {HTMLElement} element @param {string} address */
export function showSwitch(element, address, isOn = () => numberAt(address) !== 0) {
  return watch(element, [address, "gestures"], () => {
    element.ariaPressed = String(isOn());
    element.classList.toggle("looping", state.gestures.includes(address));
  });
}

/** @param {ParamInfo} param @param {string} label @param {(text: string, onPress: () => void) => HTMLElement} makeButton */
export function toggle({ address, help }, label, makeButton = button) {
  const isOn = expecting(
    () => numberAt(address) !== 0,
    (isOn) => (element.ariaPressed = String(isOn)),
  );
  const element = makeButton(label, () => {
    isOn.expect(!isOn.get());
    set(address, Number(isOn.get()));
  });
  element.title = help;
  return learnable(markUnsaved(showSwitch(element, address, isOn.get), address), address);
}

/** @param {ParamInfo} param @param {string} label @param {(text: string, onPress: () => void) => HTMLElement} makeButton */
export function trigger({ address, help }, label, makeButton = button) {
  return learnable(
    Object.assign(
      makeButton(label, () => set(address)),
      { title: help },
    ),
    address,
  );
}

/** @param {string} label @param {HTMLElement} input @param {string} help */
export function field(label, input, help = "") {
  return create("label", { className: "field", title: help }, create("span", { className: "name" }, label), input);
}

/** @param {ParamInfo} param @param {string} label @param {(choice: Arg) => void} choose */
export function menu({ address, choices = [], values, help }, label, choose = (choice) => set(address, choice)) {
  /** @type {Arg[]} */
  const choiceValues = values ?? choices;
  const select = create(
    "select",
    {},
    ...choices.map((choice) => create("option", {}, choice)),
    create("option", { hidden: true }, "own"),
  );
  select.onchange = () => choose(choiceValues[select.selectedIndex]);
  watch(select, [address], () => {
    const chosen = valueAt(address).length === 1 ? choiceValues.indexOf(valueAt(address)[0]) : -1;
    select.selectedIndex = chosen < 0 ? choices.length : chosen;
  });
  return learnable(markUnsaved(field(label, select, help), address), address);
}

/** @param {ParamInfo} param @param {string} label */
function colourPicker({ address, help }, label) {
  const input = create("input", { type: "color" });
  const rgb = () => [1, 3, 5].map((digit) => parseInt(input.value.slice(digit, digit + 2), 16) / 255);
  input.oninput = () => glideOrSet(address, ...rgb(), valueAt(address)[3]);
  const toHex = (/** @type {Arg} */ component) =>
    Math.round(Number(component) * 255)
      .toString(16)
      .padStart(2, "0");
  watch(input, [address], () => (input.value = `#${valueAt(address).slice(0, 3).map(toHex).join("")}`));
  return markUnsaved(field(label, input, help), address);
}

/** @param {ParamInfo} param @param {string} label */
function text({ address, type, help }, label) {
  const input = create("input", { type: "text" });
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
  watch(input, [address], () => document.activeElement === input || (input.value = valueAt(address).join(" ")));
  return markUnsaved(field(label, input, help), address);
}

/** Splits a colour or a point into one number parameter for each component. @param {ParamInfo} param @returns {ParamInfo[]} */
export function components(param) {
  const suffixes = { color: ["r", "g", "b", "a"], point: ["x", "y"] }[param.type];
  const boundOf = (/** @type {ParamInfo["min"]} */ bounds, /** @type {number} */ component) =>
    Array.isArray(bounds) ? bounds[component] : undefined;
  const describe = (/** @type {string} */ name, /** @type {number} */ component) => {
    const [min = 0, max = 1] = [boundOf(param.min, component), boundOf(param.max, component)];
    return { ...param, type: "number", name: `${param.name} ${name}`, address: `${param.address}/${name}`, min, max };
  };
  return suffixes?.map(describe) ?? [param];
}

/** @param {ParamInfo} param */
export function control(param, label = param.name.replaceAll("_", " ")) {
  if (param.type === "number" || param.type === "whole") return fader(param, label);
  if (param.type === "switch") return toggle(param, label);
  if (param.type === "trigger") return trigger(param, label);
  if (param.type === "color") return colourPicker(param, label);
  if (param.type === "point") return div("stack", ...components(param).map((component) => fader(component)));
  if (param.type === "palette") {
    const choose = (/** @type {Arg[]} */ ...choice) => glideOrSet(param.address, ...choice);
    return markUnsaved(paletteControl(param, label, choose), param.address);
  }
  return param.choices?.length ? menu(param, label) : text(param, label);
}
