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
    http::{HeaderMap, HeaderValue, StatusCode, header, uri::Authority},
    middleware::Next,
    response::{IntoResponse, Response},
};
use subtle::ConstantTimeEq;

use super::{Shared, announce};
use crate::storing;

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

pub struct Door {
    /// Only a server that is open to the network has one.
    token: Option<String>,
    /// What this computer may be called.
    names: Vec<String>,
}

impl Door {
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
        storing::replace(&path, &token)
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

    fn admits(&self, request: &Request) -> bool {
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
        () if !needs_token && !server.senders.may_play(visitor.from) => {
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
