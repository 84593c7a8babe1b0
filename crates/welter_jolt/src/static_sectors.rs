//! Builds static shapes of any size, as one Jolt shape for each sector.

use std::collections::BTreeMap;

use welter::glam::Vec3;
use welter::{Pose, Shape};

use crate::collider::{merged, static_parts};
use crate::sector::Sector;
use crate::{BodyCollider, Result, terrain};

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
    pub fn join<'a>(
        shapes: impl IntoIterator<Item = &'a Self>,
    ) -> Result<(BodyCollider<'a>, Vec<(Vec3, BodyCollider<'a>)>)> {
        let mut sectors = BTreeMap::<Sector, Vec<_>>::new();
        for (sector, shape) in shapes.into_iter().flat_map(|shape| &shape.0) {
            sectors.entry(*sector).or_default().push((shape, Pose::IDENTITY));
        }
        let middle = BodyCollider::new(sectors.remove(&Sector::default()).unwrap_or_default())?;
        let outer =
            sectors.into_iter().map(|(sector, parts)| Ok((sector.center(), BodyCollider::new(parts)?)));
        Ok((middle, outer.collect::<Result<_>>()?))
    }
}
