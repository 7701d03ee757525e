//! An effect's WGSL, scanned just far enough to rename its declarations and to find what each function uses.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};

#[derive(Clone)]
pub struct WgslCode {
    text: String,
    /// The byte range of each identifier that is not a member or an attribute, and that of its top-level declaration's
    /// name.
    names: Vec<[Range<usize>; 2]>,
    /// For each top-level name, the names that it uses: what it calls, indexes or takes the address of, the textures
    /// that it passes on, and `sound`.
    declared: HashMap<String, HashSet<String>>,
    /// The line of each function, counted from 1.
    functions: HashMap<String, usize>,
}

impl WgslCode {
    pub fn parse(text: String) -> Self {
        let tokens = tokens(&text);
        let token = |index: usize| tokens.get(index).map_or("", |range| &text[range.clone()]);
        let mut names = Vec::new();
        let mut functions = HashMap::new();
        let mut declared = HashMap::<String, HashSet<String>>::new();
        let mut depth = 0;
        // The keyword and the name of the top-level declaration that is being read.
        let (mut keyword, mut owner, mut owner_range) = ("", "", 0..0);
        for (index, range) in tokens.iter().enumerate() {
            let (before, word, after) = (token(index.wrapping_sub(1)), token(index), token(index + 1));
            let is_use = matches!(after, "(" | "[") || before == "&" || word.ends_with("_texture") || word == "sound";
            match word {
                "{" => depth += 1,
                "}" => depth -= 1,
                "fn" | "const" | "var" | "struct" | "alias" | "override" if depth == 0 => (keyword, owner) = (word, ""),
                _ if !word.starts_with(|first: char| first.is_alphabetic() || first == '_') => {}
                _ if matches!(before, "." | "@") || keyword == "struct" && after == ":" => {}
                _ => {
                    if owner.is_empty() && !keyword.is_empty() && before != "<" {
                        (owner, owner_range) = (word, range.clone());
                        declared.entry(word.into()).or_default();
                        if keyword == "fn" {
                            functions.insert(word.into(), text[..range.start].matches('\n').count() + 1);
                        }
                    } else if is_use {
                        declared.entry(owner.into()).or_default().insert(word.into());
                    }
                    names.push([range.clone(), owner_range.clone()]);
                }
            }
        }
        Self { text, names, declared, functions }
    }

    /// The line on which a function is defined.
    pub fn function_line(&self, name: &str) -> Option<usize> {
        self.functions.get(name).copied()
    }

    /// How many spaces and punctuation marks, other than dots, its line has before the byte `offset`. That number stays
    /// the same when names are rewritten, which a column does not.
    pub fn marks_before(text: &str, offset: usize) -> usize {
        text.get(..offset).and_then(|before| before.rsplit('\n').next()).unwrap_or_default().matches(is_mark).count()
    }

    /// The column after so many marks of a line. Both the line and the column count from 1.
    pub fn column(&self, line: usize, marks: usize) -> Option<usize> {
        let characters = self.text.lines().nth(line - 1)?.chars().zip(2..);
        [1].into_iter().chain(characters.filter(|(character, _)| is_mark(*character)).map(|(_, next)| next)).nth(marks)
    }

    pub fn functions(&self) -> impl Iterator<Item = &String> {
        self.functions.keys()
    }

    pub fn declares(&self, name: &str) -> bool {
        self.declared.contains_key(name)
    }

    /// Every name that `function` uses, directly or through the functions that it calls.
    pub fn names_used_by(&self, function: &str) -> HashSet<&str> {
        let used_by = |function: &str| self.declared.get(function).into_iter().flatten().map(String::as_str);
        let (mut reached, mut pending) = (HashSet::new(), Vec::from_iter(used_by(function)));
        while let Some(name) = pending.pop() {
            if reached.insert(name) {
                pending.extend(used_by(name));
            }
        }
        reached
    }

    /// The code with some identifiers replaced. Line numbers stay the same.
    ///
    /// `access` is asked first for each `name.member`, with the name of the declaration that it stands in, and replaces
    /// both. Otherwise `rename` may replace the name.
    pub fn rewritten(
        &self,
        mut access: impl FnMut(&str, &str, &str) -> Option<String>,
        rename: impl Fn(&str) -> Option<String>,
    ) -> String {
        let (mut rewritten, mut copied) = (String::new(), 0);
        for [range, owner] in &self.names {
            let (name, rest) = (&self.text[range.clone()], &self.text[range.end..]);
            let member = rest.strip_prefix('.').and_then(|rest| rest.split(|character| !in_word(character)).next());
            let owner = &self.text[owner.clone()];
            let accessed = member.and_then(|member| Some((access(name, member, owner)?, range.end + 1 + member.len())));
            if let Some((text, end)) = accessed.or_else(|| Some((rename(name)?, range.end))) {
                rewritten.extend([&self.text[copied..range.start], &text]);
                copied = end;
            }
        }
        rewritten + &self.text[copied..]
    }
}

fn is_mark(character: char) -> bool {
    !in_word(character) && character != '.'
}

fn in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The byte ranges of words, numbers and single punctuation marks. White space and comments are skipped.
fn tokens(text: &str) -> Vec<Range<usize>> {
    let (mut tokens, mut at, mut comment_depth) = (Vec::new(), 0, 0);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let length = if rest.starts_with("/*") {
            comment_depth += 1;
            2
        } else if comment_depth > 0 && rest.starts_with("*/") {
            comment_depth -= 1;
            2
        } else if comment_depth > 0 || first.is_whitespace() {
            first.len_utf8()
        } else if rest.starts_with("//") {
            rest.find('\n').unwrap_or(rest.len())
        } else {
            let length = rest.find(|character| !in_word(character)).unwrap_or(rest.len()).max(first.len_utf8());
            tokens.push(at..at + length);
            length
        };
        at += length;
    }
    tokens
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "struct Spot { size: f32 } const size = 2.0; var<private> count: u32;
        /* fn hidden() { /* picture(at) */ } */
        fn inner(s: Spot) -> f32 { return s.size * size * source(vec2f()).a; } // trail(at)
        fn draw(at: vec2f) -> vec4f { let picture = 1e3; return vec4f(inner(Spot(picture))); }";

    #[test]
    fn only_top_level_names_are_renamed() {
        let code = WgslCode::parse(TEXT.into());
        let renamed = code.rewritten(|_, _, _| None, |name| code.declares(name).then(|| format!("a_{name}")));
        assert!(renamed.starts_with("struct a_Spot { size: f32 } const a_size = 2.0; var<private> a_count: u32;"));
        assert!(renamed.contains("fn a_inner(s: a_Spot) -> f32 { return s.size * a_size * source("));
        assert_eq!((code.function_line("draw"), code.function_line("hidden")), (Some(4), None));
    }

    #[test]
    fn reach_follows_calls_and_skips_comments_and_locals() {
        let code = WgslCode::parse(TEXT.into());
        let reached = code.names_used_by("draw");
        assert!(reached.contains("source") && !reached.contains("picture") && !reached.contains("trail"));
    }
}
