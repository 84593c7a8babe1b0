//! Builds shapes without their bad parts, and only once where a level spawns many copies of a few.

use bevy::math::Vec3;
use bevy::platform::collections::HashMap;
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

/// Where a mesh's vertices and triangles lie in memory, and the bits of its scale.
type MeshKey = ([usize; 2], [u32; 3]);

fn mesh_key(shape: &Shape) -> Option<MeshKey> {
    let (inner, scale) =
        if let Shape::Scaled { shape, scale } = shape { (&**shape, *scale) } else { (shape, Vec3::ONE) };
    let Shape::Mesh { vertices, triangles } = inner else { return None };
    Some(([vertices.as_ptr().addr(), triangles.as_ptr().addr()], scale.to_array().map(f32::to_bits)))
}

/// What some shapes were built into.
pub(crate) struct ShapeCache<T> {
    built: Vec<(Shape, Salvaged<T>)>,
    /// The place in `built` of each mesh, whose clones are found however many other shapes come between them.
    meshes: HashMap<MeshKey, usize>,
}

impl<T: Clone> ShapeCache<T> {
    /// How many of the latest shapes are compared, so that a level of unique shapes does not take quadratic time.
    const SEARCHED: usize = 32;

    pub fn new() -> Self {
        Self { built: Vec::new(), meshes: HashMap::new() }
    }

    pub fn build(&mut self, shape: &Shape, build: impl Fn(&Shape) -> Result<T>) -> Salvaged<T> {
        let key = mesh_key(shape);
        let clone = key.and_then(|key| self.meshes.get(&key)).map(|&index| &self.built[index]);
        let recent = || self.built.iter().rev().take(Self::SEARCHED).find(|(other, _)| other == shape);
        if let Some((_, built)) = clone.or_else(recent) {
            return built.clone();
        }
        let built = shape.salvage(build);
        self.meshes.extend(key.map(|key| (key, self.built.len())));
        self.built.push((shape.clone(), built.clone()));
        built
    }
}
