//! Access control for OSC: which computers may play, and which may write files.

use std::{net::IpAddr, sync::Arc};

use parking_lot::Mutex;

use crate::{
    command::{Command, writes_a_file},
    diagnostic::Diagnostic,
};

/// Who may send commands. This computer always may. While no sender is listed, any other may play, but not learn, save
/// or record.
#[derive(Clone, Default)]
pub struct Senders {
    /// The config's `osc.senders`.
    pub listed: Vec<IpAddr>,
    /// Clones share the list, so that listeners follow a reload.
    file_writing_addresses: Arc<Mutex<Vec<String>>>,
}

impl Senders {
    /// Replaces the OSC addresses that are mapped to something that writes a file, in every clone of this.
    pub fn set_file_writing_addresses(&self, addresses: Vec<String>) {
        *self.file_writing_addresses.lock() = addresses;
    }

    /// Whether `sender` may send commands that write no file.
    pub fn may_play(&self, sender: IpAddr) -> bool {
        self.listed.is_empty() || self.may_write(sender)
    }

    fn may_write(&self, sender: IpAddr) -> bool {
        sender.to_canonical().is_loopback() || self.listed.contains(&sender.to_canonical())
    }

    /// Checks that `sender` may send `command`. The error says why not, and what to do. It does not look into a bundle,
    /// so check each of its commands.
    pub fn authorize(&self, sender: IpAddr, command: &Command) -> Result<(), Diagnostic> {
        let writes = matches!(command, Command::Set { address, .. } if writes_a_file(address) || self.file_writing_addresses.lock().contains(address));
        let (may, verb) =
            if writes { (self.may_write(sender), "learn, save or record") } else { (self.may_play(sender), "play") };
        let refusal = || Diagnostic::new(format!("{sender} may not {verb}"));
        if may { Ok(()) } else { Err(refusal().with_remedy("add it to `osc.senders` in config.yaml")) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Config;

    #[test]
    fn unlisted_senders_may_play_until_senders_are_listed_and_may_never_save() {
        let allowed = |config: &str| {
            let senders = Config::parse("config.yaml".as_ref(), config).unwrap().osc_senders;
            senders.set_file_writing_addresses(vec!["/1/push".into()]);
            ["/scene/next", "/knob/scene/save", "/1/push"].map(|address| {
                [[127, 0, 0, 1], [192, 0, 2, 1], [192, 0, 2, 2]]
                    .map(|from| senders.authorize(from.into(), &Command::set(address, [])).is_ok())
            })
        };
        assert_eq!(allowed(""), [[true; 3], [true, false, false], [true, false, false]]);
        assert_eq!(allowed("osc: { senders: [192.0.2.1] }"), [[true, true, false]; 3]);
    }
}
