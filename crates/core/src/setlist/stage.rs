//! A stage: one use of an effect, with the values that the setlist gives it.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Error, Result};

use super::address::read_address_part;
use crate::{
    asset::{Asset, Assets, VideoLocation, read_image},
    clip::{Clip, Contents, clip_names},
    command::MASTER_FX,
    diagnostic::Diagnostic,
    effect::{Chain, Effect, EffectKind, EffectLibrary, ForeignImage, LAYER_STAGE, PROGRESS, PictureInputs},
    files::Files,
    import::{IMPORTERS, Importer, PresetImporter, preset_names},
    param::{ParamKind, ParamValue},
    suggest::remedy,
    text::{Font, missing_glyphs},
    visualiser::Preset,
    yaml::{Fields, Node},
};

/// Where the stages of one setlist get their effects and assets.
pub struct StageLoader {
    pub effects: EffectLibrary,
    pub assets: Assets,
    /// The names of the layers that the stages being read may take their pictures from.
    pub layers: Vec<String>,
}

impl StageLoader {
    pub fn new(folder: &Path, shaders: &[PathBuf], files: Files) -> Self {
        Self {
            effects: EffectLibrary::with_folders(shaders),
            assets: Assets::in_folder(folder, files),
            layers: Vec::new(),
        }
    }

    fn layer(&self, name: &str, reader: ChainOwner) -> Result<Asset, Diagnostic> {
        let found = self.layers.iter().position(|layer| layer == name);
        found.filter(|_| reader != ChainOwner::Transition).map(Asset::Layer).ok_or_else(|| match reader {
            ChainOwner::Master => Diagnostic::new("the setlist's `post` follows every scene, and cannot read a layer")
                .with_remedy("move this stage to the scene's own `post`"),
            ChainOwner::Transition => Diagnostic::new("a transition cannot read a layer"),
            _ if self.layers.is_empty() => {
                Diagnostic::new(format!("there is no layer `{name}`")).with_remedy("give the scene `layers`")
            }
            _ => Diagnostic::new(format!("there is no layer `{name}`")).with_remedy(remedy(name, &self.layers)),
        })
    }
}

/// What owns the chain that a stage is in.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum ChainOwner {
    /// The layer with this index. A scene without `layers` has its `source`, `loop` and `inject` in layer 0.
    Layer(usize),
    /// The scene: this is its `post`, after all layers.
    Scene,
    /// The setlist: this is the master chain, its own `post`. The stages of the master bus have this owner too.
    Master,
    /// A fade. The stage's `picture` is the scene that leaves, and its `source` the one that arrives.
    Transition,
}

/// One use of an effect in a chain.
#[derive(Clone)]
pub struct Stage {
    /// Its name in addresses. It is unique among the scene's own stages, or in the master chain.
    pub id: String,
    /// What owns its chain.
    pub owner: ChainOwner,
    /// Which of the owner's chains it is in.
    pub chain: Chain,
    /// What it does.
    pub effect: Arc<Effect>,
    /// For each of the effect's parameters, the value in the setlist, or else the default.
    pub values: Vec<ParamValue>,
    /// For each of the effect's parameters, the image, font or video that it names.
    pub assets: Vec<Option<Asset>>,
    /// Whether the effect is a user's file, and not an embedded one.
    pub from_file: bool,
    /// Whether its settings take `file` and `inputs` for that file. They do not if the file replaces an embedded
    /// effect.
    pub(super) has_file_keys: bool,
    /// Whether it is in a `loop`, and so acts on its own output of the tick before. `inject` is, if its layer has a
    /// `loop`.
    pub looped: bool,
    /// A hash of the contents of the files that were read for it.
    pub digest: u64,
}

impl Stage {
    /// The start of its parameters' addresses: `/fx/<id>` or `/master/fx/<id>`.
    pub fn address(&self) -> String {
        format!("{}{}", if self.owner == ChainOwner::Master { MASTER_FX } else { "/fx/" }, self.id)
    }

    /// Whether it is an item of a chain in the file. `inject` and layer stages are not.
    pub fn is_listed(&self) -> bool {
        self.effect.kind != EffectKind::Inject && !self.is_layer()
    }

    /// Whether it is the same stage as `before`, from an earlier version of its scene, and so keeps that one's state.
    pub fn continues(&self, before: &Self) -> bool {
        let is_master = |stage: &Self| stage.owner == ChainOwner::Master;
        self.id == before.id && self.effect.name == before.effect.name && is_master(self) == is_master(before)
    }

