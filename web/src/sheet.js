// The sheet that opens over the page: more of one parameter, or the effects that can be added.

import { field, numbersOf } from "./controls.js";
import { box, button, make, part } from "./dom.js";
import { fader } from "./fader.js";
import { edit, number, send, set, state, watch } from "./connection.js";

/** @import { Modulation, Param } from "./types.js" */

const FIRST_DEPTH = 0.1;
const dialog = /** @type {HTMLDialogElement} */ (part("sheet"));
dialog.addEventListener("keydown", (event) => event.key === "Escape" && dialog.close());
dialog.onclose = () => void (dialog.open || dialog.replaceChildren());

/** It closes when the scene changes, since it would then edit another. @param {string} title @param {HTMLElement} body */
function open(title, body) {
  const { scene } = state.layout;
  const sheet = box(
    "sheet",
    box(
      "row",
      make("h2", {}, title),
      button("Done", () => dialog.close()),
    ),
    body,
  );
  dialog.replaceChildren(sheet);
  watch(sheet, ["layout"], () => state.layout.scene === scene || dialog.close());
  // It is not modal, so that blackout and the dock stay in reach.
  dialog.show();
}

/** @param {Modulation} modulation */
function modulationRow({ from, to, depth, knob, is_own }) {
  const label = `${from} depth`;
  const declared = state.layout.globals.find(({ address }) => address === knob);
  if (!is_own && !declared) return make("p", {}, `${from} moves it by ${depth} in every scene.`);
  const reach = Math.max(1, Math.abs(depth));
  const unnamed = { name: label, address: "", type: "number", help: "", min: -reach, max: reach };
  const commit = (/** @type {number} */ amount) => edit({ do: "attach", from, to, depth: amount });
  const remove = is_own ? button("✕", () => edit({ do: "detach", from, to }), `Detach ${from}`) : null;
  return box("row", declared ? fader(declared, label) : fader(unnamed, label, { amount: depth, commit }), remove);
}

/** @param {Param} param */
function numberSection(param) {
  const { address } = param;
  const isNumber = param.type === "number" || param.type === "whole";
  const typed = make("input", { type: "number", step: "any", ariaLabel: `${param.name}, typed` });
  typed.onchange = () => void (typed.value !== "" && set(address, typed.valueAsNumber));
  watch(typed, [address], () => document.activeElement === typed || (typed.value = String(number(address))));

  const signals = make("select", {}, ...["Choose…", ...state.layout.signals].map((name) => make("option", {}, name)));
  signals.onchange = () => {
    edit({ do: "attach", from: signals.value, to: address, depth: param.type === "trigger" ? 1 : FIRST_DEPTH });
    signals.selectedIndex = 0;
  };
  const modulations = box("stack");
  watch(modulations, ["layout"], () =>
    modulations.replaceChildren(...state.layout.modulations.filter(({ to }) => to === address).map(modulationRow)),
  );
  const forget = button("Forget its learned MIDI", () => set("/midi/forget", address));
  watch(
    forget,
    ["mapped"],
    () => (forget.hidden = !state.mapped.some(({ to, is_learned }) => to === address && is_learned)),
  );
  return box(
    "stack",
    isNumber ? box("row", fader(param), typed) : null,
    modulations,
    field("Attach a signal", signals),
    forget,
  );
}

/** @param {Param} param */
export function openParam(param) {
  const sections = param.type === "text" ? [] : numbersOf(param).map(numberSection);
  const reset = button("Reset to the file", () => send({ reset: param.address }));
  open(param.address, box("stack", make("p", {}, param.help), ...sections, reset));
}

/** @param {string} chain */
export async function openEffects(chain) {
  /** @type {{ name: string, group: string, description: string }[]} */
  const effects = await (await fetch("/api/effects")).json();
  const [list, search] = [box("stack"), make("input", { type: "search", placeholder: "Search", ariaLabel: "Search" })];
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
      return [make("h3", {}, heading), box("tiles", ...buttons)];
    };
    list.replaceChildren(...[...new Set(found.map(({ group }) => group))].flatMap(section));
  };
  search.dispatchEvent(new Event("input"));
  open(`Add to ${chain}`, box("stack", search, list));
}
