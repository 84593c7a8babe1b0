//! A table in which some rows are parked, so that a step visits only the active ones.
//!
//! The rows lie in no stated order, which may differ after a load, so no result may depend on it. Adding or removing one moves no
//! more than one other, and a snapshot copies only those that lie near a change.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::table::find;
use super::{CopyOnWrite, Error, Id, IdMap, PoolUse, Result, Table, TrackedVec};
use super::{check_point, clone_in_place, give_back, remove_unwanted, require};

#[derive(Debug)]
pub(crate) struct ActiveTable<T> {
    rows: TrackedVec<T>,
    ids: TrackedVec<Id>,
    row_of: CopyOnWrite<IdMap>,
    /// The id and the row of each that is not parked, in id order.
    active: Vec<(Id, usize)>,
    setting: &'static str,
    capacity: usize,
    refused: u64,
    /// The parked rows that have been moved or removed since the zone was last told. A removed row has no
    /// position.
    pub parked_moves: Vec<(Id, Option<Vec3>)>,
}

clone_in_place!(ActiveTable<T> { rows, ids, row_of, active, setting, capacity, refused, parked_moves });

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedActiveTable<T> {
    table: Table<T>,
    /// The indices of the rows that are not parked, in order.
    active: Vec<usize>,
    parked_moves: Vec<(Id, Option<Vec3>)>,
}

impl<T> SavedActiveTable<T> {
    /// Checks the table and makes each of its rows ready, as [`Table::into_live`] does.
    pub fn into_live<U>(
        self,
        setting: &'static str,
        row: impl FnMut(Id, T) -> Result<U>,
    ) -> Result<ActiveTable<U>> {
        let Self { table, active, parked_moves } = self;
        require(
            setting,
            active.is_sorted_by(|a, b| a < b) && active.last().is_none_or(|&row| row < table.len()),
        )?;
        parked_moves
            .iter()
            .filter_map(|parked_move| parked_move.1)
            .try_for_each(|point| check_point("position", point))?;
        let table = table.into_live(setting, row)?;
        let (active, refused) =
            (active.into_iter().map(|row| (table.id_at(row), row)).collect(), table.refused());
        let mut live =
            ActiveTable { active, refused, parked_moves, ..ActiveTable::new(setting, table.capacity()) };
        table.into_rows().for_each(|(id, row)| live.push(id, row));
        Ok(live)
    }
}

impl<T> ActiveTable<T> {
    pub fn new(setting: &'static str, capacity: usize) -> Self {
        let (rows, ids, row_of, active, parked_moves) = Default::default();
        Self { rows, ids, row_of, active, setting, capacity, refused: 0, parked_moves }
    }

