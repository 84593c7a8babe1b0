//! What is fixed when an environment is made.

use serde::{Deserialize, Serialize};

use super::couplings::Couplings;
use crate::base::{Clock, Error, Result, Tick, check_count};
use crate::math::SimdLevel;
use crate::smoke::Smokes;

/// How to make an [`Environment`](crate::Environment). All but `simd` is game state, and must be
/// the same on every machine in a game.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[non_exhaustive]
#[serde(default, deny_unknown_fields)]
#[doc(alias("config", "capacity", "limits"))]
pub struct Settings {
    /// Ticks per second: 20 to 240. The default is 60.
    pub tick_rate: f32,
    /// The number of the first tick, up to 2⁴⁸. The default is 0.
    pub start_tick: Tick,
    /// The most waters at once. One more is refused and counted. The default is 256.
    pub max_waters: usize,
    /// The most bodies and sensors at once. One more is refused and counted. The default is 65,536.
    pub max_bodies: usize,
    /// The most solids at once. One more is refused and counted. The default is 1,048,576.
    pub max_solids: usize,
    /// The most viewers and targets at once, and the most listeners. One more is refused and counted. The default is 65,536.
    pub max_actors: usize,
    /// The most wind volumes at once. One more is refused and counted. The default is 1,024.
    pub max_wind_volumes: usize,
    /// The most fires and flammable things at once. One more is refused and counted. The default is 1,048,576.
    pub max_flammables: usize,
    /// The most patches of ground fuel at once. One more is refused and counted. The default is 256.
    pub max_patches: usize,
    /// The most flames on the ground at once. Where they are crowded, cells merge to make room. The default is 8,192.
    /// Parked cells do not count, so resuming a patch can pass it for a while.
    pub max_burning_cells: usize,
    /// The most sources of smoke at once. One more is refused and counted. The default is 4,096.
    pub max_smoke_sources: usize,
    /// The most puffs of smoke at once, up to 4,096. See [`Smokes`]. The default is 1,024.
    pub max_puffs: usize,
    /// The most [layers](crate::SmokeLayer) of smoke at once. With no room for one more, smoke spreads no farther indoors. The default
    /// is 65,536, and a house has about 50.
    pub max_smoke_layers: usize,
    /// The most wounds at once. One more is refused and counted. The default is 4,096.
    pub max_wounds: usize,
    /// The most droplets of blood in the air, up to 2²⁰. A quarter as many can run down slopes. Where they are
    /// crowded, they merge to make room. The default is 4,096.
    pub max_droplets: usize,
    /// The most pools and streaks of blood, up to 2²⁰. Where they are crowded, old ones fade early to make
    /// room. The default is 16,384.
    pub max_marks: usize,
    /// The most anchors of the active zone. One more is refused and counted. The default is 256.
    pub max_anchors: usize,
    /// The most lamps at once. One more is refused and counted. The default is 65,536.
    pub max_lamps: usize,
    /// What the systems do to each other at first.
    pub couplings: Couplings,
    /// The instruction set for batches. The default is the best that the CPU has.
    #[serde(skip, default = "SimdLevel::best")]
    pub simd: SimdLevel,
}

impl Settings {
    /// The largest capacity of any pool.
    pub const MAX_CAPACITY: usize = crate::base::MAX_CAPACITY;

    /// Sets [`tick_rate`](Self::tick_rate).
    #[must_use]
    pub fn with_tick_rate(self, tick_rate: f32) -> Self {
        Self { tick_rate, ..self }
    }

    /// Sets [`start_tick`](Self::start_tick).
    #[must_use]
    pub fn with_start_tick(self, start_tick: Tick) -> Self {
        Self { start_tick, ..self }
    }

    /// Sets [`max_waters`](Self::max_waters).
    #[must_use]
    pub fn with_max_waters(self, max_waters: usize) -> Self {
        Self { max_waters, ..self }
    }

    /// Sets [`max_bodies`](Self::max_bodies).
    #[must_use]
    pub fn with_max_bodies(self, max_bodies: usize) -> Self {
        Self { max_bodies, ..self }
    }

    /// Sets [`max_solids`](Self::max_solids).
    #[must_use]
    pub fn with_max_solids(self, max_solids: usize) -> Self {
        Self { max_solids, ..self }
    }

    /// Sets [`max_actors`](Self::max_actors).
    #[must_use]
    pub fn with_max_actors(self, max_actors: usize) -> Self {
        Self { max_actors, ..self }
    }

    /// Sets [`max_wind_volumes`](Self::max_wind_volumes).
    #[must_use]
    pub fn with_max_wind_volumes(self, max_wind_volumes: usize) -> Self {
        Self { max_wind_volumes, ..self }
    }

    /// Sets [`max_flammables`](Self::max_flammables).
    #[must_use]
    pub fn with_max_flammables(self, max_flammables: usize) -> Self {
        Self { max_flammables, ..self }
    }

    /// Sets [`max_patches`](Self::max_patches).
    #[must_use]
    pub fn with_max_patches(self, max_patches: usize) -> Self {
        Self { max_patches, ..self }
    }

