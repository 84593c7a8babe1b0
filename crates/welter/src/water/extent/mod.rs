//! How far a water reaches.

mod river;

use std::sync::Arc;

pub(super) use river::RiverMesh;
pub use river::{RiverPoint, RiverSection};

use serde::{Deserialize, Serialize};

use crate::geometry::Region;
use crate::math::{Checksum, Hashable};

/// How far a water reaches, in its own frame. Under its floor it is not there, so a cave beneath is dry.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(opaque, Clone, Debug, PartialEq))]
#[non_exhaustive]
#[serde(deny_unknown_fields)]
pub enum Extent {
    /// Endless and bottomless.
    Ocean,
    /// A lake or a pool.
    Lake {
        /// Its edge. Let that run under the banks.
        outline: Region,
        /// From the water's position down to its floor, in metres. The floor stays as the level changes.
        depth: f32,
    },
    /// A stream along a smooth curve through some points.
    River {
        /// From the source to the mouth.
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
