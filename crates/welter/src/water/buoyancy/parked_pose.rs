//! Remembers how a parked body lay on the waves, so that it can be put back on them after they have moved on.
//!
//! The water under the body is fitted with a plane when it is parked, and again when it is resumed. The body
//! is then lifted and tilted by the difference between the two planes.

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use crate::base::Id;
use crate::geometry::BodyMotion;
use crate::math::{Checksum, Hashable, Pose};
use crate::water::{Displacement, Waters};

/// The water is read at this many places along a body, and at this many across it.
const POINTS: [u8; 2] = [6, 2];

/// The water under a body: its mean height, slope and velocity, and how fast it turns.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct WaterPlane {
    height: f32,
    slope: Vec2,
    velocity: Vec3,
    spin: Vec3,
}

/// Where a body lay on the water when it was parked. Cargo gets the pose of the body that carries it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct ParkedPose {
    water: Id,
    pub center: Vec3,
    /// Two vectors at right angles on the ground plan: half the body's length, and half its width.
    arms: [Vec2; 2],
    plane: WaterPlane,
}

impl ParkedPose {
    /// Records where a body at `pose` lies in a water. It gives `None` if that water has been removed.
    pub fn new(pose: Pose, displacement: &Displacement, water: Id, waters: &Waters) -> Option<Self> {
        let (half, basis) = (displacement.half_size(), pose.basis());
        // The body's two longest axes, seen from above, give its footprint.
        let mut axes = [0, 1, 2].map(|axis| (basis.col(axis) * half[axis]).xz());
        axes.sort_by(|a, b| b.length_squared().total_cmp(&a.length_squared()));
        let along = axes[0].normalize_or(Vec2::X);
        let arms =
            [(along, axes[0]), (along.perp(), axes[1])].map(|(way, axis)| way * axis.length().max(0.05));
        let center = pose.transform_point(displacement.center());
        let parked_pose = Self { water, center, arms, plane: WaterPlane::default() };
        Some(Self { plane: parked_pose.fit_plane(waters)?, ..parked_pose })
    }

    /// Moves a body's motion from the waves as they were when it was parked to the waves as they are now.
    pub fn refloat(&self, motion: &BodyMotion, waters: &Waters) -> Option<BodyMotion> {
        let (then, now) = (self.plane, self.fit_plane(waters)?);
        let [before, after] = [then, now].map(|it| Vec3::new(-it.slope.x, 1.0, -it.slope.y).normalize());
        let moved = Pose::at(self.center + Vec3::Y * (now.height - then.height)).turned(before.cross(after));
        Some(BodyMotion {
            pose: moved.transform_pose(Pose::new(motion.pose.position - self.center, motion.pose.rotation)),
            linear_velocity: motion.linear_velocity + now.velocity - then.velocity,
            angular_velocity: motion.angular_velocity * Vec3::Y + now.spin,
            ..*motion
        })
    }

    /// Fits a plane to the water under the body as it is now. The plane's height counts from `center`.
    fn fit_plane(&self, waters: &Waters) -> Option<WaterPlane> {
        let surface = waters.surface(self.water).ok()?;
        let mut plane = WaterPlane { height: -self.center.y, ..WaterPlane::default() };
        // This is a least-squares fit through a grid of points. Each point has its offset, and a weight for
        // the slope, which is that offset over the offsets' mean square.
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

impl Hashable for ParkedPose {
    fn add_to(&self, sum: &mut Checksum) {
        let WaterPlane { height, slope, velocity, .. } = self.plane;
        sum.add(((self.water, height), ([self.center, velocity], [self.arms[0], self.arms[1], slope])));
    }
}
