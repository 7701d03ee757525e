// Building a show on the page, in a real Chromium, on a real show.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { drag, pointOn, press, slider, touchScreen, waitForText } from "./actions.js";
import { BASE_URL, eventually, phone, Sandbox } from "./harness.js";

const RED = `# Mine
tick_rate: 10
scenes:
  - name: red
    source:
      # The ground
      - solid: { color: red, mix: 1 }  # all over
`;
/** The page takes a touch in the same place for the second half of a double tap until this has passed. */
const DOUBLE_TAP_MS = 460;

const named = (scope, name) => scope.getByRole("button", { name, exact: true });
const labelled = (page, name) => page.getByLabel(name, { exact: true }).and(page.locator(":visible"));
const keysIn = (page, list) =>
  page.locator(`[data-key="${list}"] > *`).evaluateAll((items) => items.map(({ dataset }) => dataset.key).join(" "));

async function type(page, name, text) {
  await labelled(page, name).fill(text);
  await labelled(page, name).blur();
}

async function addEffect(page, chain, effect) {
  await press(page, `Add to ${chain}`);
  await page.getByRole("searchbox").fill(effect);
  await page.getByRole("dialog").getByText(effect, { exact: true }).click();
}

/** Saves, and waits until the file has every one of the `parts`. */
async function assertSaved(sandbox, page, parts, file = "show.yaml") {
  await press(page, "Save");
  const isSaved = () => parts.every((part) => sandbox.read(file).includes(part));
  await eventually("it is saved", isSaved).catch(() => {});
  for (const part of parts) assert.ok(sandbox.read(file).includes(part), `${part} is not in\n${sandbox.read(file)}`);
}

test("by touch on a phone, the demo leads to a show of one's own, which is saved and plays after a restart", async (t) => {
  const sandbox = new Sandbox(t);
  const demo = readFileSync(new URL("../../setlists/demo.yaml", import.meta.url), "utf8");
  const show = await sandbox.play(`${demo}tick_rate: 5\n`);
  const page = await sandbox.openPage(BASE_URL, phone(360, 640));
  const screen = await touchScreen(page);
  const tap = async (...names) => {
    for (const name of names) {
      await named(page, name).tap();
      await sleep(DOUBLE_TAP_MS);
    }
  };

  await tap("Show", "Setlists", "New setlist");
  await labelled(page, "Name").fill("Friday");
  await tap("Make and play");
  await page.locator("[aria-current=true]", { hasText: "Friday" }).waitFor();

  await tap("Order", "Add a scene");
  await labelled(page, "Search").fill("whirlpool");
  await tap("Start from maelstrom of demo");
  await page.locator("[aria-current=true]", { hasText: "maelstrom" }).waitFor();
  const top = await pointOn(page.locator("#show .listed").first(), 0.1, 0.1);
  await screen.swipe(await pointOn(named(page, "Move maelstrom")), { ...top, y: top.y + 20 }, top);
  await eventually("it is the first scene", async () => (await keysIn(page, "scenes")).startsWith("maelstrom"));

  await tap("Signals", "Add a signal: steps");
  const bars = page.locator(".bars");
  await screen.swipe(await pointOn(bars, 0.4, 0.01), await pointOn(bars, 0.6, 0.01));
  await tap("Macros", "Add a macro", "Add to knob in this scene", "swirl radius");
  await named(page, "Unlink swirl radius").waitFor();
  await tap("Mappings", "Add a MIDI mapping", "macro knob");
  await type(page, "Number", "7");

  await tap("Edit", "Edit the colours of palette", "Remove the colour", "Done", "Add a layer");
  const layer = page.getByRole("article", { name: "layer2", exact: true });
  await layer.waitFor();
  await tap("Undo");
  await layer.waitFor({ state: "detached" });
  await tap("Redo");
  await layer.waitFor();

  await tap("Save");
  const file = readdirSync(sandbox.folder, { recursive: true }).find((name) => /friday\.yaml$/i.test(name));
  const parts = [
    "steps: { steps: [1, 1, 1, 0.25], beats: 1 }",
    "knob: { to: /fx/swirl/radius, range: [",
    "{ cc: 7, to: /macro/knob }",
    'palette: ["#ff5014", "#ffb43c", "#fff2c8"]',
    "name: layer2",
  ];
  await assertSaved(sandbox, page, parts, file);

  await sandbox.stop(show);
  await sandbox.play(sandbox.read(file));
  await page.locator("body:not(.offline)").waitFor();
  await layer.waitFor();
  assert.equal(await sandbox.value("/scene/go"), "maelstrom");
  assert.ok((await sandbox.value("/signal/steps")) >= 0.25);
});

