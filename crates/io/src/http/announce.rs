//! Tells the performer and the network where the show is.

use std::net::{IpAddr, SocketAddr};

use anyhow::Result;
use mdns_sd::{IfKind, ServiceDaemon, ServiceInfo};
use qrcode::{EcLevel, QrCode, render::unicode::Dense1x2};

/// Dropping it withdraws the show from mDNS.
pub struct Announcement(Option<ServiceDaemon>);

/// This computer's name without its domain.
pub fn host() -> String {
    gethostname::gethostname().to_string_lossy().split('.').next().unwrap_or_default().into()
}

/// The name under which mDNS gives our addresses. The computer's own belongs to its system.
pub fn own_host() -> String {
    format!("afterimage-{}.local", host().chars().take(40).collect::<String>())
}

/// What controller apps call the show.
pub fn name() -> String {
    own_host().replace(".local", "").replacen("afterimage-", "Afterimage on ", 1)
}

impl Announcement {
    pub fn make(http: SocketAddr, osc: Option<SocketAddr>, token: Option<&str>) -> Self {
        match token {
            None => log::info!(
                "Page: http://{http}/ To open the page on a tablet, start with `--http 0.0.0.0:{}`.",
                http.port()
            ),
            Some(token) => {
                show_links(http, token);
                if osc.is_none_or(|osc| osc.ip().is_loopback()) {
                    log::info!(
                        "OSCQuery: other devices can look, and need the token to play. To let a controller app play, add `--osc 0.0.0.0:{}`.",
                        osc.map_or(9000, |osc| osc.port())
                    );
                }
            }
        }
        let services = [("_oscjson._tcp.local.", "", Some(http)), ("_osc._udp.local.", "osc-", osc)];
        let open = services.map(|(kind, prefix, place)| {
            Some((kind, format!("{prefix}{}.", own_host()), place.filter(|place| !place.ip().is_loopback())?))
        });
        let open: Vec<_> = open.into_iter().flatten().collect();
        let advertised = (!open.is_empty()).then(|| advertise(&open)).transpose();
        Self(
            advertised
                .inspect_err(|error| log::warn!("mDNS: {error:#}; type this computer's address into the controller"))
                .ok()
                .flatten(),
        )
    }
}

impl Drop for Announcement {
    fn drop(&mut self) {
        if let Some(Ok(stopped)) = self.0.as_ref().map(ServiceDaemon::shutdown) {
            drop(stopped.recv_timeout(std::time::Duration::from_millis(500)));
        }
    }
}

fn show_links(http: SocketAddr, token: &str) {
    let mut addresses = vec![http.ip()];
    if http.ip().is_unspecified() {
        addresses = if_addrs::get_if_addrs()
            .unwrap_or_default()
            .iter()
            .map(|interface| interface.ip())
            .filter(IpAddr::is_ipv4)
            .collect();
        addresses.sort_by_key(IpAddr::is_loopback);
    }
    let links: Vec<_> = addresses
        .iter()
        .map(|address| format!("http://{}/?token={token}", SocketAddr::new(*address, http.port())))
        .collect();
    links.iter().for_each(|link| log::info!("Page: {link}"));
    if let Some(Ok(code)) = links.first().map(|link| QrCode::with_error_correction_level(link, EcLevel::L)) {
        // A terminal's letters are light on dark.
        log::info!("{}", code.render().dark_color(Dense1x2::Light).light_color(Dense1x2::Dark).build());
    }
}

/// Each service has a host name of its own. A shared address would be announced with one of them only, since mDNS
/// repeats no record within a second, and simple clients never ask for what an announcement lacks.
fn advertise(services: &[(&str, String, SocketAddr)]) -> Result<ServiceDaemon> {
    let daemon = ServiceDaemon::new()?;
    if services.iter().all(|(.., place)| place.is_ipv4()) {
        daemon.disable_interface(IfKind::IPv6)?;
    }
    for (kind, host, place) in services {
        daemon.register(match place.ip() {
            any if any.is_unspecified() => {
                ServiceInfo::new(kind, &name(), host, (), place.port(), None)?.enable_addr_auto()
            }
            only => ServiceInfo::new(kind, &name(), host, only, place.port(), None)?,
        })?;
    }
    Ok(daemon)
}
