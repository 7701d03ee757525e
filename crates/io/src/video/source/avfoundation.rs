//! Parses FFmpeg's lists of macOS cameras and their modes, and chooses a mode.
//!
//! Without a size, FFmpeg takes a camera's last format, which is often portrait. It also refuses any rate that is not
//! within 0.01 of a mode's highest.

use std::cmp::Reverse;

use afterimage_core::size::Size;

/// Asking for a rate that no camera has makes FFmpeg list the supported modes.
pub const IMPOSSIBLE_FPS: &str = "99999";
const DEFAULT_FPS: f64 = 30.0;
const MIN_SMOOTH_FPS: f64 = 23.0;
/// Relative. It lets `fps: 60` match 59.94.
const FPS_TOLERANCE: f64 = 0.005;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CameraMode {
    pub size: Size,
    pub fps: f64,
}

/// Parses each camera's name and index from lines like `[AVFoundation indev @ 0x1] [info] [0] Name`.
pub fn parse_devices(log: &str) -> Vec<[String; 2]> {
    let lines = log
        .lines()
        .skip_while(|line| !line.contains("video devices:"))
        .take_while(|line| !line.contains("audio devices:"));
    lines
        .filter_map(|line| line.split_once("[info] [")?.1.split_once("] ").map(|(id, name)| [name.into(), id.into()]))
        .collect()
}

/// macOS lists screens among the cameras.
pub fn is_screen(name: &str) -> bool {
    name.starts_with("Capture screen ")
}

/// The name or index to pass to FFmpeg for one of `all` cameras.
///
/// An index can move to another camera before FFmpeg starts, so the name is used unless FFmpeg would misread it. FFmpeg
/// reads digits as an index and a colon as the start of a microphone's name, and matches names by prefix.
pub fn input_name<'a>([name, index]: &'a [String; 2], all: &[[String; 2]]) -> &'a str {
    let is_unambiguous = name.starts_with(char::is_alphabetic) && !name.contains(':');
    if is_unambiguous && all.iter().filter(|[other, _]| other.starts_with(name)).count() == 1 { name } else { index }
}

/// Parses lines like `[avfoundation @ 0x1] [error]   1280x720@[15.000000 30.000000]fps`.
pub fn parse_modes(log: &str) -> Vec<CameraMode> {
    let mode = |line: &str| {
        let (before, rates) = line.trim_end().strip_suffix("]fps")?.rsplit_once("@[")?;
        let (size, fps) = (before.rsplit(' ').next()?.parse().ok()?, rates.rsplit(' ').next()?.parse().ok()?);
        (0.1..=1000.0).contains(&fps).then_some(CameraMode { size, fps })
    };
    log.lines().filter_map(mode).collect()
}

/// Chooses among the modes that match the configured `size` and `fps`. In order, it prefers landscape, a smooth frame
/// rate, the largest size up to 1080p, and the rate nearest to 30.
pub fn best_mode(modes: &[CameraMode], size: Option<Size>, fps: Option<f64>) -> Option<CameraMode> {
    let fits = |mode: &&CameraMode| {
        size.is_none_or(|size| size == mode.size) && fps.is_none_or(|fps| (mode.fps / fps - 1.0).abs() < FPS_TOLERANCE)
    };
    let rank = |mode: &&CameraMode| {
        let Size { width, height } = mode.size;
        let is_large = width > Size::FULL_HD.width || height > Size::FULL_HD.height;
        let pixels = i64::from(width) * i64::from(height) * if is_large { -1 } else { 1 };
        let distance = ((mode.fps - fps.unwrap_or(DEFAULT_FPS)).abs() * 1000.0) as u64;
        (width > height, mode.fps >= MIN_SMOOTH_FPS, pixels, Reverse(distance))
    };
    modes.iter().filter(fits).max_by_key(rank).copied()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn log(level: &str, lines: &[&str]) -> String {
        lines.iter().map(|line| format!("[AVFoundation indev @ 0x1] [{level}] {line}\n")).collect()
    }

    fn choose(listed: &[&str], size: Option<Size>, fps: Option<f64>) -> Option<String> {
        best_mode(&parse_modes(&log("error", listed)), size, fps).map(|mode| format!("{} {}", mode.size, mode.fps))
    }

    #[test]
    fn cameras_are_listed_without_microphones_and_opened_by_name_if_unambiguous() {
        let lines = ["video devices:", "[0] Cam Link 4K", "[1] Cam Link", "[2] 4K Card", "audio devices:", "[0] Mic"];
        let all = parse_devices(&log("info", &lines));
        assert_eq!(all.iter().map(|camera| input_name(camera, &all)).collect::<Vec<_>>(), ["Cam Link 4K", "1", "2"]);
    }

    #[test]
    fn best_mode_prefers_landscape_and_matches_a_capture_cards_fractional_rate() {
        let webcam = [
            "Supported modes:",
            "  640x480@[15.000000 30.000000]fps",
            "  1920x1080@[15.000000 60.000000]fps",
            "  1920x1080@[15.000000 30.000000]fps",
            "  3840x2160@[15.000000 30.000000]fps",
            "  1552x1552@[15.000000 30.000000]fps",
            "  1080x1920@[15.000000 30.000000]fps",
        ];
        assert_eq!(choose(&webcam, None, None).unwrap(), "1920x1080 30");
        assert_eq!(choose(&webcam, Some(Size::new(1080, 1920)), None).unwrap(), "1080x1920 30");
        assert_eq!(choose(&webcam, Some(Size::HD), None), None);
        let card = ["  1920x1080@[5.000000 5.000000]fps", "  1280x720@[59.940180 59.940180]fps"];
        assert_eq!([None, Some(60.0)].map(|fps| choose(&card, None, fps).unwrap()), ["1280x720 59.94018"; 2]);
    }

    #[test]
    fn no_log_makes_the_parsers_panic() {
        let line = "(\\[info\\] \\[|video devices:|@\\[|\\]fps|\\] |[0-9]{1,11}|x|\\.|NaN|-| |é|\n){0,24}|[0-9]{1,11}x[0-9]{1,11}@\\[1 [0-9e.]{1,5}\\]fps";
        afterimage_core::testing::check(2000, (line, any::<Option<f64>>()), |(log, fps)| {
            let (all, modes) = (parse_devices(&log), parse_modes(&log));
            assert!(all.iter().all(|camera| camera.iter().any(|part| part == input_name(camera, &all))));
            assert!(best_mode(&modes, None, fps).is_none_or(|mode| modes.contains(&mode)));
        });
    }
}
