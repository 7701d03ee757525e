//! The variables that equations read and write, under MilkDrop's names.

use bytemuck::{Pod, Zeroable};
use lactea_preset::{BaseValues, NUM_Q_VAR, NUM_T_VAR};

use super::equations::Variables;

/// Declares a struct of variables. With `from`, each has an expression for its value in the file.
macro_rules! variables {
    ($(#[$doc:meta])* $name:ident { $($field:ident),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Default, Pod, Zeroable)]
        #[repr(C)]
        pub struct $name { $(pub $field: f64),* }

        impl Variables for $name {
            fn names() -> Vec<String> {
                vec![$(stringify!($field).into()),*]
            }
        }
    };
    ($(#[$doc:meta])* $name:ident from $source:ty { $($field:ident: $key:ident),* $(,)? }) => {
        variables!($(#[$doc])* $name { $($field),* });

        impl From<&$source> for $name {
            fn from(file: &$source) -> Self {
                Self { $($field: file.$key.into()),* }
            }
        }
    };
}

variables! {
    /// What all equations are told in each step.
    Moment {
        time, fps, frame, progress, bass, mid, treb, bass_att, mid_att, treb_att,
        meshx, meshy, pixelsx, pixelsy, aspectx, aspecty,
    }
}

variables! {
    /// How the last picture moves. Per-vertex equations may change it from place to place.
    Motion from BaseValues {
        zoom: zoom, zoomexp: zoom_exponent, rot: rot, warp: warp, cx: cx, cy: cy, dx: dx, dy: dy, sx: sx, sy: sy,
    }
}

variables! {
    /// Where a vertex of the mesh lies.
    Place { x, y, rad, ang }
}

variables! {
    /// All else that the per-frame equations set.
    Look from BaseValues {
        decay: decay, wrap: tex_wrap, darken_center: darken_center,
        wave_mode: wave_mode, wave_x: wave_x, wave_y: wave_y, wave_mystery: wave_param,
        wave_r: wave_r, wave_g: wave_g, wave_b: wave_b, wave_a: wave_alpha, wave_brighten: maximize_wave_color,
        wave_usedots: wave_dots, wave_thick: wave_thick, wave_additive: additive_waves,
        ob_size: ob_size, ob_r: ob_r, ob_g: ob_g, ob_b: ob_b, ob_a: ob_a,
        ib_size: ib_size, ib_r: ib_r, ib_g: ib_g, ib_b: ib_b, ib_a: ib_a,
        mv_x: mv_x, mv_y: mv_y, mv_dx: mv_dx, mv_dy: mv_dy, mv_l: mv_l, mv_r: mv_r, mv_g: mv_g, mv_b: mv_b, mv_a: mv_a,
        echo_zoom: video_echo_zoom, echo_alpha: video_echo_alpha, echo_orient: video_echo_orientation,
        gamma: gamma_adj, invert: invert, brighten: brighten, darken: darken, solarize: solarize,
        blur1_min: blur1_min, blur2_min: blur2_min, blur3_min: blur3_min,
        blur1_max: blur1_max, blur2_max: blur2_max, blur3_max: blur3_max, blur1_edge_darken: blur1_edge_darken,
    }
}

variables! {
    /// One instance of a custom shape.
    Shape from lactea_preset::CustomShape {
        sides: sides, additive: additive, thick: thick_outline, textured: textured, num_inst: instances,
        x: x, y: y, rad: rad, ang: ang, tex_ang: tex_ang, tex_zoom: tex_zoom,
        r: r, g: g, b: b, a: a, r2: r2, g2: g2, b2: b2, a2: a2,
        border_r: border_r, border_g: border_g, border_b: border_b, border_a: border_a,
    }
}

variables! {
    /// Which instance that is.
    Instance { instance }
}

variables! {
    /// A custom wave in one step.
    Wave from lactea_preset::CustomWave { samples: samples, r: r, g: g, b: b, a: a }
}

variables! {
    /// One point of a custom wave.
    Point { sample, value1, value2, x, y, r, g, b, a }
}

/// `q1` to `q32`, which the per-frame equations pass to all others and to the shaders.
pub type Q = [f64; NUM_Q_VAR];
/// `t1` to `t8`, which a custom wave or shape passes on within itself.
pub type T = [f64; NUM_T_VAR];

impl Variables for Q {
    fn names() -> Vec<String> {
        (1..=NUM_Q_VAR).map(|number| format!("q{number}")).collect()
    }
}

impl Variables for T {
    fn names() -> Vec<String> {
        (1..=NUM_T_VAR).map(|number| format!("t{number}")).collect()
    }
}
