//! Keeps game state in step with the components. A level has many flammable things and few of them change,
//! so only those that may have are set again.

use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use welter::{Checksum, FireShape, Shape};

use super::{Fire, FireRoster, Flammable, FlammableShape, GroundFuel};
use crate::game::floaters::Floatable;
use crate::game::ids::Roster;
use crate::game::placement::Placements;
use crate::game::recent::Recent;
use crate::game::solids::Obstacle;
use crate::game::{Complaints, Solid, WelterId, WelterState};

/// The shape that a [`Flammable`] burns in. It is `None` if that was refused.
#[derive(Component, Clone)]
pub(crate) struct Kindling {
    pub shape: Option<FireShape>,
    source: (Shape, Vec3),
}

/// On one that was last set under this many ancestors. Their changes cannot be found by a filter.
#[derive(Component, Clone, Copy, PartialEq)]
pub(super) struct Nested(usize);

type IsThing = Or<(With<Fire>, With<Flammable>)>;
type IsEdited = Or<(
    Changed<Transform>,
    Changed<WelterId>,
    Changed<ChildOf>,
    Or<(Changed<Fire>, Changed<Flammable>, Changed<FlammableShape>)>,
    Or<(Changed<Solid>, Changed<Obstacle>, Changed<Floatable>)>,
)>;

#[derive(QueryData)]
pub(super) struct Thing {
    entity: Entity,
    id: &'static WelterId,
    fire: Option<&'static Fire>,
    flammable: Option<&'static Flammable>,
    shapes: (Option<&'static FlammableShape>, Option<&'static Solid>),
    colliders: (Option<&'static Obstacle>, Option<&'static Floatable>),
    built: (Option<&'static Kindling>, Option<&'static Nested>),
}

impl ThingItem<'_, '_> {
    /// With the scale that is still to be applied. Colliders have had theirs.
    fn shape(&self, scale: Vec3) -> (Shape, Vec3) {
        let ((own, solid), (obstacle, body)) = (self.shapes, self.colliders);
        let own = own.map(|own| &own.0).or(solid.and_then(|solid| solid.shape.as_ref()));
        let collider = obstacle.map(|it| &it.shape).or(body.and_then(|body| body.0.as_ref()));
        let given = own.map(|own| (own.clone(), scale)).or_else(|| Some((collider?.clone(), Vec3::ONE)));
        given.unwrap_or((Shape::cuboid(1.0, 1.0, 1.0), scale))
    }
}

/// A cache of how things stood after the last tick. `layout` tells when game state has been replaced since.
#[derive(Default)]
pub(super) struct Left {
    layout: Checksum,
    count: usize,
    due: Roster,
}

pub(super) fn reshape(removed: On<Remove, (FlammableShape, Fire)>, mut things: Query<&mut Flammable>) {
    things.get_mut(removed.entity).iter_mut().for_each(DetectChangesMut::set_changed);
}

pub(super) fn reconcile_things(
    mut commands: Commands,
    (mut state, mut roster): (ResMut<WelterState>, ResMut<FireRoster>),
    things: Query<Thing, IsThing>,
    (edited, nested): (
        Query<(Entity, &WelterId), (IsThing, IsEdited)>,
        Query<(Entity, &WelterId, &Nested), IsThing>,
    ),
    (placements, mut complaints): (Placements, Complaints),
    mut left: Local<Left>,
) {
    let (fires, count) = (state.fires_mut(), things.count());
    let replaced = left.layout != fires.layout_checksum();
    let came_or_went = replaced
        || count != left.count
        || edited.iter().any(|(entity, id)| roster.things.entity(id.0) != Some(entity));
    if came_or_went {
        roster.things.refill(things.iter().map(|thing| (thing.entity, thing.id.0)));
        fires.retain(|id| roster.things.entity(id).is_some());
    }
    let carried = nested.iter().filter(|&(entity, _, depth)| placements.lineage(entity) != (depth.0, false));
    // One that was refused may fit now.
    let some_missing = came_or_went && (replaced || fires.thing_count() < count);
    let missing =
        some_missing.then(|| things.iter().filter(|thing| replaced || fires.burn(thing.id.0).is_err()));
    let due = edited.iter().chain(carried.map(|(entity, id, _)| (entity, id)));
    left.due.refill(
        due.chain(missing.into_iter().flatten().map(|it| (it.entity, it.id)))
            .map(|(entity, id)| (entity, id.0)),
    );

    let mut recent = Recent::new();
    for thing in things.iter_many(left.due.entities()) {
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
                    complaints.log(
                        entity,
                        "Flammable",
                        &"its `Flammable`, since it has a `Fire` too; use `ignite`",
                    );
                }
                complaints.check(entity, fires.set_source(id, fire, placement.pose.position));
            }
            (None, Some(flammable)) => {
                let source = thing.shape(placement.scale);
                let kept = thing
                    .built
                    .0
                    .filter(|old| old.source.1 == source.1 && old.source.0.is_copy_of(&source.0));
                let shape = kept.map(|kept| kept.shape.clone()).unwrap_or_else(|| {
                    let built = recent.build(&source.0.clone().scaled(source.1), FireShape::new);
                    let shape = complaints.check(entity, built);
                    commands.entity(entity).try_insert(Kindling { shape: shape.clone(), source });
                    shape
                });
                if let Some(shape) = shape {
                    complaints.check(entity, fires.set_flammable(id, flammable, &shape, placement.pose));
                }
            }
            (None, None) => {}
        }
    }
    (left.layout, left.count) = (fires.layout_checksum(), count);
}

/// Before the things are set, since an id cannot be both.
pub(super) fn drop_patches(
    (mut state, mut roster): (ResMut<WelterState>, ResMut<FireRoster>),
    patches: Query<(Entity, &WelterId), With<GroundFuel>>,
) {
    roster.patches.refill(patches.iter().map(|(entity, id)| (entity, id.0)));
    state.fires_mut().retain_patches(|id| roster.patches.entity(id).is_some());
}

pub(super) fn set_patches(
    (mut state, roster): (ResMut<WelterState>, Res<FireRoster>),
    patches: Query<(Entity, &WelterId, &GroundFuel)>,
    (placements, mut complaints): (Placements, Complaints),
) {
    for (entity, id, fuel) in patches.iter_many(roster.patches.entities()) {
        complaints.check(entity, state.fires_mut().set_patch(id.0, fuel, placements.of(entity).pose));
    }
}
