# A singer on a dark stage, from the default camera. Every scene also works without a camera.
# For a green screen, set `mode: chroma` on the `key` stage. In a lit room, raise its threshold.
version: 1
name: Camera
bpm: auto
fade: { seconds: 1.5, melt: true }
hold: { beats: 64 }
autopilot: false
signals:
  sway: { lfo: sine, seconds: 3.7 }
  # Unrelated periods, so that no layout comes back.
  slow: { lfo: sine, seconds: 37 }
  slower: { lfo: sine, seconds: 89 }
  slowest: { lfo: sine, seconds: 143 }

scenes:
  # She stands clean in the smoke that she gives off, and stirs it as she moves.
  - name: aura
    layers:
      - name: mist
        source:
          - noise: { style: veins, scale: 3.5, speed: 0.15, cover: 0.8, thickness: 0.003, palette: ["#3214dc", "#0a64ff", "#14dcdc"] }
        loop:
          - flow: { id: drift, amount: 0.05, scale: 2 }
          - shift: { id: rise, y: 0.04, edge: black }
          - decay: { id: haze, half_life: 0.7, tint: "#a0b4ff" }
        inject: { mode: add, gain: 4 }
      - name: singer
        source: &singer
          - camera: { fit: cover }
          - key: { threshold: 0.16, softness: 0.14 }
        loop:
          - drag: { amount: 1, pull: -0.12, radius: 0.16 }
          - flow: { amount: 0.1, scale: 4, speed: 0.5, detail: 0.6 }
          - shift: { y: 0.08, edge: black }
          - decay: { half_life: 0.6, tint: "#c8a0ff" }
        inject: { mode: over }
        post:
          - palette: { palette: ["#00000000", "#5a14c8", "#ff3c8c", "#ffc878", "#ffffff"] }
          - source
    post: [bloom: { amount: 0.2, threshold: 0.6 }, &hue { hue: { amount: 0 } }]
    modulate:
      - { from: bass, to: /fx/drag/pull, depth: -0.04 }
      - { from: bass, to: /fx/drift/amount, depth: 0.05 }
      - { from: mid, to: /fx/mist/inject/gain, depth: 0.3 }
      - { from: slower, to: /fx/noise/scale, depth: 0.07, bipolar: true }
      - { from: slow, to: /fx/shift/x, depth: 0.025, bipolar: true }
    macros:
      motion: [{ to: /fx/flow/amount, range: [0.02, 0.35] }, { to: /fx/drift/amount, range: [0.02, 0.2] }]
      colour: &colour { to: /fx/hue/amount, range: [0, 300] }
      intensity: &intensity { to: /fx/bloom/amount, range: [0, 1.5] }
      texture: [{ to: /fx/flow/scale, range: [1.5, 12] }, { to: /fx/noise/scale, range: [1.5, 7] }]

  # She stands like an icon in rings of beaten gold and lapis, which bend around her as they spread.
  - name: halo
    source: *singer
    post:
      - blur: { radius: 0.1 }
      - oscillator: { pattern: rings, frequency: 6, depth: 0.25, y: 0.17, wave: saw, map: picture, map_amount: -2.5, speed: 0.1, palette: ["#02061e", "#0a2882", "#000000", "#b46e14", "#ffd278"] }
      - oscillator: { id: rays, pattern: rays, arms: 48, y: 0.17, speed: 0.08, blend: multiply, palette: ["#787878", "#ffffff"] }
      - relief: { radius: 0.007, depth: 0.8, metal: 0.3, stain: 1, room: gold, lamp: "#ffdca0", rim: "#c8781e" }
      - vignette: { radius: 0.25, softness: 0.95, y: 0.1 }
      - *hue
      - tonemap: { exposure: 0.8 }
      - source
    modulate:
      - { from: bass, to: /fx/oscillator/speed, depth: 0.02 }
      - { from: slow, to: /fx/oscillator/bend, depth: 0.012, bipolar: true }
      - { from: slower, to: /fx/oscillator/frequency, depth: 0.05, bipolar: true }
      - { from: slowest, to: /fx/rays/bend, depth: 0.12, bipolar: true }
    macros:
      motion: [{ to: /fx/oscillator/speed, range: [0.02, 0.25] }, { to: /fx/rays/speed, range: [0, 0.3] }]
      colour: *colour
      intensity: [{ to: /fx/tonemap/exposure, range: [-0.5, 1.1] }, { to: /fx/vignette/radius, range: [0, 0.45] }]
      texture: [{ to: /fx/oscillator/frequency, range: [3, 8] }, { to: /fx/rays/arms, range: [20, 72] }]

  # Flames peel off her, in front of a wall of glowing coals.
  - name: embers
    layers:
      - name: coals
        source:
          - noise: { scale: 3.5, detail: 0.8, cover: 0.64, speed: 0.04 }
          - palette: { id: cracks, repeats: 3, palette: ["#19141a", "#140c0e", "#1e0808", "#640a05", "#ff6414"] }
          - relief: { depth: -1.2, radius: 0.006, gloss: 0.35, roughness: 0.5, lamp: "#ff9650", rim: "#324678", shadow: 0.4 }
          - vignette: { y: -0.5, radius: 0.2, softness: 1.2, amount: 0.95 }
          - hue: { id: tint, amount: 0 }
      - name: singer
        source: *singer
        loop:
          - flow: { amount: 0.15, scale: 4.5, speed: 0.4, detail: 0.9 }
          - shift: { y: 0.2, edge: black }
          - zoom: { amount: 0.3, y: -0.5 }
          - subtract: { amount: 0.6 }
          - noise: { id: sparks, style: stars, scale: 4, speed: 0.3, cover: 0.2, thickness: 0.007, blend: max }
        post:
          - palette: { palette: ["#00000000", "#500505", "#c8280a", "#ff8214", "#280000", "#ffc85a"] }
          - *hue
          - source
    post: [bloom: { amount: 0.3, threshold: 0.3 }]
    modulate:
      - { from: bass, to: /fx/shift/y, depth: 0.04 }
      - { from: bass, to: /fx/cracks/offset, depth: 0.03 }
      - { from: slow, to: /fx/shift/x, depth: 0.025, bipolar: true }
      - { from: slower, to: /fx/noise/scale, depth: 0.07, bipolar: true }
    macros:
      motion: [{ to: /fx/shift/y, range: [0.05, 0.3] }, { to: /fx/noise/speed, range: [0.02, 0.08] }]
      colour: [*colour, { to: /fx/tint/amount, range: [0, 300] }]
      intensity: [{ to: /fx/subtract/amount, range: [1.2, 0.45] }, { to: /fx/bloom/amount, range: [0.1, 0.8] }]
      texture: [{ to: /fx/flow/scale, range: [2, 8] }, { to: /fx/noise/scale, range: [2, 5] }]

  # Keyed video feedback: she leaves fans of colour that turn through the hues as they spread across the tube.
  - name: fantail
    sampling: catmull_rom
    source: *singer
    loop:
      - zoom: { amount: 0.38 }
      - rotate: { amount: 0 }
      - flow: { amount: 0.05, scale: 2, speed: 0.1 }
      - hsb: { hue: -55, centre: -70, span: 290, saturation: 0.4, brightness: -0.12 }
      - noise: { style: veins, scale: 2.4, speed: 0.08, cover: 0.68, thickness: 0.008, palette: ["#7828e6", "#dc3cdc"] }
    inject: { mode: over, gain: 0.8 }
    post:
      - relief: { radius: 0.006, depth: 0.6, gloss: 0.35, shadow: 0.4 }
      # Softens fine ribs as they rush past, which would otherwise flicker.
      - echo: { amount: 9, half_life: 60 }
      - *hue
      - source
      - crt: { lines: 135, scan: 0.5, grille: 0.2, curve: 0.15, glow: 0.2, fringe: 0.001, hum: 0 }
    modulate:
      - { from: bass, to: /fx/zoom/amount, depth: 0.025 }
      - { from: slow, to: /fx/rotate/amount, depth: 0.01, bipolar: true }
      - { from: slower, to: /fx/zoom/y, depth: 0.06, bipolar: true }
      - { from: slowest, to: /fx/hsb/hue, depth: 0.02, bipolar: true }
    macros:
      motion: [{ to: /fx/zoom/amount, range: [0.22, 0.48] }, { to: /fx/flow/amount, range: [0.02, 0.08] }]
      colour: *colour
      intensity: { to: /fx/hsb/brightness, range: [-0.22, -0.1] }
      texture: [{ to: /fx/noise/scale, range: [1.8, 3] }, { to: /fx/flow/scale, range: [1, 6] }]

  # Slit-scan: four copies of her ripple a few seconds behind, in front of a satin curtain.
  - name: chorus line
    layers:
      - name: curtain
        source:
          - noise: { scale: 2, cover: 0.6, detail: 0.1, speed: 0.08 }
          - oscillator: { frequency: 7, bend: 0.7, bend_frequency: 0.8, map: picture, map_amount: 1.5, speed: 0.1, palette: ["#000005", "#1437a5"] }
          - relief: { preset: satin, depth: 3, stain: 1, lamp: "#5a96ff", rim: "#ff3c96" }
          - *hue
      - name: singer
        source: *singer
        post:
          - copies: { count: 2, scale: 1, distance: 0.15, overlap: over, hue: -50, hue_step: -70 }
          - shift: { edge: black }
          - copies: { id: wings, count: 2, scale: 0.95, distance: 0.5, y: -0.03, flip: alternate, overlap: over, gain: 0.5 }
          - slitscan: { time: 3, longest: 3 }
          - source
    modulate:
      - { from: sway, to: /fx/shift/x, depth: 0.025, bipolar: true }
      - { from: bass, to: /fx/oscillator/bend_speed, depth: 0.015 }
      - { from: bass, to: /fx/oscillator/speed, depth: 0.02 }
      - { from: slow, to: /fx/oscillator/bend, depth: 0.04, bipolar: true }
      - { from: slower, to: /fx/wings/hue, depth: 0.12, bipolar: true }
      - { from: slowest, to: /fx/oscillator/angle, depth: 0.06, bipolar: true }
    macros:
      motion: [{ to: /fx/slitscan/time, range: [0.5, 3] }, { to: /fx/oscillator/speed, range: [0.03, 0.18] }]
      colour: [*colour, { to: /fx/copies/hue, range: [-50, -140] }]
      intensity: [{ to: /fx/wings/gain, range: [0.2, 0.55] }, { to: /fx/relief/gloss, range: [0.2, 0.9] }]
      texture: [{ to: /fx/slitscan/split, range: [0, 0.08] }, { to: /fx/oscillator/frequency, range: [4, 12] }]

modulate:
  - { from: bass, to: /master/trails, depth: 0.08 }

profile: generic
