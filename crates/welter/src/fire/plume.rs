//! The heat around one flame.
//!
//! A flame is the box of its fuel, swept upward and downwind. Heat is greatest inside that volume, and falls
//! to nothing at the flame's reach.

use glam::{Mat3, Vec3, Vec3Swizzles};

use super::Flame;
use super::flame_height::power_of;
use crate::base::Id;
use crate::geometry::{Bounds, SolidFilter, Solids, Stops, count_test};
use crate::math::Pose;

/// The speed at which a flame's gas rises, in m/s. A wind of the same speed tilts the flame by 45°.
const RISE_SPEED: f32 = 3.0;
/// Each m/s of wind lengthens a flame by this share.
const STRETCH: f32 = 0.1;
/// No wind makes a flame more than this many times as long.
pub(super) const MAX_STRETCH: f32 = 2.0;

/// A flame gives this many candela for each kilowatt that its side radiates.
const CANDELA_PER_KILOWATT: f32 = 20.0;

/// A box with any rotation.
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

    /// The areas of the faces that are square to its three axes, in m².
    fn faces(&self) -> Vec3 {
        4.0 * self.half.yzx() * self.half.zxy()
    }

    /// Its surface, in m².
    pub fn area(&self) -> f32 {
        2.0 * self.faces().element_sum()
    }

    /// The area of its ground plan, in m².
    pub fn plan_area(&self) -> f32 {
        self.faces().dot(self.basis.row(1).abs())
    }

    /// Gives the point in the box that is nearest to `point`.
    #[inline]
    pub fn nearest(&self, point: Vec3) -> Vec3 {
        let inside = self.basis.mul_transpose_vec3(point - self.center);
        self.center + self.basis * inside.max(-self.half).min(self.half)
    }

    /// Gives the point halfway from a point on the box's surface to its middle. A ray from there clears the
    /// ground that the box stands on.
    pub fn within(&self, surface: Vec3) -> Vec3 {
        self.center.midpoint(surface)
    }

    /// Gives the share of a segment, starting inside the box, at which it is 2 mm clear of the box.
    pub fn share_inside(&self, from: Vec3, to: Vec3) -> f32 {
        let [start, way] = [from - self.center, to - from].map(|it| self.basis.mul_transpose_vec3(it));
        ((self.half + 0.002 - start * way.signum()) / (way.abs() + 1.0e-9)).min_element()
    }
}

/// One burning thing, a stretch of a large one, or one burning cell of ground, in this tick.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct FirePlume {
    /// The thing or the patch.
    pub id: Id,
    /// The cell that burns, if `id` is a patch. Where cells have been merged, it is the first of their square.
    pub cell: Option<u32>,
    /// Which stretch of a large thing burns. Each is about 1.5 m across, and its box is around the parts in it that are alight.
    pub part: Option<u32>,
    /// What the flame gives off at its fiercest, scaled to the size of its fuel.
    pub flame: Flame,
    /// How fiercely the fuel burns now, from 0 to 1.
    pub intensity: f32,
    /// How long the fuel has burnt, in seconds.
    pub seconds: f64,
    /// The vector from the fuel to the tip of the flame, in metres.
    pub rise: Vec3,
    pub(super) obb: OrientedBox,
    /// Whether solids inside `obb` are parts of what burns. Such parts shield nothing from its heat.
    pub(super) has_parts: bool,
    /// How far the fire has come from what started it, in metres.
    pub(super) travelled: f32,
    /// A thing's power at its fiercest, in kW.
    pub(super) most_power: f32,
}

impl FirePlume {
    /// The middle of the fuel, in metres.
    pub fn center(&self) -> Vec3 {
        self.obb.center
    }

    /// How far the fuel reaches from its [`center`](Self::center) on each world axis, in metres.
    pub fn half_size(&self) -> Vec3 {
        self.obb.bounds().half()
    }

    /// The heat that it releases, in kW. With the height of its flame it follows Heskestad's correlation.
    #[doc(alias("heat release rate", "HRR"))]
    pub fn power(&self) -> f32 {
        let of_ground = |_| power_of(self.flame.height, 1.0) * self.obb.plan_area();
        self.intensity * self.cell.map_or(self.most_power, of_ground)
    }

    /// Whether it is one of the many flames of a patch, a spill or a large thing.
    pub(crate) fn is_piece(&self) -> bool {
        self.cell.is_some() || self.part.is_some() || self.id.is_puddle()
    }

    /// Whether it could burn under water. Fuel that floats is always on top, whatever a wave does.
    pub(crate) fn may_be_submerged(&self) -> bool {
        self.cell.is_none() && !self.id.is_puddle()
    }

    /// Whether it is a [`Fire`](super::Fire)'s.
    pub(crate) fn is_source(&self) -> bool {
        self.cell.is_none() && !self.has_parts
    }

    #[inline]
    pub(super) fn origin(&self) -> HeatOrigin {
        match (self.cell, self.part) {
            (Some(_), _) => HeatOrigin::Ground,
            (_, Some(_)) => HeatOrigin::PartOf(self.id),
            _ if self.id.is_puddle() => HeatOrigin::Ground,
            _ => HeatOrigin::WholeThing,
        }
    }

