//! What is particular to Rapier: its schedules, clocks, contexts, forces and joints.

mod bodies;
mod colliders;
mod joints;
mod schedules;

use std::time::Duration;

use bevy::ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_rapier3d::prelude::*;
use bevy_welter::prelude::*;

use crate::harness::{Engine, Game};

/// How a game runs Rapier beside `WelterPlugins::default()`, which ticks at 64 Hz.
#[derive(Clone, Copy, Debug)]
struct Setup {
    schedule: InternedScheduleLabel,
    mode: TimestepMode,
    fps: u32,
    is_added_first: bool,
}

const ONE_TICK: TimestepMode = TimestepMode::Fixed { dt: 1.0 / 64.0, substeps: 1 };

impl Setup {
    /// `RapierPhysicsPlugin::default()` with nothing else set.
    fn plain(fps: u32) -> Self {
        Self { schedule: PostUpdate.intern(), mode: default(), fps, is_added_first: fps != 60 }
    }

    fn within(self, schedule: impl ScheduleLabel) -> Self {
        Self { schedule: schedule.intern(), ..self }
    }

    fn stepping(self, mode: TimestepMode) -> Self {
        Self { mode, ..self }
    }

    /// The plain plugin at three frame rates, and Rapier in its own fixed schedule and in Welter's.
    fn usual() -> [Self; 5] {
        let fixed = Self::plain(144).stepping(ONE_TICK);
        let [slow, even, fast] = [30, 60, 144].map(Self::plain);
        [slow, even, fast, fixed.within(FixedUpdate), fixed.within(FixedPostUpdate)]
    }

    /// The usual ones, and every other mode at speeds above and below the ticks'.
    fn all() -> impl Iterator<Item = Self> {
        let modes = [
            TimestepMode::Variable { max_dt: 0.1, time_scale: 1.0, substeps: 2 },
            TimestepMode::Variable { max_dt: 0.1, time_scale: 0.5, substeps: 1 },
            TimestepMode::Interpolated { dt: 1.0 / 60.0, time_scale: 1.0, substeps: 1 },
            TimestepMode::Interpolated { dt: 1.0 / 40.0, time_scale: 0.5, substeps: 2 },
            TimestepMode::Fixed { dt: 1.0 / 60.0, substeps: 1 },
        ];
        let hosts = [Self::plain(30), Self::plain(144), Self::plain(60).within(FixedUpdate)];
        Self::usual()
            .into_iter()
            .chain(hosts.into_iter().flat_map(move |host| modes.map(|it| host.stepping(it))))
    }

    /// Rapier's seconds for each second of the game.
    fn speed(self) -> f32 {
        let run = if self.schedule == PostUpdate.intern() { 1.0 / self.fps as f32 } else { 1.0 / 64.0 };
        match self.mode {
            TimestepMode::Fixed { dt, .. } => dt / run,
            TimestepMode::Variable { max_dt, time_scale, .. } => time_scale.min(max_dt / run),
            TimestepMode::Interpolated { time_scale, .. } => time_scale,
        }
    }

    /// Still water.
    fn start(self) -> Game {
        Game::build(Engine::Rapier, |app| {
            let rapier = RapierPhysicsPlugin::<NoUserData>::default().in_schedule(self.schedule);
            app.insert_resource(self.mode);
            match self.is_added_first {
                true => app.add_plugins((rapier, WelterPlugins::default())),
                false => app.add_plugins((WelterPlugins::default(), rapier)),
            };
            app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / self.fps));
        })
    }

    /// Plays for this many of Rapier's seconds, and calls `each` after every frame from the next tick on.
    fn watch(self, game: &mut Game, seconds: f32, mut each: impl FnMut(&mut Game)) {
        let start = game.state().tick();
        for _ in 0..(seconds * self.fps as f32 / self.speed()).round() as u32 {
            game.tick();
            if game.state().tick() > start {
                each(game);
            }
        }
    }

    fn run(self, game: &mut Game, seconds: f32) {
        self.watch(game, seconds, |_| {});
    }
}

fn config(game: &mut Game) -> Mut<'_, RapierConfiguration> {
    let world = game.app.world_mut();
    world.query_filtered::<&mut RapierConfiguration, With<DefaultRapierContext>>().single_mut(world).unwrap()
}
