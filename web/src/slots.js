// A slot is one value that the setlist says, which a field can read and change without knowing where it is written.

import { state } from "./connection.js";
import { editLatest } from "./edits.js";

/** @import { Outcome } from "./edits.js" */

/** Any part of a setlist, as JSON. `undefined` if it is not written. @typedef {any} Written */
/** @typedef {{ get: () => Written, update: (change: (old: Written) => Written) => Promise<Outcome> }} Slot */

/** @param {Written} one @param {Written} other */
export function isSame(one, other) {
  return JSON.stringify(one ?? null) === JSON.stringify(other ?? null);
}

/** @param {Written} value */
export function isMap(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A setlist may write one item in place of a list. @param {Written} value @returns {Written[]} */
export function asList(value) {
  return [value ?? []].flat();
}

/** @param {Written} value */
export function isOn(value) {
  return /^(true|on|yes|1)$/i.test(String(value));
}

/** A setlist's keys may be in any letter case. @param {Written} map @param {string} key */
function spelling(map, key) {
  const keys = Object.keys(isMap(map) ? map : {});
  return keys.includes(key) ? key : keys.find((written) => written.toLowerCase() === key.toLowerCase());
}

/** @param {Written} map @param {string} key @returns {Written} */
export function lookUp(map, key) {
  const written = spelling(map, key);
  return written === undefined ? undefined : (map[written] ?? undefined);
}

/**
 * A copy of `map` with `entries` where the first of the keys `replaced` was, or else at its end. An entry without a
 * value is left out.
 * @param {Written} map @param {Record<string, Written>} entries
 */
export function withEntries(map, entries, replaced = Object.keys(entries)) {
  const old = Object.entries(isMap(map) ? map : {});
  const keys = replaced.map((key) => spelling(map, key));
  const place = old.findIndex(([key]) => keys.includes(key));
  const added = Object.entries(entries).filter(([, value]) => value !== undefined);
  const kept = old.filter(([key]) => !keys.includes(key));
  return Object.fromEntries(kept.toSpliced(place < 0 ? kept.length : place, 0, ...added));
}

/**
 * The slot stays with the setlist and the scene in which it was made, even if a change of scene overtakes an edit.
 * @param {{ scene: string, stage?: string }} place @param {() => Written} read @param {string[]} path
 * @returns {Slot}
 */
function slotAt(place, read, path) {
  const { setlist } = state.layout;
  const isInView = () => state.layout.setlist === setlist && ["", state.layout.scene].includes(place.scene);
  let value = path.reduce(lookUp, read());
  const get = () => (isInView() ? (value = path.reduce(lookUp, read())) : value);
  const update = (/** @type {(old: Written) => Written} */ change) =>
    editLatest(setlist, () => {
      const changed = change(get()) ?? null;
      return isSame(changed, get()) ? null : { ...place, do: "set", path, value: changed };
    });
  return { get, update };
}

/** @param {string[]} path */
export function setlistSlot(...path) {
  return slotAt({ scene: "" }, () => state.layout.written, path);
}

/** In the scene in focus. @param {string[]} path */
export function sceneSlot(...path) {
  return slotAt({ scene: state.layout.scene }, () => state.layout.scene_written, path);
}

/** @param {string} stage The stage's address. @param {string[]} path */
export function stageSlot(stage, ...path) {
  const read = () => state.layout.stages.find(({ address }) => address === stage)?.written;
  return slotAt({ scene: stage.startsWith("/master/") ? "" : state.layout.scene, stage }, read, path);
}

/**
 * The value of `slot` in another form.
 * @param {Slot} slot @param {(written: Written) => Written} read @param {(value: Written, old: Written) => Written} write
 * @returns {Slot}
 */
export function convert(slot, read, write) {
  return { get: () => read(slot.get()), update: (change) => slot.update((old) => write(change(read(old)), old)) };
}

/** One key of the map in `slot`. @param {Slot} slot @param {string} key */
export function keyOf(slot, key) {
  return convert(
    slot,
    (map) => lookUp(map, key),
    (value, map) => withEntries(map, { [key]: value }),
  );
}

/** One item of the list in `slot`. Without a value, the item is removed. @param {Slot} slot @param {number} index */
export function itemOf(slot, index) {
  return convert(
    slot,
    (list) => list[index],
    (item, list) => (index < list.length ? list.toSpliced(index, 1, ...(item === undefined ? [] : [item])) : list),
  );
}

/** Always a list. An empty one is left out of the file. @param {Slot} slot */
export function listIn(slot, { unwrapsOne = false } = {}) {
  return convert(slot, asList, (list) => (list.length > (unwrapsOne ? 1 : 0) ? list : list[0]));
}

/** `name`, or `name2`, `name3` and so on if it is `taken`. @param {string} name @param {string[]} taken */
export function unusedName(name, taken) {
  const isTaken = (/** @type {string} */ wanted) => taken.some((other) => other.toLowerCase() === wanted.toLowerCase());
  let unused = name;
  for (let number = 2; isTaken(unused); number++) unused = `${name.replace(/\d+$/, "")}${number}`;
  return unused;
}
