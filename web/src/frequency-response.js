// The map of which stripes a kernel amplifies. Its middle is the flat picture, and its edges are the finest stripes.

import { response } from "./kernel.js";

const CELLS = 75;
const GROWS = 1.0005;

/**
 * Draws the map, and gives the stripes that grow fastest, if any do.
 * @param {CanvasRenderingContext2D} pen @param {number[]} weights @param {number} persistence
 */
export function drawResponse(pen, weights, persistence) {
  const side = pen.canvas.width;
  const cells = Array.from({ length: CELLS * CELLS }, (_, n) => {
    const [across, down] = [n % CELLS, Math.floor(n / CELLS)].map((cell) => (cell + 0.5) / CELLS - 0.5);
    return { across, down, ...response(weights, persistence, across, down) };
  });
  const fastest = cells.reduce((best, cell) => (cell.gain > best.gain ? cell : best));
  const image = new ImageData(CELLS, CELLS);
  cells.forEach(({ gain, strobes }, n) => {
    const [colour, light] =
      gain < GROWS
        ? [[60, 76, 110], gain ** 2]
        : [strobes ? [255, 90, 100] : [90, 225, 190], 0.45 + (0.55 * (gain - 1)) / (fastest.gain - 1)];
    image.data.set([...colour.map((part) => part * light), 255], 4 * n);
  });
  pen.putImageData(image, 0, 0);
  pen.drawImage(pen.canvas, 0, 0, CELLS, CELLS, 0, 0, side, side);
  if (fastest.gain < GROWS) return null;
  [pen.strokeStyle, pen.lineWidth] = ["white", side / 120];
  for (const sign of [1, -1]) {
    pen.beginPath();
    pen.arc(side * (0.5 + sign * fastest.across), side * (0.5 + sign * fastest.down), side / 30, 0, 2 * Math.PI);
    pen.stroke();
  }
  return fastest;
}
