// The scene's chains and the master bus: each stage with its parameters, and buttons to add, move and remove stages.

import { edit, globalParam, state } from "./connection.js";
import { control, toggle, trigger } from "./controls.js";
import { button, byId, create, div } from "./dom.js";
import { firEditor } from "./fir.js";
import { openEffectSheet, openParamSheet } from "./sheet.js";

/** @import { ParamInfo, StageInfo } from "../messages.js" */

/** The stages that show every parameter, keyed by scene name and address. */
const expandedStages = new Set();

/** @param {string | null} chain */
function listedStages(chain) {
  return state.layout.stages.filter((stage) => stage.chain === chain && stage.is_listed);
}

/** An included scene's own chains can only be edited in its file. @param {string | null} chain */
function isEditable(chain) {
  return chain === "master" || state.layout.included_from === null;
}

/** Moves a stage up (-1) or down (1). Past the end of its chain, it enters the next. @param {StageInfo} stage @param {number} step */
function moveButton(stage, step) {
  const siblings = listedStages(stage.chain);
  const index = siblings.indexOf(stage) + step;
  const staysInChain = index >= 0 && index < siblings.length;
  // No stage moves into or out of the master chain, which all scenes share.
  const reachable = state.layout.chains.filter((chain) => (chain === "master") === (stage.chain === "master"));
  const chain = staysInChain ? stage.chain : reachable[reachable.findIndex((chain) => chain === stage.chain) + step];
  const before = staysInChain ? siblings[index + Number(step > 0)] : step > 0 ? listedStages(chain)[0] : undefined;
  const move = () => edit({ do: "move", stage: stage.address, chain, before: before?.address ?? null });
  return Object.assign(button(step < 0 ? "↑" : "↓", move, `Move ${stage.id} ${step < 0 ? "up" : "down"}`), {
    disabled: !chain,
  });
}

/** @param {StageInfo} stage */
function stageCard(stage) {
  const key = `${stage.is_in_bus ? "" : state.layout.scene}${stage.address}`;
  const enabled = stage.params.find(({ name }) => name === "enabled");
  // With one file there is nothing to choose.
  const isSingle = stage.params.some(({ type, choices = [] }) => type === "clip" && choices.length < 2);
  const unused = isSingle ? ["clip", "next", "previous", "random", "fade"] : [];
  const params = stage.params.filter((param) => param !== enabled && !unused.includes(param.name));
  const isModulated = (/** @type {ParamInfo} */ { address }) =>
    state.layout.modulations.some(({ to }) => `${to}/`.startsWith(`${address}/`)) || state.gestures.includes(address);
  const inUse = params.filter((param) => param.is_written || isModulated(param));
  const main = params.find(({ name }) => name === "amount");
  const collapsedParams =
    inUse.length > 0 ? params.filter((param) => param === main || inUse.includes(param)) : params.slice(0, 2);
  const row = (/** @type {ParamInfo} */ param) =>
    div(
      "row",
      control(param),
      button("⋯", () => openParamSheet(param), `More of ${stage.id} ${param.name}`),
    );

  const rows = div("params");
  const expandButton = button("", () => {
    if (!expandedStages.delete(key)) expandedStages.add(key);
    draw();
  });
  const draw = () => {
    rows.replaceChildren(...(expandedStages.has(key) ? params : collapsedParams).map(row));
    expandButton.textContent = expandedStages.has(key) ? "Less" : `All ${params.length}`;
  };
  draw();
  const title = stage.id.split("/").at(-1) === stage.effect ? stage.id : `${stage.id} · ${stage.effect}`;
  const name = Object.assign(enabled ? toggle(enabled, title) : create("span", {}, title), {
    title: stage.description,
  });
  name.classList.add("title");
  const remove = button("✕", () => edit({ do: "remove", stage: stage.address }), `Remove ${stage.id}`);
  const tools = stage.is_listed && isEditable(stage.chain) ? [moveButton(stage, -1), moveButton(stage, 1), remove] : [];
  return create(
    "article",
    { ariaLabel: stage.id },
    div("row head", name, expandButton, ...tools),
    stage.editor === "fir" ? firEditor(stage) : null,
    rows,
  );
}

function busSection() {
  const save = Object.assign(trigger(globalParam("/master/save"), "Save"), { ariaLabel: "Save the master bus" });
  const cards = state.layout.stages.filter(({ is_in_bus }) => is_in_bus).map(stageCard);
  return [div("row", create("h3", {}, "master bus"), save), ...cards];
}

export function buildChains() {
  const { scene, included_from, stages, globals, bus_envelopes } = state.layout;
  const chains = state.layout.chains.flatMap((chain) => [
    div(
      "row",
      create("h3", {}, chain === "master" ? "after every scene" : chain.replace("/", " · ")),
      isEditable(chain) ? button("+ Add", () => openEffectSheet(chain), `Add to ${chain}`) : null,
    ),
    ...stages.filter((stage) => stage.chain === chain).map(stageCard),
  ]);
  const envelopes = globals
    .filter(({ address }) => address.startsWith("/envelope/") && !bus_envelopes.includes(address.split("/")[2]))
    .map((param) => trigger(param, param.name.slice(1)));
  const head = div(
    "row",
    create("h2", {}, scene),
    trigger(globalParam("/scene/reset"), "Reset"),
    trigger(globalParam("/scene/save"), "Save"),
  );
  const origin =
    included_from === null ? [] : [create("p", {}, `Included from ${included_from}. Edit its stages there.`)];
  byId("chains").replaceChildren(head, ...origin, div("tiles", ...envelopes), ...chains, ...busSection());
}
