//! Finds where and how fast a body went in or out of a water between two ticks.
//!
//! A tick later a fast body is far past the surface, and may have been stopped by the bed or have gone right through a pool. So
//! the way of its lowest point since the last tick is cast against the waters' surfaces, sides and floors.

use glam::{Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::body::Push;
use super::path::{CLEARANCE, Dive, Path};
use crate::base::{Clock, Id, MAX_SAVED_DISTANCE, Result, Tick, check_vector};
use crate::geometry::{BodyMotion, MAX_SPEED};
use crate::math::{Checksum, Hashable, Pose};
use crate::water::{Displacement, WaterHit, Waters};

/// A body that moves less than this many metres in a tick is seen at the surface closely enough without a cast.
const LEAST_MOVE: f32 = 1.0e-3;
/// A body has been put somewhere else if it has come this many metres farther than twice its speed would take it.
const TELEPORT_SLACK: f32 = 0.1;
/// An engine lets a fast body sink up to this many metres into the ground before it stops it.
const BED_GIVE: f32 = 1.0;

/// A body on its way through a surface.
#[derive(Clone, Copy, Debug)]
pub(super) struct Crossing {
    pub water: Id,
    /// The point on the surface over or under the body's centre.
    pub position: Vec3,
    pub velocity: Vec3,
    /// The water's own velocity there.
    pub flow: Vec3,
}

/// Where a body was at the start of a tick, and the velocity that it set out with.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Departure {
    pub pose: Pose,
    pub velocity: Vec3,
    tick: Tick,
    /// Whether the body was spawned there, at some time before its first step. `tick` then means nothing.
    #[serde(default)]
    is_spawn: bool,
}

impl Departure {
    pub fn of_spawn(pose: Pose, velocity: Vec3) -> Self {
        Self { pose, velocity, tick: 0, is_spawn: true }
    }

    pub fn check(&self) -> Result<()> {
        check_vector("position", self.pose.position, MAX_SAVED_DISTANCE)?;
        Pose::new(Vec3::ZERO, self.pose.rotation).check().and(check_vector(
            "velocity",
            self.velocity,
            MAX_SPEED,
        ))
    }
}

/// One body in one tick.
pub(super) struct BodyStep<'a> {
    pub id: Id,
    pub motion: &'a BodyMotion,
    pub push: Option<&'a Push>,
    pub displacement: &'a Displacement,
    pub waters: &'a Waters,
    pub clock: &'a Clock,
    /// Whether the body is in a compartment. That may have moved, so the body's way since the last tick may seem to lie outside it.
    pub is_sheltered: bool,
}

