//! OSC over UDP.

use std::{
    io::ErrorKind,
    net::{SocketAddr, UdpSocket},
};

use anyhow::{Result, anyhow, bail, ensure};
use crossbeam_channel::Sender;
use rosc::{OscPacket, OscType};

use crate::{
    command::{Arg, Command},
    complaint::Complaints,
};

const BUNDLE: &[u8] = b"#bundle\0";
const TIME_TAG_BYTES: usize = 8;
const DEEPEST: usize = 16;

/// Sends on every packet that arrives at `address`, and gives the address in use.
pub fn listen(address: SocketAddr, commands: Sender<Command>) -> Result<SocketAddr> {
    let socket = UdpSocket::bind(address).map_err(|error| {
        let remedy = match error.kind() {
            ErrorKind::AddrInUse => "the port is in use. Close the program that holds it, perhaps another Afterimage, or",
            _ => "use an address of this computer:",
        };
        anyhow!("cannot listen for OSC on {address} ({error}); {remedy} choose another with `--osc 127.0.0.1:9010`, or none with `--osc off`")
    })?;
    let bound = socket.local_addr()?;
    std::thread::spawn(move || {
        let (mut packet, mut complaints) = (vec![0; 1 << 16], Complaints::about("malformed OSC packets"));
        loop {
            let mut found = Vec::new();
            match socket.recv_from(&mut packet) {
                Ok((length, from)) => decode(&packet[..length], 0, &mut found, &mut |why| {
                    complaints.add(format_args!("OSC from {from}: {why}"))
                }),
                Err(error) => complaints.add(format_args!("OSC: {error}")),
            }
            // When the show is behind, waiting here leaves packets with the system rather than losing them.
            if !found.is_empty() && commands.send(Command::Bundle(found)).is_err() {
                return;
            }
        }
    });
    Ok(bound)
}

/// Opens bundles here, because rosc follows them to any depth and drops all that follows a bad element.
fn decode(packet: &[u8], depth: usize, found: &mut Vec<Command>, complain: &mut dyn FnMut(anyhow::Error)) {
    let Some(contents) = packet.strip_prefix(BUNDLE) else {
        return message(packet).map_or_else(complain, |command| found.push(command));
    };
    if depth == DEEPEST {
        return complain(anyhow!("bundles nest more than {DEEPEST} deep"));
    }
    let mut rest = contents.get(TIME_TAG_BYTES..);
    while rest != Some(&[]) {
        let next = rest
            .and_then(<[u8]>::split_first_chunk)
            .and_then(|(size, rest)| rest.split_at_checked(u32::from_be_bytes(*size) as usize));
        let Some((element, after)) = next else { return complain(anyhow!("a bundle is cut short")) };
        decode(element, depth + 1, found, complain);
        rest = Some(after);
    }
}

fn message(packet: &[u8]) -> Result<Command> {
    ensure!(packet.starts_with(b"/"), "a message must start with an address");
    // rosc reads type tags from the first four-byte boundary after the address.
    let tags_at = (packet.iter().take_while(|byte| **byte != 0).count() + 1).next_multiple_of(4);
    let tags = packet.iter().skip(tags_at).take_while(|byte| **byte != 0);
    ensure!(tags.filter(|tag| **tag == b'[').count() <= DEEPEST, "a message holds more than {DEEPEST} arrays");
    let (_, OscPacket::Message(message)) = rosc::decoder::decode_udp(packet)? else { bail!("a bundle is malformed") };
    let mut args = Vec::new();
    flatten(message.args, &mut args).map_err(|error| anyhow!("`{}`: {error}", message.addr))?;
    Ok(Command::Set { address: message.addr, args })
}

fn flatten(values: Vec<OscType>, args: &mut Vec<Arg>) -> Result<()> {
    for value in values {
        match value {
            OscType::Int(number) => args.push(Arg::Number(number.into())),
            OscType::Long(number) => args.push(Arg::Number(number as f64)),
            OscType::Float(number) => args.push(Arg::Number(number.into())),
            OscType::Double(number) => args.push(Arg::Number(number)),
            OscType::Bool(switch) => args.push(Arg::Number(switch.into())),
            OscType::String(text) => args.push(Arg::Text(text)),
            OscType::Char(letter) => args.push(Arg::Text(letter.into())),
            OscType::Color(color) => {
                args.push(Arg::Color(
                    [color.red, color.green, color.blue, color.alpha].map(|part| f64::from(part) / 255.0),
                ));
            }
            OscType::Array(array) => flatten(array.content, args)?,
            // Both stand for a bang.
            OscType::Nil | OscType::Inf => {}
            OscType::Blob(_) | OscType::Time(_) | OscType::Midi(_) => bail!("no address takes a blob, a time or MIDI"),
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use rosc::{OscColor, OscMessage};

    use super::*;

    fn encoded(address: &str, args: Vec<OscType>) -> Vec<u8> {
        rosc::encoder::encode(&OscPacket::Message(OscMessage { addr: address.into(), args })).unwrap()
    }

    fn bundle(elements: &[&[u8]]) -> Vec<u8> {
        let sized = elements.iter().flat_map(|element| [&(element.len() as u32).to_be_bytes(), *element].concat());
        [BUNDLE, &1u64.to_be_bytes()].concat().into_iter().chain(sized).collect()
    }

    fn decoded(packet: &[u8]) -> (Vec<Command>, usize) {
        let (mut found, mut complaints) = (Vec::new(), 0);
        decode(packet, 0, &mut found, &mut |_| complaints += 1);
        (found, complaints)
    }

    #[test]
    fn every_number_type_is_a_number() {
        let red = OscColor { red: 255, green: 0, blue: 0, alpha: 255 };
        let args = vec![1.into(), 2i64.into(), 3f32.into(), 4f64.into(), true.into(), OscType::Inf, red.into()];
        let mut expected = [1.0, 2.0, 3.0, 4.0, 1.0].map(Arg::Number).to_vec();
        expected.push(Arg::Color([1.0, 0.0, 0.0, 1.0]));
        assert_eq!(decoded(&encoded("/a", args)), (vec![Command::set("/a", expected)], 0));
    }

    #[test]
    fn a_bad_element_costs_a_bundle_only_that_element() {
        let packet = bundle(&[&encoded("/a", vec![]), b"junk", &bundle(&[&encoded("/b", vec![])])]);
        assert_eq!(decoded(&packet), (vec![Command::set("/a", []), Command::set("/b", [])], 1));
    }

    #[test]
    fn deep_and_broken_packets_are_refused() {
        let deep_bundle = (0..3000).fold(encoded("/a", vec![]), |inner, _| bundle(&[&inner]));
        let deep_array = [b"/a\0\0,".as_slice(), &[b'['; 30000], &[b']'; 30000], b"\0\0\0"].concat();
        for packet in [b"".as_slice(), b"/", BUNDLE, &deep_bundle, &deep_array] {
            assert_eq!(decoded(packet), (vec![], 1));
        }
        let whole = bundle(&[&encoded("/abc", vec![1.into(), "text".into()])]);
        for length in 17..whole.len() {
            assert_eq!(decoded(&whole[..length]), (vec![], 1));
        }
    }
}
