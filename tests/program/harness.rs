//! Runs the program and the servers that it needs in a temporary folder, and waits for what they do.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader},
    net::{TcpListener, UdpSocket},
    path::PathBuf,
    process::{Child, Command, Output, Stdio},
    sync::atomic::{AtomicU16, Ordering},
    time::{Duration, Instant},
};

use image::RgbImage;
use rosc::{OscMessage, OscPacket, OscType};
use serde_json::Value;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_afterimage");

/// A temporary folder and environment for child processes. Dropping it stops every process that it spawned.
pub struct Sandbox {
    folder: tempfile::TempDir,
    pub env: Vec<(&'static str, String)>,
    processes: Vec<Child>,
}

/// A running show.
pub struct Show {
    /// As [`Sandbox::spawn`] returns it.
    pub process: usize,
    /// The host and port of the HTTP server.
    pub http: String,
    /// The host and port at which OSC listens.
    pub osc: String,
}

/// Polls `condition` until it is true, and fails the test after 40 seconds.
#[track_caller]
pub fn eventually(what: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(40), "it never happened that {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// Standard output followed by standard error.
pub fn output_text(output: &Output) -> String {
    String::from_utf8_lossy(&[output.stdout.as_slice(), &output.stderr].concat()).into()
}

/// The mean red, green and blue, each from 0 to 1.
pub fn mean_color(picture: &RgbImage) -> [f32; 3] {
    [0, 1, 2].map(|part| {
        picture.pixels().map(|pixel| f32::from(pixel[part]) / 255.0).sum::<f32>() / picture.pixels().len() as f32
    })
}

pub fn osc_message(address: &str, args: Vec<OscType>) -> OscPacket {
    OscPacket::Message(OscMessage { addr: address.into(), args })
}

#[track_caller]
pub fn assert_near(found: [f32; 3], expected: [f32; 3], tolerance: f32) {
    assert!(is_near(found, expected, tolerance), "{found:?} is not within {tolerance} of {expected:?}");
}

pub fn is_near(found: [f32; 3], expected: [f32; 3], tolerance: f32) -> bool {
    found.iter().zip(expected).all(|(found, part)| (found - part).abs() <= tolerance)
}

/// A port that is free for both TCP and UDP, and a different one at each call. It lies below the ephemeral range, where
/// another test's connection could take it before it is used.
pub fn free_port() -> u16 {
    static NEXT: AtomicU16 = AtomicU16::new(0);
    let first = 20_000 + (std::process::id() % 100 * 100) as u16;
    let is_free =
        |port: &u16| TcpListener::bind(("127.0.0.1", *port)).is_ok() && UdpSocket::bind(("127.0.0.1", *port)).is_ok();
    std::iter::repeat_with(|| first + NEXT.fetch_add(1, Ordering::Relaxed)).find(is_free).unwrap()
}

impl Show {
    pub fn set(&self, address: &str, value: impl Into<OscType>) {
        self.send(&osc_message(address, vec![value.into()]));
    }

    fn request(&self, path: &str, options: &[&str]) -> Vec<u8> {
        let url = format!("http://{}{path}", self.http);
        Command::new("curl").args(["-s", "--noproxy", "*", &url]).args(options).output().unwrap().stdout
    }

    fn get(&self, path: &str) -> Vec<u8> {
        self.request(path, &[])
    }

    pub fn post(&self, path: &str, body: &Value) -> String {
        String::from_utf8(self.request(path, &["--json", &body.to_string()])).unwrap()
    }

    pub fn status(&self) -> Value {
        serde_json::from_slice(&self.get("/api/status")).unwrap_or_default()
    }

    pub fn value(&self, address: &str) -> Value {
        serde_json::from_slice::<Value>(&self.get(&format!("{address}?VALUE"))).unwrap_or_default()["VALUE"][0].clone()
    }

    pub fn frame(&self) -> RgbImage {
        self.picture("/api/frame.png")
    }

    /// Empty if the server has none at that path.
    pub fn picture(&self, path: &str) -> RgbImage {
        image::load_from_memory(&self.get(path)).map_or(RgbImage::new(0, 0), |picture| picture.into_rgb8())
    }

    /// Waits until the mean colour of the picture is `color`.
    #[track_caller]
    pub fn wait_for_color(&self, color: [f32; 3]) {
        eventually(&format!("the picture is {color:?}"), || is_near(mean_color(&self.frame()), color, 0.05));
    }

    #[track_caller]
    pub fn wait_for_error(&self, text: &str) {
        eventually(&format!("`{text}` is among the errors"), || self.status()["errors"].to_string().contains(text));
    }

    #[track_caller]
    pub fn wait_for_no_errors(&self) {
        eventually("nothing is wrong", || self.status()["errors"] == Value::Array(Vec::new()));
    }

    /// Waits for that many more ticks.
    #[track_caller]
    pub fn wait_ticks(&self, ticks: u64) {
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

impl Sandbox {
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
        Self { folder, env, processes: Vec::new() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn read_image(&self, name: &str) -> RgbImage {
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

    pub fn run(&self, program: &str, args: &str) -> Output {
        self.command(program, args).output().unwrap_or_else(|error| panic!("cannot run {program}: {error}"))
    }

    /// Runs a program, asserts that it succeeds, and returns its standard output.
    #[track_caller]
    pub fn run_ok(&self, program: &str, args: &str) -> String {
        let output = self.run(program, args);
        assert!(output.status.success(), "{program} {args}: {}", output_text(&output));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Runs Afterimage, asserts its exit status, and returns all that it printed.
    #[track_caller]
    pub fn expect_exit(&self, status: i32, args: &str) -> String {
        let output = self.run(PROGRAM, args);
        assert_eq!(output.status.code(), Some(status), "{args}: {}", output_text(&output));
        output_text(&output)
    }

    /// Starts a program in the background, and returns its index. Its standard error goes to `<index>.log`.
    pub fn spawn(&mut self, program: &str, args: &str) -> usize {
        let log = File::create(self.path(&format!("{}.log", self.processes.len()))).unwrap();
        let child = self.command(program, args).stdout(Stdio::piped()).stderr(log).spawn();
        self.processes.push(child.unwrap_or_else(|error| panic!("cannot start {program}: {error}")));
        self.processes.len() - 1
    }

    pub fn ffmpeg(&self, args: &str) {
        self.run_ok("ffmpeg", &format!("-v error -y {args}"));
    }

    /// FFprobe's description of each stream in a file, with its frames counted.
    pub fn probe_streams(&self, file: &str) -> Value {
        self.run_ok("ffprobe", &format!("-v error -count_frames -show_streams -of json {file}"))
            .parse::<Value>()
            .unwrap()["streams"]
            .take()
    }

    pub fn pid(&self, process: usize) -> u32 {
        self.processes[process].id()
    }

    /// The ids of a show's child processes whose command line matches `text`.
    pub fn children(&self, show: &Show, text: &str) -> Vec<u32> {
        let found = self.run("pgrep", &format!("-P {} -f {text}", self.pid(show.process)));
        String::from_utf8_lossy(&found.stdout).lines().map(|id| id.parse().unwrap()).collect()
    }

    pub fn signal(&self, process: usize, signal: &str) {
        self.run("kill", &format!("-s {signal} {}", self.processes[process].id()));
    }

    /// A sandbox with an X server of 320×180 and a window manager.
    pub fn with_display() -> Self {
        let mut sandbox = Self::new();
        sandbox.open_display("Xvfb", "-screen 0 320x180x24");
        sandbox
    }

    /// Starts the given X server and a window manager.
    pub fn open_display(&mut self, server: &str, flags: &str) {
        let server = self.spawn(server, &format!("-displayfd 1 -nolisten tcp -noreset {flags}"));
        let number = BufReader::new(self.processes[server].stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        self.env.push(("DISPLAY", format!(":{number}")));
        self.spawn("openbox", "--sm-disable");
        eventually("the window manager starts", || self.run("xdotool", "get_num_desktops").status.success());
    }

    pub fn screenshot(&self) -> RgbImage {
        self.run_ok("import", "-silent -window root screen.png");
        self.read_image("screen.png")
    }

    /// Waits until the mean colour of the screen is `color`.
    #[track_caller]
    pub fn wait_for_screen(&self, color: [f32; 3]) {
        eventually(&format!("the screen shows {color:?}"), || is_near(mean_color(&self.screenshot()), color, 0.1));
    }

    /// Writes `setlist` to show.yaml and plays it, with OSC and HTTP on free ports.
    pub fn play(&mut self, setlist: &str, flags: &str) -> Show {
        self.write("show.yaml", setlist);
        self.launch(PROGRAM, &format!("show.yaml --osc 127.0.0.1:0 --http 127.0.0.1:0 {flags}"))
    }

    /// Like [`Sandbox::play`] without a window. Unless `flags` say otherwise, the canvas is small and audio and MIDI are off.
    pub fn play_headless(&mut self, setlist: &str, flags: &str) -> Show {
        let defaults = [("--size", "64x36"), ("--audio", "off"), ("--midi", "off")]
            .into_iter()
            .filter(|(flag, _)| !flags.contains(flag));
        self.play(
            setlist,
            &defaults.fold(format!("--headless {flags}"), |flags, (flag, value)| format!("{flags} {flag} {value}")),
        )
    }

    /// Starts a show, waits until it plays, and reads its ports from its log.
    pub fn launch(&mut self, program: &str, args: &str) -> Show {
        let mut show = Show { process: self.spawn(program, args), osc: String::new(), http: String::new() };
        self.wait_for_log(&show, "Scene ");
        show.osc = self.log(&show).split_once("UDP ").unwrap().1.split_once(". ").unwrap().0.into();
        show.http = self.log(&show).split_once("Page: http://").unwrap().1.split_once('/').unwrap().0.into();
        show
    }

    pub fn log(&self, show: &Show) -> String {
        self.read(&format!("{}.log", show.process))
    }

    /// Waits until the show has logged `text`.
    #[track_caller]
    pub fn wait_for_log(&self, show: &Show, text: &str) {
        eventually(&format!("the show logs `{text}`"), || self.log(show).contains(text));
    }

    /// Sends the signal, if there is one, waits for the show to exit, and returns its exit status.
    pub fn stop(&mut self, show: &Show, signal: Option<&str>) -> Option<i32> {
        if let Some(signal) = signal {
            self.signal(show.process, signal);
        }
        let child = &mut self.processes[show.process];
        eventually("the show ends", || child.try_wait().unwrap().is_some());
        child.wait().unwrap().code()
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        for process in (0..self.processes.len()).rev() {
            if std::thread::panicking() {
                eprintln!("{}", self.read(&format!("{process}.log")));
            }
            // SIGTERM comes first, so that servers remove their sockets and shared memory.
            if self.processes[process].try_wait().unwrap().is_none() {
                self.signal(process, "TERM");
            }
            let (child, since) = (&mut self.processes[process], Instant::now());
            while child.try_wait().unwrap().is_none() && since.elapsed() < Duration::from_secs(5) {
                std::thread::sleep(Duration::from_millis(10));
            }
            drop(child.kill().and_then(|()| child.wait()));
        }
    }
}
