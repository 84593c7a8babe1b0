//! Jolt bodies that are made of several colliders, and what a game changes in Jolt itself.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy_welter::physics::jolt::oxijolt::{
    Activation, BodyId, BodyMut, BodyRef, DistanceConstraintSettings, MotionType, PhysicsWorld, QueryFilter,
    RayCast,
};
use bevy_welter::prelude::*;
use welter_jolt::exchange;

use crate::harness::{Engine, Game, assert_near};
use crate::log;

/// A cubic metre of this density, at a place in its parent's frame.
fn block(density: f32, place: Vec3) -> (JoltCollider, Transform) {
    (
        JoltCollider::new(Shape::cuboid(1.0, 1.0, 1.0)).with_density(density),
        Transform::from_translation(place),
    )
}

fn weightless() -> Game {
    let mut game = Game::dry(Engine::Jolt);
    crate::harness::set_gravity(game.world_mut(), Vec3::ZERO);
    game
}

fn id_of(game: &Game, entity: Entity) -> BodyId {
    game.get::<JoltLink>(entity).body()
}

fn body(game: &Game, entity: Entity) -> BodyRef<'_> {
    game.world().resource::<JoltWorld>().body(id_of(game, entity)).unwrap()
}

fn body_mut(game: &mut Game, entity: Entity) -> BodyMut<'_> {
    let id = id_of(game, entity);
    game.world_mut().resource_mut::<JoltWorld>().into_inner().body_mut(id).unwrap()
}

/// Runs two ticks, and gives the masses in whole kilograms.
fn masses<const N: usize>(game: &mut Game, bodies: [Entity; N]) -> [f32; N] {
    (0..2).for_each(|_| game.tick());
    bodies.map(|entity| body(game, entity).mass().unwrap().round())
}

/// The entity whose body Jolt's ray hits, straight down through a point.
fn hit_at(game: &Game, x: f32, z: f32) -> Option<Entity> {
    let (jolt, from) = (game.world().resource::<JoltWorld>(), exchange::position(Vec3::new(x, 50.0, z)));
    let hit = jolt.cast_ray(&RayCast::new(from, (Vec3::NEG_Y * 100.0).into()), &QueryFilter::default());
    jolt.entity_of(hit.unwrap()?.body)
}

#[test]
fn a_collider_belongs_to_the_nearest_body_as_the_hierarchy_changes() {
    let mut game = weightless();
    let outer = game.spawn((JoltBody::DYNAMIC, block(100.0, Vec3::ZERO)));
    let other = game.spawn((JoltBody::DYNAMIC, block(1000.0, Vec3::Z * 20.0)));
    let arm = game.spawn((Transform::from_xyz(3.0, 0.0, 0.0), ChildOf(outer)));
    let hand = game.spawn((block(20.0, Vec3::X * 2.0), ChildOf(arm)));
    assert_eq!((masses(&mut game, [outer]), hit_at(&game, 5.0, 0.0)), ([120.0], Some(outer)));

    game.edit(arm).insert(JoltBody::DYNAMIC);
    assert_eq!((masses(&mut game, [outer, arm]), hit_at(&game, 5.0, 0.0)), ([100.0, 20.0], Some(arm)));
    game.edit(arm).remove::<JoltBody>();
    assert_eq!(masses(&mut game, [outer]), [120.0]);

    game.edit(arm).insert(ChildOf(other));
    assert_eq!((masses(&mut game, [outer, other]), hit_at(&game, 5.0, 20.0)), ([100.0, 1020.0], Some(other)));
    game.edit(arm).insert(Transform::from_xyz(3.0, 0.0, 0.0).with_scale(Vec3::new(-3.0, 1.0, 1.0)));
    assert_eq!((masses(&mut game, [other]), hit_at(&game, -4.0, 20.0)), ([1060.0], Some(other)));

    game.edit(hand).get_mut::<JoltCollider>().unwrap().density = 30.0;
    assert_eq!(masses(&mut game, [other]), [1090.0]);
    game.edit(hand).insert(Disabled);
    assert_eq!(masses(&mut game, [other]), [1000.0]);
    game.edit(hand).remove::<Disabled>();
    game.edit(other).remove::<JoltCollider>();
    assert_eq!((masses(&mut game, [other]), hit_at(&game, 0.0, 20.0)), ([90.0], None));

    game.edit(hand).remove::<JoltCollider>();
    game.tick();
    assert!(!game.has::<JoltLink>(other) && game.world().resource::<JoltWorld>().body_count() == 1);
}

