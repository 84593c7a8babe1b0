//! Finds the bodies that the game has moved or edited, so that a tick need not look at the others.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use welter::Id;

use super::components::{Held, JoltBody, JoltCollider};
use crate::game::{Buoyancy, EvenDisabled, Hull, Lent, WelterId, for_each_changed};

/// On an entity that has had a body or a collider among its descendants, which it carries along when it moves.
#[derive(Component, Clone)]
pub(super) struct Carrier;

/// The bodies that may have changed. An entity may be listed twice, or be no body any more.
#[derive(Resource, Default)]
pub(super) struct Changes {
    /// The bodies whose `Transform`, or an ancestor's, has changed since the last tick.
    pub moved: Vec<Entity>,
    /// The bodies that may have to be made anew.
    pub edited: Vec<Entity>,
    /// The ids of the bodies whose entities have gained or lost a component since the last tick, and so may be gone.
    pub doubtful: Vec<Id>,
    /// The entities that have gained or lost a component or a parent since the last tick.
    regrouped: Vec<Entity>,
}

/// Walks the hierarchy. A disabled entity still carries its descendants.
#[derive(SystemParam)]
pub(super) struct Family<'w, 's> {
    members: Query<
        'w,
        's,
        (Option<&'static Children>, Has<JoltBody>, Has<Carrier>),
        (Or<(With<JoltBody>, With<JoltCollider>, With<Carrier>)>, Allow<Disabled>),
    >,
    parents: Query<'w, 's, &'static ChildOf, Allow<Disabled>>,
}

impl Family<'_, '_> {
    fn is_body(&self, entity: Entity) -> bool {
        self.members.get(entity).is_ok_and(|(_, is_body, _)| is_body)
    }

    /// The nearest body above an entity.
    fn body_above(&self, entity: Entity) -> Option<Entity> {
        self.parents.iter_ancestors(entity).find(|&ancestor| self.is_body(ancestor))
    }

    /// Adds the bodies at and under an entity to `found`.
    pub fn bodies_under(&self, entity: Entity, found: &mut Vec<Entity>) {
        let Ok((children, is_body, is_carrier)) = self.members.get(entity) else { return };
        found.extend(is_body.then_some(entity));
        children
            .filter(|_| is_carrier)
            .into_iter()
            .flatten()
            .for_each(|&child| self.bodies_under(child, found));
    }

    /// Visits an entity, and those under it that may be colliders of the same body.
    pub fn for_each_part(&self, entity: Entity, visit: &mut impl FnMut(Entity)) {
        let Ok((children, ..)) = self.members.get(entity) else { return };
        visit(entity);
        let parts = children.into_iter().flatten().filter(|&&child| !self.is_body(child));
        parts.for_each(|&child| self.for_each_part(child, visit));
    }
}

/// The components whose coming or going can change what a body is made of.
pub(super) type Structure =
    (JoltBody, JoltCollider, ChildOf, Disabled, Hull, Lent<Hull>, Buoyancy, Lent<Buoyancy>, Held);

/// Notes an entity that gains or loses one of the [`Structure`] components. The body above it is noted at once, since the
/// entity may be gone or have another parent by the next tick.
pub(super) fn note_regrouped<E: EntityEvent>(
    event: On<E, Structure>,
    (family, ids): (Family, Query<&WelterId, (With<JoltBody>, Allow<Disabled>)>),
    mut changes: ResMut<Changes>,
) {
    let entity = event.event_target();
    changes.doubtful.extend(ids.get(entity).map(|id| id.0));
    if family.members.contains(entity) {
        changes.edited.extend(family.body_above(entity).filter(|_| !family.is_body(entity)));
        changes.regrouped.push(entity);
    }
}

/// An entity that becomes a body takes its colliders from the body above it, and gives them back when it stops being one.
pub(super) fn note_nested_body<E: EntityEvent>(
    event: On<E, JoltBody>,
    mut commands: Commands,
    parents: Query<&ChildOf, Allow<Disabled>>,
) {
    if let Ok(&ChildOf(parent)) = parents.get(event.event_target()) {
        commands.queue(move |world: &mut World| world.resource_mut::<Changes>().regrouped.push(parent));
    }
}

/// Marks the ancestors of what has been regrouped, so that their moves are seen from now on.
pub(super) fn mark_carriers(mut commands: Commands, family: Family, changes: Res<Changes>) {
    let is_marked = |entity| family.members.get(entity).is_ok_and(|(.., is_carrier)| is_carrier);
    for &entity in &changes.regrouped {
        for ancestor in family.parents.iter_ancestors(entity).filter(|&ancestor| !is_marked(ancestor)) {
            commands.entity(ancestor).try_insert(Carrier);
        }
    }
}

/// A parked body is left out, since it is looked at when it is resumed.
type IsActiveMember = (Or<(With<JoltBody>, With<JoltCollider>)>, Without<Held>);

type Scanned<'w, 's, C, F> = Query<'w, 's, (Entity, Ref<'static, C>), (F, EvenDisabled)>;

/// Fills [`Changes`] for this tick.
pub(super) fn find_changes(
    family: Family,
    moved: Query<Entity, (Changed<Transform>, Or<(IsActiveMember, With<Carrier>)>, Allow<Disabled>)>,
    edited: Query<Entity, (Or<(Changed<Hull>, Changed<Buoyancy>)>, IsActiveMember)>,
    (bodies, ids, colliders): (
        Scanned<JoltBody, Without<Held>>,
        Scanned<WelterId, IsActiveMember>,
        Scanned<JoltCollider, ()>,
    ),
    mut changes: ResMut<Changes>,
) {
    let Changes { moved: moved_bodies, edited: edited_bodies, regrouped, .. } = &mut *changes;
    let body_of = |entity| if family.is_body(entity) { Some(entity) } else { family.body_above(entity) };
    moved_bodies.clear();
    for entity in moved.iter().chain(regrouped.iter().copied()) {
        family.bodies_under(entity, moved_bodies);
        if !family.is_body(entity) {
            edited_bodies.extend(family.body_above(entity));
        }
    }
    for_each_changed(&bodies, |entity| regrouped.push(entity));
    for_each_changed(&ids, |entity| regrouped.push(entity));
    for_each_changed(&colliders, |entity| regrouped.push(entity));
    edited_bodies.extend(edited.iter().chain(regrouped.drain(..)).filter_map(body_of));
    for list in [moved_bodies, edited_bodies] {
        list.sort_unstable();
        list.dedup();
    }
}
