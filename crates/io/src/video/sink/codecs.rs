//! Decides which default FFmpeg options suit the encoder that the user's `options` select.

/// Matched as prefixes, because a stream specifier may follow, as in `-c:v:0`.
const CODEC_OPTIONS: [&str; 3] = ["-c:v", "-codec:v", "-vcodec"];
const HARDWARE_SUFFIXES: [&str; 9] =
    ["_nvenc", "_qsv", "_amf", "_vaapi", "_videotoolbox", "_mf", "_v4l2m2m", "_vulkan", "_d3d12va"];
const RATE_OPTIONS: [&str; 10] =
    ["-b", "-vb", "-cq", "-qp", "-qp_i", "-q", "-qscale", "-global_quality", "-rc", "-rc_mode"];

/// If `options` name several video encoders, FFmpeg uses the last.
fn selected_encoder(options: &[String]) -> Option<&str> {
    let selects_codec = |option: &str| {
        matches!(option, "-c" | "-codec" | "-c:0" | "-codec:0")
            || CODEC_OPTIONS.iter().any(|prefix| option.starts_with(prefix))
    };
    options.windows(2).rfind(|pair| selects_codec(&pair[0])).map(|pair| pair[1].as_str())
}

/// Other encoders have a `-preset` and a `-tune` too, and refuse x264's values.
pub fn takes_x264_presets(options: &[String]) -> bool {
    selected_encoder(options).is_none_or(|name| matches!(name, "h264" | "hevc" | "libx264" | "libx264rgb" | "libx265"))
}

/// A hardware encoder ignores `-crf`. Without a bitrate or a quality, it defaults to a bitrate that is far too low.
pub fn needs_bitrate(options: &[String]) -> bool {
    let sets_rate = |option: &String| {
        let (name, streams) = option.split_once(':').unwrap_or((option, "v"));
        RATE_OPTIONS.contains(&name) && !streams.starts_with('a')
    };
    selected_encoder(options).is_some_and(|name| HARDWARE_SUFFIXES.iter().any(|suffix| name.ends_with(suffix)))
        && !options.iter().any(sets_rate)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn presets_go_to_x264_and_x265_and_a_bitrate_to_hardware_without_rate_options() {
        for (options, expected) in [
            ("", (true, false)),
            ("-c:a libopus -crf 12", (true, false)),
            ("-c:v h264_qsv -c:v libx265", (true, false)),
            ("-vcodec libsvtav1", (false, false)),
            ("-c:v h264_nvenc -preset p4 -cq 20", (false, false)),
            ("-codec:v:0 h264_qsv -b:v 9M", (false, false)),
            ("-c:v h264_videotoolbox -b:a 320k", (false, true)),
        ] {
            let words: Vec<_> = options.split_whitespace().map(String::from).collect();
            assert_eq!((takes_x264_presets(&words), needs_bitrate(&words)), expected, "{options}");
        }
    }
}
