//! Saves building the same shape many times over, as when a level spawns many copies of a few.

use welter::{Result, Shape};

/// What the last few shapes were built into.
pub(crate) struct ShapeCache<T>(Vec<(Shape, Result<T>)>);

impl<T: Clone> ShapeCache<T> {
    /// How many of the latest shapes are compared, so that a level of unique shapes does not take quadratic time.
    const SEARCHED: usize = 32;

    pub fn new() -> Self {
        Self(Vec::new())
    }

    pub fn build(&mut self, shape: &Shape, build: impl FnOnce(&Shape) -> Result<T>) -> Result<T> {
        if let Some((_, built)) = self.0.iter().rev().take(Self::SEARCHED).find(|(other, _)| other == shape) {
            return built.clone();
        }
        let built = build(shape);
        self.0.push((shape.clone(), built.clone()));
        built
    }
}
