// The link to the show: its state as it last told it, and the ways to play it.

/** @import { Arg, Param, State } from "./types.js" */

const RETRY_MS = 500;
/** The show speaks many times a second, so a socket that is silent this long is dead. */
const SILENCE_MS = 4000;

export const state = /** @type {State} */ ({});
/** @type {Map<string, Arg[]>} */
const values = new Map();
/** @type {Set<{ element: Element, keys: string[], update: () => void }>} */
const watchers = new Set();
/** @type {WebSocket | undefined} */
let socket;

/** Connects, and again whenever the show has gone. `build` gets each new layout. @param {() => void} build */
export function connect(build) {
  const own = (socket = new WebSocket(`ws://${location.host}/api/socket`));
  const again = () => {
    clearTimeout(silence);
    own.onclose = own.onmessage = null;
    own.close();
    document.body.classList.add("offline");
    setTimeout(() => connect(build), RETRY_MS);
  };
  let silence = setTimeout(again, SILENCE_MS);
  own.onclose = again;
  own.onopen = () => values.clear();
  own.onmessage = ({ data }) => {
    clearTimeout(silence);
    silence = setTimeout(again, SILENCE_MS);
    document.body.classList.remove("offline");
    take(JSON.parse(data), build);
  };
}

/** @param {Record<string, Arg[]>} news @param {() => void} build */
function take(news, build) {
  for (const [key, value] of Object.entries(news)) {
    if (/^[/~]/.test(key)) values.set(key, value);
    else Object.assign(state, { [key]: value });
  }
  if ("layout" in news) build();
  for (const watcher of watchers) {
    if (!watcher.element.isConnected) watchers.delete(watcher);
    else if (watcher.keys.some((key) => key in news)) watcher.update();
  }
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

/** @param {string} address */
export function value(address) {
  return values.get(address) ?? [];
}

/** @param {string} address */
export function number(address) {
  return Number(value(address)[0] ?? 0);
}

/** @param {string} address */
export function global(address) {
  return /** @type {Param} */ (state.layout.globals.find((param) => param.address === address));
}

/** @param {object} gesture */
export function send(gesture) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(gesture));
}

/** @param {string} address @param {Arg[]} args */
export function set(address, ...args) {
  send({ set: [[address, args]] });
}

/** Sets several addresses in one tick. @param {Record<string, Arg | Arg[]>} sets */
export function setAll(sets) {
  send({ set: Object.entries(sets) });
}

/** Changes what the scene is made of. @param {Record<string, Arg | null>} step */
export function edit(step) {
  send({ edit: { scene: state.layout.scene, ...step } });
}
