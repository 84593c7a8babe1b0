//! How fire crosses a patch: each burning cell reaches its neighbours after their times of travel (Finney,
//! "Fire growth using minimum travel time methods", 2002).
//!
//! A cell works out those times once, when it is lit, from the wind, the slope and the wetness at that
//! moment. Only burning cells are visited, so the cost follows the length of the front and not the area of
//! the patch.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::burning_cell::BurningCell;
use super::patch::CLEARANCE;
use super::{FirePlume, Patch, Surroundings};
use crate::geometry::{Passes, Rainfall, SolidFilter, Solids, Stops};
use crate::math::random;

const NEIGHBOURS: [[f32; 2]; 8] =
    [[1.0, 0.0], [0.0, 1.0], [-1.0, 0.0], [0.0, -1.0], [1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]];
/// Each m/s of wind adds this many times the still-air speed to the head of the fire.
const WIND_GAIN: f32 = 0.8;
/// Each rise of this slope, which is 10°, doubles the front's speed, as in McArthur's fire danger meters. The
/// speed stays between half and eight times that on level ground.
const DOUBLING_SLOPE: f32 = 0.176;
/// Fire climbs or drops at most this many metres for each metre that it advances.
const MAX_SLOPE: f32 = 1.2;
/// Ground fuel of this wetness or more does not burn.
pub(super) const TOO_WET: f32 = 0.5;
/// Rain slows a front to no less than this share of its speed, before it stops it.
const SLOWEST_IN_RAIN: f32 = 0.2;

/// Fire that has come to a cell.
#[derive(Clone, Copy, Debug)]
pub(super) struct FrontArrival {
    pub cell: u32,
    pub ground_point: Vec3,
    /// How many seconds ago, within this tick, the fire arrived. Carrying that over makes the front's speed
    /// the same at any tick rate.
    pub seconds: f64,
    pub travelled: f32,
}

impl Patch {
    /// Whether a cell has dry, unburnt fuel that a fire which has `travelled` this far may light.
    pub(super) fn can_light(&self, cell: u32, travelled: f32) -> bool {
        self.height_of(cell).is_none()
            && self.fuel.wetness < TOO_WET
            && travelled <= self.fuel.allowance
            && self.has_fuel(cell)
    }

    /// The rain that wets the fuel at a point of the ground.
    #[inline]
    pub(super) fn rain_at(&self, ground_point: Vec3, world: &Surroundings) -> Option<Rainfall> {
        (!self.fuel.floats).then(|| world.rain_on(ground_point + Vec3::Y * CLEARANCE, None))?
    }

    /// Gives the arrival of a cell's fire at the neighbour that is `step` away, if the fire can pass there.
    fn next(&self, from: &BurningCell, step: Vec2, solids: &Solids) -> Option<FrontArrival> {
        let (middle, ground_point) = (self.middle(from.cell), self.ground_point(from.cell));
        let (cell, length) = (self.cell_at(middle + step)?, step.length() * self.fuel.cell_size);
        // Each cell is a little easier or harder to cross, which roughens both the front and the edge where
        // it stops.
        let travelled = from.travelled + length * (0.75 + 0.5 * random((self.id, cell)));
        // Fire passes diagonally only if a cell at the side has fuel too, or it would jump a bare path that
        // runs askew.
        let is_joined = || {
            let sides = [step.with_x(0.0), step.with_y(0.0)];
            sides.iter().any(|&side| self.cell_at(middle + side).is_some_and(|cell| self.has_fuel(cell)))
        };
        if !self.can_light(cell, travelled) || (step.element_product() != 0.0 && !is_joined()) {
            return None;
        }
        // The neighbour's ground must be within a climbable slope, and no solid but an actor's may stand between the two.
        let there = self.find_ground(
            cell,
            [-1.0, 1.0].map(|way| ground_point.y + way * MAX_SLOPE * length),
            solids,
            None,
        )?;
        let over = Vec3::Y * (CLEARANCE + 0.1 * length);
        (!solids.blocks(
            ground_point + over,
            there + over,
            &SolidFilter::new(Stops::HEAT).passing(Passes::Actors),
        ))
        .then_some(FrontArrival { cell, ground_point: there, seconds: 0.0, travelled })
    }

