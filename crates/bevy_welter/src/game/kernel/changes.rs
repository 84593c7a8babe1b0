//! Lists the entities whose components have changed, come or gone, so that a system need not look at the others.
//!
//! Observers report what comes and goes. Changes in place are found by a scan of the tables' change ticks, which takes
//! less than a nanosecond for each entity.

use std::marker::PhantomData;

use bevy::ecs::change_detection::Tick;
use bevy::ecs::component::{ComponentId, ComponentMutability};
use bevy::ecs::entity_disabling::{DefaultQueryFilters, Disabled};
use bevy::ecs::query::ArchetypeFilter;
use bevy::prelude::*;

use super::groups::{Group, Groups};

/// How many change ticks are tested together, with no branch between them.
const SCAN_CHUNK: usize = 256;
/// A list that nobody takes stops growing at this length, and then stands for all entities.
const MAX_LISTED: usize = 1 << 14;

/// Matches entities whether they are disabled or not. `Allow<Disabled>` would say the same, but rules out a contiguous scan.
pub(crate) type EvenDisabled = Or<(With<Disabled>, Without<Disabled>)>;

type Scan = Box<dyn FnMut(&mut World, &mut Vec<Entity>) + Send + Sync>;

/// The entities that the system named by `M` has to look at. [`find_changes`] must run before that system.
#[derive(Resource)]
pub(crate) struct Changes<M: Send + Sync + 'static> {
    entities: Vec<Entity>,
    is_all: bool,
    scans: Vec<Scan>,
    /// How many of the world's disabling components have observers.
    disablers: usize,
    reader: PhantomData<M>,
}

impl<M: Send + Sync + 'static> Default for Changes<M> {
    fn default() -> Self {
        Self { entities: Vec::new(), is_all: true, scans: Vec::new(), disablers: 0, reader: PhantomData }
    }
}

impl<M: Send + Sync + 'static> Changes<M> {
    pub fn flag(&mut self, entity: Entity) {
        self.is_all |= self.entities.len() >= MAX_LISTED;
        if !self.is_all {
            self.entities.push(entity);
        }
    }

    pub fn flag_all(&mut self) {
        self.is_all = true;
    }

    /// Fills `due` with the listed entities, some of which may be gone, and empties the list. If it gives true, `due` is
    /// empty, and all entities have to be looked at.
    pub fn take(&mut self, due: &mut Vec<Entity>) -> bool {
        due.clear();
        if !self.is_all {
            due.extend_from_slice(&self.entities);
        }
        self.entities.clear();
        std::mem::take(&mut self.is_all)
    }
}

/// Says what a [`Changes`] lists. An entity that is disabled or enabled is always listed.
pub(crate) struct Watcher<'a, M>(&'a mut App, PhantomData<M>);

impl<'a, M: Send + Sync + 'static> Watcher<'a, M> {
    pub fn new(app: &'a mut App) -> Self {
        let world = app.init_resource::<Changes<M>>().world_mut();
        let known = world.resource::<Changes<M>>().disablers;
        world.resource_mut::<Changes<M>>().disablers = observe_disabling::<M>(world, known);
        Self(app, PhantomData)
    }

    /// Lists an entity when it gains or loses `C`.
    pub fn presence<C: Component>(&mut self) -> &mut Self {
        self.0.add_observer(flag::<M, Add, C>).add_observer(flag::<M, Remove, C>);
        self
    }

    /// Lists an entity when it gains or loses any of a group's components.
    pub fn group(&mut self, group: Group) -> &mut Self {
        let world = self.0.world_mut();
        for component in world.resource::<Groups>().components(group).to_vec() {
            observe::<M>(world, component);
        }
        self
    }

    /// Lists an entity when it gains, changes or loses `C`.
    pub fn value<C: Component>(&mut self) -> &mut Self {
        self.value_if::<C, ()>()
    }

    /// As [`value`](Self::value), for the entities that match `F`.
    pub fn value_if<C: Component, F: ArchetypeFilter + 'static>(&mut self) -> &mut Self {
        self.0.add_observer(flag_if::<M, Remove, C, F>);
        if !C::Mutability::MUTABLE || size_of::<C>() == 0 {
            self.0.add_observer(flag_if::<M, Insert, C, F>);
            return self;
        }
        let mut state = None;
        self.0.world_mut().resource_mut::<Changes<M>>().scans.push(Box::new(move |world, found| {
            let state =
                state.get_or_insert_with(|| world.query_filtered::<(Entity, Ref<C>), (F, EvenDisabled)>());
            for_each_changed(&state.query(world), |entity| found.push(entity));
        }));
        self
    }
}

fn flag<M: Send + Sync + 'static, E: EntityEvent, B: Bundle>(
    event: On<E, B>,
    mut changes: ResMut<Changes<M>>,
) {
    changes.flag(event.event_target());
}

fn observe<M: Send + Sync + 'static>(world: &mut World, component: ComponentId) {
    world.spawn(Observer::new(flag::<M, Add, ()>).with_component(component));
    world.spawn(Observer::new(flag::<M, Remove, ()>).with_component(component));
}

fn flag_if<M: Send + Sync + 'static, E: EntityEvent, C: Component, F: ArchetypeFilter>(
    event: On<E, C>,
    mut changes: ResMut<Changes<M>>,
    watched: Query<(), (F, EvenDisabled)>,
) {
    if watched.contains(event.event_target()) {
        changes.flag(event.event_target());
    }
}

/// Adds the components that have changed in place to the list.
pub(crate) fn find_changes<M: Send + Sync + 'static>(world: &mut World) {
    let changes = world.resource_mut::<Changes<M>>().into_inner();
    let (mut scans, mut found) = (std::mem::take(&mut changes.scans), std::mem::take(&mut changes.entities));
    let known = changes.disablers;
    scans.iter_mut().for_each(|scan| scan(world, &mut found));
    let disablers = observe_disabling::<M>(world, known);
    let changes = world.resource_mut::<Changes<M>>().into_inner();
    (changes.scans, changes.entities, changes.disablers) = (scans, found, disablers);
}

/// A game may register disabling components of its own after Welter's plugins are built, so each tick looks for more than the
/// `known` ones. It gives how many there are.
fn observe_disabling<M: Send + Sync + 'static>(world: &mut World, mut known: usize) -> usize {
    let next = |world: &World, known| world.resource::<DefaultQueryFilters>().disabling_ids().nth(known);
    while let Some(component) = next(world, known) {
        observe::<M>(world, component);
        known += 1;
    }
    known
}

/// Visits the entities whose `C` has changed since the system last ran, as the filter `Changed` would but faster.
pub(crate) fn for_each_changed<C: Component, F: ArchetypeFilter>(
    query: &Query<(Entity, Ref<C>), F>,
    mut visit: impl FnMut(Entity),
) {
    let Ok(tables) = query.contiguous_iter() else {
        return query.iter().filter(|(_, value)| value.is_changed()).for_each(|(entity, _)| visit(entity));
    };
    for (entities, values) in tables {
        let (last, this) = (values.last_run_tick().get(), values.this_run_tick().get());
        let is_new = |tick: &Tick| this.wrapping_sub(tick.get()) < this.wrapping_sub(last);
        for (entities, ticks) in
            entities.chunks(SCAN_CHUNK).zip(values.changed_ticks_slice().chunks(SCAN_CHUNK))
        {
            if ticks.iter().fold(false, |any, tick| any | is_new(tick)) {
                entities
                    .iter()
                    .zip(ticks)
                    .filter(|(_, tick)| is_new(tick))
                    .for_each(|(&entity, _)| visit(entity));
            }
        }
    }
}
