// The macros, each with what it turns in the scene in focus and in every scene.

import { addressField, addressLabel, canMove, chooseAddress, paramAt } from "./addresses.js";
import { card, depending, heading, openCard, removeButton, revealCard } from "./cards.js";
import { numberAt, state } from "./connection.js";
import { field } from "./controls.js";
import { button, create, div } from "./dom.js";
import { edit } from "./edits.js";
import { amountField, nameField, pairField } from "./fields.js";
import { keyedList } from "./keyed-list.js";
import { asList, convert, itemOf, keyOf, listIn, lookUp, sceneSlot, setlistSlot, unusedName } from "./slots.js";

/** @import { ParamInfo } from "../messages.js" */
/** @import { Slot, Written } from "./slots.js" */

const PREFIX = "/macro/";
/** A new target's range reaches this share of its knob's travel to each side of its value. */
const REACH = 0.15;

function macroNames() {
  return state.layout.globals
    .filter(({ address }) => address.startsWith(PREFIX))
    .map(({ address }) => address.slice(PREFIX.length));
}

/** @param {string} name */
function sceneTargets(name) {
  return listIn(sceneSlot("macros", name), { unwrapsOne: true });
}

/** An empty list stays in the file, since it may be all that declares the macro. @param {string} name */
function sharedTargets(name) {
  return convert(setlistSlot("macros", name), asList, (list) => (list.length === 1 ? list[0] : list));
}

/** A parameter's whole range is seldom playable, so a target starts with a range around its value. @param {string} to */
function newTarget(to) {
  const param = paramAt(to);
  const [min, max] = [Number(param?.min), Number(param?.max)];
  if (param?.type !== "number" || (min === 0 && max === 1)) return { to };
  const end = (/** @type {number} */ reach) =>
    param.curve === "log" ? numberAt(to) * (max / min) ** reach : numberAt(to) + (max - min) * reach;
  return { to, range: [-REACH, REACH].map((reach) => Math.min(max, Math.max(min, Number(end(reach).toPrecision(2))))) };
}

/** @param {Slot} target */
function rangeFields(target) {
  const range = keyOf(target, "range");
  const describe = () => {
    const { type, min, max, curve, unit } = paramAt(keyOf(target, "to").get()) ?? {};
    return type === "number" || type === "whole" ? { type, curve, unit, min: Number(min), max: Number(max) } : null;
  };
  return depending(describe, (scale) => {
    if (!scale) return [pairField("Range", range)];
    const ends = convert(
      range,
      (written) => written ?? [scale.min, scale.max],
      (pair) => pair,
    );
    return ["From", "To"].map((label, end) => amountField(label, itemOf(ends, end), { ...scale, isRequired: true }));
  });
}

/** @param {Slot} targets @param {number} index @param {HTMLElement} title */
function targetEditor(targets, index, title) {
  const target = itemOf(targets, index);
  const remove = removeButton(`Unlink ${addressLabel(keyOf(target, "to").get())}`, () =>
    target.update(() => undefined),
  );
  return div("stack target", div("row", title, remove), rangeFields(target));
}

/** @param {string} title @param {Slot} targets @param {string} label */
function targetList(title, targets, label) {
  const add = async () => {
    const to = await chooseAddress("macro");
    if (to) void targets.update((list) => [...list, newTarget(to)]);
  };
  const describe = () => asList(targets.get()).map((target, index) => ({ index, to: lookUp(target, "to") }));
  const editor = (/** @type {{ index: number }} */ { index }) => {
    // The old range would mean nothing to the new parameter.
    const to = convert(itemOf(targets, index), (target) => lookUp(target, "to"), newTarget);
    return targetEditor(targets, index, addressField(to, "macro", "Turns"));
  };
  return div("stack", heading(title, button("+ Add", add, label)), keyedList(div("stack"), describe, editor));
}

/** @param {{ name: string, scene: string | null }} macro `scene` is null if the scene in focus is included. */
function macroCard({ name, scene }) {
  const [own, shared] = [sceneTargets(name), sharedTargets(name)];
  /** @returns {[string, string]} */
  const summary = () => {
    const turned = [...own.get(), ...shared.get()].map((target) => addressLabel(lookUp(target, "to")));
    return [
      name,
      turned.join(", ") || (scene === null ? "as the included scene has it" : "turns nothing in this scene"),
    ];
  };
  const rename = async (/** @type {string} */ to) => {
    const outcome = await edit({ scene: "", do: "rename", what: "macro", from: name, to });
    if (outcome) openCard("macros", to);
    return outcome;
  };
  return card({ group: "macros", key: name, summary }, () => [
    nameField(name, rename),
    scene === null ? null : targetList(`in ${scene}`, own, `Add to ${name} in this scene`),
    targetList("in every scene", shared, `Add to ${name} in every scene`),
    removeButton(`Delete ${name}`, () => edit({ scene: "", do: "remove_macro", name }), "Delete from all scenes"),
  ]);
}

export function macroSection() {
  const add = async () => {
    const name = unusedName("knob", macroNames());
    if (await sharedTargets(name).update((list) => list)) revealCard("macros", name);
  };
  const describe = () =>
    macroNames().map((name) => ({ name, scene: state.layout.included_from === null ? state.layout.scene : null }));
  const cards = keyedList(div("stack"), describe, macroCard);
  cards.dataset.hint = "A macro is one knob that turns several parameters, and other ones in each scene.";
  return div("stack", heading("macros", button("+ Add", add, "Add a macro")), cards);
}

/** The macros that turn a parameter, with their ranges, and a menu to add another. @param {ParamInfo} param */
export function macroLinks(param) {
  if (!canMove(param, "macro")) return div("stack");
  const [{ address }, label] = [param, "Put on a macro"];
  // What all scenes share is linked for all of them, and so is anything in a scene that cannot be edited.
  const isOwn = state.layout.included_from === null;
  const targetsOf = (/** @type {string} */ name, isShared = !isOwn || !/^\/(fx|mod)\//.test(address)) =>
    isShared ? sharedTargets(name) : sceneTargets(name);
  const describe = () =>
    macroNames().flatMap((name) =>
      (isOwn ? [false, true] : [true]).flatMap((isShared) =>
        asList(targetsOf(name, isShared).get()).flatMap((target, index) =>
          lookUp(target, "to") === address ? [{ name, isShared, index }] : [],
        ),
      ),
    );
  const links = keyedList(div("stack"), describe, ({ name, isShared, index }) =>
    targetEditor(
      targetsOf(name, isShared),
      index,
      create("b", {}, `macro ${name}${isShared ? ", in every scene" : ""}`),
    ),
  );
  const choices = () => {
    const free = macroNames().filter((name) => describe().every((link) => link.name !== name));
    return [["Choose…", ""], ...free.map((name) => [name, name]), ["a new macro", unusedName("knob", macroNames())]];
  };
  const select = keyedList(create("select", { ariaLabel: label }), choices, ([text, value]) =>
    create("option", { value }, text),
  );
  select.onchange = () => {
    void targetsOf(select.value).update((/** @type {Written[]} */ list) => [...list, newTarget(address)]);
    select.selectedIndex = 0;
  };
  return div("stack", links, field(label, select));
}
