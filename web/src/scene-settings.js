// The settings of the scene in focus: how it arrives, how the autopilot treats it, and its look.

import { depending, heading, note } from "./cards.js";
import { state } from "./connection.js";
import { fadeFields } from "./fade-fields.js";
import { switchField } from "./fields.js";
import { explained, form } from "./form.js";
import { definition, withSchema } from "./schema.js";
import { convert, lookUp, sceneSlot } from "./slots.js";

function arrival() {
  const fade = sceneSlot("fade");
  const hasOwn = convert(
    fade,
    (written) => written !== undefined,
    (isOn) => (isOn ? (lookUp(state.layout.written, "fade") ?? 2) : undefined),
  );
  return [
    heading("arriving"),
    explained(switchField("Its own fade", hasOwn), "Without one, the scene takes the setlist's fade."),
    depending(hasOwn.get, (isOwn) => (isOwn ? fadeFields(fade, { keepsCut: true }) : [])),
  ];
}

function look() {
  const names = { bilinear: "soft", catmull_rom: "sharp" };
  return [
    heading("look"),
    ...form(sceneSlot, definition("scene"), {
      sampling: { label: "Trails", fallback: "bilinear", names, help: "Whether trails soften as the loop moves them." },
      recolor: { label: "Master palette", fallback: 1, max: 1, help: "How far the scene takes the master palette." },
    }),
  ];
}

export function sceneSettings() {
  const isOwn = state.layout.included_from === null;
  return withSchema(() => [
    isOwn ? null : note("These apply to all the scenes that were included together with this one."),
    ...arrival(),
    heading("autopilot"),
    ...form(sceneSlot, definition("scene"), {
      hold: {
        label: "Hold",
        empty: "as set",
        help: "How long the autopilot stays. Leave it empty for the setlist's hold.",
      },
      tags: { label: "Tags", empty: "none" },
      weight: { label: "Weight", fallback: 1 },
    }),
    ...(isOwn ? look() : []),
  ]);
}
