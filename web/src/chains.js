// The Edit panel: the scene in focus, with its layers and stages, what moves them, and its settings.

import { depending, heading, note, tool, views } from "./cards.js";
import { globalParam, sceneInFocus, state } from "./connection.js";
import { trigger } from "./controls.js";
import { button, byId, create, div } from "./dom.js";
import { keyedList } from "./keyed-list.js";
import { macroSection } from "./macros.js";
import { sceneModulations } from "./modulation-lists.js";
import { reorderable } from "./reorder.js";
import { duplicateScene, openSceneMenu } from "./scene-menu.js";
import { sceneSettings } from "./scene-settings.js";
import { chainSection, insertStage, stageList } from "./stage-list.js";
import { addLayer, isLayer } from "./stage-menu.js";
import { showPanel } from "./layout.js";

/** @import { StageInfo } from "../messages.js" */

/** The effects that bring in a picture of their own. */
const SOURCES = ["image", "video", "camera", "text"];

/** @type {ReturnType<typeof views> | undefined} */
let panel;

function sceneHead() {
  const { scene, included_from } = state.layout;
  const title = div(
    "row",
    create("h2", {}, scene),
    trigger(globalParam("/scene/reset"), "Reset"),
    tool("⋯", () => openSceneMenu(scene), "More of this scene"),
  );
  if (included_from === null) return [title];
  const origin = note(`Included from ${included_from}. Only its values can change here.`);
  return [
    title,
    div(
      "row",
      origin,
      button("Make my own copy", () => duplicateScene(scene)),
    ),
  ];
}

function envelopePads() {
  const describe = () =>
    state.layout.globals.filter(
      ({ address }) => address.startsWith("/envelope/") && !state.layout.bus_envelopes.includes(address.split("/")[2]),
    );
  return keyedList(div("chips"), describe, (param) => trigger(param, `Fire ${param.address.split("/")[2]}`));
}

/** Children that are built again for each scene. @param {() => (Node | null)[]} build */
function forScene(build) {
  return depending(() => [state.layout.scene, state.layout.included_from], build);
}

/** The layers come first if there are any. Otherwise the button for a second one waits under the chains. */
function sceneChains() {
  const addButton = () =>
    state.layout.included_from === null ? button("+ Layer", () => addLayer(null), "Add a layer") : null;
  const hasLayers = () => state.layout.layers.length > 0;
  const layers = () => [
    heading("layers, bottom first", addButton()),
    reorderable(stageList(isLayer), "layers", "layers"),
  ];
  return [
    depending(hasLayers, (hasAny) => (hasAny ? layers() : [])),
    keyedList(div("stack"), () => state.layout.chains.filter((chain) => chain !== "master"), chainSection),
    depending(hasLayers, (hasAny) => [hasAny ? null : addButton()]),
  ];
}

function busSection() {
  const isInBus = (/** @type {StageInfo} */ stage) => stage.is_in_bus;
  const save = () => Object.assign(trigger(globalParam("/master/save"), "Save"), { ariaLabel: "Save the master bus" });
  return depending(
    () => state.layout.stages.some(isInBus),
    (hasAny) => (hasAny ? [heading("master bus", save()), stageList(isInBus)] : []),
  );
}

/** When the panel comes back into view with another scene, it starts at its top. @param {HTMLElement} element */
function rewindForNewScene(element) {
  let [seen, wasHidden] = ["", false];
  new ResizeObserver(() => {
    if (wasHidden && !element.hidden && seen !== sceneInFocus()) element.scrollTop = 0;
    [seen, wasHidden] = [sceneInFocus(), Boolean(element.hidden)];
  }).observe(element);
}

export function buildChains() {
  panel = views({
    Stages: () => [forScene(sceneChains), chainSection("master"), busSection()],
    Movement: () => [envelopePads(), forScene(() => [sceneModulations()]), macroSection()],
    Settings: () => [forScene(() => [sceneSettings()])],
  });
  byId("chains").append(forScene(sceneHead), panel.element);
  rewindForNewScene(byId("chains"));
}

/** A picture goes into the top layer's source, and anything else into the scene's `post`. @param {string} effect */
function fittingChain(effect) {
  return (SOURCES.includes(effect) && state.layout.chains.findLast((chain) => chain.endsWith("source"))) || "post";
}

/** Adds a stage to the scene in focus, and shows it. @param {string} effect @param {Record<string, unknown>} [settings] */
export function addStage(effect, settings, chain = fittingChain(effect)) {
  showPanel("chains");
  panel?.choose("Stages");
  return insertStage({ effect, settings, chain, before: null });
}
