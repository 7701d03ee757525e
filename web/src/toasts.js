// Brief messages. They lie over the picture, where they cover no control, and taps pass through them.

import { byId, create } from "./dom.js";

/** @import { LogLine } from "../messages.js" */

const SHOWN_MS = 4000;
const BAD_SHOWN_MS = 9000;
const MOST_SHOWN = 3;
const MOST_KEPT = 30;

/** The latest messages, oldest first. `#toasts` gets a `toast` event for each new one. @type {Omit<LogLine, "id">[]} */
export const pastMessages = [];

/** @param {string} text */
export function showMessage(text, isBad = false) {
  const list = byId("toasts");
  const toast = create("p", { className: isBad ? "toast warning" : "toast" }, text);
  [...list.children].find(({ textContent }) => textContent === text)?.remove();
  // Routine news gives way first, and never pushes a warning out.
  if (list.children.length >= MOST_SHOWN)
    (list.querySelector(":not(.warning)") ?? (isBad ? list.firstElementChild : null))?.remove();
  if (list.children.length < MOST_SHOWN) list.append(toast);
  setTimeout(() => toast.remove(), isBad ? BAD_SHOWN_MS : SHOWN_MS);

  if (pastMessages.push({ text, is_bad: isBad }) > MOST_KEPT) pastMessages.shift();
  list.dispatchEvent(new Event("toast"));
}
