# Parameters and values that are added to effect headers: `bank`, `lettering`, `perspective`, `placed` and `takes_paint`
# to effects that switch that key on, `transport` to a bank of videos, `fade` to effects with `bank` or `lettering`,
# `visualiser` in place of `bank` and `fade` to a bank of presets,
# `position` to effects with `pointer` or `handle`, `every` to all effects, `draw` and `warp` to effects of that kind,
# and `simulation` to effects with `steps`.
bank:
  params:
    clip: { type: clip, help: "Chooses one of the files, by its name without the extension or by its number from 1." }
    next: { type: trigger, help: Chooses the next file. }
    previous: { type: trigger, help: Chooses the previous file. }
    random: { type: trigger, help: Chooses any other file. }
transport:
  params:
    play: { choices: [loop, once, bounce], help: "What the clip does at its end. `once` holds the last frame, and `bounce` turns round." }
    in: { default: 0, range: [0, 1], smooth: false, help: "The in point, as a fraction of the clip." }
    out: { default: 1, range: [0, 1], smooth: false, help: "The out point, as a fraction of the clip." }
    position: { default: 0, range: [0, 1], smooth: false, help: Scrubs the clip from its in point to its out point. }
    then: { choices: [stay, next_clip, random_clip, next_scene], help: What follows when the clip has played through. }
    carry_on: { default: false, help: "Continues the clip that the scene before was playing, if this stage has it too." }
    premultiplied: { default: false, help: "Switch it on for a clip with premultiplied alpha, whose soft edges otherwise look dark." }
    fps: { default: 30, range: [1, 240], unit: frames a second, smooth: false, help: The frame rate of an image sequence. }
visualiser:
  params:
    preset: { type: clip, help: "Chooses one of the presets, by its name without the extension or by its number from 1." }
    next: { type: trigger, help: Chooses the next preset. }
    previous: { type: trigger, help: Chooses the previous preset. }
    random: { type: trigger, help: Chooses any other preset. }
    fade: { default: 0, range: [0, 10], unit: seconds, smooth: false, help: The time in which a new preset fades in over the old. }
    speed: { default: 1, range: [0, 4], unit: times, help: Plays the preset slower or faster. }
    reactivity: { default: 1, range: [0, 4], unit: times, help: How strongly the preset follows the sound. }
    zoom: { default: 0, range: [-4, 4], unit: doublings per second, help: Adds to the preset's own zoom. }
    rotation: { default: 0, range: [-360, 360], unit: degrees per second, help: Adds to the preset's own rotation. }
    warp: { default: 0, range: [-8, 8], help: Adds to the preset's own wobble. }
    decay: { default: 0, range: [-0.2, 0.05], help: "Adds to the share of the picture that each step keeps. Below 0, the trails are shorter." }
    feed: { default: 0, range: [0, 1], help: The opacity with which each step draws the incoming picture into the preset's loop. }
    rate: { default: 60, range: [10, 120], unit: steps a second, smooth: false, help: "The frame rate that the preset is played at, whatever the tick rate. Many old presets were made for 30." }
    seed: { type: whole, default: 0, range: [0, 9999], help: "Chooses the preset's random numbers, and starts it again." }
lettering:
  params:
    align: { choices: [center, left, right], help: How the lines are aligned with each other. }
    tracking: { default: 0, range: [-0.1, 1], unit: lines, smooth: false, help: Adds space between the letters. }
    outline: { default: 0, range: [0, 0.15], unit: lines, smooth: false, help: The width of an outline around the letters. }
fade:
  params:
    fade: { default: 0, range: [0, 10], unit: seconds, smooth: false, help: The time in which a new file or new words fade in over the old. }
  values:
    # The program sets it: the share of the picture that the new file or words have.
    arrival: arrival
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
perspective:
  params:
    tilt: { default: 0, range: [-180, 180], unit: degrees, help: Tips the top away from the viewer. }
    pan: { default: 0, range: [-180, 180], unit: degrees, help: Turns the right side away from the viewer. }
    angle: { default: 0, range: [-360, 360], unit: degrees, help: "Rotates it in its own plane, before `pan` and `tilt`." }
    spin: { default: 0, range: [-360, 360], unit: degrees per second, help: Adds to `angle` continuously. }
    zoom: { default: 1, range: [0.1, 8], curve: log, unit: times, help: Enlarges the view. }
    distance: { default: 1.5, range: [0.3, 20], curve: log, unit: heights, help: "How far away the viewer is. The nearer, the stronger the perspective." }
    x: { default: 0, range: [-2, 2], unit: heights, help: Moves the view right. }
    y: { default: 0, range: [-2, 2], unit: heights, help: Moves the view up. }
  phases:
    spun: { speed: spin, wrap: 360 }
  values:
    roll_cosine: cos((angle + spun) * pi() / 180)
    roll_sine: sin((angle + spun) * pi() / 180)
    pan_cosine: cos(pan * pi() / 180)
    pan_sine: sin(pan * pi() / 180)
    tilt_cosine: cos(tilt * pi() / 180)
    tilt_sine: sin(tilt * pi() / 180)
position:
  params:
    on_screen: { default: false, help: "Takes the position as a place on the screen, whatever warps follow. Painting and dragging switch it on." }
takes_paint:
  values:
    # The program sets them, from `Painting`.
    painting: painting
    touched: touched
every:
  params:
    enabled: { default: true, help: Switches the stage on or off. }
    mix: { default: 1, range: [0, 1], help: "The strength of the stage. On a warp, it scales the displacement." }
    mask: { type: image, help: "`source`, `{ layer: NAME }` or an image file. The brighter the mask, the stronger the stage." }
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
