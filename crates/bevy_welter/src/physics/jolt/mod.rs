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

mod bodies;
mod components;
mod hold;
mod transforms;

use crate::metering::AddMetered;
use bevy::app::RunFixedMainLoopSystems;
use bevy::ecs::system::NonSendMarker;
use bevy::prelude::*;
use oxijolt::{BodyId, PhysicsWorld, WorldSettings};
use welter::Id;
use welter_jolt::exchange;
pub use welter_jolt::oxijolt;

pub use self::components::{JoltBody, JoltCollider, JoltLink, JoltMotion};
use self::hold::Held;
use crate::game::{
    AfterLoad, ComputedDisplacement, ErrorLog, Rigging, Source, TickSchedule, WaterInUse, WelterId,
    WelterState, WelterSystems, repeat_change,
};

/// The Jolt world. It derefs to oxijolt's, for forces, queries, constraints and all else.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_welter::prelude::*;
/// fn paddle(mut world: ResMut<JoltWorld>, rafts: Query<&JoltLink>) -> Result {
///     for raft in &rafts {
///         world.body_mut(raft.body())?.add_force(Vec3::new(200.0, 0.0, 0.0).into())?;
///     }
///     Ok(())
/// }
/// ```
#[derive(Resource, Debug, Deref, DerefMut)]
pub struct JoltWorld {
    #[deref]
    world: PhysicsWorld,
    /// The bodies that were made from components, in id order.
    owned: Vec<(Id, BodyId, Entity)>,
    collision_steps: u32,
}

impl JoltWorld {
    /// The entity that a body was made for, as in a ray hit.
    pub fn entity_of(&self, body: BodyId) -> Option<Entity> {
        self.owned.iter().find(|owned| owned.1 == body).map(|owned| owned.2)
    }
}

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
        let schedule = TickSchedule::of(app);
        app.insert_resource(JoltWorld { world, owned: Vec::new(), collision_steps })
            .add_observer(hold::hold)
            .add_observer(hold::release)
            .add_observer(repeat_change::<JoltBody>)
            .add_observer(repeat_change::<JoltCollider>)
            .add_systems(AfterLoad, transforms::write_poses::<true>)
            .configure_sets(
                schedule.0,
                (WelterSystems::Publish, JoltSystems::Step, JoltSystems::Writeback).chain(),
            )
            .add_systems(
                schedule.0,
                (
                    (
                        bodies::remove_bodies,
                        bodies::make_bodies,
                        hold::hold_new,
                        transforms::follow_transforms,
                    )
                        .chain()
                        .in_set(Source::Jolt(WelterSystems::Describe)),
                    step_world.in_set(JoltSystems::Step),
                    transforms::write_poses::<false>.in_set(JoltSystems::Writeback),
                ),
            )
            .add_metered(
                schedule.0,
                (report_bodies.in_set(WaterInUse), blow_bodies)
                    .chain()
                    .in_set(Source::Jolt(WelterSystems::Report)),
            );
        if schedule.is_fixed() {
            app.add_systems(
                RunFixedMainLoop,
                (
                    transforms::restore_poses.in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop),
                    transforms::interpolate_poses.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop),
                ),
            );
        }
    }
}

fn report_bodies(
    mut state: ResMut<WelterState>,
    mut world: ResMut<JoltWorld>,
    bodies: Query<(Entity, &WelterId, &JoltLink, Option<Ref<ComputedDisplacement>>), Without<Held>>,
    mut lost: RemovedComponents<ComputedDisplacement>,
    mut errors: ErrorLog,
) {
    // One that opts out has lost its lift, so it must not sleep on.
    for (_, _, link, _) in bodies.iter_many(lost.read()) {
        if let Ok(mut body) = world.body_mut(link.body) {
            body.activate();
        }
    }
    let gravity = world.gravity().into();
    for (entity, id, link, computed) in &bodies {
        let Some(computed) = computed else { continue };
        if !computed.is_body() {
            if let (true, Ok(mut body)) = (computed.is_changed(), world.body_mut(link.body)) {
                body.activate();
            }
        } else if let Ok(body) = world.body(link.body) {
            let result = exchange::report(&mut state, id.0, &body, link.center_of_mass, gravity);
            errors.check_report(&mut state, entity, id.0, result);
        }
    }
}

fn blow_bodies(
    (state, mut world): (Res<WelterState>, ResMut<JoltWorld>),
    bodies: Query<(Entity, &JoltLink, Rigging), Without<Held>>,
    mut errors: ErrorLog,
) {
    let gravity = world.gravity().into();
    for (entity, link, mut rigging) in bodies {
        let motion =
            world.body(link.body).ok().map(|body| exchange::motion(&body, link.center_of_mass, gravity));
        if let Some(load) = rigging.load(&state, motion.as_ref(), &mut errors)
            && let Err(error) = exchange::blow(&mut world, link.body, &load)
        {
            errors.log(entity, "wind", &error);
        }
    }
}

fn step_world(state: Res<WelterState>, mut jolt: ResMut<JoltWorld>, _main_thread: NonSendMarker) {
    trace!("stepping Jolt to tick {}", state.tick());
    let JoltWorld { world, owned, collision_steps } = &mut *jolt;
    let body_of = |id| owned.binary_search_by_key(&id, |owned| owned.0).ok().map(|index| owned[index].1);
    match exchange::push_and_step(&state, world, *collision_steps, body_of) {
        Ok(report) if report.is_complete() => {}
        Ok(report) => warn_once!("Jolt dropped contacts; raise the limits in `WorldSettings`: {report:?}"),
        Err(error) => error_once!("Jolt's step went wrong: {error}"),
    }
}
