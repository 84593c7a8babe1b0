//! What the environment needs of each system that it holds.
//!
//! A system implements [`System`] in its own folder and gets one entry in `environment/systems.rs`. That gives it its
//! place in checksums, snapshots, saves, origin shifts, the list of pools and the active zone.

use glam::DVec3;

use crate::base::{Clock, OriginShift, PoolUse, Saveable};
use crate::geometry::{Parkable, Solids, Zone};
use crate::math::Hashable;

/// A part of game state. `Clone` takes its snapshots, and its `clone_from` should reuse memory. `Hashable` gives its
/// checksum, and `Saveable` its section of a save.
pub(crate) trait System: Clone + Hashable + Saveable {
    /// An array with an item for each pool of fixed capacity that the system has.
    type Pools: PoolArray;

    /// How full its pools are.
    fn pools(&self) -> Self::Pools;

    /// Takes `shift` from every position. `origin` is the new origin.
    fn shift_origin(&mut self, shift: OriginShift, origin: DVec3);

    /// Follows the clock, which a load may have moved either way. Only a system that keeps the time needs this.
    fn advance_to(&mut self, _clock: &Clock) {}

    /// A system whose things the active zone can park returns itself.
    fn as_parkable(&mut self) -> Option<&mut dyn Parkable> {
        None
    }
}

/// An array of pools, whose length is known at compile time.
pub(crate) trait PoolArray: IntoIterator<Item = PoolUse> {
    const LENGTH: usize;
}

impl<const N: usize> PoolArray for [PoolUse; N] {
    const LENGTH: usize = N;
}

// The trait builds on `geometry`, so the two systems of that folder implement it here.

impl System for Solids {
    type Pools = [PoolUse; 1];

    fn pools(&self) -> Self::Pools {
        [self.usage()]
    }

    fn shift_origin(&mut self, shift: OriginShift, _: DVec3) {
        Solids::shift_origin(self, shift);
    }
}

impl System for Zone {
    type Pools = [PoolUse; 1];

    fn pools(&self) -> Self::Pools {
        [self.usage()]
    }

    fn shift_origin(&mut self, shift: OriginShift, _: DVec3) {
        Zone::shift_origin(self, shift);
    }
}
