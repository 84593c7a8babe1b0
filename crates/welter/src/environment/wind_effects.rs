//! The wind carries scent, and raises the sea.

use glam::{Vec3, Vec3Swizzles};

use super::systems::Environment;
use crate::base::Result;
use crate::blood::Scent;

impl Environment {
    /// The smell of the blood that is within reach of a point, with no solid between, if there is any.
    #[doc(alias("smell", "odor"))]
    pub fn scent(&self, point: Vec3) -> Result<Option<Scent>> {
        let wind = if self.couplings.wind_carries_scent { self.winds.at(point)? } else { Vec3::ZERO };
        self.blood.scent(point, wind, &self.solids)
    }

    pub(super) fn drive_seas(&mut self) {
        self.waters.drive(self.couplings.wind_drives_sea.then(|| self.winds.wind().velocity.xz()));
    }
}
