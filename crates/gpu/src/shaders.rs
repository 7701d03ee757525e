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
    FLAT: "cover" "flat";
    FRAME: "frame" "decode";
    GUARD: "prelude" "pipeline" "decode" "limiter" "neighbours" "flashes" "guard";
    GUIDES: "table" "guides";
    LIMIT: "cover" "prelude" "pipeline" "decode" "limiter" "neighbours" "limit";
    LIMITED: "cover" "limited";
    MASKS: "cover" "table" "masks";
    MIX: "cover" "mix";
    NV12: "cover" "yuv" "nv12";
    OPAQUE: "cover" "opaque";
    PATTERN: "cover" "pattern";
    PROJECT: "project";
    SAMPLES: "cover" "decode" "samples";
    SCALE: "cover" "scale";
    SHRINK: "cover" "shrink";
    STRAIGHT: "cover" "prelude" "pipeline" "decode" "straight";
    WARP: "table" "warp";
    WATCH: "prelude" "pipeline" "decode" "limiter" "flashes" "watch";
    YUY2: "cover" "yuv" "yuy2";
}
