//! Loads presets on a thread of its own, ahead of the ticks that need them.

use std::{
    collections::VecDeque,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, OnceLock},
};

use anyhow::{Result, anyhow};
use crossbeam_channel::{Receiver, Sender};
use parking_lot::Mutex;

use super::compiler::{Loaded, PresetCompiler};
use afterimage_core::visualiser::Preset;

/// The most presets that wait to be loaded, and the most that wait to be played.
const MAX_WAITING: usize = 16;

/// A preset and its seed.
pub type Request = (Arc<Preset>, u64);

pub struct PresetLoader {
    shared: Arc<Shared>,
    /// Wakes the thread, which frees what it is sent. It starts at the first request, and ends with this.
    thread: OnceLock<Sender<Option<Loaded>>>,
}

struct Shared {
    compiler: PresetCompiler,
    queue: Mutex<Queue>,
}

#[derive(Default)]
struct Queue {
    /// The most urgent first.
    wanted: VecDeque<Request>,
    loading: Option<Request>,
    /// The most recently asked for last.
    ready: VecDeque<(Request, Result<Loaded>)>,
}

impl PresetLoader {
    pub fn new(compiler: PresetCompiler) -> Self {
        Self { shared: Arc::new(Shared { compiler, queue: Mutex::default() }), thread: OnceLock::new() }
    }

    /// Blocks, and does not involve the thread.
    pub fn load(&self, (preset, seed): &Request) -> Result<Loaded> {
        self.shared.compiler.load(preset, *seed)
    }

    /// Has the preset loaded, before all others if it `is_urgent`. Returns whether it has been, or has failed to.
    pub fn request(&self, request: &Request, is_urgent: bool) -> bool {
        let mut queue = self.shared.queue.lock();
        if let Some(index) = queue.ready.iter().position(|(ready, _)| ready == request) {
            queue.ready.make_contiguous()[index..].rotate_left(1);
            return true;
        }
        if queue.loading.as_ref() != Some(request) && (is_urgent || !queue.wanted.contains(request)) {
            queue.wanted.retain(|wanted| wanted != request);
            let place = if is_urgent { 0 } else { queue.wanted.len() };
            queue.wanted.insert(place, request.clone());
            queue.wanted.truncate(MAX_WAITING);
            self.wake(None);
        }
        false
    }

    /// Forgets the requests among these that are still waiting.
    pub fn cancel(&self, requests: &[Request]) {
        self.shared.queue.lock().wanted.retain(|wanted| !requests.contains(wanted));
    }

    /// Hands over the preset if it is ready, and otherwise asks for it urgently. Never blocks.
    pub fn take(&self, request: &Request) -> Option<Result<Loaded>> {
        self.request(request, true).then_some(())?;
        self.shared.queue.lock().ready.pop_back_if(|(ready, _)| ready == request).map(|(_, loaded)| loaded)
    }

    /// Freeing pipelines takes longer than the performance thread may wait.
    pub fn free(&self, loaded: Loaded) {
        self.wake(Some(loaded));
    }

    fn wake(&self, to_free: Option<Loaded>) {
        let thread = self.thread.get_or_init(|| {
            let ((sender, messages), shared) = (crossbeam_channel::unbounded(), self.shared.clone());
            std::thread::spawn(move || shared.serve(&messages));
            sender
        });
        drop(thread.send(to_free));
    }
}

impl Drop for PresetLoader {
    fn drop(&mut self) {
        self.shared.queue.lock().wanted.clear();
    }
}

impl Shared {
    fn serve(&self, messages: &Receiver<Option<Loaded>>) {
        for _ in messages {
            while let Some(request @ (preset, seed)) = &self.next_request() {
                let loaded = catch_unwind(AssertUnwindSafe(|| self.compiler.load_and_warm_up(preset, *seed)));
                let loaded =
                    loaded.unwrap_or_else(|_| Err(anyhow!("{}:1: loading it has failed", preset.path.display())));
                let mut queue = self.queue.lock();
                queue.ready.push_back((request.clone(), loaded));
                let oldest = (queue.ready.len() > MAX_WAITING).then(|| queue.ready.pop_front());
                queue.loading = None;
                drop(queue);
                drop(oldest);
                messages.try_iter().for_each(drop);
            }
        }
    }

    fn next_request(&self) -> Option<Request> {
        let mut queue = self.queue.lock();
        queue.loading = queue.wanted.pop_front();
        queue.loading.clone()
    }
}
