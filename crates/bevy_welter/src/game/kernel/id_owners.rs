//! Gives entities their ids, and knows which has each.

use bevy::prelude::*;

use super::changes::Changes;
use super::entity_map::Refill;
use super::ids::{WantsId, WelterId};
use super::members::Members;
use super::parking::Parked;
use super::state::WelterState;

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
