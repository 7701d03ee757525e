//! Files that are saved while the show plays.

use std::fs;

use image::RgbImage;

use crate::{
    harness::{Studio, eventually},
    live::{BLUE, RED},
    replay::ends_as_its_replay_does,
};

const GREEN: [f32; 3] = [0.0, 1.0, 0.0];

fn solid(color: &str) -> String {
    format!("scenes: [{{ name: a, source: [solid: {{ color: {color} }}] }}]")
}

#[test]
fn a_save_loads_however_the_editor_writes_it() {
    let mut studio = Studio::new();
    let show = studio.play_unseen(&solid("red"), "");
    let (file, aside) = (studio.path("show.yaml"), studio.path("show.yaml~"));
    for (color, seen) in [("blue", BLUE), ("lime", GREEN)] {
        // As Vim does.
        fs::rename(&file, &aside).unwrap();
        studio.write("show.yaml", solid(color));
        fs::remove_file(&aside).unwrap();
        show.shows(seen);
    }
    fs::remove_file(&file).unwrap();
    show.reports("show.yaml");
    studio.write("elsewhere/real.yaml", solid("red"));
    std::os::unix::fs::symlink("elsewhere/real.yaml", &file).unwrap();
    show.shows(RED);

    // An autosave that never rests.
    let done = std::sync::atomic::AtomicBool::new(false);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            for count in (0..4000).take_while(|_| !done.load(std::sync::atomic::Ordering::Relaxed)) {
                studio.write("elsewhere/real.yaml", format!("{} # {count}", solid("blue")));
                std::thread::sleep(std::time::Duration::from_millis(10));
            }
        });
        show.shows(BLUE);
        show.runs(60);
        done.store(true, std::sync::atomic::Ordering::Relaxed);
    });
    show.is_well();
}

#[test]
fn shaders_and_images_reload_keep_the_history_and_replay_and_a_broken_one_changes_nothing() {
    let mut studio = Studio::new();
    let wgsl = |body: &str| {
        format!(
            "/* params: {{ gain: {{ default: 0, range: [0, 1] }} }} */\nfn color(light: vec4f, at: vec2f) -> vec4f {{ {body} }}"
        )
    };
    let isf = |color: &str| format!("/*{{}}*/ void main() {{ gl_FragColor = vec4({color}); }}");
    let paint = |studio: &Studio, color: [u8; 3]| {
        RgbImage::from_pixel(16, 9, color.into()).save(studio.path("ground.png")).unwrap()
    };
    studio.write("mine.wgsl", wgsl("return light * params.gain;"));
    studio.write("Glow.fs", isf("0.0"));
    paint(&studio, [255, 0, 0]);
    let setlist = "scenes: [{ name: a, source: [image: { file: ground.png }], loop: [], post: [wgsl: { file: mine.wgsl }, isf: { file: Glow.fs, blend: add }] }]";
    let show = studio.play_unseen(setlist, "--journal night.jsonl");
    show.set("/fx/mine/gain", 1);
    show.shows(RED);
    paint(&studio, [0, 0, 255]);
    show.shows([1.0, 0.0, 1.0]);

    let good =
        ["mine.wgsl", "Glow.fs", "ground.png", "show.yaml"].map(|file| (file, fs::read(studio.path(file)).unwrap()));
    for ((file, bytes), broken) in good.into_iter().zip([
        wgsl("return lihgt;"),
        isf("oops"),
        "half a picture".into(),
        setlist.replace("image", "imgae"),
    ]) {
        studio.write(file, broken);
        show.reports(file);
        show.runs(5);
        crate::harness::assert_near(crate::harness::mean(&show.frame()), [1.0, 0.0, 1.0], 0.0);
        studio.write(file, bytes);
        show.is_well();
    }
    studio.write("mine.wgsl", wgsl("return light.rrga * params.gain;"));
    show.shows([1.0, 1.0, 0.0]);
    studio.write("Glow.fs", isf("0.0, 0.0, 0.5, 1.0"));
    show.shows([1.0, 1.0, 0.5]);
    ends_as_its_replay_does(&mut studio, &show);
}

#[test]
fn a_config_that_appears_or_changes_brings_its_mappings_setlists_and_corners() {
    let mut studio = Studio::with_display();
    let show = studio.play(&solid("red"), "--audio off --midi off --size 32x18");
    studio.see(RED);
    studio.write("config.yaml", "output: { corners: [[0, 0], [0.5, 0], [0.5, 1], [0, 1]] }\nsetlists: [late.yaml]\nosc: { mappings: [{ address: /go, to: /setlist/go }] }");
    studio.see([0.5, 0.0, 0.0]);
    show.reports("late.yaml");
    studio.write("late.yaml", solid("blue"));
    eventually("the new setlist plays", || {
        show.set("/go", "late");
        show.status()["setlist"] == "late.yaml"
    });
    studio.write("config.yaml", "output: { fullscren: true }");
    show.reports("did you mean `fullscreen`");
    studio.see([0.0, 0.0, 0.5]);
}
