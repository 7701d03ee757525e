//! Keeps open the clips, cameras and streams that a show needs, and finds the frame of each that a tick shows.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    path::Path,
    sync::Arc,
};

use anyhow::Result;

use afterimage_core::{
    asset::Video,
    config::{Camera, Config},
    plan::Plan,
    setlist::{SceneId, SetlistLibrary},
    status::{Status, Topic},
    video_frame::Frame,
};
use afterimage_gpu::{Frames, Pace};
use afterimage_io::video::{Clip, Due, Feed, Numbered, probe};

pub struct VideoSources {
    pace: Pace,
    status: Status,
    /// Whether cameras and streams are opened, which only a show does.
    pub has_feeds: bool,
    /// By `SetlistLibrary::key`, each with the frame that it shows.
    clips: HashMap<String, (Clip, Option<Numbered>)>,
    feeds: HashMap<(Video, Option<Camera>), Feed>,
    /// The setlists whose cameras and streams are open.
    opened: Vec<usize>,
    /// The number of the frame that each clip of the tick shows. A show writes these, and a replay reads them.
    pub numbers: BTreeMap<String, u64>,
    /// Frames of clips that were decoded after their time.
    pub late: u64,
    warned: HashSet<Video>,
}

/// Each video parameter of a scene, by stage and parameter.
fn videos(library: &SetlistLibrary, scene: SceneId) -> impl Iterator<Item = (usize, usize, &Video)> {
    let stages = library.scene(scene).stages.iter().enumerate();
    stages.flat_map(|(index, stage)| stage.videos().map(move |(param, video)| (index, param, video)))
}

/// Each file once.
pub fn clips(library: &SetlistLibrary) -> HashSet<&Path> {
    let all = library.scenes().flat_map(|scene| videos(library, scene));
    all.filter_map(|(.., video)| if let Video::Clip(path) = video { Some(path.as_path()) } else { None }).collect()
}

/// Puts each clip that cannot be played on the board, long before its scene comes.
pub fn look_ahead(library: Arc<SetlistLibrary>, status: Status) {
    std::thread::spawn(move || {
        let faults = clips(&library).into_iter().filter_map(|path| Some((path, probe(path).err()?)));
        status.replace_all(Topic::TruncatedClip, []);
        status.replace_all(Topic::Clip, faults.map(|(path, error)| (path.display().to_string(), format!("{error:#}"))));
    });
}

fn feed_key(config: &Config, video: &Video) -> (Video, Option<Camera>) {
    (video.clone(), config.camera(video).cloned())
}

impl VideoSources {
    pub fn new(pace: Pace, status: Status) -> Self {
        let (clips, feeds, opened, numbers, late, warned) = Default::default();
        Self { pace, status, has_feeds: pace == Pace::Live, clips, feeds, opened, numbers, late, warned }
    }

    /// Says that the setlists or the config have changed.
    pub fn revise(&mut self) {
        self.opened.clear();
    }

    /// The frames of a tick, and those of its audition.
    pub fn frames(&mut self, plan: &Plan, library: &SetlistLibrary, config: &Config) -> Result<[Frames; 2]> {
        if self.has_feeds {
            self.open_feeds(plan, library, config);
        }
        let (mut before, mut all) = (std::mem::take(&mut self.clips), [Frames::new(), Frames::new()]);
        let journalled =
            if self.pace == Pace::Replay { self.numbers.clone() } else { std::mem::take(&mut self.numbers) };
        for (is_unseen, plan) in [(false, Some(plan)), (true, plan.preview.as_deref())] {
            for active in plan.iter().flat_map(|plan| &plan.active_scenes) {
                for (stage, param, video) in videos(library, active.active.scene) {
                    let (key, stage) = (library.key(active.active.scene, stage, param), &active.stages[stage]);
                    let frame = match (video, stage.playhead) {
                        (Video::Clip(_), _) if self.clips.contains_key(&key) => continue,
                        (Video::Clip(_), _) if self.pace == Pace::Replay && !journalled.contains_key(&key) => continue,
                        (Video::Clip(path), Some(playhead)) => {
                            let (mut clip, held) = before
                                .remove(&key)
                                .filter(|(clip, _)| clip.path == *path)
                                .unwrap_or_else(|| (Clip::open(path, &self.status), None));
                            let due = match self.pace {
                                Pace::Live => clip.newest(playhead, &mut self.late),
                                Pace::Offline => clip.exactly(Due::At(playhead))?,
                                Pace::Replay => clip.exactly(Due::Number(journalled[&key]))?,
                            };
                            // A stage that is off keeps time, but its frames need not go to the GPU.
                            let shown = held.filter(|_| !stage.is_active).or(due);
                            self.numbers.extend(
                                shown
                                    .as_ref()
                                    .filter(|_| self.pace == Pace::Live && !is_unseen)
                                    .map(|(number, _)| (key.clone(), *number)),
                            );
                            self.clips.insert(key.clone(), (clip, shown.clone()));
                            shown.map(|(_, frame)| frame)
                        }
                        (Video::Clip(_), None) => None,
                        _ => self.newest(config, video),
                    };
                    all[usize::from(is_unseen)].extend(frame.map(|frame| (key, frame)));
                }
            }
        }
        // The clips of the scene that is likeliest to come wait at their first frames.
        for scene in plan.coming.iter().filter(|_| self.pace == Pace::Live) {
            for (stage, param, video) in videos(library, *scene) {
                let (Video::Clip(path), key) = (video, library.key(*scene, stage, param)) else { continue };
                let waiting = before.remove(&key).filter(|(clip, _)| clip.path == *path);
                self.clips.entry(key).or_insert_with(|| {
                    waiting.map_or_else(|| (Clip::open(path, &self.status), None), |(clip, _)| (clip.rewound(), None))
                });
            }
        }
        Ok(all)
    }

    fn newest(&mut self, config: &Config, video: &Video) -> Option<Arc<Frame>> {
        if !self.has_feeds && self.warned.insert(video.clone()) {
            log::warn!("only `run` opens cameras and streams, so {} is transparent", Feed::name(video));
        }
        self.feeds.get(&feed_key(config, video))?.newest()
    }

    /// A camera takes seconds to open, so it stays open for as long as its setlist plays.
    fn open_feeds(&mut self, plan: &Plan, library: &SetlistLibrary, config: &Config) {
        let mut setlists: Vec<_> = plan.active_scenes.iter().map(|active| active.active.scene.setlist).collect();
        setlists.dedup();
        if setlists == self.opened {
            return;
        }
        let (mut before, scenes) =
            (std::mem::take(&mut self.feeds), library.scenes().filter(|scene| setlists.contains(&scene.setlist)));
        for (.., video) in
            scenes.flat_map(|scene| videos(library, scene)).filter(|(.., video)| !matches!(video, Video::Clip(_)))
        {
            let open = |key: &(Video, Option<Camera>)| {
                before.remove(key).unwrap_or_else(|| Feed::open(video, key.1.clone(), self.status.clone()))
            };
            self.feeds.entry(feed_key(config, video)).or_insert_with_key(open);
        }
        self.opened = setlists;
    }
}
