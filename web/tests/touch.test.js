// Playing with fingers on a phone: several at once, quick taps, the crossfader, and Prepare.

import assert from "node:assert/strict";
import { test } from "node:test";
import { centreColour, pointOn, slider, touchScreen, waitForText } from "./actions.js";
import { BASE_URL, eventually, phone, Sandbox } from "./harness.js";

const COLOURS = ["red", "lime", "blue", "white", "yellow", "cyan", "gray", "orange"];
const SETLIST = `tick_rate: 30
scenes:
${COLOURS.map((name) => `  - { name: ${name}, source: [solid: { color: ${name}, mix: 0.99 }] }`).join("\n")}
`;

async function open(t) {
  const sandbox = new Sandbox(t);
  await sandbox.play(SETLIST, "--audio off --midi off --no-flash-guard");
  const page = await sandbox.openPage(BASE_URL, phone(360, 640));
  const button = (name) => page.getByRole("button", { name, exact: true });
  const waitFor = (address, value) =>
    eventually(`${address} is ${value}`, async () => (await sandbox.value(address)) === value);
  return { sandbox, page, button, waitFor, screen: await touchScreen(page) };
}

test("while two fingers hold faders a third taps, scrolling taps nothing, and two quick taps toggle twice", async (t) => {
  const { sandbox, page, button, waitFor, screen } = await open(t);
  const fingers = [];
  for (const name of ["brightness", "trails"]) {
    fingers.push(await screen.down(await pointOn(slider(page, name), 0.75)));
    await fingers.at(-1).move(await pointOn(slider(page, name), 0.25));
  }
  await eventually(
    "both have moved",
    async () => (await sandbox.value("/master/brightness")) < 0.6 && (await sandbox.value("/master/trails")) < 0.1,
  );
  await screen.tap(button("Play lime"));
  await waitFor("/scene/go", "lime");
  await screen.tap(button("Cue blue"));
  await waitFor("/scene/cue", "blue");
  const overScenes = [await pointOn(button("Play white")), await pointOn(button("Play lime"))];
  await screen.swipe(...overScenes);
  for (const finger of fingers) await finger.lift();
  await screen.swipe(...overScenes);
  await eventually("the scenes scroll", () => page.locator("#play").evaluate(({ scrollTop }) => scrollTop > 0));

  await screen.tapTwice(button("Blackout"), 60);
  await screen.tap(button("Freeze"));
  await waitFor("/master/freeze", true);
  assert.deepEqual([await sandbox.value("/master/blackout"), await sandbox.value("/scene/go")], [false, "lime"]);
});

test("any swipe to the crossfader's end finishes the fade, a cue is taken back, and the frame marks what shows", async (t) => {
  const { sandbox, page, button, waitFor, screen } = await open(t);
  const crossfader = slider(page, "Crossfade");
  const swipe = async (...places) => screen.swipe(...(await Promise.all(places.map((x) => pointOn(crossfader, x)))));
  const cue = async (name) => {
    await screen.tap(button(`Cue ${name}`));
    await waitForText(crossfader, `Fade to ${name}`);
  };
  const finger = await screen.down(await pointOn(crossfader, 0.1));
  await finger.move(await pointOn(crossfader, 0.6));
  assert.equal(await crossfader.getAttribute("aria-valuenow"), "0");
  await finger.lift();

  await cue("lime");
  await eventually("the cue shows", async () => (await centreColour(page.getByAltText("The cued scene"))) === "0,2,0");
  await swipe(0.1, 0.3, 0.5);
  await sandbox.waitForColour([186, 186, 0]);
  await screen.tap(button("Cue lime"));
  await sandbox.waitForColour([255, 0, 0]);
  await page.getByAltText("The cued scene").waitFor({ state: "hidden" });
  for (const [name, start] of Object.entries({ blue: 0.1, white: 0.8 })) {
    await cue(name);
    await swipe(start, 0.97);
    await waitFor("/scene/go", name);
  }

  await sandbox.waitForColour([255, 255, 255]);
  await screen.tap(button("Freeze"));
  await waitFor("/master/freeze", true);
  await screen.tap(button("Play red"));
  await waitFor("/scene/go", "red");
  await cue("lime");
  assert.equal(await page.locator('[aria-label^="Play"][aria-pressed=true]').textContent(), "white");
});

test("Prepare edits the cued scene unseen, and a drag ends with the cue", async (t) => {
  const { sandbox, page, button, waitFor, screen } = await open(t);
  await screen.tap(button("Cue lime"));
  await page.locator("#prepare:enabled").waitFor();
  await screen.tap(button("Prepare"));
  await waitForText(page.locator("#screen"), "Preparing lime");
  await screen.tap(button("Edit"));
  const mix = slider(page, "mix");
  const [from, half, end] = [await pointOn(mix, 0.9), await pointOn(mix, 0.15), await pointOn(mix, 0.02)];
  const finger = await screen.down(from);
  await finger.move(half);
  await eventually("the cue dims", async () => (await centreColour(page.locator(".preview img"))) === "0,1,0");
  await eventually(
    "the small picture is live",
    async () => (await centreColour(page.getByAltText("What the audience sees"))) === "2,0,0",
  );

  sandbox.sendOsc("/scene/uncue");
  await waitForText(page.locator("#toasts"), "Prepare has ended");
  await finger.move(end);
  await finger.lift();
  await screen.tap(button("Scenes"));
  await screen.tap(button("Cue lime"));
  await waitFor("/scene/cue", "lime");
  assert.ok((await sandbox.value("/fx/solid/mix")) > 0.98);
  assert.equal(await button("Prepare").getAttribute("aria-pressed"), "false");
  await page.locator('[aria-label="Play lime"].unsaved').waitFor();
});
