# One scene for each effect, from which scripts/gallery makes the pictures of the effect reference.
version: 1
name: Examples
scenes:
  - { name: solid, source: [solid: { color: "#14507a" }] }
  - { name: dot, source: [dot: { radius: 0.2, color: "#ffb050" }] }
  - { name: orbit, source: [&orbit { orbit: { color: "#50d8ff", speed: 0.4, width: 0.6 } }], loop: [decay] }
  - { name: image, source: [image: { file: pictures/hero.jpg, scale: 0.7, angle: 8 }] }
  - { name: video, source: [video: { file: clip.mp4, scale: 0.7 }] }
  - { name: camera, source: [camera: { fit: cover }] }
  - { name: milk, source: [milk: { preset: Tidepool }] }
  - { name: source, source: [*orbit], loop: [decay], post: [palette, source] }
  - { name: ring, source: [ring: { radius: 0.2 }, ring: { id: arcs, radius: 0.35, arcs: 7, gap: 0.4, color: "#ffb050" }] }
  - { name: polygon, source: [polygon: { x: -0.4, radius: 0.3 }, polygon: { id: star, x: 0.4, sides: 5, star: 0.5, radius: 0.3, color: "#ffb050" }] }
  - { name: text, source: [text] }
  - { name: noise, source: [noise: { palette: dusk }, noise: { id: veins, style: veins, thickness: 0.008, seed: 1 }, noise: { id: stars, style: stars, thickness: 0.012 }] }
  - { name: spectrum, source: [spectrum: { bars: 32, height: 0.4 }] }
  - { name: waveform, source: [waveform: { height: 0.3, thickness: 0.01, color: "#78f050" }] }
  - { name: burst, source: [burst: { life: 3, size: 0.3 }], modulate: [{ from: beat, to: /fx/burst/spawn }] }
  - name: brush
    source: [brush: { color: "#ff5a8c" }]
    loop: [decay: { half_life: 2 }]
    modulate: [{ from: sway, to: /fx/brush/y, depth: 0.07, bipolar: true }, { from: slow, to: /fx/brush/x, depth: 0.17, bipolar: true }]
  - { name: lasers, source: [lasers], post: [bloom, tonemap] }
  - { name: oscillator, source: [oscillator: { pattern: dartboard, wave: square, depth: 0.6, arms: 12, bend: 0.3, split: 0.03 }] }
  - { name: blocks, source: [blocks: { cover: 0.85, bevel: 0.006, palette: dusk }] }
  - { name: shoal, source: [solid: { color: "#04282d" }, shoal] }
  - name: layer
    layers: [{ name: star, source: [polygon: { sides: 5, star: 0.5, radius: 0.2, color: "#ffb050" }] }, { source: [layer: { from: star, gain: 0.3 }], post: [shift: { x: 0.45 }] }]
  - { name: ribbons, source: [ribbons] }
  - { name: points, source: [points: { gain: 2 }] }

  - { name: shift, source: [&star { polygon: { sides: 5, star: 0.5, radius: 0.2, color: "#ffb050" } }], loop: [shift: { x: 0.3, y: 0.1 }, decay] }
  - { name: rotate, source: [polygon: { x: 0.3, radius: 0.1, color: "#ffb050" }], loop: [rotate: { amount: 120 }, decay] }
  - { name: zoom, source: [*star], loop: [zoom, decay] }
  - { name: swirl, source: &card [noise: { palette: dusk, cover: 0.6, speed: 0 }, spectrum: { id: grid, height: 0, rest: 0.1, bars: 14, width: 1.7, gap: 0.85 }, *star], post: [swirl: { amount: 150 }] }
  - { name: magnet, source: [&stars { noise: { style: stars, thickness: 0.012, palette: ice } }], loop: [magnet: { twist: 1, radius: 0.6 }, decay] }
  - { name: kaleido, source: *card, post: [kaleido: { angle: 20 }] }
  - { name: flow, source: [*star], loop: [flow, decay] }
  - { name: drag, source: [*orbit, *stars], loop: [drag: { pull: -0.1 }, decay] }
  - { name: rumble, source: [text], post: [rumble: { rest: 1, speed: 0 }] }
  - { name: mirror, source: *card, post: [mirror: { keep: top_left }] }
  - { name: tile, source: *card, post: [tile] }
  - { name: polar, source: *card, post: [polar: { repeats: 2 }] }
  - { name: wave, source: *card, post: [wave] }
  - { name: pixelate, source: *card, post: [pixelate: { size: 0.06, shape: hexagon }] }
  - { name: displace, source: [oscillator: { pattern: checks, frequency: 2, split: 0.2, bend: 0.4 }], loop: [displace: { amount: 0.5 }], inject: { mode: mix, rate: 2 }, post: [levels: { black: 0.15, white: 0.7 }] }
  - { name: seep, source: [noise: { scale: 4, palette: [black, red, blue, springgreen] }], loop: [seep: { amount: -0.15, radius: 0.005 }], inject: { mode: mix, rate: 1 } }
  - { name: copies, source: [ring: { radius: 0.08, thickness: 0.025, color: "#ffb050" }], loop: [copies: { scale: 0.68, distance: 0.34, turn: 40, hue: -20 }] }
  - { name: droste, source: [oscillator: { pattern: checks, wave: square, palette: ["#14507a", "#ffb050"] }], post: [droste] }
  - { name: conformal, source: [oscillator: { pattern: checks, wave: square, palette: ["#14507a", "#ffb050"] }], post: [conformal: { form: inversion }] }
  - { name: julia, source: [solid: { color: "#ffb050" }], post: [julia] }
  - { name: comb, source: [oscillator: { angle: 90, wave: saw, palette: dusk }], post: [comb: { amount: 0.15, spacing: 0.2, sharpness: 0.1 }] }
  - { name: scanlines, source: [camera: { fit: cover }], post: [scanlines: { lines: 48, tilt: 25, thickness: 0.005 }] }

  - { name: decay, source: [*orbit], loop: [decay: { half_life: 1, tint: "#a0b4ff" }] }
  - { name: breathe, source: [*orbit], loop: [breathe] }
  - { name: echo, source: [*orbit], post: [echo: { amount: 2, dry: 1 }, levels: { gamma: 1.5 }] }
  - { name: delay, source: [*star], post: [delay: { zoom: 0.35, rotate: 12, tint: "#e0e0ff", feedback: 0.7 }] }
  - { name: limit, source: [*orbit], loop: [limit: { ceiling: 0.1 }] }
  - { name: slitscan, source: [polygon: { sides: 4, radius: 0.42, thickness: 0.04, spin: 100, color: "#ffb050" }], post: [slitscan: { time: 2, split: 0.1 }] }
  - { name: strobe, source: *card, post: [strobe: { color: "#ffffff40", length: 0.15 }] }
  - { name: stutter, source: [camera: { fit: cover }], post: [stutter: { beats: 1 }] }
  - { name: mosh, source: [camera: { fit: cover }], post: [mosh: { amount: 2.5, blocks: 0.05, patches: 0.6 }] }
  - { name: subtract, source: [orbit: { radius: 0.08, color: "#ffb050", speed: 0.4, width: 0.6 }], loop: [subtract: { keep_hue: false }] }

  - { name: hue, source: [*star], loop: [zoom, hue: { amount: 90 }, decay: { half_life: 1 }] }
  - { name: saturate, source: *card, post: [saturate: { amount: 0.2 }] }
  - { name: levels, source: *card, post: [levels: { black: 0.05, white: 0.4 }] }
  - { name: invert, source: *card, post: [invert] }
  - { name: palette, source: *card, post: [palette: { palette: aurora, repeats: 2 }] }
  - { name: posterize, source: *card, post: [posterize: { levels: 4 }] }
  - { name: key, source: *card, post: [key: { threshold: 0.3, softness: 0.02 }] }
  - { name: blur, source: *card, post: [blur: { radius: 0.02 }] }
  - { name: sharpen, source: *card, post: [sharpen: { amount: 4, radius: 0.02 }] }
  - { name: edges, source: *card, post: [edges: { gain: 16 }] }
  - { name: chroma, source: [text], post: [chroma: { amount: 0.03 }] }
  - { name: bloom, source: [*star], inject: { gain: 4 }, post: [bloom: { amount: 1 }] }
  - { name: vignette, source: *card, post: [vignette: { amount: 1, radius: 0.2 }] }
  - { name: tonemap, source: *card, inject: { gain: 8 }, post: [tonemap] }
  - { name: hsb, source: [noise: { palette: dusk, cover: 0.6, scale: 2 }], post: [hsb: { hue: 0, hue_scale: 3, centre: -60, span: 240, brightness_scale: 3, brightness_edge: fold }] }
  - { name: crt, source: [noise: { palette: dusk, cover: 0.6 }, text], post: [crt: { lines: 40, curve: 0.6 }] }
  - { name: tape, source: [noise: { palette: dusk, cover: 0.6 }, text], post: [tape: { tracking: 0.6, roll: 0.05, dropouts: 0.6 }] }
  - { name: bandpass, source: [noise: { scale: 4 }], loop: [flow: { amount: 0.03 }, bandpass], inject: { mode: mix, rate: 0.4 }, post: [palette: { palette: dusk }] }
  - { name: inks, source: [], loop: [chase: { speed: 8 }], post: [inks: { mode: strongest }] }
  - { name: relief, source: [noise: { palette: dusk, cover: 0.6 }], post: [flow, relief: { ridges: 6 }, tonemap] }
  - { name: grain, source: [noise: { palette: dusk, cover: 0.6 }], post: [grain: { amount: 0.3, size: 0.008, rate: 0 }] }
  - { name: halftone, source: [noise: { palette: dusk, cover: 0.7 }], post: [halftone: { screen: cmyk, size: 0.05 }] }
  - { name: channels, source: [noise: { palette: dusk, cover: 0.6 }], post: [channels] }
  - { name: lut, source: *card, post: [lut: { file: teal-orange.cube }] }

  - { name: life, source: [life: { cell_size: 4, soup: 0.3, palette: ember, ageing: 0.5, afterglow: 12 }] }
  - { name: ripple, source: *card, post: [ripple: { rain: 2, feed: never }] }
  - { name: reaction, source: [*star, reaction: { seeds: 0.1 }] }
  - { name: fluid, source: [*orbit, fluid] }
  - { name: particles, source: [*star, particles] }
  - { name: growth, source: [dot: { radius: 0.02 }, growth] }
  - { name: lsystem, source: [lsystem] }
  - { name: fir, source: [fir: { start: dots, spacing: 3 }] }
  - { name: pixelsort, source: [noise: { palette: dusk, detail: 1, speed: 0.03 }], post: [pixelsort] }
  - { name: chase, source: [], loop: [chase] }
signals:
  sway: { lfo: sine, seconds: 1.1 }
  slow: { lfo: triangle, seconds: 9 }
