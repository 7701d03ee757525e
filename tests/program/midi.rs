//! Controllers on real midir ports, through JACK's dummy driver.

use std::sync::{Arc, Mutex};

use midir::{
    MidiInput, MidiInputConnection, MidiOutput, MidiOutputConnection,
    os::unix::{VirtualInput, VirtualOutput},
};

use crate::{
    harness::{PROGRAM, Show, Studio, eventually, mean, message},
    live::{BLACK, BLUE, COLORS, RED},
};

/// An unplugged controller. Its clients stay open to the end, since JACK 2 can stall for good when one client closes
/// while another opens.
struct Device(MidiOutput, MidiInput);

struct Controller {
    /// `None` once it is unplugged.
    output: Arc<Mutex<Option<MidiOutputConnection>>>,
    received: Arc<Mutex<Vec<Vec<u8>>>>,
    input: MidiInputConnection<()>,
}

impl Device {
    fn new(name: &str) -> Self {
        Self(MidiOutput::new(&format!("{name} out")).unwrap(), MidiInput::new(&format!("{name} in")).unwrap())
    }

    /// One that `echoes` sends back all that it gets.
    fn plug_in(self, echoes: bool) -> Controller {
        let output = Arc::new(Mutex::new(Some(self.0.create_virtual("port").unwrap())));
        let received = Arc::<Mutex<Vec<_>>>::default();
        let (back, list) = (output.clone(), received.clone());
        let receive = move |_, message: &[u8], _: &mut ()| {
            list.lock().unwrap().push(message.to_vec());
            if let Some(back) = back.lock().unwrap().as_mut().filter(|_| echoes) {
                back.send(message).unwrap();
            }
        };
        Controller { output, received, input: self.1.create_virtual("port", receive, ()).unwrap() }
    }
}

impl Controller {
    fn unplug(self) -> Device {
        let output = self.output.lock().unwrap().take().unwrap();
        Device(output.close(), self.input.close().0)
    }

    fn send(&self, message: &[u8]) {
        self.output.lock().unwrap().as_mut().unwrap().send(message).unwrap();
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
    let mut sequencer = None;
    eventually("JACK starts", || {
        sequencer = MidiOutput::new("sequencer").ok();
        sequencer.is_some()
    });
    let [korg, looped, controllers] = ["nanoKONTROL2", "loop", "desk"].map(Device::new);

    let show = play(&mut studio);
    let _korg = a_profile_lights_a_controller_that_is_plugged_in_late_and_again(&studio, &show, korg);
    let _looped = an_echo_is_not_taken_for_a_press(&studio, &show, looped);
    let _sequencer = another_program_plays_into_the_virtual_port(&studio, &show, sequencer.unwrap());
    a_learned_knob_survives_a_restart_until_it_is_forgotten(&mut studio, show, controllers);
}

fn a_profile_lights_a_controller_that_is_plugged_in_late_and_again(
    studio: &Studio,
    show: &Show,
    korg: Device,
) -> Device {
    let korg = korg.plug_in(false);
    studio.hear(show, "listening to `nanoKONTROL2 out:port`");
    korg.is_sent([0xB0, 32, 127]);
    korg.send(&[0xB0, 33, 127]);
    studio.see(BLUE);
    korg.is_sent([0xB0, 32, 0]);
    korg.is_sent([0xB0, 33, 127]);
    let korg = korg.unplug();
    studio.hear(show, "`nanoKONTROL2 out:port` is gone");

    let korg = korg.plug_in(false);
    korg.is_sent([0xB0, 33, 127]);
    korg.send(&[0xB0, 32, 127]);
    korg.send(&[0xB0, 70, 127]);
    studio.see(RED);
    korg.unplug()
}

fn an_echo_is_not_taken_for_a_press(studio: &Studio, show: &Show, looped: Device) -> Device {
    let looped = looped.plug_in(true);
    looped.is_sent([0x90, 36, 0]);
    show.send(&message("/master/blackout", vec![1.into()]));
    looped.is_sent([0x90, 36, 127]);
    studio.see(BLACK);
    show.runs(60);
    assert_eq!((mean(&studio.screen()), looped.received.lock().unwrap().len()), (BLACK, 2));
    looped.send(&[0x90, 36, 127]);
    studio.see(RED);
    looped.is_sent([0x90, 36, 0]);
    looped.unplug()
}

fn another_program_plays_into_the_virtual_port(studio: &Studio, show: &Show, system: MidiOutput) -> MidiOutput {
    let port =
        system.ports().into_iter().find(|port| port.id().starts_with("Afterimage") && port.id().ends_with(":in"));
    let mut sequencer = system.connect(&port.unwrap(), "track").unwrap();
    show.send(&message("/midi/learn", vec!["/scene/go".into()]));
    studio.hear(show, "Learning `/scene/go`");
    // JACK loses what is sent before its next cycle has made the connection.
    eventually("the program change arrives", || {
        sequencer.send(&[0xC0, 1]).unwrap();
        show.status()["scene"] == "blue"
    });
    studio.see(BLUE);
    sequencer.close()
}

fn a_learned_knob_survives_a_restart_until_it_is_forgotten(studio: &mut Studio, show: Show, controllers: Device) {
    let controllers = controllers.plug_in(false);
    studio.hear(&show, "listening to `desk out:port`");
    show.send(&message("/midi/learn", vec!["/master/brightness".into()]));
    studio.hear(&show, "Learning `/master/brightness`");
    eventually("the knob is learned", || {
        controllers.send(&[0xB2, 20, 0]);
        show.value("/master/brightness") == 0.0
    });
    studio.see(BLACK);
    assert_eq!(studio.end(&show, Some("TERM")), Some(0));
    let listed = studio.succeed(PROGRAM, "mappings show.yaml --state-dir state");
    assert!(
        listed.contains(r#"learned: { cc: 20, channel: 3, port: "desk out:port", to: /master/brightness }"#),
        "{listed}"
    );

    let show = play(studio);
    controllers.is_sent([0xB2, 20, 127]);
    controllers.send(&[0xB2, 20, 64]);
    studio.see([0.5, 0.0, 0.0]);
    show.send(&message("/midi/forget", vec!["/master/brightness".into()]));
    eventually("the mapping is forgotten", || !studio.text("state/learned.yaml").contains("brightness"));
    studio.succeed(PROGRAM, "mappings --forget all --state-dir state");
    assert!(!studio.succeed(PROGRAM, "mappings --state-dir state").contains("learned"));
}
