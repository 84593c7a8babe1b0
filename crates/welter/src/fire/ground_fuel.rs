//! What a game says about fuel on the ground.

use std::sync::Arc;

#[cfg(feature = "reflect")]
use bevy_reflect::{ReflectDeserialize, ReflectSerialize};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{Flame, FuelMask};
use crate::base::{Result, check_count, check_range};
use crate::geometry::Region;
use crate::math::{Checksum, Hashable};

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
    /// Where there is fuel, as a picture that is stretched over the bounds of the outline. With none, there is some everywhere.
    pub mask: Option<FuelMask>,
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
    /// Whether the fuel lies at the patch's own height where the ground is far below, as oil does on water. On a
    /// [`Water`](crate::Water) it rises, falls and drifts with that, and no rain wets it.
    pub floats: bool,
    /// How many seconds after it was lit the fuel has grown back. It is infinite in the presets.
    pub regrow_seconds: f32,
    /// What the burning fuel gives off. The smoke is that of one m².
    pub flame: Flame,
}

impl GroundFuel {
    /// The most cells in a patch.
    pub const MAX_CELLS: usize = 1 << 30;
    /// The most cells along one side of a patch.
    pub const MAX_SIDE: usize = 1 << 15;
    /// The most bare regions in a patch.
    pub const MAX_BARE: usize = 256;

    /// Makes a patch of dry grass with this outline.
    pub fn grass(outline: Region) -> Self {
        Self {
            outline,
            bare: Arc::default(),
            mask: None,
            cell_size: 0.5,
            speed: 0.2,
            burn_seconds: 4.5,
            ignition: 25.0,
            wetness: 0.0,
            allowance: 30.0,
            floats: false,
            regrow_seconds: f32::INFINITY,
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

    /// Sets [`mask`](Self::mask).
    #[must_use]
    pub fn with_mask(self, mask: FuelMask) -> Self {
        Self { mask: Some(mask), ..self }
    }

    /// Sets [`regrow_seconds`](Self::regrow_seconds).
    #[must_use]
    pub fn with_regrow_seconds(self, regrow_seconds: f32) -> Self {
        Self { regrow_seconds, ..self }
    }

    /// Adds or takes away fuel in a region of the patch's own frame, as a scythe or a spade does. It changes the [`mask`](Self::mask),
    /// and a patch that has none gets one with a texel for each cell, up to 2,048 a side.
    pub fn paint(&mut self, region: &Region, has_fuel: bool) -> Result<()> {
        region.check().and(self.check())?;
        let [low, high] = self.outline.bounds();
        let size = ((high - low) / self.cell_size).map(libm::ceilf).clamp(Vec2::ONE, Vec2::splat(2048.0));
        let mut mask = self.mask.take().map_or_else(|| FuelMask::from_fn(size.as_uvec2(), |_| true), Ok)?;
        mask.paint(region.bounds().map(|corner| (corner - low) / (high - low)), has_fuel, |place| {
            region.contains(low + place * (high - low))
        });
        self.mask = Some(mask);
        Ok(())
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
        self.outline.contains(point)
            && self.may_cover([point; 2])
            && !self.bare.iter().any(|bare| bare.contains(point))
    }

    /// Whether the mask has any fuel between two corners in the patch's own frame.
    #[inline]
    pub(super) fn may_cover(&self, corners: [Vec2; 2]) -> bool {
        self.mask.as_ref().is_none_or(|mask| {
            let [low, high] = self.outline.bounds();
            mask.has_fuel_within(corners.map(|corner| (corner - low) / (high - low)))
        })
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
        check_range("regrow_seconds", self.regrow_seconds, 0.0..=f32::INFINITY)?;
        self.flame.check()
    }
}

impl Hashable for GroundFuel {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(((&self.outline, &self.bare[..]), (self.flame, self.floats)));
        sum.add([self.cell_size, self.speed, self.burn_seconds, self.ignition, self.wetness, self.allowance]);
        sum.add((&self.mask, self.regrow_seconds));
    }
}
