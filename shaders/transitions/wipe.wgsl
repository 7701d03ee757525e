/*
version: 1
description: The new scene appears in the order of the scenes' brightness, or of the brightness of any picture.
params:
  progress: { default: 0, range: [0, 1] }
  map: { type: image, help: "An image whose bright parts change first. Without one, the new scene's light comes first and the old scene's goes last." }
  softness: { default: 0.15, range: [0.001, 1], help: The width of the wipe's edge. }
  reverse: { default: false, help: Changes the dark parts first. }
*/

fn draw(at: vec2f) -> vec4f {
    let old = picture(at);
    let next = source(at);
    // Most scenes have much black. A slope from the centre keeps all of that from changing at one moment.
    let of_scenes = 0.5 + 0.42 * (brightness(next) - brightness(old)) + 0.08 - 0.16 * length(at) / length(canvas.extent);
    let covering = map_size() * max(canvas.size.x / map_size().x, canvas.size.y / map_size().y);
    let order = select(of_scenes, brightness(map(at * canvas.size / covering)), any(map_size() > vec2f(1.0)));
    let start = mix(1.0 - order, order, params.reverse);
    return mix(old, next, smoothstep(0.0, 1.0, (params.progress * (1.0 + params.softness) - start) / params.softness));
}
