//! An unplugged sound card or camera is never replaced by another device, and a stream carries only the chosen audio.

use std::os::unix::fs::PermissionsExt;

use crate::{
    audio::{BASS_METER, start_pulseaudio},
    harness::{Sandbox, Show, eventually, mean_color},
    live::{BLUE, RED},
};

/// Starts a sound server whose default input stands for a microphone and carries loud bass.
fn with_loud_microphone() -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.run_ok("sox", "-n -r 48000 bass.wav synth 240 sine 60 vol 0.3");
    start_pulseaudio(&mut sandbox, "");
    sandbox.spawn("paplay", "bass.wav");
    sandbox
}

impl Sandbox {
    /// Plugs in a silent card with an output and an input. Returns the `pactl` arguments that unplug the input.
    fn plug_in_card(&self) -> String {
        self.run_ok("pactl", "load-module module-null-sink sink_name=out sink_properties=device.description=Scarlett");
        self.plug_in_input()
    }

    fn plug_in_input(&self) -> String {
        let source = "module-null-source source_name=card description=Scarlett_2i2";
        format!("unload-module {}", self.run_ok("pactl", &format!("load-module {source}")))
    }

    /// The largest absolute sample in a file's audio track.
    pub fn peak_sample(&self, file: &str) -> f32 {
        self.ffmpeg(&format!("-i {file} -map 0:a -f f32le peak.raw"));
        let bytes = std::fs::read(self.path("peak.raw")).unwrap();
        assert!(bytes.len() > 48000, "{file} has hardly any sound track");
        bytes.as_chunks().0.iter().map(|sample| f32::from_le_bytes(*sample).abs()).fold(0.0, f32::max)
    }
}

fn wait_for_audio(show: &Show, expected: bool) {
    eventually("sound comes or goes", || show.status()["hears_sound"] == expected);
}

#[test]
fn an_unplugged_card_is_never_replaced_by_the_microphone_and_is_opened_again() {
    for input in ["Scarlett", "default"] {
        let mut sandbox = with_loud_microphone();
        let unplug = sandbox.plug_in_card();
        sandbox.run_ok("pactl", "set-default-source card");
        let show = sandbox.play_headless(BASS_METER, &format!("--audio {input} --record x.mkv"));
        sandbox.wait_for_log(&show, "listening to `Scarlett_2i2`");
        wait_for_audio(&show, true);
        sandbox.run_ok("pactl", "set-default-source null.monitor");
        sandbox.run_ok("pactl", &unplug);
        show.wait_for_error("the input was lost: `Scarlett_2i2`");
        wait_for_audio(&show, false);
        // The show retries several times here. No retry may leak a connection, since the server accepts only 64.
        show.wait_ticks(300);
        assert!(sandbox.run_ok("pactl", "list short clients").lines().count() <= 4);
        assert_eq!(mean_color(&show.frame()), BLUE);
        sandbox.plug_in_input();
        wait_for_audio(&show, true);
        show.wait_for_no_errors();
        assert_eq!(sandbox.stop(&show, Some("TERM")), Some(0));
        assert_eq!(sandbox.log(&show).matches("listening to `Scarlett_2i2`").count(), 2);
        assert_eq!(sandbox.peak_sample("x.mkv"), 0.0);
    }
}

#[test]
fn a_stream_carries_the_default_input_only_when_it_is_told_to() {
    let mut sandbox = with_loud_microphone();
    let streams = "streams: [{ to: plain.ts, format: mpegts }, { to: told.ts, format: mpegts, sound: true }]";
    sandbox.write("config.yaml", format!("audio: {{ input: default }}\n{streams}"));
    let show = sandbox.play(BASS_METER, "--headless --size 64x36 --midi off --record x.mkv");
    let copy = |from: &str| {
        eventually("the stream has begun", || {
            std::fs::copy(sandbox.path(from), sandbox.path("copy.ts")).unwrap_or(0) > 20_000
        })
    };
    show.wait_for_color(RED);
    sandbox.wait_for_log(&show, "the stream to plain.ts is silent");
    show.wait_ticks(180);
    copy("plain.ts");
    assert_eq!(sandbox.peak_sample("copy.ts"), 0.0);
    copy("told.ts");
    assert!(sandbox.peak_sample("copy.ts") > 0.1);

    sandbox.write("config.yaml", format!("audio: {{ input: monitor }}\n{streams}"));
    eventually("the named input is streamed", || {
        copy("plain.ts");
        sandbox.peak_sample("copy.ts") > 0.1
    });
    assert_eq!(sandbox.stop(&show, Some("TERM")), Some(0));
    assert!(sandbox.peak_sample("x.mkv") > 0.1);
}

/// Stands in for FFmpeg on a computer with cameras. Each line of `cameras.txt` is a device, a name and its colour.
const FFMPEG: &str = r#"#!/bin/bash
PATH=${PATH#*:}
case "$*" in
  *"-sources v4l2"*) exec sed -E 's/(.*) (.*) .*/  \1 [\2]/' cameras.txt ;;
  *"-f v4l2 -i "*)
    all="$*"
    device=${all#*-f v4l2 -i }
    device=${device%% *}
    colour=$(grep "^$device " cameras.txt | cut -d' ' -f3)
    set -f
    exec ffmpeg ${all/-f v4l2 -i $device/-re -f lavfi -i color=${colour:-none}:s=64x36:r=10} ;;
  *) exec ffmpeg "$@" ;;
esac
"#;

#[test]
fn an_unplugged_camera_is_never_replaced_by_the_webcam_and_is_found_under_its_new_number() {
    for device in ["default", "Cam", "/dev/video90"] {
        let mut sandbox = Sandbox::new();
        sandbox.write("bin/ffmpeg", FFMPEG);
        std::fs::set_permissions(sandbox.path("bin/ffmpeg"), PermissionsExt::from_mode(0o755)).unwrap();
        sandbox.env.push(("PATH", format!("{}:{}", sandbox.path("bin").display(), std::env::var("PATH").unwrap())));
        sandbox.write("cameras.txt", "/dev/video90 CamLink blue\n/dev/video92 Webcam red\n");
        let show =
            sandbox.play_headless(&format!("scenes: [{{ name: a, source: [camera: {{ device: {device} }}] }}]"), "");
        show.wait_for_color(BLUE);
        sandbox.write("cameras.txt", "/dev/video90 Webcam red\n");
        sandbox.run_ok("kill", &format!("-KILL {}", sandbox.children(&show, "lavfi")[0]));
        show.wait_for_error("`CamLink` is unplugged");
        show.wait_for_color(BLUE);
        sandbox.write("cameras.txt", "/dev/video90 Webcam red\n/dev/video94 CamLink lime\n");
        show.wait_for_color([0.0, 1.0, 0.0]);
        show.wait_for_no_errors();
    }
}
