//! What a game says about fires and about what can burn.

use serde::{Deserialize, Serialize};

use crate::base::{Result, check_range};
use crate::math::{Checksum, Hashable};

/// What something gives off while it burns at its fiercest.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
#[serde(default = "Flame::of_wood", deny_unknown_fields)]
pub struct Flame {
    /// The heat inside the flame, in kW/m². About 2.5 hurts, and 12 lights wood.
    pub heat: f32,
    /// How far the flame rises over its fuel in still air, in metres.
    pub height: f32,
    /// How far from the flame its heat is felt, in metres.
    pub reach: f32,
    /// The smoke that the flame makes in a second, as the m² of view that this smoke would block.
    pub smoke: f32,
}

impl Flame {
    /// A flame with these values of its four fields.
    pub const fn new(heat: f32, height: f32, reach: f32, smoke: f32) -> Self {
        Self { heat, height, reach, smoke }
    }

    fn of_wood() -> Self {
        Flammable::WOOD.flame
    }

    pub(super) fn check(&self) -> Result<()> {
        check_range("flame.heat", self.heat, 0.0..=1.0e4)?;
        check_range("flame.height", self.height, 0.01..=100.0)?;
        check_range("flame.reach", self.reach, 0.01..=100.0)?;
        check_range("flame.smoke", self.smoke, 0.0..=1.0e3)
    }
}

/// A fire that burns from the start, unless it is [`unlit`](Self::unlit). Once it is out and has dried, a flame lights it again.
#[doc(alias("fire emitter", "fire source"))]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
#[serde(default = "Fire::campfire", deny_unknown_fields)]
pub struct Fire {
    /// The radius of the fire's bed, which lies on its position, in metres.
    pub radius: f32,
    /// How many seconds the fire burns. It is infinite in the presets.
    pub fuel: f32,
    /// The heat and smoke that the fire gives off.
    pub flame: Flame,
    /// Whether the fire burns on under a water's surface, as a flare does, or a lamp in a ship's hold.
    pub is_waterproof: bool,
    /// Whether the fire is out at first, as a lamp on a shelf is. It counts only when the fire is added.
    #[cfg_attr(feature = "reflect", reflect(default))]
    pub starts_unlit: bool,
    /// The least steady heat that lights the fire when it is out and dry, in kW/m². It is 8 in the presets, so that a candle can. If it is
    /// infinite, only a command does.
    #[cfg_attr(feature = "reflect", reflect(default = "wick"))]
    pub ignition: f32,
    /// Whether glass keeps the rain and the wind from the flame.
    #[cfg_attr(feature = "reflect", reflect(default))]
    pub is_enclosed: bool,
}

const fn wick() -> f32 {
    8.0
}

impl Fire {
    /// A fire that never runs out.
    pub const fn new(radius: f32, flame: Flame) -> Self {
        Self {
            radius,
            fuel: f32::INFINITY,
            flame,
            is_waterproof: false,
            starts_unlit: false,
            ignition: wick(),
            is_enclosed: false,
        }
    }

    /// A candle's flame. It lights cloth that touches it, and is too weak to light wood.
    pub const fn candle() -> Self {
        Self::new(0.01, Flame::new(11.5, 0.06, 0.3, 0.001))
    }

    /// A lantern's flame behind glass. It is brighter than a candle, lights nothing, and burns on in wind and rain.
    pub const fn lantern() -> Self {
        Self { is_enclosed: true, ..Self::new(0.03, Flame::new(30.0, 0.13, 0.2, 0.002)) }
    }

    /// The head of a torch.
    pub const fn torch() -> Self {
        Self::new(0.07, Flame::new(35.0, 0.4, 0.5, 0.04))
    }

    /// A ring of logs.
    pub const fn campfire() -> Self {
        Self::new(0.35, Flame::new(40.0, 1.0, 1.5, 1.0))
    }

    /// A pile as high as a man.
    pub const fn bonfire() -> Self {
        Self::new(1.1, Flame::new(70.0, 3.2, 4.0, 12.0))
    }

    /// Sets [`fuel`](Self::fuel).
    #[must_use]
    pub const fn with_fuel(self, fuel: f32) -> Self {
        Self { fuel, ..self }
    }

    /// Sets [`starts_unlit`](Self::starts_unlit).
    #[must_use]
    pub const fn unlit(self) -> Self {
        Self { starts_unlit: true, ..self }
    }
}

