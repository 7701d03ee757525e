//! Which of our encoder options suit the encoder that a user's `options` choose.

/// Each also with a stream's specifier, as in `-c:v:0`.
const CHOOSERS: [&str; 3] = ["-c:v", "-codec:v", "-vcodec"];
const HARDWARE: [&str; 9] =
    ["_nvenc", "_qsv", "_amf", "_vaapi", "_videotoolbox", "_mf", "_v4l2m2m", "_vulkan", "_d3d12va"];
const RATE_CONTROLS: [&str; 10] =
    ["-b", "-vb", "-cq", "-qp", "-qp_i", "-q", "-qscale", "-global_quality", "-rc", "-rc_mode"];

/// The video encoder that `options` name last.
fn encoder(options: &[String]) -> Option<&str> {
    let chooses = |option: &str| {
        matches!(option, "-c" | "-codec" | "-c:0" | "-codec:0")
            || CHOOSERS.iter().any(|start| option.starts_with(start))
    };
    options.windows(2).rfind(|pair| chooses(&pair[0])).map(|pair| pair[1].as_str())
}

/// Other encoders have a `-preset` and a `-tune` too, and refuse x264's values.
pub fn takes_x264_presets(options: &[String]) -> bool {
    encoder(options).is_none_or(|name| matches!(name, "h264" | "hevc" | "libx264" | "libx264rgb" | "libx265"))
}

/// A hardware encoder ignores `-crf`, and unless it is told a rate or a quality takes one that is far too low.
pub fn needs_bitrate(options: &[String]) -> bool {
    let sets_rate = |option: &String| {
        let (name, streams) = option.split_once(':').unwrap_or((option, "v"));
        RATE_CONTROLS.contains(&name) && !streams.starts_with('a')
    };
    encoder(options).is_some_and(|name| HARDWARE.iter().any(|end| name.ends_with(end)))
        && !options.iter().any(sets_rate)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn presets_go_only_to_x264_and_x265_and_a_bitrate_only_to_hardware_that_was_told_none() {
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
