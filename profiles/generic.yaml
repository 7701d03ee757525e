# Maps the first five knobs or faders of most controllers, the usual track buttons and program changes.
# CC 0 is not mapped: it is Bank Select, which keyboards send with every patch change.
version: 1
name: generic
mappings:
  - { cc: 1, to: /macro/motion, led: false }
  - { cc: 2, to: /macro/colour, led: false }
  - { cc: 3, to: /macro/intensity, led: false }
  - { cc: 4, to: /macro/texture, led: false }
  - { cc: 16, to: /master/trails, led: false }
  - { cc: 17, to: /macro/motion, led: false }
  - { cc: 18, to: /macro/colour, led: false }
  - { cc: 19, to: /macro/intensity, led: false }
  - { cc: 20, to: /macro/texture, led: false }
  - { cc: 70, to: /master/trails, led: false }
  - { cc: 71, to: /macro/motion, led: false }
  - { cc: 72, to: /macro/colour, led: false }
  - { cc: 73, to: /macro/intensity, led: false }
  - { cc: 74, to: /macro/texture, led: false }
  - { cc: 58, to: /scene/previous, led: false }
  - { cc: 59, to: /scene/next, led: false }
  - { programs: [0, 127], to: /scene/go }
