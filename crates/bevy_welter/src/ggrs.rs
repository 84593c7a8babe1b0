//! Rollback under bevy_ggrs.
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_ggrs::prelude::*;
//! # use bevy_welter::prelude::*;
//! # let mut app = App::new();
//! # fn play() {}
//! app.add_plugins((GgrsPlugin::<GgrsConfig<u8>>::default(), WelterPlugins::new(GgrsSchedule), WelterGgrsPlugin))
//!     .rollback_component_with_copy::<Transform>()
//!     .add_systems(GgrsSchedule, play.before(WelterSystems::Identify));
//! ```

use bevy::prelude::*;
use bevy_ggrs::prelude::*;
use bevy_ggrs::{
    AdvanceWorld, AdvanceWorldSystems, ConfirmedFrameCount, LoadWorld, RollbackFrameCount, RunGgrsSystems,
    SaveWorld,
};
use welter::{Checksums, Environment};

use crate::game::{
    Group, Replay, RollbackSetup, SpawnOrder, StateReplaced, TickSchedule, WelterState, finish_rewind,
};

/// Rolls back [`WelterState`], and Welter's components on the entities that have `Rollback`, and adds game state to the
/// session's checksum. Ticks follow `RollbackFrameRate`. `Transform` and the physics engine are yours to roll back.
/// When a session ends, game state is emptied for the next.
///
/// Add it after `GgrsPlugin` and `WelterPlugins::new(GgrsSchedule)`.
#[derive(Clone, Copy, Debug, Default)]
#[doc(alias("Rollback", "Netcode"))]
pub struct WelterGgrsPlugin;

/// Game state at each frame that the session may still go back to. Their memory is used again and again.
#[derive(Resource, Debug, Default)]
pub struct Snapshots(Vec<(i32, Environment)>);

impl Snapshots {
    /// Each system's checksum at a frame that is still held. Compare two peers' to find the source of a desync.
    pub fn checksums(&self, frame: i32) -> Option<Checksums> {
        self.at(frame).map(Environment::checksums)
    }

    fn at(&self, frame: i32) -> Option<&Environment> {
        self.0.iter().find(|(held, _)| *held == frame).map(|(_, state)| state)
    }
}

impl Plugin for WelterGgrsPlugin {
    fn build(&self, app: &mut App) {
        use bevy::ecs::schedule::ScheduleLabel;
        if TickSchedule::of(app).0 != GgrsSchedule.intern() {
            return error!("Welter is not rolled back: it needs `WelterPlugins::new(GgrsSchedule)`");
        }
        let registered = std::mem::take(&mut app.world_mut().resource_mut::<RollbackSetup>().0);
        registered.into_iter().for_each(|set_up| set_up(app));
        let restoring = |is_on| move |mut order: ResMut<SpawnOrder>| order.is_restoring = is_on;
        let empty = app.world().resource::<WelterState>().0.clone();
        app.checksum_resource::<WelterState>(|state| state.checksum().to_bits())
            .init_resource::<Snapshots>()
            .insert_resource(Match { empty, has_begun: false })
            .add_observer(keep_loaded_state)
            .add_systems(PreUpdate, (end_match.before(RunGgrsSystems), end_match.after(RunGgrsSystems)))
            .add_systems(
                AdvanceWorld,
                (follow_frame_rate, begin_match).chain().in_set(AdvanceWorldSystems::First),
            )
            .add_systems(SaveWorld, take_snapshot.in_set(SaveWorldSystems::Snapshot))
            .add_systems(
                LoadWorld,
                (
                    restoring(true).before(LoadWorldSystems::EntityResurrect),
                    restore_snapshot.in_set(LoadWorldSystems::Data),
                    (restoring(false), finish_rewind).chain().after(LoadWorldSystems::Mapping),
                ),
            );
    }
}

/// What the next match starts from.
#[derive(Resource)]
struct Match {
    empty: Environment,
    /// Whether game state is that of a session, and not one that the game has set up for the next.
    has_begun: bool,
}

fn begin_match(mut current: ResMut<Match>) {
    current.has_begun = true;
}

fn keep_loaded_state(replaced: On<StateReplaced>, mut current: ResMut<Match>) {
    current.has_begun &= *replaced != StateReplaced::Load;
}

/// Empties game state once a session is over, which is when the count of frames is 0 again. bevy_ggrs sets that, or the game does.
fn end_match(world: &mut World) {
    if !world.resource::<Match>().has_begun || world.resource::<RollbackFrameCount>().0 != 0 {
        return;
    }
    let mut spawned = QueryBuilder::<Entity>::new(world);
    Group::SpawnedByWelter.restrict(&mut spawned);
    let spawned = Vec::from_iter(spawned.build().iter(world));
    spawned.into_iter().for_each(|entity| _ = world.try_despawn(entity));
    let mut current = world.resource_mut::<Match>();
    current.has_begun = false;
    let empty = current.empty.clone();
    world.insert_resource(WelterState(empty));
    world.insert_resource(Snapshots::default());
    world.insert_resource(Replay::default());
    finish_rewind(world);
}

fn follow_frame_rate(rate: Res<RollbackFrameRate>, mut state: ResMut<WelterState>) {
    if let Err(error) = state.set_tick_rate(rate.0 as f32) {
        error_once!("Welter cannot follow `RollbackFrameRate`: {error}");
    }
}

/// Copies game state into the slot of a frame that is no longer needed, or into a new one.
fn take_snapshot(
    (mut snapshots, state): (ResMut<Snapshots>, Res<WelterState>),
    (frame, confirmed): (Res<RollbackFrameCount>, Res<ConfirmedFrameCount>),
) {
    let held = || snapshots.0.iter().map(|&(held, _)| held);
    // With sparse saving, the last snapshot before the confirmed frame may still be needed.
    let needed = held().filter(|&held| held <= confirmed.0.min(frame.0 - 1)).max().unwrap_or(i32::MIN);
    let same = held().position(|held| held == frame.0);
    match same.or_else(|| held().position(|held| held < needed || held > frame.0)) {
        Some(slot) => {
            snapshots.0[slot].0 = frame.0;
            snapshots.0[slot].1.clone_from(&state);
        }
        None => snapshots.0.push((frame.0, state.0.clone())),
    }
}

fn restore_snapshot(
    snapshots: Res<Snapshots>,
    frame: Res<RollbackFrameCount>,
    mut state: ResMut<WelterState>,
) {
    match snapshots.at(frame.0) {
        Some(snapshot) => state.0.clone_from(snapshot),
        None => error!("Welter has no snapshot of frame {}", frame.0),
    }
}
