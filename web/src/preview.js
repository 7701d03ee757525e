// The live previews. Touching the main one paints with a brush, or drags a magnet.

import { numberAt, setAll, state, watch } from "./connection.js";
import { create, div, onDrag, SHORTEST_PRESS_MS } from "./dom.js";

/** @import { StageInfo } from "../messages.js" */

const RETRY_MS = 200;
/** In picture heights. With a brush in the scene, only a touch this close grabs a magnet. */
const GRAB_RADIUS = 0.08;

/**
 * An image that fetches the next frame as soon as the last has arrived, while it is visible.
 * @param {string} path @param {string} alt @param {() => boolean} isWanted
 */
export function liveImage(path, alt, isWanted = () => true) {
  const image = create("img", { alt, draggable: false });
  const next = async () => {
    const reply = image.offsetParent && !document.hidden && isWanted() ? await fetch(path) : null;
    if (!reply?.ok) throw new Error("no picture");
    const before = image.src;
    image.src = URL.createObjectURL(await reply.blob());
    await image.decode().finally(() => URL.revokeObjectURL(before));
  };
  const loop = () => void next().then(loop, () => setTimeout(loop, RETRY_MS));
  loop();
  return image;
}

/** @param {StageInfo} magnet */
function positionOf({ address }) {
  return [numberAt(`${address}/x`), numberAt(`${address}/y`)];
}

/** @param {StageInfo} magnet */
function magnetHandle(magnet) {
  const element = div("dot");
  return watch(element, [`${magnet.address}/x`, `${magnet.address}/y`], () => {
    const [x, y] = positionOf(magnet);
    element.style.setProperty("--x", `${50 + (100 * x) / state.layout.aspect}%`);
    element.style.setProperty("--y", `${50 - 100 * y}%`);
  });
}

export function preview() {
  const [element, handles] = [div("preview", liveImage("/api/preview.jpg", "The picture")), div("handles")];
  const magnets = () => state.layout.stages.filter(({ effect }) => effect === "magnet");
  /** The ids of the stages that are being dragged. @type {Set<string>} */
  const held = new Set();
  const toPictureCoordinates = (/** @type {number} */ x, /** @type {number} */ y) => [
    (x - 0.5) * state.layout.aspect,
    0.5 - y,
  ];

  onDrag(element, (across, down) => {
    const [x, y] = toPictureCoordinates(across, down);
    const distanceTo = (/** @type {StageInfo} */ magnet) =>
      Math.hypot(positionOf(magnet)[0] - x, positionOf(magnet)[1] - y);
    const [nearest] = magnets()
      .filter(({ id }) => !held.has(id))
      .sort((a, b) => distanceTo(a) - distanceTo(b));
    const brush = state.layout.stages.find(({ id, pointer }) => pointer && !held.has(id));
    const stage = nearest && (!brush || distanceTo(nearest) < GRAB_RADIUS) ? nearest : brush;
    if (!stage) return;
    const [toX, toY, button] = stage.pointer ?? [`${stage.address}/x`, `${stage.address}/y`];
    const move = (/** @type {number} */ across, /** @type {number} */ down) => {
      const [x, y] = toPictureCoordinates(across, down);
      setAll({ [toX]: x, [toY]: y, ...(button && { [button]: 1 }) });
    };
    held.add(stage.id);
    move(across, down);
    return {
      move,
      end() {
        held.delete(stage.id);
        if (button) setTimeout(() => held.has(stage.id) || setAll({ [button]: 0 }), SHORTEST_PRESS_MS);
      },
    };
  });
  element.append(handles);
  return watch(element, ["layout"], () => {
    document.body.style.setProperty("--aspect", String(state.layout.aspect));
    element.classList.toggle("playable", magnets().length > 0 || state.layout.stages.some(({ pointer }) => pointer));
    handles.replaceChildren(...magnets().map(magnetHandle));
  });
}
