// The sound and its meters, the rest of the tempo, how scenes change, and what has been arriving.

import { control, field, trigger } from "./controls.js";
import { box, make, part, surface } from "./dom.js";
import { global, number, send, state, watch } from "./connection.js";
import { INPUTS, lamp } from "./status-bar.js";

function inputs() {
  const current = make("option", { hidden: true });
  const select = make(
    "select",
    {},
    current,
    make("option", { value: "default" }, "The system's input"),
    make("option", { value: "off" }, "Off"),
  );
  const found = make("optgroup", { label: "Inputs" });
  const list = async () => {
    /** @type {[string, string][]} */
    const names = await (await fetch("/api/inputs")).json();
    if (names.map(([, id]) => id).join() === found.dataset.ids) return;
    found.dataset.ids = names.map(([, id]) => id).join();
    found.replaceChildren(...names.map(([name, id]) => make("option", { value: id }, `${name} (${id.split(":")[0]})`)));
  };
  select.append(found);
  select.onfocus = list;
  select.onchange = () => {
    send({ listen: select.value });
    select.selectedIndex = 0;
  };
  void list();
  return watch(field("input", select), ["heard"], () => (current.textContent = state.heard[0]?.text ?? ""));
}

function spectrum() {
  const { canvas, pen } = surface(640, 120, "spectrum");
  return watch(canvas, ["spectrum"], () => {
    pen.clearRect(0, 0, 640, 120);
    pen.fillStyle = "#5ad1c0";
    state.spectrum.forEach((bar, n) => pen.fillRect(10 * n + 1, 118 - 1.18 * bar, 8, 120));
  });
}

/** @param {string} name */
function meter(name) {
  const element = box("meter", box("fill"), make("span", {}, name));
  Object.assign(element, { role: "meter", ariaLabel: name, ariaValueMin: "0", ariaValueMax: "1" });
  return watch(element, [`/signal/${name}`], () => {
    element.ariaValueNow = String(number(`/signal/${name}`));
    element.style.setProperty("--to", `${100 * number(`/signal/${name}`)}%`);
  });
}

function arrivals() {
  const row = (/** @type {number} */ input) => {
    const last = make("span", { className: "last" });
    return watch(
      box("row", lamp(input), last),
      ["heard"],
      () => (last.textContent = state.heard[input]?.text ?? "nothing yet"),
    );
  };
  const frames = make("p");
  watch(frames, ["health"], () => {
    const { fps, frame_ms, worst_ms, dropped, late_frames } = state.health;
    frames.textContent = `${fps.toFixed(0)} frames a second, of ${frame_ms.toFixed(1)} ms and at worst ${worst_ms.toFixed(1)}. ${dropped} ticks and ${late_frames} frames of video dropped.`;
  });
  return box("stack arrivals", ...INPUTS.map((_, input) => row(input)), frames);
}

export function buildSetup() {
  const heading = (/** @type {string} */ text) => make("h3", {}, text);
  const one = (/** @type {string} */ address) => control(global(address), address.split("/").at(-1));
  const meters = box("meters");
  watch(meters, ["layout"], () => meters.replaceChildren(...state.layout.signals.map(meter)));
  const steps = Object.entries({ "÷2": "half", "×2": "double", Later: "nudge/later", Earlier: "nudge/earlier" });
  part("setup").append(
    ...[heading("Arriving"), arrivals()],
    ...[heading("Sound"), inputs(), spectrum(), meters, ...["/audio/gain", "/audio/gate"].map(one)],
    ...[heading("Tempo"), ...["/tempo/follow", "/tempo/bpm", "/audio/latency"].map(one)],
    box("row even", ...steps.map(([label, name]) => trigger(global(`/tempo/${name}`), label))),
    ...[heading("Scene changes"), ...["/scene/quantise", "/scene/autopilot"].map(one)],
    ...[heading("Projector"), control(global("/master/test_pattern"), "test pattern")],
  );
}
