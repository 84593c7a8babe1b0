//! Parks bodies, and puts them back on waves that have moved on.

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::Buoyancy;
use super::floater::Floater;
use crate::base::Id;
use crate::geometry::{BodyMotion, BoundingSphere, Parkable, Zone};
use crate::math::{Checksum, Hashable, Pose};
use crate::water::Waters;

/// A body's ball is this many metres larger than the body, to hold what rides it.
const CARGO_ROOM: f32 = 1.5;
/// A body is afloat, and not aground, if the water carries this share of its weight.
const AFLOAT: f32 = 0.3;
/// The water is read at this many places along a body, and across it.
const POINTS: [u8; 2] = [6, 2];

/// The water under a body: its mean height, slope and velocity, and how fast it turns.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct WaterPlane {
    height: f32,
    slope: Vec2,
    velocity: Vec3,
    spin: Vec3,
}

/// Where a body lay when it was parked. Cargo has its carrier's.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct ParkedPose {
    water: Id,
    pub center: Vec3,
    /// Half its length and half its width, at right angles.
    arms: [Vec2; 2],
    plane: WaterPlane,
}

impl ParkedPose {
    fn of(floater: &Floater, waters: &Waters) -> Option<Self> {
        let (pose, state) = (floater.motion?.pose, floater.contact.in_water()?);
        let (half, basis) = (floater.displacement.half_size(), pose.basis());
        let mut axes = [0, 1, 2].map(|axis| (basis.col(axis) * half[axis]).xz());
        axes.sort_by(|a, b| b.length_squared().total_cmp(&a.length_squared()));
        let along = axes[0].normalize_or(Vec2::X);
        let arms =
            [(along, axes[0]), (along.perp(), axes[1])].map(|(way, axis)| way * axis.length().max(0.05));
        let center = pose.transform_point(floater.displacement.center());
        let parked_pose = Self { water: state.water, center, arms, plane: WaterPlane::default() };
        Some(Self { plane: parked_pose.read(waters)?, ..parked_pose })
    }

    /// Its height counts from the berth's centre.
    fn read(&self, waters: &Waters) -> Option<WaterPlane> {
        let surface = waters.surface(self.water).ok()?;
        let mut plane = WaterPlane { height: -self.center.y, ..WaterPlane::default() };
        // The best plane through a grid of points. Each has its offset, and that over the offsets' mean square.
        let spread = |count: u8, arm: Vec2| {
            let (count, places) = (f32::from(count), 0..count);
            let weight = 3.0 * count * count / ((count * count - 1.0) * arm.length_squared());
            places
                .map(move |n| arm * ((2.0 * f32::from(n) + 1.0) / count - 1.0))
                .map(move |at| (at, at * weight))
        };
        let share = 1.0 / f32::from(POINTS[0] * POINTS[1]);
        for (along, across) in spread(POINTS[0], self.arms[0])
            .flat_map(|it| spread(POINTS[1], self.arms[1]).map(move |other| (it, other)))
        {
            let (sample, lever) =
                (surface.sample(self.center.xz() + along.0 + across.0).ok()?, (along.1 + across.1) * share);
            plane.height += share * sample.height;
            plane.slope += lever * (sample.height - self.center.y);
            plane.velocity += share * sample.velocity;
            plane.spin += Vec3::new(-lever.y, 0.0, lever.x) * sample.velocity.y;
        }
        Some(plane)
    }
}

impl Floater {
    fn sphere(&self, id: Id) -> Option<BoundingSphere> {
        Some(BoundingSphere {
            id,
            center: self.motion?.pose.position,
            radius: self.displacement.radius() + CARGO_ROOM,
        })
    }

    fn is_afloat(&self, waters: &Waters) -> bool {
        let lifted = self.contact.in_water().filter(|state| state.submerged < 1.0).and_then(|state| {
            Some(state.submerged * self.displacement.volume() * waters.get(state.water).ok()?.density)
        });
        lifted
            .zip(self.motion.and_then(|motion| motion.mass))
            .is_some_and(|(lifted, own)| lifted > AFLOAT * own.mass)
    }

    /// Whether a body that is awake and out of the water stands on this one.
    fn carries(&self, cargo: &Self) -> bool {
        let (Some(own), Some(other)) = (self.motion, cargo.motion.filter(|_| cargo.reported)) else {
            return false;
        };
        let (point, half) = (other.pose.position, self.displacement.half_size());
        let inside = own.pose.inverse().transform_point(point) - self.displacement.center();
        let gap = point - own.pose.transform_point(self.displacement.center() + inside.clamp(-half, half));
        point.distance(own.pose.position) <= self.displacement.radius() + CARGO_ROOM
            && gap.y >= 0.0
            && gap.xz().length() <= 0.2 + 0.5 * gap.y
    }
}