#[test]
fn a_dumbbell_spins_about_its_true_centre_with_its_true_inertia() {
    let mut game = weightless();
    let ends = children![block(300.0, Vec3::ZERO), block(100.0, Vec3::X * 4.0)];
    let dumbbell = game.spawn((JoltBody::DYNAMIC.with_velocity(Vec3::ZERO, Vec3::Y * 2.0), ends));
    game.run(1.0);
    let pose = game.pose(dumbbell);
    assert!(
        pose.position.length() > 1.0 && pose.transform_point(Vec3::X).distance(Vec3::X) < 1e-3,
        "{pose:?}"
    );
    let inertia = 400.0 / 6.0 + 300.0 * 1.0 + 100.0 * 9.0;
    assert_near(1.0 / body(&game, dumbbell).inverse_inertia().unwrap()[1][1], inertia, 2.0, ());
}

#[test]
fn a_child_that_moves_in_every_tick_costs_its_body_no_force_and_no_setting() {
    let mut game = weightless();
    let boat = game.spawn((JoltBody::DYNAMIC, block(100.0, Vec3::ZERO)));
    let rudder = game.spawn((block(100.0, Vec3::X), ChildOf(boat)));
    game.tick();
    body_mut(&mut game, boat).set_linear_damping(0.0).unwrap();
    for tick in 1..=60 {
        body_mut(&mut game, boat).add_force((Vec3::Z * 400.0).into()).unwrap();
        game.move_to(rudder, Vec3::X * (1.0 + 0.05 * tick as f32));
        game.tick();
    }
    assert_near(game.velocity(boat).z, 400.0 / 200.0, 1e-3, ());
    assert_eq!(hit_at(&game, 4.4, game.pose(boat).position.z), Some(boat));
}

#[test]
fn a_kinematic_deck_with_a_moving_child_still_carries_its_cargo() {
    let mut game = Game::dry(Engine::Jolt);
    let deck = game.spawn((JoltBody::KINEMATIC, JoltCollider::new(Shape::cuboid(20.0, 1.0, 10.0))));
    let (crane, cargo) =
        (game.spawn((block(1.0, Vec3::Z * 4.0), ChildOf(deck))), game.spawn_pontoon(0.0).id());
    for tick in 1..=120 {
        game.move_to(deck, Vec3::X * tick as f32 / 60.0);
        game.move_to(crane, Vec3::new(0.0, 0.01 * tick as f32, 4.0));
        game.tick();
    }
    assert_near(game.velocity(cargo).x, 1.0, 0.02, ());
}

#[test]
fn a_change_to_a_joined_body_is_logged_and_waits_for_the_constraint_to_go() {
    let mut game = weightless();
    let [tug, barge] = [0.0, 5.0].map(|x| game.spawn((JoltBody::DYNAMIC, block(100.0, Vec3::X * x))));
    game.edit(tug).insert(Name::new("joined tug"));
    game.tick();
    let (ends, rod) =
        ([tug, barge].map(|it| id_of(&game, it)), [0.0, 5.0].map(|x| exchange::position(Vec3::X * x)));
    let rod = DistanceConstraintSettings::new(rod[0], rod[1]);
    let rod = game.world_mut().resource_mut::<JoltWorld>().create_constraint(ends[0], ends[1], &rod).unwrap();
    game.spawn((block(50.0, Vec3::Y), ChildOf(tug)));
    game.run(1.0);
    assert_eq!((masses(&mut game, [tug]), id_of(&game, tug)), ([100.0], ends[0]));
    log::assert_names_once("joined tug", ["constraint"]);

    game.world_mut().resource_mut::<JoltWorld>().remove_constraint(rod).unwrap();
    assert_eq!(masses(&mut game, [tug]), [150.0]);
}

