//! Solids from colliders and components, perception, and hiding by render layers.

use avian3d::prelude::*;
use bevy::camera::visibility::RenderLayers;
use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy_welter::physics::BodyKind;
use bevy_welter::prelude::*;
use bevy_welter::welter::{Exploration, History, Unseen};

use crate::harness::{ENGINES, Engine, Game};
use crate::log;

/// A player at the origin and an enemy 10 m along X, on dry land.
pub fn duel(engine: Engine) -> (Game, Entity, Entity) {
    let mut game = Game::new(engine);
    game.edit(game.ocean).despawn();
    let player = game.world_mut().spawn((Sight::new(14.0), Team(0))).id();
    let enemy = game.world_mut().spawn((Sight::new(18.0), Team(1), Transform::from_xyz(10.0, 0.0, 0.0))).id();
    (game, player, enemy)
}

pub fn is_seen(game: &mut Game, enemy: Entity) -> bool {
    game.tick();
    game.get::<SeenBy>(enemy).contains(Team(0))
}

fn slide(game: &mut Game, entity: Entity, by: Vec3) {
    game.edit(entity).get_mut::<Transform>().unwrap().translation += by;
}

pub const BETWEEN: Transform = Transform::from_xyz(5.0, 1.0, 0.0);

#[test]
fn the_colliders_of_every_kind_of_body_block() {
    for engine in ENGINES {
        for kind in [BodyKind::Static, BodyKind::Kinematic, BodyKind::Dynamic] {
            let (mut game, player, enemy) = duel(engine);
            // Only its scale makes it tall enough.
            let placed = Transform::from_xyz(5.0, 0.0, 0.0).with_scale(Vec3::new(1.0, 4.0, 1.0));
            let wall = game.spawn_block(kind, Vec3::ONE, placed);
            assert!(!is_seen(&mut game, enemy), "{engine:?} {kind:?}");
            let blocker = move |welter: Welter| match welter.look(player, enemy).unwrap().reason {
                Some(Unseen::Blocked(id)) => welter.entity_of(id),
                _ => None,
            };
            assert_eq!(game.world_mut().run_system_once(blocker).unwrap(), Some(wall));

            game.edit(wall).insert(Solid::default().with_stops(Stops::GLASS));
            assert!(is_seen(&mut game, enemy));
            game.edit(wall).remove::<Solid>();
            assert!(!is_seen(&mut game, enemy));
            for (by, seen) in [(3.0, true), (-3.0, false)] {
                slide(&mut game, wall, Vec3::Z * by);
                assert_eq!(is_seen(&mut game, enemy), seen);
            }
            game.edit(wall).despawn();
            assert!(is_seen(&mut game, enemy) && game.state().solids().solid_count() == 0);
        }
    }
}

#[test]
fn avian_s_meshes_and_terrain_block_as_they_are_and_its_sensors_do_not() {
    let ridge = |height: f32| {
        Collider::heightfield(vec![vec![-1.0; 3], vec![height; 3], vec![-1.0; 3]], Vec3::new(8.0, 1.0, 8.0))
    };
    let ring = Collider::trimesh_from_mesh(
        &Mesh::from(Torus::new(1.0, 2.0)).rotated_by(Quat::from_rotation_z(1.57)),
    )
    .unwrap();
    let pane = Collider::triangle(Vec3::new(0.0, -1.0, -2.0), Vec3::new(0.0, -1.0, 2.0), Vec3::Y * 3.0);
    for (index, (collider, sensor, seen)) in [
        (ridge(1.0), false, false),
        (ridge(-0.2), false, true),
        (ring, false, true),
        (pane.clone(), false, false),
        (pane, true, true),
        (Collider::half_space(Vec3::X), false, false),
    ]
    .into_iter()
    .enumerate()
    {
        let (mut game, _, enemy) = duel(Engine::Avian);
        let solid = game.world_mut().spawn((collider, BETWEEN)).id();
        if sensor {
            game.edit(solid).insert(Sensor);
        }
        assert_eq!(
            (is_seen(&mut game, enemy), game.state().solids().solid_count()),
            (seen, usize::from(!sensor)),
            "case {index}"
        );
    }
}

#[test]
fn an_actor_s_own_colliders_do_not_block_even_as_children() {
    let (mut game, player, enemy) = duel(Engine::Avian);
    game.edit(player).insert((RigidBody::Kinematic, Collider::sphere(2.0)));
    game.edit(enemy)
        .insert(RigidBody::Kinematic)
        .with_child((Collider::capsule(0.5, 2.0), Transform::from_xyz(0.0, 1.0, 0.0)));
    assert!(is_seen(&mut game, enemy) && game.get::<SeenBy>(player).contains(Team(1)));
    assert_eq!(game.state().solids().solid_count(), 2);
}

