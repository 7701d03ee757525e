//! Parses a formula by recursive descent, and resolves its names.

use std::fmt::Display;

use super::expression::{Associativity, Expression, FUNCTIONS, INFIX, PREFIX};
use crate::{diagnostic::Diagnostic, suggest::remedy};

const MAX_BYTES: usize = 4096;
/// Of brackets, calls and prefix operators. It bounds the recursion of both parsing and evaluation.
const MAX_DEPTH: usize = 40;
const BRACKETS: [(&str, &str); 2] = [("(", ")"), ("[", "]")];
/// The SI prefixes that may follow a number, as in `2k`, each with its power of ten.
const SUFFIXES: [(char, i32); 10] =
    [('T', 12), ('G', 9), ('M', 6), ('k', 3), ('K', 3), ('m', -3), ('u', -6), ('µ', -6), ('n', -9), ('p', -12)];

type Result<T> = std::result::Result<T, Diagnostic>;

pub fn parse(text: &str, names: &[String]) -> Result<Expression> {
    if text.len() > MAX_BYTES {
        let error = Diagnostic::new(format!("the formula is longer than {MAX_BYTES} bytes"));
        return Err(error.with_remedy("split it into several values"));
    }
    let mut parser = Parser { text, rest: text.trim_start(), names };
    let expression = parser.infix(0, 0)?;
    if parser.rest.is_empty() { Ok(expression) } else { Err(parser.error("expected an operator")) }
}

struct Parser<'a> {
    text: &'a str,
    /// The part of `text` that is still to read. It never starts with white space.
    rest: &'a str,
    names: &'a [String],
}

impl<'a> Parser<'a> {
    /// A syntax error at the start of `rest`.
    fn error(&self, cause: impl Display) -> Diagnostic {
        let column = self.text.chars().count() - self.rest.chars().count() + 1;
        let place = if self.rest.is_empty() { "its end".into() } else { format!("character {column}") };
        Diagnostic::new(format!("`{}` is not a formula ({cause} at {place})", self.text))
    }

    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.rest = rest.trim_start();
        taken
    }

    /// Takes the first of `tokens` that comes next, and returns what stands beside it.
    fn take_one_of<T: Copy>(&mut self, tokens: &[(&str, T)]) -> Option<T> {
        let (token, meaning) = tokens.iter().find(|(token, _)| self.rest.starts_with(token))?;
        self.take(token.len());
        Some(*meaning)
    }

    fn accept(&mut self, token: &str) -> bool {
        self.take_one_of(&[(token, ())]).is_some()
    }

    /// Operands joined by the operators of `INFIX[level]`.
    fn infix(&mut self, level: usize, depth: usize) -> Result<Expression> {
        let Some(&(associativity, operators)) = INFIX.get(level) else { return self.operand(depth) };
        let mut first = self.infix(level + 1, depth)?;
        let mut rest = Vec::new();
        while let Some(operator) = self.take_one_of(operators) {
            let mut next = self.infix(level + 1, depth)?;
            if associativity == Associativity::Right {
                std::mem::swap(&mut first, &mut next);
            }
            rest.push((operator, next));
        }
        if associativity == Associativity::Right {
            rest.reverse();
        }
        Ok(if rest.is_empty() { first } else { Expression::Fold(first.into(), rest) })
    }

    fn operand(&mut self, depth: usize) -> Result<Expression> {
        let name_length = self.rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
        if depth > MAX_DEPTH {
            Err(self.error(format!("it nests more than {MAX_DEPTH} deep")))
        } else if let Some(operator) = self.take_one_of(&PREFIX) {
            Ok(Expression::Apply(operator, self.operand(depth + 1)?.into()))
        } else if let Some(closing) = self.take_one_of(&BRACKETS) {
            let inner = self.infix(0, depth + 1)?;
            if self.accept(closing) { Ok(inner) } else { Err(self.error(format!("expected `{closing}`"))) }
        } else if self.rest.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
            self.number().map(Expression::Number)
        } else if name_length > 0 {
            let name = self.take(name_length);
            match self.take_one_of(&BRACKETS) {
                Some(closing) => self.call(name, closing, depth + 1),
                None => self.variable(name),
            }
        } else {
            Err(self.error("expected a value"))
        }
    }

    fn number(&mut self) -> Result<f64> {
        let is_part = |&(at, letter): &(usize, char)| match letter {
            '+' | '-' => self.rest[..at].ends_with(['e', 'E']),
            _ => letter.is_ascii_digit() || ".eE".contains(letter),
        };
        let (digits, after) = self.rest.split_at(self.rest.char_indices().take_while(is_part).count());
        let (number, length) = match SUFFIXES.iter().find(|(suffix, _)| after.starts_with(*suffix)) {
            Some((suffix, power)) => (format!("{digits}e{power}").parse(), digits.len() + suffix.len_utf8()),
            None => (digits.parse(), digits.len()),
        };
        let number = number.map_err(|_| self.error(format!("`{}` is not a number", &self.rest[..length])))?;
        self.take(length);
        Ok(number)
    }

    fn variable(&self, name: &str) -> Result<Expression> {
        match (name, self.names.iter().position(|known| known == name)) {
            ("inf", _) => Ok(Expression::Number(f64::INFINITY)),
            ("NaN", _) => Ok(Expression::Number(f64::NAN)),
            (_, Some(index)) => Ok(Expression::Variable(index)),
            (_, None) => Err(Diagnostic::new(format!("nothing is called `{name}` at this point"))
                .with_remedy(remedy(name, self.names))),
        }
    }

    /// The arguments of the function `name`, from after its opening bracket.
    fn call(&mut self, name: &str, closing: &str, depth: usize) -> Result<Expression> {
        let mut arguments = Vec::new();
        let mut is_first = true;
        while !self.accept(closing) {
            if !(std::mem::take(&mut is_first) || self.accept(",") || self.accept(";")) {
                return Err(self.error(format!("expected `,` or `{closing}`")));
            }
            // `print` may have labels in quotes among its arguments.
            match self.rest.strip_prefix('"').filter(|_| name == "print").and_then(|label| label.find('"')) {
                Some(length) => _ = self.take(length + 2),
                None => arguments.push(self.infix(0, depth)?),
            }
        }
        let count = arguments.len();
        let forms: Vec<_> = FUNCTIONS.iter().filter(|(known, _)| *known == name).map(|(_, form)| *form).collect();
        if let Some(form) = forms.iter().find(|form| (form.arity().0..=form.arity().1).contains(&count)) {
            return Ok(form.call(arguments));
        }
        let (Some(first), Some(last)) = (forms.first(), forms.last()) else {
            let mut known: Vec<_> = FUNCTIONS.iter().map(|(known, _)| known).collect();
            known.dedup();
            return Err(Diagnostic::new(format!("there is no function `{name}`")).with_remedy(remedy(name, known)));
        };
        let takes = match (first.arity().0, last.arity().1) {
            (1, 1) => "1 argument".into(),
            (min, usize::MAX) => format!("{min} or more arguments"),
            (min, max) if min == max => format!("{min} arguments"),
            (min, max) => format!("{min} or {max} arguments"),
        };
        Err(Diagnostic::new(format!("`{name}` takes {takes}, not {count}")))
    }
}
