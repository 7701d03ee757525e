//! Keeps the server's thumbnails up to date, and with their scenes, as those are added, moved, renamed and deleted.

use std::{
    collections::HashMap,
    sync::{Arc, mpsc},
};

use image::ImageFormat;

use afterimage_core::setlist::{SceneId, SetlistLibrary};
use afterimage_gpu::Capture;
use afterimage_io::http::{LazyImage, ServerChannels};

type Arrival = (u64, Capture);

pub struct Thumbnails {
    server: Arc<ServerChannels>,
    /// The scenes that need no new thumbnail, each with the version of its capture.
    captured: HashMap<SceneId, u64>,
    /// No version is used twice, so a browser's cache never holds a wrong picture.
    last_version: u64,
    /// A capture arrives some frames later, when its scene may have another index. So it comes with its version.
    arrivals: (mpsc::Sender<Arrival>, mpsc::Receiver<Arrival>),
}

impl Thumbnails {
    pub fn new(server: Arc<ServerChannels>) -> Self {
        Self { server, captured: HashMap::new(), last_version: 0, arrivals: mpsc::channel() }
    }

    pub fn is_needed(&self, scene: SceneId) -> bool {
        !self.captured.contains_key(&scene)
    }

    /// Returns what takes the capture that will be the thumbnail of `scene`.
    pub fn expect(&mut self, scene: SceneId) -> impl FnOnce(Capture) + Send + use<> {
        self.last_version += 1;
        let (version, sender) = (self.last_version, self.arrivals.0.clone());
        self.captured.insert(scene, version);
        move |capture| drop(sender.send((version, capture)))
    }

    /// Gives the server the captures that have arrived.
    pub fn publish(&mut self) {
        for (version, capture) in self.arrivals.1.try_iter() {
            let Some((scene, _)) = self.captured.iter().find(|(_, own)| **own == version) else { continue };
            let picture = LazyImage::new(ImageFormat::Jpeg, move || capture.encoded(ImageFormat::Jpeg).ok());
            self.server.thumbnails.send_modify(|all| drop(all.insert(*scene, (version, Arc::new(picture)))));
        }
    }

    /// Has every thumbnail made again, and drops the captures under way.
    pub fn redo(&mut self) {
        (self.captured, self.arrivals) = (HashMap::new(), mpsc::channel());
    }

    /// Moves each thumbnail to its scene's place in the next version. One of a `changed` scene stays until it is replaced.
    pub fn revise(&mut self, before: &SetlistLibrary, now: &SetlistLibrary, changed: &[SceneId]) {
        // A new scene in the place of a deleted one would pass for its successor.
        let is_same = |id: SceneId, successor: &SceneId| {
            let (was, is) = (before.scene(id), now.scene(*successor));
            let has_same_values = || was.stages.iter().zip(&is.stages).all(|(was, is)| was.values == is.values);
            was.name == is.name || was.structure_digest() == is.structure_digest() && has_same_values()
        };
        let follow = |id: SceneId| now.successor(before, id).filter(|successor| is_same(id, successor));
        let captured = self.captured.drain().filter_map(|(id, version)| Some((follow(id)?, version)));
        self.captured = captured.filter(|(id, _)| !changed.contains(id)).collect();
        self.server.thumbnails.send_modify(|all| {
            for (id, (version, picture)) in std::mem::take(all) {
                let Some(successor) = follow(id) else { continue };
                self.last_version += 1;
                all.insert(successor, (if successor == id { version } else { self.last_version }, picture));
            }
        });
    }
}
