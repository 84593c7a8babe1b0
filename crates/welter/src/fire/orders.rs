//! Lighting and dousing by command. Each takes effect at once, and its event comes with the next step's.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{FireChange, FireEvent, Fires, unknown};
use crate::base::{Id, Result, Shift, check_point, check_range};
use crate::geometry::{Bounds, Parks};
use crate::math::{Checksum, Hashable};

/// A call that waits for the next step: see [`Fires::order`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum FireOrder {
    /// See [`Fires::ignite`].
    Ignite(Id),
    /// See [`Fires::douse`].
    Douse(Id),
    /// See [`Fires::ignite_at`].
    IgniteAt(Vec3, f32),
    /// See [`Fires::douse_at`].
    DouseAt(Vec3, f32),
}

impl FireOrder {
    pub(super) fn shift_origin(&mut self, shift: Shift) {
        if let Self::IgniteAt(center, _) | Self::DouseAt(center, _) = self {
            *center -= shift;
        }
    }
}

pub(super) fn check_ball(center: Vec3, radius: f32) -> Result<()> {
    check_point("center", center).and(check_range("radius", radius, 0.0..=1.0e5))
}

impl Fires {
    /// Has the next step begin with an order, so that it also reaches what is added until then. One for an id that
    /// does not exist by then does nothing.
    pub fn order(&mut self, order: FireOrder) -> Result<()> {
        if let FireOrder::IgniteAt(center, radius) | FireOrder::DouseAt(center, radius) = order {
            check_ball(center, radius)?;
        }
        self.waiting.push(order);
        Ok(())
    }

    pub(super) fn carry_out_orders(&mut self) {
        for index in 0..self.waiting.len() {
            _ = match self.waiting[index] {
                FireOrder::Ignite(id) => self.ignite(id).map(drop),
                FireOrder::Douse(id) => self.douse(id),
                FireOrder::IgniteAt(center, radius) => self.ignite_at(center, radius),
                FireOrder::DouseAt(center, radius) => self.douse_at(center, radius),
            };
        }
        self.waiting.clear();
    }

    /// Lights a fire or a thing, however wet it is, and says whether it now burns. Without fuel it does not.
    /// A patch is lit in the next step, at the fuel that is nearest to its position.
    pub fn ignite(&mut self, id: Id) -> Result<bool> {
        if let Some(patch) = self.ground.patches.get_mut(id) {
            patch.is_struck = true;
            return Ok(patch.announced);
        }
        let slot = *self.things.slots().get(id).ok_or(unknown(id))?;
        let thing = self.things.at_mut(slot);
        if thing.lit.is_none() && thing.has_fuel() {
            thing.light(0.0);
            self.burning.insert(self.burning.partition_point(|&(other, _)| other < id), (id, slot));
            self.tell(id, FireChange::Ignited, self.things.at(slot).block.center);
        }
        Ok(self.things.at(slot).lit.is_some())
    }

    /// Puts out a fire or a thing and soaks it, or puts out all of a patch. What is left of its fuel stays.
    pub fn douse(&mut self, id: Id) -> Result<()> {
        if let Some(patch) = self.ground.patches.get_mut(id) {
            patch.front.clear();
            patch.is_struck = false;
            if let (true, position) = (std::mem::take(&mut patch.announced), patch.position) {
                self.tell(id, FireChange::Extinguished, position);
            }
            return Ok(());
        }
        let thing = self.things.at_mut(*self.things.slots().get(id).ok_or(unknown(id))?);
        let (was_lit, position) = (thing.lit.is_some(), thing.block.center);
        thing.soak(self.clock.seconds());
        if was_lit {
            if !self.is_burning(id) {
                self.strays().push((id, None));
            }
            self.burning.retain(|&(other, _)| other != id);
            self.tell(id, FireChange::Extinguished, position);
        }
        Ok(())
    }

    /// Lights every fire and thing that a ball touches, and in the next step the ground fuel in it.
    pub fn ignite_at(&mut self, center: Vec3, radius: f32) -> Result<()> {
        self.for_each_touched(center, radius, |fires, id| _ = fires.ignite(id))?;
        if self.ground.patches.len() > 0 {
            self.ground.matches.push((center, radius));
        }
        Ok(())
    }

    /// Douses all that a ball touches. The ground there will not burn for a minute.
    pub fn douse_at(&mut self, center: Vec3, radius: f32) -> Result<()> {
        self.for_each_touched(center, radius, |fires, id| _ = fires.douse(id))?;
        let tick = self.clock.tick();
        let tell = |id, change, position| self.ordered.push(FireEvent { id, change, tick, position });
        self.ground.douse(center, radius, self.clock.seconds(), tell);
        Ok(())
    }

    fn for_each_touched(&mut self, center: Vec3, radius: f32, act: impl Fn(&mut Self, Id)) -> Result<()> {
        check_ball(center, radius)?;
        let (area, mut touched) =
            (Bounds::around(center, Vec3::splat(radius + 1.0e-2)), std::mem::take(&mut *self.touched));
        self.things.any(&area, |_, thing| {
            if thing.block.nearest(center).distance(center) <= radius + 1.0e-3 {
                touched.push(thing.id);
            }
            false
        });
        touched.sort_unstable();
        touched.drain(..).for_each(|id| act(self, id));
        *self.touched = touched;
        Ok(())
    }

    fn tell(&mut self, id: Id, change: FireChange, position: Vec3) {
        self.ordered.push(FireEvent { id, change, tick: self.clock.tick(), position });
    }
}

impl Hashable for FireOrder {
    fn add_to(&self, sum: &mut Checksum) {
        match *self {
            Self::Ignite(id) => sum.add((0_u32, id)),
            Self::Douse(id) => sum.add((1_u32, id)),
            Self::IgniteAt(center, radius) => sum.add((2_u32, (center, radius))),
            Self::DouseAt(center, radius) => sum.add((3_u32, (center, radius))),
        }
    }
}
