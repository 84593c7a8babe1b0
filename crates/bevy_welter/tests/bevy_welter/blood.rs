//! Blood as components, commands and messages.

use bevy::prelude::*;
use bevy_welter::prelude::*;
use bevy_welter::welter::Pose;

use crate::harness::{ENGINES, Engine, Game};

fn stains(game: &mut Game, ticks: u32) -> Vec<Stained> {
    let mut all = Vec::new();
    for _ in 0..ticks {
        game.tick();
        all.extend(game.world_mut().resource_mut::<Messages<Stained>>().drain());
    }
    all
}

#[test]
fn a_hit_in_the_very_first_tick_lands_on_a_static_collider_and_goes_with_it() {
    for engine in ENGINES {
        let mut game = Game::dry(engine);
        let floor = game.spawn_wall(Vec3::new(30.0, 1.0, 30.0), Transform::from_xyz(0.0, 4.5, 0.0));
        game.order(|commands| commands.spatter(Wound::shot(Vec3::Y * 5.05, Vec3::NEG_Y)));
        let stains = stains(&mut game, 60);
        assert!(stains.len() == 72 && stains.iter().all(|it| it.entity == Some(floor)), "{engine:?}");
        assert_eq!(game.ask(|it| [5.0, 0.0].map(|y| it.blood_at(Vec3::Y * y).is_some())), [true, false]);
        game.edit(floor).despawn();
        game.tick();
        assert!(game.state().blood().marks().is_empty(), "{engine:?}");
    }
}

#[test]
fn a_wound_rides_a_bone_passes_through_its_own_body_leaves_a_trail_and_is_gone_once_it_clots() {
    let mut game = Game::dry(Engine::Avian);
    let turned =
        Transform::from_rotation(Pose::IDENTITY.turned(Vec3::Y).rotation).with_scale(Vec3::splat(2.0));
    let actor =
        game.world_mut().spawn((Team(0), turned, children![Solid::new(Shape::cuboid(1.0, 0.2, 1.0))])).id();
    let bone = game.world_mut().spawn((Transform::from_xyz(0.0, 0.5, 0.0), ChildOf(actor))).id();
    game.order(|commands| _ = commands.entity(bone).wound(Wound::cut(Vec3::new(0.0, 1.5, 0.3), Vec3::Z)));
    game.tick();
    let droplets = game.state().blood().droplets();
    assert_eq!(droplets.len(), 48);
    assert!(
        droplets
            .iter()
            .all(|it| it.start.distance(Vec3::new(0.0, 1.5, 0.3)) < 1e-5 && it.velocity.normalize().z > 0.84)
    );

    let mut all = Vec::new();
    for _ in 0..8 * 60 {
        game.edit(actor).get_mut::<Transform>().unwrap().translation.x += 0.05;
        all.extend(stains(&mut game, 1));
    }
    assert!(all.iter().all(|stain| stain.entity.is_none()));
    assert!((1..18).all(|x| all.iter().any(|it| it.position.distance(Vec3::new(x as f32, 0.0, 0.3)) < 0.25)));
    assert!(!game.edit(bone).contains::<Children>() && game.state().blood().wound_count() == 0);
    assert!(game.ask(|welter| welter.scent(Vec3::new(5.0, 0.4, 0.3))).unwrap().direction.x > 0.9);

    game.order(|commands| commands.clean_blood_in(Region::rectangle(20.0, 20.0), [-1.0, 1.0]));
    assert_eq!(game.ask(|it| [5.0, 15.0].map(|x| it.scent(Vec3::X * x).is_some())), [false, true]);
    game.order(|commands| commands.clean_blood_at(Vec3::X * 15.0, 9.0));
    assert!(game.state().blood().marks().is_empty());
}

#[test]
fn a_hit_goes_by_the_newest_settings_and_passes_through_its_body_but_not_the_deck_that_carries_that() {
    let mut game = Game::dry(Engine::Avian);
    let deck = game
        .world_mut()
        .spawn((Solid::new(Shape::cuboid(30.0, 1.0, 30.0)), Transform::from_xyz(0.0, 3.0, 0.0)))
        .id();
    let body = game
        .world_mut()
        .spawn((Solid::new(Shape::sphere(0.5)), Transform::from_xyz(0.0, 1.0, 0.0), ChildOf(deck)))
        .id();
    let limp = game.world_mut().spawn(ChildOf(deck)).id();
    game.tick();
    game.world_mut().resource_mut::<BloodSettings>().max_pulse_droplets = 10;
    let hit = Wound::shot(Vec3::Y * 4.6, Vec3::NEG_Y);
    game.order(|commands| {
        _ = commands
            .entity(body)
            .spatter(hit)
            .commands()
            .entity(limp)
            .spatter(Wound::shot(Vec3::splat(4.0), Vec3::NEG_Y))
    });
    let stains = stains(&mut game, 60);
    assert!(stains.len() == 20 && stains.iter().all(|stain| stain.entity == Some(deck)));
}

#[test]
fn the_settings_apply_and_a_wound_that_has_clotted_can_be_given_again() {
    let mut game = Game::dry(Engine::Avian);
    let mut settings = BloodSettings::default();
    (settings.bleeding_seconds, settings.ground) = ([0.1, 0.2], Some(-2.0));
    game.insert_resource(settings);
    let body = game.world_mut().spawn_empty().id();
    for _ in 0..2 {
        game.edit(body).insert(Wound::cut(Vec3::ZERO, Vec3::X));
        let stains = stains(&mut game, 120);
        assert!(stains.len() == 48 && stains.iter().all(|stain| stain.position.y == -2.0));
        assert!(!game.edit(body).contains::<Wound>());
    }
}

#[test]
fn a_restored_state_bleeds_equally() {
    let mut game = Game::dry(Engine::Avian);
    game.spawn_wall(Vec3::new(1.0, 9.0, 9.0), Transform::from_xyz(2.0, 0.0, 0.0));
    let wound = Wound::severance(Vec3::Y * 1.5, Vec3::X);
    let body = game.world_mut().spawn(wound).id();
    stains(&mut game, 60);
    let snapshot = game.state().clone();
    let runs = [(); 2].map(|()| {
        let places: Vec<_> = stains(&mut game, 420).iter().map(|stain| stain.position).collect();
        let checksum = game.state().checksum();
        game.edit(body).insert(wound);
        game.insert_resource(snapshot.clone());
        (places, checksum)
    });
    assert!(runs[0].0.len() > 500 && runs[0] == runs[1]);
}

#[test]
fn bad_input_is_logged_once_and_the_rest_bleeds_on() {
    let (mut game, name) = (Game::dry(Engine::Avian), Name::new("bad wound"));
    game.world_mut().spawn((name.clone(), Wound::cut(Vec3::Y, Vec3::ZERO)));
    game.world_mut().spawn(Wound::cut(Vec3::Y, Vec3::X));
    (0..2).for_each(|_| game.order(|commands| commands.pour_blood(Vec3::Y, f32::NAN, 0.0)));
    game.world_mut().resource_mut::<BloodSettings>().range = -1.0;
    assert!(stains(&mut game, 60).len() >= 48);
    crate::log::assert_names_once(&name, ["`direction`"]);
    crate::log::assert_names_once("`pour_blood`", ["`radius`"]);
}
