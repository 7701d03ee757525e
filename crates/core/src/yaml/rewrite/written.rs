//! A YAML text as a tree that holds all of its comments and spacing, so that it prints as it was read.
//!
//! A line break belongs to the line after it. So a run of whole lines starts with a break and ends without one.

use serde_yaml::Value;

pub const MERGE_KEY: &str = "<<";

pub struct Document<'a> {
    /// The comments and markers above the first key.
    pub head: String,
    pub root: Written<'a>,
    pub foot: String,
    pub indents: Indents,
}

/// How much further in than its parent a block starts.
#[derive(Clone, Copy)]
pub struct Indents {
    pub map_under_key: usize,
    pub list_under_key: usize,
    pub after_dash: usize,
}

#[derive(Clone)]
pub struct Written<'a> {
    /// What it was read as. Null if it is new.
    pub value: &'a Value,
    /// What comes between the colon or dash and the anchor, tag or content.
    pub space: String,
    pub anchor: Option<Label>,
    pub tag: Option<String>,
    /// What comes between an anchor or tag and content that is not a block.
    pub inner_space: String,
    pub content: Content<'a>,
}

/// An anchor, as its node or an alias refers to it.
#[derive(Clone)]
pub struct Label {
    pub name: String,
    /// Its index in `Anchors`, once it is part of the new text.
    pub definition: usize,
}

#[derive(Clone)]
pub enum Content<'a> {
    /// A scalar, or a new value in flow style. Empty for the null in `key:`.
    Text(String),
    Alias(Label),
    Collection(Collection<'a>),
}

/// A list or a map.
#[derive(Clone)]
pub struct Collection<'a> {
    pub is_map: bool,
    pub style: Style,
    /// The rest of the line after the opening bracket, or after the colon or dash above a block.
    pub opening: String,
    pub members: Vec<Member<'a>>,
    /// What comes after the last member, up to the closing bracket.
    pub closing: String,
    /// Whether it was read from brackets on one line.
    pub is_one_line: bool,
    /// Whether an anchor or alias was read anywhere inside it.
    pub has_labels: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// Each member starts a line at `column`. A compact block's first one shares the line with its parent's dash.
    Block {
        column: usize,
        is_compact: bool,
    },
    Flow,
    /// A map of one key without braces, as in `[zoom: { amount: 1 }]`.
    Pair,
}

/// An item of a list, or an entry of a map.
#[derive(Clone)]
pub struct Member<'a> {
    /// The lines above it, down to the last blank one. Comments here are headings, and not its own.
    pub gap: String,
    /// The comment lines right above it.
    pub above: String,
    /// In brackets, the spaces or the line break and indentation before it.
    pub space: String,
    pub key: Option<Written<'a>>,
    pub colon: String,
    pub value: Written<'a>,
    pub comma: String,
    /// The rest of its last line.
    pub beside: String,
    /// The comment lines right below it that are indented further.
    pub below: String,
}

impl<'a> Written<'a> {
    pub fn new(content: Content<'a>) -> Self {
        let (space, inner_space) = Default::default();
        Self { value: &Value::Null, space, anchor: None, tag: None, inner_space, content }
    }

    pub fn nothing() -> Self {
        Self::new(Content::Text(String::new()))
    }

    pub fn collection(&self) -> Option<&Collection<'a>> {
        if let Content::Collection(collection) = &self.content { Some(collection) } else { None }
    }

    pub fn alias(&self) -> Option<&Label> {
        if let Content::Alias(label) = &self.content { Some(label) } else { None }
    }

    pub fn has_labels(&self) -> bool {
        self.anchor.is_some()
            || self.alias().is_some()
            || self.collection().is_some_and(|collection| collection.has_labels)
    }

    /// Gives this node and those in it their values from `merged`, in which merge keys (`<<`) have been applied.
    pub fn take_values_from(&mut self, merged: &'a Value) {
        self.value = merged;
        let Content::Collection(collection) = &mut self.content else { return };
        for (index, Member { key, value, .. }) in collection.members.iter_mut().enumerate() {
            if let Some(merged) =
                key.as_ref().map_or_else(|| merged.get(index), |key| merged.as_mapping()?.get(key.value))
            {
                value.take_values_from(merged);
            }
        }
    }

    pub fn comments(&self) -> Vec<String> {
        Member::new(None, self.clone()).comments()
    }

    fn visit(&mut self, visit: &mut impl FnMut(&mut String, bool)) {
        visit(&mut self.space, false);
        visit(&mut self.inner_space, false);
        match &mut self.content {
            Content::Text(text) => visit(text, true),
            Content::Alias(_) => {}
            Content::Collection(collection) => {
                visit(&mut collection.opening, false);
                collection.members.iter_mut().for_each(|member| member.visit(visit));
                visit(&mut collection.closing, false);
            }
        }
    }
}

