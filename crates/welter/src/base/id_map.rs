//! A sorted map from ids to slots, cut into runs that snapshots share. A change moves and copies one run at most.

use super::table::find;
use super::{CopyOnWrite, Id, TrackedVec, clone_in_place};

/// A run that would grow past this many entries is split.
const MAX_RUN: usize = 256;

type Run = CopyOnWrite<Vec<(Id, u32)>>;

#[derive(Debug, Default)]
pub(crate) struct IdMap {
    /// The runs keep their places here, so that one which comes or goes does not make a snapshot copy the others.
    runs: TrackedVec<Run, true>,
    /// The places of the runs that are in use, in id order.
    order: Vec<u32>,
    /// For each of those but the first, the least id that belongs in it.
    starts: Vec<Id>,
    free: Vec<u32>,
    len: usize,
}

clone_in_place!(IdMap { runs, order, starts, free, len });

impl IdMap {
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    fn number_of(&self, id: Id) -> usize {
        self.starts.partition_point(|&start| start <= id)
    }

    #[inline]
    fn run(&self, number: usize) -> Option<&[(Id, u32)]> {
        self.order.get(number).map(|&place| &self.runs[place as usize][..])
    }

    fn run_mut(&mut self, number: usize) -> &mut Vec<(Id, u32)> {
        self.runs[self.order[number] as usize].make_mut()
    }

    fn add_run(&mut self, number: usize, entries: Vec<(Id, u32)>) {
        let place = self.free.pop().unwrap_or(self.runs.len() as u32);
        match place as usize {
            place if place < self.runs.len() => self.runs[place] = Run::new(entries),
            _ => self.runs.push(Run::new(entries)),
        }
        self.order.insert(number, place);
    }

    #[inline]
    pub fn get(&self, id: Id) -> Option<usize> {
        let run = self.run(self.number_of(id))?;
        find(run, id, |entry| entry.0).map(|place| run[place].1 as usize)
    }

    /// Adds an id, or gives it another slot.
    pub fn insert(&mut self, id: Id, slot: usize) {
        if self.order.is_empty() {
            self.add_run(0, Vec::with_capacity(MAX_RUN));
        }
        let number = self.number_of(id);
        let run = self.run_mut(number);
        match run.binary_search_by_key(&id, |entry| entry.0) {
            Ok(place) => run[place].1 = slot as u32,
            Err(place) if run.len() < MAX_RUN => {
                run.insert(place, (id, slot as u32));
                self.len += 1;
            }
            Err(place) => {
                // Ids mostly come in order, and then a full run is best left full.
                let mut upper = Vec::with_capacity(MAX_RUN);
                upper.extend(run.drain(if place == MAX_RUN { place } else { MAX_RUN / 2 }..));
                self.starts.insert(number, upper.first().map_or(id, |entry| entry.0));
                self.add_run(number + 1, upper);
                self.insert(id, slot);
            }
        }
    }

    pub fn remove(&mut self, id: Id) -> Option<usize> {
        let number = self.number_of(id);
        let place = find(self.run(number)?, id, |entry| entry.0)?;
        let run = self.run_mut(number);
        let ((_, slot), is_empty) = (run.remove(place), run.is_empty());
        self.len -= 1;
        // A run joins a neighbour if it is empty, or if the two together are short.
        let are_short = |&lower: &usize| {
            let pair = self.run(lower).zip(self.run(lower + 1));
            pair.is_some_and(|(a, b)| is_empty || a.len() + b.len() <= MAX_RUN / 2)
        };
        if let Some(lower) = [number.saturating_sub(1), number].into_iter().find(are_short) {
            let place = self.order.remove(lower + 1);
            let upper = std::mem::take(&mut self.runs[place as usize]);
            self.free.push(place);
            self.starts.remove(lower);
            self.run_mut(lower).extend_from_slice(&upper);
        }
        Some(slot as usize)
    }

    /// The ids and slots in id order, from the first id that comes after `last`.
    pub fn after(&self, last: Option<Id>) -> impl Iterator<Item = (Id, usize)> + Clone {
        let first = last.map_or(0, |last| self.number_of(last));
        let rests = (first..self.order.len()).flat_map(move |number| {
            let run = self.run(number).unwrap_or_default();
            &run[if number == first { run.partition_point(|entry| Some(entry.0) <= last) } else { 0 }..]
        });
        rests.map(|&(id, slot)| (id, slot as usize))
    }

    /// The first id after `last` that `keep` turns down. A loop over this can remove each as it goes.
    pub fn next_unwanted(&self, last: Option<Id>, mut keep: impl FnMut(Id) -> bool) -> Option<Id> {
        self.after(last).map(|(id, _)| id).find(|&id| !keep(id))
    }
}

/// Removes from `owner` each id that `keep` turns down. `next` finds those as [`IdMap::next_unwanted`] does.
pub(crate) fn remove_unwanted<O, K: FnMut(Id) -> bool, R>(
    owner: &mut O,
    mut keep: K,
    next: impl Fn(&O, Option<Id>, &mut K) -> Option<Id>,
    remove: impl Fn(&mut O, Id) -> R,
) {
    let mut last = None;
    while let Some(id) = next(owner, last, &mut keep) {
        remove(owner, id);
        last = Some(id);
    }
}
