//! Keeps solids in a spatial index, with a running digest of them.

use glam::Vec3;

use super::primitive::Primitive;
use super::segment::Frame;
use super::solid::{Solid, Stops};
use crate::base::{Id, OriginShift, Result, Table, clone_in_place};
use crate::geometry::{Bounds, BvhQuery, Proxy, SpatialIndex};
use crate::math::{Checksum, Pose};

/// A solid that an actor owns is a part of a building or a vehicle if it is longer than this many metres.
const CHARACTER_SIZE: f32 = 2.5;

#[inline]
fn is_large(bounds: Bounds) -> bool {
    2.0 * bounds.half().max_element() > CHARACTER_SIZE
}

/// A solid, with what queries need of it worked out in advance.
#[derive(Clone, Debug)]
pub(super) struct SolidInstance {
    pub frame: Frame,
    /// Half the size of the shape, if it is one plain box. Most solids are, and a query then need not follow the shape's pointer.
    half: Option<Vec3>,
    /// Whether the solid is in the store of those that move: it has moved, or is a part of a body.
    pub moves: bool,
    pub id: Id,
    pub solid: Solid,
    pub bounds: Bounds,
    /// The shape's bounds, so that a move need not follow its pointer.
    pub own_bounds: Bounds,
    pub digest: u64,
    /// A digest of all but the pose, so that a move need not hash the rest again.
    unplaced: Checksum,
}

impl SolidInstance {
    pub fn new(id: Id, solid: Solid, has_moved: bool) -> Self {
        let frame = Frame::new(solid.pose);
        let own_bounds = solid.shape.bounds();
        let bounds = frame.outside(own_bounds);
        let mut unplaced = Checksum::of((id, solid.digest_without_pose()));
        // Having moved counts only where it changes a result, which is for what would otherwise be a building.
        if has_moved && solid.owner.is_some() && solid.body.is_none() && is_large(own_bounds) {
            unplaced.add(true);
        }
        let (half, moves) = (solid.shape.cuboid(), has_moved || solid.body.is_some());
        Self {
            frame,
            half,
            moves,
            id,
            digest: placed(unplaced, solid.pose),
            unplaced,
            solid,
            bounds,
            own_bounds,
        }
    }

    /// Moves the solid, keeps a sum that holds its digest true, and gives its new bounds.
    #[inline]
    fn set_pose(&mut self, pose: Pose, sum: &mut u64) -> Bounds {
        let (frame, digest) = (Frame::new(pose), placed(self.unplaced, pose));
        *sum = sum.wrapping_add(digest).wrapping_sub(self.digest);
        (self.solid.pose, self.frame, self.digest) = (pose, frame, digest);
        self.bounds = frame.outside(self.own_bounds);
        self.bounds
    }

    /// Whether the solid is someone's body or something that they carry, which stops no sound and casts no shadow in the fog.
    #[inline]
    pub fn is_character(&self) -> bool {
        self.solid.owner.is_some() && !is_large(self.own_bounds)
    }

    /// Whether the solid is nobody's, or is a part of an actor that is a building: it is large, and has never moved.
    #[inline]
    pub fn is_scenery(&self) -> bool {
        self.solid.owner.is_none() || (!self.moves && is_large(self.own_bounds))
    }

    /// Whether the solid is a moving thing that is small and stout, unlike a door or a shutter.
    #[inline]
    pub fn is_loose(&self) -> bool {
        let size = 2.0 * self.own_bounds.half();
        self.solid.body.is_some() && size.max_element() <= CHARACTER_SIZE.min(4.0 * size.min_element())
    }

    /// Whether the shape is a single convex part.
    #[inline]
    pub fn is_one_part(&self) -> bool {
        self.half.is_some() || self.solid.shape.is_one_part()
    }

    /// As [`SolidShape::any_part`](super::SolidShape::any_part).
    #[inline]
    pub fn any_part<Q: BvhQuery>(
        &self,
        query: impl FnOnce() -> Q,
        mut visit: impl FnMut(Primitive) -> bool,
    ) -> bool {
        match &self.half {
            Some(half) => visit(Primitive::Cuboid(half)),
            None => self.solid.shape.any_part(query, visit),
        }
    }

