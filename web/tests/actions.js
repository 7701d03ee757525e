// Finds and operates the page's controls.

export const slider = (page, name) => page.getByRole("slider", { name, exact: true });
export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
export const waitForText = (locator, text) => locator.getByText(text).first().waitFor();

/** Drags between two places, each given as fractions of the element's width and height. */
export async function drag(page, locator, from, to) {
  await locator.scrollIntoViewIfNeeded();
  const { x, y, width, height } = await locator.boundingBox();
  await page.mouse.move(x + from[0] * width, y + from[1] * height);
  await page.mouse.down();
  await page.mouse.move(x + to[0] * width, y + to[1] * height, { steps: 4 });
  await page.mouse.up();
}

/** The point at fractions of an element's width and height. */
export async function pointOn(locator, across = 0.5, down = 0.5) {
  await locator.scrollIntoViewIfNeeded();
  const { x, y, width, height } = await locator.boundingBox();
  return { x: x + across * width, y: y + down * height };
}

/** Real touches, with any number of fingers. `down` returns a finger that can be moved and lifted. */
export async function touchScreen(page) {
  const session = await page.context().newCDPSession(page);
  const touch = (type, touchPoints, timestamp) =>
    session.send("Input.dispatchTouchEvent", { type, touchPoints, timestamp });
  const fingers = new Map();
  let nextId = 0;
  const down = async (point) => {
    const id = nextId++;
    const place = (type, point) => touch(type, [...fingers.set(id, { id, ...point }).values()]);
    await place("touchStart", point);
    return {
      move: (point) => place("touchMove", point),
      async lift() {
        await touch("touchEnd", [fingers.get(id)]);
        fingers.delete(id);
      },
    };
  };
  return {
    down,
    tap: async (locator) => (await down(await pointOn(locator))).lift(),
    async swipe(...points) {
      const finger = await down(points[0]);
      for (const point of points.slice(1)) await finger.move(point);
      await finger.lift();
    },
    /** Two taps whose time stamps are `gapMs` apart, however long `between` takes. */
    async tapTwice(locator, gapMs, between = async () => {}) {
      const [point, start] = [await pointOn(locator), Date.now()];
      for (const time of [start, start + gapMs]) {
        await touch("touchStart", [point], time / 1000);
        await touch("touchEnd", [], (time + 20) / 1000);
        if (time === start) await between();
      }
    },
  };
}

/** The colour at an image's centre, as `r,g,b` with each rounded to 0, 1 or 2. */
export function centreColour(locator) {
  return locator.evaluate((image) => {
    const context = new globalThis.OffscreenCanvas(3, 3).getContext("2d");
    context.drawImage(image, 0, 0, 3, 3);
    return [...context.getImageData(1, 1, 1, 1).data]
      .slice(0, 3)
      .map((part) => Math.round(part / 128))
      .join();
  });
}
