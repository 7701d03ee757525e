//! Errors and warnings for the user: where the problem is, what it is, and what to do about it.

use std::fmt::{self, Display};

use anyhow::Error;
use serde::{Deserialize, Serialize};

/// One error or warning. It displays as `file:line: cause; remedy`, without the parts that it lacks.
///
/// Return it as it is, or inside an [`anyhow::Error`], where [`Diagnostic::all_in`] finds it again.
///
/// ```ignore
/// Diagnostic::new("the header never ends").with_remedy("close it with `*/`").in_file(file).at_line(1)
/// Diagnostic::new(format!("there is no scene `{name}`")).with_remedy(suggest::remedy(name, names))
/// ```
#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct Diagnostic {
    /// The path of the file as the user wrote it, or the name of an embedded file.
    pub file: Option<String>,
    /// Where in `file` the problem starts. It is displayed only together with `file`.
    pub position: Option<Position>,
    /// What is wrong, in lower case and without a full stop.
    pub cause: String,
    /// The underlying error, displayed after `cause` and a colon. It may lie in another file.
    pub inner: Option<Box<Diagnostic>>,
    /// What the user can do about it.
    pub remedy: Option<String>,
}

/// A position in a text file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Position {
    /// Counted from 1.
    pub line: usize,
    /// Counted from 1, in characters. `None` if only the line is known.
    pub column: Option<usize>,
}

impl Position {
    /// A line, counted from 1, where the column is not known.
    pub fn line(line: usize) -> Self {
        Self { line, column: None }
    }
}

impl Diagnostic {
    /// A diagnostic with only a cause.
    pub fn new(cause: impl Display) -> Self {
        Self { cause: cause.to_string(), ..Self::default() }
    }

    /// Splits a message of the form `cause; remedy` at its first `; ` outside backticks. Without one, all of it is the
    /// cause. Either way the diagnostic displays exactly as `message` does.
    pub fn from_message(message: impl Display) -> Self {
        let message = message.to_string();
        let mut in_backticks = false;
        let separator = message.char_indices().find(|&(at, letter)| {
            in_backticks ^= letter == '`';
            !in_backticks && message[at..].starts_with("; ")
        });
        match separator {
            Some((at, _)) => Self::new(&message[..at]).with_remedy(&message[at + 2..]),
            None => Self::new(message),
        }
    }

    /// Sets the remedy. For an unknown name, [`crate::suggest::remedy`] writes one.
    pub fn with_remedy(self, remedy: impl Display) -> Self {
        Self { remedy: Some(remedy.to_string()), ..self }
    }

    /// Sets the file.
    pub fn in_file(self, file: impl Display) -> Self {
        Self { file: Some(file.to_string()), ..self }
    }

    /// Sets the position.
    pub fn at(self, position: Position) -> Self {
        Self { position: Some(position), ..self }
    }

    /// Sets the line, counted from 1, where the column is not known.
    pub fn at_line(self, line: usize) -> Self {
        self.at(Position::line(line))
    }

    /// Sets the underlying error. A diagnostic keeps its file and position; any other error becomes text.
    pub fn caused_by(self, error: impl Into<Error>) -> Self {
        let error = error.into();
        let outermost = error.chain().next().and_then(|outermost| outermost.downcast_ref().cloned());
        let inner = outermost.unwrap_or_else(|| Self::from_message(format_args!("{error:#}")));
        Self { inner: Some(Box::new(inner)), ..self }
    }

    /// The diagnostics in `error`, in the order in which it displays them. It looks through any added context, and
    /// into an error that lists several, as a setlist's does. Empty if there are none.
    pub fn all_in(error: &Error) -> Vec<&Self> {
        match error.downcast_ref() {
            Some(ErrorList(errors)) => errors.iter().flat_map(Self::all_in).collect(),
            None => error.downcast_ref().into_iter().collect(),
        }
    }
}

impl Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (&self.file, self.position) {
            (Some(file), Some(position)) => write!(f, "{file}:{}: ", position.line)?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, _) => {}
        }
        f.write_str(&self.cause)?;
        if let Some(inner) = &self.inner {
            write!(f, ": {inner}")?;
        }
        self.remedy.as_ref().map_or(Ok(()), |remedy| write!(f, "; {remedy}"))
    }
}

impl std::error::Error for Diagnostic {}

/// Several errors that are reported together, one on each line. [`Diagnostic::all_in`] takes them apart again.
#[derive(Debug)]
pub struct ErrorList(pub Vec<Error>);

impl Display for ErrorList {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.iter().map(|error| format!("{error:#}")).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for ErrorList {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn display_leaves_out_the_missing_parts() {
        let bare = Diagnostic::new("it is empty");
        let in_file = bare.clone().in_file("a.wgsl");
        let whole = in_file.clone().at_line(3).with_remedy("fill it");
        assert_eq!(bare.to_string(), "it is empty");
        assert_eq!(in_file.to_string(), "a.wgsl: it is empty");
        assert_eq!(whole.to_string(), "a.wgsl:3: it is empty; fill it");
    }

    #[test]
    fn a_message_splits_at_its_first_semicolon_outside_backticks() {
        let message = "there is no `é; b`; add it; then save";
        let diagnostic = Diagnostic::from_message(message);
        assert_eq!(diagnostic, Diagnostic::new("there is no `é; b`").with_remedy("add it; then save"));
        assert_eq!(diagnostic.to_string(), message);
    }

    #[test]
    fn diagnostics_are_found_under_context_and_in_nested_lists() {
        let inner = Diagnostic::new("unknown name").in_file("a.wgsl").at_line(7);
        let outer = Diagnostic::new("the stage `a`").in_file("set.yaml").at_line(2).caused_by(inner.clone());
        let nested = ErrorList(vec![Error::new(inner.clone()).context("the scene `b`"), Error::msg("no place")]);
        let error = Error::new(ErrorList(vec![outer.clone().into(), nested.into()]));
        assert_eq!(Diagnostic::all_in(&error), [&outer, &inner]);
        assert_eq!(outer.inner.as_deref(), Some(&inner));
        let text = "set.yaml:2: the stage `a`: a.wgsl:7: unknown name\nthe scene `b`: a.wgsl:7: unknown name\nno place";
        assert_eq!(error.to_string(), text);
    }
}
