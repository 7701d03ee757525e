//! What an ISF file's header declares, in version 1 or 2.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::{
    inputs::{self, Input, InputKind},
    json::{self, Json},
};
use crate::{
    effect::{Formula, header::input_variable},
    files::Files,
    import::isf::glsl::Source,
    param::{Param, ParamValue},
    size::Size,
};

const MAX_INPUTS: usize = 256;
const MAX_PASSES: usize = 64;
/// These two limits apply on a full HD canvas with the inputs at their defaults.
const MAX_SIDE: f64 = 16384.0;
const MAX_TEXELS: f64 = (64 << 20) as f64;

pub struct Shader {
    pub fragment: Source,
    pub vertex: Option<Source>,
    pub description: String,
    pub inputs: Vec<Input>,
    pub imports: Vec<(String, Vec<PathBuf>)>,
    pub targets: Vec<PassBuffer>,
    /// The target of each pass, if it has one.
    pub passes: Vec<Option<usize>>,
}

pub struct PassBuffer {
    pub name: String,
    pub persistent: bool,
    pub float: bool,
    /// Formulas for the width and the height.
    pub sides: [String; 2],
}

impl Shader {
    pub fn parse(fragment: Source, files: &mut Files) -> Result<Self> {
        let value = json::header(&fragment)?;
        let header = Json { source: &fragment, value: &value };
        if let Some(version) = header.get("ISFVSN").number().filter(|version| *version >= 3.0) {
            return Err(header.error("ISFVSN", format!("this is ISF {version}, and Afterimage reads up to 2")));
        }
        for (key, max) in [("INPUTS", MAX_INPUTS), ("PASSES", MAX_PASSES), ("IMPORTED", MAX_INPUTS)] {
            let count = header.get(key).items().len();
            if count > max {
                return Err(header.error(key, format!("`{key}` has {count} entries, and the limit is {max}")));
            }
        }
        let vertex =
            ["vs", "VS", "vert"].map(|end| fragment.path.with_extension(end)).into_iter().find(|path| files.has(path));
        let mut shader = Self {
            vertex: vertex.map(|path| Source::read(&path, files)).transpose()?,
            description: header.get("DESCRIPTION").text().unwrap_or_default(),
            imports: imports(header, fragment.path.parent().unwrap_or(Path::new("")))?,
            ..Self::empty(fragment.clone())
        };
        for (key, json) in header.get("INPUTS").entries() {
            let input = inputs::read(key, json)?;
            if shader.inputs.iter().all(|earlier| earlier.name != input.name) {
                shader.inputs.push(input);
            }
        }
        shader.read_passes(header)?;
        Ok(shader)
    }

    /// A generator with one pass and nothing else.
    pub fn empty(fragment: Source) -> Self {
        let (description, inputs, imports, targets) = Default::default();
        Self { fragment, vertex: None, description, inputs, imports, targets, passes: vec![None] }
    }

    pub fn is_filter(&self) -> bool {
        self.inputs.iter().any(|input| matches!(input.kind, InputKind::Picture))
    }

    /// The inputs that are parameters, with their names and types in the code.
    pub fn params(&self) -> impl Iterator<Item = (&String, &Param, &'static str)> {
        self.inputs.iter().filter_map(|input| match &input.kind {
            InputKind::Param(param, glsl_type) => Some((&input.name, param, *glsl_type)),
            _ => None,
        })
    }

