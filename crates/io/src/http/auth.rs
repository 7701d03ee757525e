//! Who gets in.

use std::{
    collections::HashMap,
    net::{IpAddr, SocketAddr},
    path::Path,
};

use anyhow::Result;
use axum::{
    Extension,
    extract::{Query, Request, State},
    http::{HeaderMap, HeaderValue, StatusCode, Uri, header, uri::Authority},
    middleware::Next,
    response::{IntoResponse, Response},
};
use subtle::ConstantTimeEq;

use super::{Shared, announce};
use crate::storage::atomic_write;

const TOKEN_FILE: &str = "token";
const TOKEN_DIGITS: usize = 32;
const COOKIE: &str = "afterimage";
const HEADERS: [(&str, &str); 5] = [
    ("content-security-policy", "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'"),
    ("cross-origin-resource-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cache-control", "no-store"),
];

#[derive(Clone, Copy)]
pub struct Visitor {
    pub from: IpAddr,
    /// The address of ours that it reached.
    pub to: IpAddr,
}

impl Visitor {
    /// Whether an OSC socket at `address` would get its packets. One at another of our addresses is taken to be on a
    /// network that the visitor is not on.
    pub fn reaches(&self, address: SocketAddr) -> bool {
        match address.ip().to_canonical() {
            _ if self.from.is_loopback() => true,
            any if any.is_unspecified() => any.is_ipv6() || self.to.is_ipv4(),
            own => own == self.to && !own.is_loopback(),
        }
    }
}

pub struct Auth {
    /// Only a server that is open to the network has one.
    token: Option<String>,
    /// What this computer may be called.
    names: Vec<String>,
}

impl Auth {
    /// The token lasts from show to show, so that a tablet reconnects by itself.
    pub fn new(address: SocketAddr, state: &Path) -> Result<Self> {
        let host = announce::host();
        let names = vec!["localhost".into(), format!("{host}.local"), announce::own_host(), host];
        if address.ip().is_loopback() {
            return Ok(Self { token: None, names });
        }
        let path = state.join(TOKEN_FILE);
        let kept = std::fs::read_to_string(&path).unwrap_or_default().trim().to_owned();
        if kept.len() == TOKEN_DIGITS && kept.chars().all(|digit| digit.is_ascii_hexdigit()) {
            return Ok(Self { token: Some(kept), names });
        }
        let token = format!("{:016x}{:016x}", getrandom::u64()?, getrandom::u64()?);
        atomic_write::replace(&path, &token)
            .unwrap_or_else(|error| log::warn!("{error:#}; the page's link lasts only for this show"));
        Ok(Self { token: Some(token), names })
    }

    pub fn token(&self) -> Option<&str> {
        self.token.as_deref()
    }

    /// A name that another site has pointed at this computer is not ours, and neither is that site's page.
    fn is_addressed(&self, headers: &HeaderMap, visitor: Visitor) -> Option<()> {
        let authority: Authority = headers.get(header::HOST)?.to_str().ok()?.parse().ok()?;
        let host = authority.host().trim_matches(['[', ']', '.']);
        let is_ours = match host.parse::<IpAddr>() {
            Ok(address) => {
                address.to_canonical() == visitor.to
                    || visitor.to.is_loopback() && (address.is_loopback() || address.is_unspecified())
            }
            Err(_) => self.names.iter().any(|name| name.eq_ignore_ascii_case(host)),
        };
        let is_own_page =
            |origin: &HeaderValue| origin.as_bytes().eq_ignore_ascii_case(format!("http://{authority}").as_bytes());
        (is_ours && headers.get_all(header::ORIGIN).iter().all(is_own_page)).then_some(())
    }

    /// Whether the request shows the token, or none is needed.
    pub fn admits(&self, request: &Request) -> bool {
        let Some(token) = &self.token else { return true };
        let query = Query::<HashMap<String, String>>::try_from_uri(request.uri()).unwrap_or_default();
        let cookies = request.headers().get_all(header::COOKIE).iter().filter_map(|cookies| cookies.to_str().ok());
        let cookies = cookies
            .flat_map(|cookies| cookies.split(';'))
            .filter_map(|cookie| cookie.trim().strip_prefix(COOKIE)?.strip_prefix('='));
        cookies
            .chain(query.get("token").map(String::as_str))
            .any(|shown| shown.as_bytes().ct_eq(token.as_bytes()).into())
    }
}

/// The OSCQuery attribute that a request asks for, beside any token. It is empty if there is none.
pub fn attribute(uri: &Uri) -> &str {
    let mut parts = uri.query().unwrap_or_default().split('&');
    parts.find(|part| !part.starts_with("token=")).unwrap_or_default().trim_end_matches('=')
}

pub fn wants_the_page(request: &Request) -> bool {
    let accepted = request.headers().get(header::ACCEPT).and_then(|accept| accept.to_str().ok()).unwrap_or_default();
    let is_plain = request.uri().query().is_none_or(|query| query.is_empty() || query.starts_with("token="));
    request.uri().path() == "/"
        && is_plain
        && accepted.contains("text/html")
        && !request.headers().contains_key(header::UPGRADE)
}

pub async fn guard(
    State(server): Shared,
    Extension(visitor): Extension<Visitor>,
    request: Request,
    next: Next,
) -> Response {
    let (door, path, is_page) = (&server.door, request.uri().path(), wants_the_page(&request));
    let only_reads = visitor.from.is_loopback() && matches!(path, "/api/status" | "/api/frame.png");
    let needs_token = is_page || path.starts_with("/api/") && !only_reads;
    let refusal = match () {
        () if door.is_addressed(request.headers(), visitor).is_none() => "This request comes from another site.\n",
        () if needs_token && !door.admits(&request) => {
            "Open the link that Afterimage printed when it started, or scan its code.\n"
        }
        () if !server.senders.may_play(visitor.from) && !door.admits(&request) => {
            "Add this computer to `osc.senders` in config.yaml.\n"
        }
        () => "",
    };
    if !refusal.is_empty() {
        return (StatusCode::FORBIDDEN, refusal).into_response();
    }
    let cookie = door
        .token()
        .filter(|_| is_page)
        .map(|token| format!("{COOKIE}={token}; Max-Age=31536000; HttpOnly; SameSite=Lax"));
    (HEADERS, cookie.map(|cookie| [(header::SET_COOKIE, cookie)]), next.run(request).await).into_response()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn osc_is_in_reach_of_this_computer_and_of_the_network_that_it_is_bound_to() {
        let reaches = |from: &str, to: &str| {
            let visitor = Visitor { from: from.parse().unwrap(), to: to.parse().unwrap() };
            ["127.0.0.1:9", "192.0.2.1:9", "198.51.100.1:9", "0.0.0.0:9", "[::]:9"]
                .map(|osc| visitor.reaches(osc.parse().unwrap()))
        };
        assert_eq!(reaches("127.0.0.1", "127.0.0.1"), [true; 5]);
        assert_eq!(reaches("192.0.2.2", "192.0.2.1"), [false, true, false, true, true]);
        assert_eq!(reaches("2001:db8::2", "2001:db8::1"), [false, false, false, false, true]);
    }
}
