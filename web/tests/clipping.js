// Finds what a page cuts off. These functions run in the browser, so each stands alone.
/* global document, getComputedStyle, innerWidth, innerHeight, NodeFilter */

/** The texts that are cut at a side, or by a box that does not scroll, and the controls too small for a finger. */
export function clippedParts() {
  const faults = [];
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const range = document.createRange();
    range.selectNode(texts.currentNode);
    const box = range.getBoundingClientRect();
    if (box.width === 0 || texts.currentNode.parentElement.closest("#news, select")) continue;
    let isScrolled = false;
    for (let holder = texts.currentNode.parentElement; holder; holder = holder.parentElement) {
      const [style, edge] = [getComputedStyle(holder), holder.getBoundingClientRect()];
      if (style.overflowX === "visible") continue;
      isScrolled ||= style.overflowY === "auto";
      const hasEllipsis = style.textOverflow === "ellipsis" && holder.scrollWidth > holder.clientWidth;
      const isCutAtSide = hasEllipsis || box.left < edge.left - 1 || box.right > edge.right + 1;
      if (isCutAtSide || (!isScrolled && (box.top < edge.top - 2 || box.bottom > edge.bottom + 2)))
        faults.push(`cut: ${texts.currentNode.data}`);
    }
  }
  for (const control of document.querySelectorAll("button, select, [role=slider]")) {
    const { width, height, right } = control.getBoundingClientRect();
    const name = control.ariaLabel ?? control.textContent;
    if (width > 0 && Math.min(width, height) < 39.5) faults.push(`small: ${name}`);
    if (right > innerWidth) faults.push(`off the screen: ${name}`);
  }
  return [...new Set(faults)];
}

/** How many of the elements are on the screen whole, with nothing over them. */
export function countWhollyVisible(selector) {
  return [...document.querySelectorAll(selector)].filter((element) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    const edges = [
      [left + 2, (top + bottom) / 2],
      [right - 2, (top + bottom) / 2],
      [(left + right) / 2, top + 2],
      [(left + right) / 2, bottom - 2],
    ];
    return bottom <= innerHeight && edges.every(([x, y]) => element.contains(document.elementFromPoint(x, y)));
  }).length;
}
