// The WebSocket to the show: holds the newest state, notifies watchers of changes, and sends messages.

import { trackInteractions } from "./interactions.js";

/** @import { Arg, PageMessage, ParamInfo, PageState } from "../messages.js" */

const RETRY_MS = 500;
/** The show sends many messages a second, so a socket that is silent for this long is dead. */
const SILENCE_TIMEOUT_MS = 4000;
/** The addresses that reach the scene in focus. While the page prepares the cued scene, `/cue` goes before them. */
const SCENE_ADDRESS =
  /^(\/glide|\/knob)*\/(fx\/|mod\/|snapshot\/(store|recall|clear)$|scene\/(reset|mutate|undo|explore|variation)$)/;

/** Everything but the values of addresses, which `valueAt` returns. */
export const state = /** @type {PageState} */ ({});
/** @type {Map<string, Arg[]>} */
const values = new Map();
/** @type {Set<{ element: Element, keys: string[], update: () => void }>} */
const watchers = new Set();
/** @type {Set<() => void>} */
const waiters = new Set();
/** @type {WebSocket | undefined} */
let socket;
const currentInteraction = trackInteractions(() => ({
  scene: state.layout && sceneInFocus(),
  setlist: state.layout?.setlist,
  sceneNumber: state.layout?.scenes.indexOf(state.layout.scene) + 1,
  /** @type {Set<string>} */
  remembered: new Set(),
}));

/** Connects, and reconnects whenever the socket dies. */
export function connect() {
  const current = (socket = new WebSocket(`ws://${location.host}/api/socket`));
  const reconnect = () => {
    clearTimeout(watchdog);
    current.onclose = current.onmessage = null;
    current.close();
    document.body.classList.add("offline");
    setTimeout(connect, RETRY_MS);
  };
  let watchdog = setTimeout(reconnect, SILENCE_TIMEOUT_MS);
  current.onclose = reconnect;
  // Prepare belongs to the socket. Without this, a phone that wakes up would edit the live scene instead.
  current.onopen = () => state.is_preparing && transmit({ prepare: true });
  current.onmessage = ({ data }) => {
    clearTimeout(watchdog);
    watchdog = setTimeout(reconnect, SILENCE_TIMEOUT_MS);
    const isFirst = document.body.classList.contains("offline");
    document.body.classList.remove("offline");
    applyUpdate(JSON.parse(data), isFirst);
  };
}

/** @param {Record<string, Arg[]>} changes @param {boolean} isFirst A socket's first message replaces all that was known. */
function applyUpdate(changes, isFirst) {
  const before = state.layout && sceneInFocus();
  if (isFirst) values.clear();
  for (const [key, value] of Object.entries(changes)) {
    if (/^[/~]/.test(key)) values.set(key, value);
    else Object.assign(state, { [key]: value });
  }
  // A browser enters a half-typed text when its field is removed, and that would now reach another scene.
  const dropTyping = (/** @type {Event} */ event) => event.stopPropagation();
  if (before && before !== sceneInFocus()) addEventListener("change", dropTyping, true);
  for (const watcher of watchers) {
    try {
      if (!watcher.element.isConnected) watchers.delete(watcher);
      else if (isFirst || watcher.keys.some((key) => key in changes)) watcher.update();
    } catch (error) {
      // One broken control must not stop the others.
      reportError(error);
    }
  }
  removeEventListener("change", dropTyping, true);
  for (const check of waiters) check();
}

/** Resolves once the state satisfies `condition`, which may be at once. @param {() => unknown} condition @returns {Promise<void>} */
export function until(condition) {
  return new Promise((resolve) => {
    const check = () => {
      if (!condition()) return;
      waiters.delete(check);
      resolve();
    };
    waiters.add(check);
    check();
  });
}

/**
 * Calls `update` now, and whenever one of `keys` changes while `element` is on the page.
 * @template {Element} E
 * @param {E} element @param {string[]} keys @param {() => void} update
 */
export function watch(element, keys, update) {
  watchers.add({ element, keys, update });
  update();
  return element;
}

/**
 * Fills `element` with what `build` makes of a part of the layout, and again only when that part changes. Other changes
 * of the layout then interrupt no drag.
 * @template {Element} E
 * @template Part
 * @param {E} element @param {() => Part} describe @param {(part: Part) => Node[]} build
 * @param {string[]} otherKeys What `describe` reads besides the layout.
 */
export function buildFrom(element, describe, build, otherKeys = []) {
  let builtFor = "";
  return watch(element, ["layout", ...otherKeys], () => {
    const part = describe();
    const wanted = JSON.stringify([state.run, part]);
    if (builtFor !== wanted) element.replaceChildren(...build(part));
    builtFor = wanted;
  });
}

/** The set value of an address, or its modulated value after `~`. Empty if it has none. @param {string} address */
export function valueAt(address) {
  return values.get(address) ?? [];
}

/** @param {string} address */
export function numberAt(address) {
  return Number(valueAt(address)[0] ?? 0);
}

/** The parameter at an address outside stages. @param {string} address */
export function globalParam(address) {
  return /** @type {ParamInfo} */ (state.layout.globals.find((param) => param.address === address));
}

/** Whether a stage in the layout has this parameter. @param {string} address */
export function hasParam(address) {
  return state.layout.stages.some(({ params }) => params.some((param) => param.address === address));
}

/** A text that changes whenever `/fx` comes to reach another scene, or the same one goes live. */
export function sceneInFocus() {
  return JSON.stringify([state.run, state.layout.setlist, state.layout.scene, state.is_preparing]);
}

/** Where a change of `address` goes, or null if it must be dropped. @param {string} address */
function destination(address) {
  if (!SCENE_ADDRESS.test(address)) return address;
  const { notes, isOver } = currentInteraction();
  if (notes.scene === sceneInFocus()) return state.is_preparing ? `/cue${address}` : address;
  // A drag does not carry over into another scene. Only its release, such as a brush's, still reaches its own.
  const isRelease = isOver && address.startsWith("/fx/") && notes.setlist === state.layout.setlist;
  return isRelease ? `/scenes/${notes.sceneNumber}${address}` : null;
}

/** Drops the message if the page is offline. @param {PageMessage} message */
function transmit(message) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
}

/** Makes an undo step, unless this interaction has made one for the same addresses. @param {string[]} addresses */
function remember(addresses) {
  const { remembered } = currentInteraction().notes;
  const remember = addresses.map((address) => address.replace(/^(\/cue)?(\/glide|\/knob)+/, "$1"));
  if (remember.every((address) => remembered.has(address))) return;
  for (const address of remember) remembered.add(address);
  transmit({ remember });
}

/** Sends a message. A `set` or a `reset` goes to the scene that the page shows, and can be undone. @param {PageMessage} message */
export function send(message) {
  if ("set" in message) {
    /** @type {typeof message.set} */
    const sets = message.set.flatMap(([address, args]) => {
      const to = destination(address);
      return to === null ? [] : [[to, args]];
    });
    if (sets.length === 0) return;
    remember(sets.map(([address]) => address));
    transmit({ set: sets });
  } else if ("reset" in message) {
    const reset = destination(message.reset);
    if (reset === null) return;
    remember([reset]);
    transmit({ reset });
  } else transmit(message);
}

/** @param {string} address @param {Arg[]} args */
export function set(address, ...args) {
  send({ set: [[address, args]] });
}

/** Sets several addresses in one tick. @param {Record<string, Arg | Arg[]>} sets */
export function setAll(sets) {
  send({ set: Object.entries(sets) });
}
