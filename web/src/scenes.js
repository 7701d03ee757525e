// The grid of scenes, and the crossfader with its preview of the cued scene.

import { buildFrom, globalParam, set, state, valueAt, watch } from "./connection.js";
import { button, create, div } from "./dom.js";
import { fader } from "./fader.js";
import { glideOrSet } from "./glide.js";
import { learnable } from "./midi-learn.js";
import { liveImage } from "./preview.js";

/** @param {string} name @param {number} index */
function sceneTile(name, index) {
  const image = create("img", { alt: "", draggable: false, hidden: true });
  const go = button("", () => glideOrSet("/scene/go", name), `Play ${name}`);
  go.append(image, create("span", {}, name), div("share"));
  const cue = button("Cue", () => set("/scene/cue", name), `Cue ${name}`);
  const element = div("scene", learnable(go, "/scene/go", name), learnable(cue, "/scene/cue", name));
  return watch(element, ["/scene/go", "/scene/cue", "shares", "waiting", "upcoming", "thumbnails"], () => {
    go.ariaPressed = String(valueAt("/scene/go")[0] === name);
    cue.ariaPressed = String(valueAt("/scene/cue")[0] === name);
    element.classList.toggle("waiting", state.waiting === index);
    element.classList.toggle("upcoming", state.upcoming === index);
    element.style.setProperty("--share", String(state.shares.find(([scene]) => scene === index)?.[1] ?? 0));
    const path = `/api/thumbnails/${state.layout.setlist}/${index}?${state.thumbnails[index]}`;
    image.hidden = !state.thumbnails[index];
    if (!image.hidden && image.getAttribute("src") !== path) image.src = path;
  });
}

export function sceneGrid() {
  const describe = () => ({ setlist: state.layout.setlist, names: state.layout.scenes });
  return buildFrom(div("scenes"), describe, ({ names }) => names.map(sceneTile));
}

export function crossfader() {
  const cued = () => valueAt("/scene/cue")[0];
  const picture = liveImage("/api/cue.jpg", "The cued scene", () => Boolean(cued()));
  const slider = fader(globalParam("/scene/crossfade"), "Crossfade");
  return watch(div("row crossfade", slider, div("cue", picture)), ["/scene/cue"], () => {
    picture.hidden = !cued();
    slider.ariaDisabled = String(!cued());
    slider.querySelector(".name")?.replaceChildren(cued() ? `Fade to ${cued()}` : "Cue a scene to fade by hand");
  });
}
