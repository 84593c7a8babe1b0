//! Ties entities to the ids of game state.

use std::ops::DerefMut;

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::{component::Mutable, lifecycle::HookContext, query::QueryFilter, world::DeferredWorld};
use bevy::prelude::*;
use welter::Id;

use super::zone::ParkedEntities;
use super::{Parked, WelterState};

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
pub struct WelterId(pub Id);

impl WelterId {
    /// See [`Id::from_key`].
    pub const fn from_key(key: u64) -> Self {
        Self(Id::from_key(key))
    }
}

/// Marks an entity that needs an id, and holds its place in the order of spawning.
#[derive(Component, Clone, Default)]
#[component(on_add = note_arrival)]
pub(crate) struct WantsId(u64);

/// How many entities have wanted an id. It only orders them, and is not game state.
#[derive(Resource, Default)]
pub(crate) struct Arrivals {
    count: u64,
    /// While a rollback puts entities back, in any order, they keep the places that they had.
    pub is_restoring: bool,
    /// Whether a load or a rewind has parked entities by ids that no tick has checked.
    pub may_be_parked: bool,
}

fn note_arrival(mut world: DeferredWorld, context: HookContext) {
    let Some(mut arrivals) = world.get_resource_mut::<Arrivals>().filter(|it| !it.is_restoring) else {
        return;
    };
    arrivals.count += 1;
    let place = arrivals.count;
    if let Some(mut wants) = world.get_mut::<WantsId>(context.entity) {
        wants.0 = place;
    }
}

/// No system saw what changed while an entity was disabled, so it counts as new.
pub(super) fn note_return(enabled: On<Remove, Disabled>, mut ids: Query<&mut WelterId, Allow<Disabled>>) {
    ids.get_mut(enabled.entity).iter_mut().for_each(DetectChangesMut::set_changed);
}

/// Gives an id to each entity that has none, or that has the id of an older one, as a clone does.
pub(super) fn give_ids(
    mut commands: Commands,
    mut state: ResMut<WelterState>,
    entities: Query<(Entity, &WantsId, Option<&WelterId>)>,
    (arrived, parked): (
        Query<
            Option<&WelterId>,
            (With<WantsId>, Without<Parked>, Or<(Without<WelterId>, Changed<WelterId>)>),
        >,
        Query<Option<&WelterId>, (With<Parked>, Changed<WelterId>)>,
    ),
    mut arrivals: ResMut<Arrivals>,
) {
    let mut doubtful: Vec<_> = arrived.iter().collect();
    if std::mem::take(&mut arrivals.may_be_parked) {
        doubtful.extend(parked);
    }
    if doubtful.is_empty() {
        return;
    }
    doubtful.sort_unstable();
    let concerned = entities.iter().filter(|(.., id)| doubtful.binary_search(id).is_ok());
    let mut all: Vec<_> = concerned.map(|(entity, wants, id)| (id.copied(), wants.0, entity)).collect();
    all.sort_unstable();
    let is_second = |index: usize| index > 0 && all[index - 1].0 == all[index].0;
    let mut needy: Vec<_> =
        (0..all.len()).filter(|&n| all[n].0.is_none() || is_second(n)).map(|n| all[n]).collect();
    if needy.is_empty() {
        return;
    }
    needy.sort_unstable_by_key(|&(_, place, _)| place);
    // An entity that outlived a load may hold an id that the loaded counter has yet to come to.
    let mut taken: Vec<_> =
        entities.iter().filter_map(|(.., id)| Some(id?.0)).filter(|&id| state.is_yet_to_give(id)).collect();
    taken.sort_unstable();
    let free = std::iter::repeat_with(|| state.new_id()).filter(|id| taken.binary_search(id).is_err());
    for ((old, _, entity), id) in needy.into_iter().zip(free) {
        if let Some(key) = old.and_then(|id| id.key()) {
            error!("Welter gives {entity} a new id, because another entity has its key {key}");
        }
        // It is the old id that is parked.
        commands.entity(entity).try_remove::<Parked>().try_insert(WelterId(id));
    }
}

/// The entities of one kind in this tick, in id order. It is rebuilt from components every tick.
#[derive(Default)]
pub(crate) struct EntityMap(Vec<(Id, Entity)>);

impl EntityMap {
    pub fn refill(&mut self, members: impl Iterator<Item = (Entity, Id)>) {
        self.0.clear();
        self.0.extend(members.map(|(entity, id)| (id, entity)));
        self.0.sort_unstable();
        self.0.dedup();
    }

    pub fn entity(&self, id: Id) -> Option<Entity> {
        self.0.binary_search_by_key(&id, |&(id, _)| id).ok().map(|index| self.0[index].1)
    }

    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.0.iter().map(|&(_, entity)| entity)
    }
}

/// Fills a roster with the entities that match a filter, outside a tick.
pub(super) fn call_roll<R, F>(mut roster: ResMut<R>, members: Query<(Entity, &WelterId), F>)
where
    R: Resource<Mutability = Mutable> + DerefMut<Target = EntityMap>,
    F: QueryFilter,
{
    roster.refill(members.iter().map(|(entity, id)| (entity, id.0)));
}

/// After a rewind: an entity that outlives it gives back an id from the future, and gets it again in the replay.
pub(crate) fn take_back_ids(world: &mut World) {
    let take_back = |mut commands: Commands,
                     (state, mut parked): (Res<WelterState>, ResMut<ParkedEntities>),
                     named: Query<(Entity, &WelterId), Allow<Disabled>>| {
        for (entity, id) in named.iter().filter(|(_, id)| state.is_yet_to_give(id.0)) {
            parked.forget(id.0);
            // In this order, since a physics plugin lets a body go by its id.
            commands.entity(entity).try_remove::<Parked>().try_remove::<WelterId>();
        }
    };
    world.run_system_cached(take_back).expect("game state is there");
}
