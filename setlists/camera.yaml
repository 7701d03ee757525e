# A singer on a dark stage, from the default camera. Every scene also works without a camera.
# For a green screen, set `mode: chroma` on the `key` stage. In a lit room, raise its threshold.
version: 1
name: Camera
bpm: auto
fade: { seconds: 1.5, melt: true }
hold: { beats: 64 }
autopilot: false
signals:
  slow: { lfo: sine, seconds: 19 }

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
    macros:
      motion: [{ to: /fx/flow/amount, range: [0.02, 0.35] }, { to: /fx/drift/amount, range: [0.02, 0.2] }]
      colour: &colour { to: /fx/hue/amount, range: [0, 300] }
      intensity: &intensity { to: /fx/bloom/amount, range: [0, 1.5] }
      texture: [{ to: /fx/flow/scale, range: [1.5, 12] }, { to: /fx/noise/scale, range: [1.5, 7] }]

  # Her outline streams out in every colour, through a field of stars.
  - name: halo
    layers:
      - name: sky
        source:
          - noise: { style: stars, scale: 7, speed: 0.3, cover: 0.4, thickness: 0.004, palette: ["#3c50ff", "#78dcff", "#ffffff"] }
        loop: [zoom: { id: flight, amount: 0.5 }, decay: { id: streaks, half_life: 0.25, tint: "#b4c8ff" }]
        inject: { gain: 1.5 }
      - name: singer
        source: *singer
        loop:
          - drag: { amount: 0.5 }
          - zoom: { amount: 0.55 }
          - hue: { id: rainbow, amount: 160 }
          - saturate: { amount: 3.5 }
          - decay: { half_life: 0.45 }
        inject: { mode: over }
        post: [source]
    post: [bloom: { amount: 0.25, threshold: 0.6 }, *hue]
    modulate:
      - { from: bass, to: /fx/zoom/amount, depth: 0.06 }
      - { from: bass, to: /fx/flight/amount, depth: 0.06 }
    macros:
      motion: [{ to: /fx/zoom/amount, range: [0.1, 1.5] }, { to: /fx/flight/amount, range: [0.1, 1.5] }]
      colour: *colour
      intensity: *intensity
      texture: { to: /fx/noise/scale, range: [3, 14] }

  # Sparks circle her, and she sweeps them along.
  - name: embers
    layers:
      - name: singer
        source:
          - camera: { fit: cover }
          - key: { threshold: 0.16, softness: 0.14 }
          - noise: { style: stars, scale: 6, speed: 0.4, cover: 0.42, thickness: 0.005, blend: max, palette: ["#ff280a", "#ff7814", "#ffdc96"] }
        loop:
          - drag: { amount: 1.4, radius: 0.2 }
          - swirl: { amount: 45, radius: 0.7 }
          - flow: { amount: 0.06, scale: 3 }
          - decay: { half_life: 0.45, tint: "#ff9678" }
        inject: { mode: over, gain: 0.8 }
        post: [source]
    post: [bloom: { amount: 0.35, threshold: 0.4 }, *hue]
    modulate:
      - { from: slow, to: /fx/swirl/amount, depth: 0.03, bipolar: true }
      - { from: bass, to: /fx/flow/amount, depth: 0.08 }
    macros:
      motion: { to: /fx/swirl/amount, range: [0, 200] }
      colour: *colour
      intensity: *intensity
      texture: { to: /fx/noise/scale, range: [3, 12] }

modulate:
  - { from: bass, to: /master/trails, depth: 0.08 }

profile: generic
