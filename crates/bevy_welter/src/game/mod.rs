//! Game state: components in, components and messages out. It needs no renderer.

mod blood;
mod boats;
mod commands;
mod couplings;
mod errors;
mod fire;
mod floaters;
mod forward;
mod ids;
mod leftovers;
#[cfg(feature = "mesh")]
mod mesh;
mod mirrored;
mod placement;
mod queries;
mod recent;
mod reconnect;
mod shore;
mod sight;
mod smoke;
mod solids;
mod tick;
mod water;
mod wetness;
mod wind;
mod zone;

pub use blood::{BloodPlugin, BloodSettings, Stained, Wound, WoundCarrier};
pub use boats::{Boat, Hull};
pub use commands::{WelterCommands, WelterEntityCommands};
pub use couplings::Couplings;
pub(crate) use errors::ErrorLog;
#[cfg(feature = "avian")]
pub(crate) use fire::Fixture;
#[cfg(feature = "ggrs")]
pub(crate) use fire::Orders as FireOrders;
#[cfg(feature = "render")]
pub(crate) use fire::{BuiltFireShape, FireEntities};
pub use fire::{
    Burnt, BurntOut, Extinguished, Fire, FirePlugin, Flammable, FlammableShape, GroundFuel, Ignited, OnFire,
};
#[cfg(any(feature = "avian", feature = "jolt"))]
pub(crate) use floaters::Floatable;
#[cfg(feature = "avian")]
pub(crate) use floaters::FloaterEntities;
pub use floaters::{Buoyancy, ComputedDisplacement, NoBuoyancy, WaterSensor};
#[cfg(feature = "ggrs")]
pub(crate) use ids::Arrivals;

#[cfg(feature = "jolt")]
pub(crate) use ids::EntityMap;
#[cfg(any(feature = "avian", feature = "jolt", feature = "ggrs", feature = "render"))]
pub(crate) use ids::WantsId;
pub use ids::WelterId;
pub(crate) use ids::take_back_ids;
#[cfg(feature = "mesh")]
pub use mesh::shape_from_mesh;
pub use mirrored::Mirrored;
#[cfg(feature = "jolt")]
pub(crate) use placement::Placement;
#[cfg(any(feature = "jolt", feature = "render"))]
pub(crate) use placement::Placements;
pub use queries::Welter;
#[cfg(any(feature = "jolt", feature = "ggrs", feature = "render"))]
pub(crate) use reconnect::AfterLoad;
pub use reconnect::StateCommands;
pub use shore::Shore;
#[cfg(feature = "render")]
pub(crate) use sight::IsActor;
#[cfg(feature = "ggrs")]
pub(crate) use sight::Orders as SightOrders;
pub use sight::{
    GainedSight, LockedTarget, LostSight, SeenBy, Sight, SightPlugin, SightSettings, Sightable, Team,
    TeamGrid,
};
#[cfg(feature = "render")]
pub(crate) use smoke::SmokeEntities;
pub use smoke::{Smoke, SmokePlugin};
#[cfg(any(feature = "avian", feature = "jolt"))]
pub(crate) use solids::Obstacle;
#[cfg(feature = "render")]
pub(crate) use solids::SolidEntities;
#[cfg(feature = "avian")]
pub(crate) use solids::SolidsInUse;
pub use solids::{Solid, SolidPlugin};
#[cfg(any(feature = "avian", feature = "jolt"))]
pub(crate) use tick::Source;
pub(crate) use tick::TickSchedule;
pub use tick::{TickPlugin, WelterState, WelterSystems};
#[cfg(any(feature = "avian", feature = "jolt"))]
pub(crate) use water::WaterInUse;
pub use water::{Water, WaterPlugin};
pub use wetness::{EnteredWater, ExitedWater, InWater};
#[cfg(any(feature = "avian", feature = "jolt"))]
pub(crate) use wind::Rigging;
pub use wind::{ComputedWindLoad, Sail, Wind, WindPlugin, WindVolume, Windage};
#[cfg(feature = "jolt")]
pub(crate) use zone::repeat_change;
pub use zone::{Parked, ZoneAnchor, ZonePlugin};

use bevy::ecs::component::Mutable;
use bevy::prelude::*;

/// Inserts, updates or removes a computed component, and leaves one that is the same unchanged.
fn write_component<T: Component<Mutability = Mutable> + PartialEq>(
    commands: &mut Commands,
    entity: Entity,
    old: Option<Mut<T>>,
    new: Option<T>,
) {
    match (old, new) {
        (Some(mut old), Some(new)) => _ = old.set_if_neq(new),
        (None, Some(new)) => _ = commands.entity(entity).try_insert(new),
        (Some(_), None) => _ = commands.entity(entity).try_remove::<T>(),
        (None, None) => {}
    }
}
