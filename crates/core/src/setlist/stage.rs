//! A stage: one use of an effect, with the values that the setlist gives it.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Error, Result, anyhow};

use super::address::address_part;
use crate::{
    asset::{Asset, Assets, Video, read_image},
    command::MASTER_FX,
    effect::{Chain, Effect, EffectLibrary, Role},
    files::Files,
    import::isf::{self, Reads},
    param::{Kind, Value},
    suggest::remedy,
    yaml::{Fields, Node},
};

/// What stages are looked up in.
pub struct Sources {
    pub effects: EffectLibrary,
    pub assets: Assets,
}

impl Sources {
    pub fn new(folder: &Path, shaders: &[PathBuf], files: Files) -> Self {
        Self { effects: EffectLibrary::with_folders(shaders), assets: Assets::in_folder(folder, files) }
    }
}

/// Whose chains a stage stands in.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Home {
    /// A scene without `layers` is one layer, and a `post`.
    Layer(usize),
    Scene,
    /// The setlist's own `post`.
    Master,
}

#[derive(Clone)]
pub struct Stage {
    pub id: String,
    pub home: Home,
    pub chain: Chain,
    pub effect: Arc<Effect>,
    /// One for each of the effect's parameters.
    pub values: Vec<Value>,
    /// For each parameter, the image, font or video that it names.
    pub assets: Vec<Option<Asset>>,
    /// Whether the effect is a user's file.
    pub from_file: bool,
    /// Whether `file` and `inputs` among its settings are about that file, as they are not in an embedded effect's replacement.
    pub has_file_keys: bool,
    /// Whether it stands in a `loop`, and so acts on what it did the tick before.
    pub looped: bool,
    /// Of the files that it is made from.
    pub digest: u64,
}

impl Stage {
    /// What stands before its parameters' names in their addresses.
    pub fn address(&self) -> String {
        format!("{}{}", if self.home == Home::Master { MASTER_FX } else { "/fx/" }, self.id)
    }

    /// Whether a setlist lists it in a chain, as it does not list `inject` and a layer's own stage.
    pub fn is_listed(&self) -> bool {
        self.effect.role != Role::Inject && !self.is_layer()
    }

    /// Whether it is the same stage as one in an earlier version of its scene.
    pub fn goes_on_from(&self, before: &Self) -> bool {
        let is_master = |stage: &Self| stage.home == Home::Master;
        self.id == before.id && self.effect.name == before.effect.name && is_master(self) == is_master(before)
    }

    pub fn is_layer(&self) -> bool {
        !self.from_file && self.effect.name == "layer"
    }

    /// Each parameter that names a clip, a stream or a camera.
    pub fn videos(&self) -> impl Iterator<Item = (usize, &Video)> {
        let video =
            |(param, asset)| if let &Some(Asset::Video(ref video)) = asset { Some((param, video)) } else { None };
        self.assets.iter().enumerate().filter_map(video)
    }

