//! Finds the solids that have moved. Most are plain bodies with no parent and no parts, and those are moved at once.

use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use welter::Solids;

use super::writer::{AncestorOfSolid, BuiltSolid, LastTransform};
use crate::game::kernel::{Changes, EvenDisabled, Placement, Solid, SolidCollider, WelterId};

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Mover {
    entity: Entity,
    transform: &'static Transform,
    last: &'static mut LastTransform,
    id: Option<&'static WelterId>,
    collider: Option<&'static SolidCollider>,
    is_involved: (Has<ChildOf>, Has<AncestorOfSolid>, Has<Solid>),
}

pub(super) type Movers<'w, 's> = Query<'w, 's, Mover, (Changed<Transform>, EvenDisabled)>;

/// Moves the plain bodies' solids, and adds every other entity that has moved to `changed`.
pub(super) fn follow_moves(movers: &mut Movers, solids: &mut Solids, changed: &mut Vec<Entity>) {
    for mut mover in movers {
        if mover.last.0.as_ref() == Some(mover.transform) {
            continue;
        }
        mover.last.0 = Some(*mover.transform);
        let is_plain = mover.is_involved == (false, false, false)
            && mover.collider.is_some_and(|it| it.role.offset.is_none());
        let moved = |id: &WelterId| solids.set_pose(id.0, Placement::of_root(mover.transform).pose).is_ok();
        if !(is_plain && mover.id.is_some_and(moved)) {
            changed.push(mover.entity);
        }
    }
}

/// No filter finds an entity that has lost its `Transform`, so it is listed here.
pub(super) fn forget_transform(
    removed: On<Remove, Transform>,
    mut followed: Query<&mut LastTransform, EvenDisabled>,
    mut changes: ResMut<Changes<BuiltSolid>>,
) {
    if let Ok(mut last) = followed.get_mut(removed.entity) {
        last.0 = None;
        changes.flag(removed.entity);
    }
}
