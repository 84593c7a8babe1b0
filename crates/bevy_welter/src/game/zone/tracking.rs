//! Tells the zone where the parked entities are, since no step looks at them.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use welter::{Id, Zone};

use crate::game::kernel::{ErrorLog, EvenDisabled, Parked, Placements, WelterId, for_each_changed};

/// On an entity that has had a parked descendant, which it carries along when it moves.
#[derive(Component, Clone)]
pub(super) struct AncestorOfParked;

/// Matches the entities whose moves may move a parked one. That includes disabled ones, which still carry their children.
type IsWatched = (Or<(With<Parked>, With<AncestorOfParked>)>, EvenDisabled);

/// A new parent moves an entity without a change to its `Transform`, so that is flagged as changed.
pub(super) fn mark_reparented_moved<E: EntityEvent>(
    moved: On<E, ChildOf>,
    mut watched: Query<&mut Transform, IsWatched>,
) {
    watched.get_mut(moved.event_target()).iter_mut().for_each(DetectChangesMut::set_changed);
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
        // This scan is all that a parked entity costs a tick.
        for_each_changed(watched, |entity| self.place_under(zone, entity));
    }
}
