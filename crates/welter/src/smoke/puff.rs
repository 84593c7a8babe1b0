//! One ball of smoke: how it moves among the solids, and how dense it is.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::Smoke;
use crate::base::{Id, MAX_SAVED_DISTANCE, OriginShift, Result, check_count, check_range, check_vector};
use crate::geometry::{Bounds, Rainfall, SolidFilter, Solids, Stops};
use crate::math::{Checksum, Hashable, Real, random};

/// A puff moves in straight legs of this many seconds. It reads the wind and looks for solids only at the
/// start of each.
pub(super) const LEG_SECONDS: f32 = 0.2;
/// In each leg a puff closes this share of the gap between its velocity and the one that the air asks for.
const RESPONSE: f32 = 0.26;
/// A puff's velocity changes by at most this many m/s in a leg, so that a blast does not scatter it for good.
const MAX_VELOCITY_CHANGE: f32 = 1.2;
/// A puff takes a new random heading after this many legs.
const WANDER_LEGS: u32 = 7;
/// A new puff fades in to its full amount over this many seconds.
const FADE_IN: f32 = 0.25;
/// Smoke that bubbles up through this many metres of water keeps 37% of itself.
const BUBBLING_DEPTH: f32 = 2.5;
/// Each mm/h of rain washes this share of a puff out of the air in a second.
const WASHOUT: f32 = 0.004;
/// The integral of `(1 - d²)²` over the unit ball.
const KERNEL_VOLUME: f32 = 32.0 * std::f32::consts::PI / 105.0;

/// What made a puff. The rules treat all kinds alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum PuffKind {
    /// A source of smoke made the puff.
    Smoke,
    /// A fire made the puff.
    Soot,
    /// Water made the puff when it put out a fire.
    Steam,
}

/// Where a puff is, as far as that decides what becomes of its smoke.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Setting {
    /// It thins away wherever it is, as steam does.
    #[default]
    Fleeting,
    Outdoors,
    Indoors,
    /// It is indoors, in a place that is too narrow for it.
    Squeezed,
    /// Indoors on a moving body, whose walls would leave it behind.
    Aboard,
}

/// A ball of smoke. At a distance `d` from its middle its density is `density (1 - d²/radius²)²`, wherever no
/// solid hides the middle.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Puff {
    /// The middle of the puff, in metres.
    pub position: Vec3,
    /// The puff's radius, in metres.
    pub radius: f32,
    /// The density at the puff's middle, per metre.
    pub density: f32,
    /// Bit `n` is set if the `n`th of the [`holes`](super::Smokes::holes) cuts the puff.
    #[serde(default, rename = "hole_bits")]
    pub holes: u32,
    /// Older files have this in place of `holes`.
    #[serde(default, rename = "holes", skip_serializing)]
    pub(super) saved_holes: u8,
    /// What sort of thing made the puff.
    pub kind: PuffKind,
    /// The puff's velocity, in m/s.
    pub velocity: Vec3,
    /// The puff's age, in seconds.
    pub age: f32,
    /// How many seconds the puff lasts.
    pub life: f32,
    /// How fast the puff rises when it is fresh, in m/s.
    pub rise: f32,
    /// The puff's number. Puffs are numbered in the order in which they are made.
    pub number: u64,
    /// The id of what made the puff. A solid with this id does not stop it.
    pub source: Id,
    pub(super) seed: u32,
    pub(super) legs: u32,
    /// Where the puff was when its present leg began.
    pub(super) start: Vec3,
    pub(super) amount: f32,
    pub(super) radii: [f32; 2],
    pub(super) drift: f32,
    #[serde(default)]
    pub(super) setting: Setting,
    /// Its age when it last looked for that.
    #[serde(default)]
    pub(super) looked_at: Option<f32>,
    /// Its amount when the layers last took what it had lost.
    #[serde(default)]
    pub(super) counted: f32,
    /// The velocity of the deck that it was made over, which is its ground.
    #[serde(default)]
    pub(super) deck: Vec3,
}

/// Where a new puff starts, and what made it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PuffSpawn {
    pub source: Id,
    pub seed: u32,
    pub kind: PuffKind,
    /// The puff starts at the second point, or as near to it as it can get from the first without crossing a
    /// solid.
    pub way: [Vec3; 2],
    /// Whether its smoke gathers indoors.
    pub gathers: bool,
    /// The velocity that it is shot with, in m/s.
    pub jet: Vec3,
    /// The velocity of the deck that it is made over, in m/s.
    pub deck: Vec3,
}

