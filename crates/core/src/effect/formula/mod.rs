//! The formulas in effect headers. Each is parsed once, at load, and evaluated on the CPU in every tick.

mod expression;
mod parser;
#[cfg(test)]
mod tests;
mod values;

use expression::Expression;
pub(crate) use values::{Value, ValueUpdater};

use crate::{diagnostic::Diagnostic, yaml::Node};

/// A formula whose names have been resolved to variable indices.
#[derive(Clone)]
pub struct Formula(Expression);

impl Formula {
    /// Parses a YAML scalar. An error names its file, line and key.
    pub(crate) fn read(node: &Node, names: &[String]) -> anyhow::Result<Self> {
        Self::parse(&node.text()?, names).map_err(|error| node.error(format!("in `{}`: {error}", node.key())))
    }

    /// `names` are the variables that the formula may use. Any other name, an unknown function and a wrong number of
    /// arguments are errors.
    pub(crate) fn parse(text: &str, names: &[String]) -> Result<Self, Diagnostic> {
        parser::parse(text, names).map(Self)
    }

    /// `variables` has a value for each of the `names` that the formula was parsed with. A result that is not finite
    /// counts as 0. It does not allocate.
    pub(crate) fn eval(&self, variables: &[f64]) -> f64 {
        let result = self.0.eval(variables);
        if result.is_finite() { result } else { 0.0 }
    }

    /// Whether it names one of these variables.
    pub(crate) fn uses_any(&self, variables: &[usize]) -> bool {
        self.0.variables().iter().any(|variable| variables.contains(variable))
    }

    /// The result, rounded and clamped to `min..=max`.
    pub(crate) fn count(&self, variables: &[f64], min: u32, max: u32) -> u32 {
        (self.eval(variables).round() as u32).clamp(min, max)
    }
}
