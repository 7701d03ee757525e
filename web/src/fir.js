// The editor of a `fir` stage: its kernel as a Hinton diagram, the map of what that does, and a pad for its shape.

import { menu, toggle, trigger } from "./controls.js";
import { box, button, clamp, drag, make, surface } from "./dom.js";
import { ECHO_MS } from "./fader.js";
import { balanced, CENTRE, shaped } from "./kernel.js";
import { drawResponse } from "./frequency-response.js";
import { edit, number, set, setAll, state, value, watch } from "./connection.js";

/** @import { Arg, Param, Stage } from "./types.js" */

const SIDE = 450;
/** The weight that fills its cell, and what a drag over the whole diagram adds. */
const FULL = 0.5;
/** What `random` varies about; the show draws the rest by chance. */
const BELL = Array.from(
  { length: 25 },
  (_, n) => 0.33 * Math.exp(-0.45 * (((n % 5) - 2) ** 2 + (Math.floor(n / 5) - 2) ** 2)) - 0.05,
);

/** By scene and stage, so that they outlast the page's rebuilding. @type {Map<string, Record<string, Arg[]>[][]>} */
const histories = new Map();

/** Area is weight, and hollow is negative. @param {CanvasRenderingContext2D} pen @param {number[]} weights @param {number} chosen */
function drawWeights(pen, weights, chosen) {
  const cell = SIDE / 5;
  pen.clearRect(0, 0, SIDE, SIDE);
  weights.forEach((weight, n) => {
    const [x, y] = [((n % 5) + 0.5) * cell, (Math.floor(n / 5) + 0.5) * cell];
    const side = 0.86 * cell * Math.sqrt(Math.min(1, Math.abs(weight) / FULL));
    [pen.strokeStyle, pen.lineWidth] = n === chosen ? ["#ffc46b", 4] : ["#242a36", 2];
    pen.strokeRect(x - cell / 2 + 2, y - cell / 2 + 2, cell - 4, cell - 4);
    [pen.fillStyle, pen.strokeStyle, pen.lineWidth] = [n === CENTRE ? "#8b94a7" : "#e4e8f0", "#e4e8f0", 3];
    pen[weight < 0 ? "strokeRect" : "fillRect"](x - side / 2, y - side / 2, side, side);
  });
}

/** Across is drift from -2 to 4, and up is contrast from 0 to 2, so that both are 1 in the middle. @param {(name: string) => string} at */
function shapePad(at) {
  const pad = box("square xy", box("dot"));
  pad.ariaLabel = "Drift and contrast";
  const play = (/** @type {number} */ x, /** @type {number} */ y) =>
    setAll({ [at("drift")]: 6 * clamp(x) - 2, [at("contrast")]: 2 - 2 * clamp(y) });
  drag(pad, (x, y) => (play(x, y), { move: play }));
  return watch(pad, [at("drift"), at("contrast")], () => {
    pad.style.setProperty("--x", `${100 * clamp((number(at("drift")) + 2) / 6)}%`);
    pad.style.setProperty("--y", `${100 * clamp(1 - number(at("contrast")) / 2)}%`);
  });
}

/** A brush before the stage paints into its image. @param {Stage} stage */
function paintButton(stage) {
  const { stages } = state.layout;
  const hasBrush = stages.slice(0, stages.indexOf(stage)).some(({ pointer }) => pointer);
  const paint = () => {
    set(`${stage.address}/feed`, "always");
    if (!hasBrush) edit({ do: "add", effect: "brush", chain: stage.chain, before: stage.id });
  };
  return Object.assign(button("Paint", paint), { title: "Then draw on the preview", ariaPressed: String(hasBrush) });
}

