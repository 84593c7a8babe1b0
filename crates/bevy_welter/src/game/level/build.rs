//! Brings the branches of a level that have changed up to date, at the start of a tick.

use bevy::ecs::entity::{EntityHashMap, EntityHashSet};
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::SystemParam;
use bevy::platform::collections::HashSet;
use bevy::prelude::*;
use welter::Checksum;

use super::built::BuiltFromMesh;
use super::changes::ChangedBranches;
use super::components::LevelFromMeshes;
use super::frame::Frames;
use super::hierarchy::{Hierarchy, Scope};
use super::meshes::{MeshShape, MeshShapes, MeshState};
use super::parts::{Outlined, build_parts, remove_parts};
use crate::game::kernel::{ErrorLog, EvenDisabled, IdOwners, WelterId, for_each_changed};

/// On a level's root: its settings and its id when it was last built. A rollback flags both as changed, so they are compared.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub(super) struct BuiltLevel(LevelFromMeshes, WelterId);

/// Finds the changes that no observer sees, because they are made in place. If there are any changes, it has them built.
pub(super) fn start_build(
    mut commands: Commands,
    mut changes: ResMut<ChangedBranches>,
    levels: Query<
        (Entity, &LevelFromMeshes, &WelterId, Option<&BuiltLevel>),
        Or<(Changed<LevelFromMeshes>, Changed<WelterId>)>,
    >,
    meshes: Query<(Entity, Ref<Mesh3d>), (With<BuiltFromMesh>, EvenDisabled)>,
    (outlined, frames): (Query<(Entity, &Outlined)>, Frames),
) {
    for (root, level, &id, built) in &levels {
        if built.is_none_or(|built| (&built.0, built.1) != (level, id)) {
            commands.entity(root).try_insert(BuiltLevel(level.clone(), id));
            changes.insert(root);
        }
    }
    for_each_changed(&meshes, |swapped| _ = changes.insert(swapped));
    let is_distorted =
        |&(mesh, outlined): &(Entity, &Outlined)| frames.has_moved(mesh) && !outlined.fits(&frames, mesh);
    let distorted: EntityHashSet = outlined.iter().filter(is_distorted).map(|(mesh, _)| mesh).collect();
    if !changes.is_empty() || !distorted.is_empty() {
        commands.run_system_cached_with(build_changes, distorted);
    }
}

/// Gives meshes their ids. An id follows from the level's own and from the mesh's place in it, so it does not depend on
/// when the mesh has loaded.
#[derive(Default)]
struct MeshIds {
    paths: EntityHashMap<Checksum>,
    /// The ids that have just been given, and those of disabled entities, which are gathered when the first new one is needed.
    taken: Option<HashSet<u64>>,
}

#[derive(SystemParam)]
struct Builder<'w, 's> {
    commands: Commands<'w, 's>,
    shapes: ResMut<'w, MeshShapes>,
    assets: Option<Res<'w, Assets<Mesh>>>,
    meshes: Query<'w, 's, &'static Mesh3d, Allow<Disabled>>,
    built: Query<'w, 's, (&'static BuiltFromMesh, Has<Outlined>), Allow<Disabled>>,
    ids: Query<'w, 's, &'static WelterId, Allow<Disabled>>,
    disabled: Query<'w, 's, &'static WelterId, With<Disabled>>,
    owners: Res<'w, IdOwners>,
    errors: ErrorLog<'w, 's>,
}

impl Builder<'_, '_> {
    fn tear_down(&mut self, entity: Entity) {
        self.commands.entity(entity).queue_silenced(|mut entity: EntityWorldMut| {
            if let Some(built) = entity.take::<BuiltFromMesh>() {
                built.undo(&mut entity);
                remove_parts(&mut entity);
            }
        });
    }

    /// Gives the first id for this path that no entity has. It may be taken if a sibling has been despawned since.
    fn free_id(&self, path: Checksum, ids: &mut MeshIds) -> WelterId {
        let taken = ids.taken.get_or_insert_with(|| self.disabled.iter().map(|id| id.to_bits()).collect());
        let mut digest = path;
        let mut claim = |WelterId(id)| self.owners.entity(id).is_none() && taken.insert(id.to_bits());
        while !claim(WelterId::from_key(digest.to_bits())) {
            digest.add(path);
        }
        WelterId::from_key(digest.to_bits())
    }

    /// Builds one mesh, and says whether anything has been made of it anew.
    fn build(&mut self, entity: Entity, scope: &Scope, hierarchy: &Hierarchy, ids: &mut MeshIds) -> bool {
        let Ok(mesh) = self.meshes.get(entity) else { return false };
        let state = self.shapes.request(mesh.id(), self.assets.as_deref()).clone();
        let (old, is_outlined) = self.built.get(entity).ok().map(|(old, is)| (old.clone(), is)).unzip();

        let old_namer = old.as_ref().and_then(|old| old.named_by);
        let needs_id = !self.ids.contains(entity) || (old_namer.is_some() && old_namer != scope.level_id);
        let named_by = if needs_id { scope.level_id } else { old_namer };
        if needs_id {
            let id = self.free_id(hierarchy.path_digest(entity, scope, &mut ids.paths), ids);
            self.commands.entity(entity).try_insert(id);
        }

        let is_void = |old: &BuiltFromMesh| {
            (&old.role, old.cover) != (scope.role, scope.cover)
                || (old.geometry.is_some() && matches!(state, MeshState::NoTriangles))
        };
        if old.as_ref().is_some_and(is_void) {
            self.tear_down(entity);
        }
        let kept = old.filter(|old| !is_void(old));
        let is_new = kept.is_none();
        let mut built = kept.unwrap_or_else(|| BuiltFromMesh::new(scope.role.clone(), scope.cover, named_by));
        built.named_by = named_by;

        let shape = self.usable(entity, state);
        let lacks_parts = built.role.needs_outline() && (needs_id || is_outlined != Some(true));
        let is_fresh =
            shape.as_ref().is_some_and(|shape| lacks_parts || built.geometry != Some(shape.digest));
        if is_new || needs_id || is_fresh {
            self.commands.entity(entity).queue_silenced(move |mut entity: EntityWorldMut| {
                shape.iter().for_each(|shape| built.apply(&mut entity, shape));
                entity.insert(built);
            });
        }
        is_fresh
    }

    fn usable(&mut self, entity: Entity, state: MeshState) -> Option<MeshShape> {
        match state {
            MeshState::Ready(shape) => Some(shape),
            MeshState::Unreadable(error) => self.errors.check(entity, Err(error)),
            MeshState::Loading | MeshState::NoTriangles => None,
        }
    }
}

/// `fresh` starts as the meshes whose outlines no longer fit them, and gains each one that is built.
fn build_changes(
    In(mut fresh): In<EntityHashSet>,
    changes: Res<ChangedBranches>,
    hierarchy: Hierarchy,
    mut builder: Builder,
) {
    let mut ids = MeshIds::default();
    hierarchy.visit(&changes, |entity, scope| match scope.filter(Scope::is_wanted) {
        Some(scope) if scope.level_id.is_some() && builder.build(entity, &scope, &hierarchy, &mut ids) => {
            fresh.insert(entity);
        }
        None if builder.built.contains(entity) => builder.tear_down(entity),
        _ => {}
    });
    if !fresh.is_empty() {
        builder.commands.run_system_cached_with(build_parts, fresh);
    }
    // This comes last, so that what the build itself inserts does not count as a change.
    builder.commands.queue(|world: &mut World| world.resource_mut::<ChangedBranches>().clear());
}
