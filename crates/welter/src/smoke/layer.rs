//! The smoke and hot gas under the ceiling of one bay of a room.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Puff, PuffKind};
use crate::base::{Id, Result, check_range};
use crate::geometry::{Bay, BayKey, Bounds};
use crate::math::{Checksum, Hashable, Pose};

/// The heat that warms 1 m³ of hot gas by a kelvin, in kJ.
const HEAT_CAPACITY: f32 = 0.6;
/// The room's own temperature, and the most that a layer is hotter, in kelvin.
const AMBIENT: f32 = 293.0;
const MOST_WARMTH: f32 = 800.0;
/// The Stefan–Boltzmann constant, in kW/m²K⁴.
const STEFAN_BOLTZMANN: f32 = 5.67e-11;
/// A layer that is this many metres deep radiates half as much as a very deep one.
const HALF_BLACK_DEPTH: f32 = 0.25;
/// Smoke that has no warmth still rises and spreads as if it were this much lighter than air, in m/s².
const LEAST_BUOYANCY: f32 = 0.2;

/// Some of a layer's gas. Its parts add up when two are mixed.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Gas {
    /// In m³.
    pub volume: f32,
    /// Its smoke, as the m² of view that this would block, and how much of that is soot.
    pub amount: f32,
    pub soot: f32,
    /// The amount times the seconds since the smoke was made.
    pub staleness: f32,
    /// In kJ.
    pub heat: f32,
    /// A source of smoke and a fire that it has much of its smoke from.
    pub sources: [Option<Id>; 2],
}

impl Gas {
    /// The gas that a plume brings, with no smoke.
    pub fn hot(volume: f32, heat: f32) -> Self {
        Self { volume: volume.max(heat / (HEAT_CAPACITY * MOST_WARMTH)), heat, ..Self::default() }
    }

    /// Some of a puff's smoke, in this volume.
    pub fn of(puff: &Puff, amount: f32, volume: f32) -> Self {
        let is_soot = puff.kind == PuffKind::Soot;
        let sources = [!is_soot, is_soot].map(|is_own| is_own.then_some(puff.source));
        Self { volume, amount, soot: amount * f32::from(is_soot), sources, ..Self::default() }
    }

    pub fn scaled(&self, share: f32) -> Self {
        let [volume, amount, soot, staleness, heat] = self.parts().map(|part| part * share);
        Self { volume, amount, soot, staleness, heat, ..*self }
    }

    fn parts(&self) -> [f32; 5] {
        [self.volume, self.amount, self.soot, self.staleness, self.heat]
    }

    /// Takes out a share of it.
    #[inline]
    pub fn take(&mut self, share: f32) -> Self {
        let taken = self.scaled(share.min(1.0));
        *self = self.scaled(1.0 - share.min(1.0));
        taken
    }

    #[inline]
    pub fn add(&mut self, other: &Self) {
        let kinds = |gas: &Self| [gas.amount - gas.soot, gas.soot];
        for (kind, (own, new)) in kinds(self).into_iter().zip(kinds(other)).enumerate() {
            if new > 0.25 * own || self.sources[kind].is_none() {
                self.sources[kind] = other.sources[kind].or(self.sources[kind]);
            }
        }
        (self.volume, self.amount, self.soot) =
            (self.volume + other.volume, self.amount + other.amount, self.soot + other.soot);
        (self.staleness, self.heat) = (self.staleness + other.staleness, self.heat + other.heat);
    }

    /// Lets a share of its smoke settle out.
    pub fn settle(&mut self, share: f32) {
        *self = Self { volume: self.volume, heat: self.heat, ..self.scaled(1.0 - share) };
    }

    /// How much hotter it is than the room, in kelvin.
    #[inline]
    pub fn warmth(&self) -> f32 {
        (self.heat / (HEAT_CAPACITY * self.volume + 1.0e-9)).min(MOST_WARMTH)
    }

    /// Lets it lose heat at this many kW for each kelvin, for some seconds.
    pub fn cool(&mut self, conductance: f32, seconds: f32) {
        let capacity = HEAT_CAPACITY * self.volume;
        self.heat = self.warmth() * capacity * capacity / (capacity + conductance * seconds + 1.0e-9);
    }

    /// The gravity that it rises by in the room's air, in m/s².
    #[inline]
    pub fn buoyancy(&self) -> f32 {
        LEAST_BUOYANCY + 9.81 * self.warmth() / (AMBIENT + self.warmth())
    }

    /// The kind and the source that most of its smoke has.
    pub fn origin(&self) -> Option<(PuffKind, Id)> {
        let is_soot = 2.0 * self.soot > self.amount;
        Some((if is_soot { PuffKind::Soot } else { PuffKind::Smoke }, self.sources[usize::from(is_soot)]?))
    }

