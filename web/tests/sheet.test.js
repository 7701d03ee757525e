// A parameter's sheet, and Undo, Redo and Save.

import assert from "node:assert/strict";
import { test } from "node:test";
import { drag, press, slider, touchScreen, waitForText } from "./actions.js";
import { BASE_URL, eventually, phone, Sandbox } from "./harness.js";

const SETLIST = `tick_rate: 30
signals: { one: { steps: [1], beats: 1 }, sway: { lfo: sine, beats: 8 }, slow: { lfo: sine, beats: 64 } }
modulate: [{ from: slow, to: /fx/decay/half_life, depth: 0.02 }]
scenes:
  - name: red
    source: [solid: { color: red, mix: 0.8 }]
    loop: [decay: { half_life: 0.05 }]
    modulate:
      - { from: one, to: /fx/decay/half_life, depth: 0.004 }
      - { from: sway, to: /fx/decay/half_life, depth: 0.01 }
`;

test("a depth is stepped, typed and put back, a typed value is clamped, and a double tap detaches one signal", async (t) => {
  const sandbox = new Sandbox(t);
  await sandbox.play(SETLIST);
  const page = await sandbox.openPage(BASE_URL, phone(390, 844));
  await press(page, "Edit");
  await press(page, "More of decay half_life");
  const sheet = page.getByRole("dialog");
  await waitForText(sheet, "slow moves it by 0.02, in every scene");
  const offered = await sheet.getByLabel("Attach a signal").locator("option").allTextContents();
  assert.ok(offered.includes("slow") && !offered.includes("one"));

  const [value, depth] = [sheet.getByLabel("half_life, typed"), sheet.getByLabel("one depth, typed")];
  await value.fill("9999");
  await value.press("Enter");
  assert.equal(await value.inputValue(), "60");

  const waitForDepth = (text) => eventually(`the depth is ${text}`, async () => (await depth.inputValue()) === text);
  await slider(page, "one depth").focus();
  for (const expected of ["0.0041", "0.0042"]) {
    await page.keyboard.press("ArrowRight");
    await waitForDepth(expected);
  }
  await depth.fill("-0.25");
  await depth.press("Enter");
  await waitForText(slider(page, "one depth"), "-0.25");
  await press(page, "Put back one depth");
  await waitForDepth("0.004");
  await press(page, "one bipolar");

  const detach = page.getByRole("button", { name: "Detach one" });
  await press(page, "Save");
  await eventually("it is saved", () => /from: one.*depth: 0.004\b.*bipolar: true/.test(sandbox.read("show.yaml")));
  await (await touchScreen(page)).tapTwice(detach, 150, () => detach.waitFor({ state: "detached" }));
  await press(page, "Save");
  await eventually("one is gone", () => !sandbox.read("show.yaml").includes("from: one"));
  assert.match(sandbox.read("show.yaml"), /from: sway/);
  assert.equal(await page.locator(".toast.warning, .toast.error").count(), 0);
});

test("one drag is one undo step, and what is unsaved is marked until it is saved", async (t) => {
  const sandbox = new Sandbox(t);
  await sandbox.play(SETLIST);
  const page = await sandbox.openPage();
  const waitForMix = (mix) =>
    eventually(`mix is ${mix}`, async () => Math.abs((await sandbox.value("/fx/solid/mix")) - mix) < 0.01);
  const marked = page.locator('#save.unsaved, .setlist-menu.unsaved, .scene .unsaved, .unsaved[aria-label="mix"]');
  const waitForMarks = (count) => eventually(`${count} are marked`, async () => (await marked.count()) === count);
  await drag(page, slider(page, "mix"), [0.7, 0.5], [0.5, 0.5]);
  await drag(page, slider(page, "mix"), [0.7, 0.5], [0.3, 0.5]);
  await drag(page, slider(page, "brightness"), [0.7, 0.5], [0.3, 0.5]);
  await waitForMix(0.2);
  await waitForMarks(4);
  await page.keyboard.press("Control+z");
  await waitForMix(0.6);
  await press(page, "Undo");
  await waitForMix(0.8);
  await waitForMarks(0);
  await page.keyboard.press("Control+Shift+Z");
  await waitForMarks(4);
  await page.keyboard.press("Control+s");
  await waitForMarks(0);
  assert.match(sandbox.read("show.yaml"), /mix: 0\.(6|59)/);
});
