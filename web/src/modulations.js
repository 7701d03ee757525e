// The signals that move one parameter, in its sheet: their depths, and the menu that attaches another.

import { numberAt, sceneInFocus, send, set, state, watch } from "./connection.js";
import { field } from "./controls.js";
import { button, create, div } from "./dom.js";
import { edit } from "./edits.js";
import { customFader } from "./fader.js";
import { switchField } from "./fields.js";
import { glideOrSet } from "./glide.js";
import { keyedList } from "./keyed-list.js";
import { depthScale } from "./scale.js";
import { asList, convert, isOn, listIn, lookUp, sceneSlot, withEntries } from "./slots.js";
import { typedNumber } from "./typed-number.js";

/** @import { ModulationInfo, ParamInfo } from "../messages.js" */
/** @typedef {Pick<ModulationInfo, "from" | "to" | "is_own">} Link */

const DEFAULT_DEPTH = 0.1;

/**
 * The first change of a depth that has no address is an edit, which gives it one and writes the new depth in. These are
 * the depths from before, by scene and link. @type {Map<string, number>}
 */
const originalDepths = new Map();

/** @param {string} name A signal's name, or a macro's address. */
function signalLabel(name) {
  return name.replace(/^\/macro\//, "macro ");
}

/** @param {Link} link */
function find({ from, to, is_own }) {
  return state.layout.modulations.find((other) => other.from === from && other.to === to && other.is_own === is_own);
}

/** Reads, writes and resets a depth, which may gain its address on the way. @param {Link} link */
function depthOf(link) {
  const key = JSON.stringify([state.run, state.layout.setlist, state.layout.scene, link]);
  if (!state.unsaved.setlists.includes(state.layout.setlist)) originalDepths.delete(key);
  /** The latest depth asked for while an edit is on its way. @type {number | null} */
  let wanted = null;
  const knob = () => find(link)?.knob;
  const read = () => wanted ?? (knob() ? numberAt(String(knob())) : (find(link)?.depth ?? 0));
  const write = async (/** @type {number} */ depth) => {
    if (wanted !== null) return void (wanted = depth);
    if (knob()) return glideOrSet(String(knob()), depth);
    originalDepths.set(key, originalDepths.get(key) ?? read());
    const scene = sceneInFocus();
    wanted = depth;
    await edit({ do: "attach", from: link.from, to: link.to, depth });
    if (wanted !== depth && knob() && sceneInFocus() === scene) set(String(knob()), wanted);
    wanted = null;
  };
  const reset = () => {
    const original = originalDepths.get(key);
    if (original !== undefined) void write(original);
    else if (knob()) send({ reset: String(knob()) });
  };
  return { knob, read, write, reset };
}

/** @param {Link} link */
function depthRow(link) {
  const { knob, read, write, reset } = depthOf(link);
  const known = state.layout.globals.find(({ address }) => address === knob());
  const limit = Number(known?.max ?? Math.max(1, Math.abs(read())));
  const name = `${signalLabel(link.from)} depth`;
  const param = { name, address: "", type: "number", help: "How far it turns the knob.", min: -limit, max: limit };
  const scale = depthScale(limit);
  // Without an address, each change would be compiled, so only the end of a drag is sent.
  const slider = customFader(param, name, {
    read,
    write: (depth) => void (knob() && write(depth)),
    commit: (depth) => void (knob() || write(depth)),
    reset,
    scale,
  });
  const input = typedNumber(param, scale, read, write);
  const element = div("row", slider.element, input.element);
  let followed = "";
  watch(element, ["layout"], () => {
    slider.draw();
    input.draw();
    if (followed === (knob() ?? followed)) return;
    followed = String(knob());
    slider.follow(followed);
    watch(element, [followed], input.draw);
  });
  return { element, putBack: button("Put back", reset, `Put back ${name}`) };
}

/** Null if the scene does not write the modulation with the signal's plain name. @param {Link} link */
function bipolarSwitch({ from, to }) {
  const isSame = (/** @type {unknown} */ written, /** @type {string} */ name) =>
    String(written)
      .replace(/^\/knob/i, "")
      .toLowerCase() === name.toLowerCase();
  const isIt = (/** @type {unknown} */ item) => isSame(lookUp(item, "from"), from) && isSame(lookUp(item, "to"), to);
  const list = listIn(sceneSlot("modulate"));
  if (!list.get().some(isIt)) return null;
  const bipolar = convert(
    list,
    (items) => isOn(lookUp(items.find(isIt), "bipolar")),
    (isBipolar, items) =>
      asList(items).map((item) => (isIt(item) ? withEntries(item, { bipolar: isBipolar || undefined }) : item)),
  );
  const element = switchField("Bipolar", bipolar);
  return Object.assign(element, { ariaLabel: `${signalLabel(from)} bipolar`, title: "Turns the knob both ways" });
}

/** @param {Link & { isEditable: boolean, fixedDepth: number | null }} link */
function modulationCard({ isEditable, fixedDepth, ...link }) {
  const [{ from, to, is_own }, name] = [link, signalLabel(link.from)];
  const where = is_own ? "in the included file" : "in every scene";
  if (fixedDepth !== null)
    return create("p", { className: "modulation" }, `${name} moves it by ${fixedDepth}, ${where}.`);
  const { element, putBack } = depthRow(link);
  const tools = isEditable
    ? [bipolarSwitch(link), putBack, button("✕", () => void edit({ do: "detach", from, to }), `Detach ${name}`)]
    : [create("p", {}, `It moves it ${where}.`), putBack];
  return div("stack modulation", element, div("row", ...tools));
}

/** Offers only the signals that the scene has not attached yet. @param {ParamInfo} param */
function attachMenu({ address, type }) {
  const select = create("select");
  const isAttached = (/** @type {string} */ from) => find({ from, to: address, is_own: true }) !== undefined;
  select.onchange = () => {
    void edit({ do: "attach", from: select.value, to: address, depth: type === "trigger" ? 1 : DEFAULT_DEPTH });
    select.selectedIndex = 0;
  };
  const offered = () => ["", ...state.layout.attachable.filter((from) => !isAttached(from))];
  keyedList(select, offered, (value) => create("option", { value }, signalLabel(value) || "Choose…"));
  return field("Attach a signal", select);
}

/** @param {ParamInfo} param */
export function modulationsOf(param) {
  const isSceneEditable = state.layout.included_from === null;
  const describe = () =>
    state.layout.modulations
      .filter(({ to }) => to === param.address)
      .map(({ from, to, is_own, depth, knob }) => {
        const isEditable = is_own && isSceneEditable;
        return { from, to, is_own, isEditable, fixedDepth: isEditable || knob ? null : depth };
      });
  return [keyedList(div("stack"), describe, modulationCard), isSceneEditable ? attachMenu(param) : null];
}
