//! Plays the engine through its commands, and reads the results back.

mod autopilot;
mod banks;
mod bars;
mod breakdowns;
mod bus;
mod cueing;
mod cues;
mod dmx;
mod features;
mod gestures;
mod glides;
mod includes;
mod midi;
mod osc;
mod pads;
mod presets;
mod properties;
mod reloading;
mod saving;
mod scenes;
mod signals;
mod snapshots;
mod tempo;
mod transitions;
mod values;

use std::{collections::HashMap, path::Path};

use super::*;
use crate::{
    control::Mapping,
    plan::{ActiveScene, HistoryStart, MAX_ACTIVE_SCENES},
    random,
    setlist::Setlist,
};

const AMOUNT: &str = "/fx/swirl/amount";
const BLACKOUT: &str = "/master/blackout";
const TRAILS: &str = "/master/trails";
const HALF_LIFE: &str = "/fx/decay/half_life";
const SCENES: &str = "
scenes:
  - { name: a, source: [solid], loop: [decay, { swirl: { amount: 0 } }] }
  - { name: b, loop: [{ decay: { half_life: 2 } }] }
  - { name: c }
";

struct Rig {
    engine: Engine,
    sound: Sound,
    errors: Vec<String>,
}

impl Rig {
    fn new(text: &str) -> Self {
        Self::of(&[text])
    }

    /// `SCENES`, and then `more` keys of the setlist.
    fn with_scenes(more: &str) -> Self {
        Self::new(&format!("{SCENES}{more}"))
    }

    fn of(texts: &[&str]) -> Self {
        Self::with(texts, Mappings::default())
    }

    fn with(texts: &[&str], mappings: Mappings) -> Self {
        let parse = |text: &&str| Arc::new(Setlist::parse("test.yaml", text, Path::new(""), &[]).unwrap());
        Self::playing(SetlistLibrary::of(texts.iter().map(parse).collect()), mappings)
    }

    fn playing(library: SetlistLibrary, mappings: Mappings) -> Self {
        let engine = Engine::new(Arc::new(library), 0, mappings, Size::HD);
        Self { engine, sound: Sound::default(), errors: Vec::new() }
    }

    fn apply(&mut self, command: Command) -> &mut Self {
        self.apply_at(self.engine.seconds().0, command)
    }

    /// Runs up to the first tick that starts at or after `seconds`, as `render` does for an event.
    fn apply_at(&mut self, seconds: f64, command: Command) -> &mut Self {
        while self.engine.seconds().0 < seconds - 1e-6 {
            self.run(1);
        }
        self.engine.apply(&command, Seconds(seconds), &mut |why| self.errors.push(why.to_string()));
        self
    }

    fn send(&mut self, address: &str, numbers: &[f64]) -> &mut Self {
        self.apply(Command::set(address, numbers.iter().copied().map(Arg::Number).collect::<Vec<_>>()))
    }

    fn send_text(&mut self, address: &str, text: &str) -> &mut Self {
        self.apply(Command::set(address, [Arg::Text(text.into())]))
    }

    /// Sends each of the `words` as a number if it is one, and otherwise as text.
    fn send_words(&mut self, address: &str, words: &str) -> &mut Self {
        let arg = |word: &str| word.parse().map_or_else(|_| Arg::Text(word.into()), Arg::Number);
        self.apply(Command::set(address, words.split_whitespace().map(arg).collect::<Vec<_>>()))
    }

    fn go(&mut self, scene: &str) -> &mut Self {
        self.send_text("/scene/go", scene)
    }

    fn midi(&mut self, message: [u8; 3]) -> &mut Self {
        self.apply(Command::Midi { port: "desk".into(), message })
    }

    fn run(&mut self, ticks: u32) -> &mut Self {
        for _ in 0..ticks {
            self.engine.tick(&self.sound, |_| true);
        }
        self
    }

    fn number(&self, address: &str) -> f64 {
        self.engine.read(address).unwrap().to_string().parse().unwrap()
    }

    fn name(&self, address: &str) -> String {
        self.engine.read(address).unwrap().to_string()
    }

    /// The value in each of the next ticks.
    fn trace(&mut self, address: &str, ticks: usize) -> Vec<f64> {
        (0..ticks).map(|_| self.run(1).number(address)).collect()
    }

    /// The value 0.15 s later, when any glide must have ended.
    fn after_glide(&mut self, address: &str) -> f64 {
        self.run(9).number(address)
    }

    fn each_after_glide<const N: usize>(&mut self, addresses: [&str; N]) -> [f64; N] {
        addresses.map(|address| self.after_glide(address))
    }

    fn active(&self) -> Vec<ActiveScene> {
        self.engine.plan().active_scenes.iter().map(|plan| plan.active).collect()
    }

    fn scene(&self) -> String {
        self.name("/scene/go")
    }
}

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-6, "{found} is not {expected}");
}
