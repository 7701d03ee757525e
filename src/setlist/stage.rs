//! A stage: one use of an effect, with the values that the setlist gives it.

use std::sync::Arc;

use anyhow::{Result, anyhow};

use super::{Sources, address_part};
use crate::{
    asset::Asset,
    effect::{Chain, Effect, Library},
    param::{Kind, Value},
    suggest::remedy,
    yaml::{Fields, Node},
};

pub struct Stage {
    pub id: String,
    pub chain: Chain,
    pub effect: Arc<Effect>,
    /// One for each of the effect's parameters.
    pub values: Vec<Value>,
    /// For each parameter, the image or font that it names.
    pub assets: Vec<Option<Asset>>,
    /// Whether the effect is a user's file.
    pub from_file: bool,
}

impl Stage {
    pub(super) fn read(node: &Node, chain: Chain, sources: &mut Sources) -> Result<Self> {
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
        let from_file = name.eq_ignore_ascii_case("wgsl");
        let effect = if from_file {
            user_effect(settings.as_ref().unwrap_or(node), sources)?
        } else {
            let known = || Library::names().into_iter().chain(["wgsl"]);
            let unknown = || node.error(format!("there is no effect `{name}`; {}", remedy(&name, known())));
            sources.library.embedded(&name).ok_or_else(unknown)??
        };
        let own_keys: &[&str] = if from_file { &["id", "file", "inputs"] } else { &["id"] };
        let settings = settings.map(|settings| fields(&settings, &effect, own_keys)).transpose()?;
        let id = match settings.as_ref().and_then(|settings| settings.get("id")) {
            Some(id) => address_part(&id.text()?, id)?,
            None => effect.name.clone(),
        };
        let mut stage = Self::with_defaults(id, chain, effect, from_file);
        if let Some(settings) = &settings {
            stage.set(settings)?;
        }
        stage.open_assets(sources).map_err(|error| node.error(format!("the stage `{}`: {error:#}", stage.id)))?;
        Ok(stage)
    }

    pub(super) fn inject(settings: Option<&Node>, sources: &mut Sources) -> Result<Self> {
        let mut stage = Self::with_defaults("inject".into(), Chain::Loop, sources.library.inject()?, false);
        if let Some(node) = settings {
            stage.set(&fields(node, &stage.effect, &[])?)?;
            stage.open_assets(sources).map_err(|error| node.error(format!("`inject`: {error:#}")))?;
        }
        Ok(stage)
    }

    fn with_defaults(id: String, chain: Chain, effect: Arc<Effect>, from_file: bool) -> Self {
        let values = effect.params.iter().map(|param| param.default.clone()).collect();
        Self { id, chain, values, assets: vec![None; effect.params.len()], effect, from_file }
    }

    fn set(&mut self, settings: &Fields) -> Result<()> {
        let mut written = Vec::new();
        let inputs = settings.optional("inputs", |inputs| fields(inputs, &self.effect, &[]))?;
        for (index, param) in self.effect.params.iter().enumerate() {
            // Beside a user's effect `file` names the effect itself, so its own `file` goes under `inputs`.
            let beside = settings.get(&param.name).filter(|_| !(self.from_file && param.name == "file"));
            if let Some(node) = inputs.as_ref().and_then(|inputs| inputs.get(&param.name)).or(beside) {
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
                (Kind::Image, _) if param.name == "file" && !self.from_file => {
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

fn user_effect(settings: &Node, sources: &mut Sources) -> Result<Arc<Effect>> {
    let entries = settings.entries().unwrap_or_default();
    let entry = |key: &str| entries.iter().find(|entry| entry.key().eq_ignore_ascii_case(key));
    let file =
        entry("file").ok_or_else(|| settings.error("`wgsl` needs a `file`, like `wgsl: { file: mine.wgsl }`"))?;
    let path = sources.assets.path(&file.text()?);
    sources.library.file(&path).map_err(|error| {
        let id = entry("id").and_then(|id| id.text().ok()).unwrap_or_else(|| Library::name_of(&path));
        file.error(format!("the stage `{id}`: {error:#}"))
    })
}
