# Space and distance, for progressive and melodic sets: landscapes of lines, ribbons, and clouds of points.
version: 1
name: Depth
bpm: auto
fade: { beats: 8 }
hold: { beats: 128 }
autopilot: false
signals:
  kick: { band: [40, 120], release: 0.2 }
  # Periods that share no factor, so that a scene does not repeat.
  slow: { lfo: sine, seconds: 47 }
  slower: { lfo: sine, seconds: 89 }
  slowest: { lfo: sine, seconds: 151 }
  wander: { lfo: drift, seconds: 19 }

scenes:
  # A flight over mountains of scan lines, which rise on the kick.
  - name: massif
    source:
      - noise: { scale: 3, speed: 0.05, detail: 0.6, cover: 0.46 }
    loop: [shift: { y: -0.04, edge: wrap }, decay: { half_life: 4 }]
    inject: { mode: mix, rate: 1.2 }
    post:
      - palette: { palette: ["#000000", "#1a1478", "#b0209a", "#ff5030", "#ffa040"] }
      - scanlines: { lines: 110, lift: 0.2, rise: 0, tilt: 50, distance: 0.85, zoom: 1.55, y: -0.03, solid: true, thickness: 0.0017, gain: 2, ground: "#182868" }
      - &bloom { bloom: { amount: 0.35, threshold: 0.3 } }
      - &hue { hue: { amount: 0 } }
      - tonemap: { exposure: 0.3 }
    modulate:
      - { from: kick, to: /fx/scanlines/lift, depth: 0.003 }
      - { from: treble, to: /fx/scanlines/gain, depth: 0.04 }
      - { from: slow, to: /fx/scanlines/angle, depth: 0.022, bipolar: true }
      - { from: slower, to: /fx/scanlines/tilt, depth: 0.025, bipolar: true }
      - { from: wander, to: /fx/noise/cover, depth: 0.12 }
      - &seasons { from: slowest, to: /fx/hue/amount, depth: -0.018, bipolar: true }
    macros:
      motion: [{ to: /fx/shift/y, range: [-0.01, -0.045] }, { to: /fx/noise/speed, range: [0.02, 0.06] }]
      colour: &colour { to: /fx/hue/amount, range: [0, 140] }
      intensity: [{ to: /fx/scanlines/lift, range: [0.1, 0.23] }, &glow { to: /fx/bloom/amount, range: [0.1, 0.8] }]
      texture: [{ to: /fx/scanlines/lines, range: [80, 150] }, { to: /fx/noise/detail, range: [0.1, 1] }]

  # Down a whirlpool of blue and gold ribbons.
  - name: whorl
    source:
      - ribbons: { form: vortex, count: 60, width: 0.06, spread: 0.16, size: 0.34, distance: 1, haze: 0.5, speed: 0.06, twist: 1.5, gloss: 1, palette: ["#000000", "#001c60", "#0060d0", "#10c8d8", "#0850b0", "#ffb040", "#fff0d0"] }
    post: [*bloom, *hue, tonemap: { exposure: 0.35 }]
    modulate:
      - { from: kick, to: /fx/ribbons/speed, depth: 0.013 }
      - { from: slow, to: /fx/ribbons/pan, depth: 0.02, bipolar: true }
      - { from: slower, to: /fx/ribbons/tilt, depth: 0.025, bipolar: true }
      - { from: wander, to: /fx/ribbons/spread, depth: 0.04 }
      - *seasons
    macros:
      motion: { to: /fx/ribbons/speed, range: [0.025, 0.07] }
      colour: *colour
      intensity: [{ to: /fx/ribbons/gloss, range: [0.3, 1.2] }, *glow]
      texture: [{ to: /fx/ribbons/width, range: [0.1, 0.055] }, { to: /fx/ribbons/count, range: [36, 62] }]

  # A night sea of points, with its crests in focus and its foreground in soft discs.
  - name: swell
    source:
      - points: { form: sea, size: 0.45, turbulence: 0.13, count: 26000, tilt: 54, y: 0.04, distance: 1, gain: 2.6, blur: 0.011, speed: 0.22, palette: ["#000000", "#041860", "#0a50d0", "#20c0f0", "#ffd8a0"] }
    loop: &shutter [decay: { half_life: 0.1 }]
    post: [*bloom, *hue, tonemap: { exposure: 0.8 }]
    modulate:
      - { from: kick, to: /fx/points/speed, depth: 0.07 }
      - { from: bass, to: /fx/points/turbulence, depth: 0.005 }
      - { from: slow, to: /fx/points/pan, depth: 0.03, bipolar: true }
      - { from: slower, to: /fx/points/tilt, depth: 0.025, bipolar: true }
      - { from: wander, to: /fx/points/focus, depth: -0.1 }
      - *seasons
    macros: &cloud
      motion: { to: /fx/points/speed, range: [0.06, 0.3] }
      colour: *colour
      intensity: [{ to: /fx/points/turbulence, range: [0.07, 0.19] }, *glow]
      texture: [{ to: /fx/points/detail, range: [1.6, 3.2] }, { to: /fx/points/blur, range: [0.016, 0.009] }]

  # A braid of lacquered ribbons that crosses the picture and surges on the kick.
  - name: braid
    source:
      - ribbons: { count: 44, width: 0.05, spread: 0.22, size: 0.3, speed: 0.1, angle: 14, pan: 12, distance: 1.5, zoom: 1.1, haze: 2.2, twist: 1.5, gloss: 1.1, palette: ["#000000", "#400030", "#b00838", "#f02830", "#ff8828", "#ffe8c0"] }
    post: [*bloom, *hue, tonemap: { exposure: 0.7 }]
    modulate:
      - { from: kick, to: /fx/ribbons/speed, depth: 0.03 }
      - { from: slow, to: /fx/ribbons/angle, depth: 0.04, bipolar: true }
      - { from: slower, to: /fx/ribbons/pan, depth: 0.04, bipolar: true }
      - { from: wander, to: /fx/ribbons/size, depth: 0.06 }
      - *seasons
    macros:
      motion: { to: /fx/ribbons/speed, range: [0.04, 0.14] }
      colour: { to: /fx/hue/amount, range: [0, -140] }
      intensity: [{ to: /fx/ribbons/gloss, range: [0.3, 1.2] }, *glow]
      texture: [{ to: /fx/ribbons/width, range: [0.1, 0.035] }, { to: /fx/ribbons/count, range: [24, 56] }]

  # A sphere of sparks that the wind folds into veils.
  - name: veil
    source:
      - points: { form: sphere, size: 0.5, turbulence: 0.24, detail: 2, count: 26000, tilt: 20, spin: 3, palette: dusk, distance: 1.3, gain: 1.7, focus: 0.45, speed: 0.2, zoom: 1.05 }
    loop: [zoom: { amount: 0.04 }, decay: { half_life: 0.22 }]
    post: [*bloom, *hue, tonemap: { exposure: 0.6 }]
    modulate:
      - { from: kick, to: /fx/points/speed, depth: 0.06 }
      - { from: bass, to: /fx/points/size, depth: 0.005 }
      - { from: slow, to: /fx/points/pan, depth: 0.2, bipolar: true }
      - { from: slower, to: /fx/points/zoom, depth: 0.025, bipolar: true }
      - { from: wander, to: /fx/points/turbulence, depth: 0.06 }
      - *seasons
    macros: *cloud

  # A flight through a living tunnel of beads.
  - name: wormhole
    source:
      - points: { form: tunnel, size: 0.45, turbulence: 0.14, count: 22000, distance: 1, gain: 1.8, speed: 0.25, palette: ["#000000", "#3010a0", "#0880b0", "#20e890", "#f0ff90"] }
    loop: *shutter
    post: [*bloom, *hue, tonemap: { exposure: 0.7 }]
    modulate:
      - { from: kick, to: /fx/points/speed, depth: 0.08 }
      - { from: slow, to: /fx/points/pan, depth: 0.04, bipolar: true }
      - { from: slower, to: /fx/points/tilt, depth: 0.025, bipolar: true }
      - { from: wander, to: /fx/points/spin, depth: 0.02, bipolar: true }
      - *seasons
    macros: *cloud
