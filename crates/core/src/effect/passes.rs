//! An effect's own buffers, and the passes that fill them before the effect acts on the picture.

use std::sync::Arc;

use anyhow::Result;

use super::{
    Formula, WgslCode,
    raster::{self, Raster},
};
use crate::{
    param::Param,
    suggest::remedy,
    yaml::{Fields, Node},
};

/// A texture or an array that a stage keeps between ticks.
#[derive(Clone)]
pub struct Buffer {
    /// A valid WGSL identifier.
    pub name: String,
    /// Its type and size.
    pub storage: Storage,
}

impl Buffer {
    /// Whether `used` is one of the accessors of the buffer or image called `name`.
    pub(crate) fn provides(name: &str, used: &str) -> bool {
        used.strip_prefix(name).is_some_and(|suffix| ["", "_uv", "_texel", "_size", "_texture"].contains(&suffix))
    }
}

/// A buffer's type. Its sizes are evaluated in each tick, into `StagePlan::sizes`.
#[derive(Clone)]
pub enum Storage {
    /// A 2D texture, or an array of them.
    Texture {
        /// The format of its texels.
        format: BufferFormat,
        /// In texels. `None` gives it the canvas's aspect ratio.
        width: Option<Formula>,
        /// In texels. `None` is the canvas's height.
        height: Option<Formula>,
        /// `None` unless it is a texture array.
        layers: Option<Formula>,
        /// Whether reads beyond an edge wrap around. Otherwise they are clamped.
        wraps: bool,
    },
    /// A storage buffer.
    Array {
        /// The WGSL type of one element.
        element: &'static str,
        /// The size of one element.
        element_bytes: u32,
        /// The number of elements.
        count: Formula,
    },
}

/// The format of a texture buffer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BufferFormat {
    /// `rgba16f` in a header, and the default.
    Rgba16Float,
    /// `rgba32f` in a header.
    Rgba32Float,
    /// `rg32f` in a header.
    Rg32Float,
    /// `r32f` in a header.
    R32Float,
    /// `srgb8` in a header.
    Srgb8,
    /// `rgba8` in a header: 8 bits without an sRGB curve.
    Unorm8,
    /// For imported shaders: the most precise RGBA format that the adapter can filter.
    Precise,
}

impl BufferFormat {
    const NAMED: [(&str, Self); 6] = [
        ("rgba16f", Self::Rgba16Float),
        ("rgba32f", Self::Rgba32Float),
        ("rg32f", Self::Rg32Float),
        ("r32f", Self::R32Float),
        ("srgb8", Self::Srgb8),
        ("rgba8", Self::Unorm8),
    ];

    /// Whether every adapter can filter it. The other formats are stored as integers that hold the floats' bits,
    /// because not every adapter can render to 32-bit floats either.
    pub fn is_filterable(self) -> bool {
        matches!(self, Self::Rgba16Float | Self::Srgb8 | Self::Unorm8 | Self::Precise)
    }
}

/// One of an effect's own passes.
#[derive(Clone)]
pub struct EffectPass {
    /// The WGSL function that it calls. Empty for an imported pass.
    pub function: String,
    /// What it calls the function for.
    pub work: Work,
}

/// What a pass does.
#[derive(Clone)]
pub enum Work {
    /// Runs the function for each texel of a texture.
    Fill {
        /// An index into `Effect::buffers`.
        buffer: usize,
        /// The layer that it fills. `None` is the first.
        layer: Option<Formula>,
    },
    /// Runs the function in a compute shader.
    Compute {
        /// How many invocations it needs.
        threads: Formula,
    },
    /// Draws shapes into a texture, and runs the function for each of their pixels.
    Raster {
        /// An index into `Effect::buffers`.
        buffer: usize,
        /// The shapes.
        raster: Raster,
    },
    /// Runs the effect's foreign shader for each texel of a buffer.
    Foreign {
        /// An index into `Effect::buffers`.
        buffer: usize,
        /// The value of `PASSINDEX`.
        pass: usize,
    },
}

impl EffectPass {
    /// The signature that `function` must have.
    pub(crate) fn signature(&self) -> String {
        let function = &self.function;
        match &self.work {
            Work::Compute { .. } => format!("fn {function}(index: u32)"),
            Work::Raster { raster: Raster { place, .. }, .. } => {
                format!("fn {function}(vertex: Vertex) -> vec4f` with `fn {place}(index: u32, instance: u32) -> Vertex")
            }
            _ => format!("fn {function}(at: vec2f, texel: vec2i) -> vec4f"),
        }
    }

    /// The WGSL functions that it calls.
    pub(crate) fn functions(&self) -> impl Iterator<Item = &str> {
        let place = if let Work::Raster { raster, .. } = &self.work { Some(&*raster.place) } else { None };
        place.into_iter().chain([&*self.function])
    }
}

/// One entry in the order of an effect's passes.
#[derive(Clone)]
pub enum ScheduleEntry {
    /// An index into `Effect::passes`.
    Pass(usize),
    /// Runs a group as many times as the formula says.
    Repeat(Formula, Vec<ScheduleEntry>),
}

/// Refuses a name that is not valid in WGSL or in an address.
pub fn check_name(name: &str, node: &Node) -> Result<()> {
    let well_formed = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|character| character.is_ascii_alphanumeric() || character == '_');
    if !well_formed {
        Err(node.error(format!("`{name}` cannot be a name; start with a letter and use letters, digits and `_`")))
    } else if naga::keywords::wgsl::RESERVED.contains(&name) {
        Err(node.error(format!("WGSL reserves the word `{name}`; choose another name")))
    } else {
        Ok(())
    }
}

