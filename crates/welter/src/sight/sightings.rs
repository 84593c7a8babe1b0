//! Who sees whom. Removing an actor costs the same however many sightings there are.

use std::sync::OnceLock;

use crate::base::{Id, clear_and_reserve};
use crate::math::{Checksum, Hashable};

/// Each viewer with each target that it sees and that is not its ally.
#[derive(Debug, Default)]
pub(super) struct Sightings {
    /// What the last step found, sorted.
    found: Vec<(Id, Id)>,
    /// The actors that have been removed since, sorted.
    gone: Vec<Id>,
    /// `found` without `gone`, once that has been asked for.
    left: OnceLock<Vec<(Id, Id)>>,
}

impl Sightings {
    pub fn new(sorted: Vec<(Id, Id)>) -> Self {
        Self { found: sorted, ..Self::default() }
    }

    /// Empties the list and gives it, to be filled in order.
    pub fn refill(&mut self, room: usize) -> &mut Vec<(Id, Id)> {
        self.gone.clear();
        self.left.take();
        clear_and_reserve(&mut self.found, room);
        &mut self.found
    }

    pub fn forget(&mut self, actor: Id) {
        if let Err(place) = self.gone.binary_search(&actor)
            && !self.found.is_empty()
        {
            self.gone.insert(place, actor);
            self.left.take();
        }
    }

    #[inline]
    pub fn contains(&self, pair: (Id, Id)) -> bool {
        self.found.binary_search(&pair).is_ok() && self.holds(pair)
    }

    pub fn as_slice(&self) -> &[(Id, Id)] {
        if self.gone.is_empty() { &self.found } else { self.left.get_or_init(|| self.iter().collect()) }
    }

    fn iter(&self) -> impl Iterator<Item = (Id, Id)> {
        self.found.iter().copied().filter(|&pair| self.holds(pair))
    }

    #[inline]
    fn holds(&self, (viewer, target): (Id, Id)) -> bool {
        [viewer, target].iter().all(|actor| self.gone.binary_search(actor).is_err())
    }
}

impl Clone for Sightings {
    fn clone(&self) -> Self {
        Self { found: self.found.clone(), gone: self.gone.clone(), left: OnceLock::new() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.found.clone_from(&source.found);
        self.gone.clone_from(&source.gone);
        self.left.take();
    }
}

impl Hashable for Sightings {
    fn add_to(&self, sum: &mut Checksum) {
        self.iter().for_each(|pair| sum.add(pair));
    }
}
