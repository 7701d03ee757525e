// The tiles of files and effects. Both they and their pictures are made only as they scroll into view.

import { button, create, div } from "./dom.js";
import { apiUrl, request } from "./media-requests.js";

/** @import { MediaKind, Verdict } from "../messages.js" */

const BATCH_SIZE = 48;
/** @type {Partial<Record<MediaKind, string>>} */
const SYMBOLS = { video: "▶", font: "Aa", lut: "LUT", shader: "{ }", preset: "◎", setlist: "☰" };

/** The font families that tiles have loaded, by path. @type {Map<string, string>} */
const fontFamilies = new Map();

/** Loads the pictures of the tiles in view, one at a time, since a browser has only six connections to the show. */
export class PictureLoader {
  /** @type {WeakMap<Element, (signal: AbortSignal) => Promise<void>>} */
  #jobs = new WeakMap();
  /** @type {Set<Element>} */
  #inView = new Set();
  #isBusy = false;
  #loading = new AbortController();
  #observer = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) this.#inView[isIntersecting ? "add" : "delete"](target);
    void this.#work();
  });

  /** @param {Element} element @param {(signal: AbortSignal) => Promise<void>} load */
  add(element, load) {
    this.#jobs.set(element, load);
    this.#observer.observe(element);
  }

  async #work() {
    if (this.#isBusy) return;
    this.#isBusy = true;
    for (const element of this.#inView) {
      this.#inView.delete(element);
      if (!element.isConnected) continue;
      this.#observer.unobserve(element);
      element.classList.add("loading");
      // A tile without a picture still works.
      await this.#jobs
        .get(element)?.(this.#loading.signal)
        .catch(() => {});
      element.classList.remove("loading");
    }
    this.#isBusy = false;
  }

  /** Forgets the tiles so far. */
  clear() {
    this.#loading.abort();
    this.#loading = new AbortController();
    this.#observer.disconnect();
    this.#inView.clear();
  }
}

/** @param {string} name @param {string} detail @param {() => void} choose */
export function tile(name, detail, choose, symbol = "") {
  const [figure, caption] = [create("span", { className: "media-figure" }, symbol), create("small", {}, detail)];
  const element = button("", choose, name);
  element.classList.add("media-tile");
  element.append(figure, create("span", { className: "media-words" }, create("b", {}, name), caption));
  return { element, figure, caption };
}

/** @param {HTMLElement} figure @param {string} src */
async function showPicture(figure, src) {
  const image = create("img", { src, alt: "", draggable: false });
  await image.decode();
  figure.replaceChildren(image);
}

/** @param {HTMLElement} figure @param {string} path */
async function showFont(figure, path) {
  const family = fontFamilies.get(path) ?? `media-font-${document.fonts.size}`;
  if (!fontFamilies.has(path)) {
    const file = await request(apiUrl("media/preview", { path }));
    document.fonts.add(await new FontFace(family, await file.arrayBuffer()).load());
  }
  fontFamilies.set(path, family);
  figure.style.fontFamily = family;
}

/**
 * Shows the picture or the mistake of a shader or a preset. Resolves with whether it has a mistake in a line.
 * @param {ReturnType<typeof tile>} parts @param {string} url @param {AbortSignal} signal @param {string} detail
 */
export async function showVerdict({ element, figure, caption }, url, signal, detail) {
  /** @type {Verdict} */
  const { description, picture, mistake } = await (await request(url, { signal })).json();
  element.classList.toggle("broken", mistake !== null);
  caption.textContent = mistake
    ? (mistake.line ? `Line ${mistake.line}: ` : "") + mistake.message
    : description || detail;
  if (picture) await showPicture(figure, picture);
  return Boolean(mistake?.line);
}

/**
 * The tile of a file, or with no `kind` of a folder. `choose` is told if the file is a shader with a mistake in a line.
 * @param {{ path: string, name: string, kind: MediaKind | null }} item @param {string} detail
 * @param {PictureLoader} loader @param {(isBroken: boolean) => void} choose
 */
export function fileTile({ path, name, kind }, detail, loader, choose) {
  let isBroken = false;
  const parts = tile(name, detail, () => choose(isBroken), kind ? SYMBOLS[kind] : "");
  const { element, figure } = parts;
  element.dataset.kind = kind ?? "folder";
  const showShader = async (/** @type {AbortSignal} */ signal) => {
    isBroken = await showVerdict(parts, apiUrl("shader/picture", { path }), signal, detail);
  };
  if (kind === "shader" || kind === "preset") loader.add(element, showShader);
  else if (kind === "font") loader.add(element, () => showFont(figure, path));
  else if (kind !== "lut" && kind !== "setlist")
    loader.add(element, () => showPicture(figure, apiUrl("media/preview", { path })));
  return element;
}

/** @typedef {{ heading: string, tiles: (() => HTMLElement)[] }} Section */

/** Headings and their tiles, a batch at a time. @param {Section[]} sections @param {string} className Of each grid. */
export function tileSections(sections, className) {
  const end = div("media-end");
  const element = div("stack", end);
  function* build() {
    for (const { heading, tiles } of sections.filter(({ tiles }) => tiles.length > 0)) {
      const grid = div(className);
      end.before(heading ? create("h3", {}, heading) : "", grid);
      for (const make of tiles) yield grid.appendChild(make());
    }
  }
  const remaining = build();
  const addBatch = () => {
    observer.disconnect();
    for (let count = 0; count < BATCH_SIZE; count++) if (remaining.next().done) return end.remove();
    observer.observe(end);
  };
  const observer = new IntersectionObserver((entries) => entries.at(-1)?.isIntersecting && addBatch());
  addBatch();
  return element;
}

/** A search field that takes the focus, unless that would raise a keyboard over the tiles. @param {() => void} oninput */
export function searchField(oninput) {
  const input = create("input", { type: "search", placeholder: "Search", ariaLabel: "Search", oninput });
  Object.assign(input, { autocapitalize: "off", spellcheck: false });
  if (matchMedia("(pointer: fine)").matches) requestAnimationFrame(() => input.focus({ preventScroll: true }));
  return input;
}