    /// Whether it is a layer stage, which blends its layer onto those below.
    pub(crate) fn is_layer(&self) -> bool {
        !self.from_file && self.effect.file == LAYER_STAGE
    }

    /// The index of each parameter that names a stream or a camera, and what it names.
    pub fn videos(&self) -> impl Iterator<Item = (usize, &VideoLocation)> {
        let video =
            |(param, asset)| if let &Some(Asset::Video(ref video)) = asset { Some((param, video)) } else { None };
        self.assets.iter().enumerate().filter_map(video)
    }

    /// The index of each parameter that names clips, and those clips.
    pub fn clips(&self) -> impl Iterator<Item = (usize, &Arc<[Arc<Clip>]>)> {
        let clips =
            |(param, asset)| if let &Some(Asset::Clips(ref clips)) = asset { Some((param, clips)) } else { None };
        self.assets.iter().enumerate().filter_map(clips)
    }

    /// The clip of its bank that has this name, or else this number from 1.
    pub fn clip_named(&self, name: &str) -> Option<&Arc<Clip>> {
        let bank = self.effect.roles.bank?;
        let (_, clips) = self.clips().find(|(param, _)| *param == bank.file)?;
        clips.get(self.effect.params[bank.clip].kind.find_clip(name)?)
    }

    /// The presets of a visualiser.
    pub fn presets(&self) -> Option<&Arc<[Arc<Preset>]>> {
        self.assets
            .iter()
            .find_map(|asset| if let Some(Asset::Presets(presets)) = asset { Some(presets) } else { None })
    }

    /// The preset of its bank that has this name, or else this number from 1.
    pub fn preset_named(&self, name: &str) -> Option<&Arc<Preset>> {
        self.presets()?.get(self.effect.params[self.effect.roles.bank?.clip].kind.find_clip(name)?)
    }

    /// The font in which its texts are set.
    pub fn font(&self) -> Option<&Font> {
        self.assets.iter().find_map(|asset| if let Some(Asset::Font(font)) = asset { Some(font) } else { None })
    }

    /// Reads an item of a chain: an effect's name, or a map from that name to its settings.
    pub(super) fn read(node: &Node, position: (ChainOwner, Chain), loader: &mut StageLoader) -> Result<Self> {
        let (name, settings) = match node.is_map().then(|| node.entries().unwrap_or_default()).as_deref() {
            Some([only]) => (only.key().to_owned(), Some(only.clone())),
            Some([first, second, ..]) => {
                let (first, key) = (first.key(), second.key());
                let remedy = "indent it further, or start a new stage with `- `";
                return Err(second.error(format!("`{key}` stands beside `{first}`; {remedy}")));
            }
            _ => (node.text().map_err(|_| node.expected("stages, like `- swirl: { amount: 90 }`"))?, None),
        };
        let takes_file = name.eq_ignore_ascii_case("wgsl") || Importer::for_key(&name).is_some();
        let replacement = loader.effects.replacement(&name, &mut loader.assets.files);
        let is_transition = position.0 == ChainOwner::Transition;
        let transition = is_transition.then(|| loader.effects.transition(&name)).flatten();
        let embedded =
            transition.or_else(|| loader.effects.embedded(&name).filter(|_| replacement.is_none())).transpose()?;
        // These are needed before the effect is known, and so before the keys can be checked.
        let entry = |key: &str| settings.as_ref()?.find(key);
        let id = entry("id").and_then(|id| id.text().ok());
        let in_stage = |node: &Node, id: &str, error| wrap_error(node, format!("the stage `{id}`"), error);
        let (effect, path, importer) = match embedded {
            Some(effect) => (effect, None, None),
            None => {
                let file = entry("file").filter(|_| takes_file);
                let find = || effect_path(node, &name, takes_file.then_some(file.as_ref()), is_transition, loader);
                let path = replacement.clone().map_or_else(find, Ok)?;
                // A known extension decides the format. The stage's key decides for any other.
                let importer =
                    Importer::for_path(&path).or(Importer::for_key(&name).filter(|_| !EffectLibrary::is_wgsl(&path)));
                let effect = loader.effects.load(&path, importer, &mut loader.assets.files);
                let id = id.clone().unwrap_or_else(|| EffectLibrary::name_of(&path));
                (effect.map_err(|error| in_stage(file.as_ref().unwrap_or(node), &id, error))?, Some(path), importer)
            }
        };
        let mut stage = Self {
            from_file: path.is_some(),
            has_file_keys: path.is_some() && replacement.is_none(),
            ..Self::with_defaults(id.unwrap_or_else(|| effect.name.clone()), position, effect)
        };
        if is_transition {
            stage.make_transition(node, importer)?;
        }
        // A broken file's inputs are unknown, so its settings cannot be checked.
        if let Some(settings) = settings.as_ref().filter(|_| stage.effect.load_error.is_none()) {
            let own_keys: &[&str] = if stage.has_file_keys { &["id", "file", "inputs"] } else { &["id"] };
            let settings = read_settings(settings, &stage.effect, own_keys)?;
            stage.id =
                settings.optional("id", read_address_part)?.or_else(|| stage.preset_id(&settings)).unwrap_or(stage.id);
            stage.open_bank(&settings, loader)?;
            stage.read_values(&settings)?;
        }
        stage.open_assets(loader).map_err(|error| in_stage(node, &stage.id, error))?;
        stage.warn_of_omissions(node);
        // The settings may give the shader more pictures to read, for which the effect needs more passes.
        let pictures = stage.picture_inputs();
        if let Some((path, importer)) = path.zip(importer).filter(|_| pictures != PictureInputs::default()) {
            stage.effect = (importer.import)(&path, pictures, &mut loader.assets.files)?.into();
        }
        for image in stage.effect.foreign.iter().flat_map(|foreign| &foreign.images) {
            if let ForeignImage::Imported(paths) = image {
                // Reading adds them to the files and the digest. A missing one is reported when the stage is compiled.
                paths.iter().for_each(|path| drop(read_image(path, &mut loader.assets.files)));
            }
        }
        stage.digest = loader.assets.files.take_digest();
        Ok(stage)
    }

