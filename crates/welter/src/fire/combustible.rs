//! One fire or flammable thing as a whole: how it catches and burns out.
//!
//! A small thing is one box with one warmth and one wetness, so all of it catches at once. A large one has parts, and then its state
//! here sums up theirs.

use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::damping::{MAX_DAMPING, grow};
use super::flame_height::{HEIGHT_SHARES, power_of};
use super::heat::BEAT;
use super::parts::Parts;
use super::plume::{MAX_STRETCH, OrientedBox};
use super::soaking::Soaking;
use super::surroundings::UnderwaterTest;
use super::thermal::Thermal;
use super::{FirePlume, Flame, Flammable, Surroundings};
use crate::base::{Id, Result, check_range, check_vector};
use crate::geometry::{Bounds, Rainfall};
use crate::math::{Checksum, Hashable, Pose};

/// Flames grow to their full size over this share of the time that their fuel takes to warm.
const GROWTH_SHARE: f32 = 0.4;
/// Flames die down over this last share of their fuel.
const DECAY_SHARE: f32 = 0.2;
/// The flames of a thing that has just caught have this intensity.
pub(super) const INITIAL_INTENSITY: f32 = 0.1;
/// Flames take at most this many seconds to die down.
const MAX_DECAY_SECONDS: f32 = 10.0;

/// The state of a fire, a flammable thing, a part of one, or a patch.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), type_path = "welter::fire::thing")]
#[non_exhaustive]
pub struct Burn {
    /// How fiercely the thing burns, from 0 to 1, in its fiercest part. It is `None` while the thing is not on fire.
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
    /// How many times as long it burns as a one-metre cube, unless its fuel is set.
    #[serde(default)]
    pub endurance: Option<f32>,
    /// The digest of its parts, if it is large.
    #[serde(default)]
    pub parts: Option<u64>,
    #[serde(default)]
    pub is_enclosed: bool,
    /// Whoever carries it.
    #[serde(default)]
    pub bearer: Option<Id>,
}