    /// Sets [`max_burning_cells`](Self::max_burning_cells).
    #[must_use]
    pub fn with_max_burning_cells(self, max_burning_cells: usize) -> Self {
        Self { max_burning_cells, ..self }
    }

    /// Sets [`max_smoke_sources`](Self::max_smoke_sources).
    #[must_use]
    pub fn with_max_smoke_sources(self, max_smoke_sources: usize) -> Self {
        Self { max_smoke_sources, ..self }
    }

    /// Sets [`max_puffs`](Self::max_puffs).
    #[must_use]
    pub fn with_max_puffs(self, max_puffs: usize) -> Self {
        Self { max_puffs, ..self }
    }

    /// Sets [`max_smoke_layers`](Self::max_smoke_layers).
    #[must_use]
    pub fn with_max_smoke_layers(self, max_smoke_layers: usize) -> Self {
        Self { max_smoke_layers, ..self }
    }

    /// Sets [`max_wounds`](Self::max_wounds).
    #[must_use]
    pub fn with_max_wounds(self, max_wounds: usize) -> Self {
        Self { max_wounds, ..self }
    }

    /// Sets [`max_droplets`](Self::max_droplets).
    #[must_use]
    pub fn with_max_droplets(self, max_droplets: usize) -> Self {
        Self { max_droplets, ..self }
    }

    /// Sets [`max_marks`](Self::max_marks).
    #[must_use]
    pub fn with_max_marks(self, max_marks: usize) -> Self {
        Self { max_marks, ..self }
    }

    /// Sets [`max_anchors`](Self::max_anchors).
    #[must_use]
    pub fn with_max_anchors(self, max_anchors: usize) -> Self {
        Self { max_anchors, ..self }
    }

    /// Sets [`max_lamps`](Self::max_lamps).
    #[must_use]
    pub fn with_max_lamps(self, max_lamps: usize) -> Self {
        Self { max_lamps, ..self }
    }

    /// Sets [`couplings`](Self::couplings).
    #[must_use]
    pub fn with_couplings(self, couplings: Couplings) -> Self {
        Self { couplings, ..self }
    }

    /// Sets [`simd`](Self::simd).
    #[must_use]
    pub fn with_simd(self, simd: SimdLevel) -> Self {
        Self { simd, ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        if self.start_tick > 1 << 48 {
            return Err(Error::Invalid { field: "start_tick", problem: "must be at most 2^48" });
        }
        self.couplings.check()?;
        check_count("max_waters", self.max_waters, 0..=Self::MAX_CAPACITY)?;
        check_count("max_solids", self.max_solids, 0..=Self::MAX_CAPACITY)?;
        check_count("max_actors", self.max_actors, 0..=Self::MAX_CAPACITY)?;
        check_count("max_wind_volumes", self.max_wind_volumes, 0..=Self::MAX_CAPACITY)?;
        check_count("max_flammables", self.max_flammables, 0..=Self::MAX_CAPACITY)?;
        check_count("max_patches", self.max_patches, 0..=Self::MAX_CAPACITY)?;
        check_count("max_burning_cells", self.max_burning_cells, 0..=Self::MAX_CAPACITY)?;
        check_count("max_smoke_sources", self.max_smoke_sources, 0..=Self::MAX_CAPACITY)?;
        check_count("max_puffs", self.max_puffs, 0..=Smokes::MAX_PUFFS)?;
        check_count("max_smoke_layers", self.max_smoke_layers, 0..=Self::MAX_CAPACITY)?;
        check_count("max_wounds", self.max_wounds, 0..=Self::MAX_CAPACITY)?;
        check_count("max_droplets", self.max_droplets, 0..=1 << 20)?;
        check_count("max_marks", self.max_marks, 0..=1 << 20)?;
        check_count("max_anchors", self.max_anchors, 0..=Self::MAX_CAPACITY)?;
        check_count("max_lamps", self.max_lamps, 0..=Self::MAX_CAPACITY)?;
        check_count("max_bodies", self.max_bodies, 0..=Self::MAX_CAPACITY)
    }
}

impl Default for Settings {
    fn default() -> Self {
        let (tick_rate, start_tick) = (Clock::START.rate(), Clock::START.tick());
        Self {
            tick_rate,
            start_tick,
            max_waters: 256,
            max_bodies: 1 << 16,
            max_solids: 1 << 20,
            max_actors: 1 << 16,
            max_wind_volumes: 1 << 10,
            max_flammables: 1 << 20,
            max_patches: 256,
            max_burning_cells: 1 << 13,
            max_smoke_sources: 1 << 12,
            max_puffs: 1 << 10,
            max_smoke_layers: Smokes::USUAL_LAYERS,
            max_wounds: 1 << 12,
            max_droplets: 1 << 12,
            max_marks: 1 << 14,
            max_anchors: 256,
            max_lamps: 1 << 16,
            couplings: Couplings::default(),
            simd: SimdLevel::best(),
        }
    }
}
