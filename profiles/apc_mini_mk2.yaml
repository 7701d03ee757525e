# Akai APC mini mk2 with its factory assignments. A pad's LED value selects a colour, and channel 7 is full brightness.
# In drum mode the pads send on channel 10, which is not mapped.
version: 1
name: APC mini mk2
port: APC mini mk2
mappings:
  # Faders, then the master fader
  - { cc: 48, channel: 1, to: /master/trails, led: false }
  - { cc: 49, channel: 1, to: /macro/motion, led: false }
  - { cc: 50, channel: 1, to: /macro/colour, led: false }
  - { cc: 51, channel: 1, to: /macro/intensity, led: false }
  - { cc: 52, channel: 1, to: /macro/texture, led: false }
  - { cc: 53, channel: 1, to: /master/reactivity, led: false }
  - { cc: 54, channel: 1, to: /audio/gain, range: [-20, 20], led: false }
  - { cc: 55, channel: 1, to: /scene/crossfade, led: false }
  - { cc: 56, channel: 1, to: /master/brightness, led: false }
  # Pad rows 1 and 2, from the top (green): play a scene
  - { note: 56, channel: 1, to: /scene/go, value: 1, led: &play { on: 21, off: 1, channel: 7 } }
  - { note: 57, channel: 1, to: /scene/go, value: 2, led: *play }
  - { note: 58, channel: 1, to: /scene/go, value: 3, led: *play }
  - { note: 59, channel: 1, to: /scene/go, value: 4, led: *play }
  - { note: 60, channel: 1, to: /scene/go, value: 5, led: *play }
  - { note: 61, channel: 1, to: /scene/go, value: 6, led: *play }
  - { note: 62, channel: 1, to: /scene/go, value: 7, led: *play }
  - { note: 63, channel: 1, to: /scene/go, value: 8, led: *play }
  - { note: 48, channel: 1, to: /scene/go, value: 9, led: *play }
  - { note: 49, channel: 1, to: /scene/go, value: 10, led: *play }
  - { note: 50, channel: 1, to: /scene/go, value: 11, led: *play }
  - { note: 51, channel: 1, to: /scene/go, value: 12, led: *play }
  - { note: 52, channel: 1, to: /scene/go, value: 13, led: *play }
  - { note: 53, channel: 1, to: /scene/go, value: 14, led: *play }
  - { note: 54, channel: 1, to: /scene/go, value: 15, led: *play }
  - { note: 55, channel: 1, to: /scene/go, value: 16, led: *play }
  # Pad rows 3 and 4 (amber): cue a scene for the crossfader
  - { note: 40, channel: 1, to: /scene/cue, value: 1, led: &cue { on: 9, off: 11, channel: 7 } }
  - { note: 41, channel: 1, to: /scene/cue, value: 2, led: *cue }
  - { note: 42, channel: 1, to: /scene/cue, value: 3, led: *cue }
  - { note: 43, channel: 1, to: /scene/cue, value: 4, led: *cue }
  - { note: 44, channel: 1, to: /scene/cue, value: 5, led: *cue }
  - { note: 45, channel: 1, to: /scene/cue, value: 6, led: *cue }
  - { note: 46, channel: 1, to: /scene/cue, value: 7, led: *cue }
  - { note: 47, channel: 1, to: /scene/cue, value: 8, led: *cue }
  - { note: 32, channel: 1, to: /scene/cue, value: 9, led: *cue }
  - { note: 33, channel: 1, to: /scene/cue, value: 10, led: *cue }
  - { note: 34, channel: 1, to: /scene/cue, value: 11, led: *cue }
  - { note: 35, channel: 1, to: /scene/cue, value: 12, led: *cue }
  - { note: 36, channel: 1, to: /scene/cue, value: 13, led: *cue }
  - { note: 37, channel: 1, to: /scene/cue, value: 14, led: *cue }
  - { note: 38, channel: 1, to: /scene/cue, value: 15, led: *cue }
  - { note: 39, channel: 1, to: /scene/cue, value: 16, led: *cue }
  # Pad row 5 (blue): select a setlist
  - { note: 24, channel: 1, to: /setlist/go, value: 1, led: &list { on: 45, off: 47, channel: 7 } }
  - { note: 25, channel: 1, to: /setlist/go, value: 2, led: *list }
  - { note: 26, channel: 1, to: /setlist/go, value: 3, led: *list }
  - { note: 27, channel: 1, to: /setlist/go, value: 4, led: *list }
  - { note: 28, channel: 1, to: /setlist/go, value: 5, led: *list }
  - { note: 29, channel: 1, to: /setlist/go, value: 6, led: *list }
  - { note: 30, channel: 1, to: /setlist/go, value: 7, led: *list }
  - { note: 31, channel: 1, to: /setlist/go, value: 8, led: *list }
  # Pad row 6: the punch-ins of config.yaml's `post` (red), then its logo and name (cyan)
  - { note: 16, channel: 1, to: /master/fx/strobe/enabled, mode: momentary, led: &punch { on: 5, off: 7, channel: 7 } }
  - { note: 17, channel: 1, to: /master/fx/invert/enabled, mode: momentary, led: *punch }
  - { note: 18, channel: 1, to: /envelope/zoom_hit, led: *punch }
  - { note: 19, channel: 1, to: /master/fx/stutter/enabled, mode: momentary, led: *punch }
  - { note: 20, channel: 1, to: /envelope/flash, led: *punch }
  - { note: 22, channel: 1, to: /master/fx/logo/enabled, mode: toggle, led: &title { on: 37, off: 39, channel: 7 } }
  - { note: 23, channel: 1, to: /master/fx/name/enabled, mode: toggle, led: *title }
  # Bottom pad row (violet): tempo
  - { note: 0, channel: 1, to: /tempo/tap, led: &tempo { on: 49, off: 51, channel: 7 } }
  - { note: 1, channel: 1, to: /tempo/downbeat, led: *tempo }
  - { note: 2, channel: 1, to: /tempo/nudge/later, led: *tempo }
  - { note: 3, channel: 1, to: /tempo/nudge/earlier, led: *tempo }
  - { note: 4, channel: 1, to: /tempo/half, led: *tempo }
  - { note: 5, channel: 1, to: /tempo/double, led: *tempo }
  - { note: 6, channel: 1, to: /tempo/follow, value: auto, led: *tempo }
  - { note: 7, channel: 1, to: /tempo/follow, value: midi, led: *tempo }
  # Scene buttons on the right, from top to bottom
  - { note: 112, channel: 1, to: /scene/previous, led: &green { on: 1 } }
  - { note: 113, channel: 1, to: /scene/next, led: *green }
  - { note: 114, channel: 1, to: /scene/quantise, range: [0, 2], mode: toggle, led: *green }
  - { note: 115, channel: 1, to: /scene/autopilot, mode: toggle, led: *green }
  - { note: 116, channel: 1, to: /scene/reset, led: *green }
  - { note: 117, channel: 1, to: /master/clear, led: *green }
  - { note: 118, channel: 1, to: /master/freeze, mode: toggle, led: *green }
  - { note: 119, channel: 1, to: /master/blackout, mode: toggle, led: *green }
