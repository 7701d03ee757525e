//! The pictures of the cued scene and of variations, and that watching them leaves no trace in the show.

use crate::{
    harness::{Sandbox, Show, eventually, is_near, mean_color},
    live::{BLUE, RED},
    replay::stop_and_compare_with_replay,
    video_input::COUNTER,
};

const PICTURES: [&str; 3] = ["/api/cue.jpg", "/api/variations.jpg", "/api/cue/variations.jpg"];
const SETLIST: &str = "
post: [text: { size: 0.2, y: 0.3 }]
scenes:
  - name: a
    source: [orbit: { color: orange }, video: { file: count.mkv, scale: 0.3, speed: 1.7 }]
    loop: [swirl: { amount: 50 }, decay]
  - name: b
    layers:
      - { source: [dot, reaction: { rate: 60 }] }
      - { source: [burst, video: { file: count.mkv, scale: 0.5 }], loop: [zoom, decay] }
    modulate: [{ from: beat, to: /fx/burst/spawn }]";

#[track_caller]
fn wait_for_cue(show: &Show, color: [f32; 3]) {
    eventually(&format!("the cue is {color:?}"), || is_near(mean_color(&show.picture(PICTURES[0])), color, 0.05));
}

#[test]
fn a_show_whose_previews_were_watched_replays_exactly() {
    let mut sandbox = Sandbox::new();
    sandbox.ffmpeg(&format!("{COUNTER} -c:v ffv1 count.mkv"));
    let show = sandbox.play_headless(SETLIST, "--journal night.jsonl");
    for (address, number) in [
        ("/scene/cue", 2.0),
        ("/glide/scene/variation", 2.0),
        ("/cue/scene/variation", 5.0),
        ("/cue/fx/burst/spawn", 1.0),
        ("/master/freeze", 1.0),
        ("/master/freeze", 0.0),
        ("/scene/crossfade", 0.5),
    ] {
        show.set(address, number as f32);
        for path in PICTURES {
            let mut first = None;
            eventually(&format!("{path} moves after {address}"), || {
                let picture = show.picture(path);
                picture.width() > 0 && *first.get_or_insert(picture.clone()) != picture
            });
        }
    }
    stop_and_compare_with_replay(&mut sandbox, &show);
}

#[test]
fn the_cue_plays_its_own_clip_and_comes_back_after_a_lost_gpu() {
    let mut sandbox = Sandbox::new();
    sandbox.ffmpeg("-f lavfi -i color=blue:s=16x9:r=10:d=1,format=gbrp -c:v ffv1 blue.mkv");
    let setlist = "scenes:
      - { name: a, source: [solid: { color: red }] }
      - { name: b, source: [video: { file: blue.mkv, fit: cover }] }";
    let show = sandbox.play_headless(setlist, "--lose-gpu-every 4");
    show.set("/scene/cue", "b");
    wait_for_cue(&show, BLUE);
    let returns = || sandbox.log(&show).matches("The GPU is back").count();
    let before = returns();
    eventually("the GPU is lost and back", || returns() > before);
    wait_for_cue(&show, BLUE);
    show.wait_for_color(RED);
    assert!(!sandbox.log(&show).contains("internal fault"), "{}", sandbox.log(&show));
}
