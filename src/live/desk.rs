//! Joins the engine to controllers, files and Link, without ever making it wait.

use std::time::{Duration, Instant};

use anyhow::Result;
use crossbeam_channel::{Receiver, Sender};

use super::clerk::Job;
use crate::{
    command::{Global, Timed},
    complaint::Complaints,
    config::Config,
    engine::{Engine, Request},
    io::{
        midi::Midi,
        osc::{self, Report},
    },
};

const LAMPS_EVERY: Duration = Duration::from_millis(30);

pub struct Desk {
    commands: Receiver<Timed>,
    jobs: Sender<Option<Job>>,
    midi: Midi,
    lit: Instant,
    reports: Option<Sender<Report>>,
    report_every: Duration,
    report_due: Instant,
    ignored: Complaints,
    #[cfg(feature = "link")]
    link: Option<crate::io::link::Link>,
}

impl Desk {
    pub fn open(
        config: &Config,
        sender: &Sender<Timed>,
        commands: Receiver<Timed>,
        jobs: Sender<Option<Job>>,
    ) -> Result<Self> {
        let listen = |address| osc::listen(address, config.osc_senders.clone(), sender.clone());
        let listening = config.osc.0.map(listen).transpose()?;
        match listening {
            Some(address) if address.ip().is_loopback() => {
                log::info!(
                    "OSC: listening on UDP {address}. To let a tablet in, start with `--osc 0.0.0.0:{}`.",
                    address.port()
                );
            }
            Some(address) => log::info!("OSC: listening on UDP {address}. Anyone on this network can play the show."),
            None => log::info!("OSC: off"),
        }
        let mut places = config.osc_send.clone();
        let is_ours = |place: &mut std::net::SocketAddr| {
            listening.is_some_and(|own| {
                own == *place || own.ip().is_unspecified() && place.ip().is_loopback() && own.port() == place.port()
            })
        };
        places
            .extract_if(.., is_ours)
            .for_each(|own| log::warn!("OSC: nothing is sent to {own}, where this show itself listens"));
        places.iter().for_each(|place| log::info!("OSC: sending changes to {place}"));
        Ok(Self {
            commands,
            jobs,
            midi: Midi::open(config.midi_ports.clone(), sender.clone()),
            lit: Instant::now(),
            reports: (!places.is_empty()).then(|| osc::send(&places)).transpose()?,
            report_every: Duration::from_secs_f64(config.osc_rate.recip()),
            report_due: Instant::now(),
            ignored: Complaints::about("messages ignored"),
            #[cfg(feature = "link")]
            link: None,
        })
    }

    /// Hands the engine what has come in. Its time 0 was at `start`.
    pub fn deliver(&mut self, engine: &mut Engine, start: Instant) {
        // Only what is there now, or a flood would keep the tick from starting.
        for (came, command) in self.commands.try_iter().take(self.commands.len()) {
            engine
                .apply(&command, came.saturating_duration_since(start).as_secs_f64(), &mut |why| self.ignored.add(why));
        }
        std::mem::take(&mut engine.requests).into_iter().for_each(|request| self.fulfil(request));
        #[cfg(feature = "link")]
        if engine.leader() == crate::setlist::Leader::Link {
            let grid = self.link.get_or_insert_with(|| crate::io::link::Link::join(engine.bpm())).grid();
            engine.apply(&crate::command::Command::Link(grid), start.elapsed().as_secs_f64(), &mut |_| {});
        } else if let Some(link) = self.link.take() {
            // Leaving waits for Link's own thread.
            std::thread::spawn(move || drop(link));
        }
    }

    fn fulfil(&mut self, request: Request) {
        let mut file = |job| {
            if self.jobs.try_send(Some(job)).is_err() {
                self.ignored.add("files cannot be written as fast as that; save again");
            }
        };
        let report = |report| drop(self.reports.as_ref().map(|reports| reports.try_send(report)));
        match request {
            Request::Say(line) => log::info!("{}", line.replace(char::is_control, "")),
            Request::Save(setlist, changes) => file(Job::Save(setlist, changes)),
            Request::StoreLearned(mappings) => file(Job::StoreLearned(mappings)),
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
