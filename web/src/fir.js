// The kernel editor, for an effect whose header says `editor: fir`: a diagram of the weights, their frequency response,
// and an XY pad. crates/core/src/effect/roles.rs lists the parameters that it needs.
//
// Each change sets all its addresses in one message, so that it is one undo step.

import { numberAt, setAll, valueAt, watch } from "./connection.js";
import { menu, toggle, trigger } from "./controls.js";
import { clamp, create, createCanvas, div, onDrag } from "./dom.js";
import { drawResponse } from "./frequency-response.js";
import { kernelDiagram } from "./kernel-diagram.js";
import { normalised, withContrastAndDrift } from "./kernel.js";
import { paintSwitch } from "./paint-switch.js";

/** @import { Arg, ParamInfo, StageInfo } from "../messages.js" */
/** @typedef {(name: string) => string} AddressOf */

const MAP_SIZE = 450;
/** For this long after a weight is changed, the show's values may be older than the page's. */
const ECHO_DELAY_MS = 300;
/** The mean of the `random` preset, to which the shader adds random variation. */
const MEAN_RANDOM_KERNEL = Array.from(
  { length: 25 },
  (_, n) => 0.33 * Math.exp(-0.45 * (((n % 5) - 2) ** 2 + (Math.floor(n / 5) - 2) ** 2)) - 0.05,
);

/** The weights of the kernel's own list or of its preset. @param {ParamInfo} kernel */
function writtenWeights({ address, choices = [], lists = [] }) {
  const value = valueAt(address);
  if (value.length === 25) return value.map(Number);
  return (value[0] !== "random" && lists[choices.indexOf(String(value[0]))]) || MEAN_RANDOM_KERNEL;
}

/** @param {string} className @param {HTMLElement} square @param {HTMLElement | string} caption */
function figure(className, square, caption) {
  return create("figure", { className }, square, create("figcaption", {}, caption));
}

/** x is drift from -2 to 4, and y is contrast from 0 to 2, so that both are 1 at the centre. @param {AddressOf} addressOf */
function driftContrastPad(addressOf) {
  const pad = div("kernel-square", div("touch-ring"));
  pad.ariaLabel = "Drift and contrast";
  const moveTo = (/** @type {number} */ x, /** @type {number} */ y) =>
    setAll({ [addressOf("drift")]: 6 * clamp(x) - 2, [addressOf("contrast")]: 2 - 2 * clamp(y) });
  onDrag(pad, (x, y) => (moveTo(x, y), { move: moveTo }));
  watch(pad, [addressOf("drift"), addressOf("contrast")], () => {
    pad.style.setProperty("--x", `${100 * clamp((numberAt(addressOf("drift")) + 2) / 6)}%`);
    pad.style.setProperty("--y", `${100 * clamp(1 - numberAt(addressOf("contrast")) / 2)}%`);
  });
  return figure("kernel-pad", pad, "Drift across, contrast up");
}

/** A tap restarts the image with the stripes at that point. A swipe scrolls the page. @param {AddressOf} addressOf */
function responseMap(addressOf) {
  const { canvas, context } = createCanvas(MAP_SIZE, MAP_SIZE, "kernel-square");
  const caption = create("span");
  canvas.ariaLabel = "Frequency response";
  const restartAt = (/** @type {number} */ x, /** @type {number} */ y) => {
    const [across, down] = [x, y].map((position) => (position - 0.5) / Math.max(1, numberAt(addressOf("spacing"))));
    setAll({
      [addressOf("stripes_x")]: across,
      [addressOf("stripes_y")]: down,
      [addressOf("start")]: "stripes",
      [addressOf("reset")]: [],
    });
  };
  onDrag(canvas, (x, y) => ({ end: (isCancelled) => isCancelled || restartAt(x, y) }));
  const draw = (/** @type {number[]} */ weights) => {
    const fastest = drawResponse(context, weights, numberAt(addressOf("persistence")));
    const growth =
      fastest &&
      `${fastest.strobes ? "Strobes" : "Grows"} fastest at ${Math.round(numberAt(addressOf("spacing")) / Math.hypot(fastest.across, fastest.down))} px, ×${fastest.gain.toFixed(2)} a step`;
    const isRandom = valueAt(addressOf("kernel"))[0] === "random";
    caption.textContent = `${growth ?? "Nothing grows"}${isRandom ? ", on average" : ""}`;
  };
  return { element: figure("kernel-map", canvas, caption), draw };
}

/** @param {StageInfo} stage */
export function firEditor(stage) {
  const addressOf = (/** @type {string} */ name) => `${stage.address}/${name}`;
  const param = (/** @type {string} */ name) =>
    /** @type {ParamInfo} */ (stage.params.find((param) => param.name === name));
  let [weights, heldUntil] = [MEAN_RANDOM_KERNEL, 0];

  const draw = () => {
    const [contrast, drift] = ["contrast", "drift"].map((name) => numberAt(addressOf(name)));
    if (performance.now() >= heldUntil)
      weights = withContrastAndDrift(writtenWeights(param("kernel")), contrast, drift);
    diagram.draw();
    map.draw(weights);
  };
  const setKernel = (/** @type {Arg | Arg[]} */ kernel) =>
    setAll({ [addressOf("kernel")]: kernel, [addressOf("contrast")]: 1, [addressOf("drift")]: 1 });
  let catchUp = 0;
  const setWeight = (/** @type {number} */ cell, /** @type {number} */ weight) => {
    weights = normalised(weights.with(cell, weight));
    setKernel(weights);
    heldUntil = performance.now() + ECHO_DELAY_MS;
    clearTimeout(catchUp);
    catchUp = window.setTimeout(draw, ECHO_DELAY_MS + 20);
    draw();
  };
  const [diagram, map] = [kernelDiagram(() => weights, setWeight), responseMap(addressOf)];

  const tools = div(
    "kernel-tools",
    diagram.input,
    toggle(param("paused"), "Pause"),
    trigger(param("single_step"), "Step"),
    paintSwitch(stage.address),
  );
  const parts = div(
    "kernel-parts",
    figure("kernel-weights", diagram.canvas, "Drag a weight up or down"),
    tools,
    map.element,
    driftContrastPad(addressOf),
    menu(param("kernel"), "preset", setKernel),
  );
  const followed = ["kernel", "contrast", "drift", "persistence", "spacing"].map(addressOf);
  return watch(div("kernel-editor", parts), followed, draw);
}
