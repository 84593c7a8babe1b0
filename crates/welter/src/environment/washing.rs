//! Water takes up blood.

use glam::Vec3;

use super::{Couplings, Environment};
use crate::base::Id;
use crate::blood::Wash;
use crate::water::Waters;

impl Wash for (&Waters, &Couplings) {
    fn rules(&self) -> [bool; 2] {
        [self.1.blood_dissolves, self.1.water_washes]
    }

    fn covers(&self, point: Vec3) -> bool {
        self.0.over(point).is_some()
    }

    fn stream(&self, point: Vec3) -> Option<(Id, f32, Vec3)> {
        self.0.stream(point)
    }
}

impl Environment {
    pub(super) fn step_blood(&mut self) {
        let wash = (&self.waters, &self.couplings);
        self.blood.step(&self.solids, &self.clock, (!self.waters.is_empty()).then_some(&wash));
    }
}
