// The card of one stage: its name, its tools, and its parameters and files.

import { removeButton, tool } from "./cards.js";
import { state } from "./connection.js";
import { control, toggle } from "./controls.js";
import { button, create, div } from "./dom.js";
import { edit } from "./edits.js";
import { fileField, pathOf } from "./file-fields.js";
import { firEditor } from "./fir.js";
import { keyedList, refresh } from "./keyed-list.js";
import { openParamSheet } from "./param-sheet.js";
import { isPresetChooser, presetChooser } from "./presets.js";
import { dragHandle, reorderable } from "./reorder.js";
import { lookUp } from "./slots.js";
import { isLayer, openStageMenu, remove } from "./stage-menu.js";

/** @import { ParamInfo, StageInfo } from "../messages.js" */

/** What a shader's stage has besides the shader's own inputs. */
const SHADER_SETTINGS = ["over_black", "mix", "blend", "edge"];
const MOST_SHADER_INPUTS = 6;
const PRESET_KNOBS = ["preset", "speed", "reactivity", "zoom", "rotation", "warp", "decay", "feed"];

/** The stages that show every parameter, keyed by scene name and address. */
const expandedStages = new Set();

/** An included scene's own stages can only be edited in its file. @param {string | null} chain */
export function isEditable(chain) {
  return chain === "master" || state.layout.included_from === null;
}

/** The parameters that have a row, and then the files. @param {StageInfo} stage */
function allRows(stage) {
  // With one file there is nothing to choose.
  const isSingle = stage.params.some(({ type, choices = [] }) => type === "clip" && choices.length < 2);
  const unused = ["enabled", ...(isSingle ? ["clip", "preset", "next", "previous", "random", "fade"] : [])];
  const files = !stage.is_in_bus && isEditable(stage.chain) ? stage.files : [];
  return { params: stage.params.filter(({ name }) => !unused.includes(name)), files };
}

/** What is written, changed or modulated, and what the stage cannot do without. @param {StageInfo} stage */
function mainRows(stage) {
  const { params, files } = allRows(stage);
  const moved = [...state.layout.modulations.map(({ to }) => to), ...state.gestures, ...state.unsaved.addresses];
  const isInUse = (/** @type {ParamInfo} */ { address, is_written }) =>
    is_written || moved.some((other) => `${other}/`.startsWith(`${address}/`));
  const names = params.map(({ name }) => name);
  const inputs = stage.shader === null ? [] : names.filter((name) => !SHADER_SETTINGS.includes(name));
  const isVisualiser = stage.files.some(({ type }) => type === "presets");
  const always = isLayer(stage) ? ["blend", "mix"] : isVisualiser ? PRESET_KNOBS : inputs.slice(0, MOST_SHADER_INPUTS);
  const fixed = always.length > 0 || params.some(({ is_written }) => is_written) ? always : names.slice(0, 2);
  const isMain = (/** @type {ParamInfo} */ param) =>
    isInUse(param) || param.name === "amount" || param.type === "text" || param.type === "palette";
  const isNeeded = (/** @type {ParamInfo} */ file) =>
    pathOf(stage, file).reduce(lookUp, stage.written) !== undefined || !["mask", "font", "map"].includes(file.name);
  return {
    params: params.filter((param) => isMain(param) || fixed.includes(param.name)),
    files: files.filter(isNeeded),
  };
}

/** @param {StageInfo} stage */
function moveHandle(stage) {
  return dragHandle(stage.id, (before, chain) =>
    edit(
      isLayer(stage)
        ? { do: "move_layer", layer: stage.id, before: before && before.slice("/fx/".length) }
        : { do: "move", stage: stage.address, chain, before },
    ),
  );
}

/** What a card is built from. It follows all other changes of its stage without being built again. @param {StageInfo} stage */
export function outline({ address, effect, editor, is_in_bus }) {
  return { address, effect, editor, is_in_bus };
}

/** @param {ReturnType<typeof outline>} outline */
export function stageCard({ address, is_in_bus }) {
  const find = () => state.layout.stages.find((stage) => stage.address === address && stage.is_in_bus === is_in_bus);
  let stage = /** @type {StageInfo} */ (find());
  const key = `${address.startsWith("/master/") ? "" : state.layout.scene}${address}`;

  const expandButton = button("", () => {
    if (!expandedStages.delete(key)) expandedStages.add(key);
    refresh(rows);
  });
  expandButton.className = "tool expand";
  const describeRows = () => {
    stage = find() ?? stage;
    const [all, isExpanded] = [allRows(stage), expandedStages.has(key)];
    const { params, files } = isExpanded ? all : mainRows(stage);
    expandButton.textContent = isExpanded ? "Less" : `All ${all.params.length + all.files.length}`;
    expandButton.ariaExpanded = String(isExpanded);
    const fileRows = files.map((param) => ({ param, layers: state.layout.layers }));
    const paramRows = params.map((param) => ({ param: { ...param, is_written: undefined }, layers: null }));
    const isMask = (/** @type {{ param: ParamInfo }} */ { param }) => param.name === "mask";
    return [...fileRows.filter((row) => !isMask(row)), ...paramRows, ...fileRows.filter(isMask)];
  };
  const rows = keyedList(div("params"), describeRows, ({ param, layers }) =>
    layers
      ? div("file", fileField(stage, param))
      : div(
          "row",
          isPresetChooser(stage, param) ? presetChooser(stage, param) : control(param),
          tool("⋯", () => openParamSheet(param), `More of ${stage.id} ${param.name}`),
        ),
  );

  const enabled = stage.params.find(({ name }) => name === "enabled");
  const id = stage.id.split("/").at(-1) ?? "";
  const title = id === stage.effect || isLayer(stage) ? id : `${id} · ${stage.effect}`;
  const name = enabled ? toggle(enabled, title) : create("span", {}, title);
  name.classList.add("title");
  const hasTools = (stage.is_listed || isLayer(stage)) && isEditable(stage.chain);
  const head = hasTools
    ? [
        moveHandle(stage),
        name,
        expandButton,
        tool("⋯", () => openStageMenu(stage), `More of ${stage.id}`),
        removeButton(`Remove ${stage.id}`, () => remove(stage)),
      ]
    : [name, expandButton];
  const editor = stage.editor === "fir" ? firEditor(stage) : null;
  return reorderable(
    create("article", { ariaLabel: stage.id, className: "stage" }, div("stage-head", ...head), editor, rows),
    address,
  );
}
