//! Puts what a tree offers in a fixed order, with no allocation. A sum of floats needs that, since the tree's own order depends
//! on its history.

/// The least `N` keys that a search has found after `last`.
pub(crate) struct LeastKeys<K, const N: usize> {
    keys: [Option<K>; N],
    count: usize,
    last: Option<K>,
}

impl<K: Copy + Ord, const N: usize> LeastKeys<K, N> {
    #[inline]
    pub fn add(&mut self, key: K) {
        let place = self.keys[..self.count].partition_point(|&other| other < Some(key));
        if Some(key) > self.last && place < N {
            self.count = N.min(self.count + 1);
            self.keys.copy_within(place..self.count - 1, place + 1);
            self.keys[place] = Some(key);
        }
    }
}

/// Visits the keys that `search` adds, from the least up. The search is run once more for each `N` keys.
#[inline]
pub(crate) fn visit_sorted<K: Copy + Ord, const N: usize>(
    search: impl Fn(&mut LeastKeys<K, N>),
    mut visit: impl FnMut(K),
) {
    let mut found = LeastKeys { keys: [None; N], count: N, last: None };
    while found.count == N {
        (found.count, found.last) = (0, found.keys[N - 1]);
        search(&mut found);
        found.keys[..found.count].iter().flatten().for_each(|&key| visit(key));
    }
}
