// The kernel editor, for an effect whose header says `editor: fir`: a Hinton diagram of the weights, their frequency
// response, and an XY pad. crates/core/src/effect/roles.rs lists the parameters that it needs.

import { edit, numberAt, set, setAll, state, valueAt, watch } from "./connection.js";
import { menu, toggle, trigger } from "./controls.js";
import { button, clamp, create, createCanvas, div, onDrag } from "./dom.js";
import { ECHO_DELAY_MS } from "./fader.js";
import { drawResponse } from "./frequency-response.js";
import { CENTRE, normalised, withContrastAndDrift } from "./kernel.js";

/** @import { Arg, ParamInfo, StageInfo } from "../messages.js" */

const CANVAS_SIZE = 450;
/** The weight that fills a cell. A drag over the diagram's full height changes a weight by this much. */
const FULL_WEIGHT = 0.5;
/** The mean of the `random` preset, to which the shader adds random variation. */
const MEAN_RANDOM_KERNEL = Array.from(
  { length: 25 },
  (_, n) => 0.33 * Math.exp(-0.45 * (((n % 5) - 2) ** 2 + (Math.floor(n / 5) - 2) ** 2)) - 0.05,
);

/** Undo and redo stacks by scene and stage, which survive a rebuild. @type {Map<string, Record<string, Arg[]>[][]>} */
const histories = new Map();

/** A square's area shows its weight. A negative weight is hollow. @param {CanvasRenderingContext2D} context @param {number[]} weights @param {number} selected */
function drawWeights(context, weights, selected) {
  const cell = CANVAS_SIZE / 5;
  context.clearRect(0, 0, CANVAS_SIZE, CANVAS_SIZE);
  weights.forEach((weight, n) => {
    const [x, y] = [((n % 5) + 0.5) * cell, (Math.floor(n / 5) + 0.5) * cell];
    const side = 0.86 * cell * Math.sqrt(Math.min(1, Math.abs(weight) / FULL_WEIGHT));
    [context.strokeStyle, context.lineWidth] = n === selected ? ["#ffc46b", 4] : ["#242a36", 2];
    context.strokeRect(x - cell / 2 + 2, y - cell / 2 + 2, cell - 4, cell - 4);
    [context.fillStyle, context.strokeStyle, context.lineWidth] = [n === CENTRE ? "#8b94a7" : "#e4e8f0", "#e4e8f0", 3];
    context[weight < 0 ? "strokeRect" : "fillRect"](x - side / 2, y - side / 2, side, side);
  });
}

/** x is drift from -2 to 4, and y is contrast from 0 to 2, so that both are 1 at the centre. @param {(name: string) => string} addressOf */
function driftContrastPad(addressOf) {
  const pad = div("square xy", div("dot"));
  pad.ariaLabel = "Drift and contrast";
  const moveTo = (/** @type {number} */ x, /** @type {number} */ y) =>
    setAll({ [addressOf("drift")]: 6 * clamp(x) - 2, [addressOf("contrast")]: 2 - 2 * clamp(y) });
  onDrag(pad, (x, y) => (moveTo(x, y), { move: moveTo }));
  return watch(pad, [addressOf("drift"), addressOf("contrast")], () => {
    pad.style.setProperty("--x", `${100 * clamp((numberAt(addressOf("drift")) + 2) / 6)}%`);
    pad.style.setProperty("--y", `${100 * clamp(1 - numberAt(addressOf("contrast")) / 2)}%`);
  });
}

/** Adds a brush before the stage, unless it has one, to paint into its image. @param {StageInfo} stage */
function paintButton(stage) {
  const { stages } = state.layout;
  const hasBrush = stages.slice(0, stages.indexOf(stage)).some(({ pointer }) => pointer);
  const paint = () => {
    set(`${stage.address}/feed`, "always");
    if (!hasBrush) edit({ do: "add", effect: "brush", chain: stage.chain, before: stage.id });
  };
  return Object.assign(button("Paint", paint), { title: "Then draw on the preview", ariaPressed: String(hasBrush) });
}

