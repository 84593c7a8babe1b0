//! The active zone, and the entities that are parked outside it. Every other system of a tick leaves those out.

use bevy::ecs::component::Mutable;
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::SystemChangeTick;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use welter::{Checksum, Id, Tick, Zone, ZoneVolume};

use super::floaters::Floatable;
use super::ids::{Arrivals, EntityMap, WantsId};
use super::placement::Placements;
use super::reconnect::AfterLoad;
use super::tick::{Source, TickSchedule};
use super::{Buoyancy, ErrorLog, Fire, Flammable, Hull, WaterSensor, WelterId, WelterState, WelterSystems};
use crate::metering::AddMetered;

/// What no step visits is tried against the zone once in this many ticks.
const PATROL_TICKS: u64 = 32;

/// Keeps the game going in a volume around this entity. While there is none, it goes on everywhere.
#[derive(Component, Clone, Copy, Debug, PartialEq, Deref, DerefMut, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(Transform, WantsId)]
pub struct ZoneAnchor(pub ZoneVolume);

impl ZoneAnchor {
    /// See [`ZoneVolume::sphere`].
    pub const fn sphere(radius: f32) -> Self {
        Self(ZoneVolume::sphere(radius))
    }

    /// See [`ZoneVolume::cuboid`].
    pub const fn cuboid(x: f32, y: f32, z: f32) -> Self {
        Self(ZoneVolume::cuboid(x, y, z))
    }
}

/// Welter puts this on what is outside the [`Zone`]. Filter your own systems by it too.
///
/// Only a parked entity's position is followed. Other changes are read once it is resumed: remove this to have them
/// read now. A dynamic body is static meanwhile.
#[derive(Component, Clone, Copy, Debug, Reflect)]
#[reflect(Component, Debug)]
#[component(clone_behavior = Ignore)]
#[non_exhaustive]
pub struct Parked;

/// On an entity that has had a parked one under it.
#[derive(Component, Clone)]
struct OverParked;

/// A disabled ancestor still carries its children. `Allow` would say so too, but rules out a contiguous scan.
type IsWatched = (Or<(With<Parked>, With<OverParked>)>, Or<(With<Disabled>, Without<Disabled>)>);

#[derive(Resource, Default)]
pub(crate) struct ParkedEntities {
    entities: HashMap<Id, Entity>,
    /// As the last tick left game state. It differs after a rewind.
    left: (Tick, Checksum),
}

impl ParkedEntities {
    pub fn entity(&self, id: Id) -> Option<Entity> {
        self.entities.get(&id).copied()
    }

    /// Lets an entity lose its marker without game state being told.
    pub(super) fn forget(&mut self, id: Id) {
        self.entities.remove(&id);
    }
}

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct ZoneInUse;

/// Parks what is far from every [`ZoneAnchor`]. While there is none, none of its systems run.
#[derive(Clone, Copy, Debug, Default)]
pub struct ZonePlugin;

impl Plugin for ZonePlugin {
    fn build(&self, app: &mut App) {
        use WelterSystems::{Identify, Publish, Report};
        let in_use = |users: Query<(), Or<(With<ZoneAnchor>, With<Parked>)>>, state: Res<WelterState>| {
            !users.is_empty() || state.zone().anchor_count() > 0
        };
        let schedule = TickSchedule::of(app).0;
        app.add_observer(note_loss)
            .add_observer(note_new_parent::<Insert>)
            .add_observer(note_new_parent::<Remove>)
            .add_observer(repeat_change::<Buoyancy>)
            .add_observer(repeat_change::<WaterSensor>)
            .add_observer(repeat_change::<Hull>)
            .add_systems(AfterLoad, mark_parked)
            .configure_sets(schedule, ZoneInUse.after(Source::Game(Identify)).run_if(in_use))
            .add_metered(
                schedule,
                (
                    (reconcile_anchors, resume_entities).chain().in_set(Source::Zone(Identify)),
                    place_idle.in_set(Source::Zone(Report)),
                    park_entities.in_set(Source::Zone(Publish)),
                )
                    .in_set(ZoneInUse),
            );
    }
}

