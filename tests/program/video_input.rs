//! Video input from clips, cameras and streams, through a real FFmpeg.

use crate::{
    harness::{PROGRAM, Sandbox, assert_near, eventually, free_port, mean_color, output_text},
    live::{BLACK, BLUE, RED},
};

const TEAL: [f32; 3] = [32.0 / 255.0, 192.0 / 255.0, 96.0 / 255.0];
/// FFmpeg arguments for a one-second clip of ten frames, whose red levels are 0, 25, 50 and so on.
pub const COUNTER: &str = "-f lavfi -i color=s=16x16:r=10:d=1,format=gbrp,geq=r=N*25:g=0:b=0";

fn setlist_with(stage: &str) -> String {
    format!("scenes: [{{ name: a, source: [{stage}] }}]")
}

impl Sandbox {
    fn render(&self, setlist: &str, flags: &str) -> image::RgbImage {
        self.write("show.yaml", setlist);
        self.run_ok(PROGRAM, &format!("render show.yaml --seconds 0.1 --out out.png {flags}"));
        self.read_image("out.png")
    }

    /// Renders that many pictures, and returns which frame of `COUNTER` each shows.
    fn counter_frames(&self, setlist: &str, flags: &str, pictures: usize) -> Vec<u8> {
        self.write("show.yaml", setlist);
        self.run_ok(
            PROGRAM,
            &format!("render show.yaml --size 8x8 --out %d.png --fps 10 --seconds {} {flags}", pictures as f64 / 10.0),
        );
        (0..pictures).map(|n| (mean_color(&self.read_image(&format!("{n}.png")))[0] * 10.2).round() as u8).collect()
    }
}

#[test]
fn a_clip_keeps_its_speed_at_any_tick_rate_and_loops_without_a_gap() {
    let sandbox = Sandbox::new();
    // The first clip's audio is longer than its video.
    sandbox.ffmpeg(&format!("{COUNTER} -f lavfi -i sine=d=1.4 -pix_fmt yuv420p count.mp4"));
    sandbox.ffmpeg(&format!("{COUNTER} -c:v ffv1 count.mkv"));
    sandbox.ffmpeg(&format!("{COUNTER} -vf split[a][b];[a]palettegen[p];[b][p]paletteuse count.gif"));
    for (file, tick_rate) in [("count.mp4", 60), ("count.mkv", 10), ("count.gif", 140)] {
        let found = sandbox.counter_frames(
            &format!("tick_rate: {tick_rate}\n{}", setlist_with(&format!("video: {{ file: {file} }}"))),
            "",
            32,
        );
        assert_eq!(found, (0..32).map(|n| n % 10).collect::<Vec<_>>(), "{file}");
    }
}

