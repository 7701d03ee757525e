// The presets of a `milk` stage: searching them, their pictures, the favourites, and dropping one on the page.

import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { press, waitForText } from "./actions.js";
import { BASE_URL, eventually, Sandbox } from "./harness.js";

const flat = (colour) => `MILKDROP_PRESET_VERSION=201\ncomp_1=\`shader_body { ret = float3(${colour}); }\n`;
const BLUE = "<b>blue & #1?";

test("thousands of presets are searched, played and kept as favourites", async (t) => {
  const sandbox = new Sandbox(t);
  for (const folder of ["Calm/Deep", "Wild"]) mkdirSync(join(sandbox.folder, "pack", folder), { recursive: true });
  for (let number = 0; number < 3000; number++) sandbox.write(`pack/Calm/red ${number}.milk`, flat("1, 0, 0"));
  sandbox.write(`pack/Calm/Deep/z ${BLUE}.milk`, flat("0, 0, 1"));
  sandbox.write("pack/Wild/broken.milk", "[preset00]\nper_frame_1=a = (;\n");
  await sandbox.play("tick_rate: 20\nscenes: [{ name: a, source: [milk: { file: pack, preset: red 7 }] }]");
  const page = await sandbox.openPage();
  const [section, sheet] = [page.getByRole("region", { name: "Presets of milk" }), page.locator("#sheet")];
  await waitForText(section, "red 7");
  await section.getByRole("button", { name: "Search the presets of milk" }).click();
  await waitForText(sheet, "3002 of 3002");
  assert.ok((await sheet.locator(".preset").count()) < 200);

  await sheet.getByRole("searchbox").fill("DEEP blue");
  await waitForText(sheet, "1 of 3002");
  await sheet.locator(".preset img").waitFor();
  await sheet.getByRole("button", { name: `z ${BLUE}`, exact: true }).click();
  await sandbox.waitForColour([0, 0, 255]);
  await sheet.getByRole("button", { name: `Favourite z ${BLUE}` }).click();
  const favourites = async () => (await fetch(`${BASE_URL}/api/presets/favourites`)).json();
  await eventually("the favourite is stored", async () => (await favourites())[0] === `z ${BLUE}`);

  await sheet.getByRole("searchbox").fill("");
  await press(sheet, "Wild");
  await waitForText(sheet, "Line 2: `per_frame_1`");
  await page.reload();
  await section.getByRole("button", { name: "Search the presets of milk" }).click();
  await press(sheet, "★ Favourites");
  await waitForText(sheet, "1 of 3002");
  assert.equal(await sheet.locator(".media-tile").getAttribute("aria-pressed"), "true");
  const outside = new URLSearchParams({ scene: "0", stage: "/fx/milk", name: "../show" });
  assert.equal((await fetch(`${BASE_URL}/api/presets/picture?${outside}`)).status, 404);
});

test("a preset that is dropped on the page plays", async (t) => {
  const sandbox = new Sandbox(t);
  await sandbox.play("tick_rate: 10\nscenes:\n  - name: a\n");
  const page = await sandbox.openPage();
  await page.evaluate((text) => {
    const dataTransfer = new globalThis.DataTransfer();
    dataTransfer.items.add(new File([text], "my green.milk"));
    globalThis.document.body.dispatchEvent(new globalThis.DragEvent("drop", { dataTransfer, bubbles: true }));
  }, flat("0, 1, 0"));
  await sandbox.waitForColour([0, 255, 0]);
  assert.equal(await sandbox.value("/fx/my_green/speed"), 1);
});
