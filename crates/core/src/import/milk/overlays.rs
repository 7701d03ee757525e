//! The motion vectors, the dark centre and the borders.

use super::{
    frame::Frame,
    mesh::Mesh,
    pen::{Pen, vertex, wrapped},
};

/// The most motion vectors, across and down.
const MAX_VECTORS: [f64; 2] = [64.0, 48.0];

/// Draws a line from each point of a grid toward where the mesh takes its picture from. MilkDrop draws all of that upside down.
pub fn motion_vectors(frame: &Frame, mesh: &Mesh, pen: &mut Pen) {
    let look = &frame.look;
    let color = wrapped([look.mv_r, look.mv_g, look.mv_b, look.mv_a.max(0.0)]);
    let grid = |count: f64, shift: f64| {
        let place = move |index: usize| (index as f64 + 0.25) / (count - 0.75) + shift;
        (0..count as usize).map(place).filter(|place| (1e-4..1.0 - 1e-4).contains(place)).map(|place| 2.0 * place - 1.0)
    };
    let [width, height] = [frame.inputs.size.width, frame.inputs.size.height].map(f64::from);
    let mut dots = Vec::new();
    for y in grid(look.mv_y.min(MAX_VECTORS[1]), -look.mv_dy).filter(|_| color[3] > 0.0) {
        for x in grid(look.mv_x.min(MAX_VECTORS[0]), look.mv_dx) {
            let trail = mesh.trail_at([x, y]).map(|side| side * look.mv_l);
            let ends = [vertex([x, -y], color), vertex([x + trail[0], -y - trail[1]], color)];
            // A line of about one pixel may be drawn as none.
            match (trail[0] * width).abs().max((trail[1] * height).abs()) / 2.0 {
                ..1.5 => dots.push(ends[0]),
                1.5.. => pen.line(&ends, false),
                _ => {}
            }
        }
    }
    pen.dots(&dots, 1.0);
}

/// Darkens the centre a little, where a zoom would otherwise pile up light.
pub fn dark_center(frame: &Frame, pen: &mut Pen) {
    if frame.look.darken_center != 0.0 {
        let [height, width] = frame.aspect().map(|side| 0.05 * side);
        let rim = [[-width, 0.0], [0.0, -height], [width, 0.0], [0.0, height]].map(|corner| vertex(corner, [0.0; 4]));
        pen.adds = false;
        pen.fan(vertex([0.0; 2], [0.0, 0.0, 0.0, 3.0 / 32.0]), &rim, false);
    }
}

pub fn borders(Frame { look, .. }: &Frame, pen: &mut Pen) {
    let outer = ([1.0, 1.0 - look.ob_size], [look.ob_r, look.ob_g, look.ob_b, look.ob_a]);
    let inner = ([1.0 - look.ob_size, 1.0 - look.ob_size - look.ib_size], [look.ib_r, look.ib_g, look.ib_b, look.ib_a]);
    pen.adds = false;
    for (radii, color) in [outer, inner].into_iter().filter(|(_, color)| color[3] > 0.001) {
        let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0]];
        let pairs = corners.map(|corner| radii.map(|radius| vertex(corner.map(|side| side * radius), wrapped(color))));
        pen.strip(pairs.as_flattened());
    }
}
