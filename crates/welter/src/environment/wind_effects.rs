//! The solids break the wind, and the wind carries scent, slants the rain and raises the sea.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::lending::airspace_of;
use super::systems::Environment;
use crate::base::{Result, check_point};
use crate::blood::Scent;
use crate::wind::Shelter;

impl Environment {
    /// How well the solids shelter a point from the wind, and whether it is under a roof or indoors.
    #[doc(alias("is_indoors", "is_under_roof", "lee"))]
    pub fn shelter(&self, point: Vec3) -> Result<Shelter> {
        check_point("point", point)?;
        let air = airspace_of!(self);
        let share = if self.couplings.solids_stop_wind { self.winds.shelter(point, &air) } else { 0.0 };
        Ok(Shelter { share, is_roofed: air.is_roofed(point), is_indoors: air.is_indoors(point) })
    }

    /// The smell of the blood that is within reach of a point, with no solid between, if there is any.
    #[doc(alias("smell", "odor"))]
    pub fn scent(&self, point: Vec3) -> Result<Option<Scent>> {
        let wind = if self.couplings.wind_carries_scent { self.winds().at(point)? } else { Vec3::ZERO };
        check_point("point", point)?;
        let rain = self.weather.drops().filter(|_| self.couplings.rain_masks);
        Ok(self.blood.smell(point, wind, rain, &self.solids))
    }

    pub(super) fn step_rain(&mut self) {
        let wind = if self.couplings.wind_slants_rain { self.winds.wind().velocity.xz() } else { Vec2::ZERO };
        self.weather.step(self.clock.step_seconds(), wind);
    }

    pub(super) fn drive_seas(&mut self) {
        self.waters.drive(self.couplings.wind_drives_sea.then(|| self.winds.wind().velocity.xz()));
    }
}
