//! The game state resource, and the order of a tick.

use bevy::ecs::schedule::{InternedScheduleLabel, ScheduleLabel, SingleThreadedExecutor};
use bevy::ecs::system::NonSendMarker;
use bevy::prelude::*;
use welter::{Environment, Settings, Subsystem, TICK_RATES};

use super::mirrored::owns;
use super::reconnect::{AfterLoad, Frontier};
use super::{Couplings, Mirrored, couplings, ids, leftovers, placement};
use crate::metering::{AddMetered, TickSystems};

/// All of Welter's game state. Clone it for a snapshot, and give that to [`rewind_state`](super::StateCommands::rewind_state).
///
/// Each tick makes it match the components, so change those. After
/// [`shift_origin`](Environment::shift_origin), move every root `Transform` by the opposite amount.
#[derive(Resource, Debug, Default, Deref, DerefMut)]
pub struct WelterState(pub Environment);

impl Clone for WelterState {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(source);
    }
}

/// The parts of a tick, in the order that they run. All of them come just before the physics step.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WelterSystems {
    /// Gives ids to new entities.
    Identify,
    /// Reads the physics engine's colliders.
    Describe,
    /// Makes game state match the components.
    Reconcile,
    /// Reads where bodies and sensors are.
    Report,
    /// Runs the tick.
    Step,
    /// Pushes bodies, and writes components and messages.
    Publish,
}

/// Who adds systems to each of [`WelterSystems`]. They run in this order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    Solids(WelterSystems),
    Game(WelterSystems),
    Air(WelterSystems),
    Fire(WelterSystems),
    Smoke(WelterSystems),
    Blood(WelterSystems),
    Sight(WelterSystems),
    Avian(WelterSystems),
    Jolt(WelterSystems),
    Zone(WelterSystems),
}

/// The schedule that ticks run in.
#[derive(Resource, Clone, Copy)]
pub(crate) struct TickSchedule(pub InternedScheduleLabel);

impl TickSchedule {
    pub fn of(app: &App) -> Self {
        *app.world().get_resource().expect("add `WelterPlugins` before this plugin")
    }

    /// Whether ticks follow `Time<Fixed>`, so that a frame falls between two of them.
    pub fn is_fixed(self) -> bool {
        [
            FixedFirst.intern(),
            FixedPreUpdate.intern(),
            FixedUpdate.intern(),
            FixedPostUpdate.intern(),
            FixedLast.intern(),
        ]
        .contains(&self.0)
    }
}

/// Owns [`WelterState`], and steps it once per run of a schedule.
#[derive(Clone, Debug)]
pub struct TickPlugin {
    schedule: InternedScheduleLabel,
    settings: Settings,
}

impl TickPlugin {
    /// See [`WelterPlugins`](crate::WelterPlugins).
    pub fn new(schedule: impl ScheduleLabel, settings: Settings) -> Self {
        Self { schedule: schedule.intern(), settings }
    }
}

