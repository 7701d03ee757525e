//! Audio input from files and from a PulseAudio server.

use crate::{
    commands::trace_column,
    harness::{PROGRAM, Sandbox, eventually},
};

/// Blue in silence and red with bass.
pub const BASS_METER: &str = "scenes:
  - name: lamp
    source: [solid: { color: blue }, solid: { id: lamp, color: red, mix: 0 }]
    modulate: [{ from: bass, to: /fx/lamp/mix, depth: 1.2 }]";
const RED: [f32; 3] = [1.0, 0.0, 0.0];
const BLUE: [f32; 3] = [0.0, 0.0, 1.0];

/// Starts PulseAudio with a null sink, whose monitor is the default input. `sink` holds further options for the sink.
pub fn start_pulseaudio(sandbox: &mut Sandbox, sink: &str) -> usize {
    sandbox.write(
        "server.pa",
        format!("load-module module-native-protocol-unix\nload-module module-null-sink norewinds=1 {sink}\n"),
    );
    let server = sandbox.spawn("pulseaudio", "-n --exit-idle-time=-1 --disable-shm -F server.pa");
    eventually("the sound server starts", || sandbox.run("pactl", "get-sink-mute null").status.success());
    server
}

#[test]
fn every_audio_file_format_gives_the_same_bass_signal() {
    let sandbox = Sandbox::new();
    sandbox.write("lamp.yaml", BASS_METER);
    for (name, format) in [
        ("a.wav", "-r 96000 -b 24 -c 2"),
        ("b.wav", "-r 8000 -b 8"),
        ("c.flac", "-r 44100 -b 16 -c 6"),
        ("d.mp3", "-r 44100 -c 2"),
        ("e.ogg", "-r 48000"),
    ] {
        sandbox.run_ok("sox", &format!("-D -n {format} {name} synth 1 sine 60 vol 0.3 pad 0.5"));
        sandbox.run_ok(
            PROGRAM,
            &format!("render lamp.yaml --out a.png --size 8x8 --seconds 3 --audio {name} --trace trace.csv"),
        );
        let bass: Vec<f32> =
            trace_column(&sandbox, "trace.csv", "/signal/bass").iter().map(|value| value.parse().unwrap()).collect();
        assert!(bass[20] == 0.0 && bass[60] > 0.9 && bass[179] < 0.01, "{name}: {bass:?}");
    }
}

/// Renders as long as `file` lasts, and asserts that this is `seconds` and that its bass is heard near the end.
#[track_caller]
fn assert_heard_whole(sandbox: &Sandbox, file: &str, seconds: f32) {
    sandbox.write("lamp.yaml", BASS_METER);
    sandbox.run_ok(PROGRAM, &format!("render lamp.yaml --out a.png --size 8x8 --audio {file} --trace trace.csv"));
    let bass = trace_column(sandbox, "trace.csv", "/signal/bass");
    assert!((bass.len() as f32 / 60.0 - seconds).abs() < 0.1, "{file}: {} ticks", bass.len());
    assert!(bass[bass.len() - 10].parse::<f32>().unwrap() > 0.8, "{file}: {bass:?}");
}

/// Writes a second of bass as `name`, with these FFmpeg options.
fn write_bass(sandbox: &Sandbox, options: &str, name: &str) {
    sandbox.ffmpeg(&format!("-f lavfi -i sine=60:r=48000:d=1 {options} {name}"));
}

/// Writes a WAV file of one second, whose header gives `data_bytes` as the size of its samples.
fn write_wav_with_length(sandbox: &Sandbox, name: &str, data_bytes: u32) {
    write_bass(sandbox, "-bitexact", name);
    let mut wav = std::fs::read(sandbox.path(name)).unwrap();
    wav[4..8].copy_from_slice(&data_bytes.saturating_add(36).to_le_bytes());
    wav[40..44].copy_from_slice(&data_bytes.to_le_bytes());
    sandbox.write(name, wav);
}

/// Writes a three-second MP3 without a length tag. It starts with noise, so its first bit rate suggests a shorter file.
fn write_untagged_vbr_mp3(sandbox: &Sandbox, name: &str) {
    let sound = "aevalsrc=0.3*sin(377*t)+lt(t\\,0.5)*(random(0)-0.5):d=3";
    sandbox.ffmpeg(&format!("-f lavfi -i {sound} -q:a 0 -write_xing 0 {name}"));
}

