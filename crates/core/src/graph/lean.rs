//! A pass's WGSL with the numbers written in that are unlikely to change, so that the driver drops what they switch off.
//!
//! The full pass is there too, and takes over in the very tick in which one of them does change.

use super::{Program, uniforms::replace_whole};
use crate::{effect::Holds, setlist::Scene};

/// One of a stage's `params`, by its place among their floats.
#[derive(Clone, Copy, PartialEq)]
pub struct Constant {
    pub stage: usize,
    pub float: usize,
    pub value: f32,
}

#[derive(Clone, PartialEq)]
pub struct Lean {
    pub wgsl: String,
    /// It is right for as long as these hold.
    pub constants: Vec<Constant>,
}

impl Program {
    /// Gives the canvas passes of the route that serves their lean forms.
    pub fn slim(&mut self, scene: &Scene, is_on: impl Fn(usize) -> bool, constants: &[Constant]) {
        let route = self.route(is_on);
        for pass in route.canvas_passes().chain(route.mixing_passes()).collect::<Vec<_>>() {
            let pass = &mut self.passes[pass];
            let mut lean = Lean { wgsl: pass.wgsl.clone(), constants: Vec::new() };
            for &(stage, _) in &pass.code_lines {
                let mut start = 0;
                for field in &scene.stages[stage].effect.fields {
                    let floats = start..start + field.holds.floats();
                    start = floats.end;
                    let known: Vec<_> = constants
                        .iter()
                        .filter(|known| known.stage == stage && floats.contains(&known.float))
                        .collect();
                    let is_plain =
                        matches!(field.holds, Holds::Variable(_) | Holds::Color(_)) && known.len() == floats.len();
                    // A call keeps it from being a constant of the language, for which dividing by 0 is an error.
                    let lanes: Vec<_> = known.iter().map(|known| format!("given({:?})", known.value)).collect();
                    let literal =
                        if lanes.len() == 1 { lanes.concat() } else { format!("vec4f({})", lanes.join(", ")) };
                    if let Some(wgsl) = is_plain
                        .then(|| replace_whole(&lean.wgsl, &format!("stages.s{stage}.{}", field.name), &literal))
                        .flatten()
                    {
                        lean.wgsl = wgsl;
                        lean.constants.extend(known);
                    }
                }
            }
            lean.wgsl += "fn given(number: f32) -> f32 { return number; }\n";
            pass.lean = Some(lean).filter(|lean| !lean.constants.is_empty());
        }
    }
}
