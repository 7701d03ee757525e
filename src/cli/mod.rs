//! The command line.

mod args;
mod check;
mod list;
mod logging;
mod report;

use std::process::ExitCode;

use anyhow::Result;
use args::{Cli, RenderArgs, RunArgs, ShowArgs, Verb};
use clap::Parser;

use crate::{
    config::{AudioInput, MidiPorts},
    glsl, live, offline,
    show::Show,
};

/// Runs the `afterimage` program with the process's arguments, and gives its exit status:
/// 0 for success, 1 for a fault in the user's files or devices, 2 for a wrong call.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let verb = cli.verb.unwrap_or(Verb::Run(cli.run));
    let _log = logging::start();
    let outcome = match verb {
        Verb::Run(args) => live::run(args.state.folder(), args.headless, || open_live(args)),
        Verb::Render(args) => render(args),
        Verb::Check { files, venue } => check::files(&files, venue.config.as_deref()),
        Verb::Effects { json, venue } => list::effects(json, venue.config.as_deref()),
        Verb::Devices => list::devices(),
        Verb::Mappings(args) => list::mappings(&args),
        Verb::Bench(args) => report::bench(&args),
        Verb::CompileIsf => glsl::serve(),
    };
    // A reader that has seen enough, like `head`, is no fault.
    let reader_left = |error: &anyhow::Error| {
        error.downcast_ref().is_some_and(|error: &std::io::Error| error.kind() == std::io::ErrorKind::BrokenPipe)
    };
    match outcome {
        Err(error) if !reader_left(&error) => {
            log::error!("{error:#}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

impl ShowArgs {
    fn open(&self) -> Result<Show> {
        let mut show = Show::open(self.setlist.as_deref(), self.venue.config.as_deref(), self.scene.as_deref())?;
        show.config.size = self.size.or(show.config.size);
        Ok(show)
    }
}

fn open_live(args: RunArgs) -> Result<Show> {
    let mut show = args.show.open()?;
    let config = &mut show.config;
    config.fullscreen &= !args.windowed;
    config.monitor = args.monitor.or(config.monitor.take());
    config.osc = args.osc.unwrap_or(config.osc);
    config.http = args.http.or(config.http);
    if let Some(name) = args.audio {
        config.audio = AudioInput::named(&name, "".as_ref());
    }
    if !args.midi.is_empty() {
        config.midi_ports = MidiPorts::named(args.midi);
    }
    Ok(show)
}

fn render(args: RenderArgs) -> Result<()> {
    let RenderArgs { show, out, seconds, fps, audio, events, trace } = args;
    let audio = audio.filter(|path| path.as_os_str() != "off");
    offline::render(&show.open()?, &offline::Job { out, seconds, fps, audio, events, trace })
}
