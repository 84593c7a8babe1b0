//! The part of the world in which the game goes on, and what is parked outside it.
//!
//! Each step tests the active things against the zone's volumes. A parked thing is kept as a sphere in a
//! spatial index, which is searched only when a volume or a sphere has changed. Parked things therefore cost
//! nothing while the zone stands still.

mod joints;
mod saved;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use self::joints::Joints;
use super::{Bounds, SpatialIndex};
use crate::base::clone_in_place;
use crate::base::{
    Error, Id, MAX_CAPACITY, MAX_DISTANCE, OriginShift, PoolUse, Result, Scratch, check_point, check_range,
};
use crate::math::{Checksum, Hashable};

/// A volume of the active zone: all that is within `radius` of a box along the world's axes.
#[doc(alias = "anchor")]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
#[serde(deny_unknown_fields)]
pub struct ZoneVolume {
    /// How far the volume reaches beyond its box, in metres.
    pub radius: f32,
    /// The lengths of the box's sides, in metres.
    pub size: Vec3,
}

impl ZoneVolume {
    /// A ball.
    pub const fn sphere(radius: f32) -> Self {
        Self { radius, size: Vec3::ZERO }
    }

    /// A box along the world's axes.
    pub const fn cuboid(x: f32, y: f32, z: f32) -> Self {
        Self { radius: 0.0, size: Vec3::new(x, y, z) }
    }

    fn check(&self) -> Result<()> {
        check_range("radius", self.radius, 0.0..=MAX_DISTANCE)?;
        self.size.to_array().into_iter().try_for_each(|side| check_range("size", side, 0.0..=MAX_DISTANCE))
    }

    fn bounds(&self, center: Vec3) -> Bounds {
        Bounds::around(center, 0.5 * self.size + self.radius).padded()
    }

    /// Whether the volume, standing at `center`, comes within `reach` of a box.
    #[inline]
    fn reaches(&self, center: Vec3, bounds: Bounds, reach: f32) -> bool {
        // On each axis, this is the gap between the two boxes. It is negative where they overlap.
        let gap = (bounds.low - center).max(center - bounds.high) - 0.5 * self.size;
        gap.max(Vec3::ZERO).length_squared() <= (self.radius + reach) * (self.radius + reach)
    }
}

/// The sphere that stands for a thing in the tests against the zone.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct BoundingSphere {
    pub id: Id,
    pub center: Vec3,
    pub radius: f32,
}

impl BoundingSphere {
    pub const fn point(id: Id, center: Vec3) -> Self {
        Self { id, center, radius: 0.0 }
    }

    fn bounds(&self) -> Bounds {
        Bounds::around(self.center, Vec3::splat(self.radius))
    }
}

/// A system whose things can be parked.
pub(crate) trait Parkable {
    /// Adds the spheres of the system's active things that the zone does not keep.
    fn find_outside(&mut self, zone: &Zone, outside: &mut Vec<BoundingSphere>);

    fn park(&mut self, is_parked: &dyn Fn(Id) -> bool, zone: &Zone);

    /// Makes the things with these ids active again. The ids are in order, and may include other systems'
    /// things.
    fn resume(&mut self, ids: &[Id]);

    /// Gives the list of things that were moved or removed while parked. A removed one has no position.
    fn parked_moves(&mut self) -> &mut Vec<(Id, Option<Vec3>)>;
}

