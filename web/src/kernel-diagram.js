// A Hinton diagram of a kernel's weights, which can be dragged, and the field in which the selected one is typed.

import { clamp, create, createCanvas, onDrag } from "./dom.js";
import { CENTRE } from "./kernel.js";

const CANVAS_SIZE = 450;
/** The weight that fills a cell. A drag over the diagram's full height changes a weight by this much. */
const FULL_WEIGHT = 0.5;
const MAX_WEIGHT = 4;
/** A press that moves less than this share of the diagram's height only selects. */
const DRAG_THRESHOLD = 0.03;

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

/**
 * Call `draw` whenever the weights change.
 * @param {() => number[]} getWeights @param {(cell: number, weight: number) => void} setWeight
 */
export function kernelDiagram(getWeights, setWeight) {
  const { canvas, context } = createCanvas(CANVAS_SIZE, CANVAS_SIZE, "kernel-square");
  Object.assign(canvas, { tabIndex: 0, ariaLabel: "Kernel" });
  const input = create("input", { type: "number", step: "0.01", ariaLabel: "Weight" });
  let [selected, isTyping] = [7, false];
  const draw = () => {
    drawWeights(context, getWeights(), selected);
    if (!isTyping) input.value = String(Number(getWeights()[selected].toFixed(3)));
    input.disabled = selected === CENTRE;
  };
  const change = (/** @type {number} */ cell, /** @type {number} */ weight) =>
    setWeight(cell, clamp(weight, -MAX_WEIGHT, MAX_WEIGHT));

  onDrag(canvas, (x, y) => {
    // A number that is being typed belongs to the cell that was selected.
    input.blur();
    const cell = (selected = 5 * Math.floor(5 * clamp(y, 0, 0.99)) + Math.floor(5 * clamp(x, 0, 0.99)));
    draw();
    const from = getWeights()[cell];
    let isMoving = false;
    return {
      move(_, now) {
        isMoving ||= cell !== CENTRE && Math.abs(now - y) >= DRAG_THRESHOLD;
        if (isMoving) change(cell, from + (y - now) * FULL_WEIGHT);
      },
    };
  });
  canvas.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -5, ArrowDown: 5 }[event.key];
    if (step) {
      event.preventDefault();
      selected = (selected + step + 25) % 25;
      draw();
    } else if (/^[-.\d]$/.test(event.key) && !event.ctrlKey && !event.metaKey && !input.disabled) {
      input.focus();
      input.value = "";
    }
  };
  input.oninput = () => (isTyping = true);
  input.onblur = () => ((isTyping = false), draw());
  input.onchange = () => {
    isTyping = false;
    if (Number.isFinite(input.valueAsNumber)) change(selected, input.valueAsNumber);
    else draw();
  };
  input.onkeyup = (event) => void (event.key === "Enter" && canvas.focus());
  return { canvas, input, draw };
}