/// What a thing that can catch fire is made of.
#[doc(alias("burnable", "combustible"))]
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
#[serde(default = "Flammable::wood", deny_unknown_fields)]
pub struct Flammable {
    /// The least steady heat that lights the thing when it is dry, in kW/m². If this is infinite, heat never
    /// lights it.
    pub ignition: f32,
    /// How many seconds the thing takes to warm or cool by 63%. Its flames take 40% as long to grow.
    pub warm_seconds: f32,
    /// How many seconds the thing burns, or each part of a large one. It may be infinite. A preset's is that of a one-metre cube,
    /// and until it is set a thinner thing burns out sooner.
    pub fuel: f32,
    /// How wet the thing is at first, and again whenever this field is changed: 0 to 1. The thing absorbs
    /// `(1 - wetness)²` of the heat that reaches it.
    pub wetness: f32,
    /// How many seconds the thing takes from soaked to dry. It may be infinite. Each 10 kW/m² of heat adds as
    /// much drying again.
    pub drying_seconds: f32,
    /// What a one-metre cube of the material gives off. The height follows Heskestad's correlation for
    /// the size of what burns, the reach grows with the square root of that size, and the smoke with the size.
    pub flame: Flame,
    /// Whether the thing stays dry under a water's surface, as cargo in a ship's hold does.
    pub is_waterproof: bool,
    /// Whether rain neither wets the thing nor weakens its flames, as with oil.
    #[cfg_attr(feature = "reflect", reflect(default))]
    pub is_rainproof: bool,
    /// The fuel that a preset came with. While `fuel` is the same, it has not been set.
    #[cfg_attr(feature = "reflect", reflect(default))]
    preset_fuel: Option<f32>,
}

impl PartialEq for Flammable {
    fn eq(&self, other: &Self) -> bool {
        let parts = |it: &Self| {
            (
                [it.ignition, it.warm_seconds, it.fuel, it.wetness, it.drying_seconds],
                it.flame,
                [it.is_waterproof, it.is_rainproof],
                it.is_fuel_set(),
            )
        };
        parts(self) == parts(other)
    }
}

impl Flammable {
    /// Wood is slow to catch, and slow to burn.
    pub const WOOD: Self = Self::new(12.0, 5.0, 30.0, Flame::new(50.0, 1.3, 2.0, 4.0)).into_preset();
    /// Cloth is soon alight, and soon gone.
    pub const CLOTH: Self = Self::new(8.0, 1.5, 10.0, Flame::new(35.0, 1.1, 1.5, 2.0)).into_preset();
    /// Oil catches at once, and burns hot and black in any rain.
    pub const OIL: Self =
        Self::new(5.0, 0.5, 20.0, Flame::new(80.0, 2.2, 3.0, 14.0)).into_preset().rainproof();

    /// A dry material that takes five minutes to dry again once it is soaked.
    pub const fn new(ignition: f32, warm_seconds: f32, fuel: f32, flame: Flame) -> Self {
        Self {
            ignition,
            warm_seconds,
            fuel,
            wetness: 0.0,
            drying_seconds: 300.0,
            flame,
            is_waterproof: false,
            is_rainproof: false,
            preset_fuel: None,
        }
    }

    const fn into_preset(self) -> Self {
        Self { preset_fuel: Some(self.fuel), ..self }
    }

    /// Sets [`fuel`](Self::fuel), which then holds for a thing of any size.
    #[must_use]
    pub const fn with_fuel(self, fuel: f32) -> Self {
        Self { fuel, preset_fuel: None, ..self }
    }

    pub(super) fn is_fuel_set(&self) -> bool {
        self.preset_fuel != Some(self.fuel)
    }

    /// Sets [`wetness`](Self::wetness).
    #[must_use]
    pub const fn with_wetness(self, wetness: f32) -> Self {
        Self { wetness, ..self }
    }

    /// Sets [`is_rainproof`](Self::is_rainproof).
    #[must_use]
    pub const fn rainproof(self) -> Self {
        Self { is_rainproof: true, ..self }
    }

    fn wood() -> Self {
        Self::WOOD
    }

    pub(super) fn check(&self) -> Result<()> {
        check_range("ignition", self.ignition, 0.01..=f32::INFINITY)?;
        check_range("warm_seconds", self.warm_seconds, 0.01..=1.0e4)?;
        check_range("fuel", self.fuel, 0.0..=f32::INFINITY)?;
        check_range("wetness", self.wetness, 0.0..=1.0)?;
        check_range("drying_seconds", self.drying_seconds, 0.01..=f32::INFINITY)?;
        self.flame.check()
    }
}

impl Hashable for Flame {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add([self.heat, self.height, self.reach, self.smoke]);
    }
}

impl Hashable for Flammable {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add((
            [self.ignition, self.warm_seconds, self.fuel, self.wetness, self.drying_seconds],
            (self.flame, self.is_waterproof),
        ));
        // It counts only when it is in use, so that a save without it keeps its checksum.
        if self.is_rainproof {
            sum.add(true);
        }
    }
}
