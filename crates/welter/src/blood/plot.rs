//! The cells that marks are kept in. A cell lies in its solid's frame, so its marks move with the solid.

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::mark::Mark;
use crate::base::Id;
use crate::geometry::{Bounds, SolidFilter, Solids, Stops};
use crate::math::Pose;

/// The side of a cell, in metres. A full list of pools covers one, so even then hardly a stain is out of reach.
pub(super) const CELL: f32 = 2.0;
/// A line along a surface is tried this far off it, in metres.
pub(super) const CLEARANCE: f32 = 0.015;
/// This index ends a plot's linked list of marks.
pub(super) const END: u32 = u32::MAX;

/// One cell of a solid or of the ground plane, with the marks in it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Plot {
    /// `None` is the ground plane.
    pub solid: Option<Id>,
    /// Where its frame was at the last step.
    pub pose: Pose,
    /// Whether its solid is a part of an actor.
    pub(super) is_worn: bool,
    pub(super) cell: [i64; 3],
    /// The box around its marks, in its frame.
    pub(super) bounds: Bounds,
    /// The first and last of its marks, which form a linked list.
    #[serde(skip)]
    pub(super) ends: [u32; 2],
}

impl Plot {
    /// Where its frame lies in its solid's, which is turned the same way.
    pub fn corner(&self) -> Vec3 {
        Vec3::from(self.cell.map(|cell| cell as f32 * CELL))
    }

    /// The same to the last bit, which matters for the ground plane far from the first origin.
    pub(super) fn exact_corner(&self) -> DVec3 {
        DVec3::from(self.cell.map(|cell| cell as f64)) * f64::from(CELL)
    }

    /// How far its marks reach from its frame's origin, in metres.
    pub fn reach(&self) -> f32 {
        self.bounds.low.abs().max(self.bounds.high.abs()).length()
    }

    /// Whether it holds no marks, and waits to be used again.
    pub fn is_empty(&self) -> bool {
        self.ends[0] == END
    }

    /// Moves the plot's pose to where its solid is, and says whether that solid still exists.
    pub(super) fn follow(&mut self, solids: &Solids, origin: DVec3) -> bool {
        self.pose = match self.solid.map(|id| solids.get(id)) {
            None => Pose::at((self.exact_corner() - origin).as_vec3()),
            Some(Ok(solid)) => {
                self.is_worn = solid.owner.is_some();
                Pose::new(solid.pose.transform_point(self.corner()), solid.pose.rotation)
            }
            Some(Err(_)) => return false,
        };
        true
    }

    pub(super) fn inside(&self, point: Vec3) -> Vec3 {
        self.pose.basis().mul_transpose_vec3(point - self.pose.position)
    }

    /// Whether a solid that is no actor stands between a point of a mark and a point of the world.
    pub(super) fn is_occluded(&self, mark: &Mark, spot: Vec3, point: Vec3, solids: &Solids) -> bool {
        let from = self.pose.transform_point(spot + mark.normal * CLEARANCE);
        solids.unowned_separates(from, point, &SolidFilter::new(Stops::BLOOD))
    }
}
