//! Finds where and how fast a body went through a water's surface between two ticks.
//!
//! A tick later a fast body is far past the surface, and may have been stopped by the bed or have gone right through a pool. So
//! the way of its lowest point since the last tick is cast against the waters.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::body::Push;
use crate::base::{Clock, Id, MAX_SAVED_DISTANCE, Result, Tick, check_vector};
use crate::geometry::{BodyMotion, MAX_SPEED};
use crate::math::{Checksum, Hashable, Pose};
use crate::water::{Displacement, WaterHit, Waters};

/// A body that moves less than this many metres in a tick is seen at the surface closely enough without a cast.
const LEAST_MOVE: f32 = 1.0e-3;
/// A body has been put somewhere else if it has come this many metres farther than twice its speed would take it.
const TELEPORT_SLACK: f32 = 0.1;
/// A cast goes on from this many metres past each surface that it meets.
const PAST_SURFACE: f32 = 0.01;
/// At most this many surfaces are looked for on a body's way through one tick.
const MAX_SURFACES: usize = 8;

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
    velocity: Vec3,
    tick: Tick,
}

impl Departure {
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
        })
    }

    /// How a sensor set out, which was at `position` in the tick `tick`.
    #[inline]
    pub fn sensor_departure(&self, position: Vec3, velocity: Vec3, tick: Tick) -> Option<Departure> {
        let pose = Pose::new(position, self.motion.pose.rotation);
        (self.is_last(tick) && self.moves(velocity)).then_some(Departure { pose, velocity, tick })
    }

    /// Whether the body has come here in one step from that departure.
    #[inline]
    pub fn follows(&self, departure: &Departure) -> bool {
        let swing = self.motion.angular_velocity.length() * self.center().length() * self.seconds();
        let moved = departure.pose.position.distance(self.motion.pose.position);
        self.is_last(departure.tick) && self.can_travel(moved - 2.0 * swing, departure.velocity)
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

    /// What gravity adds to the body's velocity in one step.
    fn fall(&self) -> Vec3 {
        self.motion.mass.map_or(Vec3::ZERO, |mass| mass.gravity * mass.free_axes()[0]) * self.seconds()
    }

    /// The surfaces on the way from one point to another, in order. Each comes with its share of the way.
    fn hits(&self, from: Vec3, to: Vec3) -> impl Iterator<Item = (WaterHit, f32)> {
        let (way, length) = (to - from).normalize_and_length();
        let cast = move |start: f32| {
            let hit = (start < length).then(|| self.waters.first_hit(from + way * start, to))?.ok()??;
            Some((hit, start + hit.distance))
        };
        let hits = std::iter::successors(cast(0.0), move |&(_, distance)| cast(distance + PAST_SURFACE));
        hits.take(MAX_SURFACES).map(move |(hit, distance)| (hit, distance / length))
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

    /// Gives the entry of a body that is wet `now`.
    pub fn entry(&self, departure: &Departure, now: Crossing) -> Crossing {
        // The way on which the body set out comes first, since the bed may have turned it aside after it went in.
        let from = self.bottom(departure.pose);
        let flight = (departure.velocity + 0.5 * self.fall()) * self.seconds();
        let hit_towards = |to: Vec3| {
            self.hits(from, to).find(|(hit, _)| hit.water == now.water && hit.normal.dot(to - from) < 0.0)
        };
        match hit_towards(from + flight).or_else(|| hit_towards(self.bottom(self.motion.pose))) {
            Some((hit, share)) => self.crossing(hit, departure.velocity + self.fall() * share),
            // The body has come in through a side, or a wave has met it off its centre.
            None => Crossing { velocity: departure.velocity, ..now },
        }
    }

    /// Visits the entry and the exit for each water that the body has gone right through. That is never the water that it is
    /// `near` now, which its own state answers for.
    #[inline]
    pub fn visit_passages(
        &self,
        departure: &Departure,
        near: Option<Id>,
        mut visit: impl FnMut(Crossing, Crossing),
    ) {
        let (start, end) = (departure.pose.position, self.motion.pose.position);
        // The point that is cast lies under the body's centre, which may be off to one side.
        let radius = 0.5 * start.distance(end) + self.displacement.radius() + self.center().length();
        if !self.waters.may_reach(start.midpoint(end), radius, near) {
            return;
        }
        let [from, to] = [departure.pose, self.motion.pose].map(|pose| self.bottom(pose));
        let crossing =
            |(hit, share): (WaterHit, f32)| self.crossing(hit, departure.velocity + self.fall() * share);
        let is_downward = |hit: &WaterHit| hit.normal.dot(to - from) < 0.0;
        let mut hits = self.hits(from, to).filter(|(hit, _)| Some(hit.water) != near).peekable();
        while let Some(first) = hits.next() {
            // A body that crosses a surface only once has come or gone through a side or the floor.
            let second = hits
                .next_if(|(hit, _)| is_downward(&first.0) && hit.water == first.0.water && !is_downward(hit));
            visit(crossing(first), crossing(second.unwrap_or(first)));
        }
    }

    /// Gives the exit of a body that has just become dry. `last` is how it lay in the tick before, with its lowest point `depth`
    /// metres down.
    pub fn surfacing(&self, last: Crossing, depth: f32) -> Crossing {
        let (from, to) = (last.position - Vec3::Y * depth, self.bottom(self.motion.pose));
        let is_plausible = self.can_travel(from.distance(to), last.velocity);
        let hit =
            is_plausible.then(|| self.hits(from, to).find(|(hit, _)| hit.water == last.water)).flatten();
        hit.map_or(last, |(hit, _)| Crossing { position: hit.point, ..last })
    }
}

impl Hashable for Departure {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(((self.pose, self.velocity), self.tick));
    }
}
