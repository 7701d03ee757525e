//! Builds an effect around an ISF file: its buffers, its clock, and the passes that cross its edges.

use std::sync::Arc;

use anyhow::Result;
use serde_json::{Value as Json, json};

use super::{ENCODED_PICTURE, ENCODED_SOURCE, Image, Isf, Reads, Shader, inputs::Takes};
use crate::{
    effect::{Effect, EffectLibrary, Format, Pass, Role, Run, Storage, Work, header::input_variable},
    import::isf::glsl::{Global, Job},
    param::{Kind, Param},
};

const EDGES: &str = include_str!("../../../../../shaders/lib/isf.wgsl");
const FILTER: &str = "fn color(light: vec4f, at: vec2f) -> vec4f { return decoded(at); }";
const GENERATOR: &str = "fn draw(at: vec2f) -> vec4f { return decoded(at); }";
/// What a setlist writes beside the inputs, apart from the parameters.
const STAGE_KEYS: [&str; 3] = ["id", "file", "inputs"];

/// `TIME` starts again before a 32-bit float grows too coarse for it. It goes back by whole turns, so that sines go on unbroken.
const HEADER: &str = r#"
version: 1
group: ISF
params:
  speed: { default: 1, range: [-8, 8], help: How fast `TIME` passes. }
  over_black: { default: false, help: "Shows the shader an opaque picture, for one that ignores alpha." }
phases:
  clock: { speed: speed, wrap: 45238.93421169302 }
values:
  time: clock - (clock > 36000) * 45238.93421169302
  time_delta: (1 - first) * dt * speed
  frame: (1 - first) * (frame + (portion > 0)) % 16777216
  year: date_year
  month: date_month
  day: date_day
  second: date_second
  width: canvas_width
  height: canvas_height
"#;

impl Shader {
    /// `reads` says which pictures the stage gives to further image inputs.
    pub fn effect(&self, reads: Reads) -> Result<Effect> {
        let reads = Reads { picture: reads.picture || self.is_filter(), ..reads };
        let (role, function) = if self.is_filter() { (Role::Color, FILTER) } else { (Role::Draw, GENERATOR) };
        let text = format!("/*{}*/\n{EDGES}{function}", self.header(reads));
        let (name, file) = (EffectLibrary::name_of(&self.fragment.path), self.fragment.path.display().to_string());
        let inputs: Vec<_> = self.params().map(|(_, param, _)| param.clone()).collect();
        let mut effect = Effect::parse_as(&name, &file, &text, &[role], &inputs)?;
        effect.description = format!("{} It acts once per tick.", self.description).trim().into();

        let first_input = effect.params.len() - inputs.len();
        let (ours, theirs) = effect.params.split_at_mut(first_input);
        for input in theirs {
            if STAGE_KEYS.contains(&input.name.as_str()) || ours.iter().any(|param| param.name == input.name) {
                *input = Arc::new(Param { name: format!("inputs/{}", input.name), ..Param::clone(input) });
            }
        }
        // A trail may pass through any target on its way back to a persistent one. Eight bits on that way would round it
        // back up in every tick, and leave a ghost for ever.
        let remembers = self.targets.iter().any(|target| target.persistent);
        for (index, target) in self.targets.iter().enumerate() {
            let buffer = buffer(&effect, &self.buffer_of(Some(index)));
            if let Storage::Texture { format, .. } = &mut effect.buffers[buffer].storage {
                *format = if target.float || remembers { Format::Precise } else { Format::Plain8 };
            }
        }
        for (pass, target) in self.passes.iter().enumerate() {
            // Nothing could see an earlier pass that has no target.
            if target.is_some() || pass + 1 == self.passes.len() {
                let work = Work::Isf { buffer: buffer(&effect, &self.buffer_of(*target)), pass };
                effect.schedule.push(Run::Pass(effect.passes.len()));
                effect.passes.push(Pass { function: String::new(), work });
            }
        }
        let (names, images) = self.images(&effect, first_input).into_iter().unzip();
        effect.isf = Some(Isf { job: self.job(&effect, names), images, first_input });
        Ok(effect)
    }

    /// The last pass shows, whether or not it has a target.
    fn buffer_of(&self, target: Option<usize>) -> String {
        target
            .filter(|_| self.passes.last() != Some(&target))
            .map_or("shown".into(), |target| format!("target{target}"))
    }

