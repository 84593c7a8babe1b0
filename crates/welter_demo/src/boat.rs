//! The shape of the open boat's hull. Its bow is -Z, and its waterline is at 0.

use bevy::prelude::*;
use bevy_welter::prelude::*;
use welter::Pose;

use crate::scenes::{Body, Look};

pub const DECK: f32 = 0.5;
pub const PROPELLER: Vec3 = Vec3::new(0.0, -0.42, 2.55);

/// A point of the planking. `along` runs from 0 at the transom to 1 at the stem, and `around` from -1 at the
/// port gunwale, through the keel, to 1 at the starboard one.
pub fn planking(along: f32, around: f32) -> Vec3 {
    let fore = ((along - 0.35) / 0.65).max(0.0);
    let half_beam = (0.98 - 1.1 * (0.35 - along).max(0.0) * (0.35 - along)) * (1.0 - 0.99 * fore * fore);
    let (keel, sheer, up) = (-0.3 + 0.2 * fore * fore * fore, DECK + 0.2 * fore * fore, around.abs());
    let rake = 0.55 * along * along * along * (1.0 - up * up);
    Vec3::new(half_beam * around * (2.0 - up), keel + (sheer - keel) * up * up, 2.4 - 5.2 * along + rake)
}

/// Gives the convex hull of the planking at some places along and around it, shrunk toward the middle line by a share.
fn hull(stations: &[f32], girths: &[f32], shrink: f32) -> Shape {
    let points = stations.iter().flat_map(|&along| girths.iter().map(move |&around| planking(along, around)));
    Shape::convex_hull(points.map(|point| point * Vec3::new(1.0 - shrink, 1.0, 1.0 - 0.3 * shrink)))
}

pub fn body(pose: Pose) -> Body {
    Body { name: "boat".into(), shape: collider(), density: 300.0, pose, look: Look::Own }
}

pub fn components() -> impl Bundle {
    (Hull::new(0.0, DECK), Boat::new(PROPELLER), WaterExclusion(inside()))
}

fn collider() -> Shape {
    hull(&[0.0, 0.3, 0.55, 0.75, 0.9, 1.0], &[-1.0, -0.65, -0.35, 0.0, 0.35, 0.65, 1.0], 0.0)
}

/// Gives the volume in which no water is drawn. Its faces run inside the planking's thickness.
fn inside() -> Shape {
    hull(&[0.0, 0.35, 0.6, 0.8, 1.0], &[-1.0, -0.7, -0.4, 0.4, 0.7, 1.0], 0.005)
}