#[test]
fn a_body_that_is_despawned_takes_its_constraints_with_it() {
    let mut game = Game::dry(Engine::Jolt);
    let hook = game.spawn((JoltBody::STATIC, block(1.0, Vec3::Y * 5.0)));
    let lamp = game.spawn((JoltBody::DYNAMIC, block(100.0, Vec3::ZERO)));
    game.tick();
    let [top, bottom] = [5.0, 0.0].map(|y| exchange::position(Vec3::Y * y));
    let (ends, rope) =
        ([hook, lamp].map(|it| id_of(&game, it)), DistanceConstraintSettings::new(top, bottom));
    game.world_mut().resource_mut::<JoltWorld>().create_constraint(ends[0], ends[1], &rope).unwrap();
    game.run(1.0);
    assert_near(game.height(lamp), 0.0, 0.01, ());
    game.edit(hook).despawn();
    game.run(1.0);
    assert_near(game.height(lamp), -4.9, 0.3, ());
    assert!(!game.world().resource::<JoltWorld>().contains_body(ends[0]));
}

#[test]
fn terrain_that_is_too_wide_for_one_jolt_shape_holds_bodies_to_its_edges_and_moves_and_goes_whole() {
    use bevy_welter::welter::{HeightCell, HeightField};
    let slope = |x: f32| 0.01 * x;
    let field = |nodes: u32, width: f32| {
        let height = |node: UVec2| slope((node.x as f32 / (nodes - 1) as f32 - 0.5) * width);
        HeightField::from_fn(UVec2::splat(nodes), Vec2::splat(width), height).unwrap()
    };
    let mut holed = field(4097, 4096.0);
    holed.set_cells([UVec2::splat(4080); 2], |_| HeightCell::HOLE).unwrap();
    let corner = |n: u32| Vec2::new((n % 17) as f32, (n / 17) as f32) * 400.0 - 3200.0;
    let quads =
        (0..16 * 17).filter(|n| n % 17 < 16).flat_map(|n| [[n, n + 17, n + 1], [n + 1, n + 17, n + 18]]);
    let vertices = (0..17 * 17).map(corner).map(|it| Vec3::new(it.x, slope(it.x), it.y));
    let mesh = Shape::mesh(vertices.collect::<Vec<_>>(), quads.collect::<Vec<_>>());
    for (shape, edge) in [
        (Shape::HeightField(holed), 2040.0),
        (Shape::HeightField(field(513, 8000.0)), 3990.0),
        (Shape::HeightField(field(33, 12_000.0)), 4900.0),
        (mesh, 3190.0),
    ] {
        let mut game = Game::dry(Engine::Jolt);
        let land = game.spawn((JoltBody::STATIC, JoltCollider::new(shape), Transform::IDENTITY));
        let places = [(0.0, 0.0), (edge, edge), (-edge, 10.0), (1990.0, -edge)];
        let crates = places
            .map(|(x, z)| game.spawn((JoltBody::DYNAMIC, block(100.0, Vec3::new(x, slope(x) + 1.0, z)))));
        game.run(2.0);
        crates
            .iter()
            .zip(places)
            .for_each(|(&it, (x, _))| assert_near(game.height(it), slope(x) + 0.5, 0.05, (edge, x)));

        game.move_to(land, Vec3::NEG_Y);
        game.run(2.0);
        crates
            .iter()
            .zip(places)
            .for_each(|(&it, (x, _))| assert_near(game.height(it), slope(x) - 0.5, 0.05, (edge, x)));
        let world = game.world().resource::<JoltWorld>();
        let ray =
            RayCast::new(exchange::position(Vec3::new(-edge, 100.0, -edge)), (Vec3::NEG_Y * 200.0).into());
        assert_eq!(
            world.entity_of(world.cast_ray(&ray, &QueryFilter::default()).unwrap().unwrap().body),
            Some(land)
        );

        game.edit(land).despawn();
        game.tick();
        assert_eq!(game.world().resource::<JoltWorld>().body_count(), 4);
    }
}

#[test]
fn terrain_that_reaches_past_the_edge_of_jolts_world_holds_bodies_up_to_that_edge() {
    let field =
        bevy_welter::welter::HeightField::from_fn(UVec2::splat(129), Vec2::splat(9000.0), |_| 0.0).unwrap();
    for (x, angle) in [(3000.0, 0.0), (3400.0, 0.0), (3300.0, 0.7), (4990.0, 0.0)] {
        let (mut game, place) = (Game::dry(Engine::Jolt), Transform::from_xyz(x, 0.0, 0.0));
        let land = JoltCollider::new(Shape::HeightField(field.clone()));
        game.spawn((JoltBody::STATIC, land, place.with_rotation(Quat::from_rotation_y(angle))));
        let places =
            (0..130).map(|n| Vec3::new(4990.0 - (n % 10) as f32 * 130.0, 1.0, (n / 10 - 6) as f32 * 600.0));
        let crates: Vec<_> =
            places.map(|place| (game.spawn((JoltBody::DYNAMIC, block(100.0, place))), place)).collect();
        game.run(1.5);
        crates.iter().for_each(|&(it, place)| assert_near(game.height(it), 0.5, 0.05, (x, angle, place)));
    }
}

