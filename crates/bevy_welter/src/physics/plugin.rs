//! Puts the systems that all engines share into the tick.

use std::marker::PhantomData;

use bevy::ecs::schedule::ScheduleConfigs;
use bevy::ecs::system::{ParamBuilder, ScheduleSystem};
use bevy::prelude::*;
use welter::Subsystem;

use super::backend::PhysicsBackend;
use super::bodies::BodySource;
use super::colliders::SolidSource;
use super::layers::LayerStops;
use super::watch::Watch;
use super::{bodies, buoyancy, colliders, parking, wind};
use crate::game::{
    AddToTick, FloaterEntities, Group, SolidsInUse, TickOrder, TickSchedule, WantsId, WaterInUse,
    WelterSystems, ZoneInUse, owns, solids_are_needed,
};

/// Floats every dynamic body of the engine `B`, lets the wind push those that opt in, parks those outside the zone, and offers
/// its colliders as solids. Add it after [`WelterPlugins`](crate::WelterPlugins).
pub struct PhysicsBackendPlugin<B>(PhantomData<B>);

impl<B> Default for PhysicsBackendPlugin<B> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<B: PhysicsBackend> std::fmt::Debug for PhysicsBackendPlugin<B> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("PhysicsBackendPlugin").field(&B::NAME).finish()
    }
}

impl<B: PhysicsBackend> Plugin for PhysicsBackendPlugin<B> {
    fn build(&self, app: &mut App) {
        use WelterSystems::{Describe, Identify, Publish, Report};
        let describe = describe::<B>(app);
        let report = (
            buoyancy::report_bodies::<B>.run_if(B::is_running).in_set(WaterInUse),
            wind::blow_bodies::<B>.run_if(B::is_running),
        );
        // Bodies are woken in a pause too, because only one tick tells that the water has changed.
        let publish = (
            buoyancy::wake_pushed::<B>
                .pipe(buoyancy::wake_stranded::<B>)
                .pipe(buoyancy::wake_unsupported::<B>),
            buoyancy::push_bodies::<B>.run_if(B::is_running).run_if(resource_exists::<FloaterEntities>),
        );
        prepare::<B>(app);
        #[cfg(feature = "mesh")]
        {
            crate::game::leave_to_engine::<B::RigidBody>(app);
            crate::game::leave_to_engine::<B::Collider>(app);
        }
        app.add_observer(ask_for_id::<B::RigidBody>)
            .add_observer(ask_for_id::<B::Collider>)
            .add_to_tick(order::<B>(), Identify, (parking::catch_up::<B>, list_joints::<B>()).chain())
            .add_to_tick(order::<B>(), Describe, describe)
            .add_to_tick(order::<B>(), Report, report.chain())
            .add_to_tick(order::<B>(), Publish, publish.chain().in_set(WaterInUse));
        B::build(app, TickSchedule::of(app).0);
    }
}

/// Gives the systems that describe an engine's bodies and colliders.
pub(super) fn describe<B: PhysicsBackend>(app: &mut App) -> ScheduleConfigs<ScheduleSystem> {
    let mut watch = Watch::new::<B::Held, bodies::AwaitingHold<B>>(app);
    B::watch(&mut watch);
    let find_changes = watch.into_system();
    let shapes_are_needed =
        (Group::NeedsBodyShapes.query(), ParamBuilder).build_system(bodies::body_shapes_are_needed::<B>);
    // What a collider stops depends on the size of its body.
    let are_needed = shapes_are_needed.or_else(solids_are_needed());
    let bodies = (find_changes, bodies::describe_bodies::<B>).chain_ignore_deferred().run_if(are_needed);
    let solids = colliders::describe_solids::<B>.in_set(SolidsInUse);
    (bodies, solids).chain().run_if(has_entities::<B>)
}

/// A run condition, by which an engine that the game does not use costs nothing.
fn has_entities<B: PhysicsBackend>(
    entities: Query<
        (),
        Or<(With<B::RigidBody>, With<B::Collider>, With<BodySource<B>>, With<SolidSource<B>>)>,
    >,
) -> bool {
    !entities.is_empty()
}

pub(super) fn list_joints<B: PhysicsBackend>() -> ScheduleConfigs<ScheduleSystem> {
    parking::list_joints::<B>.run_if(owns(Subsystem::Zone)).in_set(ZoneInUse)
}

/// An engine takes its turn after the game's systems, and before the zone.
pub(super) fn order<B: PhysicsBackend>() -> TickOrder {
    TickOrder { rank: 800, name: B::NAME }
}

/// Adds the resource and the observers that the shared systems rely on.
pub(super) fn prepare<B: PhysicsBackend>(app: &mut App) {
    app.init_resource::<LayerStops>()
        .init_resource::<buoyancy::ReportedAsleep<B>>()
        .add_observer(parking::hold_parked::<B>)
        .add_observer(parking::release_resumed::<B>)
        .add_observer(parking::note_late_body::<B>);
}

/// An engine's components cannot require [`WantsId`] as Welter's own do, so it is added to them here.
fn ask_for_id<C: Component>(added: On<Add, C>, mut commands: Commands) {
    commands.entity(added.entity).try_insert_if_new(WantsId::default());
}
