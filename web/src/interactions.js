// Tells which interaction the code that runs now belongs to: one finger's drag, one held key, or one choice in a field.

/**
 * @template Notes
 * @param {() => Notes} begin Makes the notes that are kept for each interaction.
 * @returns {() => { notes: Notes, isOver: boolean }} Gives the interaction of the latest input event.
 */
export function trackInteractions(begin) {
  let current = { notes: begin(), isOver: true };
  /** By pointer id, field or "key". @type {Map<unknown, typeof current>} */
  const running = new Map();
  const start = (/** @type {unknown} */ source) => running.set(source, (current = { notes: begin(), isOver: false }));
  const resume = (/** @type {unknown} */ source) => void (current = running.get(source) ?? current);
  const finish = (/** @type {unknown} */ source) => {
    resume(source);
    if (running.delete(source)) current.isOver = true;
  };
  const enterField = (/** @type {Event} */ { target }) => {
    if (!running.has(target)) running.set(target, running.get("key") ?? { notes: begin(), isOver: false });
    resume(target);
  };

  const options = { capture: true };
  addEventListener("pointerdown", ({ pointerId }) => (running.delete("key"), start(pointerId)), options);
  addEventListener("pointermove", ({ pointerId }) => resume(pointerId), options);
  addEventListener("pointerup", ({ pointerId }) => finish(pointerId), options);
  addEventListener("pointercancel", ({ pointerId }) => finish(pointerId), options);
  addEventListener("keydown", ({ repeat }) => (repeat ? resume("key") : start("key")), options);
  addEventListener("keyup", () => finish("key"), options);
  addEventListener("input", enterField, options);
  addEventListener("change", (event) => (enterField(event), running.delete(event.target)), options);
  // A screen reader clicks without a pointer or a key.
  addEventListener("click", ({ detail }) => detail === 0 && !running.has("key") && start("click"), options);
  return () => current;
}
