//! Lighting and dousing by command. Each takes effect at once, and its event comes with the next step's.

use glam::Vec3;

use super::{FireChange, FireEvent, Fires, unknown};
use crate::base::{Id, Result, check_point, check_range};
use crate::geometry::Bounds;

impl Fires {
    /// Lights a fire or a thing, however wet it is, and says whether it now burns. Without fuel it does not.
    /// A patch is lit at its own position, in the next step.
    pub fn ignite(&mut self, id: Id) -> Result<bool> {
        if let Some(patch) = self.ground.patches.get(id) {
            self.ground.matches.push((patch.position, 0.0));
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
            if let (true, position) = (std::mem::take(&mut patch.announced), patch.position) {
                self.tell(id, FireChange::Extinguished, position);
            }
            return Ok(());
        }
        let thing = self.things.at_mut(*self.things.slots().get(id).ok_or(unknown(id))?);
        let (was_lit, position) = (thing.lit.is_some(), thing.block.center);
        thing.soak(self.clock.seconds());
        if was_lit {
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
        check_point("center", center).and(check_range("radius", radius, 0.0..=1.0e5))?;
        let (area, mut touched) =
            (Bounds::around(center, Vec3::splat(radius + 1.0e-2)), std::mem::take(&mut *self.touched));
        self.things.any(
            |bounds| bounds.overlaps(area),
            |_, thing| {
                if thing.block.nearest(center).distance(center) <= radius + 1.0e-3 {
                    touched.push(thing.id);
                }
                false
            },
        );
        touched.sort_unstable();
        touched.drain(..).for_each(|id| act(self, id));
        *self.touched = touched;
        Ok(())
    }

    fn tell(&mut self, id: Id, change: FireChange, position: Vec3) {
        self.ordered.push(FireEvent { id, change, tick: self.clock.tick(), position });
    }
}