    /// A digest that changes when the solid does, unless that is only by an edit outside `area`.
    pub fn digest_within(&self, area: Bounds) -> u64 {
        let inside = area.mapped(&self.frame.inverse, -(self.frame.inverse * self.frame.origin));
        let near = self.solid.shape.digest_within(inside);
        near.map_or(self.digest, |near| Checksum::of(((self.id, self.solid.pose), near)).to_bits())
    }
}

/// All that a line of sight needs of a plain box that stands still and is nobody's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct PlainBox {
    pub frame: Frame,
    pub half: Vec3,
    pub stops: Stops,
    pub id: Id,
}

impl Proxy<SolidInstance> for Option<PlainBox> {
    fn of(&SolidInstance { frame, half, moves, id, ref solid, .. }: &SolidInstance) -> Self {
        let half = half.filter(|_| solid.enabled && solid.owner.is_none() && !moves)?;
        Some(PlainBox { frame, half, stops: solid.met_by(), id })
    }
}

/// Adds a pose to a digest, two numbers at a time.
#[inline]
fn placed(mut sum: Checksum, Pose { position, rotation }: Pose) -> u64 {
    // Adding zero turns -0 into +0, as a checksum does.
    let pair = |a: f32, b: f32| u64::from((a + 0.0).to_bits()) << 32 | u64::from((b + 0.0).to_bits());
    let ([x, y, z], [i, j, k, w]) = (position.to_array(), rotation.to_array());
    sum.add([pair(x, y), pair(z, w), pair(i, j), pair(k, 0.0)]);
    sum.to_bits()
}

#[derive(Debug)]
pub(super) struct Store {
    pub instances: SpatialIndex<SolidInstance, Option<PlainBox>>,
    /// The sum of every solid's digest, so that a checksum need not visit the solids.
    pub digest: u64,
}

clone_in_place!(Store { instances, digest });

impl Store {
    /// The setting that limits the number of solids.
    pub const SETTING: &str = "max_solids";

    pub fn new(capacity: usize) -> Self {
        Self { instances: SpatialIndex::new(Self::SETTING, capacity), digest: 0 }
    }

    pub fn of(table: Table<SolidInstance>) -> Result<Self> {
        let digest = table.iter().fold(0_u64, |sum, (_, instance)| sum.wrapping_add(instance.digest));
        let instances = SpatialIndex::from_saved(table, Self::SETTING, |_, instance| {
            let bounds = instance.bounds;
            Ok((instance, bounds))
        })?;
        Ok(Self { instances, digest })
    }

    pub fn len(&self) -> usize {
        self.instances.len()
    }

    /// Adds a solid, or replaces and returns the one with its id.
    pub fn set(&mut self, new: SolidInstance) -> Result<Option<SolidInstance>> {
        let (id, bounds, digest) = (new.id, new.bounds, new.digest);
        let old = self.instances.set(id, new, bounds)?;
        self.digest = self.digest.wrapping_add(digest).wrapping_sub(old.as_ref().map_or(0, |old| old.digest));
        Ok(old)
    }

    /// Moves the solid in a slot, and gives its new bounds.
    #[inline]
    pub fn set_pose(&mut self, slot: usize, pose: Pose) -> Bounds {
        self.instances.update(slot, |instance| instance.set_pose(pose, &mut self.digest))
    }

    pub fn remove(&mut self, id: Id) -> Option<SolidInstance> {
        self.instances.remove(id).inspect(|old| self.digest = self.digest.wrapping_sub(old.digest))
    }

    pub fn shift_origin(&mut self, shift: OriginShift) {
        self.instances.move_all(|instance| {
            let Pose { position, rotation } = instance.solid.pose;
            instance.set_pose(Pose { position: position - shift, rotation }, &mut self.digest)
        });
    }
}
