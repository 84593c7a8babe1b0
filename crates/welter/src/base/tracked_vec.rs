//! A list that knows which of its runs have changed, so that a snapshot copies and a checksum reads only those.

use std::ops::{Deref, Index, IndexMut};

use super::copy_on_write::IDLE_COPIES;
use super::{CachedDigest, Version, give_back};

/// A run holds about this many bytes.
const RUN_BYTES: usize = 2048;

#[derive(Clone, Debug, Default)]
struct Run {
    version: Version,
    /// How many more times `clone_from` has to find the run up to date before it shares its items again. Zero says that it does.
    copies_to_go: u32,
    digest: CachedDigest,
}

impl Run {
    #[inline]
    fn touch(&mut self) {
        self.version.renew();
        self.digest = CachedDigest::default();
    }
}

/// With `SHARES`, the items hold [`CopyOnWrite`](super::CopyOnWrite) values, which a snapshot shares again once they have stopped
/// changing.
#[derive(Debug)]
pub(crate) struct TrackedVec<T, const SHARES: bool = false> {
    items: Vec<T>,
    runs: Vec<Run>,
    /// The most items that `clone_from` has found here since it last gave memory back. Room that was only reserved is kept.
    most: usize,
}

impl<T, const SHARES: bool> TrackedVec<T, SHARES> {
    const RUN: usize = (RUN_BYTES / size_of::<T>()).next_power_of_two();
    /// A rewind gives no memory back unless it takes away several times this many items.
    const KEPT: usize = 1024;

    pub fn push(&mut self, item: T) {
        self.items.push(item);
        self.runs.resize_with(self.items.len().div_ceil(Self::RUN), Run::default);
        self.runs[(self.items.len() - 1) / Self::RUN].touch();
    }

    /// Removes an item, and puts the last one in its place.
    pub fn swap_remove(&mut self, index: usize) -> T {
        self.edit([index, self.items.len() - 1]);
        let item = self.items.swap_remove(index);
        self.runs.truncate(self.items.len().div_ceil(Self::RUN));
        give_back(&mut self.items);
        item
    }

    /// Keeps the items for which `keep` gives true, in their order.
    pub fn retain(&mut self, mut keep: impl FnMut(&T) -> bool) {
        let (mut kept, mut first_gone) = (0, None);
        self.items.retain(|item| {
            let stays = keep(item);
            if stays {
                kept += 1
            } else {
                _ = first_gone.get_or_insert(kept)
            }
            stays
        });
        self.runs.truncate(self.items.len().div_ceil(Self::RUN));
        if let Some(first) = first_gone {
            self.runs.iter_mut().skip(first / Self::RUN).for_each(Run::touch);
        }
    }

    /// Makes room for this many items in all.
    pub fn reserve_total(&mut self, count: usize) {
        self.items.reserve_exact(count.saturating_sub(self.items.len()));
        self.runs.reserve_exact(count.div_ceil(Self::RUN).saturating_sub(self.runs.len()));
    }

    /// Gives the list, in which only the items with these indices may be changed.
    pub fn edit(&mut self, indices: impl IntoIterator<Item = usize>) -> &mut [T] {
        indices.into_iter().for_each(|index| self.runs[index / Self::RUN].touch());
        &mut self.items
    }

    /// The sum of the digests of the items, each of which is given with its index. Only the runs that have changed since the last
    /// call are read, so `of` must be the same function in every call.
    pub fn digest(&self, of: impl Fn(usize, &T) -> u64) -> u64 {
        let of_run = |(number, (run, items)): (usize, (&Run, &[T]))| {
            run.digest
                .get_or_sum(items.iter().enumerate().map(|(at, item)| of(number * Self::RUN + at, item)))
        };
        self.runs.iter().zip(self.items.chunks(Self::RUN)).enumerate().map(of_run).fold(0, u64::wrapping_add)
    }

