// The top bar, the errors, and the last thing that the show said.

import { toggle } from "./controls.js";
import { box, button, make, pad, part } from "./dom.js";
import { learnButton } from "./midi-learn.js";
import { global, number, set, state, value, watch } from "./connection.js";

export const INPUTS = ["Sound", "MIDI", "OSC"];

/** @param {number} input */
export function lamp(input) {
  const element = make("span", { className: "lamp" }, INPUTS[input]);
  return watch(element, ["heard", "health", "/signal/level"], () => {
    const isSound = input === 0;
    element.classList.toggle("present", isSound ? state.health.hears_sound : state.heard[input] !== null);
    element.classList.toggle(
      "lit",
      isSound ? state.health.hears_sound && number("/signal/level") > 0.01 : Boolean(state.heard[input]?.is_fresh),
    );
    element.title = state.heard[input]?.text ?? "Nothing yet";
  });
}

function setlists() {
  const select = make("select", { ariaLabel: "Setlist", onchange: () => set("/setlist/go", Number(select.value)) });
  let built = "";
  return watch(select, ["layout", "/setlist/go"], () => {
    const wanted = JSON.stringify([state.layout.setlists, value("/setlist/go")]);
    if (built === wanted) return;
    built = wanted;
    select.replaceChildren(
      ...state.layout.setlists.map(([place, name]) =>
        make("option", { value: String(place), selected: name === value("/setlist/go")[0] }, name),
      ),
    );
  });
}

export function buildStatus() {
  const rate = make("span", { className: "rate" });
  watch(rate, ["health"], () => {
    const { fps, frame_ms, dropped, scale } = state.health;
    rate.textContent = `${fps.toFixed(0)} fps · ${frame_ms.toFixed(1)} ms · ${dropped} dropped`;
    if (scale < 1) rate.textContent += ` · canvas ${Math.round(100 * scale)}%`;
  });
  const blackout = toggle(global("/master/blackout"), "Blackout", pad);
  blackout.id = "blackout";
  const record = Object.assign(toggle(global("/master/record"), "Rec"), { id: "record" });
  part("top").append(
    setlists(),
    box("lamps", ...INPUTS.map((_, input) => lamp(input))),
    rate,
    record,
    learnButton(),
    blackout,
  );

  const guard = make("span", { id: "guard", role: "status" }, "Flash guard");
  part("picture").append(watch(guard, ["health"], () => (guard.hidden = !state.health.guard_acts)));

  const dismiss = button("Dismiss", () => set("/notices/dismiss"));
  watch(part("errors"), ["errors", "notices"], () => {
    const lines = (/** @type {string[]} */ texts) => texts.map((text) => make("p", {}, text));
    const notices = state.notices.length ? [box("notices", box("", ...lines(state.notices)), dismiss)] : [];
    part("errors").replaceChildren(...lines(state.errors), ...notices);
  });
  watch(part("note"), ["note", "errors", "notices"], () => {
    const text = state.note?.text ?? "";
    const isShown = [...state.errors, ...state.notices].some((line) => line.startsWith(text));
    part("note").textContent = isShown ? "" : text;
    part("note").classList.toggle("bad", state.note?.is_bad ?? false);
  });
}
