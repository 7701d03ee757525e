// The grid of scenes, with the tiles that add one and that open a scene's menu.

import { buildFrom, set, state, valueAt, watch } from "./connection.js";
import { button, create, div, fitted } from "./dom.js";
import { expecting } from "./expecting.js";
import { glideOrSet } from "./glide.js";
import { learnable } from "./midi-learn.js";
import { openNewScene } from "./scene-library.js";
import { openSceneMenu } from "./scene-menu.js";
import { markUnsavedIf } from "./unsaved.js";

const grid = div("scenes");

const cue = expecting(() => valueAt("/scene/cue")[0] || null, drawCue);

function drawCue() {
  for (const element of grid.querySelectorAll(".cue-button"))
    element.ariaPressed = String(element instanceof HTMLElement && element.dataset.scene === cue.get());
}

/** @param {string} name */
function toggleCue(name) {
  cue.expect(cue.get() === name ? null : name);
  if (cue.get()) set("/scene/cue", name);
  else set("/scene/uncue");
}

/** While Manage is on, the next tap on a scene opens its menu instead of playing it. */
const manage = button("Manage", () => setManaging(!grid.classList.contains("managing")), "Manage a scene");

/** @param {boolean} isOn */
function setManaging(isOn) {
  grid.classList.toggle("managing", isOn);
  manage.ariaPressed = String(isOn);
}

/** @param {string} name */
function choose(name) {
  if (!grid.classList.contains("managing")) return glideOrSet("/scene/go", name);
  setManaging(false);
  openSceneMenu(name);
}

/** @param {string} name @param {number} index */
function sceneTile(name, index) {
  const image = create("img", { alt: "", draggable: false, hidden: true });
  const go = button("", () => choose(name), `Play ${name}`);
  go.append(image, fitted(name), div("share"));
  markUnsavedIf(go, () => state.unsaved.scenes.includes(index));
  const cueButton = button("Cue", () => toggleCue(name), `Cue ${name}`);
  Object.assign(cueButton, { className: "cue-button", ariaPressed: String(cue.get() === name) }).dataset.scene = name;
  const element = div("scene", learnable(go, "/scene/go", name), learnable(cueButton, "/scene/cue", name));
  return watch(element, ["showing", "shares", "waiting", "upcoming", "thumbnails"], () => {
    go.ariaPressed = String(state.showing === index);
    element.classList.toggle("waiting", state.waiting === index);
    element.classList.toggle("upcoming", state.upcoming === index);
    element.style.setProperty("--share", String(state.shares.find(([scene]) => scene === index)?.[1] ?? 0));
    const path = `/api/thumbnails/${state.layout.setlist}/${index}?${state.run}-${state.thumbnails[index]}`;
    image.hidden = !state.thumbnails[index];
    if (!image.hidden && image.getAttribute("src") !== path) image.src = path;
  });
}

export function sceneGrid() {
  const add = button("+", () => void openNewScene(), "New scene");
  const tools = div("scene-tools", add, manage);
  setManaging(false);
  const describe = () => ({ setlist: state.layout.setlist, names: state.layout.scenes });
  buildFrom(grid, describe, ({ names }) => [...names.map(sceneTile), tools]);
  return watch(grid, ["/scene/cue"], drawCue);
}
