// What can be done with a scene as a whole: make, rename, duplicate, move and delete it.

import { removeButton } from "./cards.js";
import { set, state } from "./connection.js";
import { button, div } from "./dom.js";
import { edit } from "./edits.js";
import { nameField } from "./fields.js";
import { closeSheet, closeSheetUnless, openSheet } from "./sheet.js";
import { showPanel } from "./layout.js";

/** Brings a scene into focus. While the page prepares a cue, the audience does not see that. @param {string} name */
export function openScene(name) {
  if (name !== state.layout.scene) set(state.is_preparing ? "/scene/cue" : "/scene/go", name);
}

/** @param {string} name @param {{ setlist: string | null, scene: string } | null} from @param {string | null} before */
export async function addScene(name, from, before = null) {
  const outcome = await edit({ scene: "", do: "add_scene", name, from, before });
  if (outcome?.added) openScene(outcome.added);
  return outcome;
}

/** @param {string} scene */
export function duplicateScene(scene) {
  const { scenes } = state.layout;
  return addScene(scene, { setlist: null, scene }, scenes[scenes.indexOf(scene) + 1] ?? null);
}

/** @param {string} name */
export function openSceneMenu(name) {
  // Typing a name and then tapping a button renames the scene before the button acts.
  let renamed = Promise.resolve(name);
  const rename = async (/** @type {string} */ to) => {
    const from = await renamed;
    const outcome = edit({ scene: from, do: "rename", what: "scene", from, to });
    renamed = outcome.then((isDone) => (isDone ? to : from));
    return outcome;
  };
  const act = (/** @type {(scene: string) => unknown} */ action) => async () => {
    closeSheet();
    action(await renamed);
  };
  const show = (/** @type {string} */ scene) => {
    openScene(scene);
    showPanel("chains");
  };
  const move = async (/** @type {number} */ step) => {
    const [scene, { scenes }] = [await renamed, state.layout];
    const place = scenes.indexOf(scene) + step;
    if (place >= 0 && place < scenes.length)
      void edit({ scene, do: "move_scene", before: scenes[step > 0 ? place + 1 : place] ?? null });
  };
  const remove = act((scene) => edit({ scene, do: "remove_scene" }));
  const isInFocus = name === state.layout.scene;
  const buttons = div(
    "chips",
    button(isInFocus ? "Edit" : state.is_preparing ? "Cue and edit" : "Play and edit", act(show)),
    button("Duplicate", act(duplicateScene)),
    button("Earlier", () => move(-1), "Move it earlier"),
    button("Later", () => move(1), "Move it later"),
    state.layout.scenes.length > 1 ? removeButton(`Delete ${name}`, remove, "Delete") : null,
  );
  const body = div("stack", nameField(name, rename, { fitsAddress: false }), buttons);
  const { setlist } = state.layout;
  closeSheetUnless(body, () =>
    renamed.then((scene) => state.layout.setlist === setlist && state.layout.scenes.includes(scene)),
  );
  void openSheet("Scene", body, { closesWithScene: false });
}
