// The parts that the editors are laid out with: views, headings, cards that open, and their buttons.

import { state, watch } from "./connection.js";
import { button, create, div } from "./dom.js";
import { keyedList, refresh } from "./keyed-list.js";

/** The open card of each group, which stays open through a rebuild. @type {Map<string, string>} */
const openCards = new Map();

/** @param {string} text @param {(Node | null)[]} buttons */
export function heading(text, ...buttons) {
  return div("row heading", create("h3", {}, text), ...buttons);
}

/** @param {string} text */
export function note(text) {
  return create("p", {}, text);
}

/** A button without a background, for the tools of a card. @param {string} text @param {() => void} action @param {string} label */
export function tool(text, action, label) {
  const element = button(text, action, label);
  element.classList.add("tool");
  return element;
}

/** @param {string} label @param {() => unknown} remove */
export function removeButton(label, remove, text = "✕") {
  const element = button(text, remove, label);
  element.classList.add(text === "✕" ? "tool" : "danger");
  return element;
}

/**
 * Children that are built again only when `describe` gives something new.
 * @template Part
 * @param {() => Part} describe @param {(part: Part) => (Node | null)[]} build
 */
export function depending(describe, build, className = "stack") {
  return keyedList(
    div("contents"),
    () => [describe()],
    (part) => div(className, ...build(part)),
  );
}

/** Of a card that is taller than its panel, this shows the top. @param {Element} card */
function bringIntoView(card) {
  for (const element of [card, card.firstElementChild]) element?.scrollIntoView({ block: "nearest" });
}

/** Scrolls to something new, and lights it for a moment. @param {Element | null | undefined} element */
export function reveal(element) {
  if (!element) return;
  bringIntoView(element);
  element.animate({ boxShadow: ["inset 0 0 0 2px var(--accent)", "inset 0 0 0 2px transparent"] }, 1500);
}

/**
 * A row of buttons, and under it the one view that is chosen. That is built afresh for each setlist.
 * @param {Record<string, () => (Node | null)[]>} builders
 */
export function views(builders) {
  let [chosen] = Object.keys(builders);
  const content = depending(
    () => [state.run, state.layout.setlist, chosen],
    () => builders[chosen](),
    "stack view",
  );
  const choose = (/** @type {string} */ name) => {
    chosen = name;
    for (const element of buttons) element.ariaPressed = String(element.textContent === name);
    refresh(content);
  };
  const buttons = Object.keys(builders).map((name) => button(name, () => choose(name)));
  choose(chosen);
  return { element: div("stack", div("views", ...buttons), content), choose };
}

/** Opens the card with this `key`, now or when it is built, and closes the other one of its group. @param {string} group @param {string | null} key */
export function openCard(group, key) {
  if (key === null) openCards.delete(group);
  else openCards.set(group, key);
  for (const card of document.querySelectorAll(`[data-cards="${CSS.escape(group)}"]`))
    card.dispatchEvent(new Event("fold"));
}

/** Opens a card that was just added, and scrolls to it. @param {string} group @param {string} key */
export function revealCard(group, key) {
  openCard(group, key);
  reveal(document.querySelector(`.panel:not([hidden]) [data-cards="${CSS.escape(group)}"].open`));
}

/**
 * A card that shows a summary, and its editor when it is tapped.
 * @param {{ group: string, key: string, summary: () => [title: string, detail: string], figure?: Node }} head
 * @param {() => (Node | null)[]} buildEditor
 */
export function card({ group, key, summary, figure }, buildEditor) {
  const [title, detail, editor] = [create("b"), create("small"), div("stack editor")];
  const opener = button("", () => {
    openCard(group, openCards.get(group) === key ? null : key);
    bringIntoView(element);
  });
  opener.classList.add("opener");
  opener.append(div("summary", title, detail), figure ?? "");
  const element = create("article", { className: "card" }, opener, editor);
  const fold = () => {
    const isOpen = openCards.get(group) === key;
    if (opener.ariaExpanded === String(isOpen)) return;
    opener.ariaExpanded = String(element.classList.toggle("open", isOpen));
    editor.replaceChildren(...(isOpen ? buildEditor() : []).filter((child) => child !== null));
  };
  element.dataset.cards = group;
  element.addEventListener("fold", fold);
  fold();
  return watch(element, ["layout"], () => {
    [title.textContent, detail.textContent] = summary();
    element.ariaLabel = title.textContent;
  });
}