    /// The default id of a visualiser's stage whose `file` is one preset.
    fn preset_id(&self, settings: &Fields) -> Option<String> {
        let file = settings.get("file").filter(|_| self.effect.roles.visualiser.is_some() && !self.has_file_keys)?;
        let path = PathBuf::from(file.text().ok()?);
        PresetImporter::for_path(&path).map(|_| EffectLibrary::name_of(&path))
    }

    /// Fails unless the effect can be a transition. Gives an imported one the two scenes.
    fn make_transition(&mut self, node: &Node, importer: Option<&Importer>) -> Result<()> {
        self.effect.check().map_err(|error| wrap_error(node, format!("the transition `{}`", self.id), error))?;
        if !self
            .effect
            .param(PROGRESS)
            .is_some_and(|param| matches!(self.effect.params[param].kind, ParamKind::Number(_)))
        {
            let remedy = format!("use one of {}, or a file that has", EffectLibrary::transition_names().join(", "));
            return Err(
                node.error(format!("`{}` is no transition, as it has no number `{PROGRESS}`; {remedy}", self.id))
            );
        }
        for (input, picture) in
            importer.iter().flat_map(|importer| importer.transition_inputs).zip(["picture", "source"])
        {
            if let Some(param) =
                self.effect.param(input).filter(|param| matches!(self.effect.params[*param].kind, ParamKind::Image))
            {
                self.values[param] = ParamValue::Text(picture.into());
            }
        }
        Ok(())
    }

    /// Which of the scene's pictures the setlist feeds to a foreign shader's image inputs.
    fn picture_inputs(&self) -> PictureInputs {
        let inputs = || self.assets[self.effect.own_params().len()..].iter().flatten();
        PictureInputs {
            picture: inputs().any(|asset| matches!(asset, Asset::Picture)),
            source: inputs().any(|asset| matches!(asset, Asset::Source)),
            layers: inputs().filter(|asset| matches!(asset, Asset::Layer(_))).count(),
        }
    }

    /// Reads a layer's `inject` stage.
    pub(super) fn inject(id: String, layer: usize, settings: Option<&Node>, loader: &mut StageLoader) -> Result<Self> {
        let stage = Self::with_defaults(id, (ChainOwner::Layer(layer), Chain::Loop), loader.effects.inject()?);
        let Some(node) = settings else { return Ok(stage) };
        let settings = read_settings(node, &stage.effect, &[])?;
        stage.with_settings(node, &settings, loader)
    }

