//! Which systems act on each other.

use serde::{Deserialize, Serialize};

use crate::base::{Result, check_range};
use crate::math::{Checksum, Hashable};

/// Switches for what the systems do to each other. They are game state.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[doc(alias = "interactions")]
pub struct Couplings {
    /// A fire or a thing whose middle is under water goes out with steam, and is soaked. So does ground fuel that does
    /// not float. It is on by default.
    pub water_douses: bool,
    /// Nothing is seen through smoke that lets under a tenth of the light by. It is on by default.
    pub smoke_hides: bool,
    /// An actor that is on fire is seen from this many times as far: 1 to 100. The default is 2, and 1 turns it off.
    pub burning_range: f32,
    /// Blood that reaches water becomes a [`BloodPlume`](crate::BloodPlume). It is on by default.
    pub blood_dissolves: bool,
    /// Water that comes over a mark of blood takes it away. It is on by default.
    pub water_washes: bool,
    /// Blood is smelled farther downwind, and less far upwind. It is on by default.
    pub wind_carries_scent: bool,
    /// Each ocean whose sea is a wind's takes its speed and direction from the mean [`Wind`](crate::Wind). It is off by default.
    pub wind_drives_sea: bool,
    /// Splashes and blasts make a [`Noise`](crate::Noise). It is on by default.
    #[cfg_attr(feature = "reflect", reflect(default = "on"))]
    pub elements_make_noise: bool,
    /// Fires and rivers drown faint noises near them. It is on by default.
    #[cfg_attr(feature = "reflect", reflect(default = "on"))]
    pub elements_mask_noise: bool,
    /// Solids break the wind: a sealed room is calm, and a wall has a lee. It is on by default.
    #[cfg_attr(feature = "reflect", reflect(default = "on"))]
    pub solids_stop_wind: bool,
    /// Smoke gathers under ceilings and fills rooms. Otherwise it thins away indoors as it does outdoors. It is on by default.
    #[cfg_attr(feature = "reflect", reflect(default = "on"))]
    pub smoke_gathers: bool,
    /// A fire's hot gas gathers under the ceiling, and heats all in the room. It is on by default.
    #[cfg_attr(feature = "reflect", reflect(default = "on"))]
    pub heat_gathers: bool,
    /// Fire creeps over a large thing from where it was lit. Otherwise all of it catches at once. It is on by default.
    #[cfg_attr(feature = "reflect", reflect(default = "on"))]
    pub fire_creeps: bool,
    /// Walls keep `ignite_at` and `douse_at` from what is behind them. It is on by default.
    #[cfg_attr(feature = "reflect", reflect(default = "on"))]
    pub walls_shield: bool,
    /// A raised floor covers the ground fuel that it is built over. It is on by default.
    #[cfg_attr(feature = "reflect", reflect(default = "on"))]
    pub floors_cover_fuel: bool,
    /// No heat crosses a water's surface. It is on by default.
    #[cfg_attr(feature = "reflect", reflect(default = "on"))]
    pub water_shields: bool,
    /// There is no smoke under water. What is made there bubbles up, or dies. It is on by default.
    #[cfg_attr(feature = "reflect", reflect(default = "on"))]
    pub water_stops_smoke: bool,
    /// Water dims sight and light by its [`visibility`](crate::Water::visibility), and a wave blocks sight. It is on by default.
    #[cfg_attr(feature = "reflect", reflect(default = "on"))]
    pub water_hides: bool,
    /// A noise loses 30 dB as it crosses a water's surface. It is on by default.
    #[cfg_attr(feature = "reflect", reflect(default = "on"))]
    pub water_muffles: bool,
    /// Fuel that floats rises, falls and drifts with its water. It is on by default.
    #[cfg_attr(feature = "reflect", reflect(default = "on"))]
    pub water_carries_fuel: bool,
    /// An explosion in or near water throws up spray, and one under it has no fireball. It is on by default.
    #[cfg_attr(feature = "reflect", reflect(default = "on"))]
    pub water_meets_explosions: bool,
    /// What a character carries does not heat him. See [`Fires::set_bearer`](crate::Fires::set_bearer). It is on by default.
    #[cfg_attr(feature = "reflect", reflect(default = "on"))]
    pub bearers_are_spared: bool,
    /// Rain wets what can burn, weakens fires and puts them out. It is on by default.
    #[cfg_attr(feature = "reflect", reflect(default = "on"))]
    pub rain_douses: bool,
    /// Rain washes blood away, and smoke out of the air. It is on by default.
    #[cfg_attr(feature = "reflect", reflect(default = "on"))]
    pub rain_washes: bool,
    /// Rain dims sight and light. It is on by default.
    #[cfg_attr(feature = "reflect", reflect(default = "on"))]
    pub rain_hides: bool,
    /// Rain shortens scent, and drowns faint noises. It is on by default.
    #[cfg_attr(feature = "reflect", reflect(default = "on"))]
    pub rain_masks: bool,
    /// Rain slants with the mean wind. It is on by default.
    #[cfg_attr(feature = "reflect", reflect(default = "on"))]
    pub wind_slants_rain: bool,
}

