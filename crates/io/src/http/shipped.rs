//! The embedded scenes as the page lists them, and the manual's pictures of those and of the embedded effects.

use axum::{
    Json,
    extract::Path,
    http::{StatusCode, header},
    response::IntoResponse,
};
use include_dir::{Dir, include_dir};
use serde::Serialize;

use afterimage_core::setlist::{embedded_names, embedded_text};

static PICTURES: [(&str, Dir); 2] = [
    ("effects", include_dir!("$CARGO_MANIFEST_DIR/../../docs/pictures/effects")),
    ("scenes", include_dir!("$CARGO_MANIFEST_DIR/../../docs/pictures/scenes")),
];

/// One item in the reply to `/api/scenes`.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ShippedScene {
    /// The name of its embedded setlist.
    pub setlist: &'static str,
    pub name: &'static str,
    pub description: &'static str,
    /// A URL.
    pub picture: Option<String>,
}

fn picture_file(folder: &str, name: &str) -> Option<&'static [u8]> {
    Some(PICTURES.iter().find(|(known, _)| *known == folder)?.1.get_file(name)?.contents())
}

/// The URL of the picture that scripts/gallery made of an effect or a scene.
pub fn picture_url(folder: &str, name: &str) -> Option<String> {
    let name = format!("{}.jpg", name.replace(' ', "-"));
    picture_file(folder, &name).map(|_| format!("/api/pictures/{folder}/{name}"))
}

pub async fn picture(Path((folder, name)): Path<(String, String)>) -> Result<impl IntoResponse, StatusCode> {
    let file = picture_file(&folder, &name).ok_or(StatusCode::NOT_FOUND)?;
    Ok(([(header::CONTENT_TYPE, "image/jpeg"), (header::CACHE_CONTROL, "private, max-age=3600")], file))
}

/// A scene's description is the comment above it. Loading the setlists would drop that, and take seconds.
fn scenes_of(setlist: &'static str) -> impl Iterator<Item = ShippedScene> {
    let lines = embedded_text(setlist).unwrap_or_default().lines();
    lines.clone().zip(lines.skip(1)).filter_map(move |(above, line)| {
        let (name, description) = (line.strip_prefix("  - name: ")?, above.strip_prefix("  # ").unwrap_or_default());
        Some(ShippedScene { setlist, name, description, picture: picture_url("scenes", &format!("{setlist}-{name}")) })
    })
}

pub async fn scenes() -> Json<Vec<ShippedScene>> {
    Json(embedded_names().into_iter().flat_map(scenes_of).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use afterimage_core::setlist::Setlist;

    #[test]
    fn every_shipped_scene_is_listed_with_a_description_and_a_picture() {
        for name in embedded_names() {
            let (setlist, listed) = (Setlist::open(name.as_ref(), &[]).unwrap(), Vec::from_iter(scenes_of(name)));
            let own = setlist.scenes.iter().filter(|scene| scene.included_from.is_none());
            assert!(own.map(|scene| &scene.name).eq(listed.iter().map(|scene| scene.name)), "{name}");
            assert!(listed.iter().all(|scene| scene.picture.is_some() && !scene.description.is_empty()), "{name}");
        }
    }
}
