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
