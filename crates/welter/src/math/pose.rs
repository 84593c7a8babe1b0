//! Positions and rotations in scalar arithmetic, because glam's quaternions round differently on each CPU.

use glam::{Mat3, Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::base::{Result, check_point, check_range};

/// Where something is and how it is turned.
#[doc(alias("transform", "isometry"))]
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[serde(default, deny_unknown_fields)]
pub struct Pose {
    /// The position, in metres.
    pub position: Vec3,
    /// The rotation, as a unit quaternion.
    pub rotation: Quat,
}

impl Pose {
    /// The pose at the origin, with no rotation.
    pub const IDENTITY: Self = Self::at(Vec3::ZERO);

    /// The pose at `position`, turned by `rotation`.
    pub const fn new(position: Vec3, rotation: Quat) -> Self {
        Self { position, rotation }
    }

    /// The pose at `position`, with no rotation.
    pub const fn at(position: Vec3) -> Self {
        Self::new(position, Quat::IDENTITY)
    }

    /// This pose turned about its own position by `rotation_vector`: the world axis times the angle
    /// in radians. Unlike glam's constructors, it gives the same bits on every CPU.
    #[must_use]
    pub fn turned(self, rotation_vector: Vec3) -> Self {
        let (sin, cos) = libm::sincosf(0.5 * rotation_vector.length());
        let axis = rotation_vector.normalize_or_zero() * sin;
        Self::new(self.position, product(Quat::from_xyzw(axis.x, axis.y, axis.z, cos), self.rotation))
    }

    /// The rotation as a matrix, whose columns are this frame's axes.
    #[inline]
    pub fn basis(&self) -> Mat3 {
        rotation_matrix(self.rotation)
    }

    /// Takes a point from this pose's frame to the outer one.
    pub fn transform_point(&self, point: Vec3) -> Vec3 {
        self.position + rotation_matrix(self.rotation) * point
    }

    /// Takes a pose from this pose's frame to the outer one.
    pub fn transform_pose(&self, inner: Self) -> Self {
        Self::new(self.transform_point(inner.position), product(self.rotation, inner.rotation))
    }

    /// The pose of the outer frame, seen from this one.
    #[must_use]
    pub fn inverse(&self) -> Self {
        let [x, y, z, w] = self.rotation.to_array();
        let rotation = Quat::from_xyzw(-x, -y, -z, w);
        Self::new(rotation_matrix(rotation) * -self.position, rotation)
    }

    /// Refuses a position that is not finite or is out of range, and a rotation far from unit length.
    #[inline]
    pub fn check(&self) -> Result<()> {
        check_point("position", self.position)?;
        check_range("rotation length", norm_squared(self.rotation).sqrt(), 0.9..=1.1)
    }
}

#[inline]
fn norm_squared(rotation: Quat) -> f32 {
    let [x, y, z, w] = rotation.to_array();
    x * x + y * y + z * z + w * w
}

/// The Hamilton product, normalised.
fn product(outer: Quat, inner: Quat) -> Quat {
    let (a, b) = (outer.xyz(), inner.xyz());
    let axis = b * outer.w + a * inner.w + a.cross(b);
    let w = outer.w * inner.w - a.dot(b);
    let length = (axis.length_squared() + w * w).sqrt();
    Quat::from_xyzw(axis.x / length, axis.y / length, axis.z / length, w / length)
}

/// The rotation's matrix. The quaternion's length is divided out.
#[inline]
pub(crate) fn rotation_matrix(rotation: Quat) -> Mat3 {
    let [x, y, z, w] = rotation.to_array();
    // This is the usual matrix of a unit quaternion, with each factor of 2 divided by the squared length.
    let s = 2.0 / norm_squared(rotation);
    Mat3::from_cols(
        Vec3::new(1.0 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w)),
        Vec3::new(s * (x * y - z * w), 1.0 - s * (x * x + z * z), s * (y * z + x * w)),
        Vec3::new(s * (x * z + y * w), s * (y * z - x * w), 1.0 - s * (x * x + y * y)),
    )
}

/// The outer product `a bᵀ`.
#[inline]
pub(crate) fn outer(a: Vec3, b: Vec3) -> Mat3 {
    Mat3::from_cols(a * b.x, a * b.y, a * b.z)
}