/// A change that was made while its entity was parked counts as made when that is resumed.
pub(crate) fn repeat_change<T: Component<Mutability = Mutable>>(
    resumed: On<Remove, Parked>,
    mut entities: Query<(&mut T, Ref<Parked>)>,
    ticks: SystemChangeTick,
) {
    if let Ok((mut component, parked)) = entities.get_mut(resumed.entity)
        && component.last_changed().is_newer_than(parked.added(), ticks.this_run())
    {
        component.set_changed();
    }
}

/// One that the game despawns or takes the marker from is released at once, so that a snapshot knows.
fn note_loss(
    removed: On<Remove, Parked>,
    ids: Query<&WelterId, Allow<Disabled>>,
    (mut roster, mut state): (ResMut<ParkedEntities>, ResMut<WelterState>),
) {
    if let Ok(&WelterId(id)) = ids.get(removed.entity)
        && roster.entity(id) == Some(removed.entity)
    {
        roster.entities.remove(&id);
        state.zone_mut().release(id);
    }
}

fn note_new_parent<E: EntityEvent>(moved: On<E, ChildOf>, mut watched: Query<&mut Transform, IsWatched>) {
    watched.get_mut(moved.event_target()).iter_mut().for_each(DetectChangesMut::set_changed);
}

fn reconcile_anchors(
    mut state: ResMut<WelterState>,
    anchors: Query<(Entity, &WelterId, &ZoneAnchor)>,
    (placements, mut errors): (Placements, ErrorLog),
    mut roster: Local<EntityMap>,
) {
    roster.refill(anchors.iter().map(|(entity, id, _)| (entity, id.0)));
    let zone = state.zone_mut();
    zone.retain(|id| roster.entity(id).is_some());
    for (entity, id, anchor) in anchors.iter_many(roster.entities()) {
        errors.check(entity, zone.set_anchor(id.0, anchor, placements.of(entity).pose.position));
    }
}

#[derive(bevy::ecs::system::SystemParam)]
struct Follower<'w, 's> {
    commands: Commands<'w, 's>,
    placements: Placements<'w, 's>,
    family: Query<
        'w,
        's,
        (Option<&'static ChildOf>, Option<&'static Children>, Has<OverParked>),
        Allow<Disabled>,
    >,
    parked: Query<'w, 's, &'static WelterId, With<Parked>>,
    errors: ErrorLog<'w, 's>,
}

impl Follower<'_, '_> {
    /// Tells the zone where a parked entity is, and has its ancestors watched.
    fn place(&mut self, zone: &mut Zone, mut entity: Entity, id: Id) {
        self.errors.check(entity, zone.place(id, self.placements.of(entity).pose.position));
        while let Ok((Some(parent), ..)) = self.family.get(entity) {
            entity = parent.parent();
            if self.family.get(entity).is_ok_and(|(.., is_watched)| !is_watched) {
                self.commands.entity(entity).try_insert(OverParked);
            }
        }
    }

    /// The same for all that are parked of an entity and those under it.
    fn place_under(&mut self, zone: &mut Zone, entity: Entity) {
        if let Ok(&WelterId(id)) = self.parked.get(entity) {
            self.place(zone, entity, id);
        }
        let child = |this: &Self, index: usize| match this.family.get(entity) {
            Ok((_, Some(children), true)) => children.get(index).copied(),
            _ => None,
        };
        for index in 0.. {
            let Some(child) = child(self, index) else { return };
            self.place_under(zone, child);
        }
    }
}

/// Gives [`Parked`] to those that game state has parked, and to no others.
fn match_markers(
    roster: &mut ParkedEntities,
    zone: &Zone,
    all: &Query<(Entity, &WelterId, Has<Parked>)>,
    commands: &mut Commands,
) {
    roster.entities.clear();
    for (entity, &WelterId(id), is_marked) in all {
        if zone.is_parked(id) {
            roster.entities.insert(id, entity);
            commands.entity(entity).try_insert_if_new(Parked);
        } else if is_marked {
            commands.entity(entity).try_remove::<Parked>();
        }
    }
}

