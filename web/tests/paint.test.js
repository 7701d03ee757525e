// Painting and dragging on the preview, and the kernel editor.

import assert from "node:assert/strict";
import { test } from "node:test";
import { normalised, frequencyResponse, withContrastAndDrift } from "../src/kernel.js";
import { drag, press, waitForText } from "./actions.js";
import { eventually, Sandbox } from "./harness.js";

test("touching the preview paints, and drags a magnet", async (t) => {
  const sandbox = new Sandbox(t);
  await sandbox.play(
    "scenes: [{ name: a, source: [brush: { down: false, radius: 0.2 }], loop: [magnet: { strength: 0 }] }]",
  );
  const page = await sandbox.openPage();
  await drag(page, page.locator(".preview"), [0.1, 0.2], [0.2, 0.2]);
  await sandbox.waitForColour([255, 255, 255], "4x4+30+16");
  await drag(page, page.locator(".preview"), [0.5, 0.5], [0.5, 0.75]);
  await eventually("the magnet moves", async () => Math.abs((await sandbox.value("/fx/magnet/y")) + 0.25) < 0.01);
  assert.equal(await sandbox.value("/fx/brush/down"), false);
});

test("a kernel is edited, undone, restarted from its map and stepped", async (t) => {
  const sandbox = new Sandbox(t);
  const still = JSON.stringify(Array(25).fill(0).with(12, 1));
  await sandbox.play(
    `scenes: [{ name: a, source: [dot: { x: -0.6, radius: 0.15 }, fir: { kernel: ${still}, spacing: 40, jitter: 0, feed: once, paused: true }] }]`,
  );
  const page = await sandbox.openPage();
  const [kernel, weight, moved] = [page.getByLabel("Kernel", { exact: true }), page.getByLabel("Weight"), "4x4+64+43"];
  await waitForText(page, "Nothing grows");
  await drag(page, page.getByLabel("Drift and contrast"), [0.5, 0.5], [0.75, 0.25]);
  await eventually("the pad plays", async () => Math.abs((await sandbox.value("/fx/fir/contrast")) - 1.5) < 0.02);
  await page.getByLabel("preset").selectOption("dunes");
  await waitForText(page, /Grows fastest at \d+ px/);
  assert.deepEqual([await sandbox.value("/fx/fir/contrast"), await sandbox.value("/fx/fir/drift")], [1, 1]);

  // All the weight on the tap to the left moves the dot one spacing to the right in a step.
  sandbox.sendOsc("/fx/fir/kernel", "f".repeat(25), ...JSON.parse(still).map(String));
  await waitForText(page, "Nothing grows");
  await kernel.press("ArrowDown");
  await kernel.press("ArrowLeft");
  await page.keyboard.type("1");
  await page.keyboard.press("Enter");
  await eventually("the kernel is the page's", async () => (await weight.inputValue()) === "1");
  await sandbox.waitForColour([0, 0, 0], moved);
  await press(page, "Step");
  await sandbox.waitForColour([255, 255, 255], moved);
  await press(page, "Undo");
  await eventually("the weight is back", async () => (await weight.inputValue()) === "0");
  await press(page, "Redo");
  await eventually("the weight is there again", async () => (await weight.inputValue()) === "1");
  await drag(page, kernel, [0.3, 0.5], [0.3, 0.9]);
  await eventually("a drag lowers it", async () => Math.abs(Number(await weight.inputValue()) - 0.8) < 0.01);

  await drag(page, page.getByLabel("Frequency response"), [0.9, 0.5], [0.9, 0.5]);
  await eventually("stripes start", async () => Math.abs((await sandbox.value("/fx/fir/stripes_x")) - 0.01) < 0.0005);
  await sandbox.waitForColour([153, 153, 153], "2x90+100+0");
  await press(page, "Paint");
  await page.locator(".preview.playable").waitFor();
});

test("the frequency response matches its formula", () => {
  const blur = normalised(Array(25).fill(0).with(11, 0.25).with(13, 0.25));
  assert.ok(Math.abs(frequencyResponse(blur, 0, 0.25, 0.3).gain - 0.5) < 1e-12);
  const { gain, strobes } = frequencyResponse(normalised(blur.with(11, 0.75).with(13, 0.75)), 0, 0.5, 0);
  assert.ok(Math.abs(gain - 2) < 1e-12 && strobes);
  const even = withContrastAndDrift(blur.with(11, 0.5).with(13, 0), 1, 0);
  assert.ok(even.every((weight, n) => Math.abs(weight - blur[n]) < 1e-12));
});
