// The live pictures: what the audience sees, and the cued scene.

import { state, valueAt, watch } from "./connection.js";
import { create, div } from "./dom.js";
import { touchLayer } from "./preview-touch.js";

const RETRY_MS = 200;
const [LIVE, CUE] = ["/api/preview.jpg", "/api/cue.jpg"];

/** A text that changes whenever the pictures at `path` come to show something else. @param {string} path */
function subjectOf(path) {
  return JSON.stringify([state.run, path, path === CUE && [state.layout.setlist, valueAt("/scene/cue")]]);
}

/**
 * An image that fetches the next frame as soon as the last has arrived, while it is visible. It goes blank when its
 * subject changes, and stops once it is taken off the page.
 * @param {string | (() => string)} path @param {string} alt
 */
export function liveImage(path, alt) {
  const image = create("img", { alt, draggable: false });
  const pathNow = () => (typeof path === "string" ? path : path());
  let [requests, subject, wasMounted] = [new AbortController(), subjectOf(pathNow()), false];
  // The first frame of the cue may have been drawn before the cue changed.
  let skipsFrame = pathNow() === CUE;
  const clear = () => {
    URL.revokeObjectURL(image.src);
    image.removeAttribute("src");
  };
  const showNext = async () => {
    const { signal } = requests;
    const reply = image.offsetParent && !document.hidden ? await fetch(pathNow(), { signal }) : null;
    if (!reply?.ok) throw new Error("no picture");
    const frame = await reply.blob();
    if (signal.aborted) return;
    if (skipsFrame) return void (skipsFrame = false);
    const before = image.src;
    image.src = URL.createObjectURL(frame);
    await image.decode().finally(() => URL.revokeObjectURL(before));
  };
  const loop = () => {
    if (wasMounted && !image.isConnected) return clear();
    wasMounted = image.isConnected;
    const { signal } = requests;
    showNext().then(loop, () => setTimeout(loop, signal.aborted ? 0 : RETRY_MS));
  };
  setTimeout(loop);
  return watch(image, ["run", "layout", "is_preparing", "/scene/cue"], () => {
    if (subject === subjectOf(pathNow())) return;
    requests.abort();
    [requests, subject, skipsFrame] = [new AbortController(), subjectOf(pathNow()), pathNow() === CUE];
    clear();
  });
}

/** The large picture. While the page prepares the cued scene, it shows that one. */
export function preview() {
  const image = liveImage(() => (state.is_preparing ? CUE : LIVE), "");
  const element = div("preview", image, touchLayer());
  return watch(element, ["layout", "is_preparing"], () => {
    document.body.style.setProperty("--aspect", String(state.layout.aspect));
    image.alt = state.is_preparing ? "The cued scene, which the audience does not see" : "The picture";
  });
}