impl PuffSpawn {
    /// A puff that gathers indoors, and is not shot.
    pub fn new((source, seed): (Id, u32), kind: PuffKind, way: [Vec3; 2]) -> Self {
        Self { source, seed, kind, way, gathers: true, jet: Vec3::ZERO, deck: Vec3::ZERO }
    }
}

/// What a puff meets besides the solids and the wind.
pub(crate) struct Wet<'a> {
    /// Gives the world Y of the surface over a point that is under water.
    pub surface_above: &'a dyn Fn(Vec3) -> Option<f32>,
    pub rain: Option<Rainfall>,
}

fn heading(turns: f32) -> Vec3 {
    let (sin, cos) = turns.sin_cos_turns();
    Vec3::new(cos, 0.0, sin)
}

impl Puff {
    pub(super) fn new(
        number: u64,
        smoke: &Smoke,
        spawn: PuffSpawn,
        solids: &Solids,
        wind: impl Fn(Vec3) -> Vec3,
    ) -> Self {
        let (
            PuffSpawn { source, seed, kind, way: [from, to], gathers, jet, deck },
            Smoke { amount, life, rise, drift, .. },
        ) = (spawn, *smoke);
        let draw = |what: u32| random((source, [seed, what]));
        let entry = solids.entry(from, to + (to - from).normalize_or_zero() * 0.05, &Self::filter_of(source));
        let position = entry.map_or(to, |entry| from.lerp(entry.point, 0.7));
        // The golden angle spreads a burst evenly.
        let thrown =
            heading(random(source) + 0.382 * (seed % 1024) as f32) * draw(0).sqrt() + Vec3::Y * 0.6 * draw(1);
        // A deck's heaving does not last, so only its way counts.
        let deck = deck.with_y(0.0).clamp_length_max(100.0);
        let mut puff = Self {
            deck,
            position,
            radius: smoke.radius[0],
            density: 0.0,
            holes: 0,
            saved_holes: 0,
            kind,
            velocity: thrown * smoke.scatter
                + jet
                + Vec3::Y * rise
                + deck
                + (wind(position) - deck) * (0.6 * drift),
            age: 0.0,
            life: life * (0.8 + 0.2 * draw(2)),
            rise,
            number,
            source,
            seed: (Checksum::of((source, seed)).to_bits() >> 32) as u32,
            legs: 0,
            start: position,
            amount,
            radii: smoke.radius,
            drift,
            setting: if gathers { Setting::Outdoors } else { Setting::Fleeting },
            looked_at: None,
            counted: amount,
        };
        puff.plan(solids, wind);
        puff
    }

    /// A puff of nobody's with no smoke in it, which has an age and a life, and whose present leg began at `start`.
    pub(super) fn blank((kind, seed): (PuffKind, u32), start: Vec3, [age, life]: [f32; 2]) -> Self {
        Self {
            position: start,
            radius: 1.0,
            density: 0.0,
            holes: 0,
            saved_holes: 0,
            kind,
            velocity: Vec3::ZERO,
            age,
            life,
            rise: 0.0,
            number: 0,
            source: Id::NOBODY,
            seed,
            legs: 0,
            start,
            amount: 0.0,
            radii: [1.0; 2],
            drift: 0.0,
            setting: Setting::Fleeting,
            looked_at: None,
            counted: 0.0,
            deck: Vec3::ZERO,
        }
    }

    /// Moves the puff on by some seconds, a leg at a time, or to its end.
    pub(super) fn catch_up(&mut self, seconds: f32, solids: &Solids, wind: impl Fn(Vec3) -> Vec3) {
        let mut left = seconds.min(self.life - self.age);
        self.step(0.0, solids, &wind);
        while left > 0.0 {
            self.step(left.min(LEG_SECONDS), solids, &wind);
            left -= LEG_SECONDS;
        }
        self.age = self.age.min(self.life);
    }

