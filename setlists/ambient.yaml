# Slow scenes, for the first hour and the last.
version: 1
name: Ambient
fade: { seconds: 6, melt: true }
hold: 120
autopilot: false
signals:
  swell: { band: [30, 400], attack: 0.08, release: 0.6 }
  air: { band: [2000, 14000], attack: 0.03, release: 0.4 }
  slow: { lfo: sine, seconds: 19 }
  slower: { lfo: sine, seconds: 31 }
  slowest: { lfo: sine, seconds: 53 }

scenes:
  # Smoke in a flow field.
  - name: incense
    sampling: catmull_rom
    source:
      - spectrum: { y: -0.47, width: 1.4, bars: 13, gap: 0.94, height: 0.03, rest: 0.004, palette: ["#000000", "#a0b4ff", "#ffe6d2"] }
    loop:
      - flow: { amount: 0.1, scale: 2.8, speed: 0.25, detail: 0.6, edge: black }
      - shift: { y: 0.15, edge: black }
      - decay: { half_life: 1.8, tint: "#ebf0ff" }
    inject: { gain: 3.5 }
    post: [bloom: { amount: 0.15, threshold: 0.5 }, &hue { hue: { amount: 0 } }, tonemap]
    modulate:
      - { from: swell, to: /fx/flow/amount, depth: 0.012 }
      - { from: swell, to: /fx/spectrum/gap, depth: -0.05 }
      - { from: air, to: /fx/inject/gain, depth: 0.2 }
    macros:
      motion: [{ to: /fx/flow/amount, range: [0.02, 0.3] }, { to: /fx/shift/y, range: [0.05, 0.35] }]
      colour: &colour { to: /fx/hue/amount, range: [0, 300] }
      intensity: &intensity [{ to: /fx/bloom/amount, range: [0, 1.5] }, { to: /fx/tonemap/exposure, range: [-1, 1.5] }]
      texture: [{ to: /fx/flow/scale, range: [1.2, 9] }, { to: /fx/flow/detail, range: [0.2, 1] }]

  # Curtains that rise from a wandering hem, from green through violet.
  - name: aurora
    source:
      - noise: { style: veins, scale: 1.3, speed: 0.07, detail: 0.5, cover: 0.75, thickness: 0.01, palette: ["#14c8a0", "#64ff8c"] }
      - noise: { id: rays, scale: 24, speed: 0.5, cover: 0.72, blend: multiply }
    loop:
      - zoom: { amount: -0.1, y: 2, edge: black }
      - hue: { id: ageing, amount: 95 }
      - decay: { half_life: 0.38 }
    inject: { gain: 2 }
    post:
      - noise: { id: stars, style: stars, scale: 5, speed: 0.1, cover: 0.3, thickness: 0.002, blend: add }
      - bloom: { amount: 0.7, spread: 0.8 }
      - *hue
      - tonemap
    modulate:
      - { from: swell, to: /fx/decay/half_life, depth: 0.06 }
      - { from: air, to: /fx/rays/speed, depth: 0.3 }
      - { from: mid, to: /fx/inject/gain, depth: 0.15 }
    macros:
      motion: [{ to: /fx/noise/speed, range: [0.02, 0.4] }, { to: /fx/zoom/amount, range: [-0.05, -0.3] }]
      colour: *colour
      intensity: *intensity
      texture: [{ to: /fx/rays/scale, range: [6, 24] }, { to: /fx/noise/detail, range: [0.1, 1] }]

  # Two bent hoops, turning in a long exposure.
  - name: silk
    source:
      - ring: { radius: 0.3, thickness: 0.002, color: "#ffd2a0" }
      - ring: { id: inner, radius: 0.2, thickness: 0.002, color: "#ff9696" }
      - flow: { amount: 0.15, scale: 1.3, speed: 0.12, detail: 0.25, edge: black }
    loop:
      - hue: { id: ageing, amount: -14 }
      - decay: { half_life: 1.6 }
    inject: { mode: add, gain: 8 }
    post: [source: { blend: add, gain: 0.6 }, bloom: { amount: 0.4 }, *hue, tonemap: { exposure: 1 }]
    modulate:
      - { from: slow, to: /fx/ring/x, depth: 0.09, bipolar: true }
      - { from: slowest, to: /fx/inner/x, depth: -0.12, bipolar: true }
      - { from: slower, to: /fx/ring/radius, depth: 0.04, bipolar: true }
      - { from: swell, to: /fx/ring/radius, depth: 0.04 }
      - { from: air, to: /fx/ring/thickness, depth: 0.004 }
    macros:
      motion: [{ to: /fx/flow/speed, range: [0.03, 0.5] }, { to: /fx/flow/amount, range: [0.05, 0.25] }]
      colour: *colour
      intensity: *intensity
      texture: [{ to: /fx/flow/scale, range: [0.7, 5] }, { to: /fx/flow/detail, range: [0, 0.9] }]

  # Koi circle in a dark pond, and drag the light on the water behind them.
  - name: koi
    sampling: catmull_rom
    source: [shoal: { count: 11, size: 0.44, speed: 0.1, spread: 1.1, water: "#1e464b" }]
    loop:
      - drag: { amount: 0.8, pull: 0, radius: 0.06, inertia: 0.8 }
      - flow: { amount: 0.04, scale: 5 }
      - decay: { half_life: 2, tint: "#f0ffff" }
    post:
      # The wakes are the contours of the fading trails.
      - noise: { id: deep, scale: 2, cover: 0.55, speed: 0.06, detail: 0.2, palette: [black, "#787878"], blend: add }
      - palette: { palette: ["#000000", "#000405", "#03191c", "#000608", "#062d30", "#010a0c", "#0c4b4b", "#010e12", "#1e786e", "#02161a", "#03191c"] }
      - *hue
      - source
      - ripple: { feed: never, rain: 0.8, shine: 0.5, refraction: 0.3, tension: 0.1, palette: ["#000000", "#14504b", "#c8f0e6"] }
      - bloom: { amount: 0.12, threshold: 0.5 }
      - tonemap: { exposure: 0.7 }
    modulate:
      - { from: swell, to: /fx/shoal/speed, depth: 0.08 }
      - { from: swell, to: /fx/shoal/sway, depth: 0.25 }
      - { from: air, to: /fx/ripple/rain, depth: 0.04 }
      - { from: onset, to: /fx/drag/pull, depth: -0.02 }
      - { from: slowest, to: /fx/deep/cover, depth: 0.08, bipolar: true }
    macros:
      motion: { to: /fx/shoal/speed, range: [0.04, 0.25] }
      colour: *colour
      intensity: [{ to: /fx/shoal/count, range: [5, 18] }, { to: /fx/tonemap/exposure, range: [0.2, 1] }]
      texture: [{ to: /fx/shoal/size, range: [0.6, 0.28] }, { to: /fx/flow/scale, range: [3, 12] }]

  # The contours of a land that rises and sinks.
  - name: survey
    source:
      - noise: { scale: 1.6, speed: 0.04, detail: 0.5, cover: 0.58 }
      - palette: { repeats: 16, speed: 0.2, keep_black: true, palette: ["#000000", "#000000", "#000000", "#000000", "#000000", "#ffffff"] }
      - noise: { id: shade, scale: 1.6, speed: 0.04, detail: 0.5, cover: 0.7, palette: gold, blend: multiply }
    loop: [decay: { half_life: 0.12, tint: "#ffdcb4" }]
    inject: { gain: 3 }
    post: [bloom: { amount: 0.2, threshold: 0.5 }, *hue, tonemap]
    modulate:
      - { from: swell, to: /fx/palette/speed, depth: 0.15 }
      - { from: air, to: /fx/inject/gain, depth: 0.3 }
    macros:
      motion: { to: /fx/palette/speed, range: [0.05, 2] }
      colour: *colour
      intensity: *intensity
      texture: [{ to: /fx/noise/detail, range: [0, 1] }, { to: /fx/shade/detail, range: [0, 1] }, { to: /fx/palette/repeats, range: [8, 16] }]

  # A black sun and its corona.
  - name: eclipse
    source:
      - ring: { radius: 0.2, thickness: 0.008, color: "#fff0dc" }
      - noise: { scale: 24, speed: 0.3, detail: 1, cover: 0.62, blend: multiply }
    loop:
      - magnet: { strength: -0.2, radius: 1, edge: black }
      - flow: { amount: 0.03, scale: 4, speed: 0.1 }
      - decay: { half_life: 0.38, tint: "#ffe6d2" }
    inject: { gain: 4 }
    post:
      - ring: { id: limb, radius: 0.2, thickness: 0.004, blend: add }
      - bloom: { amount: 0.4 }
      - dot: { radius: 0.2, color: black }
      - *hue
      - tonemap
    modulate:
      - { from: slow, to: /fx/dot/x, depth: 0.0015, bipolar: true }
      - { from: swell, to: /fx/decay/half_life, depth: 0.04 }
      - { from: onset, to: /fx/noise/cover, depth: 0.12 }
    macros:
      motion: [{ to: /fx/magnet/strength, range: [-0.08, -0.7] }, { to: /fx/magnet/twist, range: [0, 1] }]
      colour: *colour
      intensity: *intensity
      texture: [{ to: /fx/noise/scale, range: [6, 24] }, { to: /fx/flow/amount, range: [0, 0.12] }]

# Maps the first five knobs or faders of most controllers to trails, motion, colour, intensity and texture.
profile: generic
