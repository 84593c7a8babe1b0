//! Draws a remembered building as its team last saw it.
//!
//! When a team loses sight of one, what is drawn of it is copied. The copy stays hidden while the building is unchanged. Once that
//! changes or goes, the copy takes its place until the team's memory ends.

use bevy::camera::visibility::{NoFrustumCulling, RenderLayers, VisibilityRange};
use bevy::ecs::change_detection::Tick;
use bevy::ecs::component::ComponentId;
use bevy::ecs::entity::{EntityCloner, EntityHashMap};
use bevy::light::{NotShadowCaster, NotShadowReceiver};
use bevy::mesh::{MeshTag, skinning::SkinnedMesh};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use welter::{Id, Memory};

use super::hiding::HiddenLayers;
use crate::game::{Character, IdOwners, IsActor, PartOfActor, Team, WelterState};
use crate::render::kernel::{AlwaysShown, FogFans};

/// The components that are copied by name, since they are generic or behind one of Bevy's features.
const NAMED: [&str; 3] = ["MeshMaterial3d", "MeshMorphWeights", "MorphWeights"];
/// An actor that is within this many metres of where it is remembered has not moved.
const SAME_PLACE: f32 = 0.5;

/// On the root of the copy that Welter draws of a [remembered](crate::game::Sightable::stays_shown) actor which has changed or gone.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[require(Transform, Visibility::Hidden, Name::new("Welter's copy of a remembered actor"))]
#[non_exhaustive]
#[doc(alias = "ghost")]
pub struct LastSeen {
    /// The team that remembers the actor.
    pub team: Team,
    /// The actor's id. Its entity may have been despawned.
    pub target: Id,
}

struct Ghost {
    root: Entity,
    /// Where the original's root was, and the way to there from the remembered position.
    placement: GlobalTransform,
    offset: Vec3,
    /// The original's entities from its root down, each with how many drawn components it had. The list is emptied once any has changed.
    originals: Vec<(Entity, usize)>,
    copied_at: Tick,
    is_wanted: bool,
}

/// The ghosts by actor and team.
#[derive(Resource, Default)]
pub(super) struct Ghosts(HashMap<(Id, u8), Ghost>);

impl Ghosts {
    /// Whether a team remembers an actor, and that still looks as it did.
    pub fn is_unchanged(&self, target: Id, team: Team) -> bool {
        self.0.get(&(target, team.0)).is_some_and(|ghost| !ghost.originals.is_empty())
    }

    /// The roots of the copies that are drawn, each with its team.
    pub fn shown(&self) -> impl Iterator<Item = (Team, Entity)> {
        self.0
            .iter()
            .filter(|(_, ghost)| ghost.originals.is_empty())
            .map(|(&(_, team), ghost)| (Team(team), ghost.root))
    }
}

/// The components that decide how an entity is drawn.
#[derive(Default)]
pub(super) struct Drawn {
    ids: Vec<ComponentId>,
    /// How many components the world had when those were listed.
    known: usize,
}

impl Drawn {
    fn refresh(&mut self, world: &mut World) {
        type Plain = (Transform, Visibility, Mesh3d, MeshTag, SkinnedMesh, PointLight, SpotLight);
        type Markers = (NotShadowCaster, NotShadowReceiver, NoFrustumCulling, VisibilityRange);
        if self.known != world.components().len() {
            self.ids = world.register_bundle::<(Plain, Markers)>().explicit_components().to_vec();
            let types = world.get_resource::<AppTypeRegistry>().map(|types| types.read());
            let all = types.iter().flat_map(|types| types.iter());
            let named = all.filter(|it| {
                it.type_info().type_path_table().ident().is_some_and(|name| NAMED.contains(&name))
            });
            self.ids.extend(named.filter_map(|it| world.components().get_id(it.type_id())));
            self.known = world.components().len();
        }
    }

    /// Counts an entity's drawn components and its children, unless it is gone or one of them has changed since a tick.
    fn count(&self, world: &World, entity: Entity, since: Option<Tick>) -> Option<usize> {
        let entity = world.get_entity(entity).ok()?;
        let mut ticks = self
            .ids
            .iter()
            .filter_map(|&id| entity.get_change_ticks_by_id(id))
            .chain(entity.get_change_ticks::<Children>());
        ticks.try_fold(0, |count, it| {
            since.is_none_or(|since| !it.is_changed(since, world.read_change_tick())).then_some(count + 1)
        })
    }
}

