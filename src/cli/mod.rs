//! Parses the command line, and runs the subcommand.

mod bench;
mod check;
mod describe;
mod init;
mod logging;
mod overwrite;
mod reference;

use std::process::ExitCode;

use crate::args::{Cli, RenderArgs, RunArgs, ShowArgs, Verb};
use anyhow::Result;
use clap::Parser;

use crate::{
    live,
    offline::{self, Replay, Script},
    show::Show,
};
use afterimage_core::{
    config::{AudioInput, Config, MidiPorts},
    status::Status,
};
use afterimage_gpu::translator;
use afterimage_io::{journal::EventReader, platform};

/// Runs the `afterimage` program with the process's arguments, and returns its exit status:
/// 0 for success, 1 for an error in the user's files or devices, 2 for wrong usage.
pub fn main() -> ExitCode {
    platform::survive_file_size_limit();
    let cli = Cli::parse();
    let verb = cli.verb.unwrap_or(Verb::Run(cli.run));
    let status = Status::default();
    let _log = logging::start(status.clone());
    let outcome = match verb {
        Verb::Run(args) => run(args, status),
        Verb::Render(args) => render(args),
        Verb::Check(args) => check::run(&args),
        Verb::Init { folder } => init::run(&folder),
        Verb::Effects { json, venue } => describe::effects(json, venue.config.as_deref()),
        Verb::Devices => describe::devices(),
        Verb::Mappings(args) => describe::mappings(&args),
        Verb::Bench(args) => bench::run(&args),
        Verb::Schema { of, venue } => reference::print_schema(of, venue.config.as_deref()),
        Verb::Completions { shell } => reference::print_completions(shell),
        Verb::Man { folder } => reference::write_man_pages(&folder),
        Verb::TranslateShaders => translator::serve(),
    };
    platform::end_children();
    // A reader that closes the pipe early, like `head`, is not an error.
    let is_broken_pipe = |error: &anyhow::Error| {
        error.downcast_ref().is_some_and(|error: &std::io::Error| error.kind() == std::io::ErrorKind::BrokenPipe)
    };
    match outcome {
        Err(error) if !is_broken_pipe(&error) => {
            log::error!("{error:#}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

impl ShowArgs {
    /// Overrides the config with these flags.
    fn with_flags(&self, config: Config) -> Config {
        Config { size: self.size.or(config.size), flash_guard: config.flash_guard && !self.no_flash_guard, ..config }
    }

    fn config(&self) -> Result<Config> {
        Ok(self.with_flags(Config::open(self.venue.config.as_deref())?))
    }

    fn open(&self) -> Result<Show> {
        Show::open(self.setlist.as_deref(), self.config()?, self.scene.as_deref())
    }
}

impl RunArgs {
    /// Overrides the config with these flags.
    fn with_flags(&self, config: Config) -> Config {
        let mut config = self.show.with_flags(config);
        config.windows.iter_mut().for_each(|window| window.fullscreen &= !self.windowed);
        config.windows[0].monitor = self.monitor.clone().or(config.windows[0].monitor.take());
        config.governor |= self.governor;
        config.osc = self.osc.unwrap_or(config.osc);
        config.http = self.http.or(config.http);
        if let Some(name) = &self.audio {
            config.audio = AudioInput::named(name, "".as_ref());
        }
        if !self.midi.is_empty() {
            config.midi_ports = MidiPorts::named(self.midi.clone());
        }
        config
    }
}

fn run(args: RunArgs, status: Status) -> Result<()> {
    let RunArgs { headless, record, journal, resume, supervise, lose_gpu_every, panic_every, show, .. } = args.clone();
    let options = live::RunOptions { headless, record, journal, supervise, lose_gpu_every, panic_every };
    let start = live::StartOptions {
        setlist: show.setlist,
        scene: show.scene,
        state_folder: args.state.folder(),
        resume,
        status,
    };
    let config =
        live::ConfigSource { path: show.venue.config, with_flags: Box::new(move |config| args.with_flags(config)) };
    live::run(options, config, &start)
}

fn render(args: RenderArgs) -> Result<()> {
    let RenderArgs { show: show_args, out, seconds, fps, audio, events: events_file, trace, force } = args;
    let audio = audio.filter(|path| path.as_os_str() != "off");
    let mut events = events_file.as_deref().map(EventReader::open).transpose()?.unwrap_or_default();
    let (replay, show) = if events.journal_seconds.is_some() {
        let (replay, mut show) = Replay::begin(&mut events, show_args.setlist.as_deref(), show_args.no_flash_guard)?;
        std::sync::Arc::make_mut(&mut show.config).size = show_args.size.or(show.config.size);
        if let Some(name) = &show_args.scene {
            show.first_scene = show.setlist().scene(name).map_err(anyhow::Error::msg)?;
        }
        (Some(replay), show)
    } else {
        (None, show_args.open()?)
    };
    if !force {
        let inputs = [&show_args.setlist, &show_args.venue.config, &audio, &events_file].map(Option::as_deref);
        overwrite::check(&out, trace.as_deref(), &show, inputs.into_iter().flatten())?;
    }
    offline::render(show, Script::new(events, replay), &offline::RenderOptions { out, seconds, fps, audio, trace })
}
