//! How full the pools are, and how much work a step does.

use super::systems::{Environment, POOL_COUNT};
use crate::base::PoolUse;

/// How many items each system goes through in a step. What is parked is not among them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias("stats", "profile"))]
pub struct Visits {
    /// The number of bodies and sensors, and of the pieces that the waves were read for.
    pub buoyancy: usize,
    /// The number of burning things and cells, and of the pairs of a flame and a thing that it warmed.
    pub fire: usize,
    /// The number of smoke sources and puffs.
    pub smoke: usize,
    /// The number of wounds and droplets.
    pub blood: usize,
    /// The number of actors, and of the pairs of actors that were tested.
    pub sight: usize,
}

impl Environment {
    /// How full each pool of game state is, in the order of their capacities in [`Settings`](crate::Settings).
    #[doc(alias("capacity", "memory", "usage"))]
    pub fn pools(&self) -> [PoolUse; POOL_COUNT] {
        let mut pools = self.system_pools();
        // `Settings` has the actors straight after the solids, where the list of systems has them later.
        let position = |setting| pools.iter().position(|pool| pool.setting == setting);
        if let (Some(solids), Some(actors)) = (position("max_solids"), position("max_actors")) {
            pools[solids + 1..=actors].rotate_right(1);
        }
        pools
    }

    /// The work of the last step.
    pub fn visits(&self) -> Visits {
        Visits {
            buoyancy: self.buoyancy.visits(),
            fire: self.fires.visits(),
            smoke: self.smokes.visits(),
            blood: self.blood.visits(),
            sight: self.perception.visits(),
        }
    }
}
