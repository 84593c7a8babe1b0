//! The one field of moving air, which fire, smoke, particles and sails all read.
//!
//! The field is a closed form: a mean wind, four sine waves of gusts that travel with it, and local volumes
//! that add to it or shelter from it. The solids break it, as `shelter` works out for each point that is asked about.

pub(crate) mod facts;
mod loads;
mod saved;
mod settings;
mod shader;
mod shelter;
mod system;

use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};

pub use loads::{Sail, WindLoad, Windage};
pub use settings::{Wind, WindVolume};
pub use shader::WindUniform;
pub use shelter::Shelter;

use self::shelter::Exposure;
use crate::base::clone_in_place;
use crate::base::{Clock, Error, Id, Loan, Result, Scratch, check_point, check_range};
use crate::geometry::{
    Airspace, Bounds, Crowds, Passes, SharedAirspace, SolidFilter, SpatialIndex, count_test,
};
use crate::math::{Checksum, Hashable, Real, random};

/// Each row is one sine wave of the gusts. It holds the waves per gust size, the share of the gustiness along
/// the wind, the share across it, and the turns that the phase drifts for each gust size travelled. The
/// shares along the wind sum to 1.
const GUSTS: [[f32; 4]; 4] =
    [[1.0, 0.4, 0.12, 0.13], [1.7, 0.25, -0.22, -0.29], [3.1, 0.2, 0.18, 0.47], [6.7, 0.15, -0.16, -0.83]];
/// A blast's wind dies away over this many seconds.
const BLAST_SECONDS: f32 = 0.25;
/// The solids that have a lee.
const LEE: SolidFilter = Airspace::FILTER;
/// Those that have one for a body. A ship's own hull and sails must take none of its wind.
const LEE_FOR_BODIES: SolidFilter = LEE.passing(Passes::ActorsAndBodies);

/// One sine wave of the gusts.
#[derive(Clone, Copy, Debug, Default)]
struct Gust {
    /// The gust's wave vector, in turns per metre.
    waves: Vec3,
    phase: f32,
    velocity: Vec3,
}

/// The wind, its local volumes and its blasts.
///
/// ```
/// # use welter::{Environment, Wind, WindVolume, glam::Vec3};
/// let mut env = Environment::default();
/// let vent = env.new_id();
/// env.winds_mut().set_wind(&Wind::new(Vec3::X * 5.0).with_gustiness(0.0))?;
/// env.winds_mut().set_volume(vent, &WindVolume::updraught(2.0, 10.0, 8.0))?;
/// assert_eq!(env.winds().at(Vec3::Y * 4.0)?, Vec3::new(5.0, 8.0, 0.0));
/// # Ok::<(), welter::Error>(())
/// ```
#[derive(Debug)]
pub struct Winds {
    wind: Wind,
    volumes: SpatialIndex<WindVolume>,
    /// Each blast, with the seconds that it has left. The oldest is first.
    blasts: Vec<(WindVolume, f32)>,
    /// Where the world's origin lies in the frame of the moving air, which carries the gusts.
    air_offset: DVec3,
    /// How many metres the air has travelled in all.
    air_distance: f64,
    step_seconds: f32,
    gusts: [Gust; GUSTS.len()],
    crowds: Scratch<Crowds>,
    /// The solids that break the wind, for a game's own queries.
    pub(crate) airspace: Loan<SharedAirspace>,
}

clone_in_place!(Winds {
    wind,
    volumes,
    blasts,
    air_offset,
    air_distance,
    step_seconds,
    gusts,
    crowds,
    airspace
});

impl Winds {
    /// The most blasts at once. One more ends the oldest of the region that has most.
    pub const MAX_BLASTS: usize = 32;

    pub(crate) fn new(capacity: usize, clock: &Clock) -> Self {
        let mut winds = Self {
            wind: Wind::CALM,
            volumes: SpatialIndex::new("max_wind_volumes", capacity),
            blasts: Vec::with_capacity(Self::MAX_BLASTS + 1),
            air_offset: DVec3::ZERO,
            air_distance: 0.0,
            step_seconds: clock.step_seconds(),
            gusts: Default::default(),
            crowds: Scratch::default(),
            airspace: Loan::default(),
        };
        winds.place_gusts();
        winds
    }