    fn read_passes(&mut self, header: Json) -> Result<()> {
        // Version 1 lists its persistent buffers apart, by name alone or with their sizes.
        for (key, buffer) in header.get("PERSISTENT_BUFFERS").entries() {
            if let Some(name) = key.map(String::from).or(buffer.text()) {
                let target = self.add_target(name, buffer)?;
                self.targets[target].persistent = true;
            }
        }
        let read = |pass: Json| pass.get("TARGET").text().map(|name| self.add_target(name, pass)).transpose();
        let passes: Vec<_> = header.get("PASSES").items().into_iter().map(read).collect::<Result<_>>()?;
        if !passes.is_empty() {
            self.passes = passes;
        }
        let mut texels = 0.0;
        for PassBuffer { name, sides, .. } in &self.targets {
            let in_size = |reason| header.error(name, format!("in the size of `{name}`: {reason}"));
            let width = self.default_size(&sides[0]).map_err(in_size)?;
            let height = self.default_size(&sides[1]).map_err(in_size)?;
            texels += width * height;
            if width.max(height) > MAX_SIDE || texels > MAX_TEXELS {
                let millions = (MAX_TEXELS / 1e6).floor();
                let limits = format!("the limits are {MAX_SIDE} a side and {millions} million pixels in all");
                let message = format!("the target `{name}` is too large at {width}x{height}; {limits}");
                return Err(header.error(name, message));
            }
        }
        Ok(())
    }

    /// Several passes may name one target, and each may say something of it.
    fn add_target(&mut self, name: String, json: Json) -> Result<usize> {
        let index = self.targets.iter().position(|target| target.name == name).unwrap_or_else(|| {
            let sides = ["canvas_width".into(), "canvas_height".into()];
            self.targets.push(PassBuffer { name, persistent: false, float: false, sides });
            self.targets.len() - 1
        });
        self.targets[index].persistent |= json.get("PERSISTENT").is_on();
        self.targets[index].float |= json.get("FLOAT").is_on();
        for (side, key) in ["WIDTH", "HEIGHT"].into_iter().enumerate() {
            if let Some(written) = json.get(key).text() {
                self.targets[index].sides[side] =
                    self.formula(&written).map_err(|reason| json.error(&written, reason))?;
            }
        }
        Ok(index)
    }

    /// A size as written, with our variables in place of each `$name`.
    fn formula(&self, written: &str) -> Result<String> {
        let mut parts = written.split('$');
        let mut formula = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let (name, rest) =
                part.split_at(part.find(|next: char| !next.is_alphanumeric() && next != '_').unwrap_or(part.len()));
            formula += &match (name, self.params().position(|(known, ..)| known == name)) {
                ("WIDTH" | "HEIGHT", _) => format!("canvas_{}", name.to_lowercase()),
                (_, Some(input)) => input_variable(input),
                _ => bail!("the size `{written}` uses `${name}`, which is not an input"),
            };
            formula += rest;
        }
        Ok(formula.replace("**", "^"))
    }

    fn default_size(&self, formula: &str) -> Result<f64> {
        let mut names = vec!["canvas_width".to_owned(), "canvas_height".into()];
        let mut values = vec![f64::from(Size::FULL_HD.width), Size::FULL_HD.height.into()];
        for (input, (_, param, _)) in self.params().enumerate() {
            names.push(input_variable(input));
            values.push(if let ParamValue::Number(number) = param.default { param.menu_value(number) } else { 0.0 });
        }
        Ok(Formula::parse(formula, &names)?.eval(&values).floor().max(1.0))
    }
}

/// `IMPORTED` is an object in the specification, and often an array.
fn imports(header: Json, folder: &Path) -> Result<Vec<(String, Vec<PathBuf>)>> {
    let read = |(key, import): (Option<&str>, Json)| {
        let (name, path) = (key.map(String::from).or(import.get("NAME").text()), import.get("PATH"));
        let written = path.items().into_iter().chain([path, import]).filter_map(Json::text);
        let paths: Vec<_> = written.map(|path| folder.join(path.replace('\\', "/"))).collect();
        match name {
            Some(name) if matches!(paths.len(), 1 | 6) => Ok((name, paths)),
            _ => Err(header.error("IMPORTED", "an imported image needs a name and a `PATH`, or six for a cube")),
        }
    };
    header.get("IMPORTED").entries().into_iter().map(read).collect()
}
