//! Shapes, and the convex hulls made from them.

mod hull;
mod polytope;
mod shape;

pub(crate) use polytope::{Bulk, Polytope, bounds};
pub use shape::{Leaf, Shape};