impl Content<'_> {
    pub fn is_block(&self) -> bool {
        matches!(self, Self::Collection(collection) if collection.column().is_some())
    }

    pub fn is_nothing(&self) -> bool {
        matches!(self, Self::Text(text) if text.is_empty())
    }
}

impl Collection<'_> {
    pub fn new(is_map: bool, style: Style) -> Self {
        let (opening, members, closing) = Default::default();
        Self { is_map, style, opening, members, closing, is_one_line: false, has_labels: false }
    }

    /// Where a block's members start.
    pub fn column(&self) -> Option<usize> {
        if let Style::Block { column, .. } = self.style { Some(column) } else { None }
    }
}

impl<'a> Member<'a> {
    pub fn new(key: Option<Written<'a>>, value: Written<'a>) -> Self {
        let colon = if key.is_some() { ":" } else { "" }.into();
        let (gap, above, space, comma, beside, below) = Default::default();
        Self { gap, above, space, key, colon, value, comma, beside, below }
    }

    /// Its spacing and its own comments, around no key or value.
    pub fn without_content(&self) -> Self {
        let [gap, above, space, colon, comma, beside, below] =
            [&self.gap, &self.above, &self.space, &self.colon, &self.comma, &self.beside, &self.below]
                .map(String::clone);
        Self { gap, above, space, key: None, colon, value: Written::nothing(), comma, beside, below }
    }

    /// Every comment in and around it, in the order of the text.
    pub fn comments(&self) -> Vec<String> {
        let mut comments = Vec::new();
        self.clone().visit(&mut |text, is_scalar| match is_scalar {
            false => comments.extend(comments_in(text)),
            true if text.starts_with(['|', '>']) => {
                comments.extend(comments_in(text.lines().next().unwrap_or_default()))
            }
            true => {}
        });
        comments
    }

    /// Moves a block's member from the column `from` to `to`, and indents the blocks inside it by `indents`.
    pub fn reindent(&mut self, from: usize, to: usize, indents: Indents) {
        let mut shift = |text: &mut String, _: bool| {
            let mut lines = text.split('\n');
            let first = lines.next().unwrap_or_default().to_owned();
            *text = lines.fold(first, |shifted, line| {
                let content = line.trim_start_matches(' ');
                let indent = if line.is_empty() { 0 } else { (line.len() - content.len() + to).saturating_sub(from) };
                shifted + &line_break(indent) + content
            });
        };
        let mut inner_members = Vec::new();
        if let Content::Collection(Collection { style, is_map, opening, members, .. }) = &mut self.value.content
            && let Style::Block { column, is_compact } = style
        {
            let inner = to + indents.step(self.key.is_some(), *is_map);
            inner_members = std::mem::take(members);
            inner_members.iter_mut().for_each(|member| member.reindent(*column, inner, indents));
            (*column, *is_compact) = (inner, self.key.is_none() && opening.is_empty());
        }
        self.visit(&mut shift);
        if let Content::Collection(collection) = &mut self.value.content {
            collection.members.append(&mut inner_members);
        }
        if self.key.is_none() && !self.value.space.contains('\n') {
            self.value.space = indents.dash_space();
        }
    }

    /// Visits each piece of text in order, and says whether it is a scalar. The others hold only layout and comments.
    fn visit(&mut self, visit: &mut impl FnMut(&mut String, bool)) {
        [&mut self.gap, &mut self.above, &mut self.space].into_iter().for_each(|text| visit(text, false));
        self.key.iter_mut().for_each(|key| key.visit(visit));
        visit(&mut self.colon, false);
        self.value.visit(visit);
        [&mut self.comma, &mut self.beside, &mut self.below].into_iter().for_each(|text| visit(text, false));
    }
}

impl Indents {
    pub fn dash_space(self) -> String {
        " ".repeat(self.after_dash - 1)
    }

    pub fn step(self, is_under_key: bool, is_map: bool) -> usize {
        match (is_under_key, is_map) {
            (true, true) => self.map_under_key,
            (true, false) => self.list_under_key,
            (false, _) => self.after_dash,
        }
    }
}

/// The comments in text that holds no scalar.
pub fn comments_in(layout: &str) -> impl Iterator<Item = String> {
    layout.lines().filter_map(|line| Some(line[line.find('#')?..].to_owned()))
}

pub fn line_break(indent: usize) -> String {
    format!("\n{:indent$}", "")
}

/// Each of `comments` on a line of its own.
pub fn comment_lines(comments: impl IntoIterator<Item = String>, indent: usize) -> String {
    comments.into_iter().map(|comment| line_break(indent) + &comment).collect()
}

pub fn key_of<'a>(member: &Member<'a>) -> &'a Value {
    member.key.as_ref().map_or(&Value::Null, |key| key.value)
}
