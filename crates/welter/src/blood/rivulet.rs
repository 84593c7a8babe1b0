//! Blood that runs down a slope or a wall.
//!
//! A rivulet takes short strides downhill, finding the surface again with a ray after each. It draws a streak
//! as it goes and loses blood to it, until it stops as a bead or falls off an edge as a droplet.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::mark::SAME_FACING;
use super::marks::{Landing, Marks};
use super::plot::CLEARANCE;
use super::surfaces::{Surface, Surfaces};
use super::{BloodSettings, Droplet, Stain};
use crate::base::{Id, MAX_SAVED_DISTANCE, Result, check_range, check_vector};
use crate::math::{Checksum, Hashable, random};

/// Blood lies still where the Y of the surface's normal is at least this, which is a slope of 12°.
const FLOOR_COSINE: f32 = 0.978;
/// Blood hangs still on a ceiling, where the Y of the surface's normal is under minus this.
const CEILING_COSINE: f32 = 0.7;
/// A rivulet moves in strides of this many metres.
const STRIDE: f32 = 0.03;
/// A rivulet runs down a wall at about this many m/s.
const SPEED: f32 = 0.3;
/// A rivulet starts with this share of its stain's squared radius.
const STAIN_SHARE: f32 = 0.7;
/// Each metre of streak takes about this many m² from a rivulet's squared radius.
const LOSS_PER_METRE: f32 = 0.0022;
/// A rivulet starts with a squared radius of at most this many m², which runs for about 450 m.
const MAX_WETTED: f32 = 1.0;
/// A rivulet takes at most this many strides in a tick. That matters for blood that was poured as old, which
/// has time to catch up.
const MAX_STRIDES: usize = 64;

/// How a rivulet ended.
pub(super) enum RivuletEnd {
    Rests(Landing),
    Falls(Droplet),
    /// The solid that the rivulet ran on was removed.
    Lost,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Rivulet {
    /// Where the rivulet is in the world, after its last stride.
    pub position: Vec3,
    solid: Id,
    /// Where the rivulet is in the frame of `solid`.
    point: Vec3,
    normal: Vec3,
    /// How much blood the rivulet has left, as a squared radius in m².
    wetted: f32,
    seed: u32,
    /// The number of the mark that the rivulet is drawing.
    streak: Option<u64>,
    /// The game time of the rivulet's next stride, and the time at which its blood was shed.
    times: [f64; 2],
    is_spray: bool,
}

fn is_steep(normal: Vec3) -> bool {
    (-CEILING_COSINE..FLOOR_COSINE).contains(&normal.y)
}

impl Rivulet {
    /// Starts the rivulet that runs from a landing, if the stain is large enough and the surface steep
    /// enough.
    pub fn from(landing: &Landing, surfaces: Surfaces, settings: &BloodSettings) -> Option<Self> {
        let Landing { stain, times, is_spray, may_run } = *landing;
        let solid = stain
            .solid
            .filter(|_| may_run && is_steep(stain.normal) && stain.radius >= settings.run_radius)?;
        let (wetted, seed) = ((STAIN_SHARE * stain.radius * stain.radius).min(MAX_WETTED), stain.seed);
        let unplaced = Self {
            position: Vec3::ZERO,
            solid,
            point: Vec3::ZERO,
            normal: Vec3::Y,
            wetted,
            seed,
            streak: None,
            times,
            is_spray,
        };
        unplaced
            .moved_to(Surface { point: stain.position, normal: stain.normal, solid: stain.solid }, surfaces)
    }

    pub fn check(&self) -> Result<()> {
        [self.position, self.point]
            .into_iter()
            .try_for_each(|it| check_vector("runner", it, MAX_SAVED_DISTANCE))?;
        check_range("runner", self.normal.length(), 0.5..=2.0).and(check_range(
            "runner",
            self.wetted,
            0.0..=1.0e4,
        ))?;
        self.times.into_iter().try_for_each(|time| check_range("runner", time as f32, -1.0e15..=1.0e15))
    }

    fn moved_to(self, surface: Surface, surfaces: Surfaces) -> Option<Self> {
        let solid = surface.solid?;
        let frame = surfaces.solids.get(solid).ok()?.pose.inverse();
        Some(Self {
            position: surface.point,
            solid,
            point: frame.transform_point(surface.point),
            normal: frame.basis() * surface.normal,
            ..self
        })
    }

