//! Keeps the solid world in step with components and colliders. A level has many solids and few of them change, so only
//! those that may have are set again.

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use welter::{Checksum, Id};

use super::moves::{Movers, follow_moves};
use super::writer::{AncestorOfSolid, BuiltSolid, SolidData, SolidWriter};
use crate::game::kernel::{Changes, EntityMap, IsSolid, ShapeCache, SolidEntities, WelterState};

/// What was written to game state.
#[derive(Resource, Default)]
pub(super) struct Written {
    /// If game state's solids no longer have this checksum, they have been replaced or edited, and all are set again.
    checksum: Checksum,
    /// The id of each entity's solid, which is needed once the entity is gone.
    ids: EntityHashMap<Id>,
    /// The solids that game state had no room for, which are tried again in each tick.
    refused: Vec<Entity>,
}

/// After a load, [`SolidEntities`] also holds solids that have no shape, so the next tick has to fill it again.
pub(super) fn look_at_all(mut changes: ResMut<Changes<BuiltSolid>>) {
    changes.flag_all();
}

/// The lists of one tick, which are kept for their memory.
#[derive(Default)]
pub(super) struct Lists {
    changed: Vec<Entity>,
    vacated: Vec<Id>,
    due: EntityMap,
}

type Families<'w, 's> = Query<'w, 's, &'static Children, (With<AncestorOfSolid>, Allow<Disabled>)>;

/// Adds the entities that a change of those in the list may have moved, or given to another owner.
fn add_descendants(changed: &mut Vec<Entity>, families: &Families) {
    let mut next = 0;
    while let Some(&entity) = changed.get(next) {
        changed.extend(families.get(entity).into_iter().flatten());
        next += 1;
    }
}

pub(super) fn reconcile_solids(
    (mut state, mut written, mut by_id): (ResMut<WelterState>, ResMut<Written>, ResMut<SolidEntities>),
    mut changes: ResMut<Changes<BuiltSolid>>,
    (entities, families, mut movers): (Query<SolidData, IsSolid>, Families, Movers),
    mut writer: SolidWriter,
    mut lists: Local<Lists>,
) {
    let (solids, Lists { changed, vacated, due }) = (state.solids_mut(), &mut *lists);
    let is_all = changes.take(changed) || written.checksum != solids.checksum();
    follow_moves(&mut movers, solids, changed);
    if is_all {
        due.refill(entities.iter().filter_map(|solid| solid.key()));
        by_id.refill(due.iter());
        written.ids.clear();
        written.ids.extend(due.iter());
        solids.retain(|id| by_id.entity(id).is_some());
    } else {
        changed.sort_unstable();
        changed.dedup();
        add_descendants(changed, &families);
        changed.append(&mut written.refused);
        due.refill(entities.iter_many(&*changed).filter_map(|solid| solid.key()));
        // An entity that is spawned again with its old id takes over its solid, so ids are given up before any solid is removed.
        for &entity in &*changed {
            if let Some(&id) = written.ids.get(&entity).filter(|&&id| due.entity(id) != Some(entity)) {
                written.ids.remove(&entity);
                vacated.push(id);
            }
        }
        vacated.sort_unstable();
        for id in vacated.drain(..).rev().filter(|&id| due.entity(id).is_none()) {
            by_id.remove(id);
            solids.remove(id).ok();
        }
        for (entity, id) in due.iter() {
            if written.ids.insert(entity, id) != Some(id) {
                by_id.insert(id, entity);
            }
        }
    }
    written.refused.clear();
    let mut cache = ShapeCache::new();
    for solid in entities.iter_many(due.entities()) {
        let has_room = writer.write(solids, &solid, &mut cache);
        written.refused.extend((!has_room).then_some(solid.entity));
    }
    written.checksum = solids.checksum();
}