#[test]
fn a_solid_follows_its_switch_its_parent_and_a_restored_state() {
    let (mut game, _, enemy) = duel(Engine::Jolt);
    let frame = game.world_mut().spawn(BETWEEN).id();
    let gate = game.world_mut().spawn((Solid::new(Shape::sphere(0.5)), ChildOf(frame))).id();
    assert!(!is_seen(&mut game, enemy));
    let closed = game.state().clone();
    game.edit(gate).get_mut::<Solid>().unwrap().enabled = false;
    assert!(is_seen(&mut game, enemy));
    game.insert_resource(closed);
    assert!(is_seen(&mut game, enemy), "the components decide");
    game.edit(gate).get_mut::<Solid>().unwrap().enabled = true;
    for (by, seen) in [(0.0, false), (3.0, true), (-3.0, false)] {
        slide(&mut game, frame, Vec3::Y * by);
        assert_eq!(is_seen(&mut game, enemy), seen);
    }
    game.edit(gate).remove::<ChildOf>();
    assert!(is_seen(&mut game, enemy));
    // One goes as another comes, so the count does not change.
    game.edit(gate).insert(BETWEEN);
    assert!(!is_seen(&mut game, enemy));
    game.edit(gate).despawn();
    game.world_mut().spawn((Solid::new(Shape::sphere(0.5)), Transform::from_xyz(0.0, 9.0, 0.0)));
    assert!(is_seen(&mut game, enemy));
}

#[test]
fn locks_reveals_messages_and_memory_work_through_entities() {
    let (mut game, player, enemy) = duel(Engine::Avian);
    game.world_mut().spawn(TeamGrid::new(
        Team(0),
        GridSettings::new(Vec3::new(-40.0, 0.0, -40.0), Vec3::splat(80.0), 1.0),
    ));
    game.tick();
    let gained: Vec<_> = game
        .world_mut()
        .resource_mut::<Messages<GainedSight>>()
        .drain()
        .map(|it| (it.team, it.target))
        .collect();
    assert_eq!(gained, [(Team(1), player), (Team(0), enemy)]);
    let lock = |game: &mut Game| {
        game.world_mut().commands().entity(player).lock_target(enemy);
        game.world_mut().flush();
        game.tick();
        game.world().get::<LockedTarget>(player).map(|lock| lock.target)
    };
    assert_eq!(lock(&mut game), Some(enemy));

    slide(&mut game, player, Vec3::X * -20.0);
    game.tick();
    assert!(game.world().get::<LockedTarget>(player).is_none() && lock(&mut game).is_none());
    assert_eq!(game.world_mut().resource_mut::<Messages<LostSight>>().drain().count(), 2);
    let ask = move |welter: Welter| {
        let ground = welter.team_grid(Team(0)).unwrap().at(Vec3::X * 10.0);
        let seen = (welter.visible_enemies(Team(0)).count(), welter.nearest_target(player));
        (
            welter.last_known_position(Team(0), enemy),
            seen,
            ground,
            welter.is_visible(Team(0), Vec3::X * -25.0),
        )
    };
    assert_eq!(
        game.world_mut().run_system_once(ask).unwrap(),
        (Some(Vec3::X * 10.0), (0, None), Exploration::Explored, true)
    );

    game.world_mut().commands().entity(enemy).reveal_to(Team(0), 0.5);
    game.world_mut().flush();
    assert_eq!((0..60).filter(|_| is_seen(&mut game, enemy)).count(), 30);
    game.world_mut()
        .resource_mut::<SightSettings>()
        .alliances
        .set(Team(0).into(), Team(1).into(), true)
        .unwrap();
    assert!(is_seen(&mut game, enemy));
}

