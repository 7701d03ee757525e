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
  # Life, sown by a turning star, leaves a wet mould wherever it has lived.
  - name: colony
    source:
      - polygon: { sides: 6, star: 0.3, radius: 0.45, thickness: 0.02, spin: 4 }
      - noise: { id: spores, style: stars, scale: 1.2, speed: 0.25, thickness: 0.05, cover: 0.3 }
      - life: { rows: 60, rate: 5, soup: 0.3, gap: 0.35, palette: [black, "#ffc83c"] }
    loop: [zoom: { amount: 0.05 }, blur: { radius: 0.025 }]
    inject: { mode: mix, rate: 0.9, gain: 3.1 }
    post:
      - blur: { id: skin, radius: 0.007 }
      - palette: { palette: ["#000000", "#000000", "#000000", "#05051e", "#141e96", "#0a8cc8", "#28e6b4", "#e6ff8c", "#ffffe6"] }
      - relief: { preset: wet, radius: 0.008, ridges: 5, rim: "#b43cff" }
      - source: { gain: 0.6, blend: add }
      - bloom: { amount: 0.1 }
      - &hue { hue: { amount: 0 } }
      - tonemap: { exposure: 0.3 }
    modulate:
      - { from: slow, to: /fx/polygon/radius, depth: 0.1, bipolar: true }
      - { from: slowest, to: /fx/polygon/x, depth: 0.1, bipolar: true }
      - { from: slower, to: /fx/zoom/amount, depth: 0.008, bipolar: true }
      - { from: onset, to: /fx/polygon/radius, depth: 0.03 }
      - { from: bass, to: /fx/life/rate, depth: 0.002 }
      - { from: swell, to: /fx/zoom/amount, depth: 0.012 }
    macros:
      motion: [{ to: /fx/life/rate, range: [2, 5.5] }, { to: /fx/zoom/amount, range: [0, 0.15] }]
      colour: &colour { to: /fx/hue/amount, range: [0, 300] }
      intensity: [{ to: /fx/inject/gain, range: [2, 3.4] }, { to: /fx/bloom/amount, range: [0, 0.25] }]
      texture: [{ to: /fx/blur/radius, range: [0.05, 0.012] }, { to: /fx/relief/ridges, range: [0, 8] }]

  # Rain on a black pool breaks up the moon, its halo and the stars.
  - name: moon pool
    source:
      - dot: { id: halo, x: 0.55, y: 0.08, radius: 1.7, softness: 1, color: "#e6e6e6" }
      - noise: { scale: 2.5, speed: 0.04, cover: 0.8, detail: 0.7, blend: multiply }
      - noise: { id: stars, style: stars, scale: 3, speed: 0.1, cover: 0.35, thickness: 0.008 }
      - dot: { x: 0.55, y: 0.08, radius: 0.21, softness: 0.1 }
    post:
      - wave: { amount: 0.013, length: 0.11, angle: 90, speed: 0.15 }
      - flow: { amount: 0.009, scale: 5, speed: 0.15, detail: 0.2 }
      - ripple: { feed: never, rain: 2.5, size: 0.032, half_life: 1.8, refraction: 1.6, shine: 0.7, grid: 180, rate: 60, tension: 0.05, palette: mono }
      - palette: { palette: ["#000000", "#01040c", "#04122d", "#010614", "#082350", "#030c23", "#14467d", "#061637", "#5a8cbe", "#0f2850", "#b4c8dc", "#b48c46", "#fff0c8"] }
      - bloom: { amount: 0.25, threshold: 0.4 }
      - *hue
      - tonemap: { exposure: 0.7 }
    modulate:
      - { from: onset, to: /fx/ripple/drop }
      - { from: slow, to: /fx/ripple/x, depth: 0.15, bipolar: true }
      - { from: slower, to: /fx/ripple/y, depth: 0.07, bipolar: true }
      - { from: slowest, to: /fx/dot/x, depth: -0.08 }
      - { from: slowest, to: /fx/halo/x, depth: -0.08 }
      - { from: swell, to: /fx/wave/amount, depth: 0.003 }
    macros:
      motion: [{ to: /fx/ripple/rain, range: [0.8, 3] }, { to: /fx/flow/speed, range: [0.05, 0.3] }]
      colour: { to: /fx/hue/amount, range: [-10, 80] }
      intensity: [{ to: /fx/bloom/amount, range: [0, 0.5] }, { to: /fx/tonemap/exposure, range: [-0.3, 0.7] }]
      texture: [{ to: /fx/ripple/size, range: [0.07, 0.032] }, { to: /fx/noise/scale, range: [1.2, 5] }]

  # Gray-Scott coral that dies back in patches and grows again.
  - name: reef
    source:
      - orbit: { radius: 0.012, speed: 0.05, width: 0.7, height: 0.4 }
      - reaction: { preset: labyrinths, seeds: 0.05, wander: 0.011, rate: 600, relief: 0.8, palette: ["#000000", "#02283c", "#0aa0b4", "#ff7850", "#fff0d2"] }
    post: [vignette: { amount: 0.97 }, bloom: { amount: 0.1 }, *hue, tonemap: { exposure: 0.7 }]
    modulate:
      - { from: swell, to: /fx/reaction/kill_rate, depth: -0.06 }
      - { from: onset, to: /fx/reaction/relief, depth: 0.1 }
      - { from: bass, to: /fx/reaction/rate, depth: 0.1 }
      - { from: slowest, to: /fx/reaction/feed_rate, depth: 0.04, bipolar: true }
    macros:
      motion: { to: /fx/reaction/rate, range: [150, 800] }
      colour: *colour
      intensity: [{ to: /fx/bloom/amount, range: [0, 0.5] }, { to: /fx/tonemap/exposure, range: [-1, 1] }]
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
      intensity: &intensity [{ to: /fx/bloom/amount, range: [0, 1.5] }, { to: /fx/tonemap/exposure, range: [-1, 1.5] }]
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
      motion: { to: /fx/particles/flow, range: [0.03, 0.25] }
      colour: *colour
      intensity: [{ to: /fx/bloom/amount, range: [0, 0.8] }, { to: /fx/tonemap/exposure, range: [-1, 1] }]
      texture: { to: /fx/particles/scale, range: [0.9, 5] }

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
      - { from: onset, to: /fx/tonemap/exposure, depth: 0.03 }
    macros:
      motion: [{ to: /fx/growth/rate, range: [20, 150] }, { to: /fx/growth/twist, range: [0, 0.6] }]
      colour: *colour
      intensity: [{ to: /fx/bloom/amount, range: [0, 0.6] }, { to: /fx/tonemap/exposure, range: [-1, 0.6] }]
      texture: { to: /fx/growth/density, range: [0.35, 0.05] }

  # A bank of seed heads sways, and gives its down to the wind.
  - name: thistle
    source:
      - lsystem:
          axiom: AAAAAAAAAAAAA
          rules: A=[FFFFFFFFB]+[FFFB]+[FFFFFFB]+ B=[---C][-C][+C][+++C] C=FF[----F][-F][+F][++++F]
          depth: 3
          angle: 9.23
          feed: never
          x: 0
          y: 0
          size: 0.49
          sway: 7
          maturity: 80
          thickness: 0.005
          palette: ["#000000", "#000000", "#c8a03c", "#146e64", "#1e3296", "#a03ce6", "#ffd2f5"]
      - copies: { count: 4, scale: 1, taper: 0.72, distance: 0.5, angle: 185, twist: 40, spin: 1.5, overlap: over }
      - copies: { id: far, count: 3, scale: 0.62, distance: 0.55, angle: 25, twist: 120, keep: 1, gain: 0.3, feather: 0.2, tint: "#a0a0ff", overlap: over }
    loop:
      - flow: { amount: 0.04, scale: 4, edge: black }
      - zoom: { amount: 0.12, x: -0.6, y: -0.4 }
      - decay: { half_life: 0.6, tint: "#e6d2ff" }
    inject: { gain: 0.3 }
    post: [source: { gain: 2 }, bloom: { amount: 0.3 }, *hue, tonemap: { exposure: 0.6 }]
    modulate:
      - { from: slowest, to: /fx/copies/angle, depth: 0.07, bipolar: true }
      - { from: slower, to: /fx/copies/taper, depth: 0.14, bipolar: true }
      - { from: slow, to: /fx/copies/distance, depth: 0.04, bipolar: true }
      - { from: slower, to: /fx/far/angle, depth: 0.02, bipolar: true }
      - { from: swell, to: /fx/lsystem/sway, depth: 0.08 }
      - { from: bass, to: /fx/zoom/amount, depth: 0.03 }
      - { from: onset, to: /fx/inject/gain, depth: 0.05 }
    macros:
      motion: [{ to: /fx/lsystem/sway, range: [2, 18] }, { to: /fx/zoom/amount, range: [0.03, 0.5] }]
      colour: *colour
      intensity: [{ to: /fx/bloom/amount, range: [0, 0.8] }, { to: /fx/tonemap/exposure, range: [-0.2, 1.1] }]
      texture: [{ to: /fx/lsystem/thickness, range: [0.012, 0.003] }, { to: /fx/flow/scale, range: [1.5, 12] }]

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
      motion: { to: /fx/fir/rate, range: [10, 40] }
      colour: *colour
      intensity: *intensity
      texture: { to: /fx/fir/spacing, range: [8, 3] }

# Maps the first five knobs or faders of most controllers to trails, motion, colour, intensity and texture.
profile: generic
