//! Checks a file by opening it, and every file that it names, as a show would.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Once, OnceLock},
};

use anyhow::{Context, Error, Result, anyhow, ensure};
use rayon::prelude::*;

use crate::{clip_players::all_clips, show::checked};
use afterimage_core::{
    config::{AudioInput, Config},
    effect::EffectLibrary,
    files::{Files, read_text},
    graph,
    import::{Importer, PresetImporter, presets_at},
    setlist::{DEMO, Profile, SceneId, Setlist, SetlistId, SetlistLibrary},
    size::Size,
    visualiser::Preset,
    yaml::Document,
};
use afterimage_gpu::{Gpu, PresetCompiler, Scenes, compile_foreign_stages};
use afterimage_io::{audio::SoundFile, video::clip::check_clip};

#[derive(Clone, Copy, PartialEq)]
pub enum FileKind {
    Imported,
    Preset,
    Wgsl,
    Profile,
    Config,
    Setlist,
}

impl FileKind {
    /// A file that cannot be read counts as a setlist, so that the setlist reader reports the error.
    pub fn of(path: &Path) -> Self {
        match path {
            _ if Importer::for_path(path).is_some() => Self::Imported,
            _ if PresetImporter::for_path(path).is_some() => Self::Preset,
            _ if EffectLibrary::is_wgsl(path) => Self::Wgsl,
            _ => match read_text(path).and_then(|text| Document::parse("", &text)) {
                Ok(document) if Profile::recognises(&document) => Self::Profile,
                Ok(document) if Config::is_config(path, &document) => Self::Config,
                _ => Self::Setlist,
            },
        }
    }
}

/// The YAML files at the top of a folder and its effects and presets, or else the path itself.
pub fn expand_folder(path: &Path) -> Vec<PathBuf> {
    let is_yaml = |path: &PathBuf| {
        path.extension().is_some_and(|end| ["yaml", "yml"].iter().any(|yaml| end.eq_ignore_ascii_case(yaml)))
            && !path.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b".")
    };
    let Ok(entries) = path.read_dir() else { return vec![path.into()] };
    let mut files: Vec<_> = entries.flatten().map(|entry| entry.path()).filter(is_yaml).collect();
    files.sort();
    files.extend(EffectLibrary::files_in(path));
    let presets = presets_at(path, &mut Files::default()).inspect_err(|error| log::warn!("{error:#}"));
    files.extend(presets.iter().flatten().map(|preset| preset.path.clone()));
    if files.is_empty() { vec![path.into()] } else { files }
}

pub struct Checker<'a> {
    main_config: &'a Config,
    /// Every setlist that is being checked. A config's mappings may be meant for these, or for the setlists that it
    /// lists.
    setlists: Vec<PathBuf>,
    gpu: OnceLock<Result<Gpu>>,
    presets: OnceLock<PresetCompiler>,
    /// The folders that are being checked, in which presets find their textures.
    folders: Vec<PathBuf>,
    warned_of_no_gpu: Once,
}

impl<'a> Checker<'a> {
    pub fn new(main_config: &'a Config, setlists: Vec<PathBuf>, folders: Vec<PathBuf>) -> Self {
        Self {
            main_config,
            setlists,
            folders,
            gpu: OnceLock::new(),
            presets: OnceLock::new(),
            warned_of_no_gpu: Once::new(),
        }
    }

    /// Opened at the first call.
    pub fn gpu(&self) -> Result<&Gpu> {
        self.gpu.get_or_init(Gpu::headless).as_ref().map_err(|error| anyhow!("{error:#}"))
    }

    /// Returns the file's setlist, or the setlists that a config lists.
    pub fn check_file(&self, kind: FileKind, path: &Path) -> Result<Vec<Arc<Setlist>>> {
        let name = path.display().to_string();
        ensure!(!path.is_dir(), "{name}: there is no `.yaml`, `.fs`, `.wgsl` or `.milk` file in this folder");
        let setlist_with_only_it = |kind: &str, chain: &str| {
            let setlist = serde_json::json!({ "scenes": [{ "name": "check", chain: [{ kind: { "id": "effect", "file": name } }] }] });
            Setlist::parse(&name, &setlist.to_string(), Path::new(""), &[])
        };
        match kind {
            FileKind::Imported => {
                let importer = Importer::for_path(path).context("no importer reads it")?;
                (importer.import)(path, Default::default(), &mut Files::default())?.check()?;
                let setlist = setlist_with_only_it(importer.key, "source")?;
                for (_, stage) in compile_foreign_stages(self.gpu()?, &setlist.scenes[0], &setlist.files) {
                    stage?;
                }
            }
            FileKind::Preset => {
                let root = self.folders.iter().map(PathBuf::as_path).find(|folder| path.starts_with(folder));
                self.check_preset(&Preset {
                    path: path.into(),
                    root: root.or(path.parent()).map(Arc::from),
                    contents: None,
                })?;
            }
            FileKind::Wgsl => {
                let effect = EffectLibrary::default().wgsl(path, &mut Files::default())?;
                let setlist = checked(setlist_with_only_it("wgsl", effect.chain.name())?);
                // The stage and the scene around it are not the user's, so the error leaves them out.
                self.compile(setlist.map_err(|error| anyhow!("{}", error.root_cause()))?)?;
            }
            FileKind::Profile => drop(Profile::parse(&name, &read_text(path)?)?),
            FileKind::Config => return self.check_config(&Config::open(Some(path))?),
            FileKind::Setlist => return Ok(vec![self.check_setlist(path, self.main_config)?]),
        }
        Ok(Vec::new())
    }

