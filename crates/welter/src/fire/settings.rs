//! What a game says about fires and about what can burn.

use std::sync::Arc;

#[cfg(feature = "reflect")]
use bevy_reflect::{ReflectDeserialize, ReflectSerialize};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::base::{Result, check_count, check_range};
use crate::geometry::Region;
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

    fn check(&self) -> Result<()> {
        check_range("flame.heat", self.heat, 0.0..=1.0e4)?;
        check_range("flame.height", self.height, 0.01..=100.0)?;
        check_range("flame.reach", self.reach, 0.01..=100.0)?;
        check_range("flame.smoke", self.smoke, 0.0..=1.0e3)
    }
}

/// A fire that burns from the start. Once it is out, only a command lights it again.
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
}

impl Fire {
    /// A fire that never runs out.
    pub const fn new(radius: f32, flame: Flame) -> Self {
        Self { radius, fuel: f32::INFINITY, flame, is_waterproof: false }
    }

    /// A candle's flame. It lights cloth that touches it, and is too weak to light wood.
    pub const fn candle() -> Self {
        Self::new(0.01, Flame::new(11.5, 0.06, 0.3, 0.001))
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
                it.is_waterproof,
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
    /// Oil catches at once, and burns hot and black.
    pub const OIL: Self = Self::new(5.0, 0.5, 20.0, Flame::new(80.0, 2.2, 3.0, 14.0)).into_preset();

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

/// A patch of grass or spilled oil, which burns as a front. It lies on whatever solids are there, or else at
/// its own height.
#[doc(alias("wildfire", "grass fire", "oil slick"))]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "reflect", reflect(opaque, Clone, Debug, PartialEq, Serialize, Deserialize))]
#[non_exhaustive]
#[serde(default = "GroundFuel::lawn", deny_unknown_fields)]
pub struct GroundFuel {
    /// The edge of the patch. If its bounds or [`cell_size`](Self::cell_size) change, the patch starts
    /// afresh.
    pub outline: Region,
    /// The regions with no fuel, such as paths and clearings. A region must be a cell wide to stop the fire.
    #[doc(alias = "firebreak")]
    pub bare: Arc<[Region]>,
    /// The side of a cell of the patch's grid, in metres.
    pub cell_size: f32,
    /// How fast the front moves on level ground in still air, in m/s.
    pub speed: f32,
    /// How many seconds each cell burns.
    pub burn_seconds: f32,
    /// The heat from another fire that lights the fuel, in kW/m².
    pub ignition: f32,
    /// How wet the fuel is, from 0 to 1. Wetness slows the front, and from 0.5 on nothing lights the fuel.
    pub wetness: f32,
    /// How far, in metres, fire may travel from the command or the source that started it, and still light
    /// this fuel. It may be infinite.
    pub allowance: f32,
    /// Whether the fuel lies at the patch's own height where the ground is far below, as oil does on water.
    pub floats: bool,
    /// What the burning fuel gives off. The smoke is that of one m².
    pub flame: Flame,
}

impl GroundFuel {
    /// The most cells in a patch.
    pub const MAX_CELLS: usize = 1 << 20;
    /// The most cells along one side of a patch.
    pub const MAX_SIDE: usize = 1 << 13;
    /// The most bare regions in a patch.
    pub const MAX_BARE: usize = 256;

    /// Makes a patch of dry grass with this outline.
    pub fn grass(outline: Region) -> Self {
        Self {
            outline,
            bare: Arc::default(),
            cell_size: 0.5,
            speed: 0.2,
            burn_seconds: 4.5,
            ignition: 25.0,
            wetness: 0.0,
            allowance: 30.0,
            floats: false,
            flame: Flame::new(45.0, 0.75, 0.9, 0.5),
        }
    }

    fn lawn() -> Self {
        Self::grass(Region::circle(10.0))
    }

    /// Spilled oil, which burns right to its edge.
    pub fn oil(outline: Region) -> Self {
        Self {
            cell_size: 0.35,
            speed: 1.5,
            burn_seconds: 12.0,
            ignition: 8.0,
            allowance: f32::INFINITY,
            floats: true,
            flame: Flame::new(80.0, 1.3, 1.5, 2.0),
            ..Self::grass(outline)
        }
    }

    /// Sets [`bare`](Self::bare).
    #[must_use]
    pub fn with_bare(self, bare: impl IntoIterator<Item = Region>) -> Self {
        Self { bare: bare.into_iter().collect(), ..self }
    }

    /// Sets [`allowance`](Self::allowance).
    #[must_use]
    pub fn with_allowance(self, allowance: f32) -> Self {
        Self { allowance, ..self }
    }

    /// Sets [`wetness`](Self::wetness).
    #[must_use]
    pub fn with_wetness(self, wetness: f32) -> Self {
        Self { wetness, ..self }
    }

    /// Whether there is fuel at a point of the patch's own frame.
    pub fn covers(&self, point: Vec2) -> bool {
        self.outline.contains(point) && !self.bare.iter().any(|bare| bare.contains(point))
    }

    pub(super) fn check(&self) -> Result<()> {
        check_count("bare", self.bare.len(), 0..=Self::MAX_BARE)?;
        self.bare.iter().chain([&self.outline]).try_for_each(Region::check)?;
        check_range("cell_size", self.cell_size, 0.05..=100.0)?;
        check_range("speed", self.speed, 1.0e-3..=100.0)?;
        check_range("burn_seconds", self.burn_seconds, 0.1..=1.0e5)?;
        check_range("ignition", self.ignition, 0.01..=f32::INFINITY)?;
        check_range("wetness", self.wetness, 0.0..=1.0)?;
        check_range("allowance", self.allowance, 0.0..=f32::INFINITY)?;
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
    }
}

impl Hashable for GroundFuel {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(((&self.outline, &self.bare[..]), (self.flame, self.floats)));
        sum.add([self.cell_size, self.speed, self.burn_seconds, self.ignition, self.wetness, self.allowance]);
    }
}
