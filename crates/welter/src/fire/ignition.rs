//! Lighting and dousing by command. Each call takes effect at once, and its event comes with those of the
//! next step.

use glam::Vec3;

use super::orders::check_ball;
use super::{FireChange, FireEvent, FireOrder, Fires, unknown};
use crate::base::{Id, Result};
use crate::geometry::{Bounds, Parkable};

impl Fires {
    /// Queues an order for the start of the next step, so that it also reaches what is added until then. An
    /// order for an id that does not exist by then does nothing.
    pub fn order(&mut self, order: FireOrder) -> Result<()> {
        if let FireOrder::IgniteAt(center, radius) | FireOrder::DouseAt(center, radius) = order {
            check_ball(center, radius)?;
        }
        self.pending_orders.push(order);
        Ok(())
    }

    pub(super) fn carry_out_orders(&mut self) {
        for index in 0..self.pending_orders.len() {
            _ = match self.pending_orders[index] {
                FireOrder::Ignite(id) => self.ignite(id).map(drop),
                FireOrder::Douse(id) => self.douse(id),
                FireOrder::IgniteAt(center, radius) => self.ignite_at(center, radius),
                FireOrder::DouseAt(center, radius) => self.douse_at(center, radius),
            };
        }
        self.pending_orders.clear();
    }

    /// Lights a fire or a thing, however wet it is, and says whether it now burns. One with no fuel left does
    /// not. A patch is lit in the next step, at the fuel that is nearest to its position.
    pub fn ignite(&mut self, id: Id) -> Result<bool> {
        if let Some(patch) = self.ground.patches.get_mut(id) {
            patch.is_ignition_pending = true;
            return Ok(patch.is_alight);
        }
        let slot = self.combustibles.slot_of(id).ok_or(unknown(id))?;
        let combustible = self.combustibles.at_mut(slot);
        if combustible.lit.is_none() && combustible.has_fuel() {
            combustible.light(0.0);
            self.add_flame(id, slot);
            self.emit(id, FireChange::Ignited, self.combustibles.at(slot).obb.center);
        }
        Ok(self.combustibles.at(slot).lit.is_some())
    }

    /// Puts out a fire or a thing and soaks it, or puts out all of a patch. What is left of its fuel stays.
    #[doc(alias = "extinguish")]
    pub fn douse(&mut self, id: Id) -> Result<()> {
        if let Some(patch) = self.ground.patches.get_mut(id) {
            patch.front.clear();
            patch.is_ignition_pending = false;
            if let (true, position) = (std::mem::take(&mut patch.is_alight), patch.position) {
                self.emit(id, FireChange::Extinguished, position);
            }
            return Ok(());
        }
        let combustible = self.combustibles.at_mut(self.combustibles.slot_of(id).ok_or(unknown(id))?);
        let (was_lit, position) = (combustible.lit.is_some(), combustible.obb.center);
        combustible.soak(self.clock.seconds());
        if was_lit {
            if !self.is_burning(id) {
                self.parked_moves().push((id, None));
            }
            self.forget_flame(id);
            self.emit(id, FireChange::Extinguished, position);
        }
        Ok(())
    }

    /// Lights every fire and thing that a ball touches, and in the next step the ground fuel in it.
    pub fn ignite_at(&mut self, center: Vec3, radius: f32) -> Result<()> {
        self.for_each_touched(center, radius, |fires, id| _ = fires.ignite(id))?;
        if self.ground.patches.len() > 0 {
            self.ground.pending_ignitions.push((center, radius));
        }
        Ok(())
    }

    /// Douses all that a ball touches. The ground there will not burn for a minute.
    #[doc(alias = "extinguish")]
    pub fn douse_at(&mut self, center: Vec3, radius: f32) -> Result<()> {
        self.for_each_touched(center, radius, |fires, id| _ = fires.douse(id))?;
        let tick = self.clock.tick();
        let emit = |id, change, position| self.order_events.push(FireEvent { id, change, tick, position });
        self.ground.douse(center, radius, self.clock.seconds(), emit);
        Ok(())
    }

    fn for_each_touched(&mut self, center: Vec3, radius: f32, act: impl Fn(&mut Self, Id)) -> Result<()> {
        check_ball(center, radius)?;
        let (area, mut touched) =
            (Bounds::around(center, Vec3::splat(radius + 1.0e-2)), std::mem::take(&mut *self.touched));
        self.combustibles.any(&area, |_, combustible| {
            if combustible.obb.nearest(center).distance(center) <= radius + 1.0e-3 {
                touched.push(combustible.id);
            }
            false
        });
        touched.sort_unstable();
        touched.drain(..).for_each(|id| act(self, id));
        *self.touched = touched;
        Ok(())
    }

    fn emit(&mut self, id: Id, change: FireChange, position: Vec3) {
        self.order_events.push(FireEvent { id, change, tick: self.clock.tick(), position });
    }
}