    /// Takes its parameters from `settings`, which are written at `node`.
    pub(super) fn with_settings(mut self, node: &Node, settings: &Fields, loader: &mut StageLoader) -> Result<Self> {
        self.read_values(settings)?;
        self.open_assets(loader).map_err(|error| wrap_error(node, format!("`{}`", self.id), error))?;
        Ok(Self { digest: loader.assets.files.take_digest(), ..self })
    }

    pub(super) fn with_defaults(id: String, (owner, chain): (ChainOwner, Chain), effect: Arc<Effect>) -> Self {
        let values = effect.params.iter().map(|param| param.default.clone()).collect();
        Self {
            id,
            owner,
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

    /// Finds the clips of a bank, which must be known before `clip` can be read. One picture needs no bank.
    fn open_bank(&mut self, settings: &Fields, loader: &mut StageLoader) -> Result<()> {
        let Some(bank) = self.effect.roles.bank else { return Ok(()) };
        let node = match self.has_file_keys {
            true => settings.get("inputs").and_then(|inputs| inputs.find("file")),
            false => settings.get("file").cloned(),
        };
        let is_visualiser = self.effect.roles.visualiser.is_some();
        let Some(node) = node.filter(|node| !node.is_null() && (is_visualiser || !node.is_map())) else {
            return self.open_presets(&[], loader);
        };
        let written = node.one_or_more().iter().map(Node::text).collect::<Result<Vec<_>>>()?;
        if is_visualiser {
            self.open_presets(&written, loader)
                .map_err(|error| wrap_error(&node, format!("the stage `{}`", self.id), error))?;
            if self.presets().is_some_and(|presets| presets.is_empty()) {
                node.warn(format!("the stage `{}` shows nothing, because its `file` has no presets yet", self.id));
            }
            return Ok(());
        }
        let is_video = matches!(self.effect.params[bank.file].kind, ParamKind::Video);
        if written.iter().any(String::is_empty) || !(is_video || node.is_list() || loader.assets.is_folder(&written[0]))
        {
            return Ok(());
        }
        let asset = loader.assets.clips(&written, if is_video { Contents::Videos } else { Contents::Stills });
        let asset = asset.map_err(|error| wrap_error(&node, format!("the stage `{}`", self.id), error))?;
        if let Asset::Clips(clips) = &asset {
            if clips.is_empty() {
                node.warn(format!("the stage `{}` shows nothing, because its `file` has no clips yet", self.id));
            }
            self.effect = self.effect.with_clip_names(clip_names(clips)).into();
        }
        self.values[bank.file] = ParamValue::Text(written.join(", "));
        self.assets[bank.file] = Some(asset);
        Ok(())
    }

    /// Does nothing unless it is a visualiser whose presets have not been opened.
    fn open_presets(&mut self, written: &[String], loader: &mut StageLoader) -> Result<()> {
        let is_needed = self.effect.roles.visualiser.is_some() && self.presets().is_none();
        let Some(bank) = self.effect.roles.bank.filter(|_| is_needed) else { return Ok(()) };
        let presets = loader.assets.presets(written)?;
        self.effect = self.effect.with_clip_names(preset_names(&presets)).into();
        self.values[bank.file] = ParamValue::Text(written.join(", "));
        self.assets[bank.file] = Some(Asset::Presets(presets));
        Ok(())
    }

    fn warn_of_omissions(&self, node: &Node) {
        for (param, value) in self.effect.params.iter().zip(&self.values) {
            if matches!(param.kind, ParamKind::Layer | ParamKind::Lut) && *value == param.default {
                node.warn(format!("the stage `{}` does nothing without a `{}`", self.id, param.name));
            } else if let (ParamKind::Text, ParamValue::Text(words), Some(font)) = (&param.kind, value, self.font())
                && let Some(warning) = missing_glyphs(font, words)
            {
                node.warn(warning);
            }
        }
    }

    fn read_values(&mut self, settings: &Fields) -> Result<()> {
        let mut written = Vec::new();
        let params = &self.effect.params;
        // Where a file's input has the name of a common parameter, under `inputs` that name means the file's, which is later.
        let names: Vec<_> = params.iter().map(|param| param.name.trim_start_matches("inputs/")).collect();
        let inputs = settings.optional("inputs", |inputs| inputs.fields(&format!("`{}`", self.effect.name), &names))?;
        for (index, param) in params.iter().enumerate().filter(|(index, _)| self.assets[*index].is_none()) {
            let inputs = inputs.as_ref().filter(|_| !names[index + 1..].contains(&names[index]));
            // `file` names a user's effect itself, so a parameter called `file` goes under `inputs`.
            let direct = settings.get(&param.name).filter(|_| !(self.has_file_keys && param.name == "file"));
            if let Some(node) = inputs.and_then(|inputs| inputs.get(names[index])).or(direct) {
                written.push((index, param.kind.read(node)?));
            }
        }
        // Presets go first, so that a value which is written out wins.
        let from_presets = written.iter().flat_map(|(param, value)| match value {
            ParamValue::Number(choice) => self.effect.preset(*param, *choice as usize),
            _ => &[],
        });
        for (param, value) in from_presets.chain(&written) {
            self.values[*param] = value.clone();
        }
        Ok(())
    }

    fn open_assets(&mut self, loader: &mut StageLoader) -> Result<()> {
        self.open_presets(&[], loader)?;
        for (index, asset) in self.assets.iter_mut().enumerate().filter(|(_, asset)| asset.is_none()) {
            let needs_file = Some(index) == self.effect.roles.file && !self.has_file_keys;
            *asset = match (&self.effect.params[index].kind, &self.values[index]) {
                (_, ParamValue::Layer(name)) => Some(loader.layer(name, self.owner)?),
                (ParamKind::Image, ParamValue::Text(name)) if !name.is_empty() => Some(loader.assets.image(name)?),
                (ParamKind::Video, ParamValue::Text(name)) if !name.is_empty() => {
                    Some(loader.assets.clips(std::slice::from_ref(name), Contents::Videos)?)
                }
                (ParamKind::Camera, ParamValue::Text(name)) => Some(Asset::Video(VideoLocation::Camera(name.clone()))),
                (ParamKind::Image | ParamKind::Video, _) if needs_file => {
                    return Err(Diagnostic::new("it needs a `file`").with_remedy("add one").into());
                }
                (ParamKind::Lut, ParamValue::Text(name)) if !name.is_empty() => Some(loader.assets.lut(name)?),
                (ParamKind::Font, ParamValue::Text(name)) => Some(loader.assets.font(name)?),
                _ => None,
            };
        }
        Ok(())
    }
}

/// An error at `node`, that has `error` as its inner one.
fn wrap_error(node: &Node, subject: String, error: Error) -> Error {
    node.locate(Diagnostic::new(subject).caused_by(error)).into()
}

fn read_settings<'a>(settings: &Node<'a>, effect: &Effect, own_keys: &[&str]) -> Result<Fields<'a>> {
    let keys: Vec<_> = effect.params.iter().map(|param| param.name.as_str()).chain(own_keys.iter().copied()).collect();
    settings.fields(&format!("`{}`", effect.name), &keys)
}

