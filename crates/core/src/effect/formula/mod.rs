//! The arithmetic in headers, which the CPU works out once a tick.

use anyhow::Result;
use fasteval::{Evaler, ExpressionI, Parser, Slab};

use crate::{suggest::remedy, yaml::Node};

/// What every formula may use.
#[derive(Clone, Copy)]
pub enum Variable {
    Dt,
    CanvasWidth,
    CanvasHeight,
    Aspect,
    Trails,
    Bpm,
    Beat,
    Onset,
    Kept,
    DateYear,
    DateMonth,
    DateDay,
    DateSecond,
    // The shader sees those from here on.
    Step,
    Looped,
    First,
    Steps,
    /// How much of the effect's result replaces the picture: `mix`, unless `step` carries it.
    Portion,
}

impl Variable {
    pub const NAMES: [&str; 18] = [
        "dt",
        "canvas_width",
        "canvas_height",
        "aspect",
        "trails",
        "bpm",
        "beat",
        "onset",
        "kept",
        "date_year",
        "date_month",
        "date_day",
        "date_second",
        "step",
        "looped",
        "first",
        "steps",
        "portion",
    ];

    /// The variable that holds a parameter's number.
    pub const fn of_param(param: usize) -> usize {
        Self::NAMES.len() + param
    }
}

/// What `function` adds to fasteval's own.
const FUNCTIONS: [&str; 5] = ["sqrt", "exp", "pow", "mod", "clamp"];

fn function(name: &str, args: &[f64]) -> Option<f64> {
    Some(match (name, args) {
        ("sqrt", &[x]) => x.sqrt(),
        ("exp", &[x]) => x.exp(),
        ("pow", &[x, power]) => x.powf(power),
        ("mod", &[x, period]) => x.rem_euclid(period),
        ("clamp", &[x, least, most]) => x.max(least).min(most),
        _ => return None,
    })
}

pub struct Formula {
    slab: Box<Slab>,
    root: ExpressionI,
    variables: Vec<(String, usize)>,
}

impl Formula {
    /// `names` are the variables so far.
    pub fn read(node: &Node, names: &[String]) -> Result<Self> {
        Self::parse(&node.text()?, names).map_err(|reason| node.error(format!("in `{}`: {reason}", node.key())))
    }

    pub fn parse(text: &str, names: &[String]) -> Result<Self, String> {
        let mut slab = Box::new(Slab::new());
        let root =
            Parser::new().parse(text, &mut slab.ps).map_err(|error| format!("`{text}` is not a formula ({error})"))?;
        let find = |name: String| match names.iter().position(|known| *known == name) {
            Some(index) => Ok((name, index)),
            None => Err(format!("nothing is called `{name}` at this point; {}", remedy(&name, names))),
        };
        // fasteval's own list of names leaves out those in the arguments of our functions.
        let in_name = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
        let words = text
            .split_inclusive(|letter| !in_name(letter))
            .filter(|word| word.starts_with(|first: char| first.is_ascii_alphabetic()));
        let known = |word: &str| names.iter().any(|name| name == word);
        let mut used = root.from(&slab.ps).var_names(&slab);
        used.retain(|name| known(name) || !FUNCTIONS.contains(&name.as_str()));
        used.extend(
            words
                .map(|word| word.trim_end_matches(|letter| !in_name(letter)))
                .filter(|word| known(word))
                .map(String::from),
        );
        let variables = used.into_iter().map(find).collect::<Result<_, _>>()?;
        Ok(Self { slab, root, variables })
    }

    /// A result that is not finite counts as zero.
    pub fn eval(&self, variables: &[f64]) -> f64 {
        let mut look_up = |name: &str, args: Vec<f64>| {
            function(name, &args)
                .or_else(|| self.variables.iter().find(|(known, _)| known == name).map(|(_, n)| variables[*n]))
        };
        let result = self.root.from(&self.slab.ps).eval(&self.slab, &mut look_up);
        result.ok().filter(|result| result.is_finite()).unwrap_or(0.0)
    }

    /// The result as a whole number from `least` to `most`.
    pub fn count(&self, variables: &[f64], least: u32, most: u32) -> u32 {
        (self.eval(variables).round() as u32).clamp(least, most)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_counts_though_it_stands_only_among_a_functions_arguments() {
        let formula =
            super::Formula::parse("sqrt(side * side) + clamp(2, 0, most)", &["side".into(), "most".into()]).unwrap();
        assert_eq!(formula.eval(&[3.0, 1.5]), 4.5);
    }
}
