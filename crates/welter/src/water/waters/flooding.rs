//! Adds, changes and reads the compartments, their openings and their pumps.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::Waters;
use crate::base::{Error, Id, Result, check_point, check_range};
use crate::geometry::Bounds;
use crate::math::Pose;
use crate::water::compartments::{Carriers, Compartments, OuterWater, Outside};
use crate::water::enclosure::Cavity;
use crate::water::{Compartment, CompartmentKind, Flooding, Opening, Pump};

impl Waters {
    /// Adds a compartment, or moves or changes the one with this id, which keeps its water. One on a body takes its place in the first
    /// step for which that has been reported.
    pub fn set_compartment(&mut self, id: Id, compartment: &Compartment) -> Result<()> {
        if self.entries.get(id).is_some() {
            return Err(Error::Invalid { field: "id", problem: "names a water already" });
        }
        // A tub's own hollow keeps the water out already, and can flood as well.
        if compartment.kind == CompartmentKind::Dry
            && self.compartments.as_ref().is_some_and(|all| all.is_implied(id))
        {
            return Ok(());
        }
        self.edit(|all, changed| all.set(id, compartment, false, changed))
    }

    /// Removes a compartment with its water.
    pub fn remove_compartment(&mut self, id: Id) -> Result<()> {
        self.edit(|all, changed| all.remove(id, changed))
    }

    /// Removes every compartment that the game has added and for which `keep` gives false.
    pub fn retain_compartments(&mut self, mut keep: impl FnMut(Id) -> bool) {
        self.remove_spaces(|all, id| !all.is_implied(id) && !keep(id));
    }

    /// A compartment's settings. A body that is built like a tub has one under its own id.
    pub fn compartment(&self, id: Id) -> Result<&Compartment> {
        Ok(&self.with(id, "compartment")?.get(id)?.settings)
    }

    /// Every compartment and its settings, in id order.
    pub fn compartments(&self) -> impl Iterator<Item = (Id, &Compartment)> {
        self.compartments.iter().flat_map(|all| all.iter()).map(|(id, space)| (id, &space.settings))
    }

    /// The compartment that a point is in. Of several it is the smallest.
    pub fn compartment_at(&self, point: Vec3) -> Result<Option<Id>> {
        check_point("point", point)?;
        Ok(self.compartments.as_ref().and_then(|all| Some(all.row(all.holder_of(point, |_, _| true)?).0)))
    }

    /// How much water a compartment holds.
    pub fn flooding(&self, id: Id) -> Result<Flooding> {
        self.with(id, "compartment")?.flooding(id)
    }

    /// A compartment's pose in the world in the last step, and the outer water that its own has come from, if any.
    #[doc(hidden)]
    pub fn compartment_origin(&self, id: Id) -> Option<(Pose, Option<Id>)> {
        self.compartments.as_ref()?.origin_of(id)
    }

    /// Pours this many m³ into a compartment, or with a negative volume bails it out. It gives how much that was, since a compartment
    /// may be full or empty first.
    #[doc(alias("bucket", "bail"))]
    pub fn pour(&mut self, id: Id, volume: f32) -> Result<f32> {
        check_range("volume", volume, -1.0e12..=1.0e12)?;
        self.edit(|all, _| all.pour(id, volume))
    }

    /// Adds a hole, a door or a hatch, or moves, opens or shuts the one with this id.
    pub fn set_opening(&mut self, id: Id, opening: &Opening) -> Result<()> {
        self.edit(|all, _| all.set_opening(id, opening))
    }

    /// Adds a pump or a tap, or changes the one with this id.
    pub fn set_pump(&mut self, id: Id, pump: &Pump) -> Result<()> {
        self.edit(|all, _| all.set_pump(id, pump))
    }

    /// Removes an opening or a pump.
    pub fn remove_fitting(&mut self, id: Id) -> Result<()> {
        self.edit(|all, _| all.remove_fitting(id))
    }

    /// Removes every opening and pump for which `keep` gives false.
    pub fn retain_fittings(&mut self, keep: impl FnMut(Id) -> bool) {
        if self.compartments.is_some() {
            self.edit(|all, _| all.retain_fittings(keep));
        }
    }

