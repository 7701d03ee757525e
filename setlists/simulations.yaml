# One scene for each simulation.
version: 1
name: Simulations
fade: 2
hold: 60
autopilot: false
signals:
  swell: { band: [30, 400], attack: 0.05, release: 0.4 }
  slow: { lfo: sine, seconds: 17 }
  slower: { lfo: sine, seconds: 29 }
  slowest: { lfo: sine, seconds: 47 }
  thaw: { lfo: square, seconds: 16 }

scenes:
  # Life, sown by a turning star, as a wall of lamps.
  - name: colony
    source:
      - polygon: { sides: 6, star: 0.3, radius: 0.2, thickness: 0.012, spin: 6 }
      - life: { rows: 72, rate: 12, soup: 0.15, ageing: 0.6, afterglow: 14, gap: 0.15, palette: ["#000000", "#3c0a50", "#c81e50", "#ff8c28", "#ffdc78"] }
    loop: [decay: { half_life: 0.05 }]
    post: [bloom: { amount: 0.25 }, &hue { hue: { amount: 0 } }, tonemap: { exposure: 0.5 }]
    modulate:
      - { from: slow, to: /fx/polygon/radius, depth: 0.06, bipolar: true }
      - { from: onset, to: /fx/polygon/radius, depth: 0.03 }
      - { from: bass, to: /fx/life/rate, depth: 0.02 }
    macros:
      motion: { to: /fx/life/rate, range: [3, 40] }
      colour: &colour { to: /fx/hue/amount, range: [0, 300] }
      intensity: &intensity [{ to: /fx/bloom/amount, range: [0, 1.5] }, { to: /fx/tonemap/exposure, range: [-1, 1.5] }]
      texture: [{ to: /fx/life/afterglow, range: [2, 60] }, { to: /fx/life/gap, range: [0, 0.45] }]

  # Rain on a pool with the moon in it.
  - name: moon pool
    source:
      - noise: { scale: 1.5, speed: 0.03, cover: 0.42, palette: ["#000000", "#04143c", "#0a3c78"] }
      - dot: { x: 0.25, y: 0.1, radius: 0.13, color: "#fff0c8" }
    post:
      - ripple: { feed: never, rain: 2.5, size: 0.03, half_life: 2.2, refraction: 0.9, shine: 1.5, rate: 120, tension: 0.12 }
      - bloom: { amount: 0.4 }
      - *hue
      - tonemap
    modulate:
      - { from: onset, to: /fx/ripple/drop }
      - { from: slow, to: /fx/ripple/x, depth: 0.15, bipolar: true }
      - { from: slower, to: /fx/ripple/y, depth: 0.07, bipolar: true }
      - { from: treble, to: /fx/ripple/rain, depth: 0.05 }
    macros:
      motion: { to: /fx/ripple/rain, range: [0.3, 12] }
      colour: *colour
      intensity: *intensity
      texture: [{ to: /fx/ripple/size, range: [0.07, 0.012] }, { to: /fx/noise/scale, range: [1, 5] }]

  # Gray-Scott coral that dies back in patches and grows again.
  - name: reef
    source:
      - orbit: { radius: 0.012, speed: 0.05, width: 0.7, height: 0.4 }
      - reaction: { preset: labyrinths, seeds: 0.05, wander: 0.011, rate: 600, relief: 0.8, palette: ["#000000", "#02283c", "#0aa0b4", "#ff7850", "#fff0d2"] }
    post: [vignette: { amount: 0.97 }, bloom: { amount: 0.1 }, *hue, tonemap: { exposure: 0.7 }]
    modulate:
      - { from: swell, to: /fx/reaction/kill_rate, depth: -0.06 }
      - { from: onset, to: /fx/reaction/relief, depth: 0.4 }
      - { from: slowest, to: /fx/reaction/feed_rate, depth: 0.04, bipolar: true }
    macros:
      motion: { to: /fx/reaction/rate, range: [150, 1800] }
      colour: *colour
      intensity: *intensity
      texture: { to: /fx/reaction/diffusion, range: [1, 0.5] }

  # Two inks, stirred into a tank.
  - name: ink
    source:
      - orbit: { radius: 0.028, color: "#ff3278", width: 0.55, height: 0.3, speed: 0.09, ratio: 1.6 }
      - orbit: { id: second, radius: 0.028, color: "#28c8ff", width: 0.6, height: 0.3, speed: -0.07, ratio: 1.9, phase: 160 }
      - fluid: { jet: 2.5, lift: 0.05, vorticity: 4, half_life: 3 }
    post: [bloom: { amount: 0.3 }, *hue, tonemap: { exposure: 0.8 }]
    modulate:
      - { from: bass, to: /fx/orbit/radius, depth: 0.012 }
      - { from: treble, to: /fx/second/radius, depth: 0.01 }
      - { from: onset, to: /fx/fluid/jet, depth: 0.4 }
    macros:
      motion: [{ to: /fx/fluid/jet, range: [0.5, 10] }, { to: /fx/fluid/stir, range: [0.4, 3] }]
      colour: *colour
      intensity: *intensity
      texture: [{ to: /fx/fluid/vorticity, range: [0, 20] }, { to: /fx/fluid/viscosity, range: [0.2, 0] }]

  # A hundred thousand sparks, shed by a ring and herded by two magnets.
  - name: murmuration
    source:
      - ring: { radius: 0.3, arcs: 3, gap: 0.3, spin: 8, thickness: 0.01 }
      - particles: { life: 4, flow: 0.14, scale: 2.2, pull: 0.1, x: 0.5, pull2: 0.1, x2: -0.5, twist: 1.5, gain: 1.2, palette: dusk }
    loop: [decay: { half_life: 0.08 }]
    post: [bloom: { amount: 0.5 }, *hue, tonemap: { exposure: 1 }]
    modulate:
      - { from: slow, to: /fx/particles/y, depth: 0.06, bipolar: true }
      - { from: slower, to: /fx/particles/y2, depth: -0.06, bipolar: true }
      - { from: bass, to: /fx/particles/flow, depth: 0.05 }
      - { from: onset, to: /fx/particles/speed, depth: 0.2 }
    macros:
      motion: { to: /fx/particles/flow, range: [0.03, 0.6] }
      colour: *colour
      intensity: *intensity
      texture: { to: /fx/particles/scale, range: [0.9, 9] }

  # Frost spreads from a ring, melts and starts again, in six mirrors.
  - name: frost
    source:
      - ring: { radius: 0.09, thickness: 0.006 }
      - growth: { density: 0.12, life: 10 }
    loop: [decay: { half_life: 0.8, tint: "#c8dcff" }]
    post: [kaleido: { segments: 6, edge: black }, bloom: { amount: 0.35 }, *hue, tonemap: { exposure: 0.5 }]
    modulate:
      - { from: thaw, to: /fx/growth/reset }
      - { from: bass, to: /fx/growth/rate, depth: 0.2 }
      - { from: onset, to: /fx/tonemap/exposure, depth: 0.05 }
    macros:
      motion: [{ to: /fx/growth/rate, range: [20, 240] }, { to: /fx/growth/twist, range: [0, 0.6] }]
      colour: *colour
      intensity: *intensity
      texture: { to: /fx/growth/density, range: [0.35, 0.05] }

  # A seed head grows, sways and gives its light to the wind.
  - name: thistle
    source:
      - lsystem: { preset: star, feed: never, x: 0, y: 0, size: 0.48, sway: 7, palette: ["#000000", "#14503c", "#28b478", "#e678ff"] }
    loop:
      - flow: { amount: 0.05, scale: 4, edge: black }
      - zoom: { amount: 0.35 }
      - decay: { half_life: 0.7, tint: "#e6d2ff" }
    inject: { gain: 0.6 }
    post: [source: { gain: 2 }, bloom: { amount: 0.5 }, *hue, tonemap]
    modulate:
      - { from: slowest, to: /fx/lsystem/lean, depth: 0.05, bipolar: true }
      - { from: slow, to: /fx/lsystem/size, depth: 0.03, bipolar: true }
      - { from: swell, to: /fx/lsystem/sway, depth: 0.12 }
      - { from: bass, to: /fx/lsystem/size, depth: 0.02 }
      - { from: onset, to: /fx/inject/gain, depth: 0.1 }
    macros:
      motion: [{ to: /fx/lsystem/sway, range: [2, 30] }, { to: /fx/zoom/amount, range: [0.1, 1.2] }]
      colour: *colour
      intensity: *intensity
      texture: [{ to: /fx/lsystem/thickness, range: [0.016, 0.004] }, { to: /fx/flow/scale, range: [1.5, 12] }]

  # An image that filters itself into marching dunes, which a wanderer keeps ploughing up. After v buckenham's r_g_b.
  - name: dunes
    source:
      - orbit: { radius: 0.04, speed: 0.05, width: 0.7, color: black }
      - fir: { kernel: dunes, grid: 270, spacing: 4, jitter: 0.5, contrast: 1.15, start: noise, rate: 24, persistence: 0.3 }
    post:
      - saturate: { amount: 0 }
      - blur: { radius: 0.003 }
      - palette: { palette: ["#000000", "#000000", "#280a32", "#96321e", "#f0963c", "#fff0c8"] }
      - zoom: { amount: 0.5 }
      - wave: { amount: 0.04, length: 1.3, speed: 0.04 }
      - vignette: { amount: 0.98, radius: 0.2, softness: 0.85 }
      - bloom: { amount: 0.15 }
      - *hue
      - tonemap: { exposure: 0.5 }
    modulate:
      - { from: slow, to: /fx/fir/drift, depth: 0.05, bipolar: true }
      - { from: bass, to: /fx/fir/drift, depth: 0.2 }
      - { from: swell, to: /fx/wave/amount, depth: 0.02 }
      - { from: onset, to: /fx/orbit/radius, depth: 0.03 }
    macros:
      motion: { to: /fx/fir/rate, range: [10, 90] }
      colour: *colour
      intensity: *intensity
      texture: { to: /fx/fir/spacing, range: [8, 2] }

# Maps the first five knobs or faders of most controllers to trails, motion, colour, intensity and texture.
profile: generic
