//! Lamps, fires and the sun light a point through the solids and the smoke.

use glam::Vec3;

use super::systems::Environment;
use crate::base::{Id, Result, check_point};
use crate::fire::Fires;
use crate::geometry::Solids;
use crate::light::{Emitter, Illumination, LightSum, Lighting, Lights};
use crate::smoke::Smokes;

/// A flame's light reaches this many metres.
const FIRE_RANGE: f32 = 60.0;
/// It comes from this share of the way up the flame.
const BRIGHTEST_PART: f32 = 0.4;

/// All that the light at a point depends on.
#[derive(Clone, Copy)]
pub(super) struct LitWorld<'a> {
    pub lights: &'a Lights,
    pub fires: &'a Fires,
    pub solids: &'a Solids,
    /// The smoke, if it hides anything.
    pub smokes: Option<&'a Smokes>,
}

impl LitWorld<'_> {
    /// The solids of `actor` cast no shadow on the point.
    pub fn at(&self, point: Vec3, actor: Option<Id>) -> Illumination {
        let air = |from, to| {
            self.smokes.map_or(1.0, |smokes| smokes.transmittance_unchecked(from, to, self.solids))
        };
        let mut sum = LightSum::new(point, actor, self.solids, air);
        self.lights.add_lamps(&mut sum);
        self.fires.visit_plumes_within(point, FIRE_RANGE, |plume| {
            let position = plume.center() + plume.rise * BRIGHTEST_PART;
            let flame =
                Emitter { id: plume.id, position, candela: plume.luminous_intensity(), range: FIRE_RANGE };
            if plume.is_piece() { sum.add_to_crowd(&flame) } else { sum.add(&flame) }
        });
        sum.finish(self.lights.lighting().unwrap_or(&Lighting::DARK))
    }

    /// Gives how bright an actor is for the senses, from 0 to 1. It is 1 while light does not count.
    pub fn level_of(&self, actor: Id, focus: Vec3) -> f32 {
        let may_be_dim = self.lights.lighting().is_some_and(|it| it.ambient < it.dark_and_bright[1]);
        if may_be_dim { self.at(focus, Some(actor)).level } else { 1.0 }
    }
}

impl Environment {
    pub(super) fn lit_world(&self) -> LitWorld<'_> {
        let smokes = Some(&self.smokes).filter(|_| self.couplings.smoke_hides);
        LitWorld { lights: &self.lights, fires: &self.fires, solids: &self.solids, smokes }
    }

    /// How lit a point is by the [`Lighting`], the lamps and the fires, among the solids and the smoke.
    #[doc(alias("light_level", "illuminance", "in_shadow"))]
    pub fn light(&self, point: Vec3) -> Result<Illumination> {
        check_point("point", point).map(|()| self.lit_world().at(point, None))
    }

    /// How lit an actor is, at the point that viewers look at first. Its own solids do not shade it.
    pub fn light_on(&self, actor: Id) -> Result<Illumination> {
        Ok(self.lit_world().at(self.perception.get(actor)?.focus(), Some(actor)))
    }
}
