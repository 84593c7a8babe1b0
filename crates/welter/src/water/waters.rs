//! Every water in the game.

use glam::{DVec3, Vec3};

use super::waves::WaveTrain;
use super::{SeaState, Surface, Water};
use crate::base::{Error, Id, Result, Table, check_point, check_range};
use crate::math::{Checksum, Hashable, SimdLevel};

#[derive(Clone, Debug)]
struct Entry {
    settings: Water,
    train: WaveTrain,
    /// Derived from the two above, the time and the origin.
    surface: Surface,
}

/// Every water in the game, and its surface at the current tick.
#[derive(Clone, Debug)]
pub struct Waters {
    entries: Table<Entry>,
    seconds: f64,
    origin: DVec3,
    simd: SimdLevel,
    /// Whether a water came, went or changed in this tick, which may wake a sleeping body.
    changed: bool,
}

impl Waters {
    pub(crate) fn new(capacity: usize, seconds: f64, simd: SimdLevel) -> Self {
        Self {
            entries: Table::new("max_waters", capacity),
            seconds,
            origin: DVec3::ZERO,
            simd,
            changed: false,
        }
    }

    /// Adds a water, or changes the one with this id. A new sea blends in; all else changes at once.
    pub fn set(&mut self, id: Id, water: &Water) -> Result<()> {
        self.set_at_level(id, water, water.level)
    }

    /// [`set`](Self::set) with `level` in place of the water's own, for one that rides on something.
    pub fn set_at_level(&mut self, id: Id, water: &Water, level: f32) -> Result<()> {
        // The sea is kept apart, since a list of waves would have to be copied.
        let rest = |water: &Water, level| Water { sea: SeaState::STILL, level, ..*water };
        let old = self.entries.get_mut(id);
        let same_sea = old.as_ref().is_some_and(|entry| entry.settings.sea == water.sea);
        let settings = rest(water, level);
        if same_sea
            && old.as_ref().is_some_and(|entry| rest(&entry.settings, entry.settings.level) == settings)
        {
            return Ok(());
        }
        settings.check()?;
        let sea = water.sea.resolve()?;
        let surface = Surface::flat(level, water.current, self.simd);
        if let Some(entry) = old {
            if !same_sea {
                entry.train.blend_to(&sea, self.seconds, water.blend_seconds);
                entry.settings.sea.clone_from(&water.sea);
            }
            entry.settings = Water { sea: std::mem::take(&mut entry.settings.sea), ..settings };
            entry.surface = surface;
        } else {
            let settings = Water { sea: water.sea.clone(), ..settings };
            self.entries.insert(id, Entry { settings, train: WaveTrain::new(&sea), surface })?;
        }
        self.place_waves();
        self.changed = true;
        Ok(())
    }

    /// Removes a water. What floated in it wakes and falls.
    pub fn remove(&mut self, id: Id) -> Result<()> {
        self.entries.remove(id).ok_or(unknown(id))?;
        self.changed = true;
        Ok(())
    }

    /// Removes every water that `keep` turns down.
    pub fn retain(&mut self, keep: impl FnMut(Id) -> bool) {
        let before = self.entries.len();
        self.entries.retain(keep);
        self.changed |= self.entries.len() != before;
    }

    /// Every water and its settings, in id order.
    pub fn iter(&self) -> impl Iterator<Item = (Id, &Water)> {
        self.entries.iter().map(|(id, entry)| (id, &entry.settings))
    }

    /// A water's settings.
    pub fn get(&self, id: Id) -> Result<&Water> {
        Ok(&self.entry(id)?.settings)
    }

    /// A water's surface at the current tick.
    pub fn surface(&self, id: Id) -> Result<&Surface> {
        Ok(&self.entry(id)?.surface)
    }

    /// A water's surface `seconds` after the current tick, or before it if negative, up to an hour.
    /// A renderer takes this frame's surface and the last frame's from here.
    pub fn surface_after(&self, id: Id, seconds: f32) -> Result<Surface> {
        check_range("seconds", seconds, -3600.0..=3600.0)?;
        let entry = self.entry(id)?;
        let (mut surface, then) = (entry.surface.clone(), self.seconds + f64::from(seconds));
        surface.place(entry.train.at(then), then, self.origin);
        Ok(surface)
    }

    /// The water that lies over or under a point, and its surface. Of several oceans, that is the
    /// one with the highest level, and then the one with the lowest id.
    pub fn at(&self, point: Vec3) -> Result<Option<(Id, &Surface)>> {
        check_point("point", point)?;
        Ok(self.ocean().map(|(id, _, surface)| (id, surface)))
    }

    /// How many waters were turned away because `max_waters` existed already.
    pub fn refused(&self) -> u64 {
        self.entries.refused()
    }

    pub(super) fn ocean(&self) -> Option<(Id, &Water, &Surface)> {
        let higher =
            |best: (Id, &'_ Entry), next: (Id, &'_ Entry)| next.1.settings.level > best.1.settings.level;
        let (id, entry) =
            self.entries.iter().reduce(|best, next| if higher(best, next) { next } else { best })?;
        Some((id, &entry.settings, &entry.surface))
    }

    pub(super) fn changed(&self) -> bool {
        self.changed
    }

    pub(crate) fn advance_to(&mut self, seconds: f64) {
        self.seconds = seconds;
        self.changed = false;
        self.entries.rows_mut().iter_mut().for_each(|entry| entry.train.advance(seconds));
        self.place_waves();
    }

    /// Follows the origin to `origin`, which is `shift` from where it was.
    pub(crate) fn shift_origin(&mut self, origin: DVec3, shift: Vec3) {
        self.origin = origin;
        for Entry { settings, surface, .. } in self.entries.rows_mut() {
            settings.level -= shift.y;
            *surface = Surface::flat(settings.level, settings.current, self.simd);
        }
        self.place_waves();
    }

    fn place_waves(&mut self) {
        for Entry { train, surface, .. } in self.entries.rows_mut() {
            surface.place(train.at(self.seconds), self.seconds, self.origin);
        }
    }

    fn entry(&self, id: Id) -> Result<&Entry> {
        self.entries.get(id).ok_or(unknown(id))
    }
}

fn unknown(id: Id) -> Error {
    Error::Unknown { field: "water", id }
}

impl Hashable for Waters {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(([self.entries.capacity(), self.entries.len()], self.changed));
        for (id, entry) in self.entries.iter() {
            sum.add((id, (&entry.settings, &entry.train)));
        }
    }
}
