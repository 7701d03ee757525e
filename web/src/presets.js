// The presets of a visualiser's stage: the row that steps through them, and the sheet that searches them.

import { set, state, valueAt, watch } from "./connection.js";
import { trigger } from "./controls.js";
import { button, create, div, onEnter } from "./dom.js";
import { apiUrl, fileName, reasonOf, request } from "./media-requests.js";
import { PictureLoader, searchField, showVerdict, tile, tileSections } from "./media-tiles.js";
import { learnable } from "./midi-learn.js";
import { openSheet } from "./sheet.js";
import { showMessage } from "./toasts.js";

/** @import { ParamInfo, StageInfo } from "../messages.js" */

const [ALL, FAVOURITES] = ["All", "★ Favourites"];
const MOST_FOLDERS = 24;

/** The names of the favourites, without their folders. @type {Set<string>} */
let favourites = new Set();
/** The search and the filter that each stage's sheet had last. @type {Map<string, [string, string]>} */
const lastSearches = new Map();

/** Makes a request whose reply has all of the favourites, and shows those on every star. @param {RequestInit} [options] */
async function updateFavourites(options) {
  try {
    favourites = new Set(await (await request("/api/presets/favourites", options)).json());
  } catch (error) {
    showMessage(`The favourites cannot be kept: ${reasonOf(error)}`, true);
  }
  for (const element of document.querySelectorAll(".star")) element.dispatchEvent(new Event("favourites"));
}

/** A button that marks a favourite. Call `show` when the name has changed. @param {() => string} nameOf */
function star(nameOf) {
  const mark = () => {
    const name = fileName(nameOf());
    const body = JSON.stringify({ name, is_favourite: !favourites.has(name) });
    void updateFavourites({ method: "PUT", headers: { "Content-Type": "application/json" }, body });
  };
  const element = button("★", mark);
  const show = () => {
    element.ariaPressed = String(favourites.has(fileName(nameOf())));
    element.ariaLabel = element.title = `Favourite ${fileName(nameOf())}`;
  };
  element.className = "star";
  element.addEventListener("favourites", show);
  show();
  return { element, show };
}

/** The names of the preset that is chosen, and of the one that plays until the beat comes. @param {ParamInfo} param */
function chosenAndPlaying({ address, choices = [] }) {
  const [chosen, [index]] = [String(valueAt(address)[0] ?? ""), valueAt(`~${address}`)];
  return [chosen, choices[Number(index)] ?? chosen];
}

/** @param {StageInfo} stage @param {ParamInfo} param @param {string} name @param {PictureLoader} loader */
function presetTile(stage, param, name, loader) {
  const folder = name.slice(0, -fileName(name).length - 1).replaceAll("/", " › ");
  const parts = tile(fileName(name), folder, () => set(param.address, name));
  const scene = String(state.layout.scenes.indexOf(state.layout.scene));
  const url = apiUrl("presets/picture", { scene, stage: stage.address, name });
  loader.add(parts.element, async (signal) => void (await showVerdict(parts, url, signal, folder)));
  const element = div("preset", learnable(parts.element, param.address, name), star(() => name).element);
  return watch(element, [param.address, `~${param.address}`], () => {
    const [chosen, playing] = chosenAndPlaying(param);
    parts.element.ariaPressed = String(playing === name);
    element.classList.toggle("waiting", chosen === name && playing !== name);
  });
}

/** The sheet stays open, so that one preset after another can be tried. @param {StageInfo} stage @param {ParamInfo} param */
async function browse(stage, param) {
  const names = param.choices ?? [];
  const folders = [...new Set(names.filter((name) => name.includes("/")).map((name) => name.split("/")[0]))];
  const [filters, results, loader] = [div("effect-filters"), div("stack"), new PictureLoader()];
  const [lastSearch, lastFilter] = lastSearches.get(stage.address) ?? ["", ALL];
  let filter = [FAVOURITES, ...folders].includes(lastFilter) ? lastFilter : ALL;
  const passes = (/** @type {string} */ name) =>
    filter === FAVOURITES ? favourites.has(fileName(name)) : filter === ALL || name.startsWith(`${filter}/`);

  const draw = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    const shown = names.filter((name) => passes(name) && words.every((word) => name.toLowerCase().includes(word)));
    const tiles = shown.map((name) => () => presetTile(stage, param, name, loader));
    const none =
      filter === FAVOURITES && !search.value ? "Tap a preset's ★ to keep it here." : "No preset matches that.";
    lastSearches.set(stage.address, [search.value, filter]);
    for (const chip of filters.children) chip.ariaPressed = String(chip.textContent === filter);
    any.onclick = () => shown.length > 0 && set(param.address, shown[Math.floor(Math.random() * shown.length)]);
    loader.clear();
    results.replaceChildren(
      create("p", { role: "status" }, shown.length > 0 ? `${shown.length} of ${names.length}` : none),
      tileSections([{ heading: "", tiles }], "media-files presets"),
    );
  };
  const [search, any] = [searchField(draw), button("Any of these", () => {})];
  search.value = lastSearch;
  onEnter(search, () => results.querySelector("button")?.click());
  for (const name of [ALL, FAVOURITES, ...(folders.length > 1 ? folders.slice(0, MOST_FOLDERS) : [])]) {
    const select = () => {
      filter = name;
      draw();
    };
    filters.append(button(name, select));
  }
  draw();
  void updateFavourites().then(() => filter === FAVOURITES && draw());
  await openSheet(`Presets of ${stage.id}`, div("stack", div("row", search, any), filters, results), { isLarge: true });
  loader.clear();
}

/** Whether the parameter chooses among a stage's presets. @param {StageInfo} stage @param {ParamInfo} param */
export function isPresetChooser(stage, param) {
  return param.type === "clip" && stage.files.some(({ type }) => type === "presets");
}

/** Names the chosen preset, and opens the sheet. @param {StageInfo} stage @param {ParamInfo} param */
export function presetChooser(stage, param) {
  const [name, favourite] = [create("span", { className: "preset-name" }), star(() => chosenAndPlaying(param)[0])];
  const open = button("", () => browse(stage, param), `Search the presets of ${stage.id}`);
  open.classList.add("chooser");
  open.append(create("span", { className: "name" }, "preset"), name);
  const element = div("row preset-chooser", learnable(open, param.address), favourite.element);
  return watch(element, [param.address, `~${param.address}`], () => {
    const [chosen, playing] = chosenAndPlaying(param);
    name.textContent = name.title = fileName(chosen);
    element.classList.toggle("waiting", chosen !== playing);
    favourite.show();
  });
}

/** @param {StageInfo} stage @param {ParamInfo} param @param {ParamInfo[]} steps Its triggers. */
export function presetSection(stage, param, steps) {
  void updateFavourites();
  return create(
    "div",
    { role: "region", ariaLabel: `Presets of ${stage.id}`, className: "stack" },
    div("row", create("h3", {}, stage.id), ...steps.map((step) => trigger(step, step.name))),
    presetChooser(stage, param),
  );
}
