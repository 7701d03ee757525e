//! The embedded effects and the user's shaders that the page can add.

use std::{path::Path, sync::LazyLock};

use serde::Serialize;

use super::{
    kind::MediaKind,
    walk::{Walk, name_of},
};
use crate::http::shipped::picture_url;
use afterimage_core::{
    effect::{Effect, EffectLibrary, SHADERS},
    files::read_text,
    folders::ShowFolders,
    param::ParamKind,
};

/// The reply to `/api/effects`. The first use parses every effect.
pub static EMBEDDED: LazyLock<Vec<EffectInfo>> = LazyLock::new(|| {
    let mut library = EffectLibrary::default();
    let effects = EffectLibrary::names().into_iter().filter_map(|name| library.embedded(name)?.ok());
    effects.map(|effect| effect_info(&effect)).collect()
});

/// The reply to `/api/shaders`: the WGSL and ISF files in the show's folders. They are not read, since there may be
/// thousands.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ShaderList {
    pub folders: Vec<ShaderFolder>,
    /// Whether a limit has left some out.
    pub is_cut: bool,
}

/// An embedded effect.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct EffectInfo {
    pub name: String,
    /// The heading to list it under.
    pub group: String,
    pub description: String,
    /// The chain that it is meant for: `source`, `loop` or `post`.
    pub chain: &'static str,
    /// A URL.
    pub picture: Option<String>,
    /// The parameter without which it does nothing, and what that names: `image`, `video`, `lut` or `layer`.
    #[cfg_attr(test, ts(type = r#"[string, "image" | "video" | "lut" | "layer"] | null"#))]
    pub needs: Option<(String, &'static str)>,
}

/// A folder that holds shaders.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ShaderFolder {
    pub name: String,
    /// As the setlist should write them.
    pub files: Vec<String>,
}

fn effect_info(effect: &Effect) -> EffectInfo {
    let needs = effect.params.iter().enumerate().find_map(|(index, param)| {
        let what = match param.kind {
            ParamKind::Image if effect.roles.file == Some(index) => "image",
            ParamKind::Video => "video",
            ParamKind::Lut => "lut",
            ParamKind::Layer => "layer",
            _ => return None,
        };
        Some((param.name.clone(), what))
    });
    EffectInfo {
        name: effect.name.clone(),
        group: effect.group.clone(),
        description: effect.description.clone(),
        chain: effect.chain.name(),
        picture: picture_url("effects", &effect.name),
        needs,
    }
}

/// The WGSL of the embedded effect with exactly that name.
pub fn embedded_source(name: &str) -> Option<&'static str> {
    SHADERS.get_file(format!("{name}.wgsl")).filter(|_| EffectLibrary::names().contains(&name))?.contents_utf8()
}

/// Whether it is one of the WGSL files that `afterimage init` writes, unchanged.
fn is_copy_of_embedded(path: &Path) -> bool {
    let originals = ["", "lib/", "transitions/"].map(|folder| SHADERS.get_file(format!("{folder}{}", name_of(path))));
    let mut originals = originals.into_iter().flatten();
    originals.any(|original| read_text(path).is_ok_and(|text| text.as_bytes() == original.contents()))
}

/// It blocks on the disk.
pub fn shaders_in(folders: &ShowFolders) -> ShaderList {
    let mut walk = Walk::everywhere(folders);
    let shaders = walk.by_ref().filter_map(|folder| {
        let files = folder.files.iter().filter(|(path, kind)| *kind == MediaKind::Shader && !is_copy_of_embedded(path));
        let files: Vec<_> = files.map(|(path, _)| folders.written(path)).collect();
        (!files.is_empty()).then(|| ShaderFolder { name: name_of(&folder.path), files })
    });
    ShaderList { folders: shaders.collect(), is_cut: walk.is_cut }
}
