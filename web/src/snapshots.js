// The eight snapshots of the scene in focus, with the buttons that store and clear them.

import { globalParam, set, state, watch } from "./connection.js";
import { button, div } from "./dom.js";
import { glideOrSet } from "./glide.js";
import { learnable } from "./midi-learn.js";

/** @typedef {"recall" | "store" | "clear"} Action */

/** @param {string} slot @param {Action} action @param {() => void} onDone */
function slotButton(slot, action, onDone) {
  const isFilled = () => state.snapshots.includes(Number(slot));
  const act = () => {
    if (action === "recall" && isFilled()) return glideOrSet("/snapshot/recall", slot);
    set(action === "clear" ? "/snapshot/clear" : "/snapshot/store", slot);
    onDone();
  };
  const element = learnable(button(slot, act, `Snapshot ${slot}`), `/snapshot/${action}`, slot);
  return watch(element, ["snapshots", "waiting_snapshot"], () => {
    element.classList.toggle("filled", isFilled());
    element.classList.toggle("waiting", state.waiting_snapshot === Number(slot));
    element.title = isFilled() ? `Snapshot ${slot}` : "Empty. Tap to store the scene's values here";
  });
}

/** A tap recalls a slot, or fills an empty one. Store and Clear each change what the next tap does. */
export function snapshotSlots() {
  const slots = div("slots");
  /** @param {Action} action */
  const choose = (action) => {
    slots.dataset.action = action;
    store.ariaPressed = String(action === "store");
    clear.ariaPressed = String(action === "clear");
    const names = globalParam("/snapshot/recall").choices ?? [];
    const onDone = () => void (action === "recall" || choose("recall"));
    slots.replaceChildren(...names.map((slot) => slotButton(slot, action, onDone)));
  };
  const actionButton = (/** @type {string} */ text, /** @type {Action} */ action) =>
    button(text, () => choose(slots.dataset.action === action ? "recall" : action), `${text} a snapshot`);
  const [store, clear] = [actionButton("Store", "store"), actionButton("Clear", "clear")];
  choose("recall");
  return div("snapshots follows-focus", slots, div("stack", store, clear));
}
