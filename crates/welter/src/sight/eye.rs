//! A viewer's eye and its cone.

use glam::Vec3;

use super::Sight;
use crate::math::Pose;

/// A viewer's eye, ready for many targets.
#[derive(Clone, Copy, Debug)]
pub(super) struct Eye {
    pub position: Vec3,
    /// The direction that the eye faces, and the cosine of the cone's half angle.
    pub cone: Option<(Vec3, f32)>,
}

impl Eye {
    pub fn new(sight: &Sight, pose: Pose) -> Self {
        let narrow = sight.cone.filter(|&half| half < std::f32::consts::PI);
        Self {
            position: sight.eye(pose.position),
            cone: narrow.map(|half| (-pose.basis().z_axis, libm::cosf(half))),
        }
    }

    #[inline]
    pub fn faces(&self, target: Vec3, distance: f32) -> bool {
        self.cone.is_none_or(|(forward, cosine)| forward.dot(target - self.position) >= cosine * distance)
    }

    /// Whether a point is in range and in the cone.
    #[inline]
    pub fn covers(&self, point: Vec3, range: f32) -> bool {
        let distance = self.position.distance(point);
        distance <= range && self.faces(point, distance)
    }
}
