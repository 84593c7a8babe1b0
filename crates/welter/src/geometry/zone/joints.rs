//! Sorts the things that joints tie together into groups, which the zone parks and resumes as one.

use crate::base::{Id, Scratch, clone_in_place};

#[derive(Debug, Default)]
pub(super) struct Joints {
    /// The joined pairs, in order, each with its lower id first. The two lists below follow from this one.
    pairs: Vec<[Id; 2]>,
    /// Each joined id with the lowest id of its group, in order.
    leaders: Vec<(Id, Id)>,
    /// The same rows with the lowest id first, in order, so that each group's rows are together.
    members: Vec<(Id, Id)>,
    sorted: Scratch<Vec<[Id; 2]>>,
}

clone_in_place!(Joints { pairs, leaders, members, sorted });

impl Joints {
    pub fn pairs(&self) -> &[[Id; 2]] {
        &self.pairs
    }

    /// Replaces the pairs, which may come in any order, and says whether they have changed.
    pub fn set(&mut self, pairs: &[[Id; 2]]) -> bool {
        self.sorted.clear();
        self.sorted.extend(pairs.iter().filter(|[a, b]| a != b).map(|&[a, b]| [a.min(b), a.max(b)]));
        self.sorted.sort_unstable();
        self.sorted.dedup();
        let has_changed = *self.sorted != self.pairs;
        if has_changed {
            self.pairs.clone_from(&self.sorted);
            self.regroup();
        }
        has_changed
    }

    /// Finds the groups by union-find, in which the lower of two leaders always stays one.
    fn regroup(&mut self) {
        let mut ids = self.pairs.as_flattened().to_vec();
        ids.sort_unstable();
        ids.dedup();
        let mut parents: Vec<_> = (0..ids.len()).collect();
        let root = |parents: &mut [usize], mut index: usize| {
            while parents[index] != index {
                parents[index] = parents[parents[index]];
                index = parents[index];
            }
            index
        };
        for pair in &self.pairs {
            let [a, b] = pair.map(|id| root(&mut parents, ids.partition_point(|&other| other < id)));
            parents[a.max(b)] = a.min(b);
        }
        self.leaders = (0..ids.len()).map(|index| (ids[index], ids[root(&mut parents, index)])).collect();
        self.members = self.leaders.iter().map(|&(id, leader)| (leader, id)).collect();
        self.members.sort_unstable();
    }

    /// The lowest id of a thing's group, or `None` if it has no joint.
    pub fn leader(&self, id: Id) -> Option<Id> {
        self.leaders.binary_search_by_key(&id, |row| row.0).ok().map(|index| self.leaders[index].1)
    }

    /// Fills `leaders` with those of the groups that hold any of `ids`, in order.
    pub fn leaders_of(&self, ids: impl Iterator<Item = Id>, leaders: &mut Vec<Id>) {
        leaders.clear();
        leaders.extend(ids.filter_map(|id| self.leader(id)));
        leaders.sort_unstable();
        leaders.dedup();
    }

    pub fn members(&self, leader: Id) -> impl Iterator<Item = Id> + Clone {
        let rows = &self.members[self.members.partition_point(|row| row.0 < leader)..];
        rows.iter().take_while(move |row| row.0 == leader).map(|row| row.1)
    }

    pub fn groups(&self) -> impl Iterator<Item = impl Iterator<Item = Id> + Clone> {
        self.members.chunk_by(|a, b| a.0 == b.0).map(|rows| rows.iter().map(|row| row.1))
    }
}
