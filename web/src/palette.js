// A palette as a gradient, and the sheet in which its colours are chosen.

import { heading } from "./cards.js";
import { valueAt, watch } from "./connection.js";
import { field, menu } from "./controls.js";
import { button, create, div, onDrag } from "./dom.js";
import { ECHO_DELAY_MS } from "./fader.js";
import { openSheet } from "./sheet.js";

/** @import { Arg, ParamInfo } from "../messages.js" */
/** Sets the palette to a preset's name, or to colours. @typedef {(...args: Arg[]) => void} Choose */

const [MIN_STOPS, MAX_STOPS] = [2, 16];

/** @param {number[]} parts Each from 0 to 1. */
function toHex(parts) {
  const digits = parts.map((part) =>
    Math.round(part * 255)
      .toString(16)
      .padStart(2, "0"),
  );
  return `#${digits.join("")}`.replace(/^(#.{6})ff$/, "$1");
}

/** Red, green, blue and alpha, each from 0 to 1. @param {string} hex */
function fromHex(hex) {
  return [1, 3, 5, 7].map((digit) => parseInt(hex.slice(digit, digit + 2) || "ff", 16) / 255);
}

/** @param {ParamInfo} param @param {Arg[]} value A preset's name, or colours. */
function stopsOf({ choices = [], lists = [] }, value) {
  if (value.length > 1) return value.map(String);
  const parts = lists[choices.indexOf(String(value[0]))] ?? Array(4 * MIN_STOPS).fill(0);
  return Array.from({ length: parts.length / 4 }, (_, stop) => toHex(parts.slice(4 * stop, 4 * stop + 4)));
}

/** @template {HTMLElement} E @param {E} element @param {string[]} stops */
function paint(element, stops) {
  element.classList.add("gradient");
  element.style.setProperty("--stops", (stops.length > 1 ? stops : [...stops, ...stops]).join());
  return element;
}

/** @param {ParamInfo} param @param {Choose} choose */
function presets(param, choose) {
  const preset = (/** @type {string} */ name) => {
    const element = button(name, () => choose(name));
    element.prepend(paint(div(""), stopsOf(param, [name])));
    return watch(
      element,
      [param.address],
      () => (element.ariaPressed = String(valueAt(param.address).join() === name)),
    );
  };
  return div("presets", ...(param.choices ?? []).map(preset));
}

/** @param {ParamInfo} param @param {Choose} choose */
function stopEditor(param, choose) {
  let [stops, selected, heldUntil] = [stopsOf(param, valueAt(param.address)), 0, 0];
  const [bar, swatches] = [div("palette-bar"), div("swatches")];
  const colour = create("input", { type: "color", ariaLabel: "Colour" });
  const opacity = create("input", { type: "range", min: "0", max: "1", step: "0.01", ariaLabel: "Opacity" });

  const draw = () => {
    if (performance.now() >= heldUntil) stops = stopsOf(param, valueAt(param.address));
    selected = Math.min(selected, stops.length - 1);
    paint(bar, stops);
    while (swatches.children.length > stops.length) swatches.lastChild?.remove();
    while (swatches.children.length < stops.length) swatches.append(swatch(swatches.children.length));
    stops.forEach((stop, index) => {
      paint(/** @type {HTMLElement} */ (swatches.children[index]), [stop]).ariaPressed = String(index === selected);
    });
    [colour.value, opacity.value] = [stops[selected].slice(0, 7), String(fromHex(stops[selected])[3])];
    [add.disabled, remove.disabled] = [stops.length >= MAX_STOPS, stops.length <= MIN_STOPS];
  };
  const change = (/** @type {string[]} */ changed, select = selected) => {
    [stops, selected, heldUntil] = [changed, select, performance.now() + ECHO_DELAY_MS];
    choose(...stops);
    setTimeout(draw, ECHO_DELAY_MS + 20);
    draw();
  };
  const moveTo = (/** @type {number} */ place) => {
    if (place in stops && place !== selected)
      change(stops.toSpliced(selected, 1).toSpliced(place, 0, stops[selected]), place);
  };
  const swatch = (/** @type {number} */ index) => {
    const element = create("button", { type: "button", ariaLabel: `Colour ${index + 1}` });
    element.onfocus = element.onpointerdown = () => {
      selected = index;
      draw();
    };
    return element;
  };
  onDrag(swatches, () => ({
    move(_x, _y, { clientX, clientY }) {
      const under = document.elementFromPoint(clientX, clientY);
      moveTo([...swatches.children].findIndex((swatch) => swatch === under));
    },
  }));
  colour.oninput = opacity.oninput = () =>
    change(stops.with(selected, toHex(fromHex(colour.value).with(3, opacity.valueAsNumber))));
  const insert = () => {
    const [here, next] = [stops[selected], stops[selected + 1] ?? stops[selected]].map(fromHex);
    change(stops.toSpliced(selected + 1, 0, toHex(here.map((part, index) => (part + next[index]) / 2))), selected + 1);
  };
  const add = button("+", insert, "Add a colour");
  const remove = button("✕", () => change(stops.toSpliced(selected, 1)), "Remove the colour");
  const tools = div(
    "row even",
    button("←", () => moveTo(selected - 1), "Move the colour left"),
    button("→", () => moveTo(selected + 1), "Move the colour right"),
    button("⇄", () => change(stops.toReversed(), stops.length - 1 - selected), "Reverse the palette"),
    add,
    remove,
  );
  return watch(
    div("stack", bar, swatches, field("Colour", colour), tools, field("Opacity", opacity)),
    [param.address],
    draw,
  );
}

/** A menu of the presets, and the gradient, which opens the editor. @param {ParamInfo} param @param {string} label @param {Choose} choose */
export function paletteControl(param, label, choose) {
  const open = () =>
    openSheet(label, div("stack", stopEditor(param, choose), heading("ready-made"), presets(param, choose)), {
      closesWithScene: param.address.startsWith("/fx/"),
    });
  const gradient = button("", open, `Edit the colours of ${label}`);
  watch(gradient, [param.address], () => paint(gradient, stopsOf(param, valueAt(param.address))));
  return div("palette", menu(param, label, choose), gradient);
}