test("stages are added, dragged, renamed, copied and removed while playing, and saved among the comments", async (t) => {
  const sandbox = new Sandbox(t);
  await sandbox.play(RED);
  const page = await sandbox.openPage();
  sandbox.sendOsc("/fx/solid/color", "s", "blue");
  const untouched = await page.getByRole("article", { name: "solid", exact: true }).elementHandle();

  const held = new Promise((resolve) => void page.route("**/api/edit", resolve, { times: 1 }));
  await addEffect(page, "source", "solid");
  await waitForText(page.locator("#chains"), "Compiling");
  await (await held).continue();
  await sandbox.waitForColour([255, 255, 255]);
  await named(page, "Move solid2").press("ArrowUp");
  await sandbox.waitForColour([0, 0, 255]);
  assert.equal(await page.locator(":focus").getAttribute("aria-label"), "Move solid2");

  await addEffect(page, "post", "invert");
  await sandbox.waitForColour([255, 255, 0]);
  const from = await pointOn(named(page, "Move invert"));
  await page.mouse.move(from.x, from.y);
  await page.mouse.down();
  await page.mouse.move(from.x, from.y - 20);
  const to = await pointOn(named(page, "Move solid"), 0.5, 0);
  await page.mouse.move(to.x, to.y);
  await page.mouse.up();
  await sandbox.waitForColour([0, 0, 255]);
  assert.equal(await keysIn(page, "source"), "/fx/solid2 /fx/invert /fx/solid");
  await named(page, "Remove invert").dblclick();
  await eventually("only it is gone", async () => (await keysIn(page, "source")) === "/fx/solid2 /fx/solid");
  assert.ok(await untouched.evaluate((card) => card.isConnected));

  await press(page, "More of solid2");
  await type(page, "Name", "under all");
  await press(page, "Done");
  await press(page, "More of solid");
  await press(page, "Duplicate");
  await press(page, "More of solid color");
  await page.getByLabel("Put on a macro").first().selectOption({ label: "a new macro" });
  await press(page, "Done");
  await assertSaved(sandbox, page, [
    "- solid: { id: under_all }\n",
    '# The ground\n      - solid: { color: "#0000ff", mix: 1 }  # all over\n',
    "knob: { to: /fx/solid/color/r }",
  ]);

  await press(page, "Remove solid");
  await named(page, "Remove solid").waitFor({ state: "detached" });
  await sandbox.waitForColour([0, 0, 255]);
  await press(page, "Reset");
  await named(page, "Remove solid").waitFor();
});

