//! Tells the zone where the entities are that no step looks at: the parked ones, and the idle ones.

use bevy::ecs::change_detection::Tick as ChangeTick;
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use welter::{Id, Zone};

use crate::game::kernel::{ErrorLog, Parked, Placements, WelterId, WelterState};

/// An idle entity's position is checked against the zone once in this many ticks.
const IDLE_CHECK_TICKS: u64 = 32;

/// How many change ticks are tested together, with no branch between them.
const SCAN_CHUNK: usize = 256;

/// On an entity that has had a parked descendant, which it carries along when it moves.
#[derive(Component, Clone)]
pub(super) struct AncestorOfParked;

/// Matches the entities whose moves may move a parked one. That includes disabled ones, which still carry their children.
/// `Allow<Disabled>` would say the same, but rules out a contiguous scan.
type IsWatched = (Or<(With<Parked>, With<AncestorOfParked>)>, Or<(With<Disabled>, Without<Disabled>)>);

/// A new parent moves an entity without a change to its `Transform`, so that is flagged as changed.
pub(super) fn mark_reparented_moved<E: EntityEvent>(
    moved: On<E, ChildOf>,
    mut watched: Query<&mut Transform, IsWatched>,
) {
    watched.get_mut(moved.event_target()).iter_mut().for_each(DetectChangesMut::set_changed);
}

/// Tells the zone where the idle entities are, a share of them in each tick. A step does not know where a cold flammable is,
/// nor where a body is while there is no water.
pub(super) fn place_idle(
    mut state: ResMut<WelterState>,
    idle: Query<(Entity, &WelterId), Without<Parked>>,
    placements: Placements,
) {
    let share = state.tick() % IDLE_CHECK_TICKS;
    for (entity, id) in idle.iter().filter(|(_, id)| id.to_bits() % IDLE_CHECK_TICKS == share) {
        // The system that owns the entity has logged a position that makes no sense.
        state.zone_mut().place(id.0, placements.of(entity).pose.position).ok();
    }
}

pub(super) type Watched<'w, 's> = Query<'w, 's, (Entity, Ref<'static, Transform>), IsWatched>;

/// Keeps the zone's record of parked entities' positions up to date.
#[derive(SystemParam)]
pub(super) struct ParkedTracker<'w, 's> {
    pub commands: Commands<'w, 's>,
    placements: Placements<'w, 's>,
    family: Query<
        'w,
        's,
        (Option<&'static ChildOf>, Option<&'static Children>, Has<AncestorOfParked>),
        Allow<Disabled>,
    >,
    parked: Query<'w, 's, &'static WelterId, With<Parked>>,
    errors: ErrorLog<'w, 's>,
}

impl ParkedTracker<'_, '_> {
    /// Tells the zone where a parked entity is, and has its ancestors watched.
    pub fn place(&mut self, zone: &mut Zone, mut entity: Entity, id: Id) {
        self.errors.check(entity, zone.place(id, self.placements.of(entity).pose.position));
        while let Ok((Some(parent), ..)) = self.family.get(entity) {
            entity = parent.parent();
            if self.family.get(entity).is_ok_and(|(.., is_watched)| !is_watched) {
                self.commands.entity(entity).try_insert(AncestorOfParked);
            }
        }
    }

    /// Places an entity if it is parked, and all its parked descendants.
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

    /// Places the parked entities that have moved since this system last ran.
    pub fn place_moved(&mut self, zone: &mut Zone, watched: &Watched) {
        // This scan is all that a parked entity costs a tick, so it tests whole runs of change ticks at once.
        for (entities, transforms) in watched.contiguous_iter().into_iter().flatten() {
            let (last, this) = (transforms.last_run_tick(), transforms.this_run_tick());
            let (span, ticks) = (this.get().wrapping_sub(last.get()), transforms.changed_ticks_slice());
            let is_new = |tick: &ChangeTick| this.get().wrapping_sub(tick.get()) < span;
            for (entities, ticks) in entities.chunks(SCAN_CHUNK).zip(ticks.chunks(SCAN_CHUNK)) {
                if ticks.iter().fold(false, |any, tick| any | is_new(tick)) {
                    let moved = entities.iter().zip(ticks).filter(|(_, tick)| is_new(tick));
                    moved.for_each(|(&entity, _)| self.place_under(zone, entity));
                }
            }
        }
    }
}
