//! A live show that a test drives step by step.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use clap::Parser;

use crate::{
    args::Cli,
    live::{
        checkpoint::{Checkpoint, StateWriter},
        file_worker::{FileJob, FileWorker, draft::Draft},
        history::{Action, History, Task},
        resume,
    },
    show::Show,
};
use afterimage_core::{
    command::{Arg, Command},
    engine::{Engine, Request},
    size::Size,
    status::Status,
    time::Seconds,
};
use afterimage_io::http::{EditAnswer, EditReply, edit_answer};

/// A show without its GPU, threads and clock.
pub struct Process {
    pub show: Arc<Show>,
    pub drafts: Arc<[Draft]>,
    pub engine: Engine,
    worker: FileWorker,
    pub history: History,
    state: StateWriter,
}

impl Process {
    pub fn start(root: &Path, setlist: PathBuf, resumes: bool) -> Self {
        let mut flags = vec!["afterimage".into(), setlist, "--config".into(), root.join("config.yaml")];
        flags.extend(["--state-dir".into(), root.join("state")]);
        flags.extend(resumes.then(|| "--resume".into()));
        let args = Cli::parse_from(flags).run;
        let (editor, state) = resume::open(&args, &Status::default(), None).unwrap();
        let (show, drafts) = (Arc::new(editor.show.clone()), editor.drafts.clone().into());
        let history = History::new(&show, &editor.drafts);
        let worker = FileWorker::new(editor, &args);
        let mut process = Self { engine: show.new_engine(Size::HD), show, drafts, worker, history, state };
        process.settle();
        process
    }

    pub fn send(&mut self, address: &str, args: impl Into<Vec<Arg>>) {
        self.engine.apply(&Command::set(address, args), Seconds(0.0), &mut |why| panic!("{why}"));
    }

    /// Runs the engine's requests on the worker. The engine does not get a save's revision yet.
    pub fn run_requests(&mut self) {
        for request in self.engine.take_requests() {
            match request {
                Request::File(request) => self.history.add(Task::File(request)),
                Request::History(request) => self.history.add(Task::History(request)),
                _ => continue,
            };
        }
        while let Some(action) = self.history.next_action(&self.engine) {
            let command = match action {
                Action::Apply(command) => Some(command),
                Action::Run(job) => self.worker.run(*job).and_then(|outcome| {
                    self.apply_revisions();
                    self.history.finish(outcome)
                }),
            };
            command.inspect(|command| self.engine.apply(command, Seconds(0.0), &mut |why| panic!("{why}")));
        }
    }

    fn apply_revisions(&mut self) {
        for revision in self.worker.editor.take_revisions() {
            revision.show.revise_engine(&mut self.engine, revision.cause);
            self.history.revise(&revision.show, &revision.drafts);
            (self.show, self.drafts) = (revision.show, revision.drafts);
        }
    }

    /// Makes an edit as the page does, and returns the reply.
    pub fn edit(&mut self, edit: &str) -> Result<EditReply, String> {
        let setlist = self.engine.scene().setlist;
        self.ask(|answer| Task::Edit(setlist, vec![serde_yaml::from_str(edit).unwrap()], answer))
    }

    pub fn ask(&mut self, task: impl FnOnce(EditAnswer) -> Task) -> Result<EditReply, String> {
        let (answer, mut answered) = edit_answer();
        self.history.add(task(answer));
        self.run_requests();
        answered.try_recv().unwrap()
    }

    /// Runs the requests, reloads, applies the revisions, ticks and writes a checkpoint.
    pub fn settle(&mut self) {
        self.run_requests();
        self.worker.run(FileJob::Reload);
        self.apply_revisions();
        self.engine.tick(&Default::default(), |_| true);
        self.state.write(&Checkpoint::new(&self.engine, &self.show, &self.drafts));
    }
}
