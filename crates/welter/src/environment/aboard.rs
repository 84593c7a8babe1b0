//! What is on a vessel under way travels with it.

use glam::Vec3;

use super::lending::airspace_of;
use super::systems::Environment;
use crate::base::{Id, Result, check_point};
use crate::geometry::{Passes, SolidFilter, Solids, Stops};
use crate::water::Buoyancy;

/// A point is aboard from this many metres over a deck, to the second number under it.
const HEADROOM: f32 = 8.0;
const SUNK: f32 = 0.2;

/// Finds the floating body under a point, and how that moves there.
#[derive(Clone, Copy)]
pub(super) struct Decks<'a>(pub &'a Buoyancy, pub &'a Solids);

impl Decks<'_> {
    fn under(self, point: Vec3) -> Option<Id> {
        let filter = SolidFilter::new(Stops::BLOOD).passing(Passes::Characters);
        let (mut from, to) = (point + Vec3::Y * SUNK, point - Vec3::Y * HEADROOM);
        // Cargo lies on a deck in its turn. It is looked through, unless it floats by itself.
        for _ in 0..3 {
            let entry = (self.0.body_count() > 0).then(|| self.1.entry(from, to, &filter))??;
            let body = self.1.get(entry.solid).ok()?.body?;
            if self.0.is_vessel_or_wet(body) {
                return Some(body);
            }
            from = entry.point - Vec3::Y * 0.02;
        }
        None
    }

    pub fn velocity(self, point: Vec3) -> Vec3 {
        self.under(point).map_or(Vec3::ZERO, |body| self.0.velocity_at(body, point))
    }
}

impl Environment {
    /// How the deck under a point moves there, in m/s. Add it to a character's own velocity, and he stands and walks on a vessel under
    /// way. It is zero unless a floating body's solid is within 8 m under the point.
    #[doc(alias("platform velocity", "moving platform", "aboard"))]
    pub fn deck_velocity(&self, point: Vec3) -> Result<Vec3> {
        check_point("point", point).map(|()| Decks(&self.buoyancy, &self.solids).velocity(point))
    }

    /// The air's velocity at a point, in m/s. Unlike [`Winds::at`](crate::Winds::at) it knows of vessels: the air in a cabin or in a
    /// lee travels with her. Less the [`deck_velocity`](Self::deck_velocity), it is the apparent wind, by which flames lean.
    #[doc(alias("apparent wind", "relative wind"))]
    pub fn air_velocity(&self, point: Vec3) -> Result<Vec3> {
        let (deck, air) =
            (self.deck_velocity(point)?, self.couplings.solids_stop_wind.then_some(airspace_of!(self)));
        Ok(deck + self.winds.velocity_over(point, air, deck))
    }
}
