//! The renderer's own shaders, each concatenated from files in `shaders/lib`.

macro_rules! shaders {
    ($($name:ident: $($file:literal)+;)*) => {
        $(pub const $name: &str = concat!($(include_str!(concat!("../../../shaders/lib/", $file, ".wgsl"))),+);)*
        #[cfg(test)]
        pub const ALL: &[(&str, &str)] = &[$((stringify!($name), $name)),*];
    };
}

shaders! {
    BLACK: "cover" "black";
    FADE: "fade";
    FRAME: "frame" "decode";
    GUARD: "prelude" "pipeline" "decode" "limiter" "neighbours" "guard";
    LIMIT: "cover" "prelude" "pipeline" "decode" "limiter" "neighbours" "limit";
    LIMITED: "cover" "limited";
    NV12: "cover" "nv12";
    PATTERN: "cover" "pattern";
    PROJECT: "project";
    SCALE: "cover" "scale";
    SHRINK: "cover" "shrink";
}
