// Prepare: while it is on, this page shows and edits the cued scene, and the audience sees the other.

import { send, state, valueAt, watch } from "./connection.js";
import { button, create, div, shortened } from "./dom.js";
import { expecting } from "./expecting.js";
import { showMessage } from "./toasts.js";

/** @param {HTMLElement} picture It fills the switch. */
export function prepareSwitch(picture) {
  const isOn = expecting(
    () => state.is_preparing,
    (isOn) => (element.ariaPressed = String(isOn)),
  );
  const turn = (/** @type {boolean} */ prepare) => {
    isOn.expect(prepare);
    send({ prepare });
  };
  const element = button("", () => turn(!isOn.get()), "Prepare");
  const caption = create("span");
  element.id = "prepare";
  element.title = "Work on the cued scene while the audience sees the other";
  element.append(picture, caption);
  return watch(element, ["/scene/cue", "is_preparing"], () => {
    const wasPreparing = document.body.classList.contains("preparing");
    element.disabled = !valueAt("/scene/cue")[0];
    // Otherwise the next cue would be prepared unasked.
    if (element.disabled && (wasPreparing || isOn.get())) {
      turn(false);
      showMessage(`Prepare has ended. You are playing ${state.layout.scene} live.`);
    }
    element.ariaPressed = String(isOn.get());
    caption.textContent = state.is_preparing ? "Back to live" : "Prepare";
    document.body.classList.toggle("preparing", state.is_preparing);
  });
}

/** Says on the large picture that it is not what the audience sees. */
export function prepareBanner() {
  const element = div("prepare-banner");
  return watch(element, ["is_preparing", "layout", "shares"], () => {
    element.hidden = !state.is_preparing;
    const { scene, scenes } = state.layout;
    // The crossfader may already have let some of it through.
    const share = Math.round(100 * (state.shares.find(([index]) => scenes[index] === scene)?.[1] ?? 0));
    element.textContent = `Preparing ${shortened(scene)}${share > 0 ? `, ${share}% live` : ""}`;
  });
}
