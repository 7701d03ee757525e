// A list in the setlist whose entries each move an address, such as its modulations or its MIDI mappings.

import { chooseAddress } from "./addresses.js";
import { card, heading, openCard, removeButton, revealCard } from "./cards.js";
import { button, div } from "./dom.js";
import { keyedList } from "./keyed-list.js";
import { withSchema } from "./schema.js";
import { itemOf, listIn } from "./slots.js";

/** @import { Mover } from "./addresses.js" */
/** @import { Slot, Written } from "./slots.js" */

/**
 * @typedef {object} EntryKind
 * @property {string} title
 * @property {string} noun One entry, with its article.
 * @property {string} hint What to say while the list is empty.
 * @property {Mover} mover
 * @property {(to: string, others: Written[]) => Written} create
 * @property {(entry: Written) => [title: string, detail: string]} summary
 * @property {(entry: Slot) => (Node | null)[]} fields Called once the schema is there.
 */

/** @param {Slot} slot @param {EntryKind} kind */
export function entryList(slot, { title, noun, hint, mover, create, summary, fields }) {
  const list = listIn(slot);
  openCard(title, null);
  const add = async () => {
    const to = await chooseAddress(mover);
    const outcome = to && (await list.update((entries) => [...entries, create(to, entries)]));
    if (outcome) revealCard(title, String(list.get().length - 1));
  };
  const entryCard = (/** @type {number} */ index) => {
    const entry = itemOf(list, index);
    const remove = () => {
      openCard(title, null);
      return entry.update(() => undefined);
    };
    const head = { group: title, key: String(index), summary: () => summary(entry.get()) };
    return card(head, () => [...fields(entry), removeButton(`Delete ${summary(entry.get())[0]}`, remove, "Delete")]);
  };
  return withSchema(() => {
    const cards = keyedList(div("stack"), () => [...list.get().keys()], entryCard);
    cards.dataset.hint = hint;
    return [heading(title, button("+ Add", add, `Add ${noun}`)), cards];
  });
}
