// Explore in a real Chromium, and the pictures of scenes that the audience does not see.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { press } from "./actions.js";
import { BASE_URL, eventually, phone, Sandbox } from "./harness.js";

const scene = (name, colour = name) => `  - { name: ${name}, source: [solid: { color: ${colour} }] }\n`;
const show = (...scenes) => `tick_rate: 20\nfade: 0\nscenes:\n${scenes.join("")}`;
const SHOW = show(scene("red"), scene("blue"), scene("lime"));
const [RED, BLUE, LIME] = [
  [255, 0, 0],
  [0, 0, 255],
  [0, 255, 0],
];

const isNear = (colour, expected) => colour.every((part, n) => Math.abs(part - expected[n]) < 14);

/** The mean colour of a picture under `/api`, or null if the server has none. */
async function colourOf(path) {
  const reply = await fetch(`${BASE_URL}/api/${path}`);
  const input = Buffer.from(await reply.arrayBuffer());
  return reply.ok ? [...execFileSync("convert", ["jpg:-", "-scale", "1x1!", "-depth", "8", "rgb:-"], { input })] : null;
}

const waitForPicture = (path, expected) =>
  eventually(`${path} is ${expected}`, async () => isNear(await colourOf(path), expected));

/** The colour in the middle of each variation, once they are steady. They are random, so two may be alike. */
async function variationColours(page) {
  const read = () =>
    page.locator(".variations[aria-busy=false] canvas").evaluateAll((canvases) => {
      const middle = (canvas) => canvas.getContext("2d").getImageData(canvas.width / 2, canvas.height / 2, 1, 1);
      return canvases.map((canvas) => [...middle(canvas).data].slice(0, 3));
    });
  const isNew = (colour, n, all) => !all.slice(0, n).some((other) => isNear(colour, other));
  let colours = [];
  await eventually("the six variations differ, and are steady", async () => {
    colours = await read();
    await sleep(600);
    const isSteady = (await read()).every((colour, n) => isNear(colour, colours[n]));
    return isSteady && colours.length === 6 && colours.filter(isNew).length >= 4;
  });
  return colours;
}

test("a tap goes to the variation that the tile shows, and Back and Undo return", async (t) => {
  const sandbox = new Sandbox(t);
  await sandbox.play(SHOW);
  const page = await sandbox.openPage(BASE_URL, phone());
  let requests = 0;
  page.on("request", (request) => (requests += request.url().endsWith("variations.jpg")));
  await sleep(500);
  assert.equal(requests, 0);

  await press(page, "Explore");
  const first = await variationColours(page);
  const farthest = first.indexOf(first.toSorted((a, b) => a[0] - b[0])[0]);
  await page.getByRole("button", { name: `Go to variation ${farthest + 1}` }).tap();
  await sandbox.waitForColour(first[farthest]);
  await press(page, "Back to the look before");
  await sandbox.waitForColour(RED);
  sandbox.sendOsc("/edit/undo");
  await sandbox.waitForColour(first[farthest]);
  sandbox.sendOsc("/edit/undo");
  await sandbox.waitForColour(RED);

  sandbox.sendOsc("/scene/cue", "s", "blue");
  await press(page, "Scenes");
  await press(page, "Prepare");
  await page.getByText("Preparing blue").waitFor();
  await press(page, "Explore");
  const ofCue = await variationColours(page);
  await page.getByRole("button", { name: "Go to variation 1" }).tap();
  await waitForPicture("cue.jpg", ofCue[0]);
  await sandbox.waitForColour(RED);

  await press(page, "Scenes");
  await sleep(500);
  const whenHidden = requests;
  await sleep(1000);
  assert.equal(requests, whenHidden);
});

test("the cue's picture follows the cued scene through a hand fade and a freeze, and shows no other", async (t) => {
  const sandbox = new Sandbox(t);
  await sandbox.play(SHOW);
  sandbox.sendOsc("/scene/cue", "s", "blue");
  await waitForPicture("cue.jpg", BLUE);
  sandbox.sendOsc("/scene/crossfade", "f", "0.5");
  sandbox.sendOsc("/cue/fx/solid/color", "s", "white");
  await waitForPicture("cue.jpg", [255, 255, 255]);

  sandbox.sendOsc("/master/freeze", "i", "1");
  sandbox.sendOsc("/scene/cue", "s", "lime");
  await eventually("lime is cued", async () => (await sandbox.value("/scene/cue")) === "lime");
  let first;
  await eventually("the cue has a picture", async () => (first = await colourOf("cue.jpg")));
  assert.ok(isNear(first, LIME), String(first));
  sandbox.write("show.yaml", show(scene("lime", "blue"), scene("red")));
  await waitForPicture("cue.jpg", BLUE);

  sandbox.sendOsc("/scene/uncue");
  await eventually("nothing is cued", async () => (await sandbox.value("/scene/cue")) === "");
  assert.equal(await colourOf("cue.jpg"), null);
});

test("a thumbnail stays with its scene", async (t) => {
  const sandbox = new Sandbox(t);
  await sandbox.play(SHOW);
  const page = await sandbox.openPage();
  await waitForPicture("thumbnails/0/2", LIME);
  // No thumbnail is made without a page, so those that remain are the old ones.
  await page.close();
  sandbox.write("show.yaml", show(scene("lime"), scene("scarlet", "red"), scene("white")));
  await waitForPicture("thumbnails/0/0", LIME);
  for (const [index, own] of Object.entries({ 1: RED, 2: [255, 255, 255] })) {
    const colour = await colourOf(`thumbnails/0/${index}`);
    assert.ok(colour === null || isNear(colour, own), `scene ${index} has ${colour}`);
  }
});
