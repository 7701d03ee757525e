// The shader editor: a sheet beside the picture, in which each good version of a WGSL or ISF file goes live.

import { watch } from "./connection.js";
import { button, create, div } from "./dom.js";
import { fileName, reasonOf } from "./media-requests.js";
import { ShaderDraft } from "./shader-editor-draft.js";
import { chooseTemplate, offerCopy } from "./shader-editor-new.js";
import { openSheet } from "./sheet.js";
import { showMessage } from "./toasts.js";

/** @import { StageInfo } from "../messages.js" */

/** What a touch keyboard hides behind several taps. */
const SYMBOLS = [..."();.,=*+-/{}<>_:[]"];

/** @param {ShaderDraft} draft @returns {[kind: string, text: string]} */
function statusOf({ conflict, failure, mistake, isPending }) {
  if (conflict !== null) return ["bad", "Another program has changed this file."];
  if (failure) return ["bad", `Not saved, since ${failure}. Your text is kept in this browser.`];
  if (isPending) return ["busy", "Checking…"];
  if (!mistake) return ["good", "Live, and saved."];
  const place = mistake.line ? `Line ${mistake.line}${mistake.column ? `, column ${mistake.column}` : ""}: ` : "";
  return ["bad", place + mistake.message];
}

/** @param {(text: string) => void} type */
function symbolKeys(type) {
  const keys = div("shader-symbols", ...SYMBOLS.map((symbol) => button(symbol, () => type(symbol))));
  // The code keeps the focus, and so the keyboard stays up.
  keys.onmousedown = (event) => event.preventDefault();
  return keys;
}

/** @param {ShaderDraft} draft @param {typeof import("./shader-editor-code.js")} code */
async function showEditor(draft, { codeField }) {
  const [host, status] = [div("shader-code"), create("p", { role: "status" })];
  let shown = draft.text;
  const field = codeField(host, {
    text: shown,
    isWgsl: /\.wgsl$/i.test(draft.file),
    onChange: (text) => draft.change((shown = text)),
  });
  const revert = button("Revert", () => field.replace(draft.base), "Revert to the last good version");
  const tools = div(
    "row",
    button("↶", field.undo, "Undo typing"),
    button("↷", field.redo, "Redo typing"),
    button("Find", field.find),
    revert,
  );
  const choices = div(
    "row",
    button("Keep mine", () => draft.settle(true)),
    button("Take theirs", () => draft.settle(false)),
  );
  const report = div("shader-status", status);
  report.onclick = () => draft.mistake?.line && field.goTo(draft.mistake);
  const update = () => {
    if (shown !== draft.text) field.replace(draft.text);
    [report.dataset.kind, status.textContent] = statusOf(draft);
    [tools.hidden, choices.hidden] = [draft.conflict !== null, draft.conflict === null];
    revert.disabled = draft.text === draft.base;
    if (!draft.isPending) field.mark(draft.mistake);
  };
  const body = div("shader-editor", div("shader-bar", report, tools, choices), symbolKeys(field.type), host);
  const closed = openSheet(fileName(draft.file), body, { closesWithScene: false, isLarge: true });
  draft.onChange = update;
  update();
  // The show has a new version whenever it has reloaded a file.
  watch(body, ["version", "run"], () => void draft.refresh());
  await closed;
  field.destroy();
  if (draft.onChange !== update) return;
  draft.onChange = null;
  if (draft.text !== draft.base && !draft.isPending)
    showMessage(`${fileName(draft.file)} stays at its last good version. Your text is kept in this browser.`);
}

/** Resolves once the editor is open. @param {string} path As the setlist writes it. */
export async function openShaderFile(path) {
  try {
    void showEditor(...(await Promise.all([ShaderDraft.open(path), import("./shader-editor-code.js")])));
  } catch (error) {
    showMessage(`${fileName(path)} cannot be edited: ${reasonOf(error)}`, true);
  }
}

/** Opens the stage's file. For an embedded effect, it offers to make a copy first. @param {StageInfo} stage */
export async function openShaderEditor(stage) {
  const path = stage.shader ?? (await offerCopy(stage));
  if (path) await openShaderFile(path);
}

/** Makes a shader from a template, and opens it. Resolves with the stage that plays it, or `null` if there is none. */
export async function newShader() {
  const stage = await chooseTemplate();
  if (stage) await openShaderFile(stage.settings.file);
  return stage;
}
