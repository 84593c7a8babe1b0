//! A Jolt shape reaches only 2 km from its body, so the static parts that lie farther out go to bodies of their own, one for each
//! sector of a grid.

use oxijolt::limits::MAX_SHAPE_EXTENT;
use welter::Pose;
use welter::glam::{IVec3, Vec3};

/// The width of a sector in metres. It is well under Jolt's reach, so that a sector's body need not stand at its middle.
const SECTOR_WIDTH: f32 = 1024.0;
/// Within this many metres along each axis, a part needs no body of its own.
const REACH: f32 = 0.995 * MAX_SHAPE_EXTENT;

/// A cube of space in a body's frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Sector([i32; 3]);

impl Sector {
    /// The sector for a part with these corners. It is the middle one for all that Jolt can reach from there.
    pub fn of(corners: impl IntoIterator<Item = Vec3>) -> Self {
        Self::around(box_around(corners))
    }

    fn around([low, high]: [Vec3; 2]) -> Self {
        let nearest = (low.midpoint(high) / SECTOR_WIDTH).round().as_ivec3();
        if is_in_reach([low, high]) { Self::default() } else { Self(nearest.to_array()) }
    }

    /// The sector for a part that can be cut up, or `None` if it has to be.
    pub fn holding(corners: impl IntoIterator<Item = Vec3>) -> Option<Self> {
        let ends = box_around(corners);
        let sector = Self::around(ends);
        let fits = |&end: &Vec3| (end - sector.center()).abs().max_element() <= 0.5 * REACH;
        (is_in_reach(ends) || (sector != Self::default() && ends.iter().all(fits))).then_some(sector)
    }

    pub fn center(self) -> Vec3 {
        IVec3::from(self.0).as_vec3() * SECTOR_WIDTH
    }
}

fn is_in_reach([low, high]: [Vec3; 2]) -> bool {
    low.min_element() >= -REACH && high.max_element() <= REACH
}

/// The least and the greatest corner.
fn box_around(points: impl IntoIterator<Item = Vec3>) -> [Vec3; 2] {
    points.into_iter().fold([Vec3::MAX, Vec3::MIN], |[low, high], point| [low.min(point), high.max(point)])
}

/// A Jolt shape, its sector, and its pose in the body's frame.
pub(crate) type StaticPart = (Sector, oxijolt::Shape, Pose);