    /// The table as it is saved, with each row converted.
    pub fn mapped<U>(&self, mut row: impl FnMut(&T) -> U) -> SavedActiveTable<U> {
        let table = Table::of(self.usage(), self.iter().map(|(id, own)| (id, row(own))));
        let active = self.active.iter().filter_map(|&(id, _)| table.index_of(id)).collect();
        SavedActiveTable { table, active, parked_moves: self.parked_moves.clone() }
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    pub fn refused(&self) -> u64 {
        self.refused
    }

    pub fn usage(&self) -> PoolUse {
        PoolUse { setting: self.setting, used: self.len(), capacity: self.capacity, refused: self.refused }
    }

    /// All rows, in id order.
    pub fn iter(&self) -> impl Iterator<Item = (Id, &T)> {
        self.row_of.after(None).map(|(id, row)| (id, self.row(row)))
    }

    /// The sum of the rows' digests, which `of` makes. Only those near a change are read, so `of` must be the same function in
    /// every call.
    pub fn sum_of(&self, of: impl Fn(Id, &T) -> u64) -> u64 {
        self.rows.digest(|row, own| of(self.ids[row], own))
    }

    pub fn active_count(&self) -> usize {
        self.active.len()
    }

    /// The row that has this index among the active ones.
    #[inline]
    pub fn active_row(&self, active_index: usize) -> usize {
        self.active[active_index].1
    }

    /// The active rows, in id order.
    pub fn active(&self) -> impl Iterator<Item = (Id, &T)> + Clone {
        self.active.iter().map(|&(id, row)| (id, self.row(row)))
    }

    /// Gives the active row with this index among the active rows.
    #[inline]
    pub fn active_mut(&mut self, active_index: usize) -> (Id, &mut T) {
        let (id, row) = self.active[active_index];
        (id, &mut self.rows[row])
    }

    /// Finds the index of an id among the active rows. It gives `None` for a parked or an unknown id.
    #[inline]
    pub fn active_index_of(&self, id: Id) -> Option<usize> {
        find(&self.active, id, |active| active.0)
    }

    /// Finds an id's row, unless it is parked.
    #[inline]
    pub fn active_row_of(&self, id: Id) -> Option<usize> {
        self.active_index_of(id).map(|active_index| self.active_row(active_index))
    }

    pub fn is_parked(&self, id: Id) -> bool {
        self.active.len() < self.len() && self.active_index_of(id).is_none() && self.row_of.get(id).is_some()
    }

    /// Records a row's new position for the zone, if the row is parked.
    pub fn record_parked_move(&mut self, id: Id, position: Vec3) {
        if self.is_parked(id) {
            self.parked_moves.push((id, Some(position)));
        }
    }

    /// Finds an id's row, which is valid until the next removal. The active rows are searched first, so that parked ones do not
    /// slow the calls that come every tick.
    #[inline]
    pub fn index_of(&self, id: Id) -> Option<usize> {
        self.active_row_of(id).or_else(|| self.row_of.get(id))
    }

    #[inline]
    pub fn id_at(&self, row: usize) -> Id {
        self.ids[row]
    }

    #[inline]
    pub fn row(&self, row: usize) -> &T {
        &self.rows[row]
    }

    #[inline]
    pub fn get(&self, id: Id) -> Option<&T> {
        self.index_of(id).map(|row| self.row(row))
    }

    #[inline]
    pub fn get_mut(&mut self, id: Id) -> Option<&mut T> {
        self.index_of(id).map(|row| &mut self.rows[row])
    }

    pub fn at_mut(&mut self, row: usize) -> (Id, &mut T) {
        (self.ids[row], &mut self.rows[row])
    }

    pub fn rows(&self) -> &[T] {
        &self.rows
    }

    pub fn rows_mut(&mut self) -> &mut [T] {
        self.rows.edit_all()
    }

    /// Gives all rows, of which only these may be changed.
    pub fn edit_rows(&mut self, rows: impl IntoIterator<Item = usize>) -> &mut [T] {
        self.rows.edit(rows)
    }

    /// Adds an active row, or replaces the one with this id.
    pub fn insert(&mut self, id: Id, row: T) -> Result<()> {
        if let Some(old) = self.get_mut(id) {
            *old = row;
            return Ok(());
        }
        if self.len() == self.capacity {
            self.refused += 1;
            return Err(Error::Full { field: self.setting, capacity: self.capacity });
        }
        self.active.insert(self.active.partition_point(|other| other.0 < id), (id, self.len()));
        self.push(id, row);
        Ok(())
    }

    fn push(&mut self, id: Id, row: T) {
        self.row_of.make_mut().insert(id, self.rows.len());
        self.ids.push(id);
        self.rows.push(row);
    }

    pub fn remove(&mut self, id: Id) -> Option<T> {
        let row = self.index_of(id)?;
        match self.active_index_of(id) {
            Some(active_index) => _ = self.active.remove(active_index),
            None => self.parked_moves.push((id, None)),
        }
        give_back(&mut self.active);
        self.row_of.make_mut().remove(id);
        self.ids.swap_remove(row);
        if let Some(&moved) = self.ids.get(row) {
            self.row_of.make_mut().insert(moved, row);
            self.active_index_of(moved).into_iter().for_each(|index| self.active[index].1 = row);
        }
        Some(self.rows.swap_remove(row))
    }

    /// As [`IdMap::next_unwanted`]. With `is_active_only`, parked rows are passed over and cost nothing.
    pub fn next_unwanted(
        &self,
        last: Option<Id>,
        is_active_only: bool,
        mut keep: impl FnMut(Id) -> bool,
    ) -> Option<Id> {
        if !is_active_only {
            return self.row_of.next_unwanted(last, keep);
        }
        let rest = &self.active[self.active.partition_point(|active| Some(active.0) <= last)..];
        rest.iter().map(|active| active.0).find(|&id| !keep(id))
    }

    /// Removes the rows, active or parked, for which `keep` gives false.
    pub fn retain(&mut self, keep: impl FnMut(Id) -> bool) {
        remove_unwanted(self, keep, |it, last, keep| it.next_unwanted(last, false, keep), Self::remove);
    }

    /// Removes the active rows for which `keep` gives false.
    pub fn retain_active(&mut self, keep: impl Fn(Id) -> bool) {
        remove_unwanted(self, keep, |it, last, keep| it.next_unwanted(last, true, keep), Self::remove);
    }

    /// Parks each active row for which `parks` gives true.
    pub fn park(&mut self, parks: impl Fn(Id, &T) -> bool) {
        self.active.retain(|&(id, row)| !parks(id, &self.rows[row]));
    }

    /// Makes the row with this id active again and gives it, if there is one.
    pub fn resume(&mut self, id: Id) -> Option<&mut T> {
        let row = self.row_of.get(id)?;
        if let Err(active_index) = self.active.binary_search_by_key(&id, |active| active.0) {
            self.active.insert(active_index, (id, row));
        }
        Some(&mut self.rows[row])
    }
}
