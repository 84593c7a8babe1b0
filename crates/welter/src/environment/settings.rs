//! What is fixed when an environment is made.

use crate::base::{Clock, Error, Result, Tick, check_count};
use crate::math::SimdLevel;

/// How to make an [`Environment`](super::Environment). All but `simd` is game state, and must be
/// the same on every machine in a game.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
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
    /// The most viewers and targets at once. One more is refused and counted. The default is 65,536.
    pub max_actors: usize,
    /// The instruction set for batches. The default is the best that the CPU has.
    pub simd: SimdLevel,
}

impl Settings {
    /// The largest capacity of any pool.
    pub const MAX_CAPACITY: usize = 1 << 24;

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

    /// Sets [`simd`](Self::simd).
    #[must_use]
    pub fn with_simd(self, simd: SimdLevel) -> Self {
        Self { simd, ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        if self.start_tick > 1 << 48 {
            return Err(Error::Invalid { field: "start_tick", problem: "must be at most 2^48" });
        }
        check_count("max_waters", self.max_waters, 0..=Self::MAX_CAPACITY)?;
        check_count("max_solids", self.max_solids, 0..=Self::MAX_CAPACITY)?;
        check_count("max_actors", self.max_actors, 0..=Self::MAX_CAPACITY)?;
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
            simd: SimdLevel::best(),
        }
    }
}
