// The WebSocket to the show: holds the newest state, notifies watchers of changes, and sends messages.

/** @import { Arg, PageMessage, ParamInfo, PageState } from "../messages.js" */

const RETRY_MS = 500;
/** The show sends many messages a second, so a socket that is silent for this long is dead. */
const SILENCE_TIMEOUT_MS = 4000;

/** Everything but the values of addresses, which `valueAt` returns. */
export const state = /** @type {PageState} */ ({});
/** @type {Map<string, Arg[]>} */
const values = new Map();
/** @type {Set<{ element: Element, keys: string[], update: () => void }>} */
const watchers = new Set();
/** @type {WebSocket | undefined} */
let socket;

/** Connects, and reconnects whenever the socket dies. Calls `onLayout` for each new layout. @param {() => void} onLayout */
export function connect(onLayout) {
  const current = (socket = new WebSocket(`ws://${location.host}/api/socket`));
  const reconnect = () => {
    clearTimeout(watchdog);
    current.onclose = current.onmessage = null;
    current.close();
    document.body.classList.add("offline");
    setTimeout(() => connect(onLayout), RETRY_MS);
  };
  let watchdog = setTimeout(reconnect, SILENCE_TIMEOUT_MS);
  current.onclose = reconnect;
  current.onopen = () => values.clear();
  current.onmessage = ({ data }) => {
    clearTimeout(watchdog);
    watchdog = setTimeout(reconnect, SILENCE_TIMEOUT_MS);
    document.body.classList.remove("offline");
    applyUpdate(JSON.parse(data), onLayout);
  };
}

/** @param {Record<string, Arg[]>} changes @param {() => void} onLayout */
function applyUpdate(changes, onLayout) {
  for (const [key, value] of Object.entries(changes)) {
    if (/^[/~]/.test(key)) values.set(key, value);
    else Object.assign(state, { [key]: value });
  }
  if ("layout" in changes) onLayout();
  for (const watcher of watchers) {
    if (!watcher.element.isConnected) watchers.delete(watcher);
    else if (watcher.keys.some((key) => key in changes)) watcher.update();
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

/**
 * Fills `element` with what `build` makes of a part of the layout, and again only when that part changes. Other changes
 * of the layout then interrupt no drag.
 * @template {Element} E
 * @template Part
 * @param {E} element @param {() => Part} describe @param {(part: Part) => Node[]} build
 */
export function buildFrom(element, describe, build) {
  let builtFor = "";
  return watch(element, ["layout"], () => {
    const part = describe();
    const wanted = JSON.stringify(part);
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

/** Drops the message if the page is offline. @param {PageMessage} message */
export function send(message) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
}

/** @param {string} address @param {Arg[]} args */
export function set(address, ...args) {
  send({ set: [[address, args]] });
}

/** Sets several addresses in one tick. @param {Record<string, Arg | Arg[]>} sets */
export function setAll(sets) {
  send({ set: Object.entries(sets) });
}

/** Edits the stages or modulations of the scene in focus. @param {Record<string, Arg | null>} step */
export function edit(step) {
  send({ edit: { scene: state.layout.scene, ...step } });
}
