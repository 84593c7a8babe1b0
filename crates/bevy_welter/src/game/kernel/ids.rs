//! Ties entities to the ids of game state.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::{lifecycle::HookContext, world::DeferredWorld};
use bevy::prelude::*;
use welter::Id;

use super::changes::Changes;
use super::entity_map::Refill;
use super::members::Members;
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
pub(crate) struct WantsId(u64);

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

/// The entity that has each id, as of the start of this tick. Disabled entities are left out.
#[derive(Resource, Default, Deref)]
pub(crate) struct IdOwners(Members);

/// Gives an id to each entity that has none, or that has the id of an older one, as a clone does.
pub(super) fn give_ids(
    mut commands: Commands,
    (mut state, owners, mut changes): (ResMut<WelterState>, ResMut<IdOwners>, ResMut<Changes<IdOwners>>),
    entities: Query<(&WantsId, Entity, Option<&WelterId>)>,
    unnamed: Query<Entity, (With<WantsId>, Without<WelterId>, Without<Parked>)>,
    mut changed: Local<Vec<Entity>>,
) {
    let IdOwners(owners) = owners.into_inner();
    if changes.take(&mut changed) {
        owners.refill([].into_iter());
        changed.extend(entities.iter().filter_map(|(_, entity, id)| id.and(Some(entity))));
    }
    changed.extend(&unnamed);
    changed.iter().for_each(|&entity| _ = owners.remove(entity));
    owners.give_back();

    // Of two entities with one id, the older keeps it.
    let age = |(wants, entity, id): (&WantsId, Entity, Option<&WelterId>)| (wants.0, entity, id.copied());
    let mut lacking = Vec::new();
    for own @ (_, entity, id) in entities.iter_many(&*changed).map(age) {
        let rival =
            id.and_then(|id| entities.get(owners.entity(id.0).filter(|&it| it != entity)?).ok()).map(age);
        lacking.extend(if id.is_some() { rival.map(|rival| rival.max(own)) } else { Some(own) });
        if let Some(id) = id.filter(|_| rival.is_none_or(|rival| own < rival)) {
            owners.insert(entity, id.0);
        }
    }
    lacking.sort_unstable();
    lacking.dedup();
    for (_, entity, old) in lacking {
        if let Some(key) = old.and_then(|id| id.key()) {
            error!("Welter gives {entity} a new id, because another entity has its key {key}");
        }
        // An entity that outlived a load may hold an id that the loaded counter has yet to come to.
        let mut id = state.new_id();
        while owners.entity(id).is_some_and(|owner| entities.contains(owner)) {
            id = state.new_id();
        }
        owners.insert(entity, id);
        // Game state has parked the old id, and not the new one.
        commands.entity(entity).try_remove::<Parked>().try_insert(WelterId(id));
    }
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
