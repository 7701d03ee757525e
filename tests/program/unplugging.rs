//! The show keeps to the sound card and the camera that it opened, and streams only the sound that was asked for.

use std::os::unix::fs::PermissionsExt;

use crate::{
    audio::{LAMP, start_server},
    harness::{Show, Studio, eventually, mean},
    live::{BLUE, RED},
};

/// A server whose default input, the microphone, hears loud bass.
fn room() -> Studio {
    let mut studio = Studio::new();
    studio.succeed("sox", "-n -r 48000 bass.wav synth 240 sine 60 vol 0.3");
    start_server(&mut studio, "");
    studio.start("paplay", "bass.wav");
    studio
}

impl Studio {
    /// Plugs in a silent card with an output and an input. The result unplugs the input.
    fn plug_in_card(&self) -> String {
        self.succeed("pactl", "load-module module-null-sink sink_name=out sink_properties=device.description=Scarlett");
        self.plug_in_input()
    }

    fn plug_in_input(&self) -> String {
        let source = "module-null-source source_name=card description=Scarlett_2i2";
        format!("unload-module {}", self.succeed("pactl", &format!("load-module {source}")))
    }

    /// The highest sample in a file's sound.
    pub fn peak(&self, file: &str) -> f32 {
        self.ffmpeg(&format!("-i {file} -map 0:a -f f32le peak.raw"));
        let bytes = std::fs::read(self.path("peak.raw")).unwrap();
        assert!(bytes.len() > 48000, "{file} has hardly any sound track");
        bytes.as_chunks().0.iter().map(|sample| f32::from_le_bytes(*sample).abs()).fold(0.0, f32::max)
    }
}

fn hears_sound(show: &Show, does: bool) {
    eventually("sound comes or goes", || show.status()["hears_sound"] == does);
}

#[test]
fn an_unplugged_card_is_never_replaced_by_the_microphone_and_is_opened_again() {
    for input in ["Scarlett", "default"] {
        let mut studio = room();
        let unplug = studio.plug_in_card();
        studio.succeed("pactl", "set-default-source card");
        let show = studio.play_unseen(LAMP, &format!("--audio {input} --record x.mkv"));
        studio.hear(&show, "listening to `Scarlett_2i2`");
        hears_sound(&show, true);
        studio.succeed("pactl", "set-default-source null.monitor");
        studio.succeed("pactl", &unplug);
        show.reports("the input was lost: `Scarlett_2i2`");
        hears_sound(&show, false);
        // Several tries pass, and none may leave a connection open: the server takes only 64.
        show.runs(300);
        assert!(studio.succeed("pactl", "list short clients").lines().count() <= 4);
        assert_eq!(mean(&show.frame()), BLUE);
        studio.plug_in_input();
        hears_sound(&show, true);
        show.is_well();
        assert_eq!(studio.end(&show, Some("TERM")), Some(0));
        assert_eq!(studio.log(&show).matches("listening to `Scarlett_2i2`").count(), 2);
        assert_eq!(studio.peak("x.mkv"), 0.0);
    }
}

#[test]
fn a_stream_carries_the_default_input_only_when_it_is_told_to() {
    let mut studio = room();
    let streams = "streams: [{ to: plain.ts, format: mpegts }, { to: told.ts, format: mpegts, sound: true }]";
    studio.write("config.yaml", format!("audio: {{ input: default }}\n{streams}"));
    let show = studio.play(LAMP, "--headless --size 64x36 --midi off --record x.mkv");
    let copy = |from: &str| {
        eventually("the stream has begun", || {
            std::fs::copy(studio.path(from), studio.path("copy.ts")).unwrap_or(0) > 20_000
        })
    };
    show.shows(RED);
    studio.hear(&show, "the stream to plain.ts is silent");
    show.runs(180);
    copy("plain.ts");
    assert_eq!(studio.peak("copy.ts"), 0.0);
    copy("told.ts");
    assert!(studio.peak("copy.ts") > 0.1);

    studio.write("config.yaml", format!("audio: {{ input: monitor }}\n{streams}"));
    eventually("the named input is streamed", || {
        copy("plain.ts");
        studio.peak("copy.ts") > 0.1
    });
    assert_eq!(studio.end(&show, Some("TERM")), Some(0));
    assert!(studio.peak("x.mkv") > 0.1);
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
        let mut studio = Studio::new();
        studio.write("bin/ffmpeg", FFMPEG);
        std::fs::set_permissions(studio.path("bin/ffmpeg"), PermissionsExt::from_mode(0o755)).unwrap();
        studio.env.push(("PATH", format!("{}:{}", studio.path("bin").display(), std::env::var("PATH").unwrap())));
        studio.write("cameras.txt", "/dev/video90 CamLink blue\n/dev/video92 Webcam red\n");
        let show =
            studio.play_unseen(&format!("scenes: [{{ name: a, source: [camera: {{ device: {device} }}] }}]"), "");
        show.shows(BLUE);
        studio.write("cameras.txt", "/dev/video90 Webcam red\n");
        studio.succeed("kill", &format!("-KILL {}", studio.children(&show, "lavfi")[0]));
        show.reports("`CamLink` is unplugged");
        show.shows(BLUE);
        studio.write("cameras.txt", "/dev/video90 Webcam red\n/dev/video94 CamLink lime\n");
        show.shows([0.0, 1.0, 0.0]);
        show.is_well();
    }
}
