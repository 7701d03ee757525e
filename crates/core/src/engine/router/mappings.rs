//! Where mappings come from, and whose win.

use crate::{
    control::midi::Heard,
    engine::router::tracker::Gesture,
    setlist::{Mapping, MidiControl, OscMapping, Profile, Setlist},
    suggest::remedy,
};

/// Those that hold in every setlist.
#[derive(Clone, Default)]
pub struct Mappings {
    pub learned: Vec<Mapping>,
    pub config: Vec<Mapping>,
    /// An earlier one wins.
    pub profiles: Vec<Profile>,
    pub osc: Vec<OscMapping>,
}

impl Mappings {
    /// Each source's name and mappings. For one control, the first that has any wins.
    pub(crate) fn layers<'a>(&'a self, setlist: &'a Setlist) -> impl Iterator<Item = (&'a str, &'a [Mapping])> {
        let own = [("learned", &self.learned), ("setlist", &setlist.midi), ("config", &self.config)];
        let profiles =
            self.profiles.iter().chain([&setlist.profile]).map(|profile| (profile.name.as_str(), &profile.mappings));
        own.into_iter().chain(profiles).map(|(name, mappings)| (name, mappings.as_slice()))
    }

    /// The mappings that a message moves.
    pub(crate) fn taking(&self, setlist: &Setlist, port: &str, channel: u8, heard: &Heard) -> Vec<(Mapping, Gesture)> {
        let take = |mapping: &Mapping| {
            let gesture = heard.gesture(mapping)?;
            (mapping.channel.is_none_or(|only| only == channel) && mapping.is_for(port))
                .then(|| (mapping.clone(), gesture))
        };
        let mut layers = self.layers(setlist).map(|(_, mappings)| mappings.iter().filter_map(take).collect::<Vec<_>>());
        let mut taking = layers.find(|taking| !taking.is_empty()).unwrap_or_default();
        // Data entry for an NRPN is not also a plain CC.
        let is_nrpn = |(mapping, _): &(Mapping, Gesture)| matches!(mapping.control, MidiControl::Nrpn(_));
        if taking.iter().any(is_nrpn) {
            taking.retain(is_nrpn);
        }
        taking
    }

    /// Removes the learned mappings to an address, or `all`, and says how many there were.
    pub fn forget(&mut self, address: &str) -> Result<usize, String> {
        match self.learned.extract_if(.., |mapping| address == "all" || mapping.action.to == address).count() {
            0 => Err(format!(
                "nothing was learned for `{address}`; {}",
                remedy(address, self.learned.iter().map(|mapping| &mapping.action.to))
            )),
            count => Ok(count),
        }
    }

    /// A line for each MIDI mapping: its source, the mapping, and why it is idle if it is.
    pub fn describe(&self, setlist: &Setlist) -> Vec<String> {
        let line = |source: &str, mapping: &Mapping| match mapping.check(setlist) {
            Ok(()) => format!("{source}: {mapping}"),
            Err(why) => format!("{source}: {mapping} is idle: {why}"),
        };
        self.layers(setlist)
            .flat_map(|(source, mappings)| mappings.iter().map(move |mapping| line(source, mapping)))
            .collect()
    }
}
