//! The `to` of a fixture: a protocol, a host and a port.

use std::{fmt, net::Ipv6Addr, ops::RangeInclusive, str::FromStr};

use crate::{
    diagnostic::Diagnostic,
    dmx::{CHANNELS, MAX_ART_NET_UNIVERSE, MAX_UNIVERSE},
};

const MAX_HOST_BYTES: usize = 253;

/// How levels travel to a node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Protocol {
    /// Art-Net's ArtDmx.
    ArtNet,
    /// ANSI E1.31.
    Sacn,
    /// The Distributed Display Protocol.
    Ddp,
}

/// Where a node is. Parsing it looks nothing up.
#[derive(Clone, Debug, PartialEq)]
pub struct Destination {
    /// What the node understands.
    pub protocol: Protocol,
    /// A name or an address, in lower case and without brackets. `None` means sACN's multicast groups.
    pub host: Option<String>,
    /// The UDP port.
    pub port: u16,
}

impl Protocol {
    fn scheme(self) -> &'static str {
        match self {
            Self::ArtNet => "artnet",
            Self::Sacn => "sacn",
            Self::Ddp => "ddp",
        }
    }

    fn usual_port(self) -> u16 {
        match self {
            Self::ArtNet => 6454,
            Self::Sacn => 5568,
            Self::Ddp => 4048,
        }
    }

    /// The numbers of its universes. DDP has none, so all of a node's channels count as universe 0.
    pub fn universes(self) -> RangeInclusive<u32> {
        match self {
            Self::ArtNet => 0..=MAX_ART_NET_UNIVERSE.into(),
            Self::Sacn => 1..=MAX_UNIVERSE.into(),
            Self::Ddp => 0..=0,
        }
    }

    /// The channels in a universe.
    pub fn channels(self) -> usize {
        if self == Self::Ddp { 1 << 17 } else { CHANNELS.into() }
    }
}

/// Splits `host`, `host:port`, `[IPv6]` or `[IPv6]:port`. The host may be empty.
fn split_port(text: &str) -> Option<(&str, Option<u16>)> {
    let (host, port) = match text.rsplit_once(':').filter(|_| !text.ends_with(']')) {
        Some((host, port)) => (host, Some(port.parse().ok().filter(|port| *port > 0)?)),
        None => (text, None),
    };
    if let Some(address) = host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        return address.parse::<Ipv6Addr>().is_ok().then_some((address, port));
    }
    let is_name = host.chars().all(|letter| letter.is_ascii_alphanumeric() || "-._".contains(letter));
    (is_name && host.len() <= MAX_HOST_BYTES).then_some((host, port))
}

impl FromStr for Destination {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        let parse = |url: &str| {
            let (scheme, rest) = url.split_once("://")?;
            let protocols = [Protocol::ArtNet, Protocol::Sacn, Protocol::Ddp];
            let protocol = protocols.into_iter().find(|protocol| protocol.scheme() == scheme)?;
            let (host, port) = split_port(rest.trim_end_matches('/'))?;
            let host = (!host.is_empty()).then(|| host.to_owned());
            let port = port.unwrap_or(protocol.usual_port());
            (host.is_some() || protocol == Protocol::Sacn).then_some(Self { protocol, host, port })
        };
        parse(&text.trim().to_lowercase()).ok_or_else(|| {
            Diagnostic::new(format!("`{text}` is not a place to send light to")).with_remedy(
                "write artnet://HOST, sacn://HOST or ddp://HOST, with :PORT if it is not the usual one, or sacn:// alone \
                 for multicast",
            )
        })
    }
}

impl fmt::Display for Destination {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.host.as_deref().unwrap_or_default() {
            address if address.contains(':') => write!(f, "{}://[{address}]", self.protocol.scheme())?,
            host => write!(f, "{}://{host}", self.protocol.scheme())?,
        }
        if self.port == self.protocol.usual_port() { Ok(()) } else { write!(f, ":{}", self.port) }
    }
}