    /// How bright the flame is, in candela. A torch has about 40, and a campfire 500.
    pub fn luminous_intensity(&self) -> f32 {
        // A stretch of a wall has next to no ground plan.
        let width = if self.part.is_some() {
            self.obb.half.length()
        } else {
            2.0 * (self.obb.half.x * self.obb.half.z).sqrt()
        };
        CANDELA_PER_KILOWATT * self.flame.heat * self.intensity * self.flame.height * width
    }

    /// The vector from base to tip of a flame that is one metre high in still air, when it stands in this
    /// wind.
    pub fn lean(wind: Vec3) -> Vec3 {
        (Vec3::Y * RISE_SPEED + wind).normalize_or(Vec3::Y) * (1.0 + STRETCH * wind.length()).min(MAX_STRETCH)
    }

    /// Gives the box outside which the flame gives less than `least` heat, or `None` if it gives no more
    /// anywhere.
    pub(super) fn range(&self, least: f32) -> Option<Bounds> {
        let (bounds, peak) = (self.obb.bounds(), self.flame.heat * self.intensity);
        let tip = Bounds { low: bounds.low + self.rise, high: bounds.high + self.rise };
        (peak > least).then(|| bounds.union(tip).grown(self.flame.reach * (1.0 - (least / peak).sqrt())))
    }

    /// Gives the heat at a point, with no solids counted. It halves from the fuel to the flame's tip, and
    /// outside the flame it falls as the square of what is left of its reach.
    #[inline]
    pub(super) fn heat(&self, point: Vec3) -> f32 {
        count_test(point);
        // The point is lowered along the rise to the level of the fuel, and its distance is then taken from
        // the fuel's box.
        let along = (point - self.obb.nearest(point)).dot(self.rise) / (self.rise.length_squared() + 1.0e-12);
        let along = along.clamp(0.0, 1.0);
        let lowered = point - self.rise * along;
        let near = (1.0 - lowered.distance(self.obb.nearest(lowered)) / self.flame.reach).max(0.0);
        self.flame.heat * self.intensity * (1.0 - 0.5 * along) * near * near
    }

    /// Gives the most heat that any point of a box gets, and that point.
    pub(super) fn heat_on(&self, obb: &OrientedBox) -> (f32, Vec3) {
        let [low, high] = [self.obb.nearest(obb.center), self.obb.center + self.rise].map(|toward| {
            let point = obb.nearest(toward);
            (self.heat(point), point)
        });
        if high.0 > low.0 { high } else { low }
    }

    /// Gives the line along which a solid would shield a point from this flame. The point may lie in the box
    /// of a combustible, which has an id if it is the whole of that. The other parts of a large thing shield as any solid does.
    pub(super) fn line(&self, point: Vec3, combustible: Option<(Option<Id>, &OrientedBox)>) -> HeatLine {
        // A fire's bed, a puddle or a cell of ground may reach under a wall, so the line starts at its middle, which
        // does not.
        let has_parts = self.has_parts && !self.id.is_puddle();
        let from = if has_parts { self.obb.within(self.obb.nearest(point)) } else { self.obb.center };
        let to = combustible.map_or(point, |(_, obb)| obb.within(point));
        let open = [
            if has_parts { self.obb.share_inside(from, to) } else { 0.0 },
            combustible.map_or(1.0, |(_, obb)| 1.0 - obb.share_inside(to, from)),
        ];
        HeatLine {
            ends: [from, to],
            open,
            ignore: [(!self.is_piece()).then_some(self.id), combustible.and_then(|it| it.0)],
            may_step: false,
        }
    }

    /// The same for a puddle, whose middle the heat must reach.
    pub(super) fn line_to_puddle(&self, middle: Vec3) -> HeatLine {
        HeatLine { may_step: self.id.is_puddle(), ..self.line(middle, None) }
    }
}

/// What heat comes from. That of whole things adds up. Of any other origin only the hottest piece counts, so that the size of the
/// pieces does not matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum HeatOrigin {
    WholeThing,
    Ground,
    PartOf(Id),
    Room,
}

/// The segment from a flame to what it warms.
#[derive(Clone, Copy, Debug)]
pub(super) struct HeatLine {
    ends: [Vec3; 2],
    /// The shares of the line at which it leaves the burning thing, and enters the warmed one.
    open: [f32; 2],
    ignore: [Option<Id>; 2],
    /// Whether fire may also take the way that petrol runs over a step: level from the higher end, and then straight down.
    may_step: bool,
}

impl HeatLine {
    /// The point at which it meets what it warms, and the way from there to the flame.
    pub fn arrival(&self) -> (Vec3, Vec3) {
        let [from, to] = self.ends;
        (from + (to - from) * self.open[1].clamp(0.0, 1.0), from - to)
    }

    pub fn is_shielded(&self, solids: &Solids) -> bool {
        let ([a, b], filter) = (self.ends, SolidFilter::new(Stops::HEAT).with_ignore(self.ignore));
        let is_step_open = || {
            let (low, high) = if a.y < b.y { (a, b) } else { (b, a) };
            [low, high].into_iter().all(|end| !solids.enters(end, low.with_y(high.y), &filter))
        };
        solids.separates_within(self.ends, self.open, &filter) && !(self.may_step && is_step_open())
    }
}
