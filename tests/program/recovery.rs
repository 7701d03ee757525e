//! The show survives a panic, a GPU driver that is missing for a while, and a file-size limit.

use crate::{
    harness::{PROGRAM, Sandbox, eventually},
    live::{BLUE, COLORS, RED},
};

const OWN_SHADER: &str = "scenes: [{ name: a, source: [solid: { color: red }, wgsl: { file: mine.wgsl }] }]";

#[test]
fn a_panic_is_an_internal_fault_and_never_counts_against_a_users_shader() {
    let mut sandbox = Sandbox::with_display();
    sandbox.write("mine.wgsl", "/* version: 1 */ fn draw(at: vec2f) -> vec4f { return vec4f(0.0, 0.0, 1.0, 1.0); }");
    let show = sandbox.play(OWN_SHADER, "--audio off --midi off --size 64x36 --panic-every 1.5");
    show.wait_for_error("an internal fault (injected by --panic-every, at src/live/");
    show.wait_ticks(400);
    sandbox.wait_for_screen(BLUE);
    assert_eq!(show.value("/fx/mine/enabled"), true);
    show.set("/fx/mine/enabled", 0);
    sandbox.wait_for_screen(RED);
    assert_eq!(sandbox.stop(&show, Some("TERM")), Some(0));
    let log = sandbox.log(&show);
    assert!(!log.contains("GPU was lost") && !log.contains("mine.wgsl"), "{log}");
}

#[test]
fn a_panic_in_every_tick_leaves_control_and_the_page_alive_and_the_log_short() {
    let mut sandbox = Sandbox::new();
    let show = sandbox.play_headless(COLORS, "--panic-every 0");
    show.wait_for_error("an internal fault");
    show.set("/master/trails", 4);
    eventually("the value is taken", || show.value("/master/trails") == 4.0);
    assert_eq!(sandbox.stop(&show, Some("TERM")), Some(0));
    assert_eq!(sandbox.log(&show).matches("injected by --panic-every").count(), 2, "{}", sandbox.log(&show));
}

/// Vulkan's loader rereads its list of drivers for each instance, so deleting the file removes the driver. The show must
/// not fall back to Mesa's OpenGL meanwhile, where that is installed.
#[test]
fn a_lost_gpu_is_waited_for_while_its_driver_is_away() {
    let mut sandbox = Sandbox::new();
    let drivers = std::fs::read_dir("/usr/share/vulkan/icd.d").unwrap().map(|entry| entry.unwrap().path());
    let ours = format!("lvp_icd.{}.json", std::env::consts::ARCH);
    let mut lavapipe = drivers.filter(|path| path.ends_with(&ours) || path.ends_with("lvp_icd.json"));
    let driver = std::fs::read(lavapipe.next().expect("lavapipe is not installed")).unwrap();
    sandbox.write("driver.json", &driver);
    sandbox.env.push(("VK_ICD_FILENAMES", sandbox.path("driver.json").display().to_string()));
    let show = sandbox.play_headless(COLORS, "--lose-gpu-every 4");
    std::fs::remove_file(sandbox.path("driver.json")).unwrap();
    show.wait_for_error("(vulkan) does not answer");
    show.set("/scene/go", "blue");
    show.wait_ticks(20);
    let returns = sandbox.log(&show).matches("The GPU is back").count();
    sandbox.write("driver.json", &driver);
    eventually("the GPU is back", || sandbox.log(&show).matches("The GPU is back").count() > returns);
    show.wait_for_color(BLUE);
    let log = sandbox.log(&show);
    assert!(log.lines().filter(|line| line.contains("GPU is back")).all(|line| line.ends_with("(vulkan)")), "{log}");
}

#[test]
fn a_file_size_limit_ends_the_journal_and_the_recording_and_not_the_show() {
    let mut sandbox = Sandbox::new();
    sandbox.write("show.yaml", "scenes: [{ name: a, source: [orbit: { radius: 0.3 }], loop: [swirl, hue, decay] }]");
    let flags = "--headless --size 160x90 --audio off --midi off --osc 127.0.0.1:0 --http 127.0.0.1:0";
    let show = sandbox
        .launch("prlimit", &format!("--fsize=20000 {PROGRAM} show.yaml {flags} --journal j.jsonl --record x.mkv"));
    eventually("the journal is full", || {
        (0..50).for_each(|step| show.set("/master/trails", step));
        show.status()["errors"].to_string().contains("j.jsonl")
    });
    show.wait_for_error("The recording has stopped");
    assert_eq!(show.status()["errors"].to_string().matches("File too large").count(), 2, "{}", show.status());
    show.wait_ticks(30);
    assert_eq!(sandbox.stop(&show, Some("TERM")), Some(0));

    let render =
        sandbox.run("prlimit", &format!("--fsize=300 {PROGRAM} render show.yaml --size 64x36 --seconds 1 --out x.png"));
    assert!(render.status.code() == Some(1) && crate::harness::output_text(&render).contains("File too large"));
}
