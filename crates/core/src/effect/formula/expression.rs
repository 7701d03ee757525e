//! The tree that a formula compiles to, and what its operators and functions compute.
//!
//! Users' effects depend on every detail here, down to the order in which sums round. The rules are those of the crate
//! fasteval 0.2.4, which evaluated the formulas of Afterimage 0.1.0.

use std::f64::consts::{E, PI};

pub type Unary = fn(f64) -> f64;
pub type Binary = fn(f64, f64) -> f64;

#[derive(Clone)]
pub enum Expression {
    Number(f64),
    Variable(usize),
    Apply(Unary, Box<Self>),
    /// A first value, combined with each further one in turn. A long sum is one node, so the tree stays shallow.
    Fold(Box<Self>, Vec<(Binary, Self)>),
}

/// Numbers this close count as equal, and a number this close to 0 as false.
const TOLERANCE: f64 = 8.0 * f64::EPSILON;

fn equal(a: f64, b: f64) -> bool {
    (a - b).abs() <= TOLERANCE
}

/// NaN is neither equal to a number nor different from it.
fn differ(a: f64, b: f64) -> bool {
    (a - b).abs() > TOLERANCE
}

const OR: Binary = |a, b| if differ(a, 0.0) { a } else { b };
const AND: Binary = |a, b| if equal(a, 0.0) { a } else { b };
const COMPARISONS: [(&str, Binary); 6] = [
    ("==", |a, b| equal(a, b).into()),
    ("!=", |a, b| differ(a, b).into()),
    ("<=", |a, b| (a <= b).into()),
    (">=", |a, b| (a >= b).into()),
    ("<", |a, b| (a < b).into()),
    (">", |a, b| (a > b).into()),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Associativity {
    Left,
    /// The operands are folded from the last to the first, so the function takes the right operand first.
    Right,
}

/// The infix operators by precedence, lowest first. Unlike in C, `%`, `/` and `*` each have a level of their own.
pub const INFIX: [(Associativity, &[(&str, Binary)]); 9] = [
    (Associativity::Left, &[("||", OR), ("or", OR)]),
    (Associativity::Left, &[("&&", AND), ("and", AND)]),
    (Associativity::Left, &COMPARISONS),
    (Associativity::Right, &[("+", |b, a| a + b)]),
    (Associativity::Left, &[("-", |a, b| a - b)]),
    (Associativity::Right, &[("*", |b, a| a * b)]),
    (Associativity::Left, &[("/", |a, b| a / b)]),
    (Associativity::Left, &[("%", |a, b| a % b)]),
    (Associativity::Right, &[("^", |exponent, base| base.powf(exponent))]),
];

/// These bind tighter than any infix operator, so `-2 ^ 2` is 4.
pub const PREFIX: [(&str, Unary); 3] = [("+", |x| x), ("-", |x| -x), ("!", |x| equal(x, 0.0).into())];

/// One form of a function, by the arguments that it takes.
#[derive(Clone, Copy)]
pub enum Function {
    Constant(f64),
    One(Unary),
    /// One more argument than there are operations. Each operation takes in the next argument.
    Steps(&'static [Binary]),
    OneOrMore(Binary),
}

/// A name with two forms stands here twice.
pub const FUNCTIONS: &[(&str, Function)] = &[
    ("min", Function::OneOrMore(|a, b| if a.is_nan() { a } else { a.min(b) })),
    ("max", Function::OneOrMore(|a, b| if a.is_nan() { a } else { a.max(b) })),
    ("clamp", Function::Steps(&[f64::max, f64::min])),
    ("abs", Function::One(f64::abs)),
    ("sign", Function::One(f64::signum)),
    ("int", Function::One(f64::trunc)),
    ("floor", Function::One(f64::floor)),
    ("ceil", Function::One(f64::ceil)),
    ("round", Function::One(f64::round)),
    ("round", Function::Steps(&[|step, x| (x / step).round() * step])),
    ("mod", Function::Steps(&[f64::rem_euclid])),
    ("sqrt", Function::One(f64::sqrt)),
    ("pow", Function::Steps(&[f64::powf])),
    ("exp", Function::One(f64::exp)),
    ("log", Function::One(f64::log10)),
    ("log", Function::Steps(&[log])),
    ("pi", Function::Constant(PI)),
    ("e", Function::Constant(E)),
    ("sin", Function::One(f64::sin)),
    ("cos", Function::One(f64::cos)),
    ("tan", Function::One(f64::tan)),
    ("asin", Function::One(f64::asin)),
    ("acos", Function::One(f64::acos)),
    ("atan", Function::One(f64::atan)),
    ("sinh", Function::One(f64::sinh)),
    ("cosh", Function::One(f64::cosh)),
    ("tanh", Function::One(f64::tanh)),
    ("asinh", Function::One(f64::asinh)),
    ("acosh", Function::One(f64::acosh)),
    ("atanh", Function::One(f64::atanh)),
    // Undocumented. It returns its last argument, and prints nothing.
    ("print", Function::OneOrMore(|_, last| last)),
];

/// Exact at the powers of 2 and 10.
fn log(base: f64, x: f64) -> f64 {
    match base {
        _ if equal(base, 2.0) => x.log2(),
        _ if equal(base, 10.0) => x.log10(),
        _ => x.log(base),
    }
}

impl Function {
    /// The least and the most arguments.
    pub fn arity(self) -> (usize, usize) {
        match self {
            Self::Constant(_) => (0, 0),
            Self::One(_) => (1, 1),
            Self::Steps(steps) => (steps.len() + 1, steps.len() + 1),
            Self::OneOrMore(_) => (1, usize::MAX),
        }
    }

    /// The number of `arguments` must fit `arity`.
    pub fn call(self, arguments: Vec<Expression>) -> Expression {
        let mut arguments = arguments.into_iter();
        let first = Box::new(arguments.next().unwrap_or(Expression::Number(0.0)));
        match self {
            Self::Constant(number) => Expression::Number(number),
            Self::One(function) => Expression::Apply(function, first),
            Self::Steps(steps) => Expression::Fold(first, steps.iter().copied().zip(arguments).collect()),
            Self::OneOrMore(step) => Expression::Fold(first, arguments.map(|argument| (step, argument)).collect()),
        }
    }
}

impl Expression {
    /// The variables that it names.
    pub fn variables(&self) -> Vec<usize> {
        match self {
            Self::Number(_) => Vec::new(),
            Self::Variable(index) => vec![*index],
            Self::Apply(_, argument) => argument.variables(),
            Self::Fold(first, rest) => {
                [&**first].into_iter().chain(rest.iter().map(|(_, next)| next)).flat_map(Self::variables).collect()
            }
        }
    }

    pub fn eval(&self, variables: &[f64]) -> f64 {
        match self {
            Self::Number(number) => *number,
            Self::Variable(index) => variables[*index],
            Self::Apply(function, argument) => function(argument.eval(variables)),
            Self::Fold(first, rest) => {
                rest.iter().fold(first.eval(variables), |result, (step, next)| step(result, next.eval(variables)))
            }
        }
    }
}
