// The page's frame at the sizes of phones, a tablet and a laptop, in Chromium and in WebKit.

import assert from "node:assert/strict";
import { test } from "node:test";
import { press, waitForText } from "./actions.js";
import { clippedParts, countWhollyVisible } from "./clipping.js";
import { BASE_URL, eventually, phone, Sandbox } from "./harness.js";

const SIZES = ["320x568", "360x640", "667x375", "844x340", "1024x768", "1440x900"];
const CONFIG = `post: [${["stutter", "invert", "strobe", "mirror"].map((effect) => `${effect}: { enabled: false }`)}]`;
const CROWDED = `name: Friday at the docks
tick_rate: 20
signals: { sway: { lfo: sine, seconds: 3 } }
modulate: [{ from: sway, to: /master/trails, depth: 0.1 }]
scenes:
  - name: a scene with a rather long name
    source: [solid: { color: red }]
    loop: [decay: { half_life: 0.0625 }]
    modulate: [{ from: sway, to: /fx/decay/half_life, depth: 0.004 }]
    macros:
${["motion", "colour", "intensity", "kaleidoscope_spin", "a", "b"].map((name) => `      ${name}: { to: /fx/solid/mix }`).join("\n")}
${["two", "three", "four", "five", "six", "seven"].map((name) => `  - { name: ${name}, source: [solid: { color: blue }] }`).join("\n")}
`;
const ALWAYS_IN_VIEW = "#blackout, #undo, #redo, #save, .preview";

test("at every size the picture, Blackout, Save and whole scenes are in view, and nothing is cut off", async (t) => {
  const sandbox = new Sandbox(t);
  sandbox.write("config.yaml", CONFIG);
  await sandbox.play(CROWDED);
  const page = await sandbox.openPage(BASE_URL, phone());
  sandbox.sendOsc("/master/trails", "f", "0.0625");
  await press(page, "Cue seven");
  for (const size of SIZES) {
    const [width, height] = size.split("x").map(Number);
    await page.setViewportSize({ width, height });
    await page.reload();
    await page.locator(".scene").first().waitFor();
    assert.ok((await page.evaluate(countWhollyVisible, ".scene")) >= 4, size);
    const check = async (place) => {
      assert.deepEqual(await page.evaluate(clippedParts), [], `${place} at ${size}`);
      assert.equal(await page.evaluate(countWhollyVisible, ALWAYS_IN_VIEW), 5, `${place} at ${size}`);
    };
    for (const tab of await page.locator(".tabs button").allTextContents()) {
      await page.locator(".tabs").getByText(tab).click();
      await check(tab);
    }
    await page.locator(".tabs").getByText("Edit").click();
    await press(page, "More of decay half_life");
    await check("the sheet");
    await press(page, "Done");
    if (!(await page.locator("#fold[aria-expanded=false]").isVisible())) continue;
    await press(page, "All faders and pads");
    assert.equal(await page.evaluate(countWhollyVisible, ".bus-pads button"), 4, size);
    await check("the whole dock");
  }
});

test("an error moves and covers no control and can be read whole, and Saved outlasts the reload", async (t) => {
  const sandbox = new Sandbox(t);
  await sandbox.play(CROWDED);
  const page = await sandbox.openPage(BASE_URL, phone(360, 640));
  sandbox.sendOsc("/fx/solid/mix", "f", "0.5");
  await page.locator("#save.unsaved").click();
  await waitForText(page.locator("#toasts"), "Saved show.yaml");
  sandbox.write("show.yaml", `${sandbox.read("show.yaml")}bpm: 90\n`);
  await waitForText(page.locator("#toasts"), "Reloaded");

  const boxes = (selector) =>
    page.locator(selector).evaluateAll((all) => all.map((element) => element.getBoundingClientRect().toJSON()));
  const controls = await boxes("button, [role=slider]");
  sandbox.write("show.yaml", `scenes: [{ name: a, source: [${"very_".repeat(40)}wrong] }]`);
  await waitForText(page.locator("#messages"), "1 error");
  assert.deepEqual(await boxes("button, [role=slider]"), controls);
  const [news] = await boxes("#news");
  const overlaps = ({ left, right, top, bottom }) =>
    left < news.right && right > news.left && top < news.bottom && bottom > news.top;
  assert.deepEqual(controls.filter(overlaps), []);
  assert.equal(await page.evaluate(countWhollyVisible, ".preview"), 1);

  await press(page, "Messages");
  await waitForText(page.getByRole("dialog"), "The last good version plays on");
  await waitForText(page.getByRole("dialog"), "Saved show.yaml");
  assert.deepEqual(await page.evaluate(clippedParts), []);
});

test("in WebKit the page fits, shows the picture, and plays", async (t) => {
  const sandbox = new Sandbox(t);
  await sandbox.play(CROWDED);
  const webkit = await sandbox.openInWebKit(667, 375);
  await eventually("the picture comes", () => webkit.run(`return document.querySelector(".preview img").naturalWidth`));
  assert.deepEqual(await webkit.run(`return (${clippedParts})()`), []);
  assert.ok((await webkit.run(`return (${countWhollyVisible})(".scene")`)) >= 4);

  await webkit.drag('[aria-label="Cue two"]', 0.5, 0.5);
  await eventually("the crossfader is ready", () => webkit.run(`return !document.getElementById("prepare").disabled`));
  await webkit.drag('[aria-label="Crossfade"]', 0.3, 0.95);
  await sandbox.waitForColour([0, 0, 255]);
  await webkit.drag("#blackout", 0.5, 0.5);
  await sandbox.waitForColour([0, 0, 0]);
});
