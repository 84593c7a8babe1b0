//! How far a water reaches.

mod river;

use std::sync::Arc;

pub(super) use river::RiverMesh;
pub use river::{RiverPoint, RiverSection};

#[cfg(feature = "reflect")]
use bevy_reflect::{ReflectDeserialize, ReflectSerialize};
use serde::{Deserialize, Serialize};

use crate::geometry::Region;
use crate::math::{Checksum, Hashable};

/// How far a water reaches, in its own frame. A water ends at its floor, so a cave beneath it is dry.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "reflect", reflect(opaque, Clone, Debug, PartialEq, Serialize, Deserialize))]
#[non_exhaustive]
#[serde(deny_unknown_fields)]
pub enum Extent {
    /// A water with no edge and no floor.
    Ocean,
    /// A lake or a pool.
    Lake {
        /// The lake's edge. Let it run under the banks.
        outline: Region,
        /// The distance from the water's position down to its floor, in metres. The floor stays put when the
        /// level changes.
        depth: f32,
    },
    /// A stream along a smooth curve through some points.
    River {
        /// The points that the river passes, from the source to the mouth.
        path: Arc<[RiverPoint]>,
    },
}

impl Hashable for Extent {
    fn add_to(&self, sum: &mut Checksum) {
        match self {
            Self::Ocean => sum.add(0_u32),
            Self::Lake { outline, depth } => sum.add((1_u32, (outline, depth))),
            Self::River { path } => sum.add((2_u32, &path[..])),
        }
    }
}
