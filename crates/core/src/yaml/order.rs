//! Tells the members of a list that were moved from those that they were moved past.

/// For each of `origins`, whether it is in the longest run of them that is still in its old order.
pub fn unmoved(origins: &[Option<usize>]) -> Vec<bool> {
    // For each length, the position of the lowest origin that ends a rising run of that length.
    let mut ends: Vec<usize> = Vec::new();
    let mut previous = vec![None; origins.len()];
    for (position, origin) in origins.iter().enumerate().filter(|(_, origin)| origin.is_some()) {
        let length = ends.partition_point(|end| origins[*end] < *origin);
        previous[position] = ends[..length].last().copied();
        match ends.get_mut(length) {
            Some(end) => *end = position,
            None => ends.push(position),
        }
    }
    let mut is_unmoved = vec![false; origins.len()];
    for position in std::iter::successors(ends.last().copied(), |position| previous[*position]) {
        is_unmoved[position] = true;
    }
    is_unmoved
}
