//! The noise textures, and the clouds that stand in for a missing texture.

use std::sync::OnceLock;

use lactea_abi::NoiseTex;

use crate::{random::random_unit, visualiser::Pixels};

/// Each kind with its name, in the order of the variants.
pub const KINDS: [(NoiseTex, &str); 6] = [
    (NoiseTex::Lq, "noise_lq"),
    (NoiseTex::LqLite, "noise_lq_lite"),
    (NoiseTex::Mq, "noise_mq"),
    (NoiseTex::Hq, "noise_hq"),
    (NoiseTex::VolLq, "noisevol_lq"),
    (NoiseTex::VolHq, "noisevol_hq"),
];

/// In texels.
pub fn side(kind: NoiseTex) -> usize {
    if matches!(kind, NoiseTex::Lq | NoiseTex::Mq | NoiseTex::Hq) { 256 } else { 32 }
}

pub fn texture(kind: NoiseTex) -> Pixels {
    static MADE: [OnceLock<Pixels>; KINDS.len()] = [const { OnceLock::new() }; KINDS.len()];
    let (dimensions, spacing) = match kind {
        NoiseTex::Lq | NoiseTex::LqLite => (2, 1),
        NoiseTex::Mq => (2, 4),
        NoiseTex::Hq => (2, 8),
        NoiseTex::VolLq => (3, 1),
        NoiseTex::VolHq => (3, 4),
    };
    let make = || pixels(side(kind), dimensions, &value_noise(side(kind), dimensions, spacing, kind.index() as u64));
    MADE[kind.index()].get_or_init(make).clone()
}

/// Pale clouds that tile.
pub fn clouds() -> Pixels {
    const SIDE: usize = 256;
    static MADE: OnceLock<Pixels> = OnceLock::new();
    let make = || {
        let octaves = [(64, 0.8), (32, 0.5), (16, 0.3), (8, 0.18), (4, 0.1)]
            .map(|(spacing, weight)| (value_noise(SIDE, 2, spacing, spacing as u64), weight));
        let swing = |index: usize| octaves.iter().map(|(noise, weight)| (noise[index] - 0.5) * weight).sum::<f32>();
        let values: Vec<_> =
            (0..4 * SIDE * SIDE).map(|index| 0.5 + 0.65 * swing(index / 4 * 4) + 0.15 * swing(index)).collect();
        pixels(SIDE, 2, &values)
    };
    MADE.get_or_init(make).clone()
}

fn pixels(side: usize, dimensions: u32, values: &[f32]) -> Pixels {
    let size = [side, side, side.pow(dimensions - 2)].map(|side| side as u32);
    Pixels { size, levels: vec![values.iter().map(|value| (value * 255.0).round() as u8).collect()] }
}

/// Four channels that are random at every `spacing` texels, and cubic in between. They tile.
fn value_noise(side: usize, dimensions: u32, spacing: usize, seed: u64) -> Vec<f32> {
    let mut values: Vec<_> =
        (0..4 * side.pow(dimensions)).map(|index| random_unit(seed << 32 | index as u64) as f32).collect();
    for stride in (0..dimensions).map(|axis| 4 * side.pow(axis)) {
        // The texels of the lattice stay as they are, so this may work in place.
        for index in 0..values.len() {
            let place = index / stride % side;
            let lattice = |step: usize| (place / spacing * spacing + step * spacing + side - spacing) % side;
            let [a, b, c, d] = [0, 1, 2, 3].map(|step| values[index - place * stride + lattice(step) * stride]);
            let (share, cubic) = ((place % spacing) as f32 / spacing as f32, d - c - a + b);
            values[index] = b + share * (c - a + share * (a - b - cubic + share * cubic));
        }
    }
    values
}
