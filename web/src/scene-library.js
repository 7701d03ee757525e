// The sheet for a new scene: a starter, a copy of any shipped scene, or all the scenes of another setlist.

import { heading, note } from "./cards.js";
import { state } from "./connection.js";
import { button, create, div } from "./dom.js";
import { edit } from "./edits.js";
import { chooseMedia } from "./media.js";
import { addScene } from "./scene-menu.js";
import { closeSheet, openSheet } from "./sheet.js";
import { showMessage } from "./toasts.js";

/** @typedef {{ setlist: string, name: string, description: string, picture: string | null }} ShippedScene */

/** @param {string} name @param {Parameters<typeof addScene>[1]} from */
function start(name, from) {
  closeSheet();
  showMessage(`Making ${name}…`);
  void addScene(name, from);
}

/** @param {string} setlist @param {string[] | null} scenes */
async function include(setlist, scenes) {
  closeSheet();
  if (await edit({ scene: "", do: "include", setlist, scenes })) showMessage(`Included ${setlist}`);
}

/** @param {ShippedScene} scene */
function tile({ setlist, name, description, picture }) {
  const element = button("", () => start(name, { setlist, scene: name }), `Start from ${name} of ${setlist}`);
  element.classList.add("shipped");
  const image = picture
    ? create("img", { loading: "lazy", src: picture, alt: "", draggable: false })
    : div("no-picture");
  element.append(image, create("b", {}, name), create("small", {}, description));
  return element;
}

/** @param {string} setlist @param {ShippedScene[]} scenes */
function group(setlist, scenes) {
  // Two scenes cannot share a name, so those that the setlist already has are left out.
  const missing = scenes.map(({ name }) => name).filter((name) => !state.layout.scenes.includes(name));
  const includeAll = () => include(setlist, missing.length < scenes.length ? missing : null);
  const tiles = scenes.map((scene) => ({
    element: tile(scene),
    text: `${setlist} ${scene.name} ${scene.description}`.toLowerCase(),
  }));
  const element = div(
    "stack",
    heading(setlist, missing.length > 0 ? button("Include all", includeAll, `Include all of ${setlist}`) : null),
    div("shipped-scenes", ...tiles.map(({ element }) => element)),
  );
  return { element, tiles };
}

export async function openNewScene() {
  const includeFile = async () => {
    const file = await chooseMedia(["setlist"]);
    if (file) void include(file, null);
  };
  const search = create("input", { type: "search", placeholder: "Search the shipped scenes", ariaLabel: "Search" });
  const [list, status] = [div("stack"), note("Loading…")];
  const choices = div(
    "chips",
    button("Simple start", () => start("scene", null)),
    button("Include a file…", includeFile),
  );
  void openSheet("New scene", div("stack", choices, search, status, list), { closesWithScene: false, isLarge: true });

  /** @type {ShippedScene[] | null} */
  const shipped = await fetch("/api/scenes")
    .then((reply) => reply.json())
    .catch(() => null);
  if (!shipped) return void (status.textContent = "The show did not send its scenes. Open this again to retry.");
  const setlists = [...new Set(shipped.map(({ setlist }) => setlist))];
  const groups = setlists.map((name) =>
    group(
      name,
      shipped.filter(({ setlist }) => setlist === name),
    ),
  );
  const filter = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    for (const { element, tiles } of groups) {
      for (const tile of tiles) tile.element.hidden = !words.every((word) => tile.text.includes(word));
      element.hidden = tiles.every((tile) => tile.element.hidden);
    }
    status.hidden = groups.some(({ element }) => !element.hidden);
  };
  status.textContent = "No scene matches.";
  search.oninput = filter;
  filter();
  list.append(...groups.map(({ element }) => element));
}
