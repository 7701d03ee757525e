// Reorders the items of lists, by dragging a handle or with the arrow keys on it.

import { clamp, create, div, onDrag } from "./dom.js";
import { holdLists } from "./keyed-list.js";

/** A drag scrolls the panel when it comes this close to its top or bottom. */
const SCROLL_ZONE_PX = 44;
const SCROLL_PX_PER_MS = 0.6;
const DRAG_THRESHOLD_PX = 6;

/** Where an item can go. Without `before`, it is the end of the list. @typedef {{ list: HTMLElement, before: HTMLElement | null }} Place */
/** @typedef {(before: string | null, list: string) => Promise<unknown>} Move Takes the `data-key` of each. */

/** Every place in the lists that share the item's `data-group`, from the top down. @param {HTMLElement} item @returns {Place[]} */
function placesFor(item) {
  const lists = /** @type {NodeListOf<HTMLElement>} */ (
    document.querySelectorAll(`[data-group="${item.parentElement?.dataset.group}"]`)
  );
  return [...lists].flatMap((list) => {
    const others = /** @type {HTMLElement[]} */ ([...list.children]).filter((child) => child !== item);
    return [...others, null].map((before) => ({ list, before }));
  });
}

/** @param {HTMLElement} item @param {Place} place */
function isAt(item, { list, before }) {
  return item.parentElement === list && item.nextElementSibling === before;
}

/** @param {Place} place */
function heightOf({ list, before }) {
  return before ? before.getBoundingClientRect().top - 3 : list.getBoundingClientRect().bottom + 2;
}

/** @param {HTMLElement} element @returns {HTMLElement} */
function scrollerOf(element) {
  const scrolls = /auto|scroll/.test(getComputedStyle(element).overflowY);
  return scrolls || !element.parentElement ? element : scrollerOf(element.parentElement);
}

/** @param {HTMLElement} item */
function viewOf(item) {
  return /** @type {HTMLElement} */ (item.closest(".view"));
}

/** Folds the cards of the view to their heads, so that a whole chain fits a phone, or unfolds them. `item` stays where it is. @param {HTMLElement} item @param {HTMLElement} view @param {boolean} isFolded */
function foldAround(item, view, isFolded) {
  const [scroller, { top }] = [scrollerOf(view), item.getBoundingClientRect()];
  Object.assign(view.style, { minHeight: isFolded ? `${view.offsetHeight}px` : "", paddingTop: "" });
  view.classList.toggle("reordering", isFolded);
  scroller.scrollTop += item.getBoundingClientRect().top - top;
  if (isFolded) view.style.paddingTop = `${Math.max(0, top - item.getBoundingClientRect().top)}px`;
}

/** Shows the item in its new place at once, and puts it back if the show refuses. @param {HTMLElement} item @param {Place} place @param {Move} move */
async function moveTo(item, { list, before }, move) {
  const release = holdLists(viewOf(item));
  list.insertBefore(item, before);
  item.ariaBusy = "true";
  await move(before?.dataset.key ?? null, list.dataset.key ?? "");
  item.ariaBusy = null;
  release();
}

/** Follows one drag, until `finish` returns its place. @param {HTMLElement} item @param {string} name @param {() => number} pointerY */
function startDrag(item, name, pointerY) {
  const [view, places] = [viewOf(item), placesFor(item)];
  const [scroller, release] = [scrollerOf(view), holdLists(view)];
  const [line, tag] = [div("drop-line"), div("drag-tag", name)];
  document.body.append(line, tag);
  item.classList.add("dragged");
  foldAround(item, view, true);
  let [nearest, lastTime, frame] = [places[0], performance.now(), 0];
  const aim = () => {
    const distance = (/** @type {Place} */ place) => {
      const { top, bottom } = item.getBoundingClientRect();
      return Math.abs(pointerY() - (isAt(item, place) ? clamp(pointerY(), top, bottom) : heightOf(place)));
    };
    nearest = places.reduce((best, place) => (distance(place) < distance(best) ? place : best));
  };
  const follow = () => {
    const [y, { top, bottom }, now] = [pointerY(), scroller.getBoundingClientRect(), performance.now()];
    const zone = Math.min(SCROLL_ZONE_PX, (bottom - top) / 4);
    const up = heightOf(places[0]) < top + zone ? clamp((top + zone - y) / zone) : 0;
    const down = heightOf(places[places.length - 1]) > bottom - zone ? clamp((y - bottom + zone) / zone) : 0;
    scroller.scrollTop += (down - up) * SCROLL_PX_PER_MS * Math.min(now - lastTime, 50);
    lastTime = now;
    aim();
    const { left, width } = nearest.list.getBoundingClientRect();
    line.hidden = isAt(item, nearest);
    Object.assign(line.style, {
      left: `${left}px`,
      width: `${width}px`,
      top: `${clamp(heightOf(nearest), top, bottom)}px`,
    });
    Object.assign(tag.style, { left: `${left + width / 3}px`, top: `${clamp(y, top, bottom)}px` });
    frame = requestAnimationFrame(follow);
  };
  follow();
  return {
    /** @param {(place: Place) => void} drop */
    finish(drop) {
      cancelAnimationFrame(frame);
      line.remove();
      tag.remove();
      item.classList.remove("dragged");
      aim();
      if (item.isConnected && !isAt(item, nearest)) drop(nearest);
      foldAround(item, view, false);
      release();
    },
  };
}

/**
 * The handle of the nearest element around it that has a `data-key`. That item can move within all lists of the same
 * `data-group`.
 * @param {string} name @param {Move} move
 */
export function dragHandle(name, move) {
  const handle = create("button", { type: "button", className: "handle", ariaLabel: `Move ${name}` });
  handle.title = "Drag, or press the up and down arrow keys";
  const itemOfHandle = () => /** @type {HTMLElement} */ (handle.closest("[data-key]"));
  onDrag(handle, (_x, _y, down) => {
    const item = itemOfHandle();
    let y = down.clientY;
    /** @type {ReturnType<typeof startDrag> | undefined} */
    let drag;
    return {
      move(_x, _y, { clientY }) {
        y = clientY;
        if (item.isConnected && Math.abs(y - down.clientY) > DRAG_THRESHOLD_PX) drag ??= startDrag(item, name, () => y);
      },
      end: (isCancelled) => drag?.finish((place) => void (isCancelled || moveTo(item, place, move))),
    };
  });
  handle.oncontextmenu = (event) => event.preventDefault();
  handle.onkeydown = (event) => {
    const [item, step] = [itemOfHandle(), { ArrowUp: -1, ArrowDown: 1 }[event.key]];
    if (!step) return;
    event.preventDefault();
    const places = placesFor(item);
    const place = places[places.findIndex((place) => isAt(item, place)) + step];
    if (place) void moveTo(item, place, move);
    handle.focus();
  };
  return handle;
}

/**
 * Marks `element` as an item, or with a `group` as a list, that handles can reorder.
 * @template {HTMLElement} E
 * @param {E} element @param {string} key @param {string} [group]
 */
export function reorderable(element, key, group) {
  Object.assign(element.dataset, group ? { key, group } : { key });
  return element;
}
