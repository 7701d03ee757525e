//! The routes for the show's media and shaders. docs/media.md describes what the page does with them.
//!
//! Every path in a request is written as in the setlist, and is refused unless it lies in the `ShowFolders`.

mod admission;
mod dependents;
mod effects;
mod files;
mod kind;
mod listing;
mod names;
mod presets;
mod refusal;
mod shader_pictures;
mod shaders;
mod state;
mod upload;
mod walk;

use std::sync::Arc;

use axum::{Extension, Router, extract::DefaultBodyLimit, routing::get};

use super::server::Server;
use crate::storage::shader_file::MAX_SHADER_BYTES;
#[cfg(test)]
pub use {
    effects::{EffectInfo, ShaderFolder, ShaderList},
    files::Uploaded,
    kind::MediaKind,
    listing::{MediaItem, MediaListing},
    shaders::{ShaderOutcome, ShaderText},
};

pub fn routes() -> Router<Arc<Server>> {
    // A request holds two versions of a shader, with JSON's escapes.
    let shader_limit = DefaultBodyLimit::max(3 * MAX_SHADER_BYTES as usize);
    Router::new()
        .route("/media", get(files::list))
        .route("/media/preview", get(files::preview))
        .route("/media/upload", get(files::may_upload).post(files::upload))
        .route("/effects", get(shaders::embedded))
        .route("/effects/source", get(shaders::embedded_source))
        .route("/shaders", get(shaders::list))
        .route("/shader", get(shaders::read).put(shaders::write).layer(shader_limit))
        .route("/shader/picture", get(shaders::picture))
        .route("/presets/picture", get(presets::picture))
        .route("/presets/favourites", get(presets::favourites).put(presets::mark_favourite))
        .layer(Extension(Arc::new(state::MediaState::default())))
}
