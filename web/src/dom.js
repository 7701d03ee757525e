// Builds elements. Text only ever becomes a text node, so no name can be taken for markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string | null)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child) => child !== null));
  return element;
}

/** @param {string} className @param {(Node | string | null)[]} children */
export function box(className, ...children) {
  return make("div", { className }, ...children);
}

/** @param {string} id */
export function part(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * A button that acts when it is let go, so that scrolling over it does nothing.
 * @param {string} text @param {() => void} onclick @param {string} [label]
 */
export function button(text, onclick, label) {
  return make("button", { type: "button", onclick, ariaLabel: label ?? null, title: label ?? "" }, text);
}

/**
 * A button that acts at the touch, even while other fingers are down.
 * @param {string} text @param {() => void} act
 */
export function pad(text, act) {
  const element = make("button", { type: "button", className: "pad" }, text);
  element.onpointerdown = (event) => void (event.button === 0 && act());
  // A click without a pointer comes from the keyboard.
  element.onclick = (event) => void (event.detail === 0 && act());
  return element;
}

/**
 * Follows each finger on `element` apart. `start` gives what to do as that finger moves, and as it lifts.
 * Places run from 0 to 1 over the element, from its top left.
 * @param {HTMLElement} element
 * @param {(x: number, y: number, event: PointerEvent) => { move?: (x: number, y: number, event: PointerEvent) => void, end?: (isCancelled: boolean) => void } | void} start
 */
export function drag(element, start) {
  element.addEventListener("pointerdown", (down) => {
    const frame = element.getBoundingClientRect();
    /** @param {PointerEvent} event @returns {[number, number, PointerEvent]} */
    const place = (event) => [
      (event.clientX - frame.left) / frame.width,
      (event.clientY - frame.top) / frame.height,
      event,
    ];
    const finger = down.button === 0 && start(...place(down));
    if (!finger) return;
    element.setPointerCapture(down.pointerId);
    const over = new AbortController();
    for (const type of /** @type {const} */ (["pointermove", "pointerup", "pointercancel"])) {
      const follow = (/** @type {PointerEvent} */ event) => {
        if (event.pointerId !== down.pointerId) return;
        if (type === "pointermove") return finger.move?.(...place(event));
        over.abort();
        finger.end?.(type === "pointercancel");
      };
      // On the window, because a change of scene may take the element away in mid-stroke.
      window.addEventListener(type, follow, { signal: over.signal });
    }
  });
}

/** @param {number} value */
export function clamp(value, least = 0, most = 1) {
  return Math.min(most, Math.max(least, value));
}

/** @param {number} width @param {number} height @param {string} className */
export function surface(width, height, className) {
  const canvas = make("canvas", { width, height, className });
  return { canvas, pen: /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d")) };
}