    pub(super) fn read(node: &Node, place: (Home, Chain), sources: &mut Sources) -> Result<Self> {
        let (name, settings) = match node.entries().as_deref() {
            Ok([only]) => (only.key().to_owned(), Some(only.clone())),
            Ok([first, second, ..]) => {
                let (first, key) = (first.key(), second.key());
                return Err(second.error(format!(
                    "`{key}` stands beside `{first}`; indent it further, or start a new stage with `- `"
                )));
            }
            _ => (node.text().map_err(|_| node.expected("stages, like `- swirl: { amount: 90 }`"))?, None),
        };
        let named_file = ["wgsl", "isf"].into_iter().find(|kind| kind.eq_ignore_ascii_case(&name));
        let replacement = sources.effects.replacement(&name, &mut sources.assets.files);
        let embedded = sources.effects.embedded(&name).transpose()?.filter(|_| replacement.is_none());
        let entry = |key: &str| {
            let entries = settings.as_ref()?.entries().ok()?;
            entries.into_iter().find(|entry| entry.key().eq_ignore_ascii_case(key))
        };
        let id = entry("id").and_then(|id| id.text().ok());
        let blame = |node: &Node, id: &str, error: Error| node.error(format!("the stage `{id}`: {error:#}"));
        let (effect, path) = match (embedded, named_file) {
            (Some(effect), _) => (effect, None),
            (None, kind) => {
                let file = kind.and_then(|_| entry("file"));
                let path = replacement
                    .clone()
                    .map_or_else(|| locate(node, &name, kind.map(|_| file.as_ref()), sources), Ok)?;
                let is_isf = kind.map_or(isf::is_isf(&path), |kind| {
                    kind == "isf" && !EffectLibrary::is_wgsl(&path) || isf::is_isf(&path)
                });
                let files = &mut sources.assets.files;
                let effect = if is_isf {
                    EffectLibrary::isf(&path, Reads::default(), files)
                } else {
                    sources.effects.wgsl(&path, files)
                };
                let id = id.clone().unwrap_or_else(|| EffectLibrary::name_of(&path));
                (effect.map_err(|error| blame(file.as_ref().unwrap_or(node), &id, error))?, Some(path))
            }
        };
        let mut stage = Self {
            from_file: path.is_some(),
            has_file_keys: path.is_some() && replacement.is_none(),
            ..Self::with_defaults(id.unwrap_or_else(|| effect.name.clone()), place, effect)
        };
        // Nothing is known of a broken file's inputs.
        if let Some(settings) = settings.as_ref().filter(|_| stage.effect.fault.is_none()) {
            let own_keys: &[&str] = if stage.has_file_keys { &["id", "file", "inputs"] } else { &["id"] };
            let settings = fields(settings, &stage.effect, own_keys)?;
            stage.id = settings.optional("id", |id| address_part(&id.text()?, id))?.unwrap_or(stage.id);
            stage.set(&settings)?;
        }
        stage.open_assets(sources).map_err(|error| blame(node, &stage.id, error))?;
        let reads = stage.isf_reads();
        if let Some(path) = path.filter(|_| reads != Reads::default()) {
            stage.effect = EffectLibrary::isf(&path, reads, &mut sources.assets.files)?;
        }
        for image in stage.effect.isf.iter().flat_map(|isf| &isf.images) {
            if let isf::Image::Imported(paths) = image {
                // One that is missing is reported when the stage is compiled.
                paths.iter().for_each(|path| drop(read_image(path, &mut sources.assets.files)));
            }
        }
        stage.digest = sources.assets.files.take_digest();
        Ok(stage)
    }

    /// The pictures that the setlist gives to an ISF file's image inputs.
    fn isf_reads(&self) -> Reads {
        let given = || self.assets[self.effect.own_params().len()..].iter().flatten();
        Reads {
            picture: given().any(|asset| matches!(asset, Asset::Picture)),
            source: given().any(|asset| matches!(asset, Asset::Source)),
        }
    }

    pub(super) fn inject(id: String, layer: usize, settings: Option<&Node>, sources: &mut Sources) -> Result<Self> {
        let stage = Self::with_defaults(id, (Home::Layer(layer), Chain::Loop), sources.effects.inject()?);
        let Some(node) = settings else { return Ok(stage) };
        let settings = fields(node, &stage.effect, &[])?;
        stage.with(node, &settings, sources)
    }

    /// Its parameters stand among the layer's `fields`.
    pub(super) fn layer(id: String, layer: usize, node: &Node, fields: &Fields, sources: &mut Sources) -> Result<Self> {
        Self::with_defaults(id, (Home::Layer(layer), Chain::Post), sources.effects.layer()?).with(node, fields, sources)
    }

    fn with(mut self, node: &Node, settings: &Fields, sources: &mut Sources) -> Result<Self> {
        self.set(settings)?;
        self.open_assets(sources).map_err(|error| node.error(format!("`{}`: {error:#}", self.id)))?;
        Ok(Self { digest: sources.assets.files.take_digest(), ..self })
    }

