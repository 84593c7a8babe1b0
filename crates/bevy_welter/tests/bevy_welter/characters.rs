//! Characters that are built of a body and its children.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_welter::prelude::*;

use crate::harness::{ENGINES, Engine, Game, assert_near, set_gravity};

const GUARDS: Team = Team(1);

fn man() -> Collider {
    Collider::capsule(0.3, 1.2)
}

fn at(x: f32, y: f32) -> Transform {
    Transform::from_xyz(x, y, 0.0)
}

/// A guard with no collider stands 10 m along X, with his eyes at 1.6 m.
fn watched() -> (Game, Entity) {
    let mut game = Game::dry(Engine::Avian);
    set_gravity(game.world_mut(), Vec3::ZERO);
    let guard = game.spawn((Sight::new(30.0).with_eye_height(1.6), GUARDS, at(10.0, 0.0)));
    (game, guard)
}

fn wall(game: &mut Game, x: f32, height: f32) -> Entity {
    game.spawn_wall(Vec3::new(0.2, height, 6.0), at(x, 0.5 * height))
}

/// Whether one sees the other, and the other sees the one.
fn see_each_other(game: &mut Game, one: Entity, other: Entity) -> [bool; 2] {
    game.tick();
    game.ask(move |it| [it.sees(one, other), it.sees(other, one)])
}

/// Spawns a man of 1.8 m at the origin in each of the usual ways, and gives his body and the entities with his components.
fn builds() -> Vec<fn(&mut Game) -> Vec<Entity>> {
    fn eyes() -> Sight {
        Sight::new(30.0)
    }
    fn family(game: &mut Game, body: impl Bundle, child: impl Bundle) -> Vec<Entity> {
        let body = game.spawn(body);
        vec![body, game.spawn((child, ChildOf(body)))]
    }
    use RigidBody::{Dynamic, Kinematic, Static};
    vec![
        |game| vec![game.spawn((Dynamic, man(), eyes(), Team(0), at(0.0, 0.9)))],
        |game| vec![game.spawn((man(), eyes(), Team(0), at(0.0, 0.9)))],
        |game| vec![game.spawn((Kinematic, eyes(), Team(0), children![(man(), at(0.0, 0.9))]))],
        |game| family(game, (Kinematic, man(), at(0.0, 0.9)), (eyes(), Team(0))),
        |game| family(game, (Kinematic, man(), at(0.0, 0.9)), (eyes(), Team(0), at(0.0, -0.9))),
        |game| family(game, (Static, man(), at(0.0, 0.9)), (eyes(), Team(0), at(0.0, 0.72))),
        |game| family(game, (man(), at(0.0, 0.9)), (eyes(), Team(0), at(0.0, 0.72))),
        |game| family(game, (Dynamic, man(), Team(0), at(0.0, 0.9)), (eyes(), at(0.0, 0.72))),
        |game| family(game, (Dynamic, man(), Team(0), at(0.0, 0.9)), (eyes(), Team(0), at(0.0, 0.72))),
        |game| family(game, (Dynamic, man(), eyes(), at(0.0, 0.9)), Team(0)),
        |game| {
            // His arm is a body of its own on a bone, and hangs in front of his face.
            let arm = (Kinematic, Collider::cuboid(0.1, 0.6, 0.6), at(0.5, 0.0));
            let spear = (Collider::cuboid(0.03, 3.0, 0.03), at(-0.4, 1.6));
            let body = (Kinematic, children![(man(), at(0.0, 0.9)), spear, (at(0.0, 1.6), children![arm])]);
            let mut all = family(game, body, Team(0));
            all.push(game.spawn((eyes(), ChildOf(all[0]))));
            all
        },
    ]
}

#[test]
fn however_a_man_is_built_he_is_one_actor_with_his_feet_on_the_ground_and_his_eyes_in_his_head() {
    for (case, build) in builds().into_iter().enumerate() {
        let (mut game, guard) = watched();
        let parts = build(&mut game);
        for (height, is_seen) in [(1.45, true), (1.75, false)] {
            let wall = wall(&mut game, 5.0, height);
            game.tick();
            for &part in &parts {
                assert_eq!(
                    game.ask(move |it| [it.sees(part, guard), it.sees(guard, part)]),
                    [is_seen; 2],
                    "{case} {height}"
                );
                assert_eq!(game.get::<SeenBy>(part).contains(GUARDS), is_seen, "{case} {height}");
            }
            assert_eq!(game.get::<SeenBy>(guard).contains(Team(0)), is_seen, "{case} {height}");
            assert_eq!(game.ask(|it| it.visible_enemies(GUARDS).count()), usize::from(is_seen), "{case}");
            game.edit(wall).despawn();
        }
        let body = parts[0];
        let feet = game.ask(move |it| it.last_known_position(GUARDS, body)).unwrap();
        assert_near(feet.length(), 0.0, 1e-5, case);
        assert_eq!(game.state().perception().actor_count(), 2, "{case}");
    }
}

