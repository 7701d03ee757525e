# Korg nanoKONTROL2 with its factory assignments. For LED feedback, set the LED mode to External in Korg's editor.
version: 1
name: nanoKONTROL2
port: nanoKONTROL2
mappings:
  # Faders
  - { cc: 0, to: /master/trails, led: false }
  - { cc: 1, to: /macro/motion, led: false }
  - { cc: 2, to: /macro/colour, led: false }
  - { cc: 3, to: /macro/intensity, led: false }
  - { cc: 4, to: /macro/texture, led: false }
  - { cc: 5, to: /master/reactivity, led: false }
  - { cc: 6, to: /scene/crossfade, led: false }
  - { cc: 7, to: /master/brightness, led: false }
  # Knobs
  - { cc: 16, to: /master/trails, led: false }
  - { cc: 17, to: /macro/motion, led: false }
  - { cc: 18, to: /macro/colour, led: false }
  - { cc: 19, to: /macro/intensity, led: false }
  - { cc: 20, to: /macro/texture, led: false }
  - { cc: 21, to: /audio/gain, range: [-20, 20], led: false }
  - { cc: 22, to: /audio/latency, range: [-0.1, 0.1], led: false }
  - { cc: 23, to: /tempo/bpm, range: [70, 197], pickup: true, led: false }
  # S buttons: play a scene
  - { cc: 32, to: /scene/go, value: 1 }
  - { cc: 33, to: /scene/go, value: 2 }
  - { cc: 34, to: /scene/go, value: 3 }
  - { cc: 35, to: /scene/go, value: 4 }
  - { cc: 36, to: /scene/go, value: 5 }
  - { cc: 37, to: /scene/go, value: 6 }
  - { cc: 38, to: /scene/go, value: 7 }
  - { cc: 39, to: /scene/go, value: 8 }
  # M buttons: cue a scene for the crossfader
  - { cc: 48, to: /scene/cue, value: 1 }
  - { cc: 49, to: /scene/cue, value: 2 }
  - { cc: 50, to: /scene/cue, value: 3 }
  - { cc: 51, to: /scene/cue, value: 4 }
  - { cc: 52, to: /scene/cue, value: 5 }
  - { cc: 53, to: /scene/cue, value: 6 }
  - { cc: 54, to: /scene/cue, value: 7 }
  - { cc: 55, to: /scene/cue, value: 8 }
  # R buttons. The fourth and fifth are punch-ins of config.yaml's `post`.
  - { cc: 64, to: /tempo/half }
  - { cc: 65, to: /tempo/double }
  - { cc: 66, to: /tempo/follow, value: auto }
  - { cc: 67, to: /master/fx/invert/enabled, mode: momentary }
  - { cc: 68, to: /master/fx/stutter/enabled, mode: momentary }
  - { cc: 69, to: /scene/reset }
  - { cc: 70, to: /master/clear }
  - { cc: 71, to: /master/freeze, mode: toggle }
  # Transport buttons: play, stop, rewind, forward, record and cycle
  - { cc: 41, to: /tempo/tap }
  - { cc: 42, to: /master/blackout, mode: toggle }
  - { cc: 43, to: /tempo/nudge/later }
  - { cc: 44, to: /tempo/nudge/earlier }
  - { cc: 45, to: /tempo/downbeat }
  - { cc: 46, to: /scene/autopilot, mode: toggle }
  # Track buttons
  - { cc: 58, to: /scene/previous }
  - { cc: 59, to: /scene/next }
  # Marker buttons, which have no LEDs: the other punch-ins
  - { cc: 60, to: /master/fx/strobe/enabled, mode: momentary, led: false }
  - { cc: 61, to: /envelope/zoom_hit, led: false }
  - { cc: 62, to: /envelope/flash, led: false }
