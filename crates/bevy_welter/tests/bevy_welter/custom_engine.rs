//! A third engine, which has only the public `PhysicsBackend` to go by.

#[path = "../../examples/custom_engine/adapter.rs"]
pub mod adapter;
#[path = "../../examples/custom_engine/engine.rs"]
pub mod engine;

use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_welter::physics::PhysicsBackendPlugin;
use bevy_welter::prelude::*;
use engine::{Body, Collider, Dynamics, Frozen, TinyEngine};

use crate::harness::assert_near;

const FAR: Vec3 = Vec3::new(500.0, 0.0, 0.0);

#[derive(Deref, DerefMut)]
struct Game(App);

impl Game {
    fn new(sea: SeaState) -> Self {
        let mut app = App::new();
        app.add_plugins((
            MinimalPlugins,
            WelterPlugins::default(),
            PhysicsBackendPlugin::<TinyEngine>::default(),
        ))
        .insert_resource(Time::<Fixed>::from_hz(60.0))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
        app.finish();
        // No time passes in the first frame.
        app.update();
        app.world_mut().spawn(Water::ocean(sea));
        Self(app)
    }

    fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world_mut().spawn(bundle).id()
    }

    fn insert(&mut self, entity: Entity, bundle: impl Bundle) {
        self.world_mut().entity_mut(entity).insert(bundle);
    }

    fn run(&mut self, seconds: f32) {
        (0..(60.0 * seconds).round() as u32).for_each(|_| self.update());
    }

    fn get<T: Component>(&self, entity: Entity) -> &T {
        self.world().get(entity).unwrap()
    }

    fn has<T: Component>(&self, entity: Entity) -> bool {
        self.world().entity(entity).contains::<T>()
    }

    fn height(&self, entity: Entity) -> f32 {
        self.get::<Transform>(entity).translation.y
    }

    fn is_asleep(&self, entity: Entity) -> bool {
        self.get::<Dynamics>(entity).is_asleep()
    }
}

/// A box of 2 × 1 × 2 m. At 300 kg/m³ it weighs 1,200 kg, and floats with its centre at 0.2 m.
fn pontoon(density: f32) -> (Body, Collider) {
    (Body::Dynamic { mass: 4.0 * density }, Collider(Shape::cuboid(2.0, 1.0, 2.0)))
}

#[test]
fn its_bodies_follow_a_new_collider() {
    let mut game = Game::new(SeaState::STILL);
    let heavy = game.spawn(pontoon(800.0));
    game.run(15.0);
    game.insert(heavy, Collider(Shape::cuboid(4.0, 1.0, 2.0)));
    game.run(15.0);
    assert_near(game.get::<InWater>(heavy).submerged, 0.4, 0.005, ());
}

#[test]
fn its_sleepers_are_woken_when_the_water_rises_and_when_they_opt_out() {
    let mut game = Game::new(SeaState::STILL);
    let body = game.spawn(pontoon(300.0));
    game.run(15.0);
    assert!(game.is_asleep(body));
    game.world_mut().run_system_once(|mut water: Single<&mut Water>| water.level = 0.5).unwrap();
    game.run(15.0);
    assert_near(game.height(body), 0.7, 0.005, ());

    assert!(game.is_asleep(body));
    game.insert(body, NoBuoyancy);
    game.run(1.0);
    assert_near(game.height(body), 0.7 - 0.5 * 9.81, 0.2, ());
}

#[test]
fn the_wind_wakes_and_blows_only_its_bodies_that_opt_in() {
    let mut game = Game::new(SeaState::STILL);
    let (plain, blown) = (game.spawn(pontoon(300.0)), game.spawn((pontoon(300.0), Windage::new(4.0))));
    game.run(15.0);
    assert!(game.is_asleep(blown));
    game.insert_resource(Wind::new(Vec3::Z * 20.0).with_gustiness(0.0));
    game.run(0.2);
    // The drag equation gives half of 1.225 × 4 × 20² N.
    assert_near(game.get::<ComputedWindLoad>(blown).force.z, 980.0, 25.0, ());
    assert_near(game.get::<Dynamics>(blown).velocity.z, 0.2 * 980.0 / 1200.0, 0.03, ());
    assert!(game.is_asleep(plain));

    game.world_mut().entity_mut(blown).remove::<Body>();
    game.run(0.1);
    assert!(game.get::<ComputedWindLoad>(blown).force == Vec3::ZERO && !game.has::<InWater>(blown));
}

