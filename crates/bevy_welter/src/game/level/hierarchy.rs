//! Walks a level's hierarchy, and finds what each entity in it is to become.

use bevy::ecs::archetype::Archetype;
use bevy::ecs::entity::{EntityHashMap, EntityHashSet};
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::mesh::skinning::SkinnedMesh;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use welter::{Checksum, Id};

use super::built::Cover;
use super::changes::EngineComponents;
use super::components::{LevelFromMeshes, MeshRole};
use crate::game::kernel::{Solid, WelterId};
use crate::game::water::Water;

#[derive(QueryData)]
struct Node {
    archetype: &'static Archetype,
    level: Option<&'static LevelFromMeshes>,
    id: Option<&'static WelterId>,
    name: Option<&'static Name>,
    parent: Option<&'static ChildOf>,
    children: Option<&'static Children>,
    solid: Option<&'static Solid>,
    has_mesh: Has<Mesh3d>,
    is_skinned: Has<SkinnedMesh>,
    is_water: Has<Water>,
}

/// What holds for an entity in a level. Its children start from this.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    root: Entity,
    level: &'a LevelFromMeshes,
    /// The root's id. It has none while it has been disabled since it was spawned.
    pub level_id: Option<Id>,
    pub role: &'a MeshRole,
    pub cover: Cover,
    covers_children: bool,
    is_left_out: bool,
    /// Whether the entity has a mesh of the game's own. The mesh of a `Water` is Welter's.
    has_mesh: bool,
}

impl Scope<'_> {
    /// Whether something is to be made of the entity.
    pub fn is_wanted(&self) -> bool {
        self.has_mesh && !self.is_left_out && !matches!(self.role, MeshRole::Nothing)
    }
}

#[derive(SystemParam)]
pub(super) struct Hierarchy<'w, 's> {
    nodes: Query<'w, 's, Node, Allow<Disabled>>,
    skins: Query<'w, 's, &'static SkinnedMesh, Allow<Disabled>>,
    engine: Res<'w, EngineComponents>,
}

impl Hierarchy<'_, '_> {
    /// Visits each of these entities and all below them once. Those that are in no level come with no scope.
    pub fn visit(&self, branches: &EntityHashSet, mut visit: impl FnMut(Entity, Option<Scope>)) {
        let joints: EntityHashSet = self.skins.iter().flat_map(|skin| skin.joints.iter().copied()).collect();
        let mut branch_roots: Vec<_> = branches.iter().copied().collect();
        branch_roots.sort_unstable();
        for branch in branch_roots {
            let ancestors: Vec<_> =
                std::iter::successors(self.parent(branch), |&it| self.parent(it)).collect();
            if ancestors.iter().any(|ancestor| branches.contains(ancestor)) {
                continue;
            }
            let outer = ancestors.into_iter().rfold(None, |outer, entity| self.enter(outer, entity, &joints));
            let mut pending = vec![(branch, outer)];
            // A despawned entity may still be listed, here or as a child.
            while let Some((entity, outer)) = pending.pop() {
                if self.nodes.contains(entity) {
                    let scope = self.enter(outer, entity, &joints);
                    visit(entity, scope);
                    pending.extend(self.children(entity).iter().rev().map(|&child| (child, scope)));
                }
            }
        }
    }

    fn parent(&self, entity: Entity) -> Option<Entity> {
        Some(self.nodes.get(entity).ok()?.parent?.parent())
    }

    fn children(&self, entity: Entity) -> &[Entity] {
        self.nodes.get(entity).ok().and_then(|node| node.children).map_or(&[], |children| children)
    }

    /// Gives an entity's scope from its parent's.
    fn enter<'a>(
        &'a self,
        outer: Option<Scope<'a>>,
        entity: Entity,
        joints: &EntityHashSet,
    ) -> Option<Scope<'a>> {
        let node = self.nodes.get(entity).ok()?;
        let own = node.level.map(|level| Scope {
            root: entity,
            level,
            level_id: node.id.map(|id| id.0),
            role: &level.default_role,
            cover: Cover::None,
            covers_children: false,
            is_left_out: false,
            has_mesh: false,
        });
        let mut scope = own.or(outer)?;
        let named = node.name.and_then(|name| scope.level.role_for(name));
        scope.role = named.unwrap_or(scope.role);
        scope.has_mesh = node.has_mesh && !node.is_water;
        // What hangs on a bone, such as a sword or a hat, is a part of its character.
        scope.is_left_out |=
            matches!(named, Some(MeshRole::Nothing)) || node.is_skinned || joints.contains(&entity);

        let is_engines = self.engine.iter().any(|&component| node.archetype.contains(component));
        let stands_for_children = !node.has_mesh && node.solid.is_some_and(|solid| solid.shape.is_some());
        scope.cover = match (is_engines, scope.covers_children) {
            (true, _) => Cover::OwnCollider,
            (false, true) => Cover::Ancestor,
            (false, false) => Cover::None,
        };
        scope.covers_children |= own.is_none() && (is_engines || stands_for_children);
        Some(scope)
    }

    /// A digest of the way from a level's root down to one of its entities. Each step is a name, and a count of the earlier
    /// siblings that have it. `known` keeps the digests that have been worked out, so that siblings are counted once.
    pub fn path_digest(
        &self,
        entity: Entity,
        scope: &Scope,
        known: &mut EntityHashMap<Checksum>,
    ) -> Checksum {
        let Some(parent) = self.parent(entity).filter(|_| entity != scope.root) else {
            return Checksum::of(scope.level_id);
        };
        if !known.contains_key(&entity) {
            let (above, mut counts) = (self.path_digest(parent, scope, known), HashMap::<&str, usize>::new());
            for &child in self.children(parent) {
                let name = self.nodes.get(child).ok().and_then(|node| node.name).map_or("", Name::as_str);
                let count = counts.entry(name).or_default();
                let mut digest = Checksum::of((above, *count));
                name.bytes().for_each(|byte| digest.add(u32::from(byte)));
                known.insert(child, digest);
                *count += 1;
            }
        }
        known.get(&entity).copied().unwrap_or_default()
    }
}
