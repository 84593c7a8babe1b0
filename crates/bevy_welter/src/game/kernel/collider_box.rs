//! Boxes around a body's colliders, from which its size, feet and head are judged.

use bevy::prelude::*;
use welter::{Pose, Shape};

/// A collider under this share of the width of its body's widest, such as a spear or a mast, adds nothing to the body's height.
const LEAST_LIMB_WIDTH: f32 = 0.3;
/// A body that is no longer than this many metres has no room for passengers.
const LONGEST_CHARACTER: f32 = 4.0;

/// A box that fits a collider, turned as the collider is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ColliderBox {
    pose: Pose,
    half: Vec3,
    /// Whether the collider is convex, so that it fills most of the box.
    is_convex: bool,
}

fn is_convex(shape: &Shape) -> bool {
    match shape {
        Shape::Compound { parts } => matches!(&parts[..], [(_, only)] if is_convex(only)),
        Shape::Scaled { shape, .. } => is_convex(shape),
        Shape::Mesh { .. } | Shape::HeightField(_) | Shape::Voxels(_) => false,
        _ => true,
    }
}

fn median(sides: Vec3) -> f32 {
    sides.x.min(sides.y).max(sides.x.max(sides.y).min(sides.z))
}

impl ColliderBox {
    /// Gives `None` for a shape that is endless or makes no sense.
    pub fn around(shape: &Shape) -> Option<Self> {
        if let Shape::Compound { parts } = shape
            && let [(pose, only)] = &parts[..]
        {
            return Some(Self::around(only)?.placed(*pose));
        }
        let [low, high] =
            [-1.0, 1.0].map(|way| way * Vec3::from(Vec3::AXES.map(|axis| shape.reach(way * axis))));
        let (pose, half) = (Pose::at(0.5 * (low + high)), 0.5 * (high - low));
        (half.is_finite() && half.min_element() >= 0.0).then(|| Self {
            pose,
            half,
            is_convex: is_convex(shape),
        })
    }

    /// As [`around`](Self::around), for the shapes that are cheap to measure.
    pub fn around_convex(shape: &Shape) -> Option<Self> {
        is_convex(shape).then(|| Self::around(shape))?
    }

    #[must_use]
    pub fn placed(self, pose: Pose) -> Self {
        Self { pose: pose.transform_pose(self.pose), ..self }
    }

    /// Whether a point lies well inside a convex collider, and does not just stand on it.
    pub fn holds(&self, point: Vec3) -> bool {
        let inside = self.pose.inverse().transform_point(point).abs();
        self.is_convex && inside.cmplt(self.half - (0.1 * self.half).min(Vec3::splat(0.05))).all()
    }

    /// The middle of the box, and the two ends of its longest axis.
    pub fn middle_and_ends(&self) -> [Vec3; 3] {
        let along = self.half * Vec3::AXES[self.half.max_position()];
        [Vec3::ZERO, along, -along].map(|point| self.pose.transform_point(point))
    }

    /// The sides of a box around a body's colliders.
    pub fn size(boxes: &[Self]) -> Vec3 {
        match boxes {
            [] => Vec3::ZERO,
            [only] => 2.0 * only.half,
            _ => {
                let (low, high) = boxes.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), it| {
                    let half = it.pose.basis().abs() * it.half;
                    (low.min(it.pose.position - half), high.max(it.pose.position + half))
                });
                high - low
            }
        }
    }

    /// Whether a body is too small to have passengers, so that whatever is on it is a part of it.
    pub fn is_character(boxes: &[Self]) -> bool {
        Self::size(boxes).max_element() <= LONGEST_CHARACTER
    }

    /// The second longest side of that box. A body covers no more than this across, from wherever it is seen, however long it is.
    pub fn width(boxes: &[Self]) -> f32 {
        median(Self::size(boxes))
    }

    /// How far a body's feet and the top of its head are along `up`, which is a unit vector in the body's frame.
    pub fn feet_and_head(boxes: &[Self], up: Vec3) -> [f32; 2] {
        let widest = boxes.iter().map(|it| median(it.half)).fold(0.0, f32::max);
        boxes.iter().fold([f32::MAX, f32::MIN], |[feet, head], it| {
            // Each box is taken for the ellipsoid inside it, so that a ball keeps its height as it rolls.
            let (middle, half) =
                (it.pose.position.dot(up), (it.pose.basis().mul_transpose_vec3(up) * it.half).length());
            let is_broad = median(it.half) >= LEAST_LIMB_WIDTH * widest;
            [feet.min(middle - half), if is_broad { head.max(middle + half) } else { head }]
        })
    }
}
