// Touching the large picture paints with a brush, or drags a stage that has a handle, such as a magnet. Positions are
// sent as places on the screen, and the show takes them through the warps.

import { buildFrom, numberAt, send, setAll, state, watch } from "./connection.js";
import { div, onDrag, SHORTEST_PRESS_MS } from "./dom.js";

/** @typedef {{ address: string, x: string, y: string, button?: string }} Target A stage and the addresses that a touch sets. */

/** In picture heights. With a brush in the scene, only a touch this close grabs a handle. */
const GRAB_RADIUS = 0.08;

/** The master chain and the bus are live, so the cued scene's picture does not reach them. @returns {Target[]} */
function targets() {
  const stages = state.layout.stages.filter(({ address }) => !state.is_preparing || address.startsWith("/fx/"));
  return stages.flatMap(({ address, pointer, handle }) => {
    const [x, y, button] = pointer ?? handle ?? [];
    return x && y ? [{ address, x, y, button }] : [];
  });
}

/** @param {Target} target */
function isOn({ address }) {
  return numberAt(`${address}/enabled`) !== 0;
}

/** A ring for a handle, or the sign that a touch paints. @param {Target} target */
function mark(target) {
  const element = target.button ? div("paint-sign", "Paint") : div("touch-ring");
  return watch(element, [`${target.address}/enabled`, ...(target.button ? [] : [target.x, target.y])], () => {
    element.hidden = !isOn(target);
    element.style.setProperty("--x", `${50 + (100 * numberAt(target.x)) / state.layout.aspect}%`);
    element.style.setProperty("--y", `${50 - 100 * numberAt(target.y)}%`);
  });
}

/** From fractions of the picture's sides to heights from its centre. @param {number} across @param {number} down */
function toHeights(across, down) {
  return [(across - 0.5) * state.layout.aspect, 0.5 - down];
}

/** What a touch at this position takes, of the `free` targets. @param {Target[]} free @param {number[]} position */
function choose(free, [x, y]) {
  const distanceTo = (/** @type {Target} */ target) => Math.hypot(numberAt(target.x) - x, numberAt(target.y) - y);
  const [nearest] = free.filter(({ button }) => !button).sort((a, b) => distanceTo(a) - distanceTo(b));
  const brush = free.find(({ button }) => button);
  return nearest && (!brush || distanceTo(nearest) < GRAB_RADIUS) ? nearest : brush;
}

/** Covers the picture. Each finger takes a stage of its own. */
export function touchLayer() {
  const element = div("touch-layer");
  /** The addresses of the stages that a finger holds. @type {Set<string>} */
  const held = new Set();
  onDrag(element, (across, down) => {
    const free = targets().filter((target) => isOn(target) && !held.has(target.address));
    const target = choose(free, toHeights(across, down));
    if (!target) return;
    const { address, button } = target;
    const onScreen = `${address}/on_screen`;
    const move = (/** @type {number} */ across, /** @type {number} */ down) => {
      const [x, y] = toHeights(across, down);
      setAll({ [target.x]: x, [target.y]: y, [onScreen]: 1, ...(button && { [button]: 1 }) });
    };
    const lift = () => {
      if (!button || held.has(address)) return;
      setAll({ [button]: 0 });
      send({ reset: onScreen });
    };
    held.add(address);
    move(across, down);
    return {
      move,
      end() {
        held.delete(address);
        setTimeout(lift, SHORTEST_PRESS_MS);
      },
    };
  });
  return buildFrom(element, targets, (all) => all.map(mark), ["is_preparing"]);
}
