// The fields of a fade: its length, whether it melts, and its transition.

import { depending } from "./cards.js";
import { state } from "./connection.js";
import { amountField, choiceField, pairField, spanField, spanIn, switchField, textField } from "./fields.js";
import { fileMenu, pictureField } from "./file-fields.js";
import { explained, form } from "./form.js";
import { choicesOf, definition, formsOf, helpOf, schemaIn, setlistSchema } from "./schema.js";
import { convert, isMap, keyOf, lookUp } from "./slots.js";

/** @import { ParamInfo } from "../messages.js" */
/** @import { Slot, Written } from "./slots.js" */

/** The keys that every stage has, which mean nothing to a transition. */
const STAGE_KEYS = ["blend", "enabled", "id", "mask", "mix", "progress", "file"];

/** A transition is its name, or a map from that to its settings. @param {Written} transition */
function kindOf(transition) {
  return String(isMap(transition) ? Object.keys(transition)[0] : (transition ?? "dissolve")).toLowerCase();
}

/** @param {Slot} transition */
function transitionMenu(transition) {
  const names = choicesOf(definition("transition"));
  const choice = convert(
    transition,
    (written) => lookUp(lookUp(written, kindOf(written)), "file") ?? kindOf(written),
    (name) => (!name || names.includes(name) ? name : { [/\.wgsl$/i.test(name) ? "wgsl" : "isf"]: { file: name } }),
  );
  const choices = Object.fromEntries(names.map((name) => [name, name]));
  return fileMenu("Transition", choice, "shader", choices, { fallback: "dissolve" });
}

/** The numbers, switches, choices, colours and points of a transition's shader file. @param {Written} transition */
function inputsOf(transition) {
  const file = String(lookUp(lookUp(transition, kindOf(transition)), "file") ?? "\0");
  const name = (/** @type {string} */ path) => path.split(/[/\\]/).at(-1);
  const params = state.layout.transition_files.find(([path]) => name(path) === name(file))?.[1] ?? [];
  const isPlain = (/** @type {ParamInfo} */ { type, choices }) =>
    choices || ["number", "whole", "switch", "color", "point"].includes(type);
  return params.filter((param) => isPlain(param) && !STAGE_KEYS.includes(param.name));
}

/** @param {Slot} settings @param {ParamInfo} param */
function inputField(settings, { name, type, choices, values, help, curve, unit, min, max, default: fallback }) {
  const path = name.split("/");
  const [slot, label] = [path.reduce(keyOf, settings), path[path.length - 1]];
  const field = () => {
    if (choices) {
      const chosen = (/** @type {Written} */ written) => choices[values?.indexOf(written) ?? -1] ?? written;
      const named = convert(slot, chosen, (choice) => choice);
      return choiceField(label, named, () => choices, { fallback: chosen(fallback) });
    }
    if (type === "switch") return switchField(label, slot, { fallback });
    if (type === "color") return textField(label, slot, { fallback });
    if (type === "point") return pairField(label, slot, { fallback });
    return amountField(label, slot, { fallback, type, curve, unit, min: Number(min), max: Number(max) });
  };
  return explained(field(), help);
}

/** @param {Slot} transition @param {string} kind @param {ParamInfo[]} inputs */
function transitionSettings(transition, kind, inputs) {
  const schema = schemaIn(definition("transition"), kind);
  const settings = convert(
    transition,
    (written) => lookUp(written, kind),
    (map) => (Object.keys(map).length > 0 ? { [kind]: map } : kind),
  );
  if (inputs.length > 0) return inputs.map((input) => inputField(settings, input));
  const own = Object.entries(schema.properties ?? {}).filter(([key]) => !STAGE_KEYS.includes(key));
  return own.flatMap(([key, setting]) =>
    formsOf(setting).some(({ properties }) => properties?.layer)
      ? explained(pictureField(key, keyOf(settings, key), []), helpOf(setting))
      : form(settings, schema, { [key]: { label: key } }),
  );
}

/** @param {Slot} slot @param {{ keepsCut?: boolean }} options A scene writes a cut out, since it would otherwise take the setlist's fade. */
export function fadeFields(slot, { keepsCut = false } = {}) {
  const fade = convert(
    slot,
    (written) => (isMap(written) ? written : { seconds: written ?? 0 }),
    (map) => {
      const seconds = Object.keys(map).length === 1 ? lookUp(map, "seconds") : undefined;
      return seconds === undefined ? map : seconds === 0 && !keepsCut ? undefined : seconds;
    },
  );
  const [schema, transition] = [schemaIn(setlistSchema(), "fade"), keyOf(fade, "transition")];
  return [
    explained(spanField("Fade", spanIn(fade), { isRequired: true }), "How long a scene takes to arrive. 0 is a cut."),
    ...form(fade, schema, { melt: { label: "Melt" } }),
    transitionMenu(transition),
    depending(
      () => ({ kind: kindOf(transition.get()), inputs: inputsOf(transition.get()) }),
      ({ kind, inputs }) => transitionSettings(transition, kind, inputs),
    ),
  ];
}