/// The volumes in which the game goes on. While there is no volume, the game goes on everywhere.
///
/// A body, a fire, a source of smoke, a wound or an actor that is more than [`MARGIN`](Self::MARGIN) outside
/// every volume is parked, in every system that has its id. No step visits it until a volume touches it
/// again.
///
/// ```
/// # use welter::{Environment, Fire, ZoneVolume, glam::Vec3};
/// let mut env = Environment::default();
/// let (player, camp) = (env.new_id(), env.new_id());
/// env.fires_mut().set_source(camp, &Fire::campfire(), Vec3::X * 500.0)?;
/// env.zone_mut().set_anchor(player, &ZoneVolume::sphere(80.0), Vec3::ZERO)?;
/// env.step();
/// assert!(env.zone().is_parked(camp));
/// env.zone_mut().set_anchor(player, &ZoneVolume::sphere(80.0), Vec3::X * 430.0)?;
/// env.step();
/// assert_eq!(env.zone().resumed(), [camp]);
/// # Ok::<(), welter::Error>(())
/// ```
#[doc(alias("simulation distance", "streaming", "culling", "area of interest"))]
#[derive(Debug)]
pub struct Zone {
    anchors: SpatialIndex<(ZoneVolume, Vec3)>,
    spheres: SpatialIndex<BoundingSphere>,
    /// The sum of the digests of the parked ids.
    digest: u64,
    /// Whether a volume or a sphere has changed since the spheres were last searched.
    is_dirty: bool,
    /// What the game has placed outside the zone since the last step.
    placed: Vec<BoundingSphere>,
    /// What the game has released since the last step.
    released: Vec<Id>,
    newly_parked: Vec<Id>,
    resumed: Vec<Id>,
    /// Whether `newly_parked` and `resumed` belong to a finished step, and so must be cleared before more is
    /// added.
    are_lists_final: bool,
    joints: Joints,
    leaders: Scratch<Vec<Id>>,
}

clone_in_place!(Zone {
    anchors,
    spheres,
    digest,
    is_dirty,
    placed,
    released,
    newly_parked,
    resumed,
    are_lists_final,
    joints,
    leaders
});

impl Zone {
    /// A thing is parked once it is this many metres outside the zone, so that one at the edge does not come
    /// and go.
    pub const MARGIN: f32 = 2.0;

    pub(crate) fn new(max_anchors: usize) -> Self {
        let (placed, released, newly_parked, resumed) = Default::default();
        // The parked ids need no limit of their own, since each is in some system's pool already.
        let (anchors, spheres) =
            (SpatialIndex::new("max_anchors", max_anchors), SpatialIndex::new("parked", MAX_CAPACITY));
        Self {
            anchors,
            spheres,
            digest: 0,
            is_dirty: false,
            placed,
            released,
            newly_parked,
            resumed,
            are_lists_final: false,
            joints: Joints::default(),
            leaders: Scratch::default(),
        }
    }

    /// Adds a volume around a position, or moves or changes the one with this id.
    pub fn set_anchor(&mut self, id: Id, volume: &ZoneVolume, position: Vec3) -> Result<()> {
        if self.anchors.get(id) != Some(&(*volume, position)) {
            volume.check().and(check_point("position", position))?;
            self.anchors.set(id, (*volume, position), volume.bounds(position))?;
            self.spheres.preallocate(BoundingSphere::point(id, position));
            self.is_dirty = true;
        }
        Ok(())
    }

    /// Removes a volume. When the last one is removed, everything is resumed.
    pub fn remove(&mut self, id: Id) -> Result<()> {
        self.anchors.remove(id).ok_or(Error::Unknown { field: "anchor", id })?;
        self.is_dirty = true;
        Ok(())
    }

    /// Removes every volume for which `keep` gives false.
    pub fn retain(&mut self, keep: impl FnMut(Id) -> bool) {
        let before = self.anchors.len();
        self.anchors.retain(keep);
        self.is_dirty |= self.anchors.len() < before;
    }

    /// How many volumes there are.
    pub fn anchor_count(&self) -> usize {
        self.anchors.len()
    }

    /// How many volumes were turned away because `max_anchors` existed already.
    pub fn refused(&self) -> u64 {
        self.anchors.usage().refused
    }

    /// Whether a point is in the zone.
    pub fn contains(&self, point: Vec3) -> bool {
        self.touches(point, 0.0)
    }

    /// Gives the position of something whose position no system is told in each tick. If the thing is parked,
    /// this moves it. If it is outside the zone, the next step parks it. It then stays parked until a volume
    /// reaches it, or it is released.
    pub fn place(&mut self, id: Id, position: Vec3) -> Result<()> {
        check_point("position", position)?;
        let is_outside = !self.touches(position, Self::MARGIN);
        if !self.follow(id, position) && is_outside {
            self.placed.push(BoundingSphere::point(id, position));
        }
        Ok(())
    }

