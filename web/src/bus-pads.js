// The pads under the preview, which play the master bus's stages and envelopes.

import { buildFrom, globalParam, set, state } from "./connection.js";
import { showSwitch, toggle } from "./controls.js";
import { div, holdButton, padButton } from "./dom.js";
import { learnable, MOMENTARY } from "./midi-learn.js";

/** @import { ParamInfo } from "../messages.js" */

/** @typedef {{ label: string, param: ParamInfo, isHeld: boolean }} Pad */

/** Those that toggle come first. @returns {Pad[]} */
function describePads() {
  const { stages, modulations, bus_envelopes } = state.layout;
  const switches = stages.flatMap(({ id, address, params, draws, is_in_bus }) => {
    const param = params.find(({ name }) => name === "enabled");
    if (!is_in_bus || !param) return [];
    const isOnInFile = !param.is_written;
    // Such a stage has its envelope's pad. One of its own would only put that out of action.
    const isPlayedByEnvelope = modulations.some(
      ({ from, to }) =>
        bus_envelopes.includes(from) && (isOnInFile ? to.startsWith(`${address}/`) : to === param.address),
    );
    return isPlayedByEnvelope ? [] : [{ label: id, param, isHeld: !draws && !isOnInFile }];
  });
  const envelopes = bus_envelopes.map((label) => ({ label, param: globalParam(`/envelope/${label}`), isHeld: true }));
  return [...switches, ...envelopes].sort((a, b) => Number(a.isHeld) - Number(b.isHeld));
}

/** @param {Pad} pad */
function pad({ label, param, isHeld }) {
  if (!isHeld) return toggle(param, label, padButton);
  const element = holdButton(label, (isDown) => set(param.address, Number(isDown)));
  element.title = `${label}, while the pad is held`;
  if (param.type === "trigger") return learnable(element, param.address);
  return learnable(showSwitch(element, param.address), param.address, MOMENTARY);
}

export function busPads() {
  const element = Object.assign(div("bus-pads"), { role: "group", ariaLabel: "Master bus pads" });
  return buildFrom(element, describePads, (pads) => pads.map(pad));
}
