//! Blood in the air.
//!
//! A droplet's position is a closed form of time, so its arc is the same at any tick rate. In each tick a
//! segment is cast from its last position to its new one, to find where it lands. Wind does not move it, and on a
//! vessel it flies as it would ashore, seen from the deck.

use glam::{Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::moved_solids::MovedSolids;
use super::surfaces::Surfaces;
use super::{BloodSettings, Stain};
use crate::base::{Id, MAX_SAVED_DISTANCE, OriginShift, Result, check_range, check_vector};
use crate::geometry::Bounds;
use crate::math::{Checksum, Hashable};

const GRAVITY: f32 = 9.81;
/// A droplet that has met nothing after this many seconds is removed.
pub(super) const LONGEST_FLIGHT: f64 = 12.0;
/// A moving solid can jump over a droplet between two ticks. It still catches the droplet if it lies across
/// the path flown in the last this many seconds.
const OVERTAKE_SECONDS: f64 = 0.1;
/// The droplets of one pulse leave within this many seconds of each other.
const SAME_PULSE_SECONDS: f64 = 0.2;
/// For each metre that blood is thrown, it smells this many seconds older, so that a spray leads back to its
/// source.
const SCENT_AGE_PER_METRE: f32 = 0.5;

/// A drop in flight. Its arc is a closed form of time, with drag in proportion to its speed.
#[doc(alias("gore", "particle"))]
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Droplet {
    /// Where the droplet leaves from, in metres.
    pub start: Vec3,
    /// The droplet's velocity as it leaves, in m/s.
    pub velocity: Vec3,
    /// The droplet's diameter, in metres.
    pub diameter: f32,
    /// The game time at which the droplet leaves, in seconds. That time may be still to come.
    pub launched: f64,
    /// The seed that the droplet's [`Stain`] will have.
    pub seed: u32,
    drag: f32,
    /// Where the droplet was at the end of the last tick.
    pub(super) position: Vec3,
    pub(super) body: Option<Id>,
    /// How many seconds the blood had been out of its wound when the droplet left. It is over 0 for blood
    /// that ran off an edge.
    #[serde(alias = "staleness")]
    pub(super) age_at_launch: f32,
    /// Whether the droplet was thrown by a hit or a heartbeat, rather than dripped.
    pub(super) is_spray: bool,
    /// The part of its velocity that it has from what threw it, and the velocity of the deck that it flies over.
    #[serde(default)]
    carried: Vec3,
    #[serde(default)]
    deck: Vec3,
}

impl Droplet {
    pub(super) fn new(start: Vec3, velocity: Vec3, diameter: f32, key: Checksum, launched: f64) -> Self {
        let (seed, drag) = (key.to_bits() as u32, Self::drag_of(diameter));
        Self {
            start,
            velocity,
            diameter,
            launched,
            seed,
            drag,
            position: start,
            body: None,
            age_at_launch: 0.0,
            is_spray: false,
            carried: Vec3::ZERO,
            deck: Vec3::ZERO,
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        [self.start, self.position, self.velocity, self.carried, self.deck]
            .into_iter()
            .try_for_each(|it| check_vector("droplet", it, MAX_SAVED_DISTANCE))?;
        check_range("diameter", self.diameter, 0.0..=1.0).and(check_range("drag", self.drag, 0.1..=1.0e3))?;
        check_range("launched", self.launched as f32, -1.0e15..=1.0e15)
    }

    pub(super) fn out_of(self, body: Option<Id>, is_spray: bool) -> Self {
        Self { body, is_spray, ..self }
    }

    /// Says how what threw it has moved since the game time `since`, when that was at its start, and how the deck under it moves.
    pub(super) fn set_motion(&mut self, [carried, deck]: [Vec3; 2], since: f64) {
        let (change, has_left) = (carried - self.carried, self.position != self.start);
        (self.velocity, self.start) =
            (self.velocity + change, self.start + change * (self.launched - since) as f32);
        (self.carried, self.deck) = (carried, deck);
        if !has_left {
            self.position = self.start;
        }
    }

    /// The velocity that drag and gravity bring it to.
    fn terminal(&self) -> Vec3 {
        self.deck + Vec3::NEG_Y * (GRAVITY / self.drag)
    }

    /// Gives the drag rate, per second, at which a droplet falls at a raindrop's terminal speed (Atlas,
    /// Srivastava and Sekhon, 1973).
    pub(super) fn drag_of(diameter: f32) -> f32 {
        GRAVITY / (9.65 - 10.3 * libm::expf(-600.0 * diameter))
    }

    /// The droplet's position and velocity at a game time, if it meets nothing. It is `None` before the
    /// droplet has left.
    pub fn at(&self, seconds: f64) -> Option<(Vec3, Vec3)> {
        let age = (seconds - self.launched) as f32;
        (age >= 0.0).then(|| {
            // With linear drag the velocity decays exponentially toward the terminal one. `lost` is the share
            // of the difference that is gone.
            let (terminal, lost) = (self.terminal(), -libm::expm1f(-self.drag * age));
            let excess = self.velocity - terminal;
            (self.start + terminal * age + excess * (lost / self.drag), self.velocity - excess * lost)
        })
    }

    /// Whether two droplets that follow each other in the list are of one pulse.
    pub(super) fn is_with(&self, other: &Self) -> bool {
        let lead = self.carried * (other.launched - self.launched) as f32;
        (self.start + lead).abs_diff_eq(other.start, 1.0e-2)
            && (self.launched - other.launched).abs() < SAME_PULSE_SECONDS
    }

    /// A box that the droplet stays in from the game time `now` to `end`.
    pub(super) fn reach(&self, [now, end]: [f64; 2]) -> Bounds {
        // The velocity goes from the first toward the terminal one, and after a time `t` at most `1 / (1 + drag t)` of their
        // difference is left.
        let (terminal, age) = (self.terminal(), (now - self.launched).max(0.0) as f32);
        let fastest = terminal + (self.velocity - terminal) / (1.0 + self.drag * age);
        let [a, b] = [terminal, fastest].map(|velocity| self.position + velocity * (end - now) as f32);
        // Seen from a deck, its path is shifted by as much as that moves.
        Bounds::of(&[self.position, a, b]).grown(self.deck.abs().max_element() * (end - now) as f32)
    }

    /// A box around the part of its path in which a moving solid can still catch the droplet.
    pub(super) fn trail(&self) -> Bounds {
        let velocities = [self.velocity - self.deck, self.terminal() - self.deck];
        let [a, b] = velocities.map(|velocity| self.position - velocity * OVERTAKE_SECONDS as f32);
        Bounds::of(&[self.position, a, b])
    }

    /// Flies the droplet through the tick from `now` to `end`. If it lands, this gives the time of landing
    /// and its stain. `moved` is `None` if no solid has changed near its [`trail`](Self::trail).
    pub(super) fn fly(
        &mut self,
        [now, end]: [f64; 2],
        (surfaces, moved): (Surfaces, Option<&MovedSolids>),
        settings: &BloodSettings,
    ) -> Option<(f64, Stain)> {
        let (from, (to, _)) = (self.position, self.at(end)?);
        self.position = to;
        // The solids are where they were at `now`, so the path is taken as it is seen from the deck then.
        let seen_now =
            |position: Vec3, time: f64| position - self.deck * (time.max(self.launched) - now) as f32;
        let (from, to) = (seen_now(from, now), seen_now(to, end));
        let (way, length) = (to - from).normalize_and_length();
        // The path just flown is cast again only if a solid has moved across it.
        let overtaken = || {
            let (moved, behind) = (moved?, self.at(now - OVERTAKE_SECONDS));
            let behind =
                seen_now(behind.map_or(self.start, |(position, _)| position), now - OVERTAKE_SECONDS);
            moved.touch(Bounds::of(&[behind, from])).then(|| surfaces.first(behind, from, self.body))?
        };
        let surface = overtaken().or_else(|| surfaces.first(from, to, self.body))?;

        // The time of landing follows from how far along this tick's segment the hit lies.
        let (began, share) = (now.max(self.launched), (surface.point - from).dot(way) / (length + 1.0e-9));
        let time = began + (end - began) * f64::from(share.clamp(0.0, 1.0));
        let heading = self.at(time).map_or(way, |(_, velocity)| (velocity - self.deck).normalize_or(way));
        // A slanting hit stretches the stain along the part of the heading that lies in the surface.
        let round = Stain::on(surface, settings.stain_radius(self.diameter), self.seed);
        let slant = heading.reject_from_normalized(surface.normal);
        let along = if slant.length_squared() > 1.0e-6 { slant.normalize() } else { round.along };
        Some((time, Stain { along, aspect: heading.dot(surface.normal).abs().min(1.0), ..round }))
    }

    /// Gives the game time at which blood that landed at `landed` counts as shed, for the purpose of scent.
    pub(super) fn shed(&self, landed: Vec3) -> f64 {
        self.launched
            - f64::from(self.age_at_launch + SCENT_AGE_PER_METRE * (landed - self.start).xz().length())
    }

    pub(super) fn shift_origin(&mut self, shift: OriginShift) {
        (self.start, self.position) = (self.start - shift, self.position - shift);
    }
}

impl Hashable for Droplet {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add((([self.start, self.velocity, self.position], self.launched), (self.seed, self.body)));
        sum.add(([self.diameter, self.age_at_launch], self.is_spray));
        // These count only when they are in use, so that a save without them keeps its checksum.
        if [self.carried, self.deck] != [Vec3::ZERO; 2] {
            sum.add([self.carried, self.deck]);
        }
    }
}
