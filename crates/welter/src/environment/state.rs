//! The environment's own state, which belongs to no system: the clock, the count of ids and the couplings.

use super::couplings::Couplings;
use super::settings::Settings;
use super::systems::Environment;
use crate::base::{Clock, Id, Result, Tick};
use crate::math::SimdLevel;

impl Environment {
    /// An empty world.
    pub fn new(settings: Settings) -> Result<Self> {
        settings.check()?;
        Ok(Self::starting_at(Clock::new(settings.start_tick, settings.tick_rate)?, settings))
    }

    /// The number of the current tick.
    pub fn tick(&self) -> Tick {
        self.clock.tick()
    }

    /// The tick, its rate and game time.
    pub fn clock(&self) -> &Clock {
        &self.clock
    }

    /// Changes how many ticks make a second. Game time and the waves run on without a jump.
    #[doc(alias("timestep", "fixed_timestep"))]
    pub fn set_tick_rate(&mut self, hertz: f32) -> Result<()> {
        self.clock.set_rate(hertz)
    }

    /// An id that nothing has had before. The counter is game state, so a replay gets the same ids.
    #[doc(alias("handle", "entity"))]
    pub fn new_id(&mut self) -> Id {
        self.ids_given += 1;
        Id::counted(self.ids_given)
    }

    /// The id that [`new_id`](Self::new_id) will give next.
    #[doc(hidden)]
    pub fn next_id(&self) -> Id {
        Id::counted(self.ids_given + 1)
    }

    /// Whether [`new_id`](Self::new_id) is yet to give this id. After a rewind, the ids given since the snapshot are yet to be given again.
    #[doc(hidden)]
    pub fn is_yet_to_give(&self, id: Id) -> bool {
        id.key().is_none() && id.to_bits() > self.ids_given
    }

    /// The instruction set that batches run on. It is not game state.
    pub fn simd(&self) -> SimdLevel {
        self.simd
    }

    /// What the systems do to each other.
    pub fn couplings(&self) -> &Couplings {
        &self.couplings
    }

    /// Changes what the systems do to each other, from the next step on.
    pub fn set_couplings(&mut self, couplings: &Couplings) -> Result<()> {
        self.recall_solids();
        couplings.check().map(|()| self.couplings = *couplings)
    }
}

impl Default for Environment {
    fn default() -> Self {
        Self::starting_at(Clock::START, Settings::default())
    }
}
