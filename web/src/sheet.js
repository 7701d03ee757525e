// The sheet: a dialog in the place of the panel, which shows one thing at a time.

import { sceneInFocus, watch } from "./connection.js";
import { button, byId, create, div } from "./dom.js";
import { ignoreSecondTouch } from "./taps.js";

const dialog = /** @type {HTMLDialogElement} */ (byId("sheet"));
/** Resolves the promise of the sheet that is open. */
let onGone = () => {};

addEventListener("keydown", (event) => event.key === "Escape" && !event.defaultPrevented && closeSheet());
dialog.addEventListener("close", () => dialog.open || closeSheet());

/**
 * Shows `body` in place of any other sheet. Resolves when it has been closed or replaced.
 * @param {string} title @param {HTMLElement} body
 * @param {{ closesWithScene?: boolean, isLarge?: boolean }} options A sheet that edits the scene in focus must close
 * when the focus moves, or it would edit the wrong scene.
 * @returns {Promise<void>}
 */
export function openSheet(title, body, { closesWithScene = true, isLarge = false } = {}) {
  onGone();
  const head = div("row sheet-head", create("h2", {}, title), button("Done", closeSheet));
  dialog.replaceChildren(head, div("sheet", body));
  dialog.ariaLabel = title;
  document.body.dataset.sheet = isLarge ? "large" : "small";
  const scene = sceneInFocus();
  if (closesWithScene) watch(head, ["layout", "is_preparing"], () => sceneInFocus() === scene || closeSheet());
  // Not modal, so that Blackout and the dock stay usable.
  dialog.show();
  ignoreSecondTouch();
  return new Promise((resolve) => (onGone = resolve));
}

/**
 * Closes the sheet once what it is about has gone, through Undo, another page or the file.
 * @param {HTMLElement} body @param {() => unknown} exists It may return a promise.
 */
export function closeSheetUnless(body, exists) {
  return watch(body, ["layout"], async () => (await exists()) || !body.isConnected || closeSheet());
}

export function closeSheet() {
  if (!dialog.hasChildNodes()) return;
  dialog.close();
  dialog.replaceChildren();
  delete document.body.dataset.sheet;
  ignoreSecondTouch();
  onGone();
}