#[test]
fn a_box_with_its_eyes_on_a_child_sees_and_is_seen_on_every_engine() {
    for engine in ENGINES {
        let mut game = Game::dry(engine);
        let guard = game.spawn((Sight::new(30.0), GUARDS, at(10.0, 0.0)));
        let body = game.spawn_box(Vec3::new(0.6, 1.8, 0.6), 900.0, at(0.0, 0.9)).id();
        let child = game.spawn((Sight::new(30.0), Team(0), ChildOf(body)));
        assert_eq!(see_each_other(&mut game, child, guard), [true; 2], "{engine:?}");
        assert!(game.get::<SeenBy>(body).contains(GUARDS), "{engine:?}");
        game.edit(child).despawn();
        game.tick();
        assert!(!game.has::<SeenBy>(body), "{engine:?}");
    }
}

#[test]
fn size_comes_from_the_collider_unless_it_is_set() {
    // A wall of 1 m stands just in front of each.
    let rat = || (RigidBody::Dynamic, Collider::sphere(0.04), Team(0), at(0.0, 0.04));
    let (mut game, guard) = watched();
    wall(&mut game, 0.5, 1.0);
    let small = game.spawn((rat(), Sight::new(30.0)));
    assert_eq!(see_each_other(&mut game, small, guard), [false; 2]);
    game.edit(small).insert(Sight::new(30.0).with_eye_height(1.18));
    assert_eq!(see_each_other(&mut game, small, guard), [true; 2]);
    game.edit(small).insert(Sightable::default());
    assert_eq!(see_each_other(&mut game, small, guard), [true, false]);
    game.edit(small).insert((Sight::new(30.0), Sightable::new(1.18)));
    assert_eq!(see_each_other(&mut game, small, guard), [false, true]);
    game.edit(small).insert((Sightable::default(), at(-2.0, 2.0).with_scale(Vec3::splat(50.0))));
    assert_eq!(see_each_other(&mut game, small, guard), [true; 2]);

    let floating =
        game.spawn((RigidBody::Dynamic, man(), Sightable::default().with_feet(-1.4), at(15.0, 1.4)));
    game.tick();
    assert_eq!(game.ask(move |it| it.last_known_position(GUARDS, floating)), Some(Vec3::X * 15.0));
}

#[test]
fn the_eye_goes_where_the_camera_goes_and_faces_as_it_does_while_the_body_stays_hidden() {
    let (mut game, guard) = watched();
    game.spawn_wall(Vec3::new(0.2, 3.0, 1.0), at(1.0, 1.5));
    let body = game.spawn((RigidBody::Kinematic, man(), Team(0), at(0.0, 0.9)));
    let camera = game.spawn((
        Sight::new(30.0).with_cone(0.5),
        at(0.0, 0.7).looking_to(Vec3::X, Vec3::Y),
        ChildOf(body),
    ));
    assert_eq!(see_each_other(&mut game, body, guard), [false; 2]);
    game.move_to(camera, Vec3::new(0.0, 0.7, 0.9));
    assert_eq!(see_each_other(&mut game, body, guard), [true, false]);
    game.order(|commands| _ = commands.entity(body).lock_target(guard));
    game.tick();
    assert!([body, camera].iter().all(|&it| game.get::<LockedTarget>(it).target == guard));
    game.edit(camera).get_mut::<Transform>().unwrap().rotation = Quat::IDENTITY;
    assert_eq!(see_each_other(&mut game, body, guard), [false; 2]);
    game.order(|commands| _ = commands.entity(camera).reveal_to(GUARDS, 1.0));
    game.tick();
    assert!(game.get::<SeenBy>(body).contains(GUARDS));
}

#[test]
fn a_tank_with_two_periscopes_is_one_enemy_and_sees_with_both() {
    let (mut game, guard) = watched();
    let tank = game.spawn((RigidBody::Dynamic, Collider::cuboid(6.0, 2.0, 3.0), Team(0), at(0.0, 1.0)));
    let [_, second] = [Vec3::NEG_X, Vec3::X].map(|way| {
        game.spawn((Sight::new(30.0).with_cone(0.5), at(-3.2, 0.5).looking_to(way, Vec3::Y), ChildOf(tank)))
    });
    assert_eq!(see_each_other(&mut game, second, guard), [true; 2]);
    assert!(game.get::<SeenBy>(guard).contains(Team(0)) && game.ask(move |it| it.sees(tank, guard)));
    assert_eq!(game.ask(|it| it.visible_enemies(GUARDS).collect::<Vec<_>>()), [tank]);
}

#[test]
fn a_ship_or_a_level_is_not_the_body_of_those_who_stand_on_it() {
    for kind in [RigidBody::Static, RigidBody::Kinematic, RigidBody::Dynamic] {
        for crew in [1, 2] {
            let (mut game, guard) = watched();
            let (deck, cabin) = (
                (Collider::cuboid(8.0, 1.0, 8.0), at(0.0, -0.5)),
                (Collider::cuboid(1.0, 3.0, 3.0), at(2.0, 1.5)),
            );
            let ship = game.spawn((kind, Transform::default(), children![deck, cabin]));
            let sailors: Vec<_> = (0..crew)
                .map(|_| game.spawn((Sight::new(30.0), Team(0), at(-1.0, 0.0), ChildOf(ship))))
                .collect();
            assert_eq!(see_each_other(&mut game, sailors[0], guard), [false; 2], "{kind:?} {crew}");
            game.move_to(sailors[0], Vec3::X * 3.5);
            assert_eq!(see_each_other(&mut game, sailors[0], guard), [true; 2], "{kind:?} {crew}");
            assert!(!game.has::<SeenBy>(ship));
        }
    }
}

