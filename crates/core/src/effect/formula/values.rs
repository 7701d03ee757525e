//! Evaluates a header's `values` in each tick, except those whose inputs have not changed.

use super::Formula;

/// A set of variables. Those 128 apart share a bit, which at worst costs a needless evaluation.
type VariableSet = u128;

fn bit(variable: usize) -> VariableSet {
    1 << (variable % VariableSet::BITS as usize)
}

/// One entry of a header's `values`.
#[derive(Clone)]
pub struct Value {
    pub variable: usize,
    pub formula: Formula,
    inputs: VariableSet,
}

impl Value {
    pub fn new(variable: usize, formula: Formula) -> Self {
        Self { inputs: formula.0.variables().into_iter().map(bit).fold(0, |set, bit| set | bit), variable, formula }
    }
}

/// A new one evaluates every value.
#[derive(Default)]
pub struct ValueUpdater {
    /// The variables after the last update.
    seen: Vec<f64>,
    /// The values that it changed. Those that read themselves have yet to see that.
    last_changed: VariableSet,
}

impl ValueUpdater {
    pub fn update(&mut self, values: &[Value], variables: &mut [f64]) {
        let (is_new, differs) = (self.seen.is_empty(), |a: f64, b: f64| a.to_bits() != b.to_bits());
        let moved = (0..self.seen.len()).filter(|index| differs(self.seen[*index], variables[*index]));
        let mut changed = moved.map(bit).fold(0, |set, bit| set | bit);
        let last_changed = std::mem::take(&mut self.last_changed);
        for Value { variable, formula, inputs } in values {
            let own = bit(*variable);
            if is_new || (inputs | own) & changed != 0 || inputs & own & last_changed != 0 {
                let result = formula.eval(variables);
                if differs(std::mem::replace(&mut variables[*variable], result), result) {
                    changed |= own;
                    self.last_changed |= own;
                }
            }
        }
        self.seen.clear();
        self.seen.extend_from_slice(variables);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::random_unit;

    #[test]
    fn it_gives_what_evaluating_everything_gives() {
        let names = ["a", "b", "sum", "most", "count", "fixed", "both"].map(String::from);
        let texts = ["a + b", "max(most, sum)", "count + (a > 0)", "3", "fixed * most - count"];
        let value = |(variable, text): (usize, &str)| Value::new(variable, Formula::parse(text, &names).unwrap());
        let values: Vec<_> = (2..).zip(texts).map(value).collect();
        let (mut updater, mut updated, mut expected) = (ValueUpdater::default(), [0.0; 7], [0.0; 7]);
        for tick in 0..500 {
            // Most ticks change nothing, and some overwrite a value, as a reload does.
            if let Some(&variable) = [0, 1, 2, 3].get((9.0 * random_unit(2 * tick)) as usize) {
                let number = (3.0 * random_unit(2 * tick + 1)).floor();
                (updated[variable], expected[variable]) = (number, number);
            }
            updater.update(&values, &mut updated);
            values.iter().for_each(|value| expected[value.variable] = value.formula.eval(&expected));
            assert_eq!(updated, expected, "tick {tick}");
        }
    }
}
