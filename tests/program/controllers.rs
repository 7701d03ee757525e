//! Controllers on real midir ports, through JACK's dummy driver.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use midir::{
    MidiInput, MidiInputConnection, MidiOutput, MidiOutputConnection,
    os::unix::{VirtualInput, VirtualOutput},
};

use crate::{
    live::{BLACK, BLUE, COLORS, RED},
    studio::{PROGRAM, Show, Studio, eventually, mean, message},
};

/// Dropping it pulls the plug.
struct Controller {
    output: Arc<Mutex<MidiOutputConnection>>,
    received: Arc<Mutex<Vec<Vec<u8>>>>,
    _input: MidiInputConnection<()>,
}

impl Controller {
    /// One that `echoes` sends back all that it gets.
    fn plug_in(name: &str, echoes: bool) -> Self {
        let output =
            Arc::new(Mutex::new(MidiOutput::new(&format!("{name} out")).unwrap().create_virtual("port").unwrap()));
        let received = Arc::<Mutex<Vec<_>>>::default();
        let (back, list) = (output.clone(), received.clone());
        let receive = move |_, message: &[u8], _: &mut ()| {
            list.lock().unwrap().push(message.to_vec());
            if echoes {
                back.lock().unwrap().send(message).unwrap();
            }
        };
        Self {
            output,
            received,
            _input: MidiInput::new(&format!("{name} in")).unwrap().create_virtual("port", receive, ()).unwrap(),
        }
    }

    fn send(&self, message: &[u8]) {
        self.output.lock().unwrap().send(message).unwrap();
    }

    #[track_caller]
    fn is_sent(&self, message: [u8; 3]) {
        let newest = || self.received.lock().unwrap().iter().rfind(|other| other[..2] == message[..2]).cloned();
        eventually(&format!("the controller is sent {message:?}"), || newest() == Some(message.into()));
    }
}

fn play(studio: &mut Studio) -> Show {
    studio.play(
        &format!("{COLORS}\nmidi: [{{ note: 36, port: loop, to: /master/blackout, mode: toggle }}]"),
        "--audio off --state-dir state",
    )
}

/// One test, because the server's name reaches midir through this process's environment.
#[test]
fn controllers_come_and_go_learn_and_light_up() {
    let mut studio = Studio::with_display();
    let server = format!("afterimage-{}", std::process::id());
    studio.env.extend([("JACK_DEFAULT_SERVER", server.clone()), ("JACK_NO_AUDIO_RESERVATION", "1".into())]);
    // In synchronous mode the server waits for its clients, and so loses no message when the machine is busy.
    studio.start("jackd", &format!("-n {server} -r -S -t 2000 -d dummy -p 512"));
    // SAFETY: the other tests read the environment only through std, which locks it.
    unsafe { std::env::set_var("JACK_DEFAULT_SERVER", &server) };
    eventually("JACK starts", || MidiOutput::new("probe").is_ok());

    let show = play(&mut studio);
    a_profile_lights_a_controller_that_is_plugged_in_late_and_again(&studio, &show);
    an_echo_is_not_taken_for_a_press(&studio, &show);
    another_program_plays_into_the_virtual_port(&studio, &show);
    a_learned_knob_survives_a_restart_until_it_is_forgotten(&mut studio, show);
}

fn a_profile_lights_a_controller_that_is_plugged_in_late_and_again(studio: &Studio, show: &Show) {
    let korg = Controller::plug_in("nanoKONTROL2", false);
    studio.hear(show, "listening to `nanoKONTROL2 out:port`");
    korg.is_sent([0xB0, 32, 127]);
    korg.send(&[0xB0, 33, 127]);
    studio.see(BLUE);
    korg.is_sent([0xB0, 32, 0]);
    korg.is_sent([0xB0, 33, 127]);
    drop(korg);
    studio.hear(show, "`nanoKONTROL2 out:port` is gone");

    let korg = Controller::plug_in("nanoKONTROL2", false);
    korg.is_sent([0xB0, 33, 127]);
    korg.send(&[0xB0, 32, 127]);
    korg.send(&[0xB0, 70, 127]);
    studio.see(RED);
}

fn an_echo_is_not_taken_for_a_press(studio: &Studio, show: &Show) {
    let looped = Controller::plug_in("loop", true);
    looped.is_sent([0x90, 36, 0]);
    show.send(&message("/master/blackout", vec![1.into()]));
    looped.is_sent([0x90, 36, 127]);
    std::thread::sleep(Duration::from_secs(1));
    assert_eq!((mean(&studio.screen()), looped.received.lock().unwrap().len()), (BLACK, 2));
    looped.send(&[0x90, 36, 127]);
    studio.see(RED);
    looped.is_sent([0x90, 36, 0]);
}

fn another_program_plays_into_the_virtual_port(studio: &Studio, show: &Show) {
    let system = MidiOutput::new("sequencer").unwrap();
    let port =
        system.ports().into_iter().find(|port| port.id().starts_with("Afterimage") && port.id().ends_with(":in"));
    let mut sequencer = system.connect(&port.unwrap(), "track").unwrap();
    show.send(&message("/midi/learn", vec!["/scene/go".into()]));
    studio.hear(show, "Learning `/scene/go`");
    sequencer.send(&[0xC0, 1]).unwrap();
    studio.see(BLUE);
}

fn a_learned_knob_survives_a_restart_until_it_is_forgotten(studio: &mut Studio, show: Show) {
    let desk = Controller::plug_in("desk", false);
    studio.hear(&show, "listening to `desk out:port`");
    show.send(&message("/midi/learn", vec!["/master/brightness".into()]));
    studio.hear(&show, "Learning `/master/brightness`");
    desk.send(&[0xB2, 20, 0]);
    studio.see(BLACK);
    assert_eq!(studio.end(&show, Some("TERM")), Some(0));
    let listed = studio.succeed(PROGRAM, "mappings show.yaml --state-dir state");
    assert!(
        listed.contains(r#"learned: { cc: 20, channel: 3, port: "desk out:port", to: /master/brightness }"#),
        "{listed}"
    );

    let show = play(studio);
    desk.is_sent([0xB2, 20, 127]);
    desk.send(&[0xB2, 20, 64]);
    studio.see([0.5, 0.0, 0.0]);
    show.send(&message("/midi/forget", vec!["/master/brightness".into()]));
    eventually("the mapping is forgotten", || !studio.text("state/learned.yaml").contains("brightness"));
    studio.succeed(PROGRAM, "mappings --forget all --state-dir state");
    assert!(!studio.succeed(PROGRAM, "mappings --state-dir state").contains("learned"));
}
