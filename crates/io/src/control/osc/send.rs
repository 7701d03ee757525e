//! Tells OSC controllers what has changed.

use std::{
    collections::HashMap,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket},
};

use anyhow::{Context, Result};
use crossbeam_channel::Sender;
use rosc::{OscMessage, OscPacket, OscType};

use afterimage_core::{command::Arg, param::to_hex, rate_limited_log::RateLimitedLog};

const QUEUED_REPORTS: usize = 8;

pub enum Report {
    /// Every value that there is now. Only those that differ from the last time are sent.
    Values(Vec<(String, Vec<Arg>)>),
    /// Send the next values whether or not they differ.
    Refresh,
    /// Lines of text, each a message to that address.
    Lines(&'static str, Vec<String>),
}

pub fn send(places: &[SocketAddr]) -> Result<Sender<Report>> {
    let open = |place: &SocketAddr| {
        let own: SocketAddr = match place {
            _ if place.ip().is_loopback() => (place.ip(), 0).into(),
            SocketAddr::V4(_) => (Ipv4Addr::UNSPECIFIED, 0).into(),
            SocketAddr::V6(_) => (Ipv6Addr::UNSPECIFIED, 0).into(),
        };
        let socket = UdpSocket::bind(own).and_then(|socket| socket.set_broadcast(true).map(|()| socket));
        Ok((socket.with_context(|| format!("cannot send OSC to {place}"))?, *place))
    };
    let sockets = places.iter().map(open).collect::<Result<Vec<_>>>()?;
    let (sender, reports) = crossbeam_channel::bounded(QUEUED_REPORTS);
    std::thread::spawn(move || {
        let (mut told, mut complaints) = (HashMap::new(), RateLimitedLog::about("OSC messages not sent"));
        let mut tell = |address: &str, args: &[OscType]| {
            let packet =
                rosc::encoder::encode(&OscPacket::Message(OscMessage { addr: address.into(), args: args.into() }));
            for ((socket, place), packet) in sockets.iter().zip(packet.iter().cycle()) {
                if let Err(error) = socket.send_to(packet, place) {
                    complaints.add(format_args!("OSC to {place}: {error}"));
                }
            }
        };
        for report in reports {
            match report {
                Report::Values(values) => {
                    let values = values
                        .into_iter()
                        .map(|(address, args)| (address, args.into_iter().map(typed).collect::<Vec<_>>()));
                    let before = std::mem::replace(&mut told, values.collect());
                    told.iter()
                        .filter(|(address, args)| before.get(*address) != Some(*args))
                        .for_each(|(address, args)| tell(address, args));
                }
                Report::Refresh => told.clear(),
                Report::Lines(address, lines) => lines.into_iter().for_each(|line| tell(address, &[line.into()])),
            }
        }
    });
    Ok(sender)
}

/// Every controller understands floats and strings.
fn typed(arg: Arg) -> OscType {
    match arg {
        Arg::Number(number) => OscType::Float(number as f32),
        Arg::Text(text) => text.into(),
        Arg::Color(color) => to_hex(&color).into(),
    }
}