    /// The wind that blows everywhere.
    pub fn wind(&self) -> &Wind {
        &self.wind
    }

    /// Changes the wind at once. Its gusts run on without a jump, so it can be changed a little in every
    /// tick.
    pub fn set_wind(&mut self, wind: &Wind) -> Result<()> {
        if self.wind != *wind {
            wind.check()?;
            self.wind = *wind;
            self.place_gusts();
        }
        Ok(())
    }

    /// Adds a volume, or changes the one with this id.
    pub fn set_volume(&mut self, id: Id, volume: &WindVolume) -> Result<()> {
        if self.volumes.get(id) != Some(volume) {
            volume.check()?;
            self.volumes.set(id, *volume, volume.bounds())?;
        }
        Ok(())
    }

    /// Removes a volume.
    pub fn remove(&mut self, id: Id) -> Result<()> {
        self.volumes.remove(id).map(drop).ok_or(Error::Unknown { field: "wind volume", id })
    }

    /// Removes every volume for which `keep` gives false.
    pub fn retain(&mut self, keep: impl FnMut(Id) -> bool) {
        self.volumes.retain(keep);
    }

    /// How many volumes there are.
    pub fn volume_count(&self) -> usize {
        self.volumes.len()
    }

    /// How many volumes were turned away because `max_wind_volumes` existed already.
    pub fn refused(&self) -> u64 {
        self.volumes.usage().refused
    }

    /// Sends air outward from a point for a quarter of a second, at first at `speed` m/s.
    /// [`Environment::blast`](crate::Environment::blast) also clears smoke.
    #[doc(alias("explosion", "shockwave"))]
    pub fn blast(&mut self, position: Vec3, radius: f32, speed: f32) -> Result<()> {
        let blast = WindVolume { position, outward: speed, shelter: 0.0, ..WindVolume::shelter(radius) };
        check_range("speed", speed, -1.0e3..=1.0e3).and(blast.check())?;
        self.blasts.push((blast, BLAST_SECONDS));
        if self.blasts.len() > Self::MAX_BLASTS {
            self.crowds.drop_oldest(&mut self.blasts, Self::MAX_BLASTS, |(blast, _)| blast.position);
        }
        Ok(())
    }

    /// The air's velocity at a point among the solids, in m/s.
    pub fn at(&self, point: Vec3) -> Result<Vec3> {
        check_point("point", point).map(|()| self.velocity(point, self.lent()))
    }

    /// The velocity that the air would have at a point with no solids about, in m/s. [`WindUniform`] gives the same.
    pub fn in_the_open(&self, point: Vec3) -> Result<Vec3> {
        check_point("point", point).map(|()| self.velocity(point, None))
    }

