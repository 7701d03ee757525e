//! Announces the server: its URL and QR code in the log, and its services by mDNS.

use std::net::{IpAddr, SocketAddr};

use anyhow::Result;
use mdns_sd::{IfKind, ServiceDaemon, ServiceInfo};
use qrcode::{EcLevel, QrCode, render::unicode::Dense1x2};

/// Keeps the show advertised by mDNS. Dropping it withdraws the services, which blocks for up to half a second.
pub struct Announcement(Option<ServiceDaemon>);

/// This computer's name without its domain.
pub fn host_name() -> String {
    gethostname::gethostname().to_string_lossy().split('.').next().unwrap_or_default().into()
}

/// The host name that the show registers with mDNS. The computer's own name belongs to the system's responder.
pub fn mdns_host_name() -> String {
    format!("afterimage-{}.local", host_name().chars().take(40).collect::<String>())
}

/// The name under which controller apps list the show.
pub fn service_name() -> String {
    mdns_host_name().replace(".local", "").replacen("afterimage-", "Afterimage on ", 1)
}

impl Announcement {
    /// Logs how to open the page, and advertises each service that is open to the network.
    pub(super) fn new(http: SocketAddr, osc: Option<SocketAddr>, token: Option<&str>) -> Self {
        if let Some(token) = token {
            log_links(http, token);
            if osc.is_none_or(|osc| osc.ip().is_loopback()) {
                let port = osc.map_or(9000, |osc| osc.port());
                let remedy = format!("To let a controller app play, add `--osc 0.0.0.0:{port}`.");
                log::info!("OSCQuery: other devices can look, and need the token to play. {remedy}");
            }
        } else {
            let port = http.port();
            log::info!("Page: http://{http}/ To open the page on a tablet, start with `--http 0.0.0.0:{port}`.");
        }
        let services = [("_oscjson._tcp.local.", "", Some(http)), ("_osc._udp.local.", "osc-", osc)];
        let public = services.into_iter().filter_map(|(kind, prefix, address)| {
            Some((kind, format!("{prefix}{}.", mdns_host_name()), address.filter(|at| !at.ip().is_loopback())?))
        });
        let warn = |error: &_| log::warn!("mDNS: {error:#}; type this computer's address into the controller");
        Self(advertise(&public.collect::<Vec<_>>()).inspect_err(warn).unwrap_or_default())
    }
}

impl Drop for Announcement {
    fn drop(&mut self) {
        if let Some(Ok(stopped)) = self.0.as_ref().map(ServiceDaemon::shutdown) {
            drop(stopped.recv_timeout(std::time::Duration::from_millis(500)));
        }
    }
}

/// Logs a link with the token for each of the server's addresses, and a QR code of the first.
fn log_links(http: SocketAddr, token: &str) {
    let mut addresses = vec![http.ip()];
    if http.ip().is_unspecified() {
        let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
        addresses = interfaces.iter().map(|interface| interface.ip()).filter(IpAddr::is_ipv4).collect();
        addresses.sort_by_key(IpAddr::is_loopback);
    }
    let links: Vec<_> =
        addresses.iter().map(|ip| format!("http://{}/?token={token}", SocketAddr::new(*ip, http.port()))).collect();
    links.iter().for_each(|link| log::info!("Page: {link}"));
    if let Some(Ok(code)) = links.first().map(|link| QrCode::with_error_correction_level(link, EcLevel::L)) {
        // The colours are swapped because a terminal draws light on dark.
        log::info!("{}", code.render().dark_color(Dense1x2::Light).light_color(Dense1x2::Dark).build());
    }
}

/// Registers each service type, host name and address. `None` if there are no services.
///
/// Each service needs its own host name. mDNS repeats no record within a second, so a shared address record would go
/// out with only one of them, and simple clients never query for what an announcement lacks.
fn advertise(services: &[(&str, String, SocketAddr)]) -> Result<Option<ServiceDaemon>> {
    if services.is_empty() {
        return Ok(None);
    }
    let daemon = ServiceDaemon::new()?;
    if services.iter().all(|(.., address)| address.is_ipv4()) {
        daemon.disable_interface(IfKind::IPv6)?;
    }
    for (kind, host, address) in services {
        daemon.register(if address.ip().is_unspecified() {
            ServiceInfo::new(kind, &service_name(), host, (), address.port(), None)?.enable_addr_auto()
        } else {
            ServiceInfo::new(kind, &service_name(), host, address.ip(), address.port(), None)?
        })?;
    }
    Ok(Some(daemon))
}