    /// What an opening or a pump let into the first of its [`sides`](Self::sides) in the last step, in m³/s.
    pub fn flow(&self, id: Id) -> Result<f32> {
        self.with(id, "opening or pump")?.flow(id)
    }

    /// The compartments that an opening or a pump serves. The second is `None` for the outside, and the first is if it has found none.
    pub fn sides(&self, id: Id) -> Result<[Option<Id>; 2]> {
        self.with(id, "opening or pump")?.sides(id)
    }

    /// Whether there is any compartment, opening or pump.
    pub fn has_compartments(&self) -> bool {
        self.compartments.is_some()
    }

    /// Gives each tub the compartment of its hollow, unless the game has given it one that can flood. `hollow_of` finds a body's.
    pub(in crate::water) fn imply_compartments<'a>(
        &mut self,
        tubs: &[Id],
        hollow_of: impl Fn(Id) -> Option<&'a Cavity>,
    ) {
        let has_own = |all: &Compartments, body: Id| {
            all.on(body).any(|(id, space)| space.can_flood() && !all.is_implied(id))
        };
        self.remove_spaces(|all, id| all.is_implied(id) && (hollow_of(id).is_none() || has_own(all, id)));
        for (body, cavity) in tubs.iter().filter_map(|&body| Some((body, hollow_of(body)?))) {
            let is_taken = |all: &Compartments| {
                has_own(all, body) || all.find(body).is_some_and(|it| it.can_flood() && !all.is_implied(body))
            };
            if self.entries.get(body).is_none() && !self.compartments.as_deref().is_some_and(is_taken) {
                let kind = if cavity.is_open { CompartmentKind::Open } else { CompartmentKind::Closed };
                let hollow = Compartment {
                    kind,
                    pose: cavity.pose,
                    body: Some(body),
                    ..Compartment::new(cavity.shape.clone())
                };
                self.edit(|all, changed| all.set(body, &hollow, true, changed)).ok();
            }
        }
    }

    /// Moves the compartments with their bodies, and lets their water run for `step` seconds.
    pub(in crate::water) fn step_compartments(&mut self, carriers: &impl Carriers, step: f32) {
        if let Some(mut all) = self.compartments.take() {
            let mut changes = std::mem::take(&mut self.changes);
            all.step(carriers, &*self, step, |area| Self::record_change(&mut changes, area.flattened()));
            (self.compartments, self.changes) = (Some(all), changes);
        }
    }

    fn with(&self, id: Id, field: &'static str) -> Result<&Compartments> {
        self.compartments.as_deref().ok_or(Error::Unknown { field, id })
    }

    fn remove_spaces(&mut self, mut goes: impl FnMut(&Compartments, Id) -> bool) {
        for row in (0..self.compartments.as_ref().map_or(0, |all| all.len())).rev() {
            if let Some(id) =
                self.compartments.as_deref().and_then(|all| Some(all.row(row).0).filter(|&id| goes(all, id)))
            {
                self.remove_compartment(id).ok();
            }
        }
    }

    /// `change` is also given a function to call with each box in which the waters may have come or gone.
    fn edit<T>(&mut self, change: impl FnOnce(&mut Compartments, &mut dyn FnMut(Bounds)) -> T) -> T {
        let all = self.compartments.get_or_insert_with(|| Box::new(Compartments::new(self.seconds)));
        let result = change(all, &mut |area| Self::record_change(&mut self.changes, area.flattened()));
        self.compartments.take_if(|all| all.is_empty() && !all.has_fittings());
        result
    }
}

impl Outside for Waters {
    fn at(&self, point: Vec3) -> Option<OuterWater<'_>> {
        let row = self.outer_row_at(point)?;
        let entry = self.entries.row(row);
        let (level, crest) =
            (entry.surface.mean_at(point.xz()).level, entry.crest_near(Bounds::of(&[point])));
        Some(OuterWater { id: self.entries.id_at(row), row, settings: &entry.settings, level, crest })
    }

    fn heights(&self, row: usize, body: Option<Id>, points: &[Vec2], heights: &mut [f32]) {
        self.entries.row(row).surface.heights_for(body, points, heights);
    }
}