/** @param {StageInfo} stage */
export function firEditor(stage) {
  const addressOf = (/** @type {string} */ name) => `${stage.address}/${name}`;
  const param = (/** @type {string} */ name) =>
    /** @type {ParamInfo} */ (stage.params.find((param) => param.name === name));
  const key = `${state.layout.scene}${stage.address}`;
  const [undoStack, redoStack] = histories.get(key) ?? [[], []];
  histories.set(key, [undoStack, redoStack]);
  const [diagram, map] = [
    createCanvas(CANVAS_SIZE, CANVAS_SIZE, "square"),
    createCanvas(CANVAS_SIZE, CANVAS_SIZE, "square"),
  ];
  Object.assign(diagram.canvas, { tabIndex: 0, ariaLabel: "Kernel" });
  map.canvas.ariaLabel = "Frequency response";
  const [weightInput, caption] = [
    create("input", { type: "number", step: "0.01", ariaLabel: "Weight" }),
    create("figcaption"),
  ];
  let [weights, selected, heldUntil] = [MEAN_RANDOM_KERNEL, 7, 0];

  const draw = () => {
    const { choices = [], lists = [] } = param("kernel");
    const kernel = valueAt(addressOf("kernel"));
    const written =
      kernel.length === 25
        ? kernel.map(Number)
        : kernel[0] === "random"
          ? MEAN_RANDOM_KERNEL
          : (lists[choices.indexOf(String(kernel[0]))] ?? MEAN_RANDOM_KERNEL);
    if (performance.now() >= heldUntil)
      weights = withContrastAndDrift(written, numberAt(addressOf("contrast")), numberAt(addressOf("drift")));
    drawWeights(diagram.context, weights, selected);
    const fastest = drawResponse(map.context, weights, numberAt(addressOf("persistence")));
    const growth =
      fastest &&
      `${fastest.strobes ? "Strobes" : "Grows"} fastest at ${Math.round(numberAt(addressOf("spacing")) / Math.hypot(fastest.across, fastest.down))} px, ×${fastest.gain.toFixed(2)} a step`;
    caption.textContent = `${growth ?? "Nothing grows"}${kernel[0] === "random" ? ", on average" : ""}`;
    if (document.activeElement !== weightInput) weightInput.value = String(Number(weights[selected].toFixed(3)));
    weightInput.disabled = selected === CENTRE;
  };
  const snapshot = () =>
    Object.fromEntries(["kernel", "contrast", "drift"].map((name) => [addressOf(name), valueAt(addressOf(name))]));
  const pushUndo = () => {
    undoStack.push(snapshot());
    redoStack.length = 0;
  };
  const restore = (/** @type {typeof undoStack} */ from, /** @type {typeof undoStack} */ to) => {
    const sets = from.pop();
    if (!sets) return;
    to.push(snapshot());
    setAll(sets);
  };
  const setKernel = (/** @type {Arg | Arg[]} */ kernel) =>
    setAll({ [addressOf("kernel")]: kernel, [addressOf("contrast")]: 1, [addressOf("drift")]: 1 });
  const setWeight = (/** @type {number} */ weight) => {
    weights = normalised(weights.with(selected, clamp(weight, -4, 4)));
    setKernel(weights);
    heldUntil = performance.now() + ECHO_DELAY_MS;
    setTimeout(draw, ECHO_DELAY_MS + 20);
    draw();
  };

  onDrag(diagram.canvas, (x, y) => {
    selected = 5 * Math.floor(5 * clamp(y, 0, 0.99)) + Math.floor(5 * clamp(x, 0, 0.99));
    draw();
    const from = weights[selected];
    let isMoving = false;
    return {
      move(_, now) {
        if (selected === CENTRE || (!isMoving && Math.abs(now - y) < 0.01)) return;
        if (!isMoving) pushUndo();
        isMoving = true;
        setWeight(from + (y - now) * FULL_WEIGHT);
      },
    };
  });
  diagram.canvas.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -5, ArrowDown: 5 }[event.key];
    if (step) {
      event.preventDefault();
      selected = (selected + step + 25) % 25;
      draw();
    } else if (event.key.toLowerCase() === "z" && (event.ctrlKey || event.metaKey)) {
      if (event.shiftKey) restore(redoStack, undoStack);
      else restore(undoStack, redoStack);
    } else if (/^[-.\d]$/.test(event.key)) {
      weightInput.focus();
      weightInput.value = "";
    }
  };
  weightInput.onchange = () => {
    if (weightInput.value === "") return;
    pushUndo();
    setWeight(weightInput.valueAsNumber);
  };
  weightInput.onkeyup = (event) => void (event.key === "Enter" && diagram.canvas.focus());
  onDrag(map.canvas, (x, y) => {
    const [across, down] = [x, y].map((position) => (position - 0.5) / Math.max(1, numberAt(addressOf("spacing"))));
    setAll({
      [addressOf("stripes_x")]: across,
      [addressOf("stripes_y")]: down,
      [addressOf("start")]: "stripes",
      [addressOf("reset")]: [],
    });
  });

  const presets = menu(param("kernel"), "preset", (name) => (pushUndo(), setKernel(name)));
  const figures = div(
    "figures",
    create("figure", {}, diagram.canvas, create("figcaption", {}, "Drag a weight up or down")),
    create("figure", {}, map.canvas, caption),
    create("figure", {}, driftContrastPad(addressOf), create("figcaption", {}, "Drift across, contrast up")),
  );
  const history = [
    button("Undo", () => restore(undoStack, redoStack)),
    button("Redo", () => restore(redoStack, undoStack)),
  ];
  const tools = div(
    "tiles",
    weightInput,
    ...history,
    toggle(param("paused"), "Pause"),
    trigger(param("single_step"), "Step"),
    paintButton(stage),
  );
  return watch(
    div("stack", figures, tools, presets),
    ["kernel", "contrast", "drift", "persistence", "spacing"].map(addressOf),
    draw,
  );
}
