version: 1
name: New show
bpm: auto
fade: 2

scenes:
  - name: first
    source:
      - orbit: { radius: 0.03, color: "#ffb45a" }
    loop:
      - swirl: { amount: 90 }
      - zoom: { amount: 0.3 }
      - hue: { amount: 60 }
      - decay: { half_life: 1.2 }
    post: [bloom, tonemap]
    modulate:
      - { from: bass, to: /fx/orbit/radius, depth: 0.04 }
    macros:
      motion: { to: /fx/swirl/amount, range: [0, 240] }
      colour: { to: /fx/hue/amount, range: [0, 180] }
      intensity: { to: /fx/orbit/radius, range: [0.015, 0.07] }
      texture: { to: /fx/zoom/amount, range: [-0.2, 0.8] }

profile: generic
