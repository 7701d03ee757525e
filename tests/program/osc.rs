//! OSC input and output with liblo's tools: values, time tags, changing and saving setlists, and Ableton Link.

use std::{
    net::UdpSocket,
    time::{Duration, Instant, SystemTime},
};

use rosc::{OscBundle, OscPacket};

use crate::{
    harness::{PROGRAM, Sandbox, Show, eventually, osc_message},
    live::{BLACK, BLUE, COLORS, RED},
};

const NO_DEVICES: &str = "--audio off --midi off";

fn oscsend(sandbox: &Sandbox, show: &Show, text: &str) {
    sandbox.run_ok("oscsend", &format!("{} {text}", show.osc.replace(':', " ")));
}

#[test]
fn liblo_controls_the_show_and_receives_its_changes() {
    let mut sandbox = Sandbox::with_display();
    let port = UdpSocket::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    sandbox.write("dump.sh", format!("exec oscdump -L {port} >dump"));
    sandbox.write("dump", "");
    sandbox.spawn("sh", "dump.sh");
    sandbox.write(
        "config.yaml",
        format!(
            "osc: {{ send: '127.0.0.1:{port}', rate: 10, mappings: [{{ address: /1/fader1, to: /master/trails }}] }}"
        ),
    );
    let (show, start) = (sandbox.play(COLORS, NO_DEVICES), Instant::now());
    let count = |text: &str| sandbox.read("dump").matches(text).count();
    let wait_for_dump =
        |text: &str, times: usize| eventually(&format!("oscdump prints {text}"), || count(text) >= times);
    wait_for_dump("/signal/phase f", 1);

    oscsend(&sandbox, &show, "/1/fader1 f 0.75");
    wait_for_dump("/master/trails f 4.000000", 1);
    oscsend(&sandbox, &show, "/master/tr[a-c]{ils,ck} i 1");
    oscsend(&sandbox, &show, "/scene/go s blue");
    wait_for_dump("/scene/go s \"blue\"", 1);
    sandbox.wait_for_screen(BLUE);
    assert_eq!((count("/master/trails f 4"), count("/scene/go s \"blue\"")), (1, 1));
    assert!(sandbox.read("dump").lines().rfind(|line| line.contains("/1/fader1")).unwrap().ends_with("f 0.500000"));
    oscsend(&sandbox, &show, "/osc/refresh");
    wait_for_dump("/scene/go s \"blue\"", 2);
    assert!(count("/tempo/beat") as f64 <= 10.0 * start.elapsed().as_secs_f64() + 10.0);
}

#[test]
fn a_bundle_waits_for_its_time_unless_the_senders_clock_is_wrong() {
    let mut sandbox = Sandbox::with_display();
    let show = sandbox.play(COLORS, NO_DEVICES);
    let later = |seconds, address: &str| {
        let timetag = (SystemTime::now() + Duration::from_secs(seconds)).try_into().unwrap();
        show.send(&OscPacket::Bundle(OscBundle { timetag, content: vec![osc_message(address, vec![1.into()])] }));
    };
    sandbox.wait_for_screen(RED);
    let start = Instant::now();
    later(3, "/scene/next");
    later(3600, "/master/blackout");
    sandbox.wait_for_screen(BLACK);
    sandbox.wait_for_log(&show, "Scene 2 of 2");
    assert!(start.elapsed() >= Duration::from_secs(3));
}

#[test]
fn a_show_changes_setlist_and_saves_with_a_backup() {
    let mut sandbox = Sandbox::with_display();
    let late = "# Mine\nscenes:\n  - name: green  # calm\n    fade: 0.2\n    source: [solid: { color: lime }]\n";
    sandbox.write("late.yaml", late);
    sandbox.write("broken.yaml", "scenes: [{ name: a, loop: [decy] }]");
    sandbox.write("config.yaml", "setlists: [broken.yaml, late.yaml, tutorial]");
    sandbox.write("state/learned.yaml", "mappings: [junk");
    let show = sandbox.play(COLORS, &format!("{NO_DEVICES} --state-dir state"));
    sandbox.wait_for_log(&show, "plays without its learned mappings");
    oscsend(&sandbox, &show, "/setlist/go i 1");
    sandbox.wait_for_log(&show, "setlist 1 did not load");
    oscsend(&sandbox, &show, "/setlist/go i 2");
    sandbox.wait_for_screen([0.0, 1.0, 0.0]);

    // A save keeps an edit that was made to the file during the show.
    sandbox.write("late.yaml", late.replace("0.2", "0.5"));
    oscsend(&sandbox, &show, "/fx/solid/color s red");
    oscsend(&sandbox, &show, "/scene/save");
    sandbox.wait_for_log(&show, "Saved late.yaml");
    assert_eq!(sandbox.read("late.yaml"), late.replace("0.2", "0.5").replace("lime", "\"#ff0000\""));
    assert_eq!(sandbox.read("late.yaml.1.bak"), late.replace("0.2", "0.5"));

    sandbox.write("late.yaml", "scenes: [");
    oscsend(&sandbox, &show, "/scene/save");
    sandbox.wait_for_log(&show, "nothing was saved");
    assert_eq!(sandbox.read("late.yaml"), "scenes: [");
    for text in ["/setlist/go s tutorial", "/macro/motion f 1", "/setlist/save"] {
        oscsend(&sandbox, &show, text);
    }
    sandbox.wait_for_log(&show, "Saved state/tutorial.yaml");
    sandbox.run_ok(PROGRAM, "check state/tutorial.yaml");
}

/// Link multicasts on every interface, so both shows run in their own network namespace.
#[cfg(feature = "link")]
#[test]
fn two_shows_share_a_tempo_over_link() {
    let sandbox = Sandbox::with_display();
    sandbox.write("show.yaml", "{ bpm: link, scenes: [{ name: a }] }");
    sandbox.write("hears.yaml", "osc: { send: '127.0.0.1:9002' }");
    let script = format!(
        r#"ip link set lo up
        touch dump a.log
        oscdump -L 9002 >dump & dump=$!
        '{PROGRAM}' show.yaml {NO_DEVICES} --size 8x8 --osc 127.0.0.1:9000 2>a.log & a=$!
        '{PROGRAM}' show.yaml {NO_DEVICES} --size 8x8 --osc off --config hears.yaml & b=$!
        for _ in $(seq 200); do
          grep -q 'peers: 1' a.log && oscsend 127.0.0.1 9000 /tempo/bpm f 97
          grep -q ' /tempo/bpm f 9[67]' dump && break
          sleep 0.2
        done
        kill $dump $a $b
        wait"#
    );
    sandbox.write("link.sh", script);
    sandbox.run_ok("unshare", "-rn sh link.sh");
    let dump = sandbox.read("dump");
    let bpm: f64 = dump.rsplit_once(" /tempo/bpm f ").unwrap().1.lines().next().unwrap().parse().unwrap();
    assert!((bpm - 97.0).abs() < 0.01, "{bpm}: {}", sandbox.read("a.log"));
}
