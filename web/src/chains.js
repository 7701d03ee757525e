// The Edit panel: the scene in focus, with its layers and stages, what moves them, and its settings.

import { depending, heading, note, tool, views } from "./cards.js";
import { globalParam, state } from "./connection.js";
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

/** The effects that bring in a picture of their own. */
const SOURCES = ["image", "video", "camera", "text"];

/** @type {ReturnType<typeof views> | undefined} */
let panel;

/** @param {{ scene: string, included_from: string | null }} scene */
function sceneHead({ scene, included_from }) {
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
  return keyedList(div("tiles"), describe, (param) => trigger(param, param.name.slice(1)));
}

function layerSection() {
  const describe = () => ({ hasLayers: state.layout.layers.length > 0, isOwn: state.layout.included_from === null });
  return depending(describe, ({ hasLayers, isOwn }) => {
    const add = isOwn ? button("+ Layer", () => addLayer(null), "Add a layer") : null;
    const title = hasLayers || isOwn ? heading(hasLayers ? "layers, bottom first" : "one layer", add) : null;
    return [title, hasLayers ? reorderable(stageList(isLayer), "layers", "layers") : null];
  });
}

function stagesView() {
  const saveBus = Object.assign(trigger(globalParam("/master/save"), "Save"), { ariaLabel: "Save the master bus" });
  const describeChains = () => state.layout.chains.map((chain) => ({ chain, from: state.layout.included_from }));
  return [
    envelopePads(),
    layerSection(),
    keyedList(div("stack"), describeChains, ({ chain }) => chainSection(chain)),
    heading("master bus", saveBus),
    stageList(({ is_in_bus }) => is_in_bus),
  ];
}

export function buildChains() {
  const builders = {
    Stages: stagesView,
    Movement: () => [sceneModulations(), macroSection()],
    Settings: () => [sceneSettings()],
  };
  panel = views(builders, () => [state.layout.setlist, state.layout.scene]);
  const head = depending(() => ({ scene: state.layout.scene, included_from: state.layout.included_from }), sceneHead);
  byId("chains").append(head, panel.element);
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