fn mark_parked(
    mut commands: Commands,
    (state, mut roster, mut arrivals): (Res<WelterState>, ResMut<ParkedEntities>, ResMut<Arrivals>),
    all: Query<(Entity, &WelterId, Has<Parked>)>,
) {
    match_markers(&mut roster, state.zone(), &all, &mut commands);
    arrivals.may_be_parked = true;
    roster.left = default();
}

fn resume_entities(
    (mut state, mut roster): (ResMut<WelterState>, ResMut<ParkedEntities>),
    watched: Query<(Entity, Ref<Transform>), IsWatched>,
    all: Query<(Entity, &WelterId, Has<Parked>)>,
    mut follower: Follower,
) {
    let (now, zone) = (state.tick(), state.zone_mut());
    if roster.left != (now, zone.parked_checksum()) {
        match_markers(&mut roster, zone, &all, &mut follower.commands);
        roster.entities.iter().for_each(|(&id, &entity)| follower.place(zone, entity, id));
        let lost: Vec<_> = zone.parked().filter(|id| !roster.entities.contains_key(id)).collect();
        lost.into_iter().for_each(|id| zone.release(id));
    }

    // This is all that a parked entity costs, so whole runs of change ticks are tried at once.
    for (entities, transforms) in watched.contiguous_iter().into_iter().flatten() {
        let (last, this) = (transforms.last_run_tick(), transforms.this_run_tick());
        let (span, ticks) = (this.get().wrapping_sub(last.get()), transforms.changed_ticks_slice());
        let is_new = |tick: &bevy::ecs::change_detection::Tick| this.get().wrapping_sub(tick.get()) < span;
        for (entities, ticks) in entities.chunks(256).zip(ticks.chunks(256)) {
            if ticks.iter().fold(false, |any, tick| any | is_new(tick)) {
                let moved = entities.iter().zip(ticks).filter(|(_, tick)| is_new(tick));
                moved.for_each(|(&entity, _)| follower.place_under(zone, entity));
            }
        }
    }

    state.resume_parked();
    for entity in state.zone().resumed().iter().filter_map(|id| roster.entities.remove(id)) {
        follower.commands.entity(entity).try_remove::<Parked>();
    }
}

/// A step knows nothing of a cold thing's whereabouts, nor of a body's while there is no water.
fn place_idle(
    mut state: ResMut<WelterState>,
    idle: Query<(Entity, &WelterId), (Or<(With<Flammable>, With<Fire>, With<Floatable>)>, Without<Parked>)>,
    placements: Placements,
) {
    let turn = state.tick() % PATROL_TICKS;
    for (entity, id) in idle.iter().filter(|(_, id)| id.to_bits() % PATROL_TICKS == turn) {
        // A position that makes no sense has had its complaint.
        state.zone_mut().place(id.0, placements.of(entity).pose.position).ok();
    }
}

fn park_entities(
    (mut state, mut roster): (ResMut<WelterState>, ResMut<ParkedEntities>),
    (active, ids): (Query<(Entity, &WelterId), Without<Parked>>, Query<(Entity, &WelterId)>),
    mut follower: Follower,
    mut due: Local<EntityMap>,
) {
    // The step itself resumes one that has lost a component since the tick began.
    let zone = state.zone();
    for id in zone.resumed().iter().filter(|&&id| !zone.is_parked(id)) {
        if let Some(entity) = roster.entities.remove(id) {
            follower.commands.entity(entity).try_remove::<Parked>();
        }
    }
    let parked = zone.newly_parked();
    if !parked.is_empty() {
        let new = active.iter().map(|(entity, id)| (entity, id.0));
        let again = parked.iter().filter_map(|&id| Some((roster.entity(id)?, id)));
        // In id order, on which a physics engine's results may depend.
        due.refill(new.filter(|(_, id)| parked.binary_search(id).is_ok()).chain(again));
        for (entity, &WelterId(id)) in ids.iter_many(due.entities()) {
            roster.entities.insert(id, entity);
            follower.place(state.zone_mut(), entity, id);
            follower.commands.entity(entity).try_insert_if_new(Parked);
        }
    }
    roster.left = (state.tick(), state.zone().parked_checksum());
}
