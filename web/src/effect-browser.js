// The sheet in which an effect is chosen: an embedded one, or a shader from the show's folders.

import { state } from "./connection.js";
import { button, create, div, onEnter } from "./dom.js";
import { chooseMedia } from "./media.js";
import { addFiles } from "./media-drop.js";
import { fileName, reasonOf, request, shaderStage } from "./media-requests.js";
import { fileTile, PictureLoader, searchField, tile, tileSections } from "./media-tiles.js";
import { uploadButton } from "./media-upload.js";
import { newShader, openShaderFile } from "./shader-editor.js";
import { closeSheet, openSheet } from "./sheet.js";

/** @import { EffectInfo, ShaderFolder, ShaderList } from "../messages.js" */
/** @typedef {{ effect: string, settings?: Record<string, string> } | null} Choice */
/** @typedef {(next: () => Promise<Choice>) => void} Leave Closes the sheet, and makes the choice with `next`. */
/** @typedef {{ name: string, words: string, filter: string, heading: string, make: () => HTMLElement }} Entry */

const [ALL, OWN] = ["All", "Your shaders"];
const GROUP_ORDER = ["Sources", "Motion", "Time", "Colour and focus", "Simulations"];

/** Asks for the file that the effect needs, if any. @param {EffectInfo} info @param {string} chain @returns {Promise<Choice>} */
async function withSettings({ name: effect, needs }, chain) {
  if (!needs) return { effect };
  const [param, kind] = needs;
  const { layers } = state.layout;
  const value =
    kind === "layer"
      ? (layers.find((layer) => !chain.startsWith(`${layer}/`)) ?? layers[0])
      : await chooseMedia([kind], { folders: kind !== "lut" });
  return value ? { effect, settings: { [param]: value } } : null;
}

/** Those that suit the chain come first. @param {EffectInfo[]} effects @param {string} chain @param {Leave} leave @returns {Entry[]} */
function embeddedEntries(effects, chain, leave) {
  const role = chain === "master" ? "post" : chain.split("/").at(-1);
  const readsLayers = chain !== "master" && state.layout.layers.length > 0;
  const rank = (/** @type {EffectInfo} */ info) =>
    (info.chain === role ? 0 : GROUP_ORDER.length) + GROUP_ORDER.indexOf(info.group);
  const usable = effects.filter(({ needs }) => readsLayers || needs?.[1] !== "layer").sort((a, b) => rank(a) - rank(b));
  return usable.map((info) => ({
    name: info.name,
    words: `${info.group} ${info.description}`,
    filter: info.group,
    heading: info.chain === role ? `${info.group} for ${role}` : info.group,
    make() {
      const choose = () => leave(() => withSettings(info, chain));
      const { element, figure } = tile(info.name, info.description.replaceAll("`", "").split(/(?<=\.) /)[0], choose);
      if (info.picture) figure.append(create("img", { loading: "lazy", src: info.picture, alt: "", draggable: false }));
      return element;
    },
  }));
}

/** @param {ShaderFolder} folder @param {PictureLoader} loader @param {Leave} leave @returns {Entry[]} */
function shaderEntries({ name: folder, files }, loader, leave) {
  return files.map((path) => {
    const name = fileName(path).replace(/\.\w+$/, "");
    const choose = (/** @type {boolean} */ isBroken) =>
      leave(async () => (isBroken ? openShaderFile(path).then(() => null) : shaderStage(path)));
    const make = () => fileTile({ path, name, kind: "shader" }, fileName(path), loader, choose);
    return { name, words: `${folder} ${fileName(path)}`, filter: OWN, heading: `${OWN} in ${folder}`, make };
  });
}

/** The entries that have every word of the search, best first. @param {Entry[]} entries @param {string} search */
function found(entries, search) {
  const words = search.split(/\s+/);
  const matching = entries.filter((entry) =>
    words.every((word) => `${entry.name} ${entry.words}`.toLowerCase().includes(word)),
  );
  const rank = (/** @type {Entry} */ { name }) => {
    const own = name.toLowerCase();
    return [own === search, own.startsWith(search), own.includes(search), true].indexOf(true);
  };
  return matching.sort((a, b) => rank(a) - rank(b));
}

/** @param {Entry[]} entries */
function byHeading(entries) {
  /** @type {import("./media-tiles.js").Section[]} */
  const sections = [];
  for (const { heading, make } of entries) {
    if (sections.at(-1)?.heading !== heading) sections.push({ heading, tiles: [] });
    sections.at(-1)?.tiles.push(make);
  }
  return sections;
}

/**
 * Resolves with the stage to add to `chain`, or with `null` if there is none.
 * @param {string} chain @returns {Promise<Choice>}
 */
export async function chooseEffect(chain) {
  const [filters, results, loader] = [div("effect-filters"), div("stack"), new PictureLoader()];
  /** @type {() => Promise<Choice>} */
  let choice = async () => null;
  const leave = (/** @type {typeof choice} */ next) => {
    choice = next;
    closeSheet();
  };
  /** @type {Entry[]} */
  let entries = [];
  let [filter, note, isComplete] = [ALL, "", false];

  const draw = () => {
    const text = search.value.trim().toLowerCase();
    const shown = text ? found(entries, text) : entries.filter((entry) => [ALL, entry.filter].includes(filter));
    const sections = text ? [{ heading: "", tiles: shown.map(({ make }) => make) }] : byHeading(shown);
    const empty = text ? "No effect matches that." : "There are no WGSL or ISF files in the show's folders yet.";
    for (const chip of filters.children) chip.ariaPressed = String(chip.textContent === (text ? ALL : filter));
    loader.clear();
    results.replaceChildren(
      tileSections(sections, "effect-list"),
      create("p", {}, shown.length > 0 ? note : isComplete ? empty : "Looking…"),
    );
  };
  const search = searchField(draw);
  onEnter(search, () => search.value && results.querySelector("button")?.click());
  for (const name of [ALL, OWN, ...GROUP_ORDER]) {
    const select = () => {
      [filter, search.value] = [name, ""];
      draw();
    };
    filters.append(button(name, select));
  }
  const uploading = uploadButton((files) => leave(() => addFiles(files, chain).then(() => null)), { multiple: true });
  const tools = div(
    "row effect-tools",
    search,
    ...uploading,
    button("New shader", () => leave(newShader)),
  );

  const load = async () => {
    entries = embeddedEntries(await (await request("/api/effects")).json(), chain, leave);
    draw();
    /** @type {ShaderList} */
    const { folders, is_cut } = await (await request("/api/shaders")).json();
    const own = folders.flatMap((folder) => shaderEntries(folder, loader, leave));
    entries = entries.concat(own);
    [isComplete, note] = [true, is_cut ? "The show's folders are too large to search in full." : ""];
    // The tiles that are there stay, since a finger may be on one.
    if (search.value || filter === OWN) draw();
    else if (filter === ALL) results.append(tileSections(byHeading(own), "effect-list"));
  };
  load().catch((error) => results.append(create("p", {}, `The effects cannot be listed: ${reasonOf(error)}`)));
  await openSheet(`Add to ${chain}`, div("stack", tools, filters, results), { isLarge: true });
  loader.clear();
  return choice();
}
