// Corrects two things about taps, for the whole page: a finger gets no click while another is down, and the second tap
// of a double tap lands on whatever has taken the first one's place.

/** A finger that moves further than this is not tapping. */
const TAP_RADIUS_PX = 12;
const DOUBLE_TAP_MS = 450;
const DOUBLE_TAP_RADIUS_PX = 30;
const REMOVES = /^(✕|Remove|Delete|Detach)( |$)/;
const ADDS_OR_SAVES = /^(\+ |Save$)/;

/** The fingers that are down, by pointer id. @type {Map<number, { down: PointerEvent, isAlone: boolean, hasMoved: boolean }>} */
const fingers = new Map();
/** The release that ended the last tap. @type {PointerEvent | undefined} */
let lastTap;
/** The tap whose repeat is to be ignored. @type {PointerEvent | undefined} */
let singleTap;
/** Whether the browser's mouse events for the last press are to be ignored. */
let isMuted = false;

/** @param {MouseEvent} a @param {MouseEvent} b */
function distance(a, b) {
  return Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
}

/** @param {Event} event */
function swallow(event) {
  event.stopImmediatePropagation();
  event.preventDefault();
}

/** Call this when a tap has put other controls under the finger. */
export function ignoreSecondTouch() {
  if (lastTap?.pointerType === "touch") singleTap = lastTap;
}

/** Does what the browser does for the tap of a single finger. @param {Element} target @param {PointerEvent} up */
function tap(target, { clientX, clientY }) {
  const control = target.closest("label")?.control ?? target.closest("button, summary, input, select, textarea");
  if (!(control instanceof HTMLElement) || control.matches(":disabled")) return;
  isMuted = true;
  const click = new MouseEvent("click", { bubbles: true, cancelable: true, detail: 1, clientX, clientY });
  if (!control.dispatchEvent(click) || control.matches("button, summary")) return;
  control.focus();
  if (control instanceof HTMLSelectElement) control.showPicker?.();
}

/**
 * @template {keyof WindowEventMap} Type
 * @param {Type} type @param {(event: WindowEventMap[Type]) => void} listener
 */
function intercept(type, listener) {
  addEventListener(type, listener, { capture: true });
}

intercept("pointerdown", (down) => {
  isMuted =
    singleTap !== undefined &&
    down.timeStamp - singleTap.timeStamp < DOUBLE_TAP_MS &&
    distance(down, singleTap) < DOUBLE_TAP_RADIUS_PX;
  if (isMuted) return swallow(down);
  if (down.pointerType !== "touch") return;
  if (down.isPrimary) fingers.clear();
  for (const finger of fingers.values()) finger.isAlone = false;
  fingers.set(down.pointerId, { down, isAlone: fingers.size === 0, hasMoved: false });
});
intercept("pointermove", (move) => {
  const finger = fingers.get(move.pointerId);
  if (finger) finger.hasMoved ||= distance(move, finger.down) > TAP_RADIUS_PX;
});
intercept("pointercancel", ({ pointerId }) => fingers.delete(pointerId));
intercept("pointerup", (up) => (lastTap = up));
// Not on the way down, so that the controls have seen the release first, as they have before a real click.
addEventListener("pointerup", (up) => {
  const finger = fingers.get(up.pointerId);
  fingers.delete(up.pointerId);
  if (finger && !finger.isAlone && !finger.hasMoved) tap(/** @type {Element} */ (finger.down.target), up);
});
intercept("mousedown", (event) => isMuted && swallow(event));
intercept("click", (click) => {
  // A click with no count comes from the keyboard.
  if (click.detail === 0) return;
  if (isMuted && click.isTrusted) return swallow(click);
  const button = /** @type {Element} */ (click.target).closest("button");
  if ([button?.textContent, button?.ariaLabel].some((text) => REMOVES.test(text ?? ""))) singleTap = lastTap;
  else if (ADDS_OR_SAVES.test(button?.textContent ?? "")) ignoreSecondTouch();
});