    fn check(&self) -> Result<()> {
        self.parts().into_iter().try_for_each(|part| check_range("layer", part, 0.0..=1.0e24))
    }
}

/// The smoke under a ceiling. Rooms are cut into convex bays of up to about 4 m by 4, and each has a layer of its own, of one
/// density from its [`bottom`](Self::bottom) up.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[doc(alias("zone model", "ceiling layer", "upper layer"))]
pub struct SmokeLayer {
    pub(super) key: BayKey,
    pub(super) bay: Bay,
    pub(super) gas: Gas,
    /// What plumes have brought, which is let in by degrees.
    pub(super) arriving: Gas,
    /// What has left for the open air, and is yet to be a puff.
    pub(super) leaving: Gas,
    /// The height of its underside over the floor.
    pub(super) height: f32,
    /// The solid of its ceiling and where that was in the last tick, if it is a part of a moving body.
    pub(super) carrier: Option<(Id, Pose)>,
    /// Bit `n` is set if the `n`th of the [`holes`](super::Smokes::holes) cuts the layer.
    pub holes: u32,
}

impl SmokeLayer {
    pub(super) fn new(key: BayKey, bay: Bay, carrier: Option<(Id, Pose)>) -> Self {
        let (gas, arriving, leaving) = Default::default();
        Self { key, bay, gas, arriving, leaving, height: bay.height_under(0.0), carrier, holes: 0 }
    }

    /// Brings the height up to date with the volume.
    #[inline]
    pub(super) fn level(&mut self) {
        self.height = self.bay.height_under(self.gas.volume);
    }

    /// How many metres deeper it would be if it had no floor.
    #[inline]
    pub(super) fn excess(&self) -> f32 {
        (self.gas.volume - self.bay.capacity()).max(0.0) / self.bay.area
    }

    /// The least and the greatest corner of the box around its bay, from the floor up, in metres.
    pub fn corners(&self) -> [Vec3; 2] {
        [self.bay.corner, self.bay.corner + self.bay.size]
    }

    /// The slanting walls and roofs that cut that box, each as a unit normal into the bay and a distance from the least corner.
    pub fn planes(&self) -> &[(Vec3, f32)] {
        self.bay.planes()
    }

    /// The world Y of its underside, in metres.
    #[inline]
    pub fn bottom(&self) -> f32 {
        self.bay.corner.y + self.height
    }

    /// The density, per metre.
    #[inline]
    pub fn density(&self) -> f32 {
        self.gas.amount / (self.gas.volume.min(self.bay.capacity()) + 1.0e-6)
    }

    /// Its smoke, as the m² of view that this would block. That includes what is about to leave as a puff.
    pub fn amount(&self) -> f32 {
        self.gas.amount + self.leaving.amount
    }

    /// The share of its smoke that fires made.
    pub fn soot_share(&self) -> f32 {
        (self.gas.soot / (self.gas.amount + 1.0e-12)).min(1.0)
    }

    /// A source of smoke and a fire that it has much of its smoke from.
    pub fn sources(&self) -> [Option<Id>; 2] {
        self.gas.sources
    }

    /// The heat that it radiates on all in its bay, in kW/m².
    pub fn heat(&self) -> f32 {
        let (fourth, depth) =
            (|kelvin: f32| kelvin * kelvin * kelvin * kelvin, self.gas.volume / self.bay.area);
        STEFAN_BOLTZMANN * (fourth(AMBIENT + self.gas.warmth()) - fourth(AMBIENT)) * depth
            / (depth + HALF_BLACK_DEPTH)
    }

    /// The box around its smoke.
    pub(super) fn bounds(&self) -> Bounds {
        Bounds { low: self.bay.corner.with_y(self.bottom()), ..self.bay.bounds() }
    }

    /// Gives where a line of some length, with a unit direction, enters and leaves the smoke.
    #[inline]
    pub(super) fn span(&self, from: Vec3, direction: Vec3, length: f32) -> Option<[f32; 2]> {
        self.bay.span((from, direction), [0.0, length], self.height)
    }

    pub(super) fn check(&self) -> Result<()> {
        self.bay.check().and(check_range("height", self.height, 0.0..=100.0))?;
        self.key.0.into_iter().try_for_each(|place| check_range("key", place as f32, -1.0e8..=1.0e8))?;
        self.carrier.iter().try_for_each(|(_, pose)| pose.check())?;
        [self.gas, self.arriving, self.leaving].iter().try_for_each(Gas::check)
    }
}

impl Hashable for SmokeLayer {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(((&self.bay, self.holes), self.carrier));
        sum.add([self.gas, self.arriving, self.leaving].map(|gas| (gas.parts(), gas.sources)));
    }
}