test("layers are masked, routed, reordered and removed, and a picture becomes a bank", async (t) => {
  const sandbox = new Sandbox(t);
  mkdirSync(join(sandbox.folder, "art"));
  for (const colour of ["lime", "black"])
    execFileSync("convert", ["-size", "16x9", `xc:${colour}`, `PNG24:art/${colour}.png`], { cwd: sandbox.folder });
  await sandbox.play(
    `${RED}    post: [image: { file: art/lime.png, enabled: false }]\npost: [vignette: { amount: 0 }]\n`,
  );
  const page = await sandbox.openPage();
  await press(page, "Add a layer");
  await addEffect(page, "layer2/source", "solid");
  await sandbox.waitForColour([255, 255, 255]);

  const top = page.getByRole("article", { name: "layer2", exact: true });
  await top.getByRole("button", { name: /^All/ }).click();
  await top.getByLabel("mask").selectOption({ label: "Choose a file…" });
  await page.getByRole("searchbox").fill("black");
  await page.getByRole("dialog").getByRole("button", { name: /black/ }).click();
  await sandbox.waitForColour([255, 0, 0]);
  await top.getByLabel("mask").selectOption({ label: "layer base" });
  await eventually("red lets some of it through", async () => (await sandbox.colour())[2] > 40);
  await named(page, "Move layer2").press("ArrowUp");
  await sandbox.waitForColour([255, 0, 0]);

  await press(page, "Add a file or a folder to image");
  await page.getByRole("searchbox").fill("black");
  await page.getByRole("dialog").getByRole("button", { name: /black/ }).click();
  await press(page, "Remove vignette");
  await assertSaved(sandbox, page, ["mask: { layer: base }", "file: [art/lime.png, art/black.png]"]);
  assert.doesNotMatch(sandbox.read("show.yaml"), /vignette/);
  await press(page, "Remove base");
  await sandbox.waitForColour([255, 255, 255]);
});

test("the forms write what a hand would, leave defaults out, and put a refused value back", async (t) => {
  const sandbox = new Sandbox(t);
  await sandbox.play(`${RED}Signals: { sway: { LFO: sine, seconds: 2 } }\n`);
  const page = await sandbox.openPage();
  await press(page, "Settings");
  await press(page, "Its own fade");
  await labelled(page, "Fade unit").selectOption("beats");
  await press(page, "Melt");
  await labelled(page, "Transition").selectOption("wipe");
  await type(page, "softness, typed", "0.5");
  await type(page, "Tags", "warm peak");
  await labelled(page, "Trails").selectOption({ label: "sharp" });
  await press(page, "Movement");
  await press(page, "Add a modulation");
  await press(page, "solid mix");
  await labelled(page, "Signal").selectOption("sway");
  await type(page, "Depth, typed", "-0.02");

  await press(page, "Show");
  await press(page, "Signals");
  const meter = page.getByRole("meter", { name: "sway now" });
  const before = await meter.getAttribute("aria-valuenow");
  await eventually("the signal moves", async () => (await meter.getAttribute("aria-valuenow")) !== before);
  await meter.click();
  await press(page, "square");
  await drag(page, slider(page, "Width"), [0.9, 0.5], [0.1, 0.5]);
  await type(page, "Name", "blink");
  await press(page, "Timing");
  await labelled(page, "Follows").selectOption("manual");
  await type(page, "Beats a minute", "9999");
  await waitForText(page.locator("#news"), "400");
  await eventually("the tempo is back", async () => (await labelled(page, "Beats a minute").inputValue()) === "120");
  await labelled(page, "Order").selectOption("shuffle");
  await type(page, "Tick rate", "60");
  await press(page, "Mappings");
  sandbox.sendOsc("/desk/3", "f", "0");
  await press(page, "Add an OSC mapping");
  await press(page, "master brightness");
  await labelled(page, "Acts as").selectOption("toggle");

  await assertSaved(sandbox, page, [
    "fade: { beats: 2, melt: true, transition: { wipe: { softness: 0.5 } } }",
    "tags: [warm, peak]",
    "sampling: catmull_rom",
    "{ from: blink, to: /fx/solid/mix, depth: -0.02 }",
    "square, seconds: 2, width: 0 }",
    "bpm: 120",
    "autopilot: { enabled: false, order: shuffle }",
    "{ address: /desk/3, to: /master/brightness, mode: toggle }",
  ]);
  assert.doesNotMatch(sandbox.read("show.yaml"), /tick_rate/);
  sandbox.sendOsc("/desk/3", "f", "1");
  await sandbox.waitForColour([0, 0, 0]);
});