#[test]
fn sound_files_are_heard_whole_in_every_format() {
    let sandbox = Sandbox::new();
    for (name, options) in [
        ("a.m4a", ""),
        ("raw.aac", ""),
        ("a.aiff", ""),
        ("a.opus", ""),
        ("100%d.caf", ""),
        ("rf64.wav", "-rf64 always"),
        ("antiphase.wav", "-af pan=stereo|c0=c0|c1=-1*c0"),
        ("video.mkv", "-f lavfi -i color=s=16x16:d=2"),
    ] {
        write_bass(&sandbox, options, name);
        assert_heard_whole(&sandbox, name, 1.0);
    }
    sandbox.run_ok("sox", &format!("-D -n -b 16 last-of-32.wav synth 1 sine 60 remix {} 1", "0 ".repeat(31)));
    assert_heard_whole(&sandbox, "last-of-32.wav", 1.0);
}

#[test]
fn sound_files_are_heard_whole_whatever_length_their_header_gives() {
    let sandbox = Sandbox::new();
    for (name, data_bytes) in [("piped.wav", u32::MAX), ("unclosed.wav", 0), ("stale.wav", 20_000)] {
        write_wav_with_length(&sandbox, name, data_bytes);
        assert_heard_whole(&sandbox, name, 1.0);
    }
    write_untagged_vbr_mp3(&sandbox, "vbr.mp3");
    assert_heard_whole(&sandbox, "vbr.mp3", 3.0);

    write_bass(&sandbox, "", "tagged.wav");
    let wav = std::fs::read(sandbox.path("tagged.wav")).unwrap();
    sandbox.write("tagged.wav", [&wav[..], b"ID3", &[7; 50_000]].concat());
    assert_heard_whole(&sandbox, "tagged.wav", 1.0);
}

#[test]
fn without_ffmpeg_common_sound_files_play_and_others_name_the_remedy() {
    let mut sandbox = Sandbox::new();
    for name in ["a.wav", "a.flac", "a.ogg", "a.mp3", "a.m4a"] {
        write_bass(&sandbox, "", name);
    }
    write_wav_with_length(&sandbox, "piped.wav", u32::MAX);
    write_wav_with_length(&sandbox, "stale.wav", 20_000);
    write_untagged_vbr_mp3(&sandbox, "vbr.mp3");
    let mut no_rate = std::fs::read(sandbox.path("a.wav")).unwrap();
    no_rate[24..28].fill(0);
    sandbox.write("no-rate.wav", no_rate);
    sandbox.env.push(("PATH", "/nowhere".into()));
    for name in ["a.wav", "a.flac", "a.ogg", "a.mp3", "piped.wav"] {
        assert_heard_whole(&sandbox, name, 1.0);
    }
    assert_heard_whole(&sandbox, "vbr.mp3", 3.0);
    for name in ["a.m4a", "stale.wav", "no-rate.wav"] {
        let printed = sandbox.expect_exit(1, &format!("render --out a.png --audio {name}"));
        assert!(printed.contains(name) && printed.contains("apt install ffmpeg"), "{printed}");
    }
}

#[test]
fn a_saved_config_switches_to_another_sound_file_unless_that_does_not_open() {
    let mut sandbox = Sandbox::new();
    sandbox.ffmpeg("-f lavfi -i sine=60:d=120 -ar 8000 bass.m4a");
    sandbox.ffmpeg("-f lavfi -i color=s=16x16:d=1 mute.mp4");
    sandbox.write("config.yaml", "audio: { input: off }");
    sandbox.write("lamp.yaml", BASS_METER);
    let show =
        sandbox.launch(PROGRAM, "lamp.yaml --headless --size 32x18 --midi off --osc 127.0.0.1:0 --http 127.0.0.1:0");
    show.wait_for_color(BLUE);
    sandbox.write("config.yaml", "audio: { input: bass.m4a }");
    show.wait_for_color(RED);
    sandbox.write("config.yaml", "audio: { input: mute.mp4 }");
    sandbox.wait_for_log(&show, "mute.mp4: cannot decode it: it has no sound track");
    show.wait_ticks(30);
    assert_eq!(show.status()["hears_sound"], true);
    sandbox.write("config.yaml", "audio: { input: off }");
    show.wait_for_color(BLUE);
    eventually("the decoder ends", || sandbox.children(&show, "bass.m4a").is_empty());
}

#[test]
fn captured_channels_in_opposite_phase_are_heard() {
    let mut sandbox = Sandbox::new();
    start_pulseaudio(&mut sandbox, "");
    sandbox.run_ok("sox", "-D -n -r 44100 -b 16 miswired.wav synth 120 sine 60 vol 0.3 remix 1 1i");
    sandbox.spawn("paplay", "miswired.wav");
    sandbox.play_headless(BASS_METER, "--audio monitor").wait_for_color(RED);
}

