//! Clips as people bring them: their timing in every container, seeking, and their colours.

use crate::harness::{PROGRAM, Sandbox, assert_near, is_near, mean_color};

const ORANGE: [f32; 3] = [200.0 / 255.0, 100.0 / 255.0, 40.0 / 255.0];

/// FFmpeg arguments for that many frames at ten a second, whose grey rises by 4 of 219 levels each.
pub fn ramp(frames: usize) -> String {
    format!("-f lavfi -i color=s=32x32:r=10:d={},format=yuv420p,geq=16+4*N:128:128", frames as f64 / 10.0)
}

impl Sandbox {
    /// Renders a stage at 10 ticks a second, and returns which frame of a `ramp` each tick shows.
    pub fn ramp_frames(&self, stage: &str, ticks: usize, events: &str) -> Vec<usize> {
        self.write("show.yaml", format!("tick_rate: 10\nbpm: 120\nscenes: [{{ name: a, source: [{stage}] }}]"));
        self.write("events.jsonl", events);
        let flags = format!("--size 8x8 --no-flash-guard --events events.jsonl --seconds {}", ticks as f64 / 10.0);
        self.run_ok(PROGRAM, &format!("render show.yaml --out out/%d.png {flags}"));
        let frame = |tick| (mean_color(&self.read_image(&format!("out/{tick}.png")))[1] * 219.0 / 4.0).round() as usize;
        (0..ticks).map(frame).collect()
    }

    fn picture_of(&self, stages: &str, flags: &str) -> image::RgbImage {
        self.write("show.yaml", format!("scenes: [{{ name: a, source: [{stages}] }}]"));
        self.run_ok(PROGRAM, &format!("render show.yaml --out out.png --no-flash-guard {flags}"));
        self.read_image("out.png")
    }
}

#[test]
fn every_container_loops_without_a_seam_and_plays_backward_from_any_point() {
    let sandbox = Sandbox::new();
    let events = r#"{"t": 0.2, "osc": "/fx/video/position", "args": [0.9]}"#;
    for (options, file) in [
        ("-c:v libx264 -qp 1 -bf 2 -g 12", "b-frames.avi"),
        ("-c:v libx264 -qp 1 -bf 2 -g 12", "groups.ts"),
        ("-c:v libx264 -qp 1 -g 999", "one-key.ts"),
        ("-c:v mpeg2video -q:v 1 -bf 2 -g 12", "program.mpg"),
        ("-f lavfi -i sine=d=5.3 -c:v libx264 -qp 1 -g 12 -output_ts_offset 7", "offset.mkv"),
        ("-c:v libvpx-vp9 -lossless 1 -live 1", "no-length.webm"),
        ("-c:v libx264 -qp 1 -f h264", "raw.h264"),
        ("-c:v hap -format hap_q", "hap.mov"),
        ("-c:v libwebp_anim -lossless 1 -pix_fmt bgra", "animated.webp"),
        ("-pix_fmt gray", "grey.gif"),
    ] {
        sandbox.ffmpeg(&format!("{} {options} {file}", ramp(50)));
        let forward = sandbox.ramp_frames(&format!("video: {{ file: {file}, beats: 10 }}"), 10, events);
        assert_eq!(forward, [0, 1, 45, 46, 47, 48, 49, 0, 1, 2], "{file}");
        let backward = sandbox.ramp_frames(&format!("video: {{ file: {file}, speed: -4 }}"), 14, "");
        assert_eq!(backward, (0..14).map(|tick| (99 - 4 * tick) % 50).collect::<Vec<_>>(), "{file}");
    }
}

#[test]
fn a_trimmed_a_joined_and_a_held_clip_last_as_long_as_what_they_show() {
    let sandbox = Sandbox::new();
    sandbox.ffmpeg(&format!("{} -qp 1 whole.mp4 -qp 1 -frames:v 3 part.ts", ramp(10)));
    sandbox.ffmpeg("-ss 0.6 -i whole.mp4 -c copy trimmed.mp4");
    sandbox.write("joined.ts", std::fs::read(sandbox.path("part.ts")).unwrap().repeat(2));
    sandbox.ffmpeg(&format!("{} -pix_fmt gray -final_delay 30 held.gif", ramp(3)));
    let played = |settings: &str| sandbox.ramp_frames(&format!("video: {{ file: {settings} }}"), 8, "");
    assert_eq!(played("trimmed.mp4"), [6, 7, 8, 9, 6, 7, 8, 9]);
    assert_eq!(played("joined.ts, play: once"), [0, 1, 2, 0, 1, 2, 2, 2]);
    assert_eq!(played("held.gif"), [0, 1, 2, 2, 2, 0, 1, 2]);
    assert_eq!(played("whole.mp4, play: bounce, in: 0.2, out: 0.5"), [2, 3, 4, 4, 3, 2, 2, 3]);
}

