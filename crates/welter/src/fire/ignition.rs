//! Lighting, dousing and refuelling by command. Each call takes effect at once, and its event comes with those of the
//! next step.

use glam::Vec3;
use smallvec::SmallVec;

use super::combustible::Combustible;
use super::orders::check_ball;
use super::plume::OrientedBox;
use super::reach::Reach;
use super::{FireChange, FireEvent, FireOrder, Fires, unknown};
use crate::base::{Id, Result, check_range};
use crate::geometry::{Bounds, Parkable, Solids};

impl Fires {
    /// Queues an order for the start of the next step, so that it also reaches what is added until then. An
    /// order for an id that does not exist by then does nothing.
    pub fn order(&mut self, order: FireOrder) -> Result<()> {
        match order {
            FireOrder::IgniteAt(center, radius) | FireOrder::DouseAt(center, radius) => {
                check_ball(center, radius)?
            }
            FireOrder::Refuel(_, seconds) => check_range("seconds", seconds, 0.0..=f32::INFINITY)?,
            FireOrder::Ignite(_) | FireOrder::Douse(_) => {}
        }
        self.pending_orders.push(order);
        Ok(())
    }

    pub(super) fn carry_out_orders(&mut self, walls: Option<&Solids>) {
        for index in 0..self.pending_orders.len() {
            _ = match self.pending_orders[index] {
                FireOrder::Ignite(id) => self.ignite(id).map(drop),
                FireOrder::Douse(id) => self.douse(id),
                FireOrder::Refuel(id, seconds) => self.refuel(id, seconds),
                FireOrder::IgniteAt(center, radius) => self.ignite_within(Reach { center, radius, walls }),
                FireOrder::DouseAt(center, radius) => self.douse_within(Reach { center, radius, walls }),
            };
        }
        self.pending_orders.clear();
    }

    /// Lights a fire or all of a thing, however wet it is, and says whether it now burns. One with no fuel left does
    /// not. A patch is lit in the next step, at the fuel that is nearest to its position.
    pub fn ignite(&mut self, id: Id) -> Result<bool> {
        if let Some(patch) = self.ground.patches.get_mut(id) {
            patch.is_ignition_pending = true;
            return Ok(patch.is_alight);
        }
        let slot = self.combustibles.slot_of(id).ok_or(unknown(id))?;
        self.light(
            slot,
            0..self.combustibles.at(slot).parts.as_ref().map_or(0, |shape| shape.list.len()),
            None,
        );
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
        let slot = self.combustibles.slot_of(id).ok_or(unknown(id))?;
        let thing = self.combustibles.at(slot);
        let count = self.creeps.of(thing).map_or(0, |creep| creep.parts.len());
        self.soak(slot, (count > 0).then_some(0..count), None);
        Ok(())
    }

    /// Gives a fire or a thing some seconds of fuel, up to what it had at first. One that has burnt out can then be lit again.
    #[doc(alias("refill", "stoke", "repair"))]
    pub fn refuel(&mut self, id: Id, seconds: f32) -> Result<()> {
        check_range("seconds", seconds, 0.0..=f32::INFINITY)?;
        let slot = self.combustibles.slot_of(id).ok_or(unknown(id))?;
        let thing = self.combustibles.at_mut(slot);
        if self.creeps.of(thing).is_some() {
            let share = (seconds / thing.fuel()).min(1.0);
            self.creeps.change(thing, 0.0, |creep, _, _| {
                creep.parts.iter_mut().for_each(|part| part.burnt = (part.burnt - share).max(0.0))
            });
        } else {
            thing.refuel(seconds);
        }
        Ok(())
    }

    /// Lights every fire, thing and part of a large thing that a ball touches, and in the next step the ground fuel in it. A wall
    /// shields what is behind it, and water what lies under it.
    pub fn ignite_at(&mut self, center: Vec3, radius: f32) -> Result<()> {
        self.among_walls(|fires, walls| fires.ignite_within(Reach { center, radius, walls }))
    }

    /// Douses all that a ball touches, but for what a wall shields. The ground there will not burn for a minute.
    #[doc(alias = "extinguish")]
    pub fn douse_at(&mut self, center: Vec3, radius: f32) -> Result<()> {
        self.among_walls(|fires, walls| fires.douse_within(Reach { center, radius, walls }))
    }

    fn among_walls<T>(&mut self, act: impl FnOnce(&mut Self, Option<&Solids>) -> T) -> T {
        let walls = self.walls.recall();
        let result = act(self, walls.as_ref());
        walls.into_iter().for_each(|walls| self.walls.lend(|| walls));
        result
    }

    fn ignite_within(&mut self, reach: Reach) -> Result<()> {
        let reach = check_ball(reach.center, reach.radius).map(|()| reach.surfaced())?;
        self.for_each_touched(reach, |fires, slot, parts| {
            if !fires.combustibles.at(slot).is_submerged {
                fires.light(slot, parts.iter().copied(), Some(reach.center));
            }
        })?;
        if self.ground.patches.len() > 0 {
            self.ground.pending_ignitions.push((reach.center, reach.radius));
        }
        Ok(())
    }