#[test]
fn captured_bass_lights_the_screen_and_does_again_after_the_server_restarts() {
    let mut sandbox = Sandbox::with_display();
    sandbox.run_ok("sox", "-n -r 48000 bass.wav synth 60 sine 60 vol 0.3");
    let mut server = start_pulseaudio(&mut sandbox, "");
    let show = sandbox.play(BASS_METER, "--midi off --size 32x18 --audio monitor");
    for _ in 0..2 {
        sandbox.wait_for_screen(BLUE);
        sandbox.spawn("paplay", "bass.wav");
        sandbox.wait_for_screen(RED);
        sandbox.signal(server, "TERM");
        sandbox.wait_for_screen(BLUE);
        eventually("the sound server ends", || !sandbox.path("pulse/native").exists());
        server = start_pulseaudio(&mut sandbox, "");
    }
    assert_eq!(sandbox.stop(&show, Some("TERM")), Some(0));
}

#[test]
fn only_the_chosen_channels_of_the_default_input_are_analysed() {
    let mut sandbox = Sandbox::with_display();
    let map = "front-left,front-right,rear-left,rear-right";
    start_pulseaudio(&mut sandbox, &format!("channels=4 rate=96000 format=s32le channel_map={map}"));
    // This file has bass on channels 1 and 2 and treble on 3 and 4. The treble shows that the file is being captured.
    sandbox.run_ok("sox", "-n -r 48000 front.wav synth 60 sine 60 sine 9000 vol 0.3 remix 1 1 2 2");
    sandbox.run_ok("sox", "-n -r 48000 desk.wav synth 60 sine 60 vol 0.3 remix 0 0 1 1");
    sandbox.write("config.yaml", "audio: { channels: [3, 4] }");
    let setlist = format!("{BASS_METER}\nmodulate: [{{ from: treble, to: /fx/solid/color/g, depth: 1.2 }}]");
    sandbox.play(&setlist, "--midi off --size 32x18");
    sandbox.wait_for_screen(BLUE);
    sandbox.spawn("paplay", &format!("--channel-map={map} front.wav"));
    sandbox.wait_for_screen([0.0, 1.0, 1.0]);
    sandbox.spawn("paplay", &format!("--channel-map={map} desk.wav"));
    sandbox.wait_for_screen(RED);
}

#[test]
fn a_24_bit_card_keeps_its_level_and_its_channel_order() {
    let mut sandbox = Sandbox::new();
    let map = "aux0,aux1,aux2,aux3";
    start_pulseaudio(&mut sandbox, &format!("channels=4 format=s24le channel_map={map}"));
    sandbox.run_ok("sox", "-n -r 44100 desk.wav synth 120 sine 60 vol 0.3 remix 0 0 1 0");
    sandbox.spawn("paplay", &format!("--channel-map={map} desk.wav"));
    sandbox.write("config.yaml", "audio: { channels: [3] }");
    let show = sandbox.play_headless(BASS_METER, "--audio monitor --record x.mkv");
    show.wait_for_color(RED);
    show.wait_ticks(90);
    assert_eq!(sandbox.stop(&show, Some("TERM")), Some(0));
    let peak = sandbox.peak_sample("x.mkv");
    assert!((0.25..0.45).contains(&peak), "{peak}");
}

#[test]
fn a_file_drives_the_picture_and_is_played_aloud() {
    let mut sandbox = Sandbox::with_display();
    sandbox.run_ok("sox", "-n -r 44100 -c 2 bass.flac synth 60 sine 60 vol 0.3");
    start_pulseaudio(&mut sandbox, "");
    let show = sandbox.play(BASS_METER, "--midi off --size 32x18 --audio bass.flac");
    sandbox.wait_for_screen(RED);
    sandbox.wait_for_log(&show, "playing bass.flac");
    sandbox.spawn("parec", "--format=float32le --latency-msec=50 --file-format=raw heard.raw");
    eventually("the speakers play it", || {
        let heard = std::fs::read(sandbox.path("heard.raw")).unwrap_or_default();
        heard.chunks_exact(4).any(|sample| (0.29..0.32).contains(&bytemuck::pod_read_unaligned::<f32>(sample)))
    });
}

#[test]
fn quitting_never_hangs_on_a_sound_server_that_has_stalled_or_died() {
    for signal in ["STOP", "KILL"] {
        let mut sandbox = Sandbox::new();
        let server = start_pulseaudio(&mut sandbox, "");
        let show = sandbox.play_headless(BASS_METER, "--audio monitor");
        eventually("sound comes in", || show.status()["hears_sound"] == true);
        sandbox.signal(server, signal);
        eventually("the sound is missed", || show.status()["hears_sound"] == false);
        assert_eq!(sandbox.stop(&show, Some("TERM")), Some(0));
        sandbox.signal(server, "CONT");
    }
}
