//! Keeps the walls that particles meet. Bursts from about the same place share one set of them.

use bevy::prelude::*;
use welter::{SolidFilter, Stops};

use crate::render::kernel::{Prober, Walls};

/// The most places whose walls are kept at once.
pub const MAX_ENCLOSURES: usize = 48;
/// This many rays may be cast for the bursts of one frame.
pub const RAYS_PER_FRAME: i32 = 240;
/// A burst shares the walls of a place within this many metres, which are looked for again after this many seconds.
const SHARING_DISTANCE: f32 = 0.6;
const FRESH_SECONDS: f64 = 0.25;
/// Walls are looked for no farther than this many metres from a burst.
const MAX_REACH: f32 = 15.0;

#[derive(Clone, Copy, Default)]
pub struct Enclosure {
    pub walls: Walls,
    center: Vec3,
    reach: f32,
    /// When the walls were found, and when the last particle that meets them dies.
    found: f64,
    needed_until: f64,
}

pub struct Enclosures(pub Vec<Enclosure>);

impl Default for Enclosures {
    fn default() -> Self {
        Self(Vec::with_capacity(MAX_ENCLOSURES))
    }
}

impl Enclosures {
    /// Gives the slot with the walls around a sphere, whose particles live from `now` until their `death`.
    pub fn around(
        &mut self,
        (center, radius): (Vec3, f32),
        [now, death]: [f64; 2],
        prober: &mut Prober,
    ) -> Option<usize> {
        let reach = radius.min(MAX_REACH);
        let is_shared = |it: &Enclosure| {
            it.center.distance(center) < SHARING_DISTANCE
                && it.needed_until >= now
                && !it.walls.separate(it.center, center)
        };
        let shared = self.0.iter().position(is_shared);
        let is_fresh =
            |&slot: &usize| self.0[slot].found + FRESH_SECONDS > now && self.0[slot].reach >= 0.8 * reach;
        let slot = match shared.filter(|slot| is_fresh(slot) || prober.is_spent()) {
            Some(slot) => slot,
            None if prober.is_spent() => return None,
            None => {
                let slot = shared.or_else(|| self.free_slot(now))?;
                let old = shared.map_or_else(Enclosure::default, |slot| self.0[slot]);
                let reach = reach.max(old.reach);
                let walls = prober.find(center, reach, &SolidFilter::new(Stops::BLOOD), &old.walls);
                self.0[slot] = Enclosure { walls, center, reach, found: now, ..old };
                slot
            }
        };
        // A place with no walls is remembered only to save the next search.
        let enclosure = &mut self.0[slot];
        let until = if enclosure.walls.is_empty() { enclosure.found + FRESH_SECONDS } else { death };
        enclosure.needed_until = enclosure.needed_until.max(until);
        (!enclosure.walls.is_empty()).then_some(slot)
    }

    fn free_slot(&mut self, now: f64) -> Option<usize> {
        self.0.iter().position(|it| it.needed_until < now).or_else(|| {
            (self.0.len() < MAX_ENCLOSURES).then(|| self.0.push(default()))?;
            Some(self.0.len() - 1)
        })
    }

    /// Follows a shift of the origin.
    pub fn shift(&mut self, by: Vec3) {
        for enclosure in self.0.iter_mut().filter(|_| by != Vec3::ZERO) {
            enclosure.center -= by;
            enclosure.walls.shift(by);
        }
    }
}