impl BodyStep<'_> {
    /// How a body with mass sets out in this tick, unless it all but stands still.
    #[inline]
    pub fn departure(&self) -> Option<Departure> {
        let BodyMotion { pose, linear_velocity: velocity, .. } = *self.motion;
        (self.motion.mass.is_some() && self.moves(velocity)).then(|| Departure {
            pose,
            velocity,
            tick: self.clock.tick(),
            is_spawn: false,
        })
    }

    /// How a sensor set out, which was at `position` in the tick `tick`.
    #[inline]
    pub fn sensor_departure(&self, position: Vec3, velocity: Vec3, tick: Tick) -> Option<Departure> {
        let pose = Pose::new(position, self.motion.pose.rotation);
        (self.is_last(tick) && self.moves(velocity)).then_some(Departure {
            pose,
            velocity,
            tick,
            is_spawn: false,
        })
    }

    /// Whether the body has come here in one step from that departure.
    #[inline]
    pub fn follows(&self, departure: &Departure) -> bool {
        let swing = self.motion.angular_velocity.length() * self.center().length() * self.seconds();
        let moved = departure.pose.position.distance(self.motion.pose.position);
        (departure.is_spawn || self.is_last(departure.tick))
            && self.can_travel(moved - 2.0 * swing, departure.velocity)
    }

    #[inline]
    fn is_last(&self, tick: Tick) -> bool {
        self.clock.tick().checked_sub(tick) == Some(1)
    }

    #[inline]
    fn moves(&self, velocity: Vec3) -> bool {
        (velocity * self.seconds()).length_squared() > LEAST_MOVE * LEAST_MOVE
    }

    /// Whether a body that set out at `velocity` could have come `distance` metres in one step.
    fn can_travel(&self, distance: f32, velocity: Vec3) -> bool {
        let speed = velocity.length().max(self.motion.linear_velocity.length());
        distance <= 2.0 * speed * self.seconds() + TELEPORT_SLACK
    }

    #[inline]
    fn seconds(&self) -> f32 {
        self.clock.step_seconds() * self.motion.time_scale
    }

    /// The centre of mass, or a sensor's centre, in the body's frame.
    fn center(&self) -> Vec3 {
        self.motion.mass.map_or(self.displacement.center(), |mass| mass.center)
    }

    fn bottom(&self, pose: Pose) -> Vec3 {
        self.displacement.bottom(pose, self.center())
    }

    /// Whether the body is under a water's floor by no more than it can have sunk into a bed there.
    pub fn is_just_under(&self, water: Id) -> bool {
        let center = self.motion.pose.transform_point(self.displacement.center());
        let floor =
            self.waters.entries.get(water).and_then(|entry| entry.surface.instance.floor(center.xz()));
        floor.is_some_and(|floor| (0.0..BED_GIVE).contains(&(floor - center.y)))
    }

    /// What gravity adds to the body's velocity in one step.
    fn fall(&self) -> Vec3 {
        self.motion.mass.map_or(Vec3::ZERO, |mass| mass.gravity * mass.free_axes()[0]) * self.seconds()
    }

    fn path(&self, from: Vec3, to: Vec3) -> Path<'_> {
        Path { waters: self.waters, from, to }
    }

    fn crossing(&self, hit: WaterHit, velocity: Vec3) -> Crossing {
        let sample = self.waters.sample(hit.point).ok().flatten();
        Crossing {
            water: hit.water,
            position: hit.point,
            velocity,
            flow: sample.map_or(Vec3::ZERO, |it| it.velocity),
        }
    }

    /// The crossing at a share of a path that the body set out on at `velocity`.
    fn crossing_on(&self, path: &Path, water: Id, share: f32, velocity: Vec3) -> Crossing {
        let (position, flow) = path.surface_at(water, share);
        Crossing { water, position, velocity: velocity + self.fall() * share, flow }
    }

    /// The way that the body's lowest point has taken since a departure.
    fn path_since(&self, departure: &Departure) -> Path<'_> {
        self.path(self.bottom(departure.pose), self.bottom(self.motion.pose))
    }

    /// Finds where a path from a departure first goes down through a water's surface.
    fn surface_entry(&self, path: Path, departure: &Departure, water: Id) -> Option<Crossing> {
        let is_entry = |hit: &WaterHit| hit.water == water && hit.normal.dot(path.to - path.from) < 0.0;
        let (hit, share) = path.hits().find(|(hit, _)| is_entry(hit))?;
        Some(self.crossing(hit, departure.velocity + self.fall() * share))
    }

    /// As [`surface_entry`](Self::surface_entry), on the way that the body set out on. That is asked before the way that it
    /// took, since the bed may have stopped it or turned it aside after it went in.
    fn intended_entry(&self, departure: &Departure, water: Id) -> Option<Crossing> {
        let from = self.bottom(departure.pose);
        let flight = (departure.velocity + 0.5 * self.fall()) * self.seconds();
        self.surface_entry(self.path(from, from + flight), departure, water)
    }

    /// Gives the entry of a body that is wet `now`. If it `has_passed` through water on the way, the first surface that it met
    /// was not this entry's.
    pub fn entry(&self, departure: &Departure, now: Crossing, has_passed: bool) -> Crossing {
        let taken = self.path_since(departure);
        let through_surface = || {
            self.intended_entry(departure, now.water)
                .or_else(|| self.surface_entry(taken, departure, now.water))
        };
        let through_anything = |path: Path| {
            let mut last = None;
            path.visit_dives(|dive| last = Some(dive).filter(|dive| dive.water == now.water).or(last));
            Some(self.crossing_on(&path, now.water, last?.entry?, departure.velocity))
        };
        let first = if has_passed { None } else { through_surface() };
        // With no crossing at all, a wave or a side has met the body off its centre.
        first.or_else(|| through_anything(taken)).unwrap_or(Crossing { velocity: departure.velocity, ..now })
    }

    /// Visits the entry and the exit of each water that the body has gone right through since its departure. `near` is the water
    /// that it is close to now, and whether it is wet. For a slow body, its own state answers for that one.
    #[inline]
    pub fn visit_passages(
        &self,
        departure: &Departure,
        near: Option<(Id, bool)>,
        mut visit: impl FnMut(Crossing, Crossing),
    ) {
        let (start, end) = (departure.pose.position, self.motion.pose.position);
        let (distance, wet) = (start.distance(end), near.and_then(|(water, is_wet)| is_wet.then_some(water)));
        let except = near.map(|(water, _)| water).filter(|_| distance < CLEARANCE);
        // The point that is cast lies under the body's centre, which may be off to one side.
        let radius = 0.5 * distance + self.displacement.radius() + self.center().length();
        if !self.is_sheltered && self.waters.may_reach(start.midpoint(end), radius, except) {
            let is_new = |dive: &Dive| Some(dive.water) != except;
            let (taken, mut is_first) = (self.path_since(departure), true);
            self.visit_whole_dives(&taken, departure.velocity, wet, is_new, |entry, exit| {
                let is_from_above = std::mem::take(&mut is_first) && taken.from.y > entry.position.y;
                let intended = is_from_above.then(|| self.intended_entry(departure, entry.water));
                visit(intended.flatten().unwrap_or(entry), exit);
            });
        }
    }

    /// Visits the two ends of each dive that passes `is_new` and is over. The last is not over if the body is still `wet` in its
    /// water, whatever its lowest point has done.
    fn visit_whole_dives(
        &self,
        path: &Path,
        velocity: Vec3,
        wet: Option<Id>,
        mut is_new: impl FnMut(&Dive) -> bool,
        mut visit: impl FnMut(Crossing, Crossing),
    ) {
        let mut finish = |dive: Dive| {
            let crossing = |share: f32| self.crossing_on(path, dive.water, share, velocity);
            dive.exit.into_iter().for_each(|exit| visit(crossing(dive.entry.unwrap_or(0.0)), crossing(exit)));
        };
        let mut last = None;
        path.visit_dives(|dive| {
            std::mem::replace(&mut last, Some(dive).filter(&mut is_new)).into_iter().for_each(&mut finish);
        });
        last.filter(|dive| Some(dive.water) != wet).into_iter().for_each(finish);
    }

    /// The way of a body's lowest point from `depth` metres under `last`, unless the body has been put where it is.
    fn path_from(&self, last: &Crossing, depth: f32) -> Option<Path<'_>> {
        let path = self.path(last.position - Vec3::Y * depth, self.bottom(self.motion.pose));
        (!self.is_sheltered && self.can_travel(path.from.distance(path.to), last.velocity)).then_some(path)
    }

    /// Gives the exit of a body that has just become dry. `last` is how it lay in the tick before, with its lowest point `depth`
    /// metres down.
    pub fn surfacing(&self, last: Crossing, depth: f32) -> Crossing {
        let Some(path) = self.path_from(&last, depth) else { return last };
        if let Some((hit, _)) = path.hits().find(|(hit, _)| hit.water == last.water) {
            return Crossing { position: hit.point, ..last };
        }
        // The body has gone out through a side or the floor.
        let mut first = None;
        path.visit_dives(|dive| first = first.or(Some(dive)));
        let exit = first.filter(|dive| dive.water == last.water).and_then(|dive| dive.exit);
        exit.map_or(last, |share| Crossing { position: path.surface_at(last.water, share).0, ..last })
    }

    /// As [`visit_passages`](Self::visit_passages), for a body that was wet in the tick before as [`surfacing`](Self::surfacing)
    /// has it. If the body is `wet` in another water by now, it gives the entry to that.
    pub fn visit_later_passages(
        &self,
        (last, depth): (Crossing, f32),
        wet: Option<Id>,
        visit: impl FnMut(Crossing, Crossing),
    ) -> Option<Crossing> {
        let path = self.path_from(&last, depth).filter(|path| path.from.distance(path.to) >= CLEARANCE)?;
        let mut latest = None;
        let is_new = |dive: &Dive| latest.replace(*dive).is_some() || dive.water != last.water;
        self.visit_whole_dives(&path, last.velocity, wet, is_new, visit);
        let dive = latest.filter(|dive| Some(dive.water) == wet)?;
        Some(self.crossing_on(&path, dive.water, dive.entry?, last.velocity))
    }

    /// Whether a body whose centre has gone from under one point of a surface to under another can have been out of the water
    /// on the way.
    #[inline]
    pub fn may_have_hopped(&self, from: Vec3, to: Vec3) -> bool {
        let least = CLEARANCE + 2.0 * self.displacement.radius();
        from.distance_squared(to) > least * least
    }

    /// Visits each exit and the entry after it, of a body that is in the same water as it was in the tick before. It may have
    /// crossed an island since, or the land in a river's bend. The arguments are as for [`surfacing`](Self::surfacing).
    pub fn visit_hops(&self, last: Crossing, depth: f32, mut visit: impl FnMut(Crossing, Crossing)) {
        let Some(path) = self.path_from(&last, depth) else { return };
        let mut ends = None;
        path.visit_dives(|dive| {
            ends = Some([ends.map_or(dive.water, |[first, _]: [Id; 2]| first), dive.water])
        });
        if ends != Some([last.water; 2]) {
            return;
        }
        let (crossing, mut before) =
            (|water, share| self.crossing_on(&path, water, share, last.velocity), None);
        path.visit_dives(|dive| {
            if let Some(Dive { water, exit: Some(exit), .. }) = before.replace(dive)
                && let Some(entry) = dive.entry
            {
                visit(crossing(water, exit), crossing(dive.water, entry));
            }
        });
    }
}

impl Hashable for Departure {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(((self.pose, self.velocity), if self.is_spawn { Tick::MAX } else { self.tick }));
    }
}
