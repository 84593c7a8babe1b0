//! Splashes and blasts make noise, fires, rivers and rain mask it, and water muffles it.

use glam::Vec3;

use super::systems::Environment;
use crate::base::{Result, check_point};
use crate::fire::Fires;
use crate::geometry::{Rainfall, Solids};
use crate::sound::{Acoustics, Noise, NoiseKind, wall_loss};
use crate::water::{WaterChange, Waters};

/// The loudness of a man who goes into water at 1 m/s, and his volume in m³. A splash's power grows with the body's volume and the
/// square of its speed.
const SPLASH: [f32; 2] = [52.0, 0.07];
/// The loudness of a blast with a radius of 1 m. Its power grows with the cube of the radius.
const BLAST: f32 = 130.0;
/// The power at 1 m of a flame of one candela, and of a stream of 1 m/s at its bank, in multiples of that of 0 dB. A campfire so has
/// 52 dB, and the stream 50.
const FLAME_POWER: f32 = 300.0;
const STREAM_POWER: f32 = 1.0e5;
/// Fires and rivers mask noises from up to this many metres away.
const MASKING_RANGE: f32 = 60.0;
/// A steady sound with less power than this is not counted.
const LEAST_POWER: f32 = 10.0;
/// The power of rain of 1 mm/h, which so has 35 dB, and the share of that which is heard under cover.
const RAIN_POWER: f32 = 3200.0;
const UNDER_COVER: f32 = 0.06;
/// The loudness of a column of spray that is 1 m high. Its power grows with the cube of the height.
const SPRAY: f32 = 70.0;
/// A noise loses this many decibels across a water's surface. One that is within the second number of metres of that is in the air.
const SURFACE_LOSS: f32 = 30.0;
const SURFACE_DEPTH: f32 = 0.5;

/// The power of the fires and the rivers at a point.
fn steady_power(point: Vec3, (fires, waters): (&Fires, &Waters), solids: &Solids) -> u64 {
    let muffled = |power: f32, from: Vec3, own| {
        if power < LEAST_POWER {
            0.0
        } else {
            power * libm::exp10f(-0.1 * wall_loss(solids, from, point, [own, None]))
        }
    };
    // The sums are in whole numbers, so that the order of the flames does not matter. The ground's are muffled as the loudest is.
    let (mut total, mut ground, mut loudest) = (0_u64, 0_u64, (0, [0; 3]));
    fires.visit_plumes_within(point, MASKING_RANGE, |plume| {
        let (place, square) = (plume.center(), plume.center().distance_squared(point));
        let is_near = square <= MASKING_RANGE * MASKING_RANGE;
        let power =
            (f32::from(is_near) * FLAME_POWER * plume.luminous_intensity() / square.max(1.0)).min(1.0e12);
        if plume.is_piece() {
            ground += power as u64;
            loudest = loudest.max((power as u64, place.to_array().map(|it| (it + 0.0).to_bits())));
        } else {
            total += muffled(power, place, Some(plume.id)) as u64;
        }
    });
    total += muffled(ground as f32, Vec3::from(loudest.1.map(f32::from_bits)), None) as u64;
    waters.visit_rivers_near(point, MASKING_RANGE, |place, speed| {
        // A long source loses 3 dB each time the distance doubles.
        let (distance, power) = (place.distance(point).max(1.0), STREAM_POWER * speed * speed * speed);
        let fade = (1.0 - distance / MASKING_RANGE).max(0.0);
        total += muffled(power * fade * fade / distance, place.with_y(point.y.max(place.y)), None) as u64;
    });
    total
}

fn rain_power(point: Vec3, rain: Rainfall, solids: &Solids) -> u64 {
    (RAIN_POWER * rain.rate * if rain.reaches(point, None, solids) { 1.0 } else { UNDER_COVER }) as u64
}

fn level_of(power: u64) -> f32 {
    10.0 * libm::log10f(power.max(1) as f32)
}

impl Environment {
    /// The level of the steady sound of fires, rivers and rain at a point, in decibels. A noise that is fainter there is not heard.
    #[doc(alias("masking", "ambient_noise"))]
    pub fn background_noise(&self, point: Vec3) -> Result<f32> {
        check_point("point", point)?;
        let rain = self.weather.drops().map_or(0, |rain| rain_power(point, rain, &self.solids));
        Ok(level_of(steady_power(point, (&self.fires, &self.waters), &self.solids) + rain))
    }

    fn are_elements_heard(&self) -> bool {
        self.couplings.elements_make_noise && self.sounds.listener_count() > 0
    }

    pub(super) fn sound_blast(&mut self, position: Vec3, radius: f32) {
        if self.are_elements_heard() {
            let loudness = (BLAST + 30.0 * libm::log10f(radius)).min(200.0);
            self.sounds.make(&Noise::new(position, loudness).with_kind(NoiseKind::Blast)).ok();
        }
    }

    pub(super) fn sound_spray(&mut self, position: Vec3, height: f32) {
        if self.are_elements_heard() {
            let loudness = (SPRAY + 30.0 * libm::log10f(height)).min(200.0);
            self.sounds.make(&Noise::new(position, loudness).with_kind(NoiseKind::Splash)).ok();
        }
    }

    pub(super) fn step_sounds(&mut self) {
        let splashes = if self.are_elements_heard() { self.buoyancy.events() } else { &[] };
        for event in splashes.iter().filter(|event| event.change == WaterChange::Entered) {
            let size = self.buoyancy.volume(event.body).map_or(1.0, |volume| volume / SPLASH[1]);
            let loudness = SPLASH[0] + 10.0 * libm::log10f(size * event.speed * event.speed);
            // One that is too faint to be a noise is refused.
            let noise = Noise::new(event.position, loudness.min(200.0));
            self.sounds.make(&noise.with_source(event.body).with_kind(NoiseKind::Splash)).ok();
        }
        let Self { fires, waters, solids, zone, couplings, weather, .. } = self;
        let background = |point| {
            let steady =
                if couplings.elements_mask_noise { steady_power(point, (fires, waters), solids) } else { 0 };
            let rain = weather.drops().filter(|_| couplings.rain_masks);
            level_of(steady + rain.map_or(0, |rain| rain_power(point, rain, solids)))
        };
        let water_loss = |noise: Vec3, ear: Vec3| {
            let is_crossing = couplings.water_muffles
                && waters.covers(noise + Vec3::Y * SURFACE_DEPTH) != waters.covers(ear);
            f32::from(is_crossing) * SURFACE_LOSS
        };
        let is_parked = |id| zone.is_parked(id);
        let world = Acoustics { solids, origin: self.origin, is_parked, background, water_loss: &water_loss };
        self.sounds.step(&world, self.clock.tick());
    }
}
