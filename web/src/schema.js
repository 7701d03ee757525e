// The setlist's JSON Schema, from which the editors take their help and their choices.

import { div } from "./dom.js";

/**
 * @typedef {object} Schema
 * @property {string} [description]
 * @property {string | string[]} [type]
 * @property {unknown[]} [enum]
 * @property {string[]} [examples]
 * @property {unknown} [default]
 * @property {number} [minimum]
 * @property {number} [maximum]
 * @property {number} [maxItems]
 * @property {string} [$ref]
 * @property {Schema} [items]
 * @property {Schema[]} [anyOf]
 * @property {Schema[]} [allOf]
 * @property {string[]} [required]
 * @property {Record<string, Schema>} [properties]
 * @property {Record<string, Schema>} [definitions]
 * @property {Schema | boolean} [additionalProperties]
 */

const RETRY_MS = 1000;

/** @type {Schema | undefined} */
let root;
/** @type {Promise<void> | undefined} */
let loading;

/** @returns {Promise<void>} */
async function load() {
  const reply = await fetch("/api/schema").catch(() => null);
  root = reply?.ok ? await reply.json().catch(() => undefined) : undefined;
  if (!root) await new Promise((resolve) => setTimeout(resolve, RETRY_MS)).then(load);
}

/** An element that gets its children once the schema is there. The schema is large, so it is fetched when first needed. @param {() => (Node | null)[]} build */
export function withSchema(build) {
  const element = div("stack");
  const fill = () => element.append(...build().filter((child) => child !== null));
  if (root) fill();
  else void (loading ??= load()).then(fill);
  return element;
}

/** Each of the forms that a value may be written in. @param {Schema} schema @returns {Schema[]} */
export function formsOf(schema) {
  if (schema.$ref) return formsOf(definition(schema.$ref.replace("#/definitions/", "")));
  return (schema.anyOf ?? schema.allOf)?.flatMap(formsOf) ?? [schema];
}

/** @param {string} name */
export function definition(name) {
  return root?.definitions?.[name] ?? {};
}

/** The schema of the value that `path` leads to from `schema`. @param {Schema} schema @param {string[]} path */
export function schemaIn(schema, ...path) {
  const step = (/** @type {Schema} */ outer, /** @type {string} */ key) =>
    formsOf(outer).find(({ properties }) => properties?.[key])?.properties?.[key] ?? {};
  return path.reduce(step, schema);
}

/** The schema of the setlist's top level. */
export function setlistSchema() {
  return root ?? {};
}

/** The names that a value may be. @param {Schema} schema */
export function choicesOf(schema) {
  const all = formsOf(schema).flatMap((form) => form.enum ?? form.examples ?? []);
  return all.filter((choice) => typeof choice === "string");
}

/** @param {Schema} schema */
export function helpOf({ description = "" }) {
  return description.replaceAll("`", "");
}
