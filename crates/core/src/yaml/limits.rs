//! Limits on a document's depth and size, so that no file takes serde_yaml too much time or memory.

use std::collections::HashMap;

use saphyr_parser::Event;

use crate::diagnostic::Diagnostic;

const MAX_DEPTH: usize = 64;
/// This and `MAX_TEXT_BYTES` count each alias as all that it expands to.
const MAX_NODES: u64 = 1_000_000;
const MAX_TEXT_BYTES: u64 = 64 << 20;
const MAX_ENTRIES: u64 = 4096;

/// Adds up the size of a document, one parser event at a time.
#[derive(Default)]
pub struct SizeCounter {
    total: Amount,
    open: Vec<OpenCollection>,
    /// What an alias of each anchor expands to.
    anchors: HashMap<usize, Amount>,
}

#[derive(Clone, Copy, Default)]
struct Amount {
    nodes: u64,
    bytes: u64,
}

struct OpenCollection {
    anchor: usize,
    total_before: Amount,
    /// How many more nodes it may hold. An entry of a map is two.
    room: u64,
}

pub fn too_deep() -> Diagnostic {
    Diagnostic::new(format!("lists and maps nest at most {MAX_DEPTH} deep"))
}

impl SizeCounter {
    /// Counts `event`, and fails if it exceeds a limit. The diagnostic has no position.
    pub fn count(&mut self, event: &Event) -> Result<(), Diagnostic> {
        let Amount { nodes, bytes } = self.total;
        let node = |bytes| Amount { nodes: 1, bytes };
        let open = |anchor, room| Some(OpenCollection { anchor, total_before: self.total, room });
        let (amount, opened) = match *event {
            Event::Scalar(ref text, _, anchor, _) => {
                (*self.anchors.entry(anchor).insert_entry(node(text.len() as u64)).get(), None)
            }
            Event::Alias(anchor) => (self.anchors.get(&anchor).copied().unwrap_or_default(), None),
            Event::SequenceStart(anchor, _) => (node(0), open(anchor, MAX_ENTRIES)),
            Event::MappingStart(anchor, _) => (node(0), open(anchor, 2 * MAX_ENTRIES)),
            Event::SequenceEnd | Event::MappingEnd => {
                if let Some(OpenCollection { anchor, total_before: before, .. }) = self.open.pop() {
                    self.anchors.insert(anchor, Amount { nodes: nodes - before.nodes, bytes: bytes - before.bytes });
                }
                return Ok(());
            }
            _ => return Ok(()),
        };
        if let Some(parent) = self.open.last_mut() {
            let too_long = || Diagnostic::new(format!("a list or a map has at most {MAX_ENTRIES} entries"));
            parent.room = parent.room.checked_sub(1).ok_or_else(too_long)?;
        }
        self.open.extend(opened);
        self.total = Amount { nodes: nodes + amount.nodes, bytes: bytes + amount.bytes };
        if self.open.len() > MAX_DEPTH {
            Err(too_deep())
        } else if self.total.nodes > MAX_NODES || self.total.bytes > MAX_TEXT_BYTES {
            let most = format!("{MAX_NODES} values and {} MiB", MAX_TEXT_BYTES >> 20);
            Err(Diagnostic::new(format!("a file holds at most {most}, with its aliases written out")))
        } else {
            Ok(())
        }
    }
}
