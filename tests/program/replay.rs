//! A journal plays the night again.

use crate::{
    harness::{PROGRAM, Show, Studio, mean, message, words},
    video_input::COUNTER,
};

const SETLIST: &str = "
bpm: auto
post: [text: { size: 0.2, y: 0.3 }]
scenes:
  - name: a
    source: [orbit, waveform, video: { file: count.mkv, scale: 0.3, speed: 1.7 }]
    loop: [swirl, decay]
    modulate: [{ from: bass, to: /fx/swirl/amount, depth: 0.3 }, { from: beat, to: /fx/orbit/radius, depth: 0.1 }]
  - name: b
    fade: { seconds: 1.5, melt: true }
    layers: [{ source: [spectrum, burst], loop: [zoom, decay] }, { source: [wgsl: { file: tint.wgsl }] }]
    modulate: [{ from: onset, to: /fx/burst/spawn }]";
const TINT: &str = "/* version: 1 */ fn draw(at: vec2f) -> vec4f { return vec4f(0.0, 0.0, 0.05, 0.0); }";

/// Holds the picture, ends the show, and checks that its journal ends in that very picture.
pub fn ends_as_its_replay_does(studio: &mut Studio, show: &Show) {
    show.set("/master/freeze", 1);
    show.runs(120);
    let live = show.frame();
    assert_eq!(studio.end(show, Some("TERM")), Some(0));
    studio.succeed(PROGRAM, "render show.yaml --events night.jsonl --out again.png");
    assert!(live == studio.picture("again.png") && mean(&live).iter().sum::<f32>() > 0.01);
}

#[test]
fn a_replay_has_the_same_bytes_with_sound_a_clip_and_a_fade_under_way() {
    let mut studio = Studio::new();
    studio.ffmpeg(&format!("{COUNTER} -c:v ffv1 count.mkv"));
    studio.ffmpeg("-f lavfi -i aevalsrc='sin(380*t)*exp(-9*mod(t,0.45))+0.05*random(0)':d=30 beat.wav");
    studio.write("tint.wgsl", TINT);
    studio.write("config.yaml", "osc: { mappings: [{ address: /fader, to: /master/trails }] }\naudio: { gain: 3 }");
    let show = studio.play_unseen(SETLIST, "--audio beat.wav --journal night.jsonl");
    for step in 0..4 {
        show.set("/fader", 0.7 + 0.05 * step as f32);
        show.set("/master/fx/text/text", format!("take {step}"));
        show.send(&message("/tempo/tap", vec![]));
        show.set("/fx/video/restart", 1);
        show.runs(20);
    }
    // Ticks are dropped here.
    studio.signal(show.process, "STOP");
    std::thread::sleep(std::time::Duration::from_millis(300));
    studio.signal(show.process, "CONT");
    show.set("/scene/next", 1);
    show.runs(20);
    ends_as_its_replay_does(&mut studio, &show);
    assert!(studio.text("night.jsonl").contains("skip"));

    // The journal holds all but the clip, wherever it goes.
    ["show.yaml", "config.yaml", "tint.wgsl"]
        .into_iter()
        .for_each(|file| std::fs::remove_file(studio.path(file)).unwrap());
    studio.succeed(PROGRAM, "render --events night.jsonl --out alone.png");
    assert!(studio.picture("alone.png") == studio.picture("again.png"));
    studio.succeed(PROGRAM, "render --events night.jsonl --size 128x72 --out large.png");
    let [small, large] = ["alone.png", "large.png"].map(|file| mean(&studio.picture(file)));
    crate::harness::assert_near(large, small, 0.1);
}

#[test]
fn a_journal_that_is_cut_off_plays_up_to_there_and_can_play_another_setlist() {
    let mut studio = Studio::new();
    studio.write("night.jsonl", "an earlier night");
    let show = studio.play_unseen("scenes: [{ name: a, source: [solid] }]", "--journal night.jsonl");
    for color in ["#ff0000", "#0000ff"] {
        show.set("/fx/solid/color", color);
        show.runs(30);
    }
    studio.end(&show, Some("KILL"));
    let journal = studio.text("night-2.jsonl");
    studio.write("cut.jsonl", &journal[..journal.find("0000ff").unwrap()]);
    let said = words(&studio.call(PROGRAM, "render show.yaml --events cut.jsonl --seconds 8 --out cut.png"));
    assert!(said.contains("cut off") && mean(&studio.picture("cut.png")) == [1.0, 0.0, 0.0], "{said}");

    studio.write("other.yaml", "scenes: [{ name: z, source: [solid], post: [invert] }]");
    studio.succeed(PROGRAM, "render other.yaml --events night-2.jsonl --seconds 8 --out other.png");
    assert_eq!(
        (mean(&studio.picture("other.png")), studio.text("night.jsonl").as_str()),
        ([1.0, 1.0, 0.0], "an earlier night")
    );
}
