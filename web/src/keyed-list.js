// Lists whose items keep their elements, and so their focus and drags, for as long as they do not change.

import { watch } from "./connection.js";

/** The JSON of the item that each element shows. @type {WeakMap<Element, string>} */
const builtFor = new WeakMap();
/** @type {WeakMap<Element, () => void>} */
const updates = new WeakMap();
/** How many times each element's lists are being held. @type {Map<Element, number>} */
const holds = new Map();

/**
 * Keeps one child in `list` for each item that `describe` finds in the layout.
 * @template {HTMLElement} E
 * @template Item
 * @param {E} list @param {() => Item[]} describe @param {(item: Item) => HTMLElement} build
 */
export function keyedList(list, describe, build, keys = ["layout"]) {
  const update = () => {
    if ([...holds.keys()].some((held) => held.contains(list))) return;
    const focused = list.contains(document.activeElement) ? document.activeElement : null;
    const spare = [...list.children];
    const wanted = describe().map((item) => {
      const json = JSON.stringify(item);
      const found = spare.findIndex((child) => builtFor.get(child) === json);
      const child = found < 0 ? build(item) : spare.splice(found, 1)[0];
      builtFor.set(child, json);
      return child;
    });
    for (const child of spare) child.remove();
    wanted.forEach((child, place) => list.children[place] === child || list.insertBefore(child, list.children[place]));
    if (focused && focused !== document.activeElement) refocus(list, focused);
  };
  updates.set(list, update);
  list.classList.add("keyed");
  return watch(list, keys, update);
}

/** Gives the focus back to `focused`, or to the control that has taken its place. @param {Element} list @param {Element} focused */
function refocus(list, focused) {
  const successor = list.querySelector(`${focused.tagName}[aria-label="${CSS.escape(focused.ariaLabel ?? "")}"]`);
  /** @type {HTMLElement | null} */ (focused.isConnected ? focused : successor)?.focus({ preventScroll: true });
}

/** Brings `list` up to date, after a change that is not in the layout. @param {Element} list */
export function refresh(list) {
  updates.get(list)?.();
}

/** Leaves the lists in `root` as they are, until the returned function is called. @param {Element} root */
export function holdLists(root) {
  holds.set(root, (holds.get(root) ?? 0) + 1);
  return () => {
    holds.set(root, (holds.get(root) ?? 0) - 1);
    if (holds.get(root)) return;
    holds.delete(root);
    root.querySelectorAll(".keyed").forEach(refresh);
  };
}
