// Drives WebKitGTK's MiniBrowser through WebDriver.

import assert from "node:assert/strict";

export const DRIVER_PORT = 4455;

async function call(path, body, method = "POST") {
  const reply = await fetch(`http://127.0.0.1:${DRIVER_PORT}${path}`, { method, body: JSON.stringify(body) });
  const { value } = await reply.json();
  assert.ok(reply.ok, JSON.stringify(value));
  return value;
}

export const isDriverReady = () => call("/status", undefined, "GET");

/** Opens `url` in a window whose page has the given size. */
export async function openWindow(url, width, height) {
  const session = `/session/${(await call("/session", { capabilities: {} })).sessionId}`;
  const run = (script) => call(`${session}/execute/sync`, { script, args: [] });
  await call(`${session}/url`, { url });
  const frame = await run("return [outerWidth - innerWidth, outerHeight - innerHeight]");
  await call(`${session}/window/rect`, { width: width + frame[0], height: height + frame[1] });
  return {
    run,
    close: () => call(session, undefined, "DELETE"),
    /** Drags the mouse across an element, between two fractions of its width. */
    async drag(selector, from, to) {
      const box = await run(
        `return document.querySelector(${JSON.stringify(selector)}).getBoundingClientRect().toJSON()`,
      );
      const move = (across) => ({
        type: "pointerMove",
        x: Math.round(box.x + across * box.width),
        y: Math.round(box.y + box.height / 2),
      });
      const actions = [move(from), { type: "pointerDown", button: 0 }, move(to), { type: "pointerUp", button: 0 }];
      await call(`${session}/actions`, { actions: [{ type: "pointer", id: "mouse", actions }] });
    },
  };
}
