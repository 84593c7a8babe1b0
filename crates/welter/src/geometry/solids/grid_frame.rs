//! Places a heightfield or a grid of voxels in its shape, at any rotation, scale or shear, without copying its cells.

use glam::{Mat3, Vec3};
use serde::{Deserialize, Serialize};

use super::segment::{Segment, Slabs, Span};
use crate::base::{Error, Result, check_point, check_range};
use crate::geometry::{Bounds, Bounds4, BvhQuery};
use crate::math::{Checksum, Hashable};

/// The map `p ↦ basis p + origin` from a grid's frame to its shape's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "(Mat3, Vec3)", try_from = "(Mat3, Vec3)")]
pub(super) struct GridFrame {
    basis: Mat3,
    origin: Vec3,
    inverse: Mat3,
    is_identity: bool,
}

impl GridFrame {
    pub fn new(basis: Mat3, origin: Vec3) -> Result<Self> {
        check_point("position", origin)?;
        (0..3).try_for_each(|axis| check_range("scale", basis.col(axis).length(), 0.0..=2.0e6))?;
        let inverse = basis.try_inverse().filter(|inverse| inverse.abs_diff_eq(Mat3::ZERO, 1.0e9));
        let inverse = inverse.ok_or(Error::Invalid { field: "scale", problem: "flattens the shape" })?;
        Ok(Self { basis, origin, inverse, is_identity: basis == Mat3::IDENTITY && origin == Vec3::ZERO })
    }

    #[inline]
    pub fn place(&self, point: Vec3) -> Vec3 {
        self.basis * point + self.origin
    }

    /// A box in the shape's frame around one in the grid's.
    pub fn outside(&self, bounds: Bounds) -> Bounds {
        if self.is_identity { bounds } else { bounds.mapped(&self.basis, self.origin) }
    }

    /// Makes a query of the shape's frame answer for boxes in the grid's.
    pub fn query<'a>(&'a self, query: &'a impl BvhQuery) -> impl BvhQuery {
        GridQuery(self, query)
    }

    /// How many of the grid's units a metre of the shape's is, across each of the grid's three sets of planes.
    #[inline]
    fn units_per_metre(&self) -> Vec3 {
        Vec3::from([0, 1, 2].map(|axis| self.inverse.row(axis).length()))
    }

    /// Clips a segment in the shape's frame to a box in the grid's, with each face moved out by `padding` metres.
    #[inline]
    pub fn span(&self, cell: Bounds, segment: Segment, padding: f32) -> Option<Span> {
        let inside = Segment {
            from: self.inverse * (segment.from - self.origin),
            along: self.inverse * segment.along,
        };
        let padding = self.units_per_metre() * padding;
        Slabs::new(inside, 0.0).span(Bounds { low: cell.low - padding, high: cell.high + padding })
    }

    /// Gives the outward normal, of any length, of the face of a box that a point of the shape lies in.
    pub fn outward(&self, cell: Bounds, point: Vec3) -> Vec3 {
        let offset = self.inverse * (point - self.origin) - cell.center();
        let axis = ((offset.abs() - cell.half()) / self.units_per_metre()).max_position();
        self.inverse.row(axis) * offset[axis]
    }
}

struct GridQuery<'a, Q>(&'a GridFrame, &'a Q);

impl<Q: BvhQuery> BvhQuery for GridQuery<'_, Q> {
    #[inline]
    fn overlap_mask(&self, boxes: &Bounds4) -> u32 {
        let Self(frame, query) = self;
        if frame.is_identity {
            query.overlap_mask(boxes)
        } else {
            query.overlap_mask(&boxes.mapped(&frame.basis, frame.origin))
        }
    }

    #[inline]
    fn any_box<const N: usize>(
        &self,
        boxes: &[Bounds4; N],
        lanes: u32,
        visit: impl FnMut(usize) -> bool,
    ) -> bool {
        let Self(frame, query) = self;
        let mapped;
        let boxes = if frame.is_identity {
            boxes
        } else {
            mapped = boxes.map(|four| four.mapped(&frame.basis, frame.origin));
            &mapped
        };
        query.any_box(boxes, lanes, visit)
    }
}

impl From<GridFrame> for (Mat3, Vec3) {
    fn from(frame: GridFrame) -> Self {
        (frame.basis, frame.origin)
    }
}

impl TryFrom<(Mat3, Vec3)> for GridFrame {
    type Error = Error;

    fn try_from((basis, origin): (Mat3, Vec3)) -> Result<Self> {
        Self::new(basis, origin)
    }
}

impl Hashable for GridFrame {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add((self.basis, self.origin));
    }
}
