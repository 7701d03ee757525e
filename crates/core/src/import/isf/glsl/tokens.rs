//! Preprocessed GLSL as tokens that can be rewritten without moving any to another line.

use std::{fmt, ops::Range};

#[derive(Clone)]
pub struct Tokens(Vec<Token>);

#[derive(Clone)]
struct Token {
    space: String,
    text: String,
}

/// A declaration at the top level.
pub struct Item {
    pub span: Range<usize>,
    /// For a function or its prototype, where its name is.
    pub function: Option<usize>,
    /// For a function, where its opening brace is.
    pub body: Option<usize>,
}

impl Tokens {
    pub fn of(code: &str) -> Self {
        let in_word = |character: char| character.is_ascii_alphanumeric() || character == '_';
        let (mut tokens, mut rest) = (Vec::new(), code);
        while let Some(first) = rest.trim_start().chars().next() {
            let (space, after) = rest.split_at(rest.len() - rest.trim_start().len());
            let length = after.find(|character| !in_word(character)).unwrap_or(after.len()).max(first.len_utf8());
            tokens.push(Token { space: space.into(), text: after[..length].into() });
            rest = &after[length..];
        }
        Self(tokens)
    }

    pub fn all(&self) -> Range<usize> {
        0..self.0.len()
    }

    /// A token's text, which is empty beyond either end.
    pub fn at(&self, index: usize) -> &str {
        self.0.get(index).map_or("", |token| &token.text)
    }

    pub fn line(&self, index: usize) -> usize {
        1 + self.0.iter().take(index + 1).map(|token| token.space.matches('\n').count()).sum::<usize>()
    }

    pub fn before(&self, index: usize) -> &str {
        self.at(index.wrapping_sub(1))
    }

    pub fn is_name(&self, index: usize) -> bool {
        self.at(index).starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
    }

    pub fn is_call(&self, index: usize) -> bool {
        self.at(index + 1) == "("
    }

    pub fn set(&mut self, index: usize, text: impl Into<String>) {
        if let Some(token) = self.0.get_mut(index) {
            token.text = text.into();
        }
    }

    pub fn prepend(&mut self, index: usize, text: &str) {
        self.set(index, format!("{text}{}", self.at(index)));
    }

    pub fn blank(&mut self, span: Range<usize>) {
        span.for_each(|index| self.set(index, ""));
    }

    /// The same code, split into tokens again after rewriting.
    pub fn retokenised(&self) -> Self {
        Self::of(&self.to_string())
    }

    /// The index of the first of `marks` from `from` on, skipping what is in brackets. The length if there is none.
    pub fn find(&self, from: usize, marks: &[&str]) -> usize {
        let mut depth = 0;
        let found = (from..self.0.len()).find(|index| {
            let (mark, outside) = (self.at(*index), depth <= 0);
            depth += i32::from(matches!(mark, "(" | "[" | "{")) - i32::from(matches!(mark, ")" | "]" | "}"));
            outside && marks.contains(&mark)
        });
        found.unwrap_or(self.0.len())
    }

    /// Each `name`, `name[3]` or `name = value` of a declaration whose first name is at `first`.
    pub fn declarators(&self, first: usize) -> Vec<Range<usize>> {
        let one = |start: usize| Some(start..self.find(start, &[",", ";", ")", "{"])).filter(|_| self.is_name(start));
        std::iter::successors(one(first), |last| one(last.end + 1).filter(|_| self.at(last.end) == ",")).collect()
    }

    pub fn items(&self) -> Vec<Item> {
        let item = |start: usize| {
            let mark = self.find(start, &["(", "=", "{", ";"]);
            let function = Some(mark.wrapping_sub(1)).filter(|_| self.at(mark) == "(" && mark >= start + 2);
            let body = function.map(|_| self.find(mark, &["{", ";"])).filter(|brace| self.at(*brace) == "{");
            let last = body.map_or_else(|| self.find(start, &[";"]), |brace| self.find(brace + 1, &["}"]));
            (start < self.0.len()).then_some(Item { span: start..last + 1, function, body })
        };
        std::iter::successors(item(0), |last| item(last.span.end)).collect()
    }
}

impl fmt::Display for Tokens {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|token| write!(f, "{}{}", token.space, token.text))
    }
}
