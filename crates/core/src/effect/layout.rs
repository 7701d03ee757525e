//! The layout of a shader's `params` uniform, which the stage state writes and the shader reads.

use std::sync::Arc;

use super::Variable;
use crate::param::{PALETTE_STOPS, Param, ParamKind};

/// One member of `params`.
#[derive(Clone)]
pub struct UniformField {
    pub name: String,
    pub source: UniformSource,
}

/// Where a member's value comes from. Except in `Variable`, the index is that of a parameter.
#[derive(Clone, Copy)]
pub enum UniformSource {
    Variable(usize),
    /// A colour, converted to linear and premultiplied.
    Color(usize),
    /// An imported shader's colour or point, unconverted.
    Parts(usize),
    Palette(usize),
    /// The number of colours in a palette, less one.
    Spans(usize),
    /// `count` numbers or character codes.
    List {
        param: usize,
        count: usize,
    },
    /// A trigger's last `remember` firings.
    Firings {
        param: usize,
        remember: usize,
    },
}

impl UniformSource {
    pub fn floats(self) -> usize {
        match self {
            Self::Variable(_) | Self::Spans(_) => 1,
            Self::Color(_) | Self::Parts(_) => 4,
            Self::Palette(_) => 4 * PALETTE_STOPS,
            Self::List { count, .. } => count.next_multiple_of(4),
            Self::Firings { remember, .. } => 4 * remember,
        }
    }

    pub fn wgsl_type(self) -> String {
        match self {
            Self::Variable(_) | Self::Spans(_) => "f32".into(),
            Self::Color(_) | Self::Parts(_) => "vec4f".into(),
            _ => format!("array<vec4f, {}>", self.floats() / 4),
        }
    }
}

/// The name of the member that holds a variable, and the number of floats before it.
pub fn find(fields: &[UniformField], variable: usize) -> Option<(&str, usize)> {
    let index = fields.iter().position(|field| matches!(field.source, UniformSource::Variable(n) if n == variable))?;
    Some((&fields[index].name, fields[..index].iter().map(|field| field.source.floats()).sum()))
}

/// The members of `params`. Vectors come before scalars, so that no padding is needed. `names` are all the variables,
/// and the parameters from `first_input` on are an imported shader's.
pub fn fields(params: &[Arc<Param>], names: &[String], first_input: usize) -> Vec<UniformField> {
    let holds = |variable: usize| {
        let param = variable.checked_sub(Variable::of_param(0)).filter(|param| *param < params.len());
        let Some(param) = param else { return Some(UniformSource::Variable(variable)) };
        match params[param].kind {
            ParamKind::Color if param < first_input => Some(UniformSource::Color(param)),
            ParamKind::Color | ParamKind::Point(_) => Some(UniformSource::Parts(param)),
            ParamKind::Palette(_) => Some(UniformSource::Palette(param)),
            ParamKind::Numbers { count, .. } | ParamKind::Letters { count } => {
                Some(UniformSource::List { param, count })
            }
            ParamKind::Trigger { remember } if remember > 0 => Some(UniformSource::Firings { param, remember }),
            ref kind if kind.is_texture() || kind.is_asset() => None,
            _ => Some(UniformSource::Variable(variable)),
        }
    };
    let seen = names.iter().enumerate().skip(Variable::Step as usize);
    let mut fields: Vec<_> =
        seen.filter_map(|(n, name)| Some(UniformField { name: name.clone(), source: holds(n)? })).collect();
    for (n, param) in params.iter().enumerate().filter(|(_, param)| matches!(param.kind, ParamKind::Palette(_))) {
        fields.push(UniformField { name: format!("{}_spans", param.name), source: UniformSource::Spans(n) });
    }
    fields.sort_by_key(|field| field.source.floats() == 1);
    fields
}