    /// Resumes a parked thing in the next step, wherever it is. If it still exists and is still outside, the
    /// same step parks it again.
    pub fn release(&mut self, id: Id) {
        self.released.push(id);
    }

    /// Names the pairs of bodies that joints tie together, in any order, in place of the last list. What is joined, even by
    /// way of others, is parked only when all of it is outside, and is resumed as one. Leave out the joints to static bodies.
    #[doc(alias("constraint", "island"))]
    pub fn set_joints(&mut self, pairs: &[[Id; 2]]) {
        if self.joints.set(pairs) {
            let is_parked = |id: &Id| self.spheres.get(*id).is_some();
            for group in self.joints.groups().filter(|group| !group.clone().all(|id| is_parked(&id))) {
                self.released.extend(group.filter(is_parked));
            }
        }
    }

    /// The lowest id among a thing and all that is [joined](Self::set_joints) to it. A game that [places](Self::place) its
    /// things in turns must place those with the same leader in one tick.
    pub fn leader(&self, id: Id) -> Id {
        self.joints.leader(id).unwrap_or(id)
    }

    /// The things that are [joined](Self::set_joints) to any other, group by group.
    #[doc(hidden)]
    pub fn joined(&self) -> impl Iterator<Item = Id> {
        self.joints.groups().flatten()
    }

    /// Whether something is parked.
    pub fn is_parked(&self, id: Id) -> bool {
        self.spheres.get(id).is_some()
    }

    /// The ids of all that is parked, in order.
    pub fn parked(&self) -> impl Iterator<Item = Id> {
        self.spheres.iter().map(|(id, _)| id)
    }

    /// A digest of [`parked`](Self::parked). It is kept up to date, so asking costs nothing.
    #[doc(hidden)]
    pub fn parked_checksum(&self) -> Checksum {
        Checksum::of((self.spheres.len(), self.digest))
    }

    /// What the last step parked, in id order. Hold these bodies still before the physics engine steps.
    pub fn newly_parked(&self) -> &[Id] {
        &self.newly_parked
    }

    /// What the last step resumed, in id order. After a call of
    /// [`resume_parked`](crate::Environment::resume_parked), it is what that call resumed.
    pub fn resumed(&self) -> &[Id] {
        &self.resumed
    }

    pub(crate) fn usage(&self) -> PoolUse {
        self.anchors.usage()
    }

    /// Whether an active thing with this sphere stays active.
    #[inline]
    pub(crate) fn keeps(&self, sphere: &BoundingSphere) -> bool {
        self.touches(sphere.center, sphere.radius + Self::MARGIN)
    }

    #[inline]
    fn touches(&self, point: Vec3, reach: f32) -> bool {
        let point = Bounds { low: point, high: point };
        self.anchors.len() == 0
            || self
                .anchors
                .any(&point.grown(1.001 * reach), |_, (it, center)| it.reaches(*center, point, reach))
    }

    /// Moves a parked thing's sphere to `position` if the thing has left it, and says whether the thing is
    /// parked.
    pub(crate) fn follow(&mut self, id: Id, position: Vec3) -> bool {
        let Some(&sphere) = self.spheres.get(id) else { return false };
        if position.distance(sphere.center) > sphere.radius {
            self.set_sphere(BoundingSphere { center: position, ..sphere });
            self.is_dirty = true;
        }
        true
    }

    fn set_sphere(&mut self, sphere: BoundingSphere) -> bool {
        matches!(self.spheres.set(sphere.id, sphere, sphere.bounds()), Ok(None))
    }

    pub(crate) fn take_placed(&mut self) -> impl Iterator<Item = BoundingSphere> {
        self.placed.drain(..)
    }