#[cfg(feature = "reflect")]
fn on() -> bool {
    true
}

impl Couplings {
    /// Every system keeps to itself.
    pub const NONE: Self = Self {
        water_douses: false,
        smoke_hides: false,
        burning_range: 1.0,
        blood_dissolves: false,
        water_washes: false,
        wind_carries_scent: false,
        wind_drives_sea: false,
        elements_make_noise: false,
        elements_mask_noise: false,
        solids_stop_wind: false,
        smoke_gathers: false,
        heat_gathers: false,
        fire_creeps: false,
        walls_shield: false,
        floors_cover_fuel: false,
        water_shields: false,
        water_stops_smoke: false,
        water_hides: false,
        water_muffles: false,
        water_carries_fuel: false,
        water_meets_explosions: false,
        bearers_are_spared: false,
        rain_douses: false,
        rain_washes: false,
        rain_hides: false,
        rain_masks: false,
        wind_slants_rain: false,
    };

    pub(super) fn check(&self) -> Result<()> {
        check_range("burning_range", self.burning_range, 1.0..=100.0)
    }
}

impl Default for Couplings {
    fn default() -> Self {
        Self {
            water_douses: true,
            smoke_hides: true,
            burning_range: 2.0,
            blood_dissolves: true,
            water_washes: true,
            wind_carries_scent: true,
            wind_drives_sea: false,
            elements_make_noise: true,
            elements_mask_noise: true,
            solids_stop_wind: true,
            smoke_gathers: true,
            heat_gathers: true,
            fire_creeps: true,
            walls_shield: true,
            floors_cover_fuel: true,
            water_shields: true,
            water_stops_smoke: true,
            water_hides: true,
            water_muffles: true,
            water_carries_fuel: true,
            water_meets_explosions: true,
            bearers_are_spared: true,
            rain_douses: true,
            rain_washes: true,
            rain_hides: true,
            rain_masks: true,
            wind_slants_rain: true,
        }
    }
}

impl Hashable for Couplings {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(([self.water_douses, self.smoke_hides, self.blood_dissolves], self.burning_range));
        sum.add([self.water_washes, self.wind_carries_scent, self.wind_drives_sea]);
        // These count only when one is off, so that a save without them keeps its checksum.
        let newer = [
            self.elements_make_noise,
            self.elements_mask_noise,
            self.solids_stop_wind,
            self.smoke_gathers,
            self.heat_gathers,
            self.fire_creeps,
            self.walls_shield,
            self.floors_cover_fuel,
            self.water_shields,
            self.water_stops_smoke,
            self.water_hides,
            self.water_muffles,
            self.water_carries_fuel,
            self.water_meets_explosions,
            self.bearers_are_spared,
            self.rain_douses,
            self.rain_washes,
            self.rain_hides,
            self.rain_masks,
            self.wind_slants_rain,
        ];
        if newer.contains(&false) {
            sum.add(newer);
        }
    }
}
