//! Commands to light or douse that wait for the next step.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::base::{Id, OriginShift, Result, check_point, check_range};
use crate::math::{Checksum, Hashable};

/// The largest ball that can be lit or doused, in metres.
pub(super) const MAX_BALL_RADIUS: f32 = 1.0e5;

/// A call that waits for the next step: see [`Fires::order`](super::Fires::order).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum FireOrder {
    /// Lights the fire, thing or patch with this id. See [`Fires::ignite`](super::Fires::ignite).
    Ignite(Id),
    /// Puts out the fire, thing or patch with this id. See [`Fires::douse`](super::Fires::douse).
    Douse(Id),
    /// Lights everything that a ball with this centre and radius touches. See [`Fires::ignite_at`](super::Fires::ignite_at).
    IgniteAt(Vec3, f32),
    /// Douses everything that a ball with this centre and radius touches. See [`Fires::douse_at`](super::Fires::douse_at).
    DouseAt(Vec3, f32),
    /// Gives the fire or thing with this id some seconds of fuel. See [`Fires::refuel`](super::Fires::refuel).
    Refuel(Id, f32),
}

impl FireOrder {
    pub(super) fn shift_origin(&mut self, shift: OriginShift) {
        if let Self::IgniteAt(center, _) | Self::DouseAt(center, _) = self {
            *center -= shift;
        }
    }
}

pub(super) fn check_ball(center: Vec3, radius: f32) -> Result<()> {
    check_point("center", center).and(check_range("radius", radius, 0.0..=MAX_BALL_RADIUS))
}

impl Hashable for FireOrder {
    fn add_to(&self, sum: &mut Checksum) {
        match *self {
            Self::Ignite(id) => sum.add((0_u32, id)),
            Self::Douse(id) => sum.add((1_u32, id)),
            Self::IgniteAt(center, radius) => sum.add((2_u32, (center, radius))),
            Self::DouseAt(center, radius) => sum.add((3_u32, (center, radius))),
            Self::Refuel(id, seconds) => sum.add((4_u32, (id, seconds))),
        }
    }
}
