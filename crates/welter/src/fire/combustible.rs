//! One fire or flammable thing: how it warms, dries, catches and burns out.
//!
//! The thing is one box with one warmth and one wetness, so all of it catches at once.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::plume::OrientedBox;
use super::{FirePlume, Flame, Flammable};
use crate::base::{Clock, Id, Result, check_range, check_vector};
use crate::geometry::Bounds;
use crate::math::{Checksum, Hashable, Pose};

/// Flames grow to their full size over this share of the time that their fuel takes to warm.
const GROWTH_SHARE: f32 = 0.4;
/// Flames die down over this last share of their fuel.
const DECAY_SHARE: f32 = 0.2;
/// The flames of a thing that has just caught have this intensity.
const INITIAL_INTENSITY: f32 = 0.1;
/// Flames take at most this many seconds to die down.
const MAX_DECAY_SECONDS: f32 = 10.0;
/// This heat, in kW/m², doubles the rate of drying.
const DRYING_HEAT: f32 = 10.0;

/// The state of a fire, a flammable thing or a patch.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), type_path = "welter::fire::thing")]
#[non_exhaustive]
pub struct Burn {
    /// How fiercely the thing burns, from 0 to 1. It is `None` while the thing is not on fire.
    pub intensity: Option<f32>,
    /// The share of the thing's fuel that is gone.
    pub burnt: f32,
    /// How wet the thing is, from 0 to 1.
    pub wetness: f32,
}

/// What the game has said about a combustible, as against the state that Welter works out.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct CombustibleDesc {
    pub settings: Flammable,
    pub pose: Pose,
    pub bounds: Bounds,
    pub is_source: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct FlameState {
    pub grown: f32,
    pub lean: Vec3,
    pub travelled: f32,
}

#[derive(Clone, Debug)]
pub(super) struct Combustible {
    pub id: Id,
    pub desc: CombustibleDesc,
    pub obb: OrientedBox,
    pub lit: Option<FlameState>,
    /// How many seconds of fuel have been burnt.
    burnt: f64,
    /// The warmth, in kW/m², and the wetness are as they were at the time `updated_at`. Cooling and drying
    /// since then are worked out when they are needed, so a thing with no fire near it costs nothing.
    warmth: f32,
    wetness: f32,
    updated_at: f64,
    /// Whether the thing lies under water that stays over it. It then stays soaked with no further look.
    pub is_submerged: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedCombustible {
    desc: CombustibleDesc,
    lit: Option<FlameState>,
    burnt: f64,
    warmth: f32,
    wetness: f32,
    updated_at: f64,
    #[serde(default)]
    is_submerged: bool,
}

impl SavedCombustible {
    pub fn into_live(self, id: Id) -> Result<Combustible> {
        let Self { desc, lit, burnt, warmth, wetness, updated_at, is_submerged } = self;
        desc.settings.check().and(desc.pose.check()).and(desc.bounds.check())?;
        [burnt as f32, warmth, updated_at as f32]
            .into_iter()
            .try_for_each(|it| check_range("flammable", it, -1.0..=1.0e15))?;
        check_range("wetness", wetness, 0.0..=f32::MAX)?;
        if let Some(FlameState { grown, lean, travelled }) = lit {
            check_range("intensity", grown, 0.0..=1.0).and(check_vector("lean", lean, 3.0))?;
            check_range("travelled", travelled, 0.0..=f32::MAX)?;
        }
        Ok(Combustible {
            id,
            desc,
            obb: OrientedBox::new(desc.pose, desc.bounds),
            lit,
            burnt,
            warmth,
            wetness,
            updated_at,
            is_submerged: is_submerged && lit.is_none(),
        })
    }
}

impl Combustible {
    pub fn saved(&self) -> SavedCombustible {
        let Self { desc, lit, burnt, warmth, wetness, updated_at, is_submerged, .. } = *self;
        SavedCombustible { desc, lit, burnt, warmth, wetness, updated_at, is_submerged }
    }

    /// Makes a combustible. If it replaces `old`, it takes over the state of that one.
    pub fn new(id: Id, desc: CombustibleDesc, old: Option<&Self>, now: f64) -> Self {
        let (obb, wetness) = (OrientedBox::new(desc.pose, desc.bounds), desc.settings.wetness);
        match old {
            Some(old) if old.desc.settings.wetness == wetness => Self { desc, obb, ..*old },
            Some(old) => Self { desc, obb, wetness, warmth: 0.0, updated_at: now, ..*old },
            None => Self {
                id,
                desc,
                obb,
                lit: None,
                burnt: 0.0,
                warmth: 0.0,
                wetness,
                updated_at: now,
                is_submerged: false,
            },
        }
    }

    pub fn has_fuel(&self) -> bool {
        self.burnt + 1.0e-6 < f64::from(self.desc.settings.fuel)
    }

