// The control page in a real Chromium, on a real show.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { centreColour, drag, press, slider, waitForText } from "./actions.js";
import { eventually, BASE_URL, Sandbox } from "./harness.js";

const COLOURS = `# Mine
scenes:
  - name: red
    source:
      # The ground
      - solid: { color: red, mix: 1 }  # all over
    macros: { motion: { to: /fx/solid/mix } }
  - name: <img src=x onerror=boom()>
    source: [solid: { color: blue }]
`;
const BLUE = "<img src=x onerror=boom()>";

test("a fader changes the picture and every page, a double tap resets it, and pages come back after a restart", async (t) => {
  const sandbox = new Sandbox(t);
  const show = await sandbox.play(COLOURS);
  const [page, other] = [await sandbox.openPage(), await sandbox.openPage()];
  await drag(page, slider(page, "brightness"), [0.75, 0.5], [0.25, 0.5]);
  await sandbox.waitForColour([128, 0, 0]);
  await eventually("the preview dims", async () => (await centreColour(page.getByAltText("The picture"))) === "1,0,0");
  await waitForText(slider(other, "brightness"), "0.5");
  await slider(other, "brightness").dblclick();
  await sandbox.waitForColour([255, 0, 0]);
  await press(page, "Blackout");
  await sandbox.waitForColour([0, 0, 0]);

  await sandbox.stop(show);
  await page.getByText("Waiting for the show").waitFor();
  await sandbox.play(COLOURS);
  await page.locator("#blackout[aria-pressed=false]").waitFor();
  await press(page, `Play ${BLUE}`);
  await sandbox.waitForColour([0, 0, 255]);
  await other.getByRole("heading", { name: BLUE }).waitFor();
});

test("a cued scene is previewed and faded to, and scenes get thumbnails", async (t) => {
  const sandbox = new Sandbox(t);
  await sandbox.play(COLOURS);
  const page = await sandbox.openPage();
  await eventually(
    "the thumbnails come",
    async () =>
      (await centreColour(page.locator(".scene img").nth(0))) === "2,0,0" &&
      (await centreColour(page.locator(".scene img").nth(1))) === "0,0,2",
  );
  await press(page, `Cue ${BLUE}`);
  sandbox.sendOsc("/scenes/2/fx/solid/color", "s", "lime");
  await eventually(
    "the cue shows what was prepared",
    async () => (await centreColour(page.getByAltText("The cued scene"))) === "0,2,0",
  );
  await sandbox.waitForColour([255, 0, 0]);
  await drag(page, slider(page, "Crossfade"), [0.2, 0.5], [0.55, 0.5]);
  await sandbox.waitForColour([180, 180, 0]);
  await drag(page, slider(page, "Crossfade"), [0.1, 0.5], [0.9, 0.5]);
  await sandbox.waitForColour([0, 255, 0]);
});

test("a knob and pads are learned in two gestures, and a knob that waits for pickup is shown", async (t) => {
  const sandbox = new Sandbox(t);
  sandbox.spawnProcess("jackd", ...`-n ${sandbox.env.JACK_DEFAULT_SERVER} -r -S -t 2000 -d dummy -p 512`.split(" "));
  const knob = `
import rtmidi, signal, sys, time
while True:
    try: port = rtmidi.MidiOut(rtmidi.API_UNIX_JACK, "desk"); port.open_virtual_port("out"); break
    except Exception: time.sleep(0.1)
signal.signal(signal.SIGTERM, lambda *_: (port.delete(), sys.exit()))
print("plugged in", flush=True)
for line in sys.stdin: port.send_message([int(byte) for byte in line.split()])`;
  const desk = sandbox.spawnProcess("/usr/bin/python3", "-c", knob);
  await eventually("the desk is plugged in", () => desk.log.includes("plugged in"));
  sandbox.write("config.yaml", "post: [invert: { enabled: false }]");
  const show = await sandbox.play(`${COLOURS}midi: [{ cc: 9, to: /master/trails, pickup: true }]`, "--audio off");
  await eventually("the show hears it", () => show.log.includes("listening to `desk"));
  const page = await sandbox.openPage();
  await press(page, "Sound");
  await press(page, "Learn");
  await slider(page, "brightness").click();
  await eventually("the show waits", () => show.log.includes("Learning"));
  desk.stdin.write("176 20 32\n");
  await sandbox.waitForColour([64, 0, 0]);
  await waitForText(slider(page, "brightness"), "cc 20");
  await waitForText(page.locator(".activity"), "CC 20 32, channel 1 of desk");
  desk.stdin.write("176 9 127\n");
  await page.locator('.awaits-takeover[aria-label=trails][style*="--takeover: 100%"]').waitFor();

  const learnPad = async (control, address, note) => {
    await control.click();
    await eventually("the show waits", () => show.log.includes(`Learning \`${address}`));
    desk.stdin.write(`144 ${note} 127\n128 ${note} 0\n144 ${note} 127\n`);
  };
  await learnPad(page.locator(".bus-pads button"), "/master/fx/invert/enabled", 36);
  await sandbox.waitForColour([0, 64, 64]);
  desk.stdin.write("128 36 0\n");
  await sandbox.waitForColour([64, 0, 0]);
  await press(page, "Perform");
  await press(page, "Store a snapshot");
  await learnPad(page.getByRole("button", { name: "Snapshot 3" }), "/snapshot/store", 37);
  await waitForText(page.locator(".slots .filled"), "3");
});

