// Explore: a grid of live variations of the scene in focus. A tap goes to one, and new ones appear around it.

import { buildFrom, globalParam, sceneInFocus, set, state, watch } from "./connection.js";
import { button, create, div } from "./dom.js";
import { fader } from "./fader.js";
import { learnable } from "./midi-learn.js";

const GLIDE_SECONDS = 0.6;
const RETRY_MS = 200;

/** @param {string} number */
function variationTile(number) {
  const go = () => {
    set("/glide/scene/variation", number, GLIDE_SECONDS);
    tile.animate({ boxShadow: ["0 0 0 3px var(--accent)", "0 0 0 3px transparent"] }, 1000 * GLIDE_SECONDS);
  };
  const tile = button("", go, `Go to variation ${number}`);
  tile.append(create("canvas"));
  return learnable(tile, "/scene/variation", number);
}

/** Fetches one picture, which holds all variations from top to bottom, and shows each in its tile. @param {HTMLElement} grid */
async function showNextPicture(grid) {
  const scene = sceneInFocus();
  const reply = await fetch(state.is_preparing ? "/api/cue/variations.jpg" : "/api/variations.jpg");
  if (!reply.ok) throw new Error("no picture");
  const picture = await createImageBitmap(await reply.blob());
  const canvases = scene === sceneInFocus() ? grid.querySelectorAll("canvas") : [];
  const height = picture.height / canvases.length;
  canvases.forEach((canvas, row) => {
    Object.assign(canvas, { width: picture.width, height });
    canvas.getContext("2d")?.drawImage(picture, 0, -row * height);
    grid.ariaBusy = "false";
  });
  picture.close();
}

/** The show draws the variations only while they are asked for, so nothing is fetched while they are out of sight. @param {HTMLElement} grid */
function playWhileVisible(grid) {
  let [isInView, isPlaying] = [false, false];
  const play = async () => {
    if (isPlaying) return;
    isPlaying = true;
    while (isInView && !document.hidden) {
      await showNextPicture(grid).catch(() => new Promise((resolve) => setTimeout(resolve, RETRY_MS)));
    }
    isPlaying = false;
    grid.ariaBusy = "true";
  };
  new IntersectionObserver((entries) => {
    isInView = entries[entries.length - 1].isIntersecting;
    void play();
  }).observe(grid);
  document.addEventListener("visibilitychange", play);
}

function variationGrid() {
  const grid = Object.assign(div("variations"), { role: "group", ariaLabel: "Variations" });
  buildFrom(
    grid,
    () => globalParam("/scene/variation").choices ?? [],
    (numbers) => numbers.map(variationTile),
  );
  playWhileVisible(grid);
  let shownScene = "";
  return watch(grid, ["layout", "is_preparing"], () => {
    grid.style.setProperty("--shape", String(state.layout.aspect));
    if (shownScene !== sceneInFocus()) grid.ariaBusy = "true";
    shownScene = sceneInFocus();
  });
}

export function explore() {
  const back = button("Back", () => set("/glide/scene/undo", GLIDE_SECONDS), "Back to the look before");
  const others = button("New", () => set("/scene/explore"), "New variations");
  const controls = div(
    "row",
    fader(globalParam("/scene/mutation"), "How far"),
    learnable(back, "/scene/undo"),
    learnable(others, "/scene/explore"),
  );
  return div("explore", variationGrid(), controls);
}