    pub fn can_catch(&self) -> bool {
        self.lit.is_none() && self.has_fuel() && self.desc.settings.ignition.is_finite()
    }

    fn wetness(&self, now: f64) -> f32 {
        if self.is_submerged {
            return 1.0;
        }
        // The time is negative if a load has set the clock back.
        let seconds = (now - self.updated_at).max(0.0) as f32;
        (self.wetness - seconds / self.desc.settings.drying_seconds).max(0.0)
    }

    /// Gives the thing this tick's heat, and says whether it is now hot enough to catch.
    pub fn warm(&mut self, heat: f32, clock: &Clock) -> bool {
        let Flammable { ignition, warm_seconds, drying_seconds, .. } = self.desc.settings;
        let (now, step) = (clock.seconds(), clock.step_seconds());
        let kept = |seconds: f32| libm::expf(-seconds.max(0.0) / warm_seconds);
        let wetness = self.wetness(now);
        // The warmth first cools for the time since it was last updated, and then moves exponentially toward
        // the heat absorbed.
        let absorbed = heat * (1.0 - wetness) * (1.0 - wetness);
        self.warmth = absorbed + (self.warmth * kept((now - self.updated_at) as f32) - absorbed) * kept(step);
        self.wetness = (wetness - step * (1.0 + heat / DRYING_HEAT) / drying_seconds).max(0.0);
        self.updated_at = now + f64::from(step);
        self.warmth >= ignition
    }

    pub fn light(&mut self, travelled: f32) {
        let grown = if self.desc.is_source { 1.0 } else { INITIAL_INTENSITY };
        (self.lit, self.warmth, self.wetness) =
            (Some(FlameState { grown, lean: Vec3::Y, travelled }), 0.0, 0.0);
        self.is_submerged = false;
    }

    pub fn soak(&mut self, now: f64) {
        (self.lit, self.warmth, self.wetness, self.updated_at) = (None, 0.0, 1.0, now);
    }

    /// Burns the thing's fuel for one tick, and says whether it is still on fire.
    pub fn burn(&mut self, clock: &Clock, wind: impl Fn(Vec3) -> Vec3) -> bool {
        self.burnt =
            (self.burnt + 1.0 / f64::from(clock.rate())).min(self.burnt.max(self.desc.settings.fuel.into()));
        let growth = clock.step_seconds() / (GROWTH_SHARE * self.desc.settings.warm_seconds);
        self.lit = self.lit.filter(|_| self.has_fuel()).map(|lit| FlameState {
            grown: (lit.grown + growth).min(1.0),
            lean: FirePlume::lean(wind(self.obb.center)),
            ..lit
        });
        self.lit.is_some()
    }

    /// Gives how fiercely the thing burns: the lesser of its growth and its dying down.
    fn intensity(&self) -> Option<f32> {
        let fuel = self.desc.settings.fuel;
        let left = (fuel - self.burnt as f32) / (DECAY_SHARE * fuel).clamp(1.0e-3, MAX_DECAY_SECONDS);
        self.lit.map(|lit| lit.grown.min(left).max(0.0))
    }

    pub fn state(&self, now: f64) -> Burn {
        let burnt = if self.has_fuel() { self.burnt as f32 / self.desc.settings.fuel } else { 1.0 };
        Burn { intensity: self.intensity(), burnt, wetness: self.wetness(now).min(1.0) }
    }

    pub fn plume(&self) -> Option<FirePlume> {
        let (lit, intensity, Flame { heat, height, reach, smoke }) =
            (self.lit?, self.intensity()?, self.desc.settings.flame);
        // The size is 1 for a one-metre cube, whose half diagonal is 0.866 m.
        let size = if self.desc.is_source { 1.0 } else { (self.obb.half.length() / 0.866).clamp(0.1, 16.0) };
        let flame = Flame::new(heat, height * size.sqrt(), reach * size.sqrt(), smoke * size);
        Some(FirePlume {
            id: self.id,
            cell: None,
            flame,
            intensity,
            seconds: self.burnt,
            rise: lit.lean * (flame.height * (0.4 + 0.6 * intensity)),
            obb: self.obb,
            has_parts: !self.desc.is_source,
            travelled: lit.travelled,
        })
    }

    pub fn desc_digest(&self) -> u64 {
        let CombustibleDesc { settings, pose, bounds, is_source } = self.desc;
        Checksum::of(((self.id, settings), ((pose, is_source), [bounds.low, bounds.high]))).to_bits()
    }
}

impl Hashable for Combustible {
    /// The description is left out here, since `Fires` keeps a running digest of all descriptions.
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(([self.burnt, self.updated_at], ([self.warmth, self.wetness], self.is_submerged)));
        sum.add(self.lit.map(|lit| (lit.lean, [lit.grown, lit.travelled])));
    }
}