    fn header(&self, reads: Reads) -> String {
        let (mut header, mut buffers, mut passes) = (HEADER.to_owned(), json!({ "shown": {} }), Vec::<Json>::new());
        for (index, target) in self.targets.iter().enumerate() {
            for (side, formula) in ["width", "height"].into_iter().zip(&target.sides) {
                header += &format!("  {side}{index}: {}\n", json!(format!("min(max(floor({formula}), 1), 16384)")));
                buffers[self.buffer_of(Some(index))][side] = json!(format!("{side}{index}"));
            }
        }
        let mut fill = |function: &str, buffer: &str, shape: Json| {
            buffers[buffer] = shape;
            passes.push(json!({ "run": function, "into": buffer }));
        };
        if reads.picture {
            fill("encode_picture", ENCODED_PICTURE, json!({}));
        }
        if reads.source {
            fill("encode_source", ENCODED_SOURCE, json!({}));
        }
        for (index, input) in self.inputs.iter().enumerate() {
            if let Takes::Sound { is_spectrum, columns } = input.takes {
                let function = if is_spectrum { "hear_bins" } else { "hear_wave" };
                fill(function, &format!("heard{index}"), json!({ "width": columns, "height": 1 }));
            }
        }
        header + &format!("buffers: {buffers}\npasses: {}\n", json!(passes))
    }

    /// Where two have one name, the first counts.
    fn images(&self, effect: &Effect, first_input: usize) -> Vec<(String, Image)> {
        let filled = |name: &str, lasts| Image::Buffer { buffer: buffer(effect, name), lasts };
        let targets = self.targets.iter().enumerate();
        let targets =
            targets.map(|(index, target)| (&target.name, filled(&self.buffer_of(Some(index)), target.persistent)));
        let imports = self.imports.iter().map(|(name, paths)| (name, Image::Imported(paths.clone())));
        let given = self.inputs.iter().enumerate().filter_map(|(index, input)| match input.takes {
            Takes::Picture => Some((&input.name, filled(ENCODED_PICTURE, true))),
            Takes::Sound { .. } => Some((&input.name, filled(&format!("heard{index}"), true))),
            Takes::Param { .. } => None,
        });
        let chosen = self.params().zip(first_input..).filter(|((_, param, _), _)| matches!(param.kind, Kind::Image));
        let chosen = chosen.map(|((name, ..), param)| (name, Image::Input { param }));
        // An adapter binds only so many, so those that the code never names are left out.
        let mentions = |name: &str| {
            self.vertex.iter().chain([&self.fragment]).map(|source| source.text.matches(name).count()).sum::<usize>()
        };
        let mut images = Vec::<(String, Image)>::new();
        for (name, image) in targets.chain(imports).chain(given).chain(chosen) {
            let is_used = mentions(name) > 1 || name == "inputImage";
            if is_used && images.iter().all(|(earlier, _)| earlier != name) {
                images.push((name.clone(), image));
            }
        }
        images
    }

    fn job(&self, effect: &Effect, images: Vec<String>) -> Job {
        let offset = |name: &str| {
            effect.fields.iter().take_while(|field| field.name != name).map(|field| field.holds.floats()).sum::<usize>()
        };
        let number = |name: &str| format!("isf_numbers[{}][{}]", offset(name) / 4, offset(name) % 4);
        let size = |target: Option<usize>| {
            let target = target.map(|target| target.to_string()).unwrap_or_default();
            format!("vec2({}, {})", number(&format!("width{target}")), number(&format!("height{target}")))
        };
        let of_pass: String = self
            .passes
            .iter()
            .enumerate()
            .map(|(pass, target)| format!("isf_pass == {pass} ? {} : ", size(*target)))
            .collect();
        let global = |glsl_type: &str, name: &str, value: String| Global {
            glsl_type: glsl_type.into(),
            name: name.into(),
            value: format!("{glsl_type}({value})"),
        };
        let mut globals = vec![
            global("int", "PASSINDEX", "isf_pass".into()),
            global("vec2", "RENDERSIZE", of_pass + "vec2(1.0)"),
            global("float", "TIME", number("time")),
            global("float", "TIMEDELTA", number("time_delta")),
            global("int", "FRAMEINDEX", number("frame")),
            global("vec4", "DATE", ["year", "month", "day", "second"].map(number).join(", ")),
        ];
        // MadMapper's surface shaders multiply by a tint that their host sets.
        globals.push(global("vec4", "modulationColor", "1.0".into()));
        let targets = self.targets.iter().enumerate();
        globals.extend(
            targets.map(|(index, target)| global("vec2", &format!("isf_size_{}", target.name), size(Some(index)))),
        );
        for (input, (name, _, glsl_type)) in
            self.params().enumerate().filter(|(_, (.., glsl_type))| !glsl_type.is_empty())
        {
            let field = input_variable(input);
            let value = if glsl_type.starts_with("vec") {
                format!("isf_numbers[{}]", offset(&field) / 4)
            } else {
                number(&field)
            };
            globals.retain(|built_in| built_in.name != *name);
            globals.push(global(glsl_type, name, value));
        }
        let is_float = |pass: &usize| self.passes[*pass].is_some_and(|target| self.targets[target].float);
        Job {
            fragment: self.fragment.clone(),
            vertex: self.vertex.clone(),
            vectors: effect.floats() / 4,
            float_passes: (0..self.passes.len()).filter(is_float).collect(),
            globals,
            images,
        }
    }
}

fn buffer(effect: &Effect, name: &str) -> usize {
    effect.buffer(name).expect("the header declares every buffer")
}
