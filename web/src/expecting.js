// The show's state lags behind a tap. A second tap must build on the first, and not on that state.

/** By this time the show has answered, or has refused. */
const LONGEST_WAIT_MS = 2000;
const CHECK_MS = 300;

/**
 * A value that is what the page last asked for, until the show agrees.
 * @template Value
 * @param {() => Value} read Gives the show's value. @param {(value: Value) => void} draw
 */
export function expecting(read, draw) {
  /** @type {{ value: Value, since: number } | null} */
  let expected = null;
  let timer = 0;
  const get = () => (expected ? expected.value : read());
  const check = () => {
    const isWaiting = expected && expected.value !== read() && performance.now() - expected.since < LONGEST_WAIT_MS;
    if (isWaiting) timer = setTimeout(check, CHECK_MS);
    else expected = null;
    draw(get());
  };
  const expect = (/** @type {Value} */ value) => {
    expected = { value, since: performance.now() };
    clearTimeout(timer);
    timer = setTimeout(check, CHECK_MS);
    draw(value);
  };
  return { get, expect };
}
