//! A table of which some rows are parked, so that a step visits only the others.

use std::ops::Deref;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::clone_in_place;
use super::table::find;
use super::{Id, Result, Table, check_point, require};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Roll<T> {
    table: Table<T>,
    /// The rows that are not parked, in order.
    active: Vec<usize>,
    /// The parked rows that have been moved, or removed, since the zone was last told.
    pub strays: Vec<(Id, Option<Vec3>)>,
}

clone_in_place!(Roll<T> { table, active, strays });

impl<T> Roll<T> {
    pub fn new(setting: &'static str, capacity: usize) -> Self {
        Self { table: Table::new(setting, capacity), active: Vec::new(), strays: Vec::new() }
    }

    /// As [`Table::mapped`].
    pub fn mapped<U>(&self, row: impl FnMut(&T) -> U) -> Roll<U> {
        Roll { table: self.table.mapped(row), active: self.active.clone(), strays: self.strays.clone() }
    }

    /// As [`Table::revived`].
    pub fn revived<U>(self, setting: &'static str, row: impl FnMut(Id, T) -> Result<U>) -> Result<Roll<U>> {
        let Self { table, active, strays } = self;
        require(
            setting,
            active.is_sorted_by(|a, b| a < b) && active.last().is_none_or(|&row| row < table.len()),
        )?;
        strays.iter().filter_map(|stray| stray.1).try_for_each(|point| check_point("position", point))?;
        Ok(Roll { table: table.revived(setting, row)?, active, strays })
    }

    pub fn active_rows(&self) -> &[usize] {
        &self.active
    }

    pub fn active(&self) -> impl Iterator<Item = (Id, &T)> + Clone {
        self.active.iter().map(|&row| (self.table.id_at(row), self.table.row(row)))
    }

    /// The `place`th of the active rows.
    pub fn active_mut(&mut self, place: usize) -> (Id, &mut T) {
        self.table.at_mut(self.active[place])
    }

    /// Its place among the active rows.
    pub fn place_of(&self, id: Id) -> Option<usize> {
        find(&self.active, id, |&row| self.table.id_at(row))
    }

    pub fn is_parked(&self, id: Id) -> bool {
        self.active.len() < self.len() && self.place_of(id).is_none() && self.index_of(id).is_some()
    }

    /// Notes a row's new position, if it is parked.
    pub fn note_move(&mut self, id: Id, position: Vec3) {
        if self.is_parked(id) {
            self.strays.push((id, Some(position)));
        }
    }

    /// The active rows are searched first, so that parked ones do not slow the calls that come every tick.
    pub fn index_of(&self, id: Id) -> Option<usize> {
        let active = (self.active.len() < self.len()).then(|| self.place_of(id)).flatten();
        active.map(|place| self.active[place]).or_else(|| self.table.index_of(id))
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
        let place = self.active.partition_point(|&row| row < new);
        self.active[place..].iter_mut().for_each(|row| *row += 1);
        self.active.insert(place, new);
        Ok(())
    }

    pub fn remove(&mut self, id: Id) -> Option<T> {
        let gone = self.index_of(id)?;
        self.strays.extend(self.place_of(id).is_none().then_some((id, None)));
        self.active.retain_mut(|row| std::mem::replace(row, *row - usize::from(*row > gone)) != gone);
        self.table.remove(id)
    }

    /// Asks about every row.
    pub fn retain(&mut self, mut keep: impl FnMut(Id) -> bool) {
        self.sift(|id, _| keep(id));
    }

    /// Asks about the active rows. If it keeps them all, no other is touched.
    pub fn retain_active(&mut self, keep: impl Fn(Id) -> bool) {
        if !self.active().all(|(id, _)| keep(id)) {
            self.sift(|id, is_active| !is_active || keep(id));
        }
    }

    fn sift(&mut self, mut keep: impl FnMut(Id, bool) -> bool) {
        let (active, [mut old, mut new], [mut read, mut written]) = (&mut self.active, [0; 2], [0; 2]);
        self.table.retain(|id| {
            let is_active = active.get(read) == Some(&old);
            let is_kept = keep(id, is_active);
            if is_active && is_kept {
                active[written] = new;
                written += 1;
            }
            self.strays.extend((!is_active && !is_kept).then_some((id, None)));
            (old, new, read) = (old + 1, new + usize::from(is_kept), read + usize::from(is_active));
            is_kept
        });
        active.truncate(written);
    }

    pub fn park(&mut self, parks: impl Fn(Id, &T) -> bool) {
        self.active.retain(|&row| !parks(self.table.id_at(row), self.table.row(row)));
    }

    /// Gives the row, if there is one with this id.
    pub fn resume(&mut self, id: Id) -> Option<&mut T> {
        let row = self.table.index_of(id)?;
        if let Err(place) = self.active.binary_search(&row) {
            self.active.insert(place, row);
        }
        Some(self.table.at_mut(row).1)
    }
}

impl<T> Deref for Roll<T> {
    type Target = Table<T>;

    fn deref(&self) -> &Table<T> {
        &self.table
    }
}
