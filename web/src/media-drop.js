// Turns the files that are dropped on the page, or picked on a phone, into stages.

import { addStage } from "./chains.js";
import { sceneInFocus, state } from "./connection.js";
import { edit } from "./edits.js";
import { fileName, shaderStage } from "./media-requests.js";
import { upload } from "./media-upload.js";
import { openShaderFile } from "./shader-editor.js";
import { showMessage } from "./toasts.js";

/** @import { MediaKind, Uploaded } from "../messages.js" */

/** While files are over the page, the browser says so at least this often. */
const DRAG_EVENT_MS = 600;

/** The scene's last text takes the font. Without one, a text is added. @param {string} font @param {string} [chain] */
function useFont(font, chain) {
  const text = state.layout.stages.findLast(
    (stage) => stage.effect === "text" && stage.is_listed && stage.chain !== "master",
  );
  if (!text) return addStage("text", { font }, chain);
  return edit({ do: "set", stage: text.address, path: ["font"], value: font });
}

/** @param {Uploaded} shader @param {string} [chain] */
function addShader({ path, verdict }, chain) {
  if (verdict?.mistake) {
    showMessage(`${fileName(path)} cannot play yet. Mend it, and then add it to a chain.`, true);
    return openShaderFile(path);
  }
  const { effect, settings } = shaderStage(path);
  return addStage(
    effect,
    settings,
    chain ?? state.layout.chains.findLast((own) => own.split("/").at(-1) === verdict?.chain),
  );
}

/**
 * Uploads the files, and adds the stages that show them. Several clips, pictures or presets become one bank.
 * @param {File[]} files @param {string} [chain] Without it, each stage goes where it fits.
 */
export async function addFiles(files, chain) {
  const scene = sceneInFocus();
  const shaders = files.filter(({ name, size }) => /\.fs$/i.test(name) && size < 1e6);
  // An ISF file needs its vertex shader and the pictures that it imports to be there first.
  const uploaded = await upload([...files.filter((file) => !shaders.includes(file)), ...shaders]);
  if (uploaded.length === 0) return;
  if (sceneInFocus() !== scene)
    return showMessage("The upload is in the show's media folder. The scene has changed, so no stage was added.");
  const presets = [...new Set(uploaded.filter(({ kind }) => kind === "preset").map(({ path }) => path))];
  // Pictures that come with presets are their textures.
  if (presets.length > 0) return addStage("milk", { file: presets.length > 1 ? presets : presets[0] }, chain);
  const code = (await Promise.all(shaders.map((file) => file.text().catch(() => "")))).join();
  const ofKind = (/** @type {MediaKind} */ wanted) => uploaded.filter(({ kind }) => kind === wanted);
  for (const effect of /** @type {const} */ (["video", "image"])) {
    const paths = [...new Set(ofKind(effect).map(({ path }) => path))].filter((path) => !code.includes(fileName(path)));
    if (paths.length > 0) await addStage(effect, { file: paths.length > 1 ? paths : paths[0] }, chain);
  }
  for (const { path } of ofKind("font").slice(-1)) await useFont(path, chain);
  for (const shader of ofKind("shader")) await addShader(shader, chain);
  for (const { path } of ofKind("lut")) await addStage("lut", { file: path }, chain);
}

/** The visible files at the top of a folder. @param {FileSystemDirectoryEntry} folder */
async function filesIn(folder) {
  const [reader, files] = [folder.createReader(), /** @type {File[]} */ ([])];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const entries = await new Promise((resolve) => reader.readEntries(resolve, () => resolve([])));
    if (entries.length === 0) return files.sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
    for (const entry of entries.filter(({ isFile, name }) => isFile && !name.startsWith("."))) {
      const file = /** @type {FileSystemFileEntry} */ (entry);
      await new Promise((resolve) => file.file((read) => resolve(files.push(read)), resolve));
    }
  }
}

/** @param {DragEvent} event */
function hasFiles({ dataTransfer }) {
  return dataTransfer?.types.includes("Files") ?? false;
}

/** Lets files and folders be dropped anywhere on the page. */
export function acceptDrops() {
  let timer = 0;
  const unmark = () => document.body.classList.remove("dropping");
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.add("dropping");
    clearTimeout(timer);
    timer = setTimeout(unmark, DRAG_EVENT_MS);
  });
  addEventListener("drop", unmark, { capture: true });
  addEventListener("drop", async (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    const dropped = [...(event.dataTransfer?.items ?? [])].map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry?.isDirectory ? filesIn(/** @type {FileSystemDirectoryEntry} */ (entry)) : (item.getAsFile() ?? []);
    });
    await addFiles((await Promise.all(dropped)).flat());
  });
}
