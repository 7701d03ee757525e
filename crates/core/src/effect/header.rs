//! Parses an effect file: the YAML header in its opening comment, and the WGSL after it.

use std::sync::Arc;

use anyhow::Result;

use super::{
    Buffer, Chain, Effect, EffectKind, EffectPass, Formula, Phase, Preset, Roles, Rules, Storage, Trigger, Value,
    Variable, WgslCode, declare, layout, passes, roles::CommonParts,
};
use crate::{
    diagnostic::Diagnostic,
    param::{Param, ParamKind},
    suggest::remedy,
    yaml::{Document, Fields, Node},
};

const VERSION: u32 = 1;
const PLACED: &str = include_str!("../../../../shaders/lib/placed.wgsl");
const PERSPECTIVE: &str = include_str!("../../../../shaders/lib/perspective.wgsl");
const KEYS: [&str; 26] = [
    "version",
    "description",
    "group",
    "chain",
    "per_second",
    "linear",
    "coarse_picture",
    "params",
    "steps",
    "phases",
    "values",
    "previous",
    "keeps",
    "sustain",
    "pointer",
    "handle",
    "takes_paint",
    "hue",
    "buffers",
    "passes",
    "placed",
    "clip",
    "editor",
    "bank",
    "lettering",
    "perspective",
];
/// The keys that a setlist writes beside a stage's parameters. No parameter may have these names.
const STAGE_KEYS: [&str; 2] = ["id", "inputs"];

impl Effect {
    /// Parses a `draw`, `warp` or `color` effect. `file` is the path that errors show. It fails at the first error in
    /// the header, and leaves validating the WGSL to `graph::check`.
    pub fn parse(name: &str, file: &str, text: &str) -> Result<Self> {
        Self::parse_as(name, file, text, &[EffectKind::Draw, EffectKind::Warp, EffectKind::Color], &[])
    }

    /// Parses an effect of one of `kinds`. `inputs` are an imported shader's parameters, which formulas know by the
    /// names from `input_variable`.
    pub(crate) fn parse_as(name: &str, file: &str, text: &str, kinds: &[EffectKind], inputs: &[Param]) -> Result<Self> {
        let (yaml, wgsl) = split(file, text)?;
        let document = Document::parse(file, &yaml)?;
        document.root().check_version(VERSION)?;
        let header = document.root().fields("an effect's header", &KEYS)?;
        let mut parts = CommonParts::read(&header)?;
        let added = [("placed", PLACED), ("perspective", PERSPECTIVE)].into_iter().filter(|(key, _)| parts.has(key));
        let code = WgslCode::parse(added.fold(wgsl, |wgsl, (_, functions)| wgsl + functions));
        let kind = find_kind(file, &code, kinds)?;

        let common = Document::parse("shaders/lib/common.yaml", include_str!("../../../../shaders/lib/common.yaml"))?;
        parts.0.push(kind.function());
        let shared = common.root().entries()?.into_iter().filter(|part| parts.has(part.key()));
        let shared: Vec<_> = shared.map(|part| part.fields("a common part", &KEYS)).collect::<Result<_>>()?;
        let gather = |key| -> Result<Vec<Node>> {
            let parts = [&header].into_iter().chain(&shared).map(|part| part.entries(key));
            Ok(parts.collect::<Result<Vec<_>>>()?.concat())
        };

        let mut scope = Scope { names: Variable::NAMES.map(String::from).into(), params: Vec::new() };
        let declarations = gather("params")?;
        scope.read_params(&declarations)?;
        let first_input = scope.params.len();
        scope.params.extend(inputs.iter().cloned().map(Arc::new));
        scope.names.extend((0..inputs.len()).map(input_variable));
        let mut rules = scope.read_rules(&header, &declarations, &gather("values")?, &gather("phases")?)?;
        let Scope { names, params } = scope;
        let buffers = passes::read_buffers(&header, &names, &params[..first_input])?;
        rules.has_fixed_step = is_sized_by_step(&rules, &buffers);
        let mut passes = Vec::new();
        let schedule = passes::read_schedule(&header, &names, &buffers, &code, &mut passes)?;
        let default_chain = if kind == EffectKind::Draw { Chain::Source } else { Chain::Post };
        Ok(Self {
            name: name.into(),
            file: file.into(),
            description: header.optional("description", Node::text)?.unwrap_or_default().trim().into(),
            group: header.optional("group", Node::text)?.unwrap_or_default(),
            chain: header.optional("chain", |node| node.one_of(&Chain::NAMED))?.unwrap_or(default_chain),
            per_second: header.optional("per_second", Node::switch)?.unwrap_or(false),
            is_linear: header.optional("linear", Node::switch)?.unwrap_or(false),
            reads_coarsely: header
                .optional("coarse_picture", |node| read_coarse_picture(node, &code, &passes))?
                .unwrap_or(false),
            fields: layout::fields(&params, &names, first_input),
            roles: Roles::read(name, &header, &params[..first_input], (&names, &buffers), &parts, rules.pointer)?,
            foreign: None,
            load_error: None,
            kind,
            params,
            rules,
            buffers,
            passes,
            schedule,
            code,
        })
    }
}