impl Plugin for TickPlugin {
    fn build(&self, app: &mut App) {
        use WelterSystems::{Describe, Identify, Publish, Reconcile, Report, Step};
        let env = Environment::new(self.settings).unwrap_or_else(|error| {
            error!("Welter uses its default settings, because {error}");
            default()
        });
        let schedule = TickSchedule(self.schedule);
        app.insert_resource(Couplings(*env.couplings()))
            .insert_resource(WelterState(env))
            .init_resource::<Mirrored>()
            .init_resource::<Frontier>()
            .edit_schedule(AfterLoad, |schedule| _ = schedule.set_executor(SingleThreadedExecutor::new()))
            .insert_resource(schedule)
            .init_resource::<ids::Arrivals>()
            .add_observer(ids::note_return)
            .add_observer(placement::note_tumbling::<Add>)
            .add_observer(placement::note_tumbling::<Remove>)
            .init_resource::<super::zone::ParkedEntities>();

        app.configure_sets(self.schedule, (Identify, Describe, Reconcile, Report, Step, Publish).chain());
        for set in [Identify, Describe, Reconcile, Report, Step, Publish] {
            let sources = (
                Source::Solids(set),
                Source::Game(set),
                Source::Air(set),
                Source::Fire(set),
                Source::Smoke(set),
                Source::Blood(set),
                Source::Sight(set),
                Source::Avian(set),
                Source::Jolt(set),
                Source::Zone(set),
            );
            app.configure_sets(self.schedule, sources.chain().in_set(set));
        }
        let owned = (
            Source::Solids(Reconcile).run_if(owns(Subsystem::Solids)),
            Source::Air(Reconcile).run_if(owns(Subsystem::Wind)),
            Source::Fire(Reconcile).run_if(owns(Subsystem::Fire)),
            Source::Smoke(Reconcile).run_if(owns(Subsystem::Smoke)),
            Source::Blood(Reconcile).run_if(owns(Subsystem::Blood)),
            Source::Sight(Reconcile).run_if(owns(Subsystem::Sight)),
            Source::Zone(Identify).run_if(owns(Subsystem::Zone)),
            Source::Zone(Report).run_if(owns(Subsystem::Zone)),
        );
        app.configure_sets(self.schedule, owned);
        let identify = (ids::give_ids, couplings::reconcile_couplings, leftovers::clear).chain();
        app.add_metered(self.schedule, identify.in_set(Source::Game(Identify)));
        app.add_metered(self.schedule, step.in_set(Source::Game(Step)));
        if schedule.is_fixed() {
            app.add_metered(
                self.schedule,
                follow_fixed_rate.in_set(Source::Game(Identify)).before(ids::give_ids),
            );
        }
    }

    /// Welter's systems run in a chain, so if they have the schedule to themselves, handing them between threads is waste.
    fn finish(&self, app: &mut App) {
        let own = app.world().resource::<TickSystems>().0.take();
        app.edit_schedule(self.schedule, |schedule| {
            // Bevy has one of its own in `FixedPostUpdate`.
            if schedule.graph().systems.len() as u64 <= own + 1 {
                schedule.set_executor(SingleThreadedExecutor::new());
            }
        });
    }
}

fn follow_fixed_rate(time: Res<Time<Fixed>>, mut state: ResMut<WelterState>) {
    // A timestep is whole nanoseconds, so 60 Hz comes back as 59.9999988.
    let rate = ((1000.0 / time.timestep().as_secs_f64()).round() / 1000.0) as f32;
    if let Err(error) = state.set_tick_rate(rate) {
        error_once!("Welter cannot follow `Time<Fixed>`, so bodies will float wrongly: {error}");
        state.set_tick_rate(rate.clamp(*TICK_RATES.start(), *TICK_RATES.end())).ok();
    }
}

struct ComputeThreads;

impl welter::Threads for ComputeThreads {
    fn run(&self, work: &(dyn Fn() + Sync)) {
        if let Some(pool) = bevy::tasks::ComputeTaskPool::try_get() {
            pool.scope(|scope| (0..pool.thread_num()).for_each(|_| scope.spawn(async { work() })));
        }
    }
}

/// The marker holds this to the main thread, where both physics engines are stepped from.
fn step(
    (mut state, mut frontier): (ResMut<WelterState>, ResMut<Frontier>),
    stopwatch: Res<crate::metering::Stopwatch>,
    _main_thread: NonSendMarker,
) {
    trace!("floating bodies in tick {}", state.tick());
    frontier.is_replaying = state.tick() < frontier.next;
    state.step_on(&ComputeThreads);
    frontier.next = frontier.next.max(state.tick());
    stopwatch.ticks.add(1);
}

/// Queues a change of game state. If it is refused, that is logged the first time for each `command`.
pub(super) fn change_state(
    commands: &mut Commands,
    command: &'static str,
    change: impl FnOnce(&mut Environment) -> welter::Result<()> + Send + 'static,
) {
    #[derive(Resource, Default)]
    struct Refused(Vec<(&'static str, &'static str)>);
    commands.queue(move |world: &mut World| {
        if let Some(Err(error)) = world.get_resource_mut::<WelterState>().map(|mut state| change(&mut state))
        {
            let logged = &mut world.get_resource_or_init::<Refused>().into_inner().0;
            if !logged.contains(&(command, error.field())) {
                logged.push((command, error.field()));
                error!("Welter skips `{command}`: {error}");
            }
        }
    });
}
