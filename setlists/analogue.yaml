# For an electro, wave or noise night: picture tubes, worn tape and broken codecs. No scene needs a camera.
version: 1
name: Analogue
bpm: auto
fade: { beats: 2 }
hold: { beats: 64 }
autopilot: false
signals:
  kick: { band: [40, 120], release: 0.15 }
  # Unrelated periods, so that no layout comes back.
  slow: { lfo: sine, seconds: 37 }
  slower: { lfo: sine, seconds: 89 }
  slowest: { lfo: sine, seconds: 143 }
  wander: { lfo: drift, seconds: 23 }
  phrase: { lfo: pulse, beats: 32 }
  phrase_dice: { lfo: random, beats: 32 }

scenes:
  # Wet enamel gives way, and its pixels sort themselves into falling curtains.
  - name: landslip
    source:
      - noise: { scale: 1.5, detail: 1, cover: 0.6, speed: 0.04 }
      - flow: { amount: 0.11, scale: 2.6, detail: 0.8, speed: 0.03 }
      - palette: { palette: ["#000000", "#000000", "#0a1e50", "#0a8ca0", "#14143c", "#b4142d", "#ff7814", "#ffd78c"] }
      - relief: { radius: 0.006, depth: 0.6, gloss: 0.8 }
    post:
      - pixelsort: { low: 0.2, length: 0.35, grid: 360, slide: 0.01, rate: 60 }
      # Blurs the pixels that are still on their way, which would otherwise sparkle.
      - echo: { amount: 5, half_life: 60 }
      - &hue { hue: { amount: 0 } }
      - &tonemap { tonemap: { exposure: 0.7 } }
    modulate:
      - { from: kick, to: /fx/noise/speed, depth: 0.02 }
      - { from: kick, to: /fx/pixelsort/slide, depth: 0.03 }
      - { from: kick, to: /fx/flow/speed, depth: 0.02 }
      - { from: slower, to: /fx/noise/scale, depth: 0.06, bipolar: true }
      - { from: slow, to: /fx/pixelsort/length, depth: 0.12, bipolar: true }
      - { from: slowest, to: /fx/hue/amount, depth: 0.01, bipolar: true }
    macros:
      motion: [{ to: /fx/noise/speed, range: [0.015, 0.06] }, { to: /fx/pixelsort/slide, range: [0, 0.025] }]
      colour: &colour { to: /fx/hue/amount, range: [0, 300] }
      intensity: [{ to: /fx/pixelsort/low, range: [0.42, 0.12] }, { to: /fx/noise/cover, range: [0.52, 0.64] }]
      texture: [{ to: /fx/flow/scale, range: [1, 4] }, { to: /fx/pixelsort/length, range: [1, 0.2] }]

  # A camera pointed at its own monitor: beads and ribs of light wind from one whirlpool into another.
  - name: howlround
    sampling: catmull_rom
    source:
      - noise: { style: stars, scale: 1.8, cover: 0.42, thickness: 0.035, speed: 0.25 }
      - noise: { id: veins, style: veins, scale: 1.4, cover: 0.42, thickness: 0.01, speed: 0.05 }
    loop:
      - conformal: { form: mobius, amount: 0.11, twist: 110, size: 0.45, angle: 15 }
      - bandpass: { detail: -3, fine: 3.3, medium: 1, coarse: 0, size: 0.006, rivalry: 0 }
      - subtract: { amount: 0.19 }
    post:
      - palette: { palette: ["#000000", "#000000", "#050a32", "#0a2878", "#0a6ea0", "#28b4c8", "#e6dcbe", "#ff6414", "#b41414", "#46051e"] }
      # The phosphor's afterglow, without which fine ribs would flicker as they pass.
      - echo: { amount: 9, half_life: 60 }
      - *hue
      - crt: { lines: 108, scan: 0.7, glow: 0.3 }
    modulate:
      - { from: kick, to: /fx/conformal/amount, depth: 0.006 }
      - { from: kick, to: /fx/noise/thickness, depth: 0.3 }
      - { from: bass, to: /fx/crt/fringe, depth: 0.03 }
      - { from: slower, to: /fx/conformal/angle, depth: 0.05, bipolar: true }
      - { from: slow, to: /fx/conformal/size, depth: 0.08, bipolar: true }
      - { from: wander, to: /fx/conformal/x, depth: 0.04, bipolar: true }
      - { from: slowest, to: /fx/conformal/twist, depth: 0.07, bipolar: true }
    macros:
      motion: { to: /fx/conformal/amount, range: [0.05, 0.12] }
      colour: *colour
      intensity: [{ to: /fx/subtract/amount, range: [0.27, 0.18] }, { to: /fx/crt/glow, range: [0.1, 0.5] }]
      texture: [{ to: /fx/bandpass/size, range: [0.011, 0.006] }, { to: /fx/crt/lines, range: [60, 160] }]

  # A stream that has lost its key frames: rings of colour break into blocks, and a current carries them off.
  - name: keyframe
    # The source is never seen. It is the current, whose motion `mosh` measures.
    source:
      - noise: { scale: 6, detail: 0.5, cover: 0.6, speed: 0 }
      - rotate: { amount: 0, spin: 1.5 }
      - flow: { amount: 0.22, scale: 1, speed: 0.04, detail: 0 }
    post:
      - oscillator: { pattern: rings, frequency: 1.7, x: 0.3, wave: saw, speed: 0.02, palette: ["#000000", "#000000", "#021e32", "#00786e", "#78dc28", "#e6e6c8", "#ff1e78"] }
      - mosh: { guide: source, blocks: 0.04, bleed: 0, patches: 0.3 }
      - relief: { radius: 0.004, depth: 0.35, detail: 0.6, gloss: 0.4, refraction: 0 }
      - *hue
      - *tonemap
    modulate:
      - { from: kick, to: /fx/mosh/amount, depth: 0.1 }
      - { from: phrase, to: /fx/mosh/refresh }
      - { from: phrase_dice, to: /fx/mosh/blocks, depth: 0.12 }
      - { from: slower, to: /fx/oscillator/x, depth: -0.14, bipolar: true }
      - { from: wander, to: /fx/oscillator/y, depth: 0.08, bipolar: true }
      - { from: slow, to: /fx/oscillator/frequency, depth: 0.04, bipolar: true }
      - { from: slowest, to: /fx/hue/amount, depth: 0.025, bipolar: true }
    macros:
      motion: { to: /fx/mosh/amount, range: [0.4, 1.6] }
      colour: *colour
      intensity: [{ to: /fx/mosh/patches, range: [0.7, 0.22] }, { to: /fx/tonemap/exposure, range: [0, 1.2] }]
      texture: { to: /fx/mosh/blocks, range: [0.12, 0.04] }

  # A video synthesiser's candy stripes, cut into strips of time and played from a worn cassette.
  - name: tracking
    source:
      - noise: { scale: 1.2, detail: 0.3, cover: 0.55, speed: 0.04 }
    post:
      - oscillator: { frequency: 1.3, angle: 90, wave: saw, map: picture, map_amount: 3.5, bend: 0.06, bend_frequency: 7, bend_speed: 0.1, speed: 0.08, palette: ["#000000", "#000000", "#3c0a64", "#e6148c", "#ffa03c", "#e6e1d2", "#14c8b4", "#001428"] }
      - slitscan: { by: columns, bands: 10, time: 1.2, longest: 1.2 }
      - relief: { radius: 0.008, depth: 0.6, gloss: 0.5 }
      - *hue
      - tape: { tracking: 0.2 }
    modulate:
      - { from: kick, to: /fx/oscillator/speed, depth: 0.018 }
      - { from: kick, to: /fx/tape/tracking, depth: 0.15 }
      - { from: treble, to: /fx/tape/dropouts, depth: 0.4 }
      - { from: slower, to: /fx/oscillator/angle, depth: 0.08, bipolar: true }
      - { from: slow, to: /fx/oscillator/bend_frequency, depth: 0.07, bipolar: true }
      - { from: wander, to: /fx/noise/scale, depth: 0.05, bipolar: true }
      - { from: slowest, to: /fx/hue/amount, depth: 0.02, bipolar: true }
    macros:
      motion: [{ to: /fx/oscillator/speed, range: [0.02, 0.2] }, { to: /fx/tape/roll, range: [0.03, 0.2] }]
      colour: *colour
      intensity: [{ to: /fx/tape/tracking, range: [0, 0.45] }, { to: /fx/tape/bleed, range: [0.01, 0.08] }, { to: /fx/tape/dropouts, range: [0, 0.6] }]
      texture: [{ to: /fx/oscillator/map_amount, range: [1.5, 4.5] }, { to: /fx/oscillator/bend, range: [0, 0.12] }]

profile: generic