    fn lent(&self) -> Option<Airspace<'_>> {
        self.airspace.get().map(SharedAirspace::get)
    }

    /// The share of the wind that the solids keep from a point.
    pub(crate) fn shelter(&self, point: Vec3, air: &Airspace) -> f32 {
        let share = |way| Exposure::at(point, way, air, &LEE).shelter();
        let all_round = || [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].map(share).iter().sum::<f32>() / 4.0;
        self.wind.velocity.xz().try_normalize().map_or_else(all_round, share)
    }

    /// Gives the air's velocity at a point. With no `air`, nothing breaks it.
    #[inline]
    pub(crate) fn velocity(&self, point: Vec3, air: Option<Airspace>) -> Vec3 {
        self.velocity_over(point, air, Vec3::ZERO)
    }

    /// The same as it is felt on a deck that has some velocity. A cabin there is calm, and the lee lies by the apparent wind.
    #[inline]
    pub(crate) fn velocity_over(&self, point: Vec3, air: Option<Airspace>, deck: Vec3) -> Vec3 {
        self.velocity_past(point, air, &LEE, deck)
    }

    /// `wind.wgsl` has the same formula for the open air, and must be changed with it.
    fn velocity_past(&self, point: Vec3, air: Option<Airspace>, filter: &SolidFilter, deck: Vec3) -> Vec3 {
        // Very far out a small gust's phase is beyond what the sine can reduce, and its polynomial would run away.
        let gust = |gust: &Gust| {
            gust.velocity * (gust.waves.dot(point) + gust.phase).sin_cos_turns().0.clamp(-1.001, 1.001)
        };
        let mut open = self.wind.velocity + self.gusts.iter().map(gust).sum::<Vec3>() - deck;
        let air = air.filter(|air| air.solids.solid_count() > 0);
        if let Some(air) = air.filter(|_| open != Vec3::ZERO) {
            let way = (self.wind.velocity - deck).xz().normalize_or(Vec2::X);
            let exposure = if deck == Vec3::ZERO { Exposure::at } else { Exposure::aboard };
            open = exposure(point, way, &air, filter).apply(open);
        }
        let mut local = Vec3::ZERO;
        let mut add = |volume: &WindVolume| {
            count_test(point);
            let offset = volume.offset(point);
            if offset.length_squared() < volume.radius * volume.radius {
                let distance = offset.length();
                // A volume's effect is full within half its radius, and eases to nothing at its edge.
                let inside = (2.0 - 2.0 * distance / volume.radius).clamp(0.0, 1.0);
                let share = inside * inside * (3.0 - 2.0 * inside);
                open *= 1.0 - volume.shelter * share;
                local += (volume.velocity + offset * (volume.outward / (distance + 1.0e-3))) * share;
            }
        };
        self.volumes.visit_in_order(Bounds::around(point, Vec3::ZERO), |_, volume| add(volume));
        let is_near = |(blast, _): &&(WindVolume, f32)| {
            (blast.position - point).abs().max_element() < blast.radius
                && !air.is_some_and(|air| air.solids.separates(blast.position, point, &Airspace::FILTER))
        };
        self.blasts.iter().filter(is_near).for_each(|blast| add(&faded(blast)));
        open + local
    }

    fn all_volumes(&self) -> impl Iterator<Item = WindVolume> {
        self.volumes.iter().map(|(_, volume)| *volume).chain(self.blasts.iter().map(faded))
    }

    pub(crate) fn step(&mut self, clock: &Clock) {
        self.step_seconds = clock.step_seconds();
        self.blasts.retain_mut(|(_, left)| {
            *left -= self.step_seconds;
            *left > 1.0e-4
        });
        if self.wind.velocity != Vec3::ZERO {
            let moved = self.wind.velocity.as_dvec3() / f64::from(clock.rate());
            (self.air_offset, self.air_distance) =
                (self.air_offset - moved, self.air_distance + moved.length());
            self.place_gusts();
        }
    }

    /// Works out each gust's phase and velocity. The gusts are frozen into the moving air (Taylor, "The
    /// Spectrum of Turbulence", 1938), and change only slowly.
    fn place_gusts(&mut self) {
        let Wind { velocity, gustiness, gust_size, seed } = self.wind;
        for (n, (gust, [count, along, across, change])) in self.gusts.iter_mut().zip(GUSTS).enumerate() {
            // The golden angle spreads the gusts' headings, so that some lie along any wind.
            let (sin, cos) = (random(seed) + 0.382 * n as f32).sin_cos_turns();
            let waves = Vec3::new(cos, 0.3 * sin, sin) * (count / gust_size);
            let phase = waves.as_dvec3().dot(self.air_offset)
                + self.air_distance * f64::from(change / gust_size)
                + f64::from(random((seed, n)));
            let velocity = (velocity * along + velocity.cross(Vec3::Y) * across) * gustiness;
            *gust = Gust { waves, phase: (phase - libm::floor(phase)) as f32, velocity };
        }
    }
}

/// A blast as it blows now.
fn faded(&(blast, left): &(WindVolume, f32)) -> WindVolume {
    WindVolume { outward: blast.outward * left / BLAST_SECONDS, ..blast }
}

impl Hashable for Winds {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add((
            (self.wind, self.step_seconds),
            ((self.air_offset, self.air_distance), self.blasts.as_slice()),
        ));
        sum.add(self.volumes.digest(|volume| Checksum::of(volume)));
    }
}
