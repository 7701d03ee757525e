// The Show panel: the scenes of the setlist, all that they share, and the other setlists.

import { depending, heading, tool, views } from "./cards.js";
import { state, watch } from "./connection.js";
import { button, byId, create, div } from "./dom.js";
import { edit } from "./edits.js";
import { keyedList } from "./keyed-list.js";
import { macroSection } from "./macros.js";
import { mappingsView } from "./mappings.js";
import { dragHandle, reorderable } from "./reorder.js";
import { openNewScene } from "./scene-library.js";
import { openScene, openSceneMenu } from "./scene-menu.js";
import { setlistsView } from "./setlists.js";
import { signalsView } from "./signals.js";
import { timingView } from "./timing.js";
import { markUnsavedIf } from "./unsaved.js";

/** @param {string} scene */
function sceneRow(scene) {
  const image = create("img", { alt: "", draggable: false, loading: "lazy" });
  const title = button(scene, () => openScene(scene), `Go to ${scene}`);
  markUnsavedIf(title, () => state.unsaved.scenes.includes(state.layout.scenes.indexOf(scene)));
  title.prepend(div("thumbnail", image));
  const move = (/** @type {string | null} */ before) => edit({ scene, do: "move_scene", before });
  const row = div(
    "listed",
    dragHandle(scene, move),
    title,
    tool("⋯", () => openSceneMenu(scene), `More of the scene ${scene}`),
  );
  return watch(reorderable(row, scene), ["layout", "thumbnails"], () => {
    const index = state.layout.scenes.indexOf(scene);
    const path = `/api/thumbnails/${state.layout.setlist}/${index}?${state.run}-${state.thumbnails[index]}`;
    if (state.thumbnails[index] && image.getAttribute("src") !== path) image.src = path;
    title.ariaCurrent = String(scene === state.layout.scene);
  });
}

function scenesView() {
  const setlistName = () => state.layout.setlists.find(({ id }) => id === state.layout.setlist)?.name;
  return [
    depending(setlistName, (name) => [heading(name ?? "scenes", button("+ New", openNewScene, "Add a scene"))]),
    reorderable(
      keyedList(div("stack"), () => state.layout.scenes, sceneRow),
      "scenes",
      "scenes",
    ),
  ];
}

export function buildShow() {
  const builders = {
    Order: scenesView,
    Signals: signalsView,
    Macros: () => [macroSection()],
    Mappings: mappingsView,
    Timing: () => [timingView()],
    Setlists: setlistsView,
  };
  byId("show").append(views(builders).element);
}