#[test]
fn numbered_pictures_play_as_a_clip_without_ffmpeg() {
    let mut sandbox = Sandbox::new();
    sandbox.write("frames/notes.txt", "");
    sandbox.ffmpeg(&format!("{} -start_number 98 frames/f%d.png", ramp(4)));
    sandbox.env.push(("PATH", "/nowhere".into()));
    for file in ["frames", "frames/f%d.png"] {
        assert_eq!(sandbox.ramp_frames(&format!("video: {{ file: '{file}', fps: 10 }}"), 6, ""), [0, 1, 2, 3, 0, 1]);
    }
    let events = r#"{"t": 0.1, "osc": "/fx/image/clip", "args": ["f100"]}"#;
    assert_eq!(sandbox.ramp_frames("image: { file: frames, clip: 2 }", 2, events), [1, 2]);
    assert_eq!(sandbox.ramp_frames("image: { file: [frames/f101.png, frames/f100.png] }", 2, events), [3, 2]);
}

#[test]
fn hdr_and_wide_gamuts_show_the_colour_that_was_filmed() {
    let sandbox = Sandbox::new();
    // The sRGB colour goes to light, with white at 203 nits, and from there to each encoding.
    let source = "-f lavfi -i color=0xc86428:s=32x32:d=0.2,format=gbrp";
    for (transfer, primaries, per_channel, tolerance) in [
        ("arib-std-b67", "bt2020", 0, 0.04),
        ("arib-std-b67", "bt2020", 1, 0.04),
        ("smpte2084", "bt2020", 0, 0.015),
        ("iec61966-2-1", "smpte432", 0, 0.015),
    ] {
        let convert = format!("zscale=tin=iec61966-2-1:pin=bt709:t={transfer}:p={primaries}:m=bt2020nc:npl=203");
        let tags = format!("-color_trc {transfer} -color_primaries {primaries} -colorspace bt2020nc");
        sandbox.ffmpeg(&format!(
            "{source} -vf {convert}:agamma={per_channel},format=yuv420p10le {tags} -c:v ffv1 clip.mkv"
        ));
        let found = mean_color(&sandbox.picture_of("video: { file: clip.mkv }", "--size 8x8 --seconds 0.1"));
        assert!(is_near(found, ORANGE, tolerance), "{transfer}: {found:?}");
    }
}

#[test]
fn a_change_of_size_and_matrix_midway_keeps_the_colour_and_the_shape() {
    let sandbox = Sandbox::new();
    let part = |size: &str, matrix: &str, tag: &str| {
        let source = format!("-f lavfi -i color=0xc86428:s={size}:r=10:d=0.5,format=rgb24");
        sandbox
            .ffmpeg(&format!("{source} -vf scale=out_color_matrix={matrix},format=yuv420p -colorspace {tag} part.ts"));
        std::fs::read(sandbox.path("part.ts")).unwrap()
    };
    sandbox.write("clip.ts", [part("64x64", "bt709", "bt709"), part("96x48", "bt601", "smpte170m")].concat());
    for (seconds, share) in [(0.3, 1.0), (0.8, 0.5)] {
        let picture = sandbox.picture_of("video: { file: clip.ts }", &format!("--size 32x32 --seconds {seconds}"));
        assert_near(mean_color(&picture), ORANGE.map(|part| part * share), 0.015);
    }
}