impl Buoyancy {
    pub(crate) fn is_active(&self, id: Id) -> bool {
        self.floaters.active_index_of(id).is_some_and(|_| !self.needs_report(id))
    }

    fn carrier_of(&self, cargo: &Floater) -> Option<(Id, &Floater)> {
        let is_dry = cargo.contact.in_water().is_none() && cargo.motion?.mass.is_some();
        let mut wet = self.scratch.wet.iter().map(|&row| (self.floaters.id_at(row), self.floaters.row(row)));
        is_dry.then(|| wet.find(|(_, carrier)| carrier.carries(cargo)))?
    }

    pub(crate) fn record_parked_poses(&mut self, is_parked: impl Fn(Id) -> bool, waters: &Waters) {
        for place in 0..self.floaters.active_rows().len() {
            let row = self.floaters.active_rows()[place];
            if is_parked(self.floaters.id_at(row)) {
                let own = self.floaters.row(row);
                let floater = self.carrier_of(own).map_or(own, |(_, carrier)| carrier);
                let parked_pose =
                    floater.is_afloat(waters).then(|| ParkedPose::of(floater, waters)).flatten();
                self.floaters.at_mut(row).1.parked_pose = parked_pose;
            }
        }
    }

    pub(crate) fn refloated(&self, id: Id, motion: &BodyMotion, waters: &Waters) -> BodyMotion {
        let is_unmoved = |floater: &&Floater| {
            floater.motion.is_some_and(|then| then.pose.position.distance(motion.pose.position) < 0.05)
        };
        let parked_pose = self.floaters.get(id).filter(is_unmoved).and_then(|floater| floater.parked_pose);
        let Some((parked_pose, now)) =
            parked_pose.and_then(|parked_pose| Some((parked_pose, parked_pose.read(waters)?)))
        else {
            return *motion;
        };
        let [before, after] =
            [parked_pose.plane, now].map(|it| Vec3::new(-it.slope.x, 1.0, -it.slope.y).normalize());
        let moved = Pose::at(parked_pose.center + Vec3::Y * (now.height - parked_pose.plane.height))
            .turned(before.cross(after));
        BodyMotion {
            pose: moved
                .transform_pose(Pose::new(motion.pose.position - parked_pose.center, motion.pose.rotation)),
            linear_velocity: motion.linear_velocity + now.velocity - parked_pose.plane.velocity,
            angular_velocity: motion.angular_velocity * Vec3::Y + now.spin,
            ..*motion
        }
    }
}

impl Parkable for Buoyancy {
    /// Cargo is parked with its carrier, in the same ball, so that the two are resumed together.
    fn find_outside(&mut self, zone: &Zone, outside: &mut Vec<BoundingSphere>) {
        let is_outside = |sphere: &BoundingSphere| !zone.keeps(sphere);
        self.scratch.wet.clear();
        if !self
            .floaters
            .active()
            .filter_map(|(id, floater)| floater.sphere(id))
            .any(|sphere| is_outside(&sphere))
        {
            return;
        }
        let rows = self.floaters.active_rows().iter();
        self.scratch.wet.extend(rows.filter(|&&row| self.floaters.row(row).contact.in_water().is_some()));
        let spheres = self
            .floaters
            .active()
            .filter_map(|(id, own)| self.carrier_of(own).map_or(own, |it| it.1).sphere(id));
        outside.extend(spheres.filter(is_outside));
    }

    fn park(&mut self, is_parked: &dyn Fn(Id) -> bool, _: &Zone) {
        for place in 0..self.floaters.active_rows().len() {
            let (id, floater) = self.floaters.active_mut(place);
            if let (true, Some(motion)) = (is_parked(id), &mut floater.motion) {
                (motion.linear_velocity, motion.angular_velocity, floater.reported) =
                    (Vec3::ZERO, Vec3::ZERO, false);
            }
        }
        self.floaters.park(|id, _| is_parked(id));
    }

    fn resume(&mut self, ids: &[Id]) {
        self.due.extend(ids.iter().filter(|&&id| self.floaters.resume(id).is_some()));
    }

    fn parked_moves(&mut self) -> &mut Vec<(Id, Option<Vec3>)> {
        &mut self.floaters.parked_moves
    }
}

impl Hashable for ParkedPose {
    fn add_to(&self, sum: &mut Checksum) {
        let WaterPlane { height, slope, velocity, .. } = self.plane;
        sum.add(((self.water, height), ([self.center, velocity], [self.arms[0], self.arms[1], slope])));
    }
}
