// The fields that edit a slot: a number, a switch, a choice, a length of time and so on.

import { watch } from "./connection.js";
import { field } from "./controls.js";
import { button, create, div } from "./dom.js";
import { customFader } from "./fader.js";
import { keyedList } from "./keyed-list.js";
import { scaleOf } from "./scale.js";
import { asList, convert, isMap, isOn, isSame, lookUp, withEntries } from "./slots.js";
import { typedNumber } from "./typed-number.js";

/** @import { Scale } from "./scale.js" */
/** @import { Slot, Written } from "./slots.js" */

/**
 * @typedef {object} FieldOptions
 * @property {Written} [fallback] What applies if nothing is written. It is left out of the file.
 * @property {string} [empty] What to show if nothing is written and there is no `fallback`.
 * @property {boolean} [isRequired]
 * @property {number} [min]
 * @property {number} [max]
 * @property {Record<string, string>} [names] Plain words for some of the choices.
 */

/**
 * Calls `show` with the slot's value, now and when it changes. The returned function writes a value, and then shows
 * what the setlist has, which is the old value if the show refused.
 * @param {Element} element @param {Slot} slot @param {FieldOptions} options @param {(value: Written) => void} show
 */
export function bind(element, slot, { fallback, isRequired }, show) {
  let [pending, shown] = [0, /** @type {Written} */ (slot.get())];
  const update = () => show((shown = slot.get()) ?? fallback);
  update();
  watch(element, ["layout"], () => pending > 0 || isSame(shown, slot.get()) || update());
  return async (/** @type {Written} */ value) => {
    pending++;
    if (value !== undefined || !isRequired) await slot.update(() => (isSame(value, fallback) ? undefined : value));
    if (--pending === 0) update();
  };
}

/** @param {string} ariaLabel */
function numberInput(ariaLabel, placeholder = "") {
  return create("input", { type: "number", step: "any", ariaLabel, placeholder });
}

/** @param {HTMLInputElement} input */
function numberIn(input) {
  return Number.isFinite(input.valueAsNumber) ? input.valueAsNumber : undefined;
}

/** @param {string} label @param {Slot} slot @param {FieldOptions} options */
export function numberField(label, slot, options = {}) {
  const input = numberInput(label, options.empty);
  const write = bind(input, slot, options, (value) => (input.value = value ?? ""));
  input.onchange = () => write(numberIn(input));
  return field(label, input);
}

/**
 * A fader that writes when it is let go, and the same number to type.
 * @param {string} label @param {Slot} slot
 * @param {FieldOptions & { type?: string, curve?: string, unit?: string, scale?: Scale }} options
 */
export function amountField(label, slot, options) {
  const param = { type: "number", min: 0, max: 1, ...options, name: label, address: "", help: "" };
  const { scale = scaleOf(param) } = options;
  let amount = 0;
  const show = (/** @type {number} */ shown) => {
    amount = shown;
    slider.draw();
    typed.draw();
  };
  const commit = (/** @type {number} */ wanted) => {
    show(wanted);
    void write(wanted);
  };
  const slider = customFader(param, label, {
    scale,
    read: () => amount,
    commit: (dragged) => commit(Number(dragged.toPrecision(3))),
    reset: () => write(undefined),
  });
  const typed = typedNumber(param, scale, () => amount, commit);
  const write = bind(slider.element, slot, options, show);
  return div("row amount", slider.element, typed.element);
}

/** @param {string} label @param {Slot} slot @param {FieldOptions} options */
export function switchField(label, slot, options = {}) {
  const element = button(label, () => {
    element.ariaPressed = String(element.ariaPressed !== "true");
    void write(element.ariaPressed === "true");
  });
  element.classList.add("switch");
  const write = bind(element, slot, { fallback: false, ...options }, (on) => (element.ariaPressed = String(isOn(on))));
  return element;
}

/** A choice that is written but is not among the `choices` is offered too. @param {string} label @param {Slot} slot @param {() => string[]} choices @param {FieldOptions} options */
export function choiceField(label, slot, choices, options = {}) {
  const { fallback, empty, names = {} } = options;
  const select = create("select", { ariaLabel: label });
  const spelled = (/** @type {Written} */ value) =>
    choices().find((choice) => choice.toLowerCase() === String(value).toLowerCase()) ?? String(value ?? "");
  const offered = () => [...new Set([...(empty ? [""] : []), ...choices(), spelled(slot.get() ?? fallback)])];
  const wording = (/** @type {string} */ value) =>
    Object.hasOwn(names, value) ? names[value] : value || (empty ?? "");
  keyedList(select, offered, (value) => create("option", { value }, wording(value)));
  const write = bind(select, slot, options, (value) => (select.value = spelled(value)));
  select.onchange = () => write(select.value || undefined);
  return field(label, select);
}

