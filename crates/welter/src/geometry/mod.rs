//! Shapes, their convex hulls, and the solid world made of them.

mod bounds;
mod hull;
mod leaf;
mod located;
mod motion;
mod polytope;
mod region;
mod shape;
mod solids;
mod tree;
mod zone;

pub(crate) use bounds::Bounds;
pub use leaf::Leaf;
pub(crate) use leaf::outline;
pub(crate) use located::Located;
pub(crate) use motion::MAX_SPEED;
pub use motion::{BodyMotion, MassProperties};
pub(crate) use polytope::{Bulk, Polytope};
pub use region::Region;
pub use shape::Shape;
pub(crate) use solids::{SavedSolids, Spokes};
pub use solids::{Solid, SolidEntry, SolidFilter, SolidHit, SolidShape, Solids, Stops};
pub(crate) use tree::{Quad, Reach, Tree};
pub(crate) use zone::{Parks, SavedZone, Spot};
pub use zone::{Zone, ZoneVolume};
