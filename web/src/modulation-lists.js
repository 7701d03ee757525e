// The lists of modulations: those of the scene in focus, and those for every scene.

import { addressField, addressLabel, paramAt } from "./addresses.js";
import { depending, heading, note } from "./cards.js";
import { numberAt, send, state, watch } from "./connection.js";
import { div } from "./dom.js";
import { entryList } from "./entry-list.js";
import { customFader } from "./fader.js";
import { amountField } from "./fields.js";
import { form } from "./form.js";
import { glideOrSet } from "./glide.js";
import { depthScale } from "./scale.js";
import { definition } from "./schema.js";
import { isOn, keyOf, lookUp, sceneSlot, setlistSlot } from "./slots.js";
import { typedNumber } from "./typed-number.js";

/** @import { ParamInfo } from "../messages.js" */
/** @import { Slot, Written } from "./slots.js" */

/** @param {unknown} name A signal's name, or a macro's address. */
function signalLabel(name) {
  return String(name).replace(/^\/macro\//, "macro ");
}

/** @param {Written} modulation @returns {[string, string]} */
function summary(modulation) {
  const [from, to, depth = 1, bipolar] = ["from", "to", "depth", "bipolar"].map((key) => lookUp(modulation, key));
  return [`${signalLabel(from)} → ${addressLabel(to)}`, `by ${depth}${isOn(bipolar) ? ", both ways" : ""}`];
}

/** A depth that has an address is played like any other value. @param {ParamInfo} knob */
function depthFader(knob) {
  const [{ address }, scale] = [knob, depthScale(Number(knob.max))];
  const [read, write] = [() => numberAt(address), (/** @type {number} */ depth) => glideOrSet(address, depth)];
  const slider = customFader(knob, "Depth", { scale, read, write, reset: () => send({ reset: address }) });
  const typed = typedNumber({ ...knob, name: "Depth" }, scale, read, write);
  return watch(div("row amount", slider.follow(address), typed.element), [address], typed.draw);
}

/** @param {Slot} depth */
function depthField(depth) {
  const max = Math.max(1, Math.abs(depth.get() ?? 1));
  return amountField("Depth", depth, { fallback: 1, isRequired: true, min: -max, max, scale: depthScale(max) });
}

/** @param {Slot} modulation */
function fields(modulation) {
  const schema = definition("modulation");
  const names = Object.fromEntries(state.layout.attachable.map((name) => [name, signalLabel(name)]));
  return [
    ...form(modulation, schema, { from: { label: "Signal", choices: () => state.layout.attachable, names, help: "" } }),
    addressField(keyOf(modulation, "to"), "signal"),
    depending(
      () => paramAt(`/mod/${keyOf(modulation, "id").get()}/depth`),
      (knob) => [knob ? depthFader(knob) : depthField(keyOf(modulation, "depth"))],
    ),
    ...form(modulation, schema, {
      bipolar: { label: "Both ways", help: "" },
      id: { label: "Name", empty: "none", help: "With a name, a macro or a controller can turn the depth." },
    }),
  ];
}

/** @param {Slot} slot @param {string} title @param {string} noun */
function modulationList(slot, title, noun) {
  const create = (/** @type {string} */ to) =>
    paramAt(to)?.type === "trigger" ? { from: "onset", to } : { from: "bass", to, depth: 0.1 };
  const hint = "Let a signal, such as the bass, move a parameter.";
  return entryList(slot, { title, noun, hint, mover: "signal", create, summary, fields });
}

export function setlistModulations() {
  return modulationList(setlistSlot("modulate"), "modulations in every scene", "a modulation to every scene");
}

export function sceneModulations() {
  if (state.layout.included_from === null) return modulationList(sceneSlot("modulate"), "modulations", "a modulation");
  return depending(
    () => state.layout.modulations.filter(({ is_own }) => is_own),
    (modulations) => [heading("modulations"), ...modulations.map((modulation) => note(summary(modulation).join(" ")))],
  );
}