/** @param {string} label @param {Slot} slot @param {FieldOptions & { suggestions?: string[] }} options */
export function textField(label, slot, options = {}) {
  const input = create("input", { type: "text", ariaLabel: label, placeholder: options.empty ?? "" });
  Object.assign(input, { autocapitalize: "off", autocomplete: "off", spellcheck: false, enterKeyHint: "done" });
  const write = bind(input, slot, options, (value) => (input.value = value ?? ""));
  input.onchange = () => write(input.value.trim() || undefined);
  const element = field(label, input);
  if (!options.suggestions?.length) return element;
  const id = `suggestions-${Math.random().toString(36).slice(2)}`;
  input.setAttribute("list", id);
  element.append(create("datalist", { id }, ...options.suggestions.map((value) => create("option", { value }))));
  return element;
}

/** Words, separated by spaces or commas. @param {string} label @param {Slot} slot @param {FieldOptions} options */
export function wordsField(label, slot, options = {}) {
  const write = (/** @type {string} */ text = "") => {
    const words = text.split(/[\s,]+/).filter(Boolean);
    return words.length > 1 ? words : words[0];
  };
  return textField(
    label,
    convert(slot, (words) => asList(words).join(", "), write),
    options,
  );
}

/** Two numbers, such as the ends of a range. @param {string} label @param {Slot} slot @param {FieldOptions} options */
export function pairField(label, slot, options = {}) {
  const inputs = ["from", "to"].map((end) => numberInput(`${label} ${end}`, end));
  const element = div("field parts", create("span", { className: "name" }, label), ...inputs);
  const write = bind(element, slot, options, (pair) =>
    inputs.forEach((input, end) => (input.value = pair?.[end] ?? "")),
  );
  const commit = () => {
    const pair = inputs.map(numberIn);
    // With only one end typed, the other is still to come.
    if ((pair[0] === undefined) === (pair[1] === undefined)) void write(pair[0] === undefined ? undefined : pair);
  };
  // Not at each change, since one new end may not fit the other's old value.
  element.addEventListener(
    "focusout",
    ({ relatedTarget }) => inputs.some((input) => input === relatedTarget) || commit(),
  );
  element.onkeydown = ({ key }) => void (key === "Enter" && commit());
  return element;
}

/** Reads a number of seconds, `{ seconds }` or `{ beats }`. @param {Written} span @returns {{ length: number | undefined, unit: string }} */
export function readSpan(span) {
  const unit = lookUp(span, "beats") === undefined ? "seconds" : "beats";
  return { length: isMap(span) ? lookUp(span, unit) : span, unit };
}

/** The `seconds` or `beats` among the other keys of the map in `slot`, as a span of its own. @param {Slot} slot */
export function spanIn(slot) {
  const read = (/** @type {Written} */ map) => {
    const { length, unit } = readSpan(map);
    return unit === "beats" ? { beats: length } : length;
  };
  return convert(slot, read, (span, map) =>
    withEntries(map, isMap(span) ? span : { seconds: span }, ["seconds", "beats"]),
  );
}

/** A length of time, in seconds or in beats. @param {string} label @param {Slot} slot @param {FieldOptions} options */
export function spanField(label, slot, options = {}) {
  const input = numberInput(label, options.empty);
  const units = ["seconds", "beats"].map((unit) => create("option", {}, unit));
  const select = create("select", { ariaLabel: `${label} unit` }, ...units);
  const element = div("field parts", create("span", { className: "name" }, label), input, select);
  const write = bind(element, slot, options, (span) => {
    const { length, unit } = readSpan(span);
    input.value = String(length ?? "");
    if (length !== undefined) select.value = unit;
  });
  element.onchange = () => {
    const length = numberIn(input);
    void write(length === undefined || select.value === "seconds" ? length : { beats: length });
  };
  return element;
}

/** A name, which `rename` changes. @param {string} name @param {(to: string) => Promise<import("./edits.js").Outcome>} rename */
export function nameField(name, rename, { fitsAddress = true } = {}) {
  let current = name;
  /** @type {Slot["update"]} */
  const update = async (change) => {
    const to = fitsAddress ? change(current).replace(/\s+/g, "_") : change(current);
    const outcome = to === current ? null : await rename(to);
    if (outcome) current = to;
    return outcome;
  };
  return textField("Name", { get: () => current, update }, { isRequired: true });
}
