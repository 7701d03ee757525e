// The fields of a fade: its length, whether it melts, and its transition.

import { depending } from "./cards.js";
import { spanField, spanIn } from "./fields.js";
import { fileMenu, pictureField } from "./file-fields.js";
import { explained, form } from "./form.js";
import { choicesOf, definition, formsOf, helpOf, schemaIn, setlistSchema } from "./schema.js";
import { convert, isMap, keyOf, lookUp } from "./slots.js";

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

/** @param {Slot} transition @param {string} kind */
function transitionSettings(transition, kind) {
  const schema = schemaIn(definition("transition"), kind);
  const settings = convert(
    transition,
    (written) => lookUp(written, kind),
    (map) => (Object.keys(map).length > 0 ? { [kind]: map } : kind),
  );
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
      () => kindOf(transition.get()),
      (kind) => transitionSettings(transition, kind),
    ),
  ];
}