impl Ghost {
    /// Gives `None` if the actor has no entity, as after a load.
    fn new(world: &mut World, memory: &Memory, drawn: &Drawn) -> Option<Self> {
        let actor = world.resource::<IdOwners>().entity(memory.target)?;
        let original = world.get::<Character>(actor).map_or(actor, |character| character.root);
        let placement =
            world.get_entity(original).ok()?.get::<GlobalTransform>().copied().unwrap_or_default();
        let position = world.resource::<WelterState>().perception().get(memory.target).ok()?.pose.position;
        let root = world
            .spawn((
                LastSeen { team: Team(memory.team.0), target: memory.target },
                placement.compute_transform(),
            ))
            .id();

        // Another actor that rides this one is seen and remembered on its own.
        let mut apart = world
            .query_filtered::<(), Or<((IsActor, Without<PartOfActor>), With<AlwaysShown>, With<Camera>)>>();
        let (mut open, mut copies, mut originals) =
            (vec![(original, root)], EntityHashMap::default(), Vec::new());
        while let Some((entity, parent)) = open.pop() {
            let copy = world.spawn((Transform::IDENTITY, Visibility::Inherited, ChildOf(parent))).id();
            let children = world.get::<Children>(entity).into_iter().flatten();
            open.extend(
                children
                    .filter(|&&child| child == actor || apart.get(world, child).is_err())
                    .map(|&child| (child, copy)),
            );
            originals.extend(drawn.count(world, entity, None).map(|count| (entity, count)));
            copies.insert(entity, copy);
        }
        let mut builder = EntityCloner::build_opt_in(world);
        builder.without_required_components(|builder| _ = builder.allow_by_ids(drawn.ids.iter().copied()));
        let mut cloner = builder.finish();
        for &(entity, _) in &originals {
            let copy = cloner.clone_entity_mapped(world, entity, &mut copies);
            let layers = world
                .get::<HiddenLayers>(entity)
                .map_or(world.get::<RenderLayers>(entity), |it| it.0.as_ref());
            layers.cloned().into_iter().for_each(|layers| _ = world.entity_mut(copy).insert(layers));
        }
        world.entity_mut(copies[&original]).insert(Transform::IDENTITY);
        // An actor that has been moved since the team saw it is drawn where it was.
        originals.retain(|_| position.distance(memory.pose.position) <= SAME_PLACE);
        let (offset, copied_at) = (placement.translation() - position, world.change_tick());
        Some(Self { root, placement, offset, originals, copied_at, is_wanted: true })
    }

    fn update(&mut self, world: &mut World, memory: &Memory, drawn: &Drawn) {
        let has_moved = |&(root, _): &(Entity, usize)| {
            world.get::<GlobalTransform>(root).is_some_and(|it| *it != self.placement)
        };
        let has_changed = |&(entity, count): &(Entity, usize)| {
            drawn.count(world, entity, Some(self.copied_at)) != Some(count)
        };
        if self.originals.first().is_some_and(has_moved) || self.originals.iter().any(has_changed) {
            self.originals.clear();
        }
        self.is_wanted = true;
        if let Ok(mut root) = world.get_entity_mut(self.root)
            && self.originals.is_empty()
        {
            root.get_mut::<Visibility>()
                .into_iter()
                .for_each(|mut it| _ = it.set_if_neq(Visibility::Inherited));
            let place = root.get_mut::<Transform>().map(|it| it.map_unchanged(|it| &mut it.translation));
            place.into_iter().for_each(|mut it| _ = it.set_if_neq(memory.pose.position + self.offset));
        }
    }
}

pub(super) fn are_needed(ghosts: Res<Ghosts>, state: Res<WelterState>, cameras: Query<&FogFans>) -> bool {
    let mut teams = cameras.iter().filter_map(|fans| fans.team);
    !ghosts.0.is_empty() || teams.any(|team| state.perception().memories(team.into()).next().is_some())
}

/// Keeps a ghost for each memory of a fogged camera's team.
pub(super) fn follow_memories(
    world: &mut World,
    cameras: &mut QueryState<&FogFans>,
    mut locals: Local<(Drawn, Vec<Memory>)>,
) {
    let (drawn, memories) = &mut *locals;
    let perception = world.resource::<WelterState>().perception();
    memories.extend(
        cameras.iter(world).filter_map(|fans| fans.team).flat_map(|team| perception.memories(team.into())),
    );
    drawn.refresh(world);
    let mut ghosts = std::mem::take(&mut world.resource_mut::<Ghosts>().0);
    for memory in memories.drain(..) {
        let key = (memory.target, memory.team.0);
        if !ghosts.contains_key(&key) {
            ghosts.extend(Ghost::new(world, &memory, drawn).map(|ghost| (key, ghost)));
        }
        ghosts.get_mut(&key).into_iter().for_each(|ghost| ghost.update(world, &memory, drawn));
    }
    ghosts.retain(|_, ghost| {
        if !ghost.is_wanted {
            world.try_despawn(ghost.root).ok();
        }
        std::mem::take(&mut ghost.is_wanted)
    });
    world.resource_mut::<Ghosts>().0 = ghosts;
}