    fn world_surface(&self, surfaces: Surfaces) -> Option<Surface> {
        let pose = surfaces.solids.get(self.solid).ok()?.pose;
        Some(Surface {
            point: pose.transform_point(self.point),
            normal: pose.basis() * self.normal,
            solid: Some(self.solid),
        })
    }

    /// The game time of the rivulet's next stride.
    pub fn due(&self) -> f64 {
        self.times[0]
    }

    /// Takes the strides that are due by the game time `end`. It gives `None` if the rivulet runs on.
    pub fn run(
        &mut self,
        end: f64,
        marks: &mut Marks,
        surfaces: Surfaces,
        settings: &BloodSettings,
    ) -> Option<RivuletEnd> {
        for _ in 0..MAX_STRIDES {
            if self.times[0] >= end {
                break;
            }
            if let Some(ending) = self.stride(end, marks, surfaces, settings) {
                return Some(ending);
            }
        }
        None
    }

    /// Takes one stride downhill, and draws the streak that far. It gives `None` if the rivulet runs on.
    fn stride(
        &mut self,
        end: f64,
        marks: &mut Marks,
        surfaces: Surfaces,
        settings: &BloodSettings,
    ) -> Option<RivuletEnd> {
        let Some(here) = self.world_surface(surfaces) else { return Some(RivuletEnd::Lost) };
        let Self { seed, times, is_spray, .. } = *self;
        let (key, radius) = (Checksum::of((seed, self.point)), self.wetted.sqrt());
        let landing = |stain: Stain| Landing { stain, times, is_spray, may_run: false };
        let rests = |surface: Surface| {
            Some(RivuletEnd::Rests(landing(Stain::on(surface, radius, key.to_bits() as u32))))
        };
        // On level ground, or with too little blood left, the rivulet stops as a bead.
        if !is_steep(here.normal) || radius < 0.6 * settings.stain_radii[0] {
            return rests(here);
        }
        // One ray looks ahead for a wall or a floor. If it meets none, a second looks for the surface under
        // the next step.
        let (down, steepness) = Vec3::NEG_Y.reject_from_normalized(here.normal).normalize_and_length();
        let [from, ahead] = [0.0, STRIDE].map(|along| here.point + here.normal * CLEARANCE + down * along);
        let met = surfaces.first(from, ahead, None);
        let next = met.or_else(|| surfaces.first(ahead, ahead - here.normal * (CLEARANCE + STRIDE), None));

        // The streak is drawn right up to the surface that the stride meets.
        let run = next.map_or(STRIDE, |next| (next.point - here.point).dot(down));
        let to = here.point + down * run;
        if !self.streak.is_some_and(|number| marks.extend_streak(number, to)) && run > 0.0 {
            let trace = Stain::on(here, 0.004 + 0.16 * radius, key.to_bits() as u32);
            self.streak =
                marks.add(landing(Stain { along: down, ..trace }), Some(run), surfaces.solids, settings);
        }
        let Some(next) = next else {
            let mut drop = Droplet::new(ahead, down * SPEED, settings.diameter(radius), key, end);
            (drop.age_at_launch, drop.is_spray) = ((end - times[1]) as f32, is_spray);
            return Some(RivuletEnd::Falls(drop));
        };
        // In a crease the next surface slopes back the other way, so the rivulet stops there.
        let turns_back = met.is_some() && Vec3::NEG_Y.reject_from_normalized(next.normal).dot(down) < 0.0;
        let Some(moved) = self.moved_to(next, surfaces).filter(|_| is_steep(next.normal) && !turns_back)
        else {
            return rests(next);
        };
        // A new face needs a new streak. A rivulet runs faster where it is steep and while it is fat, and
        // each has its own random pace.
        let is_same_face = moved.solid == self.solid && next.normal.dot(here.normal) > SAME_FACING;
        let pace = SPEED * steepness * (radius / 0.05).min(1.5) * (0.6 + 0.8 * random(seed));
        *self = Self {
            streak: self.streak.filter(|_| is_same_face),
            wetted: (self.wetted - LOSS_PER_METRE * STRIDE * (0.6 + 0.8 * random((seed, 1_u32)))).max(1.0e-8),
            times: [times[0] + f64::from(STRIDE / pace), times[1]],
            ..moved
        };
        None
    }
}

impl Hashable for Rivulet {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add((
            ((self.solid, self.streak), [self.position, self.point, self.normal]),
            (self.wetted, self.seed),
        ));
        sum.add((self.times, self.is_spray));
    }
}
