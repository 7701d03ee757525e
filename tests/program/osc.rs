//! OSC both ways with liblo's tools, and what it can ask of files and of Link.

use std::{
    net::UdpSocket,
    time::{Duration, Instant, SystemTime},
};

use rosc::{OscBundle, OscPacket};

use crate::{
    harness::{PROGRAM, Show, Studio, eventually, message},
    live::{BLACK, BLUE, COLORS, RED},
};

const QUIET: &str = "--audio off --midi off";

fn oscsend(studio: &Studio, show: &Show, words: &str) {
    studio.succeed("oscsend", &format!("{} {words}", show.osc.replace(':', " ")));
}

#[test]
fn liblo_plays_the_show_and_hears_what_changed() {
    let mut studio = Studio::with_display();
    let port = UdpSocket::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    studio.write("dump.sh", format!("exec oscdump -L {port} >dump"));
    studio.write("dump", "");
    studio.start("sh", "dump.sh");
    studio.write(
        "config.yaml",
        format!(
            "osc: {{ send: '127.0.0.1:{port}', rate: 10, mappings: [{{ address: /1/fader1, to: /master/trails }}] }}"
        ),
    );
    let (show, start) = (studio.play(COLORS, QUIET), Instant::now());
    let count = |words: &str| studio.text("dump").matches(words).count();
    let hears = |words: &str, times: usize| eventually(&format!("oscdump prints {words}"), || count(words) >= times);
    hears("/signal/phase f", 1);

    oscsend(&studio, &show, "/1/fader1 f 0.75");
    hears("/master/trails f 4.000000", 1);
    oscsend(&studio, &show, "/master/tr[a-c]{ils,ck} i 1");
    oscsend(&studio, &show, "/scene/go s blue");
    hears("/scene/go s \"blue\"", 1);
    studio.see(BLUE);
    assert_eq!((count("/master/trails f 4"), count("/scene/go s \"blue\"")), (1, 1));
    assert!(studio.text("dump").lines().rfind(|line| line.contains("/1/fader1")).unwrap().ends_with("f 0.500000"));
    oscsend(&studio, &show, "/osc/refresh");
    hears("/scene/go s \"blue\"", 2);
    assert!(count("/tempo/beat") as f64 <= 10.0 * start.elapsed().as_secs_f64() + 10.0);
}

#[test]
fn a_bundle_waits_for_its_time_unless_the_senders_clock_is_wrong() {
    let mut studio = Studio::with_display();
    let show = studio.play(COLORS, QUIET);
    let later = |seconds, address: &str| {
        let timetag = (SystemTime::now() + Duration::from_secs(seconds)).try_into().unwrap();
        show.send(&OscPacket::Bundle(OscBundle { timetag, content: vec![message(address, vec![1.into()])] }));
    };
    studio.see(RED);
    let start = Instant::now();
    later(3, "/scene/next");
    later(3600, "/master/blackout");
    studio.see(BLACK);
    studio.hear(&show, "Scene 2 of 2");
    assert!(start.elapsed() >= Duration::from_secs(3));
}

#[test]
fn a_show_changes_setlist_and_saves_with_a_backup() {
    let mut studio = Studio::with_display();
    let late = "# Mine\nscenes:\n  - name: green  # calm\n    fade: 0.2\n    source: [solid: { color: lime }]\n";
    studio.write("late.yaml", late);
    studio.write("broken.yaml", "scenes: [{ name: a, loop: [decy] }]");
    studio.write("config.yaml", "setlists: [broken.yaml, late.yaml, tutorial]");
    studio.write("state/learned.yaml", "mappings: [junk");
    let show = studio.play(COLORS, &format!("{QUIET} --state-dir state"));
    studio.hear(&show, "plays without its learned mappings");
    oscsend(&studio, &show, "/setlist/go i 1");
    studio.hear(&show, "setlist 1 did not load");
    oscsend(&studio, &show, "/setlist/go i 2");
    studio.see([0.0, 1.0, 0.0]);

    // What was typed into the file during the show stays.
    studio.write("late.yaml", late.replace("0.2", "0.5"));
    oscsend(&studio, &show, "/fx/solid/color s red");
    oscsend(&studio, &show, "/scene/save");
    studio.hear(&show, "Saved late.yaml");
    assert_eq!(studio.text("late.yaml"), late.replace("0.2", "0.5").replace("lime", "\"#ff0000\""));
    assert_eq!(studio.text("late.yaml.1.bak"), late.replace("0.2", "0.5"));

    studio.write("late.yaml", "scenes: [");
    oscsend(&studio, &show, "/scene/save");
    studio.hear(&show, "nothing was saved");
    assert_eq!(studio.text("late.yaml"), "scenes: [");
    for words in ["/setlist/go s tutorial", "/macro/motion f 1", "/setlist/save"] {
        oscsend(&studio, &show, words);
    }
    studio.hear(&show, "Saved state/tutorial.yaml");
    studio.succeed(PROGRAM, "check state/tutorial.yaml");
}

/// Link multicasts on every interface, so both shows run in a network of their own.
#[cfg(feature = "link")]
#[test]
fn two_shows_share_a_tempo_over_link() {
    let studio = Studio::with_display();
    studio.write("show.yaml", "{ bpm: link, scenes: [{ name: a }] }");
    studio.write("hears.yaml", "osc: { send: '127.0.0.1:9002' }");
    let script = format!(
        r#"ip link set lo up
        touch dump a.log
        oscdump -L 9002 >dump & dump=$!
        '{PROGRAM}' show.yaml {QUIET} --size 8x8 --osc 127.0.0.1:9000 2>a.log & a=$!
        '{PROGRAM}' show.yaml {QUIET} --size 8x8 --osc off --config hears.yaml & b=$!
        for _ in $(seq 200); do
          grep -q 'peers: 1' a.log && oscsend 127.0.0.1 9000 /tempo/bpm f 97
          grep -q ' /tempo/bpm f 9[67]' dump && break
          sleep 0.2
        done
        kill $dump $a $b
        wait"#
    );
    studio.write("link.sh", script);
    studio.succeed("unshare", "-rn sh link.sh");
    let dump = studio.text("dump");
    let bpm: f64 = dump.rsplit_once(" /tempo/bpm f ").unwrap().1.lines().next().unwrap().parse().unwrap();
    assert!((bpm - 97.0).abs() < 0.01, "{bpm}: {}", studio.text("a.log"));
}
