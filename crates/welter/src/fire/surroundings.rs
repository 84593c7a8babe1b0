//! What fire needs to know of the rest of the world. The environment supplies it, so that fire imports no other system.

use glam::Vec3;

use crate::base::{Clock, Id};
use crate::geometry::{Airspace, Bay, Bounds, Rainfall};

/// A function that says whether a point is under water. It is `None` when water cannot douse anything.
pub(crate) type UnderwaterTest<'a> = Option<&'a dyn Fn(Vec3) -> bool>;
/// A function that visits each bay whose gas gives more than some kW/m², with what it does give.
type HotBays<'a> = &'a dyn Fn(f32, &mut dyn FnMut(&Bay, f32));

/// The water that a point is in or over. Each height is a world Y.
#[derive(Clone, Copy)]
pub(crate) struct WaterAt {
    /// Its surface without the waves, and with them.
    pub level: f32,
    pub height: f32,
    pub current: Vec3,
    pub bed: Option<f32>,
}

pub(crate) struct Surroundings<'a> {
    pub air: Airspace<'a>,
    pub clock: &'a Clock,
    /// Gives the air's velocity at a point.
    pub wind: &'a dyn Fn(Vec3) -> Vec3,
    /// Gives it as a thing feels it, which may be aboard a vessel under way.
    pub apparent_wind: &'a dyn Fn(Vec3) -> Vec3,
    pub underwater: UnderwaterTest<'a>,
    /// The same test, but `None` when heat crosses a water's surface.
    pub shielding_water: UnderwaterTest<'a>,
    /// Says whether `underwater` could hold for any point of a box.
    pub may_flood: &'a dyn Fn(Bounds) -> bool,
    /// Says whether water will stay over a point.
    pub stays_under: &'a dyn Fn(Vec3) -> bool,
    pub hot_bays: HotBays<'a>,
    /// Gives the water that would carry fuel at a point.
    pub water: &'a dyn Fn(Vec3) -> Option<WaterAt>,
    /// It is `None` while all is dry, or rain does nothing to fire.
    pub rain: Option<Rainfall>,
    /// These are the [`Couplings`](crate::Couplings) of the same names.
    pub fire_creeps: bool,
    pub walls_shield: bool,
    pub floors_cover_fuel: bool,
    pub bearers_are_spared: bool,
    /// Whether this is a client, on which fire reaches only what the server says.
    pub is_replica: bool,
}

impl Surroundings<'_> {
    /// The rain, if it reaches a point. The solids of `own` give no cover.
    #[inline]
    pub(super) fn rain_on(&self, point: Vec3, own: Option<Id>) -> Option<Rainfall> {
        self.rain.filter(|rain| rain.reaches(point, own, self.air.solids))
    }
}