/// The picture may be computed and not stored, so `picture(at)` is the only way to read it.
fn read_coarse_picture(node: &Node, code: &WgslCode, passes: &[EffectPass]) -> Result<bool> {
    let mut used = passes.iter().flat_map(EffectPass::functions).flat_map(|function| code.names_used_by(function));
    let is_on = node.switch()?;
    match used.find(|name| is_on && *name != "picture" && Buffer::provides("picture", name)) {
        Some(name) => Err(node.error(format!("with `coarse_picture`, a pass cannot use `{name}`; call `picture(at)`"))),
        None => Ok(is_on),
    }
}

/// Whether the size of any buffer depends on the tick's length.
fn is_sized_by_step(rules: &Rules, buffers: &[Buffer]) -> bool {
    let mut dependent = vec![Variable::Dt as usize, Variable::Step as usize];
    for Value { variable, formula, .. } in &rules.values {
        if formula.uses_any(&dependent) {
            dependent.push(*variable);
        }
    }
    buffers.iter().any(|buffer| match &buffer.storage {
        Storage::Array { count, .. } => count.uses_any(&dependent),
        Storage::Texture { width, height, layers, .. } => {
            [width, height, layers].into_iter().flatten().any(|size| size.uses_any(&dependent))
        }
    })
}

/// The name of the variable that holds an imported shader's input.
pub(crate) fn input_variable(input: usize) -> String {
    format!("input{input}")
}

/// Returns the header and the code. Both keep the line numbers that they have in the file.
fn split(file: &str, text: &str) -> Result<(String, String), Diagnostic> {
    let error = |cause, remedy| Diagnostic::new(cause).with_remedy(remedy).in_file(file).at_line(1);
    if !text.trim_start().starts_with("/*") {
        return Err(error("an effect opens with its header between `/*` and `*/`", "the least is `/* version: 1 */`"));
    }
    let opened = text.replacen("/*", "", 1);
    let (yaml, wgsl) = opened.split_once("*/").ok_or_else(|| error("the header never ends", "close it with `*/`"))?;
    let indent = text[..text.len() - wgsl.len()].chars().rev().take_while(|character| *character != '\n').count();
    Ok((yaml.into(), "\n".repeat(yaml.matches('\n').count()) + &" ".repeat(indent) + wgsl))
}

/// The one of `kinds` whose function the code defines.
fn find_kind(file: &str, code: &WgslCode, kinds: &[EffectKind]) -> Result<EffectKind, Diagnostic> {
    let defined: Vec<_> = kinds.iter().filter_map(|kind| Some((*kind, code.function_line(kind.function())?))).collect();
    let signatures: Vec<_> = kinds.iter().map(|kind| format!("`{}`", kind.signature())).collect();
    let signatures = signatures.join(", ");
    let error = match defined[..] {
        [(kind, _)] => return Ok(kind),
        [] => Diagnostic::new("the effect does nothing").with_remedy(format!("define one of {signatures}")).at_line(1),
        [.., (_, line)] => Diagnostic::new(format!("an effect defines only one of {signatures}")).at_line(line),
    };
    Err(error.in_file(file))
}

/// What the header has declared so far.
struct Scope {
    /// The variables, by index. Those that the header adds are members of the shader's `params` too.
    names: Vec<String>,
    params: Vec<Arc<Param>>,
}

impl Scope {
    /// Declares a variable, and returns its index. An error points at `node`.
    fn add(&mut self, name: &str, node: &Node) -> Result<usize> {
        passes::check_name(name, node)?;
        if self.names[Variable::Ticks as usize].eq_ignore_ascii_case(name) {
            self.names[Variable::Ticks as usize].clear();
        }
        if self.names.iter().map(String::as_str).chain(STAGE_KEYS).any(|taken| taken.eq_ignore_ascii_case(name)) {
            return Err(node.error(format!("the name `{name}` is taken; choose another")));
        }
        self.names.push(name.into());
        Ok(self.names.len() - 1)
    }