    fn douse_within(&mut self, reach: Reach) -> Result<()> {
        let reach = check_ball(reach.center, reach.radius).map(|()| reach.surfaced())?;
        self.for_each_touched(reach, |fires, slot, parts| {
            fires.soak(slot, (!parts.is_empty()).then(|| parts.iter().copied()), Some(reach.center));
        })?;
        let tick = self.clock.tick();
        let emit = |id, change, position| self.order_events.push(FireEvent { id, change, tick, position });
        self.ground.douse(reach, self.clock.seconds(), emit);
        Ok(())
    }

    /// Lights a small thing, or these parts of a large one. Its event is placed `near` a point, if there is one.
    fn light(&mut self, slot: usize, parts: impl Iterator<Item = usize>, near: Option<Vec3>) {
        let thing = self.combustibles.at_mut(slot);
        let was_lit = thing.lit.is_some();
        if !thing.has_fuel() {
            return;
        } else if thing.parts.is_some() {
            self.creeps.change(thing, 0.0, |creep, _, shape| parts.for_each(|part| creep.light(part, shape)));
        } else if !was_lit {
            thing.light(0.0);
        }
        if let (false, Some(_), id, position) = (was_lit, thing.lit, thing.id, thing.event_place(near)) {
            self.add_flame(id, slot);
            self.emit(id, FireChange::Ignited, position);
        }
    }

    /// Soaks these parts of a large thing, or else all of a thing that has no state for its parts.
    fn soak(&mut self, slot: usize, parts: Option<impl Iterator<Item = usize>>, near: Option<Vec3>) {
        let (thing, now) = (self.combustibles.at_mut(slot), self.clock.seconds());
        let was_lit = thing.lit.is_some();
        match parts {
            Some(parts) => self
                .creeps
                .change(thing, 0.0, |creep, _, _| parts.for_each(|part| creep.parts[part].soak(now))),
            None => thing.soak(now),
        }
        if let (true, None, id, position) = (was_lit, thing.lit, thing.id, thing.event_place(near)) {
            if !self.is_burning(id) {
                self.parked_moves().push((id, None));
            }
            self.forget_flame(id);
            self.emit(id, FireChange::Extinguished, position);
        }
    }

    /// Whether a ball touches the box of a thing or of a part, with no wall between. Small things that burn are no walls, so that
    /// all of a pile is reached.
    fn is_reached(&self, obb: &OrientedBox, Reach { center, radius, walls }: Reach) -> bool {
        let nearest = obb.nearest(center);
        let is_wall = |id| self.combustibles.get(id).is_none_or(|thing| thing.parts.is_some());
        let is_open = |to: Vec3| {
            let open = [0.0, 1.0 - obb.share_inside(to, center)];
            !walls.is_some_and(|walls| walls.separates_by([center, to], open, &Reach::FILTER, is_wall))
        };
        nearest.distance(center) <= radius + 1.0e-3
            && [obb.within(nearest), obb.nearest(obb.center + Vec3::Y * radius)].into_iter().any(is_open)
    }

    /// The same for a small thing. A puddle's box may reach under a wall, so the way to its middle must be open too.
    fn is_whole_reached(&self, thing: &Combustible, reach: Reach) -> bool {
        let middle = OrientedBox { half: Vec3::ZERO, ..thing.obb };
        self.is_reached(&thing.obb, reach)
            && (!thing.id.is_puddle()
                || self
                    .is_reached(&middle, Reach { radius: reach.radius + thing.obb.half.length(), ..reach }))
    }

    /// `act` is given the slot of each thing that is reached, in id order, and if that is large the parts that are.
    fn for_each_touched(&mut self, reach: Reach, act: impl Fn(&mut Self, usize, &[usize])) -> Result<()> {
        let half = Vec3::splat(reach.radius + 1.0e-2);
        let mut near = std::mem::take(&mut *self.touched);
        self.combustibles.visit_in_order(Bounds::around(reach.center, half), |id, _| near.push(id));
        for id in near.drain(..) {
            let Some(slot) = self.combustibles.slot_of(id) else { continue };
            let (thing, mut parts) = (self.combustibles.at(slot), SmallVec::<[usize; 128]>::new());
            if let Some(shape) = thing.parts.as_deref() {
                let (middle, reached) = (thing.local(reach.center), |&part: &usize| {
                    self.is_reached(&thing.place_box(shape.list[part].bounds), reach)
                });
                parts.extend(shape.within(Bounds::around(middle, half)).filter(reached));
                // A ball that lies wholly inside a thick thing reaches the surface that is nearest.
                if parts.is_empty()
                    && shape.is_one_lump()
                    && thing.desc.bounds.contains(Bounds::of(&[middle]))
                {
                    parts.push(shape.nearest(middle));
                }
            }
            if !parts.is_empty() || (thing.parts.is_none() && self.is_whole_reached(thing, reach)) {
                act(self, slot, &parts);
            }
        }
        *self.touched = near;
        Ok(())
    }

    fn emit(&mut self, id: Id, change: FireChange, position: Vec3) {
        self.order_events.push(FireEvent { id, change, tick: self.clock.tick(), position });
    }
}

impl Combustible {
    /// Where an event is told to have happened: its middle, or the place on a large thing that is `near` a point.
    fn event_place(&self, near: Option<Vec3>) -> Vec3 {
        near.filter(|_| self.parts.is_some()).map_or(self.obb.center, |point| self.obb.nearest(point))
    }
}
