// The Paint switch of a stage that takes paint. It is on while a brush that is switched on comes before that stage.

import { buildFrom, numberAt, set, state, watch } from "./connection.js";
import { button, div } from "./dom.js";
import { edit } from "./edits.js";

/** @import { StageInfo } from "../messages.js" */

/** The stage at `address`, and the last brush before it in its chain. @param {string} address */
function find(address) {
  const { stages } = state.layout;
  const stage = stages.find((stage) => stage.address === address);
  const earlier = stage ? stages.slice(0, stages.indexOf(stage)) : [];
  return { stage, brush: earlier.findLast(({ pointer, draws, chain }) => pointer && draws && chain === stage?.chain) };
}

/** Whether the brush is as the switch adds it, so that removing it loses nobody's work. @param {StageInfo} brush */
function isAsAdded({ address, pointer, written, is_listed }) {
  const { layout, unsaved } = state;
  const isPlayed = (/** @type {string} */ changed) => pointer?.includes(changed) || changed === `${address}/on_screen`;
  const settings = Object.keys(written ?? {}).filter((key) => key !== "id");
  const changed = [...settings.map((key) => `${address}/${key}`), ...unsaved.addresses];
  return (
    is_listed &&
    !layout.included_from &&
    settings.includes("down") &&
    changed.filter((changed) => changed.startsWith(`${address}/`)).every(isPlayed) &&
    !JSON.stringify([layout.written, layout.scene_written]).includes(`${address}/`)
  );
}

/** @param {string} address */
async function flip(address) {
  const { stage, brush } = find(address);
  if (!stage) return;
  if (!brush) await edit({ do: "add", effect: "brush", chain: stage.chain, before: address });
  else if (!numberAt(`${brush.address}/enabled`)) set(`${brush.address}/enabled`, 1);
  else if (isAsAdded(brush)) await edit({ do: "remove", stage: brush.address });
  else set(`${brush.address}/enabled`, 0);
}

/** @param {string} address The stage to paint into. */
export function paintSwitch(address) {
  const element = button("Paint", async () => {
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    await flip(address);
    element.ariaBusy = null;
  });
  element.title = "Draw on the picture to paint into the image";
  // The button stays, and keeps the focus. An empty neighbour follows each brush that it gets.
  const follow = (/** @type {string} */ enabled) =>
    watch(div(""), [enabled], () => (element.ariaPressed = String(numberAt(enabled) !== 0)));
  const follower = buildFrom(
    div(""),
    () => `${find(address).brush?.address}/enabled`,
    (enabled) => [follow(enabled)],
  );
  follower.hidden = true;
  element.append(follower);
  return element;
}
