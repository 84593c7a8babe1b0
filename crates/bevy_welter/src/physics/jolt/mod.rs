//! Runs a Jolt world from components, and floats its bodies.
//!
//! ```
//! use bevy::prelude::*;
//! use bevy_welter::prelude::*;
//!
//! let mut app = App::new();
//! app.add_plugins((MinimalPlugins, WelterPlugins::default(), JoltPlugin::default()));
//! app.world_mut().spawn(Water::ocean(SeaState::CALM));
//! app.world_mut().spawn((JoltBody::DYNAMIC, JoltCollider::new(Shape::sphere(0.5)).with_density(240.0)));
//! app.update();
//! ```

mod backend;
mod bodies;
mod builder;
mod changes;
mod components;
mod parts;
mod settings;
mod switches;
mod transforms;
mod world;

use bevy::app::RunFixedMainLoopSystems::{AfterFixedMainLoop, BeforeFixedMainLoop};
use bevy::prelude::*;
use oxijolt::{PhysicsWorld, WorldSettings};
pub use welter_jolt::oxijolt;

use self::backend::Jolt;
pub use self::components::{JoltBody, JoltCollider, JoltLink, JoltMotion};
pub use self::world::JoltWorld;
use super::plugin::{describe, list_joints, order, prepare};
use super::{buoyancy, parking, wind};
use crate::game::{AddToTick, AfterLoad, TickSchedule, WaterInUse, WelterSystems, repeat_change_on_resume};

/// The parts of Jolt's tick. They run after all of [`WelterSystems`], in the same schedule.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum JoltSystems {
    /// Pushes the wet bodies and steps the world.
    Step,
    /// Writes the dynamic bodies' poses to their `Transform`s.
    Writeback,
}

/// Makes Jolt bodies from [`JoltBody`] and [`JoltCollider`], steps them once a tick, floats them,
/// and interpolates their `Transform`s between ticks. Add it after [`WelterPlugins`](crate::WelterPlugins).
#[derive(Clone, Debug)]
pub struct JoltPlugin {
    settings: WorldSettings,
    collision_steps: u32,
}

impl JoltPlugin {
    /// A world with these limits, threads, layers and gravity.
    pub fn new(settings: WorldSettings) -> Self {
        Self { settings, collision_steps: 1 }
    }

    /// Splits each tick into 1 to 4 collision steps.
    #[must_use]
    pub fn with_collision_steps(self, collision_steps: u32) -> Self {
        Self { collision_steps, ..self }
    }
}

impl Default for JoltPlugin {
    fn default() -> Self {
        Self::new(default())
    }
}

impl Plugin for JoltPlugin {
    fn build(&self, app: &mut App) {
        let world = match PhysicsWorld::new(self.settings.clone()) {
            Ok(world) => world,
            Err(error) => return error!("There is no Jolt world, because {error}"),
        };
        let collision_steps = self.collision_steps.clamp(1, PhysicsWorld::MAX_COLLISION_STEPS);
        if collision_steps != self.collision_steps {
            error!("Jolt cannot take {} collision steps, and takes {collision_steps}", self.collision_steps);
        }
        app.insert_resource(JoltWorld::new(world, collision_steps));
        add_exchange(app);
        add_step(app);
    }
}

/// Adds the systems that all engines share. `PhysicsBackendPlugin` cannot, because it expects the engine's bodies to exist
/// before the tick, and Jolt's are made within it, once their entities have ids.
fn add_exchange(app: &mut App) {
    let describe = describe::<Jolt>(app);
    let match_components = (
        changes::mark_carriers,
        changes::find_changes,
        switches::follow_switches,
        bodies::remove_bodies,
        (bodies::reshape_held_bodies, bodies::make_bodies).chain_ignore_deferred(),
        (describe, parking::catch_up::<Jolt>).chain_ignore_deferred(),
        transforms::follow_transforms,
    );
    let report = buoyancy::wake_unsupported::<Jolt>.pipe(buoyancy::report_bodies::<Jolt>).in_set(WaterInUse);
    let (schedule, turn) = (TickSchedule::of(app).0, app.turn(order::<Jolt>(), WelterSystems::Describe));
    prepare::<Jolt>(app);
    app.init_resource::<changes::Changes>()
        .init_resource::<bodies::Deferred>()
        .add_observer(changes::note_regrouped::<Insert>)
        .add_observer(changes::note_regrouped::<Discard>)
        .add_observer(changes::note_nested_body::<Add>)
        .add_observer(changes::note_nested_body::<Remove>)
        .add_observer(parts::disown_all)
        .add_observer(repeat_change_on_resume::<JoltBody>)
        // Making bodies is the engine's own work, so it does not count against Welter's budget.
        .add_systems(schedule, match_components.chain().in_set(turn))
        .add_to_tick(order::<Jolt>(), WelterSystems::Identify, list_joints::<Jolt>())
        .add_to_tick(order::<Jolt>(), WelterSystems::Report, (report, wind::blow_bodies::<Jolt>).chain())
        .add_to_tick(
            order::<Jolt>(),
            WelterSystems::Publish,
            buoyancy::wake_stranded::<Jolt>.in_set(WaterInUse),
        );
}

/// Adds the step, and the systems that show its poses.
fn add_step(app: &mut App) {
    let schedule = TickSchedule::of(app);
    let writeback =
        (transforms::write_poses::<false>, bodies::make_deferred_bodies.run_if(bodies::any_deferred));
    app.init_resource::<transforms::Written>()
        .configure_sets(
            schedule.0,
            (WelterSystems::Publish, JoltSystems::Step, JoltSystems::Writeback).chain(),
        )
        .add_systems(schedule.0, world::step_world.in_set(JoltSystems::Step))
        .add_systems(schedule.0, writeback.chain().in_set(JoltSystems::Writeback))
        .add_systems(AfterLoad, transforms::write_poses::<true>);
    if schedule.is_fixed() {
        app.add_systems(RunFixedMainLoop, transforms::restore_poses.in_set(BeforeFixedMainLoop))
            .add_systems(RunFixedMainLoop, transforms::interpolate_poses.in_set(AfterFixedMainLoop));
    }
}
