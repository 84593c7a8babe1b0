//! Keeps game state's fires and flammable things in step with the components. A level has many of them and few change, so
//! only those that may have are written again.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use welter::{Checksum, FireShape, Fires, Id};

use super::components::{Fire, Flammable, FlammableShape, GroundFuel, IsThing};
use super::entities::FireEntities;
use super::shapes::{BuiltFireShape, ShapeSources, Wearers};
use crate::game::kernel::{
    DynamicBodyShape, ErrorLog, FixedBodyShape, Group, Groups, Parked, PartOfActor, PhysicsBody, Placements,
    ShapeCache, Solid, SolidCollider, WelterId, WelterState,
};

/// On a thing that has a parent: how many ancestors it had when it was last written. No filter can find their changes, so
/// each tick walks up from the things that have this.
#[derive(Component, Clone, Copy, PartialEq)]
pub(super) struct HierarchyDepth(usize);

type IsEdited = Or<(
    Changed<Transform>,
    Changed<WelterId>,
    Changed<ChildOf>,
    Or<(Changed<Fire>, Changed<Flammable>, Changed<FlammableShape>)>,
    Or<(Changed<Solid>, Changed<SolidCollider>, Changed<DynamicBodyShape>, Changed<FixedBodyShape>)>,
)>;

#[derive(QueryData)]
pub(super) struct Thing {
    entity: Entity,
    id: &'static WelterId,
    fire: Option<&'static Fire>,
    flammable: Option<&'static Flammable>,
    depth: Option<&'static HierarchyDepth>,
    shapes: ShapeSources,
}

/// How things stood after the last tick.
#[derive(Default)]
pub(super) struct LastTick {
    /// If game state no longer has this layout, it has been replaced.
    layout: Checksum,
    count: usize,
}

/// No filter finds a removal, so a thing is flagged as changed when it loses a component that it depends on, or is resumed.
pub(super) fn mark_edited(
    removed: On<
        Remove,
        (FlammableShape, Fire, GroundFuel, Solid, SolidCollider, DynamicBodyShape, FixedBodyShape, Parked),
    >,
    (mut things, mut fires): (Query<&mut Flammable>, Query<&mut Fire>),
) {
    fires.get_mut(removed.entity).iter_mut().for_each(DetectChangesMut::set_changed);
    things.get_mut(removed.entity).iter_mut().for_each(DetectChangesMut::set_changed);
}

/// A thing on a character's body may burn in that body's shape, so it is flagged as changed when an ancestor gains or loses
/// what makes a body or a character.
pub(super) fn watch_wearers(world: &mut World) {
    fn mark(
        entity: Entity,
        families: &Query<&Children, Allow<Disabled>>,
        things: &mut Query<&mut Flammable>,
    ) {
        things.get_mut(entity).iter_mut().for_each(DetectChangesMut::set_changed);
        families.get(entity).into_iter().flatten().for_each(|&child| mark(child, families, things));
    }
    fn observer<E: EntityEvent>() -> Observer {
        Observer::new(
            |event: On<E>, families: Query<&Children, Allow<Disabled>>, mut things: Query<&mut Flammable>| {
                mark(event.event_target(), &families, &mut things);
            },
        )
    }
    let values = [world.register_component::<PhysicsBody>(), world.register_component::<PartOfActor>()];
    let mut markers = world.resource::<Groups>().components(Group::Actor).to_vec();
    markers.push(world.register_component::<Disabled>());
    world.spawn(observer::<Insert>().with_components(values));
    world.spawn(observer::<Add>().with_components(markers.clone()));
    world.spawn(observer::<Remove>().with_components(markers.into_iter().chain(values)));
}

/// A tick skips a parked entity, so one that becomes a thing is noted here. Otherwise it would make up the count for a thing
/// that was despawned, and hide that.
pub(super) fn note_parked_thing(
    added: On<Add, (Fire, Flammable)>,
    parked: Query<(), With<Parked>>,
    mut by_id: ResMut<FireEntities>,
) {
    by_id.is_unchecked |= parked.contains(added.entity);
}

