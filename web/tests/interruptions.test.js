// Building on the page while something else happens: a scene changes, a stage goes, or the connection drops.

import assert from "node:assert/strict";
import { test } from "node:test";
import { press, waitForText } from "./actions.js";
import { eventually, Sandbox } from "./harness.js";

const SHOW = `tick_rate: 30
scenes:
  - { name: red, source: [solid: { color: red }], post: [hue] }
  - { name: blue, source: [solid: { color: blue }], post: [hue] }
`;

test("Prepare outlasts a lost connection", async (t) => {
  const sandbox = new Sandbox(t);
  const show = await sandbox.play(SHOW);
  const page = await sandbox.openPage();
  await press(page, "Cue blue");
  await press(page, "Prepare");
  await waitForText(page, "Preparing blue");
  show.kill("SIGSTOP");
  await page
    .locator("body.offline")
    .waitFor()
    .finally(() => show.kill("SIGCONT"));
  await page.locator("body.preparing:not(.offline)").waitFor();
  await press(page, "Remove hue");
  await page.getByRole("button", { name: "Play blue" }).and(page.locator(".unsaved")).waitFor();
});

test("a sheet closes with its scene or its stage, and its half-typed name reaches no other", async (t) => {
  const sandbox = new Sandbox(t);
  await sandbox.play(SHOW);
  const page = await sandbox.openPage();
  const sheet = page.getByRole("dialog");
  await press(page, "More of hue");
  await sheet.getByLabel("Name").fill("tin");
  sandbox.sendOsc("/scene/go", "s", "blue");
  await sheet.waitFor({ state: "hidden" });

  await press(page, "Add to post");
  await sheet.getByRole("searchbox").fill("invert");
  await sheet.getByRole("button", { name: "invert", exact: true }).waitFor();
  await page.keyboard.press("Enter");
  await page.getByRole("article", { name: "invert" }).waitFor();
  assert.equal(await sheet.isVisible(), false, "Enter must not open the sheet again");
  await press(page, "More of invert");
  await press(page, "Undo");
  await sheet.waitFor({ state: "hidden" });

  await press(page, "More of solid");
  await sheet.getByLabel("Name").fill("sky");
  await page.keyboard.press("Control+s");
  await eventually("the typed name is saved", () => sandbox.read("show.yaml").includes("id: sky"));
  assert.doesNotMatch(sandbox.read("show.yaml"), /id: tin|invert/);
});
