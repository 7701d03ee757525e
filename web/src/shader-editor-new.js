// Makes a shader file of one's own: from a template, or as a copy of an embedded effect.

import { setAll, state, valueAt } from "./connection.js";
import { button, create, div } from "./dom.js";
import { edit } from "./edits.js";
import { apiUrl, reasonOf, request, shaderStage } from "./media-requests.js";
import { tile } from "./media-tiles.js";
import { upload } from "./media-upload.js";
import { TEMPLATES } from "./shader-editor-templates.js";
import { closeSheet, openSheet } from "./sheet.js";
import { showMessage } from "./toasts.js";

/** @import { StageInfo } from "../messages.js" */

/** Returns the new file's path, or `null` if it was refused. @param {string} name @param {string} text */
async function createFile(name, text) {
  const [uploaded] = await upload([new File([text], name)], { isOwnCopy: true });
  return uploaded?.path ?? null;
}

/** Asks for a kind and a name, and makes the file. Returns the stage that plays it, or `null`. */
export async function chooseTemplate() {
  /** @type {(typeof TEMPLATES)[number] | undefined} */
  let chosen;
  const name = create("input", { placeholder: "Name", ariaLabel: "The shader's name", autocapitalize: "off" });
  const tiles = TEMPLATES.map((template) => {
    const { element, figure } = tile(template.title, template.about, () => {
      chosen = template;
      closeSheet();
    });
    figure.append(create("img", { src: `/api/pictures/effects/${template.like}.jpg`, alt: "" }));
    return element;
  });
  await openSheet("New shader", div("stack", name, div("effect-list", ...tiles)), { isLarge: true });
  if (!chosen) return null;
  const [stem, extension] = chosen.file.split(".");
  const path = await createFile(`${name.value.trim().replace(/\.(wgsl|fs)$/i, "") || stem}.${extension}`, chosen.text);
  return path ? shaderStage(path) : null;
}

/** Makes the stage play a file in place of its embedded effect. @param {StageInfo} stage @param {string} file */
async function replaceEffect({ address, params }, file) {
  const values = params
    .filter(({ type }) => type !== "trigger")
    .map((param) => [param.address, valueAt(param.address)]);
  const changed = () => values.filter(([own, value]) => value.length > 0 && `${valueAt(`${own}`)}` !== `${value}`);
  if (!(await edit({ do: "use_shader", stage: address, file }))) return false;
  setAll(Object.fromEntries(changed()));
  return true;
}

/** Returns the path of the copy, which the stage then plays, or `null`. @param {StageInfo} stage */
export async function offerCopy(stage) {
  const isEditable = stage.is_listed && (stage.chain === "master" || state.layout.included_from === null);
  if (!isEditable) {
    showMessage(`${stage.id} is no stage of this setlist's own chains, so its effect cannot be replaced.`, true);
    return null;
  }
  let isWanted = false;
  const about = `${stage.effect} is built in. This stage can play a copy of it in the show's media folder, which is yours to change.`;
  const accept = button("Edit a copy", () => {
    isWanted = true;
    closeSheet();
  });
  await openSheet(stage.id, div("stack", create("p", {}, about), accept));
  if (!isWanted) return null;
  try {
    const text = await (await request(apiUrl("effects/source", { name: stage.effect }))).text();
    const path = await createFile(`${stage.effect}.wgsl`, text);
    return path && (await replaceEffect(stage, path)) ? path : null;
  } catch (error) {
    showMessage(`${stage.effect} cannot be copied: ${reasonOf(error)}`, true);
    return null;
  }
}
