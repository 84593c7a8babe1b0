//! What fire needs to know of the rest of the world. The environment supplies it, so that fire imports no other system.

use glam::Vec3;

use crate::base::Clock;
use crate::geometry::{Airspace, Bay};

/// A function that says whether a point is under water. It is `None` when water cannot douse anything.
pub(crate) type UnderwaterTest<'a> = Option<&'a dyn Fn(Vec3) -> bool>;
/// A function that visits each bay whose gas gives more than some kW/m², with what it does give.
type HotBays<'a> = &'a dyn Fn(f32, &mut dyn FnMut(&Bay, f32));

pub(crate) struct Surroundings<'a> {
    pub air: Airspace<'a>,
    pub clock: &'a Clock,
    /// Gives the air's velocity at a point.
    pub wind: &'a dyn Fn(Vec3) -> Vec3,
    pub underwater: UnderwaterTest<'a>,
    /// Says whether water will stay over a point.
    pub stays_under: &'a dyn Fn(Vec3) -> bool,
    pub hot_bays: HotBays<'a>,
    /// These are the [`Couplings`](crate::Couplings) of the same names.
    pub fire_creeps: bool,
    pub walls_shield: bool,
    pub floors_cover_fuel: bool,
}
