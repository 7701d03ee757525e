// Runs the program in a temporary folder, and opens its page in a browser.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";
import { DRIVER_PORT, isDriverReady, openWindow } from "./webkit.js";

export const PROGRAM = resolve(process.env.AFTERIMAGE ?? "../target/debug/afterimage");
export const BASE_URL = "http://127.0.0.1:9001";

/** The options of `openPage` for a touch screen. */
export const phone = (width = 390, height = 780) => ({ viewport: { width, height }, hasTouch: true, isMobile: true });

/** Polls `condition` until it is true, and fails the test after 40 seconds. */
export async function eventually(what, condition) {
  for (const start = Date.now(); Date.now() - start < 40_000; await sleep(50)) {
    if (
      await Promise.resolve()
        .then(condition)
        .catch(() => false)
    )
      return;
  }
  assert.fail(`it never happened that ${what}`);
}

/** Stops its processes and its browser when the test ends, and fails the test if a page threw an error. */
export class Sandbox {
  folder = mkdtempSync(join(tmpdir(), "afterimage-"));
  env = {
    PATH: process.env.PATH,
    HOME: this.folder,
    XDG_RUNTIME_DIR: this.folder,
    JACK_DEFAULT_SERVER: `page-${process.pid}`,
    JACK_NO_AUDIO_RESERVATION: "1",
  };
  processes = [];
  pageErrors = [];

  constructor(test) {
    test.after(async () => {
      await this.browser?.close();
      await this.webkit?.close();
      for (const child of this.processes.toReversed()) await this.stop(child);
      rmSync(this.folder, { recursive: true });
      assert.deepEqual(this.pageErrors, []);
    });
  }

  write(name, text) {
    writeFileSync(join(this.folder, name), text);
  }

  read(name) {
    return readFileSync(join(this.folder, name), "utf8");
  }

  spawnProcess(program, ...args) {
    const child = Object.assign(spawn(program, args, { cwd: this.folder, env: this.env }), { log: "" });
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (child.log += text));
    this.processes.push(child);
    return child;
  }

  async stop(child) {
    if (child.exitCode === null && child.signalCode === null && child.kill()) await once(child, "exit");
  }

  async play(setlist, flags = "--audio off --midi off") {
    this.write("show.yaml", setlist);
    const show = this.spawnProcess(PROGRAM, ...`show.yaml --headless --size 160x90 ${flags}`.split(" "));
    await eventually("the show starts", () => show.log.includes("Scene ") || show.exitCode !== null);
    assert.equal(show.exitCode, null, show.log);
    return show;
  }

  sendOsc(...args) {
    execFileSync("oscsend", ["127.0.0.1", "9000", ...args]);
  }

  async value(address) {
    return (await (await fetch(`${BASE_URL}${address}?VALUE`)).json()).VALUE[0];
  }

  /** Begins a bar at a new, slow tempo, and waits until a quantised change is too late for its first beat. */
  async beginBar(bpm) {
    this.sendOsc("/tempo/downbeat");
    this.sendOsc("/tempo/bpm", "f", String(bpm));
    await eventually("both have arrived", async () => (await this.value("/tempo/bpm")) === bpm);
    // The tick that takes the downbeat may start just before it, at the very end of the bar before.
    await eventually("the bar has begun", async () => Math.abs(((await this.value("/tempo/beat")) % 4) - 1) < 0.8);
  }

  /** The mean red, green and blue of the picture, or of a part of it like `10x10+0+0`. */
  async colour(crop = "160x90+0+0") {
    const input = Buffer.from(await (await fetch(`${BASE_URL}/api/frame.png`)).arrayBuffer());
    return [...execFileSync("convert", ["png:-", "-crop", crop, "-scale", "1x1!", "-depth", "8", "rgb:-"], { input })];
  }

  async waitForColour(expected, crop) {
    await eventually(`the picture is ${expected}`, async () =>
      (await this.colour(crop)).every((part, n) => Math.abs(part - expected[n]) < 14),
    );
  }

  async openPage(url = BASE_URL, options = {}) {
    const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
    this.browser ??= await chromium.launch({ executablePath, args: ["--disable-gpu", "--no-proxy-server"] });
    const page = await this.browser.newPage({ viewport: { width: 1440, height: 900 }, ...options });
    page.on("pageerror", (error) => this.pageErrors.push(error.stack));
    // While working on the page, this saves building the program after each change.
    if (process.env.PAGE_FOLDER) {
      await page.context().grantPermissions(["local-network-access"]);
      await page.route(
        ({ pathname }) => pathname === "/" || pathname.startsWith("/api/page/"),
        (route) => {
          const name = new URL(route.request().url()).pathname.split("/").at(-1) || "index.html";
          const path = join(process.env.PAGE_FOLDER, name);
          return existsSync(path) ? route.fulfill({ path }) : route.continue();
        },
      );
    }
    await page.goto(url);
    await page.locator("body[data-layout]:not(.offline)").waitFor();
    return page;
  }

  /** Starts a virtual screen, and returns the `DISPLAY=…` that reaches it. */
  async openScreen(size) {
    const screen = this.spawnProcess("Xvfb", ...`-displayfd 1 -nolisten tcp -screen 0 ${size}x24`.split(" "));
    await eventually("the screen is there", () => /^\d+$/m.test(screen.log));
    return `DISPLAY=:${screen.log.match(/^\d+$/m)}`;
  }

  async openInWebKit(width, height) {
    const display = await this.openScreen("1600x1100");
    this.spawnProcess("env", display, "WebKitWebDriver", `--port=${DRIVER_PORT}`);
    await eventually("the driver listens", isDriverReady);
    this.webkit = await openWindow(BASE_URL, width, height);
    await eventually("the window has its size", () => this.webkit.run(`return innerWidth === ${width}`));
    return this.webkit;
  }
}
