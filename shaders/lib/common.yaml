# Parameters and values that are added to effect headers: `placed` to effects with `placed: true`, `every` to all
# effects, `draw` and `warp` to effects of that kind, and `simulation` to effects with `steps`.
placed:
  params:
    fit: { choices: [contain, cover, stretch], help: How it is sized to the picture. }
    scale: { default: 1, range: [0, 8], help: Multiplies that size. }
    anchor:
      choices: [top_left, top, top_right, left, center, right, bottom_left, bottom, bottom_right]
      default: center
      help: The part of the picture that it keeps to.
    x: { default: 0, range: [-2, 2], unit: heights, help: Moves it right. }
    y: { default: 0, range: [-2, 2], unit: heights, help: Moves it up. }
    angle: { default: 0, range: [-360, 360], unit: degrees, help: Turns it about its own centre. }
    color: { type: color, default: "#ffffff", help: Multiplies it. }
  values:
    # The anchor's x and y: -1, 0 or 1.
    side: anchor % 3 - 1
    level: 1 - floor(anchor / 3)
    cosine: cos(angle * pi() / 180)
    sine: sin(angle * pi() / 180)
every:
  params:
    enabled: { default: true, help: Whether the stage acts. }
    mix: { default: 1, range: [0, 1], help: "How much it acts. On a warp, this scales the displacement." }
    mask: { type: image, help: "`source` or an image file. The stage acts where that is bright." }
draw:
  params:
    blend: { choices: [over, add, max, screen, multiply, difference], help: How it is laid on the picture. }
warp:
  params:
    edge: { choices: [mirror, black, wrap, clamp], help: What lies beyond the picture's edges. }
  values:
    # The period of the tiling, in half pictures.
    edge_period: 4 * (edge == 0) + 2 * (edge == 2)
    edge_mirror: edge == 0
    # Periods per picture length.
    edge_repeats: 0.5 * (edge == 0) + (edge == 2)
    # Whether the area outside the picture is filled. It is empty only for `black`.
    edge_open: edge != 1
simulation:
  params:
    reset: { type: trigger, help: Starts the simulation again. }
