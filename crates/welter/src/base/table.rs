//! Storage of a fixed capacity, kept in id order so that every machine visits its rows in the same order.
//!
//! A look-up is a binary search at worst. An insertion or a removal moves every row after it.

use serde::{Deserialize, Serialize};

use super::clone_in_place;
use super::{Error, Id, Result, check_count, give_back, require};

/// The largest capacity of any pool.
pub(crate) const MAX_CAPACITY: usize = 1 << 24;

/// How full one of game state's pools is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PoolUse {
    /// The field of [`Settings`](crate::Settings) that sets the pool's capacity.
    pub setting: &'static str,
    /// How many items the pool holds.
    pub used: usize,
    /// How many items the pool can hold.
    pub capacity: usize,
    /// How many items the pool has turned away, merged or replaced so far.
    pub refused: u64,
}

/// Finds an id in a list that is in id order. While the ids are consecutive, the first guess is right and
/// nothing is searched.
#[inline]
pub(super) fn find<T>(list: &[T], id: Id, id_of: impl Fn(&T) -> Id) -> Option<usize> {
    let guess = id.to_bits().wrapping_sub(id_of(list.first()?).to_bits()) as usize;
    if list.get(guess).is_some_and(|item| id_of(item) == id) {
        return Some(guess);
    }
    list.binary_search_by_key(&id, id_of).ok()
}

/// Rows sorted by id. When the table is full, a new row is refused and counted.
///
/// Memory is taken as rows arrive, and is given back only when most of a large table has gone. So an unused table costs
/// nothing, a warm one never allocates, and a clone copies live rows only.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Table<T> {
    ids: Vec<Id>,
    rows: Vec<T>,
    capacity: usize,
    /// The name of the setting that `capacity` came from, which the error for a full table gives.
    #[serde(skip)]
    setting: &'static str,
    refused: u64,
}

clone_in_place!(Table<T> { ids, rows, capacity, setting, refused });

impl<T> Table<T> {
    pub fn new(setting: &'static str, capacity: usize) -> Self {
        Self { ids: Vec::new(), rows: Vec::new(), capacity, setting, refused: 0 }
    }

    /// A table of these rows, which are in id order.
    pub fn of(usage: PoolUse, rows: impl Iterator<Item = (Id, T)>) -> Self {
        let (PoolUse { setting, capacity, refused, .. }, (ids, rows)) = (usage, rows.unzip());
        Self { ids, rows, capacity, setting, refused }
    }

    pub fn into_rows(self) -> impl Iterator<Item = (Id, T)> {
        self.ids.into_iter().zip(self.rows)
    }

    /// The same table with other rows, as for a save.
    pub fn mapped<U>(&self, row: impl FnMut(&T) -> U) -> Table<U> {
        let Self { capacity, setting, refused, .. } = *self;
        Table { ids: self.ids.clone(), rows: self.rows.iter().map(row).collect(), capacity, setting, refused }
    }

    /// Checks a table from a save, and makes each of its rows ready.
    pub fn into_live<U>(
        self,
        setting: &'static str,
        mut row: impl FnMut(Id, T) -> Result<U>,
    ) -> Result<Table<U>> {
        let Self { ids, rows, capacity, refused, .. } = self;
        check_count(setting, capacity, ids.len()..=MAX_CAPACITY)?;
        require(setting, ids.len() == rows.len() && ids.is_sorted_by(|a, b| a < b) && refused < 1 << 62)?;
        let rows = ids.iter().zip(rows).map(|(&id, saved)| row(id, saved)).collect::<Result<_>>()?;
        Ok(Table { ids, rows, capacity, setting, refused })
    }

    /// Joins two tables that share no id into one, which has turned `refused` rows away.
    pub fn merged(self, other: Self, refused: u64) -> Self {
        let mut all: Vec<_> =
            self.ids.into_iter().zip(self.rows).chain(other.ids.into_iter().zip(other.rows)).collect();
        all.sort_by_key(|&(id, _)| id);
        let (ids, rows) = all.into_iter().unzip();
        Self { ids, rows, refused, ..self }
    }

    /// Splits the table into the rows for which `is_second` gives false, and those for which it gives true.
    pub fn partition(self, is_second: impl Fn(&T) -> bool) -> [Self; 2] {
        let mut both = [(); 2].map(|()| Self::new(self.setting, self.capacity));
        for (id, row) in self.ids.into_iter().zip(self.rows) {
            let table = &mut both[usize::from(is_second(&row))];
            table.ids.push(id);
            table.rows.push(row);
        }
        both
    }

    pub fn len(&self) -> usize {
        self.ids.len()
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

    /// Finds an id's row. The index is valid until the next insertion or removal.
    pub fn index_of(&self, id: Id) -> Option<usize> {
        find(&self.ids, id, |&id| id)
    }

    pub fn id_at(&self, index: usize) -> Id {
        self.ids[index]
    }

    pub fn row(&self, index: usize) -> &T {
        &self.rows[index]
    }

    pub fn at_mut(&mut self, index: usize) -> (Id, &mut T) {
        (self.ids[index], &mut self.rows[index])
    }

    pub fn get(&self, id: Id) -> Option<&T> {
        self.index_of(id).map(|index| &self.rows[index])
    }

    pub fn get_mut(&mut self, id: Id) -> Option<&mut T> {
        self.index_of(id).map(|index| &mut self.rows[index])
    }

    /// Adds a row, or replaces the one with this id.
    pub fn insert(&mut self, id: Id, row: T) -> Result<()> {
        match self.index_of(id).ok_or_else(|| self.ids.partition_point(|&other| other < id)) {
            Ok(index) => self.rows[index] = row,
            Err(_) if self.len() == self.capacity => {
                self.refused += 1;
                return Err(Error::Full { field: self.setting, capacity: self.capacity });
            }
            Err(index) => {
                self.ids.insert(index, id);
                self.rows.insert(index, row);
            }
        }
        Ok(())
    }

    pub fn remove(&mut self, id: Id) -> Option<T> {
        let index = self.index_of(id)?;
        self.ids.remove(index);
        let row = self.rows.remove(index);
        self.give_back();
        Some(row)
    }

    /// Removes every row for which `keep` gives false.
    pub fn retain(&mut self, mut keep: impl FnMut(Id) -> bool) {
        let mut kept = 0;
        for index in 0..self.len() {
            if keep(self.ids[index]) {
                if kept < index {
                    self.ids.swap(kept, index);
                    self.rows.swap(kept, index);
                }
                kept += 1;
            }
        }
        self.ids.truncate(kept);
        self.rows.truncate(kept);
        self.give_back();
    }

    fn give_back(&mut self) {
        give_back(&mut self.ids);
        give_back(&mut self.rows);
    }

    pub fn iter(&self) -> impl Iterator<Item = (Id, &T)> {
        self.ids.iter().copied().zip(&self.rows)
    }

    pub fn rows_mut(&mut self) -> &mut [T] {
        &mut self.rows
    }
}
