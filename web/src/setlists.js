// The list of setlists: play, make, rename, duplicate, reorder and delete them.

import { heading, note, removeButton, tool } from "./cards.js";
import { set, state, watch } from "./connection.js";
import { button, create, div, onEnter } from "./dom.js";
import { changeSetlists, editLatest, whenSettled } from "./edits.js";
import { nameField } from "./fields.js";
import { keyedList } from "./keyed-list.js";
import { dragHandle, reorderable } from "./reorder.js";
import { closeSheet, closeSheetUnless, openSheet } from "./sheet.js";
import { unusedName } from "./slots.js";
import { markUnsavedIf } from "./unsaved.js";

/** @import { Step } from "./edits.js" */

/** @param {number} id */
function setlistWith(id) {
  return state.layout.setlists.find((setlist) => setlist.id === id);
}

/** Asks for a name first, since the file is named after it. @param {string} title @param {string} suggestion @param {Step} request */
function openNameSheet(title, suggestion, request) {
  const value = unusedName(
    suggestion,
    state.layout.setlists.map(({ name }) => name),
  );
  const input = create("input", { type: "text", ariaLabel: "Name", value, enterKeyHint: "done" });
  const make = async (/** @type {boolean} */ plays) => {
    closeSheet();
    const outcome = await changeSetlists({ ...request, name: input.value.trim() || value });
    if (outcome?.added && plays) set("/setlist/go", outcome.added);
  };
  onEnter(input, () => make(!state.is_preparing));
  const buttons = div(
    "chips",
    button("Make and play", () => make(true)),
    button("Only make", () => make(false)),
  );
  buttons.children[state.is_preparing ? 1 : 0].classList.add("primary");
  void openSheet(title, div("stack", input, buttons, note("You build in the setlist that plays.")), {
    closesWithScene: false,
  });
  input.select();
}

/** @param {number} id */
function openSetlistMenu(id) {
  const { name = "", is_removable = false } = setlistWith(id) ?? {};
  const rename = (/** @type {string} */ value) =>
    editLatest(id, () => ({ scene: "", do: "set", path: ["name"], value }));
  const duplicate = async () => {
    await whenSettled();
    openNameSheet("Duplicate the setlist", `${setlistWith(id)?.name} copy`, { do: "duplicate", setlist: id });
  };
  const remove = () => {
    closeSheet();
    return changeSetlists({ do: "remove", setlist: id });
  };
  const body = div(
    "stack",
    nameField(name, rename, { fitsAddress: false }),
    div(
      "chips",
      button("Duplicate", duplicate),
      is_removable ? removeButton(`Delete ${name}`, remove, "Delete") : null,
    ),
    note(
      is_removable
        ? "Delete takes it off this list, and keeps its file."
        : "The setlist that plays, and the one that the show started with, cannot be deleted.",
    ),
  );
  closeSheetUnless(body, () => setlistWith(id));
  void openSheet("Setlist", body, { closesWithScene: false });
}

/** @param {{ id: number, name: string }} setlist */
function setlistRow({ id, name }) {
  const play = () => id === state.layout.setlist || set("/setlist/go", setlistWith(id)?.file ?? name);
  const title = button(name, play, `Play the setlist ${name}`);
  markUnsavedIf(title, () => state.unsaved.setlists.includes(id));
  const move = (/** @type {string | null} */ before) =>
    changeSetlists({ do: "move", setlist: id, before: before && Number(before) });
  const row = div(
    "listed",
    dragHandle(name, move),
    title,
    tool("⋯", () => openSetlistMenu(id), `More of the setlist ${name}`),
  );
  return watch(
    reorderable(row, String(id)),
    ["layout"],
    () => (title.ariaCurrent = String(id === state.layout.setlist)),
  );
}

export function setlistsView() {
  const add = () => openNameSheet("New setlist", "My show", { do: "new" });
  const rows = keyedList(div("stack"), () => state.layout.setlists.map(({ id, name }) => ({ id, name })), setlistRow);
  return [heading("setlists", button("+ New", add, "New setlist")), reorderable(rows, "setlists", "setlists")];
}
