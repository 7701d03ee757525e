// What is always in reach: the master section, the macros and the tempo.

import { toggle, trigger } from "./controls.js";
import { box, make, pad, part } from "./dom.js";
import { fader } from "./fader.js";
import { global, number, state, watch } from "./connection.js";

function beats() {
  const lamps = [0, 1, 2, 3].map(() => make("i"));
  const [bpm, row] = [make("b"), box("beats", ...lamps)];
  return watch(box("tempo", bpm, row), ["/tempo/beat", "/tempo/bpm"], () => {
    bpm.textContent = `${number("/tempo/bpm").toFixed(1)} bpm`;
    lamps.forEach((lamp, beat) => lamp.classList.toggle("lit", Math.floor(number("/tempo/beat")) % 4 === beat));
  });
}

/** It is built again only when the macros are others, so that no finger loses its fader at a change of scene. */
export function buildDock() {
  const macros = state.layout.globals.filter(({ address }) => address.startsWith("/macro/"));
  const [dock, names] = [part("dock"), macros.map(({ name }) => name).join()];
  if (dock.dataset.macros === names) return;
  dock.dataset.macros = names;
  const masters = ["brightness", "trails", "reactivity"].map((name) => global(`/master/${name}`));
  const faders = [...masters, ...macros].map((param) => fader(param, param.name.split("/").at(-1)));
  const pads = [
    trigger(global("/tempo/tap"), "Tap", pad),
    trigger(global("/tempo/downbeat"), "One", pad),
    toggle(global("/master/freeze"), "Freeze", pad),
    trigger(global("/master/clear"), "Clear", pad),
  ];
  dock.replaceChildren(box("faders", ...faders), box("pads", beats(), ...pads));
}
