//! Chooses the commands to drop from a queue that fills faster than the engine empties it.

use std::collections::HashMap;

use afterimage_core::command::{Arg, Command, Global, is_pattern};

/// Beyond this many commands, older messages are kept only if they address a `Global`.
pub const MAX_KEPT: usize = 8192;
/// More firings than this in one tick could not be told apart.
const MAX_REPEATS: usize = 64;

/// Returns for each command of `queue`, which is oldest first, whether to keep it. Each comes with whether it has
/// expired.
///
/// Only a [`Command::Set`] is ever dropped. Each address keeps its newest arguments, and up to 64 repeats of them,
/// which may be presses of a button. Releases are counted apart from presses. A pattern is kept once, unless it has
/// expired.
pub fn keep_flags<'a>(queue: impl DoubleEndedIterator<Item = (&'a Command, bool)>) -> Vec<bool> {
    let mut newest = HashMap::<(&str, bool), (&[Arg], usize)>::new();
    let (mut flags, mut kept) = (Vec::with_capacity(queue.size_hint().0), 0);
    for (command, has_expired) in queue.rev() {
        let keep = match command {
            // The engine will refuse it, and it must not replace a good value.
            Command::Set { args, .. } if !Arg::are_finite(args) => false,
            Command::Set { address, args } => {
                let is_release = args.last().and_then(Arg::number) == Some(0.0);
                let (newest, repeats) = newest.entry((address, is_release)).or_insert((args, 0));
                *repeats += usize::from(newest == args);
                let is_wanted =
                    if is_pattern(address) { *repeats == 1 && !has_expired } else { *repeats <= MAX_REPEATS };
                newest == args && is_wanted && (kept < MAX_KEPT || Global::at(address).is_some())
            }
            _ => true,
        };
        flags.push(keep);
        kept += usize::from(keep);
    }
    flags.reverse();
    flags
}
