//! Builds what can be built of a shape that has bad parts.

use std::sync::Arc;

use glam::Vec3;

use super::Shape;
use crate::base::{Error, Result, check_point};

impl Shape {
    /// Gives the shape to `build`. If that refuses it, the parts that it refuses on their own are left out, as are a mesh's
    /// triangles that have a bad corner, and it is given the rest. The result then comes with the error for the whole.
    ///
    /// ```
    /// # use welter::{Displacement, Pose, Shape};
    /// let raft = [Shape::cuboid(2.0, 0.5, 3.0), Shape::sphere(f32::NAN)].map(|part| (Pose::IDENTITY, part));
    /// let (deck, skipped) = Shape::compound(raft).salvage(Displacement::new)?;
    /// assert!(deck.volume() == 3.0 && skipped.is_some_and(|error| error.field() == "radius"));
    /// # Ok::<(), welter::Error>(())
    /// ```
    pub fn salvage<T>(&self, build: impl Fn(&Self) -> Result<T>) -> Result<(T, Option<Error>)> {
        build(self).map(|whole| (whole, None)).or_else(|error| {
            let is_bounded = self.count_parts(0, &mut 0);
            let rest = is_bounded.then(|| self.usable_parts(&|part| build(part).is_ok())).flatten();
            rest.and_then(|rest| build(&rest).ok()).map(|rest| (rest, Some(error))).ok_or(error)
        })
    }

    /// Adds the shape's parts to `count`. It stops and gives false once they are too many or lie too deep.
    fn count_parts(&self, depth: usize, count: &mut usize) -> bool {
        depth <= Self::MAX_NESTING
            && match self {
                Self::Compound { parts } if !parts.is_empty() => {
                    parts.iter().all(|(_, part)| part.count_parts(depth + 1, count))
                }
                Self::Scaled { shape, .. } => shape.count_parts(depth + 1, count),
                _ => {
                    *count += 1;
                    *count <= Self::MAX_PARTS
                }
            }
    }

    /// Keeps the parts that pass `is_usable`. Each is tried in its place, since a pose or a scale may be what is wrong.
    fn usable_parts(&self, is_usable: &dyn Fn(&Self) -> bool) -> Option<Self> {
        match self {
            Self::Compound { parts } => {
                let kept = parts.iter().filter_map(|(pose, part)| {
                    Some((
                        *pose,
                        part.usable_parts(&|leaf| is_usable(&Self::compound([(*pose, leaf.clone())])))?,
                    ))
                });
                let parts: Arc<[_]> = kept.collect();
                (!parts.is_empty()).then_some(Self::Compound { parts })
            }
            Self::Scaled { shape, scale } => {
                Some(shape.usable_parts(&|leaf| is_usable(&leaf.clone().scaled(*scale)))?.scaled(*scale))
            }
            Self::Mesh { vertices, triangles } => Some(sound_mesh(vertices, triangles)).filter(is_usable),
            _ => is_usable(self).then(|| self.clone()),
        }
    }
}

/// Leaves out the triangles that have a corner which is missing or makes no sense.
fn sound_mesh(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Shape {
    let is_sound = |vertex: &Vec3| check_point("vertices", *vertex).is_ok();
    let has_corners =
        |corners: &[u32; 3]| corners.iter().all(|&it| vertices.get(it as usize).is_some_and(is_sound));
    Shape::mesh(
        vertices.iter().map(|vertex| if is_sound(vertex) { *vertex } else { Vec3::ZERO }),
        triangles.iter().copied().filter(has_corners),
    )
}
