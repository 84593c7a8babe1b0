//! Shapes, the spatial index, the solid world and the active zone.
//!
//! Every system queries these, and they import no system.

mod block_tree;
mod bounds;
mod bvh;
mod height_field;
mod hull;
mod leaf;
mod motion;
mod polytope;
mod reach;
mod region;
mod salvage;
mod shape;
mod solids;
mod spatial_index;
mod voxels;
mod zone;

pub(crate) use bounds::Bounds;
pub(crate) use bvh::{Bounds4, Bvh, BvhQuery};
pub use height_field::{HeightCell, HeightField};
pub(crate) use hull::NO_VOLUME;
pub use leaf::Leaf;
pub(crate) use leaf::outline;
pub(crate) use motion::MAX_SPEED;
pub use motion::{BodyMotion, MassProperties};
pub(crate) use polytope::{Polytope, VolumeMoments};
pub use region::Region;
pub use shape::Shape;
pub(crate) use solids::{Passes, RayDirections, SolidWatch};
pub use solids::{Solid, SolidEntry, SolidFilter, SolidHit, SolidShape, Solids, Stops};
pub(crate) use spatial_index::SpatialIndex;
pub use voxels::Voxels;
pub(crate) use zone::{BoundingSphere, Parkable};
pub use zone::{Zone, ZoneVolume};
