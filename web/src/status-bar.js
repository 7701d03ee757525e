// The top bar, the errors and notices, and the newest line of the log.

import { globalParam, numberAt, set, state, valueAt, watch } from "./connection.js";
import { toggle } from "./controls.js";
import { button, byId, create, div, padButton } from "./dom.js";
import { learnButton } from "./midi-learn.js";

export const INPUT_LABELS = ["Sound", "MIDI", "OSC"];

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

function setlistMenu() {
  const select = create("select", { ariaLabel: "Setlist", onchange: () => set("/setlist/go", Number(select.value)) });
  let builtFor = "";
  return watch(select, ["layout", "/setlist/go"], () => {
    const wanted = JSON.stringify([state.layout.setlists, valueAt("/setlist/go")]);
    if (builtFor === wanted) return;
    builtFor = wanted;
    select.replaceChildren(
      ...state.layout.setlists.map(([setlistNumber, name]) =>
        create("option", { value: String(setlistNumber), selected: name === valueAt("/setlist/go")[0] }, name),
      ),
    );
  });
}

export function buildStatusBar() {
  const rate = create("span", { className: "frame-rate" });
  watch(rate, ["health"], () => {
    const { fps, frame_ms, dropped, scale } = state.health;
    rate.textContent = `${fps.toFixed(0)} fps · ${frame_ms.toFixed(1)} ms · ${dropped} dropped`;
    if (scale < 1) rate.textContent += ` · canvas ${Math.round(100 * scale)}%`;
  });
  const blackout = toggle(globalParam("/master/blackout"), "Blackout", padButton);
  blackout.id = "blackout";
  const record = Object.assign(toggle(globalParam("/master/record"), "Rec"), { id: "record" });
  byId("top").append(
    setlistMenu(),
    div("indicators", ...INPUT_LABELS.map((_, input) => indicator(input))),
    rate,
    record,
    learnButton(),
    blackout,
  );

  const guard = create("span", { id: "guard", role: "status" }, "Flash guard");
  byId("picture").append(watch(guard, ["health"], () => (guard.hidden = !state.health.guard_acts)));

  const dismiss = button("Dismiss", () => set("/notices/dismiss"));
  watch(byId("errors"), ["errors", "notices"], () => {
    const lines = (/** @type {string[]} */ texts) => texts.map((text) => create("p", {}, text));
    const notices = state.notices.length ? [div("notices", div("", ...lines(state.notices)), dismiss)] : [];
    byId("errors").replaceChildren(...lines(state.errors), ...notices);
  });
  watch(byId("log-line"), ["note", "errors", "notices"], () => {
    const text = state.note?.text ?? "";
    const isShown = [...state.errors, ...state.notices].some((line) => line.startsWith(text));
    byId("log-line").textContent = isShown ? "" : text;
    byId("log-line").classList.toggle("warning", state.note?.is_bad ?? false);
  });
}
