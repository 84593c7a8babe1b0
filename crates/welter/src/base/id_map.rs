//! A sorted map from ids to slots, cut into runs that snapshots share. A change moves and copies one run at most.

use super::table::find;
use super::{CopyOnWrite, Id, clone_in_place};

/// A run that would grow past this many entries is split.
const MAX_RUN: usize = 256;

#[derive(Debug, Default)]
pub(crate) struct IdMap {
    runs: Vec<CopyOnWrite<Vec<(Id, u32)>>>,
    /// For each run but the first, the least id that belongs in it.
    starts: Vec<Id>,
    len: usize,
}

clone_in_place!(IdMap { runs, starts, len });

impl IdMap {
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    fn run_of(&self, id: Id) -> usize {
        self.starts.partition_point(|&start| start <= id)
    }

    #[inline]
    pub fn get(&self, id: Id) -> Option<usize> {
        let run = self.runs.get(self.run_of(id))?;
        find(run, id, |entry| entry.0).map(|place| run[place].1 as usize)
    }

    /// Adds an id that is not in the map.
    pub fn insert(&mut self, id: Id, slot: usize) {
        if self.runs.is_empty() {
            self.runs.push(CopyOnWrite::new(Vec::with_capacity(MAX_RUN)));
        }
        let number = self.run_of(id);
        let run = self.runs[number].make_mut();
        let place = run.partition_point(|entry| entry.0 < id);
        if run.len() < MAX_RUN {
            run.insert(place, (id, slot as u32));
            self.len += 1;
            return;
        }
        // Ids mostly come in order, and then a full run is best left full.
        let mut upper = Vec::with_capacity(MAX_RUN);
        upper.extend(run.drain(if place == MAX_RUN { place } else { MAX_RUN / 2 }..));
        self.starts.insert(number, upper.first().map_or(id, |entry| entry.0));
        self.runs.insert(number + 1, CopyOnWrite::new(upper));
        self.insert(id, slot);
    }

    pub fn remove(&mut self, id: Id) -> Option<usize> {
        let number = self.run_of(id);
        let place = find(self.runs.get(number)?, id, |entry| entry.0)?;
        let (_, slot) = self.runs[number].make_mut().remove(place);
        self.len -= 1;
        // A run joins a neighbour if it is empty, or if the two together are short.
        let is_empty = self.runs[number].is_empty();
        let are_short = |&lower: &usize| {
            let pair = self.runs.get(lower..lower + 2);
            pair.is_some_and(|pair| is_empty || pair[0].len() + pair[1].len() <= MAX_RUN / 2)
        };
        if let Some(lower) = [number.saturating_sub(1), number].into_iter().find(are_short) {
            let upper = self.runs.remove(lower + 1);
            self.starts.remove(lower);
            self.runs[lower].make_mut().extend_from_slice(&upper);
        }
        Some(slot as usize)
    }

    /// The ids and slots in id order, from the first id that comes after `last`.
    pub fn after(&self, last: Option<Id>) -> impl Iterator<Item = (Id, usize)> + Clone {
        let number = last.map_or(0, |last| self.run_of(last));
        let runs = self.runs.iter().skip(number).enumerate();
        let rests = runs.flat_map(move |(n, run)| {
            &run[if n == 0 { run.partition_point(|entry| Some(entry.0) <= last) } else { 0 }..]
        });
        rests.map(|&(id, slot)| (id, slot as usize))
    }
}
