//! Light, hearing, awareness and the sensors of a strategy game, from components.

use bevy::prelude::*;
use bevy_welter::physics::BodyKind;
use bevy_welter::prelude::*;
use bevy_welter::render::LastSeen;
use bevy_welter::welter::NoiseKind;

use crate::harness::{ENGINES, Engine, Game, assert_near};
use crate::log;
use crate::sight::{duel, is_seen};

fn drain<M: Message>(game: &mut Game) -> Vec<M> {
    game.world_mut().resource_mut::<Messages<M>>().drain().collect()
}

#[test]
fn only_the_lamps_and_fires_that_a_game_names_count_and_only_while_it_has_a_lighting() {
    let (mut game, _, enemy) = duel(Engine::Avian);
    let over_him = Transform::from_xyz(10.0, 3.18, 0.0);
    game.spawn((PointLight::default(), over_him));
    assert!(is_seen(&mut game, enemy));
    game.insert_resource(Lighting::DARK);
    assert!(!is_seen(&mut game, enemy));

    let lamp = game.spawn((Lamp::new(400.0), over_him));
    assert!(is_seen(&mut game, enemy));
    // 400 lm from 2 m over his chest is 400 / (4π · 2²) lux.
    assert_near(game.ask(move |welter| welter.light_on(enemy).unwrap().lux), 7.96, 0.02, "lux");
    game.edit(lamp).get_mut::<Lamp>().unwrap().is_on = false;
    assert!(!is_seen(&mut game, enemy));

    let torch = game.spawn((Fire::torch(), Transform::from_xyz(10.5, 1.5, 0.5)));
    game.run(1.0);
    assert!(is_seen(&mut game, enemy));
    let save = Save::new(game.state());
    game.order(|commands| _ = commands.entity(torch).douse());
    game.run(1.0);
    assert!(!is_seen(&mut game, enemy));
    game.world_mut().remove_resource::<Lighting>();
    assert!(is_seen(&mut game, enemy));
    game.world_mut().load_state(save);
    assert_eq!(game.world().get_resource(), Some(&Lighting::DARK));
}

#[test]
fn a_guard_on_any_engine_hears_a_step_round_a_wall_grows_suspicious_and_calms_down() {
    for engine in ENGINES {
        let mut game = Game::dry(engine);
        game.spawn_wall(Vec3::new(60.0, 1.0, 60.0), Transform::from_xyz(0.0, -0.5, 0.0));
        game.spawn_wall(Vec3::new(0.3, 20.0, 20.0), Transform::from_xyz(2.0, 10.0, -9.0));
        let guard = game.spawn_block(
            BodyKind::Kinematic,
            Vec3::new(0.5, 1.8, 0.5),
            Transform::from_xyz(0.0, 0.9, -1.0),
        );
        let ears = game.spawn((
            Hearing::default(),
            Awareness::default(),
            Transform::from_xyz(0.0, 0.7, 0.0),
            ChildOf(guard),
        ));
        game.edit(guard).insert((Team(1), Sight::new(20.0)));
        let thief = game.spawn((Team(0), Transform::from_xyz(4.0, 0.0, -1.0)));
        game.run(0.1);
        game.order(|commands| _ = commands.entity(guard).make_noise(Noise::SHOUT));
        game.order(|commands| _ = commands.entity(thief).make_noise(Noise::RUN + 6.0));
        game.tick();

        let [heard] = drain::<Heard>(&mut game)[..] else {
            panic!("{engine:?}: he hears the thief, and not himself")
        };
        assert_eq!((heard.listener, heard.source, heard.is_muffled), (ears, Some(thief), false));
        assert!(heard.direction.z > 0.5 && heard.noise.kind == NoiseKind::Game(0), "{heard:?}");
        let suspicion = *game.get::<Suspicion>(ears);
        assert_eq!((suspicion.target, suspicion.place), (Some(thief), Vec3::new(4.0, 0.0, -1.0)));
        let [change] = drain::<AlertnessChanged>(&mut game)[..] else { panic!("{engine:?}: {suspicion:?}") };
        assert_eq!(
            (change.viewer, change.before, change.suspicion),
            (ears, Alertness::Unaware, suspicion.state)
        );
        assert_eq!(game.ask(move |welter| welter.suspicions(guard).collect::<Vec<_>>()), [suspicion]);

        let snapshot = game.state().clone();
        game.run(20.0);
        assert!(!game.has::<Suspicion>(ears));
        game.world_mut().rewind_state(&snapshot);
        assert_eq!(*game.get::<Suspicion>(ears), suspicion);
        game.edit(ears).remove::<(Awareness, Hearing)>();
        game.tick();
        assert!(!game.has::<Suspicion>(ears) && game.state().sounds().listener_count() == 0);
    }
}

#[test]
fn a_cloak_hides_a_tank_and_its_shadow_until_a_detector_or_a_scan_finds_it_and_radar_gives_only_a_place() {
    let (mut game, player, enemy) = duel(Engine::Avian);
    let tank = game.spawn_block(BodyKind::Kinematic, Vec3::splat(4.0), Transform::from_xyz(5.0, 2.0, 0.0));
    game.edit(tank).insert(Team(99));
    assert!(is_seen(&mut game, tank) && !is_seen(&mut game, enemy));
    game.edit(tank).insert(Cloaked);
    assert!(!is_seen(&mut game, tank) && is_seen(&mut game, enemy));
    game.edit(player).insert(Detector::new(8.0));
    assert!(is_seen(&mut game, tank));
    game.edit(player).remove::<Detector>().insert(Radar::new(60.0));
    game.move_to(enemy, Vec3::X * 50.0);
    assert!(!is_seen(&mut game, tank));
    assert_eq!(game.ask(|welter| welter.blips(Team(0)).collect::<Vec<_>>()), [Vec3::X * 50.0]);

    game.order(|commands| commands.scan(Team(0), Vec3::X * 25.0, 30.0, 0.5));
    assert!(is_seen(&mut game, tank) && is_seen(&mut game, enemy));
    game.run(0.5);
    assert!(!is_seen(&mut game, tank) && !is_seen(&mut game, enemy));
}

