// The scenes as a grid, and the crossfader with the scene that is cued.

import { box, button, make } from "./dom.js";
import { fader } from "./fader.js";
import { learnable } from "./midi-learn.js";
import { livePicture } from "./preview.js";
import { global, set, state, value, watch } from "./connection.js";

/** @param {string} name @param {number} index */
function tile(name, index) {
  const image = make("img", { alt: "", draggable: false, hidden: true });
  const go = button("", () => set("/scene/go", name), `Play ${name}`);
  go.append(image, make("span", {}, name), box("share"));
  const cue = button("Cue", () => set("/scene/cue", name), `Cue ${name}`);
  const element = box("scene", learnable(go, "/scene/go", name), learnable(cue, "/scene/cue", name));
  return watch(element, ["/scene/go", "/scene/cue", "shares", "waiting", "thumbnails"], () => {
    go.ariaPressed = String(value("/scene/go")[0] === name);
    cue.ariaPressed = String(value("/scene/cue")[0] === name);
    element.classList.toggle("waiting", state.waiting === index);
    element.style.setProperty("--share", String(state.shares.find(([scene]) => scene === index)?.[1] ?? 0));
    const path = `/api/thumbnails/${state.layout.setlist}/${index}?${state.thumbnails[index]}`;
    image.hidden = !state.thumbnails[index];
    if (!image.hidden && image.getAttribute("src") !== path) image.src = path;
  });
}

export function sceneGrid() {
  const grid = box("scenes");
  let built = "";
  return watch(grid, ["layout"], () => {
    const wanted = JSON.stringify([state.layout.setlist, state.layout.scenes]);
    if (built !== wanted) grid.replaceChildren(...state.layout.scenes.map(tile));
    built = wanted;
  });
}

export function crossfader() {
  const cued = () => value("/scene/cue")[0];
  const picture = livePicture("/api/cue.jpg", "The cued scene", () => Boolean(cued()));
  const slider = fader(global("/scene/crossfade"), "Crossfade");
  return watch(box("row crossfade", slider, box("cue", picture)), ["/scene/cue"], () => {
    picture.hidden = !cued();
    slider.ariaDisabled = String(!cued());
    slider.querySelector(".name")?.replaceChildren(cued() ? `Fade to ${cued()}` : "Cue a scene to fade by hand");
  });
}
