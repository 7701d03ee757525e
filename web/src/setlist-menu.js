// The menu of setlists. It always names the one that plays.

import { set, state, valueAt, watch } from "./connection.js";
import { create, div, fitted, shortened } from "./dom.js";
import { markUnsavedIf } from "./unsaved.js";

export function setlistMenu() {
  const [select, names] = [create("select", { ariaLabel: "Setlist" }), div("names")];
  const playing = () => state.layout.setlists.find(({ id }) => id === state.layout.setlist);
  const selectPlaying = () => (select.value = String(playing()?.file));
  select.onchange = () => {
    set("/setlist/go", select.value);
    selectPlaying();
  };
  // The menu itself is invisible and lies over the names, which can shrink and wrap as its own text cannot.
  const element = markUnsavedIf(div("setlist-menu", names, select), () => state.unsaved.setlists.length > 0);
  let builtFor = "";
  return watch(element, ["layout", "/setlist/go", "waiting_setlist", "unsaved"], () => {
    const options = state.layout.setlists.map(({ id, file, name }) => {
      const remarks = [id === state.waiting_setlist && " (waiting)", state.unsaved.setlists.includes(id) && " •"];
      return { value: file, textContent: name + remarks.filter(Boolean).join("") };
    });
    const name = playing()?.name ?? String(valueAt("/setlist/go")[0]);
    const wanted = JSON.stringify([options, name, state.layout.setlist]);
    if (builtFor === wanted) return;
    builtFor = wanted;
    select.replaceChildren(...options.map((option) => create("option", option)));
    selectPlaying();
    const waiting = state.layout.setlists.find(({ id }) => id === state.waiting_setlist);
    names.replaceChildren(fitted(shortened(name)), waiting ? fitted(`→ ${shortened(waiting.name)}`, "next") : "");
    element.classList.toggle("waiting", waiting !== undefined);
  });
}
