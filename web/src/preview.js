// The live pictures. Touching the main one paints with a brush, or drags a magnet.

import { box, drag, make } from "./dom.js";
import { number, setAll, state, watch } from "./connection.js";

/** @import { Stage } from "./types.js" */

const REST_MS = 200;
/** In picture heights. With a brush in the scene, only a touch this near takes a magnet. */
const GRIP = 0.08;

/**
 * An image that asks for each picture when the one before has come, and only while it can be seen.
 * @param {string} path @param {string} alt @param {() => boolean} isWanted
 */
export function livePicture(path, alt, isWanted = () => true) {
  const image = make("img", { alt, draggable: false });
  const next = async () => {
    const reply = image.offsetParent && !document.hidden && isWanted() ? await fetch(path) : null;
    if (!reply?.ok) throw new Error("no picture");
    const before = image.src;
    image.src = URL.createObjectURL(await reply.blob());
    await image.decode().finally(() => URL.revokeObjectURL(before));
  };
  const loop = () => void next().then(loop, () => setTimeout(loop, REST_MS));
  loop();
  return image;
}

/** @param {Stage} magnet */
function placeOf({ address }) {
  return [number(`${address}/x`), number(`${address}/y`)];
}

/** @param {Stage} magnet */
function handle(magnet) {
  const element = box("dot");
  return watch(element, [`${magnet.address}/x`, `${magnet.address}/y`], () => {
    const [x, y] = placeOf(magnet);
    element.style.setProperty("--x", `${50 + (100 * x) / state.layout.aspect}%`);
    element.style.setProperty("--y", `${50 - 100 * y}%`);
  });
}

export function preview() {
  const [element, handles] = [box("preview", livePicture("/api/preview.jpg", "The picture")), box("handles")];
  const magnets = () => state.layout.stages.filter(({ effect }) => effect === "magnet");
  /** The stages that a finger has. @type {Set<string>} */
  const held = new Set();
  const heights = (/** @type {number} */ x, /** @type {number} */ y) => [(x - 0.5) * state.layout.aspect, 0.5 - y];

  drag(element, (across, down) => {
    const [x, y] = heights(across, down);
    const away = (/** @type {Stage} */ magnet) => Math.hypot(placeOf(magnet)[0] - x, placeOf(magnet)[1] - y);
    const [nearest] = magnets()
      .filter(({ id }) => !held.has(id))
      .sort((a, b) => away(a) - away(b));
    const brush = state.layout.stages.find(({ id, pointer }) => pointer && !held.has(id));
    const stage = nearest && (!brush || away(nearest) < GRIP) ? nearest : brush;
    if (!stage) return;
    const [toX, toY, button] = stage.pointer ?? [`${stage.address}/x`, `${stage.address}/y`];
    const move = (/** @type {number} */ across, /** @type {number} */ down) => {
      const [x, y] = heights(across, down);
      setAll({ [toX]: x, [toY]: y, ...(button && { [button]: 1 }) });
    };
    held.add(stage.id);
    move(across, down);
    return {
      move,
      end() {
        held.delete(stage.id);
        // A tap must last a tick to leave its mark.
        if (button) setTimeout(() => held.has(stage.id) || setAll({ [button]: 0 }), 40);
      },
    };
  });
  element.append(handles);
  return watch(element, ["layout"], () => {
    document.body.style.setProperty("--aspect", String(state.layout.aspect));
    element.classList.toggle("playable", magnets().length > 0 || state.layout.stages.some(({ pointer }) => pointer));
    handles.replaceChildren(...magnets().map(handle));
  });
}
