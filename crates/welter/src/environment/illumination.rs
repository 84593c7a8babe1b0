//! Lamps, fires and the sun light a point through the solids, the smoke and the water.

use glam::Vec3;

use super::systems::Environment;
use super::veils::Veils;
use crate::base::{Id, Result, check_point};
use crate::fire::Fires;
use crate::geometry::Solids;
use crate::impact::{Fireball, Impacts};
use crate::light::{Emitter, Illumination, LightSum, Lighting, Lights};

/// A flame's light reaches this many metres.
const FIRE_RANGE: f32 = 60.0;
/// It comes from this share of the way up the flame.
const BRIGHTEST_PART: f32 = 0.4;
/// A fireball's candela, for the square of its explosion's radius.
const FIREBALL_CANDELA: f32 = 2000.0;
/// Rain dims a light that is nearer than this many metres.
const RAINY_RANGE: f32 = 400.0;

/// All that the light at a point depends on.
#[derive(Clone, Copy)]
pub(super) struct LitWorld<'a> {
    pub lights: &'a Lights,
    pub fires: &'a Fires,
    pub solids: &'a Solids,
    pub impacts: &'a Impacts,
    pub veils: Veils<'a>,
}

/// Makes the [`LitWorld`] of an environment, and leaves its other fields free to be borrowed.
macro_rules! lit_world_of {
    ($env:expr) => {
        $crate::environment::illumination::LitWorld {
            lights: &$env.lights,
            fires: &$env.fires,
            solids: &$env.solids,
            impacts: &$env.impacts,
            veils: $crate::environment::veils::veils_of!($env),
        }
    };
}

pub(super) use lit_world_of;

impl LitWorld<'_> {
    /// The solids of `actor` cast no shadow on the point.
    pub fn at(&self, point: Vec3, actor: Option<Id>) -> Illumination {
        // The way to the sun is far longer than the rain is deep, so the game's `Lighting` says how dull a wet day is.
        let air = |from: Vec3, to: Vec3| {
            let rain = self.veils.rain.filter(|_| from.distance(to) < RAINY_RANGE);
            Veils { rain, ..self.veils }.transmittance(from, to, self.solids)
        };
        let mut sum = LightSum::new(point, actor, self.solids, air);
        self.lights.add_lamps(&mut sum);
        self.fires.visit_plumes_within(point, FIRE_RANGE, |plume| {
            let position = plume.center() + plume.rise * BRIGHTEST_PART;
            let flame =
                Emitter { id: plume.id, position, candela: plume.luminous_intensity(), range: FIRE_RANGE };
            if plume.is_piece() { sum.add_to_crowd(&flame) } else { sum.add(&flame) }
        });
        for fireball @ &Fireball { explosion, .. } in self.impacts.burning() {
            let candela = FIREBALL_CANDELA * fireball.intensity() * explosion.radius * explosion.radius;
            let (id, range) = (explosion.source.unwrap_or(Id::NOBODY), 10.0 * explosion.radius);
            sum.add(&Emitter { id, position: explosion.position, candela, range });
        }
        sum.finish(self.lights.lighting().unwrap_or(&Lighting::DARK))
    }

    /// Gives how bright an actor is for the senses, from 0 to 1. It is 1 while light does not count.
    pub fn level_of(&self, actor: Id, focus: Vec3) -> f32 {
        let may_be_dim = self.lights.lighting().is_some_and(|it| it.ambient < it.dark_and_bright[1]);
        if may_be_dim { self.at(focus, Some(actor)).level } else { 1.0 }
    }
}

impl Environment {
    /// How lit a point is by the [`Lighting`], the lamps and the fires, among the solids and the smoke.
    #[doc(alias("light_level", "illuminance", "in_shadow"))]
    pub fn light(&self, point: Vec3) -> Result<Illumination> {
        check_point("point", point).map(|()| lit_world_of!(self).at(point, None))
    }

    /// How lit an actor is, at the point that viewers look at first. Its own solids do not shade it.
    pub fn light_on(&self, actor: Id) -> Result<Illumination> {
        Ok(lit_world_of!(self).at(self.perception.get(actor)?.focus(), Some(actor)))
    }
}