    /// Unparks what has been released or reached by a volume, and fills `ids` with it in order.
    pub(crate) fn resume(&mut self, ids: &mut Vec<Id>) {
        if std::mem::take(&mut self.are_lists_final) {
            self.newly_parked.clear();
            self.resumed.clear();
        }
        ids.clear();
        ids.append(&mut self.released);
        if std::mem::take(&mut self.is_dirty) {
            self.find_reached(ids);
        }
        self.add_joined(ids);
        ids.sort_unstable();
        ids.retain(|&id| self.spheres.remove(id).is_some());
        self.digest = ids.iter().fold(self.digest, |sum, &id| sum.wrapping_sub(Checksum::of(id).to_bits()));
        self.resumed.extend_from_slice(ids);
        self.resumed.sort_unstable();
    }

    /// Adds the parked ids that a volume touches, in no stated order. With no volume left, that is all of
    /// them.
    fn find_reached(&self, ids: &mut Vec<Id>) {
        if self.anchors.len() == 0 {
            ids.extend(self.parked());
        }
        for (_, (volume, center)) in self.anchors.iter() {
            let padding = 0.01 + 1.0e-6 * (volume.radius + center.abs().max_element());
            self.spheres.any(&|bounds| volume.reaches(*center, bounds, padding), |_, sphere| {
                let point = Bounds { low: sphere.center, high: sphere.center };
                ids.extend(volume.reaches(*center, point, sphere.radius).then_some(sphere.id));
                false
            });
        }
    }

    /// Adds the parked things that are joined to any of `ids`, and the cargo that shares their spheres.
    fn add_joined(&mut self, ids: &mut Vec<Id>) {
        self.joints.leaders_of(ids.iter().copied(), &mut self.leaders);
        let joined = self.leaders.iter().flat_map(|&leader| self.joints.members(leader));
        for own in joined.filter_map(|id| self.spheres.get(id)) {
            self.spheres.any(&own.bounds(), |_, other| {
                ids.extend(((other.center, other.radius) == (own.center, own.radius)).then_some(other.id));
                false
            });
        }
    }

    /// Takes out of `outside`, which is in id order, whatever is joined to something that stays active. It says whether
    /// there was any.
    pub(crate) fn keep_joined(&mut self, outside: &mut Vec<BoundingSphere>) -> bool {
        self.joints.leaders_of(outside.iter().map(|sphere| sphere.id), &mut self.leaders);
        let stays =
            |id| outside.binary_search_by_key(&id, |it| it.id).is_err() && self.spheres.get(id).is_none();
        self.leaders.retain(|&leader| self.joints.members(leader).any(stays));
        let is_kept = |leader| self.leaders.binary_search(&leader).is_ok();
        outside.retain(|sphere| !self.joints.leader(sphere.id).is_some_and(is_kept));
        !self.leaders.is_empty()
    }

    /// Parks the things with these spheres, which are in id order. This ends the zone's work in a step.
    pub(crate) fn park(&mut self, spheres: &[BoundingSphere]) {
        for &sphere in spheres {
            // A parked thing that has joined another system is listed again. It keeps its old sphere, which
            // has followed its moves.
            if !self.is_parked(sphere.id) && self.set_sphere(sphere) {
                self.digest = self.digest.wrapping_add(Checksum::of(sphere.id).to_bits());
                self.newly_parked.push(sphere.id);
            }
        }
        self.are_lists_final = true;
        self.spheres.end_tick();
    }

    pub(crate) fn shift_origin(&mut self, shift: OriginShift) {
        self.anchors.move_all(|(volume, center)| {
            *center -= shift;
            volume.bounds(*center)
        });
        self.placed.iter_mut().for_each(|sphere| sphere.center -= shift);
        self.spheres.move_all(|sphere| {
            sphere.center -= shift;
            sphere.bounds()
        });
        self.is_dirty = true;
    }
}

impl Hashable for BoundingSphere {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add((self.id, (self.center, self.radius)));
    }
}

impl Hashable for Zone {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add((&self.placed[..], &self.released[..]));
        sum.add(self.anchors.digest(|(it, center)| Checksum::of((it.radius, [it.size, *center]))));
        sum.add(self.spheres.digest(|sphere| Checksum::of(sphere)));
        self.joints.pairs().iter().for_each(|&pair| sum.add(pair));
    }
}
