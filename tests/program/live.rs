//! A show in a window, played over OSC and from the keyboard.

use rosc::{OscBundle, OscPacket};

use crate::harness::{PROGRAM, Sandbox, eventually, mean_color, osc_message};

const NO_DEVICES: &str = "--audio off --midi off";
pub const COLORS: &str = "scenes:
  - { name: red, source: [solid: { color: red }], loop: [decay: { half_life: 60 }] }
  - { name: blue, source: [solid: { color: blue }] }";
pub const RED: [f32; 3] = [1.0, 0.0, 0.0];
pub const BLUE: [f32; 3] = [0.0, 0.0, 1.0];
pub const BLACK: [f32; 3] = [0.0; 3];

#[test]
fn osc_controls_a_fullscreen_show_despite_bad_packets() {
    let mut sandbox = Sandbox::with_display();
    let show = sandbox.play(COLORS, NO_DEVICES);
    sandbox.wait_for_screen(RED);
    for _ in 0..50 {
        show.send_bytes(b"#bundle\0junk");
        show.send(&osc_message("/fx/solid/colour", vec![1.into()]));
    }
    sandbox.wait_for_log(&show, "a bundle is cut short");
    sandbox.wait_for_log(&show, "did you mean `/fx/solid/color`?");
    let content = vec![
        osc_message("/fx/solid/enabled", vec![false.into()]),
        osc_message("/fx/decay/half_life", vec![0.05f32.into()]),
    ];
    show.send(&OscPacket::Bundle(OscBundle { timetag: (0, 1).into(), content }));
    sandbox.wait_for_screen(BLACK);
    show.send(&osc_message("/scene/go", vec!["blue".into()]));
    sandbox.wait_for_screen(BLUE);

    let taken = sandbox.expect_exit(1, &format!("--osc {}", show.osc));
    assert!(taken.contains("the port is in use") && taken.contains("--osc"), "{taken}");
    assert_eq!(sandbox.stop(&show, Some("TERM")), Some(0));
    let log = sandbox.log(&show);
    assert!(log.lines().count() < 30 && log.contains("messages ignored in all: 50"), "{log}");
}

#[test]
fn a_show_in_a_window_serves_its_picture_in_the_right_colours() {
    let mut sandbox = Sandbox::with_display();
    let show = sandbox.play(COLORS, NO_DEVICES);
    let page = &show.http;
    for picture in ["frame.png", "preview.jpg"] {
        sandbox.run_ok("curl", &format!("--fail --noproxy * --output {picture} http://{page}/api/{picture}"));
        assert!(
            mean_color(&sandbox.read_image(picture)).iter().zip(RED).all(|(found, part)| (found - part).abs() < 0.02)
        );
    }
    sandbox.wait_for_screen(RED);
    let taken = sandbox.expect_exit(1, &format!("--osc off --http {page}"));
    assert!(taken.contains("cannot serve the page") && taken.contains("--http"), "{taken}");
}

#[test]
fn keys_play_the_show_and_no_single_key_ends_it() {
    let mut sandbox = Sandbox::with_display();
    let show = sandbox.play(COLORS, NO_DEVICES);
    sandbox.wait_for_screen(RED);
    for (keys, color) in [
        ("Escape q Return Delete Right", BLUE),
        ("b", BLACK),
        ("b", BLUE),
        ("Left c", RED),
        ("z b", BLACK),
        ("2 b", RED),
        ("z", BLUE),
    ] {
        sandbox.run_ok("xdotool", &format!("key --delay 60 {keys}"));
        sandbox.wait_for_screen(color);
    }
    let is_full = || mean_color(&sandbox.screenshot())[2] == 1.0;
    for full in [false, true] {
        sandbox.run_ok("xdotool", "key f");
        eventually("fullscreen changes", || is_full() == full);
    }
    sandbox.run_ok("xdotool", "key ctrl+q");
    assert_eq!(sandbox.stop(&show, None), Some(0));
}

#[test]
fn keys_play_the_show_on_french_and_russian_keyboards() {
    // The X11 keycodes of the keys that a US keyboard calls 2 and B.
    for (layout, key, color) in [("fr", 11, BLUE), ("ru", 56, BLACK)] {
        let mut sandbox = Sandbox::with_display();
        // The server gives the layout to xdotool's keyboard only once that has been used.
        sandbox.run_ok("xdotool", "key shift");
        sandbox.run_ok("setxkbmap", layout);
        sandbox.play(COLORS, NO_DEVICES);
        sandbox.wait_for_screen(RED);
        sandbox.run_ok("xdotool", &format!("key {key}"));
        sandbox.wait_for_screen(color);
    }
}

#[test]
fn a_square_canvas_is_letterboxed_on_the_chosen_monitor_without_sound_or_midi() {
    let mut sandbox = Sandbox::with_display();
    assert!(sandbox.run_ok(PROGRAM, "devices").contains("(320x180)"));
    assert!(sandbox.expect_exit(1, "--monitor 2 --http off --osc off --midi off").contains("there is no monitor `2`"));
    let show = sandbox.play(COLORS, "--size 50x50 --monitor 1 --scene blue --audio no-such-card");
    eventually("the picture is letterboxed", || {
        let screen = sandbox.screenshot();
        [69, 70, 249, 250].map(|x| screen.get_pixel(x, 90)[2]) == [0, 255, 255, 0]
    });
    sandbox.wait_for_log(&show, "there is no audio input `no-such-card`");
    sandbox.wait_for_log(&show, "there is no MIDI system");
    assert_eq!(sandbox.stop(&show, Some("INT")), Some(0));
}

#[test]
fn two_windows_show_their_regions_corner_pinned_and_rotated() {
    let mut sandbox = Sandbox::with_display();
    sandbox.write(
        "config.yaml",
        "output:
           size: 200x100
           region: [0, 0, 0.5, 1]
           corners: [[0.5, 0], [1, 0], [1, 1], [0, 1]]
           windows: [{ region: [0.5, 0, 0.5, 1], rotate: 90 }]",
    );
    let dots = "scenes: [{ name: a, source: [solid: { color: red }, dot: { x: 0.8, radius: 0.15, color: blue }] }]";
    sandbox.play(dots, &format!("{NO_DEVICES} --windowed"));
    let wait_for_window = |title: &str, x: i32, pixels: [(u32, u32); 2], colors: [[u8; 3]; 2]| {
        eventually("the window shows its part", || {
            let id = String::from_utf8(sandbox.run("xdotool", &format!("search --name {title}")).stdout).unwrap();
            sandbox.run("xdotool", &format!("windowmove {id} {x} 30"));
            sandbox.run("import", &format!("-silent -window {id} window.png")).status.success()
                && pixels.map(|(x, y)| sandbox.read_image("window.png").get_pixel(x, y).0) == colors
        })
    };
    wait_for_window("2.$", 180, [(50, 20), (80, 50)], [[0, 0, 255], [255, 0, 0]]);
    wait_for_window("yaml$", 10, [(10, 10), (90, 10)], [[0; 3], [255, 0, 0]]);
}
