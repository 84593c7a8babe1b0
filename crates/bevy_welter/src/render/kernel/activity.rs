//! Keeps the effects' systems from running until there is something to draw, and has them release what they hold
//! once there no longer is.
//!
//! Effects say when they are in use with run conditions. A condition runs inline in the executor, so an app that
//! does not use Welter pays for no system.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bevy::core_pipeline::schedule::camera_driver;
use bevy::ecs::component::Mutable;
use bevy::ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy::ecs::system::ScheduleSystem;
use bevy::prelude::*;
use bevy::render::renderer::{RenderGraph, RenderGraphSystems};
use bevy::render::{GpuResourceAppExt, RenderApp};

use crate::game::{WantsId, WelterState};
use crate::metering::AddMetered;
use crate::render::gpu::ExtractEffects;
use crate::render::setup::add_once;

/// Resources are released once nothing has used Welter for this many real seconds. With a shorter wait, a game that
/// emits a burst only now and then would create its pool again for each.
const RELEASE_SECONDS: f32 = 10.0;

/// The main world and the render world share these flags.
#[derive(Resource, Clone, Default, Deref)]
struct Activity(Arc<Flags>);

#[derive(Default)]
struct Flags {
    /// Set at the first use and never cleared, because an effect has things to clean up after its last use.
    is_awake: AtomicBool,
    /// Whether something was in use at the end of this frame.
    is_in_use: AtomicBool,
    /// Set from the end of one frame to the end of the next.
    is_release_due: AtomicBool,
}

/// Holds the systems that run only once Welter is awake.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Effects;

/// The parent of [`Effects`]. Its run conditions always pass, and only record activity. Bevy evaluates a parent's
/// conditions before its child's, so the effects run in the very frame of the first use.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct CheckActivity;

/// A set in `Last` and in `ExtractSchedule` that runs in one frame, a while after a level was unloaded. Nothing runs
/// between those two schedules, so no bind group outlives a buffer that it binds.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ReleaseResources;

/// The schedules in which [`Effects`] has been given its run condition.
#[derive(Resource, Default)]
struct GatedSchedules(Vec<InternedScheduleLabel>);

/// Counts game state as activity. It needs no renderer, because the fog of war hides actors without one.
struct GameActivityPlugin;

impl Plugin for GameActivityPlugin {
    fn build(&self, app: &mut App) {
        let has_game = |state: Res<WelterState>, entities: Query<(), With<WantsId>>| {
            !entities.is_empty() || state.pools().iter().any(|pool| pool.used > 0)
        };
        wake_when(app, has_game);
        hold_while(app, has_game);
    }
}

pub(super) fn plugin(app: &mut App) {
    add_once(app, GameActivityPlugin);
    let activity = app.world().resource::<Activity>().clone();
    let is_due = |activity: Res<Activity>| activity.is_release_due.load(Relaxed);
    app.add_effect(Last, time_idleness.before(ReleaseResources))
        .configure_sets(Last, ReleaseResources.run_if(is_due))
        .sub_app_mut(RenderApp)
        .insert_resource(activity)
        .configure_sets(ExtractSchedule, ReleaseResources.run_if(is_due).in_set(ExtractEffects));
}

/// Says when an effect is in use. That wakes the effects' systems, and keeps their resources from being released.
pub fn add_activity<M>(app: &mut App, is_in_use: impl SystemCondition<M> + Clone) {
    add_once(app, GameActivityPlugin);
    wake_when(app, is_in_use.clone());
    hold_while(app, is_in_use);
}

/// Wakes the effects' systems once a condition holds, without keeping their resources from being released.
pub fn wake_when<M>(app: &mut App, condition: impl SystemCondition<M> + Clone) {
    let record = |In(holds): In<bool>, activity: Res<Activity>| {
        activity.is_awake.store(holds, Relaxed);
        true
    };
    app.init_resource::<Activity>();
    for label in [Update.intern(), PostUpdate.intern()] {
        app.configure_sets(label, CheckActivity.run_if(is_awake.or_else(condition.clone()).pipe(record)));
    }
}

fn hold_while<M>(app: &mut App, condition: impl SystemCondition<M>) {
    let record = |In(holds): In<bool>, activity: Res<Activity>| {
        activity.is_in_use.fetch_or(holds, Relaxed);
        true
    };
    app.configure_sets(Last, CheckActivity.run_if(is_awake.and_then(condition).pipe(record)));
}

fn is_awake(activity: Res<Activity>) -> bool {
    activity.is_awake.load(Relaxed)
}

fn time_idleness(activity: Res<Activity>, time: Res<Time<Real>>, mut seconds: Local<f32>) {
    let was_released = *seconds >= RELEASE_SECONDS;
    *seconds = if activity.is_in_use.swap(false, Relaxed) { 0.0 } else { *seconds + time.delta_secs() };
    activity.is_release_due.store(!was_released && *seconds >= RELEASE_SECONDS, Relaxed);
}

/// A system for [`ReleaseResources`] that gives a resource its default value.
pub fn reset<R: Resource<Mutability = Mutable> + Default>(mut resource: ResMut<R>) {
    *resource = default();
}

pub trait AddEffect: AddMetered {
    /// As `add_metered`, for systems that have nothing to do until Welter is first used.
    fn add_effect<M>(
        &mut self,
        label: impl ScheduleLabel,
        systems: impl IntoScheduleConfigs<ScheduleSystem, M>,
    ) -> &mut Self {
        let (host, label) = (self.host(), label.intern());
        let mut gated = host.init_resource::<Activity>().world_mut().get_resource_or_init::<GatedSchedules>();
        if !gated.0.contains(&label) {
            gated.0.push(label);
            host.configure_sets(label, Effects.run_if(is_awake).in_set(CheckActivity));
        }
        self.add_metered(label, systems.in_set(Effects))
    }

    /// Adds a system to the render app that records a pass once a frame, before any camera draws.
    fn add_simulation<M>(&mut self, pass: impl IntoScheduleConfigs<ScheduleSystem, M>) -> &mut Self {
        self.add_effect(RenderGraph, pass.in_set(RenderGraphSystems::Render).before(camera_driver))
    }

    /// Adds a resource to the render app that is reset for each new device, and in [`ReleaseResources`].
    fn init_pooled_resource<R: Resource<Mutability = Mutable> + Default>(&mut self) -> &mut Self {
        self.host().init_gpu_resource::<R>();
        self.add_effect(ExtractSchedule, reset::<R>.in_set(ReleaseResources))
    }
}

impl<T: AddMetered> AddEffect for T {}
