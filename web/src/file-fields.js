// The fields for a parameter that names a picture, a clip, presets, a font, a LUT, a camera or a layer.

import { depending, removeButton } from "./cards.js";
import { state } from "./connection.js";
import { button, create, div } from "./dom.js";
import { choiceField, textField } from "./fields.js";
import { chooseMedia } from "./media.js";
import { request } from "./media-requests.js";
import { asList, convert, isMap, listIn, lookUp, stageSlot } from "./slots.js";

/** @import { ParamInfo, StageInfo } from "../messages.js" */
/** @import { Slot, Written } from "./slots.js" */
/** @typedef {Parameters<typeof chooseMedia>[0][number]} MediaKind */

/** No file has these names, since a path cannot hold a null character. */
const [PICK_FILE, LAYER] = ["\0file", "\0layer "];

/**
 * A menu of some `choices` and "Choose a file…".
 * @param {string} label @param {Slot} slot @param {MediaKind} kind @param {Record<string, string>} choices Each with its wording.
 * @param {import("./fields.js").FieldOptions} options
 */
export function fileMenu(label, slot, kind, choices, options = {}) {
  /** @type {Slot["update"]} */
  const update = async (change) => {
    const wanted = change(slot.get());
    const value = wanted === PICK_FILE ? await chooseMedia([kind]) : wanted;
    return value === null ? null : slot.update(() => value);
  };
  const names = { ...choices, [PICK_FILE]: "Choose a file…" };
  return choiceField(label, { get: slot.get, update }, () => Object.keys(names), { ...options, names });
}

/** A picture: the source, a layer or a file. @param {string} label @param {Slot} slot @param {string[]} layers */
export function pictureField(label, slot, layers, empty = "none") {
  const choices = { source: "the source", ...(label === "mask" ? {} : { picture: "the picture" }) };
  const named = convert(
    slot,
    (written) => (isMap(written) ? LAYER + lookUp(written, "layer") : written),
    (choice) => (choice?.startsWith(LAYER) ? { layer: choice.slice(LAYER.length) } : choice),
  );
  const ofLayers = Object.fromEntries(layers.map((layer) => [LAYER + layer, `layer ${layer}`]));
  return fileMenu(label, named, "image", { ...choices, ...ofLayers }, { empty });
}

/** One file, or several files and folders. @param {Slot} slot @param {MediaKind} kind @param {string} id The stage's. */
function bankField(slot, kind, id) {
  const files = listIn(slot, { unwrapsOne: true });
  const choose = async (/** @type {(list: Written[], file: string) => Written[]} */ change) => {
    const file = await chooseMedia([kind], { folders: true });
    if (file) void files.update((list) => change(list, file));
  };
  const row = (/** @type {Written} */ file, /** @type {number} */ index, /** @type {Written[]} */ all) => {
    const name = isMap(file) ? `layer ${lookUp(file, "layer")}` : String(file);
    const replace = button("", () => choose((list, chosen) => list.toSpliced(index, 1, chosen)), `Replace ${name}`);
    replace.classList.add("chooser");
    replace.append(create("span", { className: "name" }, "file"), create("span", {}, name));
    const remove = () => files.update((list) => asList(list).filter((other) => other !== file));
    const add = () => choose((list, chosen) => [...list, chosen]);
    return div(
      "row",
      replace,
      all.length > 1 ? removeButton(`Take ${name} out of ${id}`, remove) : null,
      index === all.length - 1 ? button("+", add, `Add a file or a folder to ${id}`) : null,
    );
  };
  const first = button("Choose a file…", () => choose((_, chosen) => [chosen]));
  return depending(
    () => asList(slot.get()),
    (list) => (list.length > 0 ? list.map(row) : [first]),
  );
}

/** A stream's URL in place of the clips. @param {Slot} slot */
function streamField(slot) {
  const url = convert(
    slot,
    (written) => (/^\w{2,}:\/\//.test(written) ? written : undefined),
    (typed, old) => typed ?? old,
  );
  return textField("or a stream", url, { empty: "srt://…" });
}

/** The network is searched for sources only once somebody uses the field. @param {string} label @param {Slot} slot */
function cameraField(label, slot) {
  const known = [...state.layout.cameras, "default", "screen"];
  const element = textField(label, slot, { fallback: "default", suggestions: known });
  element.addEventListener("focusin", async () => {
    /** @type {string[]} */
    const found = await request("/api/cameras")
      .then((reply) => reply.json())
      .catch(() => []);
    const options = [...known, ...found].map((value) => create("option", { value }));
    element.querySelector("datalist")?.replaceChildren(...options);
  });
  return element;
}

/** A shader's own inputs may stand under `inputs`, and must if their name is taken. @param {StageInfo} stage @param {ParamInfo} param */
export function pathOf(stage, { name }) {
  const input = name.replace(/^inputs\//, "");
  const isTaken = input !== name || (name === "file" && stage.shader !== null);
  return isTaken || lookUp(lookUp(stage.written, "inputs"), name) !== undefined ? ["inputs", input] : [name];
}

/** @param {StageInfo} stage @param {ParamInfo} param */
export function fileField(stage, param) {
  const [slot, label] = [stageSlot(stage.address, ...pathOf(stage, param)), param.name.replaceAll("_", " ")];
  const layers = stage.chain === "master" ? [] : state.layout.layers;
  const isBank = param.name === "file" && stage.shader === null;
  if (param.type === "video") return div("stack", bankField(slot, "video", stage.id), streamField(slot));
  if (param.type === "image") return isBank ? bankField(slot, "image", stage.id) : pictureField(label, slot, layers);
  if (param.type === "presets") return bankField(slot, "preset", stage.id);
  if (param.type === "font") return fileMenu(label, slot, "font", { sans: "sans", mono: "mono" }, { fallback: "sans" });
  if (param.type === "lut") return fileMenu(label, slot, "lut", {}, { empty: "none" });
  if (param.type === "camera") return cameraField(label, slot);
  const name = convert(
    slot,
    (written) => (isMap(written) ? lookUp(written, "layer") : written),
    (layer) => layer,
  );
  return choiceField(label, name, () => layers, { empty: layers.length > 0 ? "none" : "add a layer first" });
}
