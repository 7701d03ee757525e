# Akai APC mini mk2 with its factory assignments. A pad takes a colour's number, and on channel 7 is at its brightest.
version: 1
name: APC mini mk2
port: APC mini mk2
mappings:
  # Faders, then the master fader
  - { cc: 48, to: /master/trails, led: false }
  - { cc: 49, to: /macro/motion, led: false }
  - { cc: 50, to: /macro/colour, led: false }
  - { cc: 51, to: /macro/intensity, led: false }
  - { cc: 52, to: /macro/texture, led: false }
  - { cc: 53, to: /master/reactivity, led: false }
  - { cc: 54, to: /audio/gain, range: [-20, 20], led: false }
  - { cc: 55, to: /scene/crossfade, led: false }
  - { cc: 56, to: /master/brightness, led: false }
  # The top two rows play a scene, which is green
  - { note: 56, to: /scene/go, value: 1, led: &play { on: 21, off: 1, channel: 7 } }
  - { note: 57, to: /scene/go, value: 2, led: *play }
  - { note: 58, to: /scene/go, value: 3, led: *play }
  - { note: 59, to: /scene/go, value: 4, led: *play }
  - { note: 60, to: /scene/go, value: 5, led: *play }
  - { note: 61, to: /scene/go, value: 6, led: *play }
  - { note: 62, to: /scene/go, value: 7, led: *play }
  - { note: 63, to: /scene/go, value: 8, led: *play }
  - { note: 48, to: /scene/go, value: 9, led: *play }
  - { note: 49, to: /scene/go, value: 10, led: *play }
  - { note: 50, to: /scene/go, value: 11, led: *play }
  - { note: 51, to: /scene/go, value: 12, led: *play }
  - { note: 52, to: /scene/go, value: 13, led: *play }
  - { note: 53, to: /scene/go, value: 14, led: *play }
  - { note: 54, to: /scene/go, value: 15, led: *play }
  - { note: 55, to: /scene/go, value: 16, led: *play }
  # The next two cue it for the crossfader, in amber
  - { note: 40, to: /scene/cue, value: 1, led: &cue { on: 9, off: 11, channel: 7 } }
  - { note: 41, to: /scene/cue, value: 2, led: *cue }
  - { note: 42, to: /scene/cue, value: 3, led: *cue }
  - { note: 43, to: /scene/cue, value: 4, led: *cue }
  - { note: 44, to: /scene/cue, value: 5, led: *cue }
  - { note: 45, to: /scene/cue, value: 6, led: *cue }
  - { note: 46, to: /scene/cue, value: 7, led: *cue }
  - { note: 47, to: /scene/cue, value: 8, led: *cue }
  - { note: 32, to: /scene/cue, value: 9, led: *cue }
  - { note: 33, to: /scene/cue, value: 10, led: *cue }
  - { note: 34, to: /scene/cue, value: 11, led: *cue }
  - { note: 35, to: /scene/cue, value: 12, led: *cue }
  - { note: 36, to: /scene/cue, value: 13, led: *cue }
  - { note: 37, to: /scene/cue, value: 14, led: *cue }
  - { note: 38, to: /scene/cue, value: 15, led: *cue }
  - { note: 39, to: /scene/cue, value: 16, led: *cue }
  # The fifth row chooses a setlist, in blue
  - { note: 24, to: /setlist/go, value: 1, led: &list { on: 45, off: 47, channel: 7 } }
  - { note: 25, to: /setlist/go, value: 2, led: *list }
  - { note: 26, to: /setlist/go, value: 3, led: *list }
  - { note: 27, to: /setlist/go, value: 4, led: *list }
  - { note: 28, to: /setlist/go, value: 5, led: *list }
  - { note: 29, to: /setlist/go, value: 6, led: *list }
  - { note: 30, to: /setlist/go, value: 7, led: *list }
  - { note: 31, to: /setlist/go, value: 8, led: *list }
  # The bottom row is for the tempo, in violet
  - { note: 0, to: /tempo/tap, led: &tempo { on: 49, off: 51, channel: 7 } }
  - { note: 1, to: /tempo/downbeat, led: *tempo }
  - { note: 2, to: /tempo/nudge/later, led: *tempo }
  - { note: 3, to: /tempo/nudge/earlier, led: *tempo }
  - { note: 4, to: /tempo/half, led: *tempo }
  - { note: 5, to: /tempo/double, led: *tempo }
  - { note: 6, to: /tempo/follow, value: auto, led: *tempo }
  - { note: 7, to: /tempo/follow, value: midi, led: *tempo }
  # The scene buttons at the right, from the top
  - { note: 112, to: /scene/previous, led: &green { on: 1 } }
  - { note: 113, to: /scene/next, led: *green }
  - { note: 114, to: /scene/quantise, range: [0, 2], mode: toggle, led: *green }
  - { note: 115, to: /scene/autopilot, mode: toggle, led: *green }
  - { note: 116, to: /scene/reset, led: *green }
  - { note: 117, to: /master/clear, led: *green }
  - { note: 118, to: /master/freeze, mode: toggle, led: *green }
  - { note: 119, to: /master/blackout, mode: toggle, led: *green }
