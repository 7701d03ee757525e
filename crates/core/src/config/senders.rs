//! Whose OSC is obeyed.

use std::{net::IpAddr, sync::Arc};

use parking_lot::Mutex;

use crate::command::{Command, writes_a_file};

/// Who may play over OSC, beside this computer. With none listed, anyone may.
#[derive(Clone, Default)]
pub struct Senders {
    pub listed: Vec<IpAddr>,
    /// The addresses whose mappings write a file. All clones share them, so that listeners follow a reload.
    pub writing: Arc<Mutex<Vec<String>>>,
}

impl Senders {
    pub fn may_play(&self, sender: IpAddr) -> bool {
        self.listed.is_empty() || self.may_write(sender)
    }

    /// Whether it may ask for what writes a file.
    pub fn may_write(&self, sender: IpAddr) -> bool {
        sender.to_canonical().is_loopback() || self.listed.contains(&sender.to_canonical())
    }

    /// Says why `sender` may not give `command`.
    pub fn judge(&self, sender: IpAddr, command: &Command) -> Result<(), String> {
        let writes = matches!(command, Command::Set { address, .. } if writes_a_file(address) || self.writing.lock().contains(address));
        match if writes { self.may_write(sender) } else { self.may_play(sender) } {
            true => Ok(()),
            false => Err(format!(
                "{sender} may not {}; add it to `osc.senders` in config.yaml",
                if writes { "learn, save or record" } else { "play" }
            )),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Config;

    #[test]
    fn strangers_may_play_until_senders_are_listed_and_may_never_save() {
        let allowed = |config: &str| {
            let senders = Config::parse("config.yaml".as_ref(), config).unwrap().osc_senders;
            senders.writing.lock().push("/1/push".into());
            ["/scene/next", "/knob/scene/save", "/1/push"].map(|address| {
                [[127, 0, 0, 1], [192, 0, 2, 1], [192, 0, 2, 2]]
                    .map(|from| senders.judge(from.into(), &Command::set(address, [])).is_ok())
            })
        };
        assert_eq!(allowed(""), [[true; 3], [true, false, false], [true, false, false]]);
        assert_eq!(allowed("osc: { senders: [192.0.2.1] }"), [[true, true, false]; 3]);
    }
}
