//! The list of waters. Each keeps its settings, the blend between its seas, and its surface at the current
//! tick.

pub(crate) mod facts;
mod flooding;
mod inner;
mod nearby;
mod optics;
mod saved;
mod system;
mod wind_sea;

use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};

use super::compartments::Compartments;
use super::instance::WaterInstance;
use super::waves::{WakeSource, WaveBlend, WaveSet};
use super::{Extent, SeaState, Surface, Water};
use crate::base::clone_in_place;
use crate::base::{
    Error, Id, MAX_CAPACITY, Result, Table, Version, check_point, check_range, remove_unwanted,
};
use crate::geometry::{Bounds, SpatialIndex};
use crate::math::{Checksum, Hashable, Pose, SimdLevel};

#[derive(Debug)]
pub(super) struct Entry {
    pub settings: Water,
    blend: WaveBlend,
    /// How long the water has stood still in all, in seconds. Its own time is the game's time less this.
    paused_seconds: f64,
    /// The wind, as world X and Z, that raised the water's waves in place of its own sea's wind.
    driving_wind: Option<Vec2>,
    /// The surface now, which is derived from the other fields, the time and the origin.
    pub surface: Surface,
    /// The box around the water's ground plan, with no height.
    pub footprint: Bounds,
    /// Whether the water has no waves, none to come and no flow, so that a tick changes nothing but its time.
    is_still: bool,
    /// The version of all but the water's time.
    version: Version,
}

