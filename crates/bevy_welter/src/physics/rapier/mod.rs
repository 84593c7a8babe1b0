//! Floats ordinary bevy_rapier bodies, and makes solids of its colliders.
//!
//! Rapier may step in any schedule, and by default does so once a frame, for as long as the frame took. So a tick does not write
//! to a body. It notes what water and wind do to the body and when, and that is handed over around Rapier's next step. None of
//! it goes through `Velocity`, `ExternalForce` or `ExternalImpulse`, which stay the game's.

mod backend;
mod bodies;
mod clock;
mod colliders;
mod intake;
mod mass;
mod parking;
mod pending;
mod spawns;
mod step;
mod twist;

use bevy::ecs::schedule::{InternedScheduleLabel, NodeId};
use bevy::prelude::*;
use bevy_rapier3d::plugin::PhysicsSet;

use self::backend::Rapier;
use self::clock::StepClock;
pub use self::parking::ParkedVelocity;
use self::pending::PendingPushes;
use super::plugin::{PhysicsBackendPlugin, order};
use crate::game::{AddToTick, TickSchedule, WelterSystems};
use crate::metering::add_metered_to;

/// Floats every dynamic Rapier body, lets the wind push those that opt in, and offers its colliders as solids.
/// It does nothing in an app without `RapierPhysicsPlugin`, which may be added before or after it, in any schedule.
#[derive(Clone, Copy, Debug, Default)]
#[doc(alias("bevy_rapier", "bevy_rapier3d"))]
pub struct RapierPlugin;

impl Plugin for RapierPlugin {
    fn build(&self, app: &mut App) {
        use WelterSystems::{Describe, Identify, Publish, Reconcile, Report, Step};
        let prepare = (
            clock::read_clock,
            pending::end_last_pushes,
            mass::ballast_hulls,
            parking::note_bodies_made_dynamic,
        );
        app.init_resource::<StepClock>()
            .init_resource::<PendingPushes>()
            .init_resource::<mass::Reweighed>()
            .init_resource::<step::Step>()
            .init_resource::<spawns::Spawns>()
            .add_plugins(PhysicsBackendPlugin::<Rapier>::default())
            .add_systems(PreStartup, join_step)
            .add_to_tick(order::<Rapier>(), Reconcile, prepare.chain())
            .add_to_tick(order::<Rapier>(), Step, spawns::forget_spawns);
        for part in [Identify, Describe, Reconcile, Report, Step, Publish] {
            let turn = app.turn(order::<Rapier>(), part);
            app.run_only_if(turn, clock::has_rapier);
        }
    }
}

/// Puts Welter's systems around Rapier's step. Only when the app starts is it certain which schedule has that.
fn join_step(world: &mut World) {
    let Some(label) = stepping_schedule(world.resource()) else { return };
    let ticks = *world.resource::<TickSchedule>();
    world.insert_resource(StepClock::new(label, ticks));

    // Where Rapier shares the tick's schedule, the tick comes between these two. Elsewhere the sets of the tick are empty.
    let read = (mass::refresh_masses, colliders::read_offsets)
        .chain()
        .after(PhysicsSet::SyncBackend)
        .before(WelterSystems::Identify);
    let support =
        (spawns::note_spawns, step::support_woken, step::support_spawned).chain().run_if(clock::steps_apart);
    let before = (parking::keep_held, support, step::begin_step).chain().after(WelterSystems::Publish);
    add_metered_to(world, label, (read, before).chain().before(PhysicsSet::StepSimulation));
    let after = (step::end_step, mass::announce_masses).chain();
    add_metered_to(world, label, after.after(PhysicsSet::StepSimulation).before(PhysicsSet::Writeback));
    if label != ticks.0 {
        let rescale =
            colliders::scale_colliders.after(WelterSystems::Identify).before(WelterSystems::Describe);
        add_metered_to(world, ticks.0, rescale);
        let take_in = (intake::take_in(), mass::refresh_masses, colliders::read_offsets).chain();
        world.add_observer(intake::note_lost_handle);
        add_metered_to(world, ticks.0, take_in.run_if(intake::are_all_new).before(WelterSystems::Identify));
    }
}

/// Finds the schedule in which Rapier steps. Another may name the set too, only to be ordered against it.
fn stepping_schedule(schedules: &Schedules) -> Option<InternedScheduleLabel> {
    let steps = |schedule: &&Schedule| {
        let graph = schedule.graph();
        let set = graph.system_sets.get_key(PhysicsSet::StepSimulation.intern());
        set.is_some_and(|set| graph.hierarchy().graph().neighbors(NodeId::Set(set)).next().is_some())
    };
    schedules.iter().map(|(_, schedule)| schedule).find(steps).map(Schedule::label)
}
