//! A table in which some rows are parked, so that a step visits only the active ones.
//!
//! Parked rows stay where they are, and a sorted list of indices names the others. The cost of a step
//! therefore follows the active rows, but an insertion or a removal still moves every row after it.

use std::ops::Deref;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::clone_in_place;
use super::table::find;
use super::{Id, Result, Table, check_point, require};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct ActiveTable<T> {
    table: Table<T>,
    /// The indices of the rows that are not parked, in order.
    active: Vec<usize>,
    /// The parked rows that have been moved or removed since the zone was last told. A removed row has no
    /// position.
    pub parked_moves: Vec<(Id, Option<Vec3>)>,
}

clone_in_place!(ActiveTable<T> { table, active, parked_moves });

impl<T> ActiveTable<T> {
    pub fn new(setting: &'static str, capacity: usize) -> Self {
        Self { table: Table::new(setting, capacity), active: Vec::new(), parked_moves: Vec::new() }
    }

    /// Copies the table with each row converted, as [`Table::mapped`] does.
    pub fn mapped<U>(&self, row: impl FnMut(&T) -> U) -> ActiveTable<U> {
        ActiveTable {
            table: self.table.mapped(row),
            active: self.active.clone(),
            parked_moves: self.parked_moves.clone(),
        }
    }

    /// Checks a table from a save and makes each of its rows ready, as [`Table::into_live`] does.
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
        Ok(ActiveTable { table: table.into_live(setting, row)?, active, parked_moves })
    }

    pub fn active_rows(&self) -> &[usize] {
        &self.active
    }

    pub fn active(&self) -> impl Iterator<Item = (Id, &T)> + Clone {
        self.active.iter().map(|&row| (self.table.id_at(row), self.table.row(row)))
    }

    /// Gives the active row with this index among the active rows.
    pub fn active_mut(&mut self, active_index: usize) -> (Id, &mut T) {
        self.table.at_mut(self.active[active_index])
    }

    /// Finds the index of an id among the active rows. It gives `None` for a parked or an unknown id.
    pub fn active_index_of(&self, id: Id) -> Option<usize> {
        find(&self.active, id, |&row| self.table.id_at(row))
    }

    pub fn is_parked(&self, id: Id) -> bool {
        self.active.len() < self.len() && self.active_index_of(id).is_none() && self.index_of(id).is_some()
    }

    /// Records a row's new position for the zone, if the row is parked.
    pub fn record_parked_move(&mut self, id: Id, position: Vec3) {
        if self.is_parked(id) {
            self.parked_moves.push((id, Some(position)));
        }
    }

    /// Finds an id's row, active or parked. The active rows are searched first, so that parked ones do not
    /// slow the calls that come every tick.
    pub fn index_of(&self, id: Id) -> Option<usize> {
        let active = (self.active.len() < self.len()).then(|| self.active_index_of(id)).flatten();
        active.map(|active_index| self.active[active_index]).or_else(|| self.table.index_of(id))
    }

    pub fn get(&self, id: Id) -> Option<&T> {
        self.index_of(id).map(|row| self.table.row(row))
    }

    pub fn get_mut(&mut self, id: Id) -> Option<&mut T> {
        self.index_of(id).map(|row| self.table.at_mut(row).1)
    }

    pub fn at_mut(&mut self, row: usize) -> (Id, &mut T) {
        self.table.at_mut(row)
    }

    pub fn rows_mut(&mut self) -> &mut [T] {
        self.table.rows_mut()
    }

    /// Adds an active row, or replaces the one with this id.
    pub fn insert(&mut self, id: Id, row: T) -> Result<()> {
        if let Some(old) = self.get_mut(id) {
            *old = row;
            return Ok(());
        }
        self.table.insert(id, row)?;
        let new = self.table.index_of(id).expect("it was just inserted");
        // The rows after the new one have each moved up by one.
        let active_index = self.active.partition_point(|&row| row < new);
        self.active[active_index..].iter_mut().for_each(|row| *row += 1);
        self.active.insert(active_index, new);
        Ok(())
    }

    pub fn remove(&mut self, id: Id) -> Option<T> {
        let gone = self.index_of(id)?;
        self.parked_moves.extend(self.active_index_of(id).is_none().then_some((id, None)));
        // The removed row leaves the active list, and the rows after it each move down by one.
        self.active.retain_mut(|row| std::mem::replace(row, *row - usize::from(*row > gone)) != gone);
        self.table.remove(id)
    }

    /// Removes the rows, active or parked, for which `keep` gives false.
    pub fn retain(&mut self, mut keep: impl FnMut(Id) -> bool) {
        self.retain_rows(|id, _| keep(id));
    }

    /// Removes the active rows for which `keep` gives false. If it keeps them all, no parked row is touched.
    pub fn retain_active(&mut self, keep: impl Fn(Id) -> bool) {
        if !self.active().all(|(id, _)| keep(id)) {
            self.retain_rows(|id, is_active| !is_active || keep(id));
        }
    }

    /// Removes rows in one pass, and renumbers the list of active rows as it goes. `keep` is told whether a
    /// row is active.
    fn retain_rows(&mut self, mut keep: impl FnMut(Id, bool) -> bool) {
        // `old` and `new` are the row's index before and after. `read` and `written` walk the list of active
        // rows.
        let (active, [mut old, mut new], [mut read, mut written]) = (&mut self.active, [0; 2], [0; 2]);
        self.table.retain(|id| {
            let is_active = active.get(read) == Some(&old);
            let is_kept = keep(id, is_active);
            if is_active && is_kept {
                active[written] = new;
                written += 1;
            }
            self.parked_moves.extend((!is_active && !is_kept).then_some((id, None)));
            (old, new, read) = (old + 1, new + usize::from(is_kept), read + usize::from(is_active));
            is_kept
        });
        active.truncate(written);
    }

    /// Parks each active row for which `parks` gives true.
    pub fn park(&mut self, parks: impl Fn(Id, &T) -> bool) {
        self.active.retain(|&row| !parks(self.table.id_at(row), self.table.row(row)));
    }

    /// Makes the row with this id active again and gives it, if there is one.
    pub fn resume(&mut self, id: Id) -> Option<&mut T> {
        let row = self.table.index_of(id)?;
        if let Err(active_index) = self.active.binary_search(&row) {
            self.active.insert(active_index, row);
        }
        Some(self.table.at_mut(row).1)
    }
}

impl<T> Deref for ActiveTable<T> {
    type Target = Table<T>;

    fn deref(&self) -> &Table<T> {
        &self.table
    }
}