impl Clone for Entry {
    fn clone(&self) -> Self {
        let (settings, blend, surface) = (self.settings.clone(), self.blend.clone(), self.surface.clone());
        Self { settings, blend, surface, version: self.version.clone(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        let Self { settings, blend, paused_seconds, driving_wind, surface, footprint, is_still, version } =
            source;
        (self.paused_seconds, self.surface.seconds) = (*paused_seconds, surface.seconds);
        if self.version.follow(version) {
            self.settings.clone_from(settings);
            self.blend.clone_from(blend);
            self.surface.clone_from(surface);
            (self.driving_wind, self.footprint, self.is_still) = (*driving_wind, *footprint, *is_still);
        }
    }
}

/// Every water in the game, and its surface at the current tick. It also keeps the [compartments](crate::Compartment), whose water is
/// known by the compartment's id and answers every query as any other does.
#[derive(Debug)]
pub struct Waters {
    pub(super) entries: Table<Entry>,
    seconds: f64,
    origin: DVec3,
    simd: SimdLevel,
    places: SpatialIndex<()>,
    /// The ground plans of the waters that came, went or changed in this tick, where a sleeping body may have to wake.
    changes: Vec<Bounds>,
    /// The waters that may not be still, in id order.
    lively: Vec<Id>,
    /// While this is off, no water follows the wind.
    is_driven: bool,
    /// It is `None` while there is no compartment, opening or pump.
    pub(super) compartments: Option<Box<Compartments>>,
}

clone_in_place!(Waters { entries, seconds, origin, simd, places, changes, lively, is_driven, compartments });

impl Waters {
    pub(in crate::water) fn simd(&self) -> SimdLevel {
        self.simd
    }

    pub(crate) fn new(capacity: usize, seconds: f64, simd: SimdLevel) -> Self {
        Self {
            entries: Table::new("max_waters", capacity),
            seconds,
            origin: DVec3::ZERO,
            simd,
            places: SpatialIndex::new("max_waters", MAX_CAPACITY),
            changes: Vec::new(),
            lively: Vec::new(),
            is_driven: true,
            compartments: None,
        }
    }

    /// Adds a water, or changes the one with this id. A new sea blends in; all else changes at once.
    pub fn set(&mut self, id: Id, water: &Water) -> Result<()> {
        self.set_with_sea(id, water.carried(Pose::IDENTITY), &water.sea)
    }

    /// [`set`](Self::set) for a water that was [`carried`](Water::carried), with the sea that it had.
    #[doc(hidden)]
    pub fn set_with_sea(&mut self, id: Id, mut water: Water, sea: &SeaState) -> Result<()> {
        if self.compartment(id).is_ok() {
            return Err(Error::Invalid { field: "id", problem: "names a compartment already" });
        }
        water.sea = SeaState::STILL;
        let old = self.entries.get_mut(id);
        let same_sea = old.as_ref().is_some_and(|entry| entry.settings.sea == *sea);
        let before = old.as_ref().filter(|_| same_sea).map(|entry| entry.settings.carried(Pose::IDENTITY));
        if before.as_ref() == Some(&water) {
            return Ok(());
        }
        // A depth map only lowers waves, and whatever running waves can reach is watched anyway.
        let disturbs = !water.animate
            || before.is_none_or(|before| Water { depth_map: water.depth_map.clone(), ..before } != water);
        let waves = sea.resolve()?;
        water.check(!waves.as_slice().is_empty())?;
        let surface = Surface::flat(
            WaterInstance::new(&water, old.as_ref().map(|entry| &entry.surface.instance))?,
            self.simd,
        );

        let footprint = surface.instance.footprint();
        if let Some(entry) = old {
            let old_footprint = std::mem::replace(&mut entry.footprint, footprint);
            if disturbs {
                Self::record_change(&mut self.changes, old_footprint);
            }
            entry.change(water, (sea, &waves), surface, self.seconds);
            entry.place_waves(self.seconds, self.origin);
        } else {
            let settings = Water { sea: sea.clone(), ..water };
            let mut entry = Entry {
                settings,
                blend: WaveBlend::new(&waves),
                paused_seconds: 0.0,
                driving_wind: None,
                surface,
                footprint,
                is_still: false,
                version: Version::default(),
            };
            entry.place_waves(self.seconds, self.origin);
            self.entries.insert(id, entry)?;
        }
        if disturbs {
            Self::record_change(&mut self.changes, footprint);
        }
        Self::note_lively(&mut self.lively, id);
        self.places.set(id, (), footprint).map(drop)
    }

    /// Removes a water. What floated in it wakes and falls.
    pub fn remove(&mut self, id: Id) -> Result<()> {
        Self::record_change(&mut self.changes, self.entries.remove(id).ok_or(unknown(id))?.footprint);
        self.places.remove(id);
        Ok(())
    }

    /// Removes every water for which `keep` gives false.
    pub fn retain(&mut self, keep: impl FnMut(Id) -> bool) {
        remove_unwanted(self, keep, |it, last, keep| it.places.next_unwanted(last, keep), Self::remove);
    }

    /// Every water and its settings, in id order. Those in compartments are left out.
    pub fn iter(&self) -> impl Iterator<Item = (Id, &Water)> {
        self.entries.iter().map(|(id, entry)| (id, &entry.settings))
    }

    /// A water's settings.
    pub fn get(&self, id: Id) -> Result<&Water> {
        self.inner_water(id).map_or_else(|| Ok(&self.entry(id)?.settings), |water| Ok(&water.settings))
    }

    /// A water's surface at the current tick.
    pub fn surface(&self, id: Id) -> Result<&Surface> {
        self.inner_water(id).map_or_else(|| Ok(&self.entry(id)?.surface), |water| Ok(&water.surface))
    }

    /// A water's surface `seconds` after the current tick, or before it if negative, up to an hour.
    pub fn surface_after(&self, id: Id, seconds: f32) -> Result<Surface> {
        let mut surface = self.waves_after(id, seconds)?;
        surface.wakes.clone_from(&self.surface(id)?.wakes);
        surface.age_wakes();
        Ok(surface)
    }

    /// The same without its [wakes](Surface::wakes), which allocates nothing. A renderer takes this frame's surface and the last
    /// frame's from here.
    pub fn waves_after(&self, id: Id, seconds: f32) -> Result<Surface> {
        check_range("seconds", seconds, -3600.0..=3600.0)?;
        let mut surface = self.surface(id)?.without_wakes();
        let then = surface.seconds() + f64::from(seconds);
        match self.entries.get(id) {
            Some(entry) if entry.settings.animate => surface.place(entry.blend.at(then), then, self.origin),
            Some(_) => {}
            None => {
                // A compartment's water goes along with its vessel.
                let mut water = self.get(id)?.clone();
                water.position += water.current * seconds;
                surface.instance.move_to(&water);
                surface.seconds = then;
            }
        }
        Ok(surface)
    }

    /// The water that a point is in or over, and its surface. Of several waters it is the one whose surface
    /// is highest there, waves included, and then the one with the lowest id. In a compartment it is that one's own, if any.
    pub fn at(&self, point: Vec3) -> Result<Option<(Id, &Surface)>> {
        check_point("point", point)?;
        Ok(self.row_at(point).map(|row| (self.id_in(row), self.surface_in(row))))
    }

    /// As [`at`](Self::at), as if there were no compartments. From a hold, that is the sea outside.
    pub fn outer_at(&self, point: Vec3) -> Result<Option<(Id, &Surface)>> {
        check_point("point", point)?;
        Ok(self.outer_row_at(point).map(|row| (self.id_in(row), self.surface_in(row))))
    }

    /// How many waters there are.
    pub fn water_count(&self) -> usize {
        self.entries.len()
    }

    /// How many waters were turned away because `max_waters` existed already.
    pub fn refused(&self) -> u64 {
        self.entries.refused()
    }

    /// The water that a point is in or over, the world Y of its level there, and its flow, both without the
    /// waves.
    pub(crate) fn mean_flow_at(&self, point: Vec3) -> Option<(Id, f32, Vec3)> {
        let row = self.row_at(point)?;
        let mean = self.surface_in(row).mean_at(point.xz());
        Some((self.id_in(row), mean.level, mean.current))
    }

    /// Brings a vessel's wake on a water to where that is now. A river and a compartment's water take none.
    pub(super) fn extend_wake(&mut self, water: Id, body: Id, source: WakeSource) {
        if let Some(entry) =
            self.entries.get_mut(water).filter(|it| it.settings.animate && it.surface.river().is_empty())
        {
            entry.surface.extend_wake(body, source);
            entry.version.renew();
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.entries.len() == 0 && self.compartments.is_none()
    }

    pub(crate) fn set_simd(&mut self, simd: SimdLevel) {
        self.simd = simd;
        for entry in self.entries.rows_mut() {
            entry.surface.simd = simd;
            entry.version.renew();
        }
    }

    fn entry(&self, id: Id) -> Result<&Entry> {
        self.entries.get(id).ok_or(unknown(id))
    }
}

impl Entry {
    /// Takes new settings at a game time. A new sea blends in, but a water that becomes a river loses its
    /// waves at once.
    fn change(&mut self, water: Water, (sea, waves): (&SeaState, &WaveSet), surface: Surface, seconds: f64) {
        let is_river = matches!(water.extent, Extent::River { .. });
        if self.settings.sea != *sea || is_river {
            self.blend.blend_to(
                waves,
                seconds - self.paused_seconds,
                if is_river { 0.0 } else { water.blend_seconds },
            );
            self.settings.sea.clone_from(sea);
            self.driving_wind = None;
        }
        self.settings = Water { sea: std::mem::take(&mut self.settings.sea), ..water };
        let wakes = if is_river { Vec::new() } else { std::mem::take(&mut self.surface.wakes) };
        self.surface = surface;
        self.surface.wakes = wakes;
    }

    /// Brings the surface up to date. Every change of the water ends with this.
    fn place_waves(&mut self, seconds: f64, origin: DVec3) {
        self.version.renew();
        self.is_still = self.blend.is_flat() && !self.surface.flows();
        self.surface.place(
            self.blend.at(seconds - self.paused_seconds),
            seconds - self.paused_seconds,
            origin,
        );
        self.surface.age_wakes();
    }
}

fn unknown(id: Id) -> Error {
    Error::Unknown { field: "water", id }
}

impl Hashable for Waters {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(([self.entries.capacity(), self.entries.len()], self.changes.as_slice()));
        for (id, entry) in self.entries.iter() {
            sum.add(((id, (entry.paused_seconds, entry.driving_wind)), (&entry.settings, &entry.blend)));
            entry.surface.wakes.iter().for_each(|wake| sum.add(wake));
        }
        self.compartments.iter().for_each(|all| sum.add(&**all));
    }
}
