// Plots a kernel's frequency response. The centre is a flat image (zero frequency), and the edges are the finest stripes.

import { frequencyResponse } from "./kernel.js";

const CELLS = 75;
const GROWTH_THRESHOLD = 1.0005;

/**
 * Draws the map, and returns the frequency that grows fastest, or `null` if none grows.
 * @param {CanvasRenderingContext2D} context @param {number[]} weights @param {number} persistence
 */
export function drawResponse(context, weights, persistence) {
  const side = context.canvas.width;
  const cells = Array.from({ length: CELLS * CELLS }, (_, n) => {
    const [across, down] = [n % CELLS, Math.floor(n / CELLS)].map((cell) => (cell + 0.5) / CELLS - 0.5);
    return { across, down, ...frequencyResponse(weights, persistence, across, down) };
  });
  const fastest = cells.reduce((best, cell) => (cell.gain > best.gain ? cell : best));
  const image = new ImageData(CELLS, CELLS);
  cells.forEach(({ gain, strobes }, n) => {
    const [colour, brightness] =
      gain < GROWTH_THRESHOLD
        ? [[60, 76, 110], gain ** 2]
        : [strobes ? [255, 90, 100] : [90, 225, 190], 0.45 + (0.55 * (gain - 1)) / (fastest.gain - 1)];
    image.data.set([...colour.map((component) => component * brightness), 255], 4 * n);
  });
  context.putImageData(image, 0, 0);
  context.drawImage(context.canvas, 0, 0, CELLS, CELLS, 0, 0, side, side);
  if (fastest.gain < GROWTH_THRESHOLD) return null;
  [context.strokeStyle, context.lineWidth] = ["white", side / 120];
  for (const sign of [1, -1]) {
    context.beginPath();
    context.arc(side * (0.5 + sign * fastest.across), side * (0.5 + sign * fastest.down), side / 30, 0, 2 * Math.PI);
    context.stroke();
  }
  return fastest;
}
