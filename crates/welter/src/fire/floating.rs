//! A slick rises, falls and drifts with its water, and settles on the ground when that is gone.
//!
//! The patch moves as a whole with the water under its middle, and each of its flames rides the waves.

use glam::{Vec3, Vec3Swizzles};

use super::patch::{FARTHEST_GROUND, Patch, within_world};
use super::surroundings::{Surroundings, WaterAt};
use crate::geometry::{Passes, SolidFilter, Solids, Stops};

/// A slick that is put within this many metres over a water falls onto it.
const NEAR_SURFACE: f32 = 0.3;
/// Rays start this many metres over it.
const CLEARANCE: f32 = 0.1;
/// It stops when its middle is this many metres from a bank, or half its radius if that is less.
const BANK_DISTANCE: f32 = 1.0;
/// A flame that has lost its water looks for the ground from this many metres up, once in this many seconds.
const HIGHEST_BANK: f32 = 2.0;
const GROUND_TURN: f32 = 0.25;
const GROUND: SolidFilter = SolidFilter::new(Stops::HEAT).passing(Passes::ActorsAndBodies);

fn ground_under(point: Vec3, solids: &Solids) -> Option<f32> {
    solids.entry(point, point - Vec3::Y * FARTHEST_GROUND, &GROUND).map(|ground| ground.point.y)
}

/// Gives how far a current takes something in a tick, if there is water with no solid in the way for `lead` metres beyond that.
pub(super) fn drift(point: Vec3, current: Vec3, lead: f32, world: &Surroundings) -> Vec3 {
    let (step, over) = (current.with_y(0.0) * world.clock.step_seconds(), point + Vec3::Y * CLEARANCE);
    let ahead = over + step + step.normalize_or_zero() * lead;
    let is_open = step != Vec3::ZERO
        && (world.water)(ahead).is_some()
        && !world.air.solids.enters(over, ahead, &GROUND);
    if is_open { step } else { Vec3::ZERO }
}

impl Patch {
    /// Whether a slick that has been put at a point lies on a water there. One on a deck does not, and nor does one that has been put
    /// under the terrain that it is meant to cover.
    fn is_on(water: &WaterAt, middle: Vec3, solids: &Solids) -> bool {
        let (over, any) = (middle + Vec3::Y * CLEARANCE, GROUND.passing(Passes::Actors));
        let is_on_deck = || {
            solids
                .entry(over, middle - Vec3::Y * CLEARANCE, &any)
                .is_some_and(|floor| solids.get(floor.solid).is_ok_and(|it| it.body.is_some()))
        };
        let is_under_land = || {
            ground_under(over, solids).is_none()
                && solids.blocks(over, over + Vec3::Y * FARTHEST_GROUND, &GROUND)
        };
        water.level > middle.y - NEAR_SURFACE && !is_on_deck() && !is_under_land()
    }

    /// Whether a point of a slick that has drifted lies beyond its water. The patch moves as a whole, but no oil has got there.
    pub(super) fn overhangs(&self, point: Vec3, world: &Surroundings) -> bool {
        self.afloat.is_some()
            && self.position.xz() != self.anchor.xz()
            && (world.water)(point.with_y(point.y.max(self.position.y) + CLEARANCE)).is_none()
    }

    /// Moves a slick for one tick, and says whether it did.
    pub(super) fn float(&mut self, world: &Surroundings) -> bool {
        let (solids, before) = (world.air.solids, self.position);
        let middle = self.world_place(0.5 * self.cells().as_vec2());
        let over = middle + Vec3::Y * CLEARANCE;
        let water =
            (world.water)(over).filter(|water| self.afloat.is_some() || Self::is_on(water, middle, solids));
        match water.map(|water| (water, solids.entry(over, middle.with_y(water.level), &GROUND))) {
            Some((water, None)) => {
                let lead = BANK_DISTANCE.min(0.25 * self.fuel.cell_size * self.cells().min_element() as f32);
                self.afloat = Some(water.bed.unwrap_or(water.level));
                self.position =
                    within_world((before + drift(middle, water.current, lead, world)).with_y(water.level));
            }
            // It has risen to a ceiling.
            Some((water, Some(_))) if water.level > over.y => {}
            _ => {
                let bed =
                    self.afloat.take().map(|bed| ground_under(over, solids).unwrap_or(bed.min(middle.y)));
                self.position = within_world(before.with_y(bed.unwrap_or(before.y)));
            }
        }
        let mut front = std::mem::take(&mut self.front);
        front.retain(|burning| {
            !(world.clock.is_due_from(burning.seconds, GROUND_TURN)
                && self.overhangs(self.center_of(burning), world))
        });
        self.front = front;
        self.lift_flames(world);
        self.position != before
    }

    fn lift_flames(&mut self, world: &Surroundings) {
        for index in 0..self.front.len() {
            let burning = self.front[index];
            let Some(lift) = burning.lift else { continue };
            let center = self.center_of(&burning);
            let (rest, water) = (center.y - lift, (world.water)(center + Vec3::Y * CLEARANCE));
            let ground = || {
                let is_due = world.clock.is_due_from(burning.seconds, GROUND_TURN);
                is_due
                    .then(|| ground_under(center + Vec3::Y * HIGHEST_BANK, world.air.solids).unwrap_or(rest))
            };
            let afloat = water.filter(|water| self.afloat.is_some() || water.level > rest - NEAR_SURFACE);
            self.front[index].lift =
                Some(afloat.map(|water| water.height).or_else(ground).map_or(lift, |height| height - rest));
        }
    }
}
