//! Ties entities to the ids of game state.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::{lifecycle::HookContext, world::DeferredWorld};
use bevy::prelude::*;
use welter::Id;

use super::parking::{Parked, ParkedEntities};
use super::state::WelterState;

/// An entity's name in game state, which decides the order of work.
///
/// An entity that game state knows of gets one in its first tick, in the order of spawning.
/// Give your own with [`from_key`](Self::from_key) where that order is not the same on every machine.
/// An entity that is spawned again with its old id, as in a rollback or from a save, takes up its old state.
/// To game state, one with Bevy's `Disabled` has been despawned, and starts afresh when it is enabled.
#[derive(
    Component,
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Deref,
    Reflect,
    serde::Serialize,
    serde::Deserialize,
)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(WantsId)]
#[type_path = "bevy_welter::game::ids"]
#[doc(alias("NetworkId", "StableId"))]
pub struct WelterId(pub Id);

impl WelterId {
    /// Makes the id for a key of the game's own, which never equals a counted id. See [`Id::from_key`].
    pub const fn from_key(key: u64) -> Self {
        Self(Id::from_key(key))
    }
}

/// Marks an entity that needs an id, and holds its place in the order of spawning. A component whose entity is known to
/// game state says so with `#[require(WantsId)]`.
#[derive(Component, Clone, Default)]
#[component(on_add = take_place_in_spawn_order)]
pub(crate) struct WantsId(pub(super) u64);

/// Counts the entities that have wanted an id. The count only orders them, and is not game state.
#[derive(Resource, Default)]
pub(crate) struct SpawnOrder {
    count: u64,
    /// While a rollback puts entities back, in any order, they keep the places that they had.
    pub is_restoring: bool,
}

fn take_place_in_spawn_order(mut world: DeferredWorld, context: HookContext) {
    let Some(mut order) = world.get_resource_mut::<SpawnOrder>().filter(|it| !it.is_restoring) else {
        return;
    };
    order.count += 1;
    let place = order.count;
    if let Some(mut wants) = world.get_mut::<WantsId>(context.entity) {
        wants.0 = place;
    }
}

/// No system saw what changed while an entity was disabled, so its id is flagged as new when it is enabled.
pub(super) fn renew_enabled_id(
    enabled: On<Remove, Disabled>,
    mut ids: Query<&mut WelterId, Allow<Disabled>>,
) {
    ids.get_mut(enabled.entity).iter_mut().for_each(DetectChangesMut::set_changed);
}

/// An entity that outlives a rewind gives back an id from the future, and gets it again in the replay.
pub(super) fn take_back_ids(
    mut commands: Commands,
    (state, mut parked): (Res<WelterState>, ResMut<ParkedEntities>),
    entities: Query<(Entity, &WelterId), Allow<Disabled>>,
) {
    for (entity, id) in entities.iter().filter(|(_, id)| state.is_yet_to_give(id.0)) {
        parked.remove(&id.0);
        // The marker goes first, since a parked body is released by its id.
        commands.entity(entity).try_remove::<Parked>().try_remove::<WelterId>();
    }
}
