//! A scratch folder in which to run the program and the servers that it needs.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader},
    net::UdpSocket,
    path::PathBuf,
    process::{Child, Command, Output, Stdio},
    time::{Duration, Instant},
};

use image::RgbImage;
use rosc::{OscMessage, OscPacket, OscType};
use serde_json::Value;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_afterimage");

/// Ends what it started when it is dropped.
pub struct Studio {
    folder: tempfile::TempDir,
    pub env: Vec<(&'static str, String)>,
    started: Vec<Child>,
}

pub struct Show {
    pub process: usize,
    pub page: String,
    pub osc: String,
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(40), "it never happened that {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

pub fn words(output: &Output) -> String {
    String::from_utf8_lossy(&[output.stdout.as_slice(), &output.stderr].concat()).into()
}

pub fn mean(picture: &RgbImage) -> [f32; 3] {
    [0, 1, 2].map(|part| {
        picture.pixels().map(|pixel| f32::from(pixel[part]) / 255.0).sum::<f32>() / picture.pixels().len() as f32
    })
}

pub fn message(address: &str, args: Vec<OscType>) -> OscPacket {
    OscPacket::Message(OscMessage { addr: address.into(), args })
}

#[track_caller]
pub fn assert_near(found: [f32; 3], expected: [f32; 3], within: f32) {
    assert!(is_near(found, expected, within), "{found:?} is not within {within} of {expected:?}");
}

pub fn is_near(found: [f32; 3], expected: [f32; 3], within: f32) -> bool {
    found.iter().zip(expected).all(|(found, part)| (found - part).abs() <= within)
}

pub fn free_port() -> u16 {
    UdpSocket::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

impl Show {
    pub fn set(&self, address: &str, value: impl Into<OscType>) {
        self.send(&message(address, vec![value.into()]));
    }

    fn get(&self, path: &str) -> Vec<u8> {
        Command::new("curl")
            .args(["-s", "--noproxy", "*", &format!("http://{}{path}", self.page)])
            .output()
            .unwrap()
            .stdout
    }

    pub fn status(&self) -> Value {
        serde_json::from_slice(&self.get("/api/status")).unwrap_or_default()
    }

    pub fn value(&self, address: &str) -> Value {
        serde_json::from_slice::<Value>(&self.get(&format!("{address}?VALUE"))).unwrap_or_default()["VALUE"][0].clone()
    }

    pub fn frame(&self) -> RgbImage {
        image::load_from_memory(&self.get("/api/frame.png")).map_or(RgbImage::new(0, 0), |picture| picture.into_rgb8())
    }

    /// Waits until the mean colour of the picture is `color`.
    #[track_caller]
    pub fn shows(&self, color: [f32; 3]) {
        eventually(&format!("the picture is {color:?}"), || is_near(mean(&self.frame()), color, 0.05));
    }

    #[track_caller]
    pub fn reports(&self, words: &str) {
        eventually(&format!("`{words}` is among the errors"), || self.status()["errors"].to_string().contains(words));
    }

    #[track_caller]
    pub fn is_well(&self) {
        eventually("nothing is wrong", || self.status()["errors"] == Value::Array(Vec::new()));
    }

    /// Waits for that many more ticks.
    #[track_caller]
    pub fn runs(&self, ticks: u64) {
        let tick = || self.status()["tick"].as_u64().unwrap_or(0);
        let before = tick();
        eventually("the show goes on", || tick() > before + ticks);
    }

    pub fn send_bytes(&self, packet: &[u8]) {
        UdpSocket::bind("127.0.0.1:0").unwrap().send_to(packet, &self.osc).unwrap();
    }

    pub fn send(&self, packet: &OscPacket) {
        self.send_bytes(&rosc::encoder::encode(packet).unwrap());
    }
}

impl Studio {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().display().to_string();
        // Nothing here may reach the servers of the desktop that runs the tests.
        let env = vec![
            ("XDG_RUNTIME_DIR", home.clone()),
            ("HOME", home),
            ("JACK_DEFAULT_SERVER", "none".into()),
            ("DBUS_SYSTEM_BUS_ADDRESS", "unix:path=/nowhere".into()),
        ];
        Self { folder, env, started: Vec::new() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn picture(&self, name: &str) -> RgbImage {
        image::open(self.path(name)).unwrap().into_rgb8()
    }

    /// `args` are split at spaces.
    pub fn command(&self, program: &str, args: &str) -> Command {
        let mut command = Command::new(program);
        for name in [
            "DISPLAY",
            "WAYLAND_DISPLAY",
            "PULSE_SERVER",
            "DBUS_SESSION_BUS_ADDRESS",
            "XDG_CACHE_HOME",
            "XDG_STATE_HOME",
        ] {
            command.env_remove(name);
        }
        command
            .args(args.split_whitespace())
            .current_dir(self.folder.path())
            .envs(self.env.clone())
            .stdin(Stdio::null());
        command
    }

    pub fn call(&self, program: &str, args: &str) -> Output {
        self.command(program, args).output().unwrap_or_else(|error| panic!("cannot run {program}: {error}"))
    }

    #[track_caller]
    pub fn succeed(&self, program: &str, args: &str) -> String {
        let output = self.call(program, args);
        assert!(output.status.success(), "{program} {args}: {}", words(&output));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Runs the program, expects that exit status, and gives all that it said.
    #[track_caller]
    pub fn fail(&self, status: i32, args: &str) -> String {
        let output = self.call(PROGRAM, args);
        assert_eq!(output.status.code(), Some(status), "{args}: {}", words(&output));
        words(&output)
    }

    pub fn start(&mut self, program: &str, args: &str) -> usize {
        let log = File::create(self.path(&format!("{}.log", self.started.len()))).unwrap();
        let child = self.command(program, args).stdout(Stdio::piped()).stderr(log).spawn();
        self.started.push(child.unwrap_or_else(|error| panic!("cannot start {program}: {error}")));
        self.started.len() - 1
    }

    pub fn ffmpeg(&self, args: &str) {
        self.succeed("ffmpeg", &format!("-v error -y {args}"));
    }

    /// What FFprobe says of each stream in a file, with its frames counted.
    pub fn streams(&self, file: &str) -> Value {
        self.succeed("ffprobe", &format!("-v error -count_frames -show_streams -of json {file}"))
            .parse::<Value>()
            .unwrap()["streams"]
            .take()
    }

    pub fn id(&self, process: usize) -> u32 {
        self.started[process].id()
    }

    /// The ids of a show's child processes whose command line holds `words`.
    pub fn children(&self, show: &Show, words: &str) -> Vec<u32> {
        let found = self.call("pgrep", &format!("-P {} -f {words}", self.id(show.process)));
        String::from_utf8_lossy(&found.stdout).lines().map(|id| id.parse().unwrap()).collect()
    }

    pub fn signal(&self, process: usize, signal: &str) {
        self.call("kill", &format!("-s {signal} {}", self.started[process].id()));
    }

    /// A studio with an X server of 320×180 and a window manager.
    pub fn with_display() -> Self {
        let mut studio = Self::new();
        studio.open_display("Xvfb", "-screen 0 320x180x24");
        studio
    }

    /// Starts that X server, and a window manager.
    pub fn open_display(&mut self, server: &str, flags: &str) {
        let server = self.start(server, &format!("-displayfd 1 -nolisten tcp -noreset {flags}"));
        let number = BufReader::new(self.started[server].stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        self.env.push(("DISPLAY", format!(":{number}")));
        self.start("openbox", "--sm-disable");
        eventually("the window manager starts", || self.call("xdotool", "get_num_desktops").status.success());
    }

    pub fn screen(&self) -> RgbImage {
        self.succeed("import", "-silent -window root screen.png");
        self.picture("screen.png")
    }

    /// Waits until the mean colour of the screen is `color`.
    #[track_caller]
    pub fn see(&self, color: [f32; 3]) {
        eventually(&format!("the screen shows {color:?}"), || is_near(mean(&self.screen()), color, 0.1));
    }

    /// Starts a show, and waits until it plays.
    pub fn play(&mut self, setlist: &str, flags: &str) -> Show {
        self.write("show.yaml", setlist);
        self.launch(PROGRAM, &format!("show.yaml --osc 127.0.0.1:0 --http 127.0.0.1:0 {flags}"))
    }

    /// The same without a window, sound or MIDI, on a small canvas.
    pub fn play_unseen(&mut self, setlist: &str, flags: &str) -> Show {
        let usual = [("--size", "64x36"), ("--audio", "off"), ("--midi", "off")]
            .into_iter()
            .filter(|(flag, _)| !flags.contains(flag));
        self.play(
            setlist,
            &usual.fold(format!("--headless {flags}"), |flags, (flag, value)| format!("{flags} {flag} {value}")),
        )
    }

    pub fn launch(&mut self, program: &str, args: &str) -> Show {
        let mut show = Show { process: self.start(program, args), osc: String::new(), page: String::new() };
        self.hear(&show, "Scene ");
        show.osc = self.log(&show).split_once("UDP ").unwrap().1.split_once(". ").unwrap().0.into();
        show.page = self.log(&show).split_once("Page: http://").unwrap().1.split_once('/').unwrap().0.into();
        show
    }

    pub fn log(&self, show: &Show) -> String {
        self.text(&format!("{}.log", show.process))
    }

    /// Waits until the show has logged `words`.
    #[track_caller]
    pub fn hear(&self, show: &Show, words: &str) {
        eventually(&format!("the show logs `{words}`"), || self.log(show).contains(words));
    }

    /// Sends a signal, if any, and gives the show's exit status.
    pub fn end(&mut self, show: &Show, signal: Option<&str>) -> Option<i32> {
        signal.into_iter().for_each(|signal| self.signal(show.process, signal));
        let child = &mut self.started[show.process];
        eventually("the show ends", || child.try_wait().unwrap().is_some());
        child.wait().unwrap().code()
    }
}

impl Drop for Studio {
    fn drop(&mut self) {
        for process in (0..self.started.len()).rev() {
            if std::thread::panicking() {
                eprintln!("{}", self.text(&format!("{process}.log")));
            }
            // Asked politely, servers remove their sockets and shared memory.
            if self.started[process].try_wait().unwrap().is_none() {
                self.signal(process, "TERM");
            }
            let (child, asked) = (&mut self.started[process], Instant::now());
            while child.try_wait().unwrap().is_none() && asked.elapsed() < Duration::from_secs(5) {
                std::thread::sleep(Duration::from_millis(10));
            }
            drop(child.kill().and_then(|()| child.wait()));
        }
    }
}
