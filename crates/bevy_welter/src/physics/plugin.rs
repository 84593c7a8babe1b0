//! Puts the systems that all engines share into the tick.

use std::marker::PhantomData;

use bevy::ecs::system::ParamBuilder;
use bevy::prelude::*;

use super::backend::PhysicsBackend;
use super::layers::LayerStops;
use super::{buoyancy, colliders, parking, wind};
use crate::game::{
    AddToTick, FloaterEntities, Group, SolidsInUse, TickOrder, TickSchedule, WantsId, WaterInUse,
    WelterSystems,
};

/// Floats every dynamic body of the engine `B`, lets the wind push those that opt in, parks those outside the zone, and offers
/// its static and kinematic colliders as solids. Add it after [`WelterPlugins`](crate::WelterPlugins).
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
        let shapes_are_needed = (Group::NeedsBodyShapes.query(), ParamBuilder)
            .build_system(colliders::body_shapes_are_needed::<B>);
        let describe = (
            colliders::describe_bodies::<B>.run_if(shapes_are_needed),
            colliders::describe_solids::<B>.in_set(SolidsInUse),
        );
        let report = (
            buoyancy::report_bodies::<B>.run_if(B::is_running).in_set(WaterInUse),
            wind::blow_bodies::<B>.run_if(B::is_running),
        );
        // Bodies are woken in a pause too, because only one tick tells that the water has changed.
        let publish = (
            buoyancy::wake_pushed::<B>.pipe(buoyancy::wake_unsupported::<B>),
            buoyancy::push_bodies::<B>.run_if(B::is_running).run_if(resource_exists::<FloaterEntities>),
        );
        prepare::<B>(app);
        app.add_observer(ask_for_id::<B::RigidBody>)
            .add_observer(ask_for_id::<B::Collider>)
            .add_to_tick(order::<B>(), Identify, parking::catch_up::<B>)
            .add_to_tick(order::<B>(), Describe, describe.chain())
            .add_to_tick(order::<B>(), Report, report.chain())
            .add_to_tick(order::<B>(), Publish, publish.chain().in_set(WaterInUse));
        B::build(app, TickSchedule::of(app).0);
    }
}

/// An engine takes its turn after the game's systems, and before the zone.
pub(super) fn order<B: PhysicsBackend>() -> TickOrder {
    TickOrder { rank: 800, name: B::NAME }
}

/// Adds the resource and the observers that the shared systems rely on.
pub(super) fn prepare<B: PhysicsBackend>(app: &mut App) {
    app.init_resource::<LayerStops>()
        .add_observer(parking::hold_parked::<B>)
        .add_observer(parking::release_resumed::<B>)
        .add_observer(parking::note_late_body::<B>);
}

/// An engine's components cannot require [`WantsId`] as Welter's own do, so it is added to them here.
fn ask_for_id<C: Component>(added: On<Add, C>, mut commands: Commands) {
    commands.entity(added.entity).try_insert_if_new(WantsId::default());
}
