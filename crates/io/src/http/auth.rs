//! Access control: the token, the `Host` and `Origin` checks, and what a client without the token may do.

use std::{
    collections::HashMap,
    net::{IpAddr, SocketAddr},
    path::Path,
    sync::Arc,
};

use anyhow::{Error, Result, ensure};
use axum::{
    Extension,
    extract::{Query, Request, State},
    http::{HeaderMap, HeaderValue, StatusCode, header, uri::Authority},
    middleware::Next,
    response::{IntoResponse, Response},
};
use subtle::ConstantTimeEq;

use super::announce;
use crate::storage::atomic_write;
use afterimage_core::{command::Command, config::Senders};

const TOKEN_FILE: &str = "token";
const TOKEN_DIGITS: usize = 32;
const COOKIE: &str = "afterimage";
const SECURITY_HEADERS: [(&str, &str); 4] = [
    ("content-security-policy", "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'"),
    ("cross-origin-resource-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
];

/// The two ends of a connection.
#[derive(Clone, Copy)]
pub struct Client {
    pub ip: IpAddr,
    /// The server's address to which the client connected.
    pub server_ip: IpAddr,
}

impl Client {
    /// Whether a socket bound to `address` would get this client's packets. A socket on another of the server's
    /// addresses is assumed to be on a network that the client is not on.
    fn can_reach(&self, address: SocketAddr) -> bool {
        match address.ip().to_canonical() {
            _ if self.ip.is_loopback() => true,
            any if any.is_unspecified() => any.is_ipv6() || self.server_ip.is_ipv4(),
            ip => ip == self.server_ip && !ip.is_loopback(),
        }
    }
}

pub struct Auth {
    /// `None` if the server listens only on loopback.
    pub token: Option<String>,
    /// The names that a `Host` header may hold.
    host_names: Vec<String>,
    senders: Senders,
    /// Where OSC listens, if it is on.
    osc: Option<SocketAddr>,
}

/// Reads the stored token, or makes and stores one. It lasts from show to show so that a tablet reconnects by itself.
fn load_token(path: &Path) -> Result<String> {
    let stored = std::fs::read_to_string(path).unwrap_or_default().trim().to_owned();
    if stored.len() == TOKEN_DIGITS && stored.chars().all(|digit| digit.is_ascii_hexdigit()) {
        return Ok(stored);
    }
    let token = format!("{:016x}{:016x}", getrandom::u64()?, getrandom::u64()?);
    atomic_write::replace(path, &token)
        .unwrap_or_else(|error| log::warn!("{error:#}; the page's link lasts only for this show"));
    Ok(token)
}

impl Auth {
    pub fn new(http: SocketAddr, state_folder: &Path, senders: Senders, osc: Option<SocketAddr>) -> Result<Self> {
        let host = announce::host_name();
        let host_names = vec!["localhost".into(), format!("{host}.local"), announce::mdns_host_name(), host];
        let token = if http.ip().is_loopback() { None } else { Some(load_token(&state_folder.join(TOKEN_FILE))?) };
        Ok(Self { token, host_names, senders, osc })
    }

    /// Guards against DNS rebinding and cross-site requests. `None` if `Host` is not this computer, or if `Origin`
    /// differs from `Host`.
    fn check_host_and_origin(&self, headers: &HeaderMap, client: Client) -> Option<()> {
        let authority: Authority = headers.get(header::HOST)?.to_str().ok()?.parse().ok()?;
        let host = authority.host().trim_matches(['[', ']', '.']);
        let is_this_computer = match host.parse::<IpAddr>() {
            Ok(address) => {
                address.to_canonical() == client.server_ip
                    || client.server_ip.is_loopback() && (address.is_loopback() || address.is_unspecified())
            }
            Err(_) => self.host_names.iter().any(|name| name.eq_ignore_ascii_case(host)),
        };
        let is_same_origin =
            |origin: &HeaderValue| origin.as_bytes().eq_ignore_ascii_case(format!("http://{authority}").as_bytes());
        (is_this_computer && headers.get_all(header::ORIGIN).iter().all(is_same_origin)).then_some(())
    }

    /// Whether the request carries the token, in a cookie or its query, or no token is needed.
    pub fn has_full_access(&self, request: &Request) -> bool {
        let Some(token) = &self.token else { return true };
        let query = Query::<HashMap<String, String>>::try_from_uri(request.uri()).unwrap_or_default();
        let cookies = request.headers().get_all(header::COOKIE).iter().filter_map(|cookies| cookies.to_str().ok());
        let cookies = cookies.flat_map(|cookies| cookies.split(';'));
        let in_cookies = cookies.filter_map(|cookie| cookie.trim().strip_prefix(COOKIE)?.strip_prefix('='));
        let mut offered = in_cookies.chain(query.get("token").map(String::as_str));
        offered.any(|offered| offered.as_bytes().ct_eq(token.as_bytes()).into())
    }

    /// Where OSC listens, if it would accept this client's messages.
    pub fn osc_address_for(&self, client: Client) -> Option<SocketAddr> {
        self.osc.filter(|osc| client.can_reach(*osc) && self.senders.may_play(client.ip))
    }

    /// Checks a command from a client without the token, which may do exactly what it could do over OSC.
    pub fn check_command(&self, client: Client, command: &Command) -> Result<()> {
        self.senders.authorize(client.ip, command).map_err(Error::msg)?;
        let remedy = "open that with `--osc`, or give it the token";
        let may_play = self.osc_address_for(client).is_some();
        ensure!(may_play, "{} may not play, since OSC is closed to it; {remedy}", client.ip);
        Ok(())
    }
}

/// Whether a browser is asking for the control page. Any other request for `/` is OSCQuery.
pub fn is_page_request(request: &Request) -> bool {
    let accepted = request.headers().get(header::ACCEPT).and_then(|accept| accept.to_str().ok()).unwrap_or_default();
    let is_plain = request.uri().query().is_none_or(|query| query.is_empty() || query.starts_with("token="));
    let is_upgrade = request.headers().contains_key(header::UPGRADE);
    request.uri().path() == "/" && is_plain && accepted.contains("text/html") && !is_upgrade
}

/// Middleware that replies 403 to a request without access, and adds the security headers to every other reply.
pub async fn check_request(
    State(auth): State<Arc<Auth>>,
    Extension(client): Extension<Client>,
    request: Request,
    next: Next,
) -> Response {
    let path = request.uri().path();
    let is_page = is_page_request(&request);
    let is_local_read = client.ip.is_loopback() && matches!(path, "/api/status" | "/api/frame.png");
    let needs_token = is_page || path.starts_with("/api/") && !is_local_read;
    let forbid = |reason: &'static str| (StatusCode::FORBIDDEN, reason).into_response();
    if auth.check_host_and_origin(request.headers(), client).is_none() {
        return forbid("This request comes from another site.\n");
    } else if needs_token && !auth.has_full_access(&request) {
        return forbid("Open the link that Afterimage printed when it started, or scan its code.\n");
    } else if !auth.senders.may_play(client.ip) && !auth.has_full_access(&request) {
        return forbid("Add this computer to `osc.senders` in config.yaml.\n");
    }
    let token = auth.token.as_ref().filter(|_| is_page);
    let cookie = token.map(|token| format!("{COOKIE}={token}; Max-Age=31536000; HttpOnly; SameSite=Lax"));
    let mut reply = next.run(request).await;
    reply.headers_mut().entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    (SECURITY_HEADERS, cookie.map(|cookie| [(header::SET_COOKIE, cookie)]), reply).into_response()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn osc_is_reachable_from_loopback_and_from_the_network_that_it_is_bound_to() {
        let reaches = |from: &str, to: &str| {
            let client = Client { ip: from.parse().unwrap(), server_ip: to.parse().unwrap() };
            ["127.0.0.1:9", "192.0.2.1:9", "198.51.100.1:9", "0.0.0.0:9", "[::]:9"]
                .map(|osc| client.can_reach(osc.parse().unwrap()))
        };
        assert_eq!(reaches("127.0.0.1", "127.0.0.1"), [true; 5]);
        assert_eq!(reaches("192.0.2.2", "192.0.2.1"), [false, true, false, true, true]);
        assert_eq!(reaches("2001:db8::2", "2001:db8::1"), [false, false, false, false, true]);
    }
}
