# The scene whose speed docs/performance.md reports.
version: 1
scenes:
  - name: reference
    source: [orbit: { radius: 0.03, color: "#8cff5a" }]
    loop:
      - swirl: { amount: 100, radius: 0.5 }
      - magnet: { strength: 0.2, x: 0.3, y: 0.1 }
      - zoom: { amount: 0.4 }
      - decay: { half_life: 0.75 }
    post: [kaleido: { segments: 6 }]
