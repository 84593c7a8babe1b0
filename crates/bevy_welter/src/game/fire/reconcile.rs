//! Keeps game state in step with the components. A level has many flammable things and few of them change,
//! so only those that may have are set again.

use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use welter::{Checksum, FireShape, Id, Shape};

use super::{Fire, FireEntities, Flammable, FlammableShape, GroundFuel};
use crate::game::floaters::Floatable;
use crate::game::placement::Placements;
use crate::game::recent::Recent;
use crate::game::solids::Obstacle;
use crate::game::{ErrorLog, Parked, Solid, WelterId, WelterState};

/// The shape that a [`Flammable`] burns in. It is `None` if that was refused.
#[derive(Component, Clone)]
pub(crate) struct BuiltFireShape {
    pub shape: Option<FireShape>,
    source: (Shape, Vec3),
}

/// Put on a flammable body that is not dynamic, by its physics plugin: all of its colliders as one shape.
#[derive(Component, Debug)]
#[cfg_attr(not(feature = "avian"), allow(dead_code, reason = "a Jolt body has one collider"))]
pub(crate) struct Fixture(pub Option<Shape>);

/// On one that was last set under this many ancestors. Their changes cannot be found by a filter.
#[derive(Component, Clone, Copy, PartialEq)]
pub(in crate::game) struct Nested(usize);

type IsThing = Or<(With<Fire>, With<Flammable>)>;
type IsEdited = Or<(
    Changed<Transform>,
    Changed<WelterId>,
    Changed<ChildOf>,
    Or<(Changed<Fire>, Changed<Flammable>, Changed<FlammableShape>)>,
    Or<(Changed<Solid>, Changed<Obstacle>, Changed<Floatable>, Changed<Fixture>)>,
)>;

#[derive(QueryData)]
pub(super) struct Thing {
    entity: Entity,
    id: &'static WelterId,
    fire: Option<&'static Fire>,
    flammable: Option<&'static Flammable>,
    shapes: (Option<&'static FlammableShape>, Option<&'static Solid>),
    colliders: (Option<&'static Obstacle>, Option<&'static Floatable>, Option<&'static Fixture>),
    built: (Option<&'static BuiltFireShape>, Option<&'static Nested>),
}

impl ThingItem<'_, '_> {
    /// With the scale that is still to be applied. Colliders have had theirs.
    fn shape(&self, scale: Vec3) -> (Shape, Vec3) {
        let ((own, solid), (obstacle, body, fixture)) = (self.shapes, self.colliders);
        let own = own.map(|own| &own.0).or(solid.and_then(|solid| solid.shape.as_ref()));
        let whole = body.map(|it| &it.0).or(fixture.map(|it| &it.0));
        let collider = whole.and_then(Option::as_ref).or(obstacle.map(|it| &it.shape));
        let given = own.map(|own| (own.clone(), scale)).or_else(|| Some((collider?.clone(), Vec3::ONE)));
        given.unwrap_or((Shape::cuboid(1.0, 1.0, 1.0), scale))
    }

