//! The sound inputs that there are, and which one a name means.

use anyhow::{Context, Result, anyhow};
use cpal::traits::{DeviceTrait, HostTrait};

use crate::platform::{pulse, quiet_drivers};
use afterimage_core::suggest::{has_part, remedy};

/// What a sound server offers while it has no card.
const DUMMY: &str = "pulseaudio:auto_null.monitor";

#[derive(Clone)]
pub struct Input {
    pub name: String,
    /// Its host, a colon, and the host's name for it.
    pub id: String,
    pub device: Device,
}

#[derive(Clone)]
pub enum Device {
    Card(Box<cpal::Device>),
    Server(pulse::Source),
}

/// The input that was opened, to know it again after it has been away.
pub struct Opened {
    name: String,
    id: String,
    /// The ids of the inputs that were there with it. One of them may be a card of the same model.
    others: Vec<String>,
}

impl Input {
    fn card(device: cpal::Device) -> Option<Self> {
        let name = device.description().map_or_else(|_| "unnamed".into(), |description| description.name().into());
        Some(Self { name, id: device.id().ok()?.to_string(), device: Device::Card(device.into()) })
    }

    fn source(source: pulse::Source) -> Self {
        Self {
            name: source.description.clone(),
            id: format!("pulseaudio:{}", source.name),
            device: Device::Server(source),
        }
    }

    fn is_monitor(&self) -> bool {
        matches!(&self.device, Device::Server(source) if source.is_monitor)
    }
}

fn hosts() -> impl Iterator<Item = cpal::Host> {
    let ids = cpal::available_hosts().into_iter().filter(|id| !id.name().eq_ignore_ascii_case("pulseaudio"));
    ids.filter_map(|id| cpal::host_from_id(id).ok())
}

/// The sound server's come first.
pub fn all() -> Vec<Input> {
    quiet_drivers();
    let cards = hosts().filter_map(|host| host.input_devices().ok()).flatten().filter_map(Input::card);
    pulse::sources().into_iter().map(Input::source).chain(cards).collect()
}

/// Each input's description and id.
pub fn input_names() -> Vec<[String; 2]> {
    all().into_iter().map(|input| [input.name, input.id]).collect()
}

/// The one of the `inputs` that is called `name`, or without a name the system's default.
pub fn find(inputs: &[Input], name: Option<&str>) -> Result<Input> {
    let Some(name) = name else { return default(inputs).context("there is no audio input") };
    let exact = inputs.iter().find(|input| name == input.name || name == input.id);
    // A card's output has a monitor with the card's name in its own.
    let alike = inputs.iter().filter(|input| has_part(&input.name, name) || has_part(&input.id, name));
    let found = exact.or_else(|| alike.min_by_key(|input| input.is_monitor() != has_part(name, "monitor")));
    let known = inputs.iter().map(|input| &input.name);
    found.cloned().ok_or_else(|| anyhow!("there is no audio input `{name}`; {}", remedy(name, known)))
}

fn default(inputs: &[Input]) -> Option<Input> {
    let served = inputs.iter().find(|input| matches!(&input.device, Device::Server(source) if source.is_default));
    served.cloned().or_else(|| {
        // cpal's handle for the default may follow it from card to card, and a listed one does not.
        let default = Input::card(hosts().find_map(|host| host.default_input_device())?)?;
        Some(inputs.iter().find(|input| input.id == default.id).cloned().unwrap_or(default))
    })
}

impl Opened {
    /// `None` for a sound server's dummy, which is not worth keeping to.
    pub fn new(input: &Input, inputs: &[Input]) -> Option<Self> {
        let others = inputs.iter().map(|other| other.id.clone()).filter(|id| *id != input.id).collect();
        (input.id != DUMMY).then(|| Self { name: input.name.clone(), id: input.id.clone(), others })
    }

    /// ALSA's ids may hold a number that passes to another card, and on Windows the id changes with the socket.
    pub fn find_again(&self, inputs: &[Input]) -> Option<Input> {
        let host = |id: &str| id.split(':').next().map(String::from);
        let is_same =
            |input: &&Input| input.id == self.id && (input.name == self.name || !self.id.starts_with("alsa:"));
        let is_replugged = |input: &&Input| {
            input.name == self.name && host(&input.id) == host(&self.id) && !self.others.contains(&input.id)
        };
        let listed = inputs.iter().find(is_same).or_else(|| inputs.iter().find(is_replugged));
        listed.cloned().or_else(|| default(inputs).filter(|default| is_same(&default)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn source(name: &str, description: &str) -> Input {
        let (is_monitor, is_default) = (name.ends_with(".monitor"), name == "mic");
        let (name, description) = (name.into(), description.into());
        Input::source(pulse::Source { name, description, channels: 2, rate: 48000, is_monitor, is_default })
    }

    #[test]
    fn a_card_comes_before_the_monitor_of_its_output_unless_a_monitor_is_asked_for() {
        let inputs = [
            source("desk", "Monitor Desk"),
            source("out.monitor", "Monitor of Scarlett"),
            source("in", "Scarlett 2i2"),
        ];
        let found = |name| find(&inputs, Some(name)).unwrap().name;
        assert_eq!(
            ["scarlett", "monitor", "of Scarlett", "Monitor Desk"].map(found),
            ["Scarlett 2i2", "Monitor of Scarlett", "Monitor of Scarlett", "Monitor Desk"]
        );
    }

    #[test]
    fn an_input_is_known_again_in_another_socket_and_its_twin_is_not_taken_for_it() {
        let [mic, own, twin, moved] =
            [("mic", "Microphone"), ("usb-1", "Card"), ("usb-2", "Card"), ("usb-3", "Card")].map(|(a, b)| source(a, b));
        let opened = Opened::new(&own, &[mic.clone(), own.clone(), twin.clone()]).unwrap();
        let again =
            |more: &[Input]| opened.find_again(&[&[mic.clone(), twin.clone()], more].concat()).map(|input| input.id);
        assert_eq!(again(&[]), None);
        assert_eq!(again(std::slice::from_ref(&moved)), Some(moved.id.clone()));
        assert_eq!(again(&[moved, own.clone()]), Some(own.id));
        assert!(Opened::new(&source("auto_null.monitor", "Monitor of Dummy Output"), &[]).is_none());
    }
}