    /// One puff in place of this one and another, unless a solid stands between them. It keeps this one's number and source.
    pub(super) fn merged(&self, other: &Self, solids: &Solids, wind: impl Fn(Vec3) -> Vec3) -> Option<Self> {
        if solids.separates(self.position, other.position, &self.filter()) {
            return None;
        }
        let amount = self.amount() + other.amount();
        let share = other.amount() / (amount + 1.0e-20);
        let mix = |own: f32, other: f32| own + (other - own) * share;
        // The mean square distance of a puff's smoke from its middle is a third of the square of its radius.
        let apart = 3.0 * share * (1.0 - share) * self.position.distance_squared(other.position);
        let radius = (mix(self.radius * self.radius, other.radius * other.radius) + apart).sqrt();

        // The new puff is at the start of a leg, and well short of its end.
        let life = mix(self.life, other.life).clamp(0.01, 3600.0);
        let legs = (mix(self.age, other.age).min(0.9 * life) / LEG_SECONDS + 0.5)
            .min(0.9 * life / LEG_SECONDS) as u32;
        let position = self.position + (other.position - self.position) * share;
        let mut both = Self {
            position,
            start: position,
            velocity: self.velocity + (other.velocity - self.velocity) * share,
            age: legs as f32 * LEG_SECONDS,
            life,
            legs,
            rise: mix(self.rise, other.rise).clamp(-100.0, 100.0),
            drift: mix(self.drift, other.drift).clamp(0.0, 1.0),
            radii: [0, 1].map(|end| mix(self.radii[end], other.radii[end])),
            amount: 1.0,
            ..*self
        };
        let growth = radius - both.radius_at(both.age);
        both.radii = both.radii.map(|radius| (radius + growth).clamp(0.01, 100.0));
        both.amount = (amount / both.amount()).min(1.0e5);
        (both.counted, both.looked_at) = (self.counted + other.counted, None);
        both.plan(solids, &wind);
        both.step(0.0, solids, wind);
        Some(both)
    }

    pub(super) fn check(&self) -> Result<()> {
        let Self { amount, life, radii, rise, drift, .. } = *self;
        Smoke { amount, radius: radii, rise, drift, ..Smoke::chimney() }.check()?;
        check_range("life", life, 0.01..=3600.0).and(check_range("age", self.age, 0.0..=life))?;
        check_range("radius", self.radius, 1.0e-3..=101.0).and(check_range(
            "density",
            self.density,
            0.0..=1.0e15,
        ))?;
        check_range("counted", self.counted, 0.0..=1.0e15)?;
        check_count("legs", self.legs as usize, 0..=1 << 16)?;
        [self.position, self.start, self.velocity, self.deck]
            .into_iter()
            .try_for_each(|it| check_vector("puff", it, MAX_SAVED_DISTANCE))
    }

    fn filter_of(source: Id) -> SolidFilter {
        SolidFilter::new(Stops::SMOKE).with_ignore([Some(source), None])
    }

    /// The filter for the solids that stop the puff.
    pub fn filter(&self) -> SolidFilter {
        Self::filter_of(self.source)
    }

    /// What is left of the puff's smoke, as the m² of view that it would block.
    pub fn amount(&self) -> f32 {
        let left = (1.0 - (self.age / self.life) * (self.age / self.life)).max(0.0);
        self.amount * left * left
    }

    /// Gives up a share of its smoke, and gives that with what it has lost since the last call.
    pub(super) fn give_up(&mut self, share: f32) -> f32 {
        (self.amount, self.density) = (self.amount * (1.0 - share), self.density * (1.0 - share));
        if share == 1.0 {
            self.age = self.life;
        }
        let left = self.amount();
        (std::mem::replace(&mut self.counted, left) - left).max(0.0)
    }

    /// The radius that it grows to.
    pub(super) fn last_radius(&self) -> f32 {
        self.radii[1]
    }

    /// Moves and ages the puff. Its holes have to be found anew.
    #[inline(always)]
    pub(super) fn step(&mut self, seconds: f32, solids: &Solids, wind: impl Fn(Vec3) -> Vec3) {
        (self.age, self.holes) = (self.age + seconds, 0);
        if self.age >= (self.legs + 1) as f32 * LEG_SECONDS {
            (self.start, self.legs) = (self.start + self.velocity * LEG_SECONDS, self.legs + 1);
            self.plan(solids, wind);
        }
        // The position is a closed form within a leg, and the density spreads what is left of the smoke over
        // the ball.
        self.position = self.start + self.velocity * (self.age - self.legs as f32 * LEG_SECONDS);
        self.radius = self.radius_at(self.age);
        self.density = self.amount() * (self.age / FADE_IN).min(1.0)
            / (KERNEL_VOLUME * self.radius * self.radius * self.radius);
    }

