//! How full the pools are, and how much work a step does.

use super::Environment;
use crate::base::PoolUse;

/// How many items each system goes through in a step. What is parked is not among them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Visits {
    /// Bodies and sensors, and the pieces that the waves were read for.
    pub buoyancy: usize,
    /// Burning things and cells, and the pairs of a flame and a thing that it warmed.
    pub fire: usize,
    /// Sources and puffs.
    pub smoke: usize,
    /// Wounds and droplets.
    pub blood: usize,
    /// Actors, and the pairs of them that were tried.
    pub sight: usize,
}

impl Environment {
    /// Every pool of game state.
    pub fn pools(&self) -> [PoolUse; 14] {
        let ([flammables, patches, cells], [sources, puffs]) = (self.fires.usage(), self.smokes.usage());
        let [wounds, droplets, marks] = self.blood.usage();
        [
            self.waters.usage(),
            self.buoyancy.usage(),
            self.solids.usage(),
            self.perception.usage(),
            self.winds.usage(),
            flammables,
            patches,
            cells,
            sources,
            puffs,
            wounds,
            droplets,
            marks,
            self.zone.usage(),
        ]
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
