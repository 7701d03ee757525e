//! Joins the engine to controllers, files, the page and Link, without ever making it wait.

use std::{
    net::SocketAddr,
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Result;
use crossbeam_channel::{Receiver, Sender};

use super::{
    checkpoint::Checkpoints,
    file_worker::{Clerk, Job},
    inbox::Inbox,
};
use crate::show::Show;
use afterimage_core::{
    command::{Command, Global, Timed},
    config::{Config, Senders},
    engine::{Engine, Request},
    rate_limited_log::RateLimitedLog,
    status::Status,
};
use afterimage_io::{
    audio,
    control::{
        midi::Midi,
        osc::{self, Report},
    },
    http::{self, Announcement, Ask, ServerChannels},
    journal::{Journal, What},
};

const USUAL_HTTP: ([u8; 4], u16) = ([127, 0, 0, 1], 9001);
const QUEUED_ASKS: usize = 64;
const LAMPS_EVERY: Duration = Duration::from_millis(30);

pub struct Controllers {
    inbox: Inbox,
    status: Status,
    pub asks: Receiver<Ask>,
    pub clerk: Clerk,
    pub checkpoints: Checkpoints,
    sender: Sender<Timed>,
    listening: Option<SocketAddr>,
    senders: Senders,
    http: Option<(Arc<ServerChannels>, Announcement)>,
    midi: Midi,
    lit: Instant,
    reports: Option<Sender<Report>>,
    report_every: Duration,
    report_due: Instant,
    ignored: RateLimitedLog,
    pub journal: Option<Journal>,
    #[cfg(feature = "link")]
    link: Option<afterimage_io::control::link::Link>,
}

impl Controllers {
    pub fn open(
        show: &Show,
        sender: &Sender<Timed>,
        commands: Receiver<Timed>,
        state: &Path,
        clerk: Clerk,
        checkpoints: Checkpoints,
    ) -> Result<Self> {
        let (config, status) = (&*show.config, &show.status);
        *config.osc_senders.writing.lock() = show.addresses_that_write();
        let listen = |address| osc::listen(address, config.osc_senders.clone(), sender.clone(), status.clone());
        let listening = config.osc.0.map(listen).transpose()?;
        match listening {
            Some(address) if address.ip().is_loopback() => {
                log::info!(
                    "OSC: listening on UDP {address}. To let a tablet in, start with `--osc 0.0.0.0:{}`.",
                    address.port()
                );
            }
            Some(address) if !config.osc_senders.listed.is_empty() => {
                log::info!("OSC: listening on UDP {address}. Only this computer and `osc.senders` can play the show.");
            }
            Some(address) => log::info!("OSC: listening on UDP {address}. Anyone on this network can play the show."),
            None => log::info!("OSC: off"),
        }
        let reports = reporter(config, listening)?;
        // A second show on one computer need not fail for a page that nobody asked for.
        let listener = match config.http {
            Some(named) => named.0.map(http::bind).transpose()?,
            None => http::bind(USUAL_HTTP.into()).inspect_err(|error| log::warn!("{error}")).ok(),
        };
        let (asker, asks) = crossbeam_channel::bounded(QUEUED_ASKS);
        let server_channels = Arc::new(ServerChannels::new(sender.clone(), asker));
        let serve = |listener| {
            http::serve(listener, server_channels.clone(), config, listening, state, audio::input_names, status.clone())
        };
        Ok(Self {
            inbox: Inbox::new(commands, status.clone()),
            status: status.clone(),
            asks,
            clerk,
            checkpoints,
            listening,
            senders: config.osc_senders.clone(),
            sender: sender.clone(),
            http: listener.map(serve).transpose()?.map(|announcement| (server_channels, announcement)),
            midi: Midi::open(config.midi_ports.clone(), sender.clone(), status.clone()),
            lit: Instant::now(),
            reports,
            report_every: Duration::from_secs_f64(config.osc_rate.recip()),
            report_due: Instant::now(),
            ignored: RateLimitedLog::about("messages ignored"),
            journal: None,
            #[cfg(feature = "link")]
            link: None,
        })
    }

    /// Follows what has changed in the show.
    pub fn revise(&mut self, engine: &mut Engine, show: &Show, before: &Config) {
        let config = &*show.config;
        *self.senders.writing.lock() = show.addresses_that_write();
        self.report_every = Duration::from_secs_f64(config.osc_rate.recip());
        if config.osc_send != before.osc_send {
            self.reports =
                reporter(config, self.listening).inspect_err(|error| log::error!("{error:#}")).unwrap_or_default();
        }
        if config.midi_ports != before.midi_ports {
            // Ports that are closed send no release.
            for name in engine.midi_ports() {
                self.apply(engine, engine.seconds(), Command::Port { name, present: false });
            }
            self.midi.choose(config.midi_ports.clone(), self.sender.clone(), self.status.clone());
        }
    }

    pub fn server_channels(&self) -> Option<Arc<ServerChannels>> {
        self.http.as_ref().map(|(server_channels, _)| server_channels.clone())
    }

    pub fn file(&mut self, job: Job) {
        if self.clerk.jobs.try_send(Some(job)).is_err() {
            self.ignored.add("edits and files cannot be done as fast as that; ask again");
        }
    }

    /// Every command goes this way, so that the journal has it.
    pub fn apply(&mut self, engine: &mut Engine, came: f64, command: Command) {
        apply(engine, came, command, &mut self.ignored, &mut self.journal);
    }

    /// Hands the engine what has come in. Its time 0 was at `start`.
    pub fn deliver(&mut self, engine: &mut Engine, start: Instant) {
        let Self { inbox, ignored, journal, .. } = self;
        inbox.deliver(Instant::now, |came, command| {
            apply(engine, came.saturating_duration_since(start).as_secs_f64(), command, ignored, journal)
        });
        std::mem::take(&mut engine.requests).into_iter().for_each(|request| self.fulfil(request));
        #[cfg(feature = "link")]
        if engine.leader() == afterimage_core::setlist::Leader::Link {
            let grid = self.link.get_or_insert_with(|| afterimage_io::control::link::Link::join(engine.bpm())).grid();
            self.apply(engine, start.elapsed().as_secs_f64(), Command::Link(grid));
        } else if let Some(link) = self.link.take() {
            // Leaving waits for Link's own thread.
            std::thread::spawn(move || drop(link));
        }
    }

    fn fulfil(&mut self, request: Request) {
        let report = |report| drop(self.reports.as_ref().map(|reports| reports.try_send(report)));
        match request {
            Request::Say(line) => log::info!("{}", line.replace(char::is_control, "")),
            Request::Save { setlist, scene, values } => self.file(Job::Save(setlist, scene, values)),
            Request::Reset { setlist, scene } => self.file(Job::Undo(setlist, scene)),
            Request::Dismiss => self.status.dismiss_notices(),
            Request::StoreLearned(mappings) => self.file(Job::StoreLearned(mappings)),
            Request::List(lines) => {
                lines.iter().for_each(|line| log::info!("{line}"));
                report(Report::Lines(Global::List.address(), lines));
            }
            Request::Refresh => report(Report::Refresh),
            #[cfg(feature = "link")]
            Request::LinkTempo(bpm) => self.link.iter_mut().for_each(|link| link.propose(bpm)),
        }
    }

    /// Tells the controllers what has changed, if it is time and they have room.
    pub fn answer(&mut self, engine: &mut Engine) {
        let now = Instant::now();
        if now - self.lit >= LAMPS_EVERY {
            self.lit = now;
            self.midi.light(|| engine.lamps());
        }
        if let Some(reports) = self.reports.as_ref().filter(|reports| now >= self.report_due && reports.is_empty()) {
            self.report_due = (self.report_due + self.report_every).max(now + self.report_every / 2);
            drop(reports.try_send(Report::Values(engine.report())));
        }
    }
}

fn apply(
    engine: &mut Engine,
    came: f64,
    command: Command,
    ignored: &mut RateLimitedLog,
    journal: &mut Option<Journal>,
) {
    engine.apply(&command, came, &mut |why| ignored.add(why));
    if let Some(journal) = journal {
        journal.add(What::Command(came, command));
    }
}

fn reporter(config: &Config, listening: Option<SocketAddr>) -> Result<Option<Sender<Report>>> {
    let mut places = config.osc_send.clone();
    let is_ours = |place: &mut SocketAddr| {
        listening.is_some_and(|own| {
            own == *place || own.ip().is_unspecified() && place.ip().is_loopback() && own.port() == place.port()
        })
    };
    places
        .extract_if(.., is_ours)
        .for_each(|own| log::warn!("OSC: nothing is sent to {own}, where this show itself listens"));
    places.iter().for_each(|place| log::info!("OSC: sending changes to {place}"));
    (!places.is_empty()).then(|| osc::send(&places)).transpose()
}
