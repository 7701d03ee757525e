// The dock, which is always visible and always live: the master controls, the macros and the tempo.

import { buildFrom, globalParam, numberAt, state, watch } from "./connection.js";
import { toggle, trigger } from "./controls.js";
import { button, byId, create, div, padButton } from "./dom.js";
import { fader } from "./fader.js";

/** The screens on which the dock starts folded, to leave room for the scenes. */
const CRAMPED = "(orientation: portrait) and (max-height: 739px), (max-height: 359px)";

/** It also shows the tempo and the beat. */
function tapPad() {
  const beatLights = [0, 1, 2, 3].map(() => create("i"));
  const bpm = create("b");
  const element = trigger(globalParam("/tempo/tap"), "Tap ", padButton);
  element.ariaLabel = "Tap";
  element.classList.add("tempo");
  element.append(bpm, div("beats", ...beatLights));
  return watch(element, ["/tempo/beat", "/tempo/bpm"], () => {
    bpm.textContent = numberAt("/tempo/bpm").toFixed(1);
    beatLights.forEach((light, beat) =>
      light.classList.toggle("lit", Math.floor(numberAt("/tempo/beat")) % 4 === beat),
    );
  });
}

/** On a phone, folds the dock down to one row of faders and the tempo's pads. */
function foldButton() {
  const fold = (/** @type {boolean} */ isFolded) => {
    byId("dock").classList.toggle("folded", isFolded);
    element.ariaExpanded = String(!isFolded);
  };
  const element = button("", () => fold(element.ariaExpanded === "true"), "All faders and pads");
  element.id = "fold";
  const cramped = matchMedia(CRAMPED);
  cramped.onchange = () => fold(cramped.matches);
  fold(cramped.matches);
  return element;
}

export function buildDock() {
  const params = () => [
    ...["brightness", "trails", "reactivity"].map((name) => globalParam(`/master/${name}`)),
    ...state.layout.globals.filter(({ address }) => address.startsWith("/macro/")),
  ];
  const faders = buildFrom(div("faders"), params, (found) =>
    found.map((param) => fader(param, param.name.split("/").at(-1))),
  );
  const pads = [
    tapPad(),
    trigger(globalParam("/tempo/downbeat"), "One", padButton),
    toggle(globalParam("/master/freeze"), "Freeze", padButton),
    trigger(globalParam("/master/clear"), "Clear", padButton),
  ];
  byId("dock").append(faders, div("pads", ...pads, foldButton()));
}
