//! A bank of clips in a live show: following its folder, its decoders, and its replay.

use serde_json::Value;

use crate::{
    clips::ramp,
    harness::{Sandbox, assert_near, eventually, mean_color},
    live::{BLUE, RED},
    replay::stop_and_compare_with_replay,
};

impl Sandbox {
    fn plain_clip(&self, color: &str, name: &str) {
        self.write("loops/.hidden.mp4", "");
        self.ffmpeg(&format!("-f lavfi -i color={color}:s=64x36:r=10:d=1 -f mp4 part"));
        std::fs::rename(self.path("part"), self.path(name)).unwrap();
    }
}

#[test]
fn a_folder_is_followed_as_files_come_and_go_and_are_replaced() {
    let mut sandbox = Sandbox::new();
    sandbox.write("loops/notes.txt", "");
    let show = sandbox.play_headless("scenes: [{ name: a, source: [video: { file: loops }] }]", "");
    sandbox.wait_for_log(&show, "has no clips yet");
    sandbox.plain_clip("red", "loops/5 red.mp4");
    show.wait_for_color(RED);
    sandbox.write("loops/1 blue.mp4", "still being copied");
    show.wait_for_error("1 blue.mp4");
    sandbox.plain_clip("blue", "loops/1 blue.mp4");
    show.wait_for_no_errors();
    assert_near(mean_color(&show.frame()), RED, 0.05);
    show.set("/fx/video/clip", 1);
    show.wait_for_color(BLUE);
    sandbox.plain_clip("white", "loops/1 blue.mp4");
    show.wait_for_color([1.0; 3]);
    std::fs::remove_file(sandbox.path("loops/1 blue.mp4")).unwrap();
    show.wait_for_color(RED);
    assert_eq!(show.value("/fx/video/clip"), "5 red");
    show.wait_for_no_errors();
}

#[test]
fn a_preloaded_clip_shows_in_every_tick_and_a_short_loop_needs_no_decoder() {
    let mut sandbox = Sandbox::new();
    (1..=6).for_each(|number| sandbox.plain_clip("red", &format!("loops/{number}.mp4")));
    sandbox.plain_clip("blue", "alone.mp4");
    sandbox.write("loops/7 last.mp4", "");
    let setlist = "scenes:
      - { name: a, source: [video: { file: loops }] }
      - { name: b }
      - { name: c, source: [video: { file: alone.mp4 }] }";
    let show = sandbox.play_headless(setlist, "--journal night.jsonl");
    eventually("the last clip has had its turn", || {
        assert!(sandbox.children(&show, "^ff").len() <= 2);
        sandbox.log(&show).contains("7 last.mp4")
    });
    for number in [4, 2, 6] {
        show.set("/fx/video/clip", number);
        show.wait_ticks(5);
    }
    show.set("/scene/go", "c");
    show.wait_for_color(BLUE);
    show.wait_ticks(120);
    for _ in 0..10 {
        assert!(sandbox.children(&show, "^ff").is_empty());
        show.wait_ticks(5);
    }
    sandbox.stop(&show, Some("TERM"));
    let lines = sandbox.read("night.jsonl").lines().map(|line| line.parse().unwrap()).collect::<Vec<Value>>();
    let shown = lines.iter().filter_map(|line| Some(line["clips"].as_object()?.len()));
    let counts: Vec<_> = shown.skip_while(|count| *count == 0).collect();
    assert!(counts.len() > 10 && counts.iter().all(|count| *count == 1), "{counts:?}");
}

#[test]
fn a_bank_replays_exactly_through_fades_scrubbing_new_files_and_follow_ons() {
    let mut sandbox = Sandbox::new();
    sandbox.plain_clip("blue", "loops/blue.mp4");
    sandbox.ffmpeg(&format!(
        "{} -g 10 loops/long.mp4 -t 0.5 -c:v hap loops/short.mov -frames:v 1 loops/still.png",
        ramp(50)
    ));
    let setlist = "
post: [video: { file: loops, scale: 0.3, anchor: top_left, then: random_clip, speed: 4 }, text: { fade: 1, outline: 0.05 }]
fade: 1
scenes:
  - { name: a, source: [video: { file: loops, fade: 0.5, then: next_clip }], loop: [zoom, decay] }
  - name: b
    layers: [{ source: [video: { file: loops, carry_on: true, fade: 2 }] }, { source: [image: { file: loops, scale: 0.2 }] }]";
    let show = sandbox.play_headless(setlist, "--journal night.jsonl");
    let steps = [("/fx/video/clip", 2.0), ("/fx/video/speed", -2.0), ("/fx/video/position", 0.7), ("/scene/next", 1.0)];
    for (address, value) in steps {
        show.set(address, value);
        show.wait_ticks(15);
    }
    sandbox.plain_clip("red", "loops/a new one.mp4");
    sandbox.wait_for_log(&show, "Reloaded");
    show.set("/fx/video/clip", "a new one");
    show.set("/master/fx/text/text", "next");
    show.wait_ticks(10);
    sandbox.plain_clip("red", "loops/a later one.mp4");
    stop_and_compare_with_replay(&mut sandbox, &show);
}
