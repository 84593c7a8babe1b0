//! Keeps game state's fires and flammable things in step with the components. A level has many of them and few change, so
//! only those that may have are written again.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use welter::{Checksum, FireShape, Fires};

use super::bearers::Bearers;
use super::components::{Fire, Flammable, FlammableShape, GroundFuel, IsThing};
use super::entities::FireEntities;
use super::shapes::{BuiltFireShape, ShapeSources, Wearers};
use crate::game::kernel::{
    Carrier, Carriers, Changes, DynamicBodyShape, ErrorLog, FixedBodyShape, Group, Groups, Parked,
    PartOfActor, PhysicsBody, Placements, Refill, ShapeCache, Solid, SolidCollider, Told, Watcher, WelterId,
    WelterState,
};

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
    shapes: ShapeSources,
}

/// What was written to game state.
#[derive(Default)]
pub(super) struct LastTick {
    /// If game state no longer has this layout, it has been replaced.
    layout: Checksum,
    /// The things that game state has refused, which are tried again in each tick.
    refused: Vec<Entity>,
}

/// Lists the things whose components, or whose ancestors' places, have changed.
pub(super) fn watch_things(app: &mut App) {
    type IsInvolved = Or<(IsThing, With<Carrier<FireEntities>>)>;
    Watcher::<FireEntities>::new(app)
        .value::<Fire>()
        .value::<Flammable>()
        .value::<FlammableShape>()
        .value_if::<Transform, IsInvolved>()
        .value_if::<ChildOf, IsInvolved>()
        .value_if::<WelterId, IsInvolved>()
        .value_if::<Solid, IsThing>()
        .value_if::<SolidCollider, IsThing>()
        .value_if::<DynamicBodyShape, IsThing>()
        .value_if::<FixedBodyShape, IsThing>();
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

/// A thing on a character's body may burn in that body's shape, and is carried by it. So it is flagged as changed when an ancestor
/// gains or loses what makes a body or a character.
pub(super) fn watch_wearers(world: &mut World) {
    type Things<'w, 's> = Query<'w, 's, AnyOf<(&'static mut Flammable, &'static mut Fire)>>;
    fn mark(entity: Entity, families: &Query<&Children, Allow<Disabled>>, things: &mut Things) {
        if let Ok((mut flammable, mut fire)) = things.get_mut(entity) {
            flammable.iter_mut().for_each(DetectChangesMut::set_changed);
            fire.iter_mut().for_each(DetectChangesMut::set_changed);
        }
        families.get(entity).into_iter().flatten().for_each(|&child| mark(child, families, things));
    }
    fn observer<E: EntityEvent>() -> Observer {
        Observer::new(|event: On<E>, families: Query<&Children, Allow<Disabled>>, mut things: Things| {
            mark(event.event_target(), &families, &mut things);
        })
    }
    let values = [world.register_component::<PhysicsBody>(), world.register_component::<PartOfActor>()];
    let mut markers =
        [Group::Actor, Group::Bearer].map(|it| world.resource::<Groups>().components(it)).concat();
    markers.push(world.register_component::<Disabled>());
    world.spawn(observer::<Insert>().with_components(values));
    world.spawn(observer::<Add>().with_components(markers.clone()));
    world.spawn(observer::<Remove>().with_components(markers.into_iter().chain(values)));
}

/// Reads things' entities, and writes them to game state.
#[derive(SystemParam)]
pub(super) struct ThingWriter<'w, 's> {
    commands: Commands<'w, 's>,
    placements: Placements<'w, 's>,
    wearers: Wearers<'w, 's>,
    bearers: Bearers<'w, 's>,
    errors: ErrorLog<'w, 's>,
    carriers: Carriers<'w, 's, FireEntities>,
}

impl ThingWriter<'_, '_> {
    fn write(&mut self, fires: &mut Fires, thing: &ThingItem, cache: &mut ShapeCache<FireShape>) {
        self.carriers.mark_ancestors(thing.entity);
        let Self { commands, placements, wearers, bearers, errors, .. } = self;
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
        fires.set_bearer(id, bearers.of(entity, thing.fire.is_some()).filter(|&bearer| bearer != id)).ok();
    }
}

/// A parked thing is written once it is resumed.
pub(super) fn reconcile_things(
    (mut state, by_id, mut changes): (
        ResMut<WelterState>,
        ResMut<FireEntities>,
        ResMut<Changes<FireEntities>>,
    ),
    (all, active): (Query<(Entity, &WelterId), IsThing>, Query<Thing, (IsThing, Without<Parked>)>),
    (mut writer, told): (ThingWriter, Told),
    (mut last, mut changed): (Local<LastTick>, Local<Vec<Entity>>),
) {
    let (fires, FireEntities { things, written, .. }) = (state.fires_mut(), by_id.into_inner());
    let key = |(entity, id): (Entity, &WelterId)| (entity, id.0);
    if changes.take(&mut changed) || told.fire_layout_after(last.layout) != fires.layout_checksum() {
        written.refill(all.iter().map(key));
        things.refill(written.iter());
        fires.retain(|id| things.entity(id).is_some() || told.has_made(id));
    } else {
        writer.carriers.add_descendants(&mut changed);
        changed.append(&mut last.refused);
        written.refill(all.iter_many(&*changed).map(key));
        things.update(&changed, written, |id| {
            if fires.patch(id).is_err() {
                fires.remove(id).ok();
            }
        });
    }
    last.refused.clear();
    let mut cache = ShapeCache::new();
    for thing in active.iter_many(written.entities()) {
        writer.write(fires, &thing, &mut cache);
        last.refused.extend(fires.burn(thing.id.0).is_err().then_some(thing.entity));
    }
    last.layout = fires.layout_checksum();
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
