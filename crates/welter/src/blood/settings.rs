//! How blood behaves in a game.

use serde::{Deserialize, Serialize};

use super::PoolRules;
use crate::base::{Error, MAX_DISTANCE, Result, check_count, check_range};
use crate::math::{Checksum, Hashable};

/// The settings that all blood goes by. They are game state.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
#[serde(default, deny_unknown_fields)]
pub struct BloodSettings {
    /// The droplets in a pulse, for each m² of a wound of severity 1. The default is 2,400.
    pub droplets_per_area: f32,
    /// The most droplets in a pulse. The default is 512.
    pub max_pulse_droplets: u32,
    /// Half the angle of the spray, in radians. The default is 32°.
    pub cone: f32,
    /// The diameters of the smallest and the largest droplet, in metres. The defaults are 0.8 and 6 mm.
    pub diameters: [f32; 2],
    /// The radii of the stains that the smallest and the largest droplet leave, in metres. The defaults are
    /// 0.02 and 0.12.
    pub stain_radii: [f32; 2],
    /// The farthest that a droplet can be thrown sideways, in metres. The default is 6.
    pub range: f32,
    /// How many pulses a wound has in a minute. The default is 96.
    pub heart_rate: f32,
    /// The age until which a wound's flow is full, and the age at which it has stopped. The defaults are 3.5
    /// and 6 s.
    pub bleeding_seconds: [f32; 2],
    /// A bleeding wound lets a drop fall each time it has moved this far, in metres. The default is 0.3.
    pub drip_spacing: f32,
    /// The height, in metres, of a plane that catches blood wherever no solid lies under it. The plane stays
    /// put in the world when the origin shifts. The default is 0.
    pub ground: Option<f32>,
    /// The least radius, in metres, of a stain that runs down a slope or a wall. The default is 0.035.
    pub run_radius: f32,
    /// How stains become pools, in each cell of each solid.
    pub pools: PoolRules,
    /// How long a mark of 5 cm radius takes to dry. The time grows with the root of the radius. The default
    /// is 40 s.
    pub drying_seconds: f32,
    /// How long a dry mark stays before it starts to fade. It may be infinite. The default is 150 s.
    pub lasting_seconds: f32,
    /// How long a mark takes to fade, after which its slot is freed. The default is 60 s.
    pub fading_seconds: f32,
    /// How far blood is smelled, in metres. The default is 4.
    pub scent_reach: f32,
}

impl Default for BloodSettings {
    fn default() -> Self {
        Self {
            droplets_per_area: 2400.0,
            max_pulse_droplets: 512,
            cone: 32_f32.to_radians(),
            diameters: [0.8e-3, 6.0e-3],
            stain_radii: [0.02, 0.12],
            range: 6.0,
            heart_rate: 96.0,
            bleeding_seconds: [3.5, 6.0],
            drip_spacing: 0.3,
            ground: Some(0.0),
            run_radius: 0.035,
            pools: PoolRules::default(),
            drying_seconds: 40.0,
            lasting_seconds: 150.0,
            fading_seconds: 60.0,
            scent_reach: 4.0,
        }
    }
}

impl BloodSettings {
    /// The share of its full flow that a wound has at an age in seconds.
    pub fn flow(&self, age: f32) -> f32 {
        let [full, over] = self.bleeding_seconds;
        if age >= over { 0.0 } else { ((over - age) / (over - full)).min(1.0) }
    }

    /// The seconds that a mark of this radius takes to dry.
    pub fn drying_time(&self, radius: f32) -> f32 {
        self.drying_seconds * (radius / 0.05).sqrt()
    }

    pub(super) fn stain_radius(&self, diameter: f32) -> f32 {
        rescaled(diameter, self.diameters, self.stain_radii)
    }

    pub(super) fn diameter(&self, stain_radius: f32) -> f32 {
        rescaled(stain_radius, self.stain_radii, self.diameters)
    }

    pub(super) fn check(&self) -> Result<()> {
        check_range("droplets_per_area", self.droplets_per_area, 0.0..=1.0e9)?;
        check_count("max_pulse_droplets", self.max_pulse_droplets as usize, 0..=1 << 16)?;
        check_range("cone", self.cone, 0.0..=std::f32::consts::PI)?;
        check_pair("diameters", self.diameters, [2.0e-4, 0.1])?;
        check_pair("stain_radii", self.stain_radii, [1.0e-3, 1.0])?;
        check_range("range", self.range, 0.0..=100.0)?;
        check_range("heart_rate", self.heart_rate, 1.0..=600.0)?;
        check_pair("bleeding_seconds", self.bleeding_seconds, [0.0, 1.0e6])?;
        check_range("drip_spacing", self.drip_spacing, 0.01..=f32::INFINITY)?;
        check_range("ground", self.ground.unwrap_or(0.0), -MAX_DISTANCE..=MAX_DISTANCE)?;
        check_range("run_radius", self.run_radius, 0.0..=f32::INFINITY)?;
        check_range("drying_seconds", self.drying_seconds, 0.01..=1.0e9)?;
        check_range("lasting_seconds", self.lasting_seconds, 0.0..=f32::INFINITY)?;
        check_range("fading_seconds", self.fading_seconds, 0.01..=1.0e9)?;
        check_range("scent_reach", self.scent_reach, 0.01..=1.0e3)?;
        self.pools.check()
    }
}

fn rescaled(value: f32, [low, high]: [f32; 2], [least, most]: [f32; 2]) -> f32 {
    (least + (most - least) * (value - low) / (high - low).max(1.0e-9)).clamp(least, most)
}

fn check_pair(field: &'static str, pair: [f32; 2], [least, most]: [f32; 2]) -> Result<()> {
    pair.into_iter().try_for_each(|value| check_range(field, value, least..=most))?;
    if pair[0] > pair[1] {
        Err(Error::Invalid { field, problem: "must have its lesser number first" })
    } else {
        Ok(())
    }
}

impl Hashable for BloodSettings {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(((self.max_pulse_droplets, self.ground), self.pools));
        sum.add([self.diameters, self.stain_radii, self.bleeding_seconds]);
        sum.add([self.droplets_per_area, self.cone, self.range, self.heart_rate, self.drip_spacing]);
        sum.add([
            self.run_radius,
            self.drying_seconds,
            self.lasting_seconds,
            self.fading_seconds,
            self.scent_reach,
        ]);
    }
}