    fn read_params(&mut self, declarations: &[Node]) -> Result<()> {
        for (index, node) in declarations.iter().enumerate() {
            let name = node.key();
            // The common parameters come last, but a clash with one is reported at the effect's own declaration.
            if declarations[index + 1..].iter().any(|later| later.key() == name) {
                return Err(node.error(format!("every stage of this kind has `{name}` already; choose another name")));
            }
            // WGSL reserves `from`, but a texture's name reaches it only with a prefix.
            if name == "from" && node.find("type").is_some_and(|kind| kind.text().is_ok_and(|kind| kind == "layer")) {
                self.names.push(name.into());
            } else {
                self.add(name, node)?;
            }
            self.params.push(Arc::new(declare::param(name, &declare::fields(node)?)?));
        }
        Ok(())
    }

    fn read_rules(
        &mut self,
        header: &Fields,
        declarations: &[Node],
        values: &[Node],
        phases: &[Node],
    ) -> Result<Rules> {
        let steps = header.optional("steps", |node| Formula::read(node, &self.names))?;
        let mut rules = Rules { steps, ..Rules::default() };
        for (param, node) in declarations.iter().enumerate() {
            let declared = declare::fields(node)?;
            if self.params[param].is_trigger() {
                let age = self.add(&format!("{}_age", node.key()), node)?;
                let fire = declared.optional("fire", |node| Formula::read(node, &self.names))?;
                rules.triggers.push(Trigger { param, age, fire });
            } else if let (ParamKind::Choice(_), Some(sets)) = (&self.params[param].kind, declared.get("sets")) {
                let choices = sets.entries()?.iter().map(|choice| self.read_preset(choice)).collect::<Result<_>>()?;
                rules.presets.push((param, choices));
            }
        }

        for param in (declarations.len()..self.params.len()).filter(|param| self.params[*param].is_trigger()) {
            rules.triggers.push(Trigger { param, age: self.names.len(), fire: None });
            self.names.push(format!("{}_age", input_variable(param - declarations.len())));
        }

        // A phase is integrated after the values, so they may use it and its speed may use them.
        let phase_variables = phases.iter().map(|phase| self.add(phase.key(), phase)).collect::<Result<Vec<_>>>()?;
        for value in values {
            // A value's own name is added first, so that it can read its result from the previous tick.
            rules.values.push(Value::new(self.add(value.key(), value)?, Formula::read(value, &self.names)?));
        }
        for (phase, variable) in phases.iter().zip(phase_variables) {
            let fields = phase.fields("a phase", &["speed", "wrap"])?;
            let speed = Formula::read(fields.required("speed")?, &self.names)?;
            let wrap = fields.optional("wrap", |node| node.number_in(0.001..=100_000.0))?.unwrap_or(1.0);
            rules.phases.push(Phase { variable, speed, wrap });
        }
        for node in header.items("previous")? {
            let of = node.choice(&self.names)?;
            rules.previous.push((self.add(&format!("previous_{}", self.names[of]), &node)?, of));
        }
        rules.keeps = header.optional("keeps", |node| node.choice(&self.names))?;
        rules.sustain = header.optional("sustain", |node| node.choice(&self.names))?;
        rules.pointer = header.optional("pointer", |node| {
            let param_names: Vec<_> = self.params.iter().map(|param| &param.name).collect();
            let indices = node.list(|name| name.choice(&param_names))?;
            indices.try_into().map_err(|_| node.error("`pointer` names three parameters: x, y and the button"))
        })?;
        rules.variables = self.names.len();
        Ok(rules)
    }

    fn read_preset(&self, choice: &Node) -> Result<Preset> {
        let set = |node: &Node| {
            let (name, known) = (node.key(), self.params.iter().map(|param| &param.name));
            match known.clone().position(|known| known == name) {
                None => Err(node.error(format!("there is no parameter `{name}`; {}", remedy(name, known)))),
                Some(param) if self.params[param].kind.is_asset() => Err(node.error("a preset cannot name a file")),
                Some(param) => Ok((param, self.params[param].kind.read(node)?)),
            }
        };
        choice.entries()?.iter().map(set).collect()
    }
}