#[test]
fn an_edit_of_wide_terrain_waits_for_a_constraint_on_its_far_part() {
    let flat = |level: f32| {
        let field =
            bevy_welter::welter::HeightField::from_fn(UVec2::splat(65), Vec2::splat(9000.0), |_| level);
        JoltCollider::new(Shape::HeightField(field.unwrap()))
    };
    let mut game = Game::dry(Engine::Jolt);
    let land = game.spawn((JoltBody::STATIC, flat(-20.0), Transform::IDENTITY));
    let lamp = game.spawn((JoltBody::DYNAMIC, block(100.0, Vec3::X * 4000.0)));
    game.tick();
    let [top, bottom, below] = [5.0, 0.0, -2.0].map(|y| exchange::position(Vec3::new(4000.0, y, 0.0)));
    let (end, rope) = (id_of(&game, lamp), DistanceConstraintSettings::new(top, bottom));
    let mut world = game.world_mut().resource_mut::<JoltWorld>();
    let ray = RayCast::new(below, (Vec3::NEG_Y * 50.0).into());
    let far_part = world.cast_ray(&ray, &QueryFilter::default()).unwrap().unwrap().body;
    world.create_constraint(far_part, end, &rope).unwrap();
    game.edit(land).insert(flat(-30.0));
    game.run(1.0);
    assert_near(game.height(lamp), 0.0, 0.01, ());
    game.edit(land).despawn();
    game.run(1.0);
    assert_near(game.height(lamp), -4.9, 0.3, ());
}

#[test]
fn a_bad_child_is_named_once_and_its_body_floats_without_it() {
    let mut game = Game::new(Engine::Jolt);
    let boat = game.spawn_pontoon(0.0).id();
    let endless = (JoltCollider::new(Shape::half_space(Vec3::Y)), Transform::IDENTITY);
    let bad =
        [(block(f32::NAN, Vec3::Y), "density"), (block(1.0, Vec3::NAN), "position"), (endless, "endless")];
    for (part, problem) in bad.clone() {
        game.spawn((part, Name::new(format!("child with bad {problem}")), ChildOf(boat)));
    }
    game.run(8.0);
    assert_near(game.height(boat), 0.2, 0.005, ());
    bad.into_iter()
        .for_each(|(_, problem)| log::assert_names_once(&format!("child with bad {problem}"), [problem]));
}

#[test]
fn a_body_of_flat_parts_weighs_and_floats_as_the_slabs_that_it_collides_as() {
    let mut game = Game::new(Engine::Jolt);
    let corners = [Vec3::ZERO, Vec3::X * 2.0, Vec3::Z, Vec3::new(2.0, 0.0, 1.0)];
    let sheet = JoltCollider::new(Shape::mesh(corners, [[0, 2, 1], [1, 2, 3]]));
    let door = game.spawn((
        JoltBody::DYNAMIC,
        sheet.clone(),
        children![(sheet, Transform::from_xyz(0.0, 0.0, 1.0))],
    ));
    game.run(8.0);
    assert_eq!(masses(&mut game, [door]), [4.0 * 0.02 * 600.0]);
    assert_near(game.submerged(door), 0.6, 0.01, ());
}

#[test]
fn a_static_level_has_its_ground_and_its_far_children_in_one_body() {
    let mut game = Game::dry(Engine::Jolt);
    let ground = JoltCollider::new(Shape::half_space(Vec3::Y));
    let level = game.spawn((JoltBody::STATIC, ground, children![block(1.0, Vec3::new(200.0, 0.5, 0.0))]));
    let [low, high] =
        [0.0, 200.0].map(|x| game.spawn((JoltBody::DYNAMIC, block(500.0, Vec3::new(x, 2.0, 0.0)))));
    game.run(3.0);
    assert_near(game.height(low), 0.5, 0.03, ());
    assert_near(game.height(high), 1.5, 0.03, ());

    let pedestal = game.get::<Children>(level)[0];
    game.edit(pedestal).despawn();
    game.run(2.0);
    assert_near(game.height(high), 0.5, 0.03, ());
}

