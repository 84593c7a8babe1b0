//! A Jolt shape reaches only 2 km from its body, so the static parts that lie farther out go to bodies of their own, one for each
//! sector of a grid.

use oxijolt::limits::MAX_SHAPE_EXTENT;
use welter::Pose;
use welter::glam::{IVec3, Vec3};

/// The width of a sector in metres. It leaves a part room to reach almost a kilometre out of its own.
const SECTOR_WIDTH: f32 = 2048.0;
/// Within this many metres along each axis, a part needs no body of its own.
const REACH: f32 = 0.995 * MAX_SHAPE_EXTENT;

/// A cube of space in a body's frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Sector([i32; 3]);

impl Sector {
    /// The sector for a part with these corners. It is the middle one for all that Jolt can reach from there.
    pub fn of(corners: impl IntoIterator<Item = Vec3>) -> Self {
        let [low, high] = box_around(corners);
        let is_in_reach = low.min_element() >= -REACH && high.max_element() <= REACH;
        let nearest = (low.midpoint(high) / SECTOR_WIDTH).round().as_ivec3();
        if is_in_reach { Self::default() } else { Self(nearest.to_array()) }
    }

    /// The sector for a part that can be cut up, or `None` if it has to be. A part goes with its point that is nearest to the
    /// origin, so that no sector beyond the edge of Jolt's world has anything that lies within it.
    pub fn holding(corners: impl IntoIterator<Item = Vec3>) -> Option<Self> {
        let [low, high] = box_around(corners);
        let reaches = |sector: &Self| {
            [low, high].iter().all(|&end| (end - sector.center()).abs().max_element() <= REACH)
        };
        let nearest = (Vec3::ZERO.clamp(low, high) / SECTOR_WIDTH).round().as_ivec3();
        [Self::default(), Self(nearest.to_array())].into_iter().find(reaches)
    }

    pub fn center(self) -> Vec3 {
        IVec3::from(self.0).as_vec3() * SECTOR_WIDTH
    }
}

/// The least and the greatest corner.
fn box_around(points: impl IntoIterator<Item = Vec3>) -> [Vec3; 2] {
    points.into_iter().fold([Vec3::MAX, Vec3::MIN], |[low, high], point| [low.min(point), high.max(point)])
}

/// A Jolt shape, its sector, and its pose in the body's frame.
pub(crate) type StaticPart = (Sector, oxijolt::Shape, Pose);