    /// Lights a cell, and says whether its fire is due at a neighbour already. The front must be sorted
    /// afterwards.
    pub(super) fn light(&mut self, arrival: FrontArrival, world: &Surroundings, wind: Vec3) -> bool {
        let (FrontArrival { cell, mut ground_point, seconds, travelled }, solids) =
            (arrival, world.air.solids);
        // Fuel that floats lies on the water that is over its ground, unless a solid keeps it from that.
        let water =
            self.fuel.floats.then(|| (world.water)(ground_point + Vec3::Y * CLEARANCE)).flatten().filter(
                |water| {
                    let filter = SolidFilter::new(Stops::HEAT).passing(Passes::ActorsAndBodies);
                    water.level > ground_point.y - 0.5 * CLEARANCE
                        && !solids.enters(
                            ground_point + Vec3::Y * CLEARANCE,
                            ground_point.with_y(water.level + CLEARANCE),
                            &filter,
                        )
                },
            );
        ground_point.y = water.map_or(ground_point.y, |water| water.level);
        self.scorch(cell, ground_point, world.clock.seconds() - seconds);
        let mut burning = BurningCell {
            cell,
            seconds,
            lean: FirePlume::lean(wind),
            travelled,
            arrivals: [0.0; 8],
            level: 0,
            lift: water.map(|water| water.height - water.level),
        };
        // The time to each neighbour is the length of the way over the speed, which wetness, wind and slope
        // each scale.
        let rained = (1.0 - self.rain_at(ground_point, world).map_or(0.0, |rain| rain.wetness) / TOO_WET)
            .max(SLOWEST_IN_RAIN);
        let still = self.fuel.speed * (1.0 - self.fuel.wetness / TOO_WET).min(rained);
        burning.arrivals = NEIGHBOURS.map(|step| {
            self.next(&burning, step.into(), solids).map_or(f32::INFINITY, |next| {
                let (way, drive) = ((next.ground_point - ground_point).xz(), wind.xz() * WIND_GAIN);
                // Wind stretches the spread into an ellipse with the fire at its rear focus. Against the wind
                // the front keeps its still-air speed.
                let blown = 2.0 * (1.0 + drive.length())
                    / (2.0 + drive.length() - drive.dot(way.normalize_or_zero()));
                let climb = (next.ground_point.y - ground_point.y) / (way.length() + 1.0e-6);
                let sloped = libm::exp2f((climb / DOUBLING_SLOPE).clamp(-1.0, 3.0));
                (next.travelled - travelled) / (still * blown * sloped)
            })
        });
        self.front.push(burning);
        burning.arrivals.iter().any(|&due| f64::from(due) <= seconds)
    }

    /// Ages the front by `seconds`, and reports each cell that its fire arrives at. The way there is checked
    /// again, since a gate may have closed.
    pub(super) fn advance(&mut self, seconds: f64, solids: &Solids, mut arrive: impl FnMut(FrontArrival)) {
        for index in 0..self.front.len() {
            self.front[index].seconds += seconds;
            for (side, step) in NEIGHBOURS.into_iter().enumerate() {
                let late = self.front[index].seconds - f64::from(self.front[index].arrivals[side]);
                if late >= 0.0 {
                    self.front[index].arrivals[side] = f32::INFINITY;
                    if let Some(next) = self.next(&self.front[index], step.into(), solids) {
                        arrive(FrontArrival { seconds: late, ..next });
                    }
                }
            }
        }
        self.front.retain(|burning| !burning.is_spent(&self.fuel));
    }
}
