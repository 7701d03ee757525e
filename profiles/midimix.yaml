# Akai MIDImix with its factory assignments.
version: 1
name: MIDImix
port: MIDI Mix
mappings:
  # Faders, then the master fader
  - { cc: 19, to: /master/trails, led: false }
  - { cc: 23, to: /macro/motion, led: false }
  - { cc: 27, to: /macro/colour, led: false }
  - { cc: 31, to: /macro/intensity, led: false }
  - { cc: 49, to: /macro/texture, led: false }
  - { cc: 53, to: /master/reactivity, led: false }
  - { cc: 57, to: /audio/gain, range: [-20, 20], led: false }
  - { cc: 61, to: /scene/crossfade, led: false }
  - { cc: 62, to: /master/brightness, led: false }
  # Top row of knobs
  - { cc: 16, to: /master/trails, led: false }
  - { cc: 20, to: /macro/motion, led: false }
  - { cc: 24, to: /macro/colour, led: false }
  - { cc: 28, to: /macro/intensity, led: false }
  - { cc: 46, to: /macro/texture, led: false }
  - { cc: 50, to: /audio/gain, range: [-20, 20], led: false }
  - { cc: 54, to: /audio/latency, range: [-0.1, 0.1], led: false }
  - { cc: 58, to: /tempo/bpm, range: [70, 197], pickup: true, led: false }
  # Middle row of knobs: effect parameters, in any scene that has the stage
  - { cc: 17, to: /fx/decay/half_life, range: [0.05, 4], pickup: true, led: false }
  - { cc: 21, to: /fx/zoom/amount, range: [-2, 2], pickup: true, led: false }
  - { cc: 25, to: /fx/hue/amount, range: [0, 360], pickup: true, led: false }
  - { cc: 29, to: /fx/bloom/amount, range: [0, 2], pickup: true, led: false }
  - { cc: 47, to: /fx/swirl/amount, range: [-240, 240], pickup: true, led: false }
  - { cc: 51, to: /fx/flow/amount, range: [0, 0.5], pickup: true, led: false }
  - { cc: 55, to: /fx/kaleido/segments, range: [2, 12], pickup: true, led: false }
  - { cc: 59, to: /fx/inject/gain, range: [0, 8], pickup: true, led: false }
  # Bottom row of knobs: switches. Turn one up for on, and down for off.
  - { cc: 18, to: /master/fx/logo/enabled, led: false }
  - { cc: 22, to: /master/fx/name/enabled, led: false }
  - { cc: 26, to: /tempo/follow, value: auto, led: false }
  - { cc: 30, to: /scene/quantise, range: [0, 2], led: false }
  - { cc: 48, to: /scene/autopilot, led: false }
  - { cc: 52, to: /master/clear, led: false }
  - { cc: 56, to: /master/freeze, led: false }
  # Mute buttons: play a scene
  - { note: 1, to: /scene/go, value: 1 }
  - { note: 4, to: /scene/go, value: 2 }
  - { note: 7, to: /scene/go, value: 3 }
  - { note: 10, to: /scene/go, value: 4 }
  - { note: 13, to: /scene/go, value: 5 }
  - { note: 16, to: /scene/go, value: 6 }
  - { note: 19, to: /scene/go, value: 7 }
  - { note: 22, to: /scene/go, value: 8 }
  # Solo + Mute: cue a scene for the crossfader
  - { note: 2, to: /scene/cue, value: 1 }
  - { note: 5, to: /scene/cue, value: 2 }
  - { note: 8, to: /scene/cue, value: 3 }
  - { note: 11, to: /scene/cue, value: 4 }
  - { note: 14, to: /scene/cue, value: 5 }
  - { note: 17, to: /scene/cue, value: 6 }
  - { note: 20, to: /scene/cue, value: 7 }
  - { note: 23, to: /scene/cue, value: 8 }
  # Rec Arm buttons: tempo, the punch-ins of config.yaml's `post`, and blackout
  - { note: 3, to: /tempo/tap }
  - { note: 6, to: /tempo/downbeat }
  - { note: 9, to: /master/fx/strobe/enabled, mode: momentary }
  - { note: 12, to: /master/fx/invert/enabled, mode: momentary }
  - { note: 15, to: /envelope/zoom_hit }
  - { note: 18, to: /master/fx/stutter/enabled, mode: momentary }
  - { note: 21, to: /envelope/flash }
  - { note: 24, to: /master/blackout, mode: toggle }
  # Bank Left and Bank Right buttons
  - { note: 25, to: /scene/previous }
  - { note: 26, to: /scene/next }