/// The path of a stage's effect. `file` is `Some` if `name` is a file format, and then holds the `file` key if there is
/// one. Otherwise `name` is looked up in the config's folders.
fn effect_path(
    stage: &Node,
    name: &str,
    file: Option<Option<&Node>>,
    is_transition: bool,
    loader: &StageLoader,
) -> Result<PathBuf> {
    let library = &loader.effects;
    match file {
        Some(Some(file)) => {
            let written = file.text()?;
            let beside_setlist = loader.assets.path(&written);
            let in_folders = if loader.assets.files.has(&beside_setlist) { None } else { library.find(&written) };
            Ok(in_folders.cloned().unwrap_or(beside_setlist))
        }
        Some(None) => Err(stage.error(format!(
            "`{name}` needs a `file`, like `isf: {{ file: Trails.fs }}` or `wgsl: {{ file: mine.wgsl }}`"
        ))),
        None => library.find(name).cloned().ok_or_else(|| {
            let formats = ["wgsl"].into_iter().chain(IMPORTERS.iter().map(|importer| importer.key));
            let embedded = if is_transition { EffectLibrary::transition_names() } else { EffectLibrary::names() };
            let known = embedded.into_iter().chain(formats).map(String::from);
            let known = known.chain(library.in_folders().iter().map(|path| EffectLibrary::name_of(path)));
            let kind = if is_transition { "transition" } else { "effect" };
            stage.error(format!("there is no {kind} `{name}`; {}", remedy(name, known)))
        }),
    }
}