#[test]
fn its_static_and_bodiless_colliders_block_sight_until_they_go() {
    let mut game = Game::new(SeaState::STILL);
    let viewer = game.spawn((Sight::new(40.0), Team(0), Transform::from_xyz(0.0, 0.0, 4.0)));
    let target = game.spawn((Team(1), Transform::from_xyz(0.0, 0.0, -4.0)));
    let sees = |game: &mut Game| {
        game.run(0.5);
        game.world_mut().run_system_once(move |welter: Welter| welter.sees(viewer, target)).unwrap()
    };
    assert!(sees(&mut game));
    let wall = game.spawn((Body::Static, Collider(Shape::cuboid(6.0, 6.0, 0.5))));
    assert!(!sees(&mut game));
    game.world_mut().entity_mut(wall).remove::<Body>();
    assert!(!sees(&mut game));
    game.world_mut().entity_mut(wall).remove::<Collider>();
    assert!(sees(&mut game));
}

#[test]
fn its_bodies_are_held_outside_the_zone_and_come_back_on_the_waves() {
    let mut game = Game::new(SeaState::MODERATE);
    let (anchor, body) = (game.spawn(ZoneAnchor::sphere(30.0)), game.spawn(pontoon(300.0)));
    game.run(8.0);
    let mut highest_lift = 0.0_f32;
    for seconds in [1.7, 2.3, 2.9, 3.5, 4.1, 4.7] {
        game.insert(anchor, Transform::from_translation(FAR));
        game.run(0.05);
        let (height, submerged) = (game.height(body), game.get::<InWater>(body).submerged);
        game.run(seconds);
        assert!(game.has::<Parked>(body) && game.height(body) == height);
        game.insert(anchor, Transform::IDENTITY);
        game.run(0.05);
        assert!(!game.has::<Frozen>(body));
        assert_near(game.get::<InWater>(body).submerged, submerged, 0.05, seconds);
        highest_lift = highest_lift.max((game.height(body) - height).abs());
    }
    assert!(highest_lift > 0.2, "the waves hardly moved meanwhile: {highest_lift}");
}

#[test]
fn a_body_that_a_parked_entity_gains_is_held_too() {
    let mut game = Game::new(SeaState::STILL);
    let anchor = game.spawn((ZoneAnchor::sphere(30.0), Transform::from_translation(FAR)));
    let late = game.spawn((Team(0), Transform::from_xyz(0.0, 1.0, 0.0)));
    game.run(0.1);
    game.insert(late, pontoon(300.0));
    game.run(2.0);
    assert_eq!(game.height(late), 1.0);
    game.insert(anchor, Transform::IDENTITY);
    game.run(15.0);
    assert_near(game.height(late), 0.2, 0.005, ());
}

#[test]
fn a_body_that_the_engine_completes_only_after_it_is_parked_is_held_then() {
    let mut game = Game::new(SeaState::STILL);
    game.spawn((ZoneAnchor::sphere(30.0), Transform::from_translation(FAR)));
    let late = game.spawn((Team(0), Transform::from_xyz(0.0, 1.0, 0.0)));
    game.run(0.1);
    game.world_mut().entity_mut(late).insert(pontoon(300.0)).remove::<Dynamics>();
    game.run(0.1);
    assert!(game.has::<Parked>(late) && !game.has::<Frozen>(late));
    game.insert(late, Dynamics::default());
    game.run(2.0);
    assert!(game.has::<Frozen>(late) && game.height(late) == 1.0);
}