    /// Keeps its [`BuiltFireShape`] up to date, and gives that shape.
    fn kindle(
        &self,
        scale: Vec3,
        recent: &mut Recent<FireShape>,
        commands: &mut Commands,
        errors: &mut ErrorLog,
    ) -> Option<FireShape> {
        let source = self.shape(scale);
        let kept = self.built.0.filter(|old| old.source.1 == source.1 && old.source.0.is_copy_of(&source.0));
        kept.map(|kept| kept.shape.clone()).unwrap_or_else(|| {
            let built = recent.build(&source.0.clone().scaled(source.1), FireShape::new);
            let shape = errors.check(self.entity, built);
            commands.entity(self.entity).try_insert(BuiltFireShape { shape: shape.clone(), source });
            shape
        })
    }
}

/// A cache of how things stood after the last tick. `layout` tells when game state has been replaced since.
#[derive(Default)]
pub(super) struct Left {
    layout: Checksum,
    count: usize,
    edited: Vec<(Entity, Id)>,
}

pub(super) fn reshape(
    removed: On<Remove, (FlammableShape, Fire, GroundFuel, Solid, Obstacle, Floatable, Fixture, Parked)>,
    (mut things, mut fires): (Query<&mut Flammable>, Query<&mut Fire>),
) {
    fires.get_mut(removed.entity).iter_mut().for_each(DetectChangesMut::set_changed);
    things.get_mut(removed.entity).iter_mut().for_each(DetectChangesMut::set_changed);
}

/// No tick looks at it, so it could make up the count for a thing that has gone.
pub(super) fn note_parked_thing(
    added: On<Add, (Fire, Flammable)>,
    parked: Query<(), With<Parked>>,
    mut roster: ResMut<FireEntities>,
) {
    roster.is_unchecked |= parked.contains(added.entity);
}

pub(super) fn reconcile_things(
    mut commands: Commands,
    (mut state, mut roster): (ResMut<WelterState>, ResMut<FireEntities>),
    (things, active): (Query<Thing, IsThing>, Query<Thing, (IsThing, Without<Parked>)>),
    (edited, nested): (
        Query<(Entity, &WelterId), (IsThing, IsEdited, Without<Parked>)>,
        Query<(Entity, &WelterId, &Nested, Option<&ChildOf>), (IsThing, Without<Parked>)>,
    ),
    (placements, mut errors): (Placements, ErrorLog),
    mut left: Local<Left>,
) {
    let (fires, count) = (state.fires_mut(), things.count());
    let (replaced, old_count) =
        (std::mem::take(&mut roster.is_unchecked) || left.layout != fires.layout_checksum(), left.count);
    let changes = &mut left.edited;
    changes.clear();
    edited.iter().for_each(|(entity, id)| changes.push((entity, id.0)));
    let came_or_went = replaced
        || count != old_count
        || changes.iter().any(|&(entity, id)| roster.things.entity(id) != Some(entity));
    if came_or_went {
        roster.things.refill(things.iter().map(|thing| (thing.entity, thing.id.0)));
        fires.retain(|id| roster.things.entity(id).is_some());
    }
    // Siblings mostly follow each other, and share the walk up from their parent.
    let mut last = (None, (0, false));
    let carried = nested.iter().filter(|&(_, _, depth, parent)| {
        if last.0 != parent {
            last = (parent, parent.map_or((0, false), |parent| placements.lineage(parent.parent())));
        }
        parent.is_none() || last.1 != (depth.0 - 1, false)
    });
    // One that was refused may fit now.
    let some_missing = replaced || fires.thing_count() < count;
    let missing =
        some_missing.then(|| active.iter().filter(|thing| replaced || fires.burn(thing.id.0).is_err()));
    let others = carried.map(|(entity, id, ..)| (entity, id.0));
    roster.set.refill(
        changes.drain(..).chain(others).chain(missing.into_iter().flatten().map(|it| (it.entity, it.id.0))),
    );

    let mut recent = Recent::new();
    for thing in things.iter_many(roster.set.entities()) {
        let (entity, id, placement) = (thing.entity, thing.id.0, placements.of(thing.entity));
        match (placements.lineage(entity).0, thing.built.1) {
            (0, Some(_)) => _ = commands.entity(entity).try_remove::<Nested>(),
            (depth @ 1.., old) if old != Some(&Nested(depth)) => {
                _ = commands.entity(entity).try_insert(Nested(depth))
            }
            _ => {}
        }
        match (thing.fire, thing.flammable) {
            (Some(fire), flammable) => {
                if flammable.is_some() {
                    errors.log(
                        entity,
                        "Flammable",
                        &"its `Flammable`, since it has a `Fire` too; use `ignite`",
                    );
                }
                errors.check(entity, fires.set_source(id, fire, placement.pose.position));
            }
            (None, Some(flammable)) => {
                if let Some(shape) = thing.kindle(placement.scale, &mut recent, &mut commands, &mut errors) {
                    errors.check(entity, fires.set_flammable(id, flammable, &shape, placement.pose));
                }
            }
            (None, None) => {}
        }
    }
    (left.layout, left.count) = (fires.layout_checksum(), count);
}

/// Flames follow a thing's shape before a loaded game's first tick, and on a client that never sets it.
pub(super) fn kindle_things(
    mut commands: Commands,
    things: Query<Thing, (With<Flammable>, Without<Fire>, Or<(Without<BuiltFireShape>, IsEdited)>)>,
    (placements, mut errors): (Placements, ErrorLog),
) {
    let mut recent = Recent::new();
    for thing in &things {
        thing.kindle(placements.of(thing.entity).scale, &mut recent, &mut commands, &mut errors);
    }
}

/// Before the things are set, since an id cannot be both.
pub(super) fn drop_patches(
    (mut state, mut roster): (ResMut<WelterState>, ResMut<FireEntities>),
    patches: Query<(Entity, &WelterId), With<GroundFuel>>,
) {
    roster.patches.refill(patches.iter().map(|(entity, id)| (entity, id.0)));
    state.fires_mut().retain_patches(|id| roster.patches.entity(id).is_some());
}

pub(super) fn set_patches(
    (mut state, roster): (ResMut<WelterState>, Res<FireEntities>),
    patches: Query<(Entity, &WelterId, &GroundFuel)>,
    (placements, mut errors): (Placements, ErrorLog),
) {
    for (entity, id, fuel) in patches.iter_many(roster.patches.entities()) {
        errors.check(entity, state.fires_mut().set_patch(id.0, fuel, placements.of(entity).pose));
    }
}
