//! Queries that need both a system and the solids.

use glam::Vec3;

use super::systems::Environment;
use crate::base::Result;
use crate::blood::BloodContact;

impl Environment {
    /// The wettest blood that a foot at a point is in, from 5 cm under its surface to 10 cm over it.
    #[doc(alias("footprint", "puddle"))]
    pub fn blood_at(&self, point: Vec3) -> Result<Option<BloodContact>> {
        self.blood.at(point, &self.solids)
    }

    /// The heat at a point among the solids, from flames and from the hot gas of a room, in kW/m². About 2.5 hurts, and a flame has 35 or more.
    #[doc(alias("temperature", "damage"))]
    pub fn heat(&self, point: Vec3) -> Result<f32> {
        let gathered = || if self.couplings.heat_gathers { self.smokes.layers_heat(point) } else { 0.0 };
        self.fires.heat(point, &self.solids).map(|heat| heat + gathered())
    }

    /// The smoke's density at a point among the solids, per metre: through `d` metres of it,
    /// `exp(-density d)` of the light is left.
    #[doc(alias("extinction"))]
    pub fn smoke(&self, point: Vec3) -> Result<f32> {
        self.smokes.density(point, &self.solids)
    }

    /// The share of light that gets through the smoke from one point to another. Solids on the way do not count.
    #[doc(alias("opacity", "visibility"))]
    pub fn transmittance(&self, from: Vec3, to: Vec3) -> Result<f32> {
        self.smokes.transmittance(from, to, &self.solids)
    }
}
