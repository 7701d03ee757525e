// Uploads files one after another, under a bar that shows their progress and can cancel them.

import { button, create, div } from "./dom.js";
import { apiUrl, reasonOf, request } from "./media-requests.js";
import { showMessage } from "./toasts.js";

/** @import { Uploaded } from "../messages.js" */

const [label, progress] = [create("span"), create("progress", { max: 1, ariaLabel: "Upload" })];
let cancellation = new AbortController();
const cancel = () => {
  cancellation.abort();
  cancellation = new AbortController();
};
const bar = div("upload row", div("stack", label, progress), button("Cancel", cancel, "Cancel the upload"));
/** How many files are being sent, or wait their turn. */
let pending = 0;
/** @type {Promise<unknown>} */
let last = Promise.resolve();

addEventListener("beforeunload", (event) => void (pending > 0 && event.preventDefault()));

/**
 * Unlike `fetch`, XMLHttpRequest reports an upload's progress.
 * @param {string} url @param {File} file @param {AbortSignal} signal @returns {Promise<Uploaded>}
 */
function post(url, file, signal) {
  return new Promise((resolve, reject) => {
    const sender = new XMLHttpRequest();
    sender.upload.onprogress = ({ loaded, total }) => {
      label.textContent = `${Math.floor((100 * loaded) / total)}% · ${file.name}${pending > 1 ? ` and ${pending - 1} more` : ""}`;
      progress.value = loaded / total;
    };
    // The show now reads the file, to see whether it plays.
    sender.upload.onload = () => progress.removeAttribute("value");
    sender.onload = () =>
      sender.status === 200 ? resolve(JSON.parse(sender.responseText)) : reject(new Error(sender.responseText));
    sender.onerror = sender.onabort = () => reject(new Error("the upload broke off"));
    signal.addEventListener("abort", () => sender.abort());
    sender.open("POST", url);
    sender.send(file);
  });
}

/** @param {File} file @param {boolean} isOwnCopy @param {AbortSignal} signal */
async function send(file, isOwnCopy, signal) {
  const url = apiUrl("media/upload", { name: file.name, bytes: String(file.size), is_own_copy: String(isOwnCopy) });
  label.textContent = file.name;
  progress.removeAttribute("value");
  if (!bar.isConnected) document.body.append(bar);
  try {
    // A browser hides the reason for a refusal that comes while it is still sending, so ask first.
    await request(url, { signal });
    return await post(url, file, signal);
  } catch (error) {
    if (!signal.aborted) showMessage(`${file.name} was not added: ${reasonOf(error)}`, true);
    return null;
  } finally {
    if (--pending === 0) bar.remove();
  }
}

/**
 * Resolves with the files that have arrived, or with none if it was cancelled. Each refusal is shown.
 * @param {File[]} files @param {{ isOwnCopy?: boolean }} options An own copy never shares the file of an equal upload.
 */
export async function upload(files, { isOwnCopy = false } = {}) {
  const { signal } = cancellation;
  pending += files.length;
  const uploads = files.map((file) => {
    const sent = last.then(() => send(file, isOwnCopy, signal));
    last = sent;
    return sent;
  });
  const arrived = (await Promise.all(uploads)).filter((uploaded) => uploaded !== null);
  return signal.aborted ? [] : arrived;
}

/**
 * A button that opens the device's own choice of files.
 * @param {(files: File[]) => void} onFiles @param {{ accept?: string, multiple?: boolean }} options
 */
export function uploadButton(onFiles, options) {
  const input = create("input", { type: "file", hidden: true, ...options });
  input.onchange = () => {
    const files = [...(input.files ?? [])];
    input.value = "";
    if (files.length > 0) onFiles(files);
  };
  return [button("Upload…", () => input.click()), input];
}
