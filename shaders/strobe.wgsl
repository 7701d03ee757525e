/*
version: 1
description: >
  A strobe in time with the beat, with darkness between its flashes. It flashes as it is switched on, and then on each
  division of the beat. It keeps within the flash guard's limit of three flashes a second: it halves its rate until it
  fits (at 60 ticks a second, every beat fits up to 175 bpm), and switching it on or off waits until about 0.4 s after the
  last flash. Over a picture that flashes too, the guard can still act as the strobe starts or stops.
group: Time
chain: post
params:
  beats: { default: 0.5, range: [0.125, 8], curve: log, unit: beats, smooth: false, help: "The time from flash to flash, rounded to a power of two." }
  length: { default: 0.05, range: [0.01, 0.15], unit: seconds, smooth: false, help: How long each flash lasts. }
  color: { type: color, default: "#ffffff", help: "The colour of a flash. Where it is transparent, the picture itself flashes." }
phases:
  # A value cannot read a later one, so these carry two of them into the next tick. Adding 1 keeps them from wrapping.
  last_showing: { speed: (1 + showing - last_showing) / dt, wrap: 10 }
  last_fall: { speed: (1 + next_fall - last_fall) / dt, wrap: 10 }
values:
  # The shortest time from rise to rise, and from fall to fall. The flash guard acts on a fifth change within two thirds
  # of a second and one tick, and two gaps fill that time in whole ticks.
  gap: ceil(ceil(1 / dt - 0.000001) / 1.5 + 0.99) / 2 * dt
  division: 2 ^ max(round(log(2, beats)), ceil(log(2, gap * bpm / 60) - 0.000001))
  was_showing: last_showing > 1.5
  # A flash that has to wait may come 25 ms late, or is left out.
  is_due: mod(beat + 0.000001, division) * 60 / bpm < max(dt, 0.025)
  # The first flash can be darker than the picture that it replaces, so it waits until a fall is allowed too.
  is_wanted: enabled * (was_showing * is_due + (1 - was_showing) * (last_fall - 1 < 1.001 * dt))
  # The time until a rise is allowed. One may come half a tick early, and the next then waits that much longer.
  next_rise: max(next_rise - dt, 0) + gap * is_wanted * (next_rise < 1.75 * dt)
  flashes: next_rise > gap - 0.25 * dt
  # The time until a fall is allowed: a gap after this flash's end. It keeps the falls apart as `length` is turned down.
  next_fall: max(next_fall - dt, flashes * max(length, dt)) + flashes * gap
  is_lit: next_fall > gap + 0.001 * dt
  # The picture's return is a rise too.
  showing: flashes || (was_showing && (enabled || (next_rise > 0.75 * dt)))
sustain: showing
*/

fn color(light: vec4f, at: vec2f) -> vec4f {
    let flash = params.color + light * (1.0 - params.color.a);
    return select(light, select(vec4f(), flash, params.is_lit > 0.0), params.showing > 0.0);
}
