// The dot that marks what differs from the files.

import { state, watch } from "./connection.js";
import { create } from "./dom.js";

/**
 * @template {HTMLElement} E
 * @param {E} element @param {() => boolean} isUnsaved
 */
export function markUnsavedIf(element, isUnsaved) {
  element.append(create("i", { className: "unsaved-mark" }));
  return watch(element, ["unsaved", "layout"], () => element.classList.toggle("unsaved", isUnsaved()));
}

/**
 * Marks the control of an address, or of a colour's or point's component.
 * @template {HTMLElement} E
 * @param {E} element @param {string} address
 */
export function markUnsaved(element, address) {
  return markUnsavedIf(element, () =>
    state.unsaved.addresses.some((unsaved) => `${address}/`.startsWith(`${unsaved}/`)),
  );
}