/// Reads things' entities, and writes them to game state.
#[derive(SystemParam)]
pub(super) struct ThingWriter<'w, 's> {
    commands: Commands<'w, 's>,
    placements: Placements<'w, 's>,
    wearers: Wearers<'w, 's>,
    errors: ErrorLog<'w, 's>,
    children: Query<
        'w,
        's,
        (Entity, &'static WelterId, &'static HierarchyDepth, Option<&'static ChildOf>),
        (IsThing, Without<Parked>),
    >,
}

impl ThingWriter<'_, '_> {
    /// The things that an ancestor has moved, or that have lost one.
    fn carried(&self) -> impl Iterator<Item = (Entity, Id)> {
        // Siblings mostly follow each other, and share the walk up from their parent.
        let mut last = (None, (0, false));
        let moved = self.children.iter().filter(move |&(_, _, depth, parent)| {
            if last.0 != parent {
                last =
                    (parent, parent.map_or((0, false), |parent| self.placements.ancestry(parent.parent())));
            }
            parent.is_none() || last.1 != (depth.0 - 1, false)
        });
        moved.map(|(entity, id, ..)| (entity, id.0))
    }

    fn update_depth(&mut self, thing: &ThingItem) {
        match (self.placements.ancestry(thing.entity).0, thing.depth) {
            (0, Some(_)) => _ = self.commands.entity(thing.entity).try_remove::<HierarchyDepth>(),
            (depth @ 1.., old) if old != Some(&HierarchyDepth(depth)) => {
                self.commands.entity(thing.entity).try_insert(HierarchyDepth(depth));
            }
            _ => {}
        }
    }

    fn write(&mut self, fires: &mut Fires, thing: &ThingItem, cache: &mut ShapeCache<FireShape>) {
        self.update_depth(thing);
        let Self { commands, placements, wearers, errors, .. } = self;
        let (entity, id, placement) = (thing.entity, thing.id.0, placements.of(thing.entity));
        if let Some(fire) = thing.fire {
            if thing.flammable.is_some() {
                errors.log(entity, "Flammable", &"its `Flammable`, since it has a `Fire` too; use `ignite`");
            }
            errors.check(entity, fires.set_source(id, fire, placement.pose.position));
        } else if let Some(flammable) = thing.flammable
            && let Some(shape) = thing.shapes.build((placement.scale, wearers), cache, commands, errors)
        {
            errors.check(entity, fires.set_flammable(id, flammable, &shape, placement.pose));
        }
    }
}

pub(super) fn reconcile_things(
    (mut state, mut by_id): (ResMut<WelterState>, ResMut<FireEntities>),
    (things, active): (Query<Thing, IsThing>, Query<(Entity, &WelterId), (IsThing, Without<Parked>)>),
    edited: Query<(Entity, &WelterId), (IsThing, IsEdited, Without<Parked>)>,
    mut writer: ThingWriter,
    (mut last, mut changes): (Local<LastTick>, Local<Vec<(Entity, Id)>>),
) {
    let (fires, count) = (state.fires_mut(), things.count());
    let is_replaced = std::mem::take(&mut by_id.is_unchecked) || last.layout != fires.layout_checksum();
    edited.iter().for_each(|(entity, id)| changes.push((entity, id.0)));

    let is_new = |&(entity, id): &(Entity, Id)| by_id.things.entity(id) != Some(entity);
    if is_replaced || count != last.count || changes.iter().any(is_new) {
        by_id.things.refill(things.iter().map(|thing| (thing.entity, thing.id.0)));
        fires.retain(|id| by_id.things.entity(id).is_some());
    }

    // A thing that was refused for lack of room may fit now.
    if is_replaced || fires.thing_count() < count {
        let missing = active.iter().filter(|(_, id)| is_replaced || fires.burn(id.0).is_err());
        changes.extend(missing.map(|(entity, id)| (entity, id.0)));
    }
    by_id.written.refill(changes.drain(..).chain(writer.carried()));

    let mut cache = ShapeCache::new();
    things.iter_many(by_id.written.entities()).for_each(|thing| writer.write(fires, &thing, &mut cache));
    *last = LastTick { layout: fires.layout_checksum(), count };
}

/// Builds the things' shapes, so that flames follow them before a loaded game's first tick, and on a client that never writes
/// them to game state.
pub(super) fn build_shapes_after_load(
    mut commands: Commands,
    things: Query<Thing, (With<Flammable>, Without<Fire>, Or<(Without<BuiltFireShape>, IsEdited)>)>,
    (wearers, mut errors): (Wearers, ErrorLog),
) {
    let mut cache = ShapeCache::new();
    for thing in &things {
        thing.shapes.build(
            (wearers.placements.of(thing.entity).scale, &wearers),
            &mut cache,
            &mut commands,
            &mut errors,
        );
    }
}
