//! Lists the system's audio inputs, and resolves a configured name to one of them.

use anyhow::{Context, Result, anyhow};
use cpal::traits::{DeviceTrait, HostTrait};

use crate::platform::{pulse, silence_alsa};
use afterimage_core::suggest::{has_part, remedy};

/// The placeholder that a sound server offers while it has no card.
const DUMMY_SOURCE_ID: &str = "pulseaudio:auto_null.monitor";

#[derive(Clone)]
pub struct InputDevice {
    pub name: String,
    /// `host:device`, where the host is an audio API such as `alsa` or `pulseaudio`.
    pub id: String,
    pub device: Device,
}

#[derive(Clone)]
pub enum Device {
    /// Opened through cpal.
    Card(Box<cpal::Device>),
    /// A source of PulseAudio or PipeWire.
    Server(pulse::Source),
}

/// Identifies the input that was opened, so that it can be found again after it is unplugged.
pub struct InputBinding {
    name: String,
    id: String,
    /// The other inputs at that time. One of them may be a card of the same model.
    other_ids: Vec<String>,
}

impl InputDevice {
    fn card(device: cpal::Device) -> Option<Self> {
        let name = device.description().map_or_else(|_| "unnamed".into(), |description| description.name().into());
        Some(Self { name, id: device.id().ok()?.to_string(), device: Device::Card(device.into()) })
    }

    fn source(source: pulse::Source) -> Self {
        let id = format!("pulseaudio:{}", source.name);
        Self { name: source.description.clone(), id, device: Device::Server(source) }
    }

    fn is_monitor(&self) -> bool {
        matches!(&self.device, Device::Server(source) if source.is_monitor)
    }
}

fn hosts() -> impl Iterator<Item = cpal::Host> {
    let ids = cpal::available_hosts().into_iter().filter(|id| !id.name().eq_ignore_ascii_case("pulseaudio"));
    ids.filter_map(|id| cpal::host_from_id(id).ok())
}

/// The sound server's inputs come first.
pub fn all() -> Vec<InputDevice> {
    silence_alsa();
    let cards = hosts().filter_map(|host| host.input_devices().ok()).flatten().filter_map(InputDevice::card);
    pulse::sources().into_iter().map(InputDevice::source).chain(cards).collect()
}

/// Each audio input's name and id. Blocks while drivers and the sound server list their devices.
pub fn input_names() -> Vec<[String; 2]> {
    all().into_iter().map(|input| [input.name, input.id]).collect()
}

/// Matches `name` against each input's name and id, exactly or else in part. `None` selects the system's default.
pub fn find(inputs: &[InputDevice], name: Option<&str>) -> Result<InputDevice> {
    let Some(name) = name else { return default(inputs).context("there is no audio input") };
    let exact = inputs.iter().find(|input| name == input.name || name == input.id);
    // The monitor source of a card's output also contains the card's name.
    let partial = inputs.iter().filter(|input| has_part(&input.name, name) || has_part(&input.id, name));
    let found = exact.or_else(|| partial.min_by_key(|input| input.is_monitor() != has_part(name, "monitor")));
    let known = inputs.iter().map(|input| &input.name);
    found.cloned().ok_or_else(|| anyhow!("there is no audio input `{name}`; {}", remedy(name, known)))
}

fn default(inputs: &[InputDevice]) -> Option<InputDevice> {
    let is_default = |input: &&InputDevice| matches!(&input.device, Device::Server(source) if source.is_default);
    inputs.iter().find(is_default).cloned().or_else(|| {
        // Prefer the listed device: cpal's default handle may follow the default from one card to another.
        let default = InputDevice::card(hosts().find_map(|host| host.default_input_device())?)?;
        Some(inputs.iter().find(|input| input.id == default.id).cloned().unwrap_or(default))
    })
}

impl InputBinding {
    /// `None` for a sound server's placeholder, so that a real input can replace it.
    pub fn new(input: &InputDevice, inputs: &[InputDevice]) -> Option<Self> {
        let other_ids = inputs.iter().map(|other| other.id.clone()).filter(|id| *id != input.id).collect();
        (input.id != DUMMY_SOURCE_ID).then(|| Self { name: input.name.clone(), id: input.id.clone(), other_ids })
    }

    /// Finds this input among `inputs`, ignoring cards of the same model that were plugged in beside it.
    ///
    /// An id alone is not enough: ALSA's may contain a number that passes to another card, and on Windows it changes
    /// with the USB port. Unlike a camera, an input that keeps its id may change its name, except under ALSA.
    pub fn find_again(&self, inputs: &[InputDevice]) -> Option<InputDevice> {
        let host = |id: &str| id.split(':').next().map(String::from);
        let is_same =
            |input: &&InputDevice| input.id == self.id && (input.name == self.name || !self.id.starts_with("alsa:"));
        let is_replugged = |input: &&InputDevice| {
            input.name == self.name && host(&input.id) == host(&self.id) && !self.other_ids.contains(&input.id)
        };
        let listed = inputs.iter().find(is_same).or_else(|| inputs.iter().find(is_replugged));
        listed.cloned().or_else(|| default(inputs).filter(|default| is_same(&default)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn source((name, description): (&str, &str)) -> InputDevice {
        let (is_monitor, is_default) = (name.ends_with(".monitor"), name == "mic");
        let (name, description) = (name.into(), description.into());
        InputDevice::source(pulse::Source { name, description, channels: 2, rate: 48000, is_monitor, is_default })
    }

    #[test]
    fn a_card_is_preferred_to_its_monitor_source_unless_a_monitor_is_asked_for() {
        let inputs = [("desk", "Monitor Desk"), ("out.monitor", "Monitor of Scarlett"), ("in", "Scarlett 2i2")];
        let inputs = inputs.map(source);
        let found = |name| find(&inputs, Some(name)).unwrap().name;
        let names = ["scarlett", "monitor", "of Scarlett", "Monitor Desk"].map(found);
        assert_eq!(names, ["Scarlett 2i2", "Monitor of Scarlett", "Monitor of Scarlett", "Monitor Desk"]);
    }

    #[test]
    fn a_replugged_input_is_found_under_a_new_id_and_not_confused_with_the_same_model() {
        let [mic, own, twin, moved] =
            [("mic", "Microphone"), ("usb-1", "Card"), ("usb-2", "Card"), ("usb-3", "Card")].map(source);
        let binding = InputBinding::new(&own, &[mic.clone(), own.clone(), twin.clone()]).unwrap();
        let others = [mic, twin];
        let again = |more: &[InputDevice]| binding.find_again(&[&others, more].concat()).map(|input| input.id);
        assert_eq!(again(&[]), None);
        assert_eq!(again(std::slice::from_ref(&moved)), Some(moved.id.clone()));
        assert_eq!(again(&[moved, own.clone()]), Some(own.id));
        assert!(InputBinding::new(&source(("auto_null.monitor", "Monitor of Dummy Output")), &[]).is_none());
    }
}
