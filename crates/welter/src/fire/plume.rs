//! The heat around one flame.

use glam::{Mat3, Vec3};

use super::Flame;
use crate::base::Id;
use crate::geometry::{Bounds, SolidFilter, Solids, Stops};
use crate::math::Pose;

/// The speed at which a flame's gas rises, in m/s. A wind as fast tilts it by 45°.
const RISE_SPEED: f32 = 3.0;
/// Each m/s of wind lengthens a flame by this share, up to double.
const STRETCH: f32 = 0.1;

/// A box that is turned any way.
#[derive(Clone, Copy, Debug)]
pub(super) struct OrientedBox {
    pub center: Vec3,
    pub basis: Mat3,
    pub half: Vec3,
}

impl OrientedBox {
    pub fn new(pose: Pose, bounds: Bounds) -> Self {
        Self { center: pose.transform_point(bounds.center()), basis: pose.basis(), half: bounds.half() }
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.center, self.basis.abs() * self.half)
    }

    #[inline]
    pub fn nearest(&self, point: Vec3) -> Vec3 {
        let inside = self.basis.mul_transpose_vec3(point - self.center);
        self.center + self.basis * inside.max(-self.half).min(self.half)
    }

    /// Halfway from its surface to its middle. A line from there clears the ground that it stands on.
    pub fn within(&self, surface: Vec3) -> Vec3 {
        self.center.midpoint(surface)
    }

    /// The share of a line from inside it that comes before it is well clear of its surface.
    pub fn share_inside(&self, from: Vec3, to: Vec3) -> f32 {
        let [start, way] = [from - self.center, to - from].map(|it| self.basis.mul_transpose_vec3(it));
        ((self.half + 0.002 - start * way.signum()) / (way.abs() + 1.0e-9)).min_element()
    }
}

/// One burning thing, or one burning cell of ground, in this tick.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct FirePlume {
    /// The thing or the patch.
    pub id: Id,
    /// Which of a patch's cells.
    pub cell: Option<u32>,
    /// What it gives off at its fiercest, with its size counted in.
    pub flame: Flame,
    /// From 0 to 1.
    pub intensity: f32,
    /// How long it has burnt, in seconds.
    pub seconds: f64,
    /// From its fuel to the tip of its flame, in metres.
    pub rise: Vec3,
    pub(super) obb: OrientedBox,
    /// Whether the solids in its block are parts of what burns, and so hold no heat in.
    pub(super) has_parts: bool,
    /// How far the fire has come from what started it, in metres.
    pub(super) travelled: f32,
}

impl FirePlume {
    /// The middle of its fuel.
    pub fn center(&self) -> Vec3 {
        self.obb.center
    }

    /// How far its fuel reaches from there on each world axis.
    pub fn half_size(&self) -> Vec3 {
        self.obb.bounds().half()
    }

    /// Where a flame one metre high has its tip in a wind.
    pub fn lean(wind: Vec3) -> Vec3 {
        (Vec3::Y * RISE_SPEED + wind).normalize_or(Vec3::Y) * (1.0 + STRETCH * wind.length()).min(2.0)
    }

    /// The box outside which it gives less than `least` heat.
    pub(super) fn range(&self, least: f32) -> Option<Bounds> {
        let (bounds, peak) = (self.obb.bounds(), self.flame.heat * self.intensity);
        let tip = Bounds { low: bounds.low + self.rise, high: bounds.high + self.rise };
        (peak > least).then(|| bounds.union(tip).grown(self.flame.reach * (1.0 - (least / peak).sqrt())))
    }

    /// The flame is its fuel's box swept along its rise. Heat halves toward its tip, and outside it falls
    /// as the square of what is left of its reach.
    #[inline]
    pub(super) fn heat(&self, point: Vec3) -> f32 {
        let along = (point - self.obb.nearest(point)).dot(self.rise) / (self.rise.length_squared() + 1.0e-12);
        let along = along.clamp(0.0, 1.0);
        let lowered = point - self.rise * along;
        let near = (1.0 - lowered.distance(self.obb.nearest(lowered)) / self.flame.reach).max(0.0);
        self.flame.heat * self.intensity * (1.0 - 0.5 * along) * near * near
    }

    /// The most heat that a box gets, and where.
    pub(super) fn heat_on(&self, obb: &OrientedBox) -> (f32, Vec3) {
        let [low, high] = [self.obb.nearest(obb.center), self.obb.center + self.rise].map(|toward| {
            let point = obb.nearest(toward);
            (self.heat(point), point)
        });
        if high.0 > low.0 { high } else { low }
    }

    /// The line by which its heat comes to a point, or to the point's side of a thing.
    pub(super) fn line(&self, point: Vec3, combustible: Option<(Id, &OrientedBox)>) -> HeatLine {
        // A bed or a cell may reach under a wall, but its middle does not.
        let from = if self.has_parts { self.obb.within(self.obb.nearest(point)) } else { self.obb.center };
        let to = combustible.map_or(point, |(_, obb)| obb.within(point));
        let open = [
            if self.has_parts { self.obb.share_inside(from, to) } else { 0.0 },
            combustible.map_or(1.0, |(_, obb)| 1.0 - obb.share_inside(to, from)),
        ];
        HeatLine {
            ends: [from, to],
            open,
            ignore: [self.cell.is_none().then_some(self.id), combustible.map(|it| it.0)],
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct HeatLine {
    ends: [Vec3; 2],
    /// The stretch of it that lies between the two things, as shares.
    open: [f32; 2],
    ignore: [Option<Id>; 2],
}

impl HeatLine {
    pub fn is_shielded(&self, solids: &Solids) -> bool {
        solids.separates_within(self.ends, self.open, &SolidFilter::new(Stops::HEAT).with_ignore(self.ignore))
    }
}
