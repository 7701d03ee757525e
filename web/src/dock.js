// The dock, which is always visible: the master controls, the macros and the tempo.

import { globalParam, numberAt, state, watch } from "./connection.js";
import { toggle, trigger } from "./controls.js";
import { byId, create, div, padButton } from "./dom.js";
import { fader } from "./fader.js";

function tempoDisplay() {
  const beatLights = [0, 1, 2, 3].map(() => create("i"));
  const [bpm, row] = [create("b"), div("beats", ...beatLights)];
  return watch(div("tempo", bpm, row), ["/tempo/beat", "/tempo/bpm"], () => {
    bpm.textContent = `${numberAt("/tempo/bpm").toFixed(1)} bpm`;
    beatLights.forEach((light, beat) =>
      light.classList.toggle("lit", Math.floor(numberAt("/tempo/beat")) % 4 === beat),
    );
  });
}

/** Rebuilds only if the macros have changed, so that a scene change does not interrupt a drag. */
export function buildDock() {
  const macros = state.layout.globals.filter(({ address }) => address.startsWith("/macro/"));
  const [dock, names] = [byId("dock"), macros.map(({ name }) => name).join()];
  if (dock.dataset.macros === names) return;
  dock.dataset.macros = names;
  const masters = ["brightness", "trails", "reactivity"].map((name) => globalParam(`/master/${name}`));
  const faders = [...masters, ...macros].map((param) => fader(param, param.name.split("/").at(-1)));
  const pads = [
    trigger(globalParam("/tempo/tap"), "Tap", padButton),
    trigger(globalParam("/tempo/downbeat"), "One", padButton),
    toggle(globalParam("/master/freeze"), "Freeze", padButton),
    trigger(globalParam("/master/clear"), "Clear", padButton),
  ];
  dock.replaceChildren(div("faders", ...faders), div("pads", tempoDisplay(), ...pads));
}
