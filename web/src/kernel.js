// The arithmetic of a 5×5 kernel, as shaders/fir.wgsl applies it.

export const CENTRE = 12;

/** Sets the centre weight so that the sum is 1. @param {number[]} weights */
export function normalised(weights) {
  return weights.with(CENTRE, 1 - weights.reduce((sum, weight, n) => (n === CENTRE ? sum : sum + weight), 0));
}

/**
 * The effective weights. `drift` scales the odd part, and `contrast` the distance from a box blur.
 * @param {number[]} weights @param {number} contrast @param {number} drift
 */
export function withContrastAndDrift(weights, contrast, drift) {
  return normalised(
    weights.map((weight, n) => {
      const even = (weight + weights[24 - n]) / 2;
      return 0.04 + contrast * (even - 0.04 + drift * (weight - even));
    }),
  );
}

/**
 * The response of one step to stripes whose frequency is `across` and `down` cycles per tap. They grow if `gain` is
 * over 1, and strobe if each step also inverts them.
 * @param {number[]} weights @param {number} persistence @param {number} across @param {number} down
 */
export function frequencyResponse(weights, persistence, across, down) {
  let [real, imaginary] = [persistence, 0];
  weights.forEach((weight, n) => {
    const angle = 2 * Math.PI * (across * ((n % 5) - 2) + down * (Math.floor(n / 5) - 2));
    real += (1 - persistence) * weight * Math.cos(angle);
    imaginary += (1 - persistence) * weight * Math.sin(angle);
  });
  return { gain: Math.hypot(real, imaginary), strobes: real < 0 };
}
