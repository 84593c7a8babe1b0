//! The environment's own state as it is saved, which is the section of [`Subsystem::Clock`].

use glam::DVec3;
use serde::{Deserialize, Serialize, Serializer};

use super::couplings::Couplings;
use super::settings::Settings;
use super::systems::{Environment, Subsystem};
use crate::base::{Clock, OriginShift, Result, check_vector, require};

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedClock {
    clock: Clock,
    ids_given: u64,
    origin: DVec3,
    couplings: Couplings,
}

impl SavedClock {
    /// Checks the record, and gives a world at its tick and origin in which every system is empty.
    pub fn into_empty_world(self) -> Result<Environment> {
        let Self { clock, ids_given, origin, couplings } = self;
        clock.check().and(couplings.check()).and(check_vector("origin", origin.as_vec3(), 1.0e15))?;
        require("ids", ids_given < 1 << 62)?;
        let mut env = Environment::starting_at(clock, Settings::default().with_couplings(couplings));
        env.ids_given = ids_given;
        // A system that the save lacks is taken from this world as it is, so it too must know the origin.
        if origin != DVec3::ZERO {
            env.move_origin(origin, OriginShift(origin.as_vec3()));
        }
        Ok(env)
    }
}

impl Environment {
    /// Writes the record of one system, or of the clock.
    pub(crate) fn serialize_system<S: Serializer>(
        &self,
        system: Subsystem,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        let Self { clock, ids_given, origin, couplings, .. } = *self;
        self.serialize_record(system, SavedClock { clock, ids_given, origin, couplings }, serializer)
    }
}
