// The banks of the scene in focus, as grids of thumbnails that play their clips, or as a row that chooses a preset.

import { set, state, valueAt, watch } from "./connection.js";
import { trigger } from "./controls.js";
import { button, create, div } from "./dom.js";
import { learnable } from "./midi-learn.js";
import { isPresetChooser, presetSection } from "./presets.js";

/** @import { ParamInfo, StageInfo } from "../messages.js" */

/** The show decodes each thumbnail on demand. Asking for one at a time leaves the browser's few connections free. */
let lastLoad = Promise.resolve();
const visibility = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter(({ isIntersecting }) => isIntersecting)) {
    visibility.unobserve(target);
    const image = /** @type {HTMLImageElement} */ (target);
    lastLoad = lastLoad.then(async () => {
      if (!image.isConnected) return;
      image.src = image.dataset.src ?? "";
      await image.decode().catch(() => image.remove());
    });
  }
});

/** @param {ParamInfo} param @param {string} name @param {number} index @param {string} folder The thumbnails' path. */
function clipTile({ address }, name, index, folder) {
  const image = create("img", { alt: "", draggable: false });
  image.dataset.src = `${folder}?clip=${encodeURIComponent(name)}&run=${state.run}`;
  visibility.observe(image);
  const play = button("", () => set(address, name), `Play ${name}`);
  play.append(image, create("span", {}, name), div("share"));
  const element = div("scene clip", learnable(play, address, name));
  return watch(element, [address, `~${address}`], () => {
    const isChosen = valueAt(address)[0] === name;
    const [playing = isChosen ? index : -1] = valueAt(`~${address}`);
    play.ariaPressed = String(playing === index);
    element.classList.toggle("waiting", isChosen && playing !== index);
  });
}

/** @param {{ stage: StageInfo, index: number, param: ParamInfo }} bank */
function bankSection({ stage, index, param }) {
  const folder = `/api/clips/${state.layout.scenes.indexOf(state.layout.scene)}/${index}`;
  const steps = stage.params.filter(({ name }) => ["previous", "next", "random"].includes(name));
  if (isPresetChooser(stage, param)) return presetSection(stage, param, steps);
  const grid = div("scenes clips", ...(param.choices ?? []).map((name, index) => clipTile(param, name, index, folder)));
  const position = `~${stage.address}/position`;
  watch(grid, [position], () => grid.style.setProperty("--position", String(valueAt(position)[0] ?? 0)));
  return create(
    "div",
    { role: "region", ariaLabel: `Clips of ${stage.id}` },
    div("row", create("h3", {}, stage.id), ...steps.map((step) => trigger(step, step.name))),
    grid,
  );
}

export function banks() {
  const element = div("stack banks follows-focus");
  let builtFor = "";
  return watch(element, ["layout"], () => {
    const { setlist, scene, stages } = state.layout;
    const found = stages.flatMap((stage, index) =>
      stage.params
        .filter(({ type, choices = [] }) => type === "clip" && choices.length > 1)
        .map((param) => ({ stage, index, param })),
    );
    const wanted = JSON.stringify([
      state.run,
      setlist,
      scene,
      found.map(({ index, param }) => [index, param.address, param.choices]),
    ]);
    if (builtFor === wanted) return;
    builtFor = wanted;
    visibility.disconnect();
    element.replaceChildren(...found.map(bankSection));
    element.hidden = found.length === 0;
  });
}