test("the page chooses the sound input, and shows sound, OSC and errors", async (t) => {
  const sandbox = new Sandbox(t);
  const sink = "module-null-sink sink_name=deck sink_properties=device.description=Deck norewinds=1";
  sandbox.spawnProcess(
    "pulseaudio",
    "-n",
    "--exit-idle-time=-1",
    "-L",
    "module-native-protocol-unix",
    "-L",
    sink,
    "-L",
    "module-sine",
  );
  sandbox.write("wrong.fs", "/*{}*/\nvoid main() { gl_FragColor = glow; }");
  await sandbox.play("scenes: [{ name: a, source: [isf: { file: wrong.fs }] }]");
  const page = await sandbox.openPage();
  await waitForText(page.locator("#errors"), "wrong.fs:2: 'glow'");
  assert.match((await (await fetch(`${BASE_URL}/api/status`)).json()).errors[0], /wrong.fs:2/);
  await press(page, "Sound");
  sandbox.sendOsc("/master/trails", "f", "2");
  await waitForText(page.locator(".activity"), "/master/trails 2");
  const input = page.getByRole("combobox", { name: /^input/ });
  await eventually("the input is listed", async () => {
    await input.blur();
    await input.focus();
    return input.selectOption({ label: "Monitor of Deck (pulseaudio)" }, { timeout: 1000 });
  });
  await page.locator("#top .indicator.lit", { hasText: "Sound" }).waitFor();
  await input.selectOption("off");
  await page.locator("#top .indicator:not(.present)", { hasText: "Sound" }).waitFor();
});

test("layers can be edited, and the page shows the flash guard, a broken save and the recording", async (t) => {
  const sandbox = new Sandbox(t);
  await sandbox.play(`signals: { fast: { lfo: square, seconds: 0.2 } }
post: [vignette: { amount: 0 }]
scenes:
  - name: strobe
    layers: [{ name: back, source: [solid: { enabled: false }], loop: [decay: { half_life: 0.02 }] }]
    modulate: [{ from: fast, to: /fx/solid/enabled }]
`);
  const page = await sandbox.openPage();
  await page.getByText("Flash guard", { exact: true }).waitFor();
  await press(page, "Remove vignette");
  await press(page, "Remove solid");
  await page.getByText("Flash guard", { exact: true }).waitFor({ state: "hidden" });
  await press(page, "Rec");
  await waitForText(page, "Recording to");
  sandbox.write("show.yaml", "scenes: [");
  await waitForText(page.locator("#errors"), "The last good version plays on");
});

test("a bank shows its clips as thumbnails, which play them, and follows its folder", async (t) => {
  const sandbox = new Sandbox(t);
  const addClip = (colour, name) => {
    const source = ["-f", "lavfi", "-i", `color=${colour}:s=64x36:d=1`];
    execFileSync("ffmpeg", ["-v", "error", ...source, "-f", "mp4", "part"], { cwd: sandbox.folder });
    renameSync(join(sandbox.folder, "part"), join(sandbox.folder, "loops", name));
  };
  mkdirSync(join(sandbox.folder, "loops"));
  addClip("red", "1 red.mp4");
  addClip("blue", `${BLUE} #2?.mp4`);
  await sandbox.play("scenes: [{ name: a, source: [video: { file: loops }] }]");
  const page = await sandbox.openPage();
  const tile = (name) => page.getByRole("button", { name: `Play ${name}`, exact: true });
  await eventually(
    "the thumbnail is blue",
    async () => (await centreColour(tile(`${BLUE} #2?`).locator("img"))) === "0,0,2",
  );
  await tile(`${BLUE} #2?`).click();
  await sandbox.waitForColour([0, 0, 255]);
  addClip("white", "0 white.mp4");
  await tile("0 white").waitFor();
  assert.equal(await tile(`${BLUE} #2?`).getAttribute("aria-pressed"), "true");
  await page.getByRole("region", { name: "Clips of video" }).getByRole("button", { name: "next" }).click();
  await sandbox.waitForColour([255, 255, 255]);
  assert.equal((await fetch(`${BASE_URL}/api/clips/0/0?clip=../show.yaml`)).status, 404);
});

test("the menu names the setlist that plays, and a restart with another one brings new pictures", async (t) => {
  const sandbox = new Sandbox(t);
  sandbox.write("config.yaml", "setlists: [show.yaml, other.yaml]");
  sandbox.write("other.yaml", "name: Other\nscenes: [{ name: a, source: [solid] }]");
  const show = await sandbox.play(`${COLOURS}name: Mine\nquantise: bar\n`);
  const page = await sandbox.openPage();
  const [menu, thumbnail] = [page.locator(".setlist-menu"), page.locator(".scene img").first()];
  await eventually("the picture comes", async () => (await centreColour(thumbnail)) === "2,0,0");
  await sandbox.beginBar(30);
  await menu.getByRole("combobox").selectOption({ label: "Other" });
  await waitForText(menu, "→ Other");
  assert.equal(await menu.locator("option:checked").textContent(), "Mine");
  await press(page, `Play ${BLUE}`);
  await menu.getByText("→ Other").waitFor({ state: "detached" });
  assert.equal(await menu.locator("option:checked").textContent(), "Mine");

  await sandbox.stop(show);
  await sandbox.play(COLOURS.replace("color: red", "color: lime"));
  await eventually("the picture is new", async () => (await centreColour(thumbnail)) === "0,2,0");
});

test("the page says when the GPU is behind, and stops when it has caught up", async (t) => {
  const sandbox = new Sandbox(t);
  const show = await sandbox.play("tick_rate: 5\nscenes: [{ name: a, source: [solid] }]\n");
  const notice = (await sandbox.openPage()).getByText(/^GPU behind: steps ×\d/);
  // A show that is suspended for most of the time drops ticks as a slow GPU does.
  const stalls = setInterval(() => {
    show.kill("SIGSTOP");
    setTimeout(() => show.kill("SIGCONT"), 800);
  }, 1100);
  await notice.waitFor().finally(() => clearInterval(stalls));
  await notice.waitFor({ state: "hidden" });
});
