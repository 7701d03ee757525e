// The scene's chains: each stage with its parameters, and the ways to add, move and remove stages.

import { control, toggle, trigger } from "./controls.js";
import { box, button, make, part } from "./dom.js";
import { firEditor } from "./fir.js";
import { openEffects, openParam } from "./sheet.js";
import { edit, global, state } from "./connection.js";

/** @import { Param, Stage } from "./types.js" */

/** The stages that show every parameter, by scene and id. */
const unfolded = new Set();

/** @param {string} chain */
function movable(chain) {
  return state.layout.stages.filter((stage) => stage.chain === chain && stage.is_listed);
}

/** One place up or down, which at the end of a chain is the next chain. @param {Stage} stage @param {number} step */
function moveButton(stage, step) {
  const siblings = movable(stage.chain);
  const place = siblings.indexOf(stage) + step;
  const stays = place >= 0 && place < siblings.length;
  // What all scenes share stays apart from this scene's own.
  const reachable = state.layout.chains.filter((chain) => (chain === "master") === (stage.chain === "master"));
  const chain = stays ? stage.chain : reachable[reachable.indexOf(stage.chain) + step];
  const before = stays ? siblings[place + Number(step > 0)] : step > 0 ? movable(chain)[0] : undefined;
  const move = () => edit({ do: "move", stage: stage.address, chain, before: before?.address ?? null });
  return Object.assign(button(step < 0 ? "↑" : "↓", move, `Move ${stage.id} ${step < 0 ? "up" : "down"}`), {
    disabled: !chain,
  });
}

/** @param {Stage} stage */
function card(stage) {
  const key = `${state.layout.scene}${stage.address}`;
  const enabled = stage.params.find(({ name }) => name === "enabled");
  const params = stage.params.filter((param) => param !== enabled);
  const isMoved = (/** @type {Param} */ { address }) =>
    state.layout.modulations.some(({ to }) => `${to}/`.startsWith(`${address}/`));
  const inUse = params.filter((param) => param.is_written || isMoved(param));
  const main = params.find(({ name }) => name === "amount");
  const first =
    inUse.length > 0 ? params.filter((param) => param === main || inUse.includes(param)) : params.slice(0, 2);
  const row = (/** @type {Param} */ param) =>
    box(
      "row",
      control(param),
      button("⋯", () => openParam(param), `More of ${stage.id} ${param.name}`),
    );

  const rows = box("params");
  const fold = button("", () => {
    if (!unfolded.delete(key)) unfolded.add(key);
    draw();
  });
  const draw = () => {
    rows.replaceChildren(...(unfolded.has(key) ? params : first).map(row));
    fold.textContent = unfolded.has(key) ? "Less" : `All ${params.length}`;
  };
  draw();
  const title = stage.id.split("/").at(-1) === stage.effect ? stage.id : `${stage.id} · ${stage.effect}`;
  const name = Object.assign(enabled ? toggle(enabled, title) : make("span", {}, title), { title: stage.description });
  name.classList.add("title");
  const remove = button("✕", () => edit({ do: "remove", stage: stage.address }), `Remove ${stage.id}`);
  const tools = stage.is_listed ? [moveButton(stage, -1), moveButton(stage, 1), remove] : [];
  const isFir = stage.effect === "fir" && stage.params.some(({ name }) => name === "single_step");
  return make(
    "article",
    { ariaLabel: stage.id },
    box("row head", name, fold, ...tools),
    isFir ? firEditor(stage) : null,
    rows,
  );
}

export function buildChains() {
  const { scene, stages, globals } = state.layout;
  const chains = state.layout.chains.flatMap((chain) => [
    box(
      "row",
      make("h3", {}, chain === "master" ? "after every scene" : chain.replace("/", " · ")),
      button("+ Add", () => openEffects(chain), `Add to ${chain}`),
    ),
    ...stages.filter((stage) => stage.chain === chain).map(card),
  ]);
  const envelopes = globals
    .filter(({ address }) => address.startsWith("/envelope/"))
    .map((param) => trigger(param, param.name.slice(1)));
  const head = box(
    "row",
    make("h2", {}, scene),
    trigger(global("/scene/reset"), "Reset"),
    trigger(global("/scene/save"), "Save"),
  );
  part("chains").replaceChildren(head, box("tiles", ...envelopes), ...chains);
}
