//! Matches names as people type them: by a part, or by suggesting the nearest to a misspelt one.

/// Whether `name` contains `part`, in any letter case.
pub fn has_part(name: &str, part: &str) -> bool {
    name.to_lowercase().contains(&part.to_lowercase())
}

/// The remedy for an unknown `name`: "did you mean …?" with the nearest of the `known` names or, if none is near,
/// "choose from …" with the first 24.
pub fn remedy<S: AsRef<str>>(name: &str, known: impl IntoIterator<Item = S>) -> String {
    const MAX_LISTED: usize = 24;
    // Comparing the thousands of names of a bank would take a show longer than a frame.
    const MAX_COMPARED: usize = 500;
    let known: Vec<S> = known.into_iter().collect();
    // The cut bounds the time that a long name from the network can take.
    let name: String = name.chars().take(100).flat_map(char::to_lowercase).collect();
    let is_compared = |other: &&S| known.len() <= MAX_COMPARED || has_part(other.as_ref(), &name);
    let nearest = known
        .iter()
        .filter(is_compared)
        .take(MAX_COMPARED)
        .map(|other| (strsim::normalized_damerau_levenshtein(&name, &other.as_ref().to_lowercase()), other))
        .max_by(|a, b| a.0.total_cmp(&b.0));
    match nearest {
        _ if known.is_empty() => "there are none".into(),
        Some((similarity, other)) if similarity >= 0.55 => format!("did you mean `{}`?", other.as_ref()),
        _ => {
            let listed: Vec<_> = known.iter().take(MAX_LISTED).map(|other| format!("`{}`", other.as_ref())).collect();
            let more = if known.len() > MAX_LISTED { ", …" } else { "" };
            format!("choose from {}{more}", listed.join(", "))
        }
    }
}
