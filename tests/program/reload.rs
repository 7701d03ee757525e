//! Hot reloading of setlists, shaders, images and the config.

use std::fs;

use image::RgbImage;

use crate::{
    harness::{Sandbox, eventually},
    live::{BLUE, RED},
    replay::stop_and_compare_with_replay,
};

const GREEN: [f32; 3] = [0.0, 1.0, 0.0];

fn solid(color: &str) -> String {
    format!("scenes: [{{ name: a, source: [solid: {{ color: {color} }}] }}]")
}

#[test]
fn a_save_loads_however_the_editor_writes_it() {
    let mut sandbox = Sandbox::new();
    let show = sandbox.play_headless(&solid("red"), "");
    let (file, aside) = (sandbox.path("show.yaml"), sandbox.path("show.yaml~"));
    for (color, seen) in [("blue", BLUE), ("lime", GREEN)] {
        // Vim saves by renaming the old file and writing a new one.
        fs::rename(&file, &aside).unwrap();
        sandbox.write("show.yaml", solid(color));
        fs::remove_file(&aside).unwrap();
        show.wait_for_color(seen);
    }
    fs::remove_file(&file).unwrap();
    show.wait_for_error("show.yaml");
    sandbox.write("elsewhere/real.yaml", solid("red"));
    std::os::unix::fs::symlink("elsewhere/real.yaml", &file).unwrap();
    show.wait_for_color(RED);

    // An autosave that writes continuously must not keep the file from loading.
    let done = std::sync::atomic::AtomicBool::new(false);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            for count in (0..4000).take_while(|_| !done.load(std::sync::atomic::Ordering::Relaxed)) {
                sandbox.write("elsewhere/real.yaml", format!("{} # {count}", solid("blue")));
                std::thread::sleep(std::time::Duration::from_millis(10));
            }
        });
        show.wait_for_color(BLUE);
        show.wait_ticks(60);
        done.store(true, std::sync::atomic::Ordering::Relaxed);
    });
    show.wait_for_no_errors();
}

#[test]
fn shaders_and_images_reload_keep_the_history_and_replay_and_a_broken_one_changes_nothing() {
    let mut sandbox = Sandbox::new();
    let wgsl = |body: &str| {
        format!(
            "/* params: {{ gain: {{ default: 0, range: [0, 1] }} }} */\nfn color(light: vec4f, at: vec2f) -> vec4f {{ {body} }}"
        )
    };
    let isf = |color: &str| format!("/*{{}}*/ void main() {{ gl_FragColor = vec4({color}); }}");
    let paint = |sandbox: &Sandbox, color: [u8; 3]| {
        RgbImage::from_pixel(16, 9, color.into()).save(sandbox.path("ground.png")).unwrap()
    };
    sandbox.write("mine.wgsl", wgsl("return light * params.gain;"));
    sandbox.write("Glow.fs", isf("0.0"));
    paint(&sandbox, [255, 0, 0]);
    let setlist = "scenes: [{ name: a, source: [image: { file: ground.png }], loop: [], post: [wgsl: { file: mine.wgsl }, isf: { file: Glow.fs, blend: add }] }]";
    let show = sandbox.play_headless(setlist, "--journal night.jsonl");
    show.set("/fx/mine/gain", 1);
    show.wait_for_color(RED);
    paint(&sandbox, [0, 0, 255]);
    show.wait_for_color([1.0, 0.0, 1.0]);

    let good =
        ["mine.wgsl", "Glow.fs", "ground.png", "show.yaml"].map(|file| (file, fs::read(sandbox.path(file)).unwrap()));
    for ((file, bytes), broken) in good.into_iter().zip([
        wgsl("return lihgt;"),
        isf("oops"),
        "half a picture".into(),
        setlist.replace("image", "imgae"),
    ]) {
        sandbox.write(file, broken);
        show.wait_for_error(file);
        show.wait_ticks(5);
        crate::harness::assert_near(crate::harness::mean_color(&show.frame()), [1.0, 0.0, 1.0], 0.0);
        sandbox.write(file, bytes);
        show.wait_for_no_errors();
    }
    sandbox.write("mine.wgsl", wgsl("return light.rrga * params.gain;"));
    show.wait_for_color([1.0, 1.0, 0.0]);
    sandbox.write("Glow.fs", isf("0.0, 0.0, 0.5, 1.0"));
    show.wait_for_color([1.0, 1.0, 0.5]);
    stop_and_compare_with_replay(&mut sandbox, &show);
}

#[test]
fn a_config_that_appears_or_changes_brings_its_mappings_setlists_and_corners() {
    let mut sandbox = Sandbox::with_display();
    let show = sandbox.play(&solid("red"), "--audio off --midi off --size 32x18");
    sandbox.wait_for_screen(RED);
    sandbox.write("config.yaml", "output: { corners: [[0, 0], [0.5, 0], [0.5, 1], [0, 1]] }\nsetlists: [late.yaml]\nosc: { mappings: [{ address: /go, to: /setlist/go }] }");
    sandbox.wait_for_screen([0.5, 0.0, 0.0]);
    show.wait_for_error("late.yaml");
    sandbox.write("late.yaml", solid("blue"));
    eventually("the new setlist plays", || {
        show.set("/go", "late");
        show.status()["setlist"] == "late.yaml"
    });
    sandbox.write("config.yaml", "output: { fullscren: true }");
    show.wait_for_error("did you mean `fullscreen`");
    sandbox.wait_for_screen([0.0, 0.0, 0.5]);
}
