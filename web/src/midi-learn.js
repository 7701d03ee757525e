// MIDI learn: while it is on, touching a control names it, and the next knob that moves is mapped to it.

import { box, button } from "./dom.js";
import { set, state, watch } from "./connection.js";

/** @import { Arg } from "./types.js" */

/** @type {Element | null} */
let chosen = null;

export function learnButton() {
  const element = button("Learn", () => {
    const isOn = document.body.classList.toggle("learning");
    element.ariaPressed = String(isOn);
    if (!isOn) set("/midi/learn");
  });
  element.title = "Tap a control, then turn a knob";
  return watch(element, ["learning"], () => {
    if (state.learning) return;
    chosen?.classList.remove("chosen");
  });
}

/**
 * Lets `element` be learned, and shows what is mapped to it.
 * @template {HTMLElement} E
 * @param {E} element @param {string} address @param {Arg[]} sent What a button is to send.
 */
export function learnable(element, address, ...sent) {
  element.classList.add("learnable");
  element.dataset.address = address;
  const intercept = (/** @type {Event} */ event) => {
    if (!document.body.classList.contains("learning")) return;
    // Blackout is always one tap, and is learned as well.
    if (address !== "/master/blackout") {
      event.stopImmediatePropagation();
      event.preventDefault();
    }
    if (event.type === "click") choose();
  };
  const choose = () => {
    chosen?.classList.remove("chosen");
    (chosen = element).classList.add("chosen");
    set("/midi/learn", address, ...sent);
  };
  for (const type of ["pointerdown", "mousedown", "click"])
    element.addEventListener(type, intercept, { capture: true });
  if (sent.length > 0) return element;
  const tag = box("mapped");
  element.append(tag);
  return watch(element, ["mapped"], () => {
    const mapped = state.mapped.find(({ to }) => to === address);
    tag.textContent = mapped?.control.replace(": true", "").replace(":", "") ?? "";
    tag.classList.toggle("learned", mapped?.is_learned ?? false);
  });
}
