//! Water dissolves blood that falls into it, and it and the rain wash marks away.

use glam::Vec3;

use super::aboard::Decks;
use super::couplings::Couplings;
use super::systems::Environment;
use crate::base::{Clock, Id};
use crate::blood::WaterSampler;
use crate::geometry::Bounds;
use crate::water::Waters;

impl WaterSampler for (&Waters, &Couplings) {
    fn dissolves_blood(&self) -> bool {
        self.1.blood_dissolves
    }

    fn washes_marks(&self) -> bool {
        self.1.water_washes
    }

    fn covers(&self, point: Vec3) -> bool {
        self.0.covers(point)
    }

    fn may_cover(&self, area: Bounds) -> bool {
        self.0.may_cover(area)
    }

    fn visit_flooded(&self, clock: &Clock, visit: impl FnMut(Bounds)) {
        self.0.visit_each_in_turn(clock, visit);
    }

    fn mean_flow_at(&self, point: Vec3) -> Option<(Id, f32, Vec3)> {
        self.0.mean_flow_at(point)
    }
}

impl Environment {
    pub(super) fn step_blood(&mut self, is_replica: bool) {
        let waters = (&self.waters, &self.couplings);
        let rain = self.weather.drops().filter(|_| self.couplings.rain_washes);
        let decks = Decks(&self.buoyancy, &self.solids);
        self.blood.step(
            (&self.solids, &|point| decks.velocity(point)),
            &self.clock,
            (!self.waters.is_empty()).then_some(&waters),
            rain,
            is_replica,
        );
    }
}
