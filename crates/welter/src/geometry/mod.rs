//! Shapes, the spatial index, the solid world and the active zone.
//!
//! Every system queries these, and they import no system.

mod bounds;
mod bvh;
mod hull;
mod leaf;
mod motion;
mod polytope;
mod region;
mod shape;
mod solids;
mod spatial_index;
mod zone;

pub(crate) use bounds::Bounds;
pub(crate) use bvh::{Bounds4, Bvh, BvhQuery};
pub use leaf::Leaf;
pub(crate) use leaf::outline;
pub(crate) use motion::MAX_SPEED;
pub use motion::{BodyMotion, MassProperties};
pub(crate) use polytope::{Polytope, VolumeMoments};
pub use region::Region;
pub use shape::Shape;
pub(crate) use solids::RayDirections;
pub use solids::{Solid, SolidEntry, SolidFilter, SolidHit, SolidShape, Solids, Stops};
pub(crate) use spatial_index::SpatialIndex;
pub(crate) use zone::{BoundingSphere, Parkable};
pub use zone::{Zone, ZoneVolume};
