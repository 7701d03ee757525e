// The sheet, a dialog over the chains: one parameter's details and modulations, or the list of effects to add.

import { edit, numberAt, send, set, state, watch } from "./connection.js";
import { components, field } from "./controls.js";
import { button, byId, create, div } from "./dom.js";
import { fader } from "./fader.js";

/** @import { EffectInfo, ModulationInfo, ParamInfo } from "../messages.js" */

const DEFAULT_DEPTH = 0.1;
const dialog = /** @type {HTMLDialogElement} */ (byId("sheet"));
dialog.addEventListener("keydown", (event) => event.key === "Escape" && dialog.close());
dialog.onclose = () => void (dialog.open || dialog.replaceChildren());

/** The sheet closes when the scene changes, since it would then edit the wrong scene. @param {string} title @param {HTMLElement} body */
function openSheet(title, body) {
  const { scene } = state.layout;
  const sheet = div(
    "sheet",
    div(
      "row",
      create("h2", {}, title),
      button("Done", () => dialog.close()),
    ),
    body,
  );
  dialog.replaceChildren(sheet);
  watch(sheet, ["layout"], () => state.layout.scene === scene || dialog.close());
  // Not modal, so that blackout and the dock stay usable.
  dialog.show();
}

/** @param {string} name A signal's name, or a macro's address. */
function signalLabel(name) {
  return name.replace(/^\/macro\//, "macro ");
}

/** @param {ModulationInfo} modulation */
function modulationRow({ from, to, depth, knob, is_own }) {
  const [name, isEditable] = [signalLabel(from), is_own && state.layout.included_from === null];
  const label = `${name} depth`;
  const depthParam = state.layout.globals.find(({ address }) => address === knob);
  if (!isEditable && !depthParam)
    return create("p", {}, `${name} moves it by ${depth}${is_own ? "" : " in every scene"}.`);
  const limit = Math.max(1, Math.abs(depth));
  const localParam = { name: label, address: "", type: "number", help: "", min: -limit, max: limit };
  const commit = (/** @type {number} */ amount) => edit({ do: "attach", from, to, depth: amount });
  const remove = isEditable ? button("✕", () => edit({ do: "detach", from, to }), `Detach ${name}`) : null;
  return div(
    "row",
    depthParam ? fader(depthParam, label) : fader(localParam, label, { amount: depth, commit }),
    remove,
  );
}

/** @param {ParamInfo} param */
function numberSection(param) {
  const { address } = param;
  const isNumber = param.type === "number" || param.type === "whole";
  const input = create("input", { type: "number", step: "any", ariaLabel: `${param.name}, typed` });
  input.onchange = () => void (input.value !== "" && set(address, input.valueAsNumber));
  watch(input, [address], () => document.activeElement === input || (input.value = String(numberAt(address))));

  const signals = create(
    "select",
    {},
    create("option", {}, "Choose…"),
    ...state.layout.attachable.map((value) => create("option", { value }, signalLabel(value))),
  );
  signals.onchange = () => {
    edit({ do: "attach", from: signals.value, to: address, depth: param.type === "trigger" ? 1 : DEFAULT_DEPTH });
    signals.selectedIndex = 0;
  };
  const modulations = div("stack");
  watch(modulations, ["layout"], () =>
    modulations.replaceChildren(...state.layout.modulations.filter(({ to }) => to === address).map(modulationRow)),
  );
  const forget = button("Forget its learned MIDI", () => set("/midi/forget", address));
  watch(
    forget,
    ["mapped"],
    () => (forget.hidden = !state.mapped.some(({ to, is_learned }) => to === address && is_learned)),
  );
  return div(
    "stack",
    isNumber ? div("row", fader(param), input) : null,
    modulations,
    state.layout.included_from === null ? field("Attach a signal", signals) : null,
    forget,
  );
}

/** @param {ParamInfo} param */
export function openParamSheet(param) {
  const sections = param.type === "text" ? [] : components(param).map(numberSection);
  const reset = button("Reset to the file", () => send({ reset: param.address }));
  openSheet(param.address, div("stack", create("p", {}, param.help), ...sections, reset));
}

/** @param {string} chain */
export async function openEffectSheet(chain) {
  /** @type {EffectInfo[]} */
  const effects = await (await fetch("/api/effects")).json();
  const [list, search] = [
    div("stack"),
    create("input", { type: "search", placeholder: "Search", ariaLabel: "Search" }),
  ];
  const add = (/** @type {string} */ effect) => {
    edit({ do: "add", effect, chain, before: null });
    dialog.close();
  };
  search.oninput = () => {
    const found = effects.filter(({ name, description }) =>
      `${name} ${description}`.toLowerCase().includes(search.value.toLowerCase()),
    );
    const section = (/** @type {string} */ heading) => {
      const buttons = found
        .filter(({ group }) => group === heading)
        .map(({ name, description }) =>
          Object.assign(
            button(name, () => add(name)),
            { title: description },
          ),
        );
      return [create("h3", {}, heading), div("tiles", ...buttons)];
    };
    list.replaceChildren(...[...new Set(found.map(({ group }) => group))].flatMap(section));
  };
  search.dispatchEvent(new Event("input"));
  openSheet(`Add to ${chain}`, div("stack", search, list));
}