    pub fn edit_all(&mut self) -> &mut [T] {
        self.edit((0..self.items.len()).step_by(Self::RUN))
    }
}

impl<T, const SHARES: bool> From<Vec<T>> for TrackedVec<T, SHARES> {
    fn from(items: Vec<T>) -> Self {
        Self { runs: (0..items.len().div_ceil(Self::RUN)).map(|_| Run::default()).collect(), items, most: 0 }
    }
}

impl<T, const SHARES: bool> Default for TrackedVec<T, SHARES> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T, const SHARES: bool> Deref for TrackedVec<T, SHARES> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T, const SHARES: bool> Index<usize> for TrackedVec<T, SHARES> {
    type Output = T;

    #[inline]
    fn index(&self, index: usize) -> &T {
        &self.items[index]
    }
}

impl<T, const SHARES: bool> IndexMut<usize> for TrackedVec<T, SHARES> {
    #[inline]
    fn index_mut(&mut self, index: usize) -> &mut T {
        &mut self.edit([index])[index]
    }
}

impl<T: Clone, const SHARES: bool> Clone for TrackedVec<T, SHARES> {
    fn clone(&self) -> Self {
        Self { items: self.items.clone(), runs: self.runs.clone(), most: 0 }
    }

    fn clone_from(&mut self, source: &Self) {
        self.most = self.most.max(self.items.len());
        self.items.truncate(source.items.len());
        self.runs.truncate(source.runs.len());
        let items = self.items.chunks_mut(Self::RUN).zip(source.items.chunks(Self::RUN));
        for ((run, other), (own, items)) in self.runs.iter_mut().zip(&source.runs).zip(items) {
            if run.version.follow(&other.version) {
                own.clone_from_slice(&items[..own.len()]);
                (run.copies_to_go, run.digest) = (IDLE_COPIES, other.digest.clone());
            } else if SHARES && run.copies_to_go > 0 {
                run.copies_to_go -= 1;
                if run.copies_to_go == 0 {
                    own.iter_mut().zip(items).for_each(|(own, item)| *own = item.clone());
                }
            }
        }
        self.items.extend_from_slice(&source.items[self.items.len()..]);
        self.runs.extend_from_slice(&source.runs[self.runs.len()..]);
        if self.most > 4 * self.items.len().max(Self::KEPT) {
            give_back(&mut self.items);
            self.most = 0;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn snapshots_and_rewinds_agree_with_those_of_a_plain_list() {
        let mut live = (TrackedVec::<[usize; 64]>::default(), Vec::new());
        let mut ring = vec![live.clone(); 3];
        for turn in 0..20_000_usize {
            let (draw, (list, plain)) = (turn.wrapping_mul(2_654_435_761) >> 9, &mut live);
            let (index, (copy, old)) = (draw / 64 % plain.len().max(1), &mut ring[draw / 32 % 3]);
            match draw % 16 {
                0..2 if !plain.is_empty() => assert_eq!(list.swap_remove(index), plain.swap_remove(index)),
                2..4 if !plain.is_empty() => (list[index], plain[index]) = ([turn; 64], [turn; 64]),
                4 => {
                    _ = (
                        list.retain(|it| it[0] % 97 != turn % 97),
                        plain.retain(|it| it[0] % 97 != turn % 97),
                    )
                }
                5..8 => _ = (copy.clone_from(list), old.clone_from(plain)),
                8 => _ = (list.clone_from(copy), plain.clone_from(old)),
                _ => _ = (list.push([turn; 64]), plain.push([turn; 64])),
            }
            assert!(**list == **plain && **copy == **old, "turn {turn}");
            let of = |index: usize, item: &[usize; 64]| ((index + 1) * item[0]) as u64;
            let sum: u64 = plain.iter().enumerate().map(|(index, item)| of(index, item)).sum();
            assert!(turn % 3 != 0 || list.digest(of) == sum, "turn {turn}");
        }
        assert!(live.1.len() > 40);
    }
}