#[test]
fn a_copy_stands_in_for_a_remembered_building_only_while_that_is_not_as_it_was() {
    let (mut game, player, _) = duel(Engine::Avian);
    game.spawn(FogOfWar::of(player));
    let fort = game.spawn((
        Team(1),
        Sightable::default().with_stays_shown(true),
        Transform::from_xyz(0.0, 0.0, 8.0),
    ));
    let state = |game: &mut Game, x: f32| {
        game.move_to(player, Vec3::X * x);
        game.run(0.3);
        let copies: Vec<_> = game
            .world_mut()
            .query_filtered::<&Visibility, With<LastSeen>>()
            .iter(game.world())
            .copied()
            .collect();
        (game.ask(|welter| welter.memories(Team(0)).count()), copies)
    };
    assert_eq!(state(&mut game, 0.0), (0, vec![]));
    assert_eq!(state(&mut game, -50.0), (1, vec![Visibility::Hidden]));
    game.edit(fort).despawn();
    assert_eq!(state(&mut game, -50.0), (1, vec![Visibility::Inherited]));
    let snapshot = game.state().clone();
    assert_eq!(state(&mut game, 0.0), (0, vec![]));

    game.world_mut().rewind_state(&snapshot);
    assert_eq!(state(&mut game, -50.0).0, 1);
    game.order(|commands| commands.forget_memories(Team(0)));
    assert_eq!(state(&mut game, -50.0), (0, vec![]));
}

#[test]
fn a_minimap_shows_what_its_team_knows_and_no_more() {
    let (mut game, player, _) = duel(Engine::Avian);
    game.init_resource::<Assets<Image>>();
    let minimap = Minimap::new(Team(0), &mut game.world_mut().resource_mut());
    game.spawn((
        minimap.clone(),
        TeamGrid::new(
            Team(0),
            GridSettings::new(Vec3::new(-40.0, 0.0, -30.0), Vec3::new(80.0, 5.0, 60.0), 1.0),
        ),
    ));
    [-25.5, 25.5].into_iter().for_each(|z| _ = game.spawn((Team(1), Transform::from_xyz(-20.5, 0.0, z))));
    game.spawn((Team(1), Sightable::default().with_stays_shown(true), Transform::from_xyz(0.5, 0.0, 9.5)));
    game.spawn((Team(1), Transform::from_xyz(-25.5, 0.0, -10.5)));
    game.run(0.1);
    game.edit(player).insert((Radar::new(20.0), Transform::from_xyz(-20.5, 0.0, -7.5)));
    game.run(0.3);

    let image = game.world().resource::<Assets<Image>>().get(&minimap.image).unwrap();
    let [unexplored, explored, visible] = minimap.ground;
    for (x, z, color) in [
        (-20.5, -7.5, minimap.ally),
        (-25.5, -10.5, minimap.enemy),
        (-20.5, -25.5, minimap.blip),
        (-20.5, 25.5, unexplored),
        (10.0, 0.0, explored),
        (-28.0, -5.0, visible),
        (0.5, 9.5, minimap.enemy.mix(&explored, 0.5)),
    ] {
        let found = image.get_color_at((x + 40.0) as u32, (z + 30.0) as u32).unwrap();
        assert_eq!(found.to_srgba().to_u8_array(), color.to_srgba().to_u8_array(), "at {x}, {z}");
    }
}

#[test]
fn a_sense_that_makes_no_sense_is_named_once_and_the_game_goes_on() {
    log::start();
    let (mut game, _, enemy) = duel(Engine::Avian);
    let name = || Name::new("odd sense");
    game.spawn((name(), Lamp::new(-1.0)));
    game.spawn((name(), Hearing::default().with_range(f32::NAN)));
    game.spawn((name(), Awareness::default()));
    game.spawn((name(), Team(1), Radar::new(f32::NAN)));
    game.run(0.2);
    log::assert_names_once(
        "odd sense",
        ["lumens", "`range`", "needs an actor", "its `Radar`, whose `range`"],
    );
    assert!(is_seen(&mut game, enemy));
}

#[test]
fn a_bad_radar_leaves_its_actor_whole_and_a_despawned_building_keeps_its_last_known_place() {
    let (mut game, player, enemy) = duel(Engine::Avian);
    game.edit(player).insert(Radar::new(f32::NAN));
    game.edit(enemy).insert(Sightable::default().with_stays_shown(true));
    assert!(is_seen(&mut game, enemy));
    game.edit(player).insert(Transform::from_xyz(-90.0, 0.0, 0.0));
    assert!(!is_seen(&mut game, enemy));
    game.edit(enemy).despawn();
    game.update();
    assert_eq!(game.ask(move |welter| welter.last_known_position(Team(0), enemy)), Some(Vec3::X * 10.0));
}
