//! Hands a pass's numbers to its fragment shader through the vertex shader, for software adapters.
//!
//! Lavapipe reads each uniform of a fragment shader lane by lane, which costs more than most effects'
//! arithmetic. It also compiles a shader again in every draw, and leaks the result, if a branch
//! depends on uniforms alone. Flat varyings have neither fault. On a real GPU uniforms are the cheaper.

use super::{Pass, Target, codegen::TEXEL};

const LANES: &str = "xyzw";

/// A uniform, as the WGSL names it.
#[derive(Clone, PartialEq)]
pub struct Number {
    pub path: String,
    pub wgsl_type: &'static str,
    pub lanes: usize,
}

impl Number {
    pub fn float(path: String, lanes: usize) -> Self {
        Self { path, wgsl_type: ["f32", "vec2f", "vec3f", "vec4f"][lanes - 1], lanes }
    }

    /// The members of the prelude's `canvas`.
    pub fn of_canvas() -> Vec<Self> {
        let floats =
            [("size", 2), ("extent", 2), ("uv_scale", 2), ("pixel", 1), ("dt", 1), ("brightness", 1), ("share", 2)];
        let seed = Self { path: "canvas.seed".into(), wgsl_type: "u32", lanes: 1 };
        floats.into_iter().map(|(name, lanes)| Self::float(format!("canvas.{name}"), lanes)).chain([seed]).collect()
    }
}

impl Pass {
    /// The pass's `wgsl`, full or lean, with as many of its numbers as fit carried in `vectors` varyings.
    pub fn carrying(&self, wgsl: &str, vectors: usize) -> String {
        let mut wgsl = wgsl.to_owned();
        if self.target == Target::Threads {
            return wgsl;
        }
        let (mut loads, mut filled) = (String::new(), Vec::<usize>::new());
        for Number { path, wgsl_type, lanes } in &self.numbers {
            let vector = filled.iter().position(|filled| filled + lanes <= 4).unwrap_or(filled.len());
            let first = filled.get(vector).copied().unwrap_or(0);
            let carried = format!("bitcast<{wgsl_type}>(carried.v{vector}.{})", &LANES[first..first + lanes]);
            let Some(replaced) = replace_whole(&wgsl, path, &carried).filter(|_| vector < vectors) else { continue };
            wgsl = replaced;
            filled.resize(filled.len().max(vector + 1), 0);
            filled[vector] += lanes;
            for lane in 0..*lanes {
                let part = if *lanes == 1 { String::new() } else { format!("[{lane}]") };
                loads += &format!("corner.v{vector}[{}] = bitcast<u32>({path}{part}); ", first + lane);
            }
        }
        let member = |vector| format!("@location({}) @interpolate(flat, either) v{vector}: vec4u, ", vector + 1);
        let members: String = (0..filled.len()).map(member).collect();
        wgsl.replacen("struct Corner {", &format!("var<private> carried: Corner; struct Corner {{ {members}"), 1)
            .replacen("return corner;", &format!("{loads}return corner;"), 1)
            .replacen(TEXEL, &format!("carried = corner; {TEXEL}"), 1)
    }
}

/// Replaces `path` where it is not part of a longer name. Nothing if it never stands so.
pub fn replace_whole(text: &str, path: &str, with: &str) -> Option<String> {
    let in_name = |character: char| character.is_alphanumeric() || character == '_';
    let (mut replaced, mut copied) = (String::new(), 0);
    for (at, _) in text.match_indices(path) {
        if !text[..at].ends_with(in_name) && !text[at + path.len()..].starts_with(in_name) {
            replaced.extend([&text[copied..at], with]);
            copied = at + path.len();
        }
    }
    (copied > 0).then(|| replaced + &text[copied..])
}