#[test]
fn an_unseen_hierarchy_loses_its_layers_and_gets_exactly_them_back() {
    let (mut game, player, enemy) = duel(Engine::Avian);
    let camera = game.world_mut().spawn(FogOfWar::of(player)).id();
    let custom = RenderLayers::from_layers(&[2, 70]);
    let plain = game.world_mut().spawn(ChildOf(enemy)).id();
    let [layered, edited] = [(); 2].map(|()| game.world_mut().spawn((custom.clone(), ChildOf(plain))).id());
    let tower = game
        .world_mut()
        .spawn((Sightable::default().with_stays_shown(true), Transform::from_xyz(5.0, 0.0, 0.0)))
        .id();
    game.edit(enemy).insert(Visibility::Visible);
    let layers = |game: &mut Game, entities: &[Entity]| {
        game.tick();
        entities.iter().map(|&entity| game.world().get::<RenderLayers>(entity).cloned()).collect::<Vec<_>>()
    };
    assert_eq!(layers(&mut game, &[enemy, plain, layered]), [None, None, Some(custom.clone())]);

    slide(&mut game, player, Vec3::X * -50.0);
    game.tick();
    let late = game.world_mut().spawn(ChildOf(layered)).id();
    game.edit(edited).insert(RenderLayers::layer(5));
    let family = [enemy, plain, layered, edited, late];
    assert_eq!(layers(&mut game, &family), vec![Some(RenderLayers::none()); 5]);
    assert_eq!(
        (layers(&mut game, &[player, tower]), *game.get::<Visibility>(enemy)),
        (vec![None, None], Visibility::Visible)
    );

    let restored = [None, None, Some(custom), Some(RenderLayers::layer(5)), None];
    slide(&mut game, player, Vec3::X * 50.0);
    assert_eq!(layers(&mut game, &family), restored);
    game.edit(player).despawn();
    assert_eq!(layers(&mut game, &[enemy, tower]), [Some(RenderLayers::none()), None]);
    game.edit(camera).remove::<FogOfWar>();
    assert_eq!(layers(&mut game, &family), restored);
}

#[test]
fn bad_sight_and_solids_are_logged_once_and_skipped() {
    let (mut game, _, enemy) = duel(Engine::Avian);
    let world = game.world_mut();
    world.spawn((Name::new("bad eyes"), Sight::new(f32::NAN)));
    world.spawn((Name::new("bad side"), Team(200)));
    world.spawn((Name::new("bad wall"), Solid::new(Shape::cuboid(1.0, -9.0, 9.0)), BETWEEN));
    world
        .spawn((Name::new("bad map"), TeamGrid::new(Team(0), GridSettings::new(Vec3::ZERO, Vec3::ONE, 0.0))));
    game.run(0.5);
    assert!(is_seen(&mut game, enemy));
    for (name, field) in
        [("bad eyes", "range"), ("bad side", "team"), ("bad wall", "size"), ("bad map", "cell_size")]
    {
        let lines = log::lines_with(name);
        assert!(lines.len() == 1 && lines[0].1.contains(field), "{name}: {lines:?}");
    }
}

#[test]
fn a_despawned_wall_stops_blocking_beside_a_solid_that_was_refused() {
    let (mut game, _, enemy) = duel(Engine::Jolt);
    let wall = game.world_mut().spawn((Solid::new(Shape::cuboid(1.0, 4.0, 4.0)), BETWEEN)).id();
    game.world_mut().spawn((Solid::new(Shape::sphere(1.0)), Transform::from_xyz(f32::NAN, 0.0, 0.0)));
    game.tick();
    assert!(!is_seen(&mut game, enemy));
    game.edit(wall).despawn();
    assert!(is_seen(&mut game, enemy));
}

#[test]
fn a_snapshot_holds_the_orders_given_before_it_and_no_later_ones() {
    let (mut game, _, enemy) = duel(Engine::Avian);
    slide(&mut game, enemy, Vec3::X * 20.0);
    assert!(!is_seen(&mut game, enemy));
    let before = game.state().clone();
    game.world_mut().commands().entity(enemy).reveal_to(Team(0), 5.0);
    game.world_mut().flush();
    let after = game.state().clone();
    for (state, seen) in [(before, false), (after.clone(), true), (after, true)] {
        game.insert_resource(state);
        assert_eq!(is_seen(&mut game, enemy), seen);
    }
}

#[test]
fn walls_and_what_was_explored_stay_put_through_an_origin_shift() {
    let (mut game, player, enemy) = duel(Engine::Avian);
    let wall = game.world_mut().spawn((Solid::new(Shape::cuboid(1.0, 4.0, 40.0)), BETWEEN)).id();
    let settings = GridSettings::new(Vec3::new(-32.0, 0.0, -32.0), Vec3::new(64.0, 4.0, 64.0), 1.0);
    let grid = game.world_mut().spawn(TeamGrid::new(Team(0), settings)).id();
    game.tick();
    slide(&mut game, player, Vec3::Z * 8.0);
    game.tick();
    let cells =
        |game: &Game| game.state().perception().grid(Team(0).into()).unwrap().cells().collect::<Vec<_>>();
    let (before, shift) = (cells(&game), Vec3::new(512.0, 16.0, -128.0));
    assert!(before.contains(&Exploration::Explored));

    game.world_mut().resource_mut::<WelterState>().shift_origin(shift).unwrap();
    [player, enemy, wall, grid].into_iter().for_each(|entity| slide(&mut game, entity, -shift));
    assert!(!is_seen(&mut game, enemy) && cells(&game) == before);
}

