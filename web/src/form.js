// Builds the fields for some keys of a map, choosing each by what the schema says of its key.

import { create, div } from "./dom.js";
import {
  amountField,
  choiceField,
  numberField,
  pairField,
  spanField,
  switchField,
  textField,
  wordsField,
} from "./fields.js";
import { choicesOf, formsOf, helpOf, schemaIn } from "./schema.js";
import { keyOf } from "./slots.js";

/** @import { FieldOptions } from "./fields.js" */
/** @import { Schema } from "./schema.js" */
/** @import { Slot } from "./slots.js" */

/** @typedef {FieldOptions & { label: string, help?: string, choices?: () => string[] }} KeyOptions */

/** @param {Slot} slot @param {Schema} schema @param {KeyOptions} options */
function fieldFor(slot, schema, { label, choices, ...given }) {
  const options = { min: schema.minimum, max: schema.maximum, ...given };
  options.fallback ??= schema.default ?? undefined;
  const forms = formsOf(schema);
  const [first] = forms;
  if (choices) return choiceField(label, slot, choices, options);
  if (first.enum?.includes(true)) return switchField(label, slot, { ...options, fallback: options.fallback ?? false });
  if (first.enum) return choiceField(label, slot, () => choicesOf(first), options);
  if (forms.some(({ properties }) => properties?.beats)) return spanField(label, slot, options);
  if (first.maxItems === 2) return pairField(label, slot, options);
  if (forms.some(({ items }) => items)) return wordsField(label, slot, options);
  if (first.type !== "number") return textField(label, slot, { ...options, suggestions: first.examples });
  if (options.max === undefined) return numberField(label, slot, options);
  return amountField(label, slot, { ...options, min: options.min ?? 0 });
}

/** A field with a line of help under it. @param {HTMLElement} field @param {string} help */
export function explained(field, help) {
  return div("explained", field, help ? create("p", {}, help) : null);
}

/**
 * @param {Slot | ((key: string) => Slot)} map The map's slot, or what gives each key's.
 * @param {Schema} schema The map's.
 * @param {Record<string, KeyOptions>} keys
 */
export function form(map, schema, keys) {
  return Object.entries(keys).map(([key, options]) => {
    const [slot, own] = [typeof map === "function" ? map(key) : keyOf(map, key), schemaIn(schema, key)];
    return explained(fieldFor(slot, own, options), options.help ?? helpOf(own));
  });
}
