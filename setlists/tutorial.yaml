# Each scene adds one idea to the one before. Step through them with the arrow keys, then copy
# this file and change the numbers.
version: 1
name: Tutorial
signals:
  sway: { lfo: sine, seconds: 12 }

scenes:
  # `source` draws afresh in every tick. `loop` acts on all that was drawn before, so a decay makes a trail.
  - name: trail
    source:
      - &pen { orbit: { radius: 0.009, width: 0.75, height: 0.42, speed: 0.6, ratio: 1.53, color: "#50dcff" } }
    loop:
      - decay: { half_life: 1.6 }
    macros:
      motion: { to: /fx/orbit/speed, range: [0.1, 1.2] }
      <<: &shared
        colour: [{ to: /fx/orbit/color/r, range: [0, 1] }, { to: /fx/orbit/color/g, range: [1, 0.15] }]
        intensity: { to: /fx/orbit/radius, range: [0.004, 0.03] }
        texture: { to: /fx/orbit/ratio, range: [1.05, 4.3] }

  # A warp in the loop moves the trails. Its amount is per second: this one doubles their size every three seconds.
  - name: zoom
    source: [*pen]
    loop:
      - zoom: { amount: 0.33 }
      - decay: { half_life: 1.6 }
    macros:
      motion: { to: /fx/zoom/amount, range: [-0.5, 1.5] }
      <<: *shared

  # Warps add up, in the order written. Catmull-Rom sampling keeps what they carry sharp.
  - name: swirl
    sampling: catmull_rom
    source: [*pen]
    loop:
      - zoom: { amount: -0.2, edge: black }
      - swirl: { amount: 100, radius: 0.35 }
      - decay: { half_life: 1.6 }
    macros: &swirling
      motion: { to: /fx/swirl/amount, range: [-240, 240] }
      <<: *shared

  # A colour effect in the loop colours the trail by its age.
  - name: colour
    sampling: catmull_rom
    source: [*pen]
    loop: &ageing
      - zoom: { amount: -0.2, edge: black }
      - swirl: { amount: 100, radius: 0.35 }
      - hue: { amount: 35 }
      - decay: { half_life: 1.6, tint: "#ffe6ff" }
    macros: *swirling

  # `post` changes what the audience sees, and leaves the loop alone.
  - name: mirrors
    sampling: catmull_rom
    source: [*pen]
    loop: *ageing
    post:
      - kaleido: { segments: 5, spin: 4, edge: black }
    macros: *swirling

  # Linear colour may exceed 1. `bloom` makes it glow, and `tonemap` fits it to the screen.
  - name: glow
    sampling: catmull_rom
    source: [*pen]
    loop: *ageing
    inject: { gain: 4 }
    post: &finish
      - kaleido: { segments: 5, spin: 4, edge: black }
      - bloom: { amount: 0.3, threshold: 1 }
      - tonemap
    macros: *swirling

  # `modulate` lets signals turn knobs: the beat, an LFO from the top of this file, and the sound.
  - name: pulse
    # A scene arrives by a cut, unless it has a `fade`.
    fade: { beats: 4 }
    sampling: catmull_rom
    source: [*pen, ring: { radius: 0.48, thickness: 0.002, color: "#3c50ff", mix: 0 }]
    loop: *ageing
    inject: { gain: 4 }
    post: *finish
    modulate:
      - { from: beat, to: /fx/ring/mix, depth: 0.25 }
      - { from: sway, to: /fx/swirl/amount, depth: 0.06, bipolar: true }
      - { from: treble, to: /fx/zoom/amount, depth: -0.06 }
    macros: *swirling

# At the top level, `modulate` applies to every scene. A depth is a share of the knob's whole travel.
modulate:
  - { from: bass, to: /fx/orbit/radius, depth: 0.015 }

# A mapping works in every scene that has its address. Each scene says what a macro moves in it.
midi:
  - { cc: 7, to: /fx/decay/half_life, range: [0.1, 6], pickup: true }
  - { cc: 11, to: /macro/motion }

# A profile maps the controls that nothing else does: here the first five knobs or faders of most controllers.
profile: generic
