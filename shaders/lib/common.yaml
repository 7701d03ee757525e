# Parameters and values that are added to effect headers: `placed` to effects with `placed: true`, `every` to all
# effects, `draw` and `warp` to effects of that kind, and `simulation` to effects with `steps`.
placed:
  params:
    fit: { choices: [contain, cover, stretch], help: "How the image is sized to the picture. `contain` shows all of it, `cover` crops it, and `stretch` distorts it." }
    scale: { default: 1, range: [0, 8], help: "Scales the image, after `fit`." }
    anchor:
      choices: [top_left, top, top_right, left, center, right, bottom_left, bottom, bottom_right]
      default: center
      help: "The edge, corner or centre of the picture that the image is aligned to."
    x: { default: 0, range: [-2, 2], unit: heights, help: Moves the image right. }
    y: { default: 0, range: [-2, 2], unit: heights, help: Moves the image up. }
    angle: { default: 0, range: [-360, 360], unit: degrees, help: Rotates the image about its own centre. }
    color: { type: color, default: "#ffffff", help: Tint. Multiplies the image's colours. }
  values:
    # The anchor's x and y: -1, 0 or 1.
    side: anchor % 3 - 1
    level: 1 - floor(anchor / 3)
    cosine: cos(angle * pi() / 180)
    sine: sin(angle * pi() / 180)
every:
  params:
    enabled: { default: true, help: Switches the stage on or off. }
    mix: { default: 1, range: [0, 1], help: "The strength of the stage. On a warp, it scales the displacement." }
    mask: { type: image, help: "`source` or an image file. The brighter the mask, the stronger the stage." }
draw:
  params:
    blend: { choices: [over, add, max, screen, multiply, difference], help: The blend mode that combines what the stage draws with the picture. }
warp:
  params:
    edge: { choices: [mirror, black, wrap, clamp], help: How the area outside the picture is filled. }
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
    reset: { type: trigger, help: Restarts the simulation. }
