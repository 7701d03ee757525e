//! Names as people type them: a part of one, or one that is not known.

/// Whether `part` stands in `name`, in any letter case.
pub fn has_part(name: &str, part: &str) -> bool {
    name.to_lowercase().contains(&part.to_lowercase())
}

/// Ends a sentence about an unknown `name`: the nearest of the `known` names, or a list of them.
pub fn remedy<S: AsRef<str>>(name: &str, known: impl IntoIterator<Item = S>) -> String {
    const LONGEST_LIST: usize = 24;
    let known: Vec<S> = known.into_iter().collect();
    let name: String = name.chars().take(100).flat_map(char::to_lowercase).collect();
    let nearest = known
        .iter()
        .map(|other| (strsim::normalized_damerau_levenshtein(&name, &other.as_ref().to_lowercase()), other))
        .max_by(|a, b| a.0.total_cmp(&b.0));
    match nearest {
        None => "there are none".into(),
        Some((likeness, other)) if likeness >= 0.55 => format!("did you mean `{}`?", other.as_ref()),
        Some(_) => {
            let listed: Vec<_> = known.iter().take(LONGEST_LIST).map(|other| format!("`{}`", other.as_ref())).collect();
            let more = if known.len() > LONGEST_LIST { ", …" } else { "" };
            format!("choose from {}{more}", listed.join(", "))
        }
    }
}
