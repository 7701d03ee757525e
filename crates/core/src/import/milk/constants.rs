//! The numbers that a preset's shaders read.

use std::f64::consts::TAU;

use lactea_abi::{MilkUniforms, NoiseTex};

use super::{blur, frame::Frame, noise};
use crate::random::random_unit;

/// A shader's `time` starts again after this many seconds, before a 32-bit float grows too coarse for it.
const TIME_WRAP: f64 = 10_000.0;
/// The matrices from `rot_rand1` on are new in each step.
const STEADY_ROTATIONS: usize = 20;

/// Four numbers from 0 to 1, that depend only on the arguments.
pub fn random_vector(seed: u64, index: u64) -> [f64; 4] {
    [0, 1, 2, 3].map(|part| random_unit(seed ^ (4 * index + part).wrapping_mul(0x2545_F491_4F6C_DD1D)))
}

/// One of the `rot_` matrices, as three columns: a rotation about x, a translation, and rotations about y and z.
fn rotation(seed: u64, index: usize, time: f64) -> [[f32; 4]; 3] {
    let [start, speed, shift] = [0, 1, 2].map(|part| random_vector(seed, 16 + 3 * index as u64 + part));
    let fastest = if index < STEADY_ROTATIONS { 0.9 * (index as f64 / 8.0).powf(3.2) } else { 0.0 };
    let angle = |axis: usize| TAU * start[axis] + (2.0 * speed[axis] - 1.0) * fastest * time;
    let turn = |mut row: [f64; 3], axis: usize| {
        let ((sine, cosine), a, b) = (angle(axis).sin_cos(), (axis + 1) % 3, (axis + 2) % 3);
        (row[a], row[b]) = (row[a] * cosine - row[b] * sine, row[a] * sine + row[b] * cosine);
        row
    };
    let [x, y, z] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]].map(|row| turn(row, 0));
    let rows = [x, y, z, [0, 1, 2].map(|axis| 2.0 * shift[axis] - 1.0)].map(|row| turn(turn(row, 2), 1));
    [0, 1, 2].map(|column| rows.map(|row| row[column] as f32))
}

pub fn uniforms(frame: &Frame, seed: u64) -> MilkUniforms {
    let (now, [aspect_x, aspect_y], [first, second, third]) =
        (&frame.moment, frame.aspect(), blur::ranges(&frame.look));
    let (frame_seed, [width, height]) = (seed ^ (now.frame as u64 + 1) << 32, [now.pixelsx, now.pixelsy]);
    let with_mean = |[bass, mid, treb]: [f64; 3]| [bass, mid, treb, (bass + mid + treb) / 3.0];
    let roam = |wave: fn(f64) -> f64, waves: [(f64, f64); 4]| {
        waves.map(|(speed, phase)| 0.5 + 0.5 * wave(now.time * speed + phase))
    };
    let fast = [(0.329, 1.2), (1.293, 3.9), (5.07, 2.5), (20.051, 5.4)];
    let slow = [(0.005, 2.7), (0.0085, 5.3), (0.0133, 4.5), (0.0217, 3.8)];
    let floats = |vector: [f64; 4]| vector.map(|number| number.clamp(-1e30, 1e30) as f32);
    let registers = [
        [aspect_x, aspect_y, 1.0 / aspect_x, 1.0 / aspect_y],
        [0.0; 4],
        [now.time % TIME_WRAP, now.fps, now.frame, now.progress],
        with_mean([now.bass, now.mid, now.treb]),
        with_mean([now.bass_att, now.mid_att, now.treb_att]),
        [first[1] - first[0], first[0], second[1] - second[0], second[0]],
        [third[1] - third[0], third[0], first[0], first[1]],
        [width, height, 1.0 / width, 1.0 / height],
        roam(f64::cos, fast),
        roam(f64::sin, fast),
        roam(f64::cos, slow),
        roam(f64::sin, slow),
        [width.log2(), height.log2(), (width * height).log2() / 2.0, 0.0],
        [second[0], second[1], third[0], third[1]],
    ];
    let noise_size = |kind: NoiseTex| {
        let side = noise::side(kind) as f32;
        [side, side, side.recip(), side.recip()]
    };
    MilkUniforms {
        rand_frame: floats(random_vector(frame_seed, 0)),
        rand_preset: floats(random_vector(seed, 0)),
        c: registers.map(floats),
        q: std::array::from_fn(|bank| floats(frame.q.as_chunks().0[bank])),
        rot: std::array::from_fn(|index| {
            rotation(if index < STEADY_ROTATIONS { seed } else { frame_seed }, index, now.time)
        }),
        texsize_noise: noise::KINDS.map(|(kind, _)| noise_size(kind)),
    }
}
