// The crossfader, and beside it the small picture that is also the Prepare switch.

import { globalParam, numberAt, set, state, valueAt, watch } from "./connection.js";
import { clamp, div, fitted, shortened } from "./dom.js";
import { customFader } from "./fader.js";
import { prepareSwitch } from "./prepare.js";
import { liveImage } from "./preview.js";

const ADDRESS = "/scene/crossfade";
/** The share of the fader's width at each end that counts as that end. A finger cannot reach the very edge. */
const END_ZONE = 0.1;

const cued = () => valueAt("/scene/cue")[0];

/**
 * A touch makes no jump, and yet the ends of the fader are the ends of the fade, wherever the finger landed.
 * @type {import("./fader.js").Tracker}
 */
function trackToEnds(start, position) {
  const [left, right] = [Math.min(END_ZONE, start / 2), Math.max(1 - END_ZONE, (1 + start) / 2)];
  let isFinished = false;
  return (x) => {
    // The rest of a finished swipe must not start a fade to the next cue.
    if ((isFinished ||= !cued())) return null;
    // The margin keeps rounding from stopping a swipe just short.
    isFinished = x > right - 0.01 && x > start;
    if (isFinished) return 1;
    const [end, target] = x > start ? [right, 1] : [left, 0];
    return position + (target - position) * clamp((x - start) / (end - start) || 0);
  };
}

/** The cued scene, or what the audience sees while the large picture shows the cued one. */
function smallPicture() {
  const image = liveImage(() => (state.is_preparing ? "/api/preview.jpg" : "/api/cue.jpg"), "");
  return watch(image, ["/scene/cue", "is_preparing"], () => {
    image.hidden = !cued();
    image.alt = state.is_preparing ? "What the audience sees" : "The cued scene";
  });
}

export function crossfader() {
  const slider = customFader(globalParam(ADDRESS), "Crossfade", {
    read: () => numberAt(ADDRESS),
    write: (amount) => set(ADDRESS, amount),
    reset: () => set(ADDRESS, 0),
    track: trackToEnds,
  }).follow(ADDRESS);
  return watch(div("row crossfade", slider, prepareSwitch(smallPicture())), ["/scene/cue"], () => {
    slider.ariaDisabled = String(!cued());
    slider
      .querySelector(".name")
      ?.replaceWith(fitted(cued() ? `Fade to ${shortened(cued())}` : "Cue a scene to fade by hand", "name"));
  });
}