#[test]
fn every_kind_of_alpha_shows_what_lies_beneath_at_any_size() {
    let sandbox = Sandbox::new();
    let palette = "-vf split[a][b];[a]palettegen[p];[b][p]paletteuse -c:v png";
    for (source, options, key, expected) in [
        ("red@0.5", "-c:v hap -format hap_alpha", "", [0.735, 0.0, 0.735]),
        ("0x800000@0.5", "-c:v hap -format hap_alpha", "premultiplied: true", [0.735, 0.0, 0.735]),
        ("0x800000@0.5", "-c:v qtrle", "premultiplied: true", [0.735, 0.0, 0.735]),
        ("red@0.0", palette, "", [0.0, 0.0, 1.0]),
    ] {
        sandbox.ffmpeg(&format!("-f lavfi -i color={source}:s=32x32:d=0.2,format=rgba {options} clip.mov"));
        for size in ["4x4", "32x32"] {
            let stages = format!("solid: {{ color: blue }}, video: {{ file: clip.mov, {key} }}");
            let found = mean_color(&sandbox.picture_of(&stages, &format!("--size {size} --seconds 0.1")));
            assert!(is_near(found, expected, 0.03), "{options} {key} at {size}: {found:?}");
        }
    }
    // Scaling down must not let the green of transparent pixels into the red ones.
    sandbox.ffmpeg("-f lavfi -i color=s=64x64:d=0.1,format=gbrap,geq=r=255*mod(X\\,2):g=255*mod(X+1\\,2):b=0:a=255*mod(X\\,2) -c:v png fringe.mov -frames:v 1 fringe.png");
    for file in ["fringe.mov", "fringe.png"] {
        let found = mean_color(&sandbox.picture_of(&format!("video: {{ file: {file} }}"), "--size 8x8 --seconds 0.1"));
        assert!(is_near(found, [0.735, 0.0, 0.0], 0.03), "{file}: {found:?}");
    }
}

#[test]
fn interlaced_footage_shows_one_field_at_a_time() {
    let sandbox = Sandbox::new();
    // A bar that is in another place in each field.
    let fields = "-f lavfi -i color=s=64x32:r=20:d=1,format=yuv420p,geq=16+219*eq(floor(X/8)\\,mod(N\\,8)):128:128";
    sandbox
        .ffmpeg(&format!("{fields} -vf interlace=lowpass=0 -flags +ildct+ilme -c:v mpeg2video -q:v 1 -top 1 clip.ts"));
    for (seconds, bar) in [(0.23, 4), (0.28, 5)] {
        let picture = sandbox.picture_of("video: { file: clip.ts }", &format!("--size 64x32 --seconds {seconds}"));
        let is_lit =
            |column: u32| (8..24).map(|row| picture.get_pixel(8 * column + 4, row)[1] > 128).collect::<Vec<_>>();
        assert!((0..8).all(|column| is_lit(column) == [column == bar; 16]), "at {seconds} s");
    }
}

#[test]
fn a_clip_keeps_the_detail_that_its_scale_can_show() {
    let sandbox = Sandbox::new();
    sandbox.ffmpeg("-f lavfi -i color=s=64x64:d=0.2,format=gray,geq=255*mod(X\\,2) -c:v ffv1 stripes.mkv");
    let picture = sandbox.picture_of("video: { file: stripes.mkv, scale: 4 }", "--size 16x16 --seconds 0.1");
    assert!(picture.get_pixel(8, 8)[0].abs_diff(picture.get_pixel(9, 8)[0]) > 200);
}

#[test]
fn a_journal_of_frame_numbers_still_replays() {
    let sandbox = Sandbox::new();
    sandbox.ffmpeg(&format!("{} -pix_fmt gray -final_delay 90 clip.gif", ramp(10)));
    let setlist = "scenes: [{ name: a, source: [video: { file: clip.gif }] }]";
    let journal = [
        r#"{"t": 0, "start": {"folder": ".", "scene": 0, "size": "8x8", "learned": "mappings: []"}}"#.into(),
        format!(r#"{{"t": 0, "file": {{"path": "show.yaml", "text": "{setlist}"}}}}"#),
        r#"{"t": 0, "load": {"config": null, "setlists": [["show.yaml", false]], "numbered": [0], "flash_guard": false}}"#.into(),
        r#"{"t": 0, "frames": {"0 a/fx/video/file": 27}}"#.into(),
    ];
    sandbox.write("night.jsonl", journal.join("\n"));
    sandbox.run_ok(PROGRAM, "render --events night.jsonl --seconds 0.1 --out out.png");
    assert_near(mean_color(&sandbox.read_image("out.png")), [28.0 / 219.0; 3], 0.008);
}
