//! Joins the sight components that are spread over a character's entities into one actor.
//!
//! A game puts a `Team` on a capsule and a `Sight` on its camera, or both on a child. Each tick finds the entity that such a
//! child speaks for, which is called its host here. When that or the components change, the characters are put together anew.

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::components::{IsActor, IsTarget, Sight, Sightable, Team};
use crate::game::kernel::{
    Bodies, Changes, ColliderBox, Parked, PartOfActor, Placements, SolidCollider, WelterId,
};

/// On an actor's entity that has a parent: the ancestor that it speaks for, if any.
#[derive(Component, Clone, Copy, PartialEq)]
#[component(immutable, clone_behavior = Ignore)]
pub(super) struct Host(Option<Entity>);

/// On the entity that stands for a character of several entities. That is the one with its `Team`, or else with its
/// `Sightable`, or else with its `Sight`.
#[derive(Component, Clone, Debug, PartialEq)]
#[component(immutable, clone_behavior = Ignore)]
pub(crate) struct Character {
    /// The entity that the others are under. Its colliders give the character's size.
    pub root: Entity,
    /// The entities with the character's `Sight` and `Sightable`.
    pub eyes: Option<Entity>,
    pub sightable: Option<Entity>,
    /// All its other entities, each of which has a [`PartOfActor`].
    pub parts: Vec<Entity>,
}

#[derive(SystemParam)]
pub(super) struct HostFinder<'w, 's> {
    bodies: Bodies<'w, 's>,
    placements: Placements<'w, 's>,
    targets: Query<'w, 's, (), IsTarget>,
    actors: Query<'w, 's, (), IsActor>,
    colliders: Query<'w, 's, (), With<SolidCollider>>,
}

impl HostFinder<'_, '_> {
    /// A `Sight` alone serves the nearest actor or body above it. A `Team` or a `Sightable` can only be a body's.
    fn host(&self, entity: Entity) -> Option<Entity> {
        let is_only_eyes = !self.targets.contains(entity);
        let is_host = |it: &Entity| self.bodies.is_body(*it) || (is_only_eyes && self.targets.contains(*it));
        let host = self.bodies.lineage(entity).find(is_host).filter(|&host| host != entity)?;
        ((is_only_eyes && self.actors.contains(host)) || self.is_part_of(entity, host)).then_some(host)
    }

    /// Tells a part of a body from someone who only stands on it, as on a ship's deck or a level's floor.
    fn is_part_of(&self, entity: Entity, body: Entity) -> bool {
        let place = || self.placements.within(entity, body).pose.position;
        let judge = |boxes: &[ColliderBox]| {
            let is_small = ColliderBox::is_character(boxes);
            let is_inside = |place| boxes.iter().any(|it| it.holds(place));
            if self.bodies.is_moving(body) {
                is_small
                    || self.colliders.contains(entity)
                    || Some(place()).is_some_and(|it| it == Vec3::ZERO || is_inside(it))
            } else {
                is_small && is_inside(place())
            }
        };
        self.bodies.measure(body, judge).unwrap_or(self.bodies.is_moving(body))
    }
}

/// A parked entity keeps its host, unless it has none yet, as after a load.
pub(super) fn find_hosts(
    mut commands: Commands,
    children: Query<(Entity, Option<&Host>), (IsActor, With<ChildOf>, Or<(Without<Parked>, Without<Host>)>)>,
    finder: HostFinder,
) {
    for (entity, old) in children {
        let new = Host(finder.host(entity));
        if old != Some(&new) {
            commands.entity(entity).try_insert(new);
        }
    }
}

/// What one entity brings to a character.
#[derive(Clone, Copy)]
struct Member {
    entity: Entity,
    id: WelterId,
    has_sight: bool,
    team: Option<Team>,
    has_sightable: bool,
}

type Members<'w, 's> =
    Query<'w, 's, (Entity, &'static WelterId, Has<Sight>, Option<&'static Team>, Has<Sightable>)>;

