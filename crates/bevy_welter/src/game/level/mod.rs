//! Makes solids, water and fuel from a level's meshes.
//!
//! Observers note which branches of a level have changed. The next tick walks those, finds each mesh's role, and puts
//! ordinary components on it. The other systems take it from there, as if the game had added them.

mod bed;
mod build;
mod built;
mod changes;
mod components;
mod frame;
mod hierarchy;
mod meshes;
mod names;
mod outline;
mod parts;
mod pools;

use bevy::prelude::*;

pub(crate) use self::changes::leave_to_engine;
pub use self::components::{LevelFromMeshes, MeshRole};
#[cfg(feature = "render")]
pub(crate) use self::parts::{LevelPart, WaterSheet};
use super::kernel::{AddToTick, Registry, TickOrder, WelterSystems};
use crate::metering::AddMetered;

const ORDER: TickOrder = TickOrder { rank: 50, name: "level" };

pub(super) fn register(registry: &mut Registry) {
    registry.component::<LevelFromMeshes>().rolled_back();
}

/// Builds each [`LevelFromMeshes`]. It needs no renderer, and none of its systems run until there is such a level.
#[derive(Clone, Copy, Debug, Default)]
pub struct LevelPlugin;

impl Plugin for LevelPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<changes::ChangedBranches>()
            .init_resource::<changes::EngineComponents>()
            .init_resource::<meshes::MeshShapes>()
            .add_observer(changes::start_watching)
            .add_to_tick(ORDER, WelterSystems::Identify, build::start_build.run_if(changes::in_use))
            // The renderer takes a mesh's data away just after this schedule.
            .add_metered(Last, changes::follow_assets.run_if(changes::assets_matter));
    }
}
