# Ink and paper, for an afternoon stage, a gallery or any room too bright for black. These scenes light the room.
version: 1
name: Daylight
bpm: auto
fade: 3
hold: 90
autopilot: false
signals:
  swell: { band: [30, 400], attack: 0.05, release: 0.35 }
  air: { band: [2000, 14000], attack: 0.03, release: 0.4 }
  slow: { lfo: sine, seconds: 37 }
  slower: { lfo: sine, seconds: 89 }
  slowest: { lfo: sine, seconds: 143 }

scenes:
  # Marbled endpapers: floating inks, raked, combed and curled while they drift.
  - name: endpaper
    sampling: catmull_rom
    # The loop carries only a smooth height. The inks are its contours, so they stay sharp however long they drift.
    source:
      - noise: { scale: 1.3, speed: 0.02, detail: 0.1, cover: 0.55 }
    loop: [flow: { amount: 0.03, scale: 2, speed: 0.05, detail: 0 }, subtract: { amount: 0.05 }]
    post:
      - oscillator:
          frequency: 2.6
          angle: 90
          speed: 0.03
          wave: saw
          map: picture
          map_amount: 1.6
          palette: ["#ece4d0", "#12284b", "#12284b", "#12284b", "#12284b", "#ece4d0", "#28647d", "#78aaaa", "#ece4d0", "#ece4d0", "#d29632", "#ece4d0", "#aa2823", "#aa2823", "#ece4d0", "#ece4d0"]
      - comb: { id: rake, amount: 0.16, spacing: 0.45, alternate: true, angle: 0, sharpness: 0.1, speed: 0.005 }
      - comb: { amount: 0.09, spacing: 0.085, sharpness: 0 }
      - swirl: { amount: 140, radius: 0.33, x: 0.35, y: 0.05 }
      - swirl: { id: eddy, amount: -90, radius: 0.3, x: -0.5, y: -0.1 }
      - &hue { hue: { amount: 0 } }
      - &paper { grain: { rate: 0, amount: 0.04, size: 0.003 } }
    modulate:
      - { from: swell, to: /fx/oscillator/speed, depth: 0.008 }
      - { from: swell, to: /fx/comb/amount, depth: 0.005 }
      - { from: slower, to: /fx/swirl/amount, depth: 0.04, bipolar: true }
      - { from: slowest, to: /fx/eddy/amount, depth: -0.05, bipolar: true }
      - { from: slowest, to: /fx/swirl/x, depth: 0.04, bipolar: true }
      - { from: slow, to: /fx/rake/amount, depth: 0.02, bipolar: true }
    macros:
      motion: [{ to: /fx/oscillator/speed, range: [0.01, 0.08] }, { to: /fx/flow/amount, range: [0.01, 0.04] }]
      # Further round the colour wheel, blue ink turns to mud.
      colour: &colour { to: /fx/hue/amount, range: [-60, 35] }
      intensity: [{ to: /fx/comb/amount, range: [0.02, 0.14] }, { to: /fx/oscillator/width, range: [0.3, 0.55] }]
      texture: [{ to: /fx/comb/spacing, range: [0.2, 0.06] }, { to: /fx/oscillator/frequency, range: [1.5, 3] }]

  # Ranges of ink rise out of the mist and bleed into wet paper, under a red sun.
  - name: ink mountains
    source:
      - noise: { scale: 2, speed: 0.02, detail: 0.8, cover: 0.6 }
      - oscillator: { wave: saw, frequency: 6, angle: -90, speed: 0.06, map: picture, map_amount: 1.1, bend: 0.35, bend_frequency: 1.3, bend_angle: 40, bend_speed: 0.01, palette: [black, "#181818", "#505050", "#a0a0a0", white] }
      - noise: { id: brush, scale: 14, speed: 0.03, detail: 1, cover: 0.85, blend: multiply }
      - oscillator: { id: haze, pattern: gradient, frequency: 1.5, angle: -90, y: -0.03, blend: multiply, palette: [black, "#787878", white] }
      - comb: { id: peaks, amount: 0.19, spacing: 0.62, angle: 80, sharpness: 0, speed: 0.012 }
      - comb: { id: crags, amount: 0.045, spacing: 0.19, angle: 108, sharpness: 0, speed: -0.02 }
    loop: [flow: { amount: 0.025, scale: 9, detail: 1 }, shift: { y: -0.04 }, subtract: { amount: 0.4 }]
    post:
      - grain: { rate: 0, amount: 0.06, size: 0.003, jitter: 0.0008 }
      - palette: { palette: ["#ece6d6", "#b4bcb4", "#5a787d", "#1e3741", "#0a0f14"] }
      - dot: { radius: 0.12, x: 0.3, y: 0.27, color: "#f04628", blend: multiply }
      - *hue
    modulate:
      - { from: swell, to: /fx/oscillator/speed, depth: 0.015 }
      - { from: swell, to: /fx/crags/amount, depth: 0.012 }
      - { from: bass, to: /fx/dot/radius, depth: 0.006 }
      - { from: air, to: /fx/flow/amount, depth: 0.008 }
      - { from: slowest, to: /fx/dot/x, depth: 0.1, bipolar: true }
      - { from: slower, to: /fx/dot/y, depth: 0.015, bipolar: true }
      - { from: slow, to: /fx/peaks/amount, depth: 0.025, bipolar: true }
    macros:
      motion: [{ to: /fx/oscillator/speed, range: [0.02, 0.35] }, { to: /fx/peaks/speed, range: [0.004, 0.06] }]
      colour: *colour
      intensity: [{ to: /fx/haze/y, range: [-0.15, 0.15] }, { to: /fx/dot/radius, range: [0.07, 0.19] }]
      texture: [{ to: /fx/oscillator/frequency, range: [3.5, 11] }, { to: /fx/noise/detail, range: [0.3, 1] }]

  # A risograph poster in three inks that will not hold still.
  - name: risograph
    sampling: catmull_rom
    # Red, green and blue are the plates for the blue, pink and yellow inks.
    source:
      - blocks: { size: 0.5, stretch: 3, splits: 5, cover: 0.13, gap: 0.03, angle: 32, beats: 16, scroll: 0.05, shear: 1, palette: ["#ff0000", "#ff0000"] }
      - orbit: { radius: 0.12, speed: 0.05, width: 0.65, height: 0.3, ratio: 1.6, color: "#ff0000" }
      - oscillator: { id: rings, pattern: rings, frequency: 4, wave: saw, x: -0.35, y: 0.1, speed: 0.1, palette: ["#00000000", "#00000000", "#00ff00"], blend: add }
      - oscillator: { id: rays, pattern: rays, arms: 7, wave: saw, x: 0.45, y: -0.2, speed: 0.05, palette: ["#00000000", "#00000000", "#0000ff"], blend: add }
    loop: [swirl: { amount: 10, radius: 0.8 }, subtract: { amount: 0.45, keep_hue: false }]
    post:
      - invert
      - halftone: { screen: cmyk, size: 0.018, black: 0, cyan: "#145ac8", magenta: "#ff5a9b", yellow: "#ffdc14", misprint: 0.005, paper: "#f0eadc" }
      - *hue
      - *paper
    modulate:
      - { from: bass, to: /fx/orbit/radius, depth: 0.03 }
      - { from: air, to: /fx/blocks/gap, depth: -0.08 }
      - { from: slowest, to: /fx/blocks/angle, depth: 0.03, bipolar: true }
      - { from: swell, to: /fx/rings/speed, depth: 0.02 }
      - { from: slow, to: /fx/swirl/amount, depth: 0.008, bipolar: true }
      - { from: slower, to: /fx/rings/x, depth: 0.1, bipolar: true }
      - { from: slowest, to: /fx/rays/x, depth: -0.12, bipolar: true }
    macros:
      motion: [{ to: /fx/orbit/speed, range: [0.02, 0.12] }, { to: /fx/blocks/scroll, range: [0.02, 0.14] }, { to: /fx/rays/speed, range: [0.02, 0.3] }]
      colour: *colour
      intensity: [{ to: /fx/halftone/gain, range: [0.6, 1.1] }, { to: /fx/subtract/amount, range: [0.9, 0.35] }]
      texture: [{ to: /fx/halftone/size, range: [0.045, 0.01] }, { to: /fx/rings/frequency, range: [2, 6] }]

  # A porcelain dish, on which cobalt petals open and ferns sway and run under the glaze.
  - name: porcelain
    sampling: catmull_rom
    source:
      - lsystem: { preset: fern, feed: never, x: 0.03, y: 0.02, lean: -72, size: 1, thickness: 0.006, maturity: 60, angle: 36, depth: 5, sway: 14, palette: [white, white] }
      - oscillator:
          id: petals
          pattern: rings
          frequency: 2.6
          depth: 0.25
          wave: saw
          speed: 0.025
          palette: [white, white, black, "#484848", "#a0a0a0", white, white, black, white, &clear "#00000000", *clear, *clear, *clear, *clear, *clear, *clear]
      - comb: { spacing: 0.1, amount: 0.06, angle: 0, sharpness: 0 }
      - oscillator: { id: bristles, pattern: rays, arms: 126, speed: 0, hardness: 0.6, width: 0.7, blend: multiply, palette: ["#909090", white] }
      - kaleido: { segments: 9 }
    loop: [zoom: { amount: 0.03 }, subtract: { amount: 1.5 }]
    post:
      - palette: { palette: ["#e6e8ea", "#a0b9e6", "#3250aa", "#06145a"] }
      - relief: { preset: wet, depth: 0.2, shadow: 0.2, gloss: 0.7 }
      - *hue
    modulate:
      - { from: swell, to: /fx/comb/amount, depth: 0.012 }
      - { from: swell, to: /fx/petals/speed, depth: 0.006 }
      - { from: air, to: /fx/lsystem/thickness, depth: 0.15 }
      - { from: slow, to: /fx/comb/spacing, depth: 0.04, bipolar: true }
      - { from: slower, to: /fx/lsystem/lean, depth: 0.01, bipolar: true }
      - { from: slowest, to: /fx/petals/frequency, depth: 0.05, bipolar: true }
    macros:
      motion: [{ to: /fx/petals/speed, range: [0.01, 0.12] }, { to: /fx/lsystem/sway, range: [6, 22] }]
      colour: *colour
      intensity: [{ to: /fx/subtract/amount, range: [3, 0.6] }, { to: /fx/comb/amount, range: [0.02, 0.1] }]
      texture: { to: /fx/kaleido/segments, range: [5, 14] }

# Maps the first five knobs or faders of most controllers to trails, motion, colour, intensity and texture.
profile: generic
