# Pictures that contain themselves, for psytrance and progressive nights. The kick drives each one deeper.
version: 1
name: Fractal
bpm: auto
fade: { beats: 4 }
hold: { beats: 128 }
autopilot: false
signals:
  kick: { band: [40, 120], release: 0.14 }
  # Slow tides whose periods share no factor, so that a scene never repeats.
  tide: { lfo: sine, seconds: 37 }
  long_tide: { lfo: sine, seconds: 89 }
  season: { lfo: sine, seconds: 143 }
  age: { lfo: sine, seconds: 421 }

scenes:
  # A Julia set strung with lacquer beads, down to gold dust. Its spirals slowly wind and unwind.
  - name: baroque
    source: [oscillator: { pattern: spiral, arms: 4, frequency: 4, bend: 0.5, bend_frequency: 1.2, wave: saw, speed: 0.08, palette: ["#b4b4b4", white, white] }]
    post:
      - julia:
          palette: ["#8c0014", "#e61400", "#ff9614", "#fff0c8", "#ffbe3c", "#ffbe3c"]
          ground: "#00506e"
          metal: 0.65
          shadow: 0.85
          shape: 124.5
          looseness: 0.034
          bead: 0.155
          zoom: 1.55
          focus: 0.8
          spin: 2
          depth: 90
      - bloom: { amount: 0.15, threshold: 1.5 }
      - &hue { hue: { amount: 0 } }
      - &tonemap { tonemap: { exposure: 0.3 } }
    modulate:
      - { from: kick, to: /fx/julia/bead, depth: 0.006 }
      - { from: kick, to: /fx/julia/spin, depth: 0.012 }
      - { from: age, to: /fx/julia/shape, depth: 0.06, bipolar: true }
      - { from: long_tide, to: /fx/julia/zoom, depth: 0.07, bipolar: true }
      - { from: long_tide, to: /fx/julia/focus, depth: 0.15, bipolar: true }
      - { from: season, to: /fx/julia/repeats, depth: 0.12, bipolar: true }
    macros:
      motion: { to: /fx/julia/spin, range: [0.5, 3.5] }
      colour: &colour { to: /fx/hue/amount, range: [0, 300] }
      intensity: [{ to: /fx/tonemap/exposure, range: [-0.4, 0.5] }, { to: /fx/bloom/amount, range: [0, 0.5] }]
      texture: { to: /fx/julia/bead, range: [0.25, 0.12] }

  # An endless fall into the chambers of a pearl shell.
  - name: nautilus
    source:
      - oscillator: { pattern: spiral, arms: 18, frequency: 3.5, depth: 0.5, width: 0.6, speed: 0.05, palette: ["#1e0f28", "#96646e", "#dcaa96", "#f5dcd2"] }
      - oscillator: { id: growth, pattern: rings, frequency: 55, depth: 0.5, speed: 0, blend: multiply, palette: ["#e6e6e6", white] }
      - flow: { amount: 0.004, scale: 5, speed: 0.1 }
    post:
      - droste: { ratio: 3, fog: 0.01, x: 0.25, shadow: 0.85, speed: 0.04 }
      - relief: { preset: nacre, depth: 0.9, nacre: 0.35, film: 1.2, metal: 0.25, stain: 0.9, roughness: 0.2, ridges: 4, rim: "#3cc8dc" }
      - *hue
      - *tonemap
    modulate:
      - { from: kick, to: /fx/droste/speed, depth: 0.008 }
      - { from: treble, to: /fx/relief/gloss, depth: 0.15 }
      - { from: long_tide, to: /fx/droste/x, depth: -0.07, bipolar: true }
      - { from: season, to: /fx/oscillator/frequency, depth: 0.1, bipolar: true }
      - { from: age, to: /fx/relief/film, depth: 0.15, bipolar: true }
      - { from: tide, to: /fx/droste/ratio, depth: 0.03, bipolar: true }
    macros:
      motion: { to: /fx/droste/speed, range: [0.015, 0.09] }
      colour: *colour
      intensity: &intensity [{ to: /fx/tonemap/exposure, range: [-0.4, 0.9] }, { to: /fx/relief/gloss, range: [0.4, 2.2] }]
      texture: [{ to: /fx/relief/ridges, range: [0, 12] }, { to: /fx/flow/amount, range: [0, 0.012] }]

  # Escher's double spiral in glazed tiles, pouring out of one eye and into the other.
  - name: harlequin
    source:
      - oscillator: { pattern: dartboard, arms: 10, frequency: 6, depth: 0.5, hardness: 0.85, speed: 0, palette: ["#05050c", "#f0e6d2"] }
      - ring: { radius: 0.2, thickness: 0.05, color: "#ffb428" }
      - ring: { id: band, radius: 0.2, thickness: 0.032, color: "#b40505" }
    post:
      - droste: { poles: 0.5, ratio: 3.2, fog: 0.015, shadow: 0.85, speed: 0.05, angle: 6 }
      - relief: { depth: 0.6, radius: 0.009, gloss: 1.3, rim: "#ff5a28" }
      - *hue
      - *tonemap
    modulate:
      - { from: kick, to: /fx/droste/speed, depth: 0.012 }
      - { from: bass, to: /fx/band/thickness, depth: 0.015 }
      - { from: long_tide, to: /fx/droste/angle, depth: 0.025, bipolar: true }
      - { from: season, to: /fx/droste/poles, depth: 0.08, bipolar: true }
      - { from: age, to: /fx/droste/ratio, depth: 0.12, bipolar: true }
    macros:
      motion: { to: /fx/droste/speed, range: [0.02, 0.12] }
      colour: *colour
      intensity: *intensity
      texture: { to: /fx/oscillator/frequency, range: [3, 9] }

  # A camera and two monitors: one opal, copied into a dragon curve that coils and uncoils.
  - name: dragon
    source: [dot: { radius: 0.115, softness: 0.8 }]
    loop: [copies: { scale: 0.705, distance: 0.38, turn: 33, gain: 0.96, feather: 0.02, rate: 60 }]
    post:
      - copies: { id: behind, scale: 0.9, distance: 0.62, angle: -20, turn: 70, gain: 0.09, keep: 1, feather: 0.05, spin: 2 }
      - flow: { amount: 0.015, scale: 1.3, speed: 0.1, detail: 0 }
      - palette: { palette: ["#000000", "#0a0a50", "#0a46c8", "#00c8c8", "#fff0c8", "#ff8c14", "#b40014"] }
      - relief: { radius: 0.006, depth: 0.6 }
      - bloom: { amount: 0.25, threshold: 0.3 }
      - *hue
      - *tonemap
    modulate:
      - { from: kick, to: /fx/dot/radius, depth: 0.008 }
      - { from: long_tide, to: /fx/copies/turn, depth: 0.014, bipolar: true }
      - { from: tide, to: /fx/copies/twist, depth: 0.02, bipolar: true }
      - { from: season, to: /fx/copies/angle, depth: 0.02, bipolar: true }
    macros:
      motion: [{ to: /fx/flow/speed, range: [0.03, 0.3] }, { to: /fx/behind/spin, range: [0, 8] }]
      colour: *colour
      intensity: *intensity
      texture: [{ to: /fx/dot/radius, range: [0.16, 0.08] }, { to: /fx/copies/gain, range: [0.92, 0.99] }]

# Maps the first five knobs or faders of most controllers to trails, motion, colour, intensity and texture.
profile: generic
