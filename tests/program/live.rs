//! A show in a window, played over OSC and from the keyboard.

use rosc::{OscBundle, OscPacket};

use crate::harness::{PROGRAM, Studio, eventually, mean, message};

const QUIET: &str = "--audio off --midi off";
pub const COLORS: &str = "scenes:
  - { name: red, source: [solid: { color: red }], loop: [decay: { half_life: 60 }] }
  - { name: blue, source: [solid: { color: blue }] }";
pub const RED: [f32; 3] = [1.0, 0.0, 0.0];
pub const BLUE: [f32; 3] = [0.0, 0.0, 1.0];
pub const BLACK: [f32; 3] = [0.0; 3];

#[test]
fn osc_plays_the_whole_screen_through_bad_packets() {
    let mut studio = Studio::with_display();
    let show = studio.play(COLORS, QUIET);
    studio.see(RED);
    for _ in 0..50 {
        show.send_bytes(b"#bundle\0junk");
        show.send(&message("/fx/solid/colour", vec![1.into()]));
    }
    studio.hear(&show, "a bundle is cut short");
    studio.hear(&show, "did you mean `/fx/solid/color`?");
    let content =
        vec![message("/fx/solid/enabled", vec![false.into()]), message("/fx/decay/half_life", vec![0.05f32.into()])];
    show.send(&OscPacket::Bundle(OscBundle { timetag: (0, 1).into(), content }));
    studio.see(BLACK);
    show.send(&message("/scene/go", vec!["blue".into()]));
    studio.see(BLUE);

    let taken = studio.fail(1, &format!("--osc {}", show.osc));
    assert!(taken.contains("the port is in use") && taken.contains("--osc"), "{taken}");
    assert_eq!(studio.end(&show, Some("TERM")), Some(0));
    let log = studio.log(&show);
    assert!(log.lines().count() < 30 && log.contains("messages ignored in all: 50"), "{log}");
}

#[test]
fn a_show_in_a_window_serves_its_picture_in_the_right_colours() {
    let mut studio = Studio::with_display();
    let show = studio.play(COLORS, QUIET);
    let page = &show.page;
    for picture in ["frame.png", "preview.jpg"] {
        studio.succeed("curl", &format!("--fail --noproxy * --output {picture} http://{page}/api/{picture}"));
        assert!(mean(&studio.picture(picture)).iter().zip(RED).all(|(found, part)| (found - part).abs() < 0.02));
    }
    studio.see(RED);
    let taken = studio.fail(1, &format!("--osc off --http {page}"));
    assert!(taken.contains("cannot serve the page") && taken.contains("--http"), "{taken}");
}

#[test]
fn keys_play_the_show_and_no_single_key_ends_it() {
    let mut studio = Studio::with_display();
    let show = studio.play(COLORS, QUIET);
    studio.see(RED);
    for (keys, color) in [
        ("Escape q Return Delete Right", BLUE),
        ("b", BLACK),
        ("b", BLUE),
        ("Left c", RED),
        ("z b", BLACK),
        ("2 b", RED),
        ("z", BLUE),
    ] {
        studio.succeed("xdotool", &format!("key --delay 60 {keys}"));
        studio.see(color);
    }
    let is_full = || mean(&studio.screen())[2] == 1.0;
    for full in [false, true] {
        studio.succeed("xdotool", "key f");
        eventually("fullscreen changes", || is_full() == full);
    }
    studio.succeed("xdotool", "key ctrl+q");
    assert_eq!(studio.end(&show, None), Some(0));
}

#[test]
fn keys_play_the_show_on_french_and_russian_keyboards() {
    // X11's numbers for the keys that a US keyboard calls 2 and B.
    for (layout, key, color) in [("fr", 11, BLUE), ("ru", 56, BLACK)] {
        let mut studio = Studio::with_display();
        // The server gives the layout to xdotool's keyboard only once that has been used.
        studio.succeed("xdotool", "key shift");
        studio.succeed("setxkbmap", layout);
        studio.play(COLORS, QUIET);
        studio.see(RED);
        studio.succeed("xdotool", &format!("key {key}"));
        studio.see(color);
    }
}

#[test]
fn a_square_canvas_is_letterboxed_on_the_chosen_monitor_without_sound_or_midi() {
    let mut studio = Studio::with_display();
    assert!(studio.succeed(PROGRAM, "devices").contains("(320x180)"));
    assert!(studio.fail(1, "--monitor 2 --http off --osc off --midi off").contains("there is no monitor `2`"));
    let show = studio.play(COLORS, "--size 50x50 --monitor 1 --scene blue --audio no-such-card");
    eventually("the picture is letterboxed", || {
        let screen = studio.screen();
        [69, 70, 249, 250].map(|x| screen.get_pixel(x, 90)[2]) == [0, 255, 255, 0]
    });
    studio.hear(&show, "there is no audio input `no-such-card`");
    studio.hear(&show, "there is no MIDI system");
    assert_eq!(studio.end(&show, Some("INT")), Some(0));
}

#[test]
fn two_windows_show_their_regions_pinned_and_turned() {
    let mut studio = Studio::with_display();
    studio.write(
        "config.yaml",
        "output:
           size: 200x100
           region: [0, 0, 0.5, 1]
           corners: [[0.5, 0], [1, 0], [1, 1], [0, 1]]
           windows: [{ region: [0.5, 0, 0.5, 1], rotate: 90 }]",
    );
    let dots = "scenes: [{ name: a, source: [solid: { color: red }, dot: { x: 0.8, radius: 0.15, color: blue }] }]";
    studio.play(dots, &format!("{QUIET} --windowed"));
    let shows = |title: &str, x: i32, places: [(u32, u32); 2], colors: [[u8; 3]; 2]| {
        eventually("the window shows its part", || {
            let id = String::from_utf8(studio.call("xdotool", &format!("search --name {title}")).stdout).unwrap();
            studio.call("xdotool", &format!("windowmove {id} {x} 30"));
            studio.call("import", &format!("-silent -window {id} window.png")).status.success()
                && places.map(|(x, y)| studio.picture("window.png").get_pixel(x, y).0) == colors
        })
    };
    shows("2.$", 180, [(50, 20), (80, 50)], [[0, 0, 255], [255, 0, 0]]);
    shows("yaml$", 10, [(10, 10), (90, 10)], [[0; 3], [255, 0, 0]]);
}
