//! Sound from files and from a PulseAudio server.

use crate::{
    commands::column,
    harness::{PROGRAM, Studio, eventually},
};

/// Blue in silence and red with bass.
pub const LAMP: &str = "scenes:
  - name: lamp
    source: [solid: { color: blue }, solid: { id: lamp, color: red, mix: 0 }]
    modulate: [{ from: bass, to: /fx/lamp/mix, depth: 1.2 }]";
const RED: [f32; 3] = [1.0, 0.0, 0.0];
const BLUE: [f32; 3] = [0.0, 0.0, 1.0];

/// Starts a server whose default input hears what is played into it.
pub fn start_server(studio: &mut Studio, sink: &str) -> usize {
    studio.write(
        "server.pa",
        format!("load-module module-native-protocol-unix\nload-module module-null-sink norewinds=1 {sink}\n"),
    );
    let server = studio.start("pulseaudio", "-n --exit-idle-time=-1 --disable-shm -F server.pa");
    eventually("the sound server starts", || studio.call("pactl", "get-sink-mute null").status.success());
    server
}

#[test]
fn every_file_format_is_heard_alike() {
    let studio = Studio::new();
    studio.write("lamp.yaml", LAMP);
    for (name, format) in [
        ("a.wav", "-r 96000 -b 24 -c 2"),
        ("b.wav", "-r 8000 -b 8"),
        ("c.flac", "-r 44100 -b 16 -c 6"),
        ("d.mp3", "-r 44100 -c 2"),
        ("e.ogg", "-r 48000"),
    ] {
        studio.succeed("sox", &format!("-D -n {format} {name} synth 1 sine 60 vol 0.3 pad 0.5"));
        studio.succeed(
            PROGRAM,
            &format!("render lamp.yaml --out a.png --size 8x8 --seconds 3 --audio {name} --trace trace.csv"),
        );
        let bass: Vec<f32> =
            column(&studio, "trace.csv", "/signal/bass").iter().map(|value| value.parse().unwrap()).collect();
        assert!(bass[20] == 0.0 && bass[60] > 0.9 && bass[179] < 0.01, "{name}: {bass:?}");
    }
}

#[test]
fn captured_bass_lights_the_screen_and_does_again_after_the_server_restarts() {
    let mut studio = Studio::with_display();
    studio.succeed("sox", "-n -r 48000 bass.wav synth 60 sine 60 vol 0.3");
    let mut server = start_server(&mut studio, "");
    let show = studio.play(LAMP, "--midi off --size 32x18 --audio monitor");
    for _ in 0..2 {
        studio.see(BLUE);
        studio.start("paplay", "bass.wav");
        studio.see(RED);
        studio.signal(server, "TERM");
        studio.see(BLUE);
        eventually("the sound server ends", || !studio.path("pulse/native").exists());
        server = start_server(&mut studio, "");
    }
    assert_eq!(studio.end(&show, Some("TERM")), Some(0));
}

#[test]
fn only_the_chosen_channels_of_the_default_input_are_heard() {
    let mut studio = Studio::with_display();
    let map = "front-left,front-right,rear-left,rear-right";
    start_server(&mut studio, &format!("channels=4 rate=96000 format=s32le channel_map={map}"));
    // Treble goes with the bass on 1 and 2, so that it is plain when that file is arriving.
    studio.succeed("sox", "-n -r 48000 front.wav synth 60 sine 60 sine 9000 vol 0.3 remix 1 1 2 2");
    studio.succeed("sox", "-n -r 48000 desk.wav synth 60 sine 60 vol 0.3 remix 0 0 1 1");
    studio.write("config.yaml", "audio: { channels: [3, 4] }");
    let setlist = format!("{LAMP}\nmodulate: [{{ from: treble, to: /fx/solid/color/g, depth: 1.2 }}]");
    studio.play(&setlist, "--midi off --size 32x18");
    studio.see(BLUE);
    studio.start("paplay", &format!("--channel-map={map} front.wav"));
    studio.see([0.0, 1.0, 1.0]);
    studio.start("paplay", &format!("--channel-map={map} desk.wav"));
    studio.see(RED);
}

#[test]
fn a_24_bit_card_is_heard_as_it_sounds_and_its_channels_in_its_own_order() {
    let mut studio = Studio::new();
    let map = "aux0,aux1,aux2,aux3";
    start_server(&mut studio, &format!("channels=4 format=s24le channel_map={map}"));
    studio.succeed("sox", "-n -r 44100 desk.wav synth 120 sine 60 vol 0.3 remix 0 0 1 0");
    studio.start("paplay", &format!("--channel-map={map} desk.wav"));
    studio.write("config.yaml", "audio: { channels: [3] }");
    let show = studio.play_unseen(LAMP, "--audio monitor --record x.mkv");
    show.shows(RED);
    show.runs(90);
    assert_eq!(studio.end(&show, Some("TERM")), Some(0));
    let peak = studio.peak("x.mkv");
    assert!((0.25..0.45).contains(&peak), "{peak}");
}

#[test]
fn a_file_drives_the_picture_and_is_played_aloud() {
    let mut studio = Studio::with_display();
    studio.succeed("sox", "-n -r 44100 -c 2 bass.flac synth 60 sine 60 vol 0.3");
    start_server(&mut studio, "");
    let show = studio.play(LAMP, "--midi off --size 32x18 --audio bass.flac");
    studio.see(RED);
    studio.hear(&show, "playing bass.flac");
    studio.start("parec", "--format=float32le --latency-msec=50 --file-format=raw heard.raw");
    eventually("the speakers play it", || {
        let heard = std::fs::read(studio.path("heard.raw")).unwrap_or_default();
        heard.chunks_exact(4).any(|sample| (0.29..0.32).contains(&bytemuck::pod_read_unaligned::<f32>(sample)))
    });
}

#[test]
fn quitting_never_hangs_on_a_sound_server_that_has_stalled_or_died() {
    for signal in ["STOP", "KILL"] {
        let mut studio = Studio::new();
        let server = start_server(&mut studio, "");
        let show = studio.play_unseen(LAMP, "--audio monitor");
        eventually("sound comes in", || show.status()["hears_sound"] == true);
        studio.signal(server, signal);
        eventually("the sound is missed", || show.status()["hears_sound"] == false);
        assert_eq!(studio.end(&show, Some("TERM")), Some(0));
        studio.signal(server, "CONT");
    }
}