    fn check_preset(&self, preset: &Preset) -> Result<()> {
        let gpu = self.gpu()?;
        let loaded = self.presets.get_or_init(|| PresetCompiler::new(gpu, Size::FULL_HD)).load(preset, 0)?;
        loaded.warnings.iter().for_each(|warning| log::warn!("{warning}"));
        Ok(())
    }

    fn check_setlist(&self, path: &Path, main_config: &Config) -> Result<Arc<Setlist>> {
        let setlist = checked(Setlist::open(path, &main_config.shaders)?)?;
        setlist.check_against_bus(&main_config.bus)?;
        self.compile(setlist)
    }

    /// Builds every scene's pipelines, and reads every clip to its end.
    fn compile(&self, setlist: Setlist) -> Result<Arc<Setlist>> {
        let library = Arc::new(SetlistLibrary::of_one(setlist));
        let setlist = library.setlists[0].clone();
        self.compile_scenes(
            &library,
            &library.drawables().filter(|id| id.setlist != SetlistId::BUS).collect::<Vec<_>>(),
        )?;
        Ok(setlist)
    }

    /// All `scenes` are from one file.
    fn compile_scenes(&self, library: &Arc<SetlistLibrary>, scenes: &[SceneId]) -> Result<()> {
        let mut stages = scenes.iter().flat_map(|scene| &library.scene(*scene).stages);
        let mut errors = match self.gpu() {
            Ok(gpu) => Scenes::check_all(gpu, library, scenes),
            Err(error) if stages.any(|stage| stage.effect.foreign.is_some()) => vec![error.to_string()],
            Err(error) => {
                self.warned_of_no_gpu.call_once(|| log::warn!("no scene is compiled, because {error}"));
                Vec::new()
            }
        };
        errors.par_extend(
            all_clips(library).par_iter().filter_map(|clip| Some(format!("{:#}", check_clip(clip).err()?))),
        );
        // A folder's presets are many, and a broken one is skipped. Checking the folder itself names them.
        let named = library.named_presets(scenes.iter().copied());
        errors
            .par_extend(named.par_iter().filter_map(|preset| Some(format!("{:#}", self.check_preset(preset).err()?))));
        let file = &library.setlist(scenes[0].setlist).file;
        ensure_no_errors(errors.iter().map(|fault| format!("{file}: {fault}")).collect())
    }

    fn check_bus(&self, config: &Config) -> Result<()> {
        let library = SetlistLibrary::of_one(Setlist::parse("", "scenes: [{ name: none }]", Path::new(""), &[])?);
        let library = Arc::new(SetlistLibrary { bus: config.bus.clone(), ..library });
        let scenes: Vec<_> = library.drawables().filter(|id| id.setlist == SetlistId::BUS).collect();
        scenes.iter().try_for_each(|scene| graph::check(library.scene(*scene)))?;
        self.compile_scenes(&library, &scenes)
    }

    fn check_config(&self, config: &Config) -> Result<Vec<Arc<Setlist>>> {
        config.warnings.iter().for_each(|warning| log::warn!("{warning}"));
        let (mut own, mut errors) = (Vec::new(), Vec::new());
        let mut note = |error: Error| errors.push(format!("{}: {error:#}", config.name()));
        for path in &config.setlists {
            own.extend(self.check_setlist(path, config).map_err(&mut note));
        }
        if let AudioInput::File(path) = &config.audio {
            drop(SoundFile::open(path, &config.channels).map_err(note));
        }
        errors.extend(self.check_bus(config).err().map(|error| format!("{error:#}")));
        let others: Vec<_> =
            self.setlists.iter().filter_map(|path| Setlist::open(path, &config.shaders).ok()).collect();
        let known: Vec<_> = own.iter().map(Arc::as_ref).chain(&others).collect();
        if known.is_empty() || known.len() < config.setlists.len() + self.setlists.len() {
            // With no setlist the demo plays, but the config may well be meant for another.
            let demo = Setlist::open(DEMO.as_ref(), &[])?;
            let likely = [&known[..], &[&demo]].concat();
            errors.extend(config.schedule.for_any_setlist().faults(&likely, &config.bus));
            let doubtful = idle_entries(config, &likely)?.into_iter().filter(|idle| !errors.contains(idle));
            doubtful.for_each(|idle| log::warn!("{idle}"));
        } else {
            errors.extend(idle_entries(config, &known)?);
        }
        ensure_no_errors(errors).map(|()| own)
    }
}

/// A message for each of the config's mappings and scheduled entries that can do nothing in any of `setlists`.
pub fn idle_entries(config: &Config, setlists: &[&Setlist]) -> Result<Vec<String>> {
    Ok([config.idle_mappings(setlists)?, config.schedule.faults(setlists, &config.bus)].concat())
}

fn ensure_no_errors(errors: Vec<String>) -> Result<()> {
    ensure!(errors.is_empty(), "{}", errors.join("\n"));
    Ok(())
}
