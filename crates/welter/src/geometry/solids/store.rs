//! Keeps solids in a spatial index, with a running digest of them.

use super::segment::Frame;
use super::solid::Solid;
use crate::base::{Id, OriginShift, Result, Table, clone_in_place};
use crate::geometry::{Bounds, SpatialIndex};
use crate::math::{Checksum, Pose};

/// A solid, with what queries need of it worked out in advance.
#[derive(Clone, Debug)]
pub(super) struct SolidInstance {
    pub id: Id,
    pub solid: Solid,
    pub frame: Frame,
    pub bounds: Bounds,
    pub digest: u64,
}

impl SolidInstance {
    pub fn new(id: Id, solid: Solid) -> Self {
        let frame = Frame::new(solid.pose);
        let bounds = frame.outside(solid.shape.bounds());
        Self { id, digest: Checksum::of((id, &solid)).to_bits(), solid, frame, bounds }
    }

    /// A digest that changes when the solid does, unless that is only by an edit outside `area`.
    pub fn digest_within(&self, area: Bounds) -> u64 {
        let inside = area.mapped(&self.frame.inverse, -(self.frame.inverse * self.frame.origin));
        let near = self.solid.shape.digest_within(inside);
        near.map_or(self.digest, |near| Checksum::of(((self.id, self.solid.pose), near)).to_bits())
    }
}

#[derive(Debug)]
pub(super) struct Store {
    pub instances: SpatialIndex<SolidInstance>,
    /// The sum of every solid's digest, so that a checksum need not visit the solids.
    pub digest: u64,
}

clone_in_place!(Store { instances, digest });

impl Store {
    /// The setting that limits the number of solids.
    pub const SETTING: &str = "max_solids";

    pub fn new(capacity: usize) -> Self {
        Self { instances: SpatialIndex::new(Self::SETTING, capacity), digest: 0 }
    }

    pub fn of(table: Table<SolidInstance>) -> Result<Self> {
        let digest = table.iter().fold(0_u64, |sum, (_, instance)| sum.wrapping_add(instance.digest));
        let instances = SpatialIndex::from_saved(table, Self::SETTING, |_, instance| {
            let bounds = instance.bounds;
            Ok((instance, bounds))
        })?;
        Ok(Self { instances, digest })
    }

    pub fn len(&self) -> usize {
        self.instances.slots().len()
    }

    /// Adds a solid, or replaces and returns the one with its id.
    pub fn set(&mut self, new: SolidInstance) -> Result<Option<SolidInstance>> {
        let (id, bounds, digest) = (new.id, new.bounds, new.digest);
        let old = self.instances.set(id, new, bounds)?;
        self.digest = self.digest.wrapping_add(digest).wrapping_sub(old.as_ref().map_or(0, |old| old.digest));
        Ok(old)
    }

    /// Moves a solid, and gives its old and its new bounds.
    pub fn set_pose(&mut self, id: Id, pose: Pose) -> Option<[Bounds; 2]> {
        let slot = *self.instances.slots().get(id)?;
        let instance = self.instances.at_mut(slot);
        let (old_bounds, old_digest) = (instance.bounds, instance.digest);
        (instance.solid.pose, instance.frame) = (pose, Frame::new(pose));
        instance.bounds = instance.frame.outside(instance.solid.shape.bounds());
        instance.digest = Checksum::of((id, &instance.solid)).to_bits();
        self.digest = self.digest.wrapping_add(instance.digest).wrapping_sub(old_digest);
        let bounds = instance.bounds;
        self.instances.set_bounds(slot, bounds);
        Some([old_bounds, bounds])
    }

    pub fn remove(&mut self, id: Id) -> Option<SolidInstance> {
        self.instances.remove(id).inspect(|old| self.digest = self.digest.wrapping_sub(old.digest))
    }

    pub fn shift_origin(&mut self, shift: OriginShift) {
        self.digest = 0;
        self.instances.move_all(|instance| {
            let mut solid = instance.solid.clone();
            solid.pose.position -= shift;
            *instance = SolidInstance::new(instance.id, solid);
            self.digest = self.digest.wrapping_add(instance.digest);
            instance.bounds
        });
    }
}
