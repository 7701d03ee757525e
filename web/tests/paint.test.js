// Painting and dragging on the preview, and the kernel editor.

import assert from "node:assert/strict";
import { test } from "node:test";
import { normalised, frequencyResponse, withContrastAndDrift } from "../src/kernel.js";
import { drag, press, waitForText } from "./actions.js";
import { eventually, Sandbox } from "./harness.js";

const [BLACK, WHITE] = [0, 255].map((level) => [level, level, level]);
const STILL = Array(25).fill(0).with(12, 1);

/** Holds the mouse on a place of the preview, given as fractions of its sides, until `whileDown` is done. */
async function hold(page, [across, down], whileDown) {
  const { x, y, width, height } = await page.locator(".preview").boundingBox();
  await page.mouse.move(x + across * width, y + down * height);
  await page.mouse.down();
  await whileDown();
  await page.mouse.up();
}

test("paint lands under the finger in a zoomed picture, and a magnet stays where it is dragged", async (t) => {
  const sandbox = new Sandbox(t);
  await sandbox.play(`scenes:
  - { name: a, source: [brush: { down: false, radius: 0.05 }], loop: [magnet: { strength: 0 }], post: [zoom: { amount: 1 }] }`);
  const page = await sandbox.openPage();
  await hold(page, [0.2, 0.2], () => sandbox.waitForColour(WHITE, "4x4+30+16"));
  await eventually("the brush lifts", async () => !(await sandbox.value("/fx/brush/on_screen")));
  assert.equal(await sandbox.value("/fx/brush/down"), false);
  await drag(page, page.locator(".preview"), [0.5, 0.5], [0.5, 0.75]);
  await eventually("the magnet moves", async () => Math.abs((await sandbox.value("/fx/magnet/y")) + 0.25) < 0.01);
  assert.equal(await sandbox.value("/fx/magnet/on_screen"), true);

  // Painting is no undo step.
  await page.keyboard.press("Control+z");
  await eventually("the magnet is back", async () => (await sandbox.value("/fx/magnet/y")) === 0);
  await page.getByTitle("Nothing to undo").waitFor();
});

test("Paint draws into a paused image, and switching it off takes its brush away", async (t) => {
  const sandbox = new Sandbox(t);
  await sandbox.play("scenes: [{ name: a, source: [fir: { paused: true, feed: once }] }]");
  const page = await sandbox.openPage();
  const paint = (pressed) => page.getByRole("button", { name: "Paint", exact: true, pressed });
  const isSettled = () => page.locator(".kernel-tools [aria-busy]").waitFor({ state: "detached" });
  const flip = async (from) => (await paint(from).click(), await paint(!from).waitFor(), await isSettled());
  await flip(false);
  await hold(page, [0.25, 0.5], () => sandbox.waitForColour(WHITE, "2x2+39+44"));
  await flip(true);
  await assert.rejects(sandbox.value("/fx/brush/x"));
  await sandbox.waitForColour(WHITE, "2x2+39+44");

  await flip(false);
  sandbox.sendOsc("/fx/brush/radius", "f", "0.25");
  const unsaved = () => page.evaluate(async () => (await import("/api/page/connection.js")).state.unsaved.addresses);
  await eventually("the page knows of it", async () => (await unsaved()).includes("/fx/brush/radius"));
  await flip(true);
  assert.deepEqual([await sandbox.value("/fx/brush/enabled"), await sandbox.value("/fx/brush/radius")], [false, 0.25]);
});

