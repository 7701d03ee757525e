// The sheet in which a file is chosen from the show's folders, or uploaded.

import { button, create, div } from "./dom.js";
import { apiUrl, fileName, reasonOf, request } from "./media-requests.js";
import { fileTile, PictureLoader, searchField, tileSections } from "./media-tiles.js";
import { upload, uploadButton } from "./media-upload.js";
import { closeSheet, openSheet } from "./sheet.js";
import { showMessage } from "./toasts.js";

/** @import { MediaItem, MediaListing } from "../messages.js" */
/** @typedef {"image" | "video" | "font" | "lut" | "shader" | "preset" | "setlist"} Kind */

export { acceptDrops } from "./media-drop.js";

const NOUNS = {
  image: "picture",
  video: "clip",
  font: "font",
  lut: "LUT",
  shader: "shader",
  preset: "preset",
  setlist: "setlist",
};
/** A phone offers its photos for these. For any other kind, a filter would grey out the files that it does not know. */
const ACCEPTED = { image: "image/*", video: "video/*,image/gif,.mkv,.mxf,.dxv,.ts,.mts" };
const SEARCH_DELAY_MS = 200;
/** Further folders wait behind a button, so that they do not bury the files. */
const FIRST_FOLDERS = 6;

/** @param {Kind[]} kinds @param {(path: string) => void} choose @param {HTMLElement} dropArea */
function uploadControls(kinds, choose, dropArea) {
  const take = async (/** @type {File[]} */ files) => {
    const uploaded = await upload(files);
    const fitting = uploaded.find(({ kind }) => kinds.some((wanted) => wanted === kind));
    if (fitting) choose(fitting.path);
    else if (uploaded.length > 0) showMessage(`${fileName(uploaded[0].path)} is no ${NOUNS[kinds[0]]}.`, true);
  };
  dropArea.ondrop = (event) => {
    event.preventDefault();
    event.stopPropagation();
    void take([...(event.dataTransfer?.files ?? [])]);
  };
  const accepted = kinds.map((kind) => (kind === "image" || kind === "video" ? ACCEPTED[kind] : ""));
  return uploadButton(take, { accept: accepted.includes("") ? "" : accepted.join() });
}

/**
 * Resolves with the path to write in the setlist, or with `null` if the sheet is closed first.
 * @param {Kind[]} kinds @param {{ folders?: boolean }} options With `folders`, a whole folder may be chosen as a bank.
 * @returns {Promise<string | null>}
 */
export async function chooseMedia(kinds, { folders = false } = {}) {
  const noun = kinds.map((kind) => NOUNS[kind]).join(" or ");
  const [body, place, results, loader] = [div("stack"), div("row media-place"), div("stack"), new PictureLoader()];
  /** The folders that have been opened, outermost first. @type {MediaItem[]} */
  const trail = [];
  /** @type {string | null} */
  let chosen = null;
  let [timer, loading] = [0, new AbortController()];

  const choose = (/** @type {string} */ path) => {
    if (!body.isConnected) return;
    chosen = path;
    closeSheet();
  };
  /** @param {MediaItem} [folder] Without it, the one above is opened. */
  const go = (folder) => {
    if (folder) trail.push(folder);
    else trail.pop();
    search.value = "";
    void load();
  };
  const show = (/** @type {MediaListing} */ listing, hasAllFolders = false) => {
    const tiles = (/** @type {MediaItem[]} */ items) =>
      items.map((item) => () => fileTile(item, item.folder, loader, () => (item.kind ? choose(item.path) : go(item))));
    const shown = hasAllFolders ? listing.folders : listing.folders.slice(0, FIRST_FOLDERS);
    const more = button(`All ${listing.folders.length} folders`, () => show(listing, true));
    more.hidden = shown.length === listing.folders.length;
    const isEmpty = listing.files.length + listing.folders.length === 0;
    const empty = search.value ? "Nothing has that name." : `There is no ${noun} here yet.`;
    const note = listing.is_cut ? "There is more than this. Search, or open a folder." : isEmpty ? empty : "";
    loader.clear();
    results.replaceChildren(
      note && create("p", {}, note),
      tileSections([{ heading: "", tiles: tiles(shown) }], "media-folders"),
      more,
      tileSections([{ heading: "", tiles: tiles(listing.files) }], "media-files"),
    );
  };
  const load = async () => {
    loading.abort();
    const [{ signal }, folder] = [(loading = new AbortController()), trail.at(-1)];
    place.hidden = !folder;
    if (folder) {
      const back = button(`‹ ${folder.name}`, () => go(), `Leave ${folder.name}`);
      place.replaceChildren(back, folders ? button("Use this folder", () => choose(folder.path)) : "");
    }
    // The pictures in a folder are a part of it as a bank of clips.
    const listed = folders && folder && !kinds.includes("preset") ? [...kinds, "image"] : kinds;
    const query = { kinds: listed.join(), search: search.value, ...(folder && { folder: folder.path }) };
    try {
      show(await (await request(apiUrl("media", query), { signal })).json());
    } catch (error) {
      if (!signal.aborted) results.replaceChildren(create("p", {}, `The files cannot be listed: ${reasonOf(error)}`));
    }
  };
  const search = searchField(() => {
    clearTimeout(timer);
    timer = setTimeout(load, SEARCH_DELAY_MS);
  });

  const uploading = kinds.some((kind) => kind !== "setlist") ? uploadControls(kinds, choose, body) : [];
  body.append(div("row", search, ...uploading), place, results);
  void load();
  await openSheet(`Choose a ${noun}`, body, { isLarge: true });
  loader.clear();
  return chosen;
}
