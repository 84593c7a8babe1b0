//! Builds static shapes of any size, as one Jolt shape for each sector.

use std::collections::BTreeMap;

use oxijolt::limits::MAX_POSITION;
use welter::glam::Vec3;
use welter::{Pose, Shape};

use crate::collider::{merged, static_parts};
use crate::sector::Sector;
use crate::{BodyCollider, Result, terrain};

/// A body that is moved into the world stands this many metres inside its edge, so that its level can be moved a little.
const EDGE_ROOM: f32 = 8.0;

/// A static shape of any size, as one Jolt shape for each sector that it reaches into.
#[derive(Debug)]
pub struct StaticSectors(Vec<(Sector, oxijolt::Shape)>);

impl StaticSectors {
    /// Builds a shape as [`static_collider`](crate::static_collider) does.
    pub fn new(shape: &Shape) -> Result<Self> {
        let mut sectors = BTreeMap::<Sector, Vec<_>>::new();
        for (sector, part, pose) in static_parts(shape)? {
            sectors
                .entry(sector)
                .or_default()
                .push((part, Pose::new(pose.position - sector.center(), pose.rotation)));
        }
        let mut merged_sectors = Vec::with_capacity(sectors.len().max(1));
        if !sectors.contains_key(&Sector::default()) {
            merged_sectors.push((Sector::default(), terrain::nothing()?));
        }
        for (sector, parts) in sectors {
            merged_sectors.push((sector, merged(parts)?));
        }
        Ok(Self(merged_sectors))
    }

    /// Joins shapes that are in one frame. It gives the collider of a body at that frame's origin, and the colliders of the
    /// further bodies that are needed, each with its position in the frame.
    ///
    /// `pose` is where the frame is in the world. A further body is put inside the edge of Jolt's world if its shape can be
    /// reached from there. Leave out the others.
    pub fn join<'a>(
        pose: Pose,
        shapes: impl IntoIterator<Item = &'a Self>,
    ) -> Result<(BodyCollider<'a>, Vec<(Vec3, BodyCollider<'a>)>)> {
        let mut sectors = BTreeMap::<Sector, Vec<_>>::new();
        for (sector, shape) in shapes.into_iter().flat_map(|shape| &shape.0) {
            sectors.entry(*sector).or_default().push((shape, Pose::IDENTITY));
        }
        let middle = BodyCollider::new(sectors.remove(&Sector::default()).unwrap_or_default())?;
        let outer = sectors.into_iter().map(|(sector, parts)| {
            let (center, limit) =
                (pose.transform_point(sector.center()), Vec3::splat(MAX_POSITION - EDGE_ROOM));
            let inward = pose.basis().mul_transpose_vec3(center.clamp(-limit, limit) - center);
            let moved = parts.iter().map(|&(shape, _)| (shape, Pose::at(-inward))).collect();
            match BodyCollider::new(moved) {
                Ok(collider) => Ok((sector.center() + inward, collider)),
                // Jolt refuses a shape that reaches so far from the edge.
                Err(_) => Ok((sector.center(), BodyCollider::new(parts)?)),
            }
        });
        Ok((middle, outer.collect::<Result<_>>()?))
    }
}