impl CombustibleDesc {
    fn fuel(&self) -> f32 {
        self.settings.fuel * self.endurance.filter(|_| !self.settings.is_fuel_set()).unwrap_or(1.0)
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct FlameState {
    pub grown: f32,
    pub lean: Vec3,
    pub travelled: f32,
    /// How long ago it caught.
    #[serde(default)]
    pub seconds: f64,
    /// The rain on it, as a share of that which puts it out.
    #[serde(default)]
    pub damping: f32,
}

impl FlameState {
    pub fn new(grown: f32, travelled: f32) -> Self {
        Self { grown, lean: Vec3::Y, travelled, seconds: 0.0, damping: 0.0 }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Combustible {
    pub id: Id,
    pub desc: CombustibleDesc,
    pub obb: OrientedBox,
    pub parts: Option<Arc<Parts>>,
    /// The height of its flames, if it burns whole.
    height: f32,
    pub lit: Option<FlameState>,
    /// How many seconds of fuel have been burnt.
    burnt: f64,
    pub thermal: Thermal,
    /// Whether the thing lies under water that stays over it. It then stays soaked with no further look.
    pub is_submerged: bool,
    pub soaking: Option<Soaking>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedCombustible {
    pub desc: CombustibleDesc,
    lit: Option<FlameState>,
    burnt: f64,
    warmth: f32,
    wetness: f32,
    updated_at: f64,
    #[serde(default)]
    is_submerged: bool,
    #[serde(default)]
    soaking: Option<Soaking>,
}

impl SavedCombustible {
    pub fn into_live(self, id: Id, parts: Option<Arc<Parts>>) -> Result<Combustible> {
        let Self { desc, lit, burnt, warmth, wetness, updated_at, is_submerged, soaking } = self;
        soaking.as_ref().map_or(Ok(()), Soaking::check)?;
        let thermal = Thermal { warmth, wetness, updated_at };
        desc.settings.check().and(desc.pose.check()).and(desc.bounds.check()).and(thermal.check())?;
        check_range("flammable", burnt as f32, -1.0..=1.0e15)?;
        check_range("endurance", desc.endurance.unwrap_or(1.0), 0.01..=100.0)?;
        if let Some(FlameState { grown, lean, travelled, seconds, damping }) = lit {
            check_range("damping", damping, 0.0..=MAX_DAMPING)?;
            check_range("intensity", grown, 0.0..=1.0).and(check_vector("lean", lean, 3.0))?;
            check_range("travelled", travelled, 0.0..=f32::MAX).and(check_range(
                "seconds",
                seconds as f32,
                0.0..=1.0e15,
            ))?;
        }
        let is_submerged = is_submerged && lit.is_none();
        Ok(Combustible {
            lit,
            burnt,
            thermal,
            is_submerged,
            soaking,
            ..Combustible::new(id, (desc, parts), None, 0.0)
        })
    }
}

impl Combustible {
    pub fn saved(&self) -> SavedCombustible {
        let Self {
            desc,
            lit,
            burnt,
            thermal: Thermal { warmth, wetness, updated_at },
            is_submerged,
            soaking,
            ..
        } = *self;
        SavedCombustible { desc, lit, burnt, warmth, wetness, updated_at, is_submerged, soaking }
    }

    /// Makes a combustible. If it replaces `old`, it takes over the state of that one.
    pub fn new(
        id: Id,
        (desc, parts): (CombustibleDesc, Option<Arc<Parts>>),
        old: Option<&Self>,
        now: f64,
    ) -> Self {
        let (obb, flame) = (OrientedBox::new(desc.pose, desc.bounds), &desc.settings.flame);
        let height = if desc.is_source { flame.height } else { flame.height_of(obb.area(), obb.plan_area()) };
        let thermal = Thermal::cold(desc.settings.wetness, now);
        let new = Self {
            id,
            desc,
            obb,
            parts,
            height,
            lit: None,
            burnt: 0.0,
            thermal,
            is_submerged: false,
            soaking: None,
        };
        let Some(&Self { desc: before, lit, burnt, is_submerged, thermal: kept, soaking, .. }) = old else {
            return new;
        };
        // A thing that changes its size has burnt the same share.
        let ratio = CombustibleDesc { endurance: desc.endurance, ..before }.fuel() / before.fuel();
        let burnt = if ratio.is_finite() { burnt * f64::from(ratio) } else { burnt };
        let thermal = if before.settings.wetness == desc.settings.wetness { kept } else { thermal };
        Self { lit, burnt, thermal, is_submerged, soaking, ..new }
    }

    /// Takes a point from its own frame to the world.
    #[inline]
    pub fn place(&self, point: Vec3) -> Vec3 {
        self.desc.pose.position + self.obb.basis * point
    }

    #[inline]
    pub fn local(&self, point: Vec3) -> Vec3 {
        self.obb.basis.mul_transpose_vec3(point - self.desc.pose.position)
    }

    /// The box in its own frame around a box of the world.
    pub fn local_bounds(&self, area: Bounds) -> Bounds {
        Bounds::around(self.local(area.center()), self.obb.basis.transpose().abs() * area.half())
    }

    /// Takes a box from its own frame to the world.
    #[inline]
    pub fn place_box(&self, bounds: Bounds) -> OrientedBox {
        OrientedBox { center: self.place(bounds.center()), half: bounds.half(), ..self.obb }
    }

    /// How many seconds it burns, or each of its parts does.
    #[inline]
    pub fn fuel(&self) -> f32 {
        self.desc.fuel()
    }

    pub fn has_fuel(&self) -> bool {
        self.burnt + 1.0e-6 < f64::from(self.fuel())
    }

    pub fn burnt_share(&self) -> f32 {
        if self.has_fuel() { self.burnt as f32 / self.fuel() } else { 1.0 }
    }

    pub fn set_burnt_share(&mut self, share: f32) {
        self.burnt = Some(f64::from(share) * f64::from(self.fuel()))
            .filter(|it| it.is_finite())
            .unwrap_or(0.0)
            .min(1.0e15);
    }

    /// Whether heat could light it, or some part of it.
    pub fn can_catch(&self) -> bool {
        (self.lit.is_none() || self.parts.is_some())
            && self.has_fuel()
            && self.desc.settings.ignition.is_finite()
    }

    /// Water puts out all of it once it is over this point: its middle, or the top of a large one.
    pub fn dousing_point(&self) -> Vec3 {
        if self.parts.is_some() { self.obb.center.with_y(self.obb.bounds().high.y) } else { self.obb.center }
    }

    pub fn is_point_under(&self, point: Vec3, underwater: UnderwaterTest) -> bool {
        !self.desc.settings.is_waterproof && underwater.is_some_and(|underwater| underwater(point))
    }

    pub fn light(&mut self, travelled: f32) {
        let grown = if self.desc.is_source { 1.0 } else { INITIAL_INTENSITY };
        (self.lit, self.is_submerged) = (Some(FlameState::new(grown, travelled)), false);
        (self.thermal.warmth, self.thermal.wetness) = (0.0, 0.0);
    }

    pub fn soak(&mut self, now: f64) {
        (self.lit, self.thermal) = (None, Thermal::cold(1.0, now));
    }

    /// The share of their full size by which its flames grow in a second.
    #[inline]
    pub fn growth_rate(&self) -> f32 {
        1.0 / (GROWTH_SHARE * self.desc.settings.warm_seconds)
    }

    /// The point at which the rain would first meet it, unless it keeps dry.
    pub fn rain_point(&self) -> Option<Vec3> {
        (!self.desc.settings.is_waterproof && !self.desc.settings.is_rainproof && !self.desc.is_enclosed)
            .then(|| self.obb.center.with_y(self.obb.bounds().high.y))
    }

    /// Its soaking, if it has been looked at in this spell of rain.
    #[inline]
    pub fn soaking_in(&self, rain: &Rainfall) -> Option<Soaking> {
        self.soaking.filter(|it| it.spell == rain.spell && self.rain_point().is_some())
    }

    /// How wet the rain has made a part of a large thing, which it reaches or not.
    pub fn rain_on_part(&self, is_open: bool, rain: &Rainfall) -> f32 {
        self.soaking_in(rain)
            .unwrap_or_else(|| Soaking::settled(is_open, rain))
            .wetness_of_part(is_open, rain)
    }

    /// Burns a small thing's fuel for one tick. If the rain puts it out, it gives its last flame.
    pub fn burn(&mut self, world: &Surroundings) -> Option<FirePlume> {
        let (clock, step) = (world.clock, 1.0 / f64::from(world.clock.rate()));
        self.burnt = (self.burnt + step).min(self.burnt.max(self.fuel().into()));
        self.lit = self.lit.filter(|_| self.has_fuel());
        let mut lit = self.lit?;
        if !self.desc.is_enclosed && (lit.seconds == 0.0 || clock.is_due_from(lit.seconds, BEAT)) {
            let rain = world.rain.and_then(|_| world.rain_on(self.rain_point()?, Some(self.id)));
            lit.lean = FirePlume::lean((world.apparent_wind)(self.obb.center));
            lit.damping = rain.map_or(0.0, |rain| self.desc.settings.flame.damping(rain.rate));
        }
        let Some(grown) = grow(lit.grown, self.growth_rate(), lit.damping, clock.step_seconds()) else {
            let last = self.plume();
            self.soak(clock.seconds());
            return last;
        };
        self.lit = Some(FlameState { grown, seconds: lit.seconds + step, ..lit });
        None
    }

    /// Gives back some seconds of the fuel that has been burnt.
    pub fn refuel(&mut self, seconds: f32) {
        self.burnt = (self.burnt - f64::from(seconds)).max(0.0);
    }

    /// The most intensity that is left once this share of the fuel is gone.
    #[inline]
    pub fn dying_down(&self, burnt: f32) -> f32 {
        ((1.0 - burnt) * self.fuel() / (DECAY_SHARE * self.fuel()).clamp(1.0e-3, MAX_DECAY_SECONDS)).max(0.0)
    }

    /// Gives how fiercely the thing burns: the lesser of its growth and its dying down.
    fn intensity(&self) -> Option<f32> {
        self.lit.map(|lit| {
            if self.parts.is_some() { lit.grown } else { lit.grown.min(self.dying_down(self.burnt_share())) }
        })
    }

    pub fn state(&self, now: f64) -> Burn {
        let wetness =
            if self.is_submerged { 1.0 } else { self.thermal.wetness(&self.desc.settings, now).min(1.0) };
        Burn { intensity: self.intensity(), burnt: self.burnt_share(), wetness }
    }

    /// Its flame, as it is if it burns whole.
    #[inline]
    pub fn plume(&self) -> Option<FirePlume> {
        let (lit, intensity, own) = (self.lit?, self.intensity()?, self.desc.settings.flame);
        // The size is 1 for a one-metre cube, whose half diagonal is 0.866 m.
        let size = if self.desc.is_source { 1.0 } else { (self.obb.half.length() / 0.866).clamp(0.1, 16.0) };
        let bed = std::f32::consts::PI * self.obb.half.x * self.obb.half.z;
        Some(FirePlume {
            id: self.id,
            cell: None,
            part: None,
            flame: Flame::new(own.heat, self.height, own.reach * size.sqrt(), own.smoke * size),
            intensity,
            seconds: self.burnt,
            rise: lit.lean * (self.height * (0.4 + 0.6 * intensity)),
            obb: self.obb,
            has_parts: !self.desc.is_source,
            travelled: lit.travelled,
            most_power: if self.desc.is_source {
                power_of(own.height, bed)
            } else {
                own.power(self.obb.area())
            },
        })
    }

    /// If it is lit, gives the box that holds its heat in any wind and at any intensity.
    pub fn widest_range(&self) -> Option<Bounds> {
        let (flame, scale) = match self.parts {
            Some(_) => self.lit.map(|_| (self.desc.settings.flame, HEIGHT_SHARES[1]))?,
            None => (self.plume()?.flame, 1.0),
        };
        Some(self.obb.bounds().grown(scale * (MAX_STRETCH * flame.height + flame.reach)).padded())
    }

    pub fn desc_digest(&self) -> u64 {
        let CombustibleDesc { settings, pose, bounds, is_source, parts, is_enclosed, bearer, .. } = self.desc;
        // A puddle's description follows from the puddle, and is not the game's.
        if self.id.is_puddle() {
            return 0;
        }
        Checksum::of((
            (((self.id, settings), (self.fuel(), parts)), (is_enclosed, bearer)),
            ((pose, is_source), [bounds.low, bounds.high]),
        ))
        .to_bits()
    }
}

impl Hashable for Combustible {
    /// The description is left out here, since `Fires` keeps a running digest of all descriptions.
    fn add_to(&self, sum: &mut Checksum) {
        let Thermal { warmth, wetness, updated_at } = self.thermal;
        sum.add(([self.burnt, updated_at], ([warmth, wetness], self.is_submerged)));
        sum.add(self.lit.map(|lit| ((lit.lean, lit.seconds), [lit.grown, lit.travelled, lit.damping])));
        self.soaking.iter().for_each(|soaking| sum.add(soaking));
    }
}
