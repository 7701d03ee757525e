// The master bus's pads and the Perform panel in a real Chromium, on a real show.

import assert from "node:assert/strict";
import { test } from "node:test";
import { drag, press, slider, waitForText } from "./actions.js";
import { BASE_URL, eventually, Sandbox } from "./harness.js";

const CONFIG = `post:
  - invert: { enabled: false }
  - solid: { id: flash, mix: 0, color: blue }
  - solid: { id: logo, enabled: false, color: lime }  # The label
signals: { flash: { envelope: { sustain: 1, release: 0.05 } } }
modulate: [{ from: flash, to: /master/fx/flash/mix }]
palettes: { label: [blue, blue] }
`;
const RED = `signals: { slow: { lfo: sine, beats: 8 } }
scenes:
  - name: red
    source: [solid: { color: red, mix: 1 }]
    loop: [decay: { half_life: 0.02 }]
    macros: { motion: { to: /fx/decay/half_life, range: [0.02, 0.03] } }
  - { name: <b>blue, tags: calm, source: [solid: { color: blue }] }
`;

const choose = (page, name, option) =>
  page.getByRole("combobox", { name: new RegExp(`^${name}`) }).selectOption(option);

test("on a phone, the bus's pads toggle, hold and fire, and the bus is saved into the config", async (t) => {
  const sandbox = new Sandbox(t);
  sandbox.write("config.yaml", CONFIG);
  await sandbox.play(RED);
  const page = await sandbox.openPage(BASE_URL, { viewport: { width: 390, height: 780 } });
  const pads = page.getByRole("group", { name: "Master bus pads" }).getByRole("button");
  assert.deepEqual(await pads.allTextContents(), ["logo", "invert", "flash"]);
  for (const [name, colour] of Object.entries({ invert: [0, 255, 255], flash: [0, 0, 255] })) {
    await pads.getByText(name).hover();
    await page.mouse.down();
    await sandbox.waitForColour(colour);
    await page.mouse.up();
    await sandbox.waitForColour([255, 0, 0]);
  }
  await press(page, "Perform");
  await choose(page, "palette", "label");
  await eventually("the scene takes the palette", async () => (await sandbox.colour())[0] < 30);
  await pads.getByText("logo").click();
  await sandbox.waitForColour([0, 255, 0]);

  await press(page, "Edit");
  assert.equal(await page.getByRole("article", { name: "logo" }).count(), 1);
  assert.equal(await page.getByRole("button", { name: "Remove logo" }).count(), 0);
  await press(page, "Save");
  await eventually("the config is saved", () => sandbox.read("config.yaml").includes("palette: label"));
  assert.match(sandbox.read("config.yaml"), /# The label/);
  assert.equal(await sandbox.value("/master/fx/logo/enabled"), true);
  assert.ok((await sandbox.value("/signal/flash")) < 0.01);
});

test("snapshots are stored, recalled on the bar, morphed and cleared, and a mutation is undone", async (t) => {
  const sandbox = new Sandbox(t);
  await sandbox.play(RED);
  const page = await sandbox.openPage();
  const filled = page.locator(".slots .filled");
  await press(page, "Snapshot 1");
  await waitForText(filled, "1");
  sandbox.sendOsc("/fx/solid/color", "s", "blue");
  await sandbox.waitForColour([0, 0, 255]);
  await press(page, "Store a snapshot");
  await press(page, "Snapshot 2");
  await waitForText(filled, "2");

  await choose(page, "recall on", "bar");
  await sandbox.beginBar(40);
  await press(page, "Snapshot 1");
  await waitForText(page.locator(".slots .waiting"), "1");
  await sandbox.waitForColour([255, 0, 0]);
  await slider(page, "morph").press("End");
  await sandbox.waitForColour([0, 0, 255]);
  await press(page, "Back to before a mutation, recall or morph");
  await sandbox.waitForColour([255, 0, 0]);

  const values = async () => (await fetch(`${BASE_URL}/fx`)).text();
  const before = await values();
  await press(page, "Mutate");
  await eventually("the scene has mutated", async () => (await values()) !== before);
  await press(page, "Back to before a mutation, recall or morph");
  await eventually("the scene is back", async () => (await values()) === before);

  await press(page, "Clear a snapshot");
  await press(page, "Snapshot 1");
  await eventually("only the other is left", async () => (await filled.allTextContents()).join() === "2");
});

test("a gesture loops until its fader is moved, and Glide gives a change its time", async (t) => {
  const sandbox = new Sandbox(t);
  await sandbox.play(RED);
  const page = await sandbox.openPage();
  await slider(page, "bars").press("Home");
  await press(page, "Record a gesture");
  await waitForText(page, "Move a control to begin");
  await drag(page, slider(page, "trails"), [0.5, 0.5], [0.3, 0.5]);
  await page.locator(".looping[aria-label=trails]").waitFor();
  await slider(page, "trails").press("Home");
  await page.locator(".looping").waitFor({ state: "detached" });

  await slider(page, "glide time").press("End");
  await press(page, "Glide");
  await eventually("the time is set", async () => (await sandbox.value("/master/glide")) === 32);
  await slider(page, "brightness").press("Home");
  await page.locator(".modulated[aria-label=brightness]").waitFor();
  await eventually("the picture is on its way", async () => Math.abs((await sandbox.colour())[0] - 215) < 25);
});

test("the page sets the fade, a rate and the autopilot, attaches a macro, and does not edit an included scene", async (t) => {
  const sandbox = new Sandbox(t);
  sandbox.write("more.yaml", "scenes: [{ name: guest, source: [solid: { color: lime }] }]");
  await sandbox.play(`${RED}  - include: more.yaml\nhold: 600\n`);
  const page = await sandbox.openPage();
  await press(page, "More of solid color");
  await page.getByLabel("Attach a signal").nth(1).selectOption({ label: "macro motion" });
  await slider(page, "macro motion depth").press("End");
  await slider(page, "motion").press("End");
  await sandbox.waitForColour([255, 255, 0]);
  await press(page, "Done");

  await slider(page, "slow rate").press("End");
  await slider(page, "fade").press("Home");
  await choose(page, "transition", "wipe");
  const settings = ["/signal/slow/rate", "/scene/fade_mode", "/scene/transition"];
  await eventually(
    "the show has the settings",
    async () => (await Promise.all(settings.map((address) => sandbox.value(address)))).join() === "16,seconds,wipe",
  );
  await choose(page, "tag", "calm");
  await waitForText(page.locator("#perform"), "Next: <b>blue");
  await waitForText(page.locator(".scene.upcoming"), "<b>blue");
  await press(page, "Next scene of the autopilot");
  await sandbox.waitForColour([0, 0, 255]);

  await press(page, "Play guest");
  await waitForText(page.locator("#chains"), "Included from more.yaml");
  assert.equal(await page.getByRole("button", { name: /^(Remove solid|Add to loop)$/ }).count(), 0);
});
