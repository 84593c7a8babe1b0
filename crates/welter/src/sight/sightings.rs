//! Who sees whom. Removing an actor costs the same however many sightings there are.

use std::sync::OnceLock;

use crate::base::{Id, clear_and_reserve};
use crate::math::{Checksum, Hashable};

/// Each viewer with each target that it sees and that is not its ally, for the targets in quiet places.
#[derive(Debug, Default)]
pub(super) struct Sightings {
    /// What the last step found, sorted.
    found: Vec<(Id, Id)>,
    /// The actors that have been removed since, sorted.
    gone: Vec<Id>,
    /// `found` without `gone`, and with the pairs of the busy places, once that has been asked for.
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
        }
        self.left.take();
    }

    #[inline]
    pub fn contains(&self, pair: (Id, Id)) -> bool {
        self.found.binary_search(&pair).is_ok() && self.holds(pair)
    }

    /// Has the pairs of the busy places tested again when they are next asked for.
    #[inline]
    pub fn invalidate(&mut self) {
        self.left.take();
    }

    /// Gives the list, sorted, with whatever `add` adds to it. That is called once, until something changes.
    pub fn with(&self, add: Option<impl FnOnce(&mut Vec<(Id, Id)>)>) -> &[(Id, Id)] {
        if self.gone.is_empty() && add.is_none() {
            return &self.found;
        }
        self.left.get_or_init(|| {
            let mut all = self.iter().collect();
            add.into_iter().for_each(|add| add(&mut all));
            all.sort_unstable();
            all
        })
    }

    /// The targets of one viewer.
    pub fn of(&self, viewer: Id) -> impl Iterator<Item = Id> {
        let rest = &self.found[self.found.partition_point(|pair| pair.0 < viewer)..];
        rest.iter()
            .take_while(move |pair| pair.0 == viewer)
            .filter(|&&pair| self.holds(pair))
            .map(|pair| pair.1)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Id, Id)> {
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
