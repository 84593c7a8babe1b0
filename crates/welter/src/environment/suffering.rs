//! Fire, smoke, water and rain reach the characters.

use super::systems::Environment;
use crate::base::Id;
use crate::exposure::{Body, Elements, Exposures};
use crate::rain::wetted;

/// This heat, in kW/m², adds as much drying again.
const DRYING_HEAT: f32 = 1.0;

impl Environment {
    pub(super) fn step_exposures(&mut self) {
        let mut exposures = std::mem::replace(&mut self.exposures, Exposures::new(0));
        let meet = |id, body: &Body| (!self.zone.is_parked(id)).then(|| self.elements_at(id, body));
        exposures.step((self.clock.tick(), self.clock.step_seconds()), meet);
        self.exposures = exposures;
    }

    fn elements_at(&self, id: Id, body: &Body) -> Elements {
        let heat =
            body.points().into_iter().map(|point| self.heat_on(point, Some((id, body)))).fold(0.0, f32::max);
        let is_head_under = self.waters.covers(body.head);
        let (low, high) =
            if body.feet.y <= body.head.y { (body.feet, body.head) } else { (body.head, body.feet) };
        let under = self
            .waters
            .surface_above(low)
            .map_or(0.0, |(_, height)| (height - low.y) / (high.y - low.y).max(1.0e-3));
        let rain = self.weather.drops().filter(|rain| rain.reaches(high, Some(id), &self.solids));
        let (rate, drying) = (rain.map_or(0.0, |rain| rain.rate), 1.0 + heat / DRYING_HEAT);
        let wetness =
            wetted(body.exposure.wetness, rate, drying, self.clock.step_seconds()).max(under.min(1.0));
        let smoke = if is_head_under { 0.0 } else { self.smoke(body.head).unwrap_or_default() };
        Elements { heat, smoke, wetness, is_head_under }
    }
}
