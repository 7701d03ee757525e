// What a new shader starts as: one of each kind.

/** @param {string} header @param {string} code */
const wgsl = (header, code) => `/*\nversion: 1\n${header}\n*/\n\n${code}\n`;

/** @param {string} description @param {string[]} inputs @param {string} code */
const isf = (description, inputs, code) =>
  `/*{\n  "ISFVSN": "2",\n  "DESCRIPTION": "${description}",\n  "INPUTS": [\n    ${inputs.join(",\n    ")}\n  ]\n}*/\n\n${code}\n`;

/** `like` is the embedded effect whose picture stands for the template. */
export const TEMPLATES = [
  {
    title: "WGSL source",
    about: "Draws new light.",
    like: "ring",
    file: "rings.wgsl",
    text: wgsl(
      `description: Rings that travel outward.
params:
  width: { default: 0.1, range: [0, 0.5] }
  speed: { default: 0.5, range: [-4, 4] }
  color: { type: color, default: "#50c8ff" }
phases:
  travelled: { speed: speed }`,
      `// \`at\` is in picture heights from the centre.
fn draw(at: vec2f) -> vec4f {
    let from_ring = fract(length(at) * 6.0 - params.travelled) - 0.5;
    return params.color * stroke(from_ring / 6.0, params.width / 6.0);
}`,
    ),
  },
  {
    title: "WGSL warp",
    about: "Moves the picture.",
    like: "wave",
    file: "sway.wgsl",
    text: wgsl(
      `description: Bends the picture from side to side.
chain: loop
per_second: true
params:
  amount: { default: 0.1, range: [-1, 1] }
  waves: { default: 2, range: [0, 20] }`,
      `// Returns the place that this pixel reads from.
fn warp(at: vec2f) -> vec2f {
    let bend = sin(at.y * params.waves * TAU);
    return at + vec2f(bend * params.amount * params.step, 0.0);
}`,
    ),
  },
  {
    title: "WGSL colour",
    about: "Changes each pixel's colour.",
    like: "hue",
    file: "tint.wgsl",
    text: wgsl(
      `description: Gives the picture one colour.
params:
  amount: { default: 0.8, range: [0, 1] }
  tint: { type: color, default: "#ff5a8c" }`,
      `// \`light\` is the pixel so far: linear, with premultiplied alpha.
fn color(light: vec4f, at: vec2f) -> vec4f {
    let tinted = params.tint.rgb * brightness(light);
    return vec4f(mix(light.rgb, tinted, params.amount), light.a);
}`,
    ),
  },
  {
    title: "ISF generator",
    about: "Draws new light, in GLSL.",
    like: "oscillator",
    file: "stripes.fs",
    text: isf(
      "Stripes that drift.",
      [
        '{ "NAME": "count", "TYPE": "float", "DEFAULT": 6, "MIN": 1, "MAX": 40 }',
        '{ "NAME": "ink", "TYPE": "color", "DEFAULT": [1, 0.7, 0.3, 1] }',
      ],
      `void main() {
    vec2 at = isf_FragNormCoord;
    float wave = sin((at.x + 0.3 * at.y) * count * 6.283 - TIME);
    gl_FragColor = vec4(ink.rgb, ink.a * smoothstep(0.9, 1.0, wave));
}`,
    ),
  },
  {
    title: "ISF filter",
    about: "Changes the picture, in GLSL.",
    like: "chroma",
    file: "split.fs",
    text: isf(
      "Moves red and blue apart.",
      [
        '{ "NAME": "inputImage", "TYPE": "image" }',
        '{ "NAME": "amount", "TYPE": "float", "DEFAULT": 0.01, "MIN": 0, "MAX": 0.1 }',
      ],
      `void main() {
    vec2 at = isf_FragNormCoord;
    gl_FragColor = IMG_NORM_PIXEL(inputImage, at);
    gl_FragColor.r = IMG_NORM_PIXEL(inputImage, at + vec2(amount, 0.0)).r;
    gl_FragColor.b = IMG_NORM_PIXEL(inputImage, at - vec2(amount, 0.0)).b;
}`,
    ),
  },
];