    fn with_defaults(id: String, (home, chain): (Home, Chain), effect: Arc<Effect>) -> Self {
        let values = effect.params.iter().map(|param| param.default.clone()).collect();
        Self {
            id,
            home,
            chain,
            values,
            assets: vec![None; effect.params.len()],
            effect,
            from_file: false,
            has_file_keys: false,
            looped: false,
            digest: 0,
        }
    }

    fn set(&mut self, settings: &Fields) -> Result<()> {
        let mut written = Vec::new();
        let params = &self.effect.params;
        // Under `inputs` a name means the file's own, where ours has taken it.
        let names: Vec<_> = params.iter().map(|param| param.name.trim_start_matches("inputs/")).collect();
        let inputs = settings.optional("inputs", |inputs| inputs.fields(&format!("`{}`", self.effect.name), &names))?;
        for (index, param) in params.iter().enumerate() {
            let inputs = inputs.as_ref().filter(|_| !names[index + 1..].contains(&names[index]));
            // Beside a user's effect `file` names the effect itself, so its own `file` goes under `inputs`.
            let beside = settings.get(&param.name).filter(|_| !(self.has_file_keys && param.name == "file"));
            if let Some(node) = inputs.and_then(|inputs| inputs.get(names[index])).or(beside) {
                written.push((index, param.kind.read(node)?));
            }
        }
        let chosen = written.iter().flat_map(|(param, value)| match value {
            Value::Number(choice) => self.effect.preset(*param, *choice as usize),
            _ => &[],
        });
        for (param, value) in chosen.chain(&written) {
            self.values[*param] = value.clone();
        }
        Ok(())
    }

    fn open_assets(&mut self, sources: &mut Sources) -> Result<()> {
        for ((param, value), asset) in self.effect.params.iter().zip(&self.values).zip(&mut self.assets) {
            *asset = match (&param.kind, value) {
                (Kind::Image, Value::Text(name)) if !name.is_empty() => Some(sources.assets.image(name)?),
                (Kind::Video, Value::Text(name)) if !name.is_empty() => Some(sources.assets.video(name)),
                (Kind::Camera, Value::Text(name)) => Some(Asset::Video(Video::Camera(name.clone()))),
                (Kind::Image | Kind::Video, _) if param.name == "file" && !self.has_file_keys => {
                    return Err(anyhow!("it needs a `file`; add one"));
                }
                (Kind::Font, Value::Text(name)) => Some(sources.assets.font(name)?),
                _ => None,
            };
        }
        Ok(())
    }
}

fn fields<'a>(settings: &Node<'a>, effect: &Effect, own_keys: &[&str]) -> Result<Fields<'a>> {
    let keys: Vec<_> = effect.params.iter().map(|param| param.name.as_str()).chain(own_keys.iter().copied()).collect();
    settings.fields(&format!("`{}`", effect.name), &keys)
}

/// The file that a stage means: the one under `file` if `name` is a kind of file, or else the one called `name`.
fn locate(stage: &Node, name: &str, file: Option<Option<&Node>>, sources: &Sources) -> Result<PathBuf> {
    let library = &sources.effects;
    match file {
        Some(Some(file)) => {
            let written = file.text()?;
            let beside = sources.assets.path(&written);
            Ok(Some(&beside)
                .filter(|path| sources.assets.files.has(path))
                .or_else(|| library.find(&written))
                .unwrap_or(&beside)
                .clone())
        }
        Some(None) => Err(stage.error(format!(
            "`{name}` needs a `file`, like `isf: {{ file: Trails.fs }}` or `wgsl: {{ file: mine.wgsl }}`"
        ))),
        None => library.find(name).cloned().ok_or_else(|| {
            let known = EffectLibrary::names().into_iter().chain(["wgsl", "isf"]).map(String::from);
            let known = known.chain(library.in_folders().iter().map(|path| EffectLibrary::name_of(path)));
            stage.error(format!("there is no effect `{name}`; {}", remedy(name, known)))
        }),
    }
}
