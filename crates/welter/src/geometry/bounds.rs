//! Axis-aligned boxes, and the tree of them that proposes candidates.

use glam::{Mat3, Vec3};
use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace, TraversalAction};
use serde::{Deserialize, Serialize};

use crate::base::{MAX_DISTANCE, Result, check_vector, require};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Bounds {
    pub low: Vec3,
    pub high: Vec3,
}

impl Bounds {
    pub const EMPTY: Self = Self { low: Vec3::MAX, high: Vec3::MIN };

    pub fn of(points: &[Vec3]) -> Self {
        points.iter().fold(Self::EMPTY, |all, &point| all.union(Self { low: point, high: point }))
    }

    #[inline]
    pub fn around(center: Vec3, half: Vec3) -> Self {
        Self { low: center - half, high: center + half }
    }

    pub fn center(self) -> Vec3 {
        0.5 * (self.low + self.high)
    }

    pub fn half(self) -> Vec3 {
        0.5 * (self.high - self.low)
    }

    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    #[inline]
    pub fn grown(self, margin: f32) -> Self {
        Self { low: self.low - margin, high: self.high + margin }
    }

    /// The box around this one after the map `p ↦ basis p + origin`.
    pub fn mapped(self, basis: &Mat3, origin: Vec3) -> Self {
        Self::around(*basis * self.center() + origin, basis.abs() * self.half())
    }

    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        (self.low.cmple(other.high) & other.low.cmple(self.high)).all()
    }

    pub fn contains(self, other: Self) -> bool {
        (self.low.cmple(other.low) & other.high.cmple(self.high)).all()
    }

    pub fn check(self) -> Result<()> {
        // A large shape may reach past the farthest position.
        let limit = 4.0 * MAX_DISTANCE;
        check_vector("bounds", self.low, limit).and(check_vector("bounds", self.high, limit))?;
        require("bounds", self.low.cmple(self.high).all())
    }

    fn for_parry(self) -> Aabb {
        Aabb::new(self.low, self.high)
    }
}

/// Parry's tree over numbered boxes. Its layout may differ between runs, so no result may depend
/// on the order in which it offers them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tree(Bvh, Litter);

/// A removal leaves a dead node in Parry's tree, until a refit sweeps them all out.
#[derive(Clone, Default)]
struct Litter {
    nodes: u32,
    workspace: BvhWorkspace,
}

impl std::fmt::Debug for Litter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} dead nodes", self.nodes)
    }
}

impl Tree {
    pub fn new(boxes: impl Iterator<Item = (usize, Bounds)>) -> Self {
        Self(
            Bvh::from_iter(
                BvhBuildStrategy::Binned,
                boxes.map(|(index, bounds)| (index, bounds.for_parry())),
            ),
            Litter::default(),
        )
    }

    pub fn insert(&mut self, index: usize, bounds: Bounds) {
        self.0.insert(bounds.for_parry(), index as u32);
    }

    pub fn remove(&mut self, index: usize) {
        let Self(tree, litter) = self;
        tree.remove(index as u32);
        litter.nodes += 1;
        if litter.nodes > 2 + tree.leaf_count() / 32 {
            tree.refit(&mut litter.workspace);
            litter.nodes = 0;
        }
    }

    /// Offers each box that `reaches` accepts, until `visit` gives true. It returns whether that happened.
    #[inline]
    pub fn any(&self, reaches: impl Fn(Bounds) -> bool, mut visit: impl FnMut(usize) -> bool) -> bool {
        let mut found = false;
        self.0.traverse(|node| {
            if !reaches(Bounds { low: node.mins(), high: node.maxs() }) {
                return TraversalAction::Prune;
            }
            found = node.leaf_data().is_some_and(|index| visit(index as usize));
            if found { TraversalAction::EarlyExit } else { TraversalAction::Continue }
        });
        found
    }
}
