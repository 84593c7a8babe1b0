//! Lets the wind and the fires meet the solids in a game's own calls, which are given none.
//!
//! Each gets a share of the solids when the game asks for it. The shares are recalled before anything changes the solids, so none is
//! ever stale, and no change has to copy them.

use super::systems::{Environment, Subsystem};

/// Makes the [`Airspace`](crate::geometry::Airspace) of an environment, and leaves its other fields free to be borrowed.
macro_rules! airspace_of {
    ($env:expr) => {
        $crate::geometry::Airspace { solids: &$env.solids, origin: $env.origin, rooms: &$env.rooms }
    };
}

/// Makes a function that gives the air's velocity at a point, in the same way.
macro_rules! wind_of {
    ($env:expr) => {{
        let (winds, air) = (
            &$env.winds,
            $env.couplings.solids_stop_wind.then_some($crate::environment::lending::airspace_of!($env)),
        );
        move |point| winds.velocity(point, air)
    }};
}

pub(super) use {airspace_of, wind_of};

impl Environment {
    #[inline]
    pub(super) fn lend_solids_to(&self, system: Subsystem) {
        if system == Subsystem::Wind && self.couplings.solids_stop_wind && self.solids.solid_count() > 0 {
            self.winds.airspace.lend(|| airspace_of!(self).share());
        }
        if system == Subsystem::Fire
            && let Some(rain) = self.weather.fall().filter(|_| self.couplings.rain_douses)
        {
            self.fires.rain.lend(|| (rain, self.solids.share()));
        }
    }

    #[inline]
    pub(super) fn prepare_to_change(&mut self, system: Subsystem) {
        match system {
            Subsystem::Solids => self.recall_solids(),
            Subsystem::Rain => _ = self.fires.rain.recall(),
            Subsystem::Fire if self.couplings.walls_shield => self.fires.walls.lend(|| self.solids.share()),
            _ => {}
        }
        self.lend_solids_to(system);
    }

    #[inline]
    pub(super) fn recall_solids(&mut self) {
        self.winds.airspace.recall();
        self.fires.walls.recall();
        self.fires.rain.recall();
    }
}