test("an included scene is copied before its stages can change, and a scene made while preparing is only cued", async (t) => {
  const sandbox = new Sandbox(t);
  sandbox.write("more.yaml", "scenes: [{ name: guest, source: [solid: { color: lime }] }]");
  await sandbox.play(`${RED}  - include: more.yaml\n`);
  const page = await sandbox.openPage();
  await press(page, "Cue guest");
  await press(page, "Prepare");
  await waitForText(page.locator("#chains"), "Included from more.yaml");
  assert.equal(await page.getByRole("button", { name: /^(Remove solid|Add to loop)$/ }).count(), 0);
  await press(page, "Make my own copy");
  await addEffect(page, "post", "invert");
  await named(page, "Remove invert").waitFor();
  await sandbox.waitForColour([255, 0, 0]);

  await press(page, "More of this scene");
  await type(page, "Name", "<b>mine");
  await press(page, "Done");
  await press(page, "Play <b>mine");
  await sandbox.waitForColour([255, 0, 255]);
});

test("a reload drops only the edit that no longer fits, with a notice, and Save includes the master chain", async (t) => {
  const sandbox = new Sandbox(t);
  const file = (scenes) => `post: [solid: { color: blue, mix: 0 }]\nscenes: [${scenes}]\n`;
  await sandbox.play(file("{ name: a, source: [solid: { color: red }] }, { name: b }, { name: c }"));
  const page = await sandbox.openPage();
  for (const scene of ["c", "a"]) {
    sandbox.sendOsc("/scene/go", "s", scene);
    await waitForText(page.locator("#chains h2"), scene);
    await addEffect(page, "post", "invert");
    await named(page, "Remove invert").waitFor();
  }
  await sandbox.waitForColour([0, 255, 255]);

  sandbox.write("show.yaml", file("{ name: renamed, source: [solid: { color: lime }] }, { name: b }"));
  await sandbox.waitForColour([255, 0, 255]);
  sandbox.sendOsc("/master/fx/solid/mix", "f", "1");
  await sandbox.waitForColour([0, 0, 255]);
  await assertSaved(sandbox, page, ["color: blue, mix: 1", "post: [invert]"]);
  await page.reload();
  await page
    .locator("#errors")
    .getByText(/invert.*scene `c`/)
    .waitFor({ state: "attached" });
});

test("a transition's own inputs, a stream and a profile of one's own are written from the page", async (t) => {
  const sandbox = new Sandbox(t);
  const inputs = [
    { NAME: "startImage", TYPE: "image" },
    { NAME: "endImage", TYPE: "image" },
    { NAME: "progress", TYPE: "float" },
    { NAME: "side", TYPE: "long", VALUES: [3, 7], LABELS: ["left", "right"], DEFAULT: 3 },
  ];
  const code = "void main() { gl_FragColor = mix(IMG_THIS_PIXEL(startImage), IMG_THIS_PIXEL(endImage), progress); }";
  sandbox.write("Slide.fs", `/*${JSON.stringify({ INPUTS: inputs })}*/\n${code}`);
  sandbox.write("mine.yaml", "mappings: [{ cc: 9, to: /master/trails }]\n");
  execFileSync("convert", ["-size", "8x8", "xc:blue", join(sandbox.folder, "blue.png")]);
  const fade = "fade: { seconds: 1, transition: { isf: { file: Slide.fs } } }";
  await sandbox.play(`${RED}    post: [video: { file: blue.png }]\n${fade}\n`);
  const page = await sandbox.openPage();

  await type(page, "or a stream", "udp://127.0.0.1:9100");
  await press(page, "Show");
  await press(page, "Timing");
  await labelled(page, "side").selectOption("right");
  await press(page, "Mappings");
  await type(page, "or your own", "mine.yaml");
  await assertSaved(sandbox, page, ["udp://127.0.0.1:9100", "file: Slide.fs, side: right", "profile: mine.yaml"]);
});
