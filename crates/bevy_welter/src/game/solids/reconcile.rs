//! Keeps the solid world in step with components and colliders. A level has many solids and few of them change, so only
//! those that may have are set again.

use bevy::prelude::*;
use welter::Checksum;

use super::moves::{Movers, follow_moves};
use super::writer::{BuiltSolid, SolidData, SolidWriter};
use crate::game::kernel::{Changes, EntityMap, IsSolid, Refill, ShapeCache, SolidEntities, WelterState};

/// What was written to game state.
#[derive(Resource, Default)]
pub(super) struct Written {
    /// If game state's solids no longer have this checksum, they have been replaced or edited, and all are set again.
    checksum: Checksum,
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
    due: EntityMap,
}

pub(super) fn reconcile_solids(
    (mut state, mut written, mut by_id): (ResMut<WelterState>, ResMut<Written>, ResMut<SolidEntities>),
    mut changes: ResMut<Changes<BuiltSolid>>,
    (entities, mut movers): (Query<SolidData, IsSolid>, Movers),
    mut writer: SolidWriter,
    mut lists: Local<Lists>,
) {
    let (solids, Lists { changed, due }) = (state.solids_mut(), &mut *lists);
    let is_all = changes.take(changed) || written.checksum != solids.checksum();
    follow_moves(&mut movers, solids, changed);
    if is_all {
        due.refill(entities.iter().filter_map(|solid| solid.key()));
        by_id.refill(due.iter());
        solids.retain(|id| by_id.entity(id).is_some());
    } else {
        writer.carriers.add_descendants(changed);
        changed.append(&mut written.refused);
        due.refill(entities.iter_many(&*changed).filter_map(|solid| solid.key()));
        by_id.update(changed, due, |id| _ = solids.remove(id));
    }
    written.refused.clear();
    let mut cache = ShapeCache::new();
    for solid in entities.iter_many(due.entities()) {
        let has_room = writer.write(solids, &solid, &mut cache);
        written.refused.extend((!has_room).then_some(solid.entity));
    }
    written.checksum = solids.checksum();
}
