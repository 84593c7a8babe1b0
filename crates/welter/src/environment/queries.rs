//! Queries that need more than one system.

use glam::Vec3;

use super::blast_cover::WALLS;
use super::systems::Environment;
use super::veils::veils_of;
use crate::base::{Result, check_point};
use crate::blood::BloodContact;
use crate::fire::Puddle;
use crate::impact::Fireball;

impl Environment {
    /// The wettest blood that a foot at a point is in, from 5 cm under its surface to 10 cm over it.
    #[doc(alias("footprint", "puddle"))]
    pub fn blood_at(&self, point: Vec3) -> Result<Option<BloodContact>> {
        self.blood.at(point, &self.solids)
    }

    /// The smoke's density at a point among the solids, per metre: through `d` metres of it,
    /// `exp(-density d)` of the light is left.
    #[doc(alias("extinction"))]
    pub fn smoke(&self, point: Vec3) -> Result<f32> {
        let density = self.smokes.density(point, &self.solids)?;
        Ok(if density > 0.0 && self.couplings.water_stops_smoke && self.waters.covers(point) {
            0.0
        } else {
            density
        })
    }

    /// The share of light that gets through the smoke from one point to another. Solids on the way do not count.
    #[doc(alias("opacity", "visibility"))]
    pub fn transmittance(&self, from: Vec3, to: Vec3) -> Result<f32> {
        check_point("from", from).and(check_point("to", to))?;
        let dry = if self.couplings.water_stops_smoke {
            self.waters.passage(from, to).dry
        } else {
            Some([from, to])
        };
        Ok(dry.map_or(1.0, |[from, to]| self.smokes.transmittance_unchecked(from, to, &self.solids)))
    }

    /// The share of light that gets through smoke, water and rain from one point to another, as sight counts it. It is 0 behind a wave.
    /// Solids on the way do not count.
    pub fn clarity(&self, from: Vec3, to: Vec3) -> Result<f32> {
        check_point("from", from).and(check_point("to", to))?;
        Ok(veils_of!(self).transmittance(from, to, &self.solids))
    }

    /// The rain that reaches a point, in mm/h. It is 0 under cover and under water.
    #[doc(alias("is_raining", "rained_on"))]
    pub fn rain_at(&self, point: Vec3) -> Result<f32> {
        check_point("point", point)?;
        Ok(if self.is_rained_on(point) && !self.waters.covers(point) {
            self.weather.rain().rate
        } else {
            0.0
        })
    }

    /// How wet the rain has made a surface at a point, from 0 to 1.
    pub fn wetness_at(&self, point: Vec3) -> Result<f32> {
        check_point("point", point)?;
        Ok(if self.is_rained_on(point + Vec3::Y * 0.02) { self.weather.wetness() } else { 0.0 })
    }

    fn is_rained_on(&self, point: Vec3) -> bool {
        self.weather.fall().is_some_and(|rain| rain.reaches(point, None, &self.solids))
    }

    /// Whether the ground at a point has been burnt, by its own fuel, by spilled fuel or by an explosion.
    pub fn is_scorched(&self, point: Vec3) -> bool {
        let is_blasted = |Fireball { explosion, .. }: &Fireball| {
            explosion.position.distance(point) < explosion.fireball_radius()
                && !self.solids.separates(
                    explosion.position,
                    point + Vec3::Y * 0.02,
                    &WALLS.with_ignore([explosion.source, None]),
                )
        };
        self.fires.patches().any(|(_, patch)| patch.is_scorched(point))
            || self
                .fires
                .puddles()
                .iter()
                .any(|it| it.is_burnt && it.position.distance(point) < Puddle::RADIUS)
            || self.impacts.fireballs().iter().any(is_blasted)
    }
}