test("each change of a kernel is one undo step, and the image is stepped and restarted from the map", async (t) => {
  const sandbox = new Sandbox(t);
  const fir = `fir: { kernel: ${JSON.stringify(STILL)}, spacing: 40, jitter: 0, feed: once, paused: true }`;
  await sandbox.play(`scenes: [{ name: a, source: [dot: { x: -0.6, radius: 0.15 }, ${fir}] }]`);
  const page = await sandbox.openPage();
  const [kernel, weight, moved] = [page.getByLabel("Kernel", { exact: true }), page.getByLabel("Weight"), "4x4+64+43"];
  const waitForWeight = (wanted) =>
    eventually(`the weight is ${wanted}`, async () => Math.abs(Number(await weight.inputValue()) - wanted) < 0.02);
  const waitForContrast = (wanted) =>
    eventually(
      `the contrast is ${wanted}`,
      async () => Math.abs((await sandbox.value("/fx/fir/contrast")) - wanted) < 0.02,
    );
  const undo = () => page.keyboard.press("Control+z");

  // All the weight on the tap to the left moves the dot one spacing to the right in a step.
  await waitForText(page, "Nothing grows");
  await kernel.press("ArrowDown");
  await kernel.press("ArrowLeft");
  await page.keyboard.type("1");
  await page.keyboard.press("Enter");
  await page.getByTitle(/^Undo .*fir kernel/).waitFor();
  await sandbox.waitForColour(BLACK, moved);
  await press(page, "Step");
  await sandbox.waitForColour(WHITE, moved);

  await drag(page, kernel, [0.3, 0.5], [0.3, 0.9]);
  await waitForWeight(0.8);
  await drag(page, page.getByLabel("Drift and contrast"), [0.5, 0.5], [0.5, 0.25]);
  await waitForContrast(1.5);
  await page.getByLabel("preset").selectOption("dunes");
  await waitForContrast(1);
  await waitForWeight(0.08);
  await undo();
  await waitForContrast(1.5);
  await undo();
  await waitForWeight(0.8);
  await undo();
  await waitForWeight(1);
  await undo();
  await waitForWeight(0);
  await page.keyboard.press("Control+Shift+z");
  await waitForWeight(1);

  await weight.fill("9999");
  await weight.press("Enter");
  await waitForWeight(4);
  await drag(page, page.getByLabel("Frequency response"), [0.9, 0.5], [0.9, 0.5]);
  await eventually("stripes start", async () => Math.abs((await sandbox.value("/fx/fir/stripes_x")) - 0.01) < 0.0005);
  await sandbox.waitForColour([153, 153, 153], "2x90+100+0");
});

test("while the cue is prepared, the large picture shows it and takes the touches", async (t) => {
  const sandbox = new Sandbox(t);
  const scene = (name) => `{ name: ${name}, source: [solid: { color: ${name} }, brush: { down: false, radius: 0.3 }] }`;
  await sandbox.play(`scenes: [${["red", "lime", "blue"].map(scene)}]`);
  const page = await sandbox.openPage();
  const shown = () =>
    page.locator(".preview img").evaluate((image) => {
      const context = image.ownerDocument.createElement("canvas").getContext("2d");
      if (image.src) context.drawImage(image, 8, 8, 1, 1, 0, 0, 1, 1);
      return [...context.getImageData(0, 0, 1, 1).data.slice(0, 3)].map((level) => Number(level > 128)).join("");
    });
  const waitForShown = (wanted) => eventually(`it shows ${wanted}`, async () => (await shown()) === wanted);
  sandbox.sendOsc("/scene/cue", "s", "lime");
  await press(page, "Prepare");
  await waitForShown("010");
  await hold(page, [0.05, 0.05], () => waitForShown("111"));
  assert.equal(await sandbox.value("/fx/brush/x"), 0);

  await page.route("**/api/cue.jpg", (route) => route.abort());
  sandbox.sendOsc("/scene/cue", "s", "blue");
  await page.locator(".preview img:not([src])").waitFor({ state: "attached" });
  await page.unroute("**/api/cue.jpg");
  await waitForShown("001");
  await press(page, "Prepare");
  await waitForShown("100");
});

test("the frequency response matches its formula", () => {
  const blur = normalised(Array(25).fill(0).with(11, 0.25).with(13, 0.25));
  assert.ok(Math.abs(frequencyResponse(blur, 0, 0.25, 0.3).gain - 0.5) < 1e-12);
  const { gain, strobes } = frequencyResponse(normalised(blur.with(11, 0.75).with(13, 0.75)), 0, 0.5, 0);
  assert.ok(Math.abs(gain - 2) < 1e-12 && strobes);
  const even = withContrastAndDrift(blur.with(11, 0.5).with(13, 0), 1, 0);
  assert.ok(even.every((weight, n) => Math.abs(weight - blur[n]) < 1e-12));
});
