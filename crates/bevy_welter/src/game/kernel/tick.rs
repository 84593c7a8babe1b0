//! Sets the kernel up, and steps game state.

use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::ecs::system::NonSendMarker;
use bevy::prelude::*;
use welter::{Environment, Settings, Subsystem, TICK_RATES};

use super::actors::PartOfActor;
use super::changes::{Watcher, find_changes};
use super::colliders::{DynamicBodyShape, JoinedBodies};
use super::couplings::{Couplings, reconcile_couplings};
use super::groups::Group;
use super::history::record_history;
use super::id_owners::{IdOwners, give_ids};
use super::ids::{SpawnOrder, WantsId, WelterId, renew_enabled_id};
use super::load::AfterLoad;
use super::mirrored::Mirrored;
use super::order::{AddToTick, TickOrder, TickSchedule, WelterSystems};
use super::parking::{Parked, ParkedEntities};
use super::placement::mark_child_moved;
use super::registry::Registry;
use super::replication::{self, OutgoingUpdate, Replica, Replicator};
use super::solid::SolidEntities;
use super::state::{Replay, WelterState};
use crate::metering::{Stopwatch, TickSystems};

const ORDER: TickOrder = TickOrder { rank: 0, name: "kernel" };

/// Inserts the shared resources, lets each of `systems` register its components, and adds the kernel's own part of the tick.
pub(crate) fn build_kernel(
    app: &mut App,
    schedule: TickSchedule,
    settings: Settings,
    systems: &[fn(&mut Registry)],
) {
    use WelterSystems::{Describe, Identify, Publish, Reconcile, Report, Step};
    insert_resources(app, schedule, settings);

    let mut registry = Registry::new(app);
    register(&mut registry);
    systems.iter().for_each(|register| register(&mut registry));
    let clean_up = registry.into_cleanup_system();

    Watcher::<IdOwners>::new(app).value::<WelterId>();
    let identify = (find_changes::<IdOwners>, give_ids).chain_ignore_deferred();
    let serve = replication::make_updates.run_if(resource_exists::<Replicator>);
    let follow = replication::take_settings.run_if(resource_exists::<Replica>);
    app.add_observer(renew_enabled_id)
        .add_observer(mark_child_moved::<Add>)
        .add_observer(mark_child_moved::<Remove>)
        .edit_schedule(AfterLoad, |schedule| _ = schedule.set_executor(SingleThreadedExecutor::new()))
        .configure_sets(schedule.0, (Identify, Describe, Reconcile, Report, Step, Publish).chain())
        .add_to_tick(ORDER, Identify, (identify, reconcile_couplings, clean_up).chain())
        .add_message::<OutgoingUpdate>()
        .add_observer(replication::add_replicator)
        .add_observer(replication::remove_client)
        .add_observer(replication::start_over)
        .add_to_tick(ORDER, Step, (step, record_history, serve, follow).chain());
    if schedule.is_fixed() {
        app.add_to_tick(ORDER, Identify, follow_fixed_rate.before(find_changes::<IdOwners>));
    }
}

fn insert_resources(app: &mut App, schedule: TickSchedule, settings: Settings) {
    let env = Environment::new(settings).unwrap_or_else(|error| {
        error!("Welter uses its default settings, because {error}");
        default()
    });
    app.insert_resource(Couplings(*env.couplings()))
        .insert_resource(WelterState(env))
        .insert_resource(schedule)
        .insert_resource(TickSystems::new(schedule.0))
        .init_resource::<Mirrored>()
        .init_resource::<Replay>()
        .init_resource::<SpawnOrder>()
        .init_resource::<IdOwners>()
        .init_resource::<ParkedEntities>()
        .init_resource::<JoinedBodies>()
        .init_resource::<SolidEntities>();
}

fn register(registry: &mut Registry) {
    registry.settings(Subsystem::Clock, |env| Couplings(*env.couplings()));
    registry.component::<WelterId>().rolled_back();
    registry.component::<WantsId>().rolled_back();
    registry.component::<Parked>().in_group(Group::Published);
    registry.component::<DynamicBodyShape>().in_group(Group::MayBeIdle);
    registry.component::<PartOfActor>().in_group(Group::MayBeIdle);
}

/// Welter's systems run in a chain, so if they have the schedule to themselves, handing them between threads is waste.
pub(crate) fn choose_executor(app: &mut App) {
    let own = app.world().resource::<TickSystems>().count;
    app.edit_schedule(TickSchedule::of(app).0, |schedule| {
        // Bevy has one system of its own in `FixedPostUpdate`.
        if schedule.graph().systems.len() <= own + 1 {
            schedule.set_executor(SingleThreadedExecutor::new());
        }
    });
}

fn follow_fixed_rate(time: Res<Time<Fixed>>, mut state: ResMut<WelterState>) {
    // A timestep is whole nanoseconds, so 60 Hz comes back as 59.9999988 unless it is rounded.
    let rate = ((1000.0 / time.timestep().as_secs_f64()).round() / 1000.0) as f32;
    if let Err(error) = state.set_tick_rate(rate) {
        error_once!("Welter cannot follow `Time<Fixed>`, so bodies will float wrongly: {error}");
        state.set_tick_rate(rate.clamp(*TICK_RATES.start(), *TICK_RATES.end())).ok();
    }
}

/// Lends Bevy's compute pool to the core, which splits large batches over it.
struct ComputeThreads;

impl welter::Threads for ComputeThreads {
    fn run(&self, work: &(dyn Fn() + Sync)) {
        if let Some(pool) = bevy::tasks::ComputeTaskPool::try_get() {
            pool.scope(|scope| (0..pool.thread_num()).for_each(|_| scope.spawn(async { work() })));
        }
    }
}

/// Steps game state. The marker keeps this on the main thread, which is the one that steps the physics engines.
fn step(
    (mut state, mut replay): (ResMut<WelterState>, ResMut<Replay>),
    (stopwatch, replica): (Res<Stopwatch>, Option<ResMut<Replica>>),
    _main_thread: NonSendMarker,
) {
    trace!("floating bodies in tick {}", state.tick());
    if let Some(mut replica) = replica {
        replica.tick(&mut state);
        *replay = Replay::default();
    } else {
        replay.is_replaying = state.tick() < replay.first_new_tick;
        state.step_on(&ComputeThreads);
    }
    replay.first_new_tick = replay.first_new_tick.max(state.tick());
    stopwatch.ticks.add(1);
}
