//! Shapes, and the convex hulls made from them.

mod hull;
mod leaf;
mod polytope;
mod shape;

pub use leaf::Leaf;
pub(crate) use leaf::outline;
pub(crate) use polytope::{Bulk, Polytope, bounds};
pub use shape::Shape;
