//! Notes which branches of the levels have to be looked at again.

use bevy::asset::RenderAssetUsages;
use bevy::ecs::component::ComponentId;
use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::message::MessageCursor;
use bevy::ecs::system::SystemParam;
use bevy::mesh::skinning::SkinnedMesh;
use bevy::platform::collections::HashSet;
use bevy::prelude::*;

use super::components::LevelFromMeshes;
use super::meshes::MeshShapes;
use crate::game::kernel::Solid;
use crate::game::water::Water;

/// The entities at and below which something may have changed since the last tick.
#[derive(Resource, Default, Deref, DerefMut)]
pub(super) struct ChangedBranches(EntityHashSet);

/// The physics engines' components for bodies and colliders.
#[derive(Resource, Default, Deref)]
pub(super) struct EngineComponents(Vec<ComponentId>);

/// Says that an entity with a `C` belongs to a physics engine, so that a level makes no second solid of its meshes.
pub(crate) fn leave_to_engine<C: Component>(app: &mut App) {
    // Registering a bundle here would fix its required components before the engine's plugins have added theirs.
    let component = app.world_mut().register_component::<C>();
    app.world_mut().get_resource_or_init::<EngineComponents>().0.push(component);
}

pub(super) fn in_use(levels: Query<(), With<LevelFromMeshes>>, changes: Res<ChangedBranches>) -> bool {
    !levels.is_empty() || !changes.is_empty()
}

/// Tells whether an entity is a part of a level.
#[derive(SystemParam)]
pub(super) struct Membership<'w, 's> {
    levels: Query<'w, 's, (), (With<LevelFromMeshes>, Allow<Disabled>)>,
    parents: Query<'w, 's, &'static ChildOf, Allow<Disabled>>,
}

impl Membership<'_, '_> {
    fn has_levels(&self) -> bool {
        !self.levels.is_empty()
    }

    fn is_in_level(&self, entity: Entity) -> bool {
        self.levels.contains(entity) || self.parents.iter_ancestors(entity).any(|it| self.levels.contains(it))
    }
}

/// Adds the observers along with the first level, so that a game with none does not pay for them whenever it spawns.
pub(super) fn start_watching(
    _: On<Add, LevelFromMeshes>,
    mut commands: Commands,
    mut is_watching: Local<bool>,
) {
    if std::mem::replace(&mut *is_watching, true) {
        return;
    }
    commands.queue(|world: &mut World| {
        let mut watched = vec![
            world.register_component::<LevelFromMeshes>(),
            world.register_component::<ChildOf>(),
            world.register_component::<Name>(),
            world.register_component::<Mesh3d>(),
            world.register_component::<SkinnedMesh>(),
            world.register_component::<Solid>(),
            world.register_component::<Water>(),
        ];
        watched.extend(world.resource::<EngineComponents>().iter());
        world.spawn(Observer::new(note_change::<Insert>).with_components(watched.clone()));
        world.spawn(Observer::new(note_change::<Discard>).with_components(watched));
    });
}

fn note_change<E: EntityEvent>(event: On<E>, membership: Membership, mut changes: ResMut<ChangedBranches>) {
    if membership.has_levels() && membership.is_in_level(event.event_target()) {
        changes.insert(event.event_target());
    }
}

pub(super) fn assets_matter(membership: Membership, shapes: Res<MeshShapes>) -> bool {
    membership.has_levels() || !shapes.is_empty()
}

/// Follows the meshes that have loaded, changed or gone in this frame.
pub(super) fn follow_assets(
    (messages, mut cursor): (Option<Res<Messages<AssetEvent<Mesh>>>>, Local<MessageCursor<AssetEvent<Mesh>>>),
    (assets, server): (Option<Res<Assets<Mesh>>>, Option<Res<AssetServer>>),
    (mut shapes, mut changes): (ResMut<MeshShapes>, ResMut<ChangedBranches>),
    instances: Query<(Entity, &Mesh3d), Allow<Disabled>>,
    membership: Membership,
) {
    let (Some(messages), Some(assets)) = (messages, assets) else { return };
    let mut changed = HashSet::new();
    for event in cursor.read(&messages) {
        let id = match *event {
            AssetEvent::Added { id } | AssetEvent::Modified { id } => id,
            AssetEvent::Removed { id } | AssetEvent::Unused { id } if !assets.contains(id) => {
                shapes.forget(id);
                continue;
            }
            _ => continue,
        };
        let Some(mesh) = assets.get(id) else { continue };
        let is_about_to_go = membership.has_levels() && mesh.asset_usage == RenderAssetUsages::RENDER_WORLD;
        if shapes.refresh(id, mesh) || is_about_to_go {
            changed.insert(id);
        }
        // A file's scene may be spawned some frames after its meshes have loaded, when it is too late to read them.
        if is_about_to_go && server.as_ref().is_some_and(|server| server.get_path(id).is_some()) {
            shapes.request(id, Some(&assets));
        }
    }
    if changed.is_empty() {
        return;
    }
    for (entity, mesh) in &instances {
        if changed.contains(&mesh.id()) && membership.is_in_level(entity) {
            shapes.request(mesh.id(), Some(&assets));
            changes.insert(entity);
        }
    }
}
