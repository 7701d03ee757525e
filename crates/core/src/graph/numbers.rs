//! Chooses the expression through which a pass reads each number: a literal, a varying or the uniform itself.
//!
//! Varyings are for software adapters. Lavapipe reads each uniform of a fragment shader lane by lane, which costs more
//! than most effects' arithmetic. It also recompiles a shader in every draw, and leaks the result, if a branch depends
//! on uniforms alone. Flat varyings have neither fault. On a hardware GPU uniforms are cheaper.

use std::ops::Range;

use crate::{
    effect::{Effect, UniformSource},
    plan::Constant,
};

const FLOAT_TYPES: [&str; 4] = ["f32", "vec2f", "vec3f", "vec4f"];

/// The numbers that one module has read so far.
#[derive(Default)]
pub struct Numbers<'a> {
    constants: &'a [Constant],
    max_varyings: usize,
    /// The constants that were written in as literals.
    pub used_constants: Vec<Constant>,
    /// Each uniform that a varying carries, and the expression that reads it there.
    carried: Vec<(String, String)>,
    /// For each varying, the expressions that the vertex shader puts in its lanes.
    varyings: Vec<Vec<String>>,
}

impl<'a> Numbers<'a> {
    pub fn new(constants: &'a [Constant], max_varyings: usize) -> Self {
        Self { constants, max_varyings, ..Self::default() }
    }

    /// The expression for a member of the prelude's `canvas`.
    pub fn canvas(&mut self, member: &str) -> String {
        let uniform = format!("canvas.{member}");
        match member {
            "size" | "extent" | "uv_scale" | "share" | "source_share" => self.carry(uniform, "vec2f", 2),
            "pixel" | "dt" | "brightness" | "least_alpha" => self.carry(uniform, "f32", 1),
            "seed" => self.carry(uniform, "u32", 1),
            _ => uniform,
        }
    }

    /// The expression for a member of a stage's `params`.
    pub fn param(&mut self, stage: usize, effect: &Effect, member: &str) -> String {
        let uniform = format!("stages.s{stage}.{member}");
        let Some((holds, floats)) = effect.field(member) else { return uniform };
        if !matches!(holds, UniformSource::Variable(_) | UniformSource::Color(_) | UniformSource::Spans(_)) {
            return uniform;
        }
        let wgsl_type = FLOAT_TYPES[floats.len() - 1];
        let Some(known) = self.rely_on(stage, floats.clone()) else {
            return self.carry(uniform, wgsl_type, floats.len());
        };
        // The call keeps the literal from being a const-expression, in which WGSL makes dividing by 0 an error.
        let lanes: Vec<_> = known.iter().map(|value| format!("given({value:?})")).collect();
        format!("{wgsl_type}({})", lanes.join(", "))
    }

    /// The stops of a stage's palette, as its `params` has them, if they are constant.
    pub fn constant_palette(&mut self, stage: usize, effect: &Effect, name: &str) -> Option<Vec<[f32; 4]>> {
        let [(_, stops), (_, spans)] = [effect.field(name)?, effect.field(&format!("{name}_spans"))?];
        let count = self.rely_on(stage, spans)?[0] as usize + 1;
        Some(self.rely_on(stage, stops.start..stops.start + 4 * count)?.as_chunks().0.into())
    }

    /// The values of these `floats` of a stage's `params`, if all are constant. They are then among `used_constants`.
    fn rely_on(&mut self, stage: usize, floats: Range<usize>) -> Option<Vec<f32>> {
        let known = self.constants.iter().filter(|known| known.stage == stage && floats.contains(&known.float));
        (known.clone().count() == floats.len()).then_some(())?;
        let new: Vec<_> = known.clone().filter(|known| !self.used_constants.contains(known)).collect();
        self.used_constants.extend(new);
        Some(known.map(|known| known.value).collect())
    }

    /// Reads `uniform` from a varying, if one has room for its `lanes`.
    fn carry(&mut self, uniform: String, wgsl_type: &str, lanes: usize) -> String {
        if let Some((_, read)) = self.carried.iter().find(|(carried, _)| *carried == uniform) {
            return read.clone();
        }
        let index = self.varyings.iter().position(|filled| filled.len() + lanes <= 4).unwrap_or(self.varyings.len());
        if index == self.max_varyings {
            return uniform;
        } else if index == self.varyings.len() {
            self.varyings.push(Vec::new());
        }
        let filled = &mut self.varyings[index];
        let read = format!("bitcast<{wgsl_type}>(carried.v{index}.{})", &"xyzw"[filled.len()..][..lanes]);
        filled.extend((0..lanes).map(|lane| if lanes == 1 { uniform.clone() } else { format!("{uniform}[{lane}]") }));
        self.carried.push((uniform, read.clone()));
        read
    }

    /// The declarations that the expressions need, and the vertex shader of a fullscreen triangle, which fills the
    /// varyings. The fragment shader must copy its input to `carried` first.
    pub fn wgsl(&self) -> String {
        let (mut members, mut stores) = (String::new(), String::new());
        for (index, lanes) in self.varyings.iter().enumerate() {
            members += &format!("@location({}) @interpolate(flat, either) v{index}: vec4u, ", index + 1);
            for (lane, value) in lanes.iter().enumerate() {
                stores += &format!("corner.v{index}[{lane}] = bitcast<u32>({value}); ");
            }
        }
        format!(
            "struct Corner {{ {members}@builtin(position) position: vec4f, @location(0) uv: vec2f }}
var<private> carried: Corner;
fn given(number: f32) -> f32 {{ return number; }}
@vertex fn cover(@builtin(vertex_index) index: u32) -> Corner {{
    var corner: Corner;
    corner.uv = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    corner.position = vec4f(corner.uv.x * 2.0 - 1.0, 1.0 - corner.uv.y * 2.0, 0.0, 1.0);
    {stores}return corner;
}}\n"
        )
    }
}
