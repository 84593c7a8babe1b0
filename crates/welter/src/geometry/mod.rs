//! Shapes, their convex hulls, and the solid world made of them.

mod bounds;
mod hull;
mod leaf;
mod polytope;
mod shape;
mod solids;

pub(crate) use bounds::{Bounds, Tree};
pub use leaf::Leaf;
pub(crate) use leaf::outline;
pub(crate) use polytope::{Bulk, Polytope};
pub use shape::Shape;
pub use solids::{Filter, Hit, Solid, SolidShape, Solids, Stops};
