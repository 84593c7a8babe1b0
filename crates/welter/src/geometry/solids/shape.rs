//! A shape that is ready for segment queries.

use std::sync::Arc;

use glam::Vec3;

use super::member::{Member, digests_of};
use super::part::Part;
use super::primitive::Primitive;
use crate::base::{Result, check_count};
use crate::geometry::{Bounds, Bvh, BvhQuery, Leaf, Shape};
use crate::math::Checksum;

/// A [`Shape`] made ready for segment queries. It never changes, and clones share it.
///
/// Primitives, hulls, voxels and half-spaces are filled. A mesh or a heightfield is only its triangles, which block from both
/// sides, so it need not be watertight. A round shape that is stretched out of round is faceted.
#[derive(Clone, Debug)]
pub struct SolidShape {
    data: Arc<ShapeData>,
}

#[derive(Debug)]
struct ShapeData {
    members: Vec<Member>,
    /// A tree over the members, if there is more than one.
    bvh: Option<Bvh>,
    bounds: Bounds,
    digest: Checksum,
    /// Which of the members are heightfields or voxels, which can be edited.
    grids: Vec<usize>,
    /// A digest of all the other members.
    fixed_digest: Checksum,
}

impl SolidShape {
    /// Checks a shape and builds its tree. For a large mesh this takes time, so share the result. A heightfield or voxels have
    /// their tree already, and take none.
    pub fn new(shape: &Shape) -> Result<Self> {
        let leaves = shape.leaves()?;
        let triangles =
            |leaf: &Leaf| if let Shape::Mesh { triangles, .. } = leaf.shape { triangles.len() } else { 0 };
        check_count(
            "triangles",
            leaves.iter().map(triangles).fold(0, usize::saturating_add),
            0..=Shape::MAX_POINTS,
        )?;
        Self::of_members(leaves.into_iter().map(Member::new).collect::<Result<_>>()?)
    }

    pub(super) fn of_members(members: Vec<Member>) -> Result<Self> {
        check_count("parts", members.len(), 1..=Shape::MAX_PARTS)?;
        members.iter().try_for_each(Member::check)?;
        let boxes = || members.iter().map(Member::bounds);
        let bvh = (members.len() > 1).then(|| Bvh::new(boxes().enumerate()));
        let (bounds, [fixed_digest, digest]) =
            (boxes().fold(Bounds::EMPTY, Bounds::union), digests_of(&members));
        let grids = (0..members.len()).filter(|&index| members[index].is_grid()).collect();
        Ok(Self { data: Arc::new(ShapeData { members, bvh, bounds, digest, grids, fixed_digest }) })
    }

    pub(super) fn members(&self) -> &[Member] {
        &self.data.members
    }

    pub(super) fn digest(&self) -> Checksum {
        self.data.digest
    }

    #[inline]
    pub(super) fn bounds(&self) -> Bounds {
        self.data.bounds
    }

    /// Whether the shape is a single convex part.
    #[inline]
    pub(super) fn is_one_part(&self) -> bool {
        matches!(self.members(), [Member::Convex(_)])
    }

    /// As [`Bvh::any`], over the convex pieces. A single part is offered without making the query.
    #[inline]
    pub(super) fn any_part<Q: BvhQuery>(
        &self,
        query: impl FnOnce() -> Q,
        mut visit: impl FnMut(Primitive) -> bool,
    ) -> bool {
        match self.members() {
            [Member::Convex(part)] => visit(Primitive::Part(part)),
            _ => self.any_of_many(&query(), &mut visit),
        }
    }

    /// Half the size of the shape, if it is one plain box.
    pub(super) fn cuboid(&self) -> Option<Vec3> {
        match self.members() {
            [Member::Convex(Part::Cuboid { frame, half })] if frame.is_identity() => Some(*half),
            _ => None,
        }
    }

    fn any_of_many(&self, query: &impl BvhQuery, visit: &mut dyn FnMut(Primitive) -> bool) -> bool {
        let mut visit_member = |index: usize| self.members()[index].any_primitive(query, visit);
        match &self.data.bvh {
            Some(bvh) => bvh.any(query, visit_member),
            None => visit_member(0),
        }
    }

    fn grids(&self) -> impl ExactSizeIterator<Item = &Member> {
        self.data.grids.iter().map(|&index| &self.members()[index])
    }

    /// If the shape differs from `old` only by edits of its heightfields or voxels, visits boxes around those, and gives true.
    /// It may have visited some even if it gives false.
    pub(super) fn visit_edits(&self, old: &Self, mut visit: impl FnMut(Bounds)) -> bool {
        (self.data.fixed_digest, self.grids().len()) == (old.data.fixed_digest, old.grids().len())
            && self.grids().zip(old.grids()).all(|(new, old)| new.visit_edits(old, &mut visit))
    }

    /// If the shape has heightfields or voxels, gives a digest that leaves out their cells far from `area`.
    pub(super) fn digest_within(&self, area: Bounds) -> Option<Checksum> {
        let near = self.grids().filter(|grid| grid.bounds().overlaps(area));
        let add = |sum: Checksum, grid: &Member| Checksum::of((sum, grid.digest_within(area)));
        (self.grids().len() > 0).then(|| near.fold(self.data.fixed_digest, add))
    }
}

impl PartialEq for SolidShape {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.data, &other.data) || self.data.digest == other.data.digest
    }
}
