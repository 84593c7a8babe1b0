//! One headless app that runs any of the engines.

use avian3d::prelude::*;
use bevy::ecs::system::RunSystemOnce;
use bevy::math::bounding::{Aabb3d, BoundingVolume};
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_rapier3d::prelude as rapier;
use bevy_welter::physics::BodyKind;
use bevy_welter::prelude::*;
use bevy_welter::welter::{Pose, Settings};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Engine {
    Avian,
    Jolt,
    /// Rapier in Welter's schedule, with a step as long as the tick.
    Rapier,
}

impl Engine {
    /// Makes an entity a body, or changes its kind.
    pub fn insert_body(self, entity: &mut EntityWorldMut, kind: BodyKind) {
        let kind = [BodyKind::Dynamic, BodyKind::Static].iter().position(|&it| it == kind).unwrap_or(2);
        match self {
            Self::Avian => entity.insert([RigidBody::Dynamic, RigidBody::Static, RigidBody::Kinematic][kind]),
            Self::Jolt => entity.insert([JoltBody::DYNAMIC, JoltBody::STATIC, JoltBody::KINEMATIC][kind]),
            Self::Rapier => {
                use rapier::RigidBody::{Dynamic, Fixed, KinematicPositionBased};
                entity.insert([Dynamic, Fixed, KinematicPositionBased][kind])
            }
        };
    }

    /// Makes an entity a body with a box for its collider.
    pub fn insert_box(self, entity: &mut EntityWorldMut, kind: BodyKind, size: Vec3, density: f32) {
        self.insert_body(entity, kind);
        self.insert_collider(entity, size, density);
    }

    pub fn insert_collider(self, entity: &mut EntityWorldMut, size: Vec3, density: f32) {
        match self {
            Self::Avian => {
                entity.insert((Collider::cuboid(size.x, size.y, size.z), ColliderDensity(density)))
            }
            Self::Jolt => entity.insert(JoltCollider::new(Shape::Cuboid { size }).with_density(density)),
            Self::Rapier => entity.insert((
                rapier::Collider::cuboid(0.5 * size.x, 0.5 * size.y, 0.5 * size.z),
                rapier::ColliderMassProperties::Density(density),
            )),
        };
    }
}

pub const ENGINES: [Engine; 3] = [Engine::Avian, Engine::Jolt, Engine::Rapier];

#[derive(Deref, DerefMut)]
pub struct Game {
    #[deref]
    pub app: App,
    pub engine: Engine,
    pub ocean: Entity,
    pub entries: Vec<EnteredWater>,
    pub exits: Vec<ExitedWater>,
}

impl Game {
    /// Still water at 60 Hz.
    pub fn new(engine: Engine) -> Self {
        Self::with(engine, 60.0, Settings::default())
    }

    pub fn dry(engine: Engine) -> Self {
        let mut game = Self::new(engine);
        game.edit(game.ocean).despawn();
        game
    }

    pub fn with(engine: Engine, rate: f64, settings: Settings) -> Self {
        Self::build(engine, |app| {
            app.add_plugins(WelterPlugins::default().with_settings(settings));
            match engine {
                Engine::Avian => app.add_plugins(PhysicsPlugins::default()),
                Engine::Jolt => app.add_plugins(JoltPlugin::default()),
                Engine::Rapier => app
                    .add_plugins(rapier::RapierPhysicsPlugin::<()>::default().in_schedule(FixedPostUpdate))
                    .insert_resource(rapier::TimestepMode::Variable {
                        max_dt: 1.0,
                        time_scale: 1.0,
                        substeps: 1,
                    }),
            };
            app.insert_resource(Time::<Fixed>::from_hz(rate))
                .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
        })
    }

