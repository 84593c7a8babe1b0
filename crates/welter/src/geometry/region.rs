//! Regions of the ground seen from above, which outline lakes, dry land and ground fuel.

use std::sync::Arc;

#[cfg(feature = "reflect")]
use bevy_reflect::{ReflectDeserialize, ReflectSerialize};
use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::base::{MAX_DISTANCE, Result, check_count, check_point, check_range};
use crate::math::{Checksum, Hashable};

/// A region seen from above. Every `Vec2` is X and Z in the frame of its water or its patch, in metres.
#[doc(alias("area", "outline", "footprint"))]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "reflect", reflect(opaque, Clone, Debug, PartialEq, Serialize, Deserialize))]
#[serde(deny_unknown_fields)]
pub enum Region {
    /// A disc.
    Circle {
        /// The middle of the disc, in metres.
        center: Vec2,
        /// The radius of the disc, in metres.
        radius: f32,
    },
    /// A rectangle along the frame's axes.
    Rectangle {
        /// The middle of the rectangle, in metres.
        center: Vec2,
        /// The lengths of the rectangle's sides, in metres.
        size: Vec2,
    },
    /// Any polygon. Where it crosses itself, the even-odd rule says what is inside.
    Polygon {
        /// The corners in metres, in order around the polygon. Either direction will do.
        corners: Arc<[Vec2]>,
    },
}

impl Region {
    /// The most corners in a polygon.
    pub const MAX_CORNERS: usize = 256;

    /// A disc around the origin.
    pub const fn circle(radius: f32) -> Self {
        Self::Circle { center: Vec2::ZERO, radius }
    }

    /// A rectangle around the origin.
    pub const fn rectangle(x: f32, z: f32) -> Self {
        Self::Rectangle { center: Vec2::ZERO, size: Vec2::new(x, z) }
    }

    /// Makes a polygon from its corners, in order. See [`Region::Polygon`].
    pub fn polygon(corners: impl IntoIterator<Item = Vec2>) -> Self {
        Self::Polygon { corners: corners.into_iter().collect() }
    }

    /// The same region, moved.
    #[must_use]
    pub fn moved(self, by: Vec2) -> Self {
        match self {
            Self::Circle { center, radius } => Self::Circle { center: center + by, radius },
            Self::Rectangle { center, size } => Self::Rectangle { center: center + by, size },
            Self::Polygon { corners } => Self::polygon(corners.iter().map(|&corner| corner + by)),
        }
    }

    /// Whether a point is inside.
    pub fn contains(&self, point: Vec2) -> bool {
        match self {
            Self::Circle { center, radius } => point.distance_squared(*center) <= radius * radius,
            Self::Rectangle { center, size } => (point - *center).abs().cmple(0.5 * *size).all(),
            Self::Polygon { corners } => {
                // The point is inside if a ray from it along +X crosses an odd number of edges.
                let crosses = |&(a, b): &(&Vec2, &Vec2)| {
                    (a.y > point.y) != (b.y > point.y)
                        && point.x < a.x + (b.x - a.x) * (point.y - a.y) / (b.y - a.y)
                };
                corners.iter().zip(corners.iter().cycle().skip(1)).filter(crosses).count() % 2 == 1
            }
        }
    }

    /// The least and the greatest corner of the box around the region.
    pub fn bounds(&self) -> [Vec2; 2] {
        match self {
            Self::Circle { center, radius } => [*center - *radius, *center + *radius],
            Self::Rectangle { center, size } => [*center - 0.5 * *size, *center + 0.5 * *size],
            Self::Polygon { corners } => {
                corners.iter().fold([Vec2::MAX, Vec2::MIN], |[low, high], &at| [low.min(at), high.max(at)])
            }
        }
    }

    /// A polygon's corners. The other regions have none.
    pub fn corners(&self) -> &[Vec2] {
        if let Self::Polygon { corners } = self { corners } else { &[] }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let place = |field, point: &Vec2| check_point(field, Vec3::new(point.x, 0.0, point.y));
        let length = |field, value| check_range(field, value, 1.0e-3..=MAX_DISTANCE);
        match self {
            Self::Circle { center, radius } => place("center", center).and(length("radius", *radius)),
            Self::Rectangle { center, size } => {
                place("center", center).and(length("size", size.x)).and(length("size", size.y))
            }
            Self::Polygon { corners } => {
                check_count("corners", corners.len(), 3..=Self::MAX_CORNERS)?;
                corners.iter().try_for_each(|corner| place("corners", corner))
            }
        }
    }
}

impl Hashable for Region {
    fn add_to(&self, sum: &mut Checksum) {
        match self {
            Self::Circle { center, radius } => sum.add((0_u32, (center, radius))),
            Self::Rectangle { center, size } => sum.add((1_u32, [center, size])),
            Self::Polygon { corners } => sum.add((2_u32, &corners[..])),
        }
    }
}
