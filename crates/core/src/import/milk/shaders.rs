//! The shaders of a preset's `Program`, and where each stands in it.

use std::ops::Range;

use lactea_abi::PassKind;

use super::{blur::REDUCTIONS, file::MilkFile, hlsl};
use crate::{
    diagnostic::Diagnostic,
    visualiser::{Image, PresetText, Program, Sampled, Shader},
};

const FUNCTIONS: &str = include_str!("../../../../../shaders/lib/milk.wgsl");

/// The index of each shader that all presets have. Those for warping, blurring and compositing follow.
#[derive(Clone, Copy)]
pub enum BuiltIn {
    Triangles,
    Lines,
    Textured,
    Feed,
}

/// The indices of the other shaders. Where a pass has the preset's own shader, both of its pair are that one.
pub struct Layout {
    /// For clamped and for wrapped edges.
    pub warp: [usize; 2],
    /// Without and with an echo.
    pub composite: [usize; 2],
    pub blur: Range<usize>,
}

/// The preset's own warp and composite shaders. Old presets may have such keys left over, which do not count.
pub fn own_code<'a>(file: &'a MilkFile) -> [Option<&'a str>; 2] {
    [(&file.warp_shader, file.warp_ps_version), (&file.comp_shader, file.comp_ps_version)]
        .map(|(code, version)| code.as_deref().filter(|_| version > 0))
}

impl Layout {
    pub fn new(file: &MilkFile, program: &Program) -> Self {
        let mut next = BuiltIn::Feed as usize + 1;
        let [warp, composite] = own_code(file).map(|code| {
            let last = next + usize::from(code.is_none());
            [std::mem::replace(&mut next, last + 1), last]
        });
        Self { warp, composite, blur: next..program.shaders.len() }
    }
}

/// A shader that runs a `function` of shaders/lib/milk.wgsl, which may sample one texture.
fn built_in(function: &str, image: Option<Image>, wraps: bool) -> Shader {
    let main = format!("@fragment fn main(corner: Corner) -> @location(0) vec4f {{ return {function}(corner); }}");
    Shader {
        label: format!("milk {}", function.replace('_', " ")),
        wgsl: [FUNCTIONS, &main].concat(),
        images: Vec::from_iter(image.map(|image| Sampled { image, is_volume: false, filters: true, wraps })),
        draws_lines: false,
        blends: false,
    }
}

/// See `PresetImporter::translate`.
pub fn translate(source: &PresetText) -> Result<Program, Diagnostic> {
    let file = MilkFile::parse(source)?;
    let blended = |function, image| Shader { blends: true, ..built_in(function, image, true) };
    let mut shaders = vec![
        blended("colored", None),
        Shader { draws_lines: true, ..blended("colored", None) },
        blended("textured", Some(Image::Previous)),
        blended("feed", Some(Image::Input)),
    ];
    let [warp, composite] = own_code(&file);
    match warp {
        Some(code) => shaders.push(hlsl::translate(&file, PassKind::Warp, code)?),
        None => shaders.extend([false, true].map(|wraps| built_in("warp", Some(Image::Previous), wraps))),
    }
    match composite {
        Some(code) => shaders.push(hlsl::translate(&file, PassKind::Comp, code)?),
        None => {
            shaders.extend(["composite", "composite_with_echo"].map(|name| built_in(name, Some(Image::Current), true)))
        }
    }
    let passes = |sampled: &Sampled| if let Image::Reduced(index) = sampled.image { index + 1 } else { 0 };
    let blur_passes = shaders.iter().flat_map(|shader| &shader.images).map(passes).max().unwrap_or(0);
    shaders.extend((0..blur_passes).map(|pass| {
        let read = pass.checked_sub(1).map_or(Image::Current, Image::Reduced);
        built_in(["blur_across", "blur_down"][pass % 2], Some(read), false)
    }));
    Ok(Program { shaders, reductions: REDUCTIONS[..blur_passes].into() })
}
