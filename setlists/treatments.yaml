# For a night with a bill: treatments for the promoter's logo, the artist's name and your own clips.
# Each scene's source is one stand-in stage. The comment above it shows the line to put in its place.
version: 1
name: Treatments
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

scenes:
  # For a logo: it is cast in gold, and sends ripples through a pool of dark pearl.
  - name: hallmark
    source:
      # Stand-in. For a logo of any colour on a transparent ground: - image: { file: logo.png, scale: 0.6 }
      - text: { text: "&", size: 0.95, outline: 0.012, outline_color: white }
      # Makes whatever is opaque white.
      - hsb: { hue: 0, saturation: -1, brightness: 1 }
    post:
      - blur: { radius: 0.06 }
      - noise: { scale: 1.5, cover: 0.35, detail: 0.1, speed: 0.06, blend: add, mix: 0.3 }
      - oscillator: { pattern: rings, frequency: 3, map: picture, map_amount: -3.5, speed: 0.1, palette: ["#05050f", "#32326e"] }
      - relief: { preset: nacre, depth: 2.5, radius: 0.015, metal: 0.8, stain: 0.85 }
      - &hue { hue: { amount: 0 } }
      - source
      - relief: { id: bevel, map: source, mask: source, preset: chrome, room: ["#281000", "#a0640a", "#ffc83c", "#fff5c8"], stain: 0.2, radius: 0.014, detail: 0.1, depth: 0.55, spin: 20 }
      - tonemap: { exposure: 0.5 }
    modulate:
      - { from: kick, to: /fx/oscillator/speed, depth: 0.02 }
      - { from: kick, to: /fx/bevel/spin, depth: 0.1 }
      - { from: slower, to: /fx/oscillator/frequency, depth: 0.05, bipolar: true }
      - { from: slow, to: /fx/noise/mix, depth: 0.15, bipolar: true }
      - { from: slowest, to: /fx/hue/amount, depth: -0.025, bipolar: true }
      - { from: wander, to: /fx/relief/film, depth: 0.1, bipolar: true }
    macros:
      motion: [{ to: /fx/oscillator/speed, range: [0.03, 0.2] }, { to: /fx/noise/speed, range: [0.02, 0.12] }]
      colour: &colour { to: /fx/hue/amount, range: [0, 300] }
      intensity: [{ to: /fx/relief/depth, range: [1, 3.2] }, { to: /fx/tonemap/exposure, range: [0, 0.9] }]
      texture: [{ to: /fx/oscillator/frequency, range: [1.2, 5] }, { to: /fx/noise/scale, range: [0.8, 2.5] }]

  # For a name: its letters open into the petals of a glazed flower.
  - name: headliner
    sampling: catmull_rom
    source:
      # Stand-in. For your artist: - text: { text: "DJ Björk", size: 0.3, outline: 0.015, outline_color: white }
      - text: { text: AFTERIMAGE, size: 0.3, outline: 0.015, outline_color: white }
    loop:
      - magnet: { strength: -0.3, radius: 1.2, twist: 0 }
      - flow: { amount: 0.08, scale: 1.6, detail: 0.2, speed: 0.1 }
      - subtract: { amount: 0.27 }
    post:
      - palette: { palette: ["#000000", "#003c46", "#0aa096", "#ffb450", "#e61e3c", "#500a3c", "#0a000a"] }
      - relief: { radius: 0.007, ridges: 10, detail: 0.6, depth: 1.2 }
      - *hue
      - tonemap: { exposure: 0.6 }
      - source: { gain: 0.85 }
    modulate:
      - { from: kick, to: /fx/magnet/strength, depth: -0.05 }
      - { from: slow, to: /fx/magnet/twist, depth: 0.05, bipolar: true }
      - { from: wander, to: /fx/magnet/x, depth: 0.03, bipolar: true }
      - { from: slower, to: /fx/flow/scale, depth: 0.1, bipolar: true }
      - { from: slowest, to: /fx/hue/amount, depth: 0.02, bipolar: true }
    macros:
      motion: [{ to: /fx/magnet/strength, range: [-0.18, -0.42] }, { to: /fx/subtract/amount, range: [0.18, 0.35] }]
      colour: *colour
      intensity: [{ to: /fx/relief/depth, range: [0.4, 2] }, { to: /fx/tonemap/exposure, range: [0, 1] }]
      texture: [{ to: /fx/flow/scale, range: [0.9, 4] }, { to: /fx/relief/ridges, range: [0, 16] }]

  # For a name: it stands in front of a billowing red banner, on which it is printed again and again.
  - name: flyposter
    source:
      # Stand-in. For your artist: - text: { text: "DJ Björk", size: 0.3, outline: 0.02, outline_color: white }
      - text: { text: AFTERIMAGE, size: 0.3, outline: 0.02, outline_color: white }
    post:
      - copies: { count: 2, scale: 1, distance: 0.125, angle: 90 }
      - copies: { id: rows, count: 2, scale: 1, distance: 0.25, angle: 90 }
      - tile: { count: 2, edge: wrap, scroll: 0.008 }
      - zoom: { amount: 0.3, edge: wrap }
      - rotate: { amount: 12, edge: wrap }
      - wave: { amount: 0.05, length: 0.6, angle: 25, speed: 0.05, edge: wrap }
      - palette: { palette: ["#e61e0a", "#140000"] }
      # The folds' shading keeps in step with the wave: the same angle and speed, and one cycle in each wavelength.
      - oscillator: { frequency: 1.667, angle: 25, speed: 0.05, phase: 0.2, bend: 0.1, blend: multiply, palette: ["#50465a", "#d2d2d2", "#ffffff"] }
      - relief: { radius: 0.004, depth: 0.2, gloss: 0.5, shadow: 0.3, refraction: 0, rim: "#ff8c50" }
      - *hue
      - source: { gain: 0.85 }
    modulate:
      - { from: kick, to: /fx/wave/speed, depth: 0.007 }
      - { from: kick, to: /fx/oscillator/speed, depth: 0.007 }
      - { from: slower, to: /fx/rotate/amount, depth: -0.015, bipolar: true }
      - { from: slowest, to: /fx/zoom/amount, depth: 0.03, bipolar: true }
      - { from: slow, to: /fx/wave/amount, depth: 0.012, bipolar: true }
    macros:
      motion: [{ to: /fx/wave/speed, range: [0.01, 0.08] }, { to: /fx/oscillator/speed, range: [0.01, 0.08] }]
      colour: *colour
      intensity: [{ to: /fx/wave/amount, range: [0.02, 0.055] }, { to: /fx/relief/depth, range: [0, 0.5] }]
      texture: { to: /fx/zoom/amount, range: [1.1, 0.1] }

  # For a clip: it is repainted in thick wet oils, with strokes that follow its contours.
  - name: impasto
    sampling: catmull_rom
    source:
      # Stand-in. For your clip: - video: { file: clip.mp4, fit: cover }
      - noise: { scale: 2, detail: 0.5, cover: 0.54, speed: 0.05, palette: ["#02051e", "#0a3278", "#1e96b4", "#e6dcbe", "#f0a028", "#c8281e"] }
    loop:
      - displace: { map: source, mode: contour, amount: 0.16, radius: 0.035 }
      - flow: { amount: 0.03, scale: 2, speed: 0.05 }
      - noise: { id: bristles, style: stars, scale: 9, thickness: 0.009, cover: 0.6, speed: 0.3, blend: multiply, palette: ["#505050", "#505050"], mix: 0.22 }
      - sharpen: { amount: 2, radius: 0.006 }
    inject: { mode: mix, rate: 1.8 }
    post:
      - relief: { radius: 0.005, detail: 0.7, depth: 1.5, gloss: 0.8 }
      - source: { mix: 0.1 }
      - *hue
      - tonemap: { exposure: 0.7 }
    modulate:
      - { from: kick, to: /fx/displace/amount, depth: 0.03 }
      - { from: slow, to: /fx/displace/angle, depth: 0.03, bipolar: true }
      - { from: slower, to: /fx/displace/radius, depth: 0.15, bipolar: true }
    macros:
      motion: { to: /fx/displace/amount, range: [0.06, 0.25] }
      colour: *colour
      intensity: [{ to: /fx/source/mix, range: [0.7, 0] }, { to: /fx/relief/depth, range: [0.9, 1.7] }]
      texture: [{ to: /fx/bristles/scale, range: [4, 13] }, { to: /fx/bristles/thickness, range: [0.025, 0.008] }]

profile: generic
