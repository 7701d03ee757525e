//! The pass that turns the loop into the picture that is shown.

use super::frame::Frame;
use crate::visualiser::{DrawList, Target, Vertex};

/// A fainter echo is left out.
const MIN_ECHO: f64 = 0.001;

/// The colour that `hue_shader` has in a corner. `phases` differ from preset to preset.
fn hue(time: f64, corner: usize, phases: [f64; 3]) -> [f64; 3] {
    let waves = [(0.429, 3.0, 21.0), (0.321, 1.0, 13.0), (0.387, 6.0, 9.0)];
    let color: [f64; 3] = std::array::from_fn(|channel| {
        let (speed, phase, spread) = waves[channel];
        0.6 + 0.3 * (time * speed + phase + spread * corner as f64 + phases[channel]).sin()
    });
    let brightest = color.into_iter().fold(0.0, f64::max);
    color.map(|channel| 0.5 + 0.5 * channel / brightest)
}

/// Covers the picture with four triangles around its centre. `vertex` is given a vertex and the hue at its place.
fn cover(
    frame: &Frame,
    phases: [f64; 3],
    shader: usize,
    list: &mut DrawList,
    vertex: impl Fn(Vertex, [f64; 3]) -> Vertex,
) {
    let hues = [0, 1, 2, 3].map(|corner| hue(frame.moment.time, corner, phases));
    let mean = [0, 1, 2].map(|channel| hues.iter().map(|hue| hue[channel] / 4.0).sum());
    let corners = [[1.0, 0.0], [0.0, 0.0], [1.0, 1.0], [0.0, 1.0]].into_iter().zip(hues);
    let vertices = corners.chain([([0.5; 2], mean)]).map(|(uv, hue)| vertex(Vertex::at_uv(uv), hue));
    list.add((Target::Shown, shader), vertices, [4, 0, 1, 4, 1, 3, 4, 3, 2, 4, 2, 0]);
}

/// Runs the preset's own composite shader.
pub fn with_shader(frame: &Frame, phases: [f64; 3], shader: usize, list: &mut DrawList) {
    let [width, height] = frame.aspect().map(|side| side as f32);
    cover(frame, phases, shader, list, |vertex, hue| Vertex {
        color: [hue[0] as f32, hue[1] as f32, hue[2] as f32, 1.0],
        extra: [vertex.position[0] * width, -vertex.position[1] * height].map(|side| side / width.hypot(height)),
        ..vertex
    });
}

/// Applies the echo, the gamma, `fShader`'s share of the hue, and the four filters. `shaders` are the one without an echo,
/// and the one with.
pub fn without_shader(frame: &Frame, phases: [f64; 3], tint: f64, shaders: [usize; 2], list: &mut DrawList) {
    let look = &frame.look;
    let (orientation, zoom) = ((look.echo_orient as i32).rem_euclid(4), look.echo_zoom.clamp(1e-3, 1e3) as f32);
    let flips = [orientation % 2 == 1, orientation >= 2].map(|is_flipped| if is_flipped { -1.0 } else { 1.0 });
    let pair = |first: f64, second: f64| f32::from(first != 0.0) + 2.0 * f32::from(second != 0.0);
    cover(frame, phases, shaders[usize::from(look.echo_alpha > MIN_ECHO)], list, |vertex, hue| {
        let [red, green, blue] =
            hue.map(|channel| (look.gamma.clamp(0.0, 8.0) * (1.0 + (channel - 1.0) * tint)) as f32);
        let [u, v] = [0, 1].map(|axis| 0.5 + (vertex.uv[axis] - 0.5) * flips[axis] / zoom);
        Vertex {
            color: [red, green, blue, look.echo_alpha.clamp(0.0, 1.0) as f32],
            uv: [vertex.uv[0], vertex.uv[1], u, v],
            extra: [pair(look.brighten, look.darken), pair(look.solarize, look.invert)],
            ..vertex
        }
    });
}