#[test]
fn what_is_set_in_jolt_outlives_a_new_collider_until_the_component_is_set() {
    let mut game = Game::new(Engine::Jolt);
    let boat = game.spawn_sleeper(());
    let id = id_of(&game, boat);
    // This goes round `JoltWorld`'s own methods, as a helper that takes oxijolt's world does.
    let world: &mut PhysicsWorld = game.world_mut().resource_mut::<JoltWorld>().into_inner();
    let mut lent = world.body_mut(id).unwrap();
    lent.set_gravity_factor(0.5)
        .and(lent.set_motion_type(MotionType::Static, Activation::DontActivate))
        .unwrap();
    game.tick();
    assert!(!game.has::<InWater>(boat));

    game.spawn((block(300.0, Vec3::ZERO), ChildOf(boat)));
    game.run(0.1);
    assert_ne!(id_of(&game, boat), id);
    assert_eq!(
        (body(&game, boat).motion_type(), body(&game, boat).gravity_factor()),
        (MotionType::Static, Some(0.5))
    );
    game.edit(boat).insert(JoltBody::DYNAMIC);
    game.run(8.0);
    assert_near(game.submerged(boat), 0.3, 0.005, ());
}

#[test]
fn a_kinematic_body_that_is_let_go_floats_by_its_density() {
    let mut game = Game::new(Engine::Jolt);
    let boat = game.spawn_pontoon(0.0).insert(JoltBody::KINEMATIC).id();
    game.run(1.0);
    body_mut(&mut game, boat).set_motion_type(MotionType::Dynamic, Activation::Activate).unwrap();
    game.run(10.0);
    assert_near(game.get::<Transform>(boat).translation.y, 0.2, 0.005, ());
}

#[test]
fn a_sleeper_that_is_moved_in_jolt_is_drawn_there() {
    let mut game = weightless();
    let stone = game.spawn((JoltBody::DYNAMIC, block(100.0, Vec3::ZERO)));
    game.run(2.0);
    body_mut(&mut game, stone)
        .set_position(exchange::position(Vec3::X * 9.0), Activation::DontActivate)
        .unwrap();
    game.run(0.1);
    assert!(game.is_asleep(stone));
    assert_eq!(game.get::<Transform>(stone).translation, Vec3::X * 9.0);
}

#[test]
fn a_sleeping_pile_is_not_written_to_until_a_crate_is_woken() {
    #[derive(Resource, Default)]
    struct Writes(usize);
    let mut game = Game::dry(Engine::Jolt);
    game.spawn_wall(Vec3::new(100.0, 1.0, 100.0), Transform::from_xyz(0.0, -1.0, 0.0));
    let crates = [0.0, 3.0, 6.0, 9.0].map(|x| game.spawn((JoltBody::DYNAMIC, block(500.0, Vec3::X * x))));
    let count =
        |mut writes: ResMut<Writes>, links: Query<(), Changed<JoltLink>>| writes.0 = links.iter().count();
    game.init_resource::<Writes>().add_systems(Last, count);
    game.run(2.0);
    assert_eq!(game.world().resource::<Writes>().0, 0);
    body_mut(&mut game, crates[1]).add_impulse((Vec3::Y * 2000.0).into()).unwrap();
    game.run(0.2);
    assert!(game.world().resource::<Writes>().0 == 1 && game.get::<Transform>(crates[1]).translation.y > 0.3);
}

#[test]
fn a_hull_on_a_child_sets_the_waterline_of_the_body_until_it_goes() {
    let mut game = Game::new(Engine::Jolt);
    let model = (JoltCollider::new(Shape::cuboid(3.0, 1.0, 5.0)).with_density(100.0), Hull::new(-0.1, 0.5));
    let boat = game.spawn(JoltBody::DYNAMIC);
    let model = game.spawn((model, Transform::from_xyz(0.0, 0.5, 0.0), ChildOf(boat)));
    game.run(8.0);
    assert_near(game.height(boat), -0.4, 0.005, ());
    game.edit(model).remove::<Hull>();
    game.run(8.0);
    assert_near(game.height(boat), -0.1, 0.005, ());
}
