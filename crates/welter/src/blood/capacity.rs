//! What happens to new blood when its pool is full.

/// Gives how much of a pool a kind of blood may fill. The last quarter is kept for drips, so that trails go
/// on however much is sprayed.
pub(super) fn room_for(capacity: usize, is_spray: bool) -> usize {
    if is_spray { capacity - capacity / 4 } else { capacity }
}

pub(super) fn push_or_refuse<T>(list: &mut Vec<T>, item: T, capacity: usize, refused: &mut u64) {
    if list.len() < capacity { list.push(item) } else { *refused += 1 }
}
