// The top bar, and the tools that stand in it or beside the picture.

import { globalParam, numberAt, state, watch } from "./connection.js";
import { toggle } from "./controls.js";
import { byId, create, div, padButton } from "./dom.js";
import { messagesButton } from "./errors.js";
import { historyButtons } from "./history.js";
import { learnButton } from "./midi-learn.js";
import { setlistMenu } from "./setlist-menu.js";

export const INPUT_LABELS = ["Sound", "MIDI", "OSC"];
/** A tick or two that are dropped in half a second are a hiccup, and no overload. */
const NOTICEABLE_STEP = 1.1;

/** Shows whether an input is present and active. @param {number} input An index into `INPUT_LABELS`. */
export function indicator(input) {
  const element = create("span", { className: "indicator" }, INPUT_LABELS[input]);
  return watch(element, ["heard", "health", "/signal/level"], () => {
    const isSound = input === 0;
    element.classList.toggle("present", isSound ? state.health.hears_sound : state.heard[input] !== null);
    element.classList.toggle(
      "lit",
      isSound ? state.health.hears_sound && numberAt("/signal/level") > 0.01 : Boolean(state.heard[input]?.is_fresh),
    );
    element.title = state.heard[input]?.text ?? "Nothing yet";
  });
}

function frameRate() {
  const element = create("span", { className: "frame-rate" });
  return watch(element, ["health"], () => {
    const { fps, frame_ms, dropped } = state.health;
    element.textContent = `${fps.toFixed(0)} fps · ${frame_ms.toFixed(1)} ms · ${dropped} dropped`;
  });
}

/** Says what the show does about a GPU that cannot keep up. */
function showOverload() {
  const { step, scale } = state.health;
  const remedies = [];
  if (step >= NOTICEABLE_STEP) remedies.push(`steps ×${step.toFixed(1)}`);
  if (scale < 1) remedies.push(`canvas ${Math.round(100 * scale)}%`);
  Object.assign(byId("overload"), { hidden: remedies.length === 0, textContent: `GPU behind: ${remedies.join(", ")}` });
}

export function buildStatusBar() {
  const blackout = Object.assign(toggle(globalParam("/master/blackout"), "Blackout", padButton), { id: "blackout" });
  const record = Object.assign(toggle(globalParam("/master/record"), "Rec"), { id: "record" });
  const indicators = div("indicators", ...INPUT_LABELS.map((_, input) => indicator(input)));
  byId("tools").append(indicators, frameRate(), messagesButton(), record, learnButton());
  byId("top").prepend(setlistMenu());
  byId("top").append(...historyButtons(), blackout);
  watch(byId("guard"), ["health"], () => (byId("guard").hidden = !state.health.guard_acts));
  watch(byId("overload"), ["health"], showOverload);
}