#[test]
fn a_wound_on_a_bone_bleeds_through_its_body_whether_or_not_that_is_an_actor() {
    for has_team in [true, false] {
        let (mut game, _) = watched();
        let body = game.spawn((RigidBody::Dynamic, man(), at(0.0, 0.9)));
        if has_team {
            game.spawn((Team(0), ChildOf(body)));
        }
        game.spawn((Wound::shot(Vec3::ZERO, Vec3::X), at(-0.4, 0.0), ChildOf(body)));
        game.run(1.0);
        let plots = game.state().blood().plots();
        assert!(!plots.is_empty() && plots.iter().all(|plot| plot.solid.is_none()), "{has_team}");
    }
}

#[test]
fn a_flammable_child_burns_as_the_body_which_is_then_seen_from_farther_off() {
    let (mut game, guard) = watched();
    let body = game.spawn((RigidBody::Kinematic, Collider::capsule(0.3, 5.0), Team(0), at(-25.0, 2.8)));
    let clothes = game.spawn((Flammable::CLOTH, at(0.0, 2.5), ChildOf(body)));
    game.spawn((Fire::campfire(), at(-25.0, 0.0)));
    assert_eq!(see_each_other(&mut game, guard, body), [false; 2]);
    game.run(3.0);
    assert!(game.has::<OnFire>(clothes) && game.ask(move |it| it.sees(guard, body)));
}

#[test]
fn a_default_water_sensor_has_the_shape_of_its_body_on_which_it_reports_too() {
    for on_child in [false, true] {
        let mut game = Game::new(Engine::Avian);
        // The origin is at the feet, which are 1 m under, and the body is 4 m tall.
        let body = game.spawn((
            RigidBody::Kinematic,
            at(0.0, -1.0),
            children![(Collider::cuboid(1.0, 4.0, 1.0), at(0.0, 2.0))],
        ));
        let sensor = if on_child { game.spawn((at(0.0, 3.8), ChildOf(body))) } else { body };
        game.edit(sensor).insert(WaterSensor::default());
        game.tick();
        [body, sensor].into_iter().for_each(|it| assert_near(game.submerged(it), 0.25, 1e-3, on_child));
        assert_eq!(game.entries.len(), 1);
        game.edit(sensor).insert(WaterSensor::new(Shape::sphere(0.1)));
        game.run(0.1);
        [body, sensor]
            .into_iter()
            .for_each(|it| assert_near(game.submerged(it), f32::from(!on_child), 1e-3, on_child));
    }
}

#[test]
fn a_sensor_that_stands_on_a_raft_stays_dry() {
    let mut game = Game::new(Engine::Avian);
    let raft = game.spawn_pontoon(0.0).id();
    let sailor = game.spawn((WaterSensor::default(), at(0.0, 1.9), ChildOf(raft)));
    game.run(5.0);
    assert!(game.has::<InWater>(raft) && !game.has::<InWater>(sailor));
}

#[test]
fn what_makes_a_body_float_sink_or_sail_may_be_on_its_child() {
    for engine in ENGINES {
        let mut game = Game::new(engine);
        let mut with_child = |x: f32, add: &dyn Fn(&mut EntityWorldMut)| {
            let body = game.spawn_pontoon(x).id();
            add(&mut game.world_mut().spawn((at(0.0, -0.25), ChildOf(body))));
            body
        };
        let stone = with_child(0.0, &|child| _ = child.insert(NoBuoyancy));
        let wide = with_child(20.0, &|child| {
            _ = child.insert(Buoyancy::default().with_shape(Shape::cuboid(4.0, 1.0, 2.0)))
        });
        let hull = with_child(40.0, &|child| _ = child.insert(Hull::new(0.35, 0.75)));
        let boat = with_child(60.0, &|child| {
            _ = child.insert(Boat::new(Vec3::new(0.0, -0.2, 1.0)).with_helm(1.0, 0.0))
        });
        game.run(10.0);
        assert!(game.height(stone) < -100.0, "{engine:?}");
        // 1,200 kg sinks 8 m² by 0.15 m, and the shape's bottom is 0.75 m under the origin.
        assert_near(game.height(wide), 0.6, 0.02, engine);
        assert_near(game.height(hull), -0.1, 0.02, engine);
        assert!(game.pose(boat).position.z < -5.0, "{engine:?}");
        game.edit(wide).despawn_related::<Children>();
        game.run(8.0);
        assert_near(game.height(wide), 0.2, 0.02, engine);
    }
}
