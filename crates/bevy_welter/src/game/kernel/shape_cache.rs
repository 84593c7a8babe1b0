//! Builds shapes without their bad parts, and only once where a level spawns many copies of a few.

use welter::{Displacement, Error, Result, Shape};

/// What [`Shape::salvage`] gives: what was built, and the error for the parts that were left out.
pub(crate) type Salvaged<T> = Result<(T, Option<Error>)>;

/// Gives a shape without the parts that make no sense for any use.
pub(crate) fn sound_parts(shape: &Shape) -> Salvaged<Shape> {
    shape.salvage(|shape| {
        for hull in shape.leaves()?.iter().filter(|leaf| matches!(leaf.shape, Shape::ConvexHull { .. })) {
            hull.hull_corners(Displacement::MAX_HULL_VERTICES)?;
        }
        Ok(shape.clone())
    })
}

/// What the last few shapes were built into.
pub(crate) struct ShapeCache<T>(Vec<(Shape, Salvaged<T>)>);

impl<T: Clone> ShapeCache<T> {
    /// How many of the latest shapes are compared, so that a level of unique shapes does not take quadratic time.
    const SEARCHED: usize = 32;

    pub fn new() -> Self {
        Self(Vec::new())
    }

    pub fn build(&mut self, shape: &Shape, build: impl Fn(&Shape) -> Result<T>) -> Salvaged<T> {
        if let Some((_, built)) = self.0.iter().rev().take(Self::SEARCHED).find(|(other, _)| other == shape) {
            return built.clone();
        }
        let built = shape.salvage(build);
        self.0.push((shape.clone(), built.clone()));
        built
    }
}
