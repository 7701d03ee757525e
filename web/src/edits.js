// Sends edits to the show, one request after another, and says when the layout has them.

import { state, until } from "./connection.js";
import { showMessage } from "./toasts.js";

/** @typedef {{ do: string, scene?: string } & Record<string, unknown>} Step */
/** @typedef {{ added: string | null } | null} Outcome `null` if the request was refused. */

/** A removal that is repeated this soon after it is done is the second half of a double tap. */
const DOUBLE_TAP_MS = 500;

/** @type {Promise<unknown>} */
let last = Promise.resolve();
/** The removals that are on their way, by their JSON. @type {Map<string, Promise<Outcome>>} */
const removals = new Map();

/** @param {string} path @param {unknown} request @returns {Promise<Outcome>} */
async function post(path, request) {
  const { run } = state;
  const headers = { "Content-Type": "application/json" };
  try {
    const reply = await fetch(path, { method: "POST", headers, body: JSON.stringify(request) });
    if (!reply.ok) {
      // The line is that of a text that was never written.
      showMessage((await reply.text()).replace(/^[^:\n]+\.ya?ml(:\d+)+: /, ""), true);
      return null;
    }
    const { version, added } = await reply.json();
    await until(() => state.version >= version || state.run !== run);
    return { added };
  } catch {
    showMessage("The show did not answer, so the change may be lost.", true);
    return null;
  }
}

/** @param {() => Promise<Outcome>} send */
function enqueue(send) {
  const outcome = last.then(send);
  last = outcome.catch(() => null);
  return outcome;
}

/** @param {string} path @param {unknown} request @param {boolean} isRemoval */
function postInTurn(path, request, isRemoval) {
  const key = JSON.stringify(request);
  const pending = removals.get(key);
  if (pending) return pending;
  const outcome = enqueue(() => post(path, request));
  if (!isRemoval) return outcome;
  removals.set(key, outcome);
  void outcome.then(() => setTimeout(() => removals.delete(key), DOUBLE_TAP_MS));
  return outcome;
}

/** Makes the `steps` as one undo step, in the scene in focus unless they name another. @param {Step[]} steps */
export function edit(...steps) {
  const { setlist, scene } = state.layout;
  const isRemoval = steps.every((step) => /^(remove|detach)/.test(step.do));
  return postInTurn("/api/edit", { setlist, edits: steps.map((step) => ({ scene, ...step })) }, isRemoval);
}

/**
 * Makes one step in any setlist. The step is worked out once all earlier edits are in the layout, so that two quick
 * changes to one list do not undo each other.
 * @param {number} setlist @param {() => Step | null} makeStep
 */
export function editLatest(setlist, makeStep) {
  return enqueue(async () => {
    const step = makeStep();
    return step && post("/api/edit", { setlist, edits: [step] });
  });
}

/** Changes the list of setlists. @param {Step} request */
export function changeSetlists(request) {
  return postInTurn("/api/setlists", request, request.do === "remove");
}

/** Resolves when every edit has been made or refused, also those that join the queue meanwhile. */
export async function whenSettled() {
  for (let awaited; awaited !== last;) await (awaited = last);
}
