// One chain's stages, with a card for each stage that is still compiling.

import { depending, heading, reveal } from "./cards.js";
import { state } from "./connection.js";
import { button, byId, create, div } from "./dom.js";
import { edit } from "./edits.js";
import { chooseEffect } from "./effect-browser.js";
import { switchField } from "./fields.js";
import { keyedList } from "./keyed-list.js";
import { reorderable } from "./reorder.js";
import { convert, sceneSlot, stageSlot } from "./slots.js";
import { isEditable, outline, stageCard } from "./stage-card.js";
import { isLayer } from "./stage-menu.js";

/** @import { StageInfo } from "../messages.js" */

/** @type {Record<string, string>} */
const HINTS = {
  source: "Nothing is drawn yet. Add a shape, a picture or a clip.",
  loop: "Add effects that move and fade the trails.",
  post: "Add effects for the finished picture.",
  master: "Effects here follow every scene of this setlist.",
};

/** @param {string} key A stage's address, or a chain's name. */
export function stageElement(key) {
  return byId("chains").querySelector(`[data-key="${CSS.escape(key)}"]`);
}

/** @param {(stage: StageInfo) => boolean} isShown */
export function stageList(isShown) {
  return keyedList(div("stack"), () => state.layout.stages.filter(isShown).map(outline), stageCard);
}

/** @param {{ effect: string, settings?: Record<string, unknown>, chain: string, before: string | null }} stage */
export async function insertStage(stage) {
  const name =
    String(stage.settings?.file ?? stage.effect)
      .split("/")
      .at(-1) ?? "";
  const pending = create("article", { className: "compiling", role: "status" }, create("b", {}, name), " Compiling…");
  stageElement(stage.chain)?.after(pending);
  pending.scrollIntoView({ block: "nearest" });
  const outcome = await edit({ do: "add", ...stage });
  const isInView = pending.isConnected;
  pending.remove();
  if (outcome?.added && isInView) reveal(stageElement(outcome.added));
  return outcome;
}

/** An empty loop keeps its trails for ever, and a missing one leaves none. @param {string} chain */
function emptyLoopSwitch(chain) {
  const [layer, role] = chain.includes("/") ? chain.split("/") : [null, chain];
  const isEmpty = () => state.layout.stages.every((stage) => stage.chain !== chain || !stage.is_listed);
  if (role !== "loop" || !isEditable(chain)) return null;
  const keeps = convert(
    layer ? stageSlot(`/fx/${layer}`, "loop") : sceneSlot("loop"),
    (loop) => loop !== undefined,
    (isOn, loop) => (isEmpty() ? isOn && [] : loop),
  );
  return depending(isEmpty, (isShown) => [isShown ? switchField("Trails stay for ever", keeps) : null]);
}

/** @param {string} chain */
export function chainSection(chain) {
  const add = async () => {
    const chosen = await chooseEffect(chain);
    if (chosen) void insertStage({ ...chosen, chain, before: null });
  };
  const listed = stageList((stage) => stage.chain === chain && stage.is_listed);
  if (isEditable(chain)) listed.dataset.hint = HINTS[chain.split("/").at(-1) ?? ""];
  return div(
    "stack chain",
    heading(
      chain === "master" ? "after every scene" : chain.replace("/", " · "),
      isEditable(chain) ? button("+ Add", add, `Add to ${chain}`) : null,
    ),
    // No stage moves into or out of the master chain, which all scenes share.
    reorderable(listed, chain, chain === "master" ? "master" : "stages"),
    emptyLoopSwitch(chain),
    stageList((stage) => stage.chain === chain && !stage.is_listed && !isLayer(stage)),
  );
}