/** @param {Stage} stage */
export function firEditor(stage) {
  const at = (/** @type {string} */ name) => `${stage.address}/${name}`;
  const param = (/** @type {string} */ name) =>
    /** @type {Param} */ (stage.params.find((param) => param.name === name));
  const key = `${state.layout.scene}${stage.address}`;
  const [undone, redone] = histories.get(key) ?? [[], []];
  histories.set(key, [undone, redone]);
  const [diagram, map] = [surface(SIDE, SIDE, "square"), surface(SIDE, SIDE, "square")];
  Object.assign(diagram.canvas, { tabIndex: 0, ariaLabel: "Kernel" });
  map.canvas.ariaLabel = "Frequency response";
  const [typed, verdict] = [make("input", { type: "number", step: "0.01", ariaLabel: "Weight" }), make("figcaption")];
  let [weights, chosen, heldUntil] = [BELL, 7, 0];

  const draw = () => {
    const { choices = [], lists = [] } = param("kernel");
    const kernel = value(at("kernel"));
    const written =
      kernel.length === 25
        ? kernel.map(Number)
        : kernel[0] === "random"
          ? BELL
          : (lists[choices.indexOf(String(kernel[0]))] ?? BELL);
    if (performance.now() >= heldUntil) weights = shaped(written, number(at("contrast")), number(at("drift")));
    drawWeights(diagram.pen, weights, chosen);
    const fastest = drawResponse(map.pen, weights, number(at("persistence")));
    const growth =
      fastest &&
      `${fastest.strobes ? "Strobes" : "Grows"} fastest at ${Math.round(number(at("spacing")) / Math.hypot(fastest.across, fastest.down))} px, ×${fastest.gain.toFixed(2)} a step`;
    verdict.textContent = `${growth ?? "Nothing grows"}${kernel[0] === "random" ? ", on average" : ""}`;
    if (document.activeElement !== typed) typed.value = String(Number(weights[chosen].toFixed(3)));
    typed.disabled = chosen === CENTRE;
  };
  const snapshot = () => Object.fromEntries(["kernel", "contrast", "drift"].map((name) => [at(name), value(at(name))]));
  const remember = () => {
    undone.push(snapshot());
    redone.length = 0;
  };
  const travel = (/** @type {typeof undone} */ from, /** @type {typeof undone} */ to) => {
    const sets = from.pop();
    if (!sets) return;
    to.push(snapshot());
    setAll(sets);
  };
  const setKernel = (/** @type {Arg | Arg[]} */ kernel) =>
    setAll({ [at("kernel")]: kernel, [at("contrast")]: 1, [at("drift")]: 1 });
  const weigh = (/** @type {number} */ weight) => {
    weights = balanced(weights.with(chosen, clamp(weight, -4, 4)));
    setKernel(weights);
    heldUntil = performance.now() + ECHO_MS;
    setTimeout(draw, ECHO_MS + 20);
    draw();
  };

  drag(diagram.canvas, (x, y) => {
    chosen = 5 * Math.floor(5 * clamp(y, 0, 0.99)) + Math.floor(5 * clamp(x, 0, 0.99));
    draw();
    const from = weights[chosen];
    let isMoving = false;
    return {
      move(_, now) {
        if (chosen === CENTRE || (!isMoving && Math.abs(now - y) < 0.01)) return;
        if (!isMoving) remember();
        isMoving = true;
        weigh(from + (y - now) * FULL);
      },
    };
  });
  diagram.canvas.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -5, ArrowDown: 5 }[event.key];
    if (step) {
      event.preventDefault();
      chosen = (chosen + step + 25) % 25;
      draw();
    } else if (event.key.toLowerCase() === "z" && (event.ctrlKey || event.metaKey)) {
      if (event.shiftKey) travel(redone, undone);
      else travel(undone, redone);
    } else if (/^[-.\d]$/.test(event.key)) {
      typed.focus();
      typed.value = "";
    }
  };
  typed.onchange = () => {
    if (typed.value === "") return;
    remember();
    weigh(typed.valueAsNumber);
  };
  typed.onkeyup = (event) => void (event.key === "Enter" && diagram.canvas.focus());
  drag(map.canvas, (x, y) => {
    const [across, down] = [x, y].map((place) => (place - 0.5) / Math.max(1, number(at("spacing"))));
    setAll({ [at("stripes_x")]: across, [at("stripes_y")]: down, [at("start")]: "stripes", [at("reset")]: [] });
  });

  const presets = menu(param("kernel"), "preset", (name) => (remember(), setKernel(name)));
  const figures = box(
    "figures",
    make("figure", {}, diagram.canvas, make("figcaption", {}, "Drag a weight up or down")),
    make("figure", {}, map.canvas, verdict),
    make("figure", {}, shapePad(at), make("figcaption", {}, "Drift across, contrast up")),
  );
  const history = [button("Undo", () => travel(undone, redone)), button("Redo", () => travel(redone, undone))];
  const tools = box(
    "tiles",
    typed,
    ...history,
    toggle(param("paused"), "Pause"),
    trigger(param("single_step"), "Step"),
    paintButton(stage),
  );
  return watch(
    box("stack", figures, tools, presets),
    ["kernel", "contrast", "drift", "persistence", "spacing"].map(at),
    draw,
  );
}