    /// Brings a puff that is under water to the surface, or ends it if that cannot be reached, and thins one that is in the rain. Call
    /// it at the start of each leg.
    pub(super) fn meet_wet(&mut self, wet: &Wet, solids: &Solids) {
        let mut kept = 1.0;
        if let Some(height) = (wet.surface_above)(self.position) {
            let lift = Vec3::Y * (height + 0.05 - self.position.y);
            if solids.enters(self.position, self.position + lift, &self.filter()) {
                self.age = self.life;
            }
            (self.position, self.start, kept) =
                (self.position + lift, self.start + lift, libm::expf(-lift.y / BUBBLING_DEPTH));
            // Its leg was planned from another place, so it waits for the next.
            self.velocity = Vec3::ZERO;
        }
        if let Some(rain) = wet.rain.filter(|rain| rain.reaches(self.position, None, solids)) {
            kept *= libm::expf(-WASHOUT * rain.rate * LEG_SECONDS);
        }
        (self.amount, self.density, self.counted) =
            (self.amount * kept, self.density * kept, self.counted * kept);
    }

    /// A value that changes whenever the [`leg_bounds`](Self::leg_bounds) may no longer hold the puff: with a new leg,
    /// a shift of the origin or a merge.
    #[inline]
    pub(super) fn leg(&self) -> [u32; 5] {
        let [x, y, z] = self.start.to_array().map(f32::to_bits);
        [self.legs, x, y, z, self.amount.to_bits()]
    }

    /// A box that the puff stays in until its next leg.
    pub(super) fn leg_bounds(&self) -> Bounds {
        let ends = Bounds::of(&[self.position, self.start, self.start + self.velocity * LEG_SECONDS]);
        let last_radius = self.radius_at((self.legs + 1) as f32 * LEG_SECONDS);
        ends.grown(self.radius.max(self.radius_at(self.age)).max(last_radius)).padded()
    }

    /// Gives the puff's radius at an age. It grows with the square root of age, as by diffusion.
    fn radius_at(&self, age: f32) -> f32 {
        self.radii[0] + (self.radii[1] - self.radii[0]) * (age / self.life).sqrt()
    }

    /// Picks a velocity for the next leg with which the puff meets no solid.
    #[inline(never)]
    fn plan(&mut self, solids: &Solids, wind: impl Fn(Vec3) -> Vec3) {
        self.velocity -= self.deck;
        self.plan_over_ground(solids, wind(self.start) - self.deck);
        self.velocity += self.deck;
    }

    /// The same with the velocity and the wind as they are seen from its ground, since the solids around it move with that.
    fn plan_over_ground(&mut self, solids: &Solids, wind: Vec3) {
        let (age, air) = (self.legs as f32 * LEG_SECONDS, wind * self.drift);
        let (radius, draw) =
            (self.radius_at(age), |what: u32| random([self.seed, self.legs / WANDER_LEGS, what]));
        let wander =
            (heading(draw(0)) + Vec3::Y * (draw(1) - 0.5)) * (0.25 + 0.12 * air.length()) * radius.min(1.0);
        // The puff steers toward the wind, plus a random wander, plus a rise that weakens as it cools.
        let wanted = air + wander + Vec3::Y * self.rise * (1.0 - 0.6 * age / self.life);
        self.velocity += ((wanted - self.velocity) * RESPONSE).clamp_length_max(MAX_VELOCITY_CHANGE);

        // The puff may have to turn three times to get out of a corner. It looks ahead by part of its radius,
        // to keep off the walls.
        for _ in 0..4 {
            let ahead =
                self.velocity * LEG_SECONDS + self.velocity.normalize_or_zero() * (0.05 + 0.3 * radius);
            let Some(entry) = solids.entry(self.start, self.start + ahead, &self.filter()) else { return };
            // Part of the velocity that a surface stops is turned along it, as smoke spreads under a ceiling.
            let (into, along) = (-self.velocity.dot(entry.normal), heading(random(self.seed)));
            let along = (along + Vec3::Y * 0.5).reject_from_normalized(entry.normal);
            self.velocity += entry.normal * (into.max(0.0) + 0.02) + along * (0.6 * into.abs());
        }
        self.velocity = Vec3::ZERO;
    }

    pub(super) fn shift_origin(&mut self, shift: OriginShift) {
        (self.position, self.start) = (self.position - shift, self.start - shift);
    }
}

impl Hashable for Puff {
    /// The fields that are left out follow from these.
    fn add_to(&self, sum: &mut Checksum) {
        sum.add((
            ([self.start, self.velocity], (self.source, self.number)),
            [self.seed, self.legs, self.holes],
        ));
        sum.add(((self.radii, self.kind as u32), [self.age, self.life, self.rise, self.amount, self.drift]));
        sum.add(((self.setting as u32, self.looked_at), self.counted));
        // It counts only when it is in use, so that a save without it keeps its checksum.
        if self.deck != Vec3::ZERO {
            sum.add(self.deck);
        }
    }
}
