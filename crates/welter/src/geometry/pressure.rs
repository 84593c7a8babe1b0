//! The one rule for a full pool: room is made where the crowd is.
//!
//! The ground plan is cut into square regions. The fullest are thinned to one common level, and no other is touched. So each
//! region may always keep an equal share of the pool, whatever happens in the rest. A system decides only how its own crowd gets
//! coarser.

use std::cmp::Reverse;
use std::ops::Range;

use glam::{Vec3, Vec3Swizzles};

/// The side of a region, in metres. Two places that are a kilometre apart never share one.
const REGION_SIDE: f32 = 512.0;

/// How many items a large pool keeps when it is full. Making room for many at once spreads the cost of finding the crowd.
pub(crate) fn kept_of(capacity: usize) -> usize {
    capacity - capacity.div_ceil(8)
}

/// An item of a pool.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Member {
    region: [i32; 2],
    /// The item's index in the pool's list.
    pub index: usize,
    /// A number for a system to sort its crowd by.
    pub rank: f32,
}

/// Sorts a crowd into the order in which it is to go, which is by rank. But a quarter of its `share` is kept for the best of those
/// with a rank in `spared`, so that those above them cannot crowd them all out. They come last.
pub(crate) fn sort_sparing(crowd: &mut [Member], share: usize, spared: Range<f32>) {
    crowd.sort_unstable_by(|a, b| a.rank.total_cmp(&b.rank).then(a.index.cmp(&b.index)));
    let [start, end] = [spared.start, spared.end].map(|rank| crowd.partition_point(|it| it.rank < rank));
    let first = start.max(end.saturating_sub(share / 4));
    crowd[first..end].iter_mut().for_each(|member| member.rank = f32::INFINITY);
    crowd[first..].rotate_left(end - first);
}

/// Working memory for finding the crowds.
#[derive(Debug, Default)]
pub(crate) struct Crowds {
    members: Vec<Member>,
    /// Where each region's members start and end.
    regions: Vec<[usize; 2]>,
    is_removed: Vec<bool>,
}

impl Crowds {
    pub fn reserve(&mut self, count: usize) {
        self.members.reserve(count.saturating_sub(self.members.len()));
        self.regions.reserve(count.saturating_sub(self.regions.len()));
        self.is_removed.reserve(count.saturating_sub(self.is_removed.len()));
    }

    /// Finds the regions that must give up items if only `keep` are to stay. `thin` gets each one's members in the order of their
    /// indices, how many of them are too many, and a flag for each item of the pool with which to mark those that go.
    pub fn visit(
        &mut self,
        places: impl Iterator<Item = Vec3>,
        keep: usize,
        mut thin: impl FnMut(&mut [Member], usize, &mut [bool]),
    ) {
        let Self { members, regions, is_removed } = self;
        let region =
            |place: Vec3| (place.xz() / REGION_SIDE + 0.5).to_array().map(|it| libm::floorf(it) as i32);
        members.clear();
        members.extend(places.enumerate().map(|(index, place)| Member {
            region: region(place),
            index,
            rank: 0.0,
        }));
        members.sort_unstable_by_key(|member| (member.region, member.index));
        is_removed.clear();
        is_removed.resize(members.len(), false);
        regions.clear();
        for crowd in members.chunk_by(|a, b| a.region == b.region) {
            let start = regions.last().map_or(0, |last| last[1]);
            regions.push([start, start + crowd.len()]);
        }

        // From the emptiest region up, each keeps what it has or an equal share of what is left. Where not all can have one more,
        // those with the newest items come first.
        regions.sort_unstable_by_key(|&[start, end]| (end - start, Reverse(members[end - 1].index)));
        let mut left = keep;
        for (done, &[start, end]) in regions.iter().enumerate() {
            let share = left.div_ceil(regions.len() - done).min(end - start);
            left -= share;
            if share < end - start {
                thin(&mut members[start..end], end - start - share, is_removed);
            }
        }
    }

    /// As [`visit`](Self::visit), and marks the items of each crowd that are worth least, the oldest first. Before one goes,
    /// `bequeath` may hand what it holds to one of its crowd that stays. Those come in the order of their indices.
    pub fn mark_least<T>(
        &mut self,
        (list, keep): (&mut [T], usize),
        (place, worth): (impl Fn(&T) -> Vec3, impl Fn(usize, &T) -> f32),
        mut bequeath: impl FnMut(&mut [T], usize, &[Member]),
    ) {
        let list = std::cell::RefCell::new(list);
        let count = list.borrow().len();
        self.visit(
            (0..count).map(|index| place(&list.borrow()[index])),
            keep,
            |crowd, surplus, is_removed| {
                let list = &mut **list.borrow_mut();
                crowd.iter_mut().for_each(|member| member.rank = worth(member.index, &list[member.index]));
                crowd.sort_unstable_by(|a, b| a.rank.total_cmp(&b.rank).then(a.index.cmp(&b.index)));
                let (going, staying) = crowd.split_at_mut(surplus);
                staying.sort_unstable_by_key(|member| member.index);
                for member in going {
                    bequeath(list, member.index, staying);
                    is_removed[member.index] = true;
                }
            },
        );
    }

    /// How many regions the last visit has found in use.
    pub fn region_count(&self) -> usize {
        self.regions.len()
    }

    /// Whether the last visit has marked an item.
    pub fn is_removed(&self, index: usize) -> bool {
        self.is_removed[index]
    }

    /// Takes the marked items out of the list that was visited, and gives how many those were.
    pub fn remove_marked<T>(&self, list: &mut Vec<T>) -> u64 {
        let (before, mut flags) = (list.len(), self.is_removed.iter());
        list.retain(|_| flags.next() != Some(&true));
        (before - list.len()) as u64
    }

    /// Thins a list to `keep` items, by dropping the oldest of each crowd.
    pub fn drop_oldest<T>(&mut self, list: &mut Vec<T>, keep: usize, place: impl Fn(&T) -> Vec3) -> u64 {
        self.mark_least((list, keep), (place, |_, _| 0.0), |_, _, _| {});
        self.remove_marked(list)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn thinned(counts: &[usize], keep: usize) -> Vec<usize> {
        let mut list: Vec<_> = (0..counts.len()).flat_map(|region| vec![region; counts[region]]).collect();
        Crowds::default().drop_oldest(&mut list, keep, |&region| Vec3::X * 1000.0 * region as f32);
        (0..counts.len()).map(|region| list.iter().filter(|&&it| it == region).count()).collect()
    }

    #[test]
    fn the_fullest_regions_are_thinned_to_one_level_and_the_rest_keep_all() {
        assert_eq!(thinned(&[900, 10, 300, 40], 450), [200, 10, 200, 40]);
        assert_eq!(thinned(&[900, 10, 300, 40], 1000), [650, 10, 300, 40]);
        assert_eq!(thinned(&[1, 1, 1, 1], 2), [0, 0, 1, 1]);
        assert_eq!(thinned(&[3, 4], 0), [0, 0]);
    }
}
