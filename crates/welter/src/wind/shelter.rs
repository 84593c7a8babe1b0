//! How the solids break the wind: the lee of a wall, and the calm and the draughts indoors.
//!
//! Outdoors, shelter goes by how high the solids upwind stand over a point, as an angle. Indoors it goes by the rooms' openings.

use glam::{Vec2, Vec3};

use crate::geometry::{Airspace, SolidFilter};

/// A solid shelters from up to this many metres away.
const LONGEST_LEE: f32 = 60.0;
/// A wall gives no shelter where its top is seen at the first slope, 20 heights away, and all that it can at the second.
const LEE_SLOPES: [f32; 2] = [0.05, 0.8];
/// The share of the wind that is kept out there.
const DEEPEST_LEE: f32 = 0.88;
/// That slope is found by halving this often.
const HALVINGS: u32 = 4;
/// A solid gives these shares of its shelter if it is also met to neither side, to one and to both. So a post gives little.
const BY_WIDTH: [f32; 3] = [0.3, 0.75, 1.0];
/// The rays to the sides stray this many metres for each that they go.
const SIDE_SLOPE: f32 = 0.3;
/// The wind follows ground whose normal has at least this Y, and is not broken by it.
const GENTLE_SLOPE: f32 = 0.75;
/// In a cabin under way, a point that is in line with an opening has this share of the wind.
const ABOARD_JET: f32 = 0.5;

/// How well the solids shelter a point.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
#[doc(alias("lee", "wind shadow", "exposure"))]
pub struct Shelter {
    /// The share of the wind's speed that is kept out: 0 in the open, and 1 in a sealed room. In a calm it is the mean for four winds.
    pub share: f32,
    /// Whether a solid is overhead, within 40 m.
    pub is_roofed: bool,
    /// Whether that roof reaches a wall in most directions, as a tree or a bridge does not. Smoke gathers there.
    pub is_indoors: bool,
}

/// What a point gets of a wind.
#[derive(Clone, Copy)]
pub(super) struct Exposure {
    /// The share of the wind that reaches it as it is.
    share: f32,
    /// The air's velocity besides that, for each m/s of wind.
    draught: Vec3,
}

impl Exposure {
    /// `way` is the unit direction that the wind blows toward. `filter` is for the solids that have a lee.
    pub fn at(point: Vec3, way: Vec2, air: &Airspace, filter: &SolidFilter) -> Self {
        let upwind = Vec3::new(-way.x, 0.0, -way.y);
        if !air.is_indoors(point) {
            return Self { share: 1.0 - lee(point, upwind, air, filter), draught: Vec3::ZERO };
        }
        let found = air.with_rooms(|rooms| rooms.locate(point).map(|bay| rooms.draught(bay, point, way)));
        let (draught, jet) = found.unwrap_or_default();
        if jet > draught.length() && is_open_toward(point, upwind, air, filter) {
            return Self { share: jet, draught: Vec3::ZERO };
        }
        Self { share: 0.0, draught }
    }

    /// The same on a vessel under way, whose rooms would have to be found anew in every tick. So only what is in line with an opening
    /// has any wind indoors.
    pub fn aboard(point: Vec3, way: Vec2, air: &Airspace, filter: &SolidFilter) -> Self {
        let upwind = Vec3::new(-way.x, 0.0, -way.y);
        let share = match air.is_indoors(point) {
            true => ABOARD_JET * f32::from(is_open_toward(point, upwind, air, filter)),
            false => 1.0 - lee(point, upwind, air, filter),
        };
        Self { share, draught: Vec3::ZERO }
    }

    pub fn apply(self, wind: Vec3) -> Vec3 {
        wind * self.share + self.draught * wind.length()
    }

    pub fn shelter(self) -> f32 {
        (1.0 - self.share - self.draught.length()).max(0.0)
    }
}

/// Whether the line from a point indoors along a direction leads out from under the roof.
fn is_open_toward(point: Vec3, way: Vec3, air: &Airspace, filter: &SolidFilter) -> bool {
    let wall = air.solids.entry(point, point + way * LONGEST_LEE, filter);
    wall.is_none_or(|wall| !air.is_roofed(wall.point - way * 0.05))
}

/// The share of the wind that the solids upwind keep out.
fn lee(point: Vec3, upwind: Vec3, air: &Airspace, filter: &SolidFilter) -> f32 {
    let is_broken = |way: Vec3, slope: f32| {
        let entry = air.solids.entry(point, point + (way + Vec3::Y * slope) * LONGEST_LEE, filter);
        entry.is_some_and(|it| it.normal.y < GENTLE_SLOPE)
    };
    if !is_broken(upwind, LEE_SLOPES[0]) {
        return 0.0;
    }
    // The slopes are halved on a scale of their logarithms, along which the shelter grows evenly.
    let (mut slopes, mut share) = (LEE_SLOPES, 0.0);
    for halving in 1..=HALVINGS {
        let middle = (slopes[0] * slopes[1]).sqrt();
        let is_higher = is_broken(upwind, middle);
        slopes[usize::from(!is_higher)] = middle;
        share += f32::from(is_higher) * (1 << (HALVINGS - halving)) as f32 / ((1 << HALVINGS) - 1) as f32;
    }
    let sides =
        [SIDE_SLOPE, -SIDE_SLOPE].map(|side| is_broken(upwind + upwind.cross(Vec3::Y) * side, LEE_SLOPES[0]));
    DEEPEST_LEE * share * BY_WIDTH[sides.into_iter().map(usize::from).sum::<usize>()]
}