impl Member {
    fn of(entity: Entity, members: &Members) -> Option<Self> {
        let (entity, &id, has_sight, team, has_sightable) = members.get(entity).ok()?;
        Some(Self { entity, id, has_sight, team: team.copied(), has_sightable })
    }

    fn is_target(&self) -> bool {
        self.team.is_some() || self.has_sightable
    }
}

/// Gives each root's members, with the root first and the others in id order.
fn gather(hosts: &Query<(Entity, &Host)>, members: &Members) -> EntityHashMap<Vec<Member>> {
    let hosted = hosts
        .iter()
        .filter_map(|(entity, host)| Some((Member::of(entity, members)?, Member::of(host.0?, members)?)));
    let (targets, eyes): (Vec<_>, Vec<_>) = hosted.partition(|(member, _)| member.is_target());
    let mut groups = EntityHashMap::<Vec<Member>>::default();
    for (member, host) in targets {
        groups.entry(host.entity).or_insert_with(|| vec![host]).push(member);
    }
    // Several members of teams on one body are its passengers, unless the body's only eyes just repeat its team.
    groups.retain(|_, group| {
        let count = |has: fn(&&Member) -> bool| group.iter().filter(has).count();
        let repeats_team =
            matches!(group[..], [body, eyes] if body.team == eyes.team && eyes.has_sight && !body.has_sight);
        (repeats_team || count(|it| it.team.is_some()) <= 1) && count(|it| it.has_sightable) <= 1
    });
    let roots: EntityHashMap<_> =
        groups.iter().flat_map(|(&root, group)| group.iter().map(move |it| (it.entity, root))).collect();
    for (member, host) in eyes {
        let root = roots.get(&host.entity).copied().unwrap_or(host.entity);
        groups.entry(root).or_insert_with(|| vec![host]).push(member);
    }
    groups.values_mut().for_each(|group| group[1..].sort_unstable_by_key(|member| member.id));
    groups
}

/// Makes the entities that have `C` exactly those that are wanted.
fn replace_all<C: Component + PartialEq>(
    commands: &mut Commands,
    old: &Query<(Entity, &C)>,
    mut wanted: EntityHashMap<C>,
) {
    for (entity, old) in old {
        match wanted.get(&entity) {
            Some(new) if new == old => _ = wanted.remove(&entity),
            Some(_) => {}
            None => _ = commands.entity(entity).try_remove::<C>(),
        }
    }
    wanted.into_iter().for_each(|(entity, new)| _ = commands.entity(entity).try_insert(new));
}

pub(super) fn join_characters(
    mut commands: Commands,
    mut changes: ResMut<Changes<Character>>,
    (hosts, members): (Query<(Entity, &Host)>, Members),
    (old_characters, old_parts): (Query<(Entity, &Character)>, Query<(Entity, &PartOfActor)>),
    mut changed: Local<Vec<Entity>>,
) {
    if !changes.take(&mut changed) && changed.is_empty() {
        return;
    }
    let (mut characters, mut parts) = (EntityHashMap::default(), EntityHashMap::default());
    for (root, group) in gather(&hosts, &members) {
        let first = |has: fn(&&Member) -> bool| group.iter().find(has);
        let (sightable, first_eyes) = (first(|it| it.has_sightable), first(|it| it.has_sight));
        let Some(lead) = first(|it| it.team.is_some()).or(sightable).or(first_eyes) else { continue };
        let eyes = Some(lead).filter(|lead| lead.has_sight).or(first_eyes).map(|it| it.entity);
        let others = group.iter().filter(|member| member.entity != lead.entity);
        parts.extend(others.clone().map(|&Member { entity, has_sight, .. }| {
            let is_extra_eyes = has_sight && Some(entity) != eyes;
            (entity, PartOfActor { actor: lead.entity, id: lead.id.0, is_extra_eyes })
        }));
        let (sightable, parts) = (sightable.map(|it| it.entity), others.map(|it| it.entity).collect());
        characters.insert(lead.entity, Character { root, eyes, sightable, parts });
    }
    replace_all(&mut commands, &old_characters, characters);
    replace_all(&mut commands, &old_parts, parts);
}
