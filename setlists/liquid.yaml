# Wet paint, chrome, oil and nacre, for deep house and the slow hours. The kick pushes the liquid along.
# Most scenes stir a grey field in the loop, then colour and light it in `post`, so their colours never mix to mud.
# The layer under the field stands in for it while it fills, in the first seconds.
version: 1
name: Liquid
bpm: auto
fade: { beats: 8 }
hold: { beats: 128 }
autopilot: false
signals:
  kick: { band: [40, 120], release: 0.16 }
  # Slow tides whose periods share no factor, so that a scene never repeats.
  tide: { lfo: sine, seconds: 37 }
  long_tide: { lfo: sine, seconds: 89 }
  season: { lfo: sine, seconds: 143 }
  wander: { lfo: drift, seconds: 23 }

scenes:
  # Ribbons of vermilion, cobalt and cream enamel pour in from the left and fold into marbling.
  - name: marbling
    sampling: catmull_rom
    layers:
      - source:
          - oscillator: { <<: &bands { frequency: 1.9, angle: 90, wave: triangle, speed: 0.02, palette: [black, "#898989", "#bcbcbc", "#e1e1e1", white] }, id: bath }
          - flow: { id: comb, amount: 0.17, scale: 1.7, speed: 0.02, detail: 0.3 }
      - source: [oscillator: *bands, vignette: { id: spout, x: -2, amount: 1, radius: 1.2, softness: 0.1 }]
        loop: [flow: { amount: 0.1, scale: 1.9, speed: 0.04, detail: 0.2 }, shift: { x: 0.09 }]
        inject: { mode: over }
    post:
      - levels: { gamma: 0.45 }
      - palette:
          palette: ["#02030c", "#041450", "#0a3cc8", "#1e96e6", "#f5eedc", "#ffa014", "#e61e0a", "#64020f", "#02030c"]
          repeats: 1.1
          speed: 0.008
      - relief: { depth: 0.55, radius: 0.008, detail: 0.4, ridges: 3, gloss: 1.3, shadow: 0.5 }
      - &hue { hue: { amount: 0 } }
      - &tonemap { tonemap: { exposure: 0.15 } }
    modulate:
      - { from: kick, to: /fx/flow/amount, depth: 0.012 }
      - { from: kick, to: /fx/shift/x, depth: 0.015 }
      - { from: kick, to: /fx/comb/speed, depth: 0.01 }
      - { from: treble, to: /fx/relief/gloss, depth: 0.15 }
      - { from: long_tide, to: /fx/flow/scale, depth: 0.07, bipolar: true }
      - { from: season, to: /fx/oscillator/frequency, depth: 0.05, bipolar: true }
    macros:
      motion: [{ to: /fx/flow/amount, range: [0.05, 0.11] }, { to: /fx/shift/x, range: [0.05, 0.1] }]
      colour: &colour { to: /fx/hue/amount, range: [0, 300] }
      intensity: &intensity [{ to: /fx/tonemap/exposure, range: [-0.5, 0.8] }, { to: /fx/relief/gloss, range: [0.5, 2.4] }]
      texture: [{ to: /fx/flow/detail, range: [0, 0.5] }, { to: /fx/palette/repeats, range: [0.8, 1.3] }]

  # Rings spread through a pool of mercury, under a cold sky and one red lamp.
  - name: mercury
    layers:
      - source: [noise: { <<: &swell { scale: 1.5, detail: 0.15, cover: 0.68, speed: 0.05 }, id: bath }]
      - source: [noise: *swell]
        loop: [flow: { amount: 0.07, scale: 1.6, speed: 0.06, detail: 0.25 }]
        inject: { mode: mix, rate: 0.45 }
    post:
      - oscillator: { pattern: rings, frequency: 6, depth: 0.42, x: 0.25, y: -0.05, map: picture, map_amount: 3, speed: 0.08 }
      - relief:
          preset: chrome
          depth: 0.45
          radius: 0.01
          detail: 0.1
          stain: 0.2
          spin: 3
          rim: "#c81e05"
          room: [black, "#04060c", "#28374b", "#96aac8", white]
      - bloom: { amount: 0.12, threshold: 1.5 }
      - *hue
      - *tonemap
    modulate:
      - { from: kick, to: /fx/oscillator/speed, depth: 0.018 }
      - { from: treble, to: /fx/relief/gloss, depth: 0.15 }
      - { from: long_tide, to: /fx/oscillator/x, depth: -0.08, bipolar: true }
      - { from: wander, to: /fx/oscillator/y, depth: 0.04, bipolar: true }
      - { from: season, to: /fx/oscillator/map_amount, depth: 0.012, bipolar: true }
    macros:
      motion: [{ to: /fx/oscillator/speed, range: [0.03, 0.2] }, { to: /fx/flow/amount, range: [0.03, 0.12] }]
      colour: *colour
      intensity: *intensity
      texture: [{ to: /fx/relief/radius, range: [0.03, 0.007] }, { to: /fx/relief/depth, range: [0.3, 0.55] }]

  # Petrol on black water, curling around its own contours.
  - name: oil slick
    sampling: catmull_rom
    layers:
      - source: [&grey { solid: { color: "#909090" } }]
      - source: [noise: { scale: 1.7, detail: 0.25, cover: 0.62, speed: 0.05, seed: 3 }]
        loop: [displace: { mode: contour, amount: 0.3, radius: 0.05 }, flow: { amount: 0.05, scale: 1.5, speed: 0.05 }]
        inject: { mode: mix, rate: 0.35 }
    post:
      - relief:
          preset: chrome
          nacre: 0.8
          film: 1.3
          depth: 2.2
          radius: 0.008
          ridges: 20
          detail: 0.4
          stain: 0.6
          spin: 3
          room: [black, "#05050f", "#232846", "#8c9bc8", white]
      - bloom: { amount: 0.15, threshold: 1 }
      - *hue
      - *tonemap
    modulate:
      - { from: kick, to: /fx/displace/amount, depth: 0.06 }
      - { from: treble, to: /fx/relief/gloss, depth: 0.15 }
      - { from: long_tide, to: /fx/relief/film, depth: 0.08, bipolar: true }
      - { from: season, to: /fx/noise/scale, depth: 0.06 }
    macros:
      motion: [{ to: /fx/displace/amount, range: [0.15, 0.4] }, { to: /fx/noise/speed, range: [0.02, 0.08] }]
      colour: *colour
      intensity: *intensity
      texture: { to: /fx/relief/ridges, range: [6, 26] }

  # Violet and coral lacquer wells up from one whirlpool and drains into another.
  - name: whirlpools
    sampling: catmull_rom
    layers:
      - source: [*grey]
      - source: [noise: { scale: 7, speed: 0.1, cover: 0.56, detail: 0.45 }]
        loop: [conformal: { amount: 0.12, twist: 32, size: 0.52, angle: 8 }, flow: { amount: 0.015, scale: 4 }]
        inject: { mode: mix, rate: 0.6 }
    post:
      - levels: { black: 0.09, white: 0.56, gamma: 0.55 }
      - palette: { palette: ["#000000", "#0a0332", "#320aa0", "#8c14c8", "#ff2878", "#ff963c", "#fff0c8"] }
      - relief: { depth: 1.4, ridges: 9, radius: 0.007, detail: 0.4, gloss: 1.2, rim: "#28c8ff" }
      - *hue
      - *tonemap
    modulate:
      - { from: kick, to: /fx/conformal/twist, depth: 0.035 }
      - { from: treble, to: /fx/relief/gloss, depth: 0.15 }
      - { from: long_tide, to: /fx/conformal/angle, depth: 0.03, bipolar: true }
      - { from: tide, to: /fx/conformal/amount, depth: 0.02, bipolar: true }
      - { from: season, to: /fx/conformal/size, depth: 0.08, bipolar: true }
    macros:
      motion: [{ to: /fx/conformal/twist, range: [18, 50] }, { to: /fx/noise/speed, range: [0.05, 0.2] }]
      colour: *colour
      intensity: *intensity
      texture: [{ to: /fx/noise/scale, range: [4, 11] }, { to: /fx/relief/ridges, range: [2, 13] }]

  # Terraces of mother-of-pearl, laid down one over another.
  - name: abalone
    layers:
      - source: [noise: { <<: &growth { scale: 1.7, speed: 0.04, detail: 0.55, cover: 0.66, seed: 7 }, id: bath }]
      - source: [noise: *growth]
        loop: [displace: { mode: slope, amount: -0.05, radius: 0.012 }, flow: { amount: 0.03, scale: 3, speed: 0.05 }]
        inject: { mode: mix, rate: 0.5 }
    post:
      - oscillator:
          pattern: rings
          frequency: 3
          x: -0.5
          y: -0.3
          wave: saw
          speed: 0.1
          map: picture
          map_amount: 5
          palette: ["#01030c", "#041446", "#0a5096", "#1eb4b4", "#f0dcc8", "#fff0f0"]
      - relief: { preset: nacre, metal: 0.25, nacre: 0.4, film: 1.1, roughness: 0.2, stain: 0.9, depth: 0.9, radius: 0.009, ridges: 6 }
      - *hue
      - *tonemap
    modulate:
      - { from: kick, to: /fx/oscillator/speed, depth: 0.025 }
      - { from: treble, to: /fx/relief/gloss, depth: 0.15 }
      - { from: season, to: /fx/oscillator/x, depth: 0.14, bipolar: true }
      - { from: long_tide, to: /fx/relief/film, depth: 0.12, bipolar: true }
    macros:
      motion: [{ to: /fx/oscillator/speed, range: [0.04, 0.3] }, { to: /fx/flow/amount, range: [0.01, 0.07] }]
      colour: *colour
      intensity: *intensity
      texture: [{ to: /fx/relief/ridges, range: [0, 10] }, { to: /fx/relief/radius, range: [0.025, 0.006] }]

  # Molten gold, stirred through black lacquer.
  - name: bullion
    source:
      - noise: { style: veins, thickness: 0.016, scale: 2.8, cover: 1, speed: 0.08, detail: 0.2 }
      - fluid: { jet: 0.6, stir: 0.2, lift: 0, vorticity: 2, viscosity: 0.05, friction: 0.5, half_life: 1.5, grid: 72, iterations: 10 }
    post:
      - palette: { palette: ["#000000", "#000000", "#b47814", "#ffc850", "#fff0b4"] }
      - relief:
          preset: chrome
          metal: 0.9
          stain: 1
          depth: 1.1
          radius: 0.009
          ridges: 4
          lamp: "#ffe6b4"
          rim: "#ff5014"
          room: ["#0a0300", "#5a3c19", "#e6d2aa", white]
      - bloom: { amount: 0.2, threshold: 1 }
      - *hue
      - *tonemap
    modulate:
      - { from: kick, to: /fx/fluid/jet, depth: 0.03 }
      - { from: kick, to: /fx/noise/thickness, depth: 0.15 }
      - { from: long_tide, to: /fx/noise/scale, depth: 0.06, bipolar: true }
      - { from: season, to: /fx/fluid/lift, depth: 0.006, bipolar: true }
    macros:
      motion: [{ to: /fx/fluid/jet, range: [0.35, 0.8] }, { to: /fx/noise/speed, range: [0.04, 0.14] }]
      colour: *colour
      intensity: *intensity
      texture: [{ to: /fx/fluid/vorticity, range: [0, 4] }, { to: /fx/relief/ridges, range: [0, 7] }]

# Maps the first five knobs or faders of most controllers to trails, motion, colour, intensity and texture.
profile: generic