pub fn read_buffers(header: &Fields, names: &[String], params: &[Arc<Param>]) -> Result<Vec<Buffer>> {
    let images = params.iter().filter(|param| param.kind.is_texture());
    let taken: Vec<_> = images.map(|param| param.name.as_str()).chain(["picture", "source", "params"]).collect();
    let read = |node: &Node| {
        check_name(node.key(), node)?;
        if taken.contains(&node.key()) {
            return Err(node.error(format!("the name `{}` is taken; choose another", node.key())));
        }
        Ok(Buffer { name: node.key().into(), storage: read_storage(node, names)? })
    };
    header.entries("buffers")?.iter().map(read).collect()
}

fn read_storage(node: &Node, names: &[String]) -> Result<Storage> {
    let formula = |node: &Node| Formula::read(node, names);
    if node.entries()?.iter().any(|entry| matches!(entry.key(), "holds" | "count")) {
        let fields = node.fields("an array", &["holds", "count"])?;
        let holds = fields.required("holds")?.choice(&["f32", "u32", "atomic", "vec2f", "vec4f"])?;
        let (element, element_bytes) = [("f32", 4), ("u32", 4), ("atomic<u32>", 4), ("vec2f", 8), ("vec4f", 16)][holds];
        return Ok(Storage::Array { element, element_bytes, count: formula(fields.required("count")?)? });
    }
    let fields = node.fields("a buffer", &["format", "width", "height", "layers", "edge"])?;
    let format =
        fields.optional("format", |node| node.one_of(&BufferFormat::NAMED))?.unwrap_or(BufferFormat::Rgba16Float);
    if let Some(layers) = fields.get("layers").filter(|_| !format.is_filterable()) {
        return Err(layers.error("a buffer with `layers` must be `rgba16f` or `srgb8`"));
    }
    Ok(Storage::Texture {
        format,
        width: fields.optional("width", formula)?,
        height: fields.optional("height", formula)?,
        layers: fields.optional("layers", formula)?,
        wraps: fields.optional("edge", |node| node.one_of(&[("clamp", false), ("wrap", true)]))?.unwrap_or(false),
    })
}

/// Reads the list under `owner`'s key `passes`, and appends each pass in it to `passes`.
pub fn read_schedule(
    owner: &Fields,
    names: &[String],
    buffers: &[Buffer],
    code: &WgslCode,
    passes: &mut Vec<EffectPass>,
) -> Result<Vec<ScheduleEntry>> {
    let mut runs = Vec::new();
    for node in owner.items("passes")? {
        let is_raster = raster::KEYS.iter().any(|key| node.has(key));
        let own: &[_] = if is_raster { &raster::KEYS } else { &["layer", "threads", "passes"] };
        let fields = node.fields("a pass", &[&["run", "into", "repeat"], own].concat())?;
        let inner = if fields.get("passes").is_some() {
            read_schedule(&fields, names, buffers, code, passes)?
        } else {
            passes.push(read_pass(&fields, names, buffers, code)?);
            vec![ScheduleEntry::Pass(passes.len() - 1)]
        };
        match fields.optional("repeat", |node| Formula::read(node, names))? {
            Some(times) => runs.push(ScheduleEntry::Repeat(times, inner)),
            None => runs.extend(inner),
        }
    }
    Ok(runs)
}

fn read_pass(fields: &Fields, names: &[String], buffers: &[Buffer], code: &WgslCode) -> Result<EffectPass> {
    let function_at = |key| {
        let node = fields.required(key)?;
        match node.text()? {
            name if code.function_line(&name).is_some() => Ok(name),
            name => Err(node.error(format!("there is no function `{name}`; {}", remedy(&name, code.functions())))),
        }
    };
    let reads =
        |function: &str, name: &str| code.names_used_by(function).iter().any(|used| Buffer::provides(name, used));
    let function = function_at("run")?;
    if let Some(threads) = fields.get("threads") {
        return Ok(EffectPass { function, work: Work::Compute { threads: Formula::read(threads, names)? } });
    }
    let into = fields.required("into")?;
    let buffer = into.choice(&buffers.iter().map(|buffer| &buffer.name).collect::<Vec<_>>())?;
    let layer = fields.optional("layer", |node| Formula::read(node, names))?;
    let Buffer { name, storage: Storage::Texture { layers, format, .. } } = &buffers[buffer] else {
        return Err(into.error("a pass writes an array by index; give it `threads` in place of `into`"));
    };
    if raster::KEYS.iter().any(|key| fields.get(key).is_some()) {
        let place = function_at("place")?;
        let is_read = |buffer: &Buffer| reads(&place, &buffer.name) || reads(&function, &buffer.name);
        return if layers.is_some() || !format.is_filterable() {
            Err(into.error("a pass with `place` draws into an `rgba16f` or `srgb8` buffer without layers"))
        } else if is_read(&buffers[buffer]) {
            Err(into.error("a pass with `place` cannot read the buffer that it draws into; use `keep` and `blend`"))
        } else if buffers.iter().any(|buffer| matches!(buffer.storage, Storage::Array { .. }) && is_read(buffer)) {
            Err(into.error("a pass with `place` cannot read an array; keep its data in an `rgba32f` buffer"))
        } else {
            Ok(EffectPass { function, work: Work::Raster { buffer, raster: Raster::read(place, fields, names)? } })
        };
    } else if layers.is_some() && reads(&function, name) {
        return Err(into.error("a pass cannot read the layers that it fills; go through a second buffer"));
    }
    Ok(EffectPass { function, work: Work::Fill { buffer, layer } })
}
