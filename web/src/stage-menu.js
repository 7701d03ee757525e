// The sheet of a stage or a layer: rename it, duplicate it, edit its shader or remove it.

import { note, removeButton, reveal } from "./cards.js";
import { sceneInFocus, state, valueAt } from "./connection.js";
import { button, div } from "./dom.js";
import { edit } from "./edits.js";
import { nameField } from "./fields.js";
import { pathOf } from "./file-fields.js";
import { openShaderEditor } from "./shader-editor.js";
import { closeSheet, closeSheetUnless, openSheet } from "./sheet.js";
import { lookUp, unusedName, withEntries } from "./slots.js";
import { insertStage, stageElement } from "./stage-list.js";

/** @import { StageInfo } from "../messages.js" */

/** @param {StageInfo} stage */
export function isLayer({ id, is_listed, is_in_bus }) {
  return !is_listed && !is_in_bus && state.layout.layers.includes(id);
}

/** @param {StageInfo} stage */
export function remove(stage) {
  return edit(isLayer(stage) ? { do: "remove_layer", layer: stage.id } : { do: "remove", stage: stage.address });
}

/** @param {string | null} original The layer to copy. */
export async function addLayer(original) {
  const taken = state.layout.stages.map(({ id }) => id);
  const name = unusedName(original ?? `layer${Math.max(state.layout.layers.length, 1) + 1}`, taken);
  const outcome = await edit({ do: "add_layer", name, copy_of: original });
  if (outcome) reveal(stageElement(`/fx/${outcome.added}`));
}

/** What is written for the stage, with the values that have been set since. @param {StageInfo} stage */
function currentSettings(stage) {
  let settings = withEntries(stage.written, { id: undefined });
  for (const param of stage.params) {
    const args = valueAt(param.address).map((arg) => (typeof arg === "number" ? Number(arg.toPrecision(6)) : arg));
    const isSet = state.unsaved.addresses.some((address) => `${address}/`.startsWith(`${param.address}/`));
    if (!isSet || args.length === 0) continue;
    const value = param.type === "switch" ? args[0] !== 0 : args.length > 1 ? args : args[0];
    const [key, input] = pathOf(stage, param);
    settings = withEntries(settings, { [key]: input ? withEntries(lookUp(settings, key), { [input]: value }) : value });
  }
  return settings;
}

/** @param {StageInfo} stage */
function duplicate(stage) {
  const siblings = state.layout.stages.filter(({ chain, is_listed }) => is_listed && chain === stage.chain);
  const file = stage.shader === null ? undefined : lookUp(stage.written, "file");
  const effect = file === undefined ? stage.effect : /\.wgsl$/i.test(file) ? "wgsl" : "isf";
  const before = siblings[siblings.indexOf(stage) + 1]?.address ?? null;
  return insertStage({ effect, settings: currentSettings(stage), chain: stage.chain ?? "", before });
}

/** @param {StageInfo} stage */
export function openStageMenu({ address, id, description, shader }) {
  // Typing a name and then tapping a button renames the stage before the button acts.
  let renamed = Promise.resolve(address);
  const stageAt = (/** @type {string} */ wanted) => state.layout.stages.find((stage) => stage.address === wanted);
  const opened = /** @type {StageInfo} */ (stageAt(address));
  const scene = sceneInFocus();
  const act = (/** @type {(stage: StageInfo) => unknown} */ action) => async () => {
    closeSheet();
    const stage = stageAt(await renamed);
    if (stage && sceneInFocus() === scene) action(stage);
  };
  const rename = async (/** @type {string} */ to) => {
    const from = await renamed;
    const what = isLayer(stageAt(from) ?? opened) ? "layer" : "stage";
    const outcome = edit({ do: "rename", what, from: what === "layer" ? from.slice("/fx/".length) : from, to });
    renamed = outcome.then((isDone) => (isDone ? from.replace(/[^/]*$/, () => to) : from));
    return outcome;
  };
  const copy = act((stage) => (isLayer(stage) ? addLayer(stage.id) : duplicate(stage)));
  const buttons = div(
    "chips",
    button("Duplicate", copy),
    shader === null && !opened.is_listed ? null : button("Edit its shader", act(openShaderEditor)),
    removeButton(`Delete ${id}`, act(remove), "Delete"),
  );
  const body = div("stack", nameField(id, rename), buttons, note(description.replaceAll("`", "")));
  closeSheetUnless(body, () => renamed.then(stageAt));
  void openSheet(isLayer(opened) ? "Layer" : opened.effect, body);
}