    /// Still water in an app to which `set_up` adds Welter and the engine.
    pub fn build(engine: Engine, set_up: impl FnOnce(&mut App)) -> Self {
        crate::log::start();
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, TransformPlugin, AssetPlugin::default())).init_asset::<Mesh>();
        set_up(&mut app);
        app.finish();
        // No time passes in the first frame.
        app.update();
        let ocean = app.world_mut().spawn(Water::ocean(SeaState::STILL)).id();
        Self { app, engine, ocean, entries: Vec::new(), exits: Vec::new() }
    }

    pub fn spawn_box(&mut self, size: Vec3, density: f32, transform: Transform) -> EntityWorldMut<'_> {
        let mut entity = self.app.world_mut().spawn(transform);
        self.engine.insert_box(&mut entity, BodyKind::Dynamic, size, density);
        entity
    }

    pub fn spawn_wall(&mut self, size: Vec3, transform: Transform) -> Entity {
        self.spawn_block(BodyKind::Static, size, transform)
    }

    pub fn spawn_block(&mut self, kind: BodyKind, size: Vec3, transform: Transform) -> Entity {
        let mut block = self.app.world_mut().spawn(transform);
        self.engine.insert_box(&mut block, kind, size, 1.0);
        block.id()
    }

    /// A 2 × 1 × 2 m box at 300 kg/m³, which floats flat with its centre at 0.2 m.
    pub fn spawn_pontoon(&mut self, x: f32) -> EntityWorldMut<'_> {
        self.spawn_box(Vec3::new(2.0, 1.0, 2.0), 300.0, Transform::from_xyz(x, 1.0, 0.0))
    }

    pub fn edit(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.app.world_mut().entity_mut(entity)
    }

    pub fn forbid_sleep(&mut self, entity: Entity) {
        match self.engine {
            Engine::Avian => self.edit(entity).insert(SleepingDisabled),
            Engine::Jolt => self.edit(entity).insert(JoltBody::DYNAMIC.with_can_sleep(false)),
            Engine::Rapier => self.edit(entity).insert(rapier::Sleeping::disabled()),
        };
    }

    pub fn set_density(&mut self, body: Entity, density: f32) {
        match self.engine {
            Engine::Avian => _ = self.edit(body).insert(ColliderDensity(density)),
            Engine::Jolt => self.edit(body).get_mut::<JoltCollider>().unwrap().density = density,
            Engine::Rapier => _ = self.edit(body).insert(rapier::ColliderMassProperties::Density(density)),
        }
    }

    /// A [`spawn_pontoon`](Self::spawn_pontoon) that has fallen asleep on the water.
    pub fn spawn_sleeper(&mut self, extras: impl Bundle) -> Entity {
        let body = self.spawn_pontoon(0.0).insert(extras).id();
        self.run(8.0);
        assert!(self.is_asleep(body), "{:?}", self.engine);
        body
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.app.world_mut().spawn(bundle).id()
    }

    pub fn move_to(&mut self, entity: Entity, place: Vec3) {
        self.edit(entity).get_mut::<Transform>().unwrap().translation = place;
    }

    pub fn has<T: Component>(&self, entity: Entity) -> bool {
        self.world().entity(entity).contains::<T>()
    }

    /// The pools of game state that hold anything, each with how much.
    pub fn pools_in_use(&self) -> Vec<(&'static str, usize)> {
        self.state()
            .pools()
            .iter()
            .filter(|pool| pool.used > 0)
            .map(|pool| (pool.setting, pool.used))
            .collect()
    }

    pub fn water(&mut self) -> Mut<'_, Water> {
        self.app.world_mut().get_mut(self.ocean).unwrap()
    }

    pub fn state(&self) -> &WelterState {
        self.world().resource()
    }

    pub fn ask<T: 'static>(&mut self, question: impl Fn(Welter) -> T + Send + Sync + 'static) -> T {
        self.world_mut().run_system_once(move |welter: Welter| question(welter)).unwrap()
    }

    pub fn order(&mut self, give: impl FnOnce(&mut Commands)) {
        give(&mut self.world_mut().commands());
        self.world_mut().flush();
    }

    pub fn tick(&mut self) {
        self.app.update();
        let world = self.app.world_mut();
        self.entries.extend(world.resource_mut::<Messages<EnteredWater>>().drain());
        // bevy_rapier never clears these messages, and the tests of the heap would count them.
        world
            .get_resource_mut::<Messages<rapier::MassModifiedMessage>>()
            .into_iter()
            .for_each(|mut it| it.update());
        self.exits.extend(world.resource_mut::<Messages<ExitedWater>>().drain());
    }

    pub fn run(&mut self, seconds: f64) {
        let ticks = seconds / self.world().resource::<Time<Fixed>>().timestep().as_secs_f64();
        (0..ticks.round() as u32).for_each(|_| self.tick());
    }

    pub fn get<T: Component>(&self, entity: Entity) -> &T {
        self.world().get(entity).unwrap()
    }

    fn jolt_body(&self, entity: Entity) -> bevy_welter::physics::jolt::oxijolt::BodyRef<'_> {
        self.world().resource::<JoltWorld>().body(self.get::<JoltLink>(entity).body()).unwrap()
    }

    pub fn rapier_body(&self, entity: Entity) -> &bevy_rapier3d::rapier::dynamics::RigidBody {
        let bodies =
            self.get::<rapier::RapierRigidBodySet>(self.get::<rapier::RapierContextEntityLink>(entity).0);
        &bodies.bodies[self.get::<rapier::RapierRigidBodyHandle>(entity).0]
    }

    pub fn pose(&self, entity: Entity) -> Pose {
        match self.engine {
            Engine::Avian => Pose::new(self.get::<Position>(entity).0, self.get::<Rotation>(entity).0),
            Engine::Jolt => self.get::<JoltLink>(entity).pose(),
            Engine::Rapier => {
                Pose::new(self.rapier_body(entity).translation(), *self.rapier_body(entity).rotation())
            }
        }
    }

    pub fn height(&self, entity: Entity) -> f32 {
        self.pose(entity).position.y
    }

    /// The box around all the fuel that burns.
    pub fn burning_box(&self) -> Aabb3d {
        let boxes = self.state().fires().plumes().map(|plume| Aabb3d::new(plume.center(), plume.half_size()));
        boxes.reduce(|all, next| all.merge(&next)).expect("something burns")
    }

    pub fn velocity(&self, entity: Entity) -> Vec3 {
        match self.engine {
            Engine::Avian => self.get::<LinearVelocity>(entity).0,
            Engine::Jolt => self.jolt_body(entity).linear_velocity().into(),
            Engine::Rapier => self.rapier_body(entity).linvel(),
        }
    }

    pub fn is_asleep(&self, entity: Entity) -> bool {
        match self.engine {
            Engine::Avian => self.world().entity(entity).contains::<Sleeping>(),
            Engine::Jolt => self.jolt_body(entity).is_sleeping(),
            Engine::Rapier => self.rapier_body(entity).is_sleeping(),
        }
    }

    pub fn submerged(&self, entity: Entity) -> f32 {
        self.world().get::<InWater>(entity).map_or(0.0, |wet| wet.submerged)
    }
}

pub fn set_gravity(world: &mut World, gravity: Vec3) {
    world.query::<&mut rapier::RapierConfiguration>().iter_mut(world).for_each(|mut it| it.gravity = gravity);
    match world.get_resource_mut::<JoltWorld>() {
        Some(mut jolt) => jolt.set_gravity(gravity.into()).unwrap(),
        None => world.insert_resource(Gravity(gravity)),
    }
}

#[track_caller]
pub fn assert_near(value: f32, expected: f32, tolerance: f32, case: impl std::fmt::Debug) {
    assert!(
        (value - expected).abs() <= tolerance,
        "{value} is not within {tolerance} of {expected}: {case:?}"
    );
}
