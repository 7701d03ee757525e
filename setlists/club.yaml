# Hard shapes on the beat, which is tracked from the sound. Tap a tempo to override it, and send a downbeat to mark the bar.
# Bright lines rarely cross one spot more than three times a second. Where they do, the flash guard dims them.
version: 1
name: Club
bpm: auto
fade: { beats: 1, melt: true }
hold: { beats: 64 }
autopilot: false
signals:
  kick: { band: [40, 120], release: 0.1 }
  eighths: { lfo: saw, beats: 0.5 }
  odd: { lfo: saw, beats: 2 }
  even: { lfo: saw, beats: 2, phase: 0.5 }
  # One signal accents the first beat of the bar. The other pulses on beats two and four.
  accent: { steps: [1, 0.55, 0.7, 0.55], beats: 1, shape: pulse }
  backbeat: { steps: [0, 1], beats: 1, shape: pulse }
  # A new random value in each bar.
  bar_dice: { lfo: random, beats: 4 }
  # The side that the bar leans to.
  lean: { lfo: square, beats: 8 }
  bars: { lfo: sine, beats: 8 }
  phrase: { lfo: sine, beats: 32 }
  long: { lfo: sine, beats: 52 }

scenes:
  # The zoom tunnel: a square on every beat, flying past.
  - name: tunnel
    sampling: catmull_rom
    source:
      - polygon: { sides: 4, radius: 0.15, thickness: 0.001, spin: 14, color: "#28dcff" }
      - polygon: { id: accent, sides: 4, radius: 0.15, thickness: 0.002, spin: 14, color: "#ff1478" }
    loop:
      - zoom: { amount: 0.55 }
      - rotate: { amount: -5 }
      - decay: { half_life: 1.8, tint: "#f0e6ff" }
    inject: { gain: 6 }
    post: [chroma: { amount: 0.006 }, bloom: { amount: 0.25, threshold: 1 }, &hue { hue: { amount: 0 } }, tonemap]
    modulate:
      - { from: odd, to: /fx/polygon/mix, depth: -30 }
      - { from: even, to: /fx/accent/mix, depth: -30 }
      - { from: lean, to: /fx/rotate/amount, depth: 0.01, bipolar: true }
      - { from: accent, to: /fx/zoom/amount, depth: 0.1 }
      - { from: kick, to: /fx/zoom/amount, depth: 0.02 }
      - { from: accent, to: /fx/tonemap/exposure, depth: 0.05 }
      - { from: onset, to: /fx/inject/gain, depth: 0.4 }
    macros:
      motion: [{ to: /fx/zoom/amount, range: [0.3, 2] }, { to: /fx/rotate/amount, range: [0, -90] }]
      colour: &colour { to: /fx/hue/amount, range: [0, 300] }
      intensity: &intensity [{ to: /fx/bloom/amount, range: [0, 1.5] }, { to: /fx/tonemap/exposure, range: [-1, 1.5] }]
      texture: [{ to: /fx/polygon/sides, range: [3, 8] }, { to: /fx/accent/sides, range: [3, 8] }, { to: /fx/accent/star, range: [0, 0.35] }]

  # Feedback through mirrors, with a rumble on the backbeat.
  - name: overdrive
    source:
      - polygon: { radius: 0.22, x: 0.2, y: 0.05, thickness: 0.006, spin: 22, color: "#fff0dc" }
      - ring: { radius: 0.12, x: 0.3, arcs: 3, gap: 0.6, spin: -50, thickness: 0.01, color: "#ff4632" }
    loop:
      - zoom: { amount: 0.7 }
      - rotate: { amount: 12 }
      - decay: { half_life: 0.15, tint: "#ff8282" }
    inject: { mode: add, gain: 5 }
    post:
      - source: { gain: 1.5 }
      - kaleido: { segments: 8, edge: black }
      - rumble: { amount: 0.004 }
      - bloom: { amount: 0.25, threshold: 0.5 }
      - *hue
      - tonemap
    modulate:
      - { from: backbeat, to: /fx/rumble/pulse }
      - { from: bar_dice, to: /fx/polygon/radius, depth: 0.04, bipolar: true }
      - { from: bar_dice, to: /fx/ring/x, depth: 0.03, bipolar: true }
      - { from: accent, to: /fx/polygon/thickness, depth: 0.015 }
      - { from: backbeat, to: /fx/ring/thickness, depth: 0.03 }
      - { from: kick, to: /fx/ring/radius, depth: 0.006 }
      - { from: kick, to: /fx/zoom/amount, depth: 0.05 }
    macros:
      motion: [{ to: /fx/zoom/amount, range: [0.2, 2.5] }, { to: /fx/rumble/amount, range: [0, 0.04] }]
      colour: *colour
      intensity: *intensity
      texture: [{ to: /fx/kaleido/segments, range: [4, 16] }, { to: /fx/polygon/star, range: [0, 0.5] }]

  # The video synth's delay line: one triangle and its repeats.
  - name: delay line
    source:
      - polygon: { radius: 0.48, thickness: 0.006, spin: 16, color: "#fff0a0" }
    post:
      - delay: { beats: 0.25, longest: 0.3, amount: 0.9, feedback: 0.9, zoom: -0.17, rotate: 5, tint: "#ffe1f5" }
      - bloom: { amount: 0.6 }
      - *hue
      - tonemap: { exposure: 0.7 }
    modulate:
      - { from: bars, to: /fx/polygon/x, depth: 0.07, bipolar: true }
      - { from: phrase, to: /fx/delay/rotate, depth: 0.025, bipolar: true }
      - { from: accent, to: /fx/polygon/thickness, depth: 0.04 }
      - { from: accent, to: /fx/polygon/radius, depth: 0.015 }
      - { from: kick, to: /fx/polygon/thickness, depth: 0.015 }
      - { from: mid, to: /fx/polygon/star, depth: 0.12 }
    macros:
      motion: [{ to: /fx/polygon/spin, range: [0, 160] }, { to: /fx/delay/rotate, range: [0, 30] }]
      colour: *colour
      intensity: *intensity
      texture: [{ to: /fx/delay/zoom, range: [-0.32, -0.07] }, { to: /fx/polygon/sides, range: [3, 6] }]

  # The waveform leaves a ridge on every eighth, and they roll away as a range of hills.
  - name: ridges
    sampling: catmull_rom
    source:
      - waveform: { y: -0.36, width: 4, height: 0.03, thickness: 0.005, color: "#e6f0ff" }
      - flow: { amount: 0.035, scale: 3, speed: 0.5, detail: 0.7, edge: black }
    loop:
      - zoom: { amount: -0.26, y: 0.5, edge: black }
      - decay: { half_life: 1.4, tint: "#78a0ff" }
    inject: { gain: 3 }
    post: [bloom: { amount: 0.4 }, *hue, tonemap]
    modulate:
      - { from: eighths, to: /fx/inject/mix, depth: -12 }
      - { from: accent, to: /fx/flow/amount, depth: 0.02 }
      - { from: accent, to: /fx/waveform/thickness, depth: 0.07 }
      - { from: accent, to: /fx/zoom/amount, depth: -0.04 }
      - { from: accent, to: /fx/tonemap/exposure, depth: 0.05 }
      - { from: kick, to: /fx/waveform/height, depth: 0.06 }
    macros:
      motion: [{ to: /fx/zoom/amount, range: [-0.2, -1.2] }, { to: /fx/flow/amount, range: [0, 0.1] }]
      colour: *colour
      intensity: *intensity
      texture: [{ to: /fx/flow/scale, range: [1.2, 7] }, { to: /fx/flow/detail, range: [0.2, 1] }]

  # Stars stretch into lines on the beat.
  - name: hyperspace
    source:
      - noise: { style: stars, scale: 6, speed: 1.2, cover: 0.22, thickness: 0.005, palette: ["#1e50ff", "#64c8ff", "#ffffff"] }
    loop:
      - zoom: { amount: 1 }
      - rotate: { amount: 0 }
      - decay: { half_life: 0.12, tint: "#b4c8ff" }
    inject: { gain: 2.5 }
    post: [chroma: { amount: 0.006 }, bloom: { amount: 0.3, threshold: 0.5 }, *hue, tonemap]
    modulate:
      - { from: accent, to: /fx/zoom/amount, depth: 0.3 }
      - { from: accent, to: /fx/inject/gain, depth: 0.3 }
      - { from: kick, to: /fx/zoom/amount, depth: 0.07 }
      - { from: kick, to: /fx/chroma/amount, depth: 0.008 }
      - { from: phrase, to: /fx/rotate/amount, depth: 0.015, bipolar: true }
      - { from: long, to: /fx/zoom/x, depth: 0.07, bipolar: true }
      - { from: treble, to: /fx/noise/cover, depth: 0.15 }
    macros:
      motion: { to: /fx/zoom/amount, range: [0.2, 3] }
      colour: *colour
      intensity: *intensity
      texture: [{ to: /fx/noise/scale, range: [3, 12] }, { to: /fx/noise/thickness, range: [0.01, 0.003] }]

  # Rings burst on the beat, on every hit and on every MIDI note, and fill like bubbles.
  - name: salvo
    source:
      - burst: { size: 0.38, life: 1.7, thickness: 0.005, scatter: 0.6, x: 0.4, width: 0.45, palette: ["#000000", "#5028ff", "#ff2896", "#ff8c28", "#fff0a0"] }
    loop:
      - zoom: { amount: 0.1 }
      - decay: { half_life: 0.22, tint: "#e6b4ff" }
    inject: { mode: add, gain: 5 }
    post: [source: { gain: 3, blend: add }, mirror: { keep: right }, bloom: { amount: 0.3, threshold: 0.5 }, *hue, tonemap]
    modulate:
      - { from: beat, to: /fx/burst/spawn, depth: 0.9 }
      - { from: accent, to: /fx/burst/thickness, depth: 0.03 }
      - { from: accent, to: /fx/zoom/amount, depth: 0.08 }
      - { from: onset, to: /fx/burst/spawn, depth: 0.35 }
      - { from: kick, to: /fx/burst/thickness, depth: 0.02 }
    macros:
      motion: [{ to: /fx/zoom/amount, range: [0, 1.5] }, { to: /fx/burst/size, range: [0.3, 0.9] }]
      colour: *colour
      intensity: *intensity
      texture: [{ to: /fx/burst/thickness, range: [0.03, 0.001] }, { to: /fx/burst/scatter, range: [0.1, 1] }]

  # The spectrum as a fire on a wall of lamps.
  - name: furnace
    source:
      - spectrum: { y: -0.5, width: 1.9, bars: 36, height: 0.25, rest: 0.06, gap: 0.1, palette: [white, white] }
      - noise: { scale: 7, speed: 1.4, cover: 0.62, blend: multiply, palette: [black, white] }
    loop:
      - flow: { amount: 0.2, scale: 4, speed: 1, edge: clamp }
      - shift: { y: 0.55, edge: black }
      - decay: { half_life: 0.2 }
    inject: { gain: 1.6 }
    post:
      - levels: { black: 0.02 }
      - palette: { palette: ember }
      - pixelate: { shape: hexagon, size: 0.03, gap: 0.25 }
      - bloom: { amount: 0.25 }
      - *hue
      - tonemap: { exposure: 0.5 }
    modulate:
      - { from: accent, to: /fx/tonemap/exposure, depth: 0.05 }
      - { from: kick, to: /fx/shift/y, depth: 0.06 }
      - { from: accent, to: /fx/spectrum/rest, depth: 0.4 }
      - { from: accent, to: /fx/shift/y, depth: 0.2 }
      - { from: backbeat, to: /fx/pixelate/gap, depth: -0.15 }
    macros:
      motion: [{ to: /fx/shift/y, range: [0.2, 1.4] }, { to: /fx/flow/amount, range: [0.05, 0.6] }]
      colour: *colour
      intensity: *intensity
      texture: { to: /fx/pixelate/size, range: [0.08, 0.012] }

  # Blur and sharpen fight over the picture, and it grows a skin that creeps outward.
  - name: skin
    source:
      - noise: { style: stars, scale: 2, speed: 0.5, cover: 0.5, thickness: 0.03 }
    loop:
      - zoom: { amount: 0.14 }
      - swirl: { amount: 8, radius: 0.6 }
      - blur: { radius: 0.032 }
      - sharpen: { amount: 15, radius: 0.032 }
      - limit: { mode: hard }
    post:
      - palette: { palette: ["#000000", "#000000", "#1e14c8", "#28ffd2", "#ff28b4", "#1e0028"] }
      - vignette: { amount: 1, radius: 0.3, softness: 0.75 }
      - bloom: { amount: 0.15 }
      - *hue
      - tonemap
    modulate:
      - { from: accent, to: /fx/zoom/amount, depth: 0.07 }
      - { from: kick, to: /fx/zoom/amount, depth: 0.015 }
      - { from: lean, to: /fx/swirl/amount, depth: 0.01, bipolar: true }
      - { from: accent, to: /fx/tonemap/exposure, depth: 0.05 }
      - { from: onset, to: /fx/bloom/amount, depth: 0.08 }
    macros:
      motion: [{ to: /fx/zoom/amount, range: [0.05, 0.9] }, { to: /fx/swirl/amount, range: [0, 90] }]
      colour: *colour
      intensity: *intensity
      texture: [{ to: /fx/blur/radius, range: [0.05, 0.014] }, { to: /fx/sharpen/radius, range: [0.05, 0.014] }]

# Maps the first five knobs or faders of most controllers to trails, motion, colour, intensity and texture.
profile: generic
midi:
  - { notes: [36, 96], to: /fx/burst/spawn }
