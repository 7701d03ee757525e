//! Refuses a document that would take the parser far too long, or too much memory.

use std::collections::HashMap;

use saphyr_parser::{Event, Parser};

const DEEPEST: usize = 64;
/// With each alias counted as all that it stands for.
const MAX_NODES: u64 = 1_000_000;
const MAX_TEXT_BYTES: u64 = 64 << 20;
const MAX_ENTRIES: u64 = 4096;

/// The line at which a limit is passed, and which. Mistakes of syntax are left to the real parser.
pub fn passed(text: &str) -> Option<(usize, String)> {
    let too_deep = || format!("lists and maps nest at most {DEEPEST} deep");
    // The nodes and the bytes so far. Each open list or map has its anchor, those at its start, and its room.
    let (mut sums, mut open, mut anchors) = ([0; 2], Vec::<(usize, [u64; 2], u64)>::new(), HashMap::new());
    for event in Parser::new_from_str(text) {
        let (event, line) = match event {
            Ok((event, span)) => (event, span.start.line()),
            Err(error) => return error.info().contains("recursion").then(|| (error.marker().line(), too_deep())),
        };
        let (size, begins) = match event {
            Event::Scalar(text, _, anchor, _) => {
                (*anchors.entry(anchor).insert_entry([1, text.len() as u64]).get(), None)
            }
            Event::Alias(anchor) => (anchors.get(&anchor).copied().unwrap_or_default(), None),
            Event::SequenceStart(anchor, ..) => ([1, 0], Some((anchor, sums, MAX_ENTRIES))),
            Event::MappingStart(anchor, ..) => ([1, 0], Some((anchor, sums, 2 * MAX_ENTRIES))),
            Event::SequenceEnd | Event::MappingEnd => {
                anchors.extend(open.pop().map(|(anchor, start, _)| (anchor, [sums[0] - start[0], sums[1] - start[1]])));
                continue;
            }
            _ => continue,
        };
        if let Some((.., room)) = open.last_mut() {
            let Some(left) = room.checked_sub(1) else {
                return Some((line, format!("a list or a map has at most {MAX_ENTRIES} entries")));
            };
            *room = left;
        }
        open.extend(begins);
        sums = [sums[0] + size[0], sums[1] + size[1]];
        if open.len() > DEEPEST {
            return Some((line, too_deep()));
        } else if sums[0] > MAX_NODES || sums[1] > MAX_TEXT_BYTES {
            return Some((
                line,
                format!(
                    "a file holds at most {MAX_NODES} values and {} MiB, with its aliases written out",
                    MAX_TEXT_BYTES >> 20
                ),
            ));
        }
    }
    None
}