#[test]
fn a_clip_has_a_speed_a_length_in_beats_and_a_restart() {
    let sandbox = Sandbox::new();
    sandbox.ffmpeg(&format!("{COUNTER} -c:v ffv1 count.mkv"));
    let with = |settings: &str| {
        format!("tick_rate: 10\nbpm: 120\n{}", setlist_with(&format!("video: {{ file: count.mkv, {settings} }}")))
    };
    assert_eq!(sandbox.counter_frames(&with("speed: 3"), "", 6), [0, 3, 6, 9, 2, 5]);
    assert_eq!(sandbox.counter_frames(&with("beats: 4"), "", 6), [0, 0, 1, 1, 2, 2]);
    sandbox.write("events.jsonl", r#"{"t": 0.3, "osc": "/fx/video/restart"}"#);
    assert_eq!(sandbox.counter_frames(&with(""), "--events events.jsonl", 6), [0, 1, 2, 0, 1, 2]);
}

#[test]
fn colours_are_correct_in_every_matrix_range_depth_and_layout() {
    let sandbox = Sandbox::new();
    // Without these flags, FFmpeg 7 writes a wrong colour into the last column of an odd width.
    let scale = "scale=flags=neighbor+full_chroma_inp";
    let yuv = |matrix: &str, range: &str, format: &str, tag: &str| {
        format!(
            "-vf {scale}:out_color_matrix={matrix}:out_range={range},format={format} -colorspace {tag} -color_range {range} -c:v ffv1"
        )
    };
    let encodings = [
        yuv("bt709", "tv", "yuv420p", "bt709"),
        yuv("bt601", "pc", "yuv422p", "smpte170m"),
        yuv("bt2020", "tv", "yuv420p10le", "bt2020nc"),
        yuv("bt709", "pc", "yuv444p12le", "bt709"),
        yuv("bt601", "tv", "yuv410p", "bt470bg"),
        format!("-vf {scale} -c:v mjpeg -q:v 1"),
        "-c:v ffv1 -pix_fmt bgr0".into(),
        "-c:v png -pix_fmt rgb48be".into(),
    ];
    for encoding in encodings {
        sandbox.ffmpeg(&format!("-f lavfi -i color=0x20c060:s=33x17:d=0.2,format=rgb24 {encoding} clip.mkv"));
        let found = mean_color(&sandbox.render(&setlist_with("video: { file: clip.mkv, fit: cover }"), "--size 16x8"));
        assert!(crate::harness::is_near(found, TEAL, 0.013), "{encoding}: {found:?}");
    }
}

#[test]
fn alpha_shows_what_lies_beneath() {
    let sandbox = Sandbox::new();
    for encoding in [
        "-c:v hap -format hap_alpha clip.mov",
        "-c:v prores_ks -profile:v 4444 clip.mov",
        "-c:v libvpx-vp9 clip.webm",
        "-c:v qtrle clip.mov",
    ] {
        sandbox.ffmpeg(&format!("-f lavfi -i color=red@0.5:s=32x32:d=0.2,format=rgba {encoding}"));
        let stages = format!("solid: {{ color: blue }}, video: {{ file: {} }}", encoding.rsplit(' ').next().unwrap());
        assert_near(mean_color(&sandbox.render(&setlist_with(&stages), "--size 8x8")), [0.735, 0.0, 0.735], 0.02);
    }
}

#[test]
fn rotation_and_pixel_aspect_give_the_shape_that_a_player_shows() {
    let sandbox = Sandbox::new();
    sandbox.ffmpeg("-f lavfi -i color=red:s=32x32:d=0.2,drawbox=w=16:c=blue:t=fill,setsar=2 wide.mp4");
    let corners = |file: &str| {
        let picture = sandbox.render(&setlist_with(&format!("video: {{ file: {file} }}")), "--size 40x40");
        [(4, 20), (35, 20), (20, 4), (20, 35)]
            .map(|(x, y)| picture.get_pixel(x, y).0.map(|level| f32::from(level / 128)))
    };
    assert_eq!(corners("wide.mp4"), [BLUE, RED, BLACK, BLACK]);
    // FFmpeg 6 changed how a rotation is written.
    if !sandbox.run("ffmpeg", "-display_rotation 90 -i wide.mp4 -c copy turned.mp4").status.success() {
        sandbox.ffmpeg("-i wide.mp4 -c copy -metadata:s:v rotate=90 turned.mp4");
    }
    assert_eq!(corners("turned.mp4"), [BLACK, BLACK, RED, BLUE]);
}

#[test]
fn ffmpeg_never_takes_a_file_name_for_an_option_protocol_or_pattern() {
    let sandbox = Sandbox::new();
    sandbox.ffmpeg("-f lavfi -i color=red:s=16x16:d=0.2 plain.mp4");
    for name in ["-y.mp4", "it's \"a\" clip: é.mp4", "concat:a|b.mp4", "100%d.mp4"] {
        std::fs::copy(sandbox.path("plain.mp4"), sandbox.path(name)).unwrap();
        sandbox.write("show.yaml", setlist_with(&format!("video: {{ file: {} }}", serde_json::json!(name))));
        let done = sandbox
            .command(PROGRAM, "render show.yaml --size 16x16 --seconds 0.1")
            .arg(format!("--out={name}.mkv"))
            .output()
            .unwrap();
        assert!(done.status.success(), "{}", output_text(&done));
        std::fs::rename(sandbox.path(&format!("{name}.mkv")), sandbox.path("out.mkv")).unwrap();
        sandbox.ffmpeg("-i out.mkv -frames:v 1 out.png");
        assert_near(mean_color(&sandbox.read_image("out.png")), RED, 0.03);
    }
}

#[test]
fn a_bad_clip_is_named_and_the_show_goes_on_until_it_is_fixed() {
    let mut sandbox = Sandbox::new();
    sandbox.ffmpeg("-f lavfi -i color=blue:s=64x36:d=2,noise=c0s=8:c0f=t -g 5 whole.mkv -g 5 whole.mp4");
    sandbox.ffmpeg("-f lavfi -i sine=d=0.2 song.mp3");
    for file in ["mkv", "mp4"] {
        let whole = std::fs::read(sandbox.path(&format!("whole.{file}"))).unwrap();
        sandbox.write(&format!("cut.{file}"), &whole[..whole.len() * 2 / 3]);
    }
    let cases = [("gone.mp4", "No such file"), ("song.mp3", "no video"), ("cut.mp4", "moov"), ("cut.mkv", "cut short")];
    for (file, cause) in cases {
        sandbox.write("show.yaml", setlist_with(&format!("video: {{ file: {file} }}")));
        let commands = ["check show.yaml", "render show.yaml --size 8x8 --out x.png"];
        for printed in
            commands.iter().take(if file == "cut.mkv" { 1 } else { 2 }).map(|command| sandbox.expect_exit(1, command))
        {
            assert!(printed.contains(file) && printed.contains(cause), "{printed}");
        }
    }
    let setlist = "scenes:
      - { name: a, source: [solid: { color: red }, video: { file: gone.mp4 }] }
      - { name: b, source: [video: { file: cut.mkv }] }
      - { name: c, source: [video: { file: song.mp3 }] }";
    let show = sandbox.play_headless(setlist, "");
    ["gone.mp4", "song.mp3"].into_iter().for_each(|file| show.wait_for_error(file));
    show.wait_for_color(RED);
    std::fs::rename(sandbox.path("whole.mp4"), sandbox.path("gone.mp4")).unwrap();
    show.wait_for_color(BLUE);
    assert!(!show.status()["errors"].to_string().contains("gone.mp4"));
    show.set("/scene/go", "b");
    show.wait_for_error("cut.mkv is cut short");
    show.wait_for_color(BLUE);
}

#[test]
fn without_ffmpeg_the_rest_works_and_video_says_how_to_get_it() {
    let mut sandbox = Sandbox::new();
    sandbox.write("clip.mp4", "");
    sandbox.env.push(("PATH", "/nowhere".into()));
    assert_eq!(mean_color(&sandbox.render(&setlist_with("solid, camera"), "--size 8x8")), [1.0; 3]);
    assert!(sandbox.run_ok(PROGRAM, "devices").contains("apt install ffmpeg"));
    assert!(sandbox.expect_exit(1, "render show.yaml --size 8x8 --out x.mp4").contains("apt install ffmpeg"));
    let show = sandbox.play_headless(&setlist_with("solid, video: { file: clip.mp4 }"), "--record x.mkv");
    sandbox.env.pop();
    show.wait_for_error("clip.mp4: it needs FFmpeg");
    show.wait_for_error("x.mkv: it needs FFmpeg");
    show.wait_for_color([1.0; 3]);
    assert!(!sandbox.path("x.mkv").exists() && show.value("/master/record") == false);
}

#[test]
fn stages_share_a_camera_which_is_held_and_reopened_when_it_dies() {
    let mut sandbox = Sandbox::new();
    let camera = "{ format: lavfi, device: 'color=0x20c060:s=64x36:r=15' }";
    sandbox.write("config.yaml", format!("cameras: {{ stage: {camera}, twin: {camera} }}"));
    let setlist = setlist_with("camera: { id: a, device: stage }, camera: { id: b, device: twin }, camera");
    let show = sandbox.play_headless(&setlist, "");
    show.wait_for_color(TEAL);
    show.wait_ticks(90);
    let [decoder] = sandbox.children(&show, "lavfi")[..] else { panic!("the camera is not open once") };
    sandbox.run_ok("kill", &format!("-KILL {decoder}"));
    sandbox.wait_for_log(&show, "FFmpeg has died");
    assert_near(mean_color(&show.frame()), TEAL, 0.02);
    show.wait_for_no_errors();
    assert_eq!(sandbox.children(&show, "lavfi").len(), 1);

    let rendered = sandbox.run(PROGRAM, "render show.yaml --size 8x8 --seconds 0.1 --out out.png");
    assert!(
        output_text(&rendered).contains("the camera `stage` is transparent")
            && mean_color(&sandbox.read_image("out.png")) == BLACK
    );
}

#[test]
fn bench_opens_no_camera() {
    let sandbox = Sandbox::new();
    sandbox.write("show.yaml", "scenes: [{ name: a, source: [dot] }, { name: b, source: [camera: { device: none }] }]");
    let printed = output_text(&sandbox.run(PROGRAM, "bench show.yaml --size 16x9 --frames 2 --page"));
    let mut mentions = printed.lines().filter(|line| line.contains("`none`"));
    assert!(mentions.clone().count() > 0 && mentions.all(|line| line.ends_with("is transparent")), "{printed}");
    assert!(printed.contains("a > b"), "{printed}");
}

#[test]
fn a_camera_stage_can_capture_the_screen() {
    let mut sandbox = Sandbox::with_display();
    sandbox.play(crate::live::COLORS, "--audio off --midi off --scene blue");
    let mut watcher = Sandbox::new();
    watcher.env.extend(sandbox.env.last().cloned());
    watcher.play_headless(&setlist_with("camera: { device: screen }"), "").wait_for_color(BLUE);
}

/// SVT-AV1 stands in for a hardware encoder: both reject x264's presets.
#[test]
fn options_can_choose_another_encoder_for_a_recording_and_a_stream() {
    let mut sandbox = Sandbox::new();
    sandbox.write(
        "config.yaml",
        "record: { options: -c:v libsvtav1 }\nstreams: [{ to: sent.mkv, format: matroska, options: -c:v libaom-av1 -cpu-used 8 -usage realtime }]",
    );
    let show = sandbox.play_headless(crate::live::COLORS, "--size 64x64 --record x.mkv");
    show.wait_ticks(120);
    eventually("the stream is written", || sandbox.path("sent.mkv").metadata().is_ok_and(|file| file.len() > 2000));
    assert_eq!(sandbox.stop(&show, Some("TERM")), Some(0));
    assert!(!sandbox.log(&show).contains("error: "), "{}", sandbox.log(&show));
    assert_eq!(sandbox.probe_streams("x.mkv")[0]["codec_name"], "av1");
}

#[test]
fn no_child_outlives_the_show_however_it_ends() {
    for signal in ["KILL", "TERM"] {
        let mut sandbox = Sandbox::new();
        sandbox.ffmpeg("-f lavfi -i color=s=320x180:r=1:d=600 -preset ultrafast count.mkv");
        sandbox.write("config.yaml", format!("streams: ['tcp://127.0.0.1:{}?listen=1']", free_port()));
        let silent = format!("video: {{ id: silent, file: 'udp://127.0.0.1:{}' }}", free_port());
        let show =
            sandbox.play_headless(&setlist_with(&format!("video: {{ file: count.mkv }}, {silent}")), "--record x.mkv");
        eventually("every child has started", || sandbox.children(&show, "^ffmpeg").len() == 4);
        let children: Vec<_> = sandbox.children(&show, ".").iter().map(u32::to_string).collect();
        sandbox.stop(&show, Some(signal));
        let states =
            || String::from_utf8(sandbox.run("ps", &format!("-o stat= -p {}", children.join(","))).stdout).unwrap();
        eventually("they have ended", || states().lines().all(|state| state.starts_with('Z')));
    }
}