#[test]
fn a_stance_lowers_what_shows_of_an_actor_and_its_eyes() {
    for has_collider in [false, true] {
        let (mut game, player, enemy) = duel(Engine::Avian);
        if has_collider {
            let body =
                (RigidBody::Kinematic, Collider::capsule(0.3, 1.2), Transform::from_xyz(10.0, 0.9, 0.0));
            game.edit(enemy).insert(body);
        }
        game.world_mut()
            .spawn((Solid::new(Shape::cuboid(0.3, 1.12, 6.0)), Transform::from_xyz(9.0, 0.56, 0.0)));
        for (stance, shows) in [(Stance::Standing, true), (Stance::Crouching, false), (Stance::Prone, false)]
        {
            game.edit(enemy).insert(stance);
            game.tick();
            assert_eq!(is_seen(&mut game, enemy), shows, "{stance:?}");
            assert_eq!(game.get::<SeenBy>(player).contains(Team(1)), shows, "{stance:?}");
        }
    }
}

#[test]
fn a_fort_is_seen_by_its_wall_and_not_through_thick_foliage() {
    let size = Vec3::new(40.0, 6.0, 40.0);
    let forts: [fn(&mut EntityWorldMut, Vec3); 3] = [
        |fort, size| _ = fort.insert((RigidBody::Static, Collider::cuboid(size.x, size.y, size.z))),
        |fort, size| _ = fort.with_child(Solid::new(Shape::Cuboid { size })),
        |fort, size| _ = fort.insert(Sightable::default().with_size(size)),
    ];
    for build in forts {
        let (mut game, ..) = duel(Engine::Avian);
        let fort = game.world_mut().spawn((Team(1), Transform::from_xyz(-26.0, 0.0, 0.0))).id();
        build(&mut game.edit(fort), size);
        game.tick();
        assert!(is_seen(&mut game, fort));
        for (transmittance, shows) in [(0.3, true), (0.05, false)] {
            let hedge = Solid::new(Shape::cuboid(1.0, 30.0, 80.0)).with_transmittance(transmittance);
            let hedge = game.world_mut().spawn((hedge, Transform::from_xyz(-3.0, 0.0, 0.0))).id();
            assert_eq!(is_seen(&mut game, fort), shows, "{transmittance}");
            game.edit(hedge).despawn();
        }
    }
}

#[test]
fn a_server_knows_what_was_seen_before_a_wall_came_or_smoke_spread_for_as_long_as_it_keeps_the_ticks() {
    for is_smoke in [false, true] {
        let (mut game, player, enemy) = duel(Engine::Avian);
        game.world_mut().insert_resource(LagCompensation(History::new(3.0).unwrap()));
        let mut said = Vec::new();
        for tick in 0..240 {
            match (tick, is_smoke) {
                (100, true) => _ = game.spawn((Smoke::grenade(), BETWEEN)),
                (100, false) => _ = game.spawn_wall(Vec3::new(1.0, 6.0, 6.0), BETWEEN),
                _ => {}
            }
            game.tick();
            said.push((game.state().tick(), game.ask(move |it| it.sees(player, enemy))));
        }
        assert!(said[90].1 && !said[239].1, "{is_smoke}");
        let now = game.state().tick();
        for (tick, seen) in said.into_iter().chain([(now + 1, false)]) {
            let expected = (now - 180..=now).contains(&tick).then_some(seen);
            assert_eq!(game.ask(move |it| it.saw(player, enemy, tick)), expected, "{is_smoke} at {tick}");
        }

        // The ticks after a rewind are run anew, and may go otherwise.
        let earlier = game.ask(move |it| it.past(now - 50).cloned()).unwrap();
        game.world_mut().rewind_state(&earlier);
        game.tick();
        let held = [now - 50, now - 49, now - 48].map(|tick| game.ask(move |it| it.past(tick).is_some()));
        assert_eq!(held, [true, true, false]);
    }
}
